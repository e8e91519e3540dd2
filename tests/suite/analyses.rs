//! Tests control flow, chains, liveness and occupancy, on code small enough to work out on paper.

use warpwave::findings::{Limiter, RegionKind};
use warpwave::{Code, Place, Selection};

use crate::support::*;

fn fmas(count: u32) -> String {
    numbered("v_fmac_f32 v#, v1, v2", 8..8 + count)
}

#[test]
fn the_path_with_more_fma_work_is_assumed() {
    let body = format!("s_cbranch_vccz rich / {} / s_branch join / rich: / {} / join:", fmas(1), fmas(3));
    assert_eq!(counts(&hot("gfx906", &body, 1)), (5, 3, 384));
}

#[test]
fn arms_that_a_flag_keeps_apart_are_not_both_counted() {
    let body = format!(
        "s_mov_b64 s[2:3], -1 / s_cbranch_scc0 flow / {} / s_mov_b64 s[2:3], 0 / flow: / s_andn2_b64 vcc, exec, s[2:3] / s_cbranch_vccnz join / {} / join:",
        fmas(3),
        fmas(5)
    );
    let region = hot("gfx906", &body, 1);
    assert_eq!((region.fma_instructions, region.skipped_instructions), (5, 4));
    // With all lanes active, `execnz` always jumps.
    let body = format!("s_cbranch_scc0 other / {} / s_cbranch_execnz join / other: / {} / join:", fmas(3), fmas(5));
    assert_eq!(hot("gfx906", &body, 1).fma_instructions, 5);
}

#[test]
fn a_branch_on_a_known_counter_is_taken_only_on_its_trips() {
    for trip in [0, 7, 15] {
        let body = format!(
            "s_mov_b32 s1, 0 / I: / {} / s_cmp_lg_u32 s1, {trip} / s_cbranch_scc1 next / {} / next: / s_add_i32 s1, s1, 1 / s_cmp_lt_i32 s1, 16 / s_cbranch_scc1 I",
            fmas(1),
            fmas(100)
        );
        assert_eq!(counts(&hot("gfx906", &body, 1)), (2 + 16 * 6 + 100, 116, 116 * 128));
    }
}

#[test]
fn long_branches_close_loops() {
    let written = "k: / L: / v_fmac_f32 v0, v1, v2 / s_cbranch_scc0 E / s_getpc_b64 s[4:5] / P: / s_add_u32 s4, s4, (L-P)&4294967295 / s_addc_u32 s5, s5, (L-P)>>32 / s_setpc_b64 s[4:5] / E: / s_endpgm";
    let dumped = "v_fmac_f32 v0, v1, v2 // 100: 76000501 / s_cbranch_scc0 5 // 104: BF840005 / s_getpc_b64 s[4:5] // 108: BE841C00 / \
        s_add_u32 s4, s4, 0xfffffff4 // 10C: 8004FF04 FFFFFFF4 / s_addc_u32 s5, s5, -1 // 114: 8205C105 / s_setpc_b64 s[4:5] // 118: BE801D04 / s_endpgm // 11C: BF810000";
    for code in [written, dumped] {
        let region = kernel("gfx906", code).hot_region;
        assert_eq!((region.kind, region.instructions), (RegionKind::Loop, 6));
    }
}

#[test]
fn masked_code_runs() {
    assert_eq!(
        hot("gfx906", &format!("{} / s_cbranch_execz skip / v_mov_b32 v0, 0 / skip:", fmas(1)), 1).instructions,
        4
    );
}

#[test]
fn the_hot_region_falls_back_step_by_step() {
    let region = |code: &str| {
        let region = kernel("gfx906", code).hot_region;
        (region.kind, region.instructions)
    };
    let short = "a: / v_mov_b32 v0, 0 / s_cbranch_scc1 a";
    let long = "b: / v_mov_b32 v0, 0 / v_mov_b32 v1, 0 / s_cbranch_scc1 b";
    assert_eq!(region(&format!("{short} / {long} / {} / s_endpgm", fmas(9))), (RegionKind::Loop, 3));
    assert_eq!(region(&format!("{short} / c: / {}", fmas(9))), (RegionKind::Truncated, 9));
    assert_eq!(region(&format!("{} / s_endpgm", fmas(9))), (RegionKind::StraightLine, 10));
}

#[test]
fn a_cut_after_the_hot_loop_is_no_doubt_but_a_cut_in_hotter_code_is() {
    let cut = |tail| kernel("gfx906", &format!("a: / {} / s_cbranch_scc1 a / b: / {}", fmas(4), fmas(tail)));
    assert_eq!((codes(&cut(2)), cut(2).doubts().count()), (vec![Code::Truncated], 0));
    assert_eq!(cut(8).doubts().count(), 1);
}

#[test]
fn a_branch_with_no_target_puts_the_result_in_doubt() {
    let kernel = kernel("gfx906", &format!("{} / s_cbranch_scc1 gone / s_endpgm", fmas(2)));
    assert_eq!(kernel.doubts().map(|it| it.code).collect::<Vec<_>>(), [Code::UnresolvedBranch]);
}

#[test]
fn a_loop_or_lines_can_be_chosen() {
    let code = format!("a: / {} / s_cbranch_scc1 a / b: / {} / s_cbranch_scc1 b / s_endpgm", fmas(2), fmas(4));
    let fmas_in = |selection| {
        kernel_with("gfx906", &code, |options| options.settings.selection = selection).hot_region.fma_instructions
    };
    assert_eq!(fmas_in(Selection::Hottest), 4);
    assert_eq!(fmas_in(Selection::Loop(Place::Label("a".into()))), 2);
    assert_eq!(fmas_in(Selection::Loop(Place::Line(3))), 2);
    assert_eq!(fmas_in(Selection::Lines(6..=8)), 3);
}

