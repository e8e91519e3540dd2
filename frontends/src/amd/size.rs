//! Works out how many bytes an assembler makes of an instruction. A branch by a number of words depends on it.

use warpwave_ir::RegisterFile;

use super::expression;
use super::mnemonic::{Family, Mnemonic};
use super::operand::{Field, VCC};
use super::operation::Operation;
use crate::instruction_set::InstructionSet::{self, *};
use crate::text::split_word;

const INLINE_FLOATS: [f64; 5] = [0.0, 0.5, 1.0, 2.0, 4.0];
/// The bits of 1 / 2π, which is inline too, and of the nonzero floats above.
const INLINE_SINGLES: [u32; 5] = [0x3e22_f983, 0x3f00_0000, 0x3f80_0000, 0x4000_0000, 0x4080_0000];
const INLINE_HALVES: [u32; 5] = [0x3118, 0x3800, 0x3c00, 0x4000, 0x4400];

/// `text` is the whole instruction, and `second` the other half of a VOPD pair.
pub(super) fn bytes(set: InstructionSet, text: &str, first: &Operation, second: Option<&Operation>) -> u8 {
    let Operation { mnemonic, operands } = first;
    let literal = 4 * u8::from(has_literal(first) || second.is_some_and(has_literal));
    match mnemonic.family {
        Family::Scalar => scalar(*mnemonic, literal),
        Family::Vector if second.is_some() => 8 + literal,
        Family::Vector => vector(set, split_word(text).0, first) + literal,
        Family::Shared if ["param_", "direct_"].iter().any(|it| mnemonic.name.starts_with(it)) => 4,
        Family::Shared | Family::Export => 8,
        _ if set == Rdna4 => 12,
        // Addresses that are not consecutive take a byte each, after the first.
        Family::Image if operands.text.contains(", [") => {
            let per_lane = operands.fields.iter().filter(|field| is_vector_register(field)).count();
            8 + 4 * per_lane.saturating_sub(2).div_ceil(4).min(3) as u8
        }
        _ => 8,
    }
}

fn scalar(Mnemonic { stem, .. }: Mnemonic, literal: u8) -> u8 {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| stem.starts_with(prefix));
    let memory = ["load", "store", "buffer_", "scratch_", "atomic", "dcache", "mem", "atc_", "prefetch_", "gl1_inv"];
    let has_short_constant = ["movk", "cmovk", "cmpk", "addk", "mulk", "getreg", "setreg", "call", "branch", "cbranch"];
    let is_control = ["wait", "nop", "endpgm", "sleep", "sendmsg", "trap", "delay", "clause", "version", "subvector"];
    let sets_mode = ["setprio", "sethalt", "setkill", "set_inst", "set_vgpr", "set_gpr_idx_mode", "inst_", "round_"];
    match stem {
        "setreg_imm32" | "fmaak" | "fmamk" | "get_waveid_in_workgroup" => 8,
        "set_gpr_idx_on" | "denorm_mode" | "barrier_wait" | "incperflevel" | "decperflevel" | "ttracedata_imm" => 4,
        _ if starts(&memory) => 8,
        _ if starts(&has_short_constant) || starts(&is_control) || starts(&sets_mode) => 4,
        _ => 4 + literal,
    }
}

/// Without its literal.
fn vector(set: InstructionSet, spelling: &str, operation: &Operation) -> u8 {
    let Operation { mnemonic, operands } = operation;
    let has = |parts: &[&str]| parts.iter().any(|part| operands.text.contains(part));
    let moves_lanes = spelling.ends_with("_dpp") || has(&["quad_perm", " row_", " wave_", "dpp8"]);
    let selects_bytes = spelling.ends_with("_sdwa") || has(&["src0_sel", "src1_sel", "dst_sel", "sext("]);
    let is_short = spelling.ends_with("_e32") || !spelling.contains("_e64") && fits_one_word(set, operation);
    match mnemonic.stem {
        _ if selects_bytes => 8,
        // Before RDNA3 only the short forms can move lanes, and their second word has room for signs.
        _ if moves_lanes && (set < Rdna3 || !spelling.contains("_e64") && has_short_form(set, *mnemonic)) => 8,
        _ if moves_lanes => 8 + 4 * u8::from(!is_short),
        "interp_p1" | "interp_p2" | "interp_mov" if set < Rdna3 && mnemonic.name.ends_with("f32") => {
            4 + 4 * u8::from(spelling.ends_with("_e64"))
        }
        "mfma_scale_f32_16x16x128_f8f6f4" | "mfma_scale_f32_32x32x64_f8f6f4" => 16,
        _ if is_short => 4,
        _ => 8,
    }
}

