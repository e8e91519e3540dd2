//! Finds registers that do not exist, and tuples that start in the wrong place.

use warpwave_ir::RegisterFile;

use super::arguments::Arguments;
use super::chip::Chip;
use super::verdict::Verdict;
use crate::amd::expression;
use crate::amd::operand::FIRST_TRAP_TEMPORARY;
use crate::amd::operation::Operation;
use crate::instruction_set::InstructionSet::{Cdna2, Cdna4, Gcn3};
use crate::text::{excerpt, split_commas, split_word};

pub(super) fn check(chip: Chip, operation: &Operation, arguments: &Arguments) -> Verdict {
    for argument in &arguments.all {
        let Some((first, width)) = argument.registers().map(|it| it.first()).zip(argument.width()) else { continue };
        let (file, index) = match first.file {
            RegisterFile::Vector => ("v", first.index),
            RegisterFile::Accumulator => ("a", first.index),
            RegisterFile::Scalar => ("s", first.index),
            _ if first.index >= FIRST_TRAP_TEMPORARY => ("ttmp", first.index - FIRST_TRAP_TEMPORARY),
            _ => continue,
        };
        if u32::from(index) + width > file_size(chip, file) {
            return Err(past_the_end(chip, argument.text, file));
        }
        let multiple = match first.file.is_per_lane() {
            false => width.next_power_of_two().min(4),
            true if (Cdna2..=Cdna4).contains(&chip.set) && operation.mnemonic.text != "ds_read_b96_tr_b6" => {
                width.min(2)
            }
            true => 1,
        };
        if u32::from(index) % multiple != 0 {
            return Err(format!(
                "{} is misaligned: on {}, a tuple of {width} such registers starts at a multiple of {multiple}",
                argument.quoted(),
                chip.name
            ));
        }
    }
    Ok(())
}

/// For an instruction whose operands could not be read: the complaint, if that is because of a register's number.
pub(crate) fn unreadable_register(chip: Chip, text: &str) -> Option<String> {
    text.split("::").flat_map(|half| split_commas(split_word(half.trim_ascii()).1)).find_map(|part| {
        let operand = split_word(part).0.trim_matches(['-', '|']);
        let (file, numbers) = operand.split_at(operand.find(|c: char| c == '[' || c.is_ascii_digit())?);
        let last = expression::constant(numbers.trim_matches(['[', ']']).rsplit(':').next()?)?;
        let is_past = ["v", "a", "s", "ttmp"].contains(&file) && last >= file_size(chip, file).into();
        is_past.then(|| past_the_end(chip, operand, file))
    })
}

fn file_size(chip: Chip, file: &str) -> u32 {
    match file {
        "s" if chip.is_rdna() => 106,
        "s" => 102,
        "ttmp" if chip.set == Gcn3 => 12,
        "ttmp" => 16,
        _ => 256,
    }
}

fn past_the_end(chip: Chip, operand: &str, file: &str) -> String {
    let last = file_size(chip, file) - 1;
    format!("`{}` goes past {file}{last}, the last such register that {} can name", excerpt(operand), chip.name)
}
