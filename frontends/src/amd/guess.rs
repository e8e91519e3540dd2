//! Works out what a listing's code gives away when its headers say nothing.

use super::line::Comments;
use crate::instruction_set::InstructionSet::{self, *};
use crate::text::{is_symbol_char, split_word};

/// From the most common to the least.
const BY_LIKELIHOOD: [InstructionSet; 10] = [Gcn5, Cdna2, Cdna3, Rdna3, Rdna2, Rdna4, Cdna4, Cdna1, Rdna1, Gcn3];

/// The instruction set that the fewest lines speak against.
pub(crate) fn guess<'a>(lines: impl Iterator<Item = &'a str>) -> InstructionSet {
    let mut objections = [0u32; BY_LIKELIHOOD.len()];
    let mut comments = Comments::default();
    for line in lines {
        let line = line.to_ascii_lowercase();
        let (code, comment) = comments.split(&line);
        let (mnemonic, operands) = split_word(code.trim_ascii());
        for fitting in [by_mnemonic(mnemonic, operands), by_encoding(mnemonic, comment)].into_iter().flatten() {
            for (count, set) in objections.iter_mut().zip(BY_LIKELIHOOD) {
                *count += u32::from(!fitting.contains(&set));
            }
        }
    }
    BY_LIKELIHOOD.into_iter().zip(objections).min_by_key(|(_, count)| *count).map_or(Gcn5, |(set, _)| set)
}

fn by_mnemonic(mnemonic: &str, operands: &str) -> Option<&'static [InstructionSet]> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
    let has = |parts: &[&str]| parts.iter().any(|part| mnemonic.contains(part));
    Some(match () {
        _ if starts(&["s_wait_", "s_barrier_", "s_add_co", "v_swmmac"]) => &[Rdna4],
        _ if starts(&["s_delay_alu", "v_dual", "v_wmma", "ds_load", "ds_store", "s_load_b"]) => &[Rdna3, Rdna4],
        _ if has(&[
            "f8f6f4",
            "_tr_b",
            "bitop3",
            "mfma_f32_16x16x32_f16",
            "mfma_f32_32x32x16_f16",
            "mfma_f32_16x16x32_bf16",
            "mfma_f32_32x32x16_bf16",
        ]) =>
        {
            &[Cdna4]
        }
        _ if starts(&["v_smfmac", "v_mov_b64", "v_lshl_add_u64"]) || operands.contains(" sc0") => &[Cdna3, Cdna4],
        // Up to CDNA2 the type follows the shape with no underscore.
        _ if starts(&["v_mfma"]) => match mnemonic.split('_').nth(3) {
            Some(shape) if shape.contains(['f', 'i']) => &[Cdna1, Cdna2],
            _ => &[Cdna3, Cdna4],
        },
        _ if starts(&["v_pk_"]) && has(&["32"]) || starts(&["v_fmac_f64"]) => &[Cdna2, Cdna3, Cdna4],
        _ if starts(&["v_accvgpr"]) => &[Cdna1, Cdna2, Cdna3, Cdna4],
        _ if has(&["_nc_", "_co_ci_", "s_clause", "vscnt"]) || operands.contains("vcc_lo") => {
            &[Rdna1, Rdna2, Rdna3, Rdna4]
        }
        _ if has(&["_dword", "ds_read", "ds_write"]) && !starts(&["global_"]) => {
            &[Gcn3, Gcn5, Cdna1, Cdna2, Cdna3, Cdna4, Rdna1, Rdna2]
        }
        _ if has(&["global_load_dword"]) => &[Gcn5, Cdna1, Cdna2, Cdna3, Cdna4, Rdna1, Rdna2],
        _ if starts(&["v_add_u32", "v_addc_u32"])
            && operands.split(',').nth(1).is_some_and(|it| it.trim() == "vcc") =>
        {
            &[Gcn3]
        }
        _ => return None,
    })
}

/// The scalar memory encoding moved with RDNA.
fn by_encoding(mnemonic: &str, comment: &str) -> Option<&'static [InstructionSet]> {
    let word = comment.split_once(": ").filter(|_| mnemonic.starts_with("s_load_"))?.1;
    match word.as_bytes().first()? {
        b'c' => Some(&[Gcn3, Gcn5, Cdna1, Cdna2, Cdna3, Cdna4]),
        b'f' => Some(&[Rdna1, Rdna2, Rdna3, Rdna4]),
        _ => None,
    }
}

/// RDNA code for 64 lanes names whole lane masks; only code for 32 has pairs. A disassembler prints `vcc_lo` for both.
pub(super) fn wave_size<'a>(lines: impl Iterator<Item = &'a str>) -> Option<u32> {
    let mut comments = Comments::default();
    let mut telling = lines.filter_map(|line| {
        let (code, _) = comments.split(line);
        code.split([' ', '\t', ',']).find_map(|word| match word {
            "vcc" | "exec" => Some(64),
            "::" => Some(32),
            _ if word.ends_with("saveexec_b32") => Some(32),
            _ if word.ends_with("saveexec_b64") => Some(64),
            _ => None,
        })
    });
    telling.next()
}

pub(super) fn has_shared_pointers<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut comments = Comments::default();
    let is_sign = |word: &str| {
        ["src_shared_base", "shared_base", "hw_reg_sh_mem_bases"].iter().any(|sign| word.eq_ignore_ascii_case(sign))
    };
    { lines }.any(|line| comments.split(line).0.split(|c| !is_symbol_char(c)).any(is_sign))
}
