//! Each mechanism of the simulator, on a loop whose time can be worked out on paper; then random loops against bounds.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use warpwave::findings::{Bottleneck, Cause, HotRegion};
use warpwave::{MemoryLevel, Place};
use warpwave_models::Catalog;

use crate::support::*;

fn cycles(target: &str, body: &str, waves: u32) -> f64 {
    hot(target, body, waves).cycles
}

/// What one more `line` costs in a loop that is full of them.
fn cost_of_each(target: &str, line: &str, waves: u32) -> f64 {
    let of = |times| cycles(target, &vec![line; times].join("\n"), waves);
    (of(64) - of(32)) / 32.0
}

fn ffmas(stall: u32, count: u32) -> String {
    numbered(&format!("--:-:-:-:{stall} FFMA R#, R1, R2, c[0x0][0x0];"), 8..8 + count)
}

#[test]
fn maxwell_pairs_share_an_issue_slot() {
    let pair = |stall| format!("--:-:-:-:{stall} FFMA R8, R1, R2, R3; / --:-:-:-:1 LDS R4, [R5]; / {}", ffmas(1, 7));
    assert_near(cost_of_each("sm_52", &pair(0), 4), 8.0, 0.01);
    assert_near(cost_of_each("sm_52", &pair(1), 4), 9.0, 0.01);
}

#[test]
fn other_work_hides_beside_16_lanes_but_displaces_fmas_on_32() {
    let mixed = format!("{} / --:-:-:-:1 IADD3 R4, R5, 0x1, RZ;", ffmas(1, 2));
    assert_near(cost_of_each("sm_80", &mixed, 4), 4.0, 0.02);
    assert_near(cost_of_each("sm_86", &mixed, 4), 3.0, 0.02);
}

#[test]
fn a_yield_costs_a_lone_wave_one_cycle() {
    assert_near(cost_of_each("sm_86", "--:-:-:Y:1 FFMA R8, R1, R2, RZ;", 1), 2.0, 0.01);
    assert_near(cost_of_each("sm_86", "--:-:-:Y:1 FFMA R8, R1, R2, RZ;", 2), 1.0, 0.02);
}

#[test]
fn two_banks_need_one_reuse_hit_for_full_rate() {
    let pair = |flag| format!("--:-:-:-:1 FFMA R8, R0{flag}, R3, R8; / --:-:-:-:1 FFMA R9, R0{flag}, R2, R9;");
    assert_near(cost_of_each("sm_86", &pair(".reuse"), 1), 2.0, 0.01);
    // R0 twice, R2 and R8 are all in the even bank.
    assert_near(cost_of_each("sm_86", &pair(""), 1), 4.0, 0.01);
    assert_eq!(hot("sm_86", &vec![pair(""); 64].join("\n"), 4).bottleneck, Bottleneck::BankConflicts);
}

#[test]
fn shared_units_serve_four_simds() {
    assert_near(cost_of_each("gfx942", "ds_read_b128 v[0:3], v4", 4), 32.0, 0.01);
    assert_near(cost_of_each("gfx950", "ds_read_b128 v[0:3], v4", 4), 16.0, 0.01);
    assert_near(cost_of_each("sm_86", "--:-:-:-:1 DFMA R0, R2, R4, R6;", 4), 64.0, 0.01);
    assert_eq!(
        hot("gfx942", "ds_read_b128 v[0:3], v4 / v_fmac_f32 v5, v6, v7", 4).bottleneck,
        Bottleneck::SharedBandwidth
    );
}

#[test]
fn gcn_hides_scalar_work_only_under_another_wave() {
    let mixed = "v_fmac_f32 v0, v1, v2 / s_add_u32 s0, s0, 1";
    assert_near(cost_of_each("gfx906", mixed, 1), 8.0, 0.01);
    assert_near(cost_of_each("gfx906", mixed, 2), 4.0, 0.02);
    assert_near(cost_of_each("gfx906", "s_nop 3", 1), 16.0, 0.01);
}

#[test]
fn a_full_counter_stops_a_wave() {
    // GCN3 counts 15 loads, so a lone wave gets 15 done in each latency of 285 cycles.
    assert_near(cycles("gfx803", &["buffer_load_dword v1, v0, s[4:7], 0 offen"; 30].join("\n"), 1), 2.0 * 285.0, 0.02);
}

