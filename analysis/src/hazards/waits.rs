//! Finds waits that are missing, idle or too strict, over the whole control-flow graph.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{Class, Code, Flow, Guard, InstructionId, Register, Release, Wait};

use super::Fault;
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
    faults.sort_by_key(|fault| (Some(fault.at) <= fault.cause, fault.at));
    let mut reported = BTreeSet::new();
    faults.retain(|fault| fault.cause.is_none_or(|cause| reported.insert((fault.code, cause))));
    faults
}

fn along_edge(rules: &Rules, graph: &Graph, flight: &Flight, from: BlockId, to: BlockId) -> Flight {
    let last = rules.kernel.at(graph[from].last());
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
        for instruction in graph[block].instructions(kernel) {
            let id = instruction.id;
            if instruction.class == Class::Unknown || has_controls && instruction.control.is_none() {
                *flight = Flight::unseen();
                continue;
            }
            let mut touches_held = false;
            if !flight.pending.is_empty() {
                let mut look = |register| touches_held |= self.held[register];
                kernel.operands_of(instruction).for_each(|operand| operand.for_each_dense(&mut look));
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
            flight.pending.iter().rev().filter_map(|it| Some((it, self.rules.collision(it, kernel.at(at))?)));
        let Some((pending, (register, is_read))) = collisions.next() else { return };
        if self
            .faults
            .iter()
            .rev()
            .take(REACH)
            .any(|it| it.cause == Some(pending.id) && (it.at > pending.id) == (at > pending.id))
        {
            return;
        }
        let message = format!(
            "{} is {} while the {} at line {} may still {} it; {}",
            (kernel.vocabulary.register_name)(register),
            if is_read { "read" } else { "overwritten" },
            kernel.mnemonic_of(kernel.at(pending.id)),
            kernel.line_of(pending.id),
            if pending.release == Release::Finished { "write" } else { "read" },
            self.remedy(pending),
        );
        self.faults.push(Fault { code: Code::MissingWait, at, cause: Some(pending.id), message });
    }

    fn find_unfinished_store(&mut self, flight: &Flight, at: InstructionId) {
        let kernel = self.rules.kernel;
        if let Some(store) = flight.pending.iter().rfind(|it| kernel[it.id].class == Class::SharedStore) {
            let message = format!(
                "the {} at line {} may not have finished at this barrier; if other waves read it next, {}",
                kernel.mnemonic_of(kernel.at(store.id)),
                kernel.line_of(store.id),
                self.remedy(store),
            );
            self.faults.push(Fault { code: Code::UnfinishedStore, at, cause: Some(store.id), message });
        }
    }

    fn remedy(&self, pending: &Pending) -> String {
        let wait = pending.loosest_wait().map(|wait| format!("wait for {} first", self.name(wait)));
        wait.unwrap_or_else(|| "it sets no scoreboard to wait on".into())
    }

    /// A scoreboard is waited on whole.
    fn name(&self, wait: Wait) -> String {
        let counter = self.rules.kernel.vocabulary.counters[usize::from(wait.counter.0)];
        if counter.capacity.is_some() { format!("{}({})", counter.name, wait.at_most) } else { counter.name.into() }
    }

    fn judge(&mut self, flight: &Flight, wait: Wait, at: InstructionId, last: InstructionId) {
        if flight.is_idle(wait) {
            let message = format!("the wait for {} waits for nothing, on any path", self.name(wait));
            self.faults.push(Fault { code: Code::IdleWait, at, cause: None, message });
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
        if covered().nth(1).is_none() || !covered().all(|(it, _)| is_plain_load(it)) {
            return None;
        }
        let after = (at.0 + 1..=last.0).map(InstructionId).take(REACH);
        let after = after.take_while(|&id| self.rules.waits(kernel.at(id)).all(|later| later.counter != wait.counter));
        let needed = |id: InstructionId| {
            covered().filter(|(it, _)| self.rules.collision(it, kernel.at(id)).is_some()).map(|it| it.1).min()
        };
        let orders_memory = |id: &InstructionId| {
            matches!(kernel[*id].class, Class::Barrier | Class::Branch)
                || kernel[*id].class.is_memory()
                || kernel[*id].effect == warpwave_ir::Effect::Fence
        };
        let mut uses = after.take_while(|id| !orders_memory(id)).filter_map(|id| Some((id, needed(id)?)));
        let (first, enough) = uses.next().filter(|(_, enough)| *enough > wait.at_most)?;
        let counter = kernel.vocabulary.counters[usize::from(wait.counter.0)].name;
        let then = match uses.find(|(_, own)| *own < enough) {
            Some((id, own)) => format!(", with {counter}({own}) before line {}", kernel.line_of(id)),
            None => ", with a later wait for the rest".into(),
        };
        let message = format!(
            "{counter}({}) is stricter than line {} needs: {counter}({enough}) would do{then}",
            wait.at_most,
            kernel.line_of(first)
        );
        Some(Fault { code: Code::StrictWait, at, cause: None, message })
    }
}
