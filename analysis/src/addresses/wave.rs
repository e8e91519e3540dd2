//! The first wave of a block, as far as its integer registers can be followed.

use warpwave_ir::{
    BlockShape, Class, Computation, Effect, Flow, Guard, Instruction, InstructionId, IntegerOp, Kernel, Register, Term,
};

use super::value::{Arithmetic, Lanes, MOST_LANES, Value, by_lane};

/// Deeper than real code nests its conditions.
const MOST_SPLITS: usize = 32;
const MOST_GUARDED: usize = 32;

/// A place where the lanes parted, and have not met again.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Split {
    pub at: InstructionId,
    /// Which way these lanes went at a branch. `None` where a lane mask switched the others off.
    pub is_taken: Option<bool>,
    /// All ones where it is not known which lanes they are.
    pub lanes: u64,
    /// The register that holds the mask from before.
    pub saved: Option<Register>,
}

#[derive(Clone, PartialEq)]
pub(super) struct State {
    pub registers: Box<[Value]>,
    pub splits: Vec<Split>,
}

impl State {
    pub fn get(&self, register: Register) -> Value {
        self.registers[register.dense()]
    }

    pub fn forget(&mut self, registers: impl Iterator<Item = Register>) {
        registers.for_each(|register| self.registers[register.dense()] = Value::UNKNOWN);
    }

    pub fn forget_all(&mut self) {
        self.registers.fill(Value::UNKNOWN);
    }

    pub fn split(&mut self, split: Split) {
        self.splits.retain(|own| own.at != split.at);
        self.splits.drain(..self.splits.len().saturating_sub(MOST_SPLITS));
        self.splits.push(split);
    }

    /// Keeps what holds both here and on another way to the same place. Returns whether anything was lost.
    pub fn merge(&mut self, other: &Self, is_next_trip: bool) -> bool {
        let meets = |own: &Split| other.splits.iter().any(|it| it.at == own.at && it.is_taken != own.is_taken);
        let lanes_meet = self.splits.iter().any(meets);
        self.splits.retain(|own| other.splits.contains(own));
        let mut has_changed = false;
        for (own, &other) in self.registers.iter_mut().zip(&other.registers).filter(|(own, other)| *own != *other) {
            let both = match () {
                _ if lanes_meet => Value::UNKNOWN,
                _ if is_next_trip => own.or_later(other),
                _ => own.or(other),
            };
            has_changed |= std::mem::replace(own, both) != both;
        }
        has_changed
    }
}

pub(super) struct Wave<'k> {
    pub kernel: &'k Kernel,
    pub arithmetic: Arithmetic,
    shape: Option<BlockShape>,
    threads: [Value; 3],
    /// The lanes that the block fills.
    pub lanes: u64,
    /// What the latest guarded instructions wrote, which is all that a later one under the same guard can see.
    guarded: Vec<(Guard, Register, Value)>,
}

impl<'k> Wave<'k> {
    pub fn new(kernel: &'k Kernel, shape: Option<BlockShape>) -> Self {
        let BlockShape([width, height, _]) = shape.unwrap_or(BlockShape([u32::MAX, 1, 1]));
        let count = shape.map_or(u32::MAX, BlockShape::threads).min(kernel.wave_size).clamp(1, MOST_LANES as u32);
        let mut arithmetic = Arithmetic::new();
        // Lanes that do not exist repeat the others, so they never make a value look less uniform than it is.
        let mut ids = [[0; 3]; MOST_LANES];
        let mut thread = [0; 3];
        for (lane, own) in ids.iter_mut().enumerate() {
            *own = thread;
            thread = match thread {
                _ if (lane as u32 + 1).is_multiple_of(count) => [0; 3],
                [x, y, z] if x + 1 < width => [x + 1, y, z],
                [_, y, z] if y + 1 < height => [0, y + 1, z],
                [.., z] => [0, 0, z + 1],
            };
        }
        let mut threads = [0, 1, 2].map(|axis| arithmetic.value(by_lane(|lane| ids[lane][axis]), 0));
        if shape.is_none_or(|it| it.0[0] == it.threads()) && kernel.declared.block_shape.is_none() {
            threads[1..].iter_mut().for_each(|index| index.assumed = 0x3ff);
        }
        Self { kernel, arithmetic, shape, threads, lanes: u64::MAX >> (64 - count), guarded: Vec::new() }
    }

