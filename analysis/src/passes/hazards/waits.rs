//! Finds missing waits, over the whole control-flow graph.
//!
//! A first walk takes every path as possible. Remarks and remedies come from it, so that they hold whatever the conditions are.
//! What it suspects of a missing wait is followed again, along the paths that the conditions allow.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use warpwave_ir::{Class, Flow, InstructionId, Operand, Register, Wait};

use super::conditions::Conditions;
use super::fault::{Fault, Kind};
use super::flight::{Flight, Pending};
use super::remarks;
use super::rules::{Rules, waits};
use crate::passes::{BlockId, Graph};

/// A walk may handle this many holds for each instruction of the kernel, and some more.
const EFFORT_PER_INSTRUCTION: usize = 1000;
const LEAST_EFFORT: usize = 100_000_000;

/// `None` where the paths are too many to follow.
pub(super) fn check(rules: &Rules, graph: &Graph) -> Option<Vec<Fault>> {
    let kernel = rules.kernel;
    let mut faults = Walk::new(rules, graph, &Conditions::default(), None).run()?;
    let suspects: BTreeSet<_> = faults.iter().filter(|it| it.is_missing_wait()).filter_map(Fault::cause).collect();
    if !suspects.is_empty() {
        let mut at_stake = FixedBitSet::with_capacity(Register::COUNT);
        suspects
            .iter()
            .flat_map(|&id| kernel[id].operands())
            .for_each(|operand| at_stake.insert_range(operand.dense()));
        let matters = |id: InstructionId| {
            let is_data = |operand: &&Operand| kernel[id].guard.is_none_or(|guard| guard.register != operand.first());
            suspects.contains(&id)
                || kernel[id].operands().filter(is_data).any(|it| at_stake.contains_any_in_range(it.dense()))
        };
        let confirmed = Walk::new(rules, graph, &Conditions::new(kernel, graph, &matters), Some(&suspects)).run()?;
        let confirmed: BTreeSet<_> = confirmed.iter().map(|fault| (fault.at, fault.cause())).collect();
        faults.retain(|fault| !fault.is_missing_wait() || confirmed.contains(&(fault.at, fault.cause())));
    }
    // One wait mends all faults of one cause, if it stands before the first of them that a wave comes to.
    faults.sort_by_key(|fault| (Some(fault.at) <= fault.cause(), fault.at));
    let mut reported = BTreeSet::new();
    faults.retain(|fault| fault.cause().is_none_or(|cause| reported.insert((fault.code(), cause))));
    // And one wait mends all faults at one place.
    faults.sort_by_key(|fault| (fault.at, fault.code(), std::cmp::Reverse(fault.cause())));
    faults.dedup_by(|a, b| a.at == b.at && a.is_missing_wait() && b.is_missing_wait());
    Some(faults)
}

/// What may be in flight at the start of each block that can be reached.
pub(super) fn at_block_starts(rules: &Rules, graph: &Graph) -> Option<Vec<Option<Flight>>> {
    Some(Walk::new(rules, graph, &Conditions::default(), None).settle()?.0)
}

struct Walk<'a> {
    rules: &'a Rules<'a>,
    graph: &'a Graph,
    conditions: &'a Conditions,
    /// In the second walk: the only instructions that are followed.
    suspects: Option<&'a BTreeSet<InstructionId>>,
    /// Those that a wait covers in time, on some path.
    awaited: BTreeSet<InstructionId>,
    effort_left: usize,
}

impl<'a> Walk<'a> {
    fn new(
        rules: &'a Rules<'a>,
        graph: &'a Graph,
        conditions: &'a Conditions,
        suspects: Option<&'a BTreeSet<InstructionId>>,
    ) -> Self {
        let effort_left = LEAST_EFFORT + EFFORT_PER_INSTRUCTION * rules.kernel.code.len();
        Self { rules, graph, conditions, suspects, awaited: BTreeSet::new(), effort_left }
    }

    fn run(self) -> Option<Vec<Fault>> {
        Some(self.settle()?.1)
    }

    fn settle(mut self) -> Option<(Vec<Option<Flight>>, Vec<Fault>)> {
        let graph = self.graph;
        let mut entries: Vec<Option<Flight>> = vec![None; graph.blocks.len()];
        entries[0] = Some(if self.rules.kernel.entry.is_some() { Flight::default() } else { Flight::unseen() });
        let mut pending = BTreeSet::from([(graph.rank(BlockId(0)), BlockId(0))]);
        // A block's last walk starts from all that can reach it, so that walk's faults are the real ones.
        let mut faults = BTreeMap::new();
        while let Some((_, block)) = pending.pop_first() {
            let mut flight = entries[block.index()].clone().unwrap_or_default();
            let effort = (flight.pending.len() + 1) * (graph[block].ids().count() + flight.pending.len());
            self.effort_left = self.effort_left.checked_sub(effort)?;
            faults.insert(block, self.through(block, &mut flight));
            for &next in &graph[block].successors {
                let Some(onward) = self.along_edge(&flight, block, next) else { continue };
                let has_changed = match &mut entries[next.index()] {
                    Some(known) => known.merge(&onward),
                    unreached => unreached.replace(onward).is_none(),
                };
                pending.extend(has_changed.then(|| (graph.rank(next), next)));
            }
        }
        // A barrier lets shared loads before it finish, and shipped code counts on that on its side paths.
        let is_excused = |fault: &Fault| matches!(fault.kind, Kind::MissingWait { cause, has_passed_barrier: true, .. } if self.awaited.contains(&cause));
        Some((entries, faults.into_values().flatten().filter(|fault| !is_excused(fault)).collect()))
    }

