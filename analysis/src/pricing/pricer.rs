//! Looks up what each instruction costs.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use warpwave_findings::MemoryLevel;
use warpwave_ir::{Category, Class, Control, Effect, Flow, Instruction, InstructionId, Kernel, Role, Space, Work};
use warpwave_models::{Cost, Model, Shadow};

use super::{Claim, Priced, Resource, Step, Steps};
use crate::flow::Region;
use warpwave_findings::{Cause, WorkShare};

/// All that a step's cost depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    class: Class,
    subclass: Option<Class>,
    work: Option<Work>,
    /// With the bytes for each lane.
    access: Option<(Space, u16)>,
    control: Option<Control>,
    idle_turns: Option<u16>,
    priority: Option<u8>,
    widest_factor: u32,
    reads_banks: bool,
    /// 0 where the addresses are not known: the class's own cost is the best case.
    bank_passes: u32,
    fetch_delay: u32,
    is_paired: bool,
}

pub(super) struct Pricer<'a> {
    kernel: &'a Kernel,
    model: &'a Model,
    main: Option<&'a WorkShare>,
    pub priced: Priced,
    known: FxHashMap<Kind, u32>,
    /// Most steps are of the kind of the one before.
    latest: Option<(Kind, u32)>,
    /// The shadows that some instruction of the region casts.
    shadows: Vec<(usize, &'a Shadow)>,
    /// The matrix pipe, if the region uses it.
    busy_matrix_pipe: Option<usize>,
    /// The share of code lines that miss the instruction cache.
    miss_rate: f64,
    missed_lines: f64,
}

impl<'a> Pricer<'a> {
    pub fn new(kernel: &'a Kernel, region: &Region, model: &'a Model, main: Option<&'a WorkShare>) -> Self {
        let pipes = model.pipes.iter().map(|(name, pipe)| Resource {
            name: Some(name.clone()),
            queue: pipe.queue.into(),
            shared_by: pipe.shared_by.map_or(1, |simds| simds.get().min(64)),
            holds_wave: pipe.holds_wave,
            per_wave: pipe.per_wave,
        });
        let mut resources: Vec<_> = pipes.collect();
        let mut shadows = Vec::new();
        let is_cast =
            |shadow: &&Shadow| region.instructions(kernel).any(|it| casts(shadow, it.work, widest_factor(it)));
        for shadow in model.matrix.shadows.iter().filter(is_cast) {
            shadows.push((resources.len(), shadow));
            resources.push(Resource { name: None, queue: 0, shared_by: 1, holds_wave: false, per_wave: true });
        }
        let matrix_pipe = model.matrix.pipe.as_ref();
        Self {
            kernel,
            model,
            main,
            priced: Priced {
                steps: Steps::default(),
                resources,
                slot: model.issue.slot.as_ref().map(|name| pipe_number(model, name)),
                claims: Vec::new(),
            },
            known: FxHashMap::default(),
            latest: None,
            shadows,
            busy_matrix_pipe: matrix_pipe
                .filter(|_| region.instructions(kernel).any(|it| it.class.is_matrix()))
                .map(|name| pipe_number(model, name)),
            miss_rate: if region.repeats() { miss_rate(kernel, region, model) } else { 0.0 },
            missed_lines: 0.0,
        }
    }

    /// The index of the next step's kind.
    pub fn next_kind(&mut self, id: InstructionId, next: InstructionId, bank_passes: u32) -> u32 {
        let (instruction, model) = (&self.kernel[id], self.model);
        let previous = self.latest.map(|(_, number)| &self.priced.steps.kinds[number as usize]);
        let kind = Kind {
            is_paired: model.issue.dual_issue && previous.is_some_and(|it| it.hold == 0 && !it.is_paired),
            class: instruction.class,
            subclass: instruction.subclass,
            work: instruction.work,
            access: instruction.access.map(|access| (access.space, access.bytes)),
            control: instruction.control,
            idle_turns: if let Effect::Idle(turns) = instruction.effect { Some(turns) } else { None },
            priority: if let Effect::Priority(priority) = instruction.effect { Some(priority) } else { None },
            widest_factor: widest_factor(instruction),
            reads_banks: model.banks.is_some() && instruction.sources.iter().any(|it| it.slot.is_some()),
            bank_passes,
            fetch_delay: self.fetch_delay(id, next),
        };
        let known = self.latest.filter(|(latest, _)| *latest == kind).map(|(_, number)| number);
        let number = known.or_else(|| self.known.get(&kind).copied()).unwrap_or_else(|| {
            let (step, number) = (self.price(kind), self.priced.steps.kinds.len() as u32);
            self.priced.steps.kinds.push(step);
            self.known.insert(kind, number);
            number
        });
        self.latest = Some((kind, number));
        number
    }

