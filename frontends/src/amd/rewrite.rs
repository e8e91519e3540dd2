//! Turns a disassembly into assembly, whose branches still hold when instructions come and go.

use std::collections::BTreeSet;

use warpwave_ir::Kernel;

use super::expression;
use super::line::{Body, Comments, Line};
use crate::read_error::ReadError;
use crate::text::{is_symbol_char, split_word};

/// In the first line of what `llvm-objdump` prints.
const FILE_FORMAT: &str = "file format";

/// Does nothing unless the kernel has machine words. Each instruction of the file stays at its line.
pub(crate) fn make_editable(lines: &mut [String], kernel: &Kernel) -> Result<(), ReadError> {
    if kernel.code.iter().all(|it| with_line(&lines[it.line as usize - 1], |line| line.encoding.is_none())) {
        return Ok(());
    }
    if let Some(reader) = kernel.code.iter().find(|it| it.text.contains("s_getpc") || it.text.contains("s_get_pc")) {
        let message =
            "this code finds something by its distance from here, which would change; tune its assembly instead";
        return Err(ReadError::at(reader.line, message));
    }
    let targets = BTreeSet::from_iter(lines.iter().filter_map(|text| with_line(text, |line| Some(branch(line)?.1))));
    let has_file_format = lines.iter().any(|text| text.contains(FILE_FORMAT));
    for text in lines {
        let ending = &text[text.trim_end_matches(['\r', '\n']).len()..];
        let rewritten = with_line(text, |line| {
            let labels = String::from_iter(line.labels().map(|name| symbol(name) + ":"));
            let own = line.address.filter(|it| line.encoding.is_some() && targets.contains(it));
            let labels = labels + &own.map(|address| format!(".L{address:x}:{ending}")).unwrap_or_default();
            match (line.body, branch(line)) {
                _ if text.contains(FILE_FORMAT) => Some(format!("// {}", text.trim())),
                (_, Some((start, target))) => Some(format!("{labels}\t{start} .L{target:x}")),
                (Body::Instruction(code) | Body::Data(code), _) if line.encoding.is_some() => {
                    Some(format!("{labels}\t{code}"))
                }
                (Body::Nothing, _) if !labels.is_empty() => Some(labels),
                (Body::Nothing | Body::Unreadable(_), _) if has_file_format && !text.trim().is_empty() => {
                    Some(format!("// {}", text.trim()))
                }
                _ => None,
            }
        });
        if let Some(rewritten) = rewritten {
            *text = rewritten + ending;
        }
    }
    Ok(())
}

fn with_line<T>(text: &str, read: impl FnOnce(&Line) -> T) -> T {
    let (code, comment) = Comments::default().split(text.trim_ascii());
    read(&Line::parse(&code, comment))
}

/// For a branch by a number of words: its text before that number, and the address that it goes to.
fn branch<'a>(line: &Line<'a>) -> Option<(&'a str, u64)> {
    let Body::Instruction(text) = line.body else { return None };
    ["s_branch", "s_cbranch", "s_call"].iter().find(|start| split_word(text).0.starts_with(*start))?;
    let (start, words) = text.rsplit_once([' ', '\t'])?;
    let words = i64::from(expression::constant(words)? as i16);
    Some((start.trim_ascii_end(), line.address?.wrapping_add_signed(4 + 4 * words)))
}

fn symbol(name: &str) -> String {
    if name.chars().all(is_symbol_char) { name.into() } else { format!("\"{name}\"") }
}
