//! The integer instructions that analyses can evaluate. A 64-bit mask or counter is followed by its low half.

use warpwave_ir::{Comparison, IntegerOp, Register, Term};

use super::Operation;
use super::operand::{EXEC, Field, SCC, VCC};
use crate::builder::Builder;

const ZERO: Option<Term> = Some(Term::ZERO);

pub(super) fn describe_scalar(builder: &mut Builder, operation: &Operation) {
    let Operation { mnemonic, operands } = operation;
    let at = |index: usize| operands.fields.get(index).and_then(term);
    let is_signed = mnemonic.first_type().starts_with('i');
    let short = || {
        let bits = operands.fields.get(1)?.constant()?;
        Some(Term::Constant(if is_signed { bits as i16 as u32 } else { (bits as u16).into() }))
    };
    if mnemonic.is_float() || mnemonic.is_64_bit() && !has_exact_low_half(mnemonic.stem) {
        return;
    }
    if let Some(op) = comparison(mnemonic.stem, is_signed) {
        let right = if mnemonic.stem.starts_with("cmpk") { short() } else { at(1) };
        return builder.computes(op, SCC, [at(0), right, ZERO]);
    }
    let Some(result) = result(operation, 0) else { return };
    let (op, terms) = match mnemonic.stem {
        "movk" => (IntegerOp::Add, [short(), ZERO, ZERO]),
        "addk" | "addk_co" => (IntegerOp::Add, [at(0), short(), ZERO]),
        "mulk" => (IntegerOp::MultiplyAdd, [at(0), short(), ZERO]),
        "cselect" => (IntegerOp::Select, [at(1), at(2), Some(Term::Register(SCC))]),
        stem => match common(stem, [at(1), at(2), at(3)]) {
            Some(computation) => computation,
            None => return,
        },
    };
    builder.computes(op, result, terms);
    if !is_signed {
        add_carry(builder, mnemonic.stem, SCC, [at(1), at(2)]);
    }
}

pub(super) fn describe_vector(builder: &mut Builder, operation: &Operation, results: usize) {
    let Operation { mnemonic, operands } = operation;
    // Modifiers such as DPP and SDWA move data between lanes or bytes.
    let has_modifier = || {
        operands.fields.last().is_some_and(|last| {
            last.text.rsplit(' ').next().is_some_and(|it| it.len() < last.text.len() && it.contains('_'))
        })
    };
    let is_wide = matches!(mnemonic.first_type(), "b64" | "u64") && has_exact_low_half(mnemonic.stem);
    if !(is_wide || matches!(mnemonic.first_type(), "b32" | "u32" | "i32")) || has_modifier() {
        return;
    }
    let at = |index: usize| operands.fields.get(results + index).and_then(term);
    let first_result = if results == 0 { Some(VCC) } else { result(operation, 0) };
    let (op, terms) = match mnemonic.stem {
        "cndmask" => (IntegerOp::Select, [at(1), at(0), at(2).or(Some(Term::Register(VCC)))]),
        "readfirstlane" => (IntegerOp::Add, [at(0), ZERO, ZERO]),
        stem => {
            let compare = comparison(stem, mnemonic.first_type() == "i32").map(|op| (op, [at(0), at(1), ZERO]));
            let Some(computation) = compare.or_else(|| common(stem, [at(0), at(1), at(2)])) else { return };
            computation
        }
    };
    if let Some(first_result) = first_result {
        builder.computes(op, first_result, terms);
    }
    if let Some(carry) = result(operation, 1).filter(|_| results == 2) {
        add_carry(builder, mnemonic.stem, carry, [at(0), at(1)]);
    }
}

/// The low half of the result follows from those of the operands. For a comparison that is so of small counters.
fn has_exact_low_half(stem: &str) -> bool {
    matches!(stem, "mov" | "cselect" | "and" | "or" | "xor" | "andn2" | "and_not1" | "add_nc" | "sub_nc" | "lshl_add")
        || stem.starts_with("cmp_")
}

fn common(stem: &str, [a, b, c]: [Option<Term>; 3]) -> Option<(IntegerOp, [Option<Term>; 3])> {
    Some(match stem {
        "mov" => (IntegerOp::Add, [a, ZERO, ZERO]),
        "add" | "add_co" | "add_nc" => (IntegerOp::Add, [a, b, ZERO]),
        "add3" => (IntegerOp::Add, [a, b, c]),
        "sub" | "sub_co" | "sub_nc" => (IntegerOp::Add, [a, b?.negated(), ZERO]),
        "subrev" | "subrev_co" | "subrev_nc" => (IntegerOp::Add, [b, a?.negated(), ZERO]),
        "mul" | "mul_lo" => (IntegerOp::MultiplyAdd, [a, b, ZERO]),
        "lshl" => (IntegerOp::ShiftLeftAdd, [a, b, ZERO]),
        "lshlrev" => (IntegerOp::ShiftLeftAdd, [b, a, ZERO]),
        "lshl_add" => (IntegerOp::ShiftLeftAdd, [a, b, c]),
        "lshr" | "ashr" => (IntegerOp::ShiftRight { signed: stem == "ashr" }, [a, b, ZERO]),
        "lshrrev" | "ashrrev" => (IntegerOp::ShiftRight { signed: stem == "ashrrev" }, [b, a, ZERO]),
        "and" => (IntegerOp::AND, [a, b, ZERO]),
        "or" => (IntegerOp::OR, [a, b, ZERO]),
        "xor" => (IntegerOp::XOR, [a, b, ZERO]),
        "andn2" | "and_not1" => (IntegerOp::Logic(0xf0 & !0xcc), [a, b, ZERO]),
        _ => return None,
    })
}

/// Some loops end on the carry or borrow of their counter.
fn add_carry(builder: &mut Builder, stem: &str, flag: Register, [a, b]: [Option<Term>; 2]) {
    let inverted = |term| match term? {
        Term::Constant(value) => Some(Term::Constant(!value)),
        Term::Register(register) => Some(Term::Inverted(register)),
        _ => None,
    };
    let terms = match stem {
        "sub" | "sub_co" => [a, b, ZERO],
        "add" | "add_co" => [inverted(a), b, ZERO],
        _ => return,
    };
    builder.computes(IntegerOp::Compare { comparison: Comparison::Less, signed: false }, flag, terms);
}

fn comparison(stem: &str, signed: bool) -> Option<IntegerOp> {
    let comparison = match stem.strip_prefix("cmp_").or(stem.strip_prefix("cmpk_"))? {
        "eq" => Comparison::Equal,
        "lg" | "ne" => Comparison::NotEqual,
        "lt" => Comparison::Less,
        "le" => Comparison::LessOrEqual,
        "gt" => Comparison::Greater,
        "ge" => Comparison::GreaterOrEqual,
        _ => return None,
    };
    Some(IntegerOp::Compare { comparison, signed })
}

fn result(operation: &Operation, index: usize) -> Option<Register> {
    Some(operation.operands.fields.get(index)?.registers?.first())
}

/// For timing, all lanes are active.
fn term(field: &Field) -> Option<Term> {
    match field.registers.map(|registers| registers.first()) {
        Some(EXEC) => Some(Term::Constant(u32::MAX)),
        Some(register) => Some(Term::Register(register)),
        None => field.constant().map(|value| Term::Constant(value as u32)),
    }
}
