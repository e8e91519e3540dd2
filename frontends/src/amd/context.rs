//! Holds the state that passes from one instruction of a kernel to the next while it is decoded.

use super::counters::Delays;
use super::legality::chip::Chip;
use crate::instruction_set::InstructionSet;

/// What decoding an instruction depends on, apart from its text.
pub(super) struct Context {
    pub set: InstructionSet,
    pub wave_size: u32,
    pub delays: Delays,
    /// The kernel asks where LDS lies among flat addresses.
    pub has_shared_pointers: bool,
    /// Vector instructions add an index to the registers that they name.
    pub is_indexing: bool,
    /// Whether an instruction with an impossible register range is still classified.
    pub mends_ranges: bool,
    /// `None` where the rules of legality do not know the target.
    pub chip: Option<Chip>,
}
