//! Tests the program as users run it.

use crate::support::*;

fn with_kernel(name: &str) -> Scratch {
    let scratch = Scratch::new();
    let body = numbered("--:-:-:-:1 FFMA R#, R1, R2, R3;", 8..72);
    scratch.write(
        "k.sass",
        format!("# Kernel: {name}\n# Arch: sm_50\nL:\n{body}\n--:-:-:-:5 @P0 BRA L;\n--:-:-:-:5 EXIT;\n"),
    );
    scratch
}

#[test]
fn the_exit_status_tells_pass_from_fail_from_cannot_tell() {
    let scratch = with_kernel("k");
    scratch.write("guess.s", looped("gfx906", "v_fmac_f32 v0, v1, v2")).write("empty.s", "");
    // 64 of the 65 issue slots are FMAs: 98.5%.
    for (arguments, status) in [
        ("k.sass", 0),
        ("k.sass --waves 1", 1),
        ("k.sass empty.s", 2),
        ("k.sass --kernel other", 2),
        ("guess.s", 2),
        ("guess.s --target gfx906", 0),
    ] {
        let run = scratch.run(&format!("check {arguments} --min-fma-utilization 95"));
        assert_eq!((run.status, run.err.is_empty()), (status, status != 2), "{arguments}: {}{}", run.out, run.err);
    }
}

#[test]
fn one_bad_file_does_not_hide_the_others() {
    let run = with_kernel("k").run("analyze missing.s k.sass --format json");
    assert_eq!((run.status, &run.json()["kernels"][0]["name"]), (2, &"k".into()));
    assert!(run.err.contains("missing.s: cannot be read"), "{}", run.err);
}

#[test]
fn an_option_that_fits_nothing_is_an_error() {
    let scratch = with_kernel("k");
    for (option, expected) in [
        ("--target gfx906", "other vendor"),
        ("--target sm_51", "no model for target"),
        ("--device mi300", "nearest: `mi300x`"),
        ("--device h100", "is a sm_90"),
        ("--loop M", "no selected kernel has a loop at `M`"),
        ("--trips M=4", "no kernel has a loop at `M`"),
        ("--lines 900-901", "no selected kernel has code"),
        ("--wave-size 64", "fits none of the kernels"),
        ("--target gfx1012", "fits none of the kernels"),
        ("--block-size 64x64", "1 to 1024"),
    ] {
        let run = scratch.run(&format!("analyze k.sass {option}"));
        assert!(run.status == 2 && run.out.is_empty() && run.err.contains(expected), "{option}: {}", run.err);
    }
}

#[test]
fn kernels_are_chosen_by_mangled_or_plain_name() {
    let scratch = with_kernel("_Z5sgemmILi128EEvPf");
    for pattern in ["_Z5sgemmILi128EEvPf", "sgemm<128>", "sgemm*"] {
        assert!(scratch.run(&format!("analyze k.sass --kernel {pattern}")).out.starts_with("sgemm<128>"), "{pattern}");
    }
}

#[test]
fn utf16_is_read() {
    let scratch = with_kernel("k");
    let utf16: Vec<_> =
        format!("\u{feff}{}", read(scratch.path("k.sass"))).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        scratch.write("wide.sass", utf16).run("analyze wide.sass --format json").json()["kernels"][0]["hot_region"]["flops"],
        4096
    );
}

#[test]
fn a_name_stays_text_in_every_format() {
    let scratch = with_kernel("=a|<script>\x1b[31m");
    assert!(!scratch.run("analyze k.sass").out.contains('\x1b'));
    assert!(scratch.run("analyze k.sass --format csv").out.contains("\n'=a|"));
    assert!(scratch.run("compare k.sass --format markdown").out.contains(r"=a\|&lt;script&gt;"));
    assert_eq!(scratch.run("plot k.sass -o k.svg").status, 0);
    let svg = read(scratch.path("k.svg"));
    assert!(
        roxmltree::Document::parse(&svg)
            .unwrap()
            .descendants()
            .any(|node| node.text().is_some_and(|text| text.contains("<script>")))
    );
}

