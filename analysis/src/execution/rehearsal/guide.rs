//! Steers the waves of a block whose arguments are not known: each goes to its weightiest loop, and stays there.
//! Any other branch goes as the stand-ins say, on which all waves agree.

use std::cell::RefCell;
use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use warpwave_ir::{BlockShape, Command, Guard, Instruction, InstructionId, Kernel};

use super::script::{Hitch, Rehearsal};
use super::stage::{Guide, rehearse};
use crate::execution::branch::{Branch, settled};
use crate::execution::interpreter::{Outcome, Visit};
use crate::execution::launch::Launch;
use crate::execution::state::State;
use crate::execution::wave::{Entry, Observer};
use crate::execution::workgroup::BlockRun;
use crate::index::LoopId;
use crate::passes::{BlockId, ControlFlow, Region};

/// Enough for a deep ring of buffers to come round twice. Long iterations get fewer.
const ITERATIONS: usize = 36;
const AMPLE_STEPS: usize = 150_000;
const LEAST_ITERATIONS: usize = 4;
const MOST_STEPS: usize = 600_000;
/// Of a loop that has no work and shakes no hands, where its end is not known.
const MOST_IDLE_TRIPS: usize = 4;

const LATER_BLOCK: [u32; 3] = [64, 64, 0];

/// Whether it holds the hot loop; its FLOPs; its copies; its other commands.
type Weight = (bool, u64, usize, usize);

/// Follows a block until its hot region has run for a while. The work of the first may be too short, as under a causal
/// mask, so one further on is tried too.
pub(crate) fn rehearse_loop(
    kernel: &Kernel,
    flow: &ControlFlow,
    region: &Region,
    block: BlockShape,
) -> Result<Rehearsal, Hitch> {
    let launch = Launch { block: Some(block), ..Launch::default() };
    let hot = flow.forest.headed_by(flow.graph.block_of(region.trace[0])).filter(|_| region.repeats());
    let run = |block| BlockRun::steered(kernel, flow, &launch, block);
    let map = Map::new(kernel, flow, hot);
    match attempt(run([0; 3]), &map, region) {
        (first, false) => first,
        (first, true) => match attempt(run(LATER_BLOCK), &map, region) {
            (Ok(later), has_overruled) if !has_overruled || first.is_err() => Ok(later),
            _ => first,
        },
    }
}

/// With whether a branch has gone against the stand-ins.
fn attempt(run: BlockRun, map: &Map, region: &Region) -> (Result<Rehearsal, Hitch>, bool) {
    let guide = |_| Pilot { map, likely_lanes: 0, lanes: 0, trips: BTreeMap::new(), has_overruled: false };
    let mut guides = Vec::from_iter(run.waves().map(guide));
    let iterations =
        |guides: &[Pilot]| guides.iter().filter_map(|it| it.trips.get(&map.hot?)).copied().max().unwrap_or(0);
    let is_enough = |guides: &[Pilot], steps: usize| {
        iterations(guides) >= if steps < AMPLE_STEPS { ITERATIONS } else { 2 * LEAST_ITERATIONS } || steps >= MOST_STEPS
    };
    let (result, has_overruled) = (rehearse(run, &mut guides, is_enough), guides.iter().any(|it| it.has_overruled));
    let falls_short = |done: &Rehearsal| {
        let least = if done.is_whole { 1 } else { LEAST_ITERATIONS };
        let steps = done.parts.iter().flat_map(|part| &part.steps).filter(|step| !step.is_off);
        let flops: u64 = steps.map(|step| run.kernel[step.id].flops()).sum();
        let expected =
            region.instructions(run.kernel).map(Instruction::flops).sum::<u64>() * iterations(&guides).max(1) as u64;
        map.hot.is_some() && iterations(&guides) < least || 2 * flops < expected
    };
    let result = match result {
        Err(Hitch::Stuck { at, problem, is_certain }) => {
            Err(Hitch::Stuck { at, problem, is_certain: is_certain && !has_overruled })
        }
        Ok(done) if falls_short(&done) => Err(Hitch::NotReached(region.trace[0])),
        other => other,
    };
    (result, has_overruled)
}

struct Map<'a> {
    kernel: &'a Kernel,
    flow: &'a ControlFlow,
    hot: Option<LoopId>,
    /// For each loop, the most of its own and those inside it.
    weights: Vec<Weight>,
    preferences: RefCell<BTreeMap<InstructionId, Option<bool>>>,
}

