//! Checks the limits on literals, and on the scalar values that a vector instruction reads over the constant bus.

use warpwave_ir::Register;

use super::arguments::{Argument, Arguments, Value};
use super::chip::Chip;
use super::forms::{Kinds, Slot};
use super::verdict::Verdict;
use crate::amd::mnemonic::Family;
use crate::amd::operand::{M0, VCC};
use crate::amd::operation::Operation;

/// An operation, and the form that its operands fit.
pub(super) type Matched<'m, 'a> = (&'m Operation<'a>, &'m Arguments<'a>, &'static [Slot]);

/// The halves of a dual pair share one literal and one bus.
pub(super) fn check(chip: Chip, halves: &[Matched]) -> Verdict {
    let Some(&(operation, ..)) = halves.first() else { return Ok(()) };
    let is_per_lane = |argument: &Argument| argument.registers().is_some_and(|it| it.first().file.is_per_lane());
    if halves.iter().all(|(_, arguments, _)| arguments.all.iter().all(is_per_lane)) {
        return Ok(());
    }
    let is_vector = match operation.mnemonic.family {
        Family::Vector => true,
        Family::Scalar if !super::fields::is_scalar_access(operation) => false,
        _ => return Ok(()),
    };
    let mut literal: Option<&Argument> = None;
    let mut scalars: Vec<(Register, u32, &str)> = Vec::new();
    for &(operation, arguments, slots) in halves {
        for (place, (argument, slot)) in arguments.all.iter().zip(slots).enumerate() {
            if takes_literal_word(argument, *slot, is_vector || operation.mnemonic.stem.starts_with("fma")) {
                check_literal(operation, argument, literal.get_or_insert(argument))?;
            } else if is_vector && is_source(place, *slot) {
                let scalar = argument.registers().map(|it| it.first()).filter(|it| !it.file.is_per_lane());
                // The lane to write may be in m0, which has a path of its own.
                let scalar = scalar.filter(|it| !(*it == M0 && operation.mnemonic.stem == "writelane"));
                scalars.extend(scalar.map(|first| (first, slot.width, argument.text)));
            }
        }
        if let Some((register, name)) = implicit_source(operation).filter(|_| is_vector) {
            let is_named =
                scalars.iter().any(|&(own, width, _)| own == register && (width == 2 || own == M0 || chip.is_rdna()));
            scalars.extend((!is_named).then_some((register, 0, name)));
        }
    }
    scalars.sort_by_key(|&(first, width, _)| (first, width));
    scalars.dedup_by_key(|&mut (first, width, _)| (first, width));
    let count = scalars.len() + usize::from(literal.is_some());
    let is_wide_shift = || matches!(operation.mnemonic.name, "lshlrev_b64" | "lshrrev_b64" | "ashrrev_i64");
    let limit = if chip.is_rdna() && !is_wide_shift() { 2 } else { 1 };
    if count <= limit {
        return Ok(());
    }
    let names = scalars.iter().map(|&(.., text)| text).chain(literal.map(|it| it.text));
    let names = Vec::from_iter(names.map(|text| format!("`{}`", crate::text::excerpt(text)))).join(", ");
    let subject = if halves.len() > 1 { "a dual pair".into() } else { format!("`{}`", operation.mnemonic.text) };
    Err(format!(
        "too many scalar operands ({names}): on {}, {subject} can read {limit} over the constant bus",
        chip.name
    ))
}

/// The constant of `v_fmaak` and the like is a literal whatever its value. A scalar instruction's own field is none.
fn takes_literal_word(argument: &Argument, slot: Slot, is_arithmetic: bool) -> bool {
    let takes_register = slot.kinds.has(Kinds::SGPR) || slot.kinds.has(Kinds::VGPR);
    match argument.value {
        Value::Integer(_) | Value::Float(_) if takes_register => argument.is_literal(),
        Value::Integer(_) | Value::Float(_) => is_arithmetic && slot.kinds.has(Kinds::FLOAT_LITERAL),
        _ => false,
    }
}

fn check_literal(operation: &Operation, literal: &Argument, first: &Argument) -> Verdict {
    let is_single = || !operation.mnemonic.name.contains("16") && !operation.mnemonic.is_64_bit();
    let differs = match (literal.value, first.value) {
        // A double's literal is its upper half.
        (Value::Integer(value), _)
            if !(-0x8000_0000..=0xffff_ffff).contains(&value) && !operation.mnemonic.text.contains("f64") =>
        {
            return Err(format!("{} does not fit the 32 bits of a literal", literal.quoted()));
        }
        (Value::Integer(a), Value::Integer(b)) => a as u32 != b as u32,
        (Value::Float(a), Value::Float(b)) => a != b && (is_single() || (a - b).abs() > a.abs() / 128.0),
        (Value::Integer(bits), Value::Float(float)) | (Value::Float(float), Value::Integer(bits)) => {
            is_single() && bits as u32 != float.to_bits()
        }
        _ => false,
    };
    if differs {
        let (first, second) = (first.quoted(), literal.quoted());
        return Err(format!("{first} and {second} are different literals, and an instruction has room for one"));
    }
    Ok(())
}

/// A result comes first, a carry or a second result next, and neither can be a constant.
fn is_source(place: usize, slot: Slot) -> bool {
    place > 1 || slot.kinds.has(Kinds::INLINE_INTEGER)
}

fn implicit_source(operation: &Operation) -> Option<(Register, &'static str)> {
    let leaves_out_mask = operation.operands.fields.len() == 3;
    match operation.mnemonic.stem {
        "div_fmas" => Some((VCC, "vcc")),
        "cndmask" | "add_co_ci" | "sub_co_ci" | "subrev_co_ci" if leaves_out_mask => Some((VCC, "vcc")),
        "movreld" | "movrels" | "movrelsd" => Some((M0, "m0")),
        _ => None,
    }
}
