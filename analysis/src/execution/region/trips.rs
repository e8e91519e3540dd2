//! Finds the trip counts that follow from constants in the code, by running each loop as any wave would.

use std::collections::BTreeMap;

use warpwave_ir::{InstructionId, Kernel};

use super::path::{KnownTrips, Paths, Trips};
use crate::execution::interpreter::{Interpreter, Visit};
use crate::execution::iteration::Body;
use crate::execution::launch::Launch;
use crate::execution::state::State;
use crate::execution::wave::{Loops, Observer, Wave, ample_steps};
use crate::index::LoopId;
use crate::passes::{BlockId, ControlFlow};

/// A loop that has not ended after this many instructions counts as one of unknown length.
const MOST_STEPS: usize = 1_000_000;
/// Where a kernel has many inner loops, they share this many instructions, and each gets at least a few trips.
const MOST_STEPS_IN_KERNEL: usize = 4 * MOST_STEPS;
const FEWEST_TRIPS: u32 = 4;

/// The trips of each wanted loop, where they are known.
pub(super) fn derive(
    kernel: &Kernel,
    flow: &ControlFlow,
    paths: &Paths,
    is_wanted: impl Fn(LoopId) -> bool,
) -> KnownTrips {
    let ControlFlow { graph, forest, .. } = flow;
    let is_counted = |&id: &LoopId| {
        is_wanted(id) && !forest[forest[id].parent.unwrap_or(id)].is_too_deep() && !forest[id].has_second_entry
    };
    let counted = Vec::from_iter(forest.ids().filter(is_counted).map(|id| (graph[forest[id].header].first(), id)));
    let launch = Launch::default();
    let mut interpreter = Interpreter::new(kernel, &launch, None);
    let mut entries = Entries(counted.iter().map(|(header, _)| (*header, BTreeMap::new())).collect());
    let wave = Wave::new(flow, InstructionId(0), interpreter.blank_state(), Loops::Fixpoint, ample_steps(&interpreter));
    if counted.is_empty() || !wave.finish(&mut interpreter, &mut entries) {
        return KnownTrips::new();
    }
    let most_steps = MOST_STEPS.min(MOST_STEPS_IN_KERNEL / entries.0.values().map(BTreeMap::len).sum::<usize>().max(1));
    let trips_of = |(header, id)| {
        let mut by_call = entries
            .0
            .remove(&header)?
            .into_values()
            .map(|state| count(&mut interpreter, flow, paths, id, state, most_steps));
        let first = by_call.next()??;
        by_call.all(|other| other.as_ref() == Some(&first)).then_some((id, first))
    };
    counted.into_iter().filter_map(trips_of).collect()
}

/// For each header, and each call that leads to it: the latest state to enter it, which covers those before.
struct Entries(BTreeMap<InstructionId, BTreeMap<Option<InstructionId>, State>>);

impl Observer for Entries {
    fn arrives(&mut self, id: InstructionId, call: Option<InstructionId>, state: &State) -> bool {
        self.0.get_mut(&id).map(|by_call| by_call.insert(call, state.clone()));
        true
    }
}

fn count(
    interpreter: &mut Interpreter,
    flow: &ControlFlow,
    paths: &Paths,
    id: LoopId,
    mut state: State,
    most_steps: usize,
) -> Option<Trips> {
    let (graph, own, last_step) = (&flow.graph, &flow.forest[id], interpreter.steps + most_steps);
    let contains = |at| own.contains(graph, graph.block_of(at));
    let body =
        Body { flow, start: graph[own.header].first(), last: None, contains: &contains, inner_loops: Loops::Fixpoint };
    let kernel = interpreter.kernel;
    // The blocks that each trip can reach and those it can end in, with how often in a row that is so.
    let mut reach: Vec<([Vec<BlockId>; 2], u32)> = Vec::new();
    for count in 1.. {
        let mut reached = Vec::new();
        let note = |Visit { id, .. }| {
            if reached.last().is_none_or(|&block: &BlockId| !(graph[block].first()..=graph[block].last()).contains(&id))
            {
                reached.push(graph.block_of(id));
            }
        };
        let iteration = body.iterate(interpreter, state, note)?;
        if iteration.next.is_some()
            && (!iteration.exits.is_empty() || count >= FEWEST_TRIPS && interpreter.steps > last_step)
        {
            break;
        }
        reached.retain(|&block| own.contains(graph, block));
        reached.sort_by_key(|&block| graph.rank(block));
        reached.dedup();
        let exits = iteration.exits.iter().map(|&exit| graph.block_of(exit)).collect();
        let this_trip = [reached, if iteration.next.is_some() { own.latches.clone() } else { exits }];
        match reach.last_mut().filter(|(known, _)| *known == this_trip) {
            Some((_, times)) => *times += 1,
            None => reach.push((this_trip, 1)),
        }
        let Some(next) = iteration.next else {
            let path = |([reached, ends], times): ([Vec<_>; 2], _)| {
                (paths.best(kernel, graph, &flow.forest, &reached, |it| ends.contains(&it)), times)
            };
            return Some(Trips {
                count,
                paths: reach.into_iter().filter(|_| own.blocks.len() > 1).map(path).collect(),
            });
        };
        state = next;
    }
    None
}
