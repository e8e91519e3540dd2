//! The integer arithmetic that loop counters and addresses are made of, in a form that analyses can evaluate.

use crate::Register;

/// `result = op(terms)` on 32 bits. All the computations of one instruction read before any writes, except that a
/// [`Register::temporary`] carries a value from one of them to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Computation {
    pub op: IntegerOp,
    pub result: Register,
    pub terms: [Term; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerOp {
    /// `a + b + c`, which also serves as a copy.
    Add,
    /// `a * b + c`
    MultiplyAdd,
    /// The upper 32 bits of `a * b + c`, where `c` has no sign.
    MultiplyHigh { signed: bool },
    /// `(a << b) + c`
    ShiftLeftAdd,
    /// `a >> b`
    ShiftRight { signed: bool },
    /// The bitwise function of a, b and c with this truth table, where a = 0xf0, b = 0xcc and c = 0xaa.
    Logic(u8),
    /// All ones where `a` compares so to `b`, else zero.
    Compare { comparison: Comparison, signed: bool },
    /// The same for floats. Equal numbers stand for the same comparison.
    CompareFloats(u8),
    /// `a` where `c` is not zero, else `b`.
    Select,
    /// The lower or upper 16 bits of `a`, as a factor of a product that may be made of several.
    Half { upper: bool },
    /// Each of the four low nibbles of `c` picks a byte of `b:a`; its top bit spreads that byte's sign.
    PickBytes,
    /// What `a` is in the first lane.
    FirstLane,
}

impl IntegerOp {
    pub const AND: Self = Self::Logic(0xf0 & 0xcc);
    pub const OR: Self = Self::Logic(0xf0 | 0xcc);
    /// `b` where `a` has ones, else `c`.
    pub const INSERT: Self = Self::Logic(0xca);
    pub const XOR: Self = Self::Logic(0xf0 ^ 0xcc);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Constant(u32),
    Register(Register),
    Negated(Register),
    Inverted(Register),
    /// Not known, but the same in every lane: an argument or a block id.
    Uniform,
    /// The same, but it has a place that does not change during a launch.
    Parameter(u32),
    /// Not known, and may differ from lane to lane.
    Unknown,
    /// The thread's index in its block, along axis 0, 1 or 2.
    Thread(u8),
    BlockSize(u8),
    /// How many of the `count` lanes from `first` on come before this one.
    LanesBefore {
        first: u8,
        count: u8,
    },
}

impl Term {
    pub const ZERO: Self = Self::Constant(0);

    pub fn register(self) -> Option<Register> {
        match self {
            Self::Register(register) | Self::Negated(register) | Self::Inverted(register) => Some(register),
            _ => None,
        }
    }

    pub fn negated(self) -> Option<Self> {
        match self {
            Self::Constant(value) => Some(Self::Constant(value.wrapping_neg())),
            Self::Register(register) => Some(Self::Negated(register)),
            Self::Negated(register) => Some(Self::Register(register)),
            Self::Uniform | Self::Parameter(_) => Some(Self::Uniform),
            _ => None,
        }
    }
}
