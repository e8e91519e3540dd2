//! Shared-memory conflicts and cache lines. `oracles` checks many more against compiled code.

use warpwave::findings::KernelReport;
use warpwave::{BlockSize, Code};

use crate::support::*;

/// A loop around `body`, after `before`. R0 or v0 holds the thread's index.
fn kernel_of(target: &str, before: &str, body: &str, shape: &[u32]) -> KernelReport {
    let code = match target.starts_with("sm_") {
        true => format!("S2R R0, SR_TID.X; / {before} / L: / {body} / FFMA R20, R21, R21, R20; / @P6 BRA L; / EXIT;"),
        false => format!(
            "k: / s_nop 0 / {before} / L: / {body} / v_fma_f32 v20, v21, v21, v20 / s_cbranch_scc1 L / s_endpgm"
        ),
    };
    kernel_with(target, &code, |options| options.settings.block_size = BlockSize::new(shape))
}

fn conflict(target: &str, before: &str, body: &str) -> Option<u32> {
    kernel_of(target, before, body, &[256]).hot_region.shared_memory.worst_conflict
}

#[test]
fn a_stride_that_changes_with_the_iteration_is_followed() {
    // The stride is 1 word in the first four iterations, and then 2, 4 and 8.
    let body = "s_lshr_b32 s5, s4, 2 / s_and_b32 s5, s5, 3 / v_lshlrev_b32 v2, s5, v1 / ds_read_b32 v3, v2 / s_add_u32 s4, s4, 1 / s_cmp_lt_u32 s4, s0";
    assert_eq!(conflict("gfx906", "s_mov_b32 s4, 0 / v_lshlrev_b32 v1, 2, v0", body), Some(8));
}

#[test]
fn an_address_made_under_a_guard_is_known_under_the_same_guard_only() {
    let before = "LDG R1, [R8]; / ISETP.LT.AND P0, PT, R0, 0x10, PT; / ISETP.LT.AND P1, PT, R0, 0x18, PT;";
    let made = "@P0 SHF.L.U32 R1, R0, 0x3, RZ; / @P0 SHF.L.U32 R1, R1, 0x4, RZ;";
    // Sixteen lanes, 32 words apart.
    assert_eq!(conflict("sm_86", before, &format!("{made} / @P0 LDS R2, [R1];")), Some(16));
    for access in
        ["LDS", "@P1 LDS", "@!P0 LDS", "ISETP.LT.AND P0, PT, R0, 0x18, PT; / @P0 LDS", "LDG R1, [R8]; / @P0 LDS"]
    {
        assert_eq!(conflict("sm_86", before, &format!("{made} / {access} R2, [R1];")), None, "{access}");
    }
}

#[test]
fn a_stride_conflicts_by_what_it_shares_with_the_bank_count() {
    for (words, ways) in [(0, 1), (1, 1), (2, 2), (12, 4), (32, 32), (33, 1)] {
        let bytes = 4 * words;
        assert_eq!(
            conflict("sm_86", &format!("IMAD R1, R0, {bytes}, c[0x0][0x160];"), "LDS R2, [R1+0x40];"),
            Some(ways)
        );
        assert_eq!(
            conflict("gfx906", &format!("v_mad_u32_u24 v1, v0, {bytes}, s4"), "ds_write_b32 v1, v2"),
            Some(ways)
        );
    }
    // 64 lanes at once, over 64 banks.
    assert_eq!(conflict("gfx950", "v_lshlrev_b32 v1, 8, v0", "ds_read_b32 v2, v1"), Some(64));
    assert_eq!(conflict("sm_86", "", "LDS.U8 R2, [R0];"), Some(1));
    assert_eq!(conflict("sm_86", "SHF.L.U32 R1, R0, 0x7, RZ;", "LDSM.16.M88.4 R4, [R1];"), Some(8));
}

#[test]
fn passes_are_charged_in_the_simulation() {
    // Four SIMDs share one pass a cycle. Lanes in pairs halve the passes of a wide load.
    let cycles = |before| kernel_of("sm_80", before, "LDS.128 R4, [R1.X16];", &[256]).hot_region.cycles;
    assert_near(cycles("SHF.R.U32.HI R1, RZ, 0x1, R0;"), 2.0 * 4.0, 0.01);
    assert_near(cycles("MOV R1, R0;"), 4.0 * 4.0, 0.01);
    assert_near(cycles("SHF.L.U32 R1, R0, 0x3, RZ;"), 32.0 * 4.0, 0.01);
}

#[test]
fn addresses_are_followed_round_the_loop() {
    // The stride doubles until the counter ends the loop.
    let doubling = |trips| {
        let body =
            format!("ds_read_b32 v2, v1 / v_lshlrev_b32 v1, 1, v1 / s_add_i32 s9, s9, 1 / s_cmp_lt_i32 s9, {trips}");
        conflict("gfx906", "v_lshlrev_b32 v1, 2, v0 / s_mov_b32 s9, 0", &body)
    };
    assert_eq!([1, 2, 4].map(doubling), [Some(1), Some(2), Some(8)]);
    assert_eq!(
        conflict("sm_86", "SHF.L.U32 R1, R0, 0x3, RZ;", "LDS R2, [R1]; / LOP3.LUT R1, R1, 0x800, RZ, 0x3c, !PT;"),
        Some(2)
    );
}

