//! Sorts the operands of an instruction into the kinds that the encodings tell apart.

use warpwave_ir::{Operand, RegisterFile};

use super::forms::Kinds;
use crate::amd::expression;
use crate::amd::operand::{self, EXEC, FIRST_TRAP_TEMPORARY, Field, M0, VCC};
use crate::amd::operation::Operation;
use crate::text::{excerpt, split_symbol, split_word};

/// The modifiers that have no value after a colon.
const FLAGS: [&str; 21] = [
    "glc",
    "slc",
    "dlc",
    "sc0",
    "sc1",
    "nt",
    "nv",
    "gds",
    "lds",
    "tfe",
    "offen",
    "idxen",
    "clamp",
    "high",
    "noglc",
    "noslc",
    "nodlc",
    "noclamp",
    "row_mirror",
    "row_half_mirror",
    "addr64",
];
const INLINE_FLOATS: [f32; 5] = [0.5, 1.0, 2.0, 4.0, 0.159_154_94];
/// The same as fp16 and as bf16.
const INLINE_HALVES: [i64; 10] = [0x3800, 0x3c00, 0x4000, 0x4400, 0x3118, 0x3f00, 0x3f80, 0x4000, 0x4080, 0x3e22];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value {
    Registers(Operand),
    Integer(i64),
    Float(f32),
    /// `null` or `off`.
    Nothing,
    /// A symbol, or a name or function that there is no rule for.
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    /// Without the modifiers that follow it.
    pub text: &'a str,
    pub value: Value,
    /// What its slot must take.
    pub needs: Kinds,
}

impl Argument<'_> {
    pub fn registers(&self) -> Option<Operand> {
        if let Value::Registers(registers) = self.value { Some(registers) } else { None }
    }

    pub fn width(&self) -> Option<u32> {
        self.registers().map(Operand::count)
    }

    pub fn is_literal(&self) -> bool {
        [Kinds::SHORT_LITERAL, Kinds::LITERAL, Kinds::FLOAT_LITERAL].contains(&self.needs)
    }

    pub fn quoted(&self) -> String {
        format!("`{}`", excerpt(self.text))
    }
}

pub(super) struct Arguments<'a> {
    pub all: Vec<Argument<'a>>,
    /// Not so with a list of registers, or where spaces and commas change places.
    pub is_one_for_each_slot: bool,
    /// The text from the first modifier on.
    pub modifiers: &'a str,
}

impl<'a> Arguments<'a> {
    pub fn of(operation: &Operation<'a>) -> Self {
        let (text, fields) = (operation.operands.text, &operation.operands.fields);
        let has_list = memchr::memchr_iter(b'[', text.as_bytes())
            .any(|at| matches!(text.as_bytes()[..at], [] | [.., b' ' | b',']));
        let mut arguments =
            Self { all: Vec::with_capacity(fields.len()), is_one_for_each_slot: !has_list, modifiers: "" };
        for field in fields {
            if field.registers.is_none() && starts_with_modifier(field.text) {
                arguments.note_modifier(text, field.text);
                // After a comma, a word such as `lds` may be a symbol as well as a flag.
                arguments.is_one_for_each_slot &= split_word(field.text).0.contains(':');
                continue;
            }
            let (value, rest) = value_of(field);
            let text = field.text[..field.text.len() - rest.len()].trim_ascii_end();
            arguments.all.push(Argument { text, value, needs: needs(value, text, operation.mnemonic.text) });
            if !rest.is_empty() {
                arguments.note_modifier(operation.operands.text, rest);
                arguments.is_one_for_each_slot &= starts_with_modifier(rest);
            }
        }
        arguments
    }

    /// The words of the modifiers, each with its value if it has one.
    pub fn flags(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.modifiers.split_ascii_whitespace().map(|word| word.trim_matches(','))
    }

    /// A modifier of the result, for which a 32-bit encoding has no room.
    pub fn output_modifier(&self) -> Option<&'a str> {
        self.flags().find(|flag| matches!(*flag, "clamp" | "mul:2" | "mul:4" | "div:2"))
    }

    fn note_modifier(&mut self, operands: &'a str, modifier: &'a str) {
        if self.modifiers.is_empty() {
            // Nearly always they follow the last operand, and the search is not needed.
            let start = operands.strip_suffix(modifier).map(str::len).or_else(|| operands.find(modifier));
            self.modifiers = &operands[start.unwrap_or(0)..];
        }
    }
}

