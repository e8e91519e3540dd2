//! The integer instructions that analyses can evaluate.

use warpwave_ir::{Comparison, IntegerOp, Register, Term};

use super::opcodes::Mnemonic;
use super::operand::{self, Field};
use super::semantics::register_of;
use crate::builder::Builder;

pub(super) fn describe(builder: &mut Builder, mnemonic: Mnemonic, fields: &[Field], results: usize) {
    let (results, sources) = fields.split_at(results);
    let Some(result) = results.iter().find(|it| !it.is_predicate()).or(results.first()).and_then(register_of) else {
        return;
    };
    // A 64-bit counter is followed by its low half, which is all that changes in a short loop.
    let is_wide_shift = mnemonic.base.ends_with("SHF") && mnemonic.has_any(&["S64", "U64"]);
    if is_wide_shift || mnemonic.has_any(&["X", "RS", "LS", "SAT"]) {
        return;
    }
    let at = |index: usize| sources.get(index).and_then(term);
    let zero = Some(Term::ZERO);
    let is_high = mnemonic.has("HI");
    let shift_right = IntegerOp::ShiftRight { signed: !mnemonic.has("U32") };
    let (op, terms) = match mnemonic.base.strip_prefix('U').unwrap_or(mnemonic.base) {
        "MOV" | "MOV32I" => (IntegerOp::Add, [at(0), zero, zero]),
        "IADD" | "IADD32I" | "VIADD" => (IntegerOp::Add, [at(0), at(1), zero]),
        "IADD3" => (IntegerOp::Add, [at(0), at(1), at(2)]),
        "IMAD" if !is_high => (IntegerOp::MultiplyAdd, [at(0), at(1), at(2)]),
        "ISCADD" | "ISCADD32I" | "LEA" if !is_high => (IntegerOp::ShiftLeftAdd, [at(0), at(2).or(zero), at(1)]),
        "SHL" => (IntegerOp::ShiftLeftAdd, [at(0), at(1), zero]),
        "SHF" if mnemonic.has("L") && !is_high => (IntegerOp::ShiftLeftAdd, [at(0), at(1), zero]),
        "SHR" => (shift_right, [at(0), at(1), zero]),
        "SHF" if mnemonic.has("R") && is_high => (shift_right, [at(2), at(1), zero]),
        "SEL" => (IntegerOp::Select, [at(0), at(1), at(2)]),
        "LOP" | "LOP32I" => match mnemonic.modifiers().next() {
            Some("AND") => (IntegerOp::AND, [at(0), at(1), zero]),
            Some("OR") => (IntegerOp::OR, [at(0), at(1), zero]),
            Some("XOR") => (IntegerOp::XOR, [at(0), at(1), zero]),
            _ => return,
        },
        "LOP3" | "PLOP3" => match at(3) {
            Some(Term::Constant(table)) => (IntegerOp::Logic(table as u8), [at(0), at(1), at(2)]),
            _ => return,
        },
        "ISETP" if mnemonic.has("EX") => {
            match mnemonic.has_any(&["EQ", "NE", "U32"]) && at(2) == Some(Term::Constant(u32::MAX)) {
                true => (IntegerOp::Add, [at(3), zero, zero]),
                false => return,
            }
        }
        "ISETP" if mnemonic.has("AND") && at(2) == Some(Term::Constant(u32::MAX)) => match comparison(mnemonic) {
            Some(comparison) => {
                (IntegerOp::Compare { comparison, signed: !mnemonic.has_any(&["U32", "U64"]) }, [at(0), at(1), zero])
            }
            None => return,
        },
        "CS2R" if sources.first().is_some_and(|field| field.text == "SRZ") => {
            if !mnemonic.has("32") {
                builder.computes(IntegerOp::Add, Register::new(result.file, result.index.saturating_add(1)), [zero; 3]);
            }
            (IntegerOp::Add, [zero; 3])
        }
        "HFMA2" if builder.current().work.is_none() => (IntegerOp::Add, [half_pair(sources), zero, zero]),
        _ => return,
    };
    builder.computes(op, result, terms);
}

fn term(field: &Field) -> Option<Term> {
    let Some(named) = field.register else {
        return operand::integer(field.text).map(|value| Term::Constant(value as u32));
    };
    let constant = if named.is_predicate() { u32::MAX } else { 0 };
    Some(match (register_of(field), field.text.as_bytes()[0]) {
        (_, b'|') => return None,
        (Some(register), b'-') => Term::Negated(register),
        (Some(register), b'!' | b'~') => Term::Inverted(register),
        (Some(register), _) => Term::Register(register),
        (None, b'!' | b'~') => Term::Constant(!constant),
        (None, _) => Term::Constant(constant),
    })
}

fn comparison(mnemonic: Mnemonic) -> Option<Comparison> {
    Some(match mnemonic.modifiers().next()? {
        "EQ" => Comparison::Equal,
        "NE" => Comparison::NotEqual,
        "LT" => Comparison::Less,
        "LE" => Comparison::LessOrEqual,
        "GT" => Comparison::Greater,
        "GE" => Comparison::GreaterOrEqual,
        _ => return None,
    })
}

/// ptxas loads small integers as a pair of half floats, whose bits up to 2048 count in steps of 2^-24.
fn half_pair(sources: &[Field]) -> Option<Term> {
    let bits = |index: usize| {
        let steps = sources.get(index)?.text.parse::<f64>().ok()? * f64::from(1 << 24);
        (steps.is_sign_positive() && steps <= 2048.0).then(|| steps.round() as u32)
    };
    Some(Term::Constant(bits(2)? << 16 | bits(3)?))
}
