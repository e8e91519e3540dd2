//! Finds operands that each fit their slot, but not each other or the flags.

use super::arguments::{Argument, Arguments};
use super::chip::Chip;
use super::verdict::Verdict;
use crate::amd::mnemonic::Family;
use crate::amd::operation::Operation;
use crate::instruction_set::InstructionSet::{Rdna3, Rdna4};

pub(super) fn check(chip: Chip, operation: &Operation, arguments: &Arguments) -> Verdict {
    let (mnemonic, operands) = (operation.mnemonic, &arguments.all);
    if let Some(modifier) = arguments.output_modifier().filter(|_| mnemonic.text.ends_with("_e32")) {
        return Err(format!("`{}` has no room for `{modifier}`, which needs `_e64`", mnemonic.text));
    }
    match mnemonic.family {
        Family::Shared => check_offset_names(operation, arguments),
        Family::Vector if chip.set >= Rdna3 => check_halves(operation, operands),
        Family::Vector => check_matrix_overlap(chip, operation, operands),
        _ => check_returned_value(chip, operation, operands),
    }
}

/// An access to two places has `offset0` and `offset1`, and any other has `offset`.
fn check_offset_names(operation: &Operation, arguments: &Arguments) -> Verdict {
    let (text, stem) = (operation.mnemonic.text, operation.mnemonic.stem);
    let has_two = stem.contains("2addr") || ["read2", "write2", "wrxchg2"].iter().any(|start| stem.starts_with(start));
    let mut names = arguments.flags().filter_map(|flag| Some(flag.split_once(':')?.0));
    match names.find(|name| if has_two { *name == "offset" } else { matches!(*name, "offset0" | "offset1") }) {
        Some(name) if has_two => Err(format!("`{text}` takes `offset0` and `offset1`, not `{name}`")),
        Some(name) => Err(format!("`{text}` takes `offset`, not `{name}`")),
        None => Ok(()),
    }
}

/// An operation on one 16-bit type names either halves of registers or whole ones.
fn check_halves(operation: &Operation, operands: &[Argument]) -> Verdict {
    let mnemonic = operation.mnemonic;
    let is_half = |operand: &Argument| operand.text.contains(".l") || operand.text.contains(".h");
    let mut vectors = operands.iter().filter(|it| it.registers().is_some_and(|it| it.first().file.is_per_lane()));
    let needs_halves = mnemonic.name.ends_with("16")
        && mnemonic.types().count() == 1
        && !["ldexp", "class", "dot"].iter().any(|it| mnemonic.stem.contains(it))
        && (matches!(mnemonic.stem, "mov" | "swap") || vectors.clone().any(is_half));
    match needs_halves.then(|| vectors.find(|it| !is_half(it))).flatten() {
        Some(whole) => {
            Err(format!("{} needs `.l` or `.h`, as this `{}` works on halves", whole.quoted(), mnemonic.text))
        }
        None => Ok(()),
    }
}

/// A flat or global atomic has a result just when a flag asks for it.
fn check_returned_value(chip: Chip, operation: &Operation, operands: &[Argument]) -> Verdict {
    let without_result = match operation.mnemonic.family {
        Family::Flat => 2,
        Family::Global => 3,
        _ => return Ok(()),
    };
    if !operation.mnemonic.name.starts_with("atomic") {
        return Ok(());
    }
    let (name, text) = (operation.mnemonic.text, operation.operands.text);
    let is_asked = operation.operands.has("glc") || operation.operands.has("sc0") || text.contains("_return");
    match operands.first().filter(|_| operands.len() > without_result) {
        Some(result) if !is_asked => {
            Err(format!("`{name}` can return {} only with `glc`, `sc0` or `th:TH_ATOMIC_RETURN`", result.quoted()))
        }
        None if is_asked && chip.set != Rdna4 => {
            Err(format!("`{name}` is asked to return the old value, but has no operand for it"))
        }
        _ => Ok(()),
    }
}

fn check_matrix_overlap(chip: Chip, operation: &Operation, operands: &[Argument]) -> Verdict {
    let [result, _, _, addend, ..] = operands else { return Ok(()) };
    let Some((written, read)) = result.registers().zip(addend.registers()) else { return Ok(()) };
    let (written, read, width) = (written.first(), read.first(), result.width().unwrap_or(0));
    let apart = u32::from(written.index.abs_diff(read.index));
    if operation.mnemonic.text.starts_with("v_mfma")
        && width > 4
        && written.file == read.file
        && (1..width).contains(&apart)
    {
        let (addend, result) = (addend.quoted(), result.quoted());
        return Err(format!(
            "{addend} overlaps the result {result} in part; on {} they are the same or apart",
            chip.name
        ));
    }
    Ok(())
}
