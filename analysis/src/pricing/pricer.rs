//! Looks up what each instruction costs.

use warpwave_ir::{Category, Class, Effect, Flow, Instruction, InstructionId, Kernel, Space, Work};
use warpwave_models::{Cost, Cycles, MemoryLevel, Model, Shadow};

use crate::banks::{self};
use crate::findings::Cause;
use crate::flow::Region;

use super::{Claim, Priced, Resource, Step};

/// A class's cost, with its pipes as resource numbers.
type NumberedCost<'a> = (&'a Cost, Vec<(usize, &'a Cycles)>);

pub(super) struct Pricer<'a> {
    kernel: &'a Kernel,
    model: &'a Model,
    pub priced: Priced,
    /// By class, for those that the region has.
    costs: [Option<NumberedCost<'a>>; Class::COUNT],
    /// The shadows that some instruction of the region casts.
    shadows: Vec<(usize, &'a Shadow)>,
    /// The matrix pipe, if the region uses it.
    busy_matrix_pipe: Option<usize>,
    bank_pipe: Option<usize>,
    /// The share of code lines that miss the instruction cache.
    miss_rate: f64,
    missed_lines: f64,
    /// With its cycles at the peak. A loop has few kinds.
    latest_work: (Option<Work>, Option<f64>),
}

impl<'a> Pricer<'a> {
    pub fn new(kernel: &'a Kernel, region: &Region, model: &'a Model) -> Self {
        let pipes = model.pipes.iter().map(|(name, pipe)| Resource {
            name: Some(name.clone()),
            queue: pipe.queue.into(),
            shared_by: pipe.shared_by.map_or(1, |simds| simds.get().min(64)),
            holds_wave: pipe.holds_wave,
            per_wave: pipe.per_wave,
        });
        let mut resources: Vec<_> = pipes.collect();
        let mut shadows = Vec::new();
        for shadow in
            model.matrix.shadows.iter().filter(|it| region.trace.iter().any(|&id| casts(it, kernel, &kernel[id])))
        {
            shadows.push((resources.len(), shadow));
            resources.push(Resource { name: None, queue: 0, shared_by: 1, holds_wave: false, per_wave: true });
        }
        let numbered =
            |cost: &'a Cost| cost.uses.iter().map(|(name, cycles)| (pipe_number(model, name), cycles)).collect();
        let mut costs = [const { None }; Class::COUNT];
        for class in region.trace.iter().map(|&id| kernel[id].class) {
            costs[class as usize].get_or_insert_with(|| {
                let cost = model.classes.get(&class).unwrap_or_else(|| &model.classes[&Class::Unknown]);
                (cost, numbered(cost))
            });
        }
        let slot = model.issue.slot.as_ref().map(|name| pipe_number(model, name));
        Self {
            kernel,
            model,
            priced: Priced {
                steps: Vec::with_capacity(region.trace.len()),
                resources,
                slot,
                claims: Vec::with_capacity(2 * region.trace.len()),
                reads: Vec::new(),
            },
            costs,
            shadows,
            busy_matrix_pipe: model
                .matrix
                .pipe
                .as_ref()
                .filter(|_| region.trace.iter().any(|&id| kernel[id].class.is_matrix()))
                .map(|name| pipe_number(model, name)),
            bank_pipe: model.shared_memory.as_ref().map(|shared| pipe_number(model, &shared.pipe)),
            miss_rate: if region.repeats() { miss_rate(kernel, region, model) } else { 0.0 },
            missed_lines: 0.0,
            latest_work: (None, None),
        }
    }

    /// `bank_passes` is 0 where the addresses are not known: the class's own cost is the best case.
    pub fn add(&mut self, id: InstructionId, next: InstructionId, is_main: bool, bank_passes: u32) {
        let (instruction, model) = (&self.kernel[id], self.model);
        let turn = model.issue.turn.get();
        let (cost, uses) = self.costs[instruction.class as usize].as_ref().expect("the instruction is of the region");
        let bytes = instruction.access.map_or(0, |access| access.bytes.into());

        if let Some(work) = instruction.work.filter(|work| Some(*work) != self.latest_work.0) {
            self.latest_work =
                (Some(work), model.peak(work).filter(|_| work.flops > 0).map(|peak| f64::from(work.flops) / peak));
        }
        let peak_cycles = instruction.work.and(self.latest_work.1);
        // One pass cannot do more work than the peak allows.
        let is_single_pass = instruction.class.is_matrix()
            || model.issue.single_pass_classes.contains(&instruction.class) && peak_cycles.is_none_or(|it| it <= 1.0);
        let passes = if is_single_pass { 1 } else { (self.kernel.wave_size / model.residency.wave_size).max(1) };

        let (first_claim, first_read) = (self.priced.claims.len() as u32, self.priced.reads.len() as u32);
        let mut claims = std::mem::take(&mut self.priced.claims);
        claims.extend(self.priced.slot.map(|resource| Claim { resource, cycles: turn, waits: true }));
        let mut latency = cost.latency.at(bytes);
        for &(resource, cycles) in uses {
            let pipe = &self.priced.resources[resource];
            let passes = if pipe.per_wave { 1 } else { passes };
            let busy = (cycles.at(bytes) * passes).max(if Some(resource) == self.bank_pipe { bank_passes } else { 0 });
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
        if let Some(banks) = &model.banks {
            self.priced.reads.extend(banks::reads_of(self.kernel.operands_of(instruction), banks));
        }

        let stall = self.stall(instruction);
        let redirect = self.fetch_delay(instruction, id, next);
        self.priced.steps.push(Step {
            id,
            class: instruction.class,
            claims: first_claim..self.priced.claims.len() as u32,
            reads: first_read..self.priced.reads.len() as u32,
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
                .then(|| instruction.access.filter(|access| access.space == Space::Local).map(|_| MemoryLevel::L1)),
            accumulate_latency,
            release,
            is_main,
            peak_cycles,
            is_paired: model.issue.dual_issue
                && self.priced.steps.last().is_some_and(|last| last.hold == 0 && !last.is_paired),
            yields: instruction.control.is_some_and(|control| control.yields),
            priority: if let Effect::Priority(priority) = instruction.effect { Some(priority) } else { None },
        });
    }

    /// Returns the cycles in the matrix pipe.
    fn claim_matrix(&self, instruction: &Instruction, claims: &mut Vec<Claim>) -> u32 {
        let matrix = &self.model.matrix;
        let shared_pipes = self
            .model
            .classes
            .get(&Class::SharedLoad)
            .into_iter()
            .flat_map(|cost| cost.uses.keys())
            .map(|name| pipe_number(self.model, name));
        let shared_pipe = shared_pipes.max_by_key(|&resource| self.priced.resources[resource].shared_by);
        if let (Some(access), Some(rate), Some(resource)) =
            (instruction.access, matrix.shared_bytes_per_cycle, shared_pipe)
        {
            let cycles = (u32::from(access.bytes) * self.kernel.wave_size * self.priced.resources[resource].shared_by)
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

    fn claim_shadows(&self, instruction: &Instruction, cost: &Cost, interval: u32, claims: &mut Vec<Claim>) {
        for &(resource, shadow) in &self.shadows {
            let is_blocked = || {
                shadow.blocks_classes.contains(&instruction.class)
                    || shadow.blocks_pipe.as_ref().is_some_and(|it| cost.uses.contains_key(it))
            };
            if casts(shadow, self.kernel, instruction) {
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
    fn stall(&self, instruction: &Instruction) -> u32 {
        let issue = &self.model.issue;
        let turn = issue.turn.get();
        match (instruction.control, instruction.effect) {
            // A yield bars the wave from the very next turn.
            (Some(control), _) if control.yields => u32::from(control.stall).max(2 * turn),
            (Some(control), _) => {
                match issue.stalls_without_yield.iter().find(|(written, _)| *written == control.stall) {
                    Some(&(_, cycles)) => cycles,
                    None => u32::from(control.stall).max(if issue.dual_issue { 0 } else { turn }),
                }
            }
            (None, Effect::Idle(turns)) => u32::from(turns) * turn,
            (None, _) if instruction.class == Class::Hint => 0,
            (None, _) => turn,
        }
    }

    fn fetch_delay(&mut self, instruction: &Instruction, id: InstructionId, next: InstructionId) -> u32 {
        let cache = &self.model.instruction_cache;
        self.missed_lines += self.miss_rate * f64::from(instruction.size) / f64::from(cache.line_bytes.get());
        let misses = self.missed_lines as u32;
        self.missed_lines -= f64::from(misses);
        let is_taken = match instruction.flow {
            Flow::Jump(target) => target == next && (next.0 != id.0 + 1 || instruction.guard.is_none()),
            Flow::Indirect | Flow::Call(_) => true,
            _ => false,
        };
        misses * cache.miss_cycles + if is_taken { self.model.issue.taken_branch } else { 0 }
    }
}

fn pipe_number(model: &Model, name: &str) -> usize {
    model.pipes.keys().position(|own| own == name).expect("a model's pipe names are checked when it is loaded")
}

fn casts(shadow: &Shadow, kernel: &Kernel, instruction: &Instruction) -> bool {
    let Some(work) = instruction.work.filter(|work| work.matrix.is_some()) else { return false };
    let factors = kernel.operands_of(instruction).iter().filter(|operand| operand.role == warpwave_ir::Role::Source);
    let widest = factors.filter(|operand| operand.first().file.is_per_lane()).map(|operand| operand.count()).max();
    (shadow.types.is_empty() || shadow.types.contains(&work.data_type))
        && widest.unwrap_or(0) >= shadow.factor_registers
}

/// In a set-associative cache, each line past the capacity makes one set lose all its lines on every pass.
fn miss_rate(kernel: &Kernel, region: &Region, model: &Model) -> f64 {
    let mut distinct = region.trace.clone();
    distinct.sort_unstable();
    distinct.dedup();
    let bytes: f64 = distinct.iter().map(|&id| f64::from(kernel[id].size)).sum();
    let excess = (bytes - f64::from(model.instruction_cache.bytes)).max(0.0);
    // Inner loops miss only on their first trip.
    let first_trips = distinct.len() as f64 / region.trace.len() as f64;
    (excess * f64::from(model.instruction_cache.ways + 1) / bytes).min(1.0) * first_trips
}
