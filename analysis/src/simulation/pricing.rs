//! Looks up what each instruction of a trace costs on a model.

use fixedbitset::FixedBitSet;
use warpwave_findings::{Cause, MemoryLevel, WorkShare};
use warpwave_ir::{
    Backlog, Class, Command, Effect, Flow, Instruction, InstructionId, Kernel, Role, Signal, Space, Wait, Work,
};
use warpwave_models::{Cost, Model, Shadow, UnitMatrix};

use super::placement::Placement;
use super::program::{Claim, Job, Meeting, Pipe, Program, Step};
use crate::execution::{Touch, Touches};
use crate::index::PipeId;
use crate::passes::{Region, banks};

#[derive(Clone)]
pub(crate) struct Pricer<'a> {
    kernel: &'a Kernel,
    region: &'a Region,
    model: &'a Model,
    main: Option<&'a WorkShare>,
    pipes: Vec<Pipe>,
    /// The shadows that some instruction of the region casts.
    shadows: Vec<(PipeId, &'a Shadow)>,
    /// The matrix pipe, if the region uses it.
    busy_matrix_pipe: Option<PipeId>,
}

impl<'a> Pricer<'a> {
    /// A workgroup's waves are dealt out to so many `simds`.
    pub fn new(
        kernel: &'a Kernel,
        region: &'a Region,
        model: &'a Model,
        main: Option<&'a WorkShare>,
        simds: u32,
    ) -> Self {
        let pipes = model.pipes.iter().map(|(name, pipe)| {
            let shared_by = pipe.shared_by.map_or(1, |count| count.get().min(simds));
            let queue = usize::from(pipe.queue).max((shared_by > 1).into());
            Pipe { name: Some(name.clone()), queue, shared_by, holds_wave: pipe.holds_wave, per_wave: pipe.per_wave }
        });
        let (mut pipes, mut shadows) = (Vec::from_iter(pipes), Vec::new());
        for shadow in
            model.matrix.shadows.iter().filter(|shadow| region.instructions(kernel).any(|it| casts(shadow, it)))
        {
            shadows.push((PipeId(pipes.len()), shadow));
            pipes.push(Pipe { name: None, queue: 0, shared_by: 1, holds_wave: false, per_wave: true });
        }
        let matrix_pipe =
            model.matrix.pipe.as_ref().filter(|_| region.instructions(kernel).any(|it| it.class.is_matrix()));
        let busy_matrix_pipe = matrix_pipe.map(|name| pipe_named(model, name));
        Self { kernel, region, model, main, pipes, shadows, busy_matrix_pipe }
    }

    /// For a part of the region, with the same pipes.
    pub fn for_part(&self, region: &'a Region) -> Self {
        Self { region, ..self.clone() }
    }

    /// Its steps are yet to be linked.
    pub fn program(&self, touches: &Touches, level: MemoryLevel) -> Program {
        let (kernel, trace, cache) = (self.kernel, &self.region.trace, &self.model.instruction_cache);
        let miss_rate = if self.region.repeats() { self.miss_rate() } else { 0.0 };
        let (mut steps, mut missed_lines) = (Vec::<Step>::with_capacity(trace.len()), 0.0);
        for (&id, &next) in trace.iter().zip(trace.iter().cycle().skip(1)) {
            missed_lines += miss_rate * f64::from(kernel[id].size) / f64::from(cache.line_bytes.get());
            let fetch_delay = missed_lines as u32 * cache.miss_cycles + self.branch_delay(id, next);
            missed_lines = missed_lines.fract();
            let is_paired = self.model.issue.dual_issue && steps.last().is_some_and(|it| it.hold == 0 && !it.is_paired);
            steps.push(Step { is_paired, ..self.price(&kernel[id], touches.of(id), fetch_delay) });
        }
        let mut program = Program {
            steps,
            pipes: self.pipes.clone(),
            slot: self.slot(),
            counters: kernel.vocabulary.counters.len(),
            repeats: self.region.repeats(),
        };
        self.place(&mut program, touches, level);
        program
    }

