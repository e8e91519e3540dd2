//! Turns assembler source whose registers have names, as `maxas.pl -p` leaves it, into plain SASS.

use std::collections::HashMap;
use std::fmt::Write;

use super::line::{Line, has_code, split_guard};
use super::mapped::Mapped;
use crate::amd::expression::constant;
use crate::document::Document;
use crate::limits::LONGEST_LINE;
use crate::read_error::ReadError;
use crate::text::{excerpt, split_word};

const REGISTERS: u32 = 255;
const BANKS: u32 = 4;
const MOST_NAMES: usize = 65_536;
/// Code that the assembler has yet to write or to put in order.
const UNFINISHED: [&str; 8] = ["<SCHEDULE_BLOCK>", "<CODE", "<INCLUDE", "<PARAMS>", "<CONSTS>", "<SMEM>", "[+", "[-\n"];

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Registers,
    Constants,
    Comment,
}

const BLOCKS: [(&str, Block); 4] = [
    ("REGISTER_MAPPING>", Block::Registers),
    ("REGS>", Block::Registers),
    ("CONSTANT_MAPPING>", Block::Constants),
    ("COMMENT>", Block::Comment),
];

/// Anything but assembler source comes back as it is.
pub(crate) fn resolve_names(document: Document) -> Result<Document, ReadError> {
    let is_tag = |text: &str| opened(text).is_some() || is_unfinished(text);
    if !["<", "[+", "[-"].iter().any(|mark| document.rows_with(mark).any(is_tag)) {
        return Ok(document);
    }
    let mut names = HashMap::new();
    let mut plain = Document::like(&document);
    let mut mapped = None;
    let mut block = None;
    for row in document.rows() {
        let entry = row.text.split("//").next().unwrap_or_default().split('#').next().unwrap_or_default().trim_ascii();
        match block {
            Some(_) if row.text.starts_with("</") => block = None,
            Some(Block::Registers) if !entry.is_empty() => {
                map_registers(entry, &mut names).ok_or_else(|| {
                    ReadError::at(
                        row.line,
                        format!("`{}` is no list of registers with a name for each", excerpt(entry)),
                    )
                })?;
                mapped.iter_mut().for_each(|it: &mut Mapped| it.chooses_registers |= entry.contains('~'));
            }
            Some(Block::Constants) => {
                names.extend(entry.split_once(':').map(|(name, value)| (name.trim().into(), value.trim().into())));
            }
            Some(_) => {}
            None if is_unfinished(row.text) && has_code(&document) => return Err(unfinished(row.line)),
            None => {
                block = opened(row.text);
                if block == Some(Block::Registers) {
                    let adds_reuse = row.text.len() > "<REGS>".len() && !document.contains(".reuse");
                    mapped.get_or_insert(Mapped { line: row.line, chooses_registers: false, adds_reuse });
                }
                plain.push(row.line, &substitute(row.text, &names).ok_or_else(|| unfinished(row.line))?);
            }
        }
    }
    plain.mapped = mapped;
    Ok(plain)
}

fn opened(text: &str) -> Option<Block> {
    let name = text.strip_prefix('<')?;
    BLOCKS.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, block)| *block)
}

fn is_unfinished(text: &str) -> bool {
    let starts = |tag: &str| text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    UNFINISHED.iter().any(|tag| starts(tag) || tag.trim_end() == text) || text.starts_with("[- ")
}

fn unfinished(line: u32) -> ReadError {
    let advice = "this is assembler source with code still to be generated or scheduled; give the output of \
        `maxas.pl -p`, or assemble it and give that of `cuobjdump -sass`";
    ReadError::at(line, advice)
}

