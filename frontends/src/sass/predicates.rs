//! What the instructions that set predicates compute.

use warpwave_ir::{Comparison, IntegerOp, Register, RegisterFile, Term};

use super::integer::{ZERO, bitwise, term};
use super::opcodes::Mnemonic;
use super::operand::Field;
use super::semantics::register_of;
use crate::InstructionSet;
use crate::builder::Builder;

const TRUE: Option<Term> = Some(Term::Constant(u32::MAX));
const IS_NOT_ZERO: IntegerOp = IntegerOp::Compare { comparison: Comparison::NotEqual, signed: false };
const FLOAT_COMPARISONS: [&str; 14] =
    ["LT", "EQ", "LE", "GT", "NE", "GE", "NUM", "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU"];

pub(super) fn describe(
    builder: &mut Builder,
    mnemonic: Mnemonic,
    fields: &[Field],
    results: usize,
    set: InstructionSet,
) {
    let (results, sources) = fields.split_at(results);
    let at = |index: usize| sources.get(index).and_then(|field| term(field, set));
    let base = mnemonic.base.strip_prefix('U').unwrap_or(mnemonic.base);
    if base == "R2P" {
        return add_bits(builder, sources, at(0));
    }
    let Some(result) = results.first().filter(|it| it.is_predicate()).and_then(register_of) else { return };
    let mut combinations = mnemonic.modifiers().filter_map(bitwise);
    let (test, terms, other) = match base {
        _ if mnemonic.has("X") => return,
        // A 64-bit counter is followed by its low half.
        "ISETP" if mnemonic.has("EX") => {
            if mnemonic.has_any(&["EQ", "NE", "U32"]) && at(2) == TRUE {
                builder.computes(IntegerOp::Add, result, [at(3), ZERO, ZERO]);
            }
            return;
        }
        "ISETP" => {
            let signed = !mnemonic.has_any(&["U32", "U64"]);
            (
                comparison(mnemonic).map(|comparison| IntegerOp::Compare { comparison, signed }),
                [at(0), at(1), ZERO],
                at(2),
            )
        }
        "FSETP" => {
            let kind = FLOAT_COMPARISONS.iter().position(|kind| mnemonic.has(kind));
            let op = kind.map(|kind| IntegerOp::CompareFloats(2 * kind as u8 + u8::from(mnemonic.has("FTZ"))));
            (op, [at(0), at(1), ZERO], at(2))
        }
        "PSETP" => (combinations.next(), [at(0), at(1), ZERO], at(2)),
        "PLOP3" | "LOP3" => {
            let Some(Term::Constant(table)) = at(3) else { return };
            let (op, terms) = (IntegerOp::Logic(table as u8), [at(0), at(1), at(2)]);
            if base == "PLOP3" && sources[..3].iter().all(Field::is_predicate) {
                builder.computes(op, result, terms);
            } else if base == "LOP3" && !mnemonic.has("PAND") && (at(4) == ZERO || sources.len() == 4) {
                let bits = builder.step(op, terms);
                builder.computes(IS_NOT_ZERO, result, [bits, ZERO, ZERO]);
            }
            return;
        }
        "LOP" if mnemonic.has_any(&["NZ", "Z"]) => {
            let bits = combinations.next().and_then(|op| builder.step(op, [at(0), at(1), ZERO]));
            let comparison = if mnemonic.has("Z") { Comparison::Equal } else { Comparison::NotEqual };
            return builder.computes(IntegerOp::Compare { comparison, signed: false }, result, [bits, ZERO, ZERO]);
        }
        _ => return,
    };
    match (test, combinations.next()) {
        (Some(test), Some(IntegerOp::AND)) if other == TRUE => builder.computes(test, result, terms),
        (Some(test), Some(combination)) => {
            // A test of unknown values still shows something, as in "false unless the other holds".
            let outcome = builder.step(test, terms.map(|term| term.or(Some(Term::Unknown))));
            builder.computes(combination, result, [outcome, other, ZERO]);
        }
        _ => {}
    }
}

/// `R2P` sets each chosen predicate to its bit of a byte.
fn add_bits(builder: &mut Builder, sources: &[Field], value: Option<Term>) {
    let is_byte = |byte: &u32| sources.first().and_then(|it| it.register).is_some_and(|it| it.has(&format!("B{byte}")));
    let shift = 8 * (1..4).find(is_byte).unwrap_or(0);
    let is_predicate = |register: &Register| register.file == RegisterFile::Predicate;
    for predicate in Vec::from_iter(builder.current().writes().filter(is_predicate)) {
        let mask = Some(Term::Constant(1 << (shift + u32::from(predicate.index))));
        let bit = builder.step(IntegerOp::AND, [value, mask, ZERO]);
        builder.computes(IS_NOT_ZERO, predicate, [bit, ZERO, ZERO]);
    }
}

fn comparison(mnemonic: Mnemonic) -> Option<Comparison> {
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
