//! Takes the first blocks of a grid through L2 and any last-level cache, a round of blocks at a time. Each block makes
//! the accesses of the one that has run, moved by its offsets. Only every nth sector of memory is followed.

use std::collections::BTreeMap;

use warpwave_ir::{InstructionId, Kernel, Layout};
use warpwave_models::Model;

use super::cache::Cache;
use super::first_level::Miss;
use crate::execution::blocks::{Executor, Fault};
use crate::execution::grid::{GridSample, Offsets, Shift};

const MOST_BLOCKS: u64 = 32_000;
const MOST_TOUCHES: f64 = 160_000.0;
/// Primes, so that the sectors which are followed keep step with no stride.
const SPACINGS: [i64; 9] = [1, 13, 31, 61, 127, 251, 509, 1021, 2039];
/// A cache still holds so many of them.
const LEAST_CAPACITY: f64 = 24.0;
pub(super) const MIB: f64 = 1_048_576.0;

/// In sectors, at one level.
#[derive(Clone, Copy, Default)]
pub(super) struct Flows {
    pub fetched: f64,
    pub written_back: f64,
    /// Loads that wait for the next level, even if another block has asked for the data.
    pub late: f64,
    /// Those that have taken a place in it.
    pub placed: f64,
}

/// Sums over the sectors of one instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub sectors: f64,
    /// At L2, and at the last level before DRAM, which may be L2 too.
    pub levels: [Flows; 2],
}

pub(super) struct Replay<'a, 'k> {
    pub executor: &'a Executor<'k>,
    pub model: &'a Model,
    pub sample: &'a GridSample,
    pub kind: usize,
    /// The blocks that run at once on the device.
    pub together: u64,
}

impl Replay<'_, '_> {
    /// For each instruction, over the whole grid but for a common factor.
    pub fn counts(&self, misses: &[Miss], offsets: &mut Offsets) -> Result<Vec<Counts>, Fault> {
        let (all, caches) = (self.sample.blocks(), &self.model.caches);
        let part = caches.l2_mib * MIB / f64::from(self.model.memory.sector() * caches.l2_parts.get());
        let widest = SPACINGS.into_iter().rfind(|&it| part / it as f64 >= LEAST_CAPACITY).unwrap_or(1);
        let affordable = (MOST_TOUCHES * widest as f64 / misses.len().max(1) as f64) as u64;
        let wanted =
            if self.executor.samples { affordable.max(3 * self.together).min(MOST_BLOCKS).min(all) } else { all };
        let known = offsets.prepare(self.executor, self.sample, wanted)?.max(1);
        let together = if known < all { self.together.min(known.div_ceil(2)) } else { self.together };
        let blocks = if known < all { known - known % together } else { all };
        let is_enough =
            |it: &i64| !self.executor.samples || (blocks as f64) * misses.len() as f64 <= MOST_TOUCHES * *it as f64;
        let spacing = SPACINGS.into_iter().find(is_enough).unwrap_or(widest).min(widest);
        let (blocks, together) =
            within_budget(blocks, together, misses.len() as f64 / spacing as f64, self.executor.samples);

        let mut buckets = BTreeMap::<Shift, Vec<Vec<Miss>>>::new();
        for miss in misses {
            let own = buckets.entry(offsets.shifts[&InstructionId(miss.site as u32)]);
            own.or_insert_with(|| vec![Vec::new(); spacing as usize])[miss.sector.rem_euclid(spacing) as usize]
                .push(*miss);
        }
        let ticks = misses.last().map_or(0, |miss| u64::from(miss.tick)) + 1;
        let mut memory = Levels::new(self.executor.kernel(), self.model, spacing);
        // The first rounds find the caches cold. The later ones also stand for the rest of the grid.
        let cold = (blocks / together).div_ceil(3).min((blocks / together).saturating_sub(1)) * together;
        for first in (0..blocks).step_by(together as usize) {
            let numbers = first..(first + together).min(blocks);
            let mut round =
                Vec::from_iter(numbers.flat_map(|it| self.misses_of(it, &buckets, offsets, spacing, ticks)));
            round.sort_by_key(|(_, miss)| miss.tick);
            let scale = if first < cold { 1.0 } else { (all - cold) as f64 / (blocks - cold) as f64 };
            for (number, miss) in round {
                memory.serve(number, miss, first / together * ticks + u64::from(miss.tick), scale);
            }
        }
        Ok(memory.counts)
    }

