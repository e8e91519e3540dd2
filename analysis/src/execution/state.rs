//! Holds the registers and the active lanes on one path through a kernel, and joins paths where they meet.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpwave_ir::{Guard, InstructionId, Operator, Register};

use super::arithmetic::apply;
use super::launch::LaunchValues;
use super::value::{Ids, Rest, Value, stand_in};
use crate::random::scrambled;

/// Deeper than real code nests its conditions.
const MOST_FORKS: usize = 32;

/// Only the registers of which something has been learned. Copies share them until they change.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Registers {
    values: Rc<FxHashMap<Register, Value>>,
    /// Code that is not understood may have written any of them.
    is_lost: bool,
}

#[derive(Clone)]
pub(super) struct State {
    /// A value is right in the active lanes. The others get theirs back when they join in again.
    pub registers: Registers,
    /// Those that may be.
    pub active: u64,
    /// Where a lane mask switched lanes off, the innermost last.
    pub scopes: Vec<Scope>,
    /// The branches on the way here whose outcome is not known.
    forks: Vec<Fork>,
    /// What the latest guarded instructions wrote, which is all that a later one under the same guard can see.
    pub guarded: Vec<(Guard, Register, Value)>,
}

#[derive(Clone)]
pub(super) struct Scope {
    pub at: InstructionId,
    /// The register that holds the mask from before.
    pub saved: Option<Register>,
    /// Whether it is known which lanes went on.
    pub is_exact: bool,
    pub outer_active: u64,
    pub outer_registers: Registers,
}

#[derive(Clone, Copy, PartialEq)]
struct Fork {
    id: u64,
    /// Lanes may have gone either way, each for itself.
    is_per_lane: bool,
}

impl Registers {
    pub fn get(&self, register: Register) -> Value {
        self.values.get(&register).cloned().unwrap_or_else(|| match self.is_lost || register.file.is_per_lane() {
            true => Value::UNKNOWN,
            false => Value::uniform(scrambled(!(register.dense() as u64)), u32::MAX, stand_in(register.dense() as u64)),
        })
    }

    pub fn set(&mut self, register: Register, value: Value) {
        if !(value.rest == Rest::Unknown && register.file.is_per_lane()) {
            Rc::make_mut(&mut self.values).insert(register, value);
        } else if self.values.contains_key(&register) {
            Rc::make_mut(&mut self.values).remove(&register);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Register, &Value)> {
        self.values.iter().map(|(&register, value)| (register, value))
    }

    pub fn lose_all(&mut self) {
        *self = Self { is_lost: true, ..Self::default() };
    }

    /// The constants outside the lanes' own registers. Compilers steer `else` and `switch` arms with them.
    pub fn flags(&self) -> impl Iterator<Item = (Register, u32)> {
        let whole_wave = self.values.iter().filter(|(register, _)| !register.file.is_per_lane());
        whole_wave.filter_map(|(&register, value)| Some((register, value.as_constant()?)))
    }

    /// Replaces each value that differs from the other's. Returns whether any has changed.
    fn combine(&mut self, other: &Self, mut both: impl FnMut(Register, &Value, &Value) -> Value) -> bool {
        let only_theirs = other.values.keys().filter(|register| !self.values.contains_key(register));
        let (mut changes, is_lost) = (Vec::new(), self.is_lost || other.is_lost);
        for &register in self.values.keys().chain(only_theirs).filter(|_| !Rc::ptr_eq(&self.values, &other.values)) {
            let (own, theirs) = (self.get(register), other.get(register));
            changes.extend(
                (own != theirs).then(|| (register, both(register, &own, &theirs))).filter(|(_, new)| *new != own),
            );
        }
        let has_changed = std::mem::replace(&mut self.is_lost, is_lost) != is_lost || !changes.is_empty();
        changes.into_iter().for_each(|(register, value)| self.set(register, value));
        has_changed
    }
}

impl State {
    pub fn new(active: u64) -> Self {
        Self { registers: Registers::default(), active, scopes: Vec::new(), forks: Vec::new(), guarded: Vec::new() }
    }

