//! Splits assembler source into statements, and parses its blocks and macro arguments.

use std::rc::Rc;

use super::line::{Comments, Line};
use crate::document::{Document, Row};
use crate::read_error::ReadError;
use crate::text::{is_symbol_char, split_commas, split_symbol};

#[derive(Clone)]
pub(super) struct Statement {
    pub line: u32,
    pub code: String,
    pub comment: Rc<str>,
}

/// Code from an included file has the line of its `.include`.
pub(super) fn statements(document: &Document, included_at: Option<u32>, is_clrx: bool) -> Vec<Statement> {
    let (mut comments, mut statements) = (Comments::default(), Vec::new());
    for Row { mut text, line, .. } in document.rows() {
        loop {
            let (code, comment) = comments.split(text);
            // In CLRX a semicolon starts the next statement.
            let next = comment.strip_prefix(';').filter(|_| is_clrx);
            let (line, comment) = (included_at.unwrap_or(line), if next.is_some() { "" } else { comment });
            statements.push(Statement { line, code: code.trim_ascii().into(), comment: comment.into() });
            let Some(next) = next else { break };
            text = next;
        }
    }
    statements
}

impl Statement {
    /// The labels, the first word after them, and the rest.
    pub fn parts(&self) -> (&str, &str, &str) {
        let (labels, body) = self.code.split_at(Line::parse(&self.code, "").label_text.len());
        let (word, arguments) = split_symbol(body);
        (labels, word, arguments.trim_ascii())
    }
}

/// Under `.altmacro` a parameter needs no backslash, and `&` joins it to what follows.
pub(super) fn with_backslashes(code: &str, bindings: &[(&str, &str)]) -> String {
    let (mut marked, mut rest) = (String::new(), code);
    while let Some(start) = rest.find(is_symbol_char) {
        let (word, after) = split_symbol(&rest[start..]);
        marked += &rest[..start];
        let is_parameter = bindings.iter().any(|(name, _)| *name == word);
        let joined = after.strip_prefix('&').filter(|_| is_parameter);
        marked.extend([
            if is_parameter && !marked.ends_with('\\') { "\\" } else { "" },
            word,
            joined.map_or("", |_| "\\()"),
        ]);
        rest = joined.unwrap_or(after);
    }
    marked + rest
}

/// Takes the statements up to the directive that closes `opener`.
pub(super) fn take_body<'s>(opener: &Statement, rest: &mut &'s [Statement]) -> Result<&'s [Statement], ReadError> {
    let closer_of = |word: &str| match word {
        ".macro" => Some(".endm"),
        ".rept" | ".rep" | ".irp" | ".irpc" | ".while" | ".for" => Some(".endr"),
        _ => word.starts_with(".if").then_some(".endif"),
    };
    let word = opener.parts().1;
    let closer = closer_of(word).unwrap_or_default();
    let mut nesting = 1;
    let end = rest.iter().position(|statement| {
        let word = statement.parts().1;
        nesting += i32::from(closer_of(word) == Some(closer)) - i32::from(word.trim_end_matches("acro") == closer);
        nesting == 0
    });
    let end = end
        .ok_or_else(|| ReadError::at(opener.line, format!("this `{word}` has no `{closer}`; is the file cut off?")))?;
    let body = &rest[..end];
    *rest = &rest[end + 1..];
    Ok(body)
}

/// Arguments are separated by commas, or by spaces that are next to no operator.
pub(super) fn split_arguments(text: &str) -> Vec<&str> {
    let is_operator = |c: char| "+-*/%&|^<>=!~".contains(c);
    let mut arguments = Vec::new();
    for part in split_commas(text) {
        let (mut start, mut depth, mut in_string) = (0, 0, false);
        for (at, c) in part.char_indices() {
            depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
            in_string ^= c == '"';
            let (before, after) = (&part[start..at], &part[at + c.len_utf8()..]);
            let is_gap = c.is_ascii_whitespace() && depth == 0 && !in_string && !after.starts_with([' ', '\t']);
            if is_gap && !before.trim_ascii_end().ends_with(is_operator) && !after.starts_with(is_operator) {
                arguments.push(before.trim_ascii());
                start = at + 1;
            }
        }
        arguments.push(&part[start..]);
    }
    arguments
}
