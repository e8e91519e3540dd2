//! Tests that instructions which no assembler takes are reported. Each verdict on AMD code is llvm-mc's.

use std::collections::BTreeMap;

use warpwave::Code;
use warpwave_frontends::{InstructionSet, mnemonics};

use crate::support::*;

/// The line and the message of each `illegal-instruction`.
pub fn complaints(listing: &str, target: &str) -> Vec<(u32, String)> {
    let all = decode(listing, target).into_iter().flat_map(|kernel| kernel.diagnostics);
    all.filter(|it| it.code == Code::IllegalInstruction).map(|it| (it.line, it.message)).collect()
}

/// By the index of the instruction. A kernel lists only 20, so they are dealt out over several.
pub fn complaints_by_line(target: &str, lanes: Option<u32>, lines: &[String]) -> BTreeMap<usize, String> {
    let header = lanes.map_or(String::new(), |lanes| {
        format!(".amdhsa_kernel k\n.amdhsa_wavefront_size32 {}\n.end_amdhsa_kernel", u32::from(lanes == 32))
    });
    let of_part = |(part, lines): (usize, &[String])| {
        let code = lines.join("\n");
        let listing = match target.starts_with("sm_") {
            true => format!("Function : k\nNOP;\n{code};\nEXIT;"),
            false => format!(".type k,@function\nk:\n{code}\ns_endpgm\n{header}"),
        };
        complaints(&listing, target).into_iter().map(move |(line, message)| (20 * part + line as usize - 3, message))
    };
    lines.chunks(20).enumerate().flat_map(of_part).collect()
}

