//! Small helpers for taking lines apart.

use warpwave_ir::printable;

/// The start of some text from the listing, fit for a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 60;
    printable(&String::from_iter(text.chars().take(LENGTH).chain(text.chars().nth(LENGTH).map(|_| '…'))))
}

/// What each byte adds to the depth in brackets.
static NESTING: [i8; 256] = {
    let mut table = [0; 256];
    (table[b'[' as usize], table[b'(' as usize], table[b'{' as usize]) = (1, 1, 1);
    (table[b']' as usize], table[b')' as usize], table[b'}' as usize]) = (-1, -1, -1);
    table
};

/// Splits at commas that are outside brackets, and trims the parts.
pub(crate) fn split_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text).filter(|text| !text.trim_ascii().is_empty());
    std::iter::from_fn(move || {
        let (text, mut depth) = (rest?, 0usize);
        let is_separator = |byte: u8| {
            depth = depth.saturating_add_signed(NESTING[usize::from(byte)].into());
            byte == b',' && depth == 0
        };
        let end = text.bytes().position(is_separator).unwrap_or(text.len());
        rest = text.get(end + 1..);
        Some(text[..end].trim_ascii())
    })
}

/// The first word and the rest.
pub(crate) fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// The characters of a name in assembly.
pub(crate) const fn is_symbol_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$')
}

static IS_SYMBOL: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 128 {
        table[byte] = is_symbol_char(byte as u8 as char);
        byte += 1;
    }
    table
};

/// The name that the text starts with, which may be empty, and the rest.
pub(crate) fn split_symbol(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !IS_SYMBOL[usize::from(byte)]).unwrap_or(text.len()))
}
