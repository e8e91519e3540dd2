//! `check` with launches, renamed kernels, and code outside the hot loop.

use crate::support::*;

const LAUNCH: &str = "--block-size 256 --device mi50 --grid 60000 --args ptr";
const ENTRY: &str = "{block_size: 256, grid: 60000, args: ptr}";

/// Each thread copies a word in a loop of 4 trips. `stride` is the log of the bytes between threads.
fn listing(name: &str, stride: u32, epilogue: &str) -> String {
    let code = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\" / .file 1 \"src/copy.hip\" / {name}: / .loc 1 3 0 / \
         s_load_dwordx2 s[4:5], s[0:1], 0 / v_lshl_add_u32 v0, s2, 10, v0 / v_lshlrev_b32 v0, {stride}, v0 / \
         s_mov_b32 s6, 4 / s_waitcnt lgkmcnt(0) / .L{name}: / .loc 1 7 0 / global_load_dword v1, v0, s[4:5] / \
         s_waitcnt vmcnt(0) / global_store_dword v0, v1, s[4:5] / v_add_u32 v0, {}, v0 / s_add_i32 s6, s6, -1 / \
         s_cmp_lg_u32 s6, 0 / s_cbranch_scc1 .L{name} / .loc 1 9 0 / {epilogue} / s_endpgm / .amdhsa_kernel {name} / \
         .amdhsa_user_sgpr_kernarg_segment_ptr 1 / .amdhsa_kernarg_size 8 / .amdhsa_group_segment_fixed_size 0 / \
         .amdhsa_next_free_vgpr 8 / .amdhsa_next_free_sgpr 16 / .end_amdhsa_kernel / ",
        256 << stride
    );
    code.replace(" / ", "\n")
}

fn with_baseline(options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("k.s", listing("k", 2, ""));
    assert_says(&scratch.run(&format!("check k.s --baseline b.json --update-baseline {options}")), 0, &[]);
    scratch
}

fn after(change: String, options: &str) -> Run {
    with_baseline(options).write("k.s", change).run(&format!("check k.s --baseline b.json {options}"))
}

#[test]
fn the_time_of_a_launch_decides() {
    let slow = "v_rcp_f64 v[2:3], v[4:5]\n".repeat(400);
    assert_says(&after(listing("k", 2, &slow), LAUNCH), 1, &["the time rose from", "hurt"]);
    assert_says(&after(listing("k", 4, ""), LAUNCH), 1, &["the traffic of DRAM rose", "copy.hip:7"]);
    assert_says(&after(listing("k", 2, "s_nop 0"), LAUNCH), 0, &["unchanged"]);
}

#[test]
fn a_launch_that_one_side_lacks_is_not_passed() {
    let changed = listing("k", 2, "s_nop 0");
    let run =
        with_baseline(LAUNCH).write("k.s", &changed).run("check k.s --baseline b.json --block-size 256 --device mi50");
    assert_says(&run, 2, &["the baseline has a launch"]);
    let scratch = with_baseline("--block-size 256 --device mi50");
    assert_says(&scratch.run(&format!("check k.s --baseline b.json {LAUNCH}")), 0, &[]);
    assert_says(
        &scratch.write("k.s", changed).run(&format!("check k.s --baseline b.json {LAUNCH}")),
        2,
        &["from the old code"],
    );
    assert_says(
        &scratch.run(&format!("check k.s --baseline b.json {}", LAUNCH.replace("ptr", "i64:0"))),
        2,
        &["cannot be timed"],
    );
}

