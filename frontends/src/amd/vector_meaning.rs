//! Says what vector arithmetic computes: integers, masks, moves between lanes, and the float steps of a division.

use warpwave_ir::{Comparison, Exchange, Operator, Register, Term};

use super::operand::{EXEC, Field, VCC};
use super::operation::Operation;
use super::{arithmetic, terms};
use crate::meaning::{Meaning, Pair, ZERO, number, upper_half};

struct Describer<'a, 'i> {
    meaning: &'a mut Meaning<'i>,
    operation: &'a Operation<'a>,
    results: &'a [Field<'a>],
    sources: &'a [Field<'a>],
    wave_size: u32,
}

/// An instruction that is not understood in every part gets no computations, and its results are not known.
pub(super) fn describe(meaning: &mut Meaning, operation: &Operation, results: usize, has_carry: bool, wave_size: u32) {
    let (before, (results, sources)) = (meaning.0.len(), operation.operands.fields.split_at(results));
    if (Describer { meaning, operation, results, sources, wave_size }).describe(has_carry).is_none() {
        meaning.0.truncate(before);
    }
}

/// Whether a multiply-add can be a step of a division or an index, which a sum of products is not.
pub(super) fn may_divide(Operation { operands, .. }: &Operation) -> bool {
    operands.fields.iter().skip(1).any(|field| field.text.starts_with(['-', '0', '1']))
}

impl Describer<'_, '_> {
    fn describe(&mut self, has_carry: bool) -> Option<()> {
        let Operation { mnemonic, operands } = self.operation;
        // DPP moves data between lanes, and other modifiers between the parts of a register.
        let (_, modifiers) = operands.fields.last()?.text.split_once(' ').unwrap_or_default();
        let is_harmless = |word: &str| {
            ["src0_sel:", "src1_sel:", "dst_sel:dword", "dst_unused:", "bitop3:"].iter().any(|it| word.starts_with(it))
        };
        if !modifiers.split(' ').all(|word| is_harmless(word) || !word.contains(['_', ':']) && word != "clamp") {
            return None;
        }
        if let Some((form @ ("cmp" | "cmpx"), kind)) = mnemonic.stem.split_once('_') {
            let truth = self.comparison(kind)?;
            let named = self.results.first().map_or((form == "cmp").then_some(VCC), terms::register);
            named.into_iter().chain((form == "cmpx").then_some(EXEC)).for_each(|mask| self.set_mask(mask, truth));
            return Some(());
        }
        let result = terms::register(self.results.first()?)?;
        let value = match mnemonic.first_type() {
            _ if mnemonic.name.starts_with("cvt_f32_ubyte") => {
                let (byte, whole) = (mnemonic.name.strip_prefix("cvt_f32_ubyte")?.parse::<u8>().ok()?, self.word(0)?);
                let value = self.meaning.bits(whole, 8 * u32::from(byte), 8);
                self.meaning.unary(Operator::ToFloat { signed: false, rounds_up: false }, value)
            }
            _ if mnemonic.has_type("f32") => self.float()?,
            "b64" | "u64" | "i64" => {
                let sources = [0, 1, 2].map(|index| self.sources.get(index).map_or([ZERO; 2], terms::pair));
                let value = arithmetic::pair(self.meaning, *mnemonic, sources)?;
                self.meaning.set_pair(result, value);
                return Some(());
            }
            "b32" | "u32" | "i32" if has_carry || self.results.len() == 2 => self.with_carry()?,
            "b32" | "u32" | "i32" => self.integer()?,
            "b16" | "u16" if !mnemonic.name.starts_with("pk_") => self.half()?,
            _ => return None,
        };
        self.meaning.set(result, value);
        Some(())
    }

    fn integer(&mut self) -> Option<Term> {
        let [a, b] = [self.word(0)?, self.word(1)?];
        Some(match self.operation.mnemonic.stem {
            "cndmask" => {
                let condition = self.own_bit(2);
                self.meaning.select(condition, b, a)
            }
            "readfirstlane" => self.meaning.across(Exchange::FirstLane, a, ZERO),
            "readlane" => self.meaning.across(Exchange::ReadLane, a, b),
            "writelane" => {
                let is_chosen = self.meaning.compare(Comparison::Equal, false, Term::Lane, b);
                self.meaning.select(is_chosen, a, terms::word(&self.results[0]))
            }
            stem @ ("mbcnt_lo" | "mbcnt_hi") => {
                let one = [number(1), ZERO];
                let own = self.meaning.shift_pair_left(one, Term::Lane);
                let below = self.meaning.subtract_pairs(own, one)[usize::from(stem == "mbcnt_hi")];
                let counted = self.meaning.binary(Operator::AND, below, a);
                let count = self.meaning.unary(Operator::CountOnes, counted);
                self.meaning.add(count, b)
            }
            "bitop3" => {
                let (table, c) = (self.operation.operands.modifier("bitop3").unwrap_or(0), self.word(2)?);
                self.meaning.step(Operator::Logic(table as u8), [a, b, c])
            }
            _ => self.word(2).and_then(|c| arithmetic::word(self.meaning, self.operation.mnemonic, [a, b, c]))?,
        })
    }