    pub fn at_entry(&mut self, is_launched: bool) -> State {
        let mut registers = vec![Value::UNIFORM; Register::COUNT];
        registers[..Register::PER_LANE_COUNT].fill(Value::UNKNOWN);
        let mut state = State { registers: registers.into(), splits: Vec::new() };
        // With no header to say so, a register that could hold the second index may as well hold anything.
        let has_more_axes = self.kernel.declared.axes.is_some() || self.shape.is_some_and(|it| it.0[0] < it.threads());
        for computation in self.kernel.entry.iter().flatten().filter(|_| is_launched) {
            if has_more_axes || !matches!(computation.terms[0], Term::Thread(1..)) {
                state.registers[computation.result.dense()] = self.evaluate(&state, computation);
            }
        }
        state
    }

    pub fn execute(&mut self, state: &mut State, id: InstructionId) {
        let kernel = self.kernel;
        let instruction = &kernel[id];
        if instruction.guard.is_none() && self.guarded.is_empty() {
            return self.run(state, id);
        }
        let mut fresh = Vec::new();
        if let Some(guard) = instruction.guard.filter(|_| !instruction.computations.is_empty()) {
            let in_all_lanes: Vec<_> = instruction.reads().map(|it| (it, state.get(it))).collect();
            for &(register, _) in &in_all_lanes {
                state.registers[register.dense()] = self.seen_under(state, Some(guard), register);
            }
            fresh.extend(
                self.results(state, instruction)
                    .into_iter()
                    .flatten()
                    .map(|(register, value)| (guard, register, value)),
            );
            in_all_lanes.into_iter().for_each(|(register, value)| state.registers[register.dense()] = value);
        }
        self.run(state, id);
        self.guarded.drain(..self.guarded.len().saturating_sub(MOST_GUARDED));
        let is_written = |register| instruction.writes().any(|own| own == register);
        self.guarded.retain(|&(guard, register, _)| !is_written(register) && !is_written(guard.register));
        self.guarded.extend(fresh.into_iter().filter(|(guard, ..)| !is_written(guard.register)));
        if instruction.flow != Flow::Next || instruction.class == Class::Unknown {
            self.join_other_paths();
        }
    }

    /// Call this where a wave may also come from elsewhere.
    pub fn join_other_paths(&mut self) {
        self.guarded.clear();
    }

    /// A register's value, right at least in the lanes where the guard holds.
    pub fn seen_under(&self, state: &State, guard: Option<Guard>, register: Register) -> Value {
        let own = self.guarded.iter().find(|it| (Some(it.0), it.1) == (guard, register));
        own.map_or(state.get(register), |it| it.2)
    }

    fn results(&mut self, state: &mut State, instruction: &Instruction) -> [Option<(Register, Value)>; 2] {
        let mut results = [None; 2];
        for computation in instruction.computations.iter() {
            let value = self.evaluate(state, computation);
            match computation.result.is_temporary() {
                true => state.registers[computation.result.dense()] = value,
                false => results = [Some((computation.result, value)), results[0]],
            }
        }
        results
    }

    fn run(&mut self, state: &mut State, id: InstructionId) {
        let kernel = self.kernel;
        let instruction = &kernel[id];
        if is_inert(instruction) {
            let results = instruction.results.iter();
            return results.for_each(|operand| operand.dense().for_each(|it| state.registers[it] = Value::UNKNOWN));
        }
        if instruction.class == Class::Unknown || instruction.flow == Flow::Call(None) {
            return state.forget_all();
        }
        let results = self.results(state, instruction);
        self.change_lanes(state, id);
        let otherwise = self.uncomputed(state, id);
        let condition = instruction.guard.map(|guard| self.condition(state, guard));
        for register in instruction.writes() {
            let new = results.iter().flatten().find(|(own, _)| *own == register).map_or(otherwise, |(_, value)| *value);
            let old = &mut state.registers[register.dense()];
            *old = condition.map_or(new, |condition| self.arithmetic.apply(IntegerOp::Select, [new, *old, condition]));
        }
    }

    /// All ones in the lanes where the guard holds.
    pub fn condition(&mut self, state: &State, guard: Guard) -> Value {
        let term = if guard.negated { Term::Inverted(guard.register) } else { Term::Register(guard.register) };
        if guard.is_lane_mask { Value::UNKNOWN } else { self.term(state, term) }
    }

    /// All lanes where it is not known which. A constant other than true and false has a bit for each lane.
    pub fn lanes_where(&self, condition: Value) -> u64 {
        let is_truth = |lanes: &Lanes| condition.is_exact() && lanes.iter().all(|&own| own == 0 || own == u32::MAX);
        let lanes = self.arithmetic.lanes(condition).filter(is_truth);
        lanes.map_or(u64::MAX, |lanes| lanes.iter().rev().fold(0, |mask, own| mask << 1 | u64::from(own & 1)))
    }

