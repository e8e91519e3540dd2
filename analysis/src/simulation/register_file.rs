//! When an instruction gets its operands through the register banks.
//!
//! Figures for the banks share one number, a byte for each, so that one addition serves them all.

use warpwave_models::Banks;

use super::Program;
use super::clock::Time;
use crate::banks::{Lookup, OperandCache};
use crate::pricing::Priced;

const ONES: u64 = u64::from_le_bytes([1; 8]);
const TOPS: u64 = 0x80 * ONES;

#[derive(Clone)]
pub(super) struct RegisterFile<'a> {
    cache: Cache<'a>,
    /// Added to a bank's reads, this sets the top bit where they do not fit the window.
    headroom: u64,
    /// The reads that each bank had yet to do at `since`.
    backlog: u64,
    since: Time,
    collectors_free_at: Vec<Time>,
    next_collector: usize,
}

#[derive(Clone)]
enum Cache<'a> {
    Planned(PlannedCache<'a>),
    Searched(OperandCache, &'a Priced),
}

impl<'a> RegisterFile<'a> {
    pub fn new(banks: &Banks, program: &'a Program, waves: usize) -> Self {
        Self {
            cache: match &program.lookups {
                Some(lookups) => Cache::Planned(PlannedCache { lookups, wave: 0, taken: 0, owned: vec![0; waves] }),
                None => Cache::Searched(OperandCache::new(banks.cache.as_ref()), program.priced),
            },
            headroom: (0x7f - u64::from(banks.window.min(0x7f))) * ONES,
            backlog: 0,
            since: 0,
            collectors_free_at: vec![0; banks.collectors.map_or(0, |count| count.get() as usize)],
            next_collector: 0,
        }
    }

    /// Reads a step's operands, and returns when it can go ahead.
    #[inline(always)]
    pub fn read(&mut self, wave: usize, step: usize, now: Time) -> Time {
        let demand = !TOPS
            & match &mut self.cache {
                Cache::Planned(cache) => cache.serve(wave, step),
                Cache::Searched(cache, priced) => u64::from_le_bytes(cache.serve(wave, priced.reads_at(step)).per_bank),
            };
        let collector = self.collectors_free_at.get_mut(self.next_collector);
        let mut start = now.max(self.since).max(collector.as_deref().copied().unwrap_or(0));
        let mut backlog = after(self.backlog, start - self.since);
        while (backlog + demand).wrapping_add(self.headroom) & where_any(backlog) & where_any(demand) != 0 {
            (start, backlog) = (start + 1, after(backlog, 1));
        }
        (self.since, self.backlog) = (start, (backlog + demand) & !TOPS);
        if let Some(collector) = collector {
            *collector = start + Time::from(demand.to_le_bytes().into_iter().max().unwrap_or(0));
            self.next_collector =
                Some(self.next_collector + 1).filter(|&it| it < self.collectors_free_at.len()).unwrap_or(0);
        }
        start
    }
}

/// What is left of a backlog after some cycles, in each of which a bank does one read.
fn after(backlog: u64, cycles: Time) -> u64 {
    let difference = (backlog | TOPS) - cycles.min(0x7f) * ONES;
    let is_left = difference & TOPS;
    difference & (is_left - (is_left >> 7))
}

/// The top bit of each byte that is not zero.
fn where_any(counts: u64) -> u64 {
    (counts + !TOPS) & TOPS
}

/// Knows what each step would find if its wave ran alone, so it only follows which wave used each entry last.
#[derive(Clone)]
struct PlannedCache<'a> {
    lookups: &'a [Lookup],
    /// The wave that read last, and the entries that it has used since another did.
    wave: usize,
    taken: u32,
    /// The entries that each wave had before that.
    owned: Vec<u32>,
}

impl PlannedCache<'_> {
    /// Returns the reads for each bank.
    #[inline(always)]
    fn serve(&mut self, wave: usize, step: usize) -> u64 {
        if wave != self.wave {
            let taken = std::mem::take(&mut self.taken);
            self.owned.iter_mut().for_each(|entries| *entries &= !taken);
            self.owned[std::mem::replace(&mut self.wave, wave)] |= taken;
        }
        let lookup = self.lookups[step];
        let demand = lookup.demand(self.taken | self.owned[wave]);
        self.taken |= lookup.entries();
        demand.into()
    }
}
