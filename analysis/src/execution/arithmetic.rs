//! Applies the IR's operators to values that may be only partly known.

use warpwave_ir::{Operator, logic, truth};

use super::value::{Ids, MOST_LANES, Rest, Symbol, Value, bits_of_sum, bits_up_to, from_lowest};

type Inputs<'v> = [&'v Value; 3];

/// Not for an operator that works across lanes.
pub(super) fn apply(operator: Operator, inputs: Inputs, ids: &mut Ids) -> Value {
    let is_exact = inputs.iter().all(|input| input.is_exact());
    let by_rule = match operator {
        Operator::Add | Operator::MultiplyAdd | Operator::ShiftLeftAdd => linear(operator, inputs, ids),
        Operator::Select => select(inputs, ids),
        _ if is_exact => None,
        _ => by_parts(operator, inputs, ids),
    };
    by_rule.unwrap_or_else(|| match () {
        _ if inputs.iter().any(|input| input.is_unknown()) => Value::UNKNOWN,
        _ if is_exact => witnesses(operator, inputs),
        _ if inputs.iter().all(|input| input.is_uniform()) => {
            let is_truth = matches!(operator, Operator::Compare { .. } | Operator::CompareFloats(_));
            let stand_in = witnesses(operator, inputs).offset;
            Value::ZERO.plus_symbol(Symbol { id: ids.fresh(), open: u32::MAX, stand_in, is_truth })
        }
        _ => witnesses(operator, inputs).strided(),
    })
}

fn witnesses(operator: Operator, inputs: Inputs) -> Value {
    Value::each_lane(inputs, |lane| operator.apply(inputs.map(|input| input.witness(lane))).unwrap_or_default())
}

fn distinct_lanes<const N: usize>(inputs: [&Value; N]) -> usize {
    if inputs.iter().all(|input| input.pattern.is_none()) { 1 } else { MOST_LANES }
}

fn linear(operator: Operator, [a, b, c]: Inputs, ids: &mut Ids) -> Option<Value> {
    let first = match (operator, a.as_constant(), b.as_constant()) {
        (Operator::Add, ..) => add(a, b),
        (Operator::MultiplyAdd, Some(factor), _) => scale(b, factor),
        (Operator::MultiplyAdd, _, Some(factor)) => scale(a, factor),
        (Operator::ShiftLeftAdd, _, Some(shift)) => scale(a, 1u32.unbounded_shl(shift)),
        (Operator::MultiplyAdd, ..) if a.is_uniform() && b.is_uniform() => {
            let zeros = |value: &Value| Some((value.offset | value.symbol()?.open).trailing_zeros());
            let open = u32::MAX.unbounded_shl(zeros(a)? + zeros(b)?);
            Value::uniform(ids.fresh(), open, a.witness(0).wrapping_mul(b.witness(0)))
        }
        _ if c.as_constant() == Some(0) => return None,
        _ => apply(operator, [a, b, &Value::ZERO], ids),
    };
    Some(add(&first, c))
}

fn add(a: &Value, b: &Value) -> Value {
    let known = match (&a.pattern, &b.pattern) {
        _ if b.as_constant() == Some(0) => return a.clone(),
        _ if a.is_unknown() || b.is_unknown() => return Value::UNKNOWN,
        (Some(_), Some(_)) => Value::by_lane(|lane| a.known(lane).wrapping_add(b.known(lane))),
        (one, other) => {
            Value { pattern: one.clone().or(other.clone()), ..Value::constant(a.offset.wrapping_add(b.offset)) }
        }
    };
    match (a.symbol(), b.symbol()) {
        (Some(a), Some(b)) => known.plus_symbol(Symbol {
            id: a.id.wrapping_add(b.id),
            open: bits_of_sum(a.open, b.open),
            stand_in: a.stand_in.wrapping_add(b.stand_in),
            is_truth: false,
        }),
        _ => Value { offset: a.witness(0).wrapping_add(b.witness(0)), rest: Rest::Strided, ..known },
    }
}

fn scale(value: &Value, factor: u32) -> Value {
    let known = match factor {
        0 => return Value::ZERO,
        1 => return value.clone(),
        _ if value.is_unknown() => return Value::UNKNOWN,
        _ => Value::each_lane([value], |lane| value.known(lane).wrapping_mul(factor)),
    };
    let Some(Symbol { id, open, stand_in, .. }) = value.symbol() else { return known.strided() };
    let open = match factor.is_power_of_two() {
        true => open << factor.ilog2(),
        false => bits_up_to(open.checked_mul(factor), open << factor.trailing_zeros()),
    };
    let id = id.wrapping_mul(i64::from(factor as i32) as u64);
    known.plus_symbol(Symbol { id, open, stand_in: stand_in.wrapping_mul(factor), is_truth: false })
}

