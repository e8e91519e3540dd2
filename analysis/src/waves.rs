//! Where the waves of a dump stand.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use warpwave_ir::HaltedWave;

use crate::findings::findings;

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

pub fn census(waves: &[HaltedWave]) -> Census {
    let mut positions: BTreeMap<_, Position> = BTreeMap::new();
    for wave in waves {
        let position = positions.entry((wave.address, &wave.instruction)).or_default();
        (position.address, position.instruction) = (format!("{:#x}", wave.address), wave.instruction.clone());
        position.waves += 1;
        wave.state.iter().for_each(|&state| *position.states.entry(state.into()).or_default() += 1);
        position.vector_registers.extend(wave.vector_registers);
        position.scalar_registers.extend(wave.scalar_registers);
        position.shared_bytes.extend(wave.shared_bytes);
    }
    let mut positions: Vec<_> = positions.into_values().collect();
    positions.sort_by_key(|position| std::cmp::Reverse(position.waves));
    Census { waves: waves.len() as u64, positions }
}
