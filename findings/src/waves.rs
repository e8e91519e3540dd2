//! Says where the waves of a dump stand.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

findings! {
    pub struct Census {
        pub waves: u64,
        /// Most waves first.
        pub positions: Vec<Position>,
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