    /// Arithmetic on values that are the same in all lanes gives such a value, whatever the operation.
    fn uncomputed(&self, state: &State, id: InstructionId) -> Value {
        let (kernel, instruction) = (self.kernel, &self.kernel[id]);
        let is_mask = |register: Register| kernel.vocabulary.lane_mask == Some(register);
        let mut sources = instruction.sources.iter().filter(|it| !is_mask(it.first()));
        let is_uniform = match instruction.class {
            Class::ConstantLoad | Class::SpecialRead | Class::Lane
                if instruction.writes().all(|it| !it.file.is_per_lane()) =>
            {
                true
            }
            Class::SpecialRead | Class::Lane => false,
            class if class.is_memory() && class != Class::ConstantLoad => false,
            _ => sources.all(|operand| operand.registers().all(|register| state.get(register).is_uniform())),
        };
        if is_uniform { Value::UNIFORM } else { Value::UNKNOWN }
    }

    fn change_lanes(&mut self, state: &mut State, at: InstructionId) {
        let (lanes, saved) = match self.kernel[at].effect {
            Effect::NarrowLanes { keeps, saved } => {
                let condition = keeps.map_or(Value::UNKNOWN, |guard| self.condition(state, guard));
                (self.lanes_where(condition), saved)
            }
            Effect::RestoreLanes(from) => return self.restore_lanes(state, from, at),
            Effect::SwitchLanes => {
                self.restore_lanes(state, None, at);
                (u64::MAX, None)
            }
            _ => return,
        };
        state.split(Split { at, is_taken: None, lanes, saved });
    }

    /// What was written since the lanes were switched off holds in only some of them.
    fn restore_lanes(&self, state: &mut State, from: Option<Register>, at: InstructionId) {
        let last_where =
            |test: &dyn Fn(&Split) -> bool| state.splits.iter().rposition(|it| it.is_taken.is_none() && test(it));
        if let Some(index) = last_where(&|split| from.is_some() && split.saved == from).or(last_where(&|_| true)) {
            self.forget_written(state, state.splits[index].at, at);
            state.splits.truncate(index);
        }
    }

    /// For code that only some lanes have run.
    pub fn forget_written(&self, state: &mut State, from: InstructionId, to: InstructionId) {
        let is_masked = |register: &Register| self.kernel.vocabulary.lane_mask.is_none() || register.file.is_per_lane();
        state.forget(self.kernel.between(from, to).iter().flat_map(|it| it.writes()).filter(is_masked));
    }

    fn evaluate(&mut self, state: &State, computation: &Computation) -> Value {
        let [a, b, c] = computation.terms;
        let terms = [self.term(state, a), self.term(state, b), self.term(state, c)];
        let result = self.arithmetic.apply(computation.op, terms);
        // A factor in a register may be another one in the next iteration.
        let scales = matches!(computation.op, IntegerOp::MultiplyAdd | IntegerOp::ShiftLeftAdd);
        let has_fixed_factor = matches!(b, Term::Constant(_))
            || matches!((a, computation.op), (Term::Constant(_), IntegerOp::MultiplyAdd));
        let scales_pattern = scales && !has_fixed_factor && !(terms[0].is_uniform() && terms[1].is_uniform());
        if scales_pattern {
            self.arithmetic.note(terms, result);
        }
        result
    }

    fn term(&mut self, state: &State, term: Term) -> Value {
        let zero = Value::constant(0);
        match term {
            Term::Constant(number) => Value::constant(number),
            Term::Register(register) => state.get(register),
            Term::Negated(register) => {
                self.arithmetic.apply(IntegerOp::MultiplyAdd, [state.get(register), Value::constant(u32::MAX), zero])
            }
            Term::Inverted(register) if state.get(register).is_unknown() => Value::UNKNOWN,
            Term::Inverted(register) => {
                self.arithmetic.apply(IntegerOp::Logic(!0xf0), [state.get(register), zero, zero])
            }
            Term::Uniform | Term::Parameter(_) => Value::UNIFORM,
            Term::Unknown => Value::UNKNOWN,
            Term::Thread(axis) => self.threads[usize::from(axis)],
            Term::BlockSize(axis) => {
                self.shape.map_or(Value::UNIFORM, |shape| Value::constant(shape.0[usize::from(axis)]))
            }
            Term::LanesBefore { first, count } => {
                let lanes = self.lanes.count_ones();
                let before = |lane: usize| (lane as u32 % lanes).saturating_sub(first.into()).min(count.into());
                self.arithmetic.value(by_lane(before), 0)
            }
        }
    }
}

/// Multiply-adds, most of a hot loop, compute nothing that is followed.
pub(super) fn is_inert(instruction: &Instruction) -> bool {
    instruction.work.is_some() && instruction.computations.is_empty()
}