#[test]
fn a_failed_plot_leaves_the_old_file() {
    let scratch = with_kernel("k");
    assert_eq!(scratch.write("k.svg", "old").run("plot k.sass missing.s -o k.svg").status, 2);
    assert_eq!(read(scratch.path("k.svg")), "old");
}

#[test]
fn no_output_replaces_a_file_that_the_run_has_read() {
    let scratch = Scratch::new();
    let files = [
        ("in/k.s", looped("gfx906", ".include \"step.svg\"")),
        ("in/step.svg", "v_fmac_f32 v0, v1, v2\n".into()),
        ("mine.yaml", "target: mine\nparent: gfx906\n".into()),
    ];
    for (name, text) in &files {
        scratch.write(name, text);
    }
    for command in ["report -o #", "plot -o out.svg --data #", "check --min-fma-utilization 1 -o json=#"] {
        for (name, text) in &files {
            let run = scratch.run(&format!("{} in --model mine.yaml", command.replace('#', name)));
            assert!(run.status == 2 && run.err.contains("is not written"), "{command} {name}: {}", run.err);
            assert!(read(scratch.path(name)) == *text && !scratch.path("out.svg").exists());
        }
    }
    assert!(scratch.run("plot in -o in/step.svg").err.contains("is not written"));
}

#[cfg(unix)]
#[test]
fn an_output_goes_through_a_link_to_a_new_file() {
    let scratch = with_kernel("k");
    std::os::unix::fs::symlink("new.html", scratch.path("link.html")).unwrap();
    assert_eq!(scratch.run("report k.sass -o link.html").status, 0);
    assert!(scratch.path("link.html").is_symlink() && read(scratch.path("new.html")).contains("<html"));
}

#[test]
fn a_patch_takes_a_model_and_refuses_the_options_that_cannot_apply() {
    let scratch = Scratch::new();
    scratch.write("mine.yaml", "version: 1\ntarget: MINE\nparent: gfx906\n");
    scratch.write("p.diff", "--- a/k.s\n+++ b/k.s\n@@ -1,1 +1,2 @@\n v_mov_b32 v0, 0\n+v_mov_b32 v1, 0\n");
    assert_eq!(
        scratch.run("diff p.diff --model mine.yaml --target mine --format json").json()["instructions"]["added"],
        1
    );
    assert!(scratch.run("diff p.diff --loop L").err.contains("only --target and --model apply"));
    assert_eq!(scratch.run("models mine --model mine.yaml --format json").json()["targets"][0]["target"], "mine");
}

#[test]
fn every_csv_column_is_filled_for_a_full_kernel() {
    let out = run_in(root(), "analyze examples/sgemm.sm_86.sass --kernel sgemm_8x8 --format csv").out;
    let (header, row) = out.trim().split_once('\n').unwrap();
    let empty: Vec<_> =
        header.split(',').zip(row.split(',')).filter(|(_, cell)| cell.is_empty()).map(|(name, _)| name).collect();
    assert_eq!(empty, ["diagnostics", "variant"]);
}

#[test]
fn annotate_shows_the_interleave_in_brief() {
    let step = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]\n".repeat(2) + "ds_read_b128 v[4:7], v8\n";
    let out = Scratch::new().write("k.s", looped("gfx942", &step.repeat(8))).run("annotate k.s --target gfx942").out;
    assert!(out.contains("Interleave: (v_mfma x2, ds_read) x8, s_cbranch\n"), "{out}");
}

#[test]
fn models_show_numbers_with_their_sources() {
    let out = run_in(root(), "models gfx942").out;
    assert!(
        out.lines().any(|line| line.split_whitespace().eq(["memory.l2", "288", "MT4G"]))
            && out.contains("MT4G: caps-tum/mt4g"),
        "{out}"
    );
}