    /// Says anew where the program's accesses find their data. Returns whether that changes any.
    pub fn place(&self, program: &mut Program, touches: &Touches, level: MemoryLevel) -> bool {
        let placement = Placement { memory: &self.model.memory, level, wave_size: self.kernel.wave_size };
        let mut has_changed = false;
        for (step, &id) in program.steps.iter_mut().zip(&self.region.trace) {
            let instruction = &self.kernel[id];
            let access = instruction.class.is_memory().then(|| placement.of(instruction, touches.of(id))).flatten();
            let jobs = Vec::from_iter(access.map(Job::Access).into_iter().chain(backlog_job(instruction)));
            has_changed |= jobs != step.jobs;
            step.jobs = jobs;
        }
        has_changed
    }

    fn slot(&self) -> Option<PipeId> {
        self.model.issue.slot.as_ref().map(|name| pipe_named(self.model, name))
    }

    fn price(&self, instruction: &Instruction, touch: Touch, fetch_delay: u32) -> Step {
        let (model, turn) = (self.model, self.model.issue.turn.get());
        let cost = instruction.subclass.into_iter().chain([instruction.class]).find_map(|it| model.classes.get(&it));
        let cost = cost.unwrap_or(&model.classes[&Class::Unknown]);
        let peak_cycles =
            instruction.work.filter(|work| work.flops > 0).and_then(|it| Some(f64::from(it.flops) / model.peak(it)?));
        let mut claims = Vec::from_iter(self.slot().map(|pipe| Claim { pipe, cycles: turn, waits: true }));
        let latency = self.claim_pipes(instruction, cost, touch, peak_cycles, &mut claims);
        let matrix_cycles = instruction.class.is_matrix().then(|| self.claim_matrix(instruction, &mut claims));
        let in_turns = claims.iter().map(|claim| claim.cycles.saturating_mul(self.pipes[claim.pipe].shared_by));
        let interval =
            matrix_cycles.filter(|_| self.unit_matrix(instruction).is_none()).or(in_turns.max()).unwrap_or(0);
        let busy = claims.iter().filter(|claim| self.pipes[claim.pipe].holds_wave).map(|claim| claim.cycles).max();
        self.claim_beside_matrix(instruction, cost, interval, &mut claims);
        let accumulate_latency = matrix_cycles.map_or(latency, |cycles| cycles.max(model.matrix.accumulate_latency));
        let is_main = |(work, main): (Work, &WorkShare)| (main.unit, main.data_type) == (work.unit(), work.data_type);
        let stall = self.stall(instruction);
        let when_full = |signal: &Signal| {
            let capacity = self.kernel.vocabulary.counters[signal.counter.index()].capacity?;
            Some(Wait { counter: signal.counter, at_most: capacity - signal.amount })
        };
        let step = Step {
            claims,
            interval,
            hold: stall.max(busy.unwrap_or(0)) + fetch_delay,
            stall,
            hold_cause: match instruction.class {
                Class::Barrier => Cause::Barriers,
                _ if fetch_delay > 0 || instruction.class == Class::Branch => Cause::Branches,
                _ if stall > turn => Cause::Dependences,
                _ => Cause::OtherWork,
            },
            latency: matrix_cycles.map_or(latency, |cycles| accumulate_latency.max(cycles + latency)),
            accumulate_latency,
            release: cost.release,
            is_main: instruction.work.zip(self.main).is_some_and(is_main),
            peak_cycles,
            is_foreign: !model.has_cost(instruction),
            yields: instruction.control.is_some_and(|control| control.yields),
            priority: if let Effect::Priority(priority) = instruction.effect { Some(priority) } else { None },
            reads: model.banks.as_ref().map(|banks| banks::reads(instruction, banks)).unwrap_or_default(),
            waits: instruction.waits.iter().copied().chain(instruction.signals.iter().filter_map(when_full)).collect(),
            signals: instruction.signals.clone(),
            ..Step::new(instruction.class)
        };
        let signals = instruction.command() == Some(&Command::with_block(true, false));
        Step { meeting: step.meeting.or(signals.then_some(Meeting::Signal)), ..step }
    }

