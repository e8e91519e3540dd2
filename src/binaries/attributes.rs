//! Reads what a cubin says of its kernels and `cuobjdump` leaves out.

use std::collections::BTreeMap;

use object::{Object, ObjectSection};

use super::error::Result;

const HAS_PAYLOAD: u8 = 4;
/// Those that bound a block, by their numbers.
const BOUNDS: [(u8, &str); 2] = [(0x05, "MAX_THREADS"), (0x10, "REQNTID")];
const JUMP_TABLES: u8 = 0x34;

#[derive(Clone, Default)]
pub struct Attributes {
    bounds: String,
    /// For each kernel and the address of each of its jumps, the targets.
    tables: BTreeMap<String, BTreeMap<u32, String>>,
}

impl Attributes {
    pub fn read(cubin: &[u8]) -> Result<Self> {
        let mut all = Self::default();
        for section in object::File::parse(cubin)?.sections() {
            let Some(kernel) = section.name()?.strip_prefix(".nv.info.") else { continue };
            let mut records = section.data()?;
            while let [format, attribute, low, high, rest @ ..] = records {
                let length = if *format == HAS_PAYLOAD { u16::from_le_bytes([*low, *high]).into() } else { 0 };
                let Some((payload, rest)) = rest.split_at_checked(length) else { break };
                all.add(
                    kernel,
                    *attribute,
                    &Vec::from_iter(payload.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))),
                );
                records = rest;
            }
        }
        Ok(all)
    }

    fn add(&mut self, kernel: &str, attribute: u8, mut words: &[u32]) {
        if let Some((_, name)) = BOUNDS.iter().find(|(own, _)| *own == attribute) {
            self.bounds += &format!(".section .nv.info.{kernel}\n//----- nvinfo : EIATTR_{name}\n");
            self.bounds.extend(words.iter().map(|word| format!(".word {word}\n")));
        }
        while let (JUMP_TABLES, [address, _, count, rest @ ..]) = (attribute, words)
            && let Some((targets, rest)) = rest.split_at_checked(*count as usize)
        {
            let targets = Vec::from_iter(targets.iter().map(|target| format!("{target:#x}")));
            self.tables.entry(kernel.into()).or_default().insert(*address, targets.join(","));
            words = rest;
        }
    }

    /// Each line of the dump stays where it is.
    pub fn added_to(&self, dump: &str) -> String {
        let mut tables = None;
        let complete = |line: &str| {
            if let Some(name) = line.trim().strip_prefix("Function : ") {
                tables = self.tables.get(name);
            }
            let address = || u32::from_str_radix(line.trim_start().strip_prefix("/*")?.split_once("*/")?.0, 16).ok();
            match tables.and_then(|tables| tables.get(&address()?)) {
                Some(targets) => line.replacen(';', &format!("(*\"BRANCH_TARGETS {targets}\"*);"), 1),
                None => line.into(),
            }
        };
        String::from_iter(dump.split_inclusive('\n').map(complete)) + &self.bounds
    }
}