fn fits_one_word(set: InstructionSet, Operation { mnemonic, operands }: &Operation) -> bool {
    let fields = &operands.fields[..];
    let is_signed = |it: &Field| it.registers.is_some() && it.text.starts_with(['-', '|']) || it.text.contains('|');
    let has_modifier = ["clamp", "mul:", "div:", "op_sel", "neg(", "abs("].iter().any(|it| operands.text.contains(it));
    let is_vcc = |field: &Field| field.registers.is_some_and(|run| run.first() == VCC);
    let fits = match fields {
        _ if ["madak", "madmk", "fmaak", "fmamk"].contains(&mnemonic.stem) => true,
        [.., second] if mnemonic.stem.starts_with("cmp") => {
            is_vector_register(second) && (fields.len() == 2 || is_vcc(&fields[0]))
        }
        [] | [_, _] => !mnemonic.stem.starts_with("s_") && !matches!(mnemonic.stem, "accvgpr_read" | "accvgpr_write"),
        _ if !has_short_form(set, *mnemonic) => false,
        [_, _, second] => is_vector_register(second),
        [_, _, second, mask] if mnemonic.stem == "cndmask" => is_vector_register(second) && is_vcc(mask),
        [_, carry, _, second, rest @ ..] => is_vcc(carry) && is_vector_register(second) && rest.iter().all(is_vcc),
        _ => false,
    };
    fits && !has_modifier && !fields.iter().any(is_signed)
}

/// Whether an opcode with two sources has an encoding of one word.
fn has_short_form(set: InstructionSet, mnemonic: Mnemonic) -> bool {
    let is_gcn = set < Rdna1;
    let by_type = match mnemonic.first_type() {
        "f64" | "b64" => set == Rdna4,
        "u16" | "i16" | "b16" => is_gcn,
        _ => true,
    };
    match mnemonic.stem {
        "add" | "sub" => by_type && !matches!(mnemonic.first_type(), "i32" | "i16"),
        "add_nc" | "sub_nc" => mnemonic.first_type() == "u32",
        "add_co" | "sub_co" | "subrev_co" => is_gcn,
        "mul_lo" => is_gcn && mnemonic.first_type() == "u16",
        "mul_hi" => mnemonic.name.ends_with("24"),
        "mul_legacy" => !(Cdna2..=Cdna4).contains(&set),
        "ldexp" => mnemonic.first_type() == "f16",
        "cvt_pkrtz" | "cvt_pk_rtz" => !is_gcn,
        "lshrrev" | "ashrrev" => by_type && !mnemonic.is_64_bit(),
        "fmac" | "mac" | "pk_fmac" | "mac_legacy" | "fmac_legacy" | "fmac_dx9_zero" | "mul_dx9_zero" | "dot2c"
        | "dot4c" | "dot8c" | "dot2acc" | "addc" | "subb" | "subbrev" | "addc_co" | "subb_co" | "subbrev_co"
        | "add_co_ci" | "sub_co_ci" | "subrev_co_ci" | "subrev_nc" => true,
        "subrev" | "mul" | "min" | "max" | "min_num" | "max_num" | "lshlrev" | "and" | "or" | "xor" | "xnor"
        | "cndmask" => by_type,
        _ => false,
    }
}

fn is_vector_register(field: &Field) -> bool {
    field.registers.is_some_and(|run| run.first().file == RegisterFile::Vector)
}

/// Whether a constant or a symbol needs a word of its own.
fn has_literal(Operation { mnemonic, operands }: &Operation) -> bool {
    let is_literal = |field: &Field| {
        let text = field.text.trim_start_matches("neg(").trim_start_matches("abs(").replace('|', "");
        let word = split_word(&text).0.trim_end_matches(')');
        let is_named = ["src_", "attr", "null", "off", "lds_direct", "shared_", "private_", "pops_", "tba", "tma"];
        match word.parse::<f64>().ok().filter(|_| word.contains('.')) {
            Some(float) => !INLINE_FLOATS.contains(&float.abs()) && (float - 0.159_154_94).abs() > 1e-4,
            None if text.starts_with("lit(") => true,
            None => match expression::leading_constant(field.text) {
                Some(value) => !is_inline(value, *mnemonic),
                None => !is_named.iter().any(|name| word.starts_with(name)) && !matches!(word, "p0" | "p10" | "p20"),
            },
        }
    };
    ["madak", "madmk", "fmaak", "fmamk"].contains(&mnemonic.stem)
        || operands.fields.iter().filter(|field| field.registers.is_none()).any(is_literal)
}

fn is_inline(value: i64, mnemonic: Mnemonic) -> bool {
    let is_small = |value: i64| (-16..=64).contains(&value);
    let is_among =
        |floats: [u32; 5], sign: u32| floats.contains(&(value as u32)) || floats[1..].contains(&(value as u32 ^ sign));
    match mnemonic.types().next_back().unwrap_or_default() {
        "f16" => is_small(value) || is_among(INLINE_HALVES, 1 << 15),
        "b64" | "u64" | "i64" | "f64" => is_small(value),
        _ => is_small((value as i32).into()) || is_among(INLINE_SINGLES, 1 << 31),
    }
}
