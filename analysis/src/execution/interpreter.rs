//! Runs one instruction for all lanes of a wave. Every trip count, path and address comes from here.

use fixedbitset::FixedBitSet;
use warpwave_ir::{
    Access, Axis, Class, Command, Comparison, Computation, Effect, Exchange, Flow, Guard, Instruction, InstructionId,
    Kernel, Layout, Operator, Register, RegisterFile, Role, Space, Term, truth,
};

use super::arithmetic::{apply, open_and_varying, with_true_witness};
use super::compared::Compared;
use super::launch::{Launch, LaunchValues, Position};
use super::masks::MaskChange;
use super::shared_memory::SharedMemory;
use super::spills::Spills;
use super::state::State;
use super::value::{Ids, Symbol, Value, stand_in};
use crate::random::scrambled;

const MOST_GUARDED: usize = 32;

pub(super) struct Interpreter<'k> {
    pub kernel: &'k Kernel,
    pub inputs: LaunchValues<'k>,
    pub ids: Ids,
    /// The instructions that it has run.
    pub steps: usize,
    /// For a whole launch, each visit lists its comparisons, data is taken to hold no NaN, and no upper halves are
    /// taken to be equal.
    pub is_in_launch: bool,
    /// A guard that is not known, other than that of a branch, goes as the stand-ins say, and shared memory gets them.
    pub trusts_stand_ins: bool,
    /// It has gone past a wait without waiting, so shared memory may not yet hold what it would read.
    pub is_ahead: bool,
    /// The tests of a barrier that are taken to fail. All others pass.
    pub failing_tests: FixedBitSet,
    /// `None` unless they are followed.
    pub spills: Option<Spills>,
    /// The halves of the mask of active lanes, on chips that have one.
    mask: Vec<Register>,
}

/// One execution of an instruction.
pub(super) struct Visit {
    pub id: InstructionId,
    /// Those that may take part.
    pub lanes: u64,
    /// Where its guard is not known, those that do with the stand-ins.
    pub likely: Option<u64>,
    /// Low half first, without the access's constant offset.
    pub address: Option<[Value; 2]>,
    /// The shared address that an asynchronous copy fills.
    pub target: Option<Box<Value>>,
    /// Of its guard.
    pub outcome: Outcome,
    /// The lanes whose access is not known to be out of range.
    pub in_range: u64,
    pub comparisons: Vec<Compared>,
    pub command: Option<Box<Command<Value>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Holds,
    Fails,
    /// It holds in these of the active lanes.
    Splits(u64),
    /// It is not known, and the same in all lanes.
    Either,
    /// It is not known. `may_diverge` unless the stand-ins make all lanes agree.
    EachLane {
        may_diverge: bool,
    },
}

impl Visit {
    /// Those that take part with the stand-ins.
    pub fn likely_lanes(&self) -> u64 {
        self.likely.unwrap_or(self.lanes)
    }

    /// With the stand-ins. `None` where it depends on data.
    pub fn address_in(&self, lane: usize, access: Access) -> Option<u64> {
        let [low, high] = self.address.as_ref().filter(|[low, _]| !low.is_unknown())?;
        Some(
            (u64::from(high.witness(lane)) << 32 | u64::from(low.witness(lane)))
                .wrapping_add_signed(access.offset.into()),
        )
    }
}

impl<'k> Interpreter<'k> {
    pub fn new(kernel: &'k Kernel, launch: &'k Launch, position: Option<Position>) -> Self {
        let halves =
            |low: Register| (0..kernel.wave_size as u8 / 32).map(move |half| Register::new(low.file, low.index + half));
        let mask = kernel.vocabulary.lane_mask.into_iter().flat_map(halves).collect();
        Self {
            kernel,
            inputs: LaunchValues::new(kernel, launch, position),
            ids: Ids::default(),
            steps: 0,
            is_in_launch: false,
            trusts_stand_ins: false,
            is_ahead: false,
            spills: None,
            failing_tests: FixedBitSet::new(),
            mask,
        }
    }

    /// With all lanes active, and nothing else known.
    pub fn blank_state(&self) -> State {
        let mut state = State::new(self.inputs.all_lanes());
        let halves = [state.active as u32, (state.active >> 32) as u32];
        self.mask.iter().zip(halves).for_each(|(&register, bits)| state.registers.set(register, Value::constant(bits)));
        state
    }

