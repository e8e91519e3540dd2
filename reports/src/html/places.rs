//! Turns the line numbers in a kernel's sentences into links to its listing.

use std::collections::BTreeSet;

use maud::{Markup, html};

/// The lines that a section's listing has.
pub(super) struct Places {
    pub section: String,
    pub lines: BTreeSet<u32>,
}

impl Places {
    pub fn anchor(&self, line: u32) -> String {
        format!("{}-{line}", self.section)
    }

    /// A label's line stands for the instruction after it.
    pub fn link(&self, line: u32, class: Option<&str>) -> Markup {
        html! {
            @if let Some(&shown) = self.lines.range(line..=line.saturating_add(NEAR)).next() { a class=[class] href={ "#" (self.anchor(shown)) } { (line) } }
            @else { (line) }
        }
    }

    pub fn linked(&self, text: &str) -> Markup {
        html! { @for (piece, line) in pieces(text) { @if let Some(line) = line { (self.link(line, None)) } @else { (piece) } } }
    }
}

const NEAR: u32 = 2;

/// Those that a sentence names.
pub(super) fn lines_in(text: &str) -> impl Iterator<Item = u32> {
    pieces(text).into_iter().filter_map(|(_, line)| line)
}

/// Runs of digits and of other characters. The numbers in `line 7`, `lines 7-9` and `lines 7 and 9` come with their values.
fn pieces(text: &str) -> Vec<(&str, Option<u32>)> {
    let (mut pieces, mut rest) = (Vec::<(&str, Option<u32>)>::new(), text);
    while let Some(first) = rest.chars().next() {
        let piece;
        (piece, rest) =
            rest.split_at(rest.find(|c: char| c.is_ascii_digit() != first.is_ascii_digit()).unwrap_or(rest.len()));
        let is_line = match pieces[..] {
            [.., (lead, _), (_, Some(_)), ("-" | " and ", _)] => lead.ends_with("lines "),
            [.., (lead, _)] => {
                ["line", "lines"].contains(&lead.trim_end().rsplit([' ', '(']).next().unwrap_or_default())
            }
            [] => false,
        };
        pieces.push((piece, piece.parse().ok().filter(|_| is_line)));
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_line_numbers_are_found() {
        let text = "line 63 waits for 9 loads (lines 21-69, k.cu:4), pipeline 3, lines 7 and 30 and 2 more; line 5 and 6 cycles";
        assert_eq!(Vec::from_iter(lines_in(text)), [63, 21, 69, 7, 30, 5]);
    }
}
