//! What the IR's integer operations give for known inputs.

use std::cmp::Ordering;

use warpwave_ir::{Comparison, IntegerOp};

/// `None` for a shift by 32 or more, on which chips disagree, and for floats.
pub(crate) fn apply(op: IntegerOp, [a, b, c]: [u32; 3]) -> Option<u32> {
    Some(match op {
        IntegerOp::Add => a.wrapping_add(b).wrapping_add(c),
        IntegerOp::MultiplyAdd => a.wrapping_mul(b).wrapping_add(c),
        IntegerOp::MultiplyHigh { signed: true } => {
            ((i64::from(a as i32) * i64::from(b as i32) + i64::from(c)) >> 32) as u32
        }
        IntegerOp::MultiplyHigh { signed: false } => ((u64::from(a) * u64::from(b) + u64::from(c)) >> 32) as u32,
        IntegerOp::ShiftLeftAdd => a.checked_shl(b)?.wrapping_add(c),
        IntegerOp::ShiftRight { signed: true } => (a as i32).checked_shr(b)? as u32,
        IntegerOp::ShiftRight { signed: false } => a.checked_shr(b)?,
        IntegerOp::Logic(table) => logic(table, [a, b, c]),
        IntegerOp::Compare { comparison, signed: true } => truth(comparison, (a as i32).cmp(&(b as i32))),
        IntegerOp::Compare { comparison, signed: false } => truth(comparison, a.cmp(&b)),
        IntegerOp::Select => {
            if c == 0 {
                b
            } else {
                a
            }
        }
        IntegerOp::Half { upper } => {
            if upper {
                a >> 16
            } else {
                a & 0xffff
            }
        }
        IntegerOp::PickBytes => u32::from_le_bytes([0, 4, 8, 12].map(|nibble| {
            let byte = (u64::from(b) << 32 | u64::from(a)).to_le_bytes()[(c >> nibble & 7) as usize];
            if c >> nibble & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
        })),
        IntegerOp::FirstLane => a,
        IntegerOp::CompareFloats(_) => return None,
    })
}

pub(crate) fn truth(comparison: Comparison, order: Ordering) -> u32 {
    let holds = match comparison {
        Comparison::Equal => order.is_eq(),
        Comparison::NotEqual => order.is_ne(),
        Comparison::Less => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
        Comparison::Greater => order.is_gt(),
        Comparison::GreaterOrEqual => order.is_ge(),
    };
    if holds { u32::MAX } else { 0 }
}

pub(crate) fn logic(table: u8, [a, b, c]: [u32; 3]) -> u32 {
    let row = |index: u8| u32::from(table >> index & 1).wrapping_neg();
    let choose = |by: u32, set: u32, clear: u32| by & set | !by & clear;
    let with_a = |base: u8| choose(b, choose(c, row(base + 3), row(base + 2)), choose(c, row(base + 1), row(base)));
    choose(a, with_a(4), with_a(0))
}

/// The bits of a result that can change with the `open` bits of the inputs, which are zero in `known`.
pub(crate) fn undecided_bits(table: u8, known: [u32; 3], open: [u32; 3]) -> u32 {
    let filled = |fills: u8| {
        std::array::from_fn(|input| known[input] | open[input] & u32::from(fills >> input & 1).wrapping_neg())
    };
    (1..8).fold(0, |bits, fills| bits | (logic(table, filled(fills)) ^ logic(table, known)))
}
