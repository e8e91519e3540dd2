//! Defines the operators that computations are made of, by what they give for known inputs `a`, `b` and `c`.

use std::cmp::Ordering;

/// A truth is all ones or zero. A shift by 32 or more leaves no bits but the sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// `a + b + c`, which also serves as a copy.
    Add,
    /// What `a + b + c` carries into the next word: 0, 1 or 2.
    Carry,
    /// `a * b + c`
    MultiplyAdd,
    /// The upper 32 bits of `a * b + c`, where `c` has no sign.
    MultiplyHigh {
        signed: bool,
    },
    /// `(a << b) + c`
    ShiftLeftAdd,
    /// `a >> b`
    ShiftRight {
        signed: bool,
    },
    /// The bitwise function with this truth table, where a = 0xf0, b = 0xcc and c = 0xaa.
    Logic(u8),
    /// Whether `a` compares so to `b`.
    Compare {
        comparison: Comparison,
        signed: bool,
    },
    /// Whether `a` and `b`, the upper halves of two numbers that are compared, are equal. Where they are not known,
    /// they are taken to be.
    SameUpperHalf,
    /// `a` where `c` is not zero, else `b`.
    Select,
    /// The low bits of `a`, for a narrow multiplier. A value that is not known is taken to fit.
    Factor {
        bits: u8,
        signed: bool,
    },
    /// The upper 16 bits of `a`, for the same.
    UpperFactor,
    /// `a`, of which a narrow write keeps a part. If it is not known, that part is taken to be of no use, and zero.
    Kept,
    /// Each of the four low nibbles of `c` picks a byte of `b:a`; its top bit spreads that byte's sign.
    PickBytes,
    CountOnes,
    LeadingZeros,

    /// Whether the order of two floats is among these bits: 1 for less, 2 equal, 4 greater, 8 unordered. 16 marks
    /// a comparison that flushes denormals.
    CompareFloats(u8),
    /// `a * b + c` on floats, rounded once.
    FloatMultiplyAdd,
    /// `a * b` on floats.
    FloatMultiplyTowardsZero,
    /// Hardware's is off by up to one place, which the steps of a division correct.
    Reciprocal,
    Truncate,
    Floor,
    Ceiling,
    ToFloat {
        signed: bool,
        rounds_up: bool,
    },
    /// Rounds towards zero, and saturates.
    ToInteger {
        signed: bool,
    },

    Across(Exchange),
}

/// An operator whose result in one lane depends on other lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exchange {
    /// What `a` is in the first active lane.
    FirstLane,
    /// What `a` is in lane `b`.
    ReadLane,
    /// A bit for each of the lower or upper 32 lanes that is active, and in which `a` is not zero.
    Ballot { upper: bool },
    /// Whether this lane's bit of `b:a` is set.
    OwnBit,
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

impl Operator {
    pub const AND: Self = Self::Logic(0xf0 & 0xcc);
    pub const OR: Self = Self::Logic(0xf0 | 0xcc);
    pub const XOR: Self = Self::Logic(0xf0 ^ 0xcc);
    pub const NOT: Self = Self::Logic(!0xf0);
    /// `b` where `a` has ones, else `c`.
    pub const INSERT: Self = Self::Logic(0xca);

    /// `None` for an [`Exchange`], which one lane cannot tell.
    #[inline]
    pub fn apply(self, [a, b, c]: [u32; 3]) -> Option<u32> {
        let float = f32::from_bits;
        Some(match self {
            Self::Add => a.wrapping_add(b).wrapping_add(c),
            Self::Carry => ((u64::from(a) + u64::from(b) + u64::from(c)) >> 32) as u32,
            Self::MultiplyAdd => a.wrapping_mul(b).wrapping_add(c),
            Self::MultiplyHigh { signed } => {
                (widened(a, signed).wrapping_mul(widened(b, signed)).wrapping_add(c.into()) >> 32) as u32
            }
            Self::ShiftLeftAdd => a.unbounded_shl(b).wrapping_add(c),
            Self::ShiftRight { signed } => (widened(a, signed) >> b.min(32)) as u32,
            Self::Logic(table) => logic(table, [a, b, c]),
            Self::Compare { comparison, signed } => {
                truth(comparison.holds(widened(a, signed).cmp(&widened(b, signed))))
            }
            Self::SameUpperHalf => truth(a == b),
            Self::Select => [a, b][usize::from(c == 0)],
            Self::Factor { bits, signed } => (widened(a << (32 - bits), signed) >> (32 - bits)) as u32,
            Self::UpperFactor => a >> 16,
            Self::Kept => a,
            Self::PickBytes => u32::from_le_bytes([0, 4, 8, 12].map(|nibble| {
                let byte = (u64::from(b) << 32 | u64::from(a)).to_le_bytes()[(c >> nibble & 7) as usize];
                if c >> nibble & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
            })),
            Self::CountOnes => a.count_ones(),
            Self::LeadingZeros => a.leading_zeros(),
            Self::CompareFloats(orders) => {
                truth(orders >> float(a).partial_cmp(&float(b)).map_or(3, |order| order as i8 + 1) & 1 == 1)
            }
            Self::FloatMultiplyAdd => float(a).mul_add(float(b), float(c)).to_bits(),
            Self::FloatMultiplyTowardsZero => {
                let (exact, nearest) = (f64::from(float(a)) * f64::from(float(b)), float(a) * float(b));
                nearest.to_bits() - u32::from(f64::from(nearest).abs() > exact.abs())
            }
            Self::Reciprocal => float(a).recip().to_bits(),
            Self::Floor => float(a).floor().to_bits(),
            Self::Ceiling => float(a).ceil().to_bits(),
            Self::Truncate => float(a).trunc().to_bits(),
            Self::ToFloat { signed, rounds_up } => {
                let (exact, nearest) = (widened(a, signed), widened(a, signed) as f32);
                (if rounds_up && (nearest as i64) < exact { nearest.next_up() } else { nearest }).to_bits()
            }
            Self::ToInteger { signed: true } => float(a) as i32 as u32,
            Self::ToInteger { signed: false } => float(a) as u32,
            Self::Across(_) => return None,
        })
    }
}

impl Comparison {
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        }
    }
}

pub fn truth(holds: bool) -> u32 {
    if holds { u32::MAX } else { 0 }
}

/// [`Operator::Logic`]
pub fn logic(table: u8, [a, b, c]: [u32; 3]) -> u32 {
    let row = |index: u8| truth(table >> index & 1 == 1);
    let choose = |by: u32, set: u32, clear: u32| by & set | !by & clear;
    let with_a = |base: u8| choose(b, choose(c, row(base + 3), row(base + 2)), choose(c, row(base + 1), row(base)));
    choose(a, with_a(4), with_a(0))
}

fn widened(word: u32, signed: bool) -> i64 {
    if signed { (word as i32).into() } else { word.into() }
}
