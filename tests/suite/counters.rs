//! Tests what counts on AMD's wait counters, and in what order. The rules are those of the ISA guides.

use warpwave::Code;

use crate::support::*;
use crate::waits::{alarms, findings};

#[test]
fn no_looser_wait_is_advised_while_a_flat_load_is_in_flight() {
    let uses = "s_waitcnt vmcnt(0) lgkmcnt(0) / v_mov_b32 v5, v2 / v_mov_b32 v5, v3 / s_endpgm";
    for target in ["gfx803", "gfx906", "gfx942"] {
        assert_eq!(findings(target, &format!("flat_load_dword v2, v[0:1] / flat_load_dword v3, v[0:1] / {uses}")), []);
    }
}

#[test]
fn a_flat_load_needs_both_counters_where_it_may_reach_lds() {
    let code = |before: &str, wait: &str| {
        format!(
            "{before} / flat_load_dword v2, v[0:1] / flat_load_dword v3, v[0:1] / s_waitcnt {wait} / v_mov_b32 v5, v2 / s_endpgm"
        )
    };
    let (shared, global) = ("s_mov_b64 s[0:1], src_shared_base", "s_mov_b64 s[0:1], 0 ; not src_shared_base");
    for (target, before, wait, is_enough) in [
        ("gfx906", shared, "vmcnt(0) lgkmcnt(0)", true),
        ("gfx906", shared, "vmcnt(1) lgkmcnt(1)", false),
        ("gfx906", shared, "vmcnt(1) lgkmcnt(0)", false),
        ("gfx906", shared, "vmcnt(0)", false),
        ("gfx906", "s_getreg_b32 s0, hwreg(HW_REG_SH_MEM_BASES, 16, 16)", "vmcnt(0)", false),
        ("gfx906", global, "lgkmcnt(0)", false),
        ("gfx803", global, "vmcnt(1)", true),
        ("gfx1030", shared, "vmcnt(1) lgkmcnt(1)", true),
        ("gfx1030", shared, "vmcnt(1)", false),
    ] {
        assert_eq!(alarms(target, &code(before, wait)).is_empty(), is_enough, "{target}: {before}, {wait}");
    }
    for before in [shared, global] {
        let message = kernel("gfx906", &code(before, "expcnt(0)")).diagnostics.remove(0).message;
        assert!(message.ends_with("wait for vmcnt(0) and lgkmcnt(0) first"), "{message}");
    }
}

#[test]
fn cache_operations_and_messages_count() {
    for (target, code) in [
        ("gfx942", "buffer_wbl2 sc1 / s_waitcnt vmcnt(0)"),
        ("gfx942", "global_load_dword v2, v[0:1], off / buffer_inv sc1 / s_waitcnt vmcnt(1) / v_mov_b32 v3, v2"),
        ("gfx906", "buffer_wbinvl1_vol / s_waitcnt vmcnt(0)"),
        ("gfx1030", "buffer_gl0_inv / s_waitcnt vmcnt(0)"),
        ("gfx1201", "global_load_b32 v2, v[0:1], off / global_inv / s_wait_loadcnt 1 / v_mov_b32 v3, v2"),
        ("gfx1201", "global_wb / global_wbinv / s_wait_storecnt 1"),
        ("gfx906", "s_sendmsg sendmsg(MSG_INTERRUPT) / s_waitcnt lgkmcnt(0)"),
        ("gfx906", "s_dcache_wb / s_waitcnt lgkmcnt(0)"),
        ("gfx1201", "s_dcache_inv / s_wait_kmcnt 0"),
        ("gfx1201", "image_get_lod v2, v6, s[0:7], s[8:11] dmask:0x1 / s_wait_samplecnt 0 / v_mov_b32 v3, v2"),
        ("gfx1100", "lds_param_load v2, attr0.x / v_interp_p10_f32 v3, v2, v0, v2 wait_exp:0"),
    ] {
        assert_eq!(findings(target, &format!("{code} / s_endpgm")), [], "{target}: {code}");
    }
    for (target, code) in [
        ("gfx942", "global_load_dword v2, v[0:1], off / buffer_inv sc1 / s_waitcnt vmcnt(2)"),
        ("gfx1201", "global_load_b32 v2, v[0:1], off / global_wb / s_wait_loadcnt 1"),
        ("gfx906", "ds_read_b32 v2, v0 / s_sendmsg sendmsg(MSG_INTERRUPT) / s_waitcnt lgkmcnt(1)"),
        ("gfx906", "ds_read_b32 v2, v0 / ds_read_b32 v4, v0 gds / s_waitcnt lgkmcnt(1)"),
        ("gfx1201", "s_nop 0 / image_get_lod v2, v6, s[0:7], s[8:11] dmask:0x1 / s_wait_loadcnt 0"),
        ("gfx1100", "s_nop 0 / lds_param_load v2, attr0.x / v_interp_p10_f32 v3, v4, v0, v4 wait_exp:7"),
    ] {
        assert_eq!(alarms(target, &format!("{code} / v_mov_b32 v3, v2 / s_endpgm")), [4], "{target}: {code}");
    }
}