#[test]
fn a_barrier_keeps_waves_from_hiding_each_others_latency() {
    let body = format!(
        "global_load_dword v1, v[4:5], off / s_waitcnt vmcnt(0) / s_barrier / {} / s_barrier",
        numbered("v_fmac_f32 v#, v1, v2", 8..58)
    );
    let with_block = |threads| {
        kernel_with("gfx906", &looped("gfx906", &body), |it| {
            (it.settings.waves, it.settings.block_size) = (Some(2), block(threads))
        })
        .hot_region
    };
    // A wave has 200 cycles of FMAs, and waits 32 at barriers, 20 for the branch, and for its block's slowest load.
    // Loads take 285 cycles, give or take 15%.
    let waiting = |loads: f64| 52.0 + 285.0 * (1.0 + 0.15 * (loads - 1.0) / (loads + 1.0));
    assert_near(with_block(256).cycles, (200.0 + waiting(4.0)) / 2.0, 0.03);
    assert_near(with_block(512).cycles, 200.0 + waiting(8.0) / 2.0, 0.04);
    assert_eq!(with_block(512).bottleneck, Bottleneck::GlobalLatency);
}

#[test]
fn priority_lets_a_wave_get_its_load_out_sooner() {
    // Two waves of a workgroup. Without priority the younger one's address waits behind the older one's FMAs.
    let body = |level| {
        format!(
            "s_barrier / s_setprio {level} / v_mov_b32 v4, v6 / v_mov_b32 v5, v7 / v_mov_b32 v3, v7 / global_load_dword v1, v[4:5], off / s_setprio 0 / {} / s_waitcnt vmcnt(0)",
            numbered("v_pk_fma_f16 v#, v2, v2, v2", 8..48)
        )
    };
    let at = |level| {
        kernel_with("gfx906", &looped("gfx906", &body(level)), |it| {
            (it.settings.waves, it.settings.block_size) = (Some(2), block(512))
        })
        .hot_region
        .cycles
    };
    assert!(at(3) < 0.8 * at(0), "{} {}", at(3), at(0));
}

#[test]
fn rdna_switches_waves_only_where_a_delay_hint_says_so() {
    let (bare, hinted) = ("v_fmac_f32 v0, v1, v2", "s_delay_alu instid0(VALU_DEP_1) / v_fmac_f32 v0, v1, v2");
    assert_near(cost_of_each("gfx1100", hinted, 1), 5.0, 0.01);
    assert_near(cost_of_each("gfx1100", hinted, 8), 1.0, 0.02);
    assert_near(cost_of_each("gfx1030", bare, 8), 1.0, 0.02);
    assert!(cost_of_each("gfx1100", bare, 8) > 3.0);
}

#[test]
fn wave64_takes_two_passes_except_for_rdna3_float_work() {
    let wave64 =
        |target, line: &str| cycles(target, &format!("s_mov_b64 vcc, 0 / {}", numbered(line, 8..208)), 4) / 200.0;
    assert_near(wave64("gfx1030", "v_fma_f32 v#, v1, v2, 1.0"), 2.0, 0.01);
    assert_near(wave64("gfx1100", "v_fma_f32 v#, v1, v2, 1.0"), 1.0, 0.01);
    assert_near(wave64("gfx1100", "v_add_nc_u32 v#, v1, v2"), 2.0, 0.01);
}

