//! Runs one kernel's instructions on symbols.

use std::ops::Range;

use rustc_hash::FxHashMap;
use warpwave_ir::{
    Algebra, Class, Effect, Flow, Guard, Input, Instruction, InstructionId, Nature, Operation, Register, RegisterFile,
    Role,
};

use super::terms::{Head, Terms, Value};
use crate::random::scrambled;
use crate::tuning::code::Code;

/// The first slots hold the registers in the lanes that are active. From here on, they hold all lanes of them.
const ALL_LANES: usize = Register::COUNT;
const BARRIERS: usize = ALL_LANES + Register::PER_LANE_COUNT;
pub(super) const SHARED: usize = BARRIERS + 1;
pub(super) const GLOBAL: usize = BARRIERS + 2;
pub(super) const SLOTS: usize = BARRIERS + 3;

const MOST_ORIGINS: usize = 4;

pub(super) fn entry(terms: &mut Terms) -> Vec<Value> {
    let start = |slot: usize| match slot {
        BARRIERS => terms.of(Head::Barriers, []),
        SHARED | GLOBAL => terms.of(Head::Memory, []),
        _ => terms.of(Head::Entry(slot % ALL_LANES), []),
    };
    (0..SLOTS).map(start).collect()
}

/// What a block does that can be seen from outside, or that counts on waits.
#[derive(Default)]
pub(super) struct Record {
    pub effects: Vec<(Value, InstructionId)>,
    pub loads: Vec<(Value, InstructionId)>,
}

pub(super) struct Side<'a> {
    pub code: &'a Code<'a>,
    operations: Vec<Vec<Operation>>,
    /// The first few instructions that made each value.
    pub origins: FxHashMap<Value, Vec<InstructionId>>,
    ignores_order_of_sums: bool,
    /// It never switches on a lane that the launch left off.
    keeps_to_its_lanes: bool,
}

/// One instruction on its way.
struct Step<'s, 'a> {
    side: &'s mut Side<'a>,
    terms: &'s mut Terms,
    slots: &'s mut [Value],
    id: InstructionId,
    guard: Option<Value>,
}

impl<'a> Side<'a> {
    pub fn new(code: &'a Code<'a>, ignores_order_of_sums: bool) -> Self {
        let (kernel, mask) = (code.kernel, code.kernel.vocabulary.lane_mask);
        let operations = |id: InstructionId| {
            let mut operations = if code.nature(id) == Nature::Filler {
                Vec::new()
            } else {
                kernel.vocabulary.syntax.operations(&kernel[id])
            };
            // The control flow shows where a jump leads, however its distance is written.
            if kernel[id].holds_address && leads_to_jump(&kernel.code[id.index()..]) {
                for operation in &mut operations {
                    (operation.name, operation.algebra) = ("distance".into(), Algebra::Other);
                    operation.inputs.retain(|input| input.registers.is_some());
                }
            }
            if kernel[id].holds_address {
                // It may count on how far it is from the instruction that read the program counter.
                let since = (0..id.0).rev().map(InstructionId).take_while(|&it| code.nature(it) < Nature::Ordered);
                let bytes: u32 = since.map(|it| u32::from(kernel[it].size)).sum();
                operations.iter_mut().for_each(|operation| operation.name += &format!(" after {bytes}"));
            }
            operations
        };
        let widens = |it: &Instruction| {
            let is_from_saved = it.reads().any(|own| own.file == RegisterFile::Scalar);
            it.writes().any(|own| Some(own) == mask) && !is_from_saved && !matches!(it.effect, Effect::NarrowLanes(_))
        };
        Self {
            code,
            operations: kernel.ids().map(operations).collect(),
            origins: FxHashMap::default(),
            ignores_order_of_sums,
            keeps_to_its_lanes: !kernel.code.iter().any(widens),
        }
    }

    pub fn run(&mut self, ids: impl Iterator<Item = InstructionId>, slots: &mut [Value], terms: &mut Terms) -> Record {
        let (mut record, kernel) = (Record::default(), self.code.kernel);
        for id in ids {
            let mut step = Step { side: self, terms, slots, id, guard: None };
            step.guard = kernel[id].guard.map(|guard| step.condition(guard));
            step.execute(&mut record);
            // What follows a listing that is cut off may read anything.
            if id.index() + 1 == kernel.code.len() && kernel[id].falls_through() {
                step.touch_everything("", &mut record);
            }
        }
        record
    }
}