    pub fn entry_state(&mut self) -> State {
        let (kernel, mut state) = (self.kernel, self.blank_state());
        // Compilers keep flags in the bits of a register that they never clear.
        if self.trusts_stand_ins || self.is_in_launch && kernel.code.iter().any(Instruction::is_handshake) {
            (0..=u8::MAX)
                .for_each(|index| state.registers.set(Register::new(RegisterFile::Vector, index), Value::ZERO));
        }
        let entry = kernel.entry.as_deref().unwrap_or_default();
        // With no header to say so, a register that could hold the second index may as well hold anything.
        let has_more_axes =
            kernel.declared.axes.is_some() || self.inputs.launch.block.is_some_and(|it| it.0[0] < it.threads());
        for (computation, value) in entry.iter().zip(self.evaluate(&state, None, entry)) {
            let is_set = has_more_axes
                || !matches!(computation.terms[0], Term::Thread(Axis::Y | Axis::Z))
                || computation.operator != Operator::Add;
            computation
                .result
                .filter(|_| is_set)
                .into_iter()
                .for_each(|result| state.registers.set(result, value.clone()));
        }
        state
    }

    /// Whether lanes follow branches of their own, and not a mask.
    pub fn can_diverge(&self) -> bool {
        self.mask.is_empty()
    }

    /// In a launch, data that may differ from block to block gets another stand-in in each.
    fn salt(&self) -> u64 {
        if self.is_in_launch && !self.trusts_stand_ins { self.inputs.salt() } else { 0 }
    }

    pub fn is_mask(&self, register: Register) -> bool {
        self.mask.contains(&register)
    }

    /// Shared memory is followed only where `memory` is given.
    pub fn execute(&mut self, state: &mut State, id: InstructionId, memory: Option<&mut SharedMemory>) -> Visit {
        let (instruction, kernel) = (&self.kernel[id], self.kernel);
        let mut condition = instruction.guard.map(|guard| self.condition(state, guard));
        let mut outcome = condition.as_ref().map_or(Outcome::Holds, |condition| self.outcome(state, condition));
        let open = condition.as_ref().filter(|_| matches!(outcome, Outcome::Either | Outcome::EachLane { .. }));
        let likely = open.map(|it| self.inputs.mask_of(it) & state.active);
        if let Some(lanes) = likely.filter(|_| self.trusts_stand_ins && instruction.flow == Flow::Next) {
            let settled = self.inputs.truth_of(lanes);
            (outcome, condition) = (self.outcome(state, &settled), Some(settled));
        }
        let lanes = match outcome {
            Outcome::Fails => 0,
            Outcome::Splits(lanes) => lanes,
            _ => state.active,
        };
        self.steps += 1;
        let mut visit = Visit {
            id,
            lanes,
            likely,
            address: None,
            target: None,
            outcome,
            in_range: u64::MAX,
            comparisons: Vec::new(),
            command: None,
        };
        if outcome == Outcome::Fails {
            // The stand-ins may be wrong about who arrives, and the barrier may know better.
            if let Some(command @ Command::Arrive { .. }) = instruction.command().filter(|_| likely.is_some()) {
                let values = self.evaluate(state, None, &instruction.computations);
                visit.command = Some(Box::new(command.map(|&term| self.term(state, None, &values, term))));
            }
            return visit;
        }
        if instruction.class == Class::Unknown || instruction.flow == Flow::Call(None) {
            state.registers.lose_all();
            state.guarded.clear();
            return visit;
        }
        // Most of a hot loop.
        let is_plain_work = instruction.work.is_some() && instruction.command.is_none();
        if is_plain_work && instruction.computations.is_empty() && state.guarded.is_empty() {
            instruction.writes().for_each(|register| state.registers.set(register, Value::UNKNOWN));
            return visit;
        }
        let values = self.evaluate(state, instruction.guard, &instruction.computations);
        let address = instruction.access.and_then(|access| access.address);
        visit.address = address.map(|halves| halves.map(|half| self.term(state, instruction.guard, &values, half)));
        if let Effect::Fills(step) = instruction.effect {
            visit.target = values.get(usize::from(step)).cloned().map(Box::new);
        }
        let command = instruction.command();
        visit.command = command.map(|it| Box::new(it.map(|&term| self.term(state, instruction.guard, &values, term))));
        if let Some(access) = instruction.access.filter(|access| access.in_range != Term::ONES) {
            let in_range = self.term(state, instruction.guard, &values, access.in_range);
            visit.in_range = if in_range.is_exact() { self.inputs.mask_of(&in_range) } else { u64::MAX };
        }
        for (step, computation) in instruction.computations.iter().enumerate() {
            if self.is_in_launch && Compared::is_made_by(computation.operator) {
                let inputs = computation.terms.map(|term| self.term(state, instruction.guard, &values, term));
                visit.comparisons.extend(Compared::new(step, computation.operator, &inputs));
            }
        }
        let mut memory = memory.filter(|_| instruction.access.is_some_and(|access| access.space == Space::Shared));
        if let Some(access) = instruction.access.filter(|access| access.is_store) {
            self.store(state, &visit, access, memory.as_deref_mut());
        }
        let mut results = Vec::new();
        for (register, word) in instruction.writes().zip(0..) {
            let computed = instruction.computations.iter().rposition(|it| it.result == Some(register));
            let loaded = || self.stored_word(&visit, memory.as_deref(), word);
            let reply = || self.reply(id, command?, register);
            let value = computed.map(|index| values[index].clone()).or_else(loaded).or_else(reply);
            results.push((register, value.unwrap_or_else(|| self.uncomputed(state, instruction, &visit, word))));
        }
        let before = results.iter().any(|(register, _)| self.is_mask(*register)).then(|| state.registers.clone());
        self.write(state, instruction.guard.zip(condition).filter(|_| outcome != Outcome::Holds), results);
        if let Some(before) = before {
            MaskChange { at: id, effect: kernel[id].effect, halves: &self.mask, before }.follow(
                state,
                &self.inputs,
                &mut self.ids,
            );
        }
        visit
    }

