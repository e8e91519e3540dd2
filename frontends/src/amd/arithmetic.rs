//! Says what the operations compute that the scalar and the vector unit have in common.

use warpwave_ir::{Comparison, Operator, Term};

use super::mnemonic::Mnemonic;
use crate::meaning::{Meaning, Pair, ZERO, number};

/// On 32 bits. A source that the instruction lacks is zero.
pub(super) fn word(meaning: &mut Meaning, mnemonic: Mnemonic, [a, b, c]: [Term; 3]) -> Option<Term> {
    let (stem, signed) = (mnemonic.stem, mnemonic.first_type().starts_with('i'));
    let factor = |meaning: &mut Meaning, whole| match mnemonic.types().next_back() {
        Some("u24" | "i24") => meaning.unary(Operator::Factor { bits: 24, signed }, whole),
        _ => whole,
    };
    Some(match stem {
        "mov" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => a,
        "add" | "add_co" | "add_nc" => meaning.add(a, b),
        "add3" => meaning.step(Operator::Add, [a, b, c]),
        "sub" | "sub_co" | "sub_nc" => meaning.subtract(a, b),
        "subrev" | "subrev_co" | "subrev_nc" => meaning.subtract(b, a),
        "mul" | "mul_lo" | "mad" | "mad_legacy" | "mul_hi" => {
            let terms = [factor(meaning, a), factor(meaning, b), c];
            meaning
                .step(if stem == "mul_hi" { Operator::MultiplyHigh { signed } } else { Operator::MultiplyAdd }, terms)
        }
        "min" | "max" => meaning.extreme(if stem == "min" { Term::ONES } else { ZERO }, signed, a, b),
        "min3" | "max3" => {
            let takes_least = if stem == "min3" { Term::ONES } else { ZERO };
            let first = meaning.extreme(takes_least, signed, a, b);
            meaning.extreme(takes_least, signed, first, c)
        }
        "maxmin" | "minmax" => {
            let [first, second] = if stem == "minmax" { [Term::ONES, ZERO] } else { [ZERO, Term::ONES] };
            let inner = meaning.extreme(first, signed, a, b);
            meaning.extreme(second, signed, inner, c)
        }
        "med3" => {
            let [least, most] = [Term::ONES, ZERO].map(|takes_least| meaning.extreme(takes_least, signed, a, b));
            let capped = meaning.extreme(Term::ONES, signed, most, c);
            meaning.extreme(ZERO, signed, least, capped)
        }
        "abs" => meaning.absolute(a),
        "xad" => {
            let mixed = meaning.binary(Operator::XOR, a, b);
            meaning.add(mixed, c)
        }
        "bcnt" | "bcnt1" => {
            let ones = meaning.unary(Operator::CountOnes, a);
            meaning.add(ones, b)
        }
        "ffbh" | "clz" | "flbit" if mnemonic.has_type("u32") || mnemonic.has_type("b32") => {
            let zeros = meaning.unary(Operator::LeadingZeros, a);
            meaning.select(a, zeros, Term::ONES)
        }
        _ => match logic(stem) {
            Some(operator) => meaning.step(operator, [a, b, c]),
            None => shift(meaning, stem, signed, [a, b, c])?,
        },
    })
}

/// A shift takes only the low five bits of its count.
fn shift(meaning: &mut Meaning, stem: &str, signed: bool, [a, b, c]: [Term; 3]) -> Option<Term> {
    let (stem, [a, b]) = stem.strip_suffix("rev").map_or((stem, [a, b]), |stem| (stem, [b, a]));
    let scaled_add = ["lshl1_add", "lshl2_add", "lshl3_add", "lshl4_add"].into_iter().zip(1..).find(|it| it.0 == stem);
    if let Some((_, by)) = scaled_add {
        return Some(meaning.step(Operator::ShiftLeftAdd, [a, number(by), b]));
    }
    let (second, third) = (|it: &mut Meaning| it.and(b, 31), |it: &mut Meaning| it.and(c, 31));
    Some(match stem {
        "lshl" | "lshl_add" => {
            let by = second(meaning);
            meaning.step(Operator::ShiftLeftAdd, [a, by, c])
        }
        "lshr" | "ashr" => {
            let by = second(meaning);
            meaning.shift_right(a, by, stem == "ashr")
        }
        "lshl_or" => {
            let shifted = shift(meaning, "lshl", signed, [a, b, ZERO])?;
            meaning.binary(Operator::OR, shifted, c)
        }
        "add_lshl" => {
            let (sum, by) = (meaning.add(a, b), third(meaning));
            meaning.shift_left(sum, by)
        }
        "bfe" => {
            let (start, width) = (second(meaning), third(meaning));
            meaning.field(a, start, width, signed)
        }
        "bfm" => {
            let (width, start) = (meaning.and(a, 31), second(meaning));
            let ones = meaning.low_ones(width);
            meaning.shift_left(ones, start)
        }
        "alignbit" => {
            let by = third(meaning);
            meaning.shift_pair_right([b, a], by, false)[0]
        }
        _ => return None,
    })
}