#[test]
fn a_vopd_pair_is_slow_where_its_banks_are() {
    let pairs = |sources: [u32; 2]| {
        (0..8)
            .map(|i| {
                format!(
                    "v_dual_fmac_f32 v{}, v{}, v{} :: v_dual_fmac_f32 v{}, v{}, v{}",
                    64 + 2 * i,
                    sources[0] * i,
                    32 + sources[1] * i,
                    65 + 2 * i,
                    1 + sources[0] * i,
                    33 + sources[1] * i
                )
            })
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_near(cost_of_each("gfx1100", &pairs([0, 0]), 4), 8.0, 0.02);
    // Bank 0 gives two factors for each of the 8 pairs, and 4 accumulators.
    assert_near(cost_of_each("gfx1100", &pairs([4, 4]), 4), 20.0, 0.02);
}

/// hisamiii/yet-another-halo-engine measured 36.80, 40.60 and 64.65 cycles.
#[test]
fn shared_loads_take_time_from_wmma() {
    for (loads, measured) in [(1, 36.8), (2, 40.6), (4, 64.65)] {
        let body = format!(
            "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7] / {}",
            vec!["ds_load_b128 v[24:27], v28"; loads].join("\n")
        );
        assert_near(cost_of_each("gfx1151", &body, 16), measured, 0.02);
    }
}

#[test]
fn copies_in_flight_overlap_up_to_the_pending_groups() {
    let body = |pending| {
        format!("--:-:-:-:1 LDGSTS.E [R0], [R2.64]; / --:-:0:-:2 LDGDEPBAR; / --:-:-:-:4 DEPBAR.LE SB0, {pending};")
    };
    // A copy takes 206 + 7 cycles from L2.
    assert_near(cycles("sm_80", &body(0), 1), 213.0 + 14.0, 0.02);
    assert_near(cycles("sm_80", &body(2), 1), (213.0 + 14.0) / 3.0, 0.03);
}

#[test]
fn hgmma_runs_in_the_background_and_reads_shared_memory() {
    let body = |n, fmas| {
        format!(
            "--:-:-:-:1 HGMMA.64x{n}x16.F32 R100, gdesc[UR4], R100, gsb0; / {} / --:-:-:-:1 WARPGROUP.DEPBAR.LE gsb0, 0x3;",
            ffmas(1, fmas)
        )
    };
    assert_near(cycles("sm_90", &body(256, 80), 1), 128.0, 0.01);
    // Below N = 64, reading A and B takes longer than multiplying them: 16 + N / 4 cycles.
    let small = hot("sm_90", &body(16, 1), 4);
    assert_near(small.cycles, 20.0, 0.01);
    assert_eq!(small.bottleneck, Bottleneck::SharedBandwidth);
}

/// daadaada/gas measured 726 and 3094 cycles on a V100.
#[test]
fn a_loop_that_outgrows_the_instruction_cache_slows_down() {
    let nops = |count| cycles("sm_70", &vec!["--:-:-:-:1 NOP;"; count].join("\n"), 1);
    assert_near(nops(700), 726.0, 0.03);
    assert_near(nops(950), 3094.0, 0.03);
}

#[test]
fn the_budget_names_unpaired_fmas_and_the_wait_that_loses_time() {
    let unpaired = hot("gfx942", &numbered("v_fmac_f32 v#, v1, v2", 8..108), 4);
    assert_eq!([Cause::FmaAtPeak, Cause::FmaBelowPeak].map(|cause| unpaired.spent_on(cause)), [200.0, 200.0]);
    let code = looped("gfx906", "global_load_dword v1, v[4:5], off / s_waitcnt vmcnt(0) / v_fmac_f32 v0, v1, v1");
    let wait = &kernel_with("gfx906", &code, |it| it.settings.waves = Some(1)).detail.unwrap().lines[1];
    assert_near(wait.budget[&Cause::GlobalMemory], 285.0, 0.02);
    assert_eq!(wait.waits_for, [3]);
}

#[test]
fn a_wait_at_the_top_of_a_long_loop_is_charged_to_memory() {
    let work = "v_fmac_f32 v8, v0, v1\n".repeat(400);
    let region = hot("gfx906", &format!("s_waitcnt vmcnt(0)\n{work}global_load_dword v0, v[2:3], off"), 1);
    // Of the load's 285 cycles, its own issue and the taken branch cover 24.
    assert_near(region.budget[&Cause::GlobalMemory], 285.0 - 24.0, 0.02);
    // From L1 it takes 115.
    assert_near(region.cycles - region.by_memory_level.l1.cycles, 285.0 - 115.0, 0.02);
}

/// 16 loads of 8 cycles in a pipe that four SIMDs share take longer than 116 multiply-adds of 4 cycles, none of which
/// waits for another. The waves run ahead for a while and then all stand still.
#[test]
fn losses_that_come_in_bursts_get_their_cause() {
    let (loads, wait) = ("global_load_dword v20, v[30:31], off / ".repeat(4), "s_waitcnt vmcnt(0) lgkmcnt(0)");
    let (scalar, shared) = ("s_add_u32 s0, s0, s9 / ".repeat(30), "ds_read_b128 v[24:27], v28 / ".repeat(16));
    let [chained, apart] = [vec![0; 100], (0..16).collect()].map(|sums| numbered("v_fma_f32 v#, v17, v18, v#", sums));
    let body = format!("{loads}{scalar}{chained} / {wait} / {loads}{shared}{wait} / {apart} / {wait}");
    let region = kernel_with("gfx90a", &looped("gfx90a", &body), |it| it.settings.block_size = block(256)).hot_region;
    assert_near(region.cycles, 512.0, 0.01);
    assert!(region.spent_on(Cause::SharedMemory) > 0.5 * (512.0 - 464.0), "{:?}", region.budget);
}

#[test]
fn waves_that_mostly_wait_for_memory_are_bound_by_it() {
    let region = hot(
        "gfx942",
        "global_load_dword v1, v[4:5], off / s_add_u32 s0, s0, 1 / s_waitcnt vmcnt(0) / v_fmac_f32 v0, v1, v1",
        8,
    );
    assert_eq!(region.bottleneck, Bottleneck::GlobalLatency);
    assert!(region.spent_on(Cause::GlobalMemory) > 0.7 * region.cycles);
}

/// A wave's iteration takes its load's latency and then its arithmetic, and the SIMD does one wave's arithmetic at a time.
#[test]
fn slower_memory_costs_only_what_the_waves_cannot_hide() {
    let memory = Catalog::default().machine("gfx906", None).unwrap().model.memory.clone();
    // 1,024 GB/s for 240 SIMDs at 1.725 GHz.
    let transfer = 256.0 / (memory.dram_efficiency * 1024.0 / 240.0 / 1.725);
    for (fmas, waves) in [(8, 1), (8, 4), (8, 10), (60, 2), (60, 10), (400, 3), (400, 10)] {
        let work = "v_fmac_f32 v2, v1, v1 / ".repeat(fmas);
        let region = hot("gfx906", &format!("global_load_dword v1, v[4:5], off / s_waitcnt vmcnt(0) / {work}"), waves);
        let arithmetic = 4.0 * fmas as f64;
        let alone = f64::from(memory.dram) + arithmetic;
        assert_near(region.by_memory_level.dram.cycles, arithmetic.max(transfer).max(alone / f64::from(waves)), 0.08);
    }
}

/// Waves that never get a turn must not count as work done, and those that do must not be missed.
#[test]
fn a_long_loop_runs_at_the_pipes_pace_with_any_number_of_spare_waves() {
    let work = numbered("v_fmac_f32 v#, v1, v2", (0..600).map(|it| 4 + it % 40 * 4));
    for waves in [3, 4, 7, 16] {
        for barrier in ["", "s_barrier"] {
            let body = format!("ds_read_b32 v1, v0 / s_waitcnt lgkmcnt(0) / {work} / {barrier}");
            let kernel = kernel_with("gfx1030", &looped("gfx1030", &body), |options| {
                (options.settings.waves, options.settings.block_size) = (Some(waves), block(256));
            });
            assert_near(kernel.hot_region.cycles, 600.0, 0.005);
        }
    }
}

/// Waves that start together queue up at the loads, whose pipe then sets the pace for a while. Later they take turns
/// in the multiply-adds and lose the operand cache to each other. The oldest go first, so spare ones change nothing.
#[test]
fn spare_waves_do_not_hold_a_short_loop_at_its_first_pace() {
    let (add, load) = ("s_add_u32 s0, s0, s9 / ", "global_load_dword v20, v[30:31], off / ".repeat(8));
    let [first, second] = [1, 0].map(|sum| numbered("v_fmac_f32 v#, v17, v18", [sum; 4]));
    let body = format!("{add}{load}{first} / {add}{add}{first} / {second}");
    assert_near(cycles("gfx1010", &body, 20), cycles("gfx1010", &body, 8), 0.06);
}

#[test]
fn constant_trip_counts_widen_the_hot_region() {
    for (target, start, end, trips) in [
        ("gfx906", "s_mov_b32 s1, 0", "s_addk_i32 s1, 0x200 / s_cmpk_lg_i32 s1, 0x1000 / s_cbranch_scc1 I", Some(8)),
        ("gfx906", "s_movk_i32 s1, 0xfff0", "s_add_i32 s1, s1, 3 / s_cmp_lt_i32 s1, 0 / s_cbranch_scc1 I", Some(6)),
        ("gfx906", "s_mov_b32 s1, 3", "s_sub_u32 s1, s1, 1 / s_cbranch_scc0 I", Some(4)),
        (
            "gfx906",
            "s_mov_b32 s1, s9 / s_add_i32 s2, s9, 20",
            "s_add_i32 s1, s1, 4 / s_cmp_eq_u32 s1, s2 / s_cbranch_scc0 I",
            Some(5),
        ),
        (
            "gfx906",
            "s_mov_b64 s[2:3], -1",
            "s_and_b64 vcc, exec, s[2:3] / s_mov_b64 s[2:3], 0 / s_cbranch_vccnz I",
            Some(2),
        ),
        (
            "gfx906",
            "s_mov_b64 s[2:3], 0",
            "s_add_u32 s2, s2, 4 / s_addc_u32 s3, s3, 0 / s_cmp_eq_u64 s[2:3], 0x60 / s_cbranch_scc0 I",
            Some(24),
        ),
        (
            "sm_86",
            "CS2R R8, SRZ;",
            "IADD3 R8, P1, R8, 0x1, RZ; / IADD3.X R9, RZ, R9, RZ, P1, !PT; / ISETP.NE.U32.AND P0, PT, R8, 0xd, PT; / ISETP.NE.AND.EX P0, PT, R9, RZ, PT, P0; / @P0 BRA I;",
            Some(13),
        ),
        ("gfx906", "s_mov_b32 s1, s9", "s_add_i32 s1, s1, -1 / s_cmp_lg_u32 s1, 0 / s_cbranch_scc1 I", None),
        ("gfx906", "s_nop 0", "s_add_i32 s1, s1, 1 / s_cmp_lg_u32 s1, 4 / s_cbranch_scc1 I", None),
        (
            "gfx906",
            "s_mov_b32 s1, 0",
            "s_cbranch_vccz OUT / s_add_i32 s1, s1, 1 / s_cmp_lg_u32 s1, 4 / s_cbranch_scc1 I / OUT:",
            None,
        ),
        (
            "sm_86",
            "IMAD.MOV.U32 R9, RZ, RZ, RZ;",
            "IADD3 R9, R9, 0x1, RZ; / ISETP.GE.AND P0, PT, R9, 0x10, PT; / @!P0 BRA I;",
            Some(16),
        ),
        (
            "sm_120",
            "UMOV UR4, 0x3;",
            "UIADD3 UR4, UPT, UPT, UR4, -0x1, URZ; / UISETP.NE.AND UP0, UPT, UR4, URZ, UPT; / BRA.U UP0, I;",
            Some(3),
        ),
    ] {
        let fma = if target.starts_with("sm_") { "FFMA R0, R1, R2, R0;" } else { "v_fmac_f32 v0, v1, v2" };
        let kernel = kernel(target, &looped(target, &format!("{start} / I: / {fma} / {end}")));
        assert_eq!(
            (kernel.loops[1].trips, kernel.hot_region.fma_instructions),
            (trips, trips.unwrap_or(1).into()),
            "{end}"
        );
        assert_eq!(kernel.hot_region.label.unwrap(), if trips.is_some() { "L" } else { "I" }, "{end}");
    }
}

#[test]
fn a_loop_that_tests_at_the_top_runs_its_body_once_less_than_its_test() {
    let body = "s_mov_b32 s1, 0 / I: / s_cmp_ge_i32 s1, 4 / s_cbranch_scc1 OUT / v_fmac_f32 v0, v1, v2 / s_add_i32 s1, s1, 1 / s_branch I / OUT:";
    assert_eq!(counts(&hot("gfx906", body, 1)), (1 + 4 * 5 + 2 + 1, 4, 512));
}

#[test]
fn a_trip_count_can_be_given_and_a_spin_counts_once() {
    let code = looped(
        "gfx906",
        "s_nop 0 / I: / v_fmac_f32 v0, v1, v2 / s_cbranch_vccz I / SPIN: / s_sleep 1 / s_cbranch_execz SPIN",
    );
    let kernel = kernel_with("gfx906", &code, |options| options.settings.trips = vec![(Place::Label("I".into()), 10)]);
    assert_eq!(counts(&kernel.hot_region), (1 + 10 * 2 + 2 + 1, 10, 1280));
}

/// A kind of instruction and three registers.
type Choice = (u8, u32, u32, u32);

/// The line, and the cycles for which it holds the FP32 pipe.
fn random_line(target: &str, (kind, d, a, b): Choice) -> (String, f64) {
    let fp32 =
        [("gfx9", 4.0), ("sm_80", 2.0)].iter().find(|(prefix, _)| target.starts_with(prefix)).map_or(1.0, |it| it.1);
    let line = match (target.starts_with("sm_"), kind) {
        (true, 0..6) => format!("--:-:-:-:{} FFMA R{d}, R{a}.reuse, R{b}, R{d};", 1 + b % 4),
        (true, 6) => format!("--:-:-:Y:2 SHF.L.U32 R{d}, R{a}, 0x1, RZ;"),
        (true, 7) => format!("--:-:3:-:2 MUFU.EX2 R{d}, R{a};"),
        (true, 8) => format!("--:-:1:-:2 LDS.128 R40, [R{a}];"),
        (true, 9) => format!("--:-:2:-:2 LDG.E R{d}, [R44];"),
        (true, 10) => format!("0{}:-:-:-:1 NOP;", 1 + a % 7),
        (true, _) => "--:-:-:-:5 BAR.SYNC 0x0;".into(),
        (false, 0..6) => format!("v_fma_f32 v{d}, v{a}, v{b}, v{d}"),
        (false, 6) => format!("s_add_u32 s{d}, s{a}, 1"),
        (false, 7) => format!("v_exp_f32 v{d}, v{a}"),
        (false, 8) => format!("ds_read_b128 v[40:43], v{a}"),
        (false, 9) => "global_load_dword v46, v[44:45], off".into(),
        (false, 10) => format!("s_waitcnt vmcnt({}) lgkmcnt({})", a % 3, b % 3),
        (false, _) => "s_barrier".into(),
    };
    (line, if kind < 6 { fp32 } else { 0.0 })
}

fn random_loop() -> impl Strategy<Value = (&'static str, Vec<Choice>, u32)> {
    let targets = prop::sample::select(vec!["sm_52", "sm_80", "sm_86", "gfx906", "gfx942", "gfx1030", "gfx1100"]);
    (targets, prop::collection::vec((0..12u8, 0..16u32, 0..16u32, 0..16u32), 4..60), 1..=8u32)
}

fn simulate(target: &str, lines: &[String], waves: u32, memory: MemoryLevel) -> HotRegion {
    kernel_with(target, &looped(target, &lines.join("\n")), |it| {
        (it.settings.waves, it.settings.memory) = (Some(waves), memory)
    })
    .hot_region
}

/// A change can put the waves in a luckier order, on hardware too. This is how much that may gain.
const NOISE: f64 = 0.05;

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    /// The bounds are sums over the steps, and no estimate is raised to them.
    #[test]
    fn no_loop_beats_a_bound((target, choices, waves) in random_loop(), level in prop::sample::select(MemoryLevel::ALL.to_vec())) {
        let (lines, fp32): (Vec<_>, Vec<_>) = choices.into_iter().map(|choice| random_line(target, choice)).unzip();
        let region = simulate(target, &lines, waves, level);
        prop_assert!(region.cycles >= fp32.iter().sum::<f64>());
        // Random stall counts do not honour latencies, and NVIDIA hardware does not enforce them.
        for bound in region.bounds.iter().filter(|bound| bound.name != "recurrence" || !target.starts_with("sm_")) {
            prop_assert!(region.cycles >= 0.99 * bound.cycles, "{} under {bound:?}", region.cycles);
        }
        prop_assert_eq!(simulate(target, &lines, waves, level), region);
    }

    #[test]
    fn a_slower_memory_does_not_help_and_the_figures_beside_the_estimate_agree((target, choices, waves) in random_loop()) {
        let lines: Vec<_> = choices.into_iter().map(|choice| random_line(target, choice).0).collect();
        let [l1, l2, dram] = [MemoryLevel::L1, MemoryLevel::L2, MemoryLevel::Dram].map(|level| simulate(target, &lines, waves, level).cycles);
        prop_assert!(l2 >= (1.0 - NOISE) * l1 && dram >= (1.0 - NOISE) * l2, "{l1} {l2} {dram}");
        let beside = simulate(target, &lines, waves, MemoryLevel::Auto).by_memory_level;
        for (rough, fine) in [(beside.l1, l1), (beside.l2, l2), (beside.dram, dram)] {
            prop_assert!((rough.cycles / fine - 1.0).abs() < 0.08, "{} {fine}", rough.cycles);
        }
    }

    #[test]
    fn an_added_wait_does_not_help((target, choices, waves) in random_loop(), at in any::<prop::sample::Index>()) {
        let mut lines: Vec<_> = choices.into_iter().map(|choice| random_line(target, choice).0).collect();
        let before = simulate(target, &lines, waves, MemoryLevel::L2).cycles;
        lines.insert(at.index(lines.len()), if target.starts_with("sm_") { "07:-:-:-:1 NOP;" } else { "s_waitcnt 0" }.into());
        let after = simulate(target, &lines, waves, MemoryLevel::L2).cycles;
        prop_assert!(after >= (1.0 - NOISE) * before, "{before} {after}");
    }
}
