//! Checks where the estimate takes a loop's data to be, and what it charges for fetching it.

use warpwave::findings::{Bottleneck, HotRegion};
use warpwave::{MemoryLevel, Options};
use warpwave_models::Catalog;

use crate::support::*;

const THREAD: &str = "S2R R0, SR_TID.X;";
const THREAD_IN_GRID: &str = "S2R R0, SR_TID.X; / S2R R1, SR_CTAID.X; / IMAD R0, R1, 0x100, R0;";

/// An A100 loop that loads the word at index R0, and then moves `step` words on.
fn walk(index: &str, step: u32, set: impl FnOnce(&mut Options)) -> HotRegion {
    let code = format!(
        "{index} / MOV R4, 0x4; / L: / IMAD.WIDE R2, R0, R4, c[0x0][0x160]; / LDG.E R5, [R2.64]; / \
         IADD3 R0, R0, {step:#x}, RZ; / FFMA R6, R5, R5, R6; / @P6 BRA L; / EXIT;"
    );
    let options = |options: &mut Options| {
        options.settings.block_size = block(256);
        set(options);
    };
    kernel_with("sm_80", &code, options).hot_region
}

#[test]
fn data_that_one_wave_reads_is_held_to_the_bandwidth_of_dram() {
    let region = walk(THREAD_IN_GRID, 1 << 20, |_| {});
    // 2,039 GB/s for 432 SIMDs at 1.41 GHz.
    let efficiency = Catalog::default().machine("sm_80", None).unwrap().model.memory.dram_efficiency;
    assert_near(region.cycles, 128.0 / (efficiency * 2039.0 / 432.0 / 1.41), 0.02);
    assert_eq!((region.bottleneck, region.global_memory.dram_bytes), (Bottleneck::DramBandwidth, 128.0));
    assert_eq!(region.global_memory.streaming_lines, [7]);
}

#[test]
fn the_memory_option_overrides_what_the_addresses_show() {
    let at = |level| walk(THREAD_IN_GRID, 1 << 20, |options| options.settings.memory = level);
    assert_eq!(at(MemoryLevel::L2).global_memory.dram_bytes, 0.0);
    assert!(at(MemoryLevel::L2).cycles < 0.5 * at(MemoryLevel::Auto).cycles);
}

#[test]
fn data_that_blocks_or_iterations_share_is_cached() {
    for (index, step) in [(THREAD, 1 << 20), (THREAD_IN_GRID, 0)] {
        let memory = walk(index, step, |_| {}).global_memory;
        assert_eq!((memory.dram_bytes, memory.unknown_sharing_lines), (0.0, vec![]), "{index}");
    }
}

#[test]
fn each_byte_that_only_a_block_and_its_neighbour_touch_counts_once() {
    let indices = "S2R R0, SR_TID.X; / S2R R1, SR_CTAID.X; / S2R R7, SR_LANEID;";
    for (index, bytes) in [
        // All eight waves read the same words.
        ("IMAD R0, R1, 0x20, R7;", 16.0),
        // The next block starts halfway through this one.
        ("IMAD R0, R1, 0x80, R0;", 64.0),
        // Each lane has a row, and each wave a word of its sector, as in a transpose.
        ("SHF.R.U32.HI R0, RZ, 0x5, R0; / IMAD R0, R1, 0x8, R0; / IMAD R0, R7, c[0x0][0x168], R0;", 128.0),
        // Half of each sector is wasted.
        ("IMAD R0, R1, 0x100, R0; / IADD3 R0, R0, R0, RZ;", 256.0),
    ] {
        assert_eq!(walk(&format!("{indices} / {index}"), 1 << 24, |_| {}).global_memory.dram_bytes, bytes, "{index}");
    }
}

#[test]
fn a_loop_for_the_remainder_hides_no_address_behind_it() {
    let remainder = "M: / IADD3 R0, R0, c[0x0][0x168], RZ; / ISETP.LT.AND P0, PT, R0, c[0x0][0x16c], PT; / @P0 BRA M;";
    let memory = walk(&format!("{THREAD_IN_GRID} / {remainder}"), 1 << 20, |_| {}).global_memory;
    assert_eq!((memory.dram_bytes, memory.most_cache_lines), (128.0, Some(1)));
}

