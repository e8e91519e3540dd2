//! The layout of serde_json's pretty printer, from any depth on, and with one write for each indentation.

use std::io::{Result, Write};

use serde_json::ser::Formatter;

pub(crate) struct Indented {
    pub depth: usize,
    pub has_value: bool,
}

impl Indented {
    fn new_line<W: Write + ?Sized>(&self, out: &mut W, has_comma: bool) -> Result<()> {
        const LINE_START: &[u8] = b",\n                              ";
        out.write_all(&LINE_START[usize::from(!has_comma)..LINE_START.len().min(2 + 2 * self.depth)])
    }

    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> Result<()> {
        (self.depth, self.has_value) = (self.depth + 1, false);
        out.write_all(&[bracket])
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> Result<()> {
        self.depth -= 1;
        if std::mem::replace(&mut self.has_value, true) {
            self.new_line(out, false)?;
        }
        out.write_all(&[bracket])
    }
}

impl Formatter for Indented {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b'[')
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b']')
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open(out, b'{')
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b'}')
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> Result<()> {
        self.has_value = true;
        self.new_line(out, !is_first)
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> Result<()> {
        self.begin_array_value(out, is_first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        out.write_all(b": ")
    }
}

#[test]
fn the_layout_is_the_pretty_printers() {
    use serde::Serialize;
    let value = serde_json::json!({"a": [], "b": {}, "c": [[], [1, {"d": null}], {}], "e": {"f": [{}]}});
    let mut text = Vec::new();
    let formatter = Indented { depth: 0, has_value: false };
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut text, formatter)).unwrap();
    assert_eq!(text, serde_json::to_vec_pretty(&value).unwrap());
}
