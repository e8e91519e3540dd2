//! Says what the instructions that set predicates compute.

use warpwave_ir::{Comparison, Exchange, Operator, Register, RegisterFile, Term};

use super::opcodes::Mnemonic;
use super::operand::{CARRY, Field, ZERO_FLAG, register_of};
use super::terms::Sources;
use crate::meaning::{Meaning, ZERO};

/// In the order of the sets of bits in [`Operator::CompareFloats`].
const FLOAT_COMPARISONS: [&str; 14] =
    ["LT", "EQ", "LE", "GT", "NE", "GE", "NUM", "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU"];

pub(super) fn describe(meaning: &mut Meaning, mnemonic: Mnemonic, results: &[Field], sources: Sources) {
    let base = mnemonic.base.strip_prefix('U').unwrap_or(mnemonic.base);
    if base == "R2P" {
        add_bits(meaning, sources);
    } else if let Some(result) = results.iter().find(|it| it.is_predicate()).and_then(register_of)
        && (!mnemonic.has("X") || base == "ISETP")
        && let Some(truth) = truth(meaning, base, mnemonic, sources)
    {
        meaning.set(result, truth);
    }
}

fn truth(meaning: &mut Meaning, base: &str, mnemonic: Mnemonic, sources: Sources) -> Option<Term> {
    let at = |meaning: &mut Meaning, index: usize| sources.integer(meaning, index);
    let mut combinations = mnemonic.modifiers().filter_map(bitwise);
    let signed = !mnemonic.has_any(&["U32", "U64"]);
    let outcome = match base {
        "ISETP" if mnemonic.has_any(&["U64", "S64"]) => {
            let (a, b) = (sources.pair(meaning, 0)?, sources.pair(meaning, 1)?);
            meaning.compare_pairs(comparison(mnemonic)?, signed, a, b)
        }
        // Maxwell has subtracted the lower halves before.
        "ISETP" if mnemonic.has("X") => {
            let (a, b, kind) = (at(meaning, 0)?, at(meaning, 1)?, comparison(mnemonic)?);
            let (carries, is_zero) = (0xf0, 0xcc);
            let table = match kind {
                Comparison::Equal => is_zero,
                Comparison::NotEqual => !is_zero,
                Comparison::Less => !carries,
                Comparison::LessOrEqual => !carries | is_zero,
                Comparison::Greater => carries & !is_zero,
                Comparison::GreaterOrEqual => carries,
            };
            let of_lows = meaning.binary(Operator::Logic(table), Term::Register(CARRY), Term::Register(ZERO_FLAG));
            meaning.compare_uppers(kind, signed, [a, b], of_lows)
        }
        "ISETP" => {
            let (a, b) = (at(meaning, 0)?, at(meaning, 1)?);
            match at(meaning, 3).filter(|_| mnemonic.has("EX")) {
                Some(of_lows) => meaning.compare_uppers(comparison(mnemonic)?, signed, [a, b], of_lows),
                None => meaning.compare(comparison(mnemonic)?, signed, a, b),
            }
        }
        "FSETP" => {
            let orders = FLOAT_COMPARISONS.iter().position(|kind| mnemonic.has(kind))? as u8 + 1;
            let (a, b) = (sources.float(meaning, 0)?, sources.float(meaning, 1)?);
            meaning.binary(Operator::CompareFloats(orders + 16 * u8::from(mnemonic.has("FTZ"))), a, b)
        }
        "ELECT" => {
            let first = meaning.across(Exchange::FirstLane, Term::Lane, ZERO);
            return Some(meaning.compare(Comparison::Equal, false, Term::Lane, first));
        }
        "PSETP" => {
            let (a, b) = (at(meaning, 0)?, at(meaning, 1)?);
            meaning.binary(combinations.next()?, a, b)
        }
        "PLOP3" | "LOP3" => {
            let (terms, table) = ([at(meaning, 0)?, at(meaning, 1)?, at(meaning, 2)?], at(meaning, 3)?.constant()?);
            let bits = meaning.step(Operator::Logic(table as u8), terms);
            return match base {
                "PLOP3" => sources.fields[..3].iter().all(Field::is_predicate).then_some(bits),
                _ if mnemonic.has_any(&["PAND", "Z"]) || at(meaning, 4).is_some_and(|other| other != ZERO) => None,
                _ => Some(meaning.is_not_zero(bits)),
            };
        }
        "LOP" if mnemonic.has_any(&["NZ", "Z"]) => {
            let (a, b) = (at(meaning, 0)?, at(meaning, 1)?);
            let bits = meaning.binary(combinations.next()?, a, b);
            let comparison = if mnemonic.has("Z") { Comparison::Equal } else { Comparison::NotEqual };
            return Some(meaning.compare(comparison, false, bits, ZERO));
        }
        "VOTE" | "VOTEU" if mnemonic.has_any(&["ANY", "ALL"]) => {
            let (own, needs_all) = (at(meaning, 0)?, mnemonic.has("ALL"));
            let counted = if needs_all { meaning.invert(own) } else { own };
            let lanes = meaning.across(Exchange::Ballot { upper: false }, counted, ZERO);
            return Some(meaning.compare(
                if needs_all { Comparison::Equal } else { Comparison::NotEqual },
                false,
                lanes,
                ZERO,
            ));
        }
        _ => return None,
    };
    let other = at(meaning, 2)?;
    Some(meaning.binary(combinations.next()?, outcome, other))
}

/// `R2P` sets each chosen predicate to its bit of a byte.
fn add_bits(meaning: &mut Meaning, sources: Sources) -> Option<()> {
    let named = sources.fields.first()?.register;
    let byte = (1..4).find(|byte| named.is_some_and(|it| it.has(&format!("B{byte}")))).unwrap_or(0);
    let (value, chosen) = (sources.unsigned(0)?, sources.unsigned(1).map_or(Some(u32::MAX), Term::constant)?);
    for index in (0..7).filter(|index| chosen >> index & 1 == 1) {
        let bit = meaning.and(value, 1 << (8 * byte + index));
        let truth = meaning.is_not_zero(bit);
        meaning.set(Register::new(RegisterFile::Predicate, index), truth);
    }
    Some(())
}

pub(super) fn bitwise(modifier: &str) -> Option<Operator> {
    match modifier {
        "AND" => Some(Operator::AND),
        "OR" => Some(Operator::OR),
        "XOR" => Some(Operator::XOR),
        _ => None,
    }
}

pub(super) fn comparison(mnemonic: Mnemonic) -> Option<Comparison> {
    Some(match mnemonic.modifiers().next()? {
        "EQ" => Comparison::Equal,
        "NE" => Comparison::NotEqual,
        "LT" => Comparison::Less,
        "LE" => Comparison::LessOrEqual,
        "GT" => Comparison::Greater,
        "GE" => Comparison::GreaterOrEqual,
        _ => return None,
    })
}
