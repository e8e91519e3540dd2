//! `predict` and `calibrate` on the command line: arguments, files, formats and refusals.

use crate::support::*;

fn folder() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("k.sass", read("tests/corpus/launches/sm_86.sass"))
        .write("k.s", read("tests/corpus/launches/gfx942.s"));
    scratch
}

fn copy(file: &str, more: &str) -> String {
    format!("predict {file} --kernel copy --grid 4096 --block-size 128 {more}")
}

#[test]
fn wrong_arguments_get_the_list_that_is_expected() {
    let scratch = folder();
    scratch.write("named.sass", read(scratch.path("k.sass")).replace(" copy", " _Z4copyPKfPfi"));
    scratch.write("nvdisasm.sass", read(corpus("sgemm.sm_86.nvdisasm.txt")));
    for (file, args, said) in [
        ("k.s", "", "--args is missing: the kernel takes ptr, ptr, a number of 4 bytes"),
        ("k.s", "--args ptr,ptr", "2 arguments are too few"),
        ("k.s", "--args ptr,ptr,1,2", "4 arguments are too many"),
        ("k.s", "--args ptr,7,1", "argument 2 does not fit"),
        ("k.s", "--args ptr,ptr,i64:1", "argument 3 does not fit"),
        ("k.s", "--args ptr,ptr,4294967296", "argument 3 does not fit"),
        ("k.s", "--args ptr,ptr,lots", "argument 3 is `lots`"),
        ("k.s", "--args ptr,ptr,u8:256", "argument 3 is `u8:256`"),
        ("k.s", "--args ptr,0,1", "an address in no buffer"),
        ("k.sass", "--args ptr,ptr", "these arguments take 16 bytes: the kernel takes 20 bytes"),
        ("k.sass", "--args 1,1,ptr,1", "an address in no buffer"),
        ("named.sass", "--args ptr,ptr,0.5", "argument 3 does not fit: the kernel takes ptr, ptr, i32"),
    ] {
        assert_says(&scratch.run(&copy(file, args)), 2, &[said]);
    }
    let run = scratch.run("predict nvdisasm.sass --kernel sgemm_naive --grid 1 --block-size 256 --args ptr");
    assert_says(&run, 2, &["ptr or a number of 8 bytes, a number of 4 bytes"]);
    let spelt = |args| scratch.run(&copy("k.s", args)).out;
    assert_eq!(spelt("--args PTR,ptr,0x10,"), spelt("--args ptr,ptr,i32:16"));
}

#[test]
fn a_launch_that_cannot_be_timed_is_refused_with_the_reason() {
    let scratch = folder();
    let changed =
        |name: &str, from: &str, to: &str| _ = scratch.write(name, read(scratch.path("k.sass")).replace(from, to));
    changed("bulk.sass", "LDG.E.CONSTANT", "UTMALDG.2D");
    changed("unknown.sass", "IMAD.WIDE", "FROB.WIDE");
    changed("small.sass", "SHARED:4 ", "SHARED:0 ");
    scratch.write("bare.s", read(corpus("sgemm.gfx942.objdump.txt")));
    let launch = "--grid 4 --block-size 128 --args ptr,ptr,7";
    for (words, said) in [
        ("k.s", "choose with --kernel"),
        ("k.s --kernel endless", "does not end"),
        ("k.sass --kernel endless", "does not end"),
        ("k.s --kernel copy --shared-bytes 100000", "cannot start: one block needs more shared memory"),
        ("k.s --kernel copy --clock 1.4", "the clock is in MHz"),
        ("k.s --kernel copy --memory l2", "are for one loop"),
        ("k.s --kernel copy --device h100", "--device h100 is a sm_90"),
        ("k.s --kernel copy --trips 1=5", "there is no loop"),
        ("bulk.sass --kernel copy", "works on a barrier whose place is not known"),
        ("unknown.sass --kernel copy", "`FROB.WIDE` is not understood"),
        ("small.sass --kernel handed_on", "give --shared-bytes, at least 4"),
        ("bare.s --kernel sgemm_naive --target gfx942", "lacks the kernel's header"),
    ] {
        assert_says(&scratch.run(&format!("predict {words} {launch}")), 2, &[said]);
    }
    assert_says(&scratch.run("predict k.s --kernel copy --grid 0 --args ptr,ptr,1"), 2, &["at least 1"]);
    assert_says(
        &scratch.run("predict k.s --kernel copy --grid 1 --block-size 256 --args ptr,ptr,1"),
        2,
        &["at most 128"],
    );
}

