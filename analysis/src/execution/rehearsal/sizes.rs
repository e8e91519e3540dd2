//! Works out how much each bulk copy moves, where no tensor map says.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::InstructionId;

use super::memory_barrier::{Load, MemoryBarrier};
use super::script::CopySize;

/// The loads of a phase share its expected bytes, which are those of so many `blocks`. Failing that, a copy is taken to
/// fill shared memory up to the next.
pub(super) fn copy_sizes<'a>(
    barriers: impl Iterator<Item = &'a MemoryBarrier> + Clone,
    stores: &[Load],
    blocks: f64,
) -> BTreeMap<InstructionId, CopySize> {
    let mut sizes = BTreeMap::<InstructionId, Vec<(f64, u32)>>::new();
    let mut add = |load: &Load, bytes: f64| sizes.entry(load.id).or_default().push((bytes, load.receivers));
    stores.iter().for_each(|store| store.bytes.into_iter().for_each(|bytes| add(store, bytes.into())));
    for barrier in barriers.clone() {
        let loaded = Vec::from_iter(
            barrier.phases.iter().filter(|it| !it.loads.is_empty() && it.expected_bytes > 0 && !it.has_guessed_bytes),
        );
        // The rehearsal may have stopped between the loads of the last.
        for phase in &loaded[..loaded.len() - usize::from(loaded.len() > 1)] {
            let known: f64 = phase.loads.iter().filter_map(|load| load.bytes).map(f64::from).sum();
            let others = phase.loads.iter().filter(|load| load.bytes.is_none()).count() as f64;
            let expected = f64::from(phase.expected_bytes) / blocks;
            let (share, cut) = ((expected - known).max(0.0) / others, (expected / known).min(1.0));
            phase.loads.iter().for_each(|load| add(load, load.bytes.map_or(share, |own| cut * f64::from(own))));
        }
    }
    let mean = |all: Vec<(f64, u32)>| CopySize {
        received: all.iter().map(|(bytes, _)| bytes).sum::<f64>() / all.len() as f64,
        fetched: all.iter().map(|&(bytes, receivers)| bytes / f64::from(receivers)).sum::<f64>() / all.len() as f64,
        is_assumed: false,
    };
    let loads = Vec::from_iter(barriers.flat_map(|barrier| &barrier.phases).flat_map(|phase| &phase.loads).copied());
    let known = sizes.into_iter().map(|(id, all)| (id, mean(all)));
    by_gaps(&loads).chain(by_gaps(stores)).chain(known).collect()
}

fn by_gaps(copies: &[Load]) -> impl Iterator<Item = (InstructionId, CopySize)> + use<> {
    let starts = BTreeSet::from_iter(copies.iter().filter_map(|copy| copy.shared));
    let mut least = BTreeMap::new();
    for copy in copies {
        // The last in memory is taken to be like the one before it.
        let gap = |own: u32| {
            starts.range(own + 1..).next().or(starts.range(..own).next_back()).map(|other| other.abs_diff(own))
        };
        if let Some(gap) = copy.shared.and_then(gap) {
            least
                .entry(copy.id)
                .and_modify(|(own, _): &mut (u32, u32)| *own = gap.min(*own))
                .or_insert((gap, copy.receivers));
        }
    }
    let size = |bytes: f64, receivers: u32| CopySize {
        received: bytes,
        fetched: bytes / f64::from(receivers),
        is_assumed: true,
    };
    least.into_iter().map(move |(id, (bytes, receivers))| (id, size(bytes.into(), receivers)))
}
