//! Chooses the way of a branch that depends on data.

use fixedbitset::FixedBitSet;
use warpwave_ir::{Class, Flow, Instruction, InstructionId, Space};

use super::loop_run::LoopRun;
use super::trace::Guess;
use crate::execution::branch::{Branch, settled};
use crate::execution::interpreter::Outcome;

/// Those that set up a call come before it.
const LONGEST_CALL: usize = 8;

impl Branch<'_> {
    /// For an exit. `is_counted` where the loop has a known end too. `given` are the trips that the user has given the loop.
    pub(super) fn at_exit(
        self,
        run: &mut LoopRun,
        stays_if_taken: bool,
        is_counted: bool,
        given: Option<u32>,
    ) -> (Outcome, Guess) {
        if is_counted && given.is_none() {
            run.assumed_trips = None;
            return (settled(stays_if_taken), Guess::NoEarlyExit);
        }
        let ends_trip = self.way(stays_if_taken) == Some(self.flow.forest[run.of].header);
        let trips = *run.assumed_trips.insert(given.unwrap_or(1).into());
        (settled(stays_if_taken == (run.trips + u64::from(ends_trip) < trips)), Guess::Trips(trips as u32))
    }

    /// With no guess where the data all but never takes the other way.
    pub(super) fn elsewhere(self, outcome: Outcome) -> (Outcome, Option<Guess>) {
        let guard = self.kernel[self.at].guard;
        let guess = |is_taken: bool| (settled(is_taken), Some(if is_taken { Guess::Taken } else { Guess::NotTaken }));
        let calling = |wanted: &dyn Fn(Option<InstructionId>) -> bool| {
            [true, false].into_iter().find(|&is_taken| self.callee(is_taken).is_some_and(wanted))
        };
        if let Some(is_taken) = calling(&|callee| callee.is_some_and(|callee| self.is_slow_path(callee))) {
            return (settled(!is_taken), None);
        }
        // Such as a failed assertion.
        if let Some(is_taken) = calling(&|callee| callee.is_none()) {
            return guess(!is_taken);
        }
        match (guard.and_then(|guard| guard.with_all_lanes_active()), self.way(true)) {
            (Some(is_taken), _) => (settled(is_taken), Some(Guess::BothWays)),
            (_, None) => guess(false),
            _ if self.skips_range_reduction() => guess(true),
            _ if outcome == (Outcome::EachLane { may_diverge: true }) => (outcome, Some(Guess::BothWays)),
            _ => guess(self.kernel.code.get(self.at.index() + 1).is_some_and(|next| next.flow == Flow::Exit)),
        }
    }

    /// What a way calls at once, if anything.
    fn callee(self, is_taken: bool) -> Option<Option<InstructionId>> {
        let code = self.flow.graph[self.way(is_taken)?].instructions(self.kernel);
        let is_own = is_taken && matches!(self.kernel[self.at].flow, Flow::Call(_));
        let Flow::Call(callee) = code.last()?.flow else { return None };
        (is_own || callee.is_none() || code.len() <= LONGEST_CALL).then_some(callee)
    }

    /// That of a division or a root is a function of registers alone, around a reciprocal.
    fn is_slow_path(self, callee: InstructionId) -> bool {
        let (graph, mut is_seen) = (&self.flow.graph, FixedBitSet::with_capacity(self.flow.graph.blocks.len()));
        let (mut pending, mut code) = (vec![graph.block_of(callee)], Vec::new());
        while let Some(block) = pending.pop() {
            if !is_seen.put(block.index()) {
                code.extend(graph[block].instructions(self.kernel));
                pending.extend(&graph[block].successors);
            }
        }
        code.iter().all(|it| it.access.is_none())
            && code.iter().any(|it| matches!(it.class, Class::Transcendental | Class::Transcendental64))
    }

    /// A sine of a huge angle first multiplies it by many words of a constant, and converts the result.
    pub(in crate::execution) fn skips_range_reduction(self) -> bool {
        let Flow::Jump(target) = self.kernel[self.at].flow else { return false };
        let code = self.kernel.between(self.at, target);
        let has = |class: Class| code.iter().any(|it| it.class == class);
        let has_effect =
            |it: &Instruction| it.access.is_some_and(|access| access.is_store && access.space != Space::Local);
        has(Class::WideMultiply) && has(Class::Convert64) && has(Class::Shift) && !code.iter().any(has_effect)
    }
}
