//! Says what the instructions compute that addresses and counters are made of.

use warpwave_ir::{Cluster, Comparison, Exchange, Operator, Register, RegisterFile, Term};

use super::opcodes::Mnemonic;
use super::operand::{CARRY, Field, ZERO_FLAG, register_of};
use super::predicates::{self, bitwise, comparison};
use super::terms::{self, Sources};
use crate::instruction_set::InstructionSet;
use crate::meaning::{Meaning, ZERO, number, upper_half};

const SIXTEEN: Term = number(16);

struct Describer<'a, 'i> {
    meaning: &'a mut Meaning<'i>,
    mnemonic: Mnemonic<'a>,
    results: &'a [Field<'a>],
    sources: Sources<'a>,
}

/// An instruction that is not understood in every part gets no computations, and its results are not known.
pub(super) fn describe(meaning: &mut Meaning, mnemonic: Mnemonic, results: &[Field], sources: Sources) {
    let before = meaning.0.len();
    let is_packed = mnemonic.modifiers().any(|it| it.ends_with("X2") || it.ends_with("X4"));
    let result =
        results.iter().find(|it| !it.is_predicate()).filter(|_| !is_packed && !mnemonic.has_any(&["LS", "SAT"]));
    let mut describer = Describer { meaning, mnemonic, results, sources };
    if result.and_then(|result| describer.describe(register_of(result))).is_none() {
        meaning.0.truncate(before);
    }
    predicates::describe(meaning, mnemonic, results, sources);
}

impl Describer<'_, '_> {
    /// With no result register, a carry may still be set.
    fn describe(&mut self, result: Option<Register>) -> Option<()> {
        let base = self.mnemonic.base.strip_prefix('U').unwrap_or(self.mnemonic.base);
        let words = match base {
            "LDC" | "LDCU" => self.constant_load()?,
            "CS2R" if self.sources.fields.first()?.text == "SRZ" => {
                vec![ZERO; if self.has("32") || self.is_maxwell() { 1 } else { 2 }]
            }
            "CS2R" if self.sources.fields.first()?.text == "SR_CGASIZE" => vec![Term::Cluster(Cluster::Shape)],
            "MOV" if self.has("64") => self.sources.pair(self.meaning, 0)?.into(),
            "IADD" | "IADD3" if self.has("64") => {
                let values = (0..self.value_count()).map(|index| self.sources.pair(self.meaning, index));
                let pairs: Vec<_> = values.collect::<Option<_>>()?;
                pairs.into_iter().reduce(|sum, own| self.meaning.add_pairs(sum, own, ZERO))?.into()
            }
            "SEL" if self.has("64") => {
                let (a, b, condition) =
                    (self.sources.pair(self.meaning, 0)?, self.sources.pair(self.meaning, 1)?, self.at(2)?);
                [0, 1].map(|half| self.meaning.select(condition, a[half], b[half])).into()
            }
            _ if self.has("64") || self.mnemonic.has_any(&["U64", "S64", "F64"]) && base != "SHF" => return None,
            "IMAD" if !self.is_maxwell() && self.mnemonic.has_any(&["HI", "WIDE"]) => self.wide_product()?,
            _ => vec![self.integer(base).or_else(|| self.bitwise(base)).or_else(|| self.other(base))?],
        };
        let registers = std::iter::successors(result, |&low| Some(upper_half(low)));
        registers.zip(words).for_each(|(register, word)| self.meaning.set(register, word));
        Some(())
    }