    /// A block that touches less memory is taken to leave its loops sooner.
    fn misses_of(
        &self,
        number: u64,
        buckets: &BTreeMap<Shift, Vec<Vec<Miss>>>,
        offsets: &Offsets,
        spacing: i64,
        ticks: u64,
    ) -> Vec<(u64, Miss)> {
        let (block, kinds) = (self.sample.block_at(number), &self.sample.kinds);
        let share = self.sample.interpolate(block, |kind| kinds[kind].sector_bytes) / kinds[self.kind].sector_bytes;
        let is_made = |miss: &&Miss| {
            let is_in_time = f64::from(miss.tick) < share * ticks as f64;
            is_in_time || share > 0.0 && !self.executor.is_in_a_loop(InstructionId(miss.site as u32))
        };
        let mut own = Vec::new();
        for (&shift, buckets) in buckets {
            let Some(bytes) = offsets.of(shift, number, block) else { continue };
            let offset = bytes.div_euclid(self.model.memory.sector().into());
            let followed = buckets[offset.wrapping_neg().rem_euclid(spacing) as usize].iter().filter(is_made);
            own.extend(followed.map(|miss| (number, Miss { sector: miss.sector.wrapping_add(offset), ..*miss })));
        }
        own
    }
}

struct Levels<'a> {
    kernel: &'a Kernel,
    sector_bytes: u32,
    write_bytes: u32,
    l2: Vec<Cache>,
    last: Option<Cache>,
    counts: Vec<Counts>,
}

impl<'a> Levels<'a> {
    fn new(kernel: &'a Kernel, model: &Model, spacing: i64) -> Self {
        let (caches, sector) = (&model.caches, f64::from(model.memory.sector()));
        let cache = |mib: f64| Cache::new(mib * MIB / sector / spacing as f64);
        let parts = caches.l2_parts.get();
        Self {
            kernel,
            sector_bytes: model.memory.sector(),
            write_bytes: caches.write_bytes.get(),
            l2: (0..parts).map(|_| cache(caches.l2_mib * caches.l2_usable / f64::from(parts))).collect(),
            last: (caches.last_level_mib > 0.0).then(|| cache(caches.last_level_mib)),
            counts: vec![Counts::default(); kernel.code.len()],
        }
    }

    fn serve(&mut self, block: u64, miss: Miss, now: u64, scale: f64) {
        let Some(access) = self.kernel.code[miss.site].access else { return };
        let is_atomic = access.layout == Layout::Atomic;
        let (loads, stores) = (!access.is_store || is_atomic, access.is_store || is_atomic);
        let (weight, sector_bytes) = (miss.weight * scale, self.sector_bytes);
        let (part, has_last) = (block as usize % self.l2.len(), self.last.is_some());
        self.counts[miss.site].sectors += weight;
        for (cache, level) in [Some(&mut self.l2[part]), self.last.as_mut()].into_iter().flatten().zip(0..) {
            let levels = level..if has_last { level + 1 } else { 2 };
            let mut count = |site: usize, add: &dyn Fn(&mut Flows)| {
                self.counts[site].levels[levels.clone()].iter_mut().for_each(add);
            };
            cache.set_weight(miss.weight);
            let (sector, is_there) = cache.touch(miss.sector);
            if !is_there {
                // A sector that is written only in part has to be read too, unless later stores complete it.
                sector.debtor = (!loads && miss.needs_fill).then_some(miss.site);
                sector.fetched_at = loads.then_some(now);
                let fetched = weight * f64::from(loads || sector.debtor.is_some());
                count(miss.site, &|flows| {
                    (flows.placed, flows.fetched) = (flows.placed + weight, flows.fetched + fetched)
                });
            }
            if stores {
                sector.written_bytes = (sector.written_bytes + miss.used_bytes).min(sector_bytes);
                let dirty =
                    sector.written_bytes.next_multiple_of(self.write_bytes).max(miss.piece_bytes).min(sector_bytes);
                let more = dirty.saturating_sub(sector.dirty_bytes);
                sector.dirty_bytes += more;
                count(miss.site, &|flows| flows.written_back += weight * f64::from(more) / f64::from(sector_bytes));
                if let Some(debtor) = sector.debtor.take_if(|_| sector.written_bytes == sector.dirty_bytes) {
                    count(debtor, &|flows| flows.fetched -= weight);
                }
            }
            if loads && sector.fetched_at == Some(now) {
                count(miss.site, &|flows| flows.late += weight);
            } else if !stores {
                break;
            }
        }
    }
}

/// Where even the widest spacing leaves too much to follow, fewer blocks are, in smaller rounds.
fn within_budget(blocks: u64, together: u64, touches_of_one: f64, samples: bool) -> (u64, u64) {
    let most = ((8.0 * MOST_TOUCHES / touches_of_one.max(1.0)) as u64).max(2);
    if blocks <= most || !samples { (blocks, together) } else { (most - most % 2, together.min(most / 2)) }
}
