//! When an instruction gets its operands through the register banks.
//!
//! Figures for the banks share one number, a byte for each, so that one addition serves them all.

use warpwave_models::Banks;

use super::clock::Time;
use crate::banks::{Lookup, MOST_READS, OperandCache, ReadList, Reads};

const ONES: u32 = u32::from_le_bytes([1; 4]);
const TOPS: u32 = 0x80 * ONES;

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
    Searched(OperandCache, &'a ReadList),
}

impl<'a> RegisterFile<'a> {
    pub fn new(banks: &Banks, reads: &'a Reads, waves: usize) -> Self {
        Self {
            cache: match reads {
                Reads::Planned(lookups) => Cache::Planned(PlannedCache {
                    lookups,
                    wave: 0,
                    untouched: Lookup::ALL_ENTRIES,
                    owned: vec![[0; 16]; waves.div_ceil(16)],
                }),
                Reads::Listed(list) => Cache::Searched(OperandCache::new(banks.cache.as_ref()), list),
            },
            ports: Ports { headroom: (0x7f - banks.window.min(Banks::LONGEST_WINDOW)) * ONES, backlog: 0, since: 0 },
            collectors_free_at: vec![0; banks.collectors.map_or(0, |count| count.get() as usize)],
            next_collector: 0,
        }
    }

    /// Reads a step's operands, and returns when it can go ahead.
    pub fn read(&mut self, wave: usize, step: usize, now: Time) -> Time {
        let demand = match &mut self.cache {
            Cache::Planned(cache) => {
                let (others, lookup) = (!cache.turn_to(wave), cache.lookups[step]);
                let demand = lookup.demand(others & cache.untouched);
                cache.untouched = lookup.takes_from(cache.untouched);
                demand
            }
            Cache::Searched(cache, list) => {
                u32::from_le_bytes(cache.serve(wave, list.at(step)).per_bank.map(|it| it.min(MOST_READS)))
            }
        };
        let collector = self.collectors_free_at.get_mut(self.next_collector);
        self.ports.wait_until(now.max(collector.as_deref().copied().unwrap_or(0)));
        self.ports.serve(demand);
        if let Some(collector) = collector {
            *collector = self.ports.since + Time::from(demand.to_le_bytes().into_iter().max().unwrap_or(0));
            self.next_collector = (self.next_collector + 1) % self.collectors_free_at.len();
        }
        self.ports.since
    }
}

/// Each bank does one read in a cycle, and can fall behind by a window.
#[derive(Clone, Copy)]
struct Ports {
    /// Added to a bank's reads, this sets the top bit where they do not fit the window.
    headroom: u32,
    /// The reads that each bank had yet to do at `since`.
    backlog: u32,
    since: Time,
}

impl Ports {
    fn wait(&mut self, cycles: Time) {
        let difference = (self.backlog | TOPS) - cycles.min(0x7f) as u32 * ONES;
        let is_left = difference & TOPS;
        (self.since, self.backlog) = (self.since + cycles, difference & (is_left - (is_left >> 7)));
    }

    fn wait_a_cycle(&mut self) {
        (self.since, self.backlog) = (self.since + 1, self.backlog - (where_any(self.backlog) >> 7));
    }

    fn wait_until(&mut self, time: Time) {
        self.wait(time.saturating_sub(self.since));
    }

    /// Waits until the reads fit, and takes them on.
    fn serve(&mut self, demand: u32) {
        let overflow = |it: &Self| (it.backlog + demand + it.headroom) & TOPS;
        while overflow(self) != 0 && overflow(self) & where_any(self.backlog) & where_any(demand) != 0 {
            self.wait_a_cycle();
        }
        self.backlog += demand;
    }
}

/// The top bit of each byte that is not zero.
fn where_any(counts: u32) -> u32 {
    (counts + !TOPS) & TOPS
}

/// Knows what each step would find if its wave ran alone, so it only follows which wave used each entry last.
#[derive(Clone)]
struct PlannedCache<'a> {
    lookups: &'a [Lookup],
    /// The wave that read last, and the entries that it has not used since another did.
    wave: usize,
    untouched: u32,
    /// The entries that each wave had before that, in groups that take a few vector operations.
    owned: Vec<[u32; 16]>,
}

impl PlannedCache<'_> {
    /// Returns the entries that the wave had when its turn began.
    fn turn_to(&mut self, wave: usize) -> u32 {
        if wave != self.wave {
            let untouched = std::mem::replace(&mut self.untouched, Lookup::ALL_ENTRIES);
            self.owned.iter_mut().for_each(|some| *some = some.map(|entries| entries & untouched));
            self.owned.as_flattened_mut()[std::mem::replace(&mut self.wave, wave)] |= !untouched;
        }
        self.owned.as_flattened()[wave]
    }
}
