//! Keeps where one wave stands in its program, what its counters hold, and what it waits for.

use std::collections::VecDeque;

use warpwave_findings::Cause;
use warpwave_ir::Release;

use super::events::{Stall, Time};
use super::program::{Program, Step};
use crate::index::{StepId, WaveId};

/// More than any wait leaves in a counter.
const DEEPEST_COUNTER: usize = 80;

pub(super) struct Wave<'p> {
    /// Among those of the unit.
    pub id: WaveId,
    program: &'p Program,
    pub step: &'p Step,
    pub iteration: u64,
    pub priority: u8,
    pub stall: Stall,
    /// When the results are there that the step waits for inside its pipe.
    pub operands_at: Time,
    /// When each entry leaves its counter, and what to blame until then; the oldest first.
    counters: Vec<VecDeque<(Time, Cause)>>,
    /// When its latest steps started and finished, by their number modulo the length, which is a power of two.
    history: Vec<(Time, Time)>,
    steps_issued: usize,
}

impl<'p> Wave<'p> {
    pub fn new(id: WaveId, program: &'p Program, start: Time) -> Self {
        let reach = program.steps.iter().flat_map(|step| &step.inputs).map(|input| input.distance).max().unwrap_or(0);
        Self {
            id,
            program,
            step: &program.steps[0],
            iteration: 0,
            priority: 0,
            stall: Stall { ready_at: start, ..Stall::default() },
            operands_at: 0,
            counters: vec![VecDeque::new(); program.counters],
            history: vec![(0, 0); (reach + 1).next_power_of_two()],
            steps_issued: 0,
        }
    }

    /// Goes on to the next step, and works out when that can issue.
    #[inline(always)]
    pub fn advance(&mut self, issued: Time, started: Time, finished: Time) {
        let (step, mask) = (self.step, self.history.len() - 1);
        for signal in &step.signals {
            let time = if signal.release == Release::Finished { finished } else { started + Time::from(step.release) };
            let counter = &mut self.counters[signal.counter.index()];
            for _ in 0..signal.amount {
                if counter.len() == DEEPEST_COUNTER {
                    counter.pop_front();
                }
                counter.push_back((time, step.wait_cause()));
            }
        }
        self.history[self.steps_issued & mask] = (started, finished);
        self.steps_issued += 1;
        self.priority = step.priority.unwrap_or(self.priority);
        let mut next = StepId(self.stall.next.0 + 1);
        if next.0 == self.program.steps.len() {
            (next, self.iteration) = (StepId(0), self.iteration + 1);
            self.counters.iter_mut().filter(|_| !self.program.repeats).for_each(VecDeque::clear);
        }
        (self.step, self.operands_at) = (&self.program.steps[next], 0);
        self.stall = Stall { next, held_until: issued + Time::from(step.hold), ..Stall::default() };
        self.await_counters();
        self.await_inputs();
    }

    /// The oldest entries are taken to leave first.
    fn await_counters(&mut self) {
        for wait in &self.step.waits {
            let counter = &mut self.counters[wait.counter.index()];
            while let Some((time, cause)) = (counter.len() > wait.at_most.into()).then(|| counter.pop_front()).flatten()
            {
                self.stall.wait_until(time, cause);
            }
        }
    }

    fn await_inputs(&mut self) {
        for input in &self.step.inputs {
            let Some(producer) = self.steps_issued.checked_sub(input.distance) else { continue };
            let (started, finished) = self.history[producer & (self.history.len() - 1)];
            let time = if input.needs_finish { finished } else { started + Time::from(input.delay) };
            match input.stalls_in_pipe {
                true => self.operands_at = self.operands_at.max(time),
                false => self.stall.wait_until(time, input.cause),
            }
        }
    }
}
