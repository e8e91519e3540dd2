//! Reads a unified diff of listings for what it changes.

use warpwave_ir::{Class, Code, Diagnostic, Kernel};

use crate::document::Document;
use crate::instruction_set::{InstructionSet, Vendor};
use crate::read_error::ReadError;
use crate::section::Section;
use crate::vendors::{decode, guess};
use crate::wrappers::{self, patch};
use crate::{amd, sass};

pub struct Patch {
    /// The old and new side of each hunk that holds code. An instruction on both sides has the same line in both.
    pub hunks: Vec<[Kernel; 2]>,
    pub diagnostics: Vec<Diagnostic>,
}

/// `set` is used for its own vendor's code; otherwise the instruction set is guessed.
pub fn read_patch(text: &str, set: Option<InstructionSet>) -> Result<Patch, ReadError> {
    let restored = patch::with_breaks_restored(text);
    let sides: Vec<_> =
        wrappers::around_patches(restored.as_deref().unwrap_or(text))?.flat_map(|it| patch::hunks(&it)).collect();
    let mut hunks = Vec::new();
    for (vendor, has_code) in
        [(Vendor::Amd, amd::line::has_code as fn(&Document) -> bool), (Vendor::Nvidia, sass::line::has_code)]
    {
        let own: Vec<_> = sides.iter().filter(|sides| sides.iter().any(has_code)).collect();
        let lines = own.iter().flat_map(|sides| sides.iter()).flat_map(|side| side.rows()).map(|row| row.text);
        let set = set.filter(|set| set.vendor() == vendor).unwrap_or_else(|| guess(vendor, lines));
        hunks.extend(
            own.into_iter()
                .map(|sides| sides.each_ref().map(|side| decode(side, &Section::for_diff(vendor, side), set).0)),
        );
    }
    // Source code can have a line that looks like an instruction.
    hunks.retain(|sides| sides.iter().flat_map(|side| &side.code).any(|it| it.class != Class::Unknown));
    if hunks.is_empty() {
        let message = if sides.is_empty() {
            "this is no unified diff; give one, or two listings"
        } else {
            "this diff holds no SASS or AMD GPU instructions"
        };
        return Err(ReadError { line: None, message: message.into() });
    }

    let mut diagnostics = Vec::new();
    if restored.is_some() {
        let message =
            "the line breaks are lost and were put back after each encoding comment; line numbers count those lines";
        diagnostics.push(Diagnostic::new(Code::DamagedText, 1, message));
    }
    let sides = || hunks.iter().flatten();
    let damaged =
        sides().flat_map(|side| &side.diagnostics).filter(|it| it.code == Code::DamagedText).map(|it| it.line);
    diagnostics.extend(summary(
        Code::DamagedText,
        damaged,
        "register ranges that cannot exist, so the text is damaged; they are compared as written",
    ));
    let unknown = sides().flat_map(|side| side.code.iter().filter(|it| it.class == Class::Unknown).map(|it| it.line));
    diagnostics.extend(summary(
        Code::UnknownInstruction,
        unknown,
        "instructions that are not understood; they are compared as written",
    ));
    Ok(Patch { hunks, diagnostics })
}

fn summary(code: Code, lines: impl Iterator<Item = u32>, what: &str) -> Option<Diagnostic> {
    let lines: std::collections::BTreeSet<_> = lines.collect();
    Some(Diagnostic::new(code, *lines.first()?, format!("from here on, {} of the lines have {what}", lines.len())))
}

impl Section {
    fn for_diff(vendor: Vendor, side: &Document) -> Self {
        let start = crate::document::Row { text: "", line: 1, index: 0, start: 0, end: 0 };
        let end = side.rows().last().map_or(start.before(), |row| row.after());
        Self { rows: start.before()..end, is_for_diff: true, ..Self::new(vendor, Self::UNNAMED, &start) }
    }
}