    fn integer(&mut self, base: &str) -> Option<Term> {
        let signed = !self.has("U32");
        Some(match base {
            "MOV" | "MOV32I" => self.at(0)?,
            // The sum of the first two, with its carry, is shifted right by 16.
            "IADD3" if self.has("RS") => {
                let [a, b, c] = self.first()?;
                let sum = [self.meaning.add(a, b), self.meaning.binary(Operator::Carry, a, b)];
                let [shifted, _] = self.meaning.shift_pair_right(sum, SIXTEEN, false);
                self.meaning.add(shifted, c)
            }
            "IADD" | "IADD32I" | "VIADD" | "IADD3" => {
                let addends: Option<Vec<_>> = (0..self.value_count()).map(|index| self.addend(index)).collect();
                self.sum(addends?)
            }
            "XMAD" => self.half_product()?,
            "IMUL" | "IMUL32I" | "IMAD" => {
                let [a, b] = self.first()?;
                let operator = if self.has("HI") { Operator::MultiplyHigh { signed } } else { Operator::MultiplyAdd };
                let product = self.meaning.binary(operator, a, b);
                let addend = if base == "IMAD" { self.addend(2)? } else { (ZERO, 0) };
                self.sum(vec![(product, 0), addend])
            }
            "LEA" if self.has("HI") => {
                let (low, addend, count) = (self.at(0)?, self.addend(1)?, self.value_count());
                let number = if self.has("SX32") { self.meaning.extend(low, true) } else { [low, self.at(2)?] };
                let shift = if count > 3 - usize::from(self.has("SX32")) { self.at(count - 1)? } else { ZERO };
                let [_, shifted] = self.meaning.shift_pair_left(number, shift);
                self.sum(vec![(shifted, 0), addend])
            }
            "ISCADD" | "ISCADD32I" | "LEA" => {
                let (value, addend, shift) = (self.at(0)?, self.addend(1)?, self.at(2).unwrap_or(ZERO));
                let shifted = self.meaning.shift_left(value, shift);
                self.sum(vec![(shifted, 0), addend])
            }
            "IMNMX" | "VIMNMX" if !self.mnemonic.has_any(&["RELU", "XHI", "XLO"]) && self.value_count() == 2 => {
                let [a, b, takes_least] = self.first()?;
                self.meaning.extreme(takes_least, signed, a, b)
            }
            "VIADDMNMX" | "VIMNMX3" if !self.has("RELU") => {
                let [a, b, c, takes_least] = self.first()?;
                let first = match base {
                    "VIMNMX3" => self.meaning.extreme(takes_least, signed, a, b),
                    _ => self.meaning.add(a, b),
                };
                self.meaning.extreme(takes_least, signed, first, c)
            }
            "VMNMX" if self.mnemonic.modifiers().all(|it| matches!(it, "S32" | "U32" | "MX" | "MIN" | "MAX")) => {
                let ([a, b, c], least_if) = (self.first()?, |holds: bool| number(warpwave_ir::truth(holds)));
                let (first, second) = (least_if(!self.has("MX")), least_if(self.has("MIN")));
                let inner = self.meaning.extreme(first, signed, a, b);
                if self.mnemonic.has_any(&["MIN", "MAX"]) {
                    self.meaning.extreme(second, signed, inner, c)
                } else {
                    inner
                }
            }
            "IABS" => self.at(0).map(|value| self.meaning.absolute(value))?,
            "SEL" => self.first().map(|[a, b, condition]| self.meaning.select(condition, a, b))?,
            "ICMP" => {
                let [a, b, tested] = self.first()?;
                let condition = self.meaning.compare(comparison(self.mnemonic)?, signed, tested, ZERO);
                self.meaning.select(condition, a, b)
            }
            "ISET" if !self.mnemonic.has_any(&["BF", "X"]) => {
                let [a, b, other] = self.first()?;
                let outcome = self.meaning.compare(comparison(self.mnemonic)?, signed, a, b);
                self.meaning.binary(self.mnemonic.modifiers().find_map(bitwise)?, outcome, other)
            }
            _ => return None,
        })
    }

