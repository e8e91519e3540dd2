//! Declares what the simulator announces. Listeners keep their own totals and change nothing in it.

use std::ops::Range;

use warpwave_findings::Cause;

use super::program::{Claim, Step};
use crate::index::{SimdId, StepId, WaveId};

/// In cycles.
pub(crate) type Time = u64;

/// Later than anything that happens.
pub(super) const NEVER: Time = Time::MAX / 2;

pub(crate) trait Listener {
    fn issued(&mut self, _issue: &Issue) {}

    /// Comes when a wave starts, after each of its issues, and when a barrier lets it go.
    fn stalled(&mut self, _wave: WaveId, _stall: Stall) {}
}

impl Listener for () {}

impl<A: Listener, B: Listener> Listener for (&mut A, &mut B) {
    fn issued(&mut self, issue: &Issue) {
        self.0.issued(issue);
        self.1.issued(issue);
    }

    fn stalled(&mut self, wave: WaveId, stall: Stall) {
        self.0.stalled(wave, stall);
        self.1.stalled(wave, stall);
    }
}

/// The times come in the order of their fields.
pub(crate) struct Issue<'a> {
    pub wave: WaveId,
    pub simd: SimdId,
    /// In its wave's program.
    pub index: StepId,
    pub step: &'a Step,
    /// Its wave was chosen.
    pub selected: Time,
    /// Its operands are read.
    pub read: Time,
    /// Results that it waited for inside its pipe are there.
    pub issued: Time,
    /// It has passed the queues of all its pipes.
    pub started: Time,
    /// The pipes that it takes, and from when.
    pub pipes: &'a [(Claim, Time)],
    /// When DRAM or the copy engine moves its data.
    pub transfer: Range<f64>,
}

/// What holds a wave up before its next step, in this order. After that it waits for its pipes and its turn.
#[derive(Clone, Copy)]
pub(crate) struct Stall {
    /// The index of that step.
    pub next: StepId,
    /// By the step before.
    pub held_until: Time,
    /// At a barrier, for the last wave to come.
    pub parked_until: Time,
    /// For a result, a counter, an engine or the barrier itself.
    pub ready_at: Time,
    pub cause: Cause,
}

impl Default for Stall {
    fn default() -> Self {
        Self { next: StepId(0), held_until: 0, parked_until: 0, ready_at: 0, cause: Cause::Dependences }
    }
}

impl Stall {
    pub fn end(&self) -> Time {
        self.held_until.max(self.parked_until).max(self.ready_at)
    }

    /// The step before, in a program of this length.
    pub fn previous(&self, length: usize) -> StepId {
        StepId(self.next.0.checked_sub(1).unwrap_or(length - 1))
    }

    pub(super) fn wait_until(&mut self, time: Time, cause: Cause) {
        if time > self.ready_at {
            (self.ready_at, self.cause) = (time, cause);
        }
    }
}
