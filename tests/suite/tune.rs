//! What `tune` gains on loops whose best schedule is plain, and what it does to the user's file.

use serde_json::Value;

use crate::support::*;

/// Tunes `k.s` into `out.s`, and gives the hot regions before and after. `diff` must find them equivalent.
#[track_caller]
fn tuned(scratch: &Scratch, options: &str) -> [Value; 2] {
    assert_says(&scratch.run(&format!("tune k.s -o out.s --force {options}")), 0, &[]);
    let pair = scratch.run(&format!("diff k.s out.s --format json {options}")).json()["kernels"][0].take();
    assert_eq!(pair["equivalent"], true, "{}", pair["difference"]);
    ["old", "new"].map(|side| pair[side]["hot_region"].clone())
}

fn cycles(region: &Value) -> f64 {
    region["cycles"].as_f64().unwrap()
}

fn singles() -> String {
    let body = String::from_iter(
        (0..32).map(|it| format!("  v_fmac_f32 v{}, v{}, v{} ; product {it}\n", 16 + it % 16, it / 4 % 4, 4 + it % 4)),
    );
    let stores = numbered("  global_store_b32 v[8:9], v#, off offset:#0", 16..32);
    format!("; caf\u{e9}\nk:\nL:{body}  s_cbranch_scc1 L\n{stores}\n  s_endpgm")
}

const RDNA: &str = "--target gfx1100 --wave-size 32";

#[test]
fn single_fmas_are_paired() {
    let scratch = Scratch::new();
    let [before, after] = tuned(scratch.write("k.s", singles()), RDNA);
    assert!(after["fma_instructions"].as_u64().unwrap() <= 18 && after["flops"] == before["flops"]);
    assert!(cycles(&after) < 0.65 * cycles(&before));
    assert_says(&scratch.run(&format!("analyze k.s {RDNA}")), 0, &["run `warpwave tune` to pair instructions"]);
}

#[test]
fn a_burst_of_loads_is_spread_among_the_products() {
    let product = |it: u32| {
        format!("v_mfma_f32_16x16x16_f16 a[{0}:{1}], v[2:3], v[4:5], a[{0}:{1}]\n", it % 16 * 4, it % 16 * 4 + 3)
    };
    let load =
        |it: u32| format!("global_load_dwordx4 v[{}:{}], v[6:7], off offset:{}\n", 32 + 4 * it, 35 + 4 * it, 16 * it);
    let listing = |body: String| format!("k:\nL:\n{body}s_waitcnt vmcnt(0)\ns_cbranch_scc1 L\ns_endpgm\n");
    let spread = (0..64).map(|it| if it < 32 && it % 2 == 0 { load(it / 2) + &product(it) } else { product(it) });
    let (scratch, options) = (Scratch::new(), "--target gfx942 --waves 1 --memory l2");
    scratch
        .write("k.s", listing((0..16).map(load).chain((0..64).map(product)).collect()))
        .write("best.s", listing(spread.collect()));
    let [before, after] = tuned(&scratch, options);
    let best = &scratch.run(&format!("analyze best.s --format json {options}")).json()["kernels"][0]["hot_region"];
    assert!(cycles(&after) < 0.9 * cycles(&before) && cycles(&after) < 1.02 * cycles(best), "{}", after["cycles"]);
}

#[test]
fn maxwell_gets_flags_pairs_and_short_stalls() {
    let product = |it: u32| format!("--:-:-:-:4 FFMA R{it}, R{}, R{}, R{it};\n", 32 + it / 4, 40 + it % 4);
    let body = String::from_iter(
        (0..32).map(|it| product(it) + if it % 8 == 0 { "--:-:-:-:1 STS [R50], R51;\n--:-:-:-:1 NOP;\n" } else { "" }),
    );
    let stores = numbered("--:-:-:-:1 STG.128 [R60+0x#0], R#;", (0..32).step_by(4));
    let scratch = Scratch::new();
    scratch.write("k.s", format!("L:\n{body}--:-:-:-:5 @P0 BRA L;\n--:-:-:-:6 NOP;\n{stores}\n--:-:-:-:5 EXIT;\n"));
    let [before, after] = tuned(&scratch, "--target sm_50 --waves 1");
    // 32 cycles of FFMAs, and a taken branch that stalls for 5 and costs 5 more.
    assert!(cycles(&before) > 128.0 && cycles(&after) <= 44.0, "{}", after["cycles"]);
    assert!(
        2 * after["reuse"]["bank_conflicts"].as_u64().unwrap() < before["reuse"]["bank_conflicts"].as_u64().unwrap()
    );
}

