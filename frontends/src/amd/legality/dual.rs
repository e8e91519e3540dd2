//! Checks the rules of VOPD, which issues two operations as one.

use super::arguments::{Argument, Arguments};
use super::chip::Chip;
use super::forms::{self, ONLY_SECOND, Slot, lacks};
use super::verdict::Verdict;
use super::{registers, scalars, shapes};
use crate::amd::operation::Operation;
use crate::instruction_set::InstructionSet::{Rdna3, Rdna4};
use crate::text::excerpt;
use warpwave_ir::RegisterFile;

const VGPR: Slot = Slot::parse("1hv");
const ANY: Slot = Slot::parse("1cefhiklmnrsv");
const CONSTANT: Slot = Slot::parse("1fiklr");

pub(super) fn is_half(operation: &Operation) -> bool {
    operation.mnemonic.text.starts_with("v_dual_")
}

pub(super) fn check(chip: Chip, first: (&Operation, &Arguments), second: Option<&Operation>) -> Verdict {
    let (x, x_arguments) = first;
    if chip.set < Rdna3 {
        return Err(format!(
            "{} has no dual pairs, so it cannot run `{}` as half of one",
            chip.name,
            excerpt(x.mnemonic.text)
        ));
    }
    let y = second.ok_or_else(|| {
        format!("`{}` is half of a dual pair, and needs another after `::`", excerpt(x.mnemonic.text))
    })?;
    if ONLY_SECOND.contains(&x.mnemonic.text) {
        return Err(format!("`{}` can only be the second half of a dual pair", x.mnemonic.text));
    }
    for half in [x, y] {
        if !is_half(half) {
            return Err(format!(
                "`{}` cannot be half of a dual pair; only `v_dual_` opcodes can",
                excerpt(half.mnemonic.text)
            ));
        } else if !ONLY_SECOND.contains(&half.mnemonic.text)
            && forms::of(half.mnemonic.text, chip.in_any_wave_size()).is_none()
        {
            return Err(lacks(chip, half.mnemonic.text));
        }
    }
    if chip.wave_size == Some(64) {
        return Err(format!("`{}` starts a dual pair, which needs wave32, but this kernel is wave64", x.mnemonic.text));
    }
    let y_arguments = &Arguments::of(y);
    registers::check(chip, y, y_arguments)?;
    let (Some(x_slots), Some(y_slots)) = (fitting_form(x, x_arguments)?, fitting_form(y, y_arguments)?) else {
        return Ok(());
    };
    scalars::check(chip, &[(x, x_arguments, x_slots), (y, y_arguments, y_slots)])?;
    // On RDNA4, the second of two moves reads through the third input.
    let are_moves = chip.set == Rdna4 && x.mnemonic.stem == "mov" && y.mnemonic.stem == "mov";
    let ports = ports(x, x_arguments).into_iter().zip(ports(y, y_arguments));
    ports.zip(PORTS).take(if are_moves { 1 } else { PORTS.len() }).try_for_each(|(pair, port)| check_banks(pair, port))
}

fn fitting_form(half: &Operation, arguments: &Arguments) -> Result<Option<&'static [Slot]>, String> {
    let slots: &[Slot] = match half.mnemonic.stem {
        _ if !arguments.is_one_for_each_slot => return Ok(None),
        "mov" => &[VGPR, ANY],
        "fmaak" => &[VGPR, ANY, VGPR, CONSTANT],
        "fmamk" => &[VGPR, ANY, CONSTANT, VGPR],
        _ => &[VGPR, ANY, VGPR],
    };
    shapes::best_fit(half.mnemonic.text, &arguments.all, std::iter::once(slots))
}

/// The result and the three inputs, each with its number of banks.
const PORTS: [(&str, u8); 4] = [("results", 2), ("first sources", 4), ("second sources", 4), ("addends", 2)];

fn ports<'a>(half: &Operation, arguments: &'a Arguments) -> [Option<&'a Argument<'a>>; 4] {
    let addend = match half.mnemonic.stem {
        "fmac" | "dot2acc" => arguments.all.first(),
        "fmamk" => arguments.all.get(3),
        _ => None,
    };
    [arguments.all.first(), arguments.all.get(1), arguments.all.get(2), addend]
}

fn check_banks(pair: (Option<&Argument>, Option<&Argument>), (role, banks): (&str, u8)) -> Verdict {
    let (Some(x), Some(y)) = pair else { return Ok(()) };
    let bank = |argument: &Argument| {
        let register = argument.registers()?.first();
        (register.file == RegisterFile::Vector).then_some(register.index % banks)
    };
    let Some(shared) = bank(x).filter(|own| Some(*own) == bank(y)) else { return Ok(()) };
    let (x, y) = (x.quoted(), y.quoted());
    Err(match banks {
        2 => format!("{x} and {y} are the {role} of a dual pair, so one must be even and the other odd"),
        _ => format!("{x} and {y} are both in bank {shared}, but the {role} of a dual pair must differ modulo {banks}"),
    })
}
