//! Describes a wave in a debugger's dump.

/// A wave that a debugger has stopped. `None` is "the dump does not show it".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HaltedWave {
    pub address: u64,
    pub instruction: Option<String>,
    pub state: Vec<&'static str>,
    pub vector_registers: Option<u32>,
    pub scalar_registers: Option<u32>,
    pub shared_bytes: Option<u32>,
}
