//! Lists every opcode and modifier, to tell a typo in a pattern from an instruction that a kernel happens to lack.

use crate::instruction_set::InstructionSet::{self, *};

/// In lower case: each opcode, and each with one modifier.
pub(crate) fn mnemonics(set: InstructionSet) -> Vec<String> {
    let rows = include_str!("spellings.txt").lines().filter(|row| !row.starts_with('#'));
    let mut all = Vec::new();
    for (opcodes, modifiers) in rows.filter_map(|row| row.split_once(':')) {
        for opcode in opcodes.split_ascii_whitespace().filter(|opcode| may_have(set, opcode)) {
            all.push(opcode.to_owned());
            all.extend(modifiers.split_ascii_whitespace().map(|modifier| format!("{opcode}.{modifier}")));
        }
    }
    all
}

fn may_have(set: InstructionSet, opcode: &str) -> bool {
    match opcode {
        "xmad" | "rro" | "ssy" | "sync" | "pbk" | "brk" | "pcnt" | "cont" | "cal" | "jcal" | "texs" | "tlds"
        | "tld4s" => set == Maxwell,
        "hmma" | "imma" | "bssy" | "bsync" | "warpsync" | "plop3" => set >= Volta,
        "ldsm" | "movm" | "bmma" | "r2ur" | "s2ur" | "voteu" => set >= Turing,
        "dmma" | "qmma" | "ldgsts" | "ldgdepbar" | "redux" => set >= Ampere,
        "hgmma" | "igmma" | "qgmma" | "bgmma" | "warpgroup" => set == Hopper,
        "stsm" | "syncs" | "usetmaxreg" => set >= Hopper,
        "omma" | "ldtm" | "sttm" | "ldcu" | "ffma2" | "fadd2" | "fmul2" => set >= Blackwell,
        _ if opcode.starts_with("utc") => set >= Blackwell,
        _ if opcode.starts_with("utma") || opcode.starts_with("ublk") => set >= Hopper,
        _ if opcode.starts_with('u') => set >= Turing,
        _ => true,
    }
}