/// Each row is `target | instruction`, and then ` | ` and a part of the message if it is illegal.
/// A target may end with a wave size, as in `gfx1100/32`.
fn assert_verdicts(rows: &str) {
    let mut faults = Vec::new();
    for row in rows.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let parts = Vec::from_iter(row.split(" | "));
        let (target, lanes) = parts[0].split_once('/').map_or((parts[0], None), |(it, lanes)| (it, lanes.parse().ok()));
        let found = complaints_by_line(target, lanes, &[parts[1].into()]).remove(&0);
        let agrees = match (&found, parts.get(2)) {
            (Some(message), Some(part)) => message.contains(part),
            (found, part) => found.is_none() && part.is_none(),
        };
        faults.extend((!agrees).then(|| format!("{row}\n  got {found:?}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn dual_pairs_keep_to_their_banks_and_limits() {
    assert_verdicts(
        "gfx1100 | v_dual_mul_f32 v0, v1, v2 :: v_dual_mul_f32 v3, v4, v5
        gfx1100 | v_dual_mul_f32 v0, v1, v2 :: v_dual_mul_f32 v3, v5, v7 | `v1` and `v5` are both in bank 1
        gfx1100 | v_dual_mul_f32 v0, v1, v2 :: v_dual_mul_f32 v3, v4, v6 | `v2` and `v6` are both in bank 2
        gfx1100 | v_dual_mul_f32 v0, v1, v2 :: v_dual_mul_f32 v2, v4, v5 | one must be even and the other odd
        gfx1100 | v_dual_fmac_f32 v0, v1, v2 :: v_dual_fmamk_f32 v3, v4, 0x100, v6 | `v0` and `v6` are the addends
        gfx1100 | v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v5 | bank 1
        gfx1201 | v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v5
        gfx1100 | v_dual_mov_b32 v0, 0x100 :: v_dual_mov_b32 v3, 0x100
        gfx1100 | v_dual_mov_b32 v0, 0x100 :: v_dual_mov_b32 v3, 0x200 | different literals
        gfx1100 | v_dual_cndmask_b32 v0, s0, v1 :: v_dual_mov_b32 v3, s1 | too many scalar operands
        gfx1100 | v_dual_mul_f32 v0, v1, s2 :: v_dual_mov_b32 v3, v4 | `s2` cannot be operand 3
        gfx1100 | v_dual_mov_b32 v3, v4 :: v_dual_and_b32 v0, v1, v2
        gfx1100 | v_dual_and_b32 v0, v1, v2 :: v_dual_mov_b32 v3, v4 | only be the second half
        gfx1100 | v_dual_mov_b32 v3, v4 :: v_dual_xor_b32 v0, v1, v2 | no instruction `v_dual_xor_b32`
        gfx1100/64 | v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v4 | needs wave32
        gfx1030 | v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v4 | no dual pairs",
    );
}

#[test]
fn scalars_and_literals_are_limited() {
    assert_verdicts(
        "gfx906 | v_fma_f32 v0, s0, s0, v1
        gfx906 | v_fma_f32 v0, s0, s1, v1 | too many scalar operands (`s0`, `s1`)
        gfx1030 | v_fma_f32 v0, s0, s1, v1
        gfx1030 | v_fma_f32 v0, s0, s1, 0x1234 | can read 2
        gfx1030 | v_lshlrev_b64 v[0:1], s0, s[2:3] | can read 1
        gfx906 | v_cndmask_b32 v0, s0, v1, vcc | (`s0`, `vcc`)
        gfx906 | v_div_fmas_f32 v0, s0, v1, v2 | `vcc`
        gfx906 | v_add_co_u32 v0, s[2:3], s0, v1
        gfx906 | v_writelane_b32 v0, s0, m0
        gfx906 | v_madak_f32 v0, s0, v1, 1.0 | too many scalar
        gfx906 | v_fma_f32 v0, v1, 0x3f800000, v2
        gfx906 | v_fma_f32 v0, v1, 3.5, v2 | no room for a literal
        gfx1030 | v_fma_f32 v0, 3.5, 0x40600000, v2
        gfx1030 | v_fma_f32 v0, 3.5, 4.5, v2 | different literals
        gfx906 | s_add_u32 s0, 100, 200 | different literals
        gfx906 | v_add_f32_e32 v0, v1, v2 clamp | needs `_e64`
        gfx906 | v_add_f32 v0, 3.5, v2 clamp | no room for a literal
        gfx906 | v_add_f32 v0, v1, s0
        gfx906 | v_add_f32_e32 v0, v1, s0 | which takes a VGPR, not an SGPR
        gfx906 | v_add_f32_e32 v0, -v1, v2 | no negation",
    );
}

#[test]
fn registers_exist_and_fit_their_operands() {
    assert_verdicts(
        "gfx908 | ds_read_b64 v[1:2], v0
        gfx90a | ds_read_b64 v[1:2], v0 | `v[1:2]` is misaligned
        gfx942 | v_mfma_f32_16x16x16_f16 a[1:4], v[0:1], v[2:3], 0 | `a[1:4]` is misaligned
        gfx942 | v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[2:17] | overlaps
        gfx1100 | s_load_b128 s[2:5], s[0:1], 0 | multiple of 4
        gfx906 | s_mov_b32 s102, 0 | past s101
        gfx1030 | s_mov_b32 s105, 0
        gfx906 | v_mov_b32 v256, 0 | past v255
        gfx906 | ds_read_b128 v[0:1], v4 | takes 4 registers, not 2
        gfx906 | v_mov_b32 a0, v0 | not an AGPR
        gfx906 | global_load_dword v0, v1, off | `v1` cannot be operand 2
        gfx906 | buffer_load_dword v0, v1, s[0:3], 0 | without `offen` or `idxen`
        gfx906 | v_add_f32 v0, v1 | takes 3 operands, not 2
        gfx1100 | v_add_f16_e32 v200, v0, v1 | only v0 to v127
        gfx1100 | v_mov_b16_e32 v0.l, v1.h
        gfx1100 | v_add_f16 v0.l, v1, v2.h | `v1` needs `.l` or `.h`
        gfx1030/32 | v_cmp_eq_u32 s[0:1], v0, v1 | takes 1 register, not 2
        gfx1030/64 | v_cmp_eq_u32 s[0:1], v0, v1
        gfx1030 | v_cmp_eq_u32 s[0:1], v0, v1",
    );
}

#[test]
fn offsets_and_counts_fit_their_fields() {
    assert_verdicts(
        "gfx906 | ds_read_b32 v0, v1 offset:65535
        gfx906 | ds_read_b32 v0, v1 offset:65536 | from 0 to 65535
        gfx906 | ds_read2_b32 v[0:1], v1 offset0:1 offset1:256 | `offset1:256`
        gfx906 | ds_read2_b32 v[0:1], v1 offset:4 | takes `offset0` and `offset1`
        gfx906 | global_load_dword v0, v[0:1], off offset:-4096
        gfx1030 | global_load_dword v0, v[0:1], off offset:2048 | from -2048 to 2047
        gfx1201 | global_load_b32 v0, v[0:1], off offset:65536
        gfx803 | flat_load_dword v0, v[0:1] offset:4 | out of range
        gfx906 | buffer_load_dword v0, off, s[0:3], 0 offset:65536 | out of range
        gfx906 | s_load_dword s0, s[0:1], -4
        gfx906 | s_load_dword s0, s[0:1], 0x100000 | `0x100000` is out of range
        gfx906 | s_waitcnt vmcnt(63) lgkmcnt(16) | `lgkmcnt(16)`
        gfx1030 | s_waitcnt vmcnt(63) lgkmcnt(16)",
    );
}

#[test]
fn mnemonics_belong_to_their_targets() {
    assert_verdicts(
        "gfx1100 | ds_read_b32 v0, v1
        gfx906 | ds_load_b32 v0, v1 | gfx906 has no instruction `ds_load_b32`
        gfx900 | v_fmac_f32 v0, v1, v2 | no instruction
        gfx1030 | v_mac_f32 v0, v1, v2 | no instruction
        gfx906 | v_fma_f32_e32 v0, v1, v2, v3 | no instruction `v_fma_f32_e32`",
    );
}

#[test]
fn sass_keeps_to_its_encodings() {
    assert_verdicts(
        "sm_50 | LDS.U.128 R81, [R2] | `R81` is misaligned
        sm_50 | LDS.U.64 R82, [R3]
        sm_86 | STS.128 [R1], R6 | multiple of 4
        sm_86 | LDG.E R0, [R3.64] | `R3` is misaligned
        sm_90 | LDG.E R0, desc[UR5][R2.64] | `UR5` is misaligned
        sm_86 | DFMA R0, R2, R5, R6 | `R5`
        sm_86 | IMAD.WIDE R2, R3, R5, R6
        sm_86 | HMMA.16816.F32 R4, R10, R2, R4 | `R10`
        sm_52 | TEX R1, R3, 0x0, 2D, 0x7
        sm_86 | FFMA R0, R1, c[0x0][0x160], 2 | `c[0x0][0x160]` and `2` are one too many
        sm_86 | IADD3 R0, R1, UR4, 0x10 | one too many
        sm_86 | LOP3.LUT R0, R1, 0xff, RZ, 0xc0, !PT
        sm_86 | LOP3.LUT R0, R1, 0xff, UR4, 0xc0, !PT | one too many
        sm_86 | LOP3.LUT R0, R1, 0xff, 0x1, 0xc0, !PT | one too many
        sm_86 | LEA R0, P0, R1, c[0x0][0x160], 0x2
        sm_86 | HFMA2 R0, R1, 1, 1, R2
        sm_86 | LDS R0, [R1+0x7ffffc]
        sm_86 | LDS R0, [R1+0x800000] | `[R1+0x800000]` is out of range
        sm_86 | MOV R0, c[0x0][0x10000] | out of range",
    );
}

#[test]
fn nothing_is_said_where_there_is_no_telling() {
    assert_verdicts(
        "gfx906 | v_fma_f32 v0, s0, elsewhere, v1
        gfx906 | ds_read_b32 v0, v1 offset:elsewhere
        gfx906 | s_mov_b32 s0 5
        gfx906 | s_add_u32 s0, s0, lds
        gfx906 | s_branch A1
        gfx700 | v_fma_f32 v0, s0, s1, v1
        gfx1250 | v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v1",
    );
    let wide_offset = "global_load_dword v0, v[2:3], s[0:1]\ns_endpgm";
    assert_eq!(complaints(&format!("k:\n{wide_offset}"), "gfx906").len(), 1);
    assert_eq!(complaints(&format!("k:\n.amd_kernel_code_t\n.end_amd_kernel_code_t\n{wide_offset}"), "gfx906"), []);
    let own_syntax = "k:\nbuffer_load_dword v0, v1, s[0:3], 0\nv_cmp_lg_i32 vcc, v0, v1\ns_endpgm";
    assert_eq!(complaints(own_syntax, "gfx803").len(), 2);
    assert_eq!(complaints(&format!(".rawcode\n.gpu Fiji\n{own_syntax}"), "gfx803"), []);
    assert_eq!(complaints(&own_syntax.replace("k:", "shader main"), "gfx803"), []);
    assert_eq!(complaints(".rawcode\n.gpu Fiji\nk:\nv_mad_f32 v0, s0, s1, v1\ns_endpgm", "gfx803").len(), 1);
}

#[test]
fn illegal_instructions_are_still_counted_and_only_twenty_are_listed() {
    let listing = looped("gfx906", &numbered("v_fma_f32 v#, s0, s1, v40", 0..30));
    assert_eq!(complaints(&listing, "gfx906").len(), 20);
    assert_eq!(decode(&listing, "gfx906")[0].code.iter().filter(|it| it.flops() > 0).count(), 30);
}

#[test]
fn the_corpus_is_legal_and_its_mnemonics_are_listed() {
    for file in std::fs::read_dir(corpus("")).unwrap().map(|entry| entry.unwrap().path()) {
        let target = file.file_name().unwrap().to_str().unwrap().split('.').nth(1).unwrap();
        let machine = warpwave_models::Catalog::default().machine(target, None).unwrap();
        let listed = mnemonics(machine.model.instruction_set.parse().unwrap(), target);
        for kernel in decode(&read(&file), target) {
            assert!(kernel.diagnostics.iter().all(|it| it.code != Code::IllegalInstruction), "{}", file.display());
            for instruction in &kernel.code {
                let mnemonic = (kernel.vocabulary.mnemonic)(&instruction.text).to_lowercase();
                let opcode = mnemonic.split('.').next().unwrap();
                for name in mnemonic.split('.').skip(1).map(|it| format!("{opcode}.{it}")).chain([opcode.into()]) {
                    assert!(listed.binary_search(&name).is_ok(), "{target}: {name}");
                }
            }
        }
    }
}

#[test]
fn the_list_of_mnemonics_follows_the_target() {
    use InstructionSet::*;
    let has = |set, target, name: &str| mnemonics(set, target).contains(&name.into());
    assert!(has(Gcn5, "gfx906", "v_rcp_f32") && has(Gcn5, "gfx906", "v_rcp_f32_sdwa"));
    assert!(!has(Gcn5, "gfx906", "v_fma_f32_e32") && !has(Gcn5, "gfx906", "v_dual_and_b32"));
    assert!(has(Rdna3, "gfx1100", "v_dual_and_b32") && has(Gcn5, "my-chip", "v_dual_and_b32"));
    assert!(has(Ampere, "sm_86", "mufu.rcp") && !has(Ampere, "sm_86", "mufu.rpc"));
    assert!(has(Maxwell, "sm_50", "xmad") && !has(Ampere, "sm_86", "xmad") && !has(Ampere, "sm_86", "hgmma"));
    for opcode in mnemonics(Blackwell, "sm_100").iter().filter(|name| !name.contains('.') && !name.ends_with("mma")) {
        let listing = format!("Function : k\n{} R0, R4, R8, R12;\nEXIT;", opcode.to_uppercase());
        let kernel = decode(&listing, "sm_100").remove(0);
        assert!(kernel.diagnostics.iter().all(|it| it.code != Code::UnknownInstruction), "{opcode}");
    }
}

#[test]
fn a_modifier_or_register_of_another_chip_is_illegal() {
    assert_verdicts(
        "gfx90a | global_load_dword v0, v[0:1], off glc
        gfx942 | global_load_dword v0, v[0:1], off glc | no modifier `glc`
        gfx942 | global_load_dword v0, v[0:1], off sc0 nt
        gfx942 | s_load_dword s0, s[0:1], 0 glc
        gfx90a | global_load_dword v0, v[0:1], off dlc | no modifier `dlc`
        gfx1030 | global_load_dword v0, v[0:1], off sc0 | no modifier `sc0`
        gfx942 | v_mov_b32_dpp v0, v1 row_shr:15
        gfx942 | v_mov_b32_dpp v0, v1 row_shr:16 | no modifier `row_shr:16`
        sm_86 | MOV R2, UR70 | does not exist
        sm_120 | MOV R2, UR70",
    );
}
