//! Holds waves until others have come.

use super::events::Time;

pub(super) trait Barrier {
    /// Returns the waves that may go on now, if any.
    fn arrive(&mut self, wave: usize, time: Time) -> Option<Opening>;
}

pub(super) struct Opening {
    pub waves: Vec<usize>,
    /// When the last of them came, and when they go on.
    pub complete_at: Time,
    pub open_at: Time,
}

/// Waits for all the waves of a block.
pub(super) struct BlockBarrier {
    size: usize,
    latency: Time,
    waiting: Vec<usize>,
    latest: Time,
}

impl BlockBarrier {
    pub fn new(size: usize, latency: u32) -> Self {
        Self { size, latency: latency.into(), waiting: Vec::new(), latest: 0 }
    }
}

impl Barrier for BlockBarrier {
    fn arrive(&mut self, wave: usize, time: Time) -> Option<Opening> {
        self.waiting.push(wave);
        self.latest = self.latest.max(time);
        let (complete_at, open_at) = (self.latest, self.latest + self.latency);
        (self.waiting.len() == self.size).then(|| Opening {
            waves: std::mem::take(&mut self.waiting),
            complete_at,
            open_at,
        })
    }
}
