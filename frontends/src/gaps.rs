//! Reports the lines inside a kernel that are not read, and may stand for code or decide which code counts.

use warpwave_ir::{Code, Diagnostic};

use crate::document::Row;
use crate::text::{excerpt, is_symbol_char, split_symbol};

/// An assembler takes these for comments, but the file was written for `cpp`.
pub(crate) fn preprocessor_line(row: &Row) -> Option<Diagnostic> {
    let (word, _) = split_symbol(row.text.strip_prefix('#')?);
    matches!(word, "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" | "include").then(|| {
        let message = format!("`#{word}` is not followed, so the code of every arm is counted; run `clang -E` first");
        Diagnostic::new(Code::NeedsPreprocessor, row.line, message)
    })
}

/// `code` is what a reader has taken for prose, without its comment. A sentence is that; an ellipsis, a lone word
/// and a call may be more.
pub(crate) fn skipped_text(code: &str, line: u32) -> Option<Diagnostic> {
    let code = code.trim_ascii().trim_end_matches(';');
    let (name, rest) = split_symbol(code);
    let is_term = |text: &str| text.trim_ascii().chars().all(is_symbol_char);
    let is_call = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !name.ends_with('.')
        && (rest.is_empty()
            || rest.starts_with('(') && rest.ends_with(')')
            || rest.contains(',') && rest.split(',').all(is_term));
    let marks = code.trim_start_matches(['[', '<', '(', ' ']);
    let is_elision = ["...", "…", "snip"].iter().any(|mark| marks.starts_with(mark));
    (is_call || is_elision).then(|| {
        let message = format!("`{}` is skipped; if it stands for code, that code is not counted", excerpt(code));
        Diagnostic::new(Code::SkippedText, line, message)
    })
}
