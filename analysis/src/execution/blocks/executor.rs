//! Runs any block of one launch on request.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{Instruction, InstructionId, Kernel, Space};
use warpwave_models::Model;

use super::loop_run::{self, LoopPlan, Regularity};
use super::recorder::{self, Common, Recorder};
use super::shapes::{Shape, Shapes};
use super::trace::{BlockTrace, Fault, Guess};
use crate::execution::launch::Launch;
use crate::execution::rehearsal::{CopySize, Hitch, Rehearsal, rehearse};
use crate::execution::workgroup::BlockRun;
use crate::index::LoopId;
use crate::passes::ControlFlow;

/// A sample of a loop has about so many steps, in 4 to 16 trips.
const SAMPLE_STEPS: usize = 128;
/// Those of a long sample, in all the waves of a block.
const LONG_SAMPLE_STEPS: usize = 64_000;

pub(crate) struct Executor<'a> {
    common: Common<'a>,
    /// Whether blocks and trips are sampled. If not, all of them run.
    pub samples: bool,
    spent: Cell<usize>,
    /// `None` until it has been tried.
    follows_spills: Cell<Option<bool>>,
}

impl<'a> Executor<'a> {
    pub const MOST_STEPS: usize = recorder::MOST_STEPS;
    pub const MOST_TRIPS: u64 = loop_run::MOST_TRIPS;

    /// `given_trips` are for loops whose exits depend on data.
    pub fn new(
        (kernel, flow): (&'a Kernel, &'a ControlFlow),
        model: &'a Model,
        launch: &'a Launch,
        given_trips: BTreeMap<LoopId, u32>,
        samples: bool,
    ) -> Self {
        let waves = launch.block.map_or(1, |block| block.threads().div_ceil(kernel.wave_size));
        let long_steps = LONG_SAMPLE_STEPS / waves.max(4) as usize;
        let plan = |own: LoopId| {
            let steps: usize = flow.forest[own].blocks.iter().map(|&block| flow.graph[block].ids().count()).sum();
            let has_inner_loops = !flow.forest[own].children.is_empty();
            let is_deep = flow.forest[own]
                .children
                .iter()
                .any(|&inner| flow.forest[inner].children.iter().any(|&it| !flow.forest[it].children.is_empty()));
            let trips = match () {
                _ if is_deep => 2,
                _ if has_inner_loops => 4,
                _ => (SAMPLE_STEPS / steps).next_power_of_two().clamp(4, 16),
            };
            let regularity = if flow.forest[own].is_too_deep() { Regularity::Erratic } else { Regularity::Even };
            let plan = LoopPlan { sample_trips: samples.then_some(trips), has_inner_loops, long_steps, regularity };
            (Cell::new(plan), OnceCell::new())
        };
        let common = Common {
            kernel,
            flow,
            model,
            launch,
            copies: BTreeMap::new(),
            awaited: RefCell::new(None),
            given_trips,
            plans: flow.forest.ids().map(plan).collect(),
            shapes: RefCell::new(Shapes::new(model)),
            shared_reach: Cell::new(None),
            steps: Cell::new(0),
            fault: Cell::new(None),
        };
        Self { common, samples, spent: Cell::new(0), follows_spills: Cell::new(None) }
    }

