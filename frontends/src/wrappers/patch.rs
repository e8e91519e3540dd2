//! Unified diffs. Mail archives squeeze spaces and drop blank lines, so a hunk's line counts cannot be trusted
//! and a strict patch parser would refuse them.

use crate::document::Document;

/// The code after the patch, one document for each hunk. Anything but a patch comes back as it is.
pub(super) fn new_sides(document: Document) -> Vec<Document> {
    if !document.text.contains("@@ -") || !document.rows().any(|row| is_hunk_header(row.text)) {
        return vec![document];
    }
    let mut hunks = Vec::new();
    let mut in_hunk = false;
    for row in document.rows() {
        let text = document.untrimmed(&row);
        if is_hunk_header(row.text) {
            let mut hunk = Document::empty();
            hunk.is_fragment = !row.text.starts_with("@@ -0,0 ");
            hunks.push(hunk);
            in_hunk = true;
        } else if text.starts_with("diff ") {
            in_hunk = false;
        } else if let Some(hunk) = hunks.last_mut().filter(|_| in_hunk) {
            match text.strip_prefix('+') {
                Some(added) => hunk.push(row.line, added),
                None if hunk.is_fragment && !text.starts_with('-') => hunk.push(row.line, text),
                None => {}
            }
        }
    }
    hunks
}

fn is_hunk_header(text: &str) -> bool {
    text.strip_prefix("@@ -").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && rest.contains(" @@"))
}
