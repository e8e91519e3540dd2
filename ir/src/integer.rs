//! The integer arithmetic that loop counters are made of, in a form that analyses can evaluate.

use crate::Register;

/// `result = op(terms)` on 32 bits. All the computations of one instruction read before any writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Computation {
    pub op: IntegerOp,
    pub result: Register,
    pub terms: [Term; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerOp {
    /// `a + b + c`, which also serves as a copy.
    Add,
    /// `a * b + c`
    MultiplyAdd,
    /// `(a << b) + c`
    ShiftLeftAdd,
    /// `a >> b`
    ShiftRight { signed: bool },
    /// The bitwise function of a, b and c with this truth table, where a = 0xf0, b = 0xcc and c = 0xaa.
    Logic(u8),
    /// All ones where `a` compares so to `b`, else zero.
    Compare { comparison: Comparison, signed: bool },
    /// `a` where `c` is not zero, else `b`.
    Select,
}

impl IntegerOp {
    pub const AND: Self = Self::Logic(0xf0 & 0xcc);
    pub const OR: Self = Self::Logic(0xf0 | 0xcc);
    pub const XOR: Self = Self::Logic(0xf0 ^ 0xcc);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Constant(u32),
    Register(Register),
    Negated(Register),
    Inverted(Register),
}

impl Term {
    pub const ZERO: Self = Self::Constant(0);

    pub fn negated(self) -> Option<Self> {
        match self {
            Self::Constant(value) => Some(Self::Constant(value.wrapping_neg())),
            Self::Register(register) => Some(Self::Negated(register)),
            Self::Negated(register) => Some(Self::Register(register)),
            Self::Inverted(_) => None,
        }
    }
}
