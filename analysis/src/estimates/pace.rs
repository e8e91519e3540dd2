//! Listens for how far the waves have come. They stand at different places, so that is measured in the work of
//! whatever bounds them most tightly.

use std::collections::VecDeque;
use std::ops::Range;

use super::bounds::Limit;
use crate::simulation::{Issue, Listener, Program, Time};

pub(super) struct Pace<'a> {
    program: &'a Program,
    limit: Limit,
    /// Those that waves have finished.
    pub iterations: usize,
    now: Time,
    /// In one iteration, and in all that has been issued.
    work_per_iteration: f64,
    work: f64,
    /// When the latest work is done, of which some may lie ahead.
    recent: VecDeque<Range<f64>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub cycles: f64,
    pub iterations: f64,
}

impl<'a> Pace<'a> {
    pub fn new(program: &'a Program, limit: Limit, work_per_iteration: f64) -> Self {
        Self { program, limit, iterations: 0, now: 0, work_per_iteration, work: 0.0, recent: VecDeque::new() }
    }

    pub fn progress(&self) -> Progress {
        let cycles = self.now as f64;
        let ahead: f64 = self.recent.iter().map(|work| (work.end - work.start.max(cycles)).max(0.0)).sum();
        let iterations =
            if self.work > 0.0 { (self.work - ahead) / self.work_per_iteration } else { self.iterations as f64 };
        Progress { cycles, iterations }
    }
}

impl Listener for Pace<'_> {
    fn issued(&mut self, issue: &Issue) {
        let span = |start: Time, cycles: u32| start as f64..(start + Time::from(cycles)) as f64;
        let work = match self.limit {
            Limit::Pipe(pipe) => {
                let start = issue.pipes.iter().find(|(claim, _)| claim.pipe == pipe).map_or(0, |(_, start)| *start);
                span(start, self.program.demand(issue.step, pipe))
            }
            Limit::Dram => issue.transfer.clone(),
            Limit::Waves => span(issue.issued, issue.step.hold),
        };
        self.now = issue.selected;
        self.iterations += usize::from(issue.index + 1 == self.program.steps.len());
        if !work.is_empty() {
            while self.recent.front().is_some_and(|oldest| oldest.end <= self.now as f64) {
                self.recent.pop_front();
            }
            self.work += work.end - work.start;
            self.recent.push_back(work);
        }
    }
}
