//! The integer instructions that analyses can evaluate. A 64-bit mask or counter is followed by its low half.

use warpwave_ir::{Comparison, Computation, IntegerOp, Kernel, Register, RegisterFile, Term};

use super::Operation;
use super::operand::{EXEC, Field, SCC, VCC};
use crate::InstructionSet::{self, *};
use crate::builder::Builder;

const ZERO: Option<Term> = Some(Term::ZERO);

/// Holds the outcome of a comparison that goes straight to the lane mask.
pub(super) const COMPARED: Register = Register::temporary(7);

/// A kernel starts with its thread indices in the first registers or, on later chips, all in the first.
pub(super) fn describe_entry(kernel: &mut Kernel, set: InstructionSet) {
    let vector = |index| Register::new(RegisterFile::Vector, index);
    let copy = |axis| Computation {
        op: IntegerOp::Add,
        result: vector(axis),
        terms: [Term::Thread(axis), Term::ZERO, Term::ZERO],
    };
    let pack = |axis| Computation {
        op: IntegerOp::ShiftLeftAdd,
        result: vector(0),
        terms: [Term::Thread(axis), Term::Constant(10 * u32::from(axis)), Term::Register(vector(0))],
    };
    let is_packed = matches!(set, Cdna2 | Cdna3 | Cdna4 | Rdna3 | Rdna4);
    let more_axes = 1..kernel.declared.axes.unwrap_or(3) as u8;
    kernel.entry = Some(
        [copy(0)].into_iter().chain(more_axes.map(|axis| if is_packed { pack(axis) } else { copy(axis) })).collect(),
    );
}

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
    if let Some(wanted) = mnemonic.stem.strip_prefix("bitcmp") {
        let Some(Term::Constant(bit)) = at(1) else { return };
        let comparison = if wanted == "0" { Comparison::Equal } else { Comparison::NotEqual };
        return add_bit_test(builder, comparison, IntegerOp::AND, [at(0), Some(Term::Constant(1 << (bit % 32))), ZERO]);
    }
    let Some(result) = result(operation, 0) else { return };
    let (op, terms) = match mnemonic.stem {
        "movk" => (IntegerOp::Add, [short(), ZERO, ZERO]),
        "addk" | "addk_co" => (IntegerOp::Add, [at(0), short(), ZERO]),
        "mulk" => (IntegerOp::MultiplyAdd, [at(0), short(), ZERO]),
        "cselect" => (IntegerOp::Select, [at(1), at(2), Some(Term::Register(SCC))]),
        stem => match common(builder, stem, is_signed, [at(1), at(2), at(3)]) {
            Some(computation) => computation,
            None => return,
        },
    };
    builder.computes(op, result, terms);
    if matches!(op, IntegerOp::Logic(_)) && !mnemonic.is_64_bit() && !operands.text.contains("exec") {
        add_bit_test(builder, Comparison::NotEqual, op, terms);
    }
    if !is_signed {
        add_carry(builder, mnemonic.stem, SCC, [at(1), at(2)]);
    }
}

pub(super) fn describe_vector(builder: &mut Builder, operation: &Operation, results: usize) {
    let Operation { mnemonic, operands } = operation;
    if let Some(kind) = mnemonic.stem.strip_prefix("cmp_").filter(|_| mnemonic.first_type() == "f32") {
        let at = |index: usize| {
            operands.fields.get(results + index).filter(|it| !it.text.contains(['-', '|', '(', '.'])).and_then(term)
        };
        let kinds = ["lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt"];
        let mask = if results == 0 { Some(VCC) } else { result(operation, 0) };
        if let Some((kind, mask)) = kinds.iter().position(|own| *own == kind).zip(mask) {
            builder.computes(IntegerOp::CompareFloats(kind as u8), mask, [at(0), at(1), ZERO]);
        }
    }
    let is_short = matches!(mnemonic.first_type(), "b16" | "u16");
    let is_wide = matches!(mnemonic.first_type(), "b64" | "u64" | "i64") && has_exact_low_half(mnemonic.stem);
    // DPP moves data between lanes, and other modifiers between the parts of a register.
    let has_modifier = operands
        .fields
        .last()
        .is_some_and(|last| last.text.rsplit_once(' ').is_some_and(|(_, it)| it.contains('_') || it == "clamp"));
    let selects_bytes = has_modifier && operands.text.contains("src0_sel") && !operands.text.contains("sext(");
    let changes_part = operands.fields.first().is_some_and(|it| results > 0 && it.text.ends_with(".h"))
        || has_modifier && !(selects_bytes && (operands.has("dst_sel:dword") || !operands.text.contains("dst_sel")));
    if !(is_wide || is_short || matches!(mnemonic.first_type(), "b32" | "u32" | "i32")) || changes_part {
        return;
    }
    let mut source = |index: usize| {
        let whole = operands.fields.get(results + index).and_then(term)?;
        let selector = ["src0_sel:", "src1_sel:"]
            .get(index)
            .filter(|_| selects_bytes)
            .and_then(|key| operands.text.split_once(key));
        match selector.map_or(&[][..], |(_, part)| part.as_bytes()) {
            [b'b', _, _, _, _, byte @ b'0'..=b'3', ..] => builder.bits(Some(whole), 8 * u32::from(byte - b'0'), 8),
            [b'w', _, _, _, _, word @ b'0'..=b'1', ..] => builder.bits(Some(whole), 16 * u32::from(word - b'0'), 16),
            _ if operands.fields[results + index].text.ends_with(".h") => builder.bits(Some(whole), 16, 16),
            _ if is_short || mnemonic.has_type("u16") && index < 2 => builder.bits(Some(whole), 0, 16),
            _ => Some(whole),
        }
    };
    let [a, b, c] = [source(0), source(1), source(2)];
    let is_signed = mnemonic.first_type().starts_with('i');
    let first_result = match results {
        _ if mnemonic.stem.starts_with("cmpx_") => Some(COMPARED),
        0 => Some(VCC),
        _ => result(operation, 0),
    };
    let (op, terms) = match mnemonic.stem {
        "cndmask" => (IntegerOp::Select, [b, a, c.or(Some(Term::Register(VCC)))]),
        "readfirstlane" => (IntegerOp::FirstLane, [a, ZERO, ZERO]),
        "bitop3" => (IntegerOp::Logic(operands.modifier("bitop3").unwrap_or(0) as u8), [a, b, c]),
        "mbcnt_lo" | "mbcnt_hi" => {
            let lanes = Term::LanesBefore { first: if mnemonic.stem == "mbcnt_hi" { 32 } else { 0 }, count: 32 };
            let is_all = operands.fields.get(1).and_then(Field::constant).is_some_and(|mask| mask as u32 == u32::MAX);
            (IntegerOp::Add, [Some(if is_all { lanes } else { Term::Unknown }), b, ZERO])
        }
        stem => {
            let compare = comparison(stem, is_signed).map(|op| (op, [a, b, ZERO]));
            let Some(computation) = compare.or_else(|| common(builder, stem, is_signed, [a, b, c])) else { return };
            computation
        }
    };
    let (op, terms) = match is_short && !matches!(op, IntegerOp::Compare { .. }) {
        true => (IntegerOp::AND, [builder.step(op, terms), Some(Term::Constant(0xffff)), ZERO]),
        false => (op, terms),
    };
    if let Some(first_result) = first_result {
        builder.computes(op, first_result, terms);
    }
    if let Some(carry) = result(operation, 1).filter(|_| results == 2) {
        add_carry(builder, mnemonic.stem, carry, [a, b]);
    }
}

