//! Peels off what surrounds a listing. Plain prose needs no peeling: the readers skip it.

mod filecheck;
mod nsight;
pub(crate) mod patch;
mod prefixes;
pub(crate) mod umr_code;

use crate::document::Document;
use crate::limits::LONGEST_LINE;
use crate::read_error::ReadError;

/// The listings in a file, outermost wrapper first.
pub(crate) fn peel(text: &str) -> Result<Vec<Document<'_>>, ReadError> {
    let mut documents = Vec::new();
    for document in around_patches(text)?.flat_map(patch::new_sides) {
        let mut expected = filecheck::expected_code(&document);
        expected.iter_mut().for_each(|code| code.is_fragment |= document.is_fragment);
        documents.push(umr_code::merged_code(nsight::as_listing(document)));
        documents.extend(expected);
    }
    Ok(documents)
}

/// The parts of a file, with every wrapper off but a patch.
pub(crate) fn around_patches(text: &str) -> Result<impl Iterator<Item = Document<'_>>, ReadError> {
    let document = with_plain_spacing(text);
    if let Some(row) = document.rows().find(|row| row.end - row.start > LONGEST_LINE) {
        return Err(ReadError::at(row.line, format!("this line is longer than the limit of {LONGEST_LINE} bytes")));
    }
    let blocks = fenced_blocks(unquoted(without_colours(document))).into_iter().map(prefixes::without_times);
    Ok(blocks.flat_map(prefixes::without_file_names).map(prefixes::without_gutter))
}

/// Web pages hand out no-break spaces, concatenated files hold byte-order marks, and some tools end lines with CR.
fn with_plain_spacing(text: &str) -> Document<'_> {
    let is_odd_space = |c: char| !c.is_ascii() && (c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let has_lone_return =
        || memchr::memchr_iter(b'\r', text.as_bytes()).any(|at| !text[at + 1..].starts_with(['\n', '\r']));
    let mut document = Document::whole(text);
    if !text.is_ascii() && text.contains(is_odd_space) {
        document = Document::whole(text.replace(is_odd_space, " "));
    }
    if has_lone_return() {
        document = Document::whole(document.text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    document
}

fn without_colours(document: Document) -> Document {
    if memchr::memchr(0x1b, document.text.as_bytes()).is_none() {
        return document;
    }
    // Row by row, so that a sequence with no end cannot swallow code.
    let mut plain = Document::like(&document);
    for row in document.rows() {
        plain.push(row.line, &anstream::adapter::strip_str(document.untrimmed(&row)).to_string());
    }
    plain
}

fn unquoted(document: Document) -> Document {
    if document.rows_with(">").any(|text| text.starts_with('>')) {
        document.map(|text| text.trim_start_matches(['>', ' ', '\t']))
    } else {
        document
    }
}

fn fenced_blocks(document: Document) -> Vec<Document> {
    if !document.contains("```") {
        return vec![document];
    }
    // Text between fences is kept too, as its own document: a stray fence must not hide code.
    let mut blocks = Vec::new();
    let mut block = Document::empty();
    for row in document.rows() {
        if row.text.starts_with("```") {
            blocks.push(std::mem::replace(&mut block, Document::empty()));
        } else {
            block.push(row.line, document.untrimmed(&row));
        }
    }
    blocks.push(block);
    blocks
}
