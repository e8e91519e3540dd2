//! Tests that code which is wrong, or not understood, passes no gate unless the policy names it.

use crate::support::*;

fn with(line: &str, header: &[&str]) -> String {
    whole_kernel("k", &format!("{line}\n{}", products(64)), header)
}

#[test]
fn wrong_code_fails_every_gate_and_is_not_recorded_until_it_is_waived() {
    let bound = ".amdgpu_metadata\n- .max_flat_workgroup_size: 128\n  .symbol: k.kd\n.end_amdgpu_metadata";
    for (listing, expected) in [
        (with("global_load_dword v1, v[4:5], off", &[]), "may still write it"),
        (with("v_fma_f32 v8, s4, s5, v8", &[]), "illegal_instruction"),
        (with("v_mov_b32 v32, 0", &["next_free_vgpr 32"]), "v32 is used"),
        (with("s_mov_b32 s40, 0", &["next_free_sgpr 40"]), "s40 is used"),
        (
            with("v_mov_b32 v32, 0", &["next_free_vgpr 64", "accum_offset 32"]).replace("gfx906", "gfx90a"),
            "v32 is used",
        ),
        (
            with("v_accvgpr_write_b32 a8, 0", &["next_free_vgpr 48", "accum_offset 40"]).replace("gfx906", "gfx90a"),
            "a8 is used",
        ),
        (with("", &[]) + bound, "compiled for at most 128"),
        (
            with("", &[]) + &bound.replace("max_flat_workgroup_size: 128", "reqd_workgroup_size: [512, 1, 1]"),
            "exactly 512",
        ),
    ] {
        let (scratch, policy) = (Scratch::new(), "inputs: [k.s]\nlaunch: [{block_size: 256}]\n");
        scratch.write("k.s", listing).write("warpwave.yaml", policy);
        assert_says(&scratch.run("check --min-fma-utilization 1"), 1, &[expected]);
        let run = scratch.run("check --baseline base.json --update-baseline");
        assert_says(&run, 1, &["is not recorded"]);
        assert!(!scratch.path("base.json").exists());

        let waiver = run.out.lines().find(|line| line.contains("reason: \"\"")).unwrap().replace("\"\"", "known");
        scratch.write("warpwave.yaml", format!("{policy}waivers:\n{waiver}"));
        assert_says(&scratch.run("check --baseline base.json --update-baseline"), 0, &["waived because: known"]);
        scratch.write("warpwave.yaml", policy);
        assert_says(&scratch.run("check --baseline base.json"), 1, &[expected]);
    }
}

#[test]
fn the_last_declared_register_and_an_allowed_missing_wait_pass() {
    let scratch = Scratch::new();
    scratch.write(
        "k.s",
        with(
            "s_mov_b32 s39, 0\nglobal_load_dword v9, v[4:5], off\nv_mov_b32 v8, v9",
            &["next_free_vgpr 32", "next_free_sgpr 40"],
        ),
    );
    let check = |most| {
        scratch.write("warpwave.yaml", format!("rules: [{{max_missing_waits: {most}}}]")).run("check k.s").status
    };
    assert_eq!([0, 9].map(check), [1, 0]);
}

#[test]
fn what_hides_waits_is_a_doubt_outside_the_hot_loop_too() {
    let scratch = Scratch::new();
    for listing in [
        with("", &[]).replace("s_endpgm", "v_frob v1, v2\ns_endpgm"),
        with("", &[]).replace("s_endpgm", "v_mov_b32 v1, v2"),
        format!("code for sm_86\n{}", looped("sm_86", "FFMA R0, R1, R2, R0;")),
    ] {
        assert_says(
            &scratch.write("k.s", listing).run("check k.s --min-fma-utilization 1"),
            2,
            &["not all waits could be checked"],
        );
    }
}

