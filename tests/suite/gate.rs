//! `check` with policies and baselines.

use crate::support::*;

/// A gfx906 kernel whose loop has a load, 64 FMAs and whatever else is given right after the load.
fn listing(name: &str, after_load: &str) -> String {
    let fmas = numbered("v_fmac_f32 v#, v1, v2", 8..72);
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n.type {name},@function\n{name}:\n.L1:\nglobal_load_dword v3, v[4:5], off\n{after_load}\n\
         {fmas}\ns_waitcnt vmcnt(1)\ns_cbranch_scc1 .L1\ns_endpgm\n"
    )
}

const SLOW: &str = "s_waitcnt vmcnt(0)\nv_mov_b32 v200, 0";

fn with_baseline() -> Scratch {
    let scratch = Scratch::new();
    assert_eq!(
        scratch
            .write("a.s", listing("a", ""))
            .write("b.s", listing("b", ""))
            .run("check a.s b.s --baseline base.json --update-baseline")
            .status,
        0
    );
    scratch
}

#[test]
fn a_regression_is_explained_and_its_command_accepts_it() {
    let scratch = with_baseline();
    let saved = read(scratch.path("base.json"));
    let run = scratch
        .write("a.s", listing("a", SLOW))
        .run("check a.s b.s --format table --baseline base.json -o junit=out.xml");
    let reasons = [
        "`vmcnt(0)` at a.s:6 waits on the global_load_dword at :5",
        "registers rose from 72 to 201, so waves fell from 3 to 1",
    ];
    assert_says(&run, 1, &[reasons[0], reasons[1], "1 hurt, 1 unchanged"]);
    assert_eq!(read(scratch.path("base.json")), saved);
    let command = run.out.lines().find_map(|line| line.trim().strip_prefix("warpwave ")).unwrap();
    assert_eq!(command, "check a.s b.s --baseline base.json --update-baseline");
    assert_eq!((scratch.run(command).status, scratch.run("check a.s b.s --baseline base.json").status), (0, 0));
    assert_says(
        &scratch.write("a.s", listing("a", "")).write("c.s", listing("c", "")).run("check . --baseline base.json"),
        0,
        &["1 helped, 1 unchanged, 1 new"],
    );
}

#[test]
fn a_baseline_does_not_depend_on_files_lines_or_order() {
    let scratch = with_baseline();
    scratch.write("all.s", format!("\n\n{}{}", listing("b", ""), listing("a", "")).replace(".L1", ".L7"));
    assert_eq!(scratch.run("check all.s --baseline other.json --update-baseline").status, 0);
    assert_eq!(read(scratch.path("other.json")), read(scratch.path("base.json")));
}

#[test]
fn a_lost_kernel_fails_unless_it_was_not_asked_for_or_may_be_unread() {
    let scratch = with_baseline();
    assert_says(&scratch.run("check a.s --baseline base.json"), 1, &["1 lost"]);
    assert_says(&scratch.run("check a.s --kernel a --baseline base.json --update-baseline"), 0, &[]);
    assert!(read(scratch.path("base.json")).contains("\"b\""));
    let run = scratch.write("b.s", "").run("check a.s b.s --baseline base.json --update-baseline");
    assert_says(&run, 2, &["b.s: the file is empty", "left as it was", "1 passed"]);
    assert!(!run.out.contains("lost") && read(scratch.path("base.json")).contains("\"b\""));
}

#[test]
fn other_options_or_models_are_named_and_not_blamed_on_the_code() {
    let scratch = with_baseline();
    scratch.write("slow.yaml", "target: gfx906\nparent: gfx906\nclasses: {fp32: {uses: {valu: 8}}, source: assumed}\n");
    assert_says(
        &scratch.run("check a.s b.s --baseline base.json --model slow.yaml"),
        0,
        &["made with model", "the code is the same"],
    );
    assert_says(
        &scratch.write("a.s", listing("a", SLOW)).run("check a.s b.s --baseline base.json --memory l1"),
        2,
        &["memory (default) (now l1)"],
    );
    scratch.write("base.json", read(scratch.path("base.json")).replace(env!("CARGO_PKG_VERSION"), "0.0.1"));
    assert_says(&scratch.run("check a.s b.s --baseline base.json"), 2, &["warpwave 0.0.1"]);
}

