//! Holds waves until others have come.

use warpwave_models::Model;

use super::events::Time;
use super::program::Meeting;
use super::residents::Residents;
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

/// The barriers of a compute unit. `turnover` is the time from a block's end to the start of the next.
pub(super) fn barriers(model: &Model, residents: Residents, turnover: Time) -> Vec<Box<dyn Barrier>> {
    let Residents { waves, block_waves, .. } = residents;
    let block = |first: usize| Block { size: block_waves.min(waves - first), waiting: Vec::new(), ended: Vec::new() };
    let blocks = (0..waves).step_by(block_waves).map(block).collect();
    vec![Box::new(BlockBarriers { block_waves, latency: model.issue.barrier.into(), turnover, blocks })]
}

/// Each waits for all the waves of its block.
struct BlockBarriers {
    block_waves: usize,
    latency: Time,
    turnover: Time,
    blocks: Vec<Block>,
}

struct Block {
    size: usize,
    /// The waves that have come to a barrier, and those that have ended, each with its time.
    waiting: Vec<(WaveId, Time)>,
    ended: Vec<(WaveId, Time)>,
}

impl Barrier for BlockBarriers {
    fn arrive(&mut self, meeting: Meeting, wave: WaveId, time: Time) -> Option<Arrival> {
        let Block { size, waiting, ended } = &mut self.blocks[wave.0 / self.block_waves];
        match meeting {
            Meeting::Block => waiting.push((wave, time)),
            Meeting::End => ended.push((wave, time)),
        }
        let opening = (waiting.len() + ended.len() == *size).then(|| {
            let (group, delay) = if waiting.is_empty() { (ended, self.turnover) } else { (waiting, self.latency) };
            let complete_at = group.iter().fold(time, |latest, &(_, came)| latest.max(came));
            Opening {
                waves: group.drain(..).map(|(wave, _)| wave).collect(),
                complete_at,
                open_at: complete_at + delay,
            }
        });
        Some(Arrival { waits: true, opening })
    }
}
