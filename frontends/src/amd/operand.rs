//! Parses operands and modifiers. The text is in lower case, with single spaces.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until};
use nom::character::complete::{char, satisfy, space0, u32};
use nom::combinator::{not, value};
use nom::multi::many0_count;
use nom::sequence::{delimited, terminated};
use nom::{IResult, Parser};
use warpwave_ir::{Operand, Register, RegisterFile, Role};

use super::expression;
use crate::builder::{Builder, Fault};
use crate::text::{split_commas, split_symbol, split_word};

pub(super) const VCC: Register = special(0);
pub(super) const EXEC: Register = special(2);
pub(super) const M0: Register = special(4);
pub(super) const SCC: Register = special(5);
pub(super) const FLAT_SCRATCH: Register = special(6);
const SPECIAL_NAMES: [&str; 10] = [
    "vcc_lo",
    "vcc_hi",
    "exec_lo",
    "exec_hi",
    "m0",
    "scc",
    "flat_scratch_lo",
    "flat_scratch_hi",
    "xnack_mask_lo",
    "xnack_mask_hi",
];
pub(super) const FIRST_TRAP_TEMPORARY: u8 = 16;

const fn special(index: u8) -> Register {
    Register::new(RegisterFile::Special, index)
}

pub(super) fn register_name(register: Register) -> String {
    let index = register.index;
    match register.file {
        RegisterFile::Vector => format!("v{index}"),
        RegisterFile::Accumulator => format!("a{index}"),
        RegisterFile::Special => match SPECIAL_NAMES.get(usize::from(index)) {
            Some(name) => name.trim_end_matches("_lo").into(),
            None => format!("ttmp{}", index.saturating_sub(FIRST_TRAP_TEMPORARY)),
        },
        _ => format!("s{index}"),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    /// With any modifiers that follow it.
    pub text: &'a str,
    pub registers: Option<Operand>,
}

impl Field<'_> {
    pub fn constant(&self) -> Option<i64> {
        self.registers.is_none().then(|| expression::leading_constant(self.text)).flatten()
    }

    /// One half of a register, as in `v0.l`.
    pub fn is_half(&self) -> bool {
        self.text.ends_with(".l") || self.text.ends_with(".h")
    }
}

pub(super) struct Operands<'a> {
    pub text: &'a str,
    pub fields: Vec<Field<'a>>,
}

impl<'a> Operands<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        let mut fields = Vec::with_capacity(4);
        for part in split_commas(text) {
            if part.is_empty() {
                return Err(Fault::missing_operand());
            }
            match part.strip_prefix('[').and_then(|list| list.rsplit_once(']')) {
                Some((list, _)) => split_commas(list).try_for_each(|item| push_field(&mut fields, item))?,
                None => push_field(&mut fields, part)?,
            }
        }
        Ok(Self { text, fields })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.text.split([' ', ',']).any(|word| word == flag)
    }

    /// Whether SDWA leaves a part of the result as it was, or DPP some of its lanes.
    pub fn keeps_part(&self) -> bool {
        let is_masked = |name| self.modifier(name).is_some_and(|mask| mask != 15);
        let shifts_out =
            || ["row_sh", "wave_sh"].iter().any(|it| self.text.contains(it)) && !self.text.contains("bound_ctrl");
        let is_of_other_kind = |word: &str| word.starts_with("op_sel") || word.starts_with("neg");
        let modifiers = self.fields.last().map_or("", |last| split_word(last.text).1);
        let has_modifier = !modifiers.split_ascii_whitespace().all(is_of_other_kind);
        has_modifier
            && (self.text.contains("unused_preserve")
                || is_masked("row_mask")
                || is_masked("bank_mask")
                || shifts_out())
    }

    /// The number in `name:number`.
    pub fn modifier(&self, name: &str) -> Option<i64> {
        let is_named = |&(at, _): &(usize, &str)| self.text[..at].trim_ascii_end().ends_with(name);
        let mut colons = self.text.match_indices(':').filter(is_named);
        colons.find_map(|(at, _)| expression::leading_constant(&self.text[at + 1..]))
    }

    /// Adds the first `results` fields as results and the rest as sources.
    pub fn add_to(&self, builder: &mut Builder, results: usize) -> Result<(), Fault> {
        self.check_results(results)?;
        for (index, field) in self.fields.iter().enumerate() {
            if let Some(registers) = field.registers {
                builder.operand(registers.with_role(if index < results { Role::Result } else { Role::Source }));
            }
        }
        Ok(())
    }

    pub fn check_results(&self, results: usize) -> Result<(), Fault> {
        let fields = self.fields.get(..results).ok_or_else(Fault::missing_operand)?;
        let is_sink = |text: &str| ["null", "tba", "tma"].iter().any(|name| text.starts_with(name));
        fields
            .iter()
            .find(|it| it.registers.is_none() && !is_sink(it.text))
            .map_or(Ok(()), |it| Err(Fault::operand(it.text)))
    }

    /// Marks the first operand as read too.
    pub fn reads_result(&self, builder: &mut Builder, role: Role) {
        if let Some(registers) = self.fields.first().and_then(|field| field.registers) {
            builder.operand(registers.with_role(role));
        }
    }
}

