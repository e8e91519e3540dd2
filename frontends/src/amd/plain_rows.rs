//! Passes over the rows that tell nothing about where kernels start and end, which are nearly all.

use crate::document::Place;

pub(super) struct PlainRows<'t> {
    text: &'t [u8],
    /// The next byte that may belong to a label, an assignment or a block comment.
    mark: usize,
}

impl<'t> PlainRows<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text: text.as_bytes(), mark: next_mark(text.as_bytes(), 0) }
    }

    /// The end of the instructions from here on that have no label and do not branch, if there are any.
    pub fn end_from(&mut self, start: Place) -> Option<Place> {
        let mut end = start;
        while starts_plainly(&self.text[end.byte..])
            && let Some(length) = memchr::memchr(b'\n', &self.text[end.byte..])
            && self.has_only_operand_marks(end.byte, end.byte + length)
        {
            end = Place { byte: end.byte + length + 1, row: end.row + 1 };
        }
        (end > start).then_some(end)
    }

    fn has_only_operand_marks(&mut self, start: usize, end: usize) -> bool {
        if self.mark < start {
            self.mark = next_mark(self.text, start);
        }
        if self.mark < end {
            // A label's colon comes before any operand.
            let follows_operand = self.text[start..self.mark].iter().rev().any(|it| matches!(it, b',' | b'['));
            while follows_operand && self.mark < end && self.text[self.mark] == b':' {
                self.mark = next_mark(self.text, self.mark + 1);
            }
        }
        self.mark >= end
    }
}

fn next_mark(text: &[u8], from: usize) -> usize {
    memchr::memchr3(b':', b'=', b'*', &text[from..]).map_or(text.len(), |distance| from + distance)
}

fn starts_plainly(text: &[u8]) -> bool {
    let text = &text[text.iter().position(|byte| !matches!(byte, b' ' | b'\t')).unwrap_or(0)..];
    let families =
        ["v_", "ds_", "global_", "buffer_", "s_wait", "s_delay_", "s_add", "s_mov", "s_cmp", "s_lsh", "s_load"];
    families.iter().any(|family| text.starts_with(family.as_bytes()))
}
