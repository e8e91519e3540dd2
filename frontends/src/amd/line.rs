//! Takes one line apart: `label: body ; comment`.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while1};
use nom::character::complete::{char, hex_digit1, space0, space1};
use nom::combinator::{map_res, not};
use nom::sequence::{delimited, terminated};
use nom::{IResult, Parser};

use super::mnemonic::Family;
use super::operand;
use crate::text::{is_symbol_char, split_symbol, split_word};

/// Strips comments, of which `/* */` can span lines.
#[derive(Default)]
pub(super) struct Comments {
    in_block: bool,
}

impl Comments {
    pub fn is_inside_block(&self) -> bool {
        self.in_block
    }

    /// The code, and the comment that ends the line.
    #[inline]
    pub fn split<'a>(&mut self, mut text: &'a str) -> (Cow<'a, str>, &'a str) {
        let (code, comment) = text.split_at(comment_start(text));
        if !self.in_block && !comment.starts_with("/*") {
            return (Cow::Borrowed(code), comment);
        }
        let mut before_blocks = String::new();
        loop {
            if self.in_block {
                let Some((_, after)) = text.split_once("*/") else { return (Cow::Owned(before_blocks), "") };
                (text, self.in_block) = (after, false);
            }
            let (code, comment) = text.split_at(comment_start(text));
            if let Some(inside) = comment.strip_prefix("/*") {
                before_blocks += code;
                before_blocks.push(' ');
                (text, self.in_block) = (inside, true);
            } else {
                return (Cow::Owned(before_blocks + code), comment);
            }
        }
    }
}

fn comment_start(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut in_string = false;
    let starts_here = |at: &usize| match bytes[*at] {
        b'"' => {
            in_string = !in_string;
            false
        }
        _ if in_string => false,
        b';' => true,
        b'#' => *at == 0 || bytes[at - 1].is_ascii_whitespace(),
        // A path in prose, such as `build/*.s`, opens no comment.
        b'/' if bytes.get(at + 1) == Some(&b'*') => {
            *at == 0 || bytes[at - 1].is_ascii_whitespace() || text[*at..].contains("*/")
        }
        b'/' => bytes.get(at + 1) == Some(&b'/'),
        _ => false,
    };
    let Some(first_mark) = memchr::memchr3(b';', b'#', b'/', bytes) else { return bytes.len() };
    let from = bytes[..first_mark].iter().position(|&byte| byte == b'"').unwrap_or(first_mark);
    (from..bytes.len()).find(starts_here).unwrap_or(bytes.len())
}

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    /// Blank, or prose.
    Nothing,
    Instruction(&'a str),
    Directive(&'a str, &'a str),
    Assignment(&'a str, &'a str),
    /// `.long` and the like.
    Data(&'a str),
    /// Looks like code, and is none of the above.
    Puzzle(&'a str),
}

pub(super) struct Line<'a> {
    /// The labels, as they stand before the body.
    pub label_text: &'a str,
    pub body: Body<'a>,
    pub comment: &'a str,
    /// From a disassembler's comment, or from its symbol line.
    pub address: Option<u64>,
    pub size: Option<u8>,
}

impl<'a> Line<'a> {
    #[inline]
    pub fn parse(code: &'a str, comment: &'a str) -> Self {
        let code = code.trim_ascii();
        let (mut rest, mut first) = (code, split_symbol(code));
        // The commonest line by far.
        if let ([b'v' | b's', b'_', ..], [b' ', b'a'..=b'z', ..], "") =
            (first.0.as_bytes(), first.1.as_bytes(), comment)
        {
            return Self { label_text: "", body: Body::Instruction(code), comment, address: None, size: None };
        }
        while matches!(first.1.trim_ascii_start().as_bytes(), [b':' | b'<' | b'"', ..])
            && let Ok((after, _)) = label(rest)
        {
            (rest, first) = (after, split_symbol(after));
        }
        let label_text = &code[..code.len() - rest.len()];
        let (address, size) = match encoding_among(comment) {
            Some((address, size)) => (address, Some(size)),
            None if label_text.is_empty() => (None, None),
            None => (symbol(code).ok().map(|(_, (address, _))| address), None),
        };
        Self { label_text, body: body(rest, first), comment, address, size }
    }

    /// LLVM's comment on a spill or a reload.
    pub fn marks_spill(&self) -> bool {
        self.comment.len() > 5 && (self.comment.contains("Spill") || self.comment.contains("Reload"))
    }

    pub fn labels(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut rest = self.label_text;
        std::iter::from_fn(move || {
            let (after, name) = label(Some(rest).filter(|rest| !rest.is_empty())?).ok()?;
            rest = after;
            Some(name)
        })
    }
}

fn body<'a>(text: &'a str, (name, rest): (&'a str, &'a str)) -> Body<'a> {
    let arguments = rest.trim_ascii_start();
    let is_word = rest.is_empty() || arguments.len() < rest.len();
    let has_register = || arguments.split([',', ' ', '\t']).take(3).any(operand::is_plain_register);
    match arguments.strip_prefix('=') {
        _ if name.is_empty() || name.starts_with("...") || name.starts_with("R_AMDGPU_") => Body::Nothing,
        Some(value) if !value.starts_with('=') => Body::Assignment(name, value.trim_ascii()),
        _ if !is_word => {
            if name.contains('_') && Family::of(name).is_some() {
                Body::Puzzle(text)
            } else {
                Body::Nothing
            }
        }
        _ if !name.starts_with('.')
            && Family::of(name).is_some()
            && (name.len() > "export".len() || name.contains('_') || has_register()) =>
        {
            Body::Instruction(text)
        }
        _ if matches!(name, ".long" | ".int" | ".quad" | ".byte" | ".short" | ".inst") => Body::Data(text),
        _ if name.starts_with('.') => Body::Directive(name, arguments),
        _ if name.contains('_') && !name.contains('.') || has_register() && arguments.contains(',') => {
            Body::Puzzle(text)
        }
        _ => Body::Nothing,
    }
}

fn label(text: &str) -> IResult<&str, &str> {
    let bracketed = delimited(char('<'), take_until(">:"), char('>'));
    let quoted = delimited(char('"'), take_until("\""), char('"'));
    let name = alt((symbol.map(|(_, name)| name), take_while1(is_symbol_char), bracketed, quoted));
    terminated(name, (space0, char(':'), not(char(':')), space0)).parse(text)
}

/// `0000000000001600 <name>`
fn symbol(text: &str) -> IResult<&str, (u64, &str)> {
    let address = map_res(hex_digit1, |digits| u64::from_str_radix(digits, 16));
    (terminated(address, space1), delimited(char('<'), take_until(">:"), tag(">"))).parse(text)
}

/// A reader's note may stand before or after the disassembler's comment.
fn encoding_among(comment: &str) -> Option<(Option<u64>, u8)> {
    Some(comment).filter(|it| it.len() > 8)?.split(['/', ';', '#']).find_map(encoding)
}

/// The address and size in `// 000000001600: F4080100 F8000000`, or the size in `; 7e000280`.
fn encoding(comment: &str) -> Option<(Option<u64>, u8)> {
    let text = Some(comment).filter(|it| it.len() >= 8)?.trim_ascii_start();
    let (first, rest) = split_word(text);
    let address = first.strip_suffix(':').and_then(|digits| u64::from_str_radix(digits, 16).ok());
    let words = if address.is_some() { rest } else { text }.split_ascii_whitespace();
    let count =
        words.take(8).take_while(|word| word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit())).count();
    (count > 0).then_some((address, 4 * count as u8))
}
