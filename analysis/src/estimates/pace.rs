//! Listens for how far the waves have come. They stand at different places, so that is measured in the work of
//! whatever bounds them most tightly.

use std::ops::Range;

use super::bounds::Limit;
use crate::simulation::{Issue, Listener, Program, Step, Time};

pub(super) struct Pace {
    limit: Limit,
    /// What each step asks of it, unless it is DRAM.
    demands: Vec<u32>,
    /// The iterations that waves have finished.
    pub iterations: usize,
    now: Time,
    /// In one iteration, and in all that has been issued.
    work_per_iteration: f64,
    work: f64,
    /// When the latest work is done, of which some may lie ahead.
    recent: Vec<Range<f64>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub cycles: f64,
    pub iterations: f64,
}

impl Pace {
    pub fn new(program: &Program, limit: Limit, work_per_iteration: f64) -> Self {
        let demand = |step: &Step| if let Limit::Pipe(pipe) = limit { program.demand(step, pipe) } else { step.hold };
        let demands = program.steps.iter().map(demand).collect();
        Self { limit, demands, iterations: 0, now: 0, work_per_iteration, work: 0.0, recent: Vec::with_capacity(256) }
    }

    pub fn progress(&self) -> Progress {
        let cycles = self.now as f64;
        let ahead: f64 = self.recent.iter().map(|work| (work.end - work.start.max(cycles)).max(0.0)).sum();
        let iterations =
            if self.work > 0.0 { (self.work - ahead) / self.work_per_iteration } else { self.iterations as f64 };
        Progress { cycles, iterations }
    }
}

impl Listener for Pace {
    fn issued(&mut self, issue: &Issue) {
        self.now = issue.selected;
        self.iterations += usize::from(issue.index.0 + 1 == self.demands.len());
        let span = |start: Time| start as f64..start as f64 + f64::from(self.demands[issue.index]);
        let work = match self.limit {
            Limit::Pipe(pipe) => {
                span(issue.pipes.iter().find(|(it, _)| it.pipe == pipe).map_or(0, |(_, start)| *start))
            }
            Limit::Dram => issue.transfer.clone(),
            Limit::Waves => span(issue.issued),
        };
        if self.recent.len() == self.recent.capacity() {
            self.recent.retain(|work| work.end > issue.selected as f64);
        }
        self.work += work.end - work.start;
        self.recent.push(work);
    }
}
