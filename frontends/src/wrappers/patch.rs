//! Takes unified diffs apart. Mail archives squeeze spaces and drop blank lines, so a hunk's line counts cannot be
//! trusted and a strict patch parser would refuse them.

use crate::document::Document;

/// The code after the patch, one document for each hunk. Anything but a patch comes back as it is.
pub(super) fn new_sides(document: Document) -> Vec<Document> {
    let hunks = hunks(&document);
    if hunks.is_empty() { vec![document] } else { hunks.into_iter().map(|[_, new]| new).collect() }
}

/// The old and the new side of each hunk. Their lines are those of the patch.
pub(crate) fn hunks(document: &Document) -> Vec<[Document<'static>; 2]> {
    let mut hunks = Vec::new();
    let mut in_hunk = false;
    for row in document.contains("@@ ").then(|| document.rows()).into_iter().flatten() {
        let text = document.untrimmed(&row);
        if is_hunk_header(row.text) {
            let mut new = Document::empty();
            new.is_fragment = !row.text.starts_with("@@ -0,0 ");
            hunks.push([Document::empty(), new]);
            in_hunk = true;
        } else if text.starts_with("diff ") {
            in_hunk = false;
        } else if let Some([old, new]) = hunks.last_mut().filter(|_| in_hunk) {
            match (text.strip_prefix('-'), text.strip_prefix('+')) {
                (Some(removed), _) => old.push(row.line, removed),
                (_, Some(added)) => new.push(row.line, added),
                _ if new.is_fragment => [old, new].into_iter().for_each(|side| side.push(row.line, text)),
                _ => {}
            }
        }
    }
    hunks
}

fn is_hunk_header(text: &str) -> bool {
    let ranges = text.strip_prefix("@@ ").and_then(|rest| rest.strip_prefix(['-', '+']));
    ranges.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && rest.contains(" @@"))
}

/// Breaks a patch whose lines have run together, at its hunk headers and after each encoding comment. `None` where
/// the lines are whole.
pub fn with_breaks_restored(text: &str) -> Option<String> {
    text.lines().find(|line| line.contains("@@ ") && line.matches("// ").nth(1).is_some())?;
    let mut restored = String::with_capacity(text.len());
    let (mut in_header, mut comment_words) = (false, None);
    for word in text.split_whitespace() {
        // A comment is an address and then machine words.
        let is_in_comment =
            |seen: usize| seen == 0 || word.len() >= 6 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let ends_comment = comment_words.is_some_and(|seen| !is_in_comment(seen));
        if ends_comment || word == "@@" && !in_header {
            restored.push('\n');
        }
        comment_words =
            if word.ends_with("//") { Some(0) } else { comment_words.filter(|_| !ends_comment).map(|seen| seen + 1) };
        restored.extend([word, if word == "@@" && in_header { "\n" } else { " " }]);
        in_header ^= word == "@@";
    }
    Some(restored)
}
