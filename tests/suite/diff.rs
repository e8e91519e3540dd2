//! Tests `diff` on listings, folders and patches.

use serde_json::{Value, json};

use crate::support::*;

fn changes(run: &Run) -> [u64; 3] {
    ["added", "removed", "rescheduled"].map(|key| run.json()["instructions"][key].as_u64().unwrap())
}

fn between(target: &str, old: &str, new: &str, options: &str) -> Run {
    let [old, new] = [old, new].map(|body| looped(target, body).replace(" / ", "\n"));
    Scratch::new()
        .write("old", old)
        .write("new", new)
        .run(&format!("diff old new --target {target} --format json {options}"))
}

#[test]
fn dialects_of_one_binary_do_not_differ() {
    let mut pairs = vec![("opcodes/sm_52.cuobjdump.txt".to_owned(), "opcodes/sm_52.nvdisasm.txt".to_owned(), "sm_52")];
    for target in ["sm_52", "sm_90", "sm_120", "gfx906", "gfx942", "gfx1100", "gfx1201"] {
        let [old, new] =
            if target.starts_with("sm_") { ["cuobjdump.txt", "nvdisasm.txt"] } else { ["s", "objdump.txt"] };
        pairs.extend(["sgemm", "probes"].map(|stem| {
            (format!("listings/{stem}.{target}.{old}"), format!("listings/{stem}.{target}.{new}"), target)
        }));
    }
    for (old, new, target) in pairs {
        assert_eq!(
            changes(&run_in(
                &root().join("tests/corpus"),
                &format!("diff {old} {new} --target {target} --format json")
            )),
            [0; 3],
            "{old}"
        );
    }
}

#[test]
fn spelling_is_no_change_but_a_constant_or_a_stall_is() {
    assert_eq!(
        changes(&between(
            "gfx906",
            "v_add_u32_e32 v[1:1], 16, v2 / s_waitcnt vmcnt(0)",
            "V_ADD_U32 v1,0x10,v2 / s_waitcnt 0xf70",
            ""
        )),
        [0, 0, 0]
    );
    assert_eq!(changes(&between("sm_86", "FMUL R0, R0, 2;", "FMUL R0, R0, 5;", "")), [1, 1, 0]);
    assert_eq!(changes(&between("gfx906", "v_mul_f32 v0, 0.5, v0", "v_mul_f32 v0, -0.5, v0", "")), [1, 1, 0]);
    assert_eq!(changes(&between("sm_52", "--:-:-:-:1 FMUL R0, R0, 2;", "--:-:-:-:6 FMUL R0, R0, 2;", "")), [0, 0, 1]);
}

#[test]
fn a_branch_to_another_place_is_a_change_but_a_moved_address_is_not() {
    let code = |target| format!("s_cbranch_vccz {target} / v_mov_b32 v0, 1 / A: / v_mov_b32 v0, 2 / B:");
    assert_eq!(changes(&between("gfx906", &code("A"), &code("B"), "")), [1, 1, 0]);
    let address = |low, high| format!("s_getpc_b64 s[4:5] / s_add_u32 s4, s4, {low} / s_addc_u32 s5, s5, {high}");
    assert_eq!(
        changes(&between("gfx906", &address("t@rel32@lo+4", "t@rel32@hi+12"), &address("0x252c", "0"), "")),
        [0, 0, 0]
    );
    let call = |at: u32| {
        format!(
            "/*{:x}*/ MOV R8, {:#x}; / /*{:x}*/ CALL.REL.NOINC `(far); / /*{:x}*/ NOP;",
            at,
            at + 32,
            at + 16,
            at + 32
        )
    };
    assert_eq!(changes(&between("sm_86", &call(0x100), &call(0x200), "")), [0, 0, 0]);
}

#[test]
fn a_wait_that_swaps_with_its_neighbour_has_moved() {
    let orders = ["s_waitcnt vmcnt(0) / v_mov_b32 v0, v1", "v_mov_b32 v0, v1 / s_waitcnt vmcnt(0)"];
    for [old, new] in [orders, [orders[1], orders[0]]] {
        assert_eq!(between("gfx906", old, new, "").json()["kernels"][0]["movements"][0]["text"], "s_waitcnt vmcnt(0)");
    }
}