#[test]
fn what_cannot_be_worked_out_is_not_guessed() {
    for (target, before, body) in [
        ("sm_86", "IMAD R1, R0, c[0x0][0x160], RZ;", "LDS R2, [R1];"),
        ("sm_86", "LDG.E R1, [R4.64];", "LDS R2, [R1];"),
        ("sm_86", "SHF.L.U32 R1, R0, 0x2, RZ;", "LDS R1, [R1];"),
        // Some lanes, and it is not known which, have another address.
        (
            "sm_86",
            "SHF.L.U32 R1, R0, 0x2, RZ; / FSETP.GT.AND P0, PT, R9, RZ, PT; / @P0 IADD3 R1, R1, 0x84, RZ;",
            "LDS R2, [R1];",
        ),
        (
            "sm_86",
            "SHF.L.U32 R1, R0, 0x2, RZ; / FSETP.GT.AND P0, PT, R9, RZ, PT; / @P0 BRA M; / IADD3 R1, R1, 0x84, RZ; / M:",
            "LDS R2, [R1];",
        ),
        (
            "gfx906",
            "v_lshlrev_b32 v1, 2, v0 / v_cmp_gt_f32 vcc, 0, v9 / s_and_saveexec_b64 s[0:1], vcc / v_add_u32 v1, 0x84, v1 / s_or_b64 exec, exec, s[0:1]",
            "ds_read_b32 v2, v1",
        ),
        ("gfx906", "", "ds_read_b32 v2, v1"),
    ] {
        let shared = kernel_of(target, before, body, &[256]).hot_region.shared_memory;
        assert_eq!((shared.worst_conflict, shared.unknown_lines.len()), (None, 1), "{before}");
    }
    // A branch that all lanes take alike leaves the stride known.
    let uniform = "SHF.L.U32 R1, R0, 0x3, RZ; / ISETP.GT.AND P0, PT, RZ, c[0x0][0x160], PT; / @P0 BRA M; / IADD3 R1, R1, 0x84, RZ; / M:";
    assert_eq!(conflict("sm_86", uniform, "LDS R2, [R1];"), Some(2));
}

#[test]
fn only_active_lanes_conflict() {
    let before = "SHF.L.U32 R1, R0, 0x7, RZ; / ISETP.GE.AND P0, PT, R0, 0x4, PT;";
    assert_eq!(conflict("sm_86", before, "@!P0 LDS R2, [R1];"), Some(4));
    assert_eq!(conflict("sm_86", before, "@P0 BRA M; / LDS R2, [R1]; / M:"), Some(4));
    let masked =
        "v_cmp_gt_u32 vcc, 4, v0 / s_and_saveexec_b64 s[0:1], vcc / ds_read_b32 v2, v1 / s_or_b64 exec, exec, s[0:1]";
    assert_eq!(conflict("gfx906", "v_lshlrev_b32 v1, 7, v0", masked), Some(4));
    assert_eq!(conflict("gfx906", "v_lshlrev_b32 v1, 7, v0", &format!("{masked} / ds_read_b32 v3, v1")), Some(32));
}

#[test]
fn the_block_shape_deals_out_the_thread_indices() {
    // A transposed read of a 16 x 16 tile: two rows of lanes, 8 to a bank.
    let transposed = |shape| kernel_of("sm_86", "S2R R1, SR_TID.Y; / LEA R1, R0, R1, 0x4;", "LDS R2, [R1.X4];", shape);
    assert_eq!(transposed(&[16, 16]).hot_region.shared_memory.worst_conflict, Some(8));
    assert!(codes(&transposed(&[256])).contains(&Code::AssumedBlockShape));
    assert!(!codes(&transposed(&[16, 16])).contains(&Code::AssumedBlockShape));
}

#[test]
fn a_global_stride_gives_its_cache_lines() {
    let lines = |stride: &str| {
        let before = format!(
            "S2R R1, SR_CTAID.X; / IMAD R1, R1, c[0x0][0x0], R0; / MOV R2, {stride}; / IMAD.WIDE R4, R1, R2, c[0x0][0x160];"
        );
        let global = kernel_of("sm_86", &before, "LDG.E R6, [R4.64];", &[256]).hot_region.global_memory;
        (global.most_cache_lines, global.scattered.len())
    };
    assert_eq!(
        ["0x4", "0x10", "0x1000", "c[0x0][0x168]"].map(lines),
        [(Some(1), 0), (Some(4), 1), (Some(32), 1), (Some(32), 1)]
    );
}

#[test]
fn a_modifier_counts_after_any_white_space() {
    for gap in [" ", "\t", " \t "] {
        // DPP hands each lane another's index, which is not followed.
        let before = format!("v_mov_b32_dpp v1, v0{gap}row_shr:1 / v_lshlrev_b32 v1, 7, v1");
        assert_eq!(conflict("gfx906", &before, "ds_read_b32 v3, v1"), None, "{gap:?}");
        // The low byte of the index is the index, so 32 lanes at a time are 32 words apart.
        let before = format!("v_mov_b32_sdwa v1, v0{gap}src0_sel:BYTE_0 / v_lshlrev_b32 v1, 7, v1");
        assert_eq!(conflict("gfx906", &before, "ds_read_b32 v3, v1"), Some(32), "{gap:?}");
    }
}