#[test]
fn options_do_not_switch_a_baseline_off() {
    let scratch = with_baseline();
    assert_says(
        &scratch.run("check a.s b.s --baseline base.json --target gfx900"),
        1,
        &["2 lost", "compiled for gfx906"],
    );
    assert_says(
        &scratch.run("check a.s b.s --baseline base.json --kernel a --kernel typo"),
        2,
        &["`typo` selects nothing"],
    );
    assert_says(
        &scratch.run("check a.s b.s --baseline base.json --block-size 64 --shared-bytes 60000"),
        2,
        &["shared_bytes (default) (now 60000)", "waves fell"],
    );
    assert_says(
        &scratch.write("c.s", listing("c", "")).run("check c.s --kernel c --baseline base.json"),
        2,
        &["nothing was compared"],
    );
}

#[test]
fn a_waived_loss_of_speed_does_not_waive_a_missing_wait() {
    let scratch = with_baseline();
    scratch.write("a.s", listing("a", "v_mov_b32 v6, v3"));
    for (check, status) in [("baseline", 1), ("max_missing_waits", 0)] {
        scratch.write(
            "warpwave.yaml",
            format!("max_utilization_drop: 5\nwaivers: [{{kernel: a, check: {check}, reason: known}}]"),
        );
        assert_says(&scratch.run("check a.s b.s --baseline base.json"), status, &["short stalls is 1"]);
    }
}

#[test]
fn a_target_is_picked_from_files_as_from_a_fat_binary() {
    let scratch = with_baseline();
    scratch.write("old.s", listing("a", "").replace("gfx906", "gfx900").replace("v_fmac", "v_mac"));
    assert_says(&scratch.run("check . --baseline base.json --update-baseline"), 0, &["1 new"]);
    let saved = read(scratch.path("base.json"));
    for paths in [".", "a.s b.s old.s"] {
        let run = scratch.run(&format!("check {paths} --baseline base.json --target gfx906 --update-baseline"));
        assert_says(&run, 0, &["2 passed (2 unchanged)", "compiled for another target", "old.s"]);
        assert_eq!(read(scratch.path("base.json")), saved);
    }
    let rows = |paths| scratch.run(&format!("analyze {paths} --target gfx900 --format csv")).out.lines().count() - 1;
    assert_eq!([".", "a.s b.s old.s"].map(rows), [1, 3]);
}

#[test]
fn a_chosen_loop_loses_only_the_kernels_that_had_it() {
    let scratch = with_baseline();
    let check = |options| scratch.run(&format!("check a.s b.s --baseline base.json {options}"));
    scratch.write("b.s", listing("b", "").replace(".L1", ".L2"));
    assert_says(&check("--loop .L1 --update-baseline"), 0, &["only kernels with code at --loop .L1", "1 passed"]);
    assert!(read(scratch.path("base.json")).contains("\"b\""));
    scratch.write("a.s", listing("a", "").replace(".L1", ".L2")).write("b.s", listing("b", ""));
    assert_says(&check("--loop .L1"), 1, &["or has no code at --loop .L1", "1 lost"]);
}

#[test]
fn no_option_hides_what_a_pass_rests_on() {
    let scratch = Scratch::new();
    scratch.write("cut.s", listing("a", "").replace("s_endpgm", "global_load_dword v1, v[4:5], off"));
    scratch.write("waits.yaml", "rules: [{max_missing_waits: 9}]");
    for option in ["", "--loop .L1", "--lines 5-70"] {
        let run = scratch.run(&format!("check cut.s --policy waits.yaml {option}"));
        assert_says(&run, 2, &["not all waits could be checked: the listing stops"]);
    }
    assert_says(&scratch.run("check cut.s --min-fma-utilization 5 --waves 40"), 2, &["though only 3 fit"]);
}