/// The low half of the result follows from those of the operands. For a comparison that is so of small counters.
fn has_exact_low_half(stem: &str) -> bool {
    matches!(stem, "mov" | "cselect" | "and" | "or" | "xor" | "andn2" | "and_not1" | "add_nc" | "sub_nc")
        || matches!(stem, "lshl" | "lshlrev" | "lshl_add" | "mad" | "mad_co")
        || stem.starts_with("cmp_")
}

fn common(
    builder: &mut Builder,
    stem: &str,
    signed: bool,
    [a, b, c]: [Option<Term>; 3],
) -> Option<(IntegerOp, [Option<Term>; 3])> {
    Some(match stem {
        "mov" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => (IntegerOp::Add, [a, ZERO, ZERO]),
        "add" | "add_co" | "add_nc" => (IntegerOp::Add, [a, b, ZERO]),
        "add3" => (IntegerOp::Add, [a, b, c]),
        "sub" | "sub_co" | "sub_nc" => (IntegerOp::Add, [a, b?.negated(), ZERO]),
        "subrev" | "subrev_co" | "subrev_nc" => (IntegerOp::Add, [b, a?.negated(), ZERO]),
        "mul" | "mul_lo" => (IntegerOp::MultiplyAdd, [a, b, ZERO]),
        "mad" | "mad_co" => (IntegerOp::MultiplyAdd, [a, b, c]),
        "mul_hi" => (IntegerOp::MultiplyHigh { signed }, [a, b, ZERO]),
        "add_lshl" => (IntegerOp::ShiftLeftAdd, [builder.step(IntegerOp::Add, [a, b, ZERO]), c, ZERO]),
        "lshl_or" => (IntegerOp::OR, [builder.step(IntegerOp::ShiftLeftAdd, [a, b, ZERO]), c, ZERO]),
        "xad" => (IntegerOp::Add, [builder.step(IntegerOp::XOR, [a, b, ZERO]), c, ZERO]),
        "bfe" if !signed => match (b?, c) {
            (Term::Constant(start), Some(Term::Constant(width))) => {
                (IntegerOp::Add, [builder.bits(a, start & 31, width & 31), ZERO, ZERO])
            }
            (Term::Constant(field), None) => {
                (IntegerOp::Add, [builder.bits(a, field & 31, field >> 16 & 127), ZERO, ZERO])
            }
            _ => return None,
        },
        "bfi" => (IntegerOp::INSERT, [a, b, c]),
        "and_or" => (IntegerOp::Logic(0xf0 & 0xcc | 0xaa), [a, b, c]),
        "or3" => (IntegerOp::Logic(0xf0 | 0xcc | 0xaa), [a, b, c]),
        "xor3" => (IntegerOp::Logic(0xf0 ^ 0xcc ^ 0xaa), [a, b, c]),
        "not" => (IntegerOp::Logic(!0xf0), [a, ZERO, ZERO]),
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

/// Sets SCC to how some bits compare with zero.
fn add_bit_test(builder: &mut Builder, comparison: Comparison, op: IntegerOp, terms: [Option<Term>; 3]) {
    let bits = builder.step(op, terms);
    builder.computes(IntegerOp::Compare { comparison, signed: false }, SCC, [bits, ZERO, ZERO]);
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
    let comparison = match ["cmp_", "cmpk_", "cmpx_"].iter().find_map(|prefix| stem.strip_prefix(prefix))? {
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
