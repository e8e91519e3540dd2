//! Follows the mask of active lanes, on chips whose code sets it.

use warpwave_ir::{Effect, InstructionId, Register};

use super::arithmetic::open_and_varying;
use super::launch::LaunchValues;
use super::state::{Registers, Scope, State};
use super::value::Ids;

/// A loop can lose one lane after another.
const MOST_SCOPES: usize = 96;

/// An instruction has just written the mask, whose halves are given.
pub(super) struct MaskChange<'a> {
    pub at: InstructionId,
    pub effect: Effect,
    pub halves: &'a [Register],
    pub before: Registers,
}

impl MaskChange<'_> {
    /// A mask that is known says all. Of another, the instruction tells whether it opens or closes an `if`.
    pub fn follow(mut self, state: &mut State, inputs: &LaunchValues, ids: &mut Ids) {
        let values = Vec::from_iter(self.halves.iter().map(|&half| state.registers.get(half)));
        let may_be_set =
            values.iter().rev().fold(0, |upper, half| upper << 32 | u64::from(half.offset | open_and_varying(half).0));
        let (lanes, depth) = (may_be_set & inputs.all_lanes(), state.scopes.len());
        let is_exact = values.iter().all(|half| half.is_exact());
        let mut close = |state: &mut State, left: usize| {
            let outer = state.scopes.get(left).map(|scope| scope.outer_registers.clone());
            state.close_scopes(left, inputs, ids);
            if let Some(outer) = outer {
                self.before = state.registers.clone();
                self.halves.iter().for_each(|&half| self.before.set(half, outer.get(half)));
            }
        };
        match self.effect {
            Effect::NarrowLanes(_) if lanes & !state.active == 0 => {}
            _ if is_exact => {
                while state.scopes.last().is_some_and(|scope| lanes & !state.active != 0 || !scope.is_exact) {
                    close(state, state.scopes.len() - 1);
                }
            }
            Effect::RestoreLanes(from) => {
                let opened = state.scopes.iter().rposition(|scope| from.is_some() && scope.saved == from);
                close(state, opened.unwrap_or(depth.saturating_sub(1)));
                return self.halves.iter().for_each(|&half| state.registers.set(half, self.before.get(half)));
            }
            Effect::NarrowLanes(_) => {}
            _ => close(state, depth.saturating_sub(1)),
        }
        let is_again = !is_exact && state.scopes.iter().any(|scope| scope.at == self.at && !scope.is_exact);
        if let Some(innermost) = state.scopes.last_mut().filter(|_| is_again || depth >= MOST_SCOPES) {
            innermost.is_exact = false;
        } else if !is_exact || lanes != state.active {
            let saved = if let Effect::NarrowLanes(saved) = self.effect { saved } else { None };
            state.scopes.push(Scope {
                at: self.at,
                saved,
                is_exact,
                outer_active: state.active,
                outer_registers: self.before,
            });
        }
        state.active = if is_exact { lanes } else { lanes & state.active };
    }
}