#[test]
fn each_device_gets_a_row_for_the_kernels_of_its_target() {
    let run = folder()
        .run(&copy("k.sass k.s", "--args ptr,ptr,1 --device rtx-3060 --device mi300x --device a40 --format csv"));
    let devices = Vec::from_iter(run.out.lines().map(|row| row.split(',').nth(5).unwrap()));
    assert_eq!(devices, ["device", "rtx-3060", "mi300x", "a40"], "{}", run.err);
}

#[test]
fn annotate_with_a_launch_has_every_line() {
    let scratch = folder();
    let words = "annotate k.s --kernel counted --grid 10 --block-size 128 --args ptr,ptr,1000";
    let report = &scratch.run(&format!("{words} --format json")).json()["launches"][0];
    let line = |start: &str| {
        report["lines"].as_array().unwrap().iter().find(|it| it["text"].as_str().unwrap().starts_with(start)).unwrap()
    };
    assert_eq!(
        [&line("v_fma")["executions"], &line("s_endpgm")["executions"], &line("global_store")["bytes"]],
        [20_000.0, 20.0, 5120.0]
    );
    assert_says(&scratch.run(words), 0, &["s_endpgm", "20 k"]);
    assert_says(&scratch.run(&format!("{words} --format markdown")), 0, &["| Runs"]);
}

/// Copies on a card whose memory has half of the data sheet's bandwidth.
fn timings() -> String {
    let launch = |blocks: u32| {
        let microseconds = 2.0 + f64::from(blocks) * 1024.0 / 348e3;
        format!(
            "- {{listing: k.sass, kernel: copy, device: a40, grid: {blocks}, block_size: 128, args: 'ptr,ptr,0', measured_microseconds: {microseconds}}}\n"
        )
    };
    "version: 1\nlaunches:\n".to_owned() + &String::from_iter((1..=6).map(|size| launch(100_000 * size)))
}

#[test]
fn calibrate_finds_a_slower_memory_and_loses_no_file() {
    let scratch = folder();
    scratch.write("timed.yaml", timings());
    let fit = scratch.run("calibrate --launches timed.yaml -o card.yaml --plot fit.svg --format json").json();
    let device = &fit["devices"][0];
    assert!(device["error_before"].as_f64() > Some(0.4) && device["held_out_error"].as_f64() < Some(0.03), "{device}");
    let again = scratch.run("predict --launches timed.yaml --model card.yaml --format json").json();
    assert_near(again["launches"][5]["dram_gb_per_s"].as_f64().unwrap(), 348.0, 0.03);
    assert!(read(scratch.path("fit.svg")).contains("held out"));

    let before = ["card.yaml", "timed.yaml", "k.sass", "k.s"].map(|name| read(scratch.path(name)));
    for (more, said) in [
        ("-o card.yaml", "give --force"),
        ("-o card.yaml --force --model card.yaml", "this run uses it"),
        ("-o timed.yaml --force", "a list of launches"),
        ("-o k.s --force", "a listing"),
        ("--keep memory.drams", "is not fitted"),
    ] {
        assert_says(&scratch.run(&format!("calibrate --launches timed.yaml {more}")), 2, &[said]);
    }
    assert_eq!(before, ["card.yaml", "timed.yaml", "k.sass", "k.s"].map(|name| read(scratch.path(name))));
    assert_says(
        &scratch.run("calibrate --launches timed.yaml -o card.yaml --force --keep a40:memory.dram_efficiency"),
        0,
        &["Held out"],
    );
    assert!(!read(scratch.path("card.yaml")).contains("dram_efficiency"));
}

#[test]
fn a_faulty_launches_file_is_refused_with_the_place() {
    let scratch = folder();
    for (from, to, said) in [
        ("grid: 200000", "gird: 2", "timed.yaml:4: unknown key `gird`; did you mean `grid`?"),
        ("version: 1", "version: 2", "not 2"),
        ("grid: 300000, block_size: 128, args: 'ptr,ptr,0'", "grid: 3, block_size: 128", "launch 3: k.sass:"),
        ("device: a40, ", "", "does not say where it was timed"),
    ] {
        scratch.write("timed.yaml", timings().replace(from, to));
        assert_says(&scratch.run("calibrate --launches timed.yaml -o card.yaml"), 2, &[said]);
        assert!(!scratch.path("card.yaml").exists());
    }
}
