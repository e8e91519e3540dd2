//! Finds what the assembler refuses. Each rule gives its complaint, and keeps quiet where it cannot be sure.

mod arguments;
pub(super) mod chip;
mod combinations;
mod dual;
mod fields;
mod forms;
mod registers;
mod scalars;
mod shapes;
mod verdict;

use arguments::Arguments;
use chip::Chip;
use forms::lacks;
pub(crate) use forms::mnemonics;
pub(super) use registers::unreadable_register;
use verdict::Verdict;

use super::dialect::Dialect;
use super::operation::Operation;

const LONGEST_MNEMONIC: usize = 64;

pub(super) fn check(chip: Chip, dialect: Dialect, first: &Operation, second: Option<&Operation>) -> Verdict {
    let chip = if matches!(dialect, Dialect::Llvm | Dialect::OldLlvm) { chip } else { chip.in_any_wave_size() };
    // Each operand looks through the mnemonic, which takes too long on a line of nonsense.
    if let Some(half) = [Some(first), second].into_iter().flatten().find(|it| it.mnemonic.text.len() > LONGEST_MNEMONIC)
    {
        return Err(lacks(chip, half.mnemonic.text));
    }
    let arguments = Arguments::of(first);
    registers::check(chip, first, &arguments)?;
    if second.is_some() || dual::is_half(first) {
        return dual::check(chip, (first, &arguments), second);
    }
    fields::check(chip, first, &arguments)?;
    let form = match forms::of(first.mnemonic.text, chip) {
        Some(forms) => shapes::fitting_form(chip, dialect, first, &arguments, forms),
        None => Err(lacks(chip, first.mnemonic.text)),
    };
    match form {
        Ok(Some(form)) => scalars::check(chip, &[(first, &arguments, form)]),
        Err(complaint) if dialect != Dialect::Other => Err(complaint),
        _ => Ok(()),
    }
}