    fn with_carry(&mut self) -> Option<Term> {
        let stem = Some(self.operation.mnemonic.stem).filter(|it| it.starts_with("add") || it.starts_with("sub"))?;
        let (addends, truth) =
            ([self.word(0)?, self.word(1)?], if arithmetic::takes_carry(stem) { self.own_bit(2) } else { ZERO });
        let carry = self.meaning.and(truth, 1);
        let (sum, carry) = arithmetic::with_carry(self.meaning, stem, addends, carry);
        if let Some(mask) = self.results.get(1).map_or(Some(VCC), terms::register) {
            self.set_mask(mask, carry);
        }
        Some(sum)
    }

    fn float(&mut self) -> Option<Term> {
        let mnemonic = self.operation.mnemonic;
        let is_of_integer = mnemonic.first_type() == "f32" && mnemonic.stem == "cvt" && !mnemonic.has_type("f16");
        let sources =
            if is_of_integer { [self.word(0)?, ZERO, ZERO] } else { [0, 1, 2].map(|it| self.float_source(it)) };
        arithmetic::float(self.meaning, mnemonic, sources, terms::word(&self.results[0]))
    }

    /// From RDNA3 on, a 16-bit result can name its half of a register, and leaves the other.
    fn half(&mut self) -> Option<Term> {
        let (whole, result) = (self.integer()?, &self.results[0]);
        let Some(start) = [(".l", 0), (".h", 16)].into_iter().find(|it| result.text.ends_with(it.0)).map(|it| it.1)
        else {
            return Some(self.meaning.and(whole, 0xffff));
        };
        let (moved, kept) =
            (self.meaning.shift_left(whole, number(start)), self.meaning.unary(Operator::Kept, terms::word(result)));
        Some(self.meaning.step(Operator::INSERT, [number(0xffff << start), moved, kept]))
    }

    fn comparison(&mut self, kind: &str) -> Option<Term> {
        let (data_type, [a, b]) = (self.operation.mnemonic.first_type(), self.sources.first_chunk()?);
        let signed = data_type.starts_with('i');
        Some(match data_type {
            "f32" => {
                let (a, b) = (self.float_source(0), self.float_source(1));
                self.meaning.binary(arithmetic::float_comparison(kind)?, a, b)
            }
            "u64" | "i64" => {
                self.meaning.compare_pairs(arithmetic::comparison(kind)?, signed, terms::pair(a), terms::pair(b))
            }
            "u32" | "i32" | "u16" => {
                let (a, b) = (self.word(0)?, self.word(1)?);
                self.meaning.compare(arithmetic::comparison(kind)?, signed, a, b)
            }
            _ => return None,
        })
    }

    /// The part of a source that the instruction uses. One that it lacks is zero.
    fn word(&mut self, index: usize) -> Option<Term> {
        let Operation { mnemonic, operands } = self.operation;
        let Some(field) = self.sources.get(index) else { return Some(ZERO) };
        if field.registers.is_some() && field.text.starts_with(['-', '|']) {
            return None;
        }
        let selector = ["src0_sel:", "src1_sel:"].get(index).and_then(|key| operands.text.split_once(key));
        let is_short = matches!(mnemonic.first_type(), "b16" | "u16") || mnemonic.has_type("u16") && index < 2;
        let (start, width) = match selector.map_or(&[][..], |(_, part)| part.as_bytes()) {
            [b'b', _, _, _, _, byte @ b'0'..=b'3', ..] => (8 * u32::from(byte - b'0'), 8),
            [b'w', _, _, _, _, word @ b'0'..=b'1', ..] => (16 * u32::from(word - b'0'), 16),
            _ if field.text.ends_with(".h") => (16, 16),
            _ if is_short || mnemonic.has_type("i16") && index < 2 => (0, 16),
            _ => return Some(terms::word(field)),
        };
        let signed = field.text.starts_with("sext(") || mnemonic.has_type("i16");
        Some(self.meaning.field(terms::word(field), number(start), number(width), signed))
    }

    fn float_source(&mut self, index: usize) -> Term {
        let Some(field) = self.sources.get(index) else { return ZERO };
        let has_sign =
            |short, long| field.registers.is_some() && (field.text.contains(short) || field.text.contains(long));
        self.meaning.with_float_signs(terms::word(field), has_sign("|", "abs("), has_sign("-", "neg("))
    }

    /// This lane's bit of a mask, which is VCC unless a source names it.
    fn own_bit(&mut self, index: usize) -> Term {
        let [low, high]: Pair = self.sources.get(index).map_or([VCC, upper_half(VCC)].map(Term::Register), terms::pair);
        self.meaning.across(Exchange::OwnBit, low, if self.wave_size > 32 { high } else { low })
    }

    fn set_mask(&mut self, mask: Register, truth: Term) {
        for (register, upper) in
            [(mask, false), (upper_half(mask), true)].into_iter().take(self.wave_size as usize / 32)
        {
            let bits = self.meaning.across(Exchange::Ballot { upper }, truth, ZERO);
            self.meaning.set(register, bits);
        }
    }
}
