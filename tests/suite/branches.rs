//! Tests where branches go, where kernels end, and which code is hot, in the shapes that libraries have.

use warpwave::Code;
use warpwave::findings::RegionKind;

use crate::support::*;

const FMA: &str = "v_fmac_f32_e32 v0, v4, v5 | 76000B04";
const END: &str = "s_endpgm | BF810000";

/// As `llvm-objdump` lays it out. A line is a label, or `text | words`.
fn disassembly(start: usize, lines: &[&str]) -> String {
    let mut address = start;
    let line = |line: &&str| match line.split_once(" | ") {
        Some((text, words)) => {
            let own = address;
            address += 4 * words.split(' ').count();
            format!("\t{text} // {own:012X}: {words}\n")
        }
        None => format!("\n{address:016x} <{line}>:\n"),
    };
    lines.iter().map(line).collect()
}

/// The instructions and FMAs of the hot loop, in a kernel that raises no doubt.
#[track_caller]
fn hot_loop(target: &str, code: &str) -> (u64, u64) {
    let kernel = kernel(target, code);
    assert_eq!((kernel.hot_region.kind, codes(&kernel)), (RegionKind::Loop, vec![]), "{code}");
    (kernel.hot_region.instructions, kernel.hot_region.fma_instructions)
}

#[test]
fn a_label_that_is_not_printed_is_found_by_the_encoding() {
    let code = disassembly(0, &["k", FMA, "Other", FMA, FMA, "s_cbranch_scc0 Begin | BF84FFFD", END]);
    assert_eq!(hot_loop("gfx906", &code), (3, 2));
    // An edit leaves the encodings stale, so a label that is there comes first.
    let edited = disassembly(0, &["k", "Begin", FMA, FMA, FMA, "s_cbranch_scc0 Begin | BF84FFFD", END]);
    assert_eq!(hot_loop("gfx906", &edited), (4, 3));
}

#[test]
fn long_branches_close_loops() {
    let add = "s_add_u32 s6, s6, s8 / s_addc_u32 s7, s7, 0 / s_setpc_b64 s[6:7]";
    let subtract = "s_abs_i32 s8, s8 / s_sub_u32 s6, s6, s8 / s_subb_u32 s7, s7, 0 / s_setpc_b64 s[6:7]";
    let either = format!("s_cmp_ge_i32 s8, 0 / s_cbranch_scc1 Up / {subtract} / Up: / {add}");
    // The counter is read 12 bytes into the loop.
    for (jump, length) in [
        (format!("s_add_i32 s8, Top, 4 / {add}"), 7),
        (format!("s_add_i32 s8, Top, 4 / {subtract}"), 8),
        (format!("s_add_i32 s8, 0xfffffff0, 4 / {subtract}"), 8),
        (format!("s_add_i32 s8, lit(0xfffffff0), 4 / {either}"), 10),
        ("s_sub_u32 s6, s6, 12 / s_subb_u32 s7, s7, 0 / s_setpc_b64 s[6:7]".into(), 6),
        ("Here: / s_sub_u32 s6, s6, Here-Top / s_subb_u32 s7, s7, 0 / s_setpc_b64 s[6:7]".into(), 6),
    ] {
        let code = format!(
            "k: / s_nop 0 / Top: / v_fmac_f32 v0, v1, v2 / s_cbranch_scc0 Out / s_getpc_b64 s[6:7] / {jump} / Out: / s_endpgm"
        );
        assert_eq!(hot_loop("gfx906", &code), (length, 1));
    }
    let blind = "k: / s_cbranch_scc0 Out / s_load_dwordx2 s[6:7], s[0:1], 0 / s_waitcnt 0 / s_setpc_b64 s[6:7] / Out: / s_endpgm";
    assert_eq!(codes(&kernel("gfx906", blind)), [Code::UnresolvedBranch]);
}

