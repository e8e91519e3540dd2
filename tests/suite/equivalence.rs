//! Whether an edit changes a kernel's results, for edits whose answer follows from reasoning.

use warpwave::findings::{Difference, DifferenceKind, DifferenceKind::*};

use crate::support::*;

pub fn difference(target: &str, texts: [&str; 2]) -> Option<Difference> {
    let machine = machine(target);
    let kernels = texts.map(|text| decode(text, target).remove(0));
    warpwave_analysis::difference(kernels.each_ref().map(|it| (it, &machine.model, &it.diagnostics[..])))
}

/// Each edit replaces all of one text by another.
#[track_caller]
fn assert_verdicts(target: &str, code: &str, edits: &[(&str, &str, Option<DifferenceKind>)]) {
    let code = code.replace(" / ", "\n");
    for &(old, new, expected) in edits {
        let edited = code.replace(&old.replace(" / ", "\n"), &new.replace(" / ", "\n"));
        assert_ne!(edited, code, "{old}");
        let found = difference(target, [&code, &edited]);
        assert_eq!(found.as_ref().map(|it| it.kind), expected, "{old} -> {new}: {found:?}");
    }
}

const AMD: &str = "k: / v_mov_b32 v16, 0 / v_mov_b32 v17, 0 / L: / ds_write_b32 v0, v3 / s_waitcnt lgkmcnt(0) / s_barrier / \
    ds_read_b32 v4, v5 offset:8 / s_waitcnt lgkmcnt(0) / v_fmac_f32 v16, v1, v4 / v_fmac_f32 v17, v2, v4 / v_fmac_f32 v16, v2, v4 / \
    s_add_i32 s0, s0, -1 / s_cmp_lg_u32 s0, 0 / s_cbranch_scc1 L / global_store_dword v[6:7], v16, off / \
    global_store_dword v[6:7], v17, off offset:4 / s_endpgm";

#[test]
fn names_order_and_spelling_change_nothing() {
    assert_verdicts(
        "gfx906",
        AMD,
        &[
            ("v4", "v9", None),
            ("v16", "v30", None),
            ("v1, v4", "v4, v1", None),
            ("v_fmac_f32 v17, v2, v4", "v_fma_f32 v17, v4, v2, v17", None),
            (
                "v_fmac_f32 v16, v1, v4 / v_fmac_f32 v17, v2, v4",
                "v_fmac_f32 v17, v2, v4 / v_fmac_f32 v16, v1, v4",
                None,
            ),
            ("v_fmac_f32 v17, v2, v4", "v_mov_b32 v9, v2 / s_nop 3 / s_waitcnt 0 / v_fmac_f32 v17, v9, v4", None),
        ],
    );
}

#[test]
fn each_kind_of_difference_is_named() {
    let sum = "v_fmac_f32 v16, v1, v4 / v_fmac_f32 v17, v2, v4 / v_fmac_f32 v16, v2, v4";
    assert_verdicts(
        "gfx906",
        AMD,
        &[
            ("v17, v2, v4", "v17, v1, v4", Some(Value)),
            ("v_fmac_f32 v17, v2, v4", "v_fma_f32 v17, -v2, v4, v17", Some(Value)),
            ("v_fmac_f32 v17", "v_mac_f32 v17", Some(Value)),
            ("offset:8", "offset:12", Some(Value)),
            ("v17, 0", "v17, 1.0", Some(Value)),
            ("s0, -1", "s0, -2", Some(Value)),
            ("global_store_dword v[6:7], v16, off / ", "", Some(Value)),
            (sum, "v_fmac_f32 v16, v2, v4 / v_fmac_f32 v17, v2, v4 / v_fmac_f32 v16, v1, v4", Some(Rounding)),
            ("s_barrier / ds_read_b32 v4, v5 offset:8", "ds_read_b32 v4, v5 offset:8 / s_barrier", Some(Order)),
            ("offset:8 / s_waitcnt lgkmcnt(0)", "offset:8", Some(Hazard)),
            ("s_waitcnt lgkmcnt(0) / s_barrier", "s_barrier", Some(Hazard)),
            ("s_add_i32 s0, s0, -1", "s_sub_i32 s0, s0, 1", Some(Unproven)),
            ("s_barrier", "s_barrier / v_unheard_of v9, v9", Some(Unproven)),
            ("s_barrier", "s_barrier / s_cbranch_vccz L", Some(Unproven)),
        ],
    );
}

#[test]
fn the_first_value_that_differs_has_its_lines() {
    let code = AMD.replace(" / ", "\n");
    let found = difference("gfx906", [&code, &format!("\n{}", code.replace("v17, v2, v4", "v17, v1, v4"))]).unwrap();
    assert_eq!((found.old_line, found.new_line), (Some(11), Some(12)), "{found:?}");
}