    fn bitwise(&mut self, base: &str) -> Option<Term> {
        let signed = !self.has("U32");
        Some(match base {
            "SHL" | "SHR" if !self.has("X") => {
                let (value, by) = (self.at(0)?, self.shift(1)?);
                if base == "SHL" {
                    self.meaning.shift_left(value, by)
                } else {
                    self.meaning.shift_right(value, by, signed)
                }
            }
            "SHF" if !self.has("X") => {
                let (pair, by) = ([self.at(0)?, self.at(2)?], self.shift(1)?);
                let [low, high] = match self.has("L") {
                    true => self.meaning.shift_pair_left(pair, by),
                    false => self.meaning.shift_pair_right(pair, by, self.mnemonic.has_any(&["S32", "S64"])),
                };
                if self.has("HI") || self.has("L") && self.is_maxwell() { high } else { low }
            }
            "BFE" if !self.has("BREV") => {
                let [value, place] = self.first()?;
                let [start, width] = [0, 8].map(|first| self.meaning.bits(place, first, 8));
                self.meaning.field(value, start, width, signed)
            }
            "SGXT" => self.first().map(|[value, width]| self.meaning.field(value, ZERO, width, signed))?,
            "BMSK" => {
                let [start, width] = self.first()?;
                let ones = self.meaning.low_ones(width);
                self.meaning.shift_left(ones, start)
            }
            "BFI" => {
                let [value, place, into] = self.first()?;
                let [start, width] = [0, 8].map(|first| self.meaning.bits(place, first, 8));
                let ones = self.meaning.low_ones(width);
                let [mask, value] = [ones, value].map(|it| self.meaning.shift_left(it, start));
                self.meaning.step(Operator::INSERT, [mask, value, into])
            }
            "PRMT" if self.mnemonic.modifiers().next().is_none() => {
                self.first().map(|[a, choice, b]| self.meaning.step(Operator::PickBytes, [a, b, choice]))?
            }
            "LOP" | "LOP32I" if self.has("PASS_B") => self.at(1)?,
            "LOP" | "LOP32I" => {
                let [a, b] = self.first()?;
                self.meaning.binary(self.mnemonic.modifiers().find_map(bitwise)?, a, b)
            }
            "LOP3" => {
                let [a, b, c, table] = self.first()?;
                self.meaning.step(Operator::Logic(table.constant()? as u8), [a, b, c])
            }
            "P2R" | "P2UR" if self.mnemonic.modifiers().next().is_none() => {
                let file = if base == "P2R" { RegisterFile::Predicate } else { RegisterFile::ScalarPredicate };
                let (into, chosen) = (self.at(1)?, self.at(2)?.constant()?);
                (0..7).filter(|index| chosen >> index & 1 == 1).fold(into, |into, index| {
                    self.meaning
                        .step(Operator::INSERT, [number(1 << index), Term::Register(Register::new(file, index)), into])
                })
            }
            "POPC" => self.at(0).map(|value| self.meaning.unary(Operator::CountOnes, value))?,
            "FLO" if !signed && !self.has("SH") => {
                let zeros = self.at(0).map(|value| self.meaning.unary(Operator::LeadingZeros, value))?;
                self.meaning.subtract(number(31), zeros)
            }
            _ => return None,
        })
    }

    /// A predicate among the results gets the lanes whose value is another, for which the code then repeats.
    fn first_lane(&mut self) -> Option<Term> {
        let value = self.at(0)?;
        let first = self.meaning.across(Exchange::FirstLane, value, ZERO);
        if let Some(others) = self.results.iter().find(|it| it.is_predicate()).and_then(register_of) {
            let gap = self.meaning.subtract(value, first);
            let differs = self.meaning.is_not_zero(gap);
            let before = if self.has("OR") { Term::Register(others) } else { ZERO };
            let either = self.meaning.binary(Operator::OR, differs, before);
            self.meaning.set(others, either);
        }
        Some(first)
    }