#[test]
fn a_numeric_branch_in_source_counts_the_bytes_between() {
    // Sizes are those of `llvm-mc -show-encoding`.
    for (target, line, words) in [
        ("gfx906", "v_fma_f32 v8, v0, v1, v8", 2),
        ("gfx906", "v_add_f32 v8, 1.0, v1", 1),
        ("gfx906", "v_add_f32 v8, 1.5, v1", 2),
        ("gfx906", "v_add_f32 v8, v1, s1", 2),
        ("gfx906", "v_add_f32 v8, -v1, v1", 2),
        ("gfx906", "v_mov_b32 v8, 0xffffffff", 1),
        ("gfx906", "v_mov_b32 v8, v1 row_shl:1", 2),
        ("gfx906", "v_cmp_lt_u32 vcc, v1, v2", 1),
        ("gfx906", "v_cmp_lt_u32 s[2:3], v1, v2", 2),
        ("gfx906", "s_and_b32 s2, s2, 65", 2),
        ("gfx906", "s_movk_i32 s2, 0x1234", 1),
        ("gfx1030", "v_add_co_u32 v8, vcc, 100, v1", 3),
        ("gfx1201", "global_store_b32 v[2:3], v1, off", 3),
    ] {
        let code = |words: i32| {
            format!("k: / s_mov_b64 s[8:9], exec / s_nop 0 / {line} / s_cbranch_scc1 {} / s_endpgm", -1 - words)
        };
        assert_eq!(hot_loop(target, &code(words)).0, 2, "{line}");
    }
    for between in ["v_fma_f32 v8, v0, v1, v8", ".fill 3, 4, 0"] {
        let code = format!("k: / v_mov_b32 v0, 0 / {between} / s_cbranch_scc1 -2 / s_endpgm");
        assert_eq!(codes(&kernel("gfx906", &code)), [Code::UnresolvedBranch], "{between}");
    }
}

#[test]
fn only_a_label_that_no_wave_reaches_starts_a_kernel() {
    let names =
        |start, lines: &[&str]| Vec::from_iter(analyze(&disassembly(start, lines)).into_iter().map(|it| it.name));
    let zeros = "v_cndmask_b32_e32 v0, s0, v0, vcc | 00000000";
    assert_eq!(names(0xfc, &["a", FMA, "Aligned", FMA, END]), ["a"]);
    assert_eq!(names(0xf4, &["a", FMA, END, zeros, "b", FMA, END]), ["a", "b"]);
    assert_eq!(names(0, &["a", FMA, END, "b", FMA, END]), ["a", "b"]);
    assert_eq!(names(0, &["a", FMA, "s_branch Hidden | BF820001", "Dead", FMA, "Shown", END]), ["a"]);
    assert_eq!(names(0, &["a", FMA, END, "Dead", END]), ["a"]);
    let source = "a:\nv_mov_b32 v0, 0\ns_branch Out\nDead:\nv_mov_b32 v0, 1\nOut:\ns_endpgm\nb:\ns_endpgm";
    assert_eq!(Vec::from_iter(analyze(source).into_iter().map(|it| it.name)), ["a", "b"]);
}

#[test]
fn what_is_left_of_k_is_no_part_of_an_iteration() {
    let body = "k: / s_nop 0 / L: / v_fmac_f32 v0, v1, v2 / v_fmac_f32 v3, v1, v2 / s_add_i32 s0, s0, -8";
    let rest = "v_mov_b32 v1, 0 / v_mov_b32 v2, 0 / s_branch L";
    for (tail, length) in [
        (
            format!(
                "s_cmp_ge_i32 s0, 8 / s_cbranch_scc1 L / s_cmp_le_i32 s0, 0 / s_cbranch_scc1 E / {rest} / E: / s_endpgm"
            ),
            5,
        ),
        (format!("s_cbranch_vccz E / s_cmp_ge_i32 s0, 8 / s_cbranch_scc1 L / {rest} / E: / s_endpgm"), 6),
        (format!("s_cmp_eq_i32 s0, 4 / s_cbranch_scc1 R / s_cbranch_vccz L / s_endpgm / R: / {rest}"), 6),
        // A `continue` on data can be passed in any iteration.
        (format!("s_cbranch_vccz E / s_cmp_eq_u32 s1, 0 / s_cbranch_scc1 L / {rest} / E: / s_endpgm"), 9),
    ] {
        assert_eq!(hot_loop("gfx906", &format!("{body} / {tail}")), (length, 2), "{tail}");
    }
    let retry = "k: / L: / s_add_i32 s0, s0, -1 / s_cmp_lg_u32 s0, 0 / s_cbranch_scc1 L / v_fmac_f32 v0, v1, v2 / s_cbranch_vccz L / s_endpgm";
    assert_eq!(hot_loop("gfx906", retry), (5, 1));
}