impl<'a> Step<'_, 'a> {
    fn instruction(&self) -> &'a Instruction {
        &self.side.code.kernel[self.id]
    }

    fn nature(&self) -> Nature {
        self.side.code.nature(self.id)
    }

    fn made(&mut self, value: Value) -> Value {
        let origins = self.side.origins.entry(value).or_default();
        origins.extend((origins.len() < MOST_ORIGINS && !origins.contains(&self.id)).then_some(self.id));
        value
    }

    fn condition(&mut self, guard: Guard) -> Value {
        let first = guard.register.dense();
        let mut inputs = self.slots[first..=first + usize::from(guard.is_pair)].to_vec();
        inputs.extend(guard.second().map(|second| self.condition(second)));
        self.terms.operation(if guard.negated { "unless" } else { "if" }, inputs)
    }

    fn execute(&mut self, record: &mut Record) {
        let (instruction, operations) =
            (self.instruction(), std::mem::take(&mut self.side.operations[self.id.index()]));
        if self.nature() == Nature::Opaque {
            let is_local_call = matches!(instruction.flow, Flow::Call(Some(_)));
            let names = Vec::from_iter(instruction.operands().map(|it| it.dense()));
            let text = if is_local_call { &operations[0].name } else { &instruction.text };
            self.touch_everything(&format!("{text}{names:?}"), record);
        } else {
            let results = Vec::from_iter(operations.iter().flat_map(|operation| self.results(operation, record)));
            self.write(&results);
        }
        self.side.operations[self.id.index()] = operations;
    }

    fn touch_everything(&mut self, name: &str, record: &mut Record) {
        let value = self.terms.operation(name, &*self.slots);
        record.effects.push((self.made(value), self.id));
        for (slot, own) in self.slots.iter_mut().enumerate() {
            *own = self.terms.of(Head::Word(slot), [value]);
        }
    }

    fn results(&mut self, operation: &Operation, record: &mut Record) -> Vec<(Register, Value)> {
        let mut inputs = Vec::from_iter(operation.inputs.iter().map(|input| self.input(input)));
        let registers = operation.results.iter().flat_map(|result| result.registers());
        match operation.algebra {
            // What a constant or a sign means depends on who reads it.
            Algebra::Copy if operation.inputs[0].form.is_empty() => return registers.zip([inputs[0]]).collect(),
            Algebra::Commutative | Algebra::Sum => inputs[..2].sort_unstable(),
            Algebra::Copy | Algebra::Other => {}
        }
        if let Some(sums) = self.unordered_sums(operation, &inputs) {
            return registers.zip(sums).collect();
        }
        let value = self.apply(&operation.name, inputs, record);
        let words =
            Vec::from_iter(registers.enumerate().map(|(word, it)| (it, self.terms.of(Head::Word(word), [value]))));
        words.into_iter().map(|(register, word)| (register, self.made(word))).collect()
    }

    /// Takes in what it does to memory, and what memory does to it.
    fn apply(&mut self, name: &str, mut inputs: Vec<Value>, record: &mut Record) -> Value {
        let (instruction, nature) = (self.instruction(), self.nature());
        let spaces = match self.side.code.reach(self.id) {
            [true, true] => &[SHARED, GLOBAL][..],
            [true, false] => &[SHARED],
            [false, true] => &[GLOBAL],
            [false, false] => &[],
        };
        let is_effect = nature == Nature::Ordered || instruction.access.is_some_and(|access| access.is_store);
        if is_effect || instruction.access.is_some() {
            inputs.extend(self.guard.filter(|_| is_effect).into_iter().chain([self.slots[BARRIERS]]));
        }
        if !is_effect {
            inputs.extend(spaces.iter().map(|&slot| self.slots[slot]));
        }
        let counters = instruction.signals.iter().filter(|_| instruction.effect == Effect::Commit);
        let value =
            self.terms.operation(&counters.fold(name.into(), |name: String, it| format!("{name} {it:?}")), inputs);
        self.made(value);
        match nature {
            Nature::Ordered => {
                record.effects.push((value, self.id));
                let after = self.terms.of(Head::Memory, [value, self.slots[SHARED], self.slots[GLOBAL]]);
                (self.slots[SHARED], self.slots[GLOBAL]) = (after, after);
                if instruction.class == Class::Barrier {
                    self.slots[BARRIERS] = self.terms.of(Head::Barriers, [value]);
                }
                return after;
            }
            _ if is_effect => {
                record.effects.push((value, self.id));
                // Even at different offsets from one register, the stores of two lanes can meet.
                spaces
                    .iter()
                    .for_each(|&slot| self.slots[slot] = self.terms.of(Head::Memory, [value, self.slots[slot]]));
            }
            _ => record.loads.extend(instruction.access.map(|_| (value, self.id))),
        }
        value
    }

    fn unordered_sums(&mut self, operation: &Operation, inputs: &[Value]) -> Option<Vec<Value>> {
        self.side.ignores_order_of_sums.then_some(())?;
        let weight = |terms: &Terms, value: Value| match terms[value].head {
            Head::Sum(weight) => weight,
            _ => scrambled(value.0.into()),
        };
        let is_addend =
            |input: &Input| input.registers.is_some_and(|it| it.role == Role::Addend) && !input.form.contains('-');
        let weights = match operation.inputs.iter().position(is_addend) {
            Some(place) => {
                let product = self.terms.operation(&operation.name, [&inputs[..place], &inputs[place + 1..]].concat());
                let addends = Vec::from_iter(operation.inputs[place].registers?.registers().map(|it| self.read(it)));
                let sum = |(addend, word)| {
                    weight(self.terms, addend).wrapping_add(scrambled(u64::from(product.0) << 16 | word))
                };
                addends.into_iter().zip(1..).map(sum).collect()
            }
            None if operation.algebra == Algebra::Sum && operation.results[0].count() == 1 => {
                vec![weight(self.terms, inputs[0]).wrapping_add(weight(self.terms, inputs[1]))]
            }
            None => return None,
        };
        Some(weights.into_iter().map(|weight: u64| self.terms.of(Head::Sum(weight), [])).collect())
    }

    fn input(&mut self, Input { form, registers }: &Input) -> Value {
        let words = Vec::from_iter(registers.iter().flat_map(|it| it.registers()).map(|register| self.read(register)));
        let name = self.terms.name(form);
        if let ([word], "") = (&words[..], form.as_str()) { *word } else { self.terms.of(Head::Input(name), words) }
    }

    fn read(&self, register: Register) -> Value {
        let sees_other_lanes = self.nature() >= Nature::AcrossLanes && register.file.is_per_lane();
        let value = self.slots[register.dense() + if sees_other_lanes { ALL_LANES } else { 0 }];
        let term = &self.terms[value];
        // Under the guard of its write, nothing is left of what a register held before.
        let is_seen_through = term.head == Head::Guarded && Some(term.inputs[0]) == self.guard && !sees_other_lanes;
        if is_seen_through { term.inputs[1] } else { value }
    }

    fn mask(&self) -> Option<Range<usize>> {
        let kernel = self.side.code.kernel;
        kernel.vocabulary.lane_mask.map(|mask| mask.dense()..mask.dense() + kernel.wave_size as usize / 32)
    }

    fn write(&mut self, results: &[(Register, Value)]) {
        let mask = self.mask().unwrap_or_default();
        let is_as_launched = |slot: usize| self.terms[self.slots[slot]].head == Head::Entry(slot);
        let has_all_lanes = self.side.keeps_to_its_lanes && mask.clone().all(is_as_launched) || mask.is_empty();
        let lanes = (!has_all_lanes).then(|| self.terms.operation("if", &self.slots[mask.clone()]));
        for &(register, value) in results {
            let mut under = |condition: Option<Value>, slot: usize, value: Value| {
                self.slots[slot] =
                    condition.map_or(value, |it| self.terms.of(Head::Guarded, [it, value, self.slots[slot]]));
                self.slots[slot]
            };
            let value = under(self.guard, register.dense(), value);
            if register.file.is_per_lane() {
                under(lanes, ALL_LANES + register.dense(), value);
            }
        }
        if results.iter().any(|(register, _)| mask.contains(&register.dense())) {
            self.slots.copy_within(ALL_LANES..BARRIERS, 0);
        }
    }
}

fn leads_to_jump(code: &[Instruction]) -> bool {
    code.iter()
        .find(|it| it.flow != Flow::Next && it.guard.is_none())
        .is_some_and(|it| matches!(it.flow, Flow::Jump(_)) && !it.sources.is_empty())
}
