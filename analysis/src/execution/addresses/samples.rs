//! Takes one wave to the hot region and round it a few times, and keeps the addresses that it uses there.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use warpwave_findings::RegionKind;
use warpwave_ir::{InstructionId, Kernel};

use crate::execution::interpreter::{Interpreter, Visit};
use crate::execution::iteration::Body;
use crate::execution::launch::{Launch, Position};
use crate::execution::state::State;
use crate::execution::wave::{Loops, Observer, Wave, ample_steps};
use crate::passes::{BlockId, ControlFlow, Region};

/// A long region is followed for fewer iterations, down to two.
const MOST_STEPS: usize = 5000;

/// The accesses in which some lane took part, in order, each with the number of its iteration.
pub(super) type Samples = Vec<(usize, Visit)>;

pub(super) struct Sampler<'a> {
    pub kernel: &'a Kernel,
    flow: &'a ControlFlow,
    region: &'a Region,
    launch: Launch,
    is_in_region: FixedBitSet,
    /// By block: whether a wave can come from there to the region, other than round the region itself.
    is_on_the_way: Vec<bool>,
}

impl<'a> Sampler<'a> {
    pub fn new(kernel: &'a Kernel, flow: &'a ControlFlow, region: &'a Region, launch: Launch) -> Self {
        let (graph, goal) = (&flow.graph, flow.graph.block_of(region.trace[0]));
        let mut is_on_the_way = vec![false; graph.blocks.len()];
        let mut pending = Vec::from_iter(graph[goal].predecessors.iter().filter(|&&it| !graph.descends_from(it, goal)));
        while let Some(&block) = pending.pop() {
            if !std::mem::replace(&mut is_on_the_way[block.index()], true) {
                pending.extend(&graph[block].predecessors);
            }
        }
        let mut is_in_region = FixedBitSet::with_capacity(kernel.code.len());
        is_in_region.extend(region.trace.iter().map(|id| id.index()));
        Self { kernel, flow, region, launch, is_in_region, is_on_the_way }
    }

    /// There are none where the wave does not come to the region, or cannot be followed.
    pub fn samples(&self, position: Position, most_iterations: usize) -> Samples {
        let mut interpreter = Interpreter::new(self.kernel, &self.launch, Some(position));
        let mut samples = Samples::new();
        for state in self.arrivals(&mut interpreter) {
            if self.follow(&mut interpreter, state, most_iterations, &mut samples).is_none() {
                return Samples::new();
            }
        }
        samples
    }

    fn follow(
        &self,
        interpreter: &mut Interpreter,
        mut state: State,
        most_iterations: usize,
        samples: &mut Samples,
    ) -> Option<()> {
        let (trace, last_step) = (&self.region.trace, interpreter.steps + MOST_STEPS);
        let contains = |id: InstructionId| self.is_in_region[id.index()];
        let is_taken_for_loop = matches!(self.region.kind, RegionKind::Lines | RegionKind::Truncated);
        let last =
            trace.iter().rev().copied().find(|&id| is_taken_for_loop && self.kernel[id].line <= self.region.lines.1);
        let inner_loops = if self.region.repeats() { Loops::Unrolled } else { Loops::Fixpoint };
        let body = Body { flow: self.flow, start: trace[0], last, contains: &contains, inner_loops };
        for iteration in 0..most_iterations {
            let keep = |visit: Visit| {
                if self.kernel[visit.id].access.is_some() && visit.lanes != 0 && contains(visit.id) {
                    samples.push((iteration, visit));
                }
            };
            match body.iterate(interpreter, state, keep)?.next {
                Some(next) if self.region.repeats() && (iteration == 0 || interpreter.steps < last_step) => {
                    state = next
                }
                _ => break,
            }
        }
        Some(())
    }

    /// What the registers hold at the region's start: one state for each call that leads there.
    fn arrivals(&self, interpreter: &mut Interpreter) -> Vec<State> {
        // A loop with no code before it was cut out of its kernel.
        let is_launched = self.region.trace[0].0 > 0 || !self.region.repeats();
        let state = if is_launched { interpreter.entry_state() } else { interpreter.blank_state() };
        let mut way = WayToRegion { sampler: self, arrivals: BTreeMap::new() };
        let wave = Wave::new(self.flow, InstructionId(0), state, Loops::Fixpoint, ample_steps(interpreter));
        if wave.finish(interpreter, &mut way) { way.arrivals.into_values().collect() } else { Vec::new() }
    }
}

/// For each access, the low word of its first lane's address in the first of these samples.
pub(super) fn first_addresses<'s>(
    samples: impl DoubleEndedIterator<Item = &'s (usize, Visit)>,
) -> BTreeMap<InstructionId, u32> {
    samples.rev().filter_map(|(_, visit)| Some((visit.id, visit.address.as_ref()?[0].witness(0)))).collect()
}

struct WayToRegion<'a> {
    sampler: &'a Sampler<'a>,
    /// By call. The latest covers those before.
    arrivals: BTreeMap<Option<InstructionId>, State>,
}

impl Observer for WayToRegion<'_> {
    fn arrives(&mut self, id: InstructionId, call: Option<InstructionId>, state: &State) -> bool {
        let Sampler { region, flow, is_on_the_way, .. } = self.sampler;
        if id != region.trace[0] {
            return true;
        }
        self.arrivals.insert(call, state.clone());
        call.is_some() || is_on_the_way[flow.graph.block_of(id).index()]
    }

    fn leaves(&mut self, _: InstructionId, to: Option<InstructionId>, _: &State) -> bool {
        let Sampler { region, flow, is_on_the_way, .. } = self.sampler;
        let is_wanted = |block: BlockId| block == flow.graph.block_of(region.trace[0]) || is_on_the_way[block.index()];
        to.is_some_and(|to| is_wanted(flow.graph.block_of(to)))
    }
}
