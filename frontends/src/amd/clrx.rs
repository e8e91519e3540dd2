//! Reads what CLRX's assembler and disassembler have of their own: headers, and names for registers.

use std::collections::HashMap;

use warpwave_ir::{BlockShape, Declared};

use super::expression;
use super::line::has_code;
use super::metadata::number;
use crate::document::Document;
use crate::text::{is_symbol_char, split_symbol, split_word};

/// Each with a chip that stands for it, and its number as LLVM counts.
const ARCHITECTURES: [(&str, &str, i64); 7] = [
    ("gcn1.0", "gfx600", 6),
    ("gcn1.1", "gfx700", 7),
    ("gcn1.2", "gfx803", 8),
    ("gcn1.4", "gfx900", 9),
    ("gcn1.4.1", "gfx906", 9),
    ("gcn1.5", "gfx1010", 10),
    ("gcn1.5.1", "gfx1011", 10),
];

pub(super) fn is_source(document: &Document) -> bool {
    let has = |word: &str| document.rows_with(word).any(|row| split_word(row).0 == word);
    [".amd", ".amdcl2", ".gallium", ".rocm", ".rawcode", ".gpu"].into_iter().any(has) && has_code(document)
}

pub(super) fn generation(architecture: &str) -> Option<i64> {
    ARCHITECTURES.iter().find(|it| it.0.eq_ignore_ascii_case(architecture)).map(|it| it.2)
}

/// After `sums = %v[8:15]`, `sums[2:3]` is `v[10:11]`.
#[derive(Default)]
pub(super) struct RegisterNames(HashMap<String, (String, [i64; 2])>);

impl RegisterNames {
    pub fn define(&mut self, name: &str, value: &str) {
        let run = value.trim_ascii().strip_prefix('%').and_then(|text| {
            let (file, place) = text.split_at(text.find(|c: char| c == '[' || c.is_ascii_digit())?);
            Some((file.into(), range(place.trim_matches(['[', ']']))?))
        });
        match run {
            Some(run) => self.0.insert(name.into(), run),
            None => self.0.remove(name),
        };
    }

    /// The text has numbers in place of all other symbols.
    pub fn resolve(&self, mut text: &str) -> String {
        let mut plain = String::new();
        while let Some(start) = text.find(is_symbol_char) {
            let (word, rest) = split_symbol(&text[start..]);
            plain += &text[..start];
            text = rest;
            let Some((file, [first, last])) = self.0.get(word) else {
                plain += word;
                continue;
            };
            let index = rest.strip_prefix('[').and_then(|it| it.split_once(']'));
            let part = index.and_then(|(inside, after)| Some((range(inside)?, after)));
            let [from, to] = part.map_or([*first, *last], |(part, _)| part.map(|it| it.saturating_add(*first)));
            plain += &format!("{file}[{from}:{to}]");
            text = part.map_or(rest, |(_, after)| after);
        }
        plain + text
    }
}

fn range(text: &str) -> Option<[i64; 2]> {
    let (first, last) = text.split_once(':').unwrap_or((text, text));
    Some([expression::constant(first)?, expression::constant(last)?])
}

/// The target for a chip's name, as `.gpu`, `.arch` or LLVM's `-mcpu` has it.
pub(crate) fn target(device: &str) -> Option<String> {
    let device = device.trim_matches('"').to_ascii_lowercase();
    let target = match device.as_str() {
        "tahiti" => "gfx600",
        "pitcairn" | "capeverde" | "verde" => "gfx601",
        "oland" | "hainan" => "gfx602",
        "spectre" | "spooky" | "kaveri" => "gfx700",
        "hawaii" => "gfx701",
        "kalindi" | "kabini" | "mullins" => "gfx703",
        "bonaire" => "gfx704",
        "carrizo" => "gfx801",
        "iceland" | "tonga" => "gfx802",
        "fiji" | "ellesmere" | "baffin" | "polaris10" | "polaris11" | "polaris12" | "polaris22" | "gfx804" => "gfx803",
        "tongapro" => "gfx805",
        "stoney" => "gfx810",
        // An odd number is the chip before it, with XNACK.
        "vega10" | "gfx901" => "gfx900",
        "raven" | "gfx903" => "gfx902",
        "vega12" | "gfx905" => "gfx904",
        "vega20" | "gfx907" => "gfx906",
        other => ARCHITECTURES.iter().find(|it| it.0 == other).map_or(other, |it| it.1),
    };
    (!target.is_empty()).then(|| target.into())
}

/// Takes in one directive of a kernel's `.config` or `.hsaconfig`.
pub(super) fn setting(declared: &mut Declared, directive: &str, arguments: &str) {
    let value = number(arguments);
    match directive {
        ".vgprsnum" | ".workitem_vgpr_count" => declared.vector_registers = declared.vector_registers.max(value),
        ".sgprsnum" | ".wavefront_sgpr_count" => declared.scalar_registers = declared.scalar_registers.max(value),
        ".localsize" | ".hwlocal" | ".workgroup_group_segment_size" => declared.shared_bytes = value,
        ".scratchbuffer" | ".workitem_private_segment_size" => declared.scratch_bytes = value,
        ".cws" | ".reqd_work_group_size" => {
            declared.block_shape = BlockShape::new(&Vec::from_iter(arguments.split(',').map_while(number)));
        }
        ".dims" => {
            declared.axes = arguments
                .rsplit(',')
                .next()
                .and_then(|axes| "xyz".rfind(|it| axes.contains(it)))
                .map(|last| last as u32 + 1)
        }
        ".use_wave32" => declared.wave_size = Some(32),
        _ => {}
    }
}
