//! Counts where the waves of a dump stand.

use std::collections::BTreeMap;

use warpwave_ir::HaltedWave;

use warpwave_findings::{Census, Position};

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
