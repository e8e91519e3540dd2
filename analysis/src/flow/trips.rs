//! Trip counts that follow from constants in the code, found by running the loop's counter.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use warpwave_ir::{Kernel, Register};

use super::loops::{Forest, LoopId};
use super::path::{KnownTrips, Paths, Trips};
use super::values::{Unknowns, Values};
use super::{BlockId, Graph};

/// A loop that has not ended after this many instructions counts as one of unknown length.
const MOST_STEPS: usize = 1_000_000;
/// Where a kernel has many inner loops, they share this many instructions, and each gets at least a few trips.
const MOST_STEPS_IN_KERNEL: usize = 8 * MOST_STEPS;
const FEWEST_TRIPS: usize = 4;

/// The trips of each wanted loop, where they are known.
pub(super) fn derive(
    kernel: &Kernel,
    graph: &Graph,
    forest: &Forest,
    paths: &Paths,
    is_wanted: impl Fn(LoopId) -> bool,
) -> KnownTrips {
    let is_counted = |&id: &LoopId| {
        is_wanted(id) && !forest[forest[id].parent.unwrap_or(id)].is_too_deep() && !forest[id].has_second_entry
    };
    let most_steps = MOST_STEPS.min(MOST_STEPS_IN_KERNEL / forest.ids().filter(is_counted).count().max(1));
    let written = written_registers(kernel, graph, forest);
    let mut runner = Runner { kernel, graph, forest, paths, written, most_steps, unknowns: Unknowns::default() };
    let mut trips = BTreeMap::new();
    let mut entries = BTreeMap::new();
    for &block in &graph.order {
        let mut values = entries.remove(&graph.rank(block)).unwrap_or_else(|| Values::unknown(&mut runner.unknowns));
        if let Some(id) = forest.headed_by(block).filter(is_counted) {
            trips.extend(runner.count(id, values.clone()).map(|count| (id, count)));
        }
        runner.run_block(block, &mut values, None);
        for &successor in graph[block].successors.iter().filter(|&&it| !graph.descends_from(block, it)) {
            runner.send(&values, successor, &mut entries);
        }
    }
    trips
}

/// For each loop.
fn written_registers(kernel: &Kernel, graph: &Graph, forest: &Forest) -> Vec<FixedBitSet> {
    let mut written: Vec<_> = forest.ids().map(|_| FixedBitSet::with_capacity(Register::COUNT)).collect();
    for (block, id) in graph.ids().filter_map(|block| Some((block, forest.innermost(block)?))) {
        let results = graph[block].instructions(kernel).iter().flat_map(|instruction| instruction.writes());
        results.for_each(|register| written[id.0].insert(register.dense()));
    }
    for (id, parent) in forest.ids().filter_map(|id| Some((id, forest[id].parent?))) {
        written[parent.0] = &written[parent.0] | &written[id.0];
    }
    written
}

/// The values on entry to the blocks that have been reached, in the graph's order.
type Entries = BTreeMap<std::cmp::Reverse<u32>, Values>;

struct Runner<'a> {
    kernel: &'a Kernel,
    graph: &'a Graph,
    forest: &'a Forest,
    paths: &'a Paths,
    written: Vec<FixedBitSet>,
    most_steps: usize,
    unknowns: Unknowns,
}

impl Runner<'_> {
    /// What any loop but `counted` writes is unknown from its header on.
    fn run_block(&mut self, block: BlockId, values: &mut Values, counted: Option<LoopId>) {
        if let Some(id) = self.forest.headed_by(block).filter(|&id| Some(id) != counted) {
            self.written[id.0].ones().for_each(|register| values.forget(register, &mut self.unknowns));
        }
        for instruction in self.graph[block].instructions(self.kernel) {
            values.execute(instruction, &mut self.unknowns);
        }
    }

    fn send(&mut self, values: &Values, to: BlockId, entries: &mut Entries) {
        entries
            .entry(self.graph.rank(to))
            .and_modify(|own| own.merge(values, &mut self.unknowns))
            .or_insert_with(|| values.clone());
    }

    fn count(&mut self, id: LoopId, mut values: Values) -> Option<Trips> {
        let (kernel, graph, counted) = (self.kernel, self.graph, &self.forest[id]);
        let length: usize = counted.blocks.iter().map(|&block| graph[block].ids().count()).sum();
        // The blocks that each trip can reach and those it can end in, with how often in a row that is so.
        let mut reach: Vec<([Vec<BlockId>; 2], u32)> = Vec::new();
        for count in 1..=(self.most_steps / length.max(16)).max(FEWEST_TRIPS) as u32 {
            let mut entries = Entries::from([(graph.rank(counted.header), values)]);
            let (mut reached, mut leaving) = (Vec::new(), Vec::new());
            for &block in &counted.blocks {
                let Some(mut values) = entries.remove(&graph.rank(block)) else { continue };
                self.run_block(block, &mut values, Some(id));
                reached.push(block);
                let guard = kernel[graph[block].last()].guard;
                let is_taken = values.holds(guard);
                let (inside, outside): (Vec<_>, Vec<_>) = graph[block]
                    .successors
                    .iter()
                    .filter(|&&it| graph.can_go(kernel, block, it, is_taken))
                    .partition(|&&it| counted.contains(graph, it));
                // A guarded exit, or a branch that ends the listing, leaves with no edge to show for it.
                if !outside.is_empty() || inside.is_empty() || is_taken.is_none() && graph[block].successors.len() < 2 {
                    leaving.push(block);
                }
                for successor in
                    inside.into_iter().filter(|&it| it == counted.header || !graph.descends_from(block, it))
                {
                    self.send(&values, successor, &mut entries);
                }
            }
            let next = entries.remove(&graph.rank(counted.header));
            if next.is_some() && !leaving.is_empty() {
                return None;
            }
            let this_trip = [reached, if next.is_some() { counted.latches.clone() } else { leaving }];
            match reach.last_mut().filter(|(known, _)| *known == this_trip) {
                Some((_, times)) => *times += 1,
                None => reach.push((this_trip, 1)),
            }
            let Some(next) = next else {
                let path = |([reached, ends], times): ([Vec<_>; 2], _)| {
                    (self.paths.best(kernel, graph, self.forest, &reached, |it| ends.contains(&it)), times)
                };
                return Some(Trips {
                    count,
                    paths: reach.into_iter().filter(|_| counted.blocks.len() > 1).map(path).collect(),
                });
            };
            values = next;
        }
        None
    }
}
