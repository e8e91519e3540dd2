//! Listens to a unit whose waves have roles, and keeps each issue with what held it up.

use std::ops::Range;

use warpwave_findings::Cause;

use crate::index::{StepId, WaveId};
use crate::simulation::{Issue, Listener, Program, Stall, Time};

pub(super) struct Log {
    pub entries: Vec<Entry>,
    /// For each wave: when it last issued, and what has held it since.
    waves: Vec<(Time, Stall)>,
}

pub(super) struct Entry {
    pub wave: WaveId,
    pub index: StepId,
    /// When its wave issued before.
    pub since: Time,
    pub stall: Stall,
    pub issued: Time,
    pub started: Time,
    /// When it has its pipe, if it does the main work.
    pub main_work: Option<Range<Time>>,
    pub transfer: Range<f64>,
}

impl Log {
    pub fn new(waves: usize) -> Self {
        Self { entries: Vec::new(), waves: vec![(0, Stall::default()); waves] }
    }
}

impl Listener for Log {
    fn issued(&mut self, issue: &Issue) {
        let (&Issue { wave, index, issued, started, .. }, (since, stall)) = (issue, self.waves[issue.wave]);
        // A matrix instruction's own pipe comes after those of its operands.
        let pipe = match issue.step.class.is_matrix() {
            true => issue.pipes.iter().rev().filter(|(claim, _)| claim.waits).max_by_key(|(claim, _)| claim.cycles),
            false => issue.pipes.last(),
        };
        let main_work =
            pipe.filter(|_| issue.step.is_main).map(|&(claim, start)| start..start + Time::from(claim.cycles));
        self.entries.push(Entry {
            wave,
            index,
            since,
            stall,
            issued,
            started,
            main_work,
            transfer: issue.transfer.clone(),
        });
        self.waves[wave].0 = issued;
    }

    fn stalled(&mut self, wave: WaveId, stall: Stall) {
        self.waves[wave].1 = stall;
    }
}

impl Entry {
    /// Until when each thing has held it, in order, with the step to blame. The middle two are at a barrier, if any is.
    pub fn stalls(&self, program: &Program) -> [(Time, StepId, Cause); 4] {
        let (stall, previous) = (self.stall, StepId(self.index.0.saturating_sub(1)));
        [
            (stall.held_until, previous, program.steps[previous].hold_cause),
            (stall.parked_until, previous, Cause::Barriers),
            (stall.ready_at, if stall.parked_until > 0 { previous } else { self.index }, stall.cause),
            (self.issued, self.index, program.steps[self.index].queue_cause()),
        ]
    }
}
