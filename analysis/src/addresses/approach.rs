//! What the registers hold when a wave reaches the hot region, by whichever way it comes.

use std::collections::BTreeMap;

use warpwave_ir::{Flow, InstructionId};

use super::wave::{Split, State, Wave};
use crate::flow::{BlockId, Graph, Structure};

/// Loops on the way settle in about as many rounds as they are deep.
const MOST_ROUNDS: usize = 12;
/// Each loop on the way keeps a copy of all registers.
const MOST_LOOPS: usize = 256;

/// `None` where the start cannot be reached, or the loops on the way are too many or do not settle.
pub(super) fn state_at(wave: &mut Wave, structure: &Structure, start: InstructionId, repeats: bool) -> Option<State> {
    let graph = &structure.graph;
    let goal = graph.block_of(start);
    let leads_to_goal = blocks_before(graph, goal);
    let on_the_way = || graph.ids().filter(|block| leads_to_goal[block.index()]);
    let is_header = |&block: &BlockId| graph[block].predecessors.iter().any(|&it| graph.descends_from(it, block));
    if on_the_way().filter(is_header).count() > MOST_LOOPS || on_the_way().any(|it| structure.is_in_too_deep_loop(it)) {
        return None;
    }
    // What the loops' back edges have brought so far.
    let mut from_latches: BTreeMap<BlockId, State> = BTreeMap::new();
    for _ in 0..MOST_ROUNDS {
        // A loop with no code before it was cut out of its kernel.
        let mut waiting = BTreeMap::from([(BlockId(0), wave.at_entry(start.0 > 0 || !repeats))]);
        let (mut arrival, mut has_changed) = (None, false);
        for &block in &graph.order {
            let Some(mut state) = waiting.remove(&block) else { continue };
            wave.join_other_paths();
            let arrive = |wave: &mut Wave, mut state: State| {
                graph[block].ids().take_while(|&id| id < start).for_each(|id| wave.execute(&mut state, id));
                Some(state)
            };
            if !leads_to_goal[block.index()] {
                arrival = if block == goal { arrive(wave, state) } else { arrival };
                continue;
            } else if block == goal {
                arrival = arrive(wave, state.clone());
            }
            wave.join_other_paths();
            if is_header(&block) {
                let settled = from_latches.entry(block).or_insert_with(|| state.clone());
                settled.merge(&state, true);
                state = State { splits: state.splits, ..settled.clone() };
            }
            graph[block].ids().for_each(|id| wave.execute(&mut state, id));
            let successors = graph[block].successors.iter().filter(|&&it| leads_to_goal[it.index()] || it == goal);
            for (&next, state) in successors.clone().zip(std::iter::repeat_n(state, successors.count())) {
                let onward = along_edge(wave, structure, state, block, next);
                match (graph.descends_from(block, next), from_latches.get_mut(&next)) {
                    (true, Some(settled)) => {
                        has_changed |= settled.merge(&State { splits: Vec::new(), ..onward }, true)
                    }
                    (true, None) => {}
                    (false, _) => {
                        _ = waiting.entry(next).and_modify(|own| _ = own.merge(&onward, false)).or_insert(onward)
                    }
                }
            }
        }
        if !has_changed {
            return arrival;
        }
    }
    None
}

/// The blocks from which a wave can enter `goal` other than by its own back edges.
fn blocks_before(graph: &Graph, goal: BlockId) -> Vec<bool> {
    let mut is_before = vec![false; graph.blocks.len()];
    let mut pending: Vec<_> = graph[goal].predecessors.iter().filter(|&&it| !graph.descends_from(it, goal)).collect();
    while let Some(&block) = pending.pop() {
        if !std::mem::replace(&mut is_before[block.index()], true) {
            pending.extend(&graph[block].predecessors);
        }
    }
    is_before
}

pub(super) fn along_edge(
    wave: &mut Wave,
    structure: &Structure,
    mut state: State,
    from: BlockId,
    to: BlockId,
) -> State {
    let (kernel, graph) = (wave.kernel, &structure.graph);
    let at = graph[from].last();
    match (kernel[at].flow, kernel[at].guard) {
        (Flow::Call(Some(callee)), _) if to.0 == from.0 + 1 => {
            let body = kernel.between(callee, InstructionId(kernel.code.len() as u32));
            let length = body.iter().take_while(|it| it.flow != Flow::Return || it.guard.is_some()).count();
            wave.forget_written(&mut state, callee, InstructionId(callee.0 + length as u32));
        }
        (Flow::Jump(target), Some(guard)) => {
            let is_taken = graph[to].first() == target;
            let condition = wave.condition(&state, warpwave_ir::Guard { negated: guard.negated == is_taken, ..guard });
            if condition.is_uniform() || !guard.is_lane_mask && kernel.vocabulary.lane_mask.is_some() {
                return state;
            }
            match structure.loop_left(from, to) {
                // Lanes leave after different numbers of trips.
                Some(blocks) => {
                    blocks.iter().for_each(|&it| wave.forget_written(&mut state, graph[it].first(), graph[it].last()))
                }
                None if guard.is_lane_mask => {}
                None => {
                    state.split(Split { at, is_taken: Some(is_taken), lanes: wave.lanes_where(condition), saved: None })
                }
            }
        }
        _ => {}
    }
    state
}