#[test]
fn files_without_gpu_code_are_named_and_only_a_listing_is_a_fault() {
    let scratch = with_baseline();
    scratch.write("notes.txt", "").write("host.s", "\t.text\nf:\n\tretq\n\t.ident\t\"clang\"\n");
    let check = |paths| scratch.run(&format!("check {paths} --baseline base.json"));
    assert_says(&check("."), 0, &["skipped, with no GPU code", "host.s", "notes.txt"]);
    assert_says(&check("a.s b.s host.s"), 2, &["host.s: no SASS"]);
    scratch.write("host.s", "sh: hipcc: not found\n");
    assert_says(&check("."), 2, &["host.s: no SASS"]);
    assert!(check("a.s b.s host.s --format csv").out.contains("\n,,host.s,,cannot_tell,,,,\"no SASS"));
}

#[test]
fn a_shortfall_shows_enough_digits_to_be_seen() {
    let scratch = with_baseline();
    // 64 FMAs among 67 instructions.
    scratch.write("warpwave.yaml", "rules: [{min_fma_density: 95.53}]");
    assert_says(&scratch.run("check a.s"), 1, &["95.52%, under the minimum of 95.53%"]);
}

#[test]
fn an_output_never_replaces_an_input_and_one_fault_does_not_stop_the_others() {
    let scratch = with_baseline();
    let saved = ["base.json", "a.s"].map(|name| read(scratch.path(name)));
    assert_says(
        &scratch.run("check . --baseline base.json -o json=base.json -o csv=./a.s -o json=no/x -o junit=ok.xml"),
        2,
        &["base.json is not written"],
    );
    assert_eq!(["base.json", "a.s"].map(|name| read(scratch.path(name))), saved);
    assert!(scratch.path("ok.xml").exists());
    scratch.write("empty.json", "").write("warpwave.yaml", "baseline: empty.json");
    assert_says(
        &scratch.run("check missing.s --update-baseline -o json=empty.json"),
        2,
        &["empty.json is not written"],
    );
}

#[test]
fn one_command_accepts_every_kernel_under_the_floor() {
    let run = run_in(root(), "check examples --min-fma-utilization 90");
    let commands: Vec<_> = run.out.lines().filter_map(|line| line.trim().strip_prefix("warpwave ")).collect();
    assert_eq!((run.status, commands.len(), run_in(root(), commands[0]).status), (1, 1, 0));
}

#[test]
fn a_dump_that_stops_after_a_header_is_in_doubt() {
    let whole = read("examples/sgemm.sm_86.sass");
    let cut = &whole[..whole.find("Function : sgemm_tiled").unwrap() + 22];
    assert_says(&Scratch::new().write("k.sass", cut).run("check k.sass --min-fma-utilization 1"), 2, &["cut off"]);
}

#[test]
fn a_baseline_that_cannot_be_used_is_never_overwritten() {
    let scratch = with_baseline();
    for (content, expected) in [
        ("<<<<<<< HEAD", "damaged"),
        ("{\"schema_version\": 3}", "format version 3"),
        ("{\"schema_version\": 1}", "damaged"),
    ] {
        assert_says(
            &scratch.write("bad.json", content).run("check a.s --baseline bad.json --update-baseline"),
            2,
            &[expected],
        );
        assert_eq!(read(scratch.path("bad.json")), content);
    }
    assert_says(&scratch.run("check a.s --baseline none.json"), 2, &["there is no baseline"]);
}

#[test]
fn each_rule_passes_at_its_limit_and_fails_past_it() {
    let scratch = Scratch::new();
    scratch.write("build/deep/a.s", listing("a", "scratch_store_dword off, v2, s0\nv_mov_b32 v0, 0")).write(
        "build/n.sass",
        "# Kernel: n\n# Arch: sm_50\nL:\n--:-:-:-:1 FFMA R0, R4, R8, R1;\n--:-:-:-:5 @P0 BRA L;\n--:-:-:-:5 EXIT;",
    );
    for (kernel, rule, passing, failing) in [
        ("a", "min_fma_utilization: #", "95", "98.5%"),
        ("a", "min_fma_density: #", "92", "93"),
        ("a", "min_waves: #", "3", "3.5"),
        ("a", "max_registers: #", "72", "71"),
        ("a", "max_loop_spills: #", "1", "0"),
        ("n", "max_register_conflicts: #", "1", "0"),
        ("a", "opcodes: [{pattern: V_FMAC, min: #}]", "64", "65"),
        ("a", "opcodes: [{pattern: '*_dword', max: #}]", "2", "1"),
    ] {
        for (limit, status) in [(passing, 0), (failing, 1)] {
            let policy = format!(
                "inputs: ['../build/**/*.s*']\nlaunch: [{{block_size: 16x16}}]\nrules:\n- kernel: {kernel}\n  {}\n",
                rule.replace('#', limit)
            );
            assert_says(
                &scratch.write("ci/p.yaml", policy).run("check --policy ci/p.yaml"),
                status,
                &["1 not checked"],
            );
        }
    }
}

