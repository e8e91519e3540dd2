//! Writes down what an instruction computes. Each method adds the steps that it needs, and returns their value.

use warpwave_ir::{Comparison, Computation, Effect, Exchange, Operator, Register, Term};

/// A 64-bit number, low half first.
pub(crate) type Pair = [Term; 2];

pub(crate) const ZERO: Term = Term::ZERO;
const SIGN: Term = Term::Constant(1 << 31);

pub(crate) struct Meaning<'i>(pub &'i mut Vec<Computation>);

pub(crate) const fn number(value: u32) -> Term {
    Term::Constant(value)
}

pub(crate) fn upper_half(low: Register) -> Register {
    Register::new(low.file, low.index.saturating_add(1).min((low.file.size() - 1) as u8))
}

impl Meaning<'_> {
    pub fn set(&mut self, result: Register, value: Term) {
        match value {
            Term::Step(step) if self.0[usize::from(step)].result.is_none() => {
                self.0[usize::from(step)].result = Some(result)
            }
            _ => self.0.push(Computation { operator: Operator::Add, terms: [value, ZERO, ZERO], result: Some(result) }),
        }
    }

    pub fn set_pair(&mut self, low: Register, value: Pair) {
        self.set(low, value[0]);
        self.set(upper_half(low), value[1]);
    }

    pub fn step(&mut self, operator: Operator, terms: [Term; 3]) -> Term {
        if let [Some(a), Some(b), Some(c)] = terms.map(Term::constant)
            && let Some(value) = operator.apply([a, b, c])
        {
            return number(value);
        }
        match (operator, terms) {
            (Operator::Add, [only, ZERO, ZERO] | [ZERO, only, ZERO] | [ZERO, ZERO, only])
            | (Operator::ShiftLeftAdd | Operator::ShiftRight { .. }, [only, ZERO, ZERO])
            | (Operator::ShiftLeftAdd | Operator::MultiplyAdd, [ZERO, _, only])
            | (Operator::MultiplyAdd, [_, ZERO, only])
            | (Operator::AND, [only, Term::ONES, _]) => return only,
            _ => self.0.push(Computation { operator, terms, result: None }),
        }
        u8::try_from(self.0.len() - 1).map_or(Term::Unknown, Term::Step)
    }

    /// That of an asynchronous copy to the sum of these.
    pub fn fills(&mut self, base: Term, offset: u32) -> Effect {
        match self.step(Operator::Add, [base, Term::Constant(offset), Term::ZERO]) {
            Term::Step(step) => Effect::Fills(step),
            _ => Effect::None,
        }
    }

    pub fn unary(&mut self, operator: Operator, a: Term) -> Term {
        self.step(operator, [a, ZERO, ZERO])
    }

    pub fn binary(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        self.step(operator, [a, b, ZERO])
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.binary(Operator::Add, a, b)
    }

    pub fn subtract(&mut self, a: Term, b: Term) -> Term {
        let negated = self.negate(b);
        self.add(a, negated)
    }

    pub fn negate(&mut self, a: Term) -> Term {
        match a {
            Term::Register(register) => Term::Negated(register),
            Term::Negated(register) => Term::Register(register),
            _ => self.binary(Operator::MultiplyAdd, a, Term::ONES),
        }
    }

    pub fn invert(&mut self, a: Term) -> Term {
        if let Term::Register(register) = a { Term::Inverted(register) } else { self.unary(Operator::NOT, a) }
    }

    pub fn and(&mut self, a: Term, mask: u32) -> Term {
        self.binary(Operator::AND, a, number(mask))
    }

    pub fn shift_left(&mut self, a: Term, by: Term) -> Term {
        self.binary(Operator::ShiftLeftAdd, a, by)
    }

    pub fn shift_right(&mut self, a: Term, by: Term, signed: bool) -> Term {
        self.binary(Operator::ShiftRight { signed }, a, by)
    }

    pub fn compare(&mut self, comparison: Comparison, signed: bool, a: Term, b: Term) -> Term {
        self.binary(Operator::Compare { comparison, signed }, a, b)
    }

    pub fn is_not_zero(&mut self, a: Term) -> Term {
        self.compare(Comparison::NotEqual, false, a, ZERO)
    }

    pub fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match condition.constant() {
            Some(known) => [then, otherwise][usize::from(known == 0)],
            None => self.step(Operator::Select, [then, otherwise, condition]),
        }
    }

    /// The lesser where `takes_least` holds, else the greater.
    pub fn extreme(&mut self, takes_least: Term, signed: bool, a: Term, b: Term) -> Term {
        let is_less = self.compare(Comparison::Less, signed, a, b);
        let (if_less, otherwise) = (self.select(takes_least, a, b), self.select(takes_least, b, a));
        self.select(is_less, if_less, otherwise)
    }

    pub fn absolute(&mut self, a: Term) -> Term {
        let negated = self.negate(a);
        self.extreme(ZERO, true, a, negated)
    }

    /// So many ones, from the lowest bit up.
    pub fn low_ones(&mut self, count: Term) -> Term {
        self.step(Operator::ShiftLeftAdd, [number(1), count, Term::ONES])
    }

    /// `width` bits from bit `start` on.
    pub fn field(&mut self, a: Term, start: Term, width: Term, signed: bool) -> Term {
        let shifted = self.shift_right(a, start, signed);
        if signed {
            let spare = self.subtract(number(32), width);
            let at_top = self.shift_left(shifted, spare);
            return self.shift_right(at_top, spare, true);
        }
        let mask = self.low_ones(width);
        self.binary(Operator::AND, shifted, mask)
    }

    pub fn bits(&mut self, a: Term, start: u32, width: u32) -> Term {
        self.field(a, number(start), number(width), false)
    }

    pub fn with_float_signs(&mut self, a: Term, is_absolute: bool, is_negated: bool) -> Term {
        let magnitude = if is_absolute { self.and(a, !(1 << 31)) } else { a };
        if is_negated { self.binary(Operator::XOR, magnitude, SIGN) } else { magnitude }
    }

    pub fn across(&mut self, exchange: Exchange, a: Term, b: Term) -> Term {
        self.binary(Operator::Across(exchange), a, b)
    }
}

