//! Reads the halted waves in a dump from AMD's `umr`.

use std::collections::BTreeMap;

use warpwave_ir::{Dump, HaltedWave, Kernel};

use crate::document::Document;
use crate::read_error::ReadError;
use crate::text::{excerpt, split_word};
use crate::wrappers::umr_code::{Code, Text, hex, merge_windows, merged_code, without_colours};
use crate::{amd, wrappers};

const UNMAPPED: &str = "No valid mapping for";
const PAGE_BYTES: u64 = 4096;
const STATUS_BITS: [(u32, &str); 6] =
    [(9, "no active lanes"), (12, "at a barrier"), (13, "halted"), (14, "trap"), (17, "ECC error"), (23, "fatal halt")];

/// In the table layout or the block layout.
pub fn read_waves(text: &str) -> Result<Dump, ReadError> {
    let plain = without_colours(text);
    let mut dump = Dump::default();
    for document in wrappers::around_patches(&plain)? {
        let code = merge_windows(&document);
        for wave in records(&document)? {
            dump.waves.push(
                wave.describe(&code).ok_or_else(|| {
                    ReadError::at(wave.line, "this wave has no program counter; is the dump cut off?")
                })?,
            );
        }
        for page in document.rows_with(UNMAPPED).filter_map(unmapped_page) {
            *dump.unmapped_reads.entry(page).or_default() += 1;
        }
        dump.addresses.extend(code.iter().map(|(&(_, address), word)| (word.line, address)));
        if !code.is_empty() {
            dump.code.extend(decoded(merged_code(document)));
        }
    }
    if dump.waves.is_empty() && !plain.contains("No active waves") {
        return Err(ReadError {
            line: None,
            message: "no waves found; give the output of `umr -O halt_waves -wa`".into(),
        });
    }
    Ok(dump)
}

/// `[ERROR]: No valid mapping for 1@80010007e000`
fn unmapped_page(text: &str) -> Option<u64> {
    let (_, place) = text.split_once(UNMAPPED)?.1.split_once('@')?;
    Some(hex(split_word(place).0)? / PAGE_BYTES * PAGE_BYTES)
}

fn decoded(document: Document) -> Vec<Kernel> {
    let set = amd::guess(document.rows().map(|row| row.text));
    amd::find_kernels(&document).sections.iter().map(|section| amd::decode(&document, section, set).0).collect()
}

/// `SGPRS[0..3] = { 0046cd20, ffff8000, 00000070, 86fdbcfe }`, where the block layout has the name on a line above.
fn scalars(text: &str) -> Option<impl Iterator<Item = (u8, u32)>> {
    let (range, values) = text.trim_start_matches("SGPRS").strip_prefix('[')?.split_once('{')?;
    let first: u8 = range.split_once("..")?.0.trim().parse().ok()?;
    (first..=u8::MAX).zip(values.trim_end_matches('}').split(',').map_while(|value| Some(hex(value)? as u32))).into()
}

/// One wave's registers, by a name that both layouts share.
struct Record {
    line: u32,
    is_rdna: bool,
    registers: BTreeMap<String, u64>,
    scalars: BTreeMap<u8, u32>,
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
            records.push(Record {
                line: row.line,
                is_rdna: columns.iter().any(|name| name == "wgp"),
                registers,
                scalars: BTreeMap::new(),
            });
        } else if row.text.starts_with("se") && row.text.contains(".simd") && words.len() == 1 {
            records.push(Record {
                line: row.line,
                is_rdna: row.text.contains(".wgp"),
                registers: BTreeMap::new(),
                scalars: BTreeMap::new(),
            });
        } else if let Some((record, values)) = records.last_mut().zip(scalars(row.text)) {
            // Trap temporaries follow in the same form.
            values.for_each(|(index, value)| _ = record.scalars.entry(index).or_insert(value));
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
            line: word.map(|word| word.line),
            scalars: self.scalars.clone(),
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