#[test]
fn the_suggested_waiver_works_once_it_has_a_reason() {
    let scratch = Scratch::new();
    let policy = "inputs: [a.s]\nrules: [{max_registers: 8}]\n";
    let run = scratch.write("a.s", listing("a", "")).write("warpwave.yaml", policy).run("check");
    let waiver = run.out.lines().find(|line| line.contains("reason: \"\"")).unwrap();
    assert_says(
        &scratch.write("warpwave.yaml", format!("{policy}waivers:\n{waiver}")).run("check"),
        2,
        &["warpwave.yaml:4: a waiver needs a reason"],
    );
    assert_says(
        &scratch
            .write("warpwave.yaml", format!("{policy}waivers:\n{}", waiver.replace("\"\"", "big tile")))
            .run("check"),
        0,
        &["waived because: big tile"],
    );
}

#[test]
fn a_policy_that_cannot_mean_what_it_says_is_refused() {
    let scratch = Scratch::new();
    scratch.write("a.s", listing("sgemm", ""));
    for (policy, expected) in [
        (
            "rules:\n- kernel: sgemm\n  min_fma_utilisation: 50",
            "warpwave.yaml:3: unknown key `min_fma_utilisation`; did you mean `min_fma_utilization`?",
        ),
        ("Rules: []", "did you mean `rules`?"),
        (
            "rules:\n- max_registers: 99\n- kernel: sgem\n  max_registers: 99",
            "warpwave.yaml:3: this entry of `rules` matches no kernel: `sgem`; the nearest is `sgemm`",
        ),
        ("rules:\n- {target: sm_*, max_registers: 99}", "matches no kernel"),
        ("rules:\n- min_fma_utilization: 0.8", "write 80"),
        ("rules:\n- max_registers: 99\n  min_waves:", "warpwave.yaml:3"),
        ("rules:\n- max_registers: 1\n  max_registers: 99", "duplicate"),
        ("rules:\n- kernel: sgemm", "sets no limit"),
        ("launch: [{wave_size: 48}]", "32 or 64"),
        ("baseline:\nrules: [{max_registers: 99}]", "warpwave.yaml:1"),
        ("rules:\n- target:\n  max_registers: 99", "matches no kernel"),
        ("rules:\n- opcodes:\n  - pattern: v_fmac\n    min: 1\n    max:", "warpwave.yaml:5"),
        ("version: 2", "version 1"),
        ("", "nothing was checked"),
    ] {
        assert_says(&scratch.write("warpwave.yaml", policy).run("check a.s"), 2, &[expected]);
    }
    assert_says(
        &scratch.write("warpwave.yaml", "inputs:\n- a.s\n- out/*.s\nrules: [{max_registers: 99}]").run("check"),
        2,
        &["warpwave.yaml:3: `out/*.s` matches no file", "1 passed"],
    );
    assert_says(&scratch.write("warpwave.yaml", "inputs: ['[a.s']").run("check"), 2, &["no file, and no glob"]);
}