    pub fn kernel(&self) -> &'a Kernel {
        self.common.kernel
    }

    pub fn is_in_a_loop(&self, id: InstructionId) -> bool {
        self.common.flow.forest.innermost(self.common.flow.graph.block_of(id)).is_some()
    }

    pub fn shapes(&self) -> Ref<'_, Vec<Shape>> {
        Ref::map(self.common.shapes.borrow(), |shapes| &shapes.all)
    }

    /// The bytes of shared memory that the blocks so far need at least, and the store that shows it.
    pub fn shared_reach(&self) -> Option<(u32, InstructionId)> {
        self.common.shared_reach.get()
    }

    /// The steps that it has run so far.
    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    pub fn block(&self, block: [u32; 3]) -> Result<BlockTrace, Fault> {
        let trace = self.record(block)?;
        let is_worth_a_try = self.follows_spills.get().is_none()
            && self.common.launch.grid.is_some()
            && !trace.guesses.is_empty()
            && self.kernel().code.iter().any(is_spill);
        Ok(is_worth_a_try.then(|| self.record_with_spills(block, trace.guesses.len())).flatten().unwrap_or(trace))
    }

    /// That is slow, as a loop that spills must run all its trips. So it is kept up only if it saves some of the guesses.
    fn record_with_spills(&self, block: [u32; 3], guesses: usize) -> Option<BlockTrace> {
        let Common { kernel, flow, plans, .. } = &self.common;
        let before = Vec::from_iter(plans.iter().map(|(plan, _)| plan.get()));
        let spills = kernel.ids().filter(|&id| is_spill(&kernel[id]));
        for own in spills.flat_map(|id| flow.loops_around(flow.graph.block_of(id))) {
            plans[own].0.update(|plan| LoopPlan { regularity: plan.regularity.max(Regularity::Erratic), ..plan });
        }
        self.follows_spills.set(Some(true));
        let trace = self.record(block).ok().filter(|trace| trace.guesses.len() < guesses);
        if trace.is_none() {
            self.follows_spills.set(Some(false));
            plans.iter().zip(before).for_each(|((plan, _), before)| plan.set(before));
        }
        trace
    }

    fn record(&self, block: [u32; 3]) -> Result<BlockTrace, Fault> {
        self.until_predicted(block, |run| {
            let mut recorders = Vec::from_iter(run.waves().map(|wave| Recorder::new(&self.common, wave)));
            run.all(&mut recorders);
            recorders.iter_mut().for_each(|recorder| recorder.leave_loops(0));
            let guesses = recorders.iter_mut().flat_map(|recorder| std::mem::take(&mut recorder.guesses)).collect();
            BlockTrace { waves: recorders.into_iter().map(|recorder| recorder.trace).collect(), guesses }
        })
    }

    /// With an executor that does not sample. It stops after about so many steps.
    pub fn rehearse(&self, block: [u32; 3], most_steps: usize) -> Result<Result<Rehearsal, Hitch>, Fault> {
        self.until_predicted(block, |run| {
            let mut recorders = Vec::from_iter(run.waves().map(|wave| Recorder::new(&self.common, wave)));
            rehearse(run, &mut recorders, |_, steps| steps >= most_steps)
        })
    }

    /// For the bulk copies whose sizes only their barriers show.
    pub fn with_copies(mut self, copies: BTreeMap<InstructionId, CopySize>) -> Self {
        self.common.copies = copies;
        self
    }

    /// Runs one wave only until it has the first address of each of these instructions. It runs alone, unless the
    /// others may hand it its role.
    pub fn first_addresses(
        &self,
        block: [u32; 3],
        wave: usize,
        wanted: &BTreeSet<InstructionId>,
    ) -> Result<BTreeMap<InstructionId, u64>, Fault> {
        self.until_predicted(block, |run| {
            let mut recorders = Vec::from_iter(run.waves().map(|wave| Recorder::new(&self.common, wave)));
            self.common.awaited.replace(Some((wave as u32, wanted.clone())));
            if run.kernel.code.iter().any(Instruction::is_handshake) {
                run.all(&mut recorders);
            } else {
                let (mut interpreter, running) = run.start(wave as u32);
                running.finish(&mut interpreter, &mut recorders[wave]);
            }
            self.common.awaited.take();
            let recorder = &recorders[wave];
            let steps = recorder.trace.steps.iter().rev().filter(|step| step.address != 0 && wanted.contains(&step.id));
            // Alone, it lacks what other waves hand it.
            steps
                .filter(|step| {
                    recorder.guesses.get(&step.id).is_none_or(|&it| matches!(it, Guess::Map | Guess::SmallerTile))
                })
                .map(|step| (step.id, step.address))
                .collect()
        })
    }

    /// Starts again whenever a skip has gone wrong, with more care in that loop.
    fn until_predicted<T>(&self, block: [u32; 3], attempt: impl Fn(BlockRun) -> T) -> Result<T, Fault> {
        let Common { kernel, flow, launch, .. } = self.common;
        let follows_spills = self.follows_spills.get() == Some(true);
        let run = BlockRun { follows_spills, ..BlockRun::steered(kernel, flow, launch, block) };
        loop {
            let result = attempt(run);
            self.spent.set(self.spent.get() + self.common.steps.take());
            match self.common.fault.take() {
                None => return Ok(result),
                Some(Fault::Mispredicted(own, regularity))
                    if regularity > self.common.plans[own].0.get().regularity =>
                {
                    self.common.plans[own].0.update(|plan| LoopPlan { regularity, ..plan });
                }
                Some(fault) => return Err(fault),
            }
        }
    }
}

fn is_spill(instruction: &Instruction) -> bool {
    instruction.access.is_some_and(|access| access.is_store && access.space == Space::Local)
}
