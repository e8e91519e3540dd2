//! Finds waits that are missing, idle or too strict, over the whole control-flow graph.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{Class, Flow, Guard, InstructionId, Register, Release, Wait};

use super::fault::{Fault, Kind};
use super::flight::{Flight, Pending, Rules};
use crate::flow::{BlockId, Graph};

/// How far past a wait its first use is looked for.
const REACH: usize = 64;

pub(super) fn check(rules: &Rules, graph: &Graph) -> Vec<Fault> {
    let mut entries: Vec<Option<Flight>> = vec![None; graph.blocks.len()];
    entries[0] = Some(if rules.kernel.entry.is_some() { Flight::default() } else { Flight::unseen() });
    let mut pending = BTreeSet::from([(graph.rank(BlockId(0)), BlockId(0))]);
    let mut walk = Walk { rules, held: [false; Register::COUNT], faults: Vec::new() };
    // A block's last walk starts from all that can reach it, so that walk's faults are the real ones.
    let mut faults = BTreeMap::new();
    while let Some((_, block)) = pending.pop_first() {
        let mut flight = entries[block.index()].clone().unwrap_or_default();
        walk.through(graph, block, &mut flight);
        faults.insert(block, std::mem::take(&mut walk.faults));
        for &next in &graph[block].successors {
            let onward = along_edge(rules, graph, &flight, block, next);
            let has_changed = match &mut entries[next.index()] {
                Some(known) => known.merge(&onward),
                unreached => unreached.replace(onward).is_none(),
            };
            pending.extend(has_changed.then(|| (graph.rank(next), next)));
        }
    }
    // One wait mends all faults of one cause, if it stands before the first of them that a wave comes to.
    let mut faults: Vec<_> = faults.into_values().flatten().collect();
    faults.sort_by_key(|fault| (Some(fault.at) <= fault.cause(), fault.at));
    let mut reported = BTreeSet::new();
    faults.retain(|fault| fault.cause().is_none_or(|cause| reported.insert((fault.code(), cause))));
    faults
}

fn along_edge(rules: &Rules, graph: &Graph, flight: &Flight, from: BlockId, to: BlockId) -> Flight {
    let last = &rules.kernel[graph[from].last()];
    let is_next = to.0 == from.0 + 1;
    if matches!(last.flow, Flow::Call(_)) && is_next {
        return Flight::unseen();
    }
    let mut onward = flight.clone();
    let goes_either_way = last.flow == Flow::Jump(graph[to].first()) && is_next;
    if let Some(guard) = last.guard.filter(|guard| !goes_either_way && !guard.is_lane_mask && last.flow != Flow::Next) {
        onward.learn(Guard { negated: guard.negated != is_next, ..guard });
    }
    onward
}

struct Walk<'a> {
    rules: &'a Rules<'a>,
    /// Spares most instructions a search: no register outside these is held.
    held: [bool; Register::COUNT],
    faults: Vec<Fault>,
}

