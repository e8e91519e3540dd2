//! The hot region as steps, each with what it costs on the model.

mod pricer;

use pricer::Pricer;
use std::ops::Range;

use warpwave_ir::{Class, InstructionId, Kernel, Space, Work};
use warpwave_models::{MemoryLevel, Model};

use crate::addresses::Touch;
use crate::banks::Read;
use crate::findings::{Cause, WorkShare};
use crate::flow::Region;

/// A pipe of the model, or the shadow of a matrix instruction.
#[derive(Clone)]
pub(crate) struct Resource {
    /// `None` for a shadow.
    pub name: Option<String>,
    pub queue: usize,
    shared_by: u32,
    holds_wave: bool,
    per_wave: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub resource: usize,
    pub cycles: u32,
    /// False where the instruction blocks the resource for others but does not need it.
    pub waits: bool,
}

/// One execution of an instruction.
#[derive(Clone)]
pub(crate) struct Step {
    pub id: InstructionId,
    pub class: Class,
    claims: Range<u32>,
    reads: Range<u32>,
    /// The longest time in any pipe.
    pub interval: u32,
    /// Cycles to the wave's next issue.
    pub hold: u32,
    /// The compiler's stall count, which is part of `hold`.
    pub stall: u32,
    pub hold_cause: Cause,
    /// What to blame while it waits for room in its pipes.
    pub queue_cause: Cause,
    latency: u32,
    /// Where its memory latency comes from, if it has one. `None` inside stands for the assumed level.
    memory: Option<Option<MemoryLevel>>,
    pub accumulate_latency: u32,
    pub release: u32,
    /// Does the kind of work that utilization is measured for.
    pub is_main: bool,
    /// What that work would take at the data-sheet peak.
    pub peak_cycles: Option<f64>,
    /// Can issue in the slot of the instruction before it.
    pub is_paired: bool,
    pub yields: bool,
    pub priority: Option<u8>,
}

impl Step {
    pub fn latency(&self, model: &Model, assumed: MemoryLevel) -> u32 {
        self.latency + self.memory.map_or(0, |level| model.memory.at(level.unwrap_or(assumed)))
    }

    pub fn depends_on_memory_level(&self) -> bool {
        self.memory == Some(None)
    }

    /// What to blame for time spent waiting on this instruction.
    pub fn wait_cause(&self) -> Cause {
        if self.class.is_memory() { self.queue_cause } else { Cause::Dependences }
    }
}

#[derive(Clone)]
pub(crate) struct Priced {
    pub steps: Vec<Step>,
    pub resources: Vec<Resource>,
    /// The resource that every instruction needs to issue, on chips that have one.
    pub slot: Option<usize>,
    claims: Vec<Claim>,
    reads: Vec<Read>,
}

impl Priced {
    pub fn new(
        kernel: &Kernel,
        region: &Region,
        model: &Model,
        main: Option<&WorkShare>,
        touches: &[Option<Touch>],
    ) -> Self {
        let mut pricer = Pricer::new(kernel, region, model);
        for (index, &id) in region.trace.iter().enumerate() {
            let next = *region.trace.get(index + 1).unwrap_or(&region.trace[0]);
            let is_main =
                |work: Work| main.is_some_and(|main| (main.unit, main.data_type) == (work.unit(), work.data_type));
            let is_shared = kernel[id].access.is_some_and(|access| access.space == Space::Shared);
            let bank_passes = touches[index].filter(|_| is_shared).map_or(0, |it| it.mean_count);
            pricer.add(id, next, kernel[id].work.is_some_and(is_main), bank_passes);
        }
        pricer.priced
    }

    pub fn claims_of(&self, step: &Step) -> &[Claim] {
        &self.claims[step.claims.start as usize..step.claims.end as usize]
    }

    pub fn reads_of(&self, step: &Step) -> &[Read] {
        &self.reads[step.reads.start as usize..step.reads.end as usize]
    }

    /// The cycles for which a step must have a resource to itself. The second half of a pair needs no issue slot.
    pub fn demand(&self, step: &Step, resource: usize) -> u32 {
        let claims = self.claims_of(step).iter().filter(|claim| claim.resource == resource && claim.waits);
        if step.is_paired && self.slot == Some(resource) { 0 } else { claims.map(|claim| claim.cycles).sum() }
    }

    /// What the main work would take at the data-sheet peak, if that is known.
    pub fn peak_cycles(&self) -> Option<f64> {
        self.steps.iter().filter(|step| step.is_main).try_fold(0.0, |sum, step| Some(sum + step.peak_cycles?))
    }
}

/// Changes for asking "what if".
impl Priced {
    /// The step is done within another's instruction. Its result takes as long as before.
    pub fn ride_along(&mut self, index: usize) {
        let step = &mut self.steps[index];
        (step.claims, step.reads, step.interval, step.hold, step.stall) = (0..0, 0..0, 0, 0, 0);
        (step.is_paired, step.yields) = (false, false);
    }

    pub fn leave_out(&mut self, index: usize) {
        self.ride_along(index);
        let step = &mut self.steps[index];
        (step.latency, step.memory, step.release) = (0, None, 0);
    }

    pub fn drop_stall(&mut self, index: usize, model: &Model) {
        let step = &mut self.steps[index];
        step.stall = step.stall.min(model.issue.turn.get());
        step.hold = step.hold.min(step.stall.max(step.interval));
    }

    pub fn forget_banks(&mut self) {
        self.steps.iter_mut().for_each(|step| step.reads = 0..0);
    }
}