#[test]
fn all_but_the_loop_keeps_its_bytes() {
    let scratch = Scratch::new();
    let latin = Vec::from_iter(singles().replace('\n', "\r\n").chars().map(|c| c as u8));
    tuned(scratch.write("k.s", &latin), RDNA);
    let (out, tail) = (std::fs::read(scratch.path("out.s")).unwrap(), singles().rfind("  s_cbranch").unwrap());
    assert!(
        out.starts_with(b"; caf\xe9\r\nk:\r\n") && out.ends_with(singles()[tail..].replace('\n', "\r\n").as_bytes())
    );
    let text = String::from_utf8_lossy(&out);
    assert!(text.contains("\nL:  v_dual") && (0..32).all(|it| text.contains(&format!("; product {it}\r\n"))));
    assert!(text.matches('\n').count() == text.matches("\r\n").count());
}

#[test]
fn the_result_is_a_patch_or_a_new_file_and_the_same_each_time() {
    let scratch = Scratch::new();
    scratch.write("k.s", singles()).write("policy.yaml", "rules: []");
    let [first, second] = [(); 2].map(|()| scratch.run(&format!("tune k.s {RDNA}")));
    assert!(first.out.starts_with("--- k.s\n+++ k.s\n@@ ") && first.out == second.out, "{}", first.out);
    assert!(first.err.contains("estimates") && first.err.contains("time"), "{}", first.err);
    assert_says(&scratch.run(&format!("tune k.s -o k.s {RDNA}")), 2, &["--force"]);
    assert_says(&scratch.run(&format!("tune k.s -o policy.yaml --force {RDNA}")), 2, &["is not written"]);
    assert_eq!(read(scratch.path("k.s")), singles());
    assert_says(&scratch.run(&format!("tune k.s -o k.s --force {RDNA}")), 0, &["pair instructions"]);
    assert_says(&scratch.run(&format!("tune k.s -o again.s {RDNA}")), 0, &["unchanged"]);
    assert_eq!(read(scratch.path("again.s")), read(scratch.path("k.s")));
}

#[test]
fn a_disassembly_comes_out_in_an_assemblers_notation() {
    for (file, target, expected, gone) in [
        ("sgemm.sm_86.cuobjdump.txt", "sm_86", "[B------:R-:W-:-:S01] /*", "FFMA R83, R32, R28, R83 ;  "),
        ("sgemm.sm_52.nvdisasm.txt", "sm_52", "\n--:-:-:-:1 FFMA", "{ "),
        ("sgemm.gfx906.objdump.txt", "gfx906", "s_cbranch_scc1 .L", "// 0000"),
    ] {
        let scratch = Scratch::new();
        let [before, after] =
            tuned(scratch.write("k.s", read(corpus(file))), &format!("--kernel sgemm_8x8 --target {target} --waves 2"));
        let out = read(scratch.path("out.s"));
        let own = Vec::from_iter(out.lines().skip(after["first_line"].as_u64().unwrap() as usize).take(500)).join("\n");
        assert!(out.contains(expected) && !own.contains(gone) && !own.contains("/* 0x"), "{file}");
        assert!(cycles(&after) <= cycles(&before), "{file}");
    }
}

#[test]
fn what_cannot_be_edited_is_refused_with_the_reason() {
    let scratch = Scratch::new();
    for (target, code, reason) in [
        (
            "gfx906",
            ".macro two\nv_fmac_f32 v0, v1, v2\nv_fmac_f32 v3, v1, v2\n.endm\nk:\nL:\ntwo\ntwo\ns_cbranch_scc1 L\ns_endpgm",
            "a macro",
        ),
        ("gfx906", "k:\nL:\n.rept 4\nv_fmac_f32 v0, v1, v2\n.endr\ns_cbranch_scc1 L\ns_endpgm", "a repeat"),
        (
            "gfx906",
            "k:\nL:\nn = 1\nv_fmac_f32 v[n], v1, v2\nn = 2\nv_fmac_f32 v[n], v1, v2\ns_cbranch_scc1 L\ns_endpgm",
            "an assignment",
        ),
        ("gfx906", "k:\nL:\nds_read_b32 v1, v4\nv_fmac_f32 v0, v1, v2\ns_cbranch_scc1 L\ns_endpgm", "mend that first"),
        ("sm_86", "L:\nFFMA R0, R1, R2, R0;\nFFMA R3, R1, R2, R3;\n@P0 BRA L;\nEXIT;", "lacks control codes"),
    ] {
        assert_says(&scratch.write("k.s", code).run(&format!("tune k.s -o out.s --target {target}")), 2, &[reason]);
        assert!(!scratch.path("out.s").exists());
    }
}
