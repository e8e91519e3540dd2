//! The gate gives a verdict only where all plausible values of the open facts agree on it.

use crate::support::*;

/// Its speed goes with its waves.
fn waiting(shared_bytes: u32) -> String {
    let body = format!("global_load_dword v1, v[4:5], off\ns_waitcnt vmcnt(0)\n{}", products(16));
    whole_kernel("k", &body, &[&format!("group_segment_fixed_size {shared_bytes}"), "next_free_vgpr 64"])
}

/// The lines that a run offers for the policy.
fn offered(run: &Run) -> String {
    let lines = run.out.split("with the values that you launch with:\n").nth(1).unwrap().lines();
    lines.take_while(|line| !line.is_empty()).flat_map(|line| [&line[2..], "\n"]).collect()
}

#[test]
fn a_loss_at_some_block_sizes_is_settled_by_the_offered_line() {
    let scratch = Scratch::new();
    let check = |options: &str| scratch.run(&format!("check k.s --baseline base.json {options}"));
    scratch.write("k.s", waiting(8192));
    assert_eq!((check("--update-baseline").status, check("").status, check("--block-size 64").status), (0, 0, 0));
    // 64 KiB hold 4 blocks in place of 8. From 256 threads on, the registers allow no more than that anyway.
    scratch.write("k.s", waiting(16384));
    assert_eq!([64, 128, 256, 1024].map(|size| check(&format!("--block-size {size}")).status), [1, 1, 0, 0]);
    let run = check("");
    assert_says(&run, 2, &["but it passes", "block_size: "]);
    scratch.write("warpwave.yaml", offered(&run));
    assert_says(&check(""), 1, &["the same job takes"]);
}

#[test]
fn a_verdict_that_all_block_sizes_share_needs_none() {
    let scratch = Scratch::new();
    scratch.write("k.s", waiting(16384));
    // One to four waves fit.
    for (least, status) in [(1, 0), (2, 2), (5, 1)] {
        scratch.write("warpwave.yaml", format!("rules: [{{min_waves: {least}}}]"));
        assert_eq!(scratch.run("check k.s").status, status);
    }
    let bounded = |size| {
        format!(
            "{}.amdgpu_metadata\n- .max_flat_workgroup_size: {size}\n  .symbol: k.kd\n.end_amdgpu_metadata",
            waiting(16384)
        )
    };
    scratch.write("warpwave.yaml", "rules: [{min_waves: 2}]");
    assert_eq!([64, 256, 1024].map(|size| scratch.write("k.s", bounded(size)).run("check k.s").status), [1, 0, 2]);
}

#[test]
fn addresses_past_the_static_size_show_dynamic_shared_memory() {
    let scratch = Scratch::new();
    scratch.write("warpwave.yaml", "launch: [{block_size: 256}]\nrules: [{min_waves: 2}]");
    let check = |access: &str, options: &str| {
        let body = format!("{access}\ns_waitcnt lgkmcnt(0)\n{}", products(16));
        scratch.write("k.s", whole_kernel("k", &body, &["group_segment_fixed_size 1024", "next_free_vgpr 64"]));
        scratch.run(&format!("check k.s {options}"))
    };
    assert_says(&check("ds_read_b32 v1, v0", ""), 0, &[]);
    assert_says(&check("v_add_u32 v3, 0xfffff000, v0\nds_read_b32 v1, v3 offset:4096", ""), 0, &[]);
    for access in [
        "ds_read_b32 v1, v0 offset:1024",
        "v_add_u32 v3, 0x400, v0\nds_read_b32 v1, v3",
        "ds_read_b32 v1, v9 offset:1024",
    ] {
        assert_says(&check(access, ""), 2, &["shared_bytes: 64512"]);
        assert_says(&check(access, "--shared-bytes 1024"), 0, &[]);
    }
    assert_says(&check("ds_read_b32 v1, v0 offset:49152", ""), 1, &["waves per SIMD are 1"]);
    assert_says(&check("ds_read_b32 v1, v0 offset:49152", "--shared-bytes 16"), 2, &["needs 49156 bytes"]);
}

#[test]
fn the_default_device_decides_nothing() {
    // A product takes 32 cycles on a GeForce and 16 elsewhere, and the additions beside it take 24.
    let adds = numbered("--:-:-:-:2 IADD3 R#, R2, R3, RZ;", 64..76);
    let body = numbered(&format!("--:-:-:-:2 HMMA.16816.F32 R#, R4, R8, R#;\n{adds}"), (16..48).step_by(4));
    let scratch = Scratch::new();
    scratch.write("k.sass", looped("sm_86", &body));
    let check = |options: &str| scratch.run(&format!("check k.sass --target sm_86 --block-size 256 {options}"));
    let run = check("--min-fma-utilization 80");
    assert_says(&run, 2, &["with device a40", "with device rtx-30"]);
    assert_says(&check("--min-fma-utilization 50"), 0, &["rtx-3090"]);
    assert_says(&check("--min-fma-utilization 80 --device rtx-3090"), 0, &[]);
    scratch.write("own.yaml", "target: sm_86\nparent: sm_86\ndevice: rtx-3060");
    assert_says(&check("--min-fma-utilization 80 --model own.yaml"), 0, &["rtx-3060"]);
    scratch.write("warpwave.yaml", offered(&run));
    assert_says(&check("--min-fma-utilization 80"), 1, &["a40"]);
}

#[test]
fn both_wave_sizes_are_judged_where_the_listing_shows_neither() {
    // RDNA2 has registers for 8 waves of 32 lanes with 128 each, or for 4 of 64.
    let scratch = Scratch::new();
    scratch.write("k.s", looped("gfx1030", "v_fmac_f32 v127, v1, v2"));
    let check = |launch: &str| {
        let policy = format!("target: gfx1030\nlaunch: [{{block_size: 256{launch}}}]\nrules: [{{min_waves: 6}}]");
        scratch.write("warpwave.yaml", policy).run("check k.s")
    };
    assert_says(&check(""), 2, &["wave_size: 64"]);
    assert_eq!([", wave_size: 32", ", wave_size: 64"].map(|launch| check(launch).status), [0, 1]);
}

#[test]
fn counted_registers_are_not_taken_for_the_declared_ones() {
    // The compiler declares 123, and the code names 121.
    let whole = read("examples/sgemm.sm_86.sass");
    let scratch = Scratch::new();
    scratch.write("k.sass", &whole[whole.find("\tcode for").unwrap()..]);
    let check = |most: u32, options: &str| {
        scratch.write("warpwave.yaml", format!("rules: [{{kernel: sgemm_8x8, max_registers: {most}}}]"));
        scratch.run(&format!("check k.sass --kernel sgemm_8x8 {options}")).status
    };
    assert_eq!([120, 122, 128].map(|most| check(most, "")), [1, 2, 0]);
    assert_eq!([122, 123].map(|most| check(most, "--registers 123")), [1, 0]);
}

#[test]
fn a_gain_or_a_new_kernel_is_worth_recording() {
    let scratch = Scratch::new();
    let check = |options: &str| scratch.run(&format!("check k.s --baseline base.json {options}"));
    scratch.write("k.s", waiting(16384));
    assert_eq!(check("--update-baseline").status, 0);
    assert!(!check("").out.contains("worth updating"));
    scratch.write("k.s", waiting(8192));
    assert_says(&check(""), 0, &["base.json is worth updating", "k on gfx906", "--update-baseline"]);
}
