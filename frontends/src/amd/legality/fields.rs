//! Finds numbers that do not fit their field, such as offsets and wait counts, and modifiers that a chip lacks.

use std::ops::RangeInclusive;

use super::arguments::{Arguments, Value};
use super::chip::Chip;
use super::verdict::Verdict;
use crate::amd::expression;
use crate::amd::mnemonic::Family;
use crate::amd::operation::Operation;
use crate::instruction_set::InstructionSet::{Cdna3, Cdna4, Gcn3, Rdna1, Rdna2, Rdna4};
use crate::text::excerpt;

type Range = RangeInclusive<i64>;

fn unsigned(bits: u32) -> Range {
    0..=(1 << bits) - 1
}

fn signed(bits: u32) -> Range {
    -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
}

pub(super) fn check(chip: Chip, operation: &Operation, arguments: &Arguments) -> Verdict {
    if operation.mnemonic.text == "s_waitcnt" {
        return check_counts(chip, operation.operands.text);
    }
    check_modifiers(chip, operation, arguments.modifiers)?;
    let Some(range) = offsets(chip, operation) else { return Ok(()) };
    if let Some(offset) = arguments.all.get(2).filter(|_| is_scalar_access(operation)) {
        match offset.value {
            Value::Integer(value) => fit(chip, value, &range, || format!("the offset {}", offset.quoted()))?,
            Value::Float(_) => return Err(format!("the offset {} is not a whole number", offset.quoted())),
            _ => {}
        }
    }
    let text = arguments.modifiers;
    for (colon, _) in text.match_indices(':') {
        let names = ["offset", "offset0", "offset1"];
        let Some(name) = names.into_iter().find(|name| text[..colon].ends_with(name)) else { continue };
        let range = if name == "offset" { &range } else { &unsigned(8) };
        if let Some(value) = expression::leading_constant(&text[colon + 1..]) {
            fit(chip, value, range, || format!("`{name}:{value}`"))?;
        }
    }
    Ok(())
}

fn check_modifiers(chip: Chip, operation: &Operation, modifiers: &str) -> Verdict {
    let is_access =
        matches!(operation.mnemonic.family, Family::Global | Family::Flat | Family::Scratch | Family::Buffer);
    let has_scopes = matches!(chip.set, Cdna3 | Cdna4);
    for word in modifiers.split_ascii_whitespace() {
        let exists = match word.split_once(':').unwrap_or((word, "")) {
            ("glc" | "slc", "") if is_access => !has_scopes && chip.set != Rdna4,
            ("dlc", "") if is_access => chip.is_rdna() && chip.set != Rdna4,
            ("sc0" | "sc1" | "nt", "") if is_access => has_scopes,
            ("row_shl" | "row_shr" | "row_ror", lanes) => {
                expression::constant(lanes).is_none_or(|lanes| (1..=15).contains(&lanes))
            }
            _ => true,
        };
        if !exists {
            return Err(format!("{} has no modifier `{}`", chip.name, excerpt(word)));
        }
    }
    Ok(())
}

pub(super) fn is_scalar_access(operation: &Operation) -> bool {
    let is_access =
        |name: &str| ["load", "store", "atomic", "buffer_", "scratch_"].iter().any(|it| name.starts_with(it));
    operation.mnemonic.family == Family::Scalar && is_access(operation.mnemonic.name)
}

fn offsets(chip: Chip, operation: &Operation) -> Option<Range> {
    let is_scalar = is_scalar_access(operation);
    let is_buffer =
        operation.mnemonic.family == Family::Buffer || is_scalar && operation.mnemonic.text.starts_with("s_buffer");
    let flat_bits = if matches!(chip.set, Rdna1 | Rdna2) { 12 } else { 13 };
    Some(match operation.mnemonic.family {
        Family::Shared => unsigned(16),
        Family::Vector | Family::Image | Family::Export => return None,
        Family::Scalar if !is_scalar => return None,
        _ if chip.set == Rdna4 && is_buffer => unsigned(23),
        _ if chip.set == Rdna4 => signed(24),
        Family::Scalar if is_buffer || chip.set == Gcn3 => unsigned(20),
        Family::Scalar => signed(21),
        // The field has 12 bits, but llvm-mc takes 16 and drops the rest.
        Family::Buffer => unsigned(16),
        Family::Flat if chip.set == Gcn3 => unsigned(0),
        Family::Flat => unsigned(flat_bits - 1),
        Family::Global | Family::Scratch => signed(flat_bits),
    })
}

fn check_counts(chip: Chip, text: &str) -> Verdict {
    for (name, count) in text.split(')').filter_map(|part| part.split_once('(')) {
        let name = name.trim_matches([' ', '&', ',']);
        let bits = match name {
            "vmcnt" if chip.set == Gcn3 => 4,
            "lgkmcnt" if !chip.is_rdna() => 4,
            "vmcnt" | "lgkmcnt" => 6,
            "expcnt" => 3,
            _ => continue,
        };
        if let Some(value) = expression::constant(count) {
            fit(chip, value, &unsigned(bits), || format!("`{name}({value})`"))?;
        }
    }
    Ok(())
}

fn fit(chip: Chip, value: i64, range: &Range, subject: impl Fn() -> String) -> Verdict {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{} is out of range: on {} it goes from {} to {}", subject(), chip.name, range.start(), range.end()))
}
