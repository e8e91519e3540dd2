//! Looks at the two ways of a branch.

use warpwave_ir::{Effect, Flow, Instruction, InstructionId, Kernel};

use super::interpreter::Outcome;
use crate::index::LoopId;
use crate::passes::{BlockId, ControlFlow};

#[derive(Clone, Copy)]
pub(super) struct Branch<'a> {
    pub kernel: &'a Kernel,
    pub flow: &'a ControlFlow,
    pub at: InstructionId,
}

impl Branch<'_> {
    /// `None` where the wave or the function ends.
    pub fn way(self, is_taken: bool) -> Option<BlockId> {
        let to = match self.kernel[self.at].flow {
            _ if !is_taken => InstructionId(self.at.0 + 1),
            Flow::Jump(target) => target,
            Flow::Call(_) => self.at,
            _ => return None,
        };
        (to.index() < self.kernel.code.len()).then(|| self.flow.graph.block_of(to))
    }

    /// Whether it stays in the loop if taken. `None` unless just one way does.
    pub fn stays_if_taken(self, own: LoopId) -> Option<bool> {
        let stays = |is_taken| self.way(is_taken).is_some_and(|to| self.flow.loops_around(to).any(|it| it == own));
        (self.kernel[self.at].guard.is_some() && stays(true) != stays(false)).then(|| stays(true))
    }

    /// The cases of such a table start by meeting the others, and those of a `switch` on data do not.
    pub fn picks_roles(self) -> bool {
        let graph = &self.flow.graph;
        let cases = graph[graph.block_of(self.at)].successors.iter();
        cases.flat_map(|&case| graph[case].instructions(self.kernel)).any(|it| it.command.is_some())
    }

    /// Whether it is taken, where that is no guess: nothing has to be tried again, and no check fails.
    pub fn foregone(self) -> Option<bool> {
        let Self { kernel, flow, at } = self;
        let is_trap = |it: &Instruction| it.effect == Effect::Trap && it.guard.is_none();
        let stops =
            |it: &Instruction| is_trap(it) || matches!(it.flow, Flow::Call(Some(callee)) if is_trap(&kernel[callee]));
        let traps =
            |is_taken| self.way(is_taken).is_some_and(|to| flow.graph[to].instructions(kernel).iter().any(stops));
        if traps(true) != traps(false) {
            return Some(traps(false));
        }
        // Such as whether the wave has diverged.
        let guards = kernel[at].guard.into_iter().flat_map(|guard| [Some(guard), guard.second()]).flatten();
        if let Some(unnamed) = { guards }.find(|it| Some(it.register.file) == kernel.vocabulary.unnamed_state) {
            return (!unnamed.negated || kernel[at].guard == Some(unnamed)).then_some(unnamed.negated);
        }
        let retry = flow.forest.innermost(flow.graph.block_of(at)).filter(|&own| flow.forest[own].is_retry)?;
        self.stays_if_taken(retry).map(|stays| !stays)
    }
}

pub(super) fn settled(is_taken: bool) -> Outcome {
    if is_taken { Outcome::Holds } else { Outcome::Fails }
}
