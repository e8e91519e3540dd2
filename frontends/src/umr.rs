//! Wave dumps from AMD's `umr`: the halted waves, and the few words of code around each.

use std::collections::BTreeMap;

use warpwave_ir::HaltedWave;
use warpwave_ir::printable;

use crate::document::Document;
use crate::text::{excerpt, split_word};
use crate::{KERNEL_ALIGNMENT, ReadError, wrappers};

const STATUS_BITS: [(u32, &str); 6] =
    [(9, "no active lanes"), (12, "at a barrier"), (13, "halted"), (14, "trap"), (17, "ECC error"), (23, "fatal halt")];

/// In the table layout or the block layout.
pub fn read_waves(text: &str) -> Result<Vec<HaltedWave>, ReadError> {
    let plain = without_colours(text);
    let mut waves = Vec::new();
    for document in wrappers::around_patches(&plain)? {
        let code = merge_windows(&document);
        for wave in records(&document)? {
            waves.push(
                wave.describe(&code).ok_or_else(|| {
                    ReadError::at(wave.line, "this wave has no program counter; is the dump cut off?")
                })?,
            );
        }
    }
    if waves.is_empty() && !plain.contains("No active waves") {
        return Err(ReadError {
            line: None,
            message: "no waves found; give the output of `umr -O halt_waves -wa`".into(),
        });
    }
    Ok(waves)
}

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
enum Text {
    Missing,
    Instruction(String),
    /// A later word of an instruction.
    Continuation,
}

struct Word {
    line: u32,
    value: u32,
    text: Text,
    /// Some window shows the word before it.
    has_predecessor: bool,
}

/// By address space and address.
type Code = BTreeMap<(u64, u64), Word>;

fn merge_windows(document: &Document) -> Code {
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

fn hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok()
}

fn without_colours(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    parts
        .next()
        .into_iter()
        .chain(parts.map(|part| {
            part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m').unwrap_or(part)
        }))
        .collect()
}

/// One wave's registers, by a name that both layouts share.
struct Record {
    line: u32,
    is_rdna: bool,
    registers: BTreeMap<String, u64>,
}

fn shared_name(name: &str) -> String {
    name.trim().to_ascii_lowercase().trim_start_matches("ixsq_").trim_start_matches("wave_").replace('_', "")
}

fn records(document: &Document) -> Result<Vec<Record>, ReadError> {
    let mut records: Vec<Record> = Vec::new();
    let mut columns: Vec<String> = Vec::new();
    for row in document.rows() {
        let words: Vec<_> = row.text.split_whitespace().collect();
        if words.contains(&"WAVE_STATUS") && words.contains(&"PC_LO") {
            columns = words.into_iter().map(shared_name).collect();
        } else if !columns.is_empty() && words.len() > 5 && words.iter().all(|word| hex(word).is_some()) {
            if words.len() != columns.len() {
                return Err(ReadError::at(
                    row.line,
                    format!(
                        "`{}` does not have the header's {} columns; is the dump cut off?",
                        excerpt(row.text),
                        columns.len()
                    ),
                ));
            }
            let registers = columns.iter().cloned().zip(words.into_iter().filter_map(hex)).collect();
            records.push(Record { line: row.line, is_rdna: columns.iter().any(|name| name == "wgp"), registers });
        } else if row.text.starts_with("se") && row.text.contains(".simd") && words.len() == 1 {
            records.push(Record { line: row.line, is_rdna: row.text.contains(".wgp"), registers: BTreeMap::new() });
        } else if let Some(record) = records.last_mut().filter(|_| row.text.contains('|')) {
            // The main registers come first; bit fields further down can have the same names.
            for (name, value) in row
                .text
                .split('|')
                .filter_map(|cell| cell.split_once(':'))
                .filter_map(|(name, value)| Some((name, hex(value)?)))
            {
                record.registers.entry(shared_name(name)).or_insert(value);
            }
        }
    }
    Ok(records)
}

impl Record {
    fn describe(&self, code: &Code) -> Option<HaltedWave> {
        let register = |name: &str| self.registers.get(name).copied();
        let field = |name, low: u32, bits: u32| register(name).map(|value| (value >> low) as u32 & ((1 << bits) - 1));
        let address = register("pchi")? << 32 | register("pclo")?;
        let space = field("hwid", 20, 4).or(field("hwid2", 24, 4)).map(u64::from);
        let word = space
            .and_then(|space| code.get(&(space, address)))
            .or_else(|| code.iter().find(|((_, own), _)| *own == address && space.is_none()).map(|(_, word)| word));
        // RDNA counts registers in units that depend on the chip, which a dump does not name.
        let allocation =
            |low, bits, unit| field("gpralloc", low, bits).filter(|_| !self.is_rdna).map(|size| unit * (size + 1));
        Some(HaltedWave {
            address,
            instruction: word
                .and_then(|word| if let Text::Instruction(text) = &word.text { Some(text.clone()) } else { None }),
            state: STATUS_BITS
                .iter()
                .filter(|(bit, _)| field("status", *bit, 1) == Some(1))
                .map(|(_, name)| *name)
                .collect(),
            vector_registers: allocation(8, 6, 4),
            scalar_registers: allocation(24, 4, 16),
            shared_bytes: field("ldsalloc", 12, 9).map(|size| 256 * size),
        })
    }
}