    fn price(&mut self, instruction: Kind) -> Step {
        let model = self.model;
        let turn = model.issue.turn.get();
        let cost = instruction.subclass.into_iter().chain([instruction.class]).find_map(|it| model.classes.get(&it));
        let cost = cost.unwrap_or(&model.classes[&Class::Unknown]);
        let bytes = instruction.access.map_or(0, |(_, bytes)| bytes.into());
        let peak_cycles =
            instruction.work.filter(|work| work.flops > 0).and_then(|it| Some(f64::from(it.flops) / model.peak(it)?));
        // One pass cannot do more work than the peak allows.
        let is_single_pass = instruction.class.is_matrix()
            || model.issue.single_pass_classes.contains(&instruction.class) && peak_cycles.is_none_or(|it| it <= 1.0);
        let passes = if is_single_pass { 1 } else { (self.kernel.wave_size / model.residency.wave_size).max(1) };

        let first_claim = self.priced.claims.len() as u32;
        let mut claims = std::mem::take(&mut self.priced.claims);
        claims.extend(self.priced.slot.map(|resource| Claim { resource, cycles: turn, waits: true }));
        let mut latency = cost.latency.at(bytes);
        for (name, cycles) in &cost.uses {
            let resource = pipe_number(model, name);
            let has_banks = model.shared_memory.as_ref().is_some_and(|shared| shared.pipe == *name);
            let pipe = &self.priced.resources[resource];
            let passes = if pipe.per_wave { 1 } else { passes };
            let busy = (cycles.at(bytes) * passes).max(if has_banks { instruction.bank_passes } else { 0 });
            claims.push(Claim { resource, cycles: busy.saturating_mul(pipe.shared_by), waits: true });
            latency = latency.max(cost.latency.at(bytes) + busy - cycles.at(bytes));
        }
        let matrix_cycles = instruction.class.is_matrix().then(|| self.claim_matrix(instruction, &mut claims));
        let own = &claims[first_claim as usize..];
        let interval = matrix_cycles.or(own.iter().map(|claim| claim.cycles).max()).unwrap_or(0);
        let busy =
            own.iter().filter(|claim| self.priced.resources[claim.resource].holds_wave).map(|claim| claim.cycles).max();
        self.claim_shadows(instruction, cost, interval, &mut claims);
        if let (Some(resource), Some(&cycles)) =
            (self.busy_matrix_pipe, model.matrix.delayed_by.get(&instruction.class))
        {
            claims.push(Claim { resource, cycles, waits: true });
        }
        let accumulate_latency = matrix_cycles.map_or(latency, |cycles| cycles.max(model.matrix.accumulate_latency));
        latency = matrix_cycles.map_or(latency, |cycles| accumulate_latency.max(cycles + latency));
        let release = cost.release;
        self.priced.claims = claims;

        let (stall, redirect) = (self.stall(instruction), instruction.fetch_delay);
        let is_main = |(work, main): (Work, &WorkShare)| (main.unit, main.data_type) == (work.unit(), work.data_type);
        Step {
            class: instruction.class,
            claims: first_claim..self.priced.claims.len() as u32,
            reads_banks: instruction.reads_banks,
            interval,
            hold: stall.max(busy.unwrap_or(0)) + redirect,
            stall,
            hold_cause: match instruction.class {
                Class::Barrier => Cause::Barriers,
                _ if redirect > 0 || instruction.class == Class::Branch => Cause::Branches,
                _ if stall > turn => Cause::Dependences,
                _ => Cause::OtherWork,
            },
            queue_cause: match instruction.class.category() {
                Category::SharedMemory => Cause::SharedMemory,
                Category::GlobalMemory => Cause::GlobalMemory,
                Category::ConstantMemory => Cause::ConstantMemory,
                _ => Cause::OtherWork,
            },
            latency,
            memory: (instruction.class.category() == Category::GlobalMemory)
                .then(|| instruction.access.filter(|(space, _)| *space == Space::Local).map(|_| MemoryLevel::L1)),
            accumulate_latency,
            release,
            is_main: instruction.work.zip(self.main).is_some_and(is_main),
            peak_cycles,
            is_paired: instruction.is_paired,
            is_foreign: !model.classes.contains_key(&instruction.class)
                || instruction.work.is_some_and(|work| model.peak(work).is_none()),
            has_control: instruction.control.is_some(),
            yields: instruction.control.is_some_and(|control| control.yields),
            priority: instruction.priority,
        }
    }

