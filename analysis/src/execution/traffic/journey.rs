//! Sums up, for each instruction, how far its data goes.

use warpwave_ir::{InstructionId, Layout, Space};
use warpwave_models::Model;

use super::first_level::FirstLevel;
use super::outer_levels::{Counts, Flows, MIB, Replay};
use super::script::script;
use crate::execution::blocks::{Executor, Fault, Tally};
use crate::execution::grid::{GridSample, Offsets};

/// Blocks of so many kinds are followed, where each has accesses that the ones before lack.
const MOST_KINDS: usize = 3;
/// A smaller share of the bytes is not worth that.
const LEAST_SHARE: f64 = 0.02;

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
    /// The part of `l2` that is served together with other units' requests.
    pub spared: f64,
    /// The shares of its executions that wait for L2 or more, for the last level or more, and for DRAM.
    pub waits: [f64; 3],
    /// The share of the blocks that have the same addresses.
    pub sharing: f64,
    /// What it makes each level hold, for each byte of its sectors: L2, and the last level before DRAM.
    placed: [f64; 2],
}

/// What a block shares the caches with.
#[derive(Clone, Copy)]
pub(crate) struct Neighbourhood {
    /// The blocks on one unit, and its L1.
    pub resident: u64,
    pub l1_bytes: f64,
    pub units: u64,
    /// The spills and local arrays of one block.
    pub local_bytes: f64,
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
    let (kernel, tallies) = (executor.kernel(), sample.tallies());
    let start = |id: InstructionId| match kernel[id].access {
        Some(access) if access.space == Space::Local => Some(of_local(access.is_store, model, around)),
        _ => (tallies[id.index()].sector_bytes == 0.0).then(Journey::default),
    };
    let mut found = Vec::from_iter(kernel.ids().map(start));
    let bytes_of = |test: &dyn Fn(usize) -> bool| {
        (0..tallies.len()).filter(|&it| test(it)).map(|it| tallies[it].sector_bytes).sum::<f64>()
    };
    for round in 1..=MOST_KINDS {
        let kind = sample.leading_kind(|index| found[index].is_none());
        let own = of_kind(executor, model, sample, &tallies, kind, around)?;
        let is_left = |index: usize| found[index].is_none() && sample.kinds[kind].tallies[index].sector_bytes == 0.0;
        let is_last = round == MOST_KINDS || bytes_of(&is_left) <= LEAST_SHARE * bytes_of(&|_| true);
        found = Vec::from_iter(
            own.into_iter()
                .enumerate()
                .map(|(index, own)| found[index].or((is_last || !is_left(index)).then_some(own))),
        );
        if is_last {
            break;
        }
    }
    let mut all = Vec::from_iter(found.into_iter().map(Option::unwrap_or_default));
    if around.is_warm {
        let placed = |level: usize| {
            all.iter().zip(&tallies).map(|(own, tally)| own.placed[level] * tally.sector_bytes).sum::<f64>()
        };
        let (fits_l2, fits_last) = (placed(0) <= l2_bytes(model), placed(1) <= model.caches.last_level_mib * MIB);
        for own in all.iter_mut().filter(|_| fits_l2 || fits_last) {
            (own.dram_read, own.dram_write, own.waits[2]) = (0.0, 0.0, 0.0);
            (own.past_l2, own.waits[1]) = if fits_l2 { (0.0, 0.0) } else { (own.past_l2, own.waits[1]) };
        }
    }
    Ok(all)
}

fn l2_bytes(model: &Model) -> f64 {
    model.caches.l2_mib * model.caches.l2_usable * MIB
}

/// Local data stays in each level as far as that of all resident blocks fits, and its stores pass through L1.
fn of_local(is_store: bool, model: &Model, around: Neighbourhood) -> Journey {
    let on_unit = (around.local_bytes * around.resident as f64).max(1.0);
    let past = |capacity: f64| 1.0 - (capacity / on_unit).min(1.0);
    let l2 = if is_store { 1.0 } else { past(around.l1_bytes) };
    let [past_l2, dram] = [l2_bytes(model), l2_bytes(model).max(model.caches.last_level_mib * MIB)]
        .map(|bytes| past(bytes / around.units as f64).min(l2));
    let (dram_read, dram_write, waits) =
        if is_store { (0.0, dram, [1.0, 0.0, 0.0]) } else { (dram, 0.0, [l2, past_l2, dram]) };
    Journey { l2, past_l2, dram_read, dram_write, waits, ..Journey::default() }
}

