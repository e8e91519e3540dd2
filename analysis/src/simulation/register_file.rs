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
    ports: Ports,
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
                Some(lookups) => Cache::Planned(PlannedCache {
                    lookups,
                    wave: 0,
                    taken: 0,
                    owned: vec![[0; 16]; waves.div_ceil(16)],
                }),
                None => Cache::Searched(OperandCache::new(banks.cache.as_ref()), program.priced),
            },
            ports: Ports {
                headroom: (0x7f - u64::from(banks.window.min(Banks::LONGEST_WINDOW))) * ONES,
                backlog: 0,
                since: 0,
            },
            collectors_free_at: vec![0; banks.collectors.map_or(0, |count| count.get() as usize)],
            next_collector: 0,
        }
    }

    /// Reads a step's operands, and returns when it can go ahead.
    #[inline(always)]
    pub fn read(&mut self, wave: usize, step: usize, now: Time) -> Time {
        let demand = match &mut self.cache {
            Cache::Planned(cache) => {
                let (own, lookup) = (cache.turn_to(wave), cache.lookups[step]);
                cache.taken |= lookup.entries();
                lookup.demand(own).into()
            }
            Cache::Searched(cache, priced) => u64::from_le_bytes(cache.serve(wave, priced.reads_at(step)).per_bank),
        };
        let Some(collector) = self.collectors_free_at.get_mut(self.next_collector) else {
            return self.ports.serve(demand, now);
        };
        let start = self.ports.serve(demand, now.max(*collector));
        *collector = start + Time::from(demand.to_le_bytes().into_iter().max().unwrap_or(0));
        self.next_collector = (self.next_collector + 1) % self.collectors_free_at.len();
        start
    }

    /// Reads for the steps of a run in turn. `next` is told when each can go ahead, and gives the time of the one after
    /// it, or `None` to stop. Only for a chip with a planned cache and no collectors.
    #[inline(always)]
    pub fn read_on(&mut self, wave: usize, first: usize, mut now: Time, mut next: impl FnMut(Time) -> Option<Time>) {
        let Cache::Planned(cache) = &mut self.cache else { unreachable!("other chips have no runs") };
        let (own, mut taken, mut ports) = (cache.turn_to(wave), cache.taken, self.ports);
        for lookup in &cache.lookups[first..] {
            let start = ports.serve(lookup.demand(own | taken).into(), now);
            taken |= lookup.entries();
            let Some(later) = next(start) else { break };
            now = later;
        }
        (cache.taken, self.ports) = (taken, ports);
    }
}

/// Each bank does one read in a cycle, and can fall behind by a window.
#[derive(Clone, Copy)]
struct Ports {
    /// Added to a bank's reads, this sets the top bit where they do not fit the window.
    headroom: u64,
    /// The reads that each bank had yet to do at `since`.
    backlog: u64,
    since: Time,
}

impl Ports {
    /// Returns when the reads fit.
    #[inline(always)]
    fn serve(&mut self, demand: u64, now: Time) -> Time {
        let (demand, mut start) = (demand & !TOPS, now.max(self.since));
        let mut backlog = after(self.backlog, start - self.since);
        let overflow = |backlog: u64| (backlog + demand).wrapping_add(self.headroom) & TOPS;
        while overflow(backlog) != 0 && overflow(backlog) & where_any(backlog) & where_any(demand) != 0 {
            (start, backlog) = (start + 1, after(backlog, 1));
        }
        (self.since, self.backlog) = (start, (backlog + demand) & !TOPS);
        start
    }
}

/// What is left of a backlog after some cycles.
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
    /// The entries that each wave had before that, in groups that take a few vector operations.
    owned: Vec<[u32; 16]>,
}

impl PlannedCache<'_> {
    /// Returns the entries that the wave used last.
    #[inline(always)]
    fn turn_to(&mut self, wave: usize) -> u32 {
        if wave != self.wave {
            let taken = std::mem::take(&mut self.taken);
            self.owned.iter_mut().for_each(|some| *some = some.map(|entries| entries & !taken));
            self.owned.as_flattened_mut()[std::mem::replace(&mut self.wave, wave)] |= taken;
        }
        self.taken | self.owned.as_flattened()[wave]
    }
}
