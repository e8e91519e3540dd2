//! Keeps track of a wave's asynchronous copies until it has waited for them.

use std::collections::VecDeque;

use warpwave_ir::{Backlog, Command, Effect, Instruction, Release};

/// Copies go by their places among the wave's footsteps.
#[derive(Default)]
pub(super) struct Copies {
    /// Those that no counter or group has yet.
    loose: Vec<usize>,
    /// For each counter, what each of its counts stands for; the oldest first.
    counters: Vec<VecDeque<Vec<usize>>>,
}

impl Copies {
    /// Those that have landed once an instruction has issued.
    pub fn awaited_by(&mut self, instruction: &Instruction) -> Vec<usize> {
        // Whoever waits for that barrier waits for the copies.
        if matches!(instruction.command(), Some(Command::Arrive { after: Some(Backlog::Copies), .. })) {
            return self.take_all();
        }
        let mut landed = Vec::new();
        for wait in &instruction.waits {
            if let Some(queue) = self.counters.get_mut(wait.counter.index()) {
                landed.extend(queue.drain(..queue.len().saturating_sub(wait.at_most.into())).flatten());
            }
        }
        landed
    }

    /// `own` is the instruction's footstep, if it is a copy.
    pub fn count(&mut self, instruction: &Instruction, own: Option<usize>) {
        if own.is_none() && self.loose.is_empty() && self.counters.is_empty() {
            return;
        }
        self.loose.extend(own);
        for signal in &instruction.signals {
            let covers = signal.release == Release::Finished && (own.is_some() || instruction.effect == Effect::Commit);
            self.counters.resize(self.counters.len().max(signal.counter.index() + 1), VecDeque::new());
            let queue = &mut self.counters[signal.counter.index()];
            queue.push_back(if covers { std::mem::take(&mut self.loose) } else { Vec::new() });
            queue.extend((1..signal.amount).map(|_| Vec::new()));
        }
    }

    pub fn take_all(&mut self) -> Vec<usize> {
        self.counters.drain(..).flatten().flatten().chain(self.loose.drain(..)).collect()
    }
}