    fn store(&mut self, state: &State, visit: &Visit, access: Access, memory: Option<&mut SharedMemory>) {
        let is_certain = state.is_certain() && matches!(visit.outcome, Outcome::Holds | Outcome::Splits(_));
        // In shared memory only a narrow zero is of interest, such as the number of a role. Wide ones clear arrays.
        let zero = (access.stores_zero && (access.bytes < 4 || memory.is_none())).then_some(Value::ZERO);
        let registers = access.data.into_iter().flat_map(|data| data.registers());
        let data = registers.map(|it| state.registers.get(it).within(visit.lanes)).chain(zero).filter(|_| is_certain);
        let settled = |it: Value| match self.trusts_stand_ins && !it.is_unknown() {
            true => Value::each_lane([&it], |lane| it.witness(lane)),
            false => it,
        };
        if let Some(memory) = memory {
            memory.store(access, visit.address.as_ref(), visit.lanes, &Vec::from_iter(data.map(settled)));
        } else if let Some(spills) = self.spills.as_mut().filter(|_| access.space == Space::Local) {
            spills.store(access, visit.address.as_ref(), visit.lanes, &Vec::from_iter(data));
        }
    }

    /// The `word`th that a load finds, if it is known from a store.
    fn stored_word(&self, visit: &Visit, memory: Option<&SharedMemory>, word: u32) -> Option<Value> {
        let (instruction, address) = (&self.kernel[visit.id], visit.address.as_ref()?);
        let access = instruction.access.filter(|_| instruction.sources.iter().all(|it| it.role != Role::Kept))?;
        match access.space {
            Space::Local => self.spills.as_ref()?.load(access, address, visit.lanes, word),
            _ => memory.filter(|_| !self.is_ahead)?.load(access, address, word),
        }
    }

    /// What a command puts in a register.
    fn reply(&self, id: InstructionId, command: &Command, register: Register) -> Option<Value> {
        match command {
            Command::Test { .. } => Some(Value::constant(truth(!self.failing_tests.contains(id.index())))),
            Command::Allocate { .. } | Command::SetRegisters(_) => {
                Some(Value::constant(truth(register.file != RegisterFile::Scalar)))
            }
            Command::Arrive { .. } => Some(Value::UNKNOWN),
            _ => None,
        }
    }

    fn write(&mut self, state: &mut State, guard: Option<(Guard, Value)>, results: Vec<(Register, Value)>) {
        let is_written = |register: Register| results.iter().any(|(own, _)| *own == register);
        state.guarded.drain(..state.guarded.len().saturating_sub(MOST_GUARDED));
        state.guarded.retain(|&(guard, register, _)| !is_written(register) && !is_written(guard.register));
        for (register, value) in &results {
            // One lane is enough to write a register of the whole wave.
            let is_common = matches!(register.file, RegisterFile::Scalar | RegisterFile::ScalarPredicate);
            let Some((guard, condition)) = guard.as_ref().filter(|(_, it)| !(is_common && it.is_exact())) else {
                state.registers.set(*register, value.clone());
                continue;
            };
            let old = state.registers.get(*register);
            state.registers.set(*register, apply(Operator::Select, [value, &old, condition], &mut self.ids));
            state.guarded.extend(
                (!is_written(guard.register) && !value.is_unknown()).then(|| (*guard, *register, value.clone())),
            );
        }
    }

