//! Sorts the shared accesses that have bank conflicts by the array that they go to, since each is padded by itself.

use std::collections::BTreeMap;

use warpwave_ir::{InstructionId, Kernel};

const MOST_PRICED: usize = 3;

/// A listing names no arrays, so the accesses of one are those with the same conflict, direction and source line.
/// Each comes with its conflict and the cycles that it wastes. The costliest array is first.
pub(super) fn conflicted(
    kernel: &Kernel,
    accesses: impl Iterator<Item = (InstructionId, u32, f64)>,
) -> Vec<Vec<InstructionId>> {
    let mut arrays = BTreeMap::<_, (f64, Vec<InstructionId>)>::new();
    for (id, ways, cycles) in accesses {
        let own = arrays.entry((ways, kernel[id].access.map(|it| it.is_store), kernel.sources.at(id))).or_default();
        own.0 += cycles;
        own.1.push(id);
    }
    let mut arrays = Vec::from_iter(arrays.into_values());
    arrays.sort_by(|a, b| b.0.total_cmp(&a.0));
    arrays.into_iter().take(MOST_PRICED).map(|(_, ids)| ids).collect()
}