#[test]
fn a_load_may_overwrite_another_only_where_they_land_in_order() {
    let (load, sample) = ("global_load_b32 v2, v[0:1], off", "image_sample v2, v6, s[0:7], s[8:11] dmask:0x1");
    for (target, first, expected) in
        [("gfx1100", load, 0), ("gfx1100", sample, 1), ("gfx1201", load, 1), ("gfx1201", sample, 1)]
    {
        assert_eq!(alarms(target, &format!("{first} / {load} / s_endpgm")).len(), expected, "{target}: {first}");
    }
}

#[test]
fn rdna4_takes_the_old_wait_for_all_counters() {
    let code = "global_load_b32 v2, v[0:1], off / s_waitcnt lgkmcnt(0) / v_mov_b32 v3, v2 / s_endpgm";
    assert_eq!((alarms("gfx1100", code), alarms("gfx1201", code)), (vec![3], Vec::<u32>::new()));
}

/// Each use needs one load more than the one before, so advice that names only the next would leave the last bare.
#[test]
fn following_advice_on_a_strict_wait_misses_no_wait() {
    let loads = numbered("ds_read_b32 v#, v0", 1..5).replace('\n', " / ");
    let uses = numbered("v_mov_b32 v9, v#", 1..5).replace('\n', " / ");
    let remarks =
        kernel("gfx906", &format!("{loads} / s_waitcnt lgkmcnt(0) / {uses} / s_endpgm")).wait_check.unwrap().remarks;
    assert!(remarks[0].message.ends_with("lgkmcnt(3) would do, with lgkmcnt(0) before line 7"), "{remarks:?}");
}

#[test]
fn no_looser_wait_is_advised_past_what_is_not_known() {
    for (before, after) in [
        ("s_swappc_b64 s[30:31], s[4:5]", "s_nop 0"),
        ("s_load_dword s4, s[0:1], 0", "s_nop 0"),
        ("flat_load_dword v7, v[4:5] / s_waitcnt vmcnt(0)", "s_nop 0"),
        ("s_nop 0", "v_movrels_b32 v8, v0"),
        ("s_nop 0", "s_memtime s[4:5]"),
    ] {
        let code = format!(
            "{before} / ds_read_b32 v1, v0 / ds_read_b32 v2, v0 / s_waitcnt lgkmcnt(0) / {after} / v_mov_b32 v3, v1 / s_endpgm"
        );
        assert!(findings("gfx906", &code).iter().all(|(code, _)| *code != Code::StrictWait), "{code}");
    }
}

#[test]
fn a_global_load_lands_after_a_flat_one_that_has_left_lds() {
    let (flat, global) = ("flat_load_dword v2, v[0:1]", "global_load_dword v2, v[0:1], off");
    let is_safe =
        |code: String| alarms("gfx942", &format!("s_mov_b64 s[0:1], src_shared_base / {code} / s_endpgm")).is_empty();
    assert!(is_safe(format!("{flat} / s_waitcnt lgkmcnt(0) / {global}")));
    assert!(!is_safe(format!("{flat} / {global}")));
    assert!(!is_safe(format!("{global} / {flat}")));
}

#[test]
fn no_looser_wait_is_advised_where_registers_are_indexed() {
    let code = "global_load_dword v4, v[0:1], off / global_load_dword v5, v[0:1], off / s_set_gpr_idx_on s4, gpr_idx(SRC0) / \
        s_waitcnt vmcnt(0) / v_mov_b32 v8, v4 / s_set_gpr_idx_off / v_mov_b32 v7, v5 / s_endpgm";
    assert_eq!(findings("gfx906", code), []);
}

#[test]
fn a_scoreboard_counts_down_in_order_only_within_one_queue() {
    let code = |first: &str| {
        format!(
            "--:-:3:-:2 {first} R4, [R2]; / --:-:3:-:2 LDS R5, [R8]; / --:-:-:-:d DEPBAR.LE SB2, 0x1; / --:-:-:-:6 MOV R6, R4; / --:-:-:-:5 EXIT;"
        )
    };
    assert!(alarms("sm_52", &code("LDS")).is_empty());
    assert!(!alarms("sm_52", &code("LDG.E")).is_empty());
}
