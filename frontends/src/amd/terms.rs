//! Gives the value of each kind of operand.

use warpwave_ir::{Register, Segment, Term};

use super::operand::Field;
use crate::meaning::{Pair, ZERO, number, upper_half};
use crate::text::split_word;

pub(super) fn register(field: &Field) -> Option<Register> {
    Some(field.registers?.first())
}

/// Without the signs around a register.
pub(super) fn word(field: &Field) -> Term {
    let (text, _) = split_word(field.text);
    match (register(field), text.parse::<f32>()) {
        _ if text.ends_with("vccz") || text.ends_with("execz") || text.ends_with("scc") => Term::Uniform,
        (Some(register), _) => Term::Register(register),
        (None, Ok(float)) if text.contains('.') => number(float.to_bits()),
        _ if matches!(text, "null" | "off") => ZERO,
        _ if text.ends_with("shared_base") => Term::Segment(Segment::Shared),
        _ => field.constant().map_or(Term::Uniform, |value| number(value as u32)),
    }
}

pub(super) fn pair(field: &Field) -> Pair {
    match word(field) {
        Term::Register(low) => [low, upper_half(low)].map(Term::Register),
        base @ Term::Segment(_) => [ZERO, base],
        Term::Constant(_) if field.text.contains('.') => [Term::Uniform; 2],
        low @ Term::Constant(_) => [low, number((field.constant().unwrap_or(0) >> 32) as u32)],
        other => [other; 2],
    }
}