    /// Whether the active lanes are sure to be here.
    pub fn is_certain(&self) -> bool {
        self.forks.is_empty() && self.scopes.iter().all(|scope| scope.is_exact)
    }

    /// Takes one way of a branch whose outcome is not known.
    pub fn fork(&mut self, is_per_lane: bool, ids: &mut Ids) {
        self.forks.drain(..self.forks.len().saturating_sub(MOST_FORKS));
        self.forks.push(Fork { id: ids.fresh(), is_per_lane });
    }

    /// Keeps only the lanes in which a guard holds, and so in which all that it guarded has been written.
    pub fn assume(&mut self, guard: Guard) {
        for (_, register, value) in self.guarded.iter().filter(|(own, ..)| *own == guard) {
            self.registers.set(*register, value.clone());
        }
    }

    /// Takes in a path that came to the same place earlier. `can_diverge` where lanes follow branches of their own.
    pub fn join(&mut self, mut other: Self, can_diverge: bool, inputs: &LaunchValues, ids: &mut Ids) {
        let shared_scopes =
            self.scopes.iter().zip(&other.scopes).take_while(|(own, theirs)| own.at == theirs.at).count();
        self.close_scopes(shared_scopes, inputs, ids);
        other.close_scopes(shared_scopes, inputs, ids);
        for (own, theirs) in self.scopes.iter_mut().zip(&other.scopes) {
            own.is_exact &= theirs.is_exact && self.active == other.active;
            own.outer_registers.combine(&theirs.outer_registers, |_, own, theirs| own.or(theirs, ids.fresh()));
        }
        let is_common = |fork: &Fork| self.forks.contains(fork) && other.forks.contains(fork);
        let lanes_mix = self.forks.iter().chain(&other.forks).any(|fork| fork.is_per_lane && !is_common(fork));
        let own_lanes = (can_diverge && self.active & other.active == 0).then(|| inputs.truth_of(self.active));
        self.registers.combine(&other.registers, |_, own, theirs| match &own_lanes {
            Some(lanes) => apply(Operator::Select, [own, theirs, lanes], ids),
            None if lanes_mix => Value::UNKNOWN,
            None => own.or(theirs, ids.fresh()),
        });
        self.forks.retain(|fork| other.forks.contains(fork));
        self.guarded.clear();
        self.active |= other.active;
    }

    /// Makes this cover what has come to a repeated place before. Returns whether it brings anything new.
    pub fn widen(&mut self, earlier: &mut Self, place: InstructionId) -> bool {
        let id = |register: Register| scrambled(u64::from(place.0) << 24 | 1 << 63 | register.dense() as u64);
        let has_changed =
            earlier.registers.combine(&self.registers, |register, old, new| old.or_later(new, id(register)));
        let has_more_lanes = self.active & !earlier.active != 0;
        self.scopes.iter_mut().for_each(|scope| scope.is_exact &= self.active == earlier.active);
        earlier.active |= self.active;
        (self.registers, self.active) = (earlier.registers.clone(), earlier.active);
        self.guarded.clear();
        has_changed || has_more_lanes
    }

    /// Switches lanes back on until only so many scopes are left.
    pub fn close_scopes(&mut self, left: usize, inputs: &LaunchValues, ids: &mut Ids) {
        for scope in self.scopes.split_off(left).into_iter().rev() {
            let lanes = if scope.is_exact { inputs.truth_of(self.active) } else { Value::UNKNOWN };
            self.registers.combine(&scope.outer_registers, |register, inner, outer| {
                match register.file.is_per_lane() {
                    true => apply(Operator::Select, [inner, outer, &lanes], ids),
                    false => inner.clone(),
                }
            });
            self.active = scope.outer_active;
        }
    }
}