#[test]
fn a_recurrence_can_span_iterations() {
    // v0 -> v2 -> v1 -> v0 is three 16-cycle links, and takes two iterations.
    let chains = hot("gfx906", "v_exp_f32 v2, v0 / v_exp_f32 v0, v1 / v_exp_f32 v1, v2", 1).chains;
    assert_eq!((chains.recurrence_cycles, chains.recurrence.unwrap().lines), (24.0, vec![3, 4, 5]));
}

#[test]
fn a_long_path_that_is_not_carried_is_no_recurrence() {
    let chains =
        hot("gfx906", "global_load_dword v1, v[4:5], off / s_waitcnt vmcnt(0) / v_fmac_f32 v0, v1, v1", 1).chains;
    assert_eq!((chains.recurrence_cycles, chains.critical_path_cycles), (4.0, 285 + 4));
}

#[test]
fn a_wait_knows_the_work_that_covers_it() {
    let chains =
        hot("gfx906", &format!("global_load_dword v1, v[4:5], off / {} / s_waitcnt vmcnt(0)", fmas(20)), 1).chains;
    let wait = &chains.waits[0];
    assert_eq!((wait.covering_instructions, wait.covering_cycles, wait.exposed_cycles), (20, 84, 285 - 84));
    // A wave takes about 310 cycles, and has 80 of VALU work.
    assert_eq!(chains.waves_to_hide_latency, 4);
}

#[test]
fn a_register_is_live_from_its_write_to_its_last_read() {
    let code = "MOV R0, RZ; / MOV R1, RZ; / @P0 MOV R1, R0; / STS [R0], R1; / MOV R7, RZ; / EXIT;";
    assert_eq!(
        kernel("sm_86", code).detail.unwrap().live_registers.iter().map(|it| it.1).collect::<Vec<_>>(),
        [1, 2, 2, 2, 1, 0]
    );
}

#[test]
fn an_outer_product_tile_shows_its_reuse() {
    let products = (0..4)
        .map(|row| numbered(&format!("v_fmac_f32 v{}#, v{row}, v#", row + 1), 4..8))
        .collect::<Vec<_>>()
        .join("\n");
    let region = hot(
        "gfx906",
        &format!("ds_read_b128 v[0:3], v9 / ds_read_b128 v[4:7], v9 / s_waitcnt lgkmcnt(0) / {products}"),
        1,
    );
    assert_eq!((region.reuse.accumulators, region.reuse.fmas_per_loaded_register), (16, Some(2.0)));
    assert_eq!(region.shared_memory.traffic.flops_per_byte, Some(1.0));
    assert_eq!((region.reuse.cache_hits, region.reuse.bank_conflicts), (None, None));
}

fn amd_waves(target: &str, code: &str, threads: u32, shared_bytes: u32) -> f64 {
    let launch = |options: &mut warpwave::Options| {
        (options.settings.block_size, options.settings.shared_bytes) = (block(threads), Some(shared_bytes))
    };
    kernel_with(target, &format!("k: / {code} / s_endpgm"), launch).occupancy.waves_per_simd
}

/// The expected values are from llc 22.
#[test]
fn amd_occupancy_matches_llvm() {
    let registers = [24, 25, 65, 97, 129, 216];
    for (target, mask, waves) in [
        ("gfx906", "exec", [10, 9, 3, 2, 1, 1]),
        ("gfx942", "exec", [8, 8, 7, 4, 3, 2]),
        ("gfx1010", "exec_lo", [16, 16, 14, 9, 7, 4]),
        ("gfx1102", "exec_lo", [16, 16, 12, 9, 7, 4]),
        ("gfx1100", "exec_lo", [16, 16, 16, 12, 10, 7]),
        ("gfx1100", "exec", [16, 16, 10, 7, 5, 3]),
    ] {
        let got = registers.map(|count| {
            amd_waves(target, &format!("v_mov_b32 v{}, 0 / v_cmpx_lt_f32 {mask}, 0, 1", count - 1), 64, 0)
        });
        assert_eq!(got, waves.map(f64::from), "{target} {mask}");
    }
    assert_eq!(["gfx906", "gfx950"].map(|target| amd_waves(target, "v_mov_b32 v0, 0", 256, 65536)), [1.0, 2.0]);
    assert_eq!(
        ["gfx908", "gfx942"].map(|target| amd_waves(target, "v_accvgpr_write_b32 a127, v31", 64, 0)),
        [2.0, 3.0]
    );
    assert_eq!(amd_waves("gfx942", "v_accvgpr_write_b32 a159, v9", 64, 0), 2.0);
}

#[test]
fn occupancy_counts_whole_workgroups_and_names_the_next_steps() {
    let occupancy =
        kernel_with("sm_86", "MOV R135, RZ; / EXIT;", |options| options.settings.block_size = block(160)).occupancy;
    // 136 registers fit 12 warps, which is two blocks of five. At 128, 16 warps fit three; from 169, 8 fit one.
    assert_eq!((occupancy.waves_per_simd, occupancy.limiter), (2.5, Limiter::Registers));
    assert_eq!(
        [occupancy.gain, occupancy.loss].map(|step| step.map(|it| (it.amount, it.waves_per_simd))),
        [Some((128, 3.75)), Some((169, 1.25))]
    );
}

#[test]
fn a_block_that_does_not_fit_cannot_launch() {
    let kernel = kernel_with("sm_86", "MOV R200, RZ; / EXIT;", |options| options.settings.block_size = block(1024));
    assert_eq!(kernel.occupancy.waves_per_simd, 0.0);
    assert!(codes(&kernel).contains(&Code::CannotLaunch));
}
