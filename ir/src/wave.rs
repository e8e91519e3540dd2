//! Describes a debugger's dump of halted waves.

use std::collections::BTreeMap;

use crate::Kernel;

#[derive(Clone, Debug, Default)]
pub struct Dump {
    pub waves: Vec<HaltedWave>,
    /// Each unbroken stretch of the code around them.
    pub code: Vec<Kernel>,
    /// Of the instruction on each line.
    pub addresses: BTreeMap<u32, u64>,
    /// How often the debugger found no mapping for each page.
    pub unmapped_reads: BTreeMap<u64, u64>,
}

/// A wave that a debugger has stopped. `None` is "the dump does not show it".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HaltedWave {
    pub address: u64,
    pub instruction: Option<String>,
    /// Where the dump's code has that instruction.
    pub line: Option<u32>,
    /// The values of its scalar registers, by number.
    pub scalars: BTreeMap<u8, u32>,
    pub state: Vec<&'static str>,
    pub vector_registers: Option<u32>,
    pub scalar_registers: Option<u32>,
    pub shared_bytes: Option<u32>,
}
