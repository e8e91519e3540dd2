//! Finds code that runs once a loop's counter has run out, and jumps back into the loop: it handles what is left of K.

use std::collections::BTreeSet;

use warpwave_ir::{Kernel, Operator, Register, Term};

use super::graph::{BlockId, Graph};

/// Loops with more of either are taken as they are, which keeps the search linear.
const MOST_LATCHES: usize = 4;
const MOST_BLOCKS: usize = 256;

type Blocks = BTreeSet<BlockId>;

/// The latches that close such code, and so no iteration.
pub(super) fn latches(kernel: &Kernel, graph: &Graph, header: BlockId, all: &[BlockId]) -> Vec<BlockId> {
    let flops = |blocks: &Blocks| {
        blocks.iter().flat_map(|&it| graph[it].instructions(kernel)).map(|it| it.flops()).sum::<u64>()
    };
    let after = |&latch: &BlockId| {
        kernel[graph[latch].last()].guard.filter(|guard| !guard.is_lane_mask)?;
        let body = blocks_before(graph, header, &[latch])?;
        let rest = &blocks_before(graph, header, all)? - &body;
        let leads_out =
            |block: &BlockId| graph[*block].successors.iter().any(|it| !body.contains(it) && !rest.contains(it));
        // The loop has ended where its own back edge is not taken, if what follows may leave.
        let has_ended = |block| block == latch && flops(&body) > 0 && rest.iter().any(leads_out);
        let mut partings = body.iter().copied().filter(|&it| graph[it].successors.iter().any(|it| rest.contains(it)));
        let is_remainder = !rest.is_empty()
            && flops(&rest) <= flops(&body)
            && partings.all(|block| has_ended(block) || tests_counter(kernel, graph, &body, block));
        is_remainder.then(|| all.iter().copied().filter(|it| rest.contains(it)).collect())
    };
    let mut candidates = if (2..=MOST_LATCHES).contains(&all.len()) { all.to_vec() } else { Vec::new() };
    candidates.sort_by_key(|&latch| graph.rank(latch));
    candidates.iter().find_map(after).unwrap_or_default()
}

/// Those on the ways from the header to the latches.
fn blocks_before(graph: &Graph, header: BlockId, latches: &[BlockId]) -> Option<Blocks> {
    let (mut found, mut pending) = (Blocks::from([header]), latches.to_vec());
    while let Some(block) = pending.pop() {
        if graph.descends_from(block, header) && found.insert(block) {
            pending.extend(&graph[block].predecessors);
        }
        (found.len() <= MOST_BLOCKS).then_some(())?;
    }
    Some(found)
}

/// Whether a block's branch compares a register that each iteration steps.
fn tests_counter(kernel: &Kernel, graph: &Graph, body: &Blocks, block: BlockId) -> bool {
    let Some(guard) = kernel[graph[block].last()].guard else { return false };
    let code = || body.iter().flat_map(|&it| graph[it].instructions(kernel));
    let is_counter = |register: Register| {
        let mut steps = code().flat_map(|it| &it.computations).filter(|it| it.result == Some(register));
        steps.any(|it| it.operator == Operator::Add && it.terms.contains(&Term::Register(register)))
    };
    let earlier = body.range(..=block).flat_map(|&it| graph[it].instructions(kernel));
    let test = earlier.rev().find(|it| it.writes().any(|register| register == guard.register));
    let comparisons =
        test.into_iter().flat_map(|it| &it.computations).filter(|it| matches!(it.operator, Operator::Compare { .. }));
    comparisons.flat_map(|it| it.terms).filter_map(Term::register).any(is_counter)
}
