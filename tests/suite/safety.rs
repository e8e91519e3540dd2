//! Tests that no command loses a user's file, skips an input in silence, or lets other text out.

use crate::support::*;

fn fast(name: &str) -> String {
    whole_kernel(name, &products(64), &["next_free_vgpr 32"])
}

fn names_in(baseline: &str) -> Vec<String> {
    let baseline: serde_json::Value = serde_json::from_str(baseline).unwrap();
    baseline["kernels"].as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap().into()).collect()
}

#[test]
fn no_output_replaces_what_a_user_keeps() {
    let scratch = Scratch::new();
    assert_eq!(scratch.write("k.s", fast("k")).run("check k.s --baseline base.json --update-baseline").status, 0);
    let baseline = read(scratch.path("base.json"));
    let wide: Vec<_> = [0xfeff].into_iter().chain(fast("a").encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for (name, content) in [
        ("a.s", fast("a").into_bytes()),
        ("dump.txt", read("examples/sgemm.sm_86.sass").into()),
        ("wide.log", wide),
        ("macros.inc", b".set rows, 4".into()),
        ("k.hsaco", b"\x7fELF".into()),
        ("other.json", baseline.clone().into()),
        ("merged.json", format!("<<<<<<< HEAD\n{baseline}").into()),
        ("policy.yml", b"version: 1".into()),
        ("policy", b"# Ours\nrules:\n- min_waves: 2".into()),
        ("model.json", br#"{"target": "gfx906", "parent": "gfx906"}"#.into()),
    ] {
        scratch.write(name, &content);
        for command in
            ["report k.s -o #", "plot k.s -o new.svg --data #", "check k.s --min-fma-utilization 1 -o json=#"]
        {
            assert_says(&scratch.run(&command.replace('#', name)), 2, &["is not written, since it is a"]);
            assert!(std::fs::read(scratch.path(name)).unwrap() == content && !scratch.path("new.svg").exists());
        }
    }
}

#[test]
fn every_output_replaces_an_earlier_one_and_leaves_no_other_file() {
    let scratch = Scratch::new();
    scratch.write("k.s", fast("v_add_kernel").replace("s_endpgm", "v_fma_f32 v8, s4, s5, v8\ns_endpgm"));
    let formats = ["table", "markdown", "csv", "json", "github", "sarif", "junit"]
        .map(|it| format!("-o {it}={it}.txt"))
        .join(" ");
    for _ in 0..2 {
        for command in
            ["report k.s -o page", "plot k.s -o k.png --data k.csv", "plot k.s --chart timeline -o k.svg --data t.csv"]
        {
            assert_says(&scratch.run(command), 0, &[]);
        }
        assert_says(&scratch.run(&format!("check k.s --min-fma-utilization 1 {formats}")), 1, &[]);
    }
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1 + 5 + 7);
}

#[test]
fn an_entry_is_removed_only_by_a_run_on_all_inputs() {
    let scratch = Scratch::new();
    let policy = "inputs: [build]\nbaseline: base.json\nrules: [{kernel: b, max_registers: 64}]";
    scratch.write("warpwave.yaml", policy).write("build/a.s", fast("a") + &fast("c")).write("build/b.s", fast("b"));
    let update = |paths: &str, expected: &str| {
        assert_says(&scratch.run(&format!("check {paths} --update-baseline")), 0, &[expected]);
        names_in(&read(scratch.path("base.json"))).concat()
    };
    assert_eq!(update("", "now holds"), "abc");
    scratch.write("build/a.s", fast("a"));
    assert_eq!(update("build/a.s", "2 of the entries in base.json are left alone"), "abc");
    assert_says(&scratch.run("check build/a.s build/b.s"), 1, &["1 lost"]);
    assert_eq!(update("build/a.s build/b.s", "removed from base.json: c on gfx906"), "ab");
}

#[test]
fn updates_at_the_same_time_all_count() {
    let (scratch, names) = (&Scratch::new(), Vec::from_iter((0..8).map(|index| format!("k{index}"))));
    scratch.write("all.s", names.iter().map(|name| fast(name)).collect::<String>());
    std::thread::scope(|scope| {
        for name in &names {
            let command =
                format!("check all.s --kernel {name} --block-size 256 --baseline base.json --update-baseline");
            scope.spawn(move || assert_says(&scratch.run(&command), 0, &[]));
        }
    });
    assert_eq!(names_in(&read(scratch.path("base.json"))), names);
}

#[cfg(unix)]
#[test]
fn links_in_a_folder_are_followed_and_what_is_left_out_is_named() {
    let scratch = Scratch::new();
    let link = |to: &str, name: &str| std::os::unix::fs::symlink(to, scratch.path(name)).unwrap();
    scratch.write("build/a.s", fast("a")).write("store/b.s", fast("b")).write("build/.libs/c.s", fast("c"));
    link("../store", "build/more");
    link("..", "store/up");
    link("gone.so.1", "build/gone.so");
    let check = || scratch.run("check build --min-fma-utilization 1");
    assert_says(&check(), 0, &["2 passed", "skipped, as hidden: build/.libs"]);
    link("../unmounted", "build/dead");
    assert_says(&check(), 2, &["build/dead"]);
}

#[test]
fn a_code_object_in_a_folder_is_never_passed_over() {
    let scratch = Scratch::new();
    let elf = |machine: u8| [&b"\x7fELF"[..], &[0; 14], &[machine, 0], &[0; 44]].concat();
    scratch.write("build/a.s", fast("a")).write("build/host.o", elf(62));
    assert_says(&scratch.run("check build --min-fma-utilization 1"), 0, &[]);
    assert_says(
        &scratch.write("build/device.o", elf(224)).run("check build --min-fma-utilization 1"),
        2,
        &["device.o"],
    );
}

#[cfg(unix)]
#[test]
fn other_files_are_not_quoted() {
    let scratch = Scratch::new();
    let secret = "machine example.org\napi_key hunter2\n";
    scratch
        .write("home/secret", secret)
        .write("home/code.inc", "v_mov_b32 v3, v4\n")
        .write("repo/.netrc", secret)
        .write("repo/notes", secret);
    for (to, name) in [("home/secret", "x.inc"), ("home/code.inc", "y.inc"), ("home/secret", "p.yaml")] {
        scratch.write("repo/src/k.s", fast("k"));
        std::os::unix::fs::symlink(scratch.path(to), scratch.path("repo/src").join(name)).unwrap();
    }
    let run = |command: &str| run_in(&scratch.path("repo"), command);
    let mut runs = vec![run("check src/k.s --policy src/p.yaml"), run("analyze src/k.s --model src/p.yaml")];
    for name in ["x.inc", "y.inc", "../.netrc", "../notes"] {
        scratch.write("repo/src/k.s", whole_kernel("k", &format!(".include \"{name}\"\n{}", products(8)), &[]));
        runs.push(run("annotate src/k.s"));
    }
    runs.iter()
        .for_each(|run| assert!(run.status == 2 && !(run.out.clone() + &run.err).contains("hunter2"), "{}", run.err));
    scratch.write("repo/src/k.s", whole_kernel("k", ".include \"y.inc\"", &[]));
    assert_says(&run("annotate src/k.s -I ../home"), 0, &["v_mov_b32 v3, v4"]);
}

#[test]
fn a_name_is_no_command_to_a_ci_runner() {
    let scratch = Scratch::new();
    let name = format!("::error::{} ##[error]", "a ::error::b ".repeat(20));
    scratch
        .write("k.sass", format!("# Kernel: {name}\n# Arch: sm_50\n--:-:-:-:1 FFMA R0, R1, R2, R3;\n--:-:-:-:5 EXIT;"));
    scratch.write("new.sass", read(scratch.path("k.sass")).replace("R3", "R4"));
    for command in [
        "analyze k.sass",
        "analyze k.sass --summary",
        "annotate k.sass",
        "compare k.sass",
        "diff k.sass new.sass",
        "check k.sass --min-fma-utilization 99",
    ] {
        for format in ["table", "markdown", "csv", "json"] {
            let run = scratch.run(&format!("{command} --format {format}"));
            let is_command = |line: &str| line.trim_start().starts_with("::") || line.contains("##[");
            assert!(
                run.out.contains("error") && !run.out.lines().chain(run.err.lines()).any(is_command),
                "{}",
                run.out
            );
        }
    }
}

#[test]
fn yaml_past_the_limits_is_refused() {
    let scratch = Scratch::new();
    scratch.write("k.s", fast("k"));
    let swollen =
        format!("rules:\n- &r {{opcodes: [{}]}}\n{}", "{pattern: v_rcp, max: 0},".repeat(2000), "- *r\n".repeat(2000));
    let long = format!("target: &t {}\ninputs: [{}]", "x".repeat(100_000), "*t,".repeat(100));
    for text in [swollen, long, "[".repeat(100_000)] {
        scratch.write("p.yaml", text);
        assert_says(&scratch.run("check k.s --policy p.yaml"), 2, &["limit of"]);
        assert_says(&scratch.run("analyze k.s --model p.yaml"), 2, &["limit of"]);
    }
    let rules = |kernel| format!("rules:\n{}", format!("- {{kernel: {kernel}, max_loop_spills: 0}}\n").repeat(5001));
    assert_says(&scratch.write("p.yaml", rules("k*")).run("check k.s --policy p.yaml"), 2, &["limit of 5000 globs"]);
    assert_says(&scratch.write("p.yaml", rules("k")).run("check k.s --policy p.yaml"), 0, &[]);
}

#[test]
fn one_line_that_could_be_assembly_does_not_get_a_file_quoted() {
    let folder = Scratch::new();
    for text in ["PORT=80\nSECRET", ".venv\nSECRET.txt", "s_key abc\nmy_password SECRET", "PORT=80\nKEY=SECRET"] {
        folder.write("settings", text).write("k.s", whole_kernel("k", ".include \"settings\"", &[]));
        let run = folder.run("analyze k.s");
        assert_says(&run, 2, &["holds no assembly"]);
        assert!(!(run.out + &run.err).contains("SECRET"), "{text}");
    }
}

#[test]
fn an_output_does_not_replace_source_code() {
    let folder = Scratch::new();
    folder.write("k.s", whole_kernel("k", &products(8), &[])).write("k.cu", "int x;");
    assert_says(&folder.run("report k.s -o k.cu"), 2, &["source code"]);
    assert_eq!(read(folder.path("k.cu")), "int x;");
}