    /// `None` where no wave can go that way.
    fn along_edge(&self, flight: &Flight, from: BlockId, to: BlockId) -> Option<Flight> {
        let id = self.graph[from].last();
        let (flow, is_next) = (self.rules.kernel[id].flow, to.0 == from.0 + 1);
        if matches!(flow, Flow::Call(_)) && is_next {
            return Some(Flight::unseen());
        }
        let mut onward = flight.clone();
        if flow != Flow::Next {
            let goes_either_way = is_next && [Flow::Jump(self.graph[to].first()), Flow::Indirect].contains(&flow);
            if !goes_either_way {
                onward.assume(&self.conditions.guard(id, !is_next));
            }
            self.conditions.change_by(id).into_iter().for_each(|change| onward.undergo(change));
        }
        onward.condition.is_possible().then_some(onward)
    }

    fn through(&mut self, block: BlockId, flight: &mut Flight) -> Vec<Fault> {
        let (rules, kernel) = (self.rules, self.rules.kernel);
        let mut faults = Vec::new();
        for id in self.graph[block].ids() {
            let instruction = &kernel[id];
            if instruction.class == Class::Unknown
                || kernel.vocabulary.has_control_codes && instruction.control.is_none()
            {
                *flight = Flight::unseen();
                continue;
            }
            for wait in waits(instruction) {
                match self.suspects {
                    None => faults.extend(remarks::on_wait(rules, flight, wait, id, self.graph[block].last())),
                    Some(_) => self.awaited.extend(
                        flight
                            .pending
                            .iter()
                            .filter(|it| it.is_covered_by(wait) && it.has_passed_barrier)
                            .map(|it| it.id),
                    ),
                }
                flight.wait(wait);
            }
            self.find_collisions(flight, id, &mut faults);
            if self.suspects.is_none() {
                faults.extend(remarks::on_barrier(rules, flight, id));
            }
            let is_followed = self.suspects.is_none_or(|suspects| suspects.contains(&id));
            flight.issue(rules, id, is_followed.then(|| self.conditions.guard(id, true)));
            if let Some(change) = self.conditions.change_by(id).filter(|_| instruction.flow == Flow::Next) {
                flight.undergo(change);
            }
        }
        faults
    }

    fn find_collisions(&self, flight: &mut Flight, at: InstructionId, faults: &mut Vec<Fault>) {
        let kernel = self.rules.kernel;
        let collision = |pending: &Pending| {
            let found = pending.collision(self.rules, &kernel[at])?;
            pending.condition.and(&self.conditions.guard(at, true)).is_possible().then_some(found)
        };
        let colliding: Vec<_> = flight.pending.iter().filter_map(|it| Some((it, collision(it)?))).collect();
        let remedy = remedy(self.rules, flight, colliding.iter().map(|(pending, _)| *pending));
        for &(pending, (register, is_read)) in colliding.iter().filter(|(pending, _)| pending.is_certain()) {
            let Pending { id: cause, release, has_passed_barrier, .. } = *pending;
            let kind =
                Kind::MissingWait { cause, release, has_passed_barrier, register, is_read, remedy: remedy.clone() };
            faults.push(Fault { at, kind });
        }
        // Each hold is reported once on a path.
        if !colliding.is_empty() && self.suspects.is_some() {
            let skips = kernel[at].guard.map(|_| self.conditions.guard(at, false));
            flight.pending.retain_mut(|pending| {
                pending.collision(self.rules, &kernel[at]).is_none()
                    || skips.as_ref().is_some_and(|skips| {
                        pending.condition = pending.condition.and(skips);
                        pending.condition.is_possible()
                    })
            });
        }
    }
}

/// The waits that are sure to cover all these holds. Empty where one of them has no counter.
pub(super) fn remedy<'p>(rules: &Rules, flight: &Flight, holds: impl Iterator<Item = &'p Pending>) -> Vec<Wait> {
    let mut remedy: Vec<Wait> = Vec::new();
    for pending in holds {
        let Some(mut wait) = pending.loosest_wait() else { return Vec::new() };
        wait.at_most *= u8::from(flight.is_orderly(rules.kernel, wait.counter));
        match remedy.iter_mut().find(|known| known.counter == wait.counter) {
            Some(known) => known.at_most = known.at_most.min(wait.at_most),
            None => remedy.push(wait),
        }
    }
    remedy
}
