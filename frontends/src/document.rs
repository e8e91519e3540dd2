//! Holds a listing with its wrappers off, as rows that still know their lines in the user's file.

use std::borrow::Cow;
use std::ops::Range;

use crate::sass::mapped::Mapped;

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
    /// It is for CLRX's assembler, or from its disassembler.
    pub is_clrx: bool,
    /// Set where the registers had names.
    pub mapped: Option<Mapped>,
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

impl Row<'_> {
    pub fn before(&self) -> Place {
        Place { byte: self.start, row: self.index }
    }

    pub fn after(&self) -> Place {
        Place { byte: self.end, row: self.index + 1 }
    }
}

/// The start of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub byte: usize,
    pub row: usize,
}

#[derive(Clone)]
pub(crate) struct Rows<'d> {
    /// Up to the end of the last row.
    text: &'d str,
    lines: &'d [u32],
    next: Place,
}

impl<'d> Iterator for Rows<'d> {
    type Item = Row<'d>;

    fn next(&mut self) -> Option<Row<'d>> {
        let Place { byte: start, row: index } = self.next;
        let rest = self.text.get(start..).filter(|rest| !rest.is_empty())?;
        let (text, end) = match memchr::memchr(b'\n', rest.as_bytes()) {
            Some(length) => (&rest[..length], start + length + 1),
            None => (rest, self.text.len()),
        };
        self.next = Place { byte: end, row: index + 1 };
        let line = self.lines.get(index).copied().unwrap_or(index as u32 + 1);
        Some(Row { text: text.trim_ascii(), line, index, start, end })
    }
}

impl<'t> Document<'t> {
    pub fn whole(text: impl Into<Cow<'t, str>>) -> Self {
        Self {
            text: text.into(),
            lines: Vec::new(),
            is_fragment: false,
            starts_anywhere: false,
            is_clrx: false,
            mapped: None,
        }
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

    pub fn in_clrx_syntax(self, is_clrx: bool) -> Self {
        Self { is_clrx, ..self }
    }

    pub fn contains(&self, needle: &str) -> bool {
        self.rows_with(needle).next().is_some()
    }

    /// The rows that hold the needle, trimmed.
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

    pub fn rows(&self) -> Rows<'_> {
        self.rows_between(Place::default(), self.text.len())
    }

    pub fn rows_in(&self, part: &Range<Place>) -> Rows<'_> {
        self.rows_between(part.start, part.end.byte)
    }

    /// The rows between and around some parts, which are in file order.
    pub fn rows_outside(&self, parts: &[Range<Place>]) -> impl Iterator<Item = Row<'_>> + use<'_, 't> {
        let (mut gaps, mut start) = (Vec::new(), Place::default());
        for part in parts {
            gaps.push(self.rows_between(start, part.start.byte));
            start = start.max(part.end);
        }
        gaps.push(self.rows_between(start, self.text.len()));
        gaps.into_iter().flatten()
    }

    /// The row as it stands, for formats in which the first column matters.
    pub fn untrimmed(&self, row: &Row) -> &str {
        self.text[row.start..row.end].trim_end()
    }

    fn rows_between(&self, next: Place, end: usize) -> Rows<'_> {
        Rows { text: &self.text[..end], lines: &self.lines, next }
    }
}
