//! Holds the two sides of a comparison, from which it can be told on which trip of a loop its result changes.

use warpwave_ir::Operator;

use super::value::Value;

#[derive(Clone)]
pub(super) struct Compared {
    /// Among its instruction's computations.
    pub step: usize,
    pub sides: [Value; 2],
    is_signed: bool,
    /// Floats that move evenly for a while do not go on so.
    is_float: bool,
}

impl Compared {
    pub fn is_made_by(operator: Operator) -> bool {
        matches!(
            operator,
            Operator::Compare { .. } | Operator::SameUpperHalf | Operator::Carry | Operator::CompareFloats(_)
        )
    }

    /// `None` where the result is not known.
    pub fn new(step: usize, operator: Operator, inputs @ [a, b, c]: &[Value; 3]) -> Option<Self> {
        let sides = match operator {
            Operator::Carry if !inputs.iter().all(Value::is_exact) => return None,
            // A sum carries where it is more than what is left to the top.
            Operator::Carry => {
                let sum = Value::each_lane([a, c], |lane| a.known(lane).wrapping_add(c.known(lane)));
                [sum, Value::each_lane([b], |lane| !b.known(lane))]
            }
            _ if a.symbol()?.id == b.symbol()?.id => [a.clone(), b.clone()],
            _ => return None,
        };
        let is_signed = matches!(operator, Operator::Compare { signed: true, .. }) || !a.is_exact();
        Some(Self { step, sides, is_signed, is_float: matches!(operator, Operator::CompareFloats(_)) })
    }

    /// How many times the sides can move by these amounts in a lane before their order changes, and before one wraps around.
    pub fn moves_until(&self, by: &[Value; 2], lane: usize) -> [u64; 2] {
        let lowest = if self.is_signed { i64::from(i32::MIN) } else { 0 };
        let number = |word: u32| if self.is_signed { i64::from(word as i32) } else { word.into() };
        let [a, b] = [0, 1].map(|side| (number(self.sides[side].known(lane)), i64::from(by[side].known(lane) as i32)));
        let until_zero = |value: i64, speed: i64| match (value, speed) {
            (_, 0) => u64::MAX,
            (0, _) => 1,
            _ if value.signum() == speed.signum() => u64::MAX,
            _ => value.unsigned_abs().div_ceil(speed.unsigned_abs()),
        };
        let until_wrap = |(value, speed): (i64, i64)| match speed {
            _ if self.is_float && speed != 0 => 0,
            _ => until_zero(value - (lowest - 1), speed).min(until_zero(value - (lowest + (1 << 32)), speed)),
        };
        [until_zero(a.0 - b.0, a.1 - b.1), until_wrap(a).min(until_wrap(b))]
    }
}