#[test]
fn a_difference_that_takes_several_trips_to_show_is_found() {
    let code = "k: / v_mov_b32 v1, 0 / v_mov_b32 v2, 0 / v_mov_b32 v3, 0 / L: / global_store_dword v[6:7], v1, off / v_mov_b32 v1, v2 / \
        v_mov_b32 v2, v3 / v_add_u32 v3, 1, v3 / s_cbranch_scc1 L / s_endpgm";
    assert_verdicts("gfx906", code, &[("1, v3", "2, v3", Some(Value)), ("v2", "v9", None)]);
}

#[test]
fn lanes_that_are_switched_off_keep_their_values() {
    let code = "k: / v_mov_b32 v1, 1 / s_and_saveexec_b64 s[0:1], vcc / v_mov_b32 v1, 2 / s_or_b64 exec, exec, s[0:1] / \
        global_store_dword v[6:7], v1, off / s_endpgm";
    assert_verdicts(
        "gfx906",
        code,
        &[
            (
                "v_mov_b32 v1, 2 / s_or_b64 exec, exec, s[0:1]",
                "s_or_b64 exec, exec, s[0:1] / v_mov_b32 v1, 2",
                Some(Unproven),
            ),
            ("v1, 1", "v1, 3", Some(Unproven)),
            ("v1", "v9", None),
        ],
    );
}

#[test]
fn accesses_that_may_meet_keep_their_order() {
    let code = "k: / ds_write_b32 v0, v1 / ds_read_b32 v2, v0 offset:4 / s_waitcnt 0 / ds_write_b32 v3, v2 / ds_write_b32 v3, v1 offset:4 / s_endpgm";
    assert_verdicts(
        "gfx906",
        code,
        &[
            (
                "ds_write_b32 v0, v1 / ds_read_b32 v2, v0 offset:4",
                "ds_read_b32 v2, v0 offset:4 / ds_write_b32 v0, v1",
                Some(Unproven),
            ),
            ("v3, v2 / ds_write_b32 v3, v1 offset:4", "v3, v1 offset:4 / ds_write_b32 v3, v2", Some(Unproven)),
        ],
    );
}

#[test]
fn what_the_hazard_checks_do_not_know_is_not_trusted() {
    let code = "k: / v_readfirstlane_b32 s4, v1 / s_nop 4 / global_load_dword v2, v0, s[4:5] / global_store_dword v[8:9], v1, off / \
        s_waitcnt vmcnt(0) / s_barrier / global_load_lds_dword v[6:7], off / s_waitcnt vmcnt(0) / ds_read_b32 v3, v0 / s_waitcnt 0 / \
        ds_write_b32 v3, v2 / s_endpgm";
    assert_verdicts(
        "gfx942",
        code,
        &[
            ("s_nop 4", "s_nop 1", Some(Unproven)),
            ("s_nop 4", "s_nop 7", None),
            ("s_waitcnt vmcnt(0) / s_barrier", "s_waitcnt vmcnt(1) / s_barrier", Some(Unproven)),
            ("s_waitcnt vmcnt(0) / ds_read", "ds_read", Some(Unproven)),
        ],
    );
}

#[test]
fn waits_that_order_memory_must_stay() {
    for (first, wait, second) in [
        ("global_store_dword v[0:1], v2, off", "s_waitcnt vmcnt(0)", "global_store_dword v[4:5], v3, off"),
        ("global_store_dword v[0:1], v2, off", "s_waitcnt vmcnt(0)", "ds_write_b32 v4, v3"),
        ("ds_write_b32 v4, v3", "s_waitcnt lgkmcnt(0)", "global_store_dword v[0:1], v2, off"),
        (
            "ds_read_b32 v3, v4",
            "s_waitcnt lgkmcnt(0)",
            "global_load_dword v2, v[0:1], off / s_waitcnt 0 / v_cmp_eq_u32 vcc, 1, v3",
        ),
    ] {
        assert_verdicts(
            "gfx906",
            &format!("k: / {first} / {wait} / {second} / s_endpgm"),
            &[(wait, "s_nop 0", Some(Unproven))],
        );
    }
}

