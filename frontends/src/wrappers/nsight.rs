//! Makes a listing of Nsight Compute's source page as CSV. It has addresses and text, but no control codes.

use crate::document::Document;

/// The same code as `cuobjdump` would lay it out. Anything else comes back as it is.
pub(super) fn as_listing(document: Document) -> Document {
    if !document.rows_with("Address").any(|text| text.contains("Source") && columns(&cells(text)).is_some()) {
        return document;
    }
    let mut listing = Document::empty();
    let mut places = None;
    for row in document.rows() {
        let cells = cells(row.text);
        if let (Some("Kernel Name"), Some(name)) = (cells.get(0), cells.get(1)) {
            listing.push(row.line, &format!("Function : {name}"));
        } else if let Some(found) = columns(&cells) {
            places = Some(found);
        } else if let Some((Some(address), Some(text))) =
            places.map(|(address, text)| (cells.get(address), cells.get(text)))
        {
            listing.push(row.line, &format!("/*{}*/ {text} ;", address.trim_start_matches("0x")));
        }
    }
    listing
}

fn cells(line: &str) -> csv::StringRecord {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .trim(csv::Trim::All)
        .buffer_capacity(256)
        .from_reader(line.as_bytes());
    reader.records().next().and_then(Result::ok).unwrap_or_default()
}

/// Where the address and the instruction are, if this is the header.
fn columns(cells: &csv::StringRecord) -> Option<(usize, usize)> {
    let place = |name| cells.iter().position(|cell| cell == name);
    place("Address").zip(place("Source"))
}
