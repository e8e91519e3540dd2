//! Holds waves until others have come.

use warpwave_findings::Cause;
use warpwave_models::Model;

use super::events::Time;
use super::program::Meeting;
use super::residents::Residents;
use crate::index::{StepId, WaveId};

pub(super) trait Barrier {
    /// `None` where the meeting is not of its kind.
    fn arrive(&mut self, meeting: Meeting, guest: Guest) -> Option<Arrival>;
}

/// A step that comes to a barrier.
#[derive(Clone, Copy)]
pub(super) struct Guest {
    pub wave: WaveId,
    pub step: StepId,
    pub issued: Time,
    pub finished: Time,
}

#[derive(Default)]
pub(super) struct Arrival {
    /// The wave stands still until an opening names it.
    pub waits: bool,
    pub openings: Vec<Opening>,
}

pub(super) struct Opening {
    pub waves: Vec<WaveId>,
    /// When the last of them came, and when they go on.
    pub complete_at: Time,
    pub open_at: Time,
    /// For the time between those.
    pub cause: Cause,
}

/// The barriers of a compute unit. `turnover` is the time from a block's end to the start of the next.
pub(super) fn barriers<'p>(model: &Model, residents: Residents, turnover: Time) -> Vec<Box<dyn Barrier + 'p>> {
    let Residents { waves, block_waves, .. } = residents;
    let block = |first: usize| Block { size: block_waves.min(waves - first), ..Block::default() };
    let blocks = (0..waves).step_by(block_waves).map(block).collect();
    let (latency, signals) = (model.issue.barrier.into(), vec![Signal::None; waves]);
    vec![Box::new(BlockBarriers { block_waves, latency, turnover, blocks, signals })]
}

/// Each waits for all the waves of its block.
struct BlockBarriers {
    block_waves: usize,
    latency: Time,
    turnover: Time,
    blocks: Vec<Block>,
    /// For each wave.
    signals: Vec<Signal>,
}

#[derive(Default)]
struct Block {
    size: usize,
    /// The waves that have come to a barrier, and those that have ended, each with its time.
    arrived: Vec<(WaveId, Time)>,
    ended: Vec<(WaveId, Time)>,
}

/// An arrival for which a wave has yet to wait.
#[derive(Clone, Copy, PartialEq)]
enum Signal {
    None,
    Given,
    /// All have come by this time.
    Answered(Time),
}

impl Barrier for BlockBarriers {
    fn arrive(&mut self, meeting: Meeting, Guest { wave, issued, .. }: Guest) -> Option<Arrival> {
        let Block { size, arrived, ended } = &mut self.blocks[wave.0 / self.block_waves];
        let opening = |waves, complete_at, delay| Opening {
            waves,
            complete_at,
            open_at: complete_at + delay,
            cause: Cause::Barriers,
        };
        let signal = if matches!(meeting, Meeting::Signal) { Signal::Given } else { Signal::None };
        match (meeting, std::mem::replace(&mut self.signals[wave], signal)) {
            (Meeting::Cued, _) => return None,
            (Meeting::End, _) => ended.push((wave, issued)),
            (Meeting::Block, Signal::Answered(time)) => {
                return Some(Arrival { waits: true, openings: vec![opening(vec![wave], time, self.latency)] });
            }
            (_, Signal::Given) => {}
            _ => arrived.push((wave, issued)),
        }
        if !ended.is_empty() {
            arrived.retain(|(own, _)| ended.iter().all(|(other, _)| other != own));
        }
        let mut arrival = Arrival { waits: signal == Signal::None, openings: Vec::new() };
        if arrived.len() + ended.len() == *size {
            let (group, delay) = if arrived.is_empty() { (ended, self.turnover) } else { (arrived, self.latency) };
            let complete_at = group.iter().fold(issued, |latest, &(_, came)| latest.max(came));
            let (early, waiting): (Vec<_>, _) =
                group.drain(..).map(|(wave, _)| wave).partition(|&it| self.signals[it] == Signal::Given);
            early.into_iter().for_each(|wave| self.signals[wave] = Signal::Answered(complete_at));
            arrival.openings.push(opening(waiting, complete_at, delay));
        }
        Some(arrival)
    }
}