    /// Not zero in the lanes where the guard holds.
    fn condition(&mut self, state: &State, guard: Guard) -> Value {
        if let Some(second) = guard.second() {
            let [own, second] = [Guard { also: None, ..guard }, second].map(|guard| self.condition(state, guard));
            return apply(Operator::AND, [&own, &second, &Value::ZERO], &mut self.ids);
        }
        let upper =
            guard.is_pair.then(|| state.registers.get(Register::new(guard.register.file, guard.register.index + 1)));
        let bits = apply(
            Operator::OR,
            [&state.registers.get(guard.register), &upper.unwrap_or(Value::ZERO), &Value::ZERO],
            &mut self.ids,
        );
        let has_known_bit = bits.is_uniform() && bits.offset & !open_and_varying(&bits).0 != 0;
        let [if_set, if_clear] = if guard.negated { [0, u32::MAX] } else { [u32::MAX, 0] }.map(Value::constant);
        if has_known_bit { if_set } else { apply(Operator::Select, [&if_set, &if_clear, &bits], &mut self.ids) }
    }

    fn outcome(&self, state: &State, condition: &Value) -> Outcome {
        if let Some(known) = condition.as_constant() {
            return if known == 0 { Outcome::Fails } else { Outcome::Holds };
        }
        if condition.is_uniform() || !self.can_diverge() {
            return Outcome::Either;
        }
        let lanes = self.inputs.mask_of(condition) & state.active;
        match (condition.is_exact(), lanes != 0 && lanes != state.active) {
            (true, true) => Outcome::Splits(lanes),
            (true, false) if lanes == 0 => Outcome::Fails,
            (true, false) => Outcome::Holds,
            (false, is_split) => Outcome::EachLane { may_diverge: is_split || condition.is_unknown() },
        }
    }

    fn evaluate(&mut self, state: &State, guard: Option<Guard>, computations: &[Computation]) -> Vec<Value> {
        let mut values = Vec::with_capacity(computations.len());
        for computation in computations {
            let inputs = computation.terms.map(|term| self.term(state, guard, &values, term));
            let value = match computation.operator {
                Operator::Across(Exchange::FirstLane) if guard.is_some() => {
                    let condition = guard.map(|guard| self.condition(state, guard)).filter(Value::is_exact);
                    let lanes = condition.map_or(u64::MAX, |it| self.inputs.mask_of(&it)) & state.active;
                    self.exchange(Exchange::FirstLane, &inputs[0].clone().within(lanes), &inputs[1], lanes)
                }
                Operator::Across(exchange) => self.exchange(exchange, &inputs[0], &inputs[1], state.active),
                Operator::CompareFloats(orders)
                    if self.is_in_launch && !inputs.iter().all(Value::is_exact) && matches!(orders & 7, 0 | 7) =>
                {
                    Value::constant(truth(orders & 7 == 7))
                }
                Operator::SameUpperHalf if self.is_in_launch => apply(
                    Operator::Compare { comparison: Comparison::Equal, signed: false },
                    inputs.each_ref(),
                    &mut self.ids,
                ),
                operator @ (Operator::ShiftLeftAdd | Operator::ShiftRight { .. }) => {
                    apply(operator, [&inputs[0], &inputs[1].as_shift_count(), &inputs[2]], &mut self.ids)
                }
                operator => apply(operator, inputs.each_ref(), &mut self.ids),
            };
            values.push(if self.trusts_stand_ins {
                with_true_witness(value, computation.operator, &inputs, &mut self.ids)
            } else {
                value
            });
        }
        values
    }

    fn term(&mut self, state: &State, guard: Option<Guard>, steps: &[Value], term: Term) -> Value {
        let read = |register: Register| match state.guarded.iter().find(|it| (Some(it.0), it.1) == (guard, register)) {
            Some((.., value)) => value.clone(),
            None => state.registers.get(register).within(state.active),
        };
        match term {
            Term::Constant(number) => Value::constant(number),
            Term::Register(register) => read(register),
            Term::Negated(it) => {
                apply(Operator::MultiplyAdd, [&read(it), &Value::constant(u32::MAX), &Value::ZERO], &mut self.ids)
            }
            Term::Inverted(it) => apply(Operator::NOT, [&read(it), &Value::ZERO, &Value::ZERO], &mut self.ids),
            Term::Step(step) => steps.get(usize::from(step)).cloned().unwrap_or(Value::UNKNOWN),
            Term::ActiveLanes { upper } => Value::constant((state.active >> (32 * u32::from(upper))) as u32),
            Term::Uniform => Value::uniform(self.ids.fresh(), u32::MAX, 0),
            of_launch => self.inputs.value(of_launch),
        }
    }