#[test]
fn a_waiver_covers_only_what_it_names() {
    let scratch = Scratch::new();
    let check = |lines: &str, accepts: &str| {
        scratch.write("warpwave.yaml", format!("waivers: [{{kernel: k, check: doubt, reason: seen{accepts}}}]"));
        scratch.write("k.s", with(lines, &[])).run("check k.s --min-fma-utilization 1")
    };
    let (one, two) = ("v_frob v1, v2", "v_frob v1, v2\nv_blah v1, v2");
    assert_says(&check(one, ""), 0, &["waived: k.s:5: unknown instruction `v_frob`"]);
    assert_says(&check(two, ""), 2, &["accepts: \"unknown-instruction v_blah\""]);
    assert_says(&check(two, ", accepts: unknown-instruction v_frob"), 2, &["waived: k.s:5", "cannot tell: k.s:6"]);
    assert_says(&check(two, ", accepts: unknown-instruction"), 0, &[]);
    assert_says(&check("s_swappc_b64 s[30:31], s[16:17]", ", accepts: unknown-instruction"), 2, &["call-in-loop"]);
    assert_says(&check("", ""), 0, &["warpwave.yaml:1: this waiver let nothing through"]);
}

#[test]
fn an_opcode_pattern_must_be_able_to_match() {
    let scratch = Scratch::new();
    scratch.write("a.s", read("examples/sgemm.gfx1100.s")).write("n.sass", read("examples/sgemm.sm_86.sass"));
    for (files, pattern, status) in [
        ("a.s", "v_rcp", 0),
        ("a.s", "v_rpc", 2),
        ("a.s", "v_mfma*", 2),
        ("a.s", "ds_read", 2),
        ("a.s", "MUFU", 2),
        ("a.s n.sass", "MUFU.RCP", 0),
        ("n.sass", "MUFU.RPC", 2),
        // These are in the loops, as `LDG.E.128.CONSTANT` and as halves of pairs.
        ("n.sass", "LDG.128", 1),
        ("a.s", "v_fmac_f32", 1),
    ] {
        scratch.write(
            "warpwave.yaml",
            format!("rules: [{{kernel: sgemm_8x8, opcodes: [{{pattern: '{pattern}', max: 0}}]}}]"),
        );
        assert_says(&scratch.run(&format!("check {files}")), status, &[]);
    }
}

#[test]
fn a_model_file_must_have_an_effect() {
    let scratch = Scratch::new();
    scratch.write("k.s", with("", &[])).write("typo.yaml", "target: gfx960\nparent: gfx906");
    scratch.write("base.yaml", "target: mine\nparent: gfx906").write("own.yaml", "target: gfx906\nparent: mine");
    for command in [
        "analyze k.s",
        "diff k.s k.s",
        "check k.s --min-fma-utilization 1",
        "check k.s --kernel k --min-fma-utilization 1",
    ] {
        assert_says(&scratch.run(&format!("{command} --model typo.yaml")), 2, &["typo.yaml is a model of gfx960"]);
        assert_says(&scratch.run(&format!("{command} --model base.yaml --model own.yaml")), 0, &[]);
    }
}

#[test]
fn kernels_that_a_cut_off_dump_lists_and_lacks_are_named() {
    let scratch = Scratch::new();
    for (file, cut_at) in [
        ("sgemm.sm_86.cuobjdump.txt", "\t\tFunction : sgemm_tiled"),
        ("sgemm.sm_86.nvdisasm.txt", "\t.section\t.text.sgemm_tiled"),
    ] {
        let whole = read(corpus(file));
        scratch.write("k.sass", &whole[..whole.find(cut_at).unwrap()]);
        assert_says(&scratch.run("check k.sass --min-fma-utilization 1"), 2, &["sgemm_naive, sgemm_tiled"]);
        assert_says(&scratch.run("analyze k.sass"), 0, &["sgemm_naive, sgemm_tiled"]);
        assert_says(&scratch.run("check k.sass --min-fma-utilization 1 --kernel sgemm_8x8"), 0, &[]);
    }
    scratch.write("k.s", with("", &[]) + ".amdhsa_kernel gone\n.amdhsa_next_free_vgpr 8\n.end_amdhsa_kernel\n");
    assert_says(&scratch.run("check k.s --min-fma-utilization 1"), 2, &["gone"]);
}
