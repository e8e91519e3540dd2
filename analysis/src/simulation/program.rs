//! Holds a wave's trace as the simulator runs it: steps, each with what it costs and what it waits for.

use warpwave_findings::Cause;
use warpwave_ir::{Backlog, Category, Class, Kernel, Release, Signal, Wait};
use warpwave_models::Model;

use crate::index::PipeId;
use crate::passes::Region;
use crate::passes::banks::Read;
use crate::passes::dependence::{self, Dependence, Through, Use};

/// A result that is this many steps old is there.
const LONGEST_DISTANCE: usize = 4096;

#[derive(Clone)]
pub(crate) struct Program {
    pub steps: Vec<Step>,
    pub pipes: Vec<Pipe>,
    /// The pipe that every instruction needs to issue, on chips that have one.
    pub slot: Option<PipeId>,
    /// How many a wave has.
    pub counters: usize,
    /// Whether an iteration's results reach the next. If not, each is a new wave.
    pub repeats: bool,
}

/// A pipe of the model, or the shadow of a matrix instruction.
#[derive(Clone)]
pub(crate) struct Pipe {
    /// `None` for a shadow.
    pub name: Option<String>,
    /// The places in line that each SIMD has. A shared pipe has at least one.
    pub queue: usize,
    pub shared_by: u32,
    pub holds_wave: bool,
    pub per_wave: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub pipe: PipeId,
    pub cycles: u32,
    /// False where the instruction blocks the pipe for others but does not need it.
    pub waits: bool,
}

/// One execution of an instruction.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub class: Class,
    /// The issue slot comes first.
    pub claims: Vec<Claim>,
    /// Its longest time in a pipe, where all SIMDs that share the pipe take turns.
    pub interval: u32,
    /// Cycles to the wave's next issue.
    pub hold: u32,
    /// The compiler's stall count, which is part of `hold`.
    pub stall: u32,
    pub hold_cause: Cause,
    /// From its start to its result, apart from its jobs.
    pub latency: u32,
    pub accumulate_latency: u32,
    /// Until its sources have been read.
    pub release: u32,
    /// Does the kind of work that utilization is measured for.
    pub is_main: bool,
    /// What that work would take at the data-sheet peak.
    pub peak_cycles: Option<f64>,
    /// Can issue in the slot of the instruction before it.
    pub is_paired: bool,
    /// The model has no cost for it.
    pub is_foreign: bool,
    /// Its result is there at once, as if it had been issued long before.
    pub is_prefetched: bool,
    pub yields: bool,
    pub priority: Option<u8>,
    pub reads: Vec<Read>,
    pub jobs: Vec<Job>,
    pub meeting: Option<Meeting>,
    /// How often its instruction has come before, in a program that follows a script.
    pub occurrence: u32,
    /// With those that a full counter forces.
    pub waits: Vec<Wait>,
    pub signals: Vec<Signal>,
    pub inputs: Vec<Input>,
}

/// What a step asks of a barrier.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Meeting {
    /// With all the waves of its block that have not ended.
    Block,
    /// It comes to that barrier and goes on, to wait for it later.
    Signal,
    /// Whatever the script has for this step.
    Cued,
    /// The wave ends. When all of its block have, another block starts in their place.
    End,
}

/// What a step asks of an engine.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Job {
    Access(MemoryAccess),
    Transfer(Transfer),
    /// Counts the step among its wave's jobs of one kind.
    Join(Backlog),
    /// Finishes when those have.
    Close(Backlog),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct MemoryAccess {
    pub hit_latency: u32,
    pub miss_latency: u32,
    pub miss_share: f64,
    pub dram_bytes: f64,
    /// Its time in the copy engine.
    pub bulk_cycles: u32,
}

/// An access of a launch, in the mean over its executions. Each list is for L2, the last-level cache and DRAM.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub(crate) struct Transfer {
    /// A hit in L1 takes L1's latency. One in the scalar cache takes only that of its class.
    pub is_vector: bool,
    pub is_store: bool,
    /// The shares that wait for this level or a later one.
    pub waits: [f64; 3],
    pub bytes: [f64; 3],
    /// What a bulk copy moves through the unit's port.
    pub bulk_bytes: f64,
}

/// A result in a register that the hardware itself waits for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    pub distance: usize,
    /// From the producer's start.
    pub delay: u32,
    /// It also needs the producer's jobs done.
    pub needs_finish: bool,
    pub cause: Cause,
    /// The consumer issues regardless, and waits inside its pipe.
    pub stalls_in_pipe: bool,
}

impl Step {
    /// One that costs nothing and waits for nothing.
    pub fn new(class: Class) -> Self {
        Self {
            class,
            claims: Vec::new(),
            interval: 0,
            hold: 0,
            stall: 0,
            hold_cause: Cause::OtherWork,
            latency: 0,
            accumulate_latency: 0,
            release: 0,
            is_main: false,
            peak_cycles: None,
            is_paired: false,
            is_foreign: false,
            is_prefetched: false,
            yields: false,
            priority: None,
            reads: Vec::new(),
            jobs: Vec::new(),
            meeting: (class == Class::Barrier).then_some(Meeting::Block),
            occurrence: 0,
            waits: Vec::new(),
            signals: Vec::new(),
            inputs: Vec::new(),
        }
    }

    /// That of a wave which has come to its end.
    pub fn end() -> Self {
        Self { meeting: Some(Meeting::End), ..Self::new(Class::Hint) }
    }

