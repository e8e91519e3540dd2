//! Writes an AMD instruction in a form that is the same whichever tool printed it.

use std::fmt::Write;

use warpwave_ir::{Operand, Register, RegisterFile};

use super::operation::split_pair;
use super::{counters, expression, operand};
use crate::text::{is_symbol_char, split_commas, split_symbol, split_word};

/// See [`warpwave_ir::Vocabulary::comparable`].
pub(super) fn text(original: &str, hides_registers: bool) -> String {
    let mut comparable = String::with_capacity(2 * original.len());
    let text = original.to_ascii_lowercase();
    let (first, second) = split_pair(&text);
    for operation in [first].into_iter().chain(second) {
        let (mnemonic, operands) = split_word(operation.trim_ascii());
        comparable += mnemonic.strip_suffix("_e32").or(mnemonic.strip_suffix("_e64")).unwrap_or(mnemonic);
        if mnemonic == "s_delay_alu" {
            _ = write!(
                comparable,
                "{:?}",
                counters::delay_bits(operands).map(i64::from).or(expression::constant(operands))
            );
        } else if let Some(value) = expression::constant(operands).filter(|_| !mnemonic.contains("branch")) {
            // A lone constant has 16 bits, which one tool shows with a sign and another without.
            _ = write!(comparable, " {}", value as u16);
        } else if !["s_branch", "s_cbranch", "s_call"].iter().any(|prefix| mnemonic.starts_with(prefix)) {
            // A disassembler shows a scalar load's offset of 0 as `null`.
            let zeroed = |field| if field == "null" && mnemonic.contains("load") { "0" } else { field };
            split_commas(operands).for_each(|field| push_field(&mut comparable, zeroed(field), hides_registers));
        }
    }
    comparable
}

fn push_field(comparable: &mut String, mut text: &str, hides_registers: bool) {
    comparable.push(',');
    if let Some(("", Some(run))) = operand::registers(text).filter(|_| text.starts_with(['v', 's', 'a'])) {
        return push_registers(comparable, run, hides_registers);
    }
    if let Some(value) = expression::constant(text) {
        _ = write!(comparable, "{}", value as u32);
        return;
    }
    while let Some(start) = text.find(is_symbol_char) {
        comparable.extend(text[..start].chars().filter(|c| !c.is_ascii_whitespace()));
        text = &text[start..];
        let (word, rest) = split_symbol(text);
        // A modifier's value can be an expression, and a disassembler leaves out an offset of 0.
        if let Some((value, rest)) = rest.trim_ascii_start().strip_prefix(':').and_then(expression::split_constant) {
            if value != 0 || !word.starts_with("offset") {
                _ = write!(comparable, "{word}:{value} ");
            }
            text = rest;
            continue;
        }
        text = match (operand::registers(text), expression::constant(word)) {
            (Some((rest, Some(run))), _) => {
                push_registers(comparable, run, hides_registers);
                rest
            }
            (_, value) => {
                _ = write!(comparable, "{} ", value.map_or(word.into(), |value| value.to_string()));
                rest
            }
        };
    }
    comparable.extend(text.chars().filter(|c| !c.is_ascii_whitespace()));
}

fn push_registers(comparable: &mut String, run: Operand, hides_registers: bool) {
    let first = run.first();
    let first =
        if hides_registers && first.file != RegisterFile::Special { Register { index: 0, ..first } } else { first };
    let (place, count) = (first.dense() as u32, run.count());
    let digits = [place / 32, place % 32, count / 32, count % 32];
    comparable.push('%');
    comparable.extend(digits.into_iter().filter_map(|digit| char::from_digit(digit, 32)));
}
