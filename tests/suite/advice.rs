//! What is advised, and where it is shown. `oracles` follows the advice with a compiler.

use warpwave::findings::{Advice, AdviceKind};

use crate::support::*;

fn advice(target: &str, body: &str, waves: Option<u32>) -> Vec<Advice> {
    let code = looped(target, body);
    kernel_with(target, &code, |options| (options.settings.advice, options.settings.waves) = (true, waves))
        .advice
        .unwrap()
}

fn singles() -> String {
    numbered("v_fmac_f32 v#, v100, v101", 0..64)
}

#[test]
fn single_fmas_are_told_to_pair_unless_they_form_a_chain() {
    let [pair] = &advice("gfx942", &singles(), None)[..] else { panic!() };
    assert_eq!(
        (pair.kind, pair.describe().as_str()),
        (AdviceKind::PairFmas, "pair or pack the 64 v_fmac that issue singly (lines 3-66)")
    );
    assert_near(pair.fma_utilization.unwrap(), 1.0, 0.01);
    assert_eq!(advice("gfx942", &"v_fmac_f32 v0, v1, v2\n".repeat(64), None), []);
}

#[test]
fn a_loop_at_its_peak_gets_no_filler() {
    assert_eq!(advice("gfx906", &singles(), None), []);
    let run = Scratch::new().write("k.s", looped("gfx906", &singles())).run("analyze k.s --target gfx906");
    assert!(run.out.contains("near its peak"), "{}", run.out);
}

#[test]
fn a_bare_latency_can_be_covered_or_hidden_by_more_waves() {
    let body = format!("global_load_dword v100, v[130:131], off\ns_waitcnt vmcnt(0)\n{}", singles());
    let found: Vec<_> = advice("gfx906", &body, None).into_iter().map(|it| (it.kind, it.lines, it.cycles)).collect();
    // A lone wave issues 67 instructions and takes a branch. Two waves each have 256 cycles of FMAs to hide behind.
    assert!(found.contains(&(AdviceKind::CoverWaits, vec![3], 67.0 * 4.0 + 16.0)), "{found:?}");
    assert!(found.iter().any(|it| it.0 == AdviceKind::FewerRegisters && it.2 < 300.0), "{found:?}");
    let chase = body.replace("v100, v[130:131]", "v130, v[130:131]");
    assert!(advice("gfx906", &chase, None).iter().all(|it| it.kind != AdviceKind::CoverWaits));
}

/// A compiler allocates as many registers as the waves that shared memory allows can have.
#[test]
fn padded_registers_do_not_hide_the_gain_from_less_shared_memory() {
    let header =
        ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 257\n.amdhsa_group_segment_fixed_size 33792\n.end_amdhsa_kernel\n";
    let code = looped("gfx942", "ds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)\nv_fmac_f32 v3, v2, v2") + header;
    let found = kernel_with("gfx942", &code, |it| (it.settings.advice, it.settings.block_size) = (true, block(256)));
    // Two blocks of 32 KiB fit in a CU, each with a wave on every SIMD.
    assert_eq!(found.occupancy.gain.map(|it| (it.amount, it.waves_per_simd)), Some((32768, 2.0)));
    assert!(found.advice.unwrap().iter().any(|it| it.kind == AdviceKind::LessSharedMemory));
}

#[test]
fn spills_are_priced() {
    let body = format!(
        "scratch_load_dword v100, off, s32\ns_waitcnt vmcnt(0)\n{}\nscratch_store_dword off, v0, s32",
        singles()
    );
    let best = &advice("gfx906", &body, Some(1))[0];
    assert_eq!((best.kind, &best.lines[..], best.cycles), (AdviceKind::RemoveSpills, &[3, 69][..], 66.0 * 4.0 + 16.0));
}

#[test]
fn advice_is_worked_out_only_where_it_is_shown() {
    let scratch = Scratch::new();
    scratch.write("k.s", looped("gfx942", &singles()));
    let run = |command: &str| scratch.run(&format!("{command} k.s --target gfx942"));
    for command in
        ["analyze", "annotate", "report -o -", "check --min-fma-utilization 80", "analyze --format json --advice"]
    {
        assert!(run(command).out.contains("pair or pack the 64"), "{command}");
    }
    assert!(run("analyze --format json").json()["kernels"][0]["advice"].is_null());
}

#[test]
fn a_policy_gates_on_conflicts_and_waits() {
    let scratch = Scratch::new();
    let code = |shift, wait| {
        format!(
            "k:\nv_lshlrev_b32 v1, {shift}, v0\nL:\nds_read_b32 v2, v1\n{wait}\nv_fmac_f32 v3, v2, v2\ns_cbranch_scc1 L\ns_endpgm"
        )
    };
    scratch.write("warpwave.yaml", "rules: [{max_shared_conflict: 1, max_missing_waits: 0}]");
    for (shift, wait, status, message) in [
        (2, "s_waitcnt lgkmcnt(0)", 0, "Passed"),
        (4, "s_waitcnt lgkmcnt(0)", 1, "4-way bank conflict"),
        (
            2,
            "s_nop 0",
            1,
            "k.s:6: v2 is read while the ds_read_b32 at line 4 may still write it; wait for lgkmcnt(0) first",
        ),
    ] {
        let run = scratch.write("k.s", code(shift, wait)).run("check k.s --target gfx906");
        assert!(run.status == status && run.out.contains(message), "{}", run.out);
    }
    let bare = scratch.write("k.s", looped("sm_86", "FFMA R0, R1, R2, R0;")).run("check k.s --target sm_86");
    assert!(bare.status == 2 && bare.out.contains("not all waits could be checked"), "{}", bare.out);
}