    fn exchange(&mut self, exchange: Exchange, a: &Value, b: &Value, active: u64) -> Value {
        let (lanes, salt) = (self.inputs.lanes, self.salt());
        let in_lane = |lane: usize, ids: &mut Ids| match a.symbol() {
            Some(_) => Value { pattern: None, offset: a.known(lane % lanes), rest: a.rest },
            None if salt != 0 => Value::uniform(ids.fresh(), u32::MAX, stand_in(salt)),
            None => Value::uniform(ids.fresh(), u32::MAX, a.witness(lane % lanes)),
        };
        match exchange {
            Exchange::FirstLane => in_lane(active.trailing_zeros() as usize, &mut self.ids),
            Exchange::ReadLane if a.is_uniform() => a.clone(),
            Exchange::ReadLane if b.as_constant().is_some() => in_lane(b.offset as usize, &mut self.ids),
            Exchange::ReadLane if b.is_uniform() => {
                Value::uniform(self.ids.fresh(), u32::MAX, a.witness(b.witness(0) as usize % lanes))
            }
            Exchange::OwnBit
                if a.is_truth() && b.is_truth() && a.is_exact() == b.is_exact() && a.offset == b.offset =>
            {
                a.clone()
            }
            _ if a.is_unknown() || b.is_unknown() => Value::UNKNOWN,
            Exchange::ReadLane if b.is_exact() => {
                Value { rest: a.rest, ..Value::by_lane(|lane| a.known(b.known(lane) as usize % lanes)) }
            }
            Exchange::ReadLane => Value::by_lane(|lane| a.witness(b.witness(lane) as usize % lanes)).strided(),
            Exchange::OwnBit => {
                let truth = self.inputs.truth_of(u64::from(b.witness(0)) << 32 | u64::from(a.witness(0)));
                if a.is_exact() && b.is_exact() { truth } else { truth.strided() }
            }
            Exchange::Ballot { upper } => {
                let half = |mask: u64| (mask >> (32 * u32::from(upper))) as u32;
                let (bits, open) = (half(self.inputs.mask_of(a) & active), half(active));
                let symbol =
                    Symbol { id: self.ids.fresh(), open, stand_in: bits, is_truth: a.is_uniform() && open == u32::MAX };
                if a.is_exact() { Value::constant(bits) } else { Value::ZERO.plus_symbol(symbol) }
            }
        }
    }

    /// The `word`th register that an instruction writes, where no computation gives it.
    fn uncomputed(&mut self, state: &State, instruction: &Instruction, visit: &Visit, word: u32) -> Value {
        let is_scalar = instruction.writes().all(|register| !register.file.is_per_lane());
        let mut sources = instruction.reads().filter(|&register| !self.is_mask(register));
        let is_uniform = match (instruction.access, &visit.address) {
            _ if instruction.sources.iter().any(|it| it.role == Role::Kept) => false,
            (Some(access), Some(address)) if access.layout == Layout::Lanes && access.space != Space::Local => {
                match self.load(access, address, word) {
                    Some(value) => return value,
                    None => is_scalar,
                }
            }
            (Some(access), _) => is_scalar && access.space == Space::Constant,
            _ if matches!(instruction.class, Class::SpecialRead | Class::Lane) => is_scalar,
            _ => !instruction.class.is_memory() && sources.all(|register| state.registers.get(register).is_uniform()),
        };
        if is_uniform {
            Value::uniform(self.ids.fresh(), u32::MAX, stand_in(self.salt() + u64::from(visit.id.0)))
        } else {
            Value::UNKNOWN
        }
    }

    /// `None` where the lanes may have different addresses.
    fn load(&mut self, access: Access, [low, high]: &[Value; 2], word: u32) -> Option<Value> {
        let offset = low.witness(0).wrapping_add_signed(access.offset).wrapping_add(4 * word);
        let of_launch = |segment| self.inputs.load(segment, offset, u32::from(access.bytes).clamp(1, 4), &mut self.ids);
        let witness = match high.segment().filter(|_| low.is_uniform()).and_then(of_launch) {
            Some(value) if low.is_exact() => return Some(value),
            Some(value) => value.witness(0),
            None if access.space == Space::Shared => stand_in(scrambled(self.salt() ^ u64::from(offset))),
            None => stand_in(scrambled(u64::from(high.witness(0)) << 32 | u64::from(offset))),
        };
        (low.is_uniform() && high.is_uniform()).then(|| Value::uniform(self.ids.fresh(), u32::MAX, witness))
    }
}
