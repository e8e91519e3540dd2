//! Puts a kernel's blocks and loops together, with the order in which a wave works through them.

use warpwave_ir::{InstructionId, Kernel};

use super::graph::{BlockId, Graph};
use super::loops::Forest;
use crate::index::LoopId;

pub(crate) struct ControlFlow {
    pub graph: Graph,
    pub forest: Forest,
    /// For each block. A loop's blocks come together, after all that lead into it and before all that follow it.
    places: Vec<u32>,
    /// For each block, whether an edge goes back to it.
    is_repeated: Vec<bool>,
}

impl ControlFlow {
    pub fn new(kernel: &Kernel) -> Self {
        let graph = Graph::new(kernel);
        let forest = Forest::new(kernel, &graph);
        let places = places(&graph, &forest);
        let comes_back =
            |to: BlockId| graph[to].predecessors.iter().any(|from| places[from.index()] >= places[to.index()]);
        Self { is_repeated: graph.ids().map(comes_back).collect(), places, graph, forest }
    }

    /// Sorts instructions so that only an edge that repeats code goes backwards.
    pub fn place(&self, id: InstructionId) -> (u32, InstructionId) {
        (self.places[self.graph.block_of(id).index()], id)
    }

    pub fn is_repeated(&self, block: BlockId) -> bool {
        self.is_repeated[block.index()]
    }

    pub fn is_in_retry(&self, id: InstructionId) -> bool {
        self.forest.innermost(self.graph.block_of(id)).is_some_and(|own| self.forest[own].is_retry)
    }

    /// The loops around an instruction that are more than retries, the innermost first.
    pub fn real_loops_around(&self, id: InstructionId) -> impl Iterator<Item = LoopId> {
        self.loops_around(self.graph.block_of(id)).filter(|&own| !self.forest[own].is_retry)
    }

    /// The loops around a block, the innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.forest.innermost(block), |&inner| self.forest[inner].parent)
    }
}

fn places(graph: &Graph, forest: &Forest) -> Vec<u32> {
    // The blocks directly in each loop, where a header stands for its whole loop.
    let (mut members, mut pending) = (Vec::from_iter(forest.ids().map(|_| Vec::new())), Vec::new());
    for &block in graph.order.iter().rev() {
        match forest.headed_by(block).map_or(forest.innermost(block), |own| forest[own].parent) {
            Some(around) => members[around.0].push(block),
            None => pending.push(block),
        }
    }
    let (mut places, mut next) = (vec![u32::MAX; graph.blocks.len()], 0);
    while let Some(block) = pending.pop() {
        (places[block.index()], next) = (next, next + 1);
        pending.extend(forest.headed_by(block).into_iter().flat_map(|own| &members[own.0]));
    }
    places
}
