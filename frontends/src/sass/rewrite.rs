//! Writes SASS in the notation of an assembler: maxas for Maxwell and Pascal, and CuAssembler for later chips.

use std::collections::BTreeMap;

use warpwave_ir::{Class, Instruction, Kernel};

use super::control::{ControlCode, Numbering, is_cuassembler};
use super::line::Line;
use super::operand;
use crate::read_error::ReadError;

/// Replaces the machine words of a disassembly by control codes. Each instruction stays at its line and its address.
pub(crate) fn make_editable(lines: &mut [String], kernel: &Kernel) -> Result<(), ReadError> {
    let code = kernel.own_code();
    let place = |instruction: &Instruction| instruction.line as usize - 1;
    let parse = |index: usize| Line::parse(lines[index].trim_ascii());
    if code.iter().all(|it| parse(place(it)).word.is_none()) {
        return Ok(());
    }
    let address = |it: &Instruction| Some((parse(place(it)).statement?.address?, place(it)));
    let addresses = BTreeMap::from_iter(code.iter().filter_map(address));
    let (mut texts, mut labels) = (BTreeMap::new(), BTreeMap::new());
    for instruction in code {
        let line = parse(place(instruction));
        let refusal =
            || ReadError::at(instruction.line, "this instruction cannot be written in an assembler's notation");
        let (statement, control) =
            line.statement.zip(kernel.vocabulary.syntax.control_code(instruction)).ok_or_else(refusal)?;
        let mut text = instruction.text.clone();
        let lead = match statement.address.filter(|_| is_cuassembler(&control)) {
            Some(address) => format!("{control} /*{address:04x}*/"),
            None => control,
        };
        // maxas has no addresses.
        if let Some((start, target)) = numbered_target(instruction).filter(|_| !lead.starts_with('[')) {
            let (_, &at) = addresses.range(target..).next().ok_or_else(refusal)?;
            labels.insert(at, format!("TARGET{}:", at + 1));
            text = format!("{start} TARGET{}", at + 1);
        }
        let label = line.label.map(|name| format!("{name}: ")).unwrap_or_default();
        let targets = statement.targets.map(|list| format!(" (*\"BRANCH_TARGETS{list}\"*)")).unwrap_or_default();
        texts.insert(place(instruction), format!("{label}{lead} {text}{targets};"));
    }
    let is_word = |index: &usize| matches!(parse(*index), Line { statement: None, label: None, word: Some(_), .. });
    let (first, last) = (place(&code[0]), place(&code[code.len() - 1]));
    let words = Vec::from_iter((first.saturating_sub(1)..(last + 2).min(lines.len())).filter(is_word));
    words.into_iter().for_each(|index| lines[index].clear());
    for (index, text) in texts {
        let ending = if lines[index].ends_with("\r\n") { "\r\n" } else { "\n" };
        lines[index] = labels.remove(&index).map(|label| label + ending).unwrap_or_default() + &text + ending;
    }
    Ok(())
}

/// A branch's text before its target, and that target's address.
fn numbered_target(instruction: &Instruction) -> Option<(&str, u64)> {
    let (start, last) = instruction.text.rsplit_once(' ').filter(|_| instruction.class == Class::Branch)?;
    let has_target =
        ["BRA", "SSY", "PBK", "PCNT", "PRET", "CAL"].iter().any(|it| start.split([' ', '.']).any(|own| own == *it));
    Some((start, operand::integer(last).filter(|_| has_target)? as u64))
}

/// How the lines of some code write their control codes. `None` where they have none.
pub(crate) fn notation<'a>(
    leads: impl Iterator<Item = (&'a str, &'a Instruction)>,
) -> Option<fn(ControlCode) -> String> {
    let codes: Vec<_> =
        leads.map(|(lead, it)| Some((code_in(lead)?, ControlCode::of(it)?, it.size))).collect::<Option<_>>()?;
    let fits =
        |numbering| codes.iter().all(|(text, code, _)| ControlCode::from_notation(text, numbering) == Some(*code));
    let &(first, _, size) = codes.first()?;
    Some(match () {
        _ if is_cuassembler(first) => |code| code.as_cuassembler().replace(['[', ']'], ""),
        _ if size == 16 && fits(Numbering::TuringAs) => ControlCode::as_turingas,
        _ => ControlCode::as_maxas,
    })
}

/// Puts an instruction's control code in place of the one that a line starts with.
pub(crate) fn with_control_code(lead: &str, instruction: &Instruction, notation: fn(ControlCode) -> String) -> String {
    let codes = code_in(lead).zip(ControlCode::of(instruction));
    codes.map_or(lead.into(), |(old, new)| lead.replacen(old, &notation(new), 1))
}

fn code_in(lead: &str) -> Option<&str> {
    lead.split([' ', '\t', '\n', '[', ']', '{', '+', '>']).find(|word| word.matches(':').count() >= 4)
}
