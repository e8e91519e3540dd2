//! Says what scalar arithmetic computes, the lane mask and SCC included.

use warpwave_ir::{Comparison, Operator, Register, Term};

use super::operand::{EXEC, SCC};
use super::operation::Operation;
use super::{arithmetic, terms};
use crate::meaning::{Meaning, Pair, ZERO, number, upper_half};

const CONDITION: Term = Term::Register(SCC);

pub(super) fn describe(meaning: &mut Meaning, operation: &Operation, writes_scc: bool) -> Option<()> {
    let Operation { mnemonic, operands } = operation;
    let (stem, signed) = (mnemonic.stem, mnemonic.first_type().starts_with('i'));
    if stem.starts_with("cmp") || stem.starts_with("bitcmp") {
        let outcome = test(meaning, operation)?;
        meaning.set(SCC, outcome);
        return Some(());
    }
    let result = terms::register(operands.fields.first()?);
    // Code tests a condition in the active lanes in this way, whichever they are.
    let is_test = result != Some(EXEC) && matches!(stem, "and" | "andn2" | "and_not1");
    let [own, a, b] = [0, 1, 2].map(|index| match operands.fields.get(index).map_or([ZERO; 2], terms::pair) {
        [Term::Register(EXEC), _] if is_test => [false, true].map(|upper| Term::ActiveLanes { upper }),
        [_, base @ Term::Segment(_)] if !mnemonic.is_64_bit() => [base, ZERO],
        other => other,
    });
    let set = |meaning: &mut Meaning, register: Option<Register>, [low, high]: Pair| match register {
        Some(register) if mnemonic.first_type().ends_with("64") => meaning.set_pair(register, [low, high]),
        Some(register) => meaning.set(register, low),
        None => {}
    };
    let halves = if mnemonic.is_64_bit() { 2 } else { 1 };
    let each_half = |meaning: &mut Meaning, of: &dyn Fn(&mut Meaning, usize) -> Term| {
        [0, 1].map(|half| if half < halves { of(meaning, half) } else { ZERO })
    };
    let value = match stem {
        _ if mnemonic.is_float() || mnemonic.has_type("f32") => {
            let inputs = [1, 2, 3].map(|index| operands.fields.get(index).map_or(ZERO, terms::word));
            [arithmetic::float(meaning, *mnemonic, inputs, own[0])?, ZERO]
        }
        "movk" => [short(operation)?, ZERO],
        "addk" | "addk_co" => [meaning.add(own[0], short(operation)?), ZERO],
        "mulk" => [meaning.binary(Operator::MultiplyAdd, own[0], short(operation)?), ZERO],
        "cselect" => each_half(meaning, &|meaning, half| meaning.select(CONDITION, a[half], b[half])),
        "cmov" => each_half(meaning, &|meaning, half| meaning.select(CONDITION, a[half], own[half])),
        "sext" => [meaning.field(a[0], ZERO, number(if mnemonic.has_type("i8") { 8 } else { 16 }), true), ZERO],
        "bitset0" | "bitset1" if halves == 1 => {
            let bit = single_bit(meaning, a[0]);
            [meaning.binary(arithmetic::logic(if stem == "bitset1" { "or" } else { "andn2" })?, own[0], bit), ZERO]
        }
        "bfe" => {
            let (start, width) = (meaning.bits(b[0], 0, 4 + halves as u32), meaning.bits(b[0], 16, 7));
            let is_in_low_half = halves == 1 || start == ZERO && width.constant().is_some_and(|it| it <= 32);
            let field = is_in_low_half.then(|| meaning.field(a[0], start, width, signed))?;
            meaning.extend(field, signed && halves == 2)
        }
        _ if !signed && halves == 1 && (stem.starts_with("add") || stem.starts_with("sub")) => {
            let carry = if arithmetic::takes_carry(stem) { meaning.and(CONDITION, 1) } else { ZERO };
            let (sum, carry) = arithmetic::with_carry(meaning, stem, [a[0], b[0]], carry);
            meaning.set(SCC, carry);
            [sum, ZERO]
        }
        _ if stem.ends_with("_saveexec") => {
            let (operator, mask) =
                (arithmetic::logic(stem.strip_suffix("_saveexec")?)?, [EXEC, upper_half(EXEC)].map(Term::Register));
            let new = each_half(meaning, &|meaning, half| meaning.binary(operator, a[half], mask[half]));
            set(meaning, Some(EXEC), new);
            set(meaning, result, mask);
            return Some(());
        }
        _ if halves == 2 => arithmetic::pair(meaning, *mnemonic, [a, b, [ZERO; 2]])?,
        _ => [arithmetic::word(meaning, *mnemonic, [a[0], b[0], ZERO])?, ZERO],
    };
    set(meaning, result, value);
    let tests_result = arithmetic::logic(stem).is_some() || matches!(stem, "lshl" | "lshr" | "ashr" | "bfe" | "abs");
    if writes_scc && tests_result {
        let bits = if halves == 2 { meaning.binary(Operator::OR, value[0], value[1]) } else { value[0] };
        let outcome = meaning.is_not_zero(bits);
        meaning.set(SCC, outcome);
    }
    Some(())
}

fn test(meaning: &mut Meaning, operation: &Operation) -> Option<Term> {
    let Operation { mnemonic, operands } = operation;
    let (signed, [a, b]) = (mnemonic.first_type().starts_with('i'), operands.fields.first_chunk()?);
    if let Some(wanted) = mnemonic.stem.strip_prefix("bitcmp").filter(|_| !mnemonic.is_64_bit()) {
        let bit = single_bit(meaning, terms::word(b));
        let found = meaning.binary(Operator::AND, terms::word(a), bit);
        return Some(meaning.compare(
            if wanted == "0" { Comparison::Equal } else { Comparison::NotEqual },
            false,
            found,
            ZERO,
        ));
    }
    let (form, kind) = mnemonic.stem.split_once('_')?;
    if mnemonic.is_float() {
        let operator = arithmetic::float_comparison(kind).filter(|_| mnemonic.has_type("f32"))?;
        return Some(meaning.binary(operator, terms::word(a), terms::word(b)));
    }
    let comparison = arithmetic::comparison(kind)?;
    Some(match form {
        "cmpk" => meaning.compare(comparison, signed, terms::word(a), short(operation)?),
        _ if mnemonic.is_64_bit() => meaning.compare_pairs(comparison, signed, terms::pair(a), terms::pair(b)),
        _ => meaning.compare(comparison, signed, terms::word(a), terms::word(b)),
    })
}

/// The 16-bit constant of the forms that end in `k`.
fn short(Operation { mnemonic, operands }: &Operation) -> Option<Term> {
    let bits = operands.fields.get(1)?.constant()?;
    Some(number(if mnemonic.first_type().starts_with('i') { bits as i16 as u32 } else { (bits as u16).into() }))
}

fn single_bit(meaning: &mut Meaning, index: Term) -> Term {
    let index = meaning.and(index, 31);
    meaning.shift_left(number(1), index)
}