#[test]
fn only_pure_renaming_is_ignored() {
    let code = |[a, b, used]: [u32; 3]| format!("v_mov_b32 v{a}, 1 / v_mov_b32 v{b}, 2 / v_exp_f32 v9, v{used}");
    assert_eq!(changes(&between("gfx906", &code([0, 1, 0]), &code([4, 5, 4]), "")), [3, 3, 0]);
    assert_eq!(changes(&between("gfx906", &code([0, 1, 0]), &code([4, 5, 4]), "--ignore-registers")), [0, 0, 0]);
    assert_eq!(changes(&between("gfx906", &code([0, 1, 0]), &code([4, 5, 5]), "--ignore-registers")), [1, 1, 0]);
}

#[test]
fn a_moved_wait_is_named_with_both_lines() {
    let fmas = numbered("v_fmac_f32 v#, v1, v2", 8..12);
    let load = "global_load_dword v3, v[4:5], off";
    let run = between(
        "gfx906",
        &format!("{load} / {fmas} / s_waitcnt vmcnt(0)"),
        &format!("{load} / s_waitcnt vmcnt(0) / {fmas}"),
        "",
    );
    let movement = &run.json()["kernels"][0]["movements"][0];
    assert_eq!(
        [&movement["text"], &movement["old_line"], &movement["new_line"]],
        [&json!("s_waitcnt vmcnt(0)"), &json!(8), &json!(4)]
    );
}

#[test]
fn folders_pair_kernels_by_name_and_then_by_code() {
    let kernel = |name: &str, body: &str| format!("{name}:\n{body}\ns_endpgm\n");
    let scratch = Scratch::new();
    scratch.write(
        "old/x.s",
        kernel("kept", "v_mov_b32 v0, 1") + &kernel("before", "v_mov_b32 v0, 2") + &kernel("lost", "v_mov_b32 v0, 3"),
    );
    scratch
        .write("new/y.s", kernel("after", "v_mov_b32 v0, 2"))
        .write("new/sub/z.s", kernel("kept", "v_mov_b32 v0, 4"))
        .write("new/notes.txt", "Prose.");
    let found = scratch.run("diff old new --target gfx906 --format json").json();
    let pairs: Vec<_> =
        found["kernels"].as_array().unwrap().iter().map(|it| json!([it["old"]["name"], it["new"]["name"]])).collect();
    assert_eq!(Value::from(pairs), json!([["kept", "kept"], ["before", "after"], ["lost", null]]));
}

#[test]
fn nothing_read_is_never_the_same() {
    let scratch = Scratch::new();
    scratch
        .write("a.s", "Prose.")
        .write("k.s", "k:\ns_endpgm")
        .write("c.diff", "@@ -1 +1 @@\n-s_count = 1;\n+s_count(2);\n");
    for arguments in ["a.s a.s", "k.s a.s", "k.s k.s --kernel other", "k.s", "c.diff"] {
        let run = scratch.run(&format!("diff {arguments}"));
        assert_eq!((run.status, run.out.as_str()), (2, ""), "{arguments}");
    }
}

#[test]
fn a_patch_reads_the_same_with_its_line_breaks_lost() {
    let patch = "--- a\n+++ b\n@@ -1,4 +1,4 @@\n- s_barrier // 10: BFBD0000\n- s_branch 7 // 14: BFA00007\n+ s_branch 9 // 10: BFA00009\n  s_nop 0 // 18: BF800000\n\
        @@ -9,2 +9,4 @@\n  v_mov_b32 v0, v1 // 40: 7E000301\n+ ds_load_b128 v[9:4], v0 // 44: DBFC0000 04000000\n+ ds_load_b128 v[300:303], v0 // 4C: DBFC0000 04000000\n+ s_barrier // 54: BFBD0000\n";
    for text in [patch.to_owned(), patch.replace('\n', " ")] {
        let found = Scratch::new().write("p.diff", text).run("diff p.diff --format json").json();
        assert_eq!(found["instructions"]["added_by_category"], json!({"shared_memory": 2, "control": 1}));
        assert_eq!(found["instructions"]["removed"], 1);
        assert!(
            found["patch"]["movements"][0]["text"] == "s_barrier"
                && found["patch"]["movements"][0]["old_line"].is_u64()
        );
        assert_eq!(found["patch"]["diagnostics"].to_string().matches("2 of the lines have register ranges").count(), 1);
    }
}
