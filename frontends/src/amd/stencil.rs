//! Takes the vector and accumulator registers out of an instruction's text.

use warpwave_ir::{Operand, RegisterFile, Role};

use crate::renaming::{Cutter, Stencil};

pub(super) const CUTTER: Cutter = Cutter { cut, is_clean };

/// A run leaves three bytes in the key, of which the first is in no text.
const MARK: u8 = 0xff;

fn cut(text: &str, Stencil { key, runs }: &mut Stencil) {
    let (text, mut copied, mut at) = (text.as_bytes(), 0, 0);
    while let Some(space) = text[at..].iter().position(|byte| matches!(byte, b' ' | b'\t')) {
        at += space + 1;
        if let Some((run, rest)) = plain_run(&text[at..]) {
            key.extend_from_slice(&text[copied..at]);
            key.extend([MARK, run.first().file as u8 | 0x80, run.count() as u8 | 0x80]);
            runs.push(run);
            at = text.len() - rest.len();
            copied = at;
        }
    }
    key.extend_from_slice(&text[copied..]);
}

/// `v4` or `a[4:7]`, as a whole operand.
fn plain_run(text: &[u8]) -> Option<(Operand, &[u8])> {
    let (file, text) = match text {
        [b'v', text @ ..] => (RegisterFile::Vector, text),
        [b'a', text @ ..] => (RegisterFile::Accumulator, text),
        _ => return None,
    };
    let (first, last, rest) = match text.strip_prefix(b"[") {
        Some(range) => {
            let (first, rest) = number(range)?;
            let (last, rest) = number(rest.strip_prefix(b":")?)?;
            (first, last, rest.strip_prefix(b"]")?)
        }
        None => number(text).map(|(only, rest)| (only, only, rest))?,
    };
    let count = last.checked_sub(first).map(|more| more + 1).filter(|&count| count < 0x80)?;
    matches!(rest, [] | [b',' | b' ' | b'\t', ..]).then_some((Operand::new(file, first, count, Role::Source)?, rest))
}

/// Of up to three digits, with no leading zero.
fn number(text: &[u8]) -> Option<(u32, &[u8])> {
    let digit = |byte: &u8| u32::from(byte - b'0');
    Some(match text {
        [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', rest @ ..] => {
            (100 * digit(a) + 10 * digit(b) + digit(c), rest)
        }
        [a @ b'1'..=b'9', b @ b'0'..=b'9', rest @ ..] => (10 * digit(a) + digit(b), rest),
        [a @ b'0'..=b'9', rest @ ..] => (digit(a), rest),
        _ => return None,
    })
}

fn is_clean(key: &[u8]) -> bool {
    key.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').all(|word| {
        let name = &word[..word.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1)];
        !["v", "a", "acc"].iter().any(|file| name.eq_ignore_ascii_case(file.as_bytes()))
    })
}