fn select([a, b, condition]: Inputs, ids: &mut Ids) -> Option<Value> {
    let [witnessed, other] = if condition.witness(0) == 0 { [b, a] } else { [a, b] };
    let chosen = |lane| if condition.known(lane) == 0 { b } else { a };
    let known = || Value::by_lane(|lane| chosen(lane).known(lane));
    match condition.as_constant() {
        Some(_) => Some(witnessed.clone()),
        None if a == b => Some(a.clone()),
        None if condition.is_uniform() => Some(witnessed.or(other, ids.fresh())),
        // Lanes that are sure of their choice share what is not known.
        None if condition.is_exact() && a.symbol().is_some_and(|own| Some(own) == b.symbol() && !own.is_truth) => {
            Some(Value { rest: a.rest, ..known() })
        }
        None if condition.is_exact() && (a.is_unknown() || b.is_unknown()) => {
            match (0..MOST_LANES).fold(0, |lanes, lane| lanes | u64::from(chosen(lane).is_exact_in(lane)) << lane) {
                0 => None,
                u64::MAX => Some(known()),
                lanes => Some(Value { rest: Rest::OnlyIn(lanes), ..known() }),
            }
        }
        None => None,
    }
}

/// What can be told although some input is not exact.
fn by_parts(operator: Operator, inputs @ [a, b, _]: Inputs, ids: &mut Ids) -> Option<Value> {
    let (known, open) = match operator {
        Operator::SameUpperHalf => return Some(Value::constant(u32::MAX)),
        Operator::Factor { .. } => return Some(a.clone()),
        Operator::Kept => return Some(if a.is_unknown() { Value::ZERO } else { a.clone() }),
        Operator::UpperFactor if !a.is_unknown() => return Some(Value::ZERO),
        // Two offsets from one number, which is taken not to wrap around.
        Operator::Compare { comparison, .. } if a.symbol()?.id == b.symbol()?.id => {
            let order = |lane| (a.known(lane).wrapping_sub(b.known(lane)) as i32).cmp(&0);
            return Some(Value::each_lane([a, b], |lane| truth(comparison.holds(order(lane)))));
        }
        Operator::Carry => (carry(inputs)?, 0),
        Operator::ShiftRight { signed } => shift_right(a, b.as_constant()?, signed)?,
        Operator::Logic(table) => match with_one_input(table, inputs) {
            Some(value) => return Some(value),
            None => bitwise(table, inputs)?,
        },
        _ => return None,
    };
    let witness = operator.apply(inputs.map(|input| input.witness(0)))?;
    let (stand_in, is_truth) = (witness.wrapping_sub(known.offset), inputs.iter().all(|input| input.is_truth()));
    Some(known.plus_symbol(Symbol { id: ids.fresh(), open, stand_in, is_truth }))
}

/// It is known where the least and the greatest sum agree on it.
fn carry(inputs: Inputs) -> Option<Value> {
    let opens = [inputs[0].symbol()?.open, inputs[1].symbol()?.open, inputs[2].symbol()?.open];
    let least =
        Value::each_lane(inputs, |lane| Operator::Carry.apply(inputs.map(|it| it.known(lane))).unwrap_or_default());
    let agrees = |lane: usize| {
        let [a, b, c] = [0, 1, 2].map(|input| inputs[input].known(lane).checked_add(opens[input]));
        Some(Operator::Carry.apply([a?, b?, c?])? == least.known(lane))
    };
    (0..distinct_lanes(inputs)).all(|lane| agrees(lane) == Some(true)).then_some(least)
}

fn shift_right(value: &Value, shift: u32, signed: bool) -> Option<(Value, u32)> {
    let shifted = |bits, signed| Operator::ShiftRight { signed }.apply([bits, shift, 0]).unwrap_or_default();
    let open = value.symbol()?.open;
    let is_apart = (0..distinct_lanes([value])).all(|lane| value.known(lane) & open == 0);
    // Otherwise the sum is an index, which does not wrap around. Its known part may be negative.
    let is_aligned = open.trailing_zeros() >= shift && value.pattern.is_some();
    let known = || Value::each_lane([value], |lane| shifted(value.known(lane), signed || !is_apart));
    (is_apart || is_aligned).then(|| (known(), shifted(open, signed)))
}

/// Logic such as `x & !0`, which leaves a value as it is or inverts it.
fn with_one_input(table: u8, inputs: Inputs) -> Option<Value> {
    let mut others = inputs.into_iter().filter(|input| input.as_constant().is_none());
    let (value, None) = (others.next()?, others.next()) else { return None };
    match [0, u32::MAX].map(|bits| logic(table, inputs.map(|input| input.as_constant().unwrap_or(bits)))) {
        [0, u32::MAX] => Some(value.clone()),
        [u32::MAX, 0] if !value.is_truth() => Some(add(&scale(value, u32::MAX), &Value::constant(u32::MAX))),
        _ => None,
    }
}

