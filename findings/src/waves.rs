//! Says where the waves of a dump stand.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

findings! {
    pub struct Census {
        pub waves: u64,
        /// Most waves first.
        pub positions: Vec<Position>,
        /// The innermost loops that waves are in, as far as the dump shows their code. Most waves first.
        pub loops: Vec<OccupiedLoop>,
        /// How many of umr's own reads found no mapping.
        pub unmapped_reads: u64,
        /// Most reads first.
        pub unmapped_pages: Vec<UnmappedPage>,
    }

    pub struct OccupiedLoop {
        pub waves: u64,
        /// Each instruction's address and text.
        pub code: Vec<(String, String)>,
        pub counter: Option<LoopCounter>,
    }

    /// A scalar register that moves by a constant on each trip, and that decides when the loop ends.
    pub struct LoopCounter {
        pub register: String,
        pub step: i32,
        /// The instruction that compares it.
        pub test: String,
        /// The least and the most among the waves. Null where the dump has no scalar registers.
        pub values: Option<(u32, u32)>,
    }

    pub struct UnmappedPage {
        pub address: String,
        pub reads: u64,
    }

    /// The sets hold each value that one of these waves has, and are empty where the dump does not show it.
    #[derive(Default)]
    pub struct Position {
        /// In hex, since a JSON number cannot hold every address.
        pub address: String,
        pub waves: u64,
        pub instruction: Option<String>,
        /// How many of the waves are in each state.
        pub states: BTreeMap<String, u64>,
        pub vector_registers: BTreeSet<u32>,
        pub scalar_registers: BTreeSet<u32>,
        pub shared_bytes: BTreeSet<u32>,
    }
}
