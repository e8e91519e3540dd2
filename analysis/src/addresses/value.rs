//! An integer in each lane of a wave: what is known of it, and arithmetic on that.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHasher};
use warpwave_ir::IntegerOp;

use crate::integer;

pub(super) const MOST_LANES: usize = 64;
/// Keeps the memory of a huge kernel in bounds. Further values are unknown.
const MOST_PATTERNS: usize = 1 << 15;

pub(super) type Lanes = [u32; MOST_LANES];

/// `pattern[lane] + offset + u`, where `u` is not known but is the same in every lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Value {
    /// An index into [`Arithmetic`]'s table. A pattern is 0 in the first lane, and pattern 0 in all of them.
    pub pattern: u32,
    pub offset: u32,
    /// The bits that `u` may have set.
    pub open: u32,
    /// The bits that rest on the assumption that the block is one-dimensional.
    pub assumed: u32,
}

impl Value {
    pub const UNKNOWN: Self = Self { pattern: u32::MAX, offset: 0, open: u32::MAX, assumed: 0 };
    pub const UNIFORM: Self = Self { pattern: 0, offset: 0, open: u32::MAX, assumed: 0 };

    pub const fn constant(offset: u32) -> Self {
        Self { pattern: 0, offset, open: 0, assumed: 0 }
    }

    pub fn as_constant(self) -> Option<u32> {
        (self.is_uniform() && self.is_exact()).then_some(self.offset)
    }

    pub fn is_uniform(self) -> bool {
        self.pattern == 0
    }

    pub fn is_exact(self) -> bool {
        self.open == 0
    }

    pub fn is_unknown(self) -> bool {
        self.pattern == Self::UNKNOWN.pattern
    }

    /// Covers both, where all lanes come the same way.
    pub fn or(self, other: Self) -> Self {
        if self.pattern != other.pattern {
            return Self::UNKNOWN;
        }
        let offset = self.offset & other.offset;
        let open = |value: Self| bits_of_sum(value.offset ^ offset, value.open);
        Self { offset, open: open(self) | open(other), assumed: self.assumed | other.assumed, ..self }
    }

    /// The same for the next trip of a loop. A value that keeps changing is left only its alignment.
    pub fn or_later(self, other: Self) -> Self {
        match self.or(other) {
            both if both == self || self.is_exact() => both,
            both => Self { open: from_lowest(both.open), ..both },
        }
    }
}

pub(super) fn each(lanes: &Lanes, change: impl Fn(u32) -> u32) -> Lanes {
    by_lane(|lane| change(lanes[lane]))
}

/// Compiles to vector code, which `array::from_fn` does not.
pub(super) fn by_lane(value: impl Fn(usize) -> u32) -> Lanes {
    let mut lanes = [0; MOST_LANES];
    lanes.iter_mut().enumerate().for_each(|(lane, own)| *own = value(lane));
    lanes
}

/// Where the two parts of a sum overlap, a carry can reach any higher bit.
fn carries(known: u32, open: u32) -> u32 {
    from_lowest(known & open)
}

/// The lowest set bit and all above it.
fn from_lowest(bits: u32) -> u32 {
    bits | bits.wrapping_neg()
}

/// The bits that a number of at most `largest` can have, if it has none below those of `bits`.
fn bits_up_to(largest: Option<u32>, bits: u32) -> u32 {
    from_lowest(bits) & largest.map_or(u32::MAX, |it| u32::MAX.checked_shr(it.leading_zeros()).unwrap_or(0))
}

fn bits_of_sum(a: u32, b: u32) -> u32 {
    if a & b == 0 { a | b } else { bits_up_to(a.checked_add(b), a | b) }
}

/// A value bit by bit.
struct Bits {
    known: Lanes,
    /// Not known. They are zero in `known`.
    open: u32,
    /// Those that may differ between lanes, whether known or not.
    varying: u32,
}

