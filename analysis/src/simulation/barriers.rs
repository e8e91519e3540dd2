//! Holds waves until others have come.

use warpwave_models::Model;

use super::events::Time;
use super::program::Meeting;
use crate::index::WaveId;

pub(super) trait Barrier {
    /// `None` where the meeting is not of its kind.
    fn arrive(&mut self, meeting: Meeting, wave: WaveId, time: Time) -> Option<Arrival>;
}

#[derive(Default)]
pub(super) struct Arrival {
    /// The wave stands still until an opening names it.
    pub waits: bool,
    pub opening: Option<Opening>,
}

pub(super) struct Opening {
    pub waves: Vec<WaveId>,
    /// When the last of them came, and when they go on.
    pub complete_at: Time,
    pub open_at: Time,
}

/// The barriers of a compute unit with so many waves, in all and in each block.
pub(super) fn barriers(model: &Model, waves: usize, block_waves: usize) -> Vec<Box<dyn Barrier>> {
    let waiting = vec![Vec::new(); waves.div_ceil(block_waves)];
    vec![Box::new(BlockBarriers { waves, block_waves, latency: model.issue.barrier.into(), waiting })]
}

/// Each waits for all the waves of its block.
struct BlockBarriers {
    waves: usize,
    block_waves: usize,
    latency: Time,
    /// For each block, the waves that have come, and when.
    waiting: Vec<Vec<(WaveId, Time)>>,
}

impl Barrier for BlockBarriers {
    fn arrive(&mut self, Meeting::Block: Meeting, wave: WaveId, time: Time) -> Option<Arrival> {
        let block = wave.0 / self.block_waves;
        let (waiting, size) = (&mut self.waiting[block], self.block_waves.min(self.waves - block * self.block_waves));
        waiting.push((wave, time));
        let opening = (waiting.len() == size).then(|| {
            let complete_at = waiting.iter().fold(0, |latest, &(_, came)| latest.max(came));
            let waves = waiting.drain(..).map(|(wave, _)| wave).collect();
            Opening { waves, complete_at, open_at: complete_at + self.latency }
        });
        Some(Arrival { waits: true, opening })
    }
}
