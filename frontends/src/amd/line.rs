//! Takes one line apart: `label: body ; comment`.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while1};
use nom::character::complete::{char, hex_digit1, space0, space1};
use nom::combinator::{eof, map_res, not, opt, recognize, verify};
use nom::multi::{many_m_n, many0_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::mnemonic::Family;
use super::operand;
use crate::document::Document;
use crate::text::{is_symbol_char, split_symbol};

/// Strips comments, of which `/* */` can span lines.
#[derive(Default)]
pub(super) struct Comments {
    in_block: bool,
}

impl Comments {
    /// The code, and the comment that ends the line.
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
    (0..bytes.len()).find(starts_here).unwrap_or(bytes.len())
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
    Unreadable(&'a str),
}

pub(super) struct Line<'a> {
    /// The labels, as they stand before the body.
    pub label_text: &'a str,
    pub body: Body<'a>,
    pub comment: &'a str,
    /// From a disassembler's comment, or from its symbol line.
    pub address: Option<u64>,
    pub encoding: Option<Encoding>,
}

/// An instruction's machine code.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    pub first_word: u32,
    pub bytes: u8,
}

impl<'a> Line<'a> {
    pub fn parse(code: &'a str, comment: &'a str) -> Self {
        let code = code.trim_ascii();
        let (rest, label_text) = recognize(many0_count(label)).parse(code).unwrap_or((code, ""));
        // A reader's note may stand before or after the disassembler's comment.
        let encoded = comment.split(['/', ';', '#']).find_map(|part| Some(encoding(part).ok()?.1));
        let address = match encoded {
            Some((address, _)) => address,
            None => symbol(code).ok().map(|(_, (address, _))| address),
        };
        Self { label_text, body: body(rest), comment, address, encoding: encoded.map(|(_, encoding)| encoding) }
    }

    /// LLVM's comment on a spill or a reload.
    pub fn marks_spill(&self) -> bool {
        self.comment.contains("Spill") || self.comment.contains("Reload")
    }

    pub fn labels(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut rest = self.label_text;
        std::iter::from_fn(move || {
            let (after, name) = label(rest).ok()?;
            rest = after;
            Some(name)
        })
    }
}

fn body(text: &str) -> Body<'_> {
    let (name, rest) = split_symbol(text);
    let arguments = rest.trim_ascii_start();
    let is_word = rest.is_empty() || arguments.len() < rest.len();
    let has_register = || arguments.split([',', ' ', '\t']).take(3).any(operand::is_plain_register);
    match arguments.strip_prefix('=') {
        _ if name.is_empty() || name.starts_with("...") || name.starts_with("R_AMDGPU_") => Body::Nothing,
        Some(value) if !value.starts_with('=') => Body::Assignment(name, value.trim_ascii()),
        _ if !is_word => {
            if name.contains('_') && Family::of(name).is_some() {
                Body::Unreadable(text)
            } else {
                Body::Nothing
            }
        }
        _ if !name.starts_with('.')
            && Family::of(name).is_some()
            && (name.len() > "export".len()
                || name.contains('_')
                || has_register()
                || arguments.contains("off, off")) =>
        {
            Body::Instruction(text)
        }
        _ if matches!(name, ".long" | ".int" | ".quad" | ".byte" | ".short" | ".inst") => Body::Data(text),
        _ if name.starts_with('.') => Body::Directive(name, arguments),
        _ if name.contains('_') && !name.contains('.') || has_register() && arguments.contains(',') => {
            Body::Unreadable(text)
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
    (terminated(hex, space1), delimited(char('<'), take_until(">:"), tag(">"))).parse(text)
}

fn hex(text: &str) -> IResult<&str, u64> {
    map_res(hex_digit1, |digits| u64::from_str_radix(digits, 16)).parse(text)
}

/// `000000001600: F4080100 F8000000`, with or without the address.
fn encoding(text: &str) -> IResult<&str, (Option<u64>, Encoding)> {
    let word = terminated(verify(hex_digit1, |digits: &str| digits.len() == 8).and_then(hex), alt((space1, eof)));
    let words =
        many_m_n(1, 8, word).map(|words| Encoding { first_word: words[0] as u32, bytes: 4 * words.len() as u8 });
    preceded(space0, (opt(terminated(hex, (char(':'), space1))), words)).parse(text)
}

pub(crate) fn has_code(document: &Document) -> bool {
    document.rows().any(|row| matches!(Line::parse(row.text, "").body, Body::Instruction(_)))
}
