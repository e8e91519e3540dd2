//! Puts the code of called functions into a trace.

use std::collections::BTreeMap;

use warpwave_ir::{Flow, InstructionId, Kernel};

use super::path::{KnownTrips, Paths};
use crate::passes::{BlockId, Forest, Graph};

const DEEPEST_CALLS: usize = 16;

pub(super) struct Calls<'a> {
    kernel: &'a Kernel,
    graph: &'a Graph,
    forest: &'a Forest,
    paths: &'a Paths,
    trips: &'a KnownTrips,
    /// Instructions that may still be added to traces.
    room: usize,
    /// Each callee's own path, by its first instruction.
    bodies: BTreeMap<InstructionId, Option<Vec<InstructionId>>>,
}

/// A trace with its callees.
#[derive(Default)]
pub(super) struct Inlined {
    pub trace: Vec<InstructionId>,
    /// The first call whose code is not in it.
    pub uncounted: Option<InstructionId>,
}

impl<'a> Calls<'a> {
    pub fn new(
        kernel: &'a Kernel,
        graph: &'a Graph,
        forest: &'a Forest,
        paths: &'a Paths,
        trips: &'a KnownTrips,
        room: usize,
    ) -> Self {
        Self { kernel, graph, forest, paths, trips, room, bodies: BTreeMap::new() }
    }

    pub fn inline(&mut self, trace: &[InstructionId]) -> Inlined {
        let mut inlined = Inlined::default();
        self.add(trace, &mut Vec::new(), &mut inlined);
        inlined
    }

    /// `active` has the functions that are running, so that recursion is seen.
    fn add(&mut self, trace: &[InstructionId], active: &mut Vec<InstructionId>, inlined: &mut Inlined) {
        for &id in trace {
            inlined.trace.push(id);
            let Flow::Call(callee) = self.kernel[id].flow else { continue };
            let callee = callee.filter(|callee| active.len() < DEEPEST_CALLS && !active.contains(callee));
            match callee.and_then(|callee| Some((callee, self.take_body(callee)?))) {
                Some((callee, body)) => {
                    active.push(callee);
                    self.add(&body, active, inlined);
                    active.pop();
                }
                None => inlined.uncounted = inlined.uncounted.or(Some(id)),
            }
        }
    }

    fn take_body(&mut self, callee: InstructionId) -> Option<Vec<InstructionId>> {
        if !self.bodies.contains_key(&callee) {
            self.bodies.insert(callee, self.path_from(self.graph.block_of(callee)));
        }
        let body = self.bodies[&callee].as_ref()?;
        self.room = self.room.checked_sub(body.len())?;
        Some(body.clone())
    }

    /// `None` where the function never returns, is too long, or has a loop of unknown length.
    fn path_from(&self, entry: BlockId) -> Option<Vec<InstructionId>> {
        let Self { kernel, graph, forest, paths, trips, .. } = *self;
        let (mut blocks, mut pending) = (BTreeMap::new(), vec![entry]);
        while let Some(block) = pending.pop() {
            if graph.rank(block) >= graph.rank(entry) && blocks.insert(graph.rank(block), block).is_none() {
                pending.extend(graph[block].successors.iter().filter(|&&next| graph.can_go(kernel, block, next, None)));
            }
        }
        let returns = |block: BlockId| kernel[graph[block].last()].flow == Flow::Return;
        let path = paths.best(kernel, graph, forest, &Vec::from_iter(blocks.into_values()), returns);
        let is_counted = |(index, &block): (usize, &BlockId)| {
            forest.headed_by(block).is_none_or(|inner| index > 0 && trips.contains_key(&inner))
        };
        let is_whole = returns(*path.last()?) && path.iter().enumerate().all(is_counted);
        let is_short = || paths.length(graph, forest, &path, trips) <= self.room as u64;
        (is_whole && is_short()).then(|| paths.unroll_path(graph, forest, &path, trips))
    }
}
