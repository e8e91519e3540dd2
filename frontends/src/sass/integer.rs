//! The integer instructions that analyses can evaluate.

use warpwave_ir::{IntegerOp, Register, Term};

use super::opcodes::Mnemonic;
use super::operand::{self, Field};
use super::semantics::register_of;
use crate::InstructionSet;
use crate::builder::Builder;

type Terms = [Option<Term>; 3];

pub(super) const ZERO: Option<Term> = Some(Term::ZERO);
const SIXTEEN: Option<Term> = Some(Term::Constant(16));

pub(super) fn describe(
    builder: &mut Builder,
    mnemonic: Mnemonic,
    fields: &[Field],
    results: usize,
    set: InstructionSet,
) {
    let (results, sources) = fields.split_at(results);
    let Some(result) = results.iter().find(|it| !it.is_predicate()).and_then(register_of) else {
        return;
    };
    // A 64-bit counter or address is followed by its low half, which is all that changes in a short loop.
    let is_wide_shift = mnemonic.base.ends_with("SHF") && mnemonic.has_any(&["S64", "U64"]);
    if is_wide_shift || mnemonic.has_any(&["X", "LS", "SAT"]) {
        return;
    }
    let at = |index: usize| sources.get(index).and_then(|field| term(field, set));
    let number = |index: usize| if let Some(Term::Constant(value)) = at(index) { Some(value) } else { None };
    let is_high = mnemonic.has("HI");
    let shift_right = IntegerOp::ShiftRight { signed: !mnemonic.has("U32") };
    let (op, terms) = match mnemonic.base.strip_prefix('U').unwrap_or(mnemonic.base) {
        "LDC" | "LDCU" => {
            if let Some(Term::BlockSize(axis)) = at(0).filter(|_| mnemonic.has("64")) {
                builder.computes(
                    IntegerOp::Add,
                    upper_half(result),
                    [Some(if axis < 2 { Term::BlockSize(axis + 1) } else { Term::Uniform }), ZERO, ZERO],
                );
            }
            (
                IntegerOp::Add,
                [
                    at(0).filter(|it| {
                        *it != Term::Uniform
                            && (mnemonic.modifiers().next().is_none() || matches!(it, Term::BlockSize(_)))
                    }),
                    ZERO,
                    ZERO,
                ],
            )
        }
        "S2R" | "S2UR" => (IntegerOp::Add, [sources.first().map(|field| special_register(field.text)), ZERO, ZERO]),
        "R2UR" => (IntegerOp::FirstLane, [at(0), ZERO, ZERO]),
        "SHFL" if mnemonic.has("IDX") && (number(1), number(2)) == (Some(0), Some(0x1f)) => {
            (IntegerOp::FirstLane, [at(0), ZERO, ZERO])
        }
        // The sum of the first two, with its carry, is shifted right by 16.
        "IADD3" if mnemonic.has("RS") => {
            let sum = builder.step(IntegerOp::Add, [at(0), at(1), ZERO]);
            let carry =
                builder.step(IntegerOp::MultiplyHigh { signed: false }, [at(0), Some(Term::Constant(1)), at(1)]);
            let upper = builder.bits(sum, 16, 16);
            (IntegerOp::ShiftLeftAdd, [carry, SIXTEEN, builder.step(IntegerOp::Add, [upper, at(2), ZERO])])
        }
        "XMAD" => match half_product(builder, mnemonic, sources, [at(0), at(1), at(2)]) {
            Some(computation) => computation,
            None => return,
        },
        "IMAD" if set != InstructionSet::Maxwell && (is_high || mnemonic.has("WIDE")) => {
            let upper = builder.step(IntegerOp::MultiplyHigh { signed: !mnemonic.has("U32") }, [at(0), at(1), at(2)]);
            let addend =
                at(2).map(|low| if let Term::Register(low) = low { Term::Register(upper_half(low)) } else { low });
            let terms = [upper, addend.filter(|it| !matches!(it, Term::Constant(1..) | Term::Negated(_))), ZERO];
            builder.computes(IntegerOp::Add, if is_high { result } else { upper_half(result) }, terms);
            if is_high {
                return;
            }
            (IntegerOp::MultiplyAdd, [at(0), at(1), at(2)])
        }
        "IMUL" | "IMUL32I" if !is_high => (IntegerOp::MultiplyAdd, [at(0), at(1), ZERO]),
        // The top bits of the first operand, as in a division by a power of two.
        "LEA" if is_high && (mnemonic.has("SX32") || at(2) == ZERO) => {
            let shift = number(sources.len() - 1).and_then(|left| 32u32.checked_sub(left)).map(Term::Constant);
            let top = builder.step(IntegerOp::ShiftRight { signed: mnemonic.has("SX32") }, [at(0), shift, ZERO]);
            (IntegerOp::Add, [top, at(1), ZERO])
        }
        "BFE" if mnemonic.has("U32") && !mnemonic.has("BREV") => (
            IntegerOp::Add,
            [number(1).and_then(|field| builder.bits(at(0), field & 255, field >> 8 & 255)), ZERO, ZERO],
        ),
        "SGXT" if mnemonic.has("U32") => {
            (IntegerOp::Add, [number(1).and_then(|width| builder.bits(at(0), 0, width)), ZERO, ZERO])
        }
        "BFI" => {
            let Some((start, width)) = number(1).map(|field| (field & 31, (field >> 8).min(31))) else { return };
            let shifted = builder.step(IntegerOp::ShiftLeftAdd, [at(0), Some(Term::Constant(start)), ZERO]);
            (IntegerOp::INSERT, [Some(Term::Constant(((1 << width) - 1) << start)), shifted, at(2)])
        }
        "PRMT" if mnemonic.modifiers().next().is_none() => (IntegerOp::PickBytes, [at(0), at(2), at(1)]),
        "MOV" | "MOV32I" => (IntegerOp::Add, [at(0), ZERO, ZERO]),
        "IADD" | "IADD32I" | "VIADD" => (IntegerOp::Add, [at(0), at(1), ZERO]),
        "IADD3" => (IntegerOp::Add, [at(0), at(1), at(2)]),
        "IMAD" if !is_high => (IntegerOp::MultiplyAdd, [at(0), at(1), at(2)]),
        "ISCADD" | "ISCADD32I" | "LEA" if !is_high => (IntegerOp::ShiftLeftAdd, [at(0), at(2).or(ZERO), at(1)]),
        "SHL" => (IntegerOp::ShiftLeftAdd, [at(0), at(1), ZERO]),
        "SHF" if mnemonic.has("L") && !is_high => (IntegerOp::ShiftLeftAdd, [at(0), at(1), ZERO]),
        "SHR" => (shift_right, [at(0), at(1), ZERO]),
        "SHF" if mnemonic.has("R") && is_high => (shift_right, [at(2), at(1), ZERO]),
        "SEL" => (IntegerOp::Select, [at(0), at(1), at(2)]),
        "LOP" | "LOP32I" if mnemonic.has("PASS_B") => (IntegerOp::Add, [at(1), ZERO, ZERO]),
        "LOP" | "LOP32I" => match mnemonic.modifiers().find_map(bitwise) {
            Some(op) => (op, [at(0), at(1), ZERO]),
            None => return,
        },
        "LOP3" => match at(3) {
            Some(Term::Constant(table)) => (IntegerOp::Logic(table as u8), [at(0), at(1), at(2)]),
            _ => return,
        },
        "CS2R" if sources.first().is_some_and(|field| field.text == "SRZ") => {
            if !mnemonic.has("32") && set != InstructionSet::Maxwell {
                builder.computes(IntegerOp::Add, upper_half(result), [ZERO; 3]);
            }
            (IntegerOp::Add, [ZERO; 3])
        }
        "HFMA2" if builder.current().work.is_none() => (IntegerOp::Add, [half_pair(sources), ZERO, ZERO]),
        _ => return,
    };
    builder.computes(op, result, terms);
}