    /// Returns the latency, which grows with the time that the instruction takes beyond its class's.
    fn claim_pipes(
        &self,
        instruction: &Instruction,
        cost: &Cost,
        touch: Touch,
        peak_cycles: Option<f64>,
        claims: &mut Vec<Claim>,
    ) -> u32 {
        let moved = || instruction.operands().filter(|it| it.first().file.is_per_lane()).map(|it| 4 * it.count()).max();
        let in_tensor_memory = (instruction.subclass == Some(Class::TensorMemory)).then(moved).flatten();
        let (model, bytes) =
            (self.model, in_tensor_memory.or(instruction.access.map(|it| it.bytes.into())).unwrap_or(0));
        // One pass cannot do more work than the peak allows.
        let is_single_pass = instruction.class.is_matrix()
            || model.issue.single_pass_classes.contains(&instruction.class) && peak_cycles.is_none_or(|it| it <= 1.0);
        let passes = if is_single_pass { 1 } else { (self.kernel.wave_size / model.residency.wave_size).max(1) };
        let scattered_in = match instruction.access.map(|access| access.space) {
            Some(Space::Shared) => model.shared_memory.as_ref().map(|shared| pipe_named(model, &shared.pipe)),
            Some(Space::Global) => self.most_shared_pipe(cost),
            _ => None,
        };
        let mut extra = 0;
        for (name, cycles) in &cost.uses {
            let (pipe, own) = (pipe_named(model, name), cycles.at(bytes));
            let busy = if self.pipes[pipe].per_wave { own } else { own * passes };
            let cycles = if scattered_in == Some(pipe) { busy.max(touch.cycles) } else { busy };
            claims.push(Claim { pipe, cycles, waits: true });
            extra = extra.max(cycles - own);
        }
        cost.latency.at(bytes) + extra
    }

    /// For an access, that is the memory itself and not the way there.
    fn most_shared_pipe(&self, cost: &Cost) -> Option<PipeId> {
        let sharers = |name: &&String| (self.model.pipes[*name].shared_by, self.model.pipes[*name].queue);
        cost.uses.keys().max_by_key(sharers).map(|name| pipe_named(self.model, name))
    }

    fn unit_matrix(&self, instruction: &Instruction) -> Option<&UnitMatrix> {
        self.model.matrix.unit.as_ref().filter(|_| instruction.subclass == Some(Class::UnitMatrix))
    }

    /// Returns the cycles in the matrix pipe.
    fn claim_matrix(&self, instruction: &Instruction, claims: &mut Vec<Claim>) -> u32 {
        let matrix = &self.model.matrix;
        let reading = instruction.access.zip(matrix.shared_bytes_per_cycle);
        let reading =
            reading.map(|(access, rate)| (u32::from(access.bytes) * self.kernel.wave_size).div_ceil(rate.get()));
        if let Some((unit, work)) = self.unit_matrix(instruction).zip(instruction.work) {
            let (pipe, shape) = (pipe_named(self.model, &unit.pipe), work.matrix.unwrap_or_default());
            let rows = u32::from(shape.sides[0]).max(if shape.multi_block { 0 } else { unit.least_rows });
            let at_peak = self.model.matrix_cycles(work).div_ceil(self.pipes[pipe].shared_by);
            let cycles = (rows * u32::from(shape.sides[1]))
                .div_ceil(unit.sums_per_cycle.get())
                .max(at_peak)
                .max(reading.unwrap_or(1));
            claims.push(Claim { pipe, cycles, waits: true });
            return cycles;
        }
        if let Some(cycles) = reading
            && let Some(pipe) = self.model.classes.get(&Class::SharedLoad).and_then(|cost| self.most_shared_pipe(cost))
        {
            claims.push(Claim { pipe, cycles, waits: true });
        }
        let overhead = if instruction.class == Class::Matrix { matrix.overhead } else { 0 };
        let cycles = instruction.work.map_or(0, |work| self.model.matrix_cycles(work)).max(1) + overhead;
        claims.extend(self.busy_matrix_pipe.map(|pipe| Claim { pipe, cycles, waits: true }));
        cycles
    }