#[test]
fn blocks_that_an_argument_deals_out_over_tiles_may_share_their_data() {
    let row = "S2R R0, SR_TID.X; / S2R R1, SR_CTAID.X; / LOP3.LUT R1, R1, c[0x0][0x168], RZ, 0x30, !PT;";
    let memory = walk(&format!("{row} / IMAD R0, R1, 0x100, R0;"), 1 << 20, |_| {}).global_memory;
    assert_eq!((memory.dram_bytes, memory.unknown_sharing_lines.len()), (0.0, 1));
}

#[test]
fn a_loaded_address_hits_l2_and_is_listed() {
    let memory = walk("LDG.E R0, [R8.64];", 1 << 20, |_| {}).global_memory;
    assert_eq!((memory.dram_bytes, memory.unknown_sharing_lines, memory.most_cache_lines), (0.0, vec![5], None));
}

/// RRZE-HPC/gpu-benches measured these cycles for a warp's load on an A100, whose four SIMDs share the cache.
#[test]
fn a_scattered_load_costs_its_lines_and_banks() {
    for (stride, measured) in [(4, 4.0), (8, 8.0), (32, 32.0), (33, 8.8)] {
        let index = format!("{THREAD} / IMAD R0, R0, {stride:#x}, RZ;");
        assert_near(walk(&index, 0, |options| options.settings.memory = MemoryLevel::L1).cycles, 4.0 * measured, 0.03);
    }
}

#[test]
fn lanes_that_are_an_argument_apart_have_lines_of_their_own() {
    let memory = walk(&format!("{THREAD} / IMAD R0, R0, c[0x0][0x168], RZ;"), 1, |_| {}).global_memory;
    assert_eq!((memory.most_cache_lines, memory.scattered[0].stride_is_assumed), (Some(32), true));
    for stride in [
        "SHF.L.U32 R0, R0, c[0x0][0x168], RZ;",
        "MOV R1, c[0x0][0x168]; / LOP3.LUT R1, R1, 0x3f, RZ, 0xc0, !PT; / IMAD R0, R0, R1, RZ;",
    ] {
        assert_ne!(
            walk(&format!("{THREAD} / {stride}"), 1, |_| {}).global_memory.most_cache_lines,
            Some(1),
            "{stride}"
        );
    }
}

#[test]
fn coalescing_is_advised_at_the_price_of_the_dense_loop() {
    let code = |stride: u32| {
        format!(
            "{THREAD} / MOV R4, {stride:#x}; / IMAD.WIDE R2, R0, R4, c[0x0][0x160]; / L: / LDG.E R5, [R2.64]; / \
             FFMA R6, R5, R5, R6; / @P6 BRA L; / EXIT;"
        )
    };
    let scratch = Scratch::new();
    scratch.write("k.s", code(128).replace(" / ", "\n"));
    let advice = &scratch.run("analyze k.s --target sm_80 --advice --format json").json()["kernels"][0]["advice"][0];
    assert_eq!(advice["kind"], "coalesce");
    assert_near(advice["cycles"].as_f64().unwrap(), kernel("sm_80", &code(4)).hot_region.cycles, 0.04);
}

#[test]
fn scalar_loads_miss_their_cache_only_where_they_stream() {
    let with_step = |bytes: u32| {
        let body = format!("s_load_dwordx16 s[16:31], s[4:5], 0 / s_add_u32 s4, s4, {bytes} / s_waitcnt lgkmcnt(0)");
        hot("gfx906", &format!("{body} / v_fmac_f32 v0, s16, v2"), 1)
    };
    let (resting, streaming) = (with_step(0), with_step(64));
    assert_eq!([&resting, &streaming].map(|it| it.global_memory.traffic.bytes), [Some(0), Some(64)]);
    // Every load is a new line, and L2 takes 285 cycles.
    assert_near(streaming.cycles - resting.cycles, 285.0, 0.03);
}

#[test]
fn a_generic_load_through_a_shared_pointer_is_a_shared_load() {
    let with_upper_half = |source: &str| {
        let code = format!(
            "k: / s_mov_b64 s[0:1], {source} / v_lshlrev_b32 v0, 2, v0 / v_mov_b32 v1, s1 / L: / flat_load_dword v2, v[0:1] / \
             s_waitcnt 0 / v_fmac_f32 v3, v2, v2 / s_cbranch_scc1 L / s_endpgm"
        );
        let region = kernel("gfx906", &code).hot_region;
        (region.shared_memory.traffic.loads, region.global_memory.traffic.loads)
    };
    assert_eq!([with_upper_half("src_shared_base"), with_upper_half("s[4:5]")], [(1, 0), (0, 1)]);
}
