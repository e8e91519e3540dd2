//! Writes edited code into the user's own file, and leaves the rest of it as it is.

use std::collections::BTreeMap;
use std::ops::Range;

use warpwave_ir::{Class, Instruction, Kernel};

use crate::read_error::ReadError;
use crate::text::split_word;
use crate::{amd, sass};

/// A file's lines, each with its ending. An entry can come to hold several lines, or none.
pub struct Rewriter {
    lines: Vec<String>,
}

/// The line of one instruction, in parts.
struct Written {
    /// The comments and source locations above it.
    above: String,
    /// Indentation, labels and control code.
    lead: String,
    body: String,
    trail: String,
}

impl Rewriter {
    pub fn new(lines: Vec<String>) -> Self {
        Self { lines }
    }

    /// One for each of the file's lines.
    pub fn into_lines(self) -> Vec<String> {
        self.lines
    }

    /// Fails where the instructions are not written out one to a line.
    pub fn check(&self, kernel: &Kernel, mut stretches: impl Iterator<Item = Range<usize>>) -> Result<(), ReadError> {
        stretches.try_for_each(|stretch| self.take_apart(kernel, &kernel.code[stretch]).map(|_| ()))
    }

    /// Each stretch of the old code becomes that of the new. A new instruction has the line that it comes from, or 0.
    pub fn replace(&mut self, [old, new]: [&Kernel; 2], stretches: &[[Range<usize>; 2]]) -> Result<(), ReadError> {
        match old.vocabulary.has_control_codes {
            true => sass::rewrite::make_editable(&mut self.lines, old)?,
            false => amd::rewrite::make_editable(&mut self.lines, old)?,
        }
        for [before, after] in stretches {
            let (before, after) = (&old.code[before.clone()], &new.code[after.clone()]);
            if before != after {
                let text = assemble(self.take_apart(old, before)?, before, after);
                let own = &mut self.lines[before[0].line as usize - 1..before[before.len() - 1].line as usize];
                own.fill(String::new());
                own[0] = text;
            }
        }
        Ok(())
    }

    fn take_apart(&self, kernel: &Kernel, code: &[Instruction]) -> Result<Vec<Written>, ReadError> {
        let mut previous = code[0].line - 1;
        let one = |instruction: &Instruction| {
            let refusal = |why: &str| {
                ReadError::at(instruction.line, format!("{why}; tune the code that the assembler makes of it"))
            };
            let by_macro = || {
                refusal(
                    "this is no plain instruction, but such as a macro, a repeat, an include or one with maxas's names",
                )
            };
            let between = std::mem::replace(&mut previous, instruction.line) as usize..instruction.line as usize - 1;
            let (above, line) =
                self.lines.get(between.clone()).zip(self.lines.get(between.end)).ok_or_else(by_macro)?;
            if above.iter().any(|line| is_assembler_language(line)) {
                return Err(refusal(
                    "a directive or an assignment stands above this line, and code cannot move past it",
                ));
            }
            let body = locate(line, kernel, instruction).ok_or_else(by_macro)?;
            let [lead, body, trail] = [0..body.start, body.clone(), body.end..line.len()].map(|it| line[it].to_owned());
            Ok(Written { above: above.concat(), lead, body, trail })
        };
        code.iter().map(one).collect()
    }
}

/// Leads stay in their places. All else moves with its instruction.
fn assemble(mut written: Vec<Written>, before: &[Instruction], after: &[Instruction]) -> String {
    let origins = BTreeMap::from_iter(before.iter().map(|it| it.line).zip(0..));
    for gone in (0..before.len()).filter(|&index| after.iter().all(|it| it.line != before[index].line)) {
        let mut orphans = std::mem::take(&mut written[gone].above);
        if before[gone].control.is_none() && !written[gone].trail.trim().is_empty() {
            orphans.extend([&written[before.len() - 1].lead, written[gone].trail.trim_start()]);
        }
        let heir = (gone + 1).min(before.len() - 1);
        written[heir].above.insert_str(0, &orphans);
    }
    let ending = if written[0].trail.ends_with("\r\n") { "\r\n" } else { "\n" };
    let notation = sass::rewrite::notation(written.iter().map(|it| it.lead.as_str()).zip(before));
    let mut text = String::new();
    for (place, instruction) in after.iter().enumerate() {
        let lead = &written[place.min(before.len() - 1)].lead;
        let lead = notation.map_or(lead.clone(), |it| sass::rewrite::with_control_code(lead, instruction, it));
        let Some(&origin) = origins.get(&instruction.line) else {
            text.extend([&*lead, &instruction.text, ending]);
            continue;
        };
        let (above, own) = (std::mem::take(&mut written[origin].above), &written[origin]);
        let body = if before[origin].text == instruction.text { &own.body } else { &instruction.text };
        text.extend([&*above, &lead, body, &own.trail, if own.trail.ends_with(['\n', '\r']) { "" } else { ending }]);
    }
    text + &written[before.len() - 1].above
}

/// Where an instruction stands in its line. Its operands may have names there, which the IR has as numbers.
fn locate(line: &str, kernel: &Kernel, instruction: &Instruction) -> Option<Range<usize>> {
    let first_word = split_word(&instruction.text).0;
    let is_whole_word = |&(at, _): &(usize, &str)| {
        let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.');
        !line[..at].ends_with(is_part) && !line[at + first_word.len()..].starts_with(is_part)
    };
    let (start, _) = line.match_indices(first_word).find(is_whole_word)?;
    let ends = [";", "//", "/*", " #", "\t#", " }"].into_iter().filter_map(|mark| line[start..].find(mark));
    let body = line[start..start + ends.min().unwrap_or(line.len() - start)].trim_end();
    // In SASS, names come with an assembler that chooses the order and the flags itself.
    let is_as_written =
        body.split_whitespace().eq(instruction.text.split_whitespace()) || instruction.class == Class::Branch;
    (!body.contains('\\') && (is_as_written || !kernel.vocabulary.has_control_codes))
        .then_some(start..start + body.len())
}

fn is_assembler_language(line: &str) -> bool {
    let code = line.trim_start_matches(['+', '>', ' ', '\t']).split([';', '/', '#']).next().unwrap_or_default();
    let word = split_word(code).0;
    let is_harmless = word.ends_with(':') || [".loc", ".cfi", ".file"].iter().any(|it| word.starts_with(it));
    (word.starts_with(['.', '<']) || code.contains('=')) && !is_harmless
}