pub(super) struct Arithmetic {
    patterns: IndexSet<Lanes, FxBuildHasher>,
    /// Counts the results whose pattern may depend on more than the patterns of their inputs.
    pub surprises: usize,
    /// A hash of the inputs to all operations other than sums and products, as far as their results are known.
    pub trail: FxHasher,
}

impl Arithmetic {
    pub fn new() -> Self {
        Self { patterns: IndexSet::from_iter([[0; MOST_LANES]]), surprises: 0, trail: FxHasher::default() }
    }

    /// Without the unknown part. `None` where the lanes' differences are not known.
    pub fn lanes(&self, value: Value) -> Option<Lanes> {
        Some(each(self.patterns.get_index(value.pattern as usize)?, |own| own.wrapping_add(value.offset)))
    }

    pub fn value(&mut self, lanes: Lanes, open: u32) -> Value {
        if self.patterns.len() >= MOST_PATTERNS {
            return Value::UNKNOWN;
        }
        let (pattern, _) = self.patterns.insert_full(each(&lanes, |own| own.wrapping_sub(lanes[0])));
        Value { pattern: pattern as u32, offset: lanes[0], open, assumed: 0 }
    }

    pub fn apply(&mut self, op: IntegerOp, inputs @ [a, b, c]: [Value; 3]) -> Value {
        let result = self.result(op, inputs);
        let is_linear = matches!(op, IntegerOp::Add | IntegerOp::MultiplyAdd | IntegerOp::ShiftLeftAdd);
        if !is_linear {
            self.note(inputs, result);
        }
        // Enough to see through indices that are packed into one register.
        let assumed = match op {
            _ if result.is_unknown() || a.assumed | b.assumed | c.assumed == 0 => 0,
            IntegerOp::ShiftLeftAdd if b.assumed == 0 => a.assumed.checked_shl(b.offset).unwrap_or(0) | c.assumed,
            IntegerOp::AND if a.assumed == 0 && a.as_constant().is_some() => b.assumed & a.offset,
            IntegerOp::AND if b.assumed == 0 && b.as_constant().is_some() => a.assumed & b.offset,
            IntegerOp::ShiftRight { .. } if b.assumed == 0 => a.assumed.checked_shr(b.offset).unwrap_or(0),
            _ => u32::MAX,
        };
        Value { assumed, ..result }
    }

    /// For an operation that may give another pattern in the next iteration.
    pub fn note(&mut self, inputs: [Value; 3], result: Value) {
        let is_uniform = inputs.iter().all(|it| it.is_uniform());
        if !result.is_unknown() && (!is_uniform || result.open != u32::MAX) {
            self.surprises += usize::from(!is_uniform);
            inputs.hash(&mut self.trail);
        }
    }

    fn result(&mut self, op: IntegerOp, [a, b, c]: [Value; 3]) -> Value {
        if let (Some(a), Some(b), Some(c)) = (a.as_constant(), b.as_constant(), c.as_constant()) {
            // A constant that is neither true nor false is a mask with a bit for each lane.
            let is_mask = op == IntegerOp::Select && c != 0 && c != u32::MAX;
            return integer::apply(op, [a, b, c]).filter(|_| !is_mask).map_or(Value::UNKNOWN, Value::constant);
        }
        let result = match (op, b.as_constant()) {
            (IntegerOp::Add, _) => self.add(a, b).and_then(|sum| self.add(sum, c)),
            (IntegerOp::MultiplyAdd, _) => self.multiply(a, b).and_then(|product| self.add(product, c)),
            (IntegerOp::ShiftLeftAdd, Some(shift @ ..32)) => self.scale(a, 1 << shift).and_then(|it| self.add(it, c)),
            (IntegerOp::Select, _) if c.is_uniform() => match c.as_constant() {
                Some(0) => Some(b),
                Some(u32::MAX) => Some(a),
                Some(_) => return Value::UNKNOWN,
                None => Some(a.or(b)),
            },
            (IntegerOp::Select, _) if a == b && a.is_exact() => Some(a),
            (IntegerOp::FirstLane, _) if !a.is_unknown() => Some(Value { pattern: 0, ..a }),
            (IntegerOp::FirstLane, _) => Some(Value::UNIFORM),
            (IntegerOp::Logic(table), _) => self.logic(table, [a, b, c]),
            _ if [a, b, c].iter().all(|it| it.is_exact()) => self.lane_by_lane(op, [a, b, c]),
            (IntegerOp::ShiftRight { signed }, Some(shift @ ..32)) => self.shift_right(a, shift, signed),
            // Either the value fits in 16 bits, or both halves are used and add up to it.
            (IntegerOp::Half { upper: false }, _) => Some(a),
            (IntegerOp::Half { upper: true }, _) if !a.is_unknown() => Some(Value::UNIFORM),
            _ => None,
        };
        result.unwrap_or(if [a, b, c].iter().all(|it| it.is_uniform()) { Value::UNIFORM } else { Value::UNKNOWN })
    }