/// As if all blocks were of one kind. What it never runs is taken to miss every cache. `tallies` are those of the whole grid.
fn of_kind(
    executor: &Executor,
    model: &Model,
    sample: &mut GridSample,
    tallies: &[Tally],
    kind: usize,
    around: Neighbourhood,
) -> Result<Vec<Journey>, Fault> {
    let (kernel, sector) = (executor.kernel(), f64::from(model.memory.sector()));
    let requests =
        script(kernel, &sample.kinds[kind].trace, &executor.shapes(), model.memory.sector(), !executor.samples);
    let capacity =
        [around.l1_bytes, l2_bytes(model) / around.units as f64].map(|bytes| bytes / sector / around.resident as f64);
    let first = FirstLevel::new(kernel, &requests, &executor.shapes(), model, capacity);
    let mut offsets = Offsets::new(executor, sample, kind)?;
    let replay = Replay { executor, model, sample, kind, together: around.resident * around.units };
    let outer = replay.counts(&first.misses, &mut offsets)?;

    let sharing = Vec::from_iter(kernel.ids().map(|id| offsets.sharing(id, sample.size)));
    let is_plain_load =
        |id: InstructionId| kernel[id].access.is_some_and(|it| !it.is_store && it.layout != Layout::Atomic);
    let is_common_load =
        |id: &InstructionId| sharing[id.index()] == 1.0 && is_plain_load(*id) && !kernel[*id].is_bulk_copy();
    let common_bytes =
        sector * kernel.ids().filter(is_common_load).map(|id| first.counts[id.index()].missed_sectors).sum::<f64>();
    // Little data that all blocks read stays in L1, so only a unit's first block misses it.
    let common_misses =
        if common_bytes <= around.l1_bytes / 2.0 { 1.0 / sample.blocks().div_ceil(around.units) as f64 } else { 1.0 };
    let journey = |id: InstructionId| {
        let (near, sharing) = (first.counts[id.index()], sharing[id.index()]);
        let is_store = kernel[id].access.is_some_and(|access| access.is_store);
        let far = Some(outer[id.index()]).filter(|far| far.sectors > 0.0);
        let far = far.unwrap_or_else(|| unsampled(is_store, 1.0 / (sharing * sample.blocks() as f64).max(1.0)));
        let share = |part: f64, whole: f64| if whole > 0.0 { (part / whole).max(0.0) } else { 1.0 };
        // Blocks whose rows are better aligned than this one's touch fewer sectors for the same new data.
        let [own_waste, mean_waste] = [sample.kinds[kind].tallies[id.index()], tallies[id.index()]]
            .map(|it| share(it.sector_bytes, it.used_bytes));
        let of_all = |sectors: f64| {
            let own = share(near.fresh_sectors, near.sectors) * share(sectors, far.sectors);
            own.max((own * own_waste / mean_waste).min(1.0))
        };
        let ([l2, last], kept) = (far.levels, if is_common_load(&id) { common_misses } else { 1.0 });
        let late = |flows: Flows| {
            (share(near.awaited_sectors, near.missed_sectors) * share(flows.late, far.sectors)).min(kept)
        };
        let (asked, past_l2) =
            (kept * share(near.moved_bytes / sector, near.sectors), of_all(l2.fetched + l2.written_back));
        let spared =
            model.caches.bulk_share.filter(|_| kernel[id].is_bulk_copy() && !is_store).map_or(0.0, |it| 1.0 - it);
        Journey {
            l2: asked,
            spared: spared * (asked - past_l2).max(0.0),
            past_l2,
            dram_read: of_all(last.fetched),
            dram_write: of_all(last.written_back),
            merged: near.merged_bytes / sector / near.sectors.max(f64::MIN_POSITIVE),
            waits: [kept, late(l2), late(last)].map(|own| own * share(near.late_requests, near.requests)),
            sharing,
            placed: [of_all(l2.placed), of_all(last.placed)],
        }
    };
    Ok(kernel.ids().map(journey).collect())
}

/// For an instruction none of whose sectors was followed, of which this share is new.
fn unsampled(is_store: bool, share: f64) -> Counts {
    let [loaded, stored] = if is_store { [0.0, share] } else { [share, 0.0] };
    Counts { sectors: 1.0, levels: [Flows { fetched: loaded, written_back: stored, late: loaded, placed: share }; 2] }
}
