//! Follows integer registers, as constants or as "some unknown plus a constant", which is enough to count a loop's trips.

use warpwave_ir::{Computation, Guard, Instruction, IntegerOp, Register, Term};

use crate::integer;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Value {
    /// Names an unknown; 0 for a plain constant.
    base: u32,
    offset: u32,
}

impl Value {
    fn constant(offset: u32) -> Self {
        Self { base: 0, offset }
    }

    fn known(self) -> Option<u32> {
        (self.base == 0).then_some(self.offset)
    }
}

/// Hands out unknowns that equal no other.
#[derive(Default)]
pub(super) struct Unknowns(u32);

impl Unknowns {
    fn fresh(&mut self) -> Value {
        self.0 = self.0.wrapping_add(1).max(1);
        Value { base: self.0, offset: 0 }
    }
}

#[derive(Clone)]
pub(super) struct Values(Vec<Value>);

impl Values {
    pub fn unknown(unknowns: &mut Unknowns) -> Self {
        Self((0..Register::COUNT).map(|_| unknowns.fresh()).collect())
    }

    /// Takes [`Register::dense`].
    pub fn forget(&mut self, register: usize, unknowns: &mut Unknowns) {
        self.0[register] = unknowns.fresh();
    }

    /// Keeps what holds on both paths.
    pub fn merge(&mut self, other: &Self, unknowns: &mut Unknowns) {
        for (own, _) in self.0.iter_mut().zip(&other.0).filter(|(own, other)| *own != *other) {
            *own = unknowns.fresh();
        }
    }

    pub fn holds(&self, guard: Option<Guard>) -> Option<bool> {
        Reader(|register| Some(self.0[register.dense()])).holds(guard)
    }

    pub fn execute(&mut self, instruction: &Instruction, unknowns: &mut Unknowns) {
        if instruction.guard.is_none() && instruction.computations.is_empty() {
            let results = instruction.results.iter();
            return results.for_each(|operand| self.0[operand.dense()].fill_with(|| unknowns.fresh()));
        }
        let Some(results) = Reader(|register| Some(self.0[register.dense()])).results(instruction) else {
            return;
        };
        instruction.writes().for_each(|register| self.forget(register.dense(), unknowns));
        results.into_iter().for_each(|(register, value)| self.0[register.dense()] = value);
    }
}

/// The few flags that a path has set. Compilers steer `else` and `switch` arms with them.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Constants(Vec<(Register, u32)>);

impl Constants {
    fn reader(&self) -> Reader<impl Fn(Register) -> Option<Value>> {
        Reader(|register| self.0.iter().find(|(own, _)| *own == register).map(|(_, value)| Value::constant(*value)))
    }

    /// Whether a branch is known or, for timing, assumed to be taken.
    pub fn is_taken(&self, branch: &Instruction) -> Option<bool> {
        self.reader().holds(branch.guard).or(branch.guard.and_then(Guard::with_all_lanes_active))
    }

    pub fn execute(&mut self, instruction: &Instruction) {
        if self.0.is_empty() && instruction.computations.is_empty() {
            return;
        }
        let Some(results) = self.reader().results(instruction) else { return };
        self.0.retain(|(own, _)| instruction.writes().all(|written| written != *own));
        let flags = results.into_iter().filter(|(register, _)| !register.file.is_per_lane());
        self.0.extend(flags.filter_map(|(register, value)| Some((register, value.known()?))));
        self.0.sort_unstable();
    }
}

/// Evaluates instructions, given what is known of each register.
struct Reader<F: Fn(Register) -> Option<Value>>(F);

impl<F: Fn(Register) -> Option<Value>> Reader<F> {
    fn holds(&self, guard: Option<Guard>) -> Option<bool> {
        guard.map_or(Some(true), |guard| Some((self.0(guard.register)?.known()? == 0) == guard.negated))
    }

    /// The results that can be worked out; `None` where the instruction is known not to run.
    fn results(&self, instruction: &Instruction) -> Option<Vec<(Register, Value)>> {
        let runs = self.holds(instruction.guard);
        let computations = instruction.computations.iter().filter(|it| runs.is_some() && !it.result.is_temporary());
        (runs != Some(false)).then(|| computations.filter_map(|it| Some((it.result, self.evaluate(it)?))).collect())
    }

    fn term(&self, term: Term) -> Option<Value> {
        Some(match term {
            Term::Constant(value) => Value::constant(value),
            Term::Register(register) if !register.is_temporary() => self.0(register)?,
            Term::Negated(register) => Value::constant(self.0(register)?.known()?.wrapping_neg()),
            Term::Inverted(register) => Value::constant(!self.0(register)?.known()?),
            _ => return None,
        })
    }

    fn evaluate(&self, computation: &Computation) -> Option<Value> {
        let [a, b, c] = computation.terms.map(|term| self.term(term));
        let known = |value: Option<Value>| value?.known();
        let sum = |a: Value, b: Value| {
            (a.base == 0 || b.base == 0)
                .then(|| Value { base: a.base | b.base, offset: a.offset.wrapping_add(b.offset) })
        };
        if let [Some(a), Some(b), Some(c)] = [a, b, c].map(known) {
            return integer::apply(computation.op, [a, b, c]).map(Value::constant);
        }
        match computation.op {
            IntegerOp::Add => sum(sum(a?, b?)?, c?),
            IntegerOp::FirstLane => a,
            IntegerOp::MultiplyAdd if known(b) == Some(1) => sum(a?, c?),
            IntegerOp::MultiplyAdd => sum(Value::constant(known(a)?.wrapping_mul(known(b)?)), c?),
            IntegerOp::ShiftLeftAdd => sum(Value::constant(known(a)?.checked_shl(known(b)?)?), c?),
            IntegerOp::Select => {
                if known(c)? == 0 {
                    b
                } else {
                    a
                }
            }
            // An unknown input does no harm where it makes no difference, as in `x & 0`.
            IntegerOp::Logic(table) => {
                let inputs = [a, b, c].map(known);
                let (bits, open) = (inputs.map(Option::unwrap_or_default), inputs.map(|it| it.map_or(u32::MAX, |_| 0)));
                (integer::undecided_bits(table, bits, open) == 0).then(|| Value::constant(integer::logic(table, bits)))
            }
            // Two offsets from one unknown, which is taken not to wrap around.
            IntegerOp::Compare { comparison, .. } if a?.base == b?.base => {
                Some(Value::constant(integer::truth(comparison, (a?.offset.wrapping_sub(b?.offset) as i32).cmp(&0))))
            }
            _ => None,
        }
    }
}