    /// The product with a constant.
    fn scale(&mut self, value: Value, factor: u32) -> Option<Value> {
        let open = match factor {
            0 => return Some(Value::constant(0)),
            1 => return Some(value),
            _ if factor.is_power_of_two() => value.open << factor.ilog2(),
            _ => bits_up_to(value.open.checked_mul(factor), value.open << factor.trailing_zeros()),
        };
        Some(match value.is_uniform() {
            true => Value { pattern: 0, offset: value.offset.wrapping_mul(factor), open, assumed: 0 },
            false => self.value(each(&self.lanes(value)?, |own| own.wrapping_mul(factor)), open),
        })
    }

    fn add(&mut self, a: Value, b: Value) -> Option<Value> {
        let open = bits_of_sum(a.open, b.open);
        if a.is_uniform() || b.is_uniform() {
            let sum =
                Value { pattern: a.pattern.max(b.pattern), offset: a.offset.wrapping_add(b.offset), open, assumed: 0 };
            return (!sum.is_unknown()).then_some(sum);
        }
        let (a, b) = (self.lanes(a)?, self.lanes(b)?);
        Some(self.value(by_lane(|lane| a[lane].wrapping_add(b[lane])), open))
    }

    fn multiply(&mut self, a: Value, b: Value) -> Option<Value> {
        match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) => self.scale(b, factor),
            (_, Some(factor)) => self.scale(a, factor),
            _ if a.is_uniform() && b.is_uniform() => {
                let zeros = |value: Value| (value.offset | value.open).trailing_zeros();
                Some(Value { open: u32::MAX.checked_shl(zeros(a) + zeros(b)).unwrap_or(0), ..Value::UNIFORM })
            }
            _ if a.is_exact() && b.is_exact() => self.lane_by_lane(IntegerOp::MultiplyAdd, [a, b, Value::constant(0)]),
            _ => None,
        }
    }

    fn lane_by_lane(&mut self, op: IntegerOp, [a, b, c]: [Value; 3]) -> Option<Value> {
        let (a, b, c) = (self.lanes(a)?, self.lanes(b)?, self.lanes(c)?);
        let mut result = [0; MOST_LANES];
        for (lane, own) in result.iter_mut().enumerate() {
            *own = integer::apply(op, [a[lane], b[lane], c[lane]])?;
        }
        Some(self.value(result, 0))
    }

    fn shift_right(&mut self, value: Value, shift: u32, signed: bool) -> Option<Value> {
        let shifted = |bits: u32, signed| if signed { (bits as i32 >> shift) as u32 } else { bits >> shift };
        if value.is_uniform() && value.offset & value.open == 0 {
            return Some(Value { offset: shifted(value.offset, signed), open: shifted(value.open, signed), ..value });
        }
        let lanes = self.lanes(value)?;
        if lanes.iter().all(|own| own & value.open == 0) {
            return Some(self.value(each(&lanes, |own| shifted(own, signed)), shifted(value.open, signed)));
        }
        // The sum is an index, which does not wrap around. Its known part may be negative.
        let is_aligned = value.open.trailing_zeros() >= shift;
        is_aligned.then(|| self.value(each(&lanes, |own| shifted(own, true)), shifted(value.open, signed)))
    }

    fn bits(&self, value: Value) -> Option<Bits> {
        let lanes = self.lanes(value)?;
        let (any, varying) = lanes.iter().fold((0, 0), |(any, varying), own| (any | own, varying | (own ^ lanes[0])));
        let carries = carries(any, value.open);
        let open = value.open | carries;
        Some(Bits { known: each(&lanes, |own| own & !open), open, varying: varying | from_lowest(varying & carries) })
    }

    fn logic(&mut self, table: u8, [a, b, c]: [Value; 3]) -> Option<Value> {
        if a.is_uniform() && b.is_uniform() && c.is_uniform() {
            let open_in = |value: Value| value.open | carries(value.offset, value.open);
            let known = [a.offset & !open_in(a), b.offset & !open_in(b), c.offset & !open_in(c)];
            let open = integer::undecided_bits(table, known, [open_in(a), open_in(b), open_in(c)]);
            return Some(Value { open, ..Value::constant(integer::logic(table, known) & !open) });
        }
        let (a, b, c) = (self.bits(a)?, self.bits(b)?, self.bits(c)?);
        let known = |lane: usize| [a.known[lane], b.known[lane], c.known[lane]];
        let open = match [a.open, b.open, c.open] {
            [0, 0, 0] => 0,
            open => (0..MOST_LANES).fold(0, |bits, lane| bits | integer::undecided_bits(table, known(lane), open)),
        };
        let is_same_in_all_lanes = open & (a.varying | b.varying | c.varying) == 0;
        is_same_in_all_lanes.then(|| self.value(by_lane(|lane| integer::logic(table, known(lane)) & !open), open))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A step of a random program: an operation and the numbers of three earlier values.
    fn step() -> impl Strategy<Value = (IntegerOp, [prop::sample::Index; 3])> {
        let plain = [
            IntegerOp::Add,
            IntegerOp::MultiplyAdd,
            IntegerOp::ShiftLeftAdd,
            IntegerOp::AND,
            IntegerOp::OR,
            IntegerOp::XOR,
        ];
        let op = prop_oneof![6 => prop::sample::select(plain.to_vec()), 1 => any::<u8>().prop_map(IntegerOp::Logic)];
        (op, any::<[prop::sample::Index; 3]>())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_is_claimed_holds_for_any_argument(steps in prop::collection::vec(step(), 1..12), argument: u32) {
            let mut arithmetic = Arithmetic::new();
            let ids: Lanes = std::array::from_fn(|lane| lane as u32);
            let mut values = vec![(arithmetic.value(ids, 0), ids), (Value::UNIFORM, [argument; MOST_LANES])];
            values.extend([0, 0, 3, 7, 8, 0x80].map(|number| (Value::constant(number), [number; MOST_LANES])));
            for (op, inputs) in steps {
                let inputs = inputs.map(|index| *index.get(&values));
                let real = (0..MOST_LANES).map(|lane| integer::apply(op, inputs.map(|(_, real)| real[lane])));
                let Some(real) = real.collect::<Option<Vec<_>>>() else { continue };
                let claimed = arithmetic.apply(op, inputs.map(|(value, _)| value));
                if let Some(known) = arithmetic.lanes(claimed) {
                    let rest = real[0].wrapping_sub(known[0]);
                    prop_assert_eq!(rest & !claimed.open, 0);
                    prop_assert_eq!(&real[..], &known.map(|own| own.wrapping_add(rest))[..]);
                }
                values.push((claimed, real.try_into().unwrap()));
            }
        }
    }
}