    /// Special registers, moves between lanes, and the float steps of a division.
    fn other(&mut self, base: &str) -> Option<Term> {
        let signed = !self.has("U32");
        let is_of_words = !self.mnemonic.has_any(&["U16", "S16", "U8", "S8", "F16", "BF16"]);
        Some(match base {
            "S2R" | "S2UR" => terms::special_register(self.sources.fields.first()?.text),
            "R2UR" => self.first_lane()?,
            "SHFL" => self.shuffle()?,
            "VOTE" | "VOTEU" => {
                self.at(0).map(|truth| self.meaning.across(Exchange::Ballot { upper: false }, truth, ZERO))?
            }
            "HFMA2" if self.sources.fields.get(..2)?.iter().all(Field::is_zero_register) => {
                half_pair(self.sources.fields)?
            }
            "I2I" if is_of_words => self.magnitude()?,
            "I2F" | "I2FP" if is_of_words && !self.mnemonic.has_any(&["RM", "RZ"]) => {
                let (value, rounds_up) = (self.magnitude()?, self.has("RP"));
                self.meaning.unary(Operator::ToFloat { signed, rounds_up }, value)
            }
            // Any rounding leaves such a number as it is.
            "I2F" if self.has("U16") && !self.has("F16") && !self.sources.fields.first()?.text.contains('.') => {
                let value = self.at(0).map(|whole| self.meaning.and(whole, 0xffff))?;
                self.meaning.unary(Operator::ToFloat { signed: false, rounds_up: false }, value)
            }
            "FMUL" if self.mnemonic.modifiers().all(|it| matches!(it, "RZ" | "FTZ")) => {
                let [a, b] = self.floats()?;
                let operator =
                    if self.has("RZ") { Operator::FloatMultiplyTowardsZero } else { Operator::FloatMultiplyAdd };
                self.meaning.step(operator, [a, b, number((-0f32).to_bits())])
            }
            "FADD" | "FADD32I" if self.mnemonic.modifiers().all(|it| it == "FTZ") => {
                let [a, b] = self.floats()?;
                self.meaning.step(Operator::FloatMultiplyAdd, [a, number(1f32.to_bits()), b])
            }
            // With a number among its sources it can be a step of an index, which a sum of products is not.
            "FFMA"
                if self.mnemonic.modifiers().all(|it| it == "FTZ")
                    && self.sources.fields.iter().any(|it| it.text.parse::<f32>().is_ok()) =>
            {
                let ([a, b], c) = (self.floats()?, self.sources.float(self.meaning, 2)?);
                self.meaning.step(Operator::FloatMultiplyAdd, [a, b, c])
            }
            "FRND" | "F2F" if is_of_words => self.whole_float()?,
            "FSEL" => {
                let ([a, b], condition) = (self.floats()?, self.at(2)?);
                self.meaning.select(condition, a, b)
            }
            "F2I" if is_of_words => {
                self.whole_float().map(|it| self.meaning.unary(Operator::ToInteger { signed }, it))?
            }
            "MUFU" if is_of_words && self.has("RCP") => {
                self.sources.float(self.meaning, 0).map(|it| self.meaning.unary(Operator::Reciprocal, it))?
            }
            _ => return None,
        })
    }

    fn whole_float(&mut self) -> Option<Term> {
        let roundings = [("TRUNC", Operator::Truncate), ("FLOOR", Operator::Floor), ("CEIL", Operator::Ceiling)];
        let (_, rounding) = roundings.into_iter().find(|(name, _)| self.has(name))?;
        self.sources.float(self.meaning, 0).map(|value| self.meaning.unary(rounding, value))
    }

    fn constant_load(&mut self) -> Option<Vec<Term>> {
        let words = [("64", 2), ("128", 4)].into_iter().find(|(own, _)| self.has(own)).map_or(1, |(_, words)| words);
        let loaded: Option<Vec<_>> = (0..words).map(|word| self.sources.constant(0, 4 * word)).collect();
        let narrow = [("U8", 8, false), ("S8", 8, true), ("U16", 16, false), ("S16", 16, true)];
        let Some((_, width, signed)) = narrow.into_iter().find(|(own, ..)| self.has(own)) else { return loaded };
        let start = 8 * (self.sources.fields[0].offset() as u32 % 4);
        Some(vec![self.meaning.field(loaded?[0], number(start), number(width), signed)])
    }

    fn wide_product(&mut self) -> Option<Vec<Term>> {
        let ([a, b], addend, signed) = (self.first()?, self.sources.pair(self.meaning, 2)?, !self.has("U32"));
        let (mut sum, carry) = self.meaning.multiply_wide(a, b, addend, signed);
        for carry in self.carries_in() {
            sum = self.meaning.add_pairs(sum, [ZERO; 2], carry);
        }
        self.set_carries(carry);
        Some(sum[usize::from(self.has("HI"))..].into())
    }