impl<'a> Map<'a> {
    fn new(kernel: &'a Kernel, flow: &'a ControlFlow, hot: Option<LoopId>) -> Self {
        let mut weights: Vec<Weight> = Vec::new();
        for id in flow.forest.ids() {
            let is_own = |&&block: &&BlockId| flow.real_loops_around(flow.graph[block].first()).next() == Some(id);
            let code =
                || flow.forest[id].blocks.iter().filter(is_own).flat_map(|&it| flow.graph[it].instructions(kernel));
            let copies = code().filter(|it| matches!(it.command(), Some(Command::Copy { .. }))).count();
            let commands = code().filter(|it| it.command.is_some()).count();
            let flops = if commands > 0 { code().map(Instruction::flops).sum() } else { 0 };
            let inner = flow.forest[id].children.iter().map(|&inner| weights[inner]);
            weights.push(inner.fold((hot == Some(id), flops, copies, commands), Weight::max));
        }
        Self { kernel, flow, hot, weights, preferences: RefCell::default() }
    }

    /// Whether a branch should be taken, where that matters.
    fn preference(&self, branch: Branch) -> Option<bool> {
        *self.preferences.borrow_mut().entry(branch.at).or_insert_with(|| match exit(branch) {
            Some((own, stays)) => (self.weights[own] > self.ahead(branch, !stays, None).0).then_some(stays),
            None => {
                let within = self.flow.real_loops_around(branch.at).next();
                let [passed, taken] = [false, true].map(|is_taken| self.ahead(branch, is_taken, within));
                let is_hot = self.flow.real_loops_around(branch.at).any(|own| Some(own) == self.hot);
                let skips_work = is_hot && 2 * passed.1.min(taken.1) < passed.1.max(taken.1);
                (passed.0 != taken.0 || skips_work).then_some(if skips_work {
                    taken.1 > passed.1
                } else {
                    taken.0 > passed.0
                })
            }
        })
    }

    /// The weightiest loop that one way leads to and the FLOPs there, without going back or leaving the loop that it is `within`.
    fn ahead(&self, branch: Branch, is_taken: bool, within: Option<LoopId>) -> (Weight, u64) {
        let (flow, mut best, mut flops) = (self.flow, Weight::default(), 0);
        let mut is_seen = FixedBitSet::with_capacity(flow.graph.blocks.len());
        let mut pending = Vec::from_iter(branch.way(is_taken).map(|to| (branch.at, to)));
        while let Some((from, block)) = pending.pop() {
            let is_inside = within.is_none_or(|own| flow.forest[own].contains(&flow.graph, block));
            if is_inside && flow.place(from) < flow.place(flow.graph[block].first()) && !is_seen.put(block.index()) {
                best = best.max(flow.forest.headed_by(block).map(|own| self.weights[own]).unwrap_or_default());
                flops += flow.graph[block].instructions(self.kernel).iter().map(Instruction::flops).sum::<u64>();
                pending.extend(flow.graph[block].successors.iter().map(|&to| (flow.graph[block].last(), to)));
            }
        }
        (best, flops)
    }
}

/// The loop that just one way leaves, and whether the branch stays in it if taken.
fn exit(branch: Branch) -> Option<(LoopId, bool)> {
    let own = branch.flow.real_loops_around(branch.at).next()?;
    Some((own, branch.stays_if_taken(own)?))
}

struct Pilot<'m> {
    map: &'m Map<'m>,
    /// Of the latest visit.
    lanes: u64,
    likely_lanes: u64,
    /// How often each loop has been at its header.
    trips: BTreeMap<LoopId, usize>,
    /// A branch has gone against the stand-ins, so the waves may disagree.
    has_overruled: bool,
}

impl Guide for Pilot<'_> {}

impl Observer for Pilot<'_> {
    fn enters(&mut self, entry: Entry, _: &mut State) -> bool {
        self.map
            .flow
            .forest
            .headed_by(entry.block)
            .into_iter()
            .for_each(|own| *self.trips.entry(own).or_default() += 1);
        true
    }

    fn visits(&mut self, visit: Visit) {
        (self.lanes, self.likely_lanes) = (visit.lanes, visit.likely_lanes());
    }

    fn steers(&mut self, at: InstructionId, outcome: Outcome) -> Outcome {
        if !matches!(outcome, Outcome::Either | Outcome::EachLane { .. }) {
            return outcome;
        }
        let Map { kernel, flow, weights, .. } = self.map;
        let (branch, guard) = (Branch { kernel, flow, at }, kernel[at].guard);
        if let Some(is_taken) = branch.foregone() {
            return settled(is_taken);
        }
        let is_all = [0, self.lanes].contains(&self.likely_lanes);
        let likely = guard.and_then(Guard::with_all_lanes_active).or(is_all.then_some(self.likely_lanes != 0));
        let has_idled = |own: &LoopId| {
            weights[*own] == Weight::default() && self.trips.get(own).is_some_and(|it| it % MOST_IDLE_TRIPS == 0)
        };
        match (exit(branch), likely, self.map.preference(branch)) {
            (Some((own, stays)), ..) if has_idled(&own) => settled(!stays),
            (_, None, _) => Outcome::Splits(self.likely_lanes),
            (_, Some(likely), preferred) => {
                self.has_overruled |= preferred == Some(!likely);
                settled(preferred.unwrap_or(likely))
            }
        }
    }
}
