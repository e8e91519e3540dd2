//! Serves a launch's accesses with one unit's share of each level of memory.

use warpwave_findings::Cause;

use super::engines::{Engine, Request};
use super::events::Time;
use super::program::Job;

/// What one unit gets of the memory system. Each list is for L2, the last-level cache and DRAM.
#[derive(Clone, Copy)]
pub(crate) struct Supply {
    pub l1_latency: f64,
    pub latencies: [f64; 3],
    /// In bytes per cycle.
    pub rates: [f64; 3],
    pub port_rate: f64,
    /// What DRAM's latency grows by at full load.
    pub queue_cycles: f64,
    pub spread: f64,
}

/// Moves bytes in the order of their requests.
#[derive(Default)]
struct Channel {
    free_at: f64,
    busy: f64,
}

impl Channel {
    /// Returns how long the bytes wait.
    fn carry(&mut self, now: f64, cycles: f64) -> f64 {
        let start = self.free_at.max(now);
        (self.free_at, self.busy) = (start + cycles, self.busy + cycles);
        start - now
    }

    fn load(&self) -> f64 {
        self.busy / self.free_at.max(1.0)
    }
}

pub(super) struct Hierarchy {
    supply: Supply,
    seed: u64,
    port: Channel,
    levels: [Channel; 3],
}

impl Hierarchy {
    pub fn new(supply: Supply, seed: u64) -> Self {
        Self { supply, seed, port: Channel::default(), levels: Default::default() }
    }
}

impl Engine for Hierarchy {
    fn serve(&mut self, job: Job, request: &mut Request) {
        let Job::Transfer(transfer) = job else { return };
        let (supply, now) = (&self.supply, request.issued as f64);
        // A bulk copy is done only when its last byte is there. Any other access is too small for that to count.
        let own_time = |cycles: f64| if transfer.bulk_bytes > 0.0 { cycles } else { 0.0 };
        let in_port = transfer.bytes[0].max(transfer.bulk_bytes) / supply.port_rate;
        let mut backlog = self.port.carry(now, in_port);
        let (mut queued, mut latency) =
            (backlog + own_time(in_port), if transfer.is_vector { supply.l1_latency } else { 0.0 });
        let mut nearer = latency;
        for (level, channel) in self.levels.iter_mut().enumerate() {
            if transfer.bytes[level] > 0.0 {
                let cycles = transfer.bytes[level] / supply.rates[level];
                let wait = channel.carry(now, cycles);
                // A burst can have more than the unit's share for as long as the other units leave some.
                (backlog, queued) = (backlog.max(wait), queued.max((wait + own_time(cycles)) * channel.load()));
                request.transfer = now..channel.free_at.max(request.transfer.end);
            }
            latency += transfer.waits[level] * (supply.latencies[level] - nearer);
            nearer = supply.latencies[level];
        }
        latency += transfer.waits[2] * supply.queue_cycles * self.levels[2].load();
        let luck = request.luck(self.seed, supply.spread);
        request.finished += (luck * latency + queued * f64::from(transfer.waits[0] > 0.0)).round() as Time;
        // Nothing else makes a wave wait for its stores.
        if transfer.is_store && transfer.bulk_bytes == 0.0 {
            request.accepted = ((now + backlog - supply.latencies[2]).max(0.0) as Time, Cause::GlobalMemory);
        }
    }
}