#[test]
fn one_run_writes_several_formats_and_a_name_stays_text_in_each() {
    let scratch = Scratch::new();
    scratch.write(
        "a,b.sass",
        "# Kernel: =k]]><b>|[x](y) %0A::error:: @me\n# Arch: sm_50\n--:-:-:-:1 FFMA R0, R1, R2, R3;\n--:-:-:-:5 EXIT;",
    );
    let run = scratch.run("check a,b.sass --min-fma-utilization 99 --format github -o sarif=s.json -o junit=j.xml -o markdown=m.md -o csv=c.csv");
    assert_says(
        &run,
        1,
        &["::error file=a%2Cb.sass,line=3,title=failed%3A =k]]><b>|[x](y) %250A%3A%3Aerror%3A%3A @me on sm_50::FMA"],
    );
    let sarif: serde_json::Value = serde_json::from_str(&read(scratch.path("s.json"))).unwrap();
    assert!(sarif["runs"][0]["results"][0]["message"]["text"].as_str().unwrap().contains(r"\[x\](y)"));
    let junit = read(scratch.path("j.xml"));
    assert!(
        roxmltree::Document::parse(&junit)
            .unwrap()
            .descendants()
            .any(|node| node.attribute("name").is_some_and(|it| it.contains("]]><b>")))
    );
    let markdown = read(scratch.path("m.md"));
    assert!(!markdown.contains("<b>") && !markdown.contains("@me") && !markdown.contains("|[x]"), "{markdown}");
    assert!(read(scratch.path("c.csv")).contains("\n'=k"));
}

#[test]
fn a_comment_on_a_whole_library_fits_githubs_limit() {
    let library: String = (0..400).map(|index| listing(&format!("kernel_{index}_{}", "x".repeat(200)), SLOW)).collect();
    let run = Scratch::new().write("all.s", library).run("check all.s --min-fma-utilization 99 --format markdown");
    assert_says(&run, 1, &["400 failed", "more are left out"]);
    assert!(run.out.len() <= 65_536 && run.out.matches("<details>").count() == run.out.matches("</details>").count());
}

#[test]
fn the_example_policy_passes() {
    assert_says(&run_in(root(), "check --policy examples/warpwave.yaml"), 0, &["2 passed, 4 not checked", "waived"]);
}

#[test]
fn the_published_schemas_are_those_of_the_types() {
    for name in warpwave_reports::schemas::names() {
        assert!(
            run_in(root(), &format!("schema {name}")).out == read(format!("schemas/{name}.json")),
            "run docs/regenerate"
        );
    }
}

#[test]
fn namesakes_in_one_file_each_have_their_entry() {
    let scratch = Scratch::new();
    let check = |first: &str, second: &str, option: &str| {
        scratch.write("lib.s", listing("a", first) + &listing("a", second));
        scratch.run(&format!("check lib.s --baseline base.json {option}")).status
    };
    assert_eq!(check("", SLOW, "--update-baseline"), 0);
    assert_eq!((check("", SLOW, ""), check(SLOW, "", "")), (0, 0));
    assert_eq!(check(&format!("{SLOW}\ns_nop 0"), SLOW, ""), 1);
    // One has become the very code of the other.
    assert_eq!(check(SLOW, SLOW, ""), 1);
    assert_eq!((check("", "", "--update-baseline"), check("", SLOW, "")), (0, 1));
}

#[test]
fn variants_in_several_files_share_a_baseline_whatever_the_files_are_called() {
    let scratch = Scratch::new();
    let (small, large) = (|more| listing("a", more), |more: &str| listing("a", &format!("{more}\n{}", products(64))));
    let check = |first: String, second: String, options: &str| {
        scratch
            .write("all/1.s", first)
            .write("all/2.s", second)
            .write("warpwave.yaml", "inputs: [all]\nbaseline: b.json");
        scratch.run(&format!("check {options}"))
    };
    assert_says(&check(small(""), large(""), "--update-baseline"), 0, &["2 new"]);
    let saved = read(scratch.path("b.json"));
    assert_says(&check(large(""), small(""), "--update-baseline"), 0, &["2 unchanged"]);
    assert_says(&check(large(""), small(""), "all/1.s --update-baseline"), 0, &["left alone"]);
    assert_eq!(read(scratch.path("b.json")), saved);
    assert_says(&check(large("s_nop 0"), small("s_nop 0"), ""), 0, &["2 unchanged"]);
    assert_says(&check(large("s_nop 0"), small(SLOW), ""), 1, &["1 hurt, 1 unchanged", "all/2.s"]);
}