    /// What matrix instructions and others do to each other.
    fn claim_beside_matrix(&self, instruction: &Instruction, cost: &Cost, interval: u32, claims: &mut Vec<Claim>) {
        for &(pipe, shadow) in &self.shadows {
            let is_blocked = shadow.blocks_classes.contains(&instruction.class)
                || shadow.blocks_pipe.as_ref().is_some_and(|it| cost.uses.contains_key(it));
            if casts(shadow, instruction) {
                claims.push(Claim {
                    pipe,
                    cycles: shadow.cycles + if shadow.from_end { interval } else { 0 },
                    waits: false,
                });
            } else if !instruction.class.is_matrix() && is_blocked {
                claims.push(Claim { pipe, cycles: 0, waits: true });
            }
        }
        let delay = self.busy_matrix_pipe.zip(self.model.matrix.delayed_by.get(&instruction.class));
        claims.extend(delay.map(|(pipe, &cycles)| Claim { pipe, cycles, waits: true }));
    }

    /// The cycles that the code itself puts between this issue and the wave's next.
    fn stall(&self, instruction: &Instruction) -> u32 {
        let (issue, turn) = (&self.model.issue, self.model.issue.turn.get());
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

    fn branch_delay(&self, id: InstructionId, next: InstructionId) -> u32 {
        let is_taken = match (self.kernel[id].flow, self.kernel[id].guard) {
            (Flow::Jump(target), Some(_)) => target == next && next.0 != id.0 + 1,
            (flow, _) => !matches!(flow, Flow::Next | Flow::Exit),
        };
        if is_taken { self.model.issue.taken_branch } else { 0 }
    }

    /// In a set-associative cache, each line past the capacity makes one set lose all its lines on every pass.
    fn miss_rate(&self) -> f64 {
        let (mut is_seen, cache) = (FixedBitSet::with_capacity(self.kernel.code.len()), &self.model.instruction_cache);
        let distinct = self.region.trace.iter().filter(|id| !is_seen.put(id.index()));
        let bytes = distinct.map(|&id| u64::from(self.kernel[id].size)).sum::<u64>() as f64;
        let excess = (bytes - f64::from(cache.bytes)).max(0.0);
        // Inner loops miss only on their first trip.
        let first_trips = is_seen.count_ones(..) as f64 / self.region.trace.len() as f64;
        (excess * f64::from(cache.ways + 1) / bytes).min(1.0) * first_trips
    }
}

fn backlog_job(instruction: &Instruction) -> Option<Job> {
    Some(match instruction.command() {
        Some(Command::Multiply { .. }) => Job::Join(Backlog::Products),
        Some(Command::Copy { barrier: None, .. }) => Job::Join(Backlog::BulkStores),
        Some(&(Command::Close(backlog) | Command::Arrive { after: Some(backlog), .. })) => Job::Close(backlog),
        None if instruction.subclass == Some(Class::TensorMemory) && instruction.results.is_empty() => {
            Job::Join(Backlog::TensorStores)
        }
        None if instruction.class == Class::AsyncCopy => Job::Join(Backlog::Copies),
        None if instruction.effect == Effect::Commit => Job::Close(Backlog::Copies),
        _ => return None,
    })
}

fn pipe_named(model: &Model, name: &str) -> PipeId {
    PipeId(model.pipes.keys().position(|own| own == name).expect("a model's pipe names are checked when it is loaded"))
}

fn casts(shadow: &Shadow, instruction: &Instruction) -> bool {
    let is_of_type = |work: Work| shadow.types.is_empty() || shadow.types.contains(&work.data_type);
    let factors = instruction.sources.iter().filter(|it| it.role == Role::Source && it.first().file.is_per_lane());
    instruction.work.is_some_and(|work| work.matrix.is_some() && is_of_type(work))
        && factors.map(|factor| factor.count()).max().unwrap_or(0) >= shadow.factor_registers
}
