//! Strips what other programs put before each line: times, file names and line numbers.

use nom::branch::alt;
use nom::bytes::complete::{is_not, take_while_m_n};
use nom::character::complete::{alpha1, char, digit1, one_of, space1, u32};
use nom::combinator::{eof, opt, recognize, verify};
use nom::multi::count;
use nom::sequence::{delimited, terminated};
use nom::{IResult, Parser};

use crate::document::Document;

/// So many rows decide whether all have a prefix.
const SAMPLE: usize = 200;
/// More lines than this in a row are seldom blank, so a search that leaves them out has left out code.
const MOST_BLANK_LINES: u32 = 2;

/// Drops the times of a CI log.
pub(super) fn without_times(document: Document) -> Document {
    if !document.rows().any(|row| stamp(row.text).is_ok()) {
        return document;
    }
    let mut plain = Document::like(&document);
    for row in document.rows() {
        plain.push(row.line, stamp(row.text).map_or(document.untrimmed(&row), |(rest, _)| rest));
    }
    plain
}

fn stamp(text: &str) -> IResult<&str, &str> {
    let digits = |length| take_while_m_n(length, length, |c: char| c.is_ascii_digit());
    let date = || (digits(4), char('-'), digits(2), char('-'), digits(2), one_of("T "));
    let zone = || alt((recognize(char('Z')), recognize((one_of("+-"), digits(2), opt(char(':')), digits(2)))));
    let clock = || (digits(2), char(':'), digits(2), char(':'), digits(2), opt((one_of(".,"), digit1)), opt(zone()));
    let time = || recognize((opt(date()), clock()));
    // `gh run view --log` puts the job and the step first, and GitLab the stream after.
    let with_step = recognize((count((is_not("\t"), char('\t')), 2), date(), clock()));
    let stream = (char(' '), digits(2), one_of("OE"));
    let syslog = recognize((verify(alpha1, |month: &str| month.len() == 3), space1, digit1, char(' '), clock()));
    let docker = recognize((char('#'), digit1, char(' '), digit1, char('.'), digit1));
    let bracketed = delimited(char('['), time(), char(']'));
    let whole = alt((bracketed, terminated(time(), opt(stream)), with_step, syslog, docker));
    terminated(whole, alt((recognize(one_of(" \t+")), eof))).parse(text)
}

/// Drops the file names and numbers of `grep -Hn`, with a document for each file.
pub(super) fn without_file_names(document: Document) -> Vec<Document> {
    if !is_on_most_rows(&document, |text| place(text).is_some()) {
        return vec![document];
    }
    let (mut files, mut last) = (Vec::new(), None);
    for row in document.rows() {
        let Some((file, number, rest)) = place(row.text) else { continue };
        let skipped = last.filter(|(own, _)| *own == file).map(|(_, before)| number.saturating_sub(before + 1));
        files.extend(skipped.is_none().then(|| Document::like(&document)));
        let own = files.last_mut().expect("the first row starts a file");
        if skipped > Some(MOST_BLANK_LINES) {
            own.push(row.line, "... lines that the search left out");
        }
        own.push(row.line, rest);
        last = Some((file, number.min(u32::MAX - 1)));
    }
    files
}

/// `gemm.s:12:text`, or `gemm.s-12-text` around a match.
fn place(text: &str) -> Option<(&str, u32, &str)> {
    let name_ends = text.match_indices([':', '-']).take_while(|(end, _)| *end < 4096);
    { name_ends }.find_map(|(end, mark)| {
        let numbered: IResult<_, _> = terminated(u32, one_of(mark)).parse(&text[end + 1..]);
        let (rest, number) = numbered.ok()?;
        let file = &text[..end];
        let has_extension = file
            .rsplit(['/', '\\'])
            .next()?
            .rsplit_once('.')
            .is_some_and(|(_, it)| it.chars().all(char::is_alphanumeric));
        let is_file = (has_extension || mark == ":" && file.contains(char::is_alphabetic) && !file.contains(':'))
            && !file.contains([',', ';', '\t', '[']);
        is_file.then_some((file, number, rest))
    })
}

fn is_on_most_rows(document: &Document, test: impl Fn(&str) -> bool) -> bool {
    let sample = document.rows().filter(|row| !row.text.is_empty()).take(SAMPLE);
    let count = sample.clone().filter(|row| test(row.text)).count();
    count > 2 && 2 * count > sample.count()
}

/// Drops the line numbers of `cat -n`, `grep -n` or an editor.
pub(super) fn without_gutter(document: Document) -> Document {
    fn split(text: &str) -> Option<(u32, &str)> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = text[..text.len() - rest.len()].parse().ok()?;
        (rest.is_empty() || rest.starts_with([' ', '\t', ':', '|']))
            .then(|| (number, rest.trim_start().trim_start_matches([':', '|'])))
    }
    let sample = document.rows().filter(|row| !row.text.is_empty()).take(SAMPLE);
    let numbered: Vec<_> = sample.clone().filter_map(|row| split(row.text)).filter(|it| !it.1.is_empty()).collect();
    let has_gutter =
        2 * numbered.len() > sample.count() && numbered.len() > 2 && numbered.is_sorted_by(|a, b| a.0 < b.0);
    if has_gutter { document.map(|text| split(text).map_or(text, |(_, rest)| rest)) } else { document }
}
