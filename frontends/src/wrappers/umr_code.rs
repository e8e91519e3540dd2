//! Gathers the few words of code that AMD's `umr` shows around each wave of a dump.

use std::collections::BTreeMap;

use warpwave_ir::printable;

use crate::document::Document;
use crate::limits::KERNEL_ALIGNMENT;
use crate::text::split_word;

/// The windows of all waves as one disassembly, with a kernel for each unbroken stretch. Anything but a dump comes
/// back as it is.
pub(crate) fn merged_code(document: Document) -> Document {
    if !document.contains("pgm[") {
        return document;
    }
    let code = merge_windows(&document);
    let mut merged = Document::empty();
    merged.starts_anywhere = true;
    let (mut next, mut has_ended) = (None, false);
    for (&(space, address), word) in &code {
        let follows = next == Some((space, address));
        next = Some((space, address.wrapping_add(4)));
        has_ended &= follows && word.value == 0;
        if !follows {
            merged.push(word.line, &format!(".type code_at_{address:x},@function"));
            merged.push(word.line, &format!("code_at_{address:x}:"));
        }
        // A window can begin in the middle of an instruction, and zeros after the end are padding.
        let is_certain = follows || word.has_predecessor || address.is_multiple_of(KERNEL_ALIGNMENT);
        if let Text::Instruction(text) = &word.text
            && is_certain
            && !has_ended
        {
            merged.push(word.line, &format!("{text} // {address:012X}: {:08X}", word.value));
            has_ended = text.starts_with("s_endpgm");
        }
    }
    if code.is_empty() { document } else { merged }
}

/// Where two windows disagree, the later variant is right.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Text {
    Missing,
    Instruction(String),
    /// A later word of an instruction.
    Continuation,
}

pub(crate) struct Word {
    pub line: u32,
    value: u32,
    pub text: Text,
    /// Some window shows the word before it.
    has_predecessor: bool,
}

/// By address space and address.
pub(crate) type Code = BTreeMap<(u64, u64), Word>;

pub(crate) fn merge_windows(document: &Document) -> Code {
    let mut code = Code::new();
    for row in document.rows() {
        let Some((place, offset, value, text)) = window_line(&without_colours(row.text)) else { continue };
        let word =
            code.entry(place).or_insert(Word { line: row.line, value, text: Text::Missing, has_predecessor: false });
        word.has_predecessor |= offset > 0;
        if text > word.text {
            (word.text, word.line) = (text, row.line);
        }
    }
    code
}

/// `pgm[1@0x8001152d70a0 + 0x4 ] = 0x680604d0  v_add_u32_e32 v3, -16, v2`
fn window_line(text: &str) -> Option<((u64, u64), u64, u32, Text)> {
    let (place, rest) = text.trim_start_matches(['*', ' ']).strip_prefix("pgm[")?.split_once(']')?;
    let (space, address) = place.split_once('@')?;
    let (base, offset) = address.split_once('+').unwrap_or((address, "0"));
    let (value, text) = split_word(rest.trim_start().strip_prefix('=')?.trim());
    let text = match text {
        ";;" => Text::Continuation,
        "" | "..." => Text::Missing,
        _ => Text::Instruction(printable(text)),
    };
    Some(((hex(space)?, hex(base)?.checked_add(hex(offset)?)?), hex(offset)?, hex(value)? as u32, text))
}

pub(crate) fn hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok()
}

pub(crate) fn without_colours(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    parts
        .next()
        .into_iter()
        .chain(parts.map(|part| {
            part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m').unwrap_or(part)
        }))
        .collect()
}