fn upper_half(low: Register) -> Register {
    Register::new(low.file, low.index.saturating_add(1).min((low.file.size() - 1) as u8))
}

fn special_register(name: &str) -> Term {
    match name.strip_prefix("SR_").unwrap_or_default() {
        "TID.X" => Term::Thread(0),
        "TID.Y" => Term::Thread(1),
        "TID.Z" => Term::Thread(2),
        "LANEID" => Term::LanesBefore { first: 0, count: 32 },
        name if name.contains("CTAID") || ["SWINHI", "SMEMSZ", "VIRTUALSMID"].contains(&name) => Term::Uniform,
        _ => Term::Unknown,
    }
}

/// Maxwell multiplies 16 bits by 16, and makes a full product of up to three such instructions.
fn half_product(
    builder: &mut Builder,
    mnemonic: Mnemonic,
    sources: &[Field],
    [a, b, c]: Terms,
) -> Option<(IntegerOp, Terms)> {
    if mnemonic.has_any(&["S16", "CSFU"]) {
        return None;
    }
    let mut half = |term, index: usize| {
        builder.step(IntegerOp::Half { upper: sources.get(index)?.text.contains(".H1") }, [term, ZERO, ZERO])
    };
    let factors = [half(a, 0), half(b, 1), ZERO];
    let product = builder.step(IntegerOp::MultiplyAdd, factors);
    let addend = match () {
        _ if mnemonic.has("CBCC") => builder.step(IntegerOp::ShiftLeftAdd, [b, SIXTEEN, c]),
        _ if mnemonic.has_any(&["CLO", "CHI"]) => builder.bits(c, if mnemonic.has("CHI") { 16 } else { 0 }, 16),
        _ => c,
    };
    let terms = [product, if mnemonic.has("PSL") { SIXTEEN } else { ZERO }, addend];
    if !mnemonic.has("MRG") {
        return Some((IntegerOp::ShiftLeftAdd, terms));
    }
    let sum = builder.step(IntegerOp::ShiftLeftAdd, terms);
    Some((IntegerOp::ShiftLeftAdd, [b, SIXTEEN, builder.bits(sum, 0, 16)]))
}