/// Arithmetic on 64 bits.
impl Meaning<'_> {
    pub fn extend(&mut self, a: Term, signed: bool) -> Pair {
        [a, if signed { self.shift_right(a, number(31), true) } else { ZERO }]
    }

    /// `carry` is 0 or 1.
    pub fn add_pairs(&mut self, a: Pair, b: Pair, carry: Term) -> Pair {
        let (low, over) =
            (self.step(Operator::Add, [a[0], b[0], carry]), self.step(Operator::Carry, [a[0], b[0], carry]));
        [low, self.step(Operator::Add, [a[1], b[1], over])]
    }

    pub fn subtract_pairs(&mut self, a: Pair, b: Pair) -> Pair {
        let inverted = b.map(|half| self.invert(half));
        self.add_pairs(a, inverted, number(1))
    }

    /// `a * b + c`, and what that carries out of 64 bits.
    pub fn multiply_wide(&mut self, a: Term, b: Term, c: Pair, signed: bool) -> (Pair, Term) {
        let low = self.step(Operator::MultiplyAdd, [a, b, c[0]]);
        let high = self.step(Operator::MultiplyHigh { signed }, [a, b, c[0]]);
        ([low, self.add(high, c[1])], self.binary(Operator::Carry, high, c[1]))
    }

    /// By up to 63.
    pub fn shift_pair_left(&mut self, [low, high]: Pair, by: Term) -> Pair {
        let (short_by, over_by) = (self.subtract(number(32), by), self.subtract(by, number(32)));
        let (within, beyond) = (self.shift_right(low, short_by, false), self.shift_left(low, over_by));
        let is_short = self.compare(Comparison::Less, false, by, number(32));
        let moved_up = self.select(is_short, within, beyond);
        [self.shift_left(low, by), self.step(Operator::ShiftLeftAdd, [high, by, moved_up])]
    }

    pub fn shift_pair_right(&mut self, [low, high]: Pair, by: Term, signed: bool) -> Pair {
        let (short_by, over_by) = (self.subtract(number(32), by), self.subtract(by, number(32)));
        let kept = self.shift_right(low, by, false);
        let (within, beyond) =
            (self.step(Operator::ShiftLeftAdd, [high, short_by, kept]), self.shift_right(high, over_by, signed));
        let is_short = self.compare(Comparison::Less, false, by, number(32));
        [self.select(is_short, within, beyond), self.shift_right(high, by, signed)]
    }

    /// Takes the outcome for the low halves, which have no sign.
    pub fn compare_uppers(&mut self, comparison: Comparison, signed: bool, [a, b]: [Term; 2], of_lows: Term) -> Term {
        let (is_same, of_uppers) = (self.binary(Operator::SameUpperHalf, a, b), self.compare(comparison, signed, a, b));
        self.select(is_same, of_lows, of_uppers)
    }

    pub fn compare_pairs(&mut self, comparison: Comparison, signed: bool, a: Pair, b: Pair) -> Term {
        let of_lows = self.compare(comparison, false, a[0], b[0]);
        self.compare_uppers(comparison, signed, [a[1], b[1]], of_lows)
    }
}