/// On 64 bits. Of a shift count or a factor only the low half is used.
pub(super) fn pair(meaning: &mut Meaning, mnemonic: Mnemonic, [a, b, c]: [Pair; 3]) -> Option<Pair> {
    let (stem, [a, b]) = mnemonic.stem.strip_suffix("rev").map_or((mnemonic.stem, [a, b]), |stem| (stem, [b, a]));
    Some(match stem {
        "mov" => a,
        "add" | "add_nc" => meaning.add_pairs(a, b, ZERO),
        "sub" | "sub_nc" => meaning.subtract_pairs(a, b),
        "mad" | "mad_co" | "mad_nc" => meaning.multiply_wide(a[0], b[0], c, mnemonic.first_type() == "i64").0,
        "mul" => {
            let crossed = meaning.binary(Operator::MultiplyAdd, a[0], b[1]);
            let upper = meaning.step(Operator::MultiplyAdd, [a[1], b[0], crossed]);
            meaning.multiply_wide(a[0], b[0], [ZERO, upper], false).0
        }
        "lshl" | "lshl_add" => {
            let by = meaning.and(b[0], 63);
            let shifted = meaning.shift_pair_left(a, by);
            if stem == "lshl" { shifted } else { meaning.add_pairs(shifted, c, ZERO) }
        }
        "lshr" | "ashr" => {
            let by = meaning.and(b[0], 63);
            meaning.shift_pair_right(a, by, stem == "ashr")
        }
        _ => logic(stem).map(|operator| [0, 1].map(|half| meaning.step(operator, [a[half], b[half], c[half]])))?,
    })
}

/// The float steps of a division, an index or a counter. `own` is what the result's register holds before.
pub(super) fn float(meaning: &mut Meaning, mnemonic: Mnemonic, [a, b, c]: [Term; 3], own: Term) -> Option<Term> {
    let (operator, terms) = match (mnemonic.stem, (mnemonic.first_type(), mnemonic.types().next_back()?)) {
        ("cvt", ("f32", from @ ("u32" | "i32"))) => {
            (Operator::ToFloat { signed: from == "i32", rounds_up: false }, [a, ZERO, ZERO])
        }
        ("cvt", (to @ ("u32" | "i32"), "f32")) => (Operator::ToInteger { signed: to == "i32" }, [a, ZERO, ZERO]),
        ("cvt_flr" | "cvt_floor", ("i32", "f32")) => {
            (Operator::ToInteger { signed: true }, [meaning.unary(Operator::Floor, a), ZERO, ZERO])
        }
        (_, types) if types != ("f32", "f32") => return None,
        ("rcp" | "rcp_iflag" | "s_rcp", _) => (Operator::Reciprocal, [a, ZERO, ZERO]),
        ("trunc", _) => (Operator::Truncate, [a, ZERO, ZERO]),
        ("floor", _) => (Operator::Floor, [a, ZERO, ZERO]),
        ("ceil", _) => (Operator::Ceiling, [a, ZERO, ZERO]),
        ("add", _) => (Operator::FloatMultiplyAdd, [a, number(1f32.to_bits()), b]),
        ("sub", _) => (Operator::FloatMultiplyAdd, [b, number((-1f32).to_bits()), a]),
        ("subrev", _) => (Operator::FloatMultiplyAdd, [a, number((-1f32).to_bits()), b]),
        ("mul", _) => (Operator::FloatMultiplyAdd, [a, b, number((-0f32).to_bits())]),
        ("fma" | "mad" | "fmamk" | "madmk" | "fmaak" | "madak", _) => (Operator::FloatMultiplyAdd, [a, b, c]),
        ("fmac" | "mac", _) => (Operator::FloatMultiplyAdd, [a, b, own]),
        _ => return None,
    };
    Some(meaning.step(operator, terms))
}

/// The sum or difference with a carry or borrow of 0 or 1, and whether another comes out.
pub(super) fn with_carry(meaning: &mut Meaning, stem: &str, [a, b]: [Term; 2], carry: Term) -> (Term, Term) {
    let [a, b] = if stem.contains("rev") { [b, a] } else { [a, b] };
    if stem.starts_with("add") {
        let (sum, over) = (meaning.step(Operator::Add, [a, b, carry]), meaning.step(Operator::Carry, [a, b, carry]));
        return (sum, meaning.is_not_zero(over));
    }
    let taken = [b, carry].map(|term| meaning.negate(term));
    let is_less = meaning.compare(Comparison::Less, false, a, b);
    let is_at_most = if carry == ZERO { is_less } else { meaning.compare(Comparison::LessOrEqual, false, a, b) };
    (meaning.step(Operator::Add, [a, taken[0], taken[1]]), meaning.select(carry, is_at_most, is_less))
}

pub(super) fn takes_carry(stem: &str) -> bool {
    stem.ends_with("_ci") || stem.starts_with("addc") || stem.starts_with("subb")
}

pub(super) fn logic(stem: &str) -> Option<Operator> {
    const A: u8 = 0xf0;
    const B: u8 = 0xcc;
    const C: u8 = 0xaa;
    Some(Operator::Logic(match stem {
        "not" => !A,
        "and" => A & B,
        "or" => A | B,
        "xor" => A ^ B,
        "nand" => !(A & B),
        "nor" => !(A | B),
        "xnor" => !(A ^ B),
        "andn1" | "and_not0" => !A & B,
        "andn2" | "and_not1" => A & !B,
        "orn1" | "or_not0" => !A | B,
        "orn2" | "or_not1" => A | !B,
        "and_or" => A & B | C,
        "or3" => A | B | C,
        "xor3" => A ^ B ^ C,
        "bfi" => A & B | !A & C,
        _ => return None,
    }))
}

/// Takes the stem after `cmp_`.
pub(super) fn comparison(kind: &str) -> Option<Comparison> {
    Some(match kind {
        "eq" => Comparison::Equal,
        "lg" | "ne" => Comparison::NotEqual,
        "lt" => Comparison::Less,
        "le" => Comparison::LessOrEqual,
        "gt" => Comparison::Greater,
        "ge" => Comparison::GreaterOrEqual,
        _ => return None,
    })
}

pub(super) fn float_comparison(kind: &str) -> Option<Operator> {
    /// In the order of the sets of bits in [`Operator::CompareFloats`].
    const KINDS: [&str; 14] = ["lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt"];
    Some(Operator::CompareFloats(KINDS.iter().position(|own| *own == kind)? as u8 + 1))
}
