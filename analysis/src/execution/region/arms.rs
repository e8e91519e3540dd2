//! Adds to a path the other arm of each `if` at which a wave's lanes go both ways, since the wave then runs both.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{Flow, InstructionId, Kernel};

use super::path::Paths;
use crate::passes::{BlockId, ControlFlow};

/// Of blocks: how long an arm can be, and how far on the two can meet.
const REACH: usize = 64;
/// No more arms are added to a trace of this many instructions.
const LONGEST_TRACE: usize = 1_000_000;

pub(super) struct Arms<'a> {
    pub kernel: &'a Kernel,
    pub flow: &'a ControlFlow,
    pub paths: &'a Paths,
    pub divergent: &'a BTreeSet<InstructionId>,
}

impl Arms<'_> {
    /// Takes a trace of whole blocks. Each arm goes in where it meets the path again.
    pub fn added_to(&self, trace: Vec<InstructionId>) -> Vec<InstructionId> {
        let graph = &self.flow.graph;
        if self.divergent.is_empty() {
            return trace;
        }
        let starts = trace.iter().map(|&id| (id, graph.block_of(id))).filter(|&(id, block)| graph[block].first() == id);
        // The next block comes last.
        let (mut ahead, mut all) = (Vec::from_iter(starts.map(|(_, block)| block).rev()), Vec::new());
        while let Some(block) = ahead.pop() {
            all.extend(graph[block].ids());
            let near = ahead.len().saturating_sub(REACH);
            if let Some((arm, before)) = self.other_arm(block, &ahead[near..]).filter(|_| all.len() < LONGEST_TRACE) {
                ahead.splice(near + before..near + before, arm.into_iter().rev());
            }
        }
        all
    }

    /// With how many of the blocks ahead come after it. Compilers put slow paths behind calls, so those are left out.
    fn other_arm(&self, from: BlockId, ahead: &[BlockId]) -> Option<(Vec<BlockId>, usize)> {
        let (ControlFlow { graph, forest, .. }, branch) = (self.flow, self.flow.graph[from].last());
        let first = *graph[from].successors.iter().find(|other| !ahead.contains(other))?;
        if !self.divergent.contains(&branch) || !matches!(self.kernel[branch].flow, Flow::Jump(_)) {
            return None;
        }
        let is_plain = |block: BlockId| {
            let is_call = matches!(self.kernel[graph[block].last()].flow, Flow::Call(_));
            graph.rank(block) > graph.rank(from) && forest.innermost(block) == forest.innermost(from) && !is_call
        };
        let (mut blocks, mut pending) = (BTreeMap::new(), vec![first]);
        while let Some(block) = pending.pop().filter(|_| blocks.len() < REACH) {
            if is_plain(block) && !ahead.contains(&block) && blocks.insert(graph.rank(block), block).is_none() {
                pending.extend(&graph[block].successors);
            }
        }
        // An arm can also end the iteration, or the kernel, by itself.
        let meeting = |block: BlockId| {
            let successors = &graph[block].successors;
            let ends = successors.is_empty() || successors.iter().any(|&next| graph.descends_from(from, next));
            ahead.iter().rposition(|next| successors.contains(next)).map(|at| at + 1).or(ends.then_some(0))
        };
        let blocks = Some(Vec::from_iter(blocks.into_values())).filter(|all| all.first() == Some(&first))?;
        let arm = self.paths.best(self.kernel, graph, forest, &blocks, |block| meeting(block).is_some());
        let before = meeting(*arm.last()?)?;
        Some((arm, before))
    }
}