/// `0-3, 8 : a<0-3>, b` names each register, `=` gives one register all the names, and `~` leaves the choice open.
fn map_registers(entry: &str, names: &mut HashMap<String, String>) -> Option<()> {
    let (numbers, listed) = entry.split_once([':', '~', '='])?;
    let kind = entry.as_bytes()[numbers.len()];
    let mut free = Vec::new();
    for range in numbers.split(',') {
        free.extend(numbers_in(range).filter(|range| *range.end() < REGISTERS && free.len() < MOST_NAMES)?);
    }
    let mut wanted = Vec::new();
    for item in listed.split(',').map(str::trim_ascii).filter(|item| !item.is_empty()) {
        let (pattern, bank) = match item.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
            Some((pattern, bank)) => (pattern, Some(bank.parse::<u32>().ok()?)),
            None => (item, None),
        };
        wanted.extend(
            spell_out(pattern, MOST_NAMES.checked_sub(names.len() + wanted.len())?)?
                .into_iter()
                .map(|name| (name, bank)),
        );
    }
    if kind == b':' && wanted.len() > free.len() {
        return None;
    }
    wanted.sort_by_key(|(_, bank)| kind == b'~' && bank.is_none());
    for (name, bank) in wanted {
        let in_bank = free.iter().position(|number| kind == b'~' && Some(number % BANKS) == bank).unwrap_or(0);
        names.insert(name, format!("R{}", free.get(in_bank)?));
        if kind != b'=' {
            free.remove(in_bank);
        }
    }
    Some(())
}

fn numbers_in(range: &str) -> Option<std::ops::RangeInclusive<u32>> {
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
}

/// `x<00-01|32>y` stands for `x00y`, `x01y` and `x32y`.
fn spell_out(pattern: &str, most: usize) -> Option<Vec<String>> {
    let mut parts = pattern.split('<');
    let mut names = vec![parts.next()?.to_owned()];
    for part in parts {
        let (ranges, suffix) = part.split_once('>')?;
        let mut longer = Vec::new();
        for (name, range) in names.iter().flat_map(|name| ranges.split('|').map(move |range| (name, range))) {
            let width = range.split('-').next()?.trim().len();
            let numbers = numbers_in(range)
                .filter(|it| longer.len() + it.size_hint().0 <= most && name.len() + width + suffix.len() < 256)?;
            longer.extend(numbers.map(|number| format!("{name}{number:0width$}{suffix}")));
        }
        names = longer;
    }
    names.iter().all(|name| !name.is_empty() && name.chars().all(is_name_char)).then_some(names)
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Replaces names among the operands, and `4x<expression>` by its value. `None` for a line that is not final.
fn substitute(text: &str, names: &HashMap<String, String>) -> Option<String> {
    let Some(statement) = Line::parse(text).statement.filter(|it| !it.text.is_empty()) else {
        return Some(text.into());
    };
    let (mnemonic, operands) = split_word(split_guard(statement.text).1);
    let is_macro = mnemonic.starts_with("XMAD") && mnemonic.contains(".LO");
    if is_macro || ["[+", "[- "].iter().any(|inline| operands.contains(inline)) {
        return None;
    }
    let start = text.find(statement.text)? + statement.text.len() - operands.len();
    let mut result = text[..start].to_owned();
    let mut rest = operands;
    while let Some(at) = rest.find(is_name_char) {
        result += &rest[..at];
        let (word, after) = rest[at..].split_at(rest[at..].find(|c| !is_name_char(c)).unwrap_or(rest.len() - at));
        rest = after;
        match (word.strip_suffix('x').and_then(|it| it.parse::<i64>().ok()), after.strip_prefix('<')) {
            (Some(factor), Some(inside)) => {
                let (expression, after) = inside.split_once('>')?;
                _ = write!(result, "{}", factor.checked_mul(constant(&without_leading_zeros(expression))?)?);
                rest = after;
            }
            _ if result.ends_with('.') => result += word,
            // A constant's name may have an index.
            _ if after.starts_with('[') => {
                let index = &after[..after.find(']').map_or(0, |end| end + 1)];
                let constant = names.get(&format!("{word}{index}"));
                result += constant.map_or(word, String::as_str);
                rest = if constant.is_some() { &after[index.len()..] } else { after };
            }
            // The name of a vector stands for its first register.
            _ => {
                result += names
                    .get(word)
                    .or_else(|| names.get(&format!("{word}0")))
                    .filter(|_| !word.starts_with(|c: char| c.is_ascii_digit()))
                    .map_or(word, String::as_str)
            }
        }
        if result.len() > LONGEST_LINE {
            return None;
        }
    }
    Some(result + rest + &text[start + operands.len()..])
}

/// `08` is decimal here.
fn without_leading_zeros(expression: &str) -> String {
    let plain = |part: &str| {
        let (word, sign) = part.split_at(part.find(|c| !is_name_char(c)).unwrap_or(part.len()));
        word.parse::<u64>().map_or_else(|_| part.to_owned(), |number| format!("{number}{sign}"))
    };
    expression.split_inclusive(|c| !is_name_char(c)).map(plain).collect()
}
