//! Splits lines into words, symbols and operands, and shortens text for messages.

use warpwave_ir::printable;

/// The start of some text from the listing, fit for a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 60;
    printable(&String::from_iter(text.chars().take(LENGTH).chain(text.chars().nth(LENGTH).map(|_| '…'))))
}

/// Splits at commas that are outside brackets, and trims the parts.
pub(crate) fn split_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text).filter(|text| !text.trim_ascii().is_empty());
    std::iter::from_fn(move || {
        let (text, mut depth) = (rest?, 0usize);
        let is_separator = |byte: u8| {
            match byte {
                b'[' | b'(' | b'{' => depth += 1,
                b']' | b')' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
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
pub(crate) fn is_symbol_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$')
}

/// The name that the text starts with, which may be empty, and the rest.
pub(crate) fn split_symbol(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_symbol_char(c)).unwrap_or(text.len()))
}