/// The driver puts the block's size near the start of the first constant bank.
fn constant_bank(field: &Field, set: InstructionSet) -> Option<Term> {
    let first = match set {
        InstructionSet::Maxwell => 0x8,
        InstructionSet::Blackwell => 0x360,
        _ => 0,
    };
    if field.inner_registers().any(|(_, register)| register.index.is_some()) {
        return None;
    }
    let offset = field.offset().wrapping_sub(first);
    Some(if field.text.starts_with("C[0X0]") && matches!(offset, 0 | 4 | 8) {
        Term::BlockSize(offset as u8 / 4)
    } else if field.text.starts_with("C[0X0]") && field.text.ends_with(']') {
        Term::Parameter(field.offset() as u32)
    } else {
        Term::Uniform
    })
}

pub(super) fn term(field: &Field, set: InstructionSet) -> Option<Term> {
    if field.is_constant_bank() {
        return constant_bank(field, set);
    }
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

pub(super) fn bitwise(modifier: &str) -> Option<IntegerOp> {
    match modifier {
        "AND" => Some(IntegerOp::AND),
        "OR" => Some(IntegerOp::OR),
        "XOR" => Some(IntegerOp::XOR),
        _ => None,
    }
}

/// ptxas loads small integers as a pair of half floats, whose bits up to 2048 count in steps of 2^-24.
fn half_pair(sources: &[Field]) -> Option<Term> {
    let bits = |index: usize| {
        let steps = sources.get(index)?.text.parse::<f64>().ok()? * f64::from(1 << 24);
        (steps.is_sign_positive() && steps <= 2048.0).then(|| steps.round() as u32)
    };
    Some(Term::Constant(bits(2)? << 16 | bits(3)?))
}
