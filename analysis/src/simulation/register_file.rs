//! Says when an instruction gets its operands through the register banks.

use warpwave_models::Banks;

use super::events::Time;
use crate::index::WaveSlot;
use crate::passes::banks::{OperandCache, Read};

pub(super) struct RegisterFile {
    cache: OperandCache,
    /// A bank does one read in a cycle, and can fall behind by this many.
    window: Time,
    banks_free_at: [Time; Banks::MOST as usize],
    /// They are used in turn, the first next.
    collectors_free_at: Vec<Time>,
    latest: Time,
}

impl RegisterFile {
    pub fn new(banks: &Banks) -> Self {
        Self {
            cache: OperandCache::new(banks.cache.as_ref()),
            window: banks.window.into(),
            banks_free_at: [0; _],
            collectors_free_at: vec![0; banks.collectors.map_or(0, |count| count.get().min(64) as usize)],
            latest: 0,
        }
    }

    /// Returns when the instruction can go ahead.
    pub fn read(&mut self, wave: WaveSlot, reads: &[Read], now: Time) -> Time {
        let demand = self.cache.serve(wave, reads);
        let mut time = now.max(self.latest).max(self.collectors_free_at.first().copied().unwrap_or(0));
        for (&free_at, reads) in self.banks_free_at.iter().zip(demand.per_bank).filter(|(_, reads)| *reads > 0) {
            time = time.max(free_at.min((free_at + Time::from(reads)).saturating_sub(self.window)));
        }
        for (free_at, reads) in self.banks_free_at.iter_mut().zip(demand.per_bank) {
            *free_at = time.max(*free_at) + Time::from(reads);
        }
        if let Some(collector) = self.collectors_free_at.first_mut() {
            *collector = time + Time::from(demand.busiest());
            self.collectors_free_at.rotate_left(1);
        }
        self.latest = time;
        time
    }
}
