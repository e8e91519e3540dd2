use std::borrow::Cow;
use std::ops::Range;

use crate::Section;

/// A listing with its wrappers off, whose rows still know their lines in the user's file.
#[derive(Debug)]
pub(crate) struct Document<'t> {
    pub text: Cow<'t, str>,
    /// The file's line for each row. Empty where the rows are the file's own.
    lines: Vec<u32>,
    /// Only part of a file, with unseen code around it.
    pub is_fragment: bool,
    /// Its kernels need not begin where a wave does.
    pub starts_anywhere: bool,
    /// Set where the registers had names.
    pub mapped: Option<crate::sass::Mapped>,
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'d> {
    /// Trimmed.
    pub text: &'d str,
    pub line: u32,
    pub index: usize,
    pub start: usize,
    pub end: usize,
}

impl<'t> Document<'t> {
    pub fn whole(text: impl Into<Cow<'t, str>>) -> Self {
        Self { text: text.into(), lines: Vec::new(), is_fragment: false, starts_anywhere: false, mapped: None }
    }

    pub fn empty() -> Self {
        Self::whole(String::new())
    }

    /// An empty document, to be filled from `other`.
    pub fn like(other: &Document) -> Self {
        Self {
            is_fragment: other.is_fragment,
            starts_anywhere: other.starts_anywhere,
            mapped: other.mapped,
            ..Self::empty()
        }
    }

    pub fn contains(&self, needle: &str) -> bool {
        self.rows_with(needle).next().is_some()
    }

    /// The rows that hold the needle, trimmed. Far quicker than looking at every row.
    pub fn rows_with<'d>(&'d self, needle: &'d str) -> impl Iterator<Item = &'d str> {
        let (text, finder, mut from) = (self.text.as_bytes(), memchr::memmem::Finder::new(needle), 0);
        std::iter::from_fn(move || {
            let at = from + finder.find(&text[from..])?;
            let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
            from = memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |newline| at + newline);
            Some(self.text[start..from].trim_ascii())
        })
    }

    pub fn push(&mut self, line: u32, text: &str) {
        let own = self.text.to_mut();
        own.push_str(text);
        own.push('\n');
        self.lines.push(line);
    }

    /// A copy in which each row is replaced by a part of itself.
    pub fn map(&self, part: impl Fn(&str) -> &str) -> Self {
        let mut mapped = Self::like(self);
        self.rows().for_each(|row| mapped.push(row.line, part(row.text)));
        mapped
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.rows_in(0..self.text.len(), 0)
    }

    pub fn rows_of(&self, section: &Section) -> impl Iterator<Item = Row<'_>> + Clone + use<'_, 't> {
        self.rows_in(section.bytes.clone(), section.first_row)
    }

    /// The rows between and around sections, which are in order.
    pub fn rows_outside(&self, sections: &[Section]) -> impl Iterator<Item = Row<'_>> + use<'_, 't> {
        let after = |it: &Section| {
            (it.bytes.end, it.first_row + memchr::memchr_iter(b'\n', &self.text.as_bytes()[it.bytes.clone()]).count())
        };
        let starts = [(0, 0)].into_iter().chain(sections.iter().map(after));
        let ends = sections.iter().map(|it| it.bytes.start).chain([self.text.len()]);
        let gaps: Vec<_> = starts.zip(ends).collect();
        gaps.into_iter().flat_map(|((start, row), end)| self.rows_in(start..end, row))
    }

    /// The row as it stands, for formats in which the first column matters.
    pub fn untrimmed(&self, row: &Row) -> &str {
        self.text[row.start..row.end].trim_end()
    }

    fn rows_in(&self, bytes: Range<usize>, first_row: usize) -> impl Iterator<Item = Row<'_>> + Clone {
        let (mut end, mut indices) = (bytes.start, first_row..);
        std::iter::from_fn(move || {
            let (start, index) = (Some(end).filter(|&start| start < bytes.end)?, indices.next()?);
            end = memchr::memchr(b'\n', &self.text.as_bytes()[start..bytes.end]).map_or(bytes.end, |at| start + at + 1);
            let line = self.lines.get(index).copied().unwrap_or(index as u32 + 1);
            Some(Row { text: self.text[start..end].trim_ascii(), line, index, start, end })
        })
    }
}
