//! The hot region as steps, each with what it costs on the model.

mod pricer;

use std::ops::{Index, Range};
use std::rc::Rc;

use pricer::Pricer;
use warpwave_findings::MemoryLevel;
use warpwave_ir::{Class, Kernel, Space};
use warpwave_models::Model;

use crate::addresses::Touches;
use crate::flow::Region;
use warpwave_findings::{Cause, WorkShare};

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

/// What one execution of an instruction costs.
#[derive(Clone)]
pub(crate) struct Step {
    pub class: Class,
    claims: Range<u32>,
    pub reads_banks: bool,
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
    /// The model has no cost for it.
    pub is_foreign: bool,
    pub has_control: bool,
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

    fn stop_issuing(&mut self) {
        (self.claims, self.interval, self.hold, self.stall) = (0..0, 0, 0, 0);
        (self.reads_banks, self.is_paired, self.yields) = (false, false, false);
    }
}

/// The steps of one iteration. However long it is, they are of a few kinds, and each kind is stored once.
#[derive(Clone, Default)]
pub(crate) struct Steps {
    pub kinds: Vec<Step>,
    counts: Vec<u32>,
    /// For each step, an index into `kinds`. Copies share it until they change it.
    pub kind_of: Rc<[u32]>,
}

impl Steps {
    pub fn len(&self) -> usize {
        self.kind_of.len()
    }

    pub fn kind_of(&self, index: usize) -> usize {
        self.kind_of[index] as usize
    }

    pub fn iter(&self) -> impl Iterator<Item = &Step> {
        self.kind_of.iter().map(|&kind| &self.kinds[kind as usize])
    }

    /// A figure for each step, worked out once for each kind.
    pub fn map<T: Copy>(&self, figure: impl FnMut(&Step) -> T) -> impl Iterator<Item = T> {
        let figures: Vec<_> = self.kinds.iter().map(figure).collect();
        self.kind_of.iter().map(move |&kind| figures[kind as usize])
    }

    /// Each kind that occurs, and how often.
    pub fn counted(&self) -> impl Iterator<Item = (&Step, u32)> {
        self.kinds.iter().zip(self.counts.iter().copied()).filter(|(_, count)| *count > 0)
    }

    fn change(&mut self, indices: impl Iterator<Item = usize>, change: impl Fn(&mut Step)) {
        let before = self.kinds.len();
        self.kinds.extend_from_within(..);
        self.kinds[before..].iter_mut().for_each(change);
        let (kind_of, before) = (Rc::make_mut(&mut self.kind_of), before as u32);
        indices.for_each(|index| kind_of[index] = kind_of[index] % before + before);
        self.count();
    }

    fn count(&mut self) {
        self.counts = vec![0; self.kinds.len()];
        self.kind_of.iter().for_each(|&kind| self.counts[kind as usize] += 1);
    }
}

impl Index<usize> for Steps {
    type Output = Step;

    fn index(&self, index: usize) -> &Step {
        &self.kinds[self.kind_of(index)]
    }
}

#[derive(Clone)]
pub(crate) struct Priced {
    pub steps: Steps,
    pub resources: Vec<Resource>,
    /// The resource that every instruction needs to issue, on chips that have one.
    pub slot: Option<usize>,
    claims: Vec<Claim>,
}

impl Priced {
    pub fn new(kernel: &Kernel, region: &Region, model: &Model, main: Option<&WorkShare>, touches: &Touches) -> Self {
        let mut pricer = Pricer::new(kernel, region, model, main);
        let kind = |(index, &id): (usize, _)| {
            let next = *region.trace.get(index + 1).unwrap_or(&region.trace[0]);
            let shared = kernel[id].access.filter(|access| access.space == Space::Shared);
            pricer.next_kind(id, next, shared.and_then(|_| touches.at(index)).map_or(0, |it| it.mean_count.into()))
        };
        pricer.priced.steps.kind_of = region.trace.iter().enumerate().map(kind).collect();
        pricer.priced.steps.count();
        pricer.priced
    }

    pub fn claims_of(&self, step: &Step) -> &[Claim] {
        &self.claims[step.claims.start as usize..step.claims.end as usize]
    }

    /// The cycles for which a step must have a resource to itself. The second half of a pair needs no issue slot.
    pub fn demand(&self, step: &Step, resource: usize) -> u32 {
        let claims = self.claims_of(step).iter().filter(|claim| claim.resource == resource && claim.waits);
        if step.is_paired && self.slot == Some(resource) { 0 } else { claims.map(|claim| claim.cycles).sum() }
    }

    /// What the main work takes in its pipes.
    pub fn main_cycles(&self) -> f64 {
        let main = self.steps.counted().filter(|(step, _)| step.is_main);
        main.map(|(step, count)| f64::from(count) * f64::from(step.interval)).sum()
    }

    /// What the main work would take at the data-sheet peak, if that is known.
    pub fn peak_cycles(&self) -> Option<f64> {
        let mut main = self.steps.counted().filter(|(step, _)| step.is_main);
        main.try_fold(0.0, |sum, (step, count)| Some(sum + f64::from(count) * step.peak_cycles?))
    }
}

/// Changes for asking "what if".
impl Priced {
    /// The steps are done within others' instructions. Their results take as long as before.
    pub fn ride_along(&mut self, indices: impl Iterator<Item = usize>) {
        self.steps.change(indices, Step::stop_issuing);
    }

    pub fn leave_out(&mut self, indices: impl Iterator<Item = usize>) {
        self.steps.change(indices, |step| {
            step.stop_issuing();
            (step.latency, step.memory, step.release) = (0, None, 0);
        });
    }

    pub fn drop_stalls(&mut self, indices: impl Iterator<Item = usize>, model: &Model) {
        self.steps.change(indices, |step| {
            step.stall = step.stall.min(model.issue.turn.get());
            step.hold = step.hold.min(step.stall.max(step.interval));
        });
    }

    pub fn forget_banks(&mut self) {
        self.steps.kinds.iter_mut().for_each(|step| step.reads_banks = false);
    }
}
