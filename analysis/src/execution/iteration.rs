//! Runs one iteration of a loop, or of code that is taken for one.

use warpwave_ir::InstructionId;

use super::interpreter::{Interpreter, Visit};
use super::state::State;
use super::wave::{Loops, Observer, Wave, ample_steps};
use crate::passes::ControlFlow;

pub(super) struct Body<'a> {
    pub flow: &'a ControlFlow,
    pub start: InstructionId,
    /// Where the code has no back edge of its own: the instruction after which it starts again.
    pub last: Option<InstructionId>,
    pub contains: &'a dyn Fn(InstructionId) -> bool,
    pub inner_loops: Loops,
}

pub(super) struct Iteration {
    /// What the next one starts with, if the wave may go round again.
    pub next: Option<State>,
    /// The instructions from which it may have left.
    pub exits: Vec<InstructionId>,
}

impl Body<'_> {
    /// `None` where it takes too long.
    pub fn iterate(&self, interpreter: &mut Interpreter, state: State, visits: impl FnMut(Visit)) -> Option<Iteration> {
        let mut observer = OneIteration { body: self, visits, ended: Vec::new(), exits: Vec::new() };
        let wave = Wave::new(self.flow, self.start, state, self.inner_loops, ample_steps(interpreter));
        wave.finish(interpreter, &mut observer).then_some(())?;
        let next = observer.ended.into_iter().reduce(|earlier, mut later| {
            later.join(earlier, interpreter.can_diverge(), &interpreter.inputs, &mut interpreter.ids);
            later
        });
        Some(Iteration { next, exits: observer.exits })
    }
}

/// Keeps the wave to one iteration.
struct OneIteration<'a, F> {
    body: &'a Body<'a>,
    visits: F,
    ended: Vec<State>,
    exits: Vec<InstructionId>,
}

impl<F: FnMut(Visit)> Observer for OneIteration<'_, F> {
    fn arrives(&mut self, id: InstructionId, call: Option<InstructionId>, state: &State) -> bool {
        let is_past = call.is_none() && self.body.last.is_some_and(|last| last.0 + 1 == id.0);
        self.ended.extend(is_past.then(|| state.clone()));
        !is_past
    }

    fn visits(&mut self, visit: Visit) {
        (self.visits)(visit);
    }

    fn leaves(&mut self, from: InstructionId, to: Option<InstructionId>, state: &State) -> bool {
        let is_done = to == Some(self.body.start) || Some(from) == self.body.last;
        let stays = !is_done && to.is_some_and(self.body.contains);
        self.ended.extend(is_done.then(|| state.clone()));
        self.exits.extend((!is_done && !stays).then_some(from));
        stays
    }
}