    /// Makes it a step that only takes its turn.
    pub fn switch_off(&mut self, slot: Option<PipeId>) {
        self.claims.retain(|claim| Some(claim.pipe) == slot);
        (self.jobs, self.latency, self.release, self.interval, self.is_main) = (Vec::new(), 0, 0, 0, false);
    }

    /// What to blame while it waits for room in its pipes.
    pub fn queue_cause(&self) -> Cause {
        match self.class.category() {
            Category::SharedMemory => Cause::SharedMemory,
            Category::GlobalMemory => Cause::GlobalMemory,
            Category::ConstantMemory => Cause::ConstantMemory,
            _ => Cause::OtherWork,
        }
    }

    /// What to blame for time spent waiting on it.
    pub fn wait_cause(&self) -> Cause {
        match self.queue_cause() {
            _ if self.jobs.iter().any(|it| matches!(it, Job::Close(Backlog::Copies | Backlog::BulkStores))) => {
                Cause::GlobalMemory
            }
            Cause::OtherWork => Cause::Dependences,
            memory => memory,
        }
    }

    pub fn access(&self) -> Option<MemoryAccess> {
        self.jobs.iter().find_map(|job| if let Job::Access(access) = job { Some(*access) } else { None })
    }

    /// The mean cycles from its start until a consumer can issue.
    pub fn delay(&self, through: Through, model: &Model) -> u32 {
        let in_memory = |it: MemoryAccess| {
            (1.0 - it.miss_share) * f64::from(it.hit_latency) + it.miss_share * f64::from(it.miss_latency)
        };
        let result = self.latency + self.access().map_or(0, |access| in_memory(access).round() as u32);
        match through {
            Through::Register(_, Use::Accumulation) => self.accumulate_latency,
            Through::Register(_, Use::Condition) => result.max(model.issue.condition_latency),
            Through::Counter { release: Release::SourcesRead, .. } => self.release,
            _ => result,
        }
    }
}

impl Program {
    /// Gives each step those of its dependences through registers that the chip enforces, and that can hold it up.
    pub fn link(&mut self, kernel: &Kernel, dependences: impl IntoIterator<Item = Dependence>, model: &Model) {
        let holds = self.sums(|step| step.hold);
        let is_vector_alu = |step: &Step| matches!(step.class.category(), Category::OtherFloat | Category::Integer);
        self.steps.iter_mut().for_each(|step| step.inputs.clear());
        for dependence @ Dependence { consumer, producer, distance, through } in dependences {
            let producer = &self.steps[producer];
            // Hardware does not track loads by register, nor anything where the compiler gives stall counts.
            let is_left_to_code =
                kernel.shows_scheduling && (producer.class.is_memory() || kernel.vocabulary.has_control_codes);
            let needs_finish = !producer.jobs.is_empty() || producer.is_prefetched;
            let delay = if needs_finish { 0 } else { producer.delay(through, model) };
            let may_be_late = needs_finish || producer.claims.iter().any(|claim| self.pipes[claim.pipe].queue > 0);
            if !is_left_to_code && distance < LONGEST_DISTANCE && (may_be_late || holds(&dependence) < delay.into()) {
                let stalls_in_pipe =
                    model.issue.needs_delay_hints && is_vector_alu(producer) && is_vector_alu(&self.steps[consumer]);
                let input = Input { distance, delay, needs_finish, cause: producer.wait_cause(), stalls_in_pipe };
                self.steps[consumer].inputs.push(input);
            }
        }
    }

    /// The same for all those of a region. With control codes there are none to look for.
    pub fn link_region(&mut self, kernel: &Kernel, region: &Region, model: &Model) {
        if !(kernel.shows_scheduling && kernel.vocabulary.has_control_codes) {
            self.link(kernel, dependence::through_registers(kernel, region), model);
        }
    }

    /// Sums a figure from a dependence's producer up to, but not including, its consumer.
    pub fn sums<F: Fn(&Step) -> u32>(&self, figure: F) -> impl Fn(&Dependence) -> u64 + use<F> {
        let (mut sums, length) = (vec![0], self.steps.len());
        self.steps.iter().for_each(|step| sums.push(sums[sums.len() - 1] + u64::from(figure(step))));
        let before = move |position: usize| (position / length) as u64 * sums[length] + sums[position % length];
        move |dependence| before(dependence.producer.0 + dependence.distance) - before(dependence.producer.0)
    }

    /// The cycles for which a step must have a pipe to itself. The second half of a pair needs no issue slot.
    pub fn demand(&self, step: &Step, pipe: PipeId) -> u32 {
        let claims = step.claims.iter().filter(|claim| claim.pipe == pipe && claim.waits);
        if step.is_paired && self.slot == Some(pipe) { 0 } else { claims.map(|claim| claim.cycles).sum() }
    }

    /// What the main work takes in its pipes.
    pub fn main_cycles(&self) -> f64 {
        self.steps.iter().filter(|step| step.is_main).map(|step| f64::from(step.interval)).sum()
    }

    /// What the main work would take at the data-sheet peak, if that is known.
    pub fn peak_cycles(&self) -> Option<f64> {
        self.steps.iter().filter(|step| step.is_main).try_fold(0.0, |sum, step| Some(sum + step.peak_cycles?))
    }

    pub fn dram_bytes(&self) -> f64 {
        self.steps.iter().filter_map(Step::access).fold(0.0, |sum, access| sum + access.dram_bytes)
    }
}
