//! Finds what a plain scheduler can do in one go, with the same outcome as step by step.
//!
//! Steps that need no pipe concern only their own wave, and a wave that has a pipe keeps it until an older one
//! wants it.

use fixedbitset::FixedBitSet;
use warpwave_ir::Class;
use warpwave_models::Banks;

use super::Program;
use super::program::{Action, Edge};
use crate::banks::Reads;
use crate::pricing::Claim;

/// Fewer steps are quicker to issue one by one.
pub(super) const SHORTEST_RUN: u8 = 2;
pub(super) const MOST_IDLE_IN_A_ROW: usize = 32;

pub(super) fn find(program: &mut Program) {
    let turns: Vec<_> = program.actions.iter().map(|action| turn_in_pipe(program, action)).collect();
    find_runs(program, &turns);
    find_leads(program, turns.iter().flatten().fold(0, |pipes, (pipe, _)| pipes | 1 << pipe));
}

fn find_runs(Program { ops, edges, actions, priced, .. }: &mut Program, turns: &[Option<(usize, u32)>]) {
    let is_idle = |it: &Action| it.claims.is_empty() && !it.step.reads_banks && it.step.class != Class::Barrier;
    let (length, mut is_awaited) = (ops.len(), FixedBitSet::with_capacity(ops.len()));
    for (consumer, op) in ops.iter().enumerate() {
        let producer = |edge: &Edge| (consumer + length - edge.distance as usize % length) % length;
        op.edges(edges).for_each(|edge| is_awaited.insert(producer(edge)));
    }
    let mut next = None;
    // The last step is always announced, since it ends an iteration.
    for (index, op) in ops.iter_mut().enumerate().rev().skip(1) {
        let kind = priced.steps.kind_of(index);
        let goes_on = next.filter(|(next_turn, _)| Some(*next_turn) == turns[kind] && !is_awaited[index]);
        op.run = match is_idle(&actions[kind]) && index % (MOST_IDLE_IN_A_ROW + 1) != MOST_IDLE_IN_A_ROW {
            true => 0,
            false => goes_on.map_or(0u8, |(_, run)| run).saturating_add(1),
        };
        next = turns[kind].filter(|_| !op.has_edges).map(|turn| (turn, op.run));
    }
}

/// A wave gets to its next step that can cut in no sooner than the holds and the waits on the way allow. `pipes` has a
/// bit for each pipe that runs take.
fn find_leads(Program { ops, edges, actions, priced, model, .. }: &mut Program, pipes: u64) {
    let can_cut_in = |it: &Action| {
        it.step.reads_banks
            || it.step.class == Class::Barrier
            || it.claims.iter().any(|it| pipes >> it.resource & 1 == 1)
    };
    let kinds: Vec<_> = actions.iter().map(can_cut_in).collect();
    let cuts_in = |step: usize| kinds[priced.steps.kind_of(step)];
    let plus = |lead: u8, cycles: u32| lead.saturating_add(cycles.try_into().unwrap_or(u8::MAX));
    let fastest_memory = model.memory.at(model.memory.fastest_and_slowest().0);
    // The steps from here up to the current one keep out of the way.
    let (mut clear_from, mut lead) = (ops.len(), 0);
    for step in (0..ops.len()).rev() {
        lead = if cuts_in(step) { 0 } else { plus(lead, priced.steps[step].hold).max(ops[step].lead) };
        ops[step].lead = lead;
        if !ops[step].has_edges {
            continue;
        }
        if clear_from > step {
            clear_from = (0..step).rfind(|&earlier| cuts_in(earlier)).map_or(0, |last| last + 1);
        }
        for edge in ops[step].edges(edges).filter(|edge| !edge.stalls_in_pipe) {
            if let Some(producer) = step.checked_sub(edge.distance as usize).filter(|&it| it >= clear_from) {
                let delay = edge.delay + if edge.goes_to_memory { fastest_memory } else { 0 };
                ops[producer].lead = plus(lead, delay).max(ops[producer].lead);
            }
        }
    }
}

/// The pipe and the cycles of a multiply-add that can be a part of a run.
fn turn_in_pipe(program: &Program, Action { step, claims, .. }: &Action) -> Option<(usize, u32)> {
    let &&[Claim { resource, cycles, waits: true }] = claims else { return None };
    let fills_turns = cycles == step.hold && cycles > 0 && cycles.is_multiple_of(program.model.issue.turn.get());
    // No other wave may come between at the register banks.
    let keeps_off = |other: &Action| {
        !other.step.reads_banks || other.claims.iter().any(|claim| claim.resource == resource && claim.waits)
    };
    let suits = |banks: &Banks| {
        let is_simple = matches!(program.reads, Some(Reads::Planned(_))) && banks.collectors.is_none() && cycles == 1;
        is_simple && step.reads_banks && program.actions.iter().all(keeps_off)
    };
    let is_steady = step.is_main && step.class != Class::Barrier && program.priced.resources[resource].queue == 0;
    (is_steady && fills_turns && program.model.banks.as_ref().is_none_or(suits)).then_some((resource, cycles))
}