impl Walk<'_> {
    fn through(&mut self, graph: &Graph, block: BlockId, flight: &mut Flight) {
        let (rules, kernel) = (self.rules, self.rules.kernel);
        self.refresh(flight);
        let has_controls = kernel[InstructionId(0)].control.is_some();
        for id in graph[block].ids() {
            let instruction = &kernel[id];
            if instruction.class == Class::Unknown || has_controls && instruction.control.is_none() {
                *flight = Flight::unseen();
                continue;
            }
            let mut touches_held = false;
            if !flight.pending.is_empty() {
                let mut look = |register| touches_held |= self.held[register];
                instruction.operands().for_each(|operand| operand.dense().for_each(&mut look));
            }
            if !touches_held && rules.is_plain(instruction) {
                continue;
            }
            let in_flight = flight.pending.len();
            for wait in rules.waits(instruction) {
                self.judge(flight, wait, id, graph[block].last());
                flight.wait(wait);
            }
            if flight.pending.len() < in_flight {
                self.refresh(flight);
            }
            if touches_held {
                self.find_collision(flight, id);
            }
            if instruction.class == Class::Barrier && instruction.control.is_none() {
                self.find_unfinished_store(flight, id);
            }
            if flight.issue(rules, id) {
                flight.mark_held(kernel, flight.pending.len().saturating_sub(2), &mut self.held);
            }
        }
    }

    fn refresh(&mut self, flight: &Flight) {
        self.held.fill(false);
        flight.mark_held(self.rules.kernel, 0, &mut self.held);
    }

    fn find_collision(&mut self, flight: &Flight, at: InstructionId) {
        let kernel = self.rules.kernel;
        let mut collisions =
            flight.pending.iter().rev().filter_map(|it| Some((it, self.rules.collision(it, &kernel[at])?)));
        let Some((pending, (register, is_read))) = collisions.next() else { return };
        let (cause, release, remedy) = (pending.id, pending.release, pending.loosest_wait());
        let is_twin = |it: &Fault| it.cause() == Some(cause) && (it.at > cause) == (at > cause);
        if !self.faults.iter().rev().take(REACH).any(is_twin) {
            self.faults.push(Fault { at, kind: Kind::MissingWait { cause, release, register, is_read, remedy } });
        }
    }

    fn find_unfinished_store(&mut self, flight: &Flight, at: InstructionId) {
        if let Some(store) = flight.pending.iter().rfind(|it| self.rules.kernel[it.id].class == Class::SharedStore) {
            self.faults
                .push(Fault { at, kind: Kind::UnfinishedStore { cause: store.id, remedy: store.loosest_wait() } });
        }
    }

    fn judge(&mut self, flight: &Flight, wait: Wait, at: InstructionId, last: InstructionId) {
        if flight.is_idle(wait) {
            self.faults.push(Fault { at, kind: Kind::IdleWait(wait) });
        } else if self.rules.kernel[at].class == Class::Wait {
            self.faults.extend(self.too_strict(flight, wait, at, last));
        }
    }

    /// A wait is for the first instruction after it that touches a register in flight. Where anything else could be
    /// its purpose, such as ordering memory, it is left alone.
    fn too_strict(&self, flight: &Flight, wait: Wait, at: InstructionId, last: InstructionId) -> Option<Fault> {
        let kernel = self.rules.kernel;
        let covered = || {
            flight
                .pending
                .iter()
                .filter_map(|it| Some((it, it.needs(wait.counter).filter(|&own| own >= wait.at_most)?)))
        };
        let is_plain_load =
            |it: &Pending| it.is_in_order() && (it.holds_registers(kernel) || it.release == Release::SourcesRead);
        // An access that counts on two counters can return by either way, and so overtake.
        let may_overtake = |it: &Pending| kernel[it.id].control.is_none() && kernel[it.id].signals.len() > 1;
        if flight.pending.iter().any(may_overtake) {
            return None;
        }
        if covered().nth(1).is_none() || !covered().all(|(it, _)| is_plain_load(it)) {
            return None;
        }
        let after = (at.0 + 1..=last.0).map(InstructionId).take(REACH);
        let after = after.take_while(|&id| self.rules.waits(&kernel[id]).all(|later| later.counter != wait.counter));
        let needed = |id: InstructionId| {
            covered().filter(|(it, _)| self.rules.collision(it, &kernel[id]).is_some()).map(|it| it.1).min()
        };
        let orders_memory = |id: &InstructionId| {
            matches!(kernel[*id].class, Class::Barrier | Class::Branch)
                || kernel[*id].class.is_memory()
                || kernel[*id].effect == warpwave_ir::Effect::Fence
        };
        let mut uses = after.take_while(|id| !orders_memory(id)).filter_map(|id| Some((id, needed(id)?)));
        let (first, enough) = uses.next().filter(|(_, enough)| *enough > wait.at_most)?;
        let later = uses.find(|(_, own)| *own < enough);
        Some(Fault { at, kind: Kind::StrictWait { wait, first, enough, later } })
    }
}