/// The bits of a value that are not known, and those that may differ between lanes.
pub(super) fn open_and_varying(value: &Value) -> (u32, u32) {
    let Some(Symbol { open, .. }) = value.symbol() else { return (u32::MAX, u32::MAX) };
    let lanes = (0..distinct_lanes([value])).map(|lane| value.known(lane));
    let (any, varying) = lanes.fold((0, 0), |(any, varying), own| (any | own, varying | (own ^ value.offset)));
    // Where the two parts of the sum overlap, a carry can reach any higher bit.
    let carries = from_lowest(any & open);
    (open | carries, varying | from_lowest(varying & carries))
}

fn bitwise(table: u8, inputs: Inputs) -> Option<(Value, u32)> {
    let bits = inputs.map(open_and_varying);
    let with = |lane: usize, fills: u8| {
        let filled =
            |input: usize| inputs[input].known(lane) & !bits[input].0 | bits[input].0 & truth(fills >> input & 1 == 1);
        logic(table, [filled(0), filled(1), filled(2)])
    };
    let undecided = |lane| (1..8).fold(0, |all, fills| all | (with(lane, fills) ^ with(lane, 0)));
    let open = (0..distinct_lanes(inputs)).fold(0, |all, lane| all | undecided(lane));
    let is_same_in_all_lanes = bits.iter().all(|(_, varying)| open & varying == 0);
    is_same_in_all_lanes.then(|| (Value::each_lane(inputs, |lane| with(lane, 0) & !open), open))
}

/// Where a result is too little known to have kept up with the stand-ins, works it out from them.
pub(super) fn with_true_witness(result: Value, operator: Operator, inputs: &[Value; 3], ids: &mut Ids) -> Value {
    if result.is_exact() || inputs.iter().any(Value::is_unknown) || matches!(operator, Operator::Across(_)) {
        return result;
    }
    let in_lane = |lane: usize| operator.apply(inputs.each_ref().map(|input| input.witness(lane))).unwrap_or(0);
    let witness = Value::each_lane(inputs.each_ref(), in_lane);
    match witness.as_constant() {
        _ if !result.is_unknown() && (result.witness(0), &result.pattern) == (witness.offset, &witness.pattern) => {
            result
        }
        Some(word) => Value::uniform(ids.fresh(), u32::MAX, word),
        None => witness.strided(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;

    use super::super::value::Lanes;
    use super::*;

    /// Those that assume nothing. `None` stands for two ways that meet.
    fn operator() -> impl Strategy<Value = Option<Operator>> {
        use Operator::*;
        let plain = vec![Add, MultiplyAdd, ShiftLeftAdd, Operator::AND, Operator::OR, Operator::XOR, Operator::NOT];
        let rare = vec![Carry, Select, MultiplyHigh { signed: true }, PickBytes, CountOnes, CompareFloats(3)];
        let any = prop_oneof![6 => select(plain), 2 => select(rare), 1 => any::<u8>().prop_map(Logic)];
        prop::option::weighted(0.9, any)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// Each program runs on a symbol, on the symbol's stand-in, and on another number.
        #[test]
        fn what_is_claimed_holds_for_any_argument(
            steps in prop::collection::vec((operator(), any::<[Index; 3]>()), 1..12),
            [stand_in, argument]: [u32; 2],
        ) {
            let lanes: Lanes = std::array::from_fn(|lane| lane as u32);
            let mut values = vec![(Value::by_lane(|lane| lanes[lane]), [lanes; 2])];
            values.push((Value::uniform(77, u32::MAX, stand_in), [[stand_in; MOST_LANES], [argument; MOST_LANES]]));
            values.extend([0, 0, 3, 7, 8, 0x80, !0].map(|number| (Value::constant(number), [[number; MOST_LANES]; 2])));
            let mut ids = Ids::default();
            for (operator, inputs) in steps {
                let inputs = inputs.map(|index| index.get(&values));
                let run = |operator: Operator, launch: usize| -> Lanes {
                    std::array::from_fn(|lane| operator.apply(inputs.map(|(_, real)| real[launch][lane])).unwrap())
                };
                let (claimed, [witnessed, real]) = match operator {
                    Some(operator) => (apply(operator, inputs.map(|it| &it.0), &mut ids), [0, 1].map(|it| run(operator, it))),
                    None => (inputs[0].0.or(&inputs[1].0, ids.fresh()), [inputs[0].1[0], inputs[1].1[1]]),
                };
                prop_assert_eq!(witnessed, std::array::from_fn(|lane| claimed.witness(lane)));
                if let Some(symbol) = claimed.symbol() {
                    let rest = real[0].wrapping_sub(claimed.offset);
                    prop_assert_eq!(rest & !symbol.open, 0);
                    prop_assert_eq!(real, std::array::from_fn(|lane| claimed.known(lane).wrapping_add(rest)));
                    prop_assert!(!symbol.is_truth || real == [0; MOST_LANES] || real == [!0; MOST_LANES]);
                }
                values.push((claimed, [witnessed, real]));
            }
        }
    }
}
