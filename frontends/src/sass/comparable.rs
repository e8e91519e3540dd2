//! Writes a SASS instruction in a form that is the same whichever tool printed it.

use super::line::split_guard;
use super::operand::{self, Field};
use crate::text::{split_commas, split_word};

/// See [`warpwave_ir::Vocabulary::comparable`].
pub(super) fn text(original: &str, hides_registers: bool) -> String {
    let text = original.to_ascii_uppercase();
    let (guard, body) = split_guard(&text);
    let (mnemonic, operands) = split_word(body);
    let base = mnemonic.split('.').next().unwrap_or_default();
    let ends_in_place = matches!(
        base,
        "BRA"
            | "JMP"
            | "CAL"
            | "JCAL"
            | "CALL"
            | "SSY"
            | "PBK"
            | "PCNT"
            | "PRET"
            | "BSSY"
            | "LEPC"
            | "RET"
            | "BRX"
            | "BRXU"
    ) || mnemonic.contains(".COLLECTIVE");
    let last_word = operands.rsplit([' ', ',']).next().unwrap_or_default();
    let is_place = ends_in_place && Field::parse(last_word).register.is_none();
    let operands =
        if is_place { operands[..operands.len() - last_word.len()].trim_end_matches([' ', ',']) } else { operands };

    let mut comparable = mnemonic.to_owned();
    for field in guard.into_iter().chain(split_commas(operands)) {
        comparable.push(',');
        if let Some(value) = operand::integer(field) {
            comparable += &(value as u32).to_string();
            continue;
        }
        for word in field.replace(' ', "").split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
            let is_hidden = hides_registers && operand::starts_with_register(word);
            comparable.extend(word.chars().filter(|c| !(is_hidden && c.is_ascii_digit())));
        }
    }
    comparable
}