    /// Maxwell multiplies 16 bits by 16, and makes a full product of up to three such instructions.
    fn half_product(&mut self) -> Option<Term> {
        let ([a, b, c], mut types) = (self.first()?, self.mnemonic.modifiers().filter(|it| it.ends_with("16")));
        let [a_half, b_half] = [(a, 0), (b, 1)].map(|(whole, index)| {
            match (self.sources.fields[index].text.contains(".H1"), types.next() == Some("S16")) {
                (true, true) => self.meaning.shift_right(whole, SIXTEEN, true),
                (true, false) => self.meaning.unary(Operator::UpperFactor, whole),
                (false, signed) => self.meaning.unary(Operator::Factor { bits: 16, signed }, whole),
            }
        });
        let product = self.meaning.binary(Operator::MultiplyAdd, a_half, b_half);
        let product = if self.has("PSL") { self.meaning.shift_left(product, SIXTEEN) } else { product };
        let addend = match () {
            _ if self.has("CBCC") => self.meaning.step(Operator::ShiftLeftAdd, [b, SIXTEEN, c]),
            // This takes back what a negative factor has added to the sum of the middle products.
            _ if self.has("CSFU") => [a_half, b_half].into_iter().fold(c, |sum, half| {
                let sign = self.meaning.shift_right(half, number(31), true);
                self.meaning.step(Operator::ShiftLeftAdd, [sign, SIXTEEN, sum])
            }),
            _ if self.has("CLO") => self.meaning.bits(c, 0, 16),
            _ if self.has("CHI") => self.meaning.bits(c, 16, 16),
            _ => c,
        };
        let sum = self.sum(vec![(product, 0), (addend, 0)]);
        if !self.has("MRG") {
            return Some(sum);
        }
        let low = self.meaning.bits(sum, 0, 16);
        Some(self.meaning.step(Operator::ShiftLeftAdd, [b, SIXTEEN, low]))
    }

    /// Only across the whole wave.
    fn shuffle(&mut self) -> Option<Term> {
        let [value, by, bound] = self.first()?;
        let lane = match (self.mnemonic.modifiers().next()?, bound.constant()?) {
            ("IDX", 0x1f) => by,
            ("BFLY", 0x1f) => self.meaning.binary(Operator::XOR, Term::Lane, by),
            (way @ "DOWN", 0x1f) | (way @ "UP", 0) => {
                let other =
                    if way == "UP" { self.meaning.subtract(Term::Lane, by) } else { self.meaning.add(Term::Lane, by) };
                let exists = self.meaning.compare(Comparison::Less, false, other, number(32));
                self.meaning.select(exists, other, Term::Lane)
            }
            _ => return None,
        };
        Some(self.meaning.across(Exchange::ReadLane, value, lane))
    }

    /// An adder negates by inverting and adding one, which counts towards its carry. After a carry it only inverts.
    fn addend(&mut self, index: usize) -> Option<(Term, u32)> {
        match self.sources.is_negated(index) && (self.has("X") || self.carries_out().next().is_some()) {
            true => Some((self.sources.unsigned(index).map(|it| self.meaning.invert(it))?, (!self.has("X")).into())),
            false => Some((self.at(index)?, 0)),
        }
    }

    /// With the carries that come in and go out.
    fn sum(&mut self, addends: Vec<(Term, u32)>) -> Term {
        let ones = number(addends.iter().map(|(_, one)| one).sum());
        let mut terms =
            Vec::from_iter(addends.into_iter().map(|(term, _)| term).chain([ones]).chain(self.carries_in()));
        terms.retain(|&term| term != ZERO);
        let (mut sum, mut carry) = (if terms.is_empty() { ZERO } else { terms.remove(0) }, ZERO);
        for more in terms.chunks(2) {
            let three = [sum, more[0], more.get(1).copied().unwrap_or(ZERO)];
            sum = self.meaning.step(Operator::Add, three);
            if self.carries_out().next().is_some() {
                let own = self.meaning.step(Operator::Carry, three);
                carry = self.meaning.add(carry, own);
            }
        }
        self.set_carries(carry);
        if !self.has("X") && self.carries_out().any(|register| register == CARRY) {
            let is_zero = self.meaning.compare(Comparison::Equal, false, sum, ZERO);
            self.meaning.set(ZERO_FLAG, is_zero);
        }
        sum
    }

