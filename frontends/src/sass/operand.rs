//! Parses operands. The text is in upper case.

use nom::branch::alt;
use nom::bytes::complete::tag_no_case;
use nom::character::complete::{satisfy, u32};
use nom::combinator::{not, value};
use nom::sequence::terminated;
use nom::{IResult, Parser};
use warpwave_ir::{Operand, Register, RegisterFile, Role};

pub(super) const CARRY: Register = Register::new(RegisterFile::Special, 0);
/// Stands for what a branch tests that has no name, such as whether a warp has diverged. Nothing writes it.
pub(super) const UNNAMED_STATE: Register = Register::new(RegisterFile::Special, 1);
/// Maxwell sets it with the carry.
pub(super) const ZERO_FLAG: Register = Register::new(RegisterFile::Special, 2);

#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    pub file: RegisterFile,
    /// `None` for the constant registers RZ, URZ, PT and UPT.
    pub index: Option<u32>,
    /// Such as `.64` or `.REUSE.H1`.
    suffixes: &'a str,
}

impl Named<'_> {
    pub fn has(&self, suffix: &str) -> bool {
        self.suffixes.split('.').any(|own| own == suffix)
    }

    /// Within an address, which with `is_far` has 64 bits.
    pub fn is_pair(&self, is_far: bool) -> bool {
        self.has("64") || is_far && !self.has("U32") && !self.has("32")
    }

    pub fn is_predicate(&self) -> bool {
        matches!(self.file, RegisterFile::Predicate | RegisterFile::ScalarPredicate)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub text: &'a str,
    /// Set where the whole operand is one register, with or without a sign or bars.
    pub register: Option<Named<'a>>,
}

impl<'a> Field<'a> {
    pub fn parse(text: &'a str) -> Self {
        let register = named(text.trim_start_matches(SIGNS)).ok().map(|(_, register)| register);
        Self { text, register }
    }

    pub fn is_predicate(&self) -> bool {
        self.register.is_some_and(|register| register.is_predicate())
    }

    pub fn is_zero_register(&self) -> bool {
        self.register.is_some_and(|register| register.index.is_none() && !register.is_predicate())
    }

    pub fn is_constant_bank(&self) -> bool {
        let text = self.text.trim_start_matches(SIGNS);
        text.starts_with("C[") || text.starts_with("CX[")
    }

    pub fn is_address(&self) -> bool {
        self.text.ends_with(']') && (self.text.starts_with('[') || self.text.starts_with("DESC["))
    }

    /// Something other than a register that an ALU can take.
    pub fn is_value(&self) -> bool {
        let text = self.text.trim_start_matches(SIGNS);
        self.is_constant_bank() && text.contains(']')
            || text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '`' | '('))
            || ["INF", "QNAN", "SNAN", "NAN", "PR", "UPR", "CC", "SR"].iter().any(|word| text.starts_with(word))
    }

    /// The registers inside brackets, each with the word before its bracket.
    pub fn inner_registers(&self) -> impl Iterator<Item = (&'a str, Named<'a>)> {
        self.text.split(']').filter_map(|part| part.split_once('[')).flat_map(|(word, inside)| {
            inside.split('+').filter_map(move |term| Some((word, named(term.trim_ascii()).ok()?.1)))
        })
    }

    /// The constant part of an address.
    pub fn offset(&self) -> i32 {
        let inside = self.text.rsplit('[').next().unwrap_or_default().split(']').next().unwrap_or_default();
        inside.split('+').find_map(|term| integer(term.trim_ascii())).unwrap_or_default() as i32
    }
}

/// The register that a field names, unless it is a constant one.
pub(super) fn register_of(field: &Field) -> Option<Register> {
    let named = field.register?;
    Operand::new(named.file, named.index?, 1, Role::Source).map(Operand::first)
}

const SIGNS: [char; 6] = ['-', '+', '|', '!', '~', ' '];

pub(super) fn starts_with_register(text: &str) -> bool {
    named(text.trim_start_matches(SIGNS).trim_start_matches('[')).is_ok()
}

pub(super) fn integer(text: &str) -> Option<i64> {
    let digits = text.trim_start_matches('-');
    let magnitude = match digits.strip_prefix("0X").or(digits.strip_prefix("0x")) {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => digits.parse().ok()?,
    } as i64;
    Some(if digits.len() < text.len() { magnitude.wrapping_neg() } else { magnitude })
}

fn named(text: &str) -> IResult<&str, Named<'_>> {
    let file = alt((
        value(RegisterFile::Vector, tag_no_case("R")),
        value(RegisterFile::Scalar, tag_no_case("UR")),
        value(RegisterFile::Predicate, tag_no_case("P")),
        value(RegisterFile::ScalarPredicate, tag_no_case("UP")),
    ));
    let index = alt((u32.map(Some), value(None, satisfy(|c| matches!(c, 'Z' | 'T' | 'z' | 't')))));
    let word_ends = not(satisfy(|c| c.is_ascii_alphanumeric() || c == '_'));
    let (rest, (file, index)) = terminated((file, index), word_ends).parse(text)?;
    let suffixes = rest.split(' ').next().unwrap_or_default().trim_matches('|');
    Ok((rest, Named { file, index, suffixes }))
}