#[test]
fn work_after_a_loop_is_hot_where_it_outweighs_the_loop() {
    let (fill, sum) = ("ds_write_b32 v0, v1", "v_add_f32 v9, v9, v1");
    for (trips, body, fmas, is_whole) in [
        ("s4", fill, 9, true),
        ("s4", fill, 4, false),
        ("1000", fill, 200, false),
        ("s4", sum, 12, false),
        ("s4", sum, 200, true),
    ] {
        let code = format!(
            "k: / s_mov_b32 s0, {trips} / L: / global_load_dword v1, v[2:3], off / s_waitcnt vmcnt(0) / {body} / s_add_i32 s0, s0, -1 / \
             s_cmp_lg_u32 s0, 0 / s_cbranch_scc1 L / {}s_endpgm",
            "v_fmac_f32 v8, v4, v5 / ".repeat(fmas)
        );
        let hot = kernel("gfx906", &code).hot_region;
        let expected = if is_whole { (RegionKind::StraightLine, fmas as u64) } else { (RegionKind::Loop, 0) };
        assert_eq!((hot.kind, hot.fma_instructions), expected, "{trips} trips of {body}, then {fmas}");
    }
}

#[test]
fn a_loop_that_scales_a_tile_or_stores_results_leaves_the_work_hot() {
    let kind = |body: &str| {
        let work = "v_fmac_f32 v8, v4, v5 / ".repeat(49);
        kernel("gfx906", &format!("k: / {work}L: / {body} / s_cbranch_scc1 L / s_endpgm")).hot_region.kind
    };
    let (load, scale) = ("global_load_dword v1, v[2:3], off / s_waitcnt vmcnt(0)", "v_fma_f32 v1, v1, s0, v6");
    assert_eq!(kind(&format!("{load} / {scale} / ds_write_b32 v0, v1")), RegionKind::StraightLine);
    assert_eq!(kind(&format!("{load} / {scale}")), RegionKind::Loop);
    assert_eq!(kind(&["global_store_dword v[2:3], v8, off"; 32].join(" / ")), RegionKind::StraightLine);
}

#[test]
fn a_saved_program_counter_is_a_loop_and_an_unlinked_branch_a_doubt() {
    let saved =
        "k: / s_getpc_b64 s[6:7] / v_fmac_f32 v0, v1, v2 / s_cbranch_scc0 E / s_setpc_b64 s[6:7] / E: / s_endpgm";
    assert_eq!(hot_loop("gfx906", saved), (3, 1));
    let unlinked =
        "k:\nv_fmac_f32 v0, v1, v2 // 00: 76000501\ns_cbranch_scc1 65535 // 04: BF85FFFF\ns_endpgm // 08: BF810000";
    assert_eq!(codes(&kernel("gfx906", unlinked)), [Code::UnresolvedBranch]);
}

#[test]
fn both_arms_count_where_the_lanes_of_a_wave_part() {
    let fmas = |index: &str, shape: &[u32]| {
        let code = format!(
            "S2R R0, {index}; / LOP3.LUT P0, RZ, R0, 0x1, RZ, 0xc0, !PT; / L: / @P0 BRA B; / FFMA R4, R5, R5, R4; / \
             FFMA R4, R5, R5, R4; / BRA E; / B: / FFMA R6, R5, R5, R6; / E: / @P6 BRA L; / EXIT;"
        );
        let size = warpwave::BlockSize::new(shape);
        kernel_with("sm_86", &code, |options| options.settings.block_size = size).hot_region.fma_instructions
    };
    assert_eq!([fmas("SR_TID.X", &[256]), fmas("SR_TID.Y", &[16, 16])], [3, 3]);
    assert_eq!([fmas("SR_CTAID.X", &[256]), fmas("SR_TID.Y", &[32, 8])], [2, 2]);
}