    /// Each is 0 or 1.
    fn carries_in(&mut self) -> Vec<Term> {
        let truths = match (self.has("X"), self.is_maxwell()) {
            (false, _) => Vec::new(),
            (true, true) => vec![Term::Register(CARRY)],
            (true, false) => {
                (self.value_count()..self.sources.fields.len()).filter_map(|index| self.at(index)).collect()
            }
        };
        truths.into_iter().map(|truth| self.meaning.and(truth, 1)).collect()
    }

    fn carries_out(&self) -> impl Iterator<Item = Register> {
        let flag = self.results.iter().any(|it| it.register.is_some_and(|it| it.has("CC"))).then_some(CARRY);
        self.results.iter().skip(1).filter(|it| it.is_predicate()).filter_map(register_of).chain(flag)
    }

    /// A sum of three can carry two, into two predicates.
    fn set_carries(&mut self, carry: Term) {
        for (register, least) in Vec::from_iter(self.carries_out().zip(1..)) {
            let truth = self.meaning.compare(Comparison::GreaterOrEqual, false, carry, number(least));
            self.meaning.set(register, truth);
        }
    }

    fn shift(&mut self, index: usize) -> Option<Term> {
        let most = if self.mnemonic.has_any(&["U64", "S64"]) { 63 } else { 31 };
        let by = self.at(index)?;
        Some(if self.has("W") { self.meaning.and(by, most) } else { by })
    }

    /// The first source, which may stand in bars.
    fn magnitude(&mut self) -> Option<Term> {
        let (text, plain) = (self.sources.fields.first()?.text, self.sources.unsigned(0)?);
        let value = if text.contains('|') { self.meaning.absolute(plain) } else { plain };
        Some(if self.sources.is_negated(0) { self.meaning.negate(value) } else { value })
    }

    fn at(&mut self, index: usize) -> Option<Term> {
        Some(match self.sources.integer(self.meaning, index)? {
            // Maxwell's constant has 20 bits, and is listed without its sign in this instruction.
            Term::Constant(bits @ 0x8_0000..=0xf_ffff) if self.is_maxwell() && self.mnemonic.base == "IADD3" => {
                number(bits | 0xfff0_0000)
            }
            other => other,
        })
    }

    fn first<const N: usize>(&mut self) -> Option<[Term; N]> {
        (0..N).map(|index| self.at(index)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn floats(&mut self) -> Option<[Term; 2]> {
        Some([self.sources.float(self.meaning, 0)?, self.sources.float(self.meaning, 1)?])
    }

    /// The sources before the first predicate.
    fn value_count(&self) -> usize {
        self.sources.fields.iter().take_while(|field| !field.is_predicate()).count()
    }

    fn has(&self, modifier: &str) -> bool {
        self.mnemonic.has(modifier)
    }

    fn is_maxwell(&self) -> bool {
        self.sources.set == InstructionSet::Maxwell
    }
}

/// ptxas loads integers as a pair of half floats.
fn half_pair(sources: &[Field]) -> Option<Term> {
    let bits = |index: usize| {
        let value = sources.get(index)?.text.parse::<f64>().ok().filter(|value| value.abs() <= 65504.0)?;
        let exponent = value.abs().log2().floor().max(-14.0);
        let magnitude = (value.abs() / (exponent - 10.0).exp2()).round() + 1024.0 * (exponent + 14.0);
        Some(u32::from(value.is_sign_negative()) << 15 | magnitude as u32)
    };
    Some(number(bits(2)? << 16 | bits(3)?))
}
