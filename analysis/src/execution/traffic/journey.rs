//! Sums up, for each instruction, how far its data goes.

use warpwave_ir::{InstructionId, Space};
use warpwave_models::Model;

use super::first_level::FirstLevel;
use super::outer_levels::{Counts, Flows, MIB, Replay};
use super::script::script;
use crate::execution::blocks::{Executor, Fault};
use crate::execution::grid::{GridSample, Offsets, Shift};

/// The default is that of an access which stays in L1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Journey {
    /// For each byte of the sectors that it touches: those that move between L1 and L2, and between L2 and what follows.
    pub l2: f64,
    pub past_l2: f64,
    pub dram_read: f64,
    pub dram_write: f64,
    /// The share of its sectors that L2 has to merge with what it holds.
    pub merged: f64,
    /// The shares of its executions that wait for L2 or more, for the last level or more, and for DRAM.
    pub waits: [f64; 3],
    /// All blocks have the same addresses.
    pub is_common: bool,
}

/// What a block shares the caches with.
#[derive(Clone, Copy)]
pub(crate) struct Neighbourhood {
    /// The blocks on one unit, and its L1.
    pub resident: u64,
    pub l1_bytes: f64,
    pub units: u64,
    /// Data that fits a cache is still there from the launch before.
    pub is_warm: bool,
}

/// For each instruction.
pub(crate) fn journeys(
    executor: &Executor,
    model: &Model,
    sample: &mut GridSample,
    around: Neighbourhood,
) -> Result<Vec<Journey>, Fault> {
    let (kernel, kind, sector) = (executor.kernel(), sample.leading_kind(), f64::from(model.memory.sector()));
    let requests =
        script(kernel, &sample.kinds[kind].trace, &executor.shapes(), model.memory.sector(), !executor.samples);
    let l2_bytes = model.caches.l2_mib * model.caches.l2_usable * MIB;
    let capacity =
        [around.l1_bytes, l2_bytes / around.units as f64].map(|bytes| bytes / sector / around.resident as f64);
    let first = FirstLevel::new(kernel, &requests, &executor.shapes(), model, capacity);
    let mut offsets = Offsets::new(executor, sample, kind)?;
    let replay = Replay { executor, model, sample, kind, together: around.resident * around.units };
    let outer = replay.counts(&first.misses, &mut offsets)?;

    let is_common = |id: InstructionId| offsets.shifts.get(&id) == Some(&Shift::Even([0; 3]));
    let is_store = |id: InstructionId| kernel[id].access.is_some_and(|access| access.is_store);
    let common_loads = kernel.ids().filter(|&id| is_common(id) && !is_store(id));
    let common_bytes = sector * common_loads.map(|id| first.counts[id.index()].missed_sectors).sum::<f64>();
    // Little data that all blocks read stays in L1, so only a unit's first block misses it.
    let first_on_unit = 1.0 / sample.blocks().div_ceil(around.units) as f64;
    let common_misses = if common_bytes <= around.l1_bytes / 2.0 { first_on_unit } else { 1.0 };
    let (tallies, mut placed) = (sample.tallies(), [0.0; 2]);
    let mut journey = |id: InstructionId| {
        let (near, bytes) = (first.counts[id.index()], tallies[id.index()].sector_bytes);
        let share = |part: f64, whole: f64| if whole > 0.0 { (part / whole).max(0.0) } else { 1.0 };
        let (missed, late) = (share(near.fresh_sectors, near.sectors), share(near.late_requests, near.requests));
        let far = Some(outer[id.index()])
            .filter(|far| far.sectors > 0.0)
            .unwrap_or_else(|| unsampled(is_store(id), if is_common(id) { 1.0 / sample.blocks() as f64 } else { 1.0 }));
        let of = |sectors: f64| share(sectors, far.sectors);
        let ([l2, last], awaited) = (far.levels, share(near.awaited_sectors, near.missed_sectors));
        placed = [placed[0] + bytes * missed * of(l2.placed), placed[1] + bytes * missed * of(last.placed)];
        let passes_l1 = is_store(id) || tallies[id.index()].collisions > 0.0;
        let kept = if is_common(id) && !passes_l1 { common_misses } else { 1.0 };
        Journey {
            l2: kept * share(near.moved_bytes / sector, near.sectors),
            past_l2: missed * of(l2.fetched + l2.written_back),
            dram_read: missed * of(last.fetched),
            dram_write: missed * of(last.written_back),
            merged: if near.sectors > 0.0 { near.merged_bytes / sector / near.sectors } else { 0.0 },
            waits: [kept, (awaited * of(l2.late)).min(kept), (awaited * of(last.late)).min(kept)]
                .map(|share| late * share),
            is_common: is_common(id),
        }
    };
    let reaches_memory = |id: InstructionId| {
        tallies[id.index()].sector_bytes > 0.0 && kernel[id].access.is_some_and(|it| it.space != Space::Shared)
    };
    let mut all =
        Vec::from_iter(kernel.ids().map(|id| if reaches_memory(id) { journey(id) } else { Journey::default() }));
    if around.is_warm {
        let fits_l2 = placed[0] <= l2_bytes;
        for own in all.iter_mut().filter(|_| fits_l2 || placed[1] <= model.caches.last_level_mib * MIB) {
            (own.dram_read, own.dram_write, own.waits[2]) = (0.0, 0.0, 0.0);
            (own.past_l2, own.waits[1]) = if fits_l2 { (0.0, 0.0) } else { (own.past_l2, own.waits[1]) };
        }
    }
    Ok(all)
}

/// For an instruction none of whose sectors was followed, of which this share is new.
fn unsampled(is_store: bool, share: f64) -> Counts {
    let [loaded, stored] = if is_store { [0.0, share] } else { [share, 0.0] };
    Counts { sectors: 1.0, levels: [Flows { fetched: loaded, written_back: stored, late: loaded, placed: share }; 2] }
}
