//! Trip counts that follow from constants in the code, found by running the loop's counter.

use std::collections::BTreeMap;

use warpwave_ir::{Flow, Kernel};

use super::loops::{Forest, LoopId};
use super::values::{Unknowns, Values};
use super::{BlockId, Graph};

/// A loop that has not ended after this many instructions counts as one of unknown length.
const MOST_STEPS: usize = 1_000_000;

/// How often the header of each wanted loop runs, where that is known.
pub(super) fn derive(
    kernel: &Kernel,
    graph: &Graph,
    forest: &Forest,
    is_wanted: impl Fn(LoopId) -> bool,
) -> BTreeMap<LoopId, u32> {
    let mut runner = Runner { kernel, graph, forest, unknowns: Unknowns::default() };
    let mut trips = BTreeMap::new();
    let mut entries = BTreeMap::new();
    for &block in &graph.order {
        let mut values = entries.remove(&graph.rank(block)).unwrap_or_else(|| Values::unknown(&mut runner.unknowns));
        if let Some(id) = forest.headed_by(block).filter(|&id| is_wanted(id) && !forest[id].has_second_entry) {
            trips.extend(runner.count(id, values.clone()).map(|count| (id, count)));
        }
        runner.run_block(block, &mut values, None);
        for &successor in graph[block].successors.iter().filter(|&&it| !graph.descends_from(block, it)) {
            runner.send(&values, successor, &mut entries);
        }
    }
    trips
}

/// The values on entry to the blocks that have been reached, in the graph's order.
type Entries = BTreeMap<std::cmp::Reverse<u32>, Values>;

struct Runner<'a> {
    kernel: &'a Kernel,
    graph: &'a Graph,
    forest: &'a Forest,
    unknowns: Unknowns,
}

impl Runner<'_> {
    /// What any loop but `counted` writes is unknown from its header on.
    fn run_block(&mut self, block: BlockId, values: &mut Values, counted: Option<LoopId>) {
        if let Some(id) = self.forest.headed_by(block).filter(|&id| Some(id) != counted) {
            let instructions = self.forest[id].blocks.iter().flat_map(|&own| self.graph[own].instructions(self.kernel));
            instructions.flat_map(|it| self.kernel.writes_of(it)).for_each(|it| values.forget(it, &mut self.unknowns));
        }
        for instruction in self.graph[block].instructions(self.kernel) {
            values.execute(self.kernel, instruction, &mut self.unknowns);
        }
    }

    fn send(&mut self, values: &Values, to: BlockId, entries: &mut Entries) {
        entries
            .entry(self.graph.rank(to))
            .and_modify(|own| own.merge(values, &mut self.unknowns))
            .or_insert_with(|| values.clone());
    }

    fn count(&mut self, id: LoopId, mut values: Values) -> Option<u32> {
        let (graph, counted) = (self.graph, &self.forest[id]);
        let length: usize = counted.blocks.iter().map(|&block| graph[block].ids().count()).sum();
        for trip in 1..=MOST_STEPS / length.max(16) {
            let mut entries = Entries::from([(graph.rank(counted.header), values)]);
            let mut may_leave = false;
            for &block in &counted.blocks {
                let Some(mut values) = entries.remove(&graph.rank(block)) else { continue };
                self.run_block(block, &mut values, Some(id));
                let last = &self.kernel[graph[block].last()];
                let taken = values.holds(last.guard);
                let is_possible = |successor: BlockId| match (last.flow, taken) {
                    (Flow::Jump(target), Some(taken)) if graph[block].successors.len() > 1 => {
                        (graph[successor].first() == target) == taken
                    }
                    (Flow::Exit | Flow::Jump(_), Some(true)) => last.flow != Flow::Exit,
                    (Flow::Jump(target), Some(false)) => graph[successor].first() != target,
                    (Flow::Call(callee), _) => Some(graph[successor].first()) != callee,
                    _ => true,
                };
                // A branch that ends the listing has nowhere to fall, but can still leave the loop.
                may_leave |= taken.is_none() && last.guard.is_some() && graph[block].successors.len() < 2;
                for &successor in graph[block].successors.iter().filter(|&&it| is_possible(it)) {
                    if !counted.contains(graph, successor) {
                        may_leave = true;
                    } else if successor == counted.header || !graph.descends_from(block, successor) {
                        self.send(&values, successor, &mut entries);
                    }
                }
            }
            match entries.remove(&graph.rank(counted.header)) {
                None => return Some(trip as u32),
                Some(_) if may_leave => return None,
                Some(next) => values = next,
            }
        }
        None
    }
}
