//! `check` against a baseline with no launch, which compares all of a kernel.

use crate::support::*;

const OPTIONS: &str = "--block-size 256 --device mi50 --baseline b.json";
const SLOW: &str = "v_rcp_f64 v[10:11], v[12:13]";

/// s4 and s5 point to a buffer, s6 and s7 are arguments, and v0 is the thread's byte in the buffer.
fn listing(code: &str) -> String {
    let code = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\" / .file 1 \"src/k.hip\" / k: / .loc 1 3 0 / \
         s_load_dwordx4 s[4:7], s[0:1], 0 / v_lshl_add_u32 v0, s2, 8, v0 / v_lshlrev_b32 v0, 2, v0 / \
         s_waitcnt lgkmcnt(0) / {code} / s_endpgm / .amdhsa_kernel k / .amdhsa_user_sgpr_kernarg_segment_ptr 1 / \
         .amdhsa_kernarg_size 16 / .amdhsa_group_segment_fixed_size 0 / .amdhsa_next_free_vgpr 32 / \
         .amdhsa_next_free_sgpr 24 / .end_amdhsa_kernel / "
    );
    code.replace(" / ", "\n")
}

/// A loop that counts to the register `end`.
fn up_to(end: &str, name: &str, step: u32, body: &str) -> String {
    format!(
        "s_mov_b32 s8, 0 / {name}: / {body} / s_add_i32 s8, s8, {step} / s_cmp_lt_i32 s8, {end} / s_cbranch_scc1 {name}"
    )
}

fn times(count: usize, line: &str) -> String {
    vec![line; count].join(" / ")
}

fn change(old: &str, new: &str) -> Run {
    let scratch = Scratch::new();
    assert_says(&scratch.write("k.s", listing(old)).run(&format!("check k.s {OPTIONS} --update-baseline")), 0, &[]);
    scratch.write("k.s", listing(new)).run(&format!("check k.s {OPTIONS}"))
}

#[test]
fn unrolling_goes_by_the_step_and_more_fmas_are_no_gain() {
    let loaded = "s_load_dword s9, s[4:5], 0 / s_waitcnt lgkmcnt(0)";
    for end in ["s6", "s9"] {
        let with = |step, body: String| format!("{loaded} / {}", up_to(end, "L", step, &body));
        let adds = |count| times(count, "v_add_u32 v1, v2, v3");
        assert_says(&change(&with(1, adds(16)), &with(4, adds(64))), 0, &[]);
        assert_says(&change(&with(1, adds(16)), &with(2, adds(64))), 1, &["the same job takes", "`v_add_u32`"]);
        let run = change(&with(1, products(16)), &with(1, products(48)));
        assert_says(&run, 1, &["~3.0 times as long", "multiply-adds", "~3.0x"]);
        assert_says(&change(&with(1, products(48)), &with(1, products(16))), 0, &["1 helped"]);
    }
}

#[test]
fn slow_code_is_found_in_any_loop_and_blamed_at_its_source() {
    let with = |second: &str| format!("{} / {}", up_to("s6", "L", 1, &products(16)), up_to("s6", "M", 1, second));
    let run = change(&with("v_mov_b32 v1, v2"), &with(&format!("v_mov_b32 v1, v2 / .loc 1 9 0 / {SLOW} / .loc 1 3 0")));
    let first_line = run.out.lines().find(|line| line.contains("failed:")).unwrap();
    assert!(
        run.status == 1 && ["longer", "other work", "`v_rcp_f64` (k.hip:9)"].iter().all(|it| first_line.contains(it)),
        "{}",
        run.out
    );
}

#[test]
fn what_depends_on_the_size_or_the_arguments_is_not_passed() {
    let hot = up_to("s6", "L", 1, &products(16));
    assert_says(&change(&hot, &format!("{hot} / {}", times(100, SLOW))), 2, &["a small job takes", "v_rcp_f64"]);
    assert_says(&change(&hot, &format!("{hot} / {SLOW}")), 0, &[]);
    let flagged =
        |body: &str| format!("{hot} / s_cmp_lg_u32 s7, 1 / s_cbranch_scc1 end / {} / end:", up_to("s6", "M", 1, body));
    assert_says(&change(&flagged("s_nop 0"), &flagged(&times(16, SLOW))), 2, &["a job with other arguments"]);
    let open =
        format!("s_load_dword s9, s[4:5], 0 / s_waitcnt lgkmcnt(0) / {} / {hot}", up_to("s9", "M", 1, "s_nop 0"));
    assert_says(&change(&hot, &open), 2, &["could not be worked out (1) do not match the baseline's (0)"]);
}

#[test]
fn a_loop_with_no_counter_is_unrolled_only_if_all_its_work_says_so() {
    let copy = "global_load_dword v3, v0, s[4:5] / s_waitcnt vmcnt(0) / global_store_dword v0, v3, s[4:5]";
    let with = |body: String| format!("L: / {body} / s_cbranch_vccnz L");
    assert_says(&change(&with(times(1, copy)), &with(times(2, copy))), 0, &[]);
    assert_says(&change(&with(products(16)), &with(products(32))), 2, &["as many trips as before"]);
}

#[test]
fn a_wave_may_take_a_larger_share_of_the_job() {
    let with = |words: usize, fmas: u32| {
        let (shift, store) = if words == 1 { (0, "dword v0, v16") } else { (2, "dwordx4 v0, v[16:19]") };
        format!("v_lshlrev_b32 v0, {shift}, v0 / {} / global_store_{store}, s[4:5]", products(fmas))
    };
    assert_says(&change(&with(1, 64), &with(4, 256)), 0, &[]);
    assert_says(&change(&with(1, 64), &with(4, 64)), 2, &["4.00 times the bytes"]);
    assert_says(&change(&with(1, 64), &with(1, 256)), 1, &[]);
}

#[test]
fn a_new_scattered_access_is_not_passed_for_hiding_behind_other_work() {
    let with = |shift, work| {
        format!(
            "v_lshlrev_b32 v0, {shift}, v0 / {} / global_store_dword v0, v16, s[4:5]",
            up_to("s6", "L", 1, &products(work))
        )
    };
    for work in [16, 32] {
        assert_says(&change(&with(0, work), &with(5, 16)), 2, &["scattered accesses (k.hip:3) now touch 100%"]);
    }
}

#[test]
fn what_has_no_price_with_no_launch_is_not_passed() {
    let store = "global_store_dword v0, v1, s[4:5]";
    let atomic = "v_mov_b32 v2, 0 / global_atomic_add v2, v1, s[4:5]";
    assert_says(&change(store, atomic), 2, &["atomics on global memory take 64 turns, up from 0"]);
    let at_loaded =
        |access: &str| format!("global_load_dword v2, v0, s[4:5] / s_waitcnt vmcnt(0) / {access} v2, v1, s[4:5]");
    assert_ne!(change(&at_loaded("global_store_dword"), &at_loaded("global_atomic_add")).status, 0);

    let with = |barrier: &str| {
        format!(
            "global_load_dword v3, v0, s[4:5] / ds_write_b32 v0, v1 / s_waitcnt vmcnt(0) lgkmcnt(0) / {barrier} / \
             ds_read_b32 v1, v3 / s_waitcnt lgkmcnt(0) / {store}"
        )
    };
    assert_says(&change(&with("s_barrier"), &with("s_nop 0")), 2, &["barriers fell from 1 to 0"]);
}
