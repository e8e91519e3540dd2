//! Takes one line apart: `label: [control] /*address*/ { @guard OPCODE operands ; } /* encoding */`.

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, tag_no_case, take_until, take_while1};
use nom::character::complete::{char, hex_digit1, one_of, space0, u32};
use nom::combinator::{map_res, not, opt, recognize, verify};
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::opcodes;
use crate::document::Document;
use crate::text::split_word;

#[derive(Default)]
pub(super) struct Line<'a> {
    pub label: Option<&'a str>,
    pub statement: Option<Statement<'a>>,
    /// A 64-bit word of machine code, beside an instruction or alone.
    pub word: Option<u64>,
    /// The file and line that the code after this comes from.
    pub source: Option<(&'a str, u32)>,
}

pub(super) struct Statement<'a> {
    /// The control code in an assembler's notation.
    pub notation: Option<&'a str>,
    pub address: Option<u64>,
    pub text: &'a str,
    /// Where nvdisasm says that a branch can go: labels between commas.
    pub targets: Option<&'a str>,
    /// It is the second of two instructions in braces.
    pub closes_pair: bool,
    /// Nothing but SASS looks like this, so it can open a kernel.
    pub is_unmistakable: bool,
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Self {
        let word = text.rfind("/*").and_then(|start| Some(encoding(&text[start..]).ok()?.1));
        let (rest, label) = opt(preceded(not(notation), label)).parse(text).unwrap_or((text, None));
        Self { label, statement: statement(rest), word, source: source(text).ok().map(|(_, source)| source) }
    }
}

/// Whether the row starts with an address or a machine word, as NVIDIA's tools print them.
pub(crate) fn is_dump_row(text: &str) -> bool {
    alt((address, encoding)).parse(text).is_ok()
}

/// `//## File "gemm.cu", line 42`
fn source(text: &str) -> IResult<&str, (&str, u32)> {
    let file = delimited((tag("//##"), space0, tag("File"), space0, char('"')), take_until("\""), char('"'));
    (file, preceded((space0, char(','), space0, tag("line"), space0), u32)).parse(text)
}

/// Up to the semicolon, a comment or a list of targets.
fn instruction_text(text: &str) -> IResult<&str, &str> {
    let lone_mark = terminated(one_of("/("), not(char('*')));
    recognize(many0_count(alt((is_not(";#/("), preceded(not(tag("//")), recognize(lone_mark)))))).parse(text)
}

/// `(*"BRANCH_TARGETS .L_x_1,.L_x_2"*)`
fn branch_targets(text: &str) -> IResult<&str, &str> {
    preceded(tag("(*\"BRANCH_TARGETS"), is_not("\"")).parse(text)
}

fn statement(text: &str) -> Option<Statement<'_>> {
    let brace = || opt((char('{'), space0));
    let parts = (brace(), opt(address), opt(notation), opt(address), brace(), instruction_text, opt(branch_targets));
    let (rest, (_, early, notation, late, _, text, targets)) = { parts }.parse(text).ok()?;
    let (address, mut text) = (early.or(late), text.trim_ascii_end());
    let closes_pair =
        rest.trim_start_matches([';', ' ', '\t']).starts_with('}') || text.ends_with('}') && !text.contains('{');
    if !text.contains('{') {
        text = text.trim_end_matches('}').trim_ascii_end();
    }
    let (guard, body) = split_guard(text);
    let (mnemonic, operands) = split_word(body);
    let is_mnemonic = mnemonic.starts_with(|c: char| c.is_ascii_alphabetic())
        && mnemonic.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'));
    let base = mnemonic.split('.').next().unwrap_or_default();
    let is_upper = !base.bytes().any(|byte| byte.is_ascii_lowercase());
    let has_prefix = notation.is_some() || address.is_some() && !text.is_empty() && !text.starts_with('.');
    if has_prefix && is_mnemonic && is_upper {
        return Some(Statement { notation, address, text, targets, closes_pair, is_unmistakable: true });
    }
    let is_closed = targets.is_none() && rest.starts_with(';');
    let has_register = super::operand::starts_with_register(operands) && operands.contains(',');
    let has_guard = guard.is_some_and(super::operand::starts_with_register);
    let is_known = is_mnemonic
        && (is_closed || has_register || has_guard || is_upper && operands.is_empty())
        && opcodes::lookup(&base.to_ascii_uppercase()).is_some();
    let is_unmistakable = has_prefix && is_known || is_known && is_upper && (is_closed || has_register);
    let looks_like_code = has_prefix || is_known || has_guard || is_mnemonic && (has_register || is_upper && is_closed);
    looks_like_code.then_some(Statement { notation, address, text, targets, closes_pair, is_unmistakable })
}

/// `@!P0 BRA L` is `!P0` and `BRA L`. Mail archives spell the `@` as ` at `.
pub(super) fn split_guard(text: &str) -> (Option<&str>, &str) {
    let spelt_out =
        || text.strip_prefix("at ").or(text.strip_prefix("AT ")).filter(|rest| rest.starts_with(['!', 'P', 'U']));
    match text.strip_prefix('@').or_else(spelt_out).map(split_word) {
        Some((guard, rest)) => (Some(guard), rest),
        None => (None, text),
    }
}

fn label(text: &str) -> IResult<&str, &str> {
    let name = take_while1(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$'));
    terminated(name, (space0, char(':'), space0)).parse(text)
}

fn hex(text: &str) -> IResult<&str, u64> {
    map_res(hex_digit1, |digits| u64::from_str_radix(digits, 16)).parse(text)
}

fn address(text: &str) -> IResult<&str, u64> {
    let (rest, address) = delimited((tag("/*"), space0), hex, (space0, tag("*/"))).parse(text)?;
    Ok((rest.trim_ascii_start(), address))
}

fn encoding(text: &str) -> IResult<&str, u64> {
    let word = preceded(tag_no_case("0x"), verify(hex_digit1, |digits: &str| digits.len() == 16));
    delimited((tag("/*"), space0), word.and_then(hex), (space0, tag("*/"))).parse(text)
}

/// Five or six short fields between colons, bare or in brackets.
fn notation(text: &str) -> IResult<&str, &str> {
    let fields = || {
        verify(take_while1(|c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | ':')), |code: &str| {
            (5..=6).contains(&code.bytes().filter(|&byte| byte == b':').count().saturating_add(1))
                && code.split(':').all(|field| (1..=7).contains(&field.len()))
        })
    };
    let bare = verify(fields(), |code: &str| code.len() <= 12);
    terminated(alt((delimited(char('['), fields(), char(']')), bare)), space0).parse(text)
}

pub(crate) fn has_code(document: &Document) -> bool {
    document.rows().any(|row| Line::parse(row.text).statement.is_some_and(|statement| statement.is_unmistakable))
}
