//! Takes one block's accesses through its share of L1, and lists the sectors that go on to L2.

use warpwave_ir::{Kernel, Layout};
use warpwave_models::Model;

use super::cache::Cache;
use super::script::Request;
use crate::execution::blocks::{SectorUse, Shape};

/// One sector of a request, on its way to L2.
#[derive(Clone, Copy)]
pub(super) struct Miss {
    pub sector: i64,
    /// Its instruction's index.
    pub site: usize,
    pub used_bytes: u32,
    pub piece_bytes: u32,
    /// A store needs the rest of the sector, which its block has not loaded.
    pub needs_fill: bool,
    pub tick: u32,
    pub weight: f64,
}

/// Sums over the requests of one instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub requests: f64,
    /// Those that wait for L2, even if another has asked for the data.
    pub late_requests: f64,
    pub sectors: f64,
    pub missed_sectors: f64,
    /// Those of them that the block has not just missed before, and with these the ones that are still on their way.
    pub fresh_sectors: f64,
    pub awaited_sectors: f64,
    /// What goes to L2 for those, and of that what it has to merge with its own bytes.
    pub moved_bytes: f64,
    pub merged_bytes: f64,
}

pub(super) struct FirstLevel {
    /// For each instruction.
    pub counts: Vec<Counts>,
    /// The fresh ones. The others are sure to hit L2.
    pub misses: Vec<Miss>,
}

impl FirstLevel {
    /// Stores and atomics pass through, and bulk copies go round it. The capacities are the block's shares of L1 and L2, in sectors.
    pub fn new(
        kernel: &Kernel,
        requests: &[Request],
        shapes: &[Shape],
        model: &Model,
        [capacity, in_l2]: [f64; 2],
    ) -> Self {
        let (sector_bytes, sets) = (model.memory.sector(), model.caches.l1_sets.get());
        let in_line = i64::from(model.memory.line_bytes.map_or(1, |line| (line.get() / sector_bytes).max(1)));
        let mut caches = Vec::from_iter((0..sets).map(|_| Cache::new(capacity / f64::from(sets))));
        let mut recent = Cache::new(in_l2 / 2.0);
        let (mut all, mut misses) = (vec![Counts::default(); kernel.code.len()], Vec::new());
        for &Request { step, weight, tick } in requests {
            let (site, first) = (step.id.index(), (step.address / u64::from(sector_bytes)) as i64);
            let passes = kernel[step.id].access.is_some_and(|it| it.is_store || it.layout == Layout::Atomic);
            let (counts, mut is_late) = (&mut all[site], passes || kernel[step.id].is_bulk_copy());
            caches.iter_mut().chain([&mut recent]).for_each(|cache| cache.set_weight(weight));
            for &SectorUse { distance, used_bytes, piece_bytes } in &shapes[step.shape].sectors {
                let sector = first + distance;
                let cache = &mut caches[sector.div_euclid(in_line).rem_euclid(sets.into()) as usize];
                counts.sectors += weight;
                if !passes && !kernel[step.id].is_bulk_copy() {
                    let (own, is_there) = cache.touch(sector);
                    is_late |= *own.fetched_at.get_or_insert(tick.into()) == u64::from(tick);
                    if is_there {
                        continue;
                    }
                }
                let is_partial = passes && used_bytes < piece_bytes;
                let moved = weight * f64::from(if passes { piece_bytes } else { sector_bytes });
                counts.missed_sectors += weight;
                counts.moved_bytes += moved;
                counts.merged_bytes += moved * f64::from(is_partial);
                let (own, was_missed) = recent.touch(sector);
                let is_awaited = *own.fetched_at.get_or_insert(tick.into()) == u64::from(tick);
                counts.awaited_sectors += weight * f64::from(passes || is_awaited);
                if was_missed && !passes {
                    continue;
                }
                counts.fresh_sectors += weight;
                let needs_fill = is_partial && !cache.has_held(sector);
                misses.push(Miss { sector, site, used_bytes, piece_bytes, needs_fill, tick, weight });
            }
            counts.requests += weight;
            counts.late_requests += weight * f64::from(is_late);
        }
        Self { counts: all, misses }
    }
}
