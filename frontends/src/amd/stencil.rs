//! Takes the vector and accumulator registers out of an instruction's text.

use super::operand::plain_run;
use crate::renaming::{Cutter, Stencil};

pub(super) const CUTTER: Cutter = Cutter { cut, is_clean };

/// A run leaves three bytes in the key, of which the first is in no text.
const MARK: u8 = 0xff;

fn cut(text: &str, Stencil { key, runs }: &mut Stencil) {
    let (text, mut copied, mut at) = (text.as_bytes(), 0, 0);
    while let Some(space) = text[at..].iter().position(|byte| matches!(byte, b' ' | b'\t')) {
        at += space + 1;
        if let Some((run, rest)) = plain_run(&text[at..])
            && run.first().file.is_per_lane()
            && run.count() < 0x80
        {
            key.extend_from_slice(&text[copied..at]);
            key.extend([MARK, run.first().file as u8 | 0x80, run.count() as u8 | 0x80]);
            runs.push(run);
            at = text.len() - rest.len();
            copied = at;
        }
    }
    key.extend_from_slice(&text[copied..]);
}

fn is_clean(key: &[u8]) -> bool {
    key.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').all(|word| {
        let name = &word[..word.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1)];
        !["v", "a", "acc"].iter().any(|file| name.eq_ignore_ascii_case(file.as_bytes()))
    })
}
