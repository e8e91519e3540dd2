//! Guesses the instruction set of a listing that names no target.

use super::line::{Line, split_guard};
use crate::instruction_set::InstructionSet::{self, *};
use crate::text::split_word;

/// The oldest instruction set that has everything in the lines.
pub(crate) fn guess<'a>(lines: impl Iterator<Item = &'a str>) -> InstructionSet {
    let mut oldest = None;
    let mut has_short_notation = false;
    for statement in lines.filter_map(|line| Line::parse(line).statement) {
        let text = statement.text.to_ascii_uppercase();
        let (mnemonic, operands) = split_word(split_guard(&text).1);
        let set = match mnemonic.split('.').next().unwrap_or_default() {
            _ if statement.address.is_some_and(|address| address % 16 == 8) => return Maxwell,
            "XMAD" | "SSY" | "PBK" | "CAL" | "MOV32I" | "IADD32I" | "LOP32I" | "ISCADD" => return Maxwell,
            "LDCU" | "OMMA" | "FFMA2" | "UTCHMMA" | "LDTM" => Some(Blackwell),
            "HGMMA" | "QGMMA" | "IGMMA" | "VIADD" | "UTMALDG" | "SYNCS" | "WARPGROUP" | "STSM" => Some(Hopper),
            "LDGSTS" | "DMMA" | "REDUX" | "I2FP" => Some(Ampere),
            _ if operands.contains("DESC[") => Some(Hopper),
            _ if operands.contains(".64") || mnemonic.contains(".16816") => Some(Ampere),
            _ if operands.contains("UR") || mnemonic.starts_with("LDSM") || mnemonic.contains(".1688") => Some(Turing),
            "IMAD" | "BSSY" | "HMMA" | "WARPSYNC" => Some(Volta),
            _ if mnemonic.ends_with(".SYS") => Some(Volta),
            _ => None,
        };
        // Only TuringAs numbers a barrier 0.
        let counts_from_zero =
            statement.notation.is_some_and(|code| code.split(':').skip(1).take(2).any(|it| it == "0"));
        oldest = oldest.max(set).max(counts_from_zero.then_some(Volta));
        has_short_notation |= statement.notation.is_some_and(|code| code.len() <= 12);
    }
    oldest.unwrap_or(if has_short_notation { Maxwell } else { Ampere })
}