/// The assembler takes a space in place of a comma, so one part can hold several registers.
fn push_field<'a>(fields: &mut Vec<Field<'a>>, mut text: &'a str) -> Result<(), Fault> {
    loop {
        let (rest, registers) = registers(text).ok_or_else(|| Fault::operand(text))?;
        fields.push(Field { text, registers });
        match Some(split_word(rest).1).filter(|next| next.starts_with(['v', 's']) && is_plain_register(next)) {
            Some(next) => text = next,
            None => return Ok(()),
        }
    }
}

pub(super) fn is_plain_register(text: &str) -> bool {
    numbered(text).is_ok()
}

/// The outer `None` is a register that cannot exist; the inner one is an operand that is no register.
pub(super) fn registers(text: &str) -> Option<(&str, Option<Operand>)> {
    let (bare, _) = wrappers(text).ok()?;
    if let Ok((rest, ((file, base), range))) = numbered(bare) {
        let (first, last) = match range {
            Range::One(index) => (index, index),
            Range::Bracketed(inside) => {
                let (first, last) = inside.split_once(':').unwrap_or((inside, inside));
                let index = |text| u32::try_from(expression::constant(text)?).ok();
                (index(first)?, index(last)?)
            }
        };
        let count = last.checked_sub(first)?.checked_add(1)?;
        return Some((rest, Some(Operand::new(file, first.checked_add(base.into())?, count, Role::Source)?)));
    }
    let (name, rest) = split_symbol(bare);
    if matches!(name, "v" | "s" | "a" | "acc") && rest.trim_ascii_start().starts_with('[') {
        return None;
    }
    let name = name.strip_prefix("src_").unwrap_or(name);
    let name = if matches!(name, "vccz" | "execz") { &name[..name.len() - 1] } else { name };
    let single = SPECIAL_NAMES.iter().position(|own| *own == name).map(|index| (index, 1));
    let pair = || SPECIAL_NAMES.iter().position(|own| own.strip_suffix("_lo") == Some(name)).map(|index| (index, 2));
    let special = single
        .or_else(pair)
        .and_then(|(index, count)| Operand::new(RegisterFile::Special, index as u32, count, Role::Source));
    Some((rest, special))
}

/// The signs and functions around a source.
fn wrappers(text: &str) -> IResult<&str, usize> {
    many0_count(alt((tag("-"), tag("|"), tag("neg("), tag("abs("), tag("sext("), tag(" ")))).parse(text)
}

#[derive(Clone, Copy)]
enum Range<'a> {
    One(u32),
    Bracketed(&'a str),
}

fn numbered(text: &str) -> IResult<&str, ((RegisterFile, u8), Range<'_>)> {
    let file = alt((
        value((RegisterFile::Vector, 0), char('v')),
        value((RegisterFile::Scalar, 0), char('s')),
        value((RegisterFile::Accumulator, 0), alt((tag("acc"), tag("a")))),
        value((RegisterFile::Special, FIRST_TRAP_TEMPORARY), tag("ttmp")),
    ));
    let one = terminated(u32, not(satisfy(|c| c.is_ascii_alphanumeric() || c == '_'))).map(Range::One);
    let bracketed = delimited((space0, char('[')), take_until("]"), char(']')).map(Range::Bracketed);
    (file, alt((one, bracketed))).parse(text)
}

/// VCC or EXEC, as wide as the wave.
pub(super) fn lane_mask(register: Register, wave_size: u32, role: Role) -> Operand {
    Operand::new(register.file, register.index.into(), wave_size / 32, role).unwrap_or(Operand::single(register, role))
}

/// The text with each range that cannot exist replaced by one register; `None` if it has no such range.
pub(super) fn without_impossible_ranges(text: &str) -> Option<String> {
    let mend = |part: &str| match part.rfind('[').and_then(|bracket| part.split_at_checked(bracket.checked_sub(1)?)) {
        Some((before, range)) if is_plain_register(range) && registers(range).is_none() => {
            format!("{before}{}0", &range[..1])
        }
        _ => part.to_owned(),
    };
    Some(text.split_inclusive(']').map(mend).collect::<String>()).filter(|mended| mended != text)
}
