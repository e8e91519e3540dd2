//! What the assembler refuses. Each rule gives its complaint, and keeps quiet where it cannot be sure.

mod arguments;
mod chip;
mod combinations;
mod dual;
mod fields;
mod forms;
mod registers;
mod scalars;
mod shapes;

use arguments::Arguments;
pub(super) use chip::Chip;
pub(crate) use forms::mnemonics;
pub(super) use registers::unreadable_register;

use super::Operation;
use crate::text::excerpt;

const LONGEST_MNEMONIC: usize = 64;

type Verdict = Result<(), String>;

/// Whose syntax an instruction is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    Llvm,
    /// For an LLVM of the time of `.amd_kernel_code_t`.
    OldLlvm,
    /// LLVM's disassembler, which prints lane masks for its default wave size and not the kernel's.
    Disassembly,
    /// CLRX and AMD's driver, which have mnemonics and operand lists of their own.
    Other,
}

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

fn lacks(chip: Chip, mnemonic: &str) -> String {
    match forms::of(mnemonic, chip.in_any_wave_size()) {
        Some(_) => format!("`{mnemonic}` does not exist at this wave size"),
        None => format!("{} has no instruction `{}`", chip.name, excerpt(mnemonic)),
    }
}