#[test]
fn what_has_no_price_is_not_passed() {
    let unknown_loop = "global_load_dword v1, v0, s[4:5]\ns_waitcnt vmcnt(0)\nv_readfirstlane_b32 s7, v1\n\
        more:\ns_add_i32 s7, s7, -1\ns_cmp_lg_u32 s7, 0\ns_cbranch_scc1 more";
    assert_ne!(after(listing("k", 2, unknown_loop), LAUNCH).status, 0);
    for options in [LAUNCH, "--block-size 256 --device mi50"] {
        assert_says(&after(listing("k", 2, "s_sleep 100"), options), 2, &["a new `s_sleep`"]);
        assert_says(&after(listing("k", 2, "buffer_wbinvl1_vol"), options), 2, &["cannot be estimated"]);
    }
}

#[test]
fn each_size_in_a_policy_is_held_to_its_rules() {
    let check = |rule: &str| {
        let policy = format!("devices: [mi50]\nlaunch: [{{grid: 1, args: ptr}}, {ENTRY}]\nrules: [{rule}]");
        Scratch::new().write("k.s", listing("k", 2, "v_rcp_f32 v1, v2")).write("warpwave.yaml", policy).run("check k.s")
    };
    // The large one moves 492 MB at no more than 1,024 GB/s.
    assert_says(&check("{max_microseconds: 470}"), 1, &["grid 60000", "over the maximum of 470 µs"]);
    assert_says(&check("{max_microseconds: 2000}"), 0, &[]);
    assert_says(&check("{min_dram_utilization: 30}"), 1, &["grid 1 and", "of DRAM's bandwidth"]);
    assert_says(&check("{max_cache_lines: 4}"), 0, &[]);
    assert_says(&check("{max_cache_lines: 1}"), 1, &["cache lines"]);
    assert_says(&check("{opcodes: [{pattern: v_rcp, max: 0}]}"), 0, &[]);
    assert_says(&check("{opcodes: [{pattern: v_rcp, max: 0, whole_kernel: true}]}"), 1, &["in the kernel is 1"]);
    let scratch = Scratch::new();
    scratch.write("k.s", listing("k", 2, "")).write("warpwave.yaml", "rules: [{max_microseconds: 9}]");
    assert_says(&scratch.run("check k.s"), 2, &["needs a launch"]);
}

#[test]
fn a_renamed_kernel_is_paired_by_its_code() {
    assert_says(&after(listing("copy", 2, ""), LAUNCH), 0, &["copy on gfx906 is taken to be k", "unchanged"]);
    assert_says(&after(listing("copy", 4, ""), LAUNCH), 1, &["lost"]);
    let scratch = with_baseline(LAUNCH);
    scratch
        .write("k.s", listing("copy", 2, ""))
        .run(&format!("check k.s --baseline b.json --update-baseline {LAUNCH}"));
    assert_eq!(read(scratch.path("b.json")).matches("\"name\"").count(), 1);
}

#[test]
fn findings_point_at_the_source_and_waived_ones_open_no_alert() {
    let run = after(listing("k", 4, ""), &format!("{LAUNCH} --format sarif"));
    let result = &run.json()["runs"][0]["results"][0];
    let file = |place: &str| result[place][0]["physicalLocation"]["artifactLocation"]["uri"].clone();
    assert_eq!([file("locations"), file("relatedLocations")], ["src/copy.hip", "k.s"]);
    assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string());
    let scratch = with_baseline(LAUNCH);
    scratch
        .write("k.s", listing("k", 4, ""))
        .write("warpwave.yaml", "waivers: [{kernel: k, check: baseline, reason: meant}]");
    let run = scratch.run(&format!("check k.s --baseline b.json {LAUNCH} --format sarif"));
    assert_eq!((run.status, run.json()["runs"][0]["results"].as_array().unwrap().len()), (0, 0));
}

#[test]
fn kernels_of_one_name_are_different_test_cases() {
    let scratch = Scratch::new();
    let run = scratch
        .write("a.s", listing("k", 2, ""))
        .write("b.s", listing("k", 4, ""))
        .run("check a.s b.s --min-fma-utilization 1 --format junit");
    assert!(run.out.contains("name=\"k\"") && run.out.contains("name=\"k #2\""), "{}", run.out);
}