#[test]
fn what_the_operands_do_not_show_counts_too() {
    for (target, code, old, new) in [
        (
            "gfx942",
            "v_cvt_pk_fp8_f32 v1, v2, v3 / s_nop 7 / v_cvt_pk_fp8_f32 v1, v4, v5 op_sel:[0,0,1]",
            "v2, v3",
            "v2, v6",
        ),
        ("gfx906", "v_mov_b32 v1, v3 / v_mov_b32_sdwa v1, v2 dst_sel:BYTE_0", "v1, v3", "v1, v4"),
        ("gfx906", "s_mov_b32 m0, 4 / s_nop 7 / ds_append v1 / s_waitcnt 0", "m0, 4", "m0, 8"),
        ("gfx906", "v_mov_b32 v5, 1.0 / v_pk_fma_f16 v1, v5, v2, v3", "v1, v5", "v1, 1.0"),
        ("gfx906", "s_getpc_b64 s[0:1] / s_add_u32 s0, s0, A@rel32@lo+4 / v_mov_b32 v1, s0", "A@", "a@"),
        (
            "gfx906",
            "s_getpc_b64 s[0:1] / s_add_u32 s0, s0, A@rel32@lo+4 / v_mov_b32 v1, s0",
            "s_add",
            "s_nop 0 / s_add",
        ),
    ] {
        let whole = |code: &str| {
            format!("k: / {code} / s_nop 7 / global_store_dword v[8:9], v1, off / s_endpgm").replace(" / ", "\n")
        };
        assert!(difference(target, [&whole(code), &whole(&code.replace(old, new))]).is_some(), "{code}");
    }
}

#[test]
fn a_dual_pair_is_its_two_halves() {
    let code = "k: / v_fmac_f32 v16, v1, v4 / v_mov_b32 v17, v2 / global_store_b64 v[6:7], v[16:17], off / s_endpgm";
    let singles = "v_fmac_f32 v16, v1, v4 / v_mov_b32 v17, v2";
    assert_verdicts(
        "gfx1100",
        code,
        &[
            (singles, "v_dual_fmac_f32 v16, v4, v1 :: v_dual_mov_b32 v17, v2", None),
            (singles, "v_dual_fmac_f32 v16, v4, v1 :: v_dual_mov_b32 v17, v3", Some(Value)),
        ],
    );
}

#[test]
fn control_codes_and_guards_count() {
    let code = "L: / --:-:1:-:2 LDS R4, [R8+0x10]; / 01:-:-:-:6 FFMA R0, R4.reuse, R5, R0; / --:-:-:-:6 @P1 FFMA R0, R4, R6, R0; / \
        --:-:-:-:5 @P0 BRA L; / --:-:-:-:1 STG [R10], R0; / --:-:-:-:5 EXIT;";
    assert_verdicts(
        "sm_50",
        code,
        &[
            (".reuse", "", None),
            ("R4, R6", "R6, R4", None),
            ("R4, R6", "-R6, -R4", None),
            ("--:-:1:-:2 LDS R4, [R8+0x10]; / 01:", "--:-:2:Y:9 LDS R4, [R8+0x10]; / 02:", None),
            ("@P1", "@!P1", Some(Value)),
            ("FFMA R0, R4.", "FFMA.FTZ R0, R4.", Some(Value)),
            ("01:-:-:-:6", "--:-:-:-:6", Some(Hazard)),
            ("01:-:-:-:6", "01:-:-:-:5", Some(Hazard)),
            ("1:-:2 LDS", "1:-:1 LDS", Some(Unproven)),
        ],
    );
}

#[test]
fn diff_gives_the_verdict_and_minds_the_header() {
    let (scratch, old) = (Scratch::new(), read(corpus("sgemm.gfx906.s")));
    let verdicts = |new: &str| {
        let run =
            scratch.write("old.s", &old).write("new.s", new).run("diff old.s new.s --kernel sgemm_naive --format json");
        run.json()["kernels"][0]["equivalent"].as_bool()
    };
    assert_eq!(verdicts(&old.replace("s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)")), Some(true));
    assert_eq!(verdicts(&old.replace("float_denorm_mode_32 3", "float_denorm_mode_32 0")), None);
    assert_says(
        &scratch.run("diff old.s new.s"),
        0,
        &["Not shown to be equivalent: the headers set different float modes"],
    );
    assert_eq!(verdicts(&old.replace("s_waitcnt vmcnt(0)", "s_nop 0")), Some(false));
}

#[test]
fn a_branch_is_the_same_by_its_label_and_by_its_address() {
    let [dump, labelled] = ["cuobjdump", "nvdisasm"].map(|dialect| corpus(&format!("sgemm.sm_86.{dialect}.txt")));
    let run = run_in(root(), &format!("diff {} {} --format json", dump.display(), labelled.display()));
    let verdicts =
        Vec::from_iter(run.json()["kernels"].as_array().unwrap().iter().map(|it| it["equivalent"].as_bool()));
    assert_eq!(verdicts, [Some(true); 3]);
}