    /// Returns the cycles in the matrix pipe.
    fn claim_matrix(&self, instruction: Kind, claims: &mut Vec<Claim>) -> u32 {
        let matrix = &self.model.matrix;
        let shared_pipes = self
            .model
            .classes
            .get(&Class::SharedLoad)
            .into_iter()
            .flat_map(|cost| cost.uses.keys())
            .map(|name| pipe_number(self.model, name));
        let shared_pipe = shared_pipes.max_by_key(|&resource| self.priced.resources[resource].shared_by);
        if let (Some((_, bytes)), Some(rate), Some(resource)) =
            (instruction.access, matrix.shared_bytes_per_cycle, shared_pipe)
        {
            let cycles = (u32::from(bytes) * self.kernel.wave_size * self.priced.resources[resource].shared_by)
                .div_ceil(rate.get());
            claims.push(Claim { resource, cycles, waits: true });
        }
        let overhead = if instruction.class == Class::Matrix { matrix.overhead } else { 0 };
        let cycles = instruction.work.map_or(0, |work| self.model.matrix_cycles(work)).max(1) + overhead;
        claims.extend(matrix.pipe.as_ref().map(|name| Claim {
            resource: pipe_number(self.model, name),
            cycles,
            waits: true,
        }));
        cycles
    }

    fn claim_shadows(&self, instruction: Kind, cost: &Cost, interval: u32, claims: &mut Vec<Claim>) {
        for &(resource, shadow) in &self.shadows {
            let is_blocked = || {
                shadow.blocks_classes.contains(&instruction.class)
                    || shadow.blocks_pipe.as_ref().is_some_and(|it| cost.uses.contains_key(it))
            };
            if casts(shadow, instruction.work, instruction.widest_factor) {
                claims.push(Claim {
                    resource,
                    cycles: shadow.cycles + if shadow.from_end { interval } else { 0 },
                    waits: false,
                });
            } else if !instruction.class.is_matrix() && is_blocked() {
                claims.push(Claim { resource, cycles: 0, waits: true });
            }
        }
    }

    /// The cycles that the code itself puts between this issue and the wave's next.
    fn stall(&self, instruction: Kind) -> u32 {
        let issue = &self.model.issue;
        let turn = issue.turn.get();
        match (instruction.control, instruction.idle_turns) {
            // A yield bars the wave from the very next turn.
            (Some(control), _) if control.yields => u32::from(control.stall).max(2 * turn),
            (Some(control), _) => {
                match issue.stalls_without_yield.iter().find(|(written, _)| *written == control.stall) {
                    Some(&(_, cycles)) => cycles,
                    None => u32::from(control.stall).max(if issue.dual_issue { 0 } else { turn }),
                }
            }
            (None, Some(turns)) => u32::from(turns) * turn,
            (None, _) if instruction.class == Class::Hint => 0,
            (None, _) => turn,
        }
    }

    fn fetch_delay(&mut self, id: InstructionId, next: InstructionId) -> u32 {
        let (instruction, cache) = (&self.kernel[id], &self.model.instruction_cache);
        let mut misses = 0;
        if self.miss_rate > 0.0 {
            self.missed_lines += self.miss_rate * f64::from(instruction.size) / f64::from(cache.line_bytes.get());
            misses = self.missed_lines as u32;
            self.missed_lines -= f64::from(misses);
        }
        let is_taken = match instruction.flow {
            Flow::Jump(target) => target == next && (next.0 != id.0 + 1 || instruction.guard.is_none()),
            Flow::Indirect | Flow::Call(_) | Flow::Return => true,
            _ => false,
        };
        misses * cache.miss_cycles + if is_taken { self.model.issue.taken_branch } else { 0 }
    }
}

fn pipe_number(model: &Model, name: &str) -> usize {
    model.pipes.keys().position(|own| own == name).expect("a model's pipe names are checked when it is loaded")
}

fn casts(shadow: &Shadow, work: Option<Work>, widest_factor: u32) -> bool {
    let is_of_type = |work: Work| shadow.types.is_empty() || shadow.types.contains(&work.data_type);
    work.is_some_and(|work| work.matrix.is_some() && is_of_type(work)) && widest_factor >= shadow.factor_registers
}

/// In registers. 0 for all but matrix instructions.
fn widest_factor(instruction: &Instruction) -> u32 {
    if instruction.work.is_none_or(|work| work.matrix.is_none()) {
        return 0;
    }
    let factors = instruction.sources.iter().filter(|operand| operand.role == Role::Source);
    factors.filter(|operand| operand.first().file.is_per_lane()).map(|operand| operand.count()).max().unwrap_or(0)
}

/// In a set-associative cache, each line past the capacity makes one set lose all its lines on every pass.
fn miss_rate(kernel: &Kernel, region: &Region, model: &Model) -> f64 {
    let mut is_seen = FixedBitSet::with_capacity(kernel.code.len());
    let distinct = region.trace.iter().filter(|id| !is_seen.put(id.index()));
    let bytes = distinct.map(|&id| u64::from(kernel[id].size)).sum::<u64>() as f64;
    let excess = (bytes - f64::from(model.instruction_cache.bytes)).max(0.0);
    // Inner loops miss only on their first trip.
    let first_trips = is_seen.count_ones(..) as f64 / region.trace.len() as f64;
    (excess * f64::from(model.instruction_cache.ways + 1) / bytes).min(1.0) * first_trips
}
