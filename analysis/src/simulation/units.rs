//! The hardware that waves compete for.

use warpwave_models::Banks;

use crate::banks::{OperandCache, Read};

pub(super) type Time = u64;

/// Serves one instruction at a time, in order, with a queue in front.
#[derive(Clone)]
pub(super) struct Pipe {
    /// When its queue runs empty.
    pub free_at: Time,
    /// When an instruction can next be handed to it.
    pub accepts_at: Time,
    /// When the latest instructions started, as a ring with one place for each queue entry.
    starts: Vec<Time>,
    oldest: usize,
}

impl Pipe {
    pub fn new(queue: usize) -> Self {
        Self { free_at: 0, accepts_at: 0, starts: vec![0; queue], oldest: 0 }
    }

    /// Occupies the pipe for an instruction that issues at `issued` and has passed earlier queues by `arrives`.
    /// Returns when it has passed this one.
    #[inline]
    pub fn take(&mut self, issued: Time, arrives: Time, cycles: u32) -> Time {
        if self.starts.is_empty() {
            self.accepts_at = self.accepts_at.max(issued + Time::from(cycles));
            return arrives;
        }
        let start = arrives.max(self.free_at);
        self.free_at = start + Time::from(cycles);
        self.starts[self.oldest] = start;
        self.oldest = if self.oldest + 1 == self.starts.len() { 0 } else { self.oldest + 1 };
        self.accepts_at = self.starts[self.oldest];
        start
    }
}

#[derive(Clone)]
pub(super) struct RegisterFile {
    cache: OperandCache,
    window: Time,
    banks: usize,
    banks_free_at: [Time; Banks::MOST as usize],
    collectors_free_at: Vec<Time>,
    next_collector: usize,
}

impl RegisterFile {
    pub fn new(banks: &Banks) -> Self {
        Self {
            cache: OperandCache::new(banks.cache.as_ref()),
            window: banks.window.into(),
            banks: banks.count.get() as usize,
            banks_free_at: Default::default(),
            collectors_free_at: vec![0; banks.collectors.map_or(0, |count| count.get() as usize)],
            next_collector: 0,
        }
    }

    /// Reads an instruction's operands, and returns when it can go ahead.
    #[inline(always)]
    pub fn read(&mut self, wave: usize, reads: &[Read], now: Time) -> Time {
        // Loops of a known length need no branches.
        match self.banks {
            ..=2 => self.read_from::<2>(wave, reads, now),
            3..=4 => self.read_from::<4>(wave, reads, now),
            _ => self.read_from::<{ Banks::MOST as usize }>(wave, reads, now),
        }
    }

    fn read_from<const BANKS: usize>(&mut self, wave: usize, reads: &[Read], now: Time) -> Time {
        let demand = self.cache.serve(wave, reads);
        let collector = self.collectors_free_at.get_mut(self.next_collector);
        let mut start = now.max(collector.as_deref().copied().unwrap_or(0));
        for (free_at, count) in self.banks_free_at[..BANKS].iter().zip(demand.per_bank) {
            let earliest = free_at.saturating_sub(self.window.saturating_sub(count.into()));
            start = start.max(std::hint::select_unpredictable(count > 0, earliest, 0));
        }
        for (free_at, count) in self.banks_free_at[..BANKS].iter_mut().zip(demand.per_bank) {
            *free_at = start.max(*free_at) + Time::from(count);
        }
        if let Some(collector) = collector {
            *collector = start + Time::from(demand.busiest());
            self.next_collector =
                Some(self.next_collector + 1).filter(|&it| it < self.collectors_free_at.len()).unwrap_or(0);
        }
        start
    }
}