fn starts_with_modifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && {
        let (name, rest) = split_symbol(text);
        rest.starts_with(':') || FLAGS.contains(&name)
    }
}

/// The value, and the text after it.
fn value_of<'a>(field: &Field<'a>) -> (Value, &'a str) {
    let (word, after_word) = split_word(field.text);
    if let Some(registers) = field.registers {
        let rest = match after_word {
            "" => "",
            _ if word.ends_with(']') || !word.contains(['[', '(', '-', '|']) && word.len() > 1 => after_word,
            _ => operand::registers(field.text).map_or("", |(rest, _)| split_word(rest).1),
        };
        // `vccz` and `execz` are read as the registers that they test.
        let first = registers.first();
        let is_plain = first.file != RegisterFile::Special
            || first.index >= FIRST_TRAP_TEMPORARY
            || first.index <= M0.index && !word.contains('z');
        return (if is_plain { Value::Registers(registers) } else { Value::Unknown }, rest);
    }

    let is_float = !word.contains('x') && word.contains(['.', 'e']);
    let starts_number = word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit() || c == '.');
    match word {
        "null" | "off" => (Value::Nothing, after_word),
        _ if is_float && starts_number => (word.parse().map_or(Value::Unknown, Value::Float), after_word),
        _ => expression::split_constant(field.text)
            .map_or((Value::Unknown, after_word), |(value, rest)| (Value::Integer(value), rest.trim_ascii_start())),
    }
}

fn needs(value: Value, text: &str, mnemonic: &str) -> Kinds {
    match value {
        Value::Registers(registers) => {
            let is_negated = matches!(text.as_bytes(), [b'-' | b'|', ..] | [b'n', b'e', ..] | [b'a', b'b', ..]);
            register_kind(registers).and(if is_negated { Kinds::NEGATED } else { Kinds::NONE })
        }
        Value::Integer(value) if may_be_inline(value, mnemonic) => Kinds::INLINE_INTEGER,
        Value::Integer(-0x8000..=0xffff) => Kinds::SHORT_LITERAL,
        Value::Integer(_) => Kinds::LITERAL,
        Value::Float(value) if value == 0.0 || is_inline_float(value, mnemonic) => Kinds::INLINE_FLOAT,
        Value::Float(_) => Kinds::FLOAT_LITERAL,
        Value::Nothing if text == "off" => Kinds::OFF,
        Value::Nothing => Kinds::NULL,
        Value::Unknown => Kinds::NONE,
    }
}

fn register_kind(registers: Operand) -> Kinds {
    let first = registers.first();
    match first.file {
        RegisterFile::Vector if first.index >= 128 && registers.count() == 1 => Kinds::HIGH_VGPR,
        RegisterFile::Vector => Kinds::VGPR,
        RegisterFile::Accumulator => Kinds::AGPR,
        _ if first == VCC => Kinds::VCC,
        _ if first == EXEC => Kinds::EXEC,
        _ if first == M0 => Kinds::M0,
        _ => Kinds::SGPR,
    }
}

/// The assembler rounds a float to the operand's type first.
fn is_inline_float(value: f32, mnemonic: &str) -> bool {
    let rounding = if mnemonic.contains("16") { 1.0 / 128.0 } else { 0.0 };
    INLINE_FLOATS.iter().any(|inline| (value.abs() - inline).abs() <= inline * rounding)
}

/// Whether these are the bits of an inline constant, in any type that the instruction's operands may have.
fn may_be_inline(value: i64, mnemonic: &str) -> bool {
    let is_float = |own: f32| INLINE_FLOATS.contains(&own.abs());
    let is_half = |own: i64| (0xfff0..=0xffff).contains(&own) || INLINE_HALVES.contains(&(own & !0x8000));
    match value {
        -16..=64 | 0xffff_fff0..=0xffff_ffff => true,
        -0x8000..=0xffff => mnemonic.contains("16") && !mnemonic.contains("d16") && is_half(value & 0xffff),
        -0x8000_0000..=0xffff_ffff => is_float(f32::from_bits(value as u32)),
        _ => is_float(f64::from_bits(value as u64) as f32),
    }
}
