//! Turns a disassembly into assembly, whose branches still hold when instructions come and go.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{Instruction, Kernel};

use super::expression;
use super::line::{Body, Comments, Line};
use crate::read_error::ReadError;
use crate::text::{is_symbol_char, split_commas, split_word};

/// In the first line of what `llvm-objdump` prints.
const FILE_FORMAT: &str = "file format";

/// Does nothing unless the kernel has machine words. Each instruction of the file stays at its line.
pub(crate) fn make_editable(lines: &mut [String], kernel: &Kernel) -> Result<(), ReadError> {
    if kernel.code.iter().all(|it| with_line(&lines[it.line as usize - 1], |line| line.encoding.is_none())) {
        return Ok(());
    }
    let (mut branches, mut follows_counter) = (BTreeMap::new(), false);
    for (index, text) in lines.iter().enumerate() {
        with_line(text, |line| {
            branches.extend(branch(line).or(long_branch(line).filter(|_| follows_counter)).map(|it| (index, it)));
            follows_counter = matches!(line.body, Body::Instruction(code) if reads_counter(code));
        });
    }
    let addresses =
        BTreeSet::from_iter(lines.iter().filter_map(|text| with_line(text, |line| line.encoding.and(line.address))));
    branches.retain(|_, (_, targets)| addresses.contains(&targets[0]));
    let is_lost =
        |pair: &&[Instruction]| reads_counter(&pair[0].text) && !branches.contains_key(&(pair[1].line as usize - 1));
    if let Some(pair) = kernel.code.windows(2).find(is_lost) {
        let message =
            "this code finds something by its distance from here, which would change; tune its assembly instead";
        return Err(ReadError::at(pair[0].line, message));
    }
    let targets = BTreeSet::from_iter(branches.values().flat_map(|(_, addresses)| addresses.clone()));
    let has_file_format = lines.iter().any(|text| text.contains(FILE_FORMAT));
    for (index, text) in lines.iter_mut().enumerate() {
        let ending = &text[text.trim_end_matches(['\r', '\n']).len()..];
        let rewritten = with_line(text, |line| {
            let labels = String::from_iter(line.labels().map(|name| symbol(name) + ":"));
            let own = line.address.filter(|it| line.encoding.is_some() && targets.contains(it));
            let labels = labels + &own.map(|address| format!(".L{address:x}:{ending}")).unwrap_or_default();
            match (line.body, branches.get(&index)) {
                // Zeros between kernels read as an instruction that no assembler takes.
                _ if line.encoding.is_some_and(|it| it.first_word == 0) => Some(labels),
                _ if text.contains(FILE_FORMAT) => Some(format!("// {}", text.trim())),
                (_, Some((code, _))) => Some(format!("{labels}\t{code}")),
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

fn reads_counter(code: &str) -> bool {
    code.starts_with("s_getpc") || code.starts_with("s_get_pc")
}

/// For a branch: its text with a label, and the address of that label.
fn branch(line: &Line) -> Option<(String, Vec<u64>)> {
    let Body::Instruction(text) = line.body else { return None };
    ["s_branch", "s_cbranch", "s_call"].iter().find(|start| split_word(text).0.starts_with(*start))?;
    // A label that it names may have no line, where another has the same address. -1 is left for the linker.
    let (start, words) =
        (text.rsplit_once([' ', '\t'])?.0, Some(line.encoding?.first_word as i16).filter(|&it| it != -1)?);
    let target = line.address?.wrapping_add_signed(4 + 4 * i64::from(words));
    Some((format!("{} .L{target:x}", start.trim_ascii_end()), vec![target]))
}

/// The same for the sum that Tensile adds to the program counter.
fn long_branch(line: &Line) -> Option<(String, Vec<u64>)> {
    let Body::Instruction(text) = line.body else { return None };
    let [result, distance, "4"] = Vec::from_iter(split_commas(text.strip_prefix("s_add_i32")?))[..] else {
        return None;
    };
    let here = line.address?;
    let target = here.wrapping_add_signed(4 + i64::from(expression::constant(distance)? as i32));
    Some((format!("s_add_i32 {result}, .L{target:x}-.L{here:x}-4, 4"), vec![target, here]))
}

fn symbol(name: &str) -> String {
    if name.chars().all(is_symbol_char) { name.into() } else { format!("\"{name}\"") }
}
