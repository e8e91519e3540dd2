//! Lays out tables and paragraphs as terminal text or Markdown. Cells hold plain text, and are escaped here.

use std::borrow::Cow;

use tabled::builder::Builder;
use tabled::settings::{Alignment, Padding, Style, object::Columns};

use crate::words;

pub(crate) const PAGE_WIDTH: usize = 112;

/// A topic, its headline figure, and what stands behind that.
pub(crate) type Row = (&'static str, String, String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Text,
    Markdown,
}

impl Markup {
    /// The first row is the header. Columns from `numbers_from` on are set flush right.
    pub(crate) fn table(self, rows: Vec<Vec<String>>, numbers_from: Option<usize>) -> String {
        let cell = |text: String| if self == Self::Markdown { escape(&text) } else { text };
        let mut table = rows.into_iter().map(|row| row.into_iter().map(cell)).collect::<Builder>().build();
        if let Some(first) = numbers_from {
            table.modify(Columns::new(first..), Alignment::right());
        }
        match self {
            Self::Text => table.with(
                Style::psql().remove_vertical().horizontals([(1, tabled::settings::style::HorizontalLine::new('-'))]),
            ),
            Self::Markdown => table.with(Style::markdown()),
        };
        trimmed(&table.to_string())
    }

    /// Groups of rows, whose details are wrapped to the page.
    pub(crate) fn metrics(self, groups: Vec<Vec<Row>>) -> String {
        let gap = (self == Self::Text).then(Row::default);
        let rows = Vec::from_iter(groups.into_iter().filter(|rows| !rows.is_empty())).join(gap.as_slice());
        let taken = 24 + rows.iter().map(|row| row.1.chars().count()).max().unwrap_or(0);
        let wrap = |detail: String| words::wrapped(&detail, "", PAGE_WIDTH.saturating_sub(taken).max(40));
        match self {
            Self::Text => columns(
                rows.into_iter().map(|(topic, figure, detail)| vec![topic.into(), figure, wrap(detail)]).collect(),
            ),
            Self::Markdown => {
                let rows = [("Metric", "Value".into(), "Detail".into())].into_iter().chain(rows);
                self.table(rows.map(|(topic, figure, detail)| vec![topic.into(), figure, detail]).collect(), None)
            }
        }
    }

    /// A cell of several lines, where the markup has such cells.
    pub(crate) fn fold(self, text: &str, width: usize) -> String {
        if self == Self::Text { words::wrapped(text, "", width) } else { text.into() }
    }

    pub(crate) fn heading(self, text: &str) -> String {
        match self {
            Self::Text => format!("{text}\n"),
            Self::Markdown => format!("### {}\n", escape(text)),
        }
    }

    pub(crate) fn paragraph(self, text: &str) -> String {
        match self {
            Self::Text => words::wrapped(text, "  ", PAGE_WIDTH) + "\n",
            Self::Markdown => escape(text) + "\n",
        }
    }

    pub(crate) fn item(self, text: &str) -> String {
        match self {
            Self::Text => format!("  {}\n", words::wrapped(text, "    ", PAGE_WIDTH).trim_start()),
            Self::Markdown => format!("- {}\n", escape(text)),
        }
    }
}

/// Columns with no header and no rules, indented.
pub(crate) fn columns(rows: Vec<Vec<String>>) -> String {
    trimmed(
        &rows.into_iter().collect::<Builder>().build().with(Style::empty()).with(Padding::new(2, 0, 0, 0)).to_string(),
    )
}

fn trimmed(text: &str) -> String {
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// The fence is longer than any run of backticks inside, so nothing can close it early.
pub(crate) fn code_block(language: &str, code: &str) -> String {
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}\n")
}

/// Keeps text from becoming markup, a link, a mention or a cell border.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let is_inside_word =
            || text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric);
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\n' | '\r' => escaped += " ",
            // GitHub links these even when escaped, but not across a comment.
            '@' | '#' => escaped.extend(["\\", &text[at..=at], "<!---->"]),
            ':' if text[at..].starts_with("://") => escaped += "<!---->:",
            '_' if is_inside_word() => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A CI runner takes a line of its log that starts with `::` for a command, and a kernel's name can start a line.
pub fn without_commands(text: &str) -> Cow<'_, str> {
    let is_command = |line: &str| line.trim_start().starts_with("::");
    let quoted = |line| [if is_command(line) { "'" } else { "" }, line];
    if text.lines().any(is_command) { text.split_inclusive('\n').flat_map(quoted).collect() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_name_stays_text() {
        assert_eq!(escape("a|b <i>*c* [d](e) _f g_h"), r"a\|b &lt;i&gt;\*c\* \[d\](e) \_f g_h");
    }
}
