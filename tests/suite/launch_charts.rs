//! Tests `plot` and `report` on whole launches.

use std::collections::BTreeMap;

use crate::support::*;

const LADDER: &str = "n: 1024
sizes: {from: 1024, to: 1280, step: 128}
launches:
  - {label: tiled, listing: k.sass, kernel: sgemm_tiled, grid: n/16 x n/16, block_size: 256, args: 'ptr,ptr,ptr,n', measured_microseconds: 700}
  - {label: wide, listing: k.sass, kernel: sgemm_8x8, grid: n/128 x n/128, block_size: 256, args: 'ptr,ptr,ptr,n'}";

fn ladder() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("k.sass", read("examples/sgemm.sm_86.sass")).write("l.yaml", LADDER);
    scratch
}

/// The rows of a chart's data, by column.
fn data(scratch: &Scratch, options: &str) -> Vec<BTreeMap<String, String>> {
    assert_says(&scratch.run(&format!("plot {options} -o c.svg --data c.csv")), 0, &[]);
    let text = read(scratch.path("c.csv"));
    let mut rows = text.lines().map(|line| line.split(',').map(String::from));
    let header = rows.next().unwrap();
    rows.map(|row| header.clone().zip(row).collect()).collect()
}

fn figure(row: &BTreeMap<String, String>, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[test]
fn a_ladder_keeps_its_order_and_its_gains_are_in_time() {
    let scratch = ladder();
    let [tiled, wide] = &data(&scratch, "--launches l.yaml --chart speedup")[..] else { panic!("two steps") };
    assert_eq!([&tiled["label"], &wide["label"], &tiled["measured_microseconds"]], ["tiled", "wide", "700.0"]);
    assert_near(figure(wide, "gain"), figure(tiled, "microseconds") / figure(wide, "microseconds"), 1e-3);
    assert_near(figure(wide, "rate") * figure(wide, "microseconds"), 2.0 * 1024f64.powi(3) / 1e6, 1e-3);
    assert!(read(scratch.path("c.svg")).contains("<polygon"));
    assert_eq!(data(&scratch, "--launches l.yaml --chart speedup --sort time --reverse --top 1")[0]["label"], "wide");
}

#[test]
fn a_roofline_and_the_traffic_go_by_what_each_level_moves() {
    let scratch = ladder();
    let (point, levels) = (
        data(&scratch, "--launches l.yaml --chart roofline").remove(1),
        data(&scratch, "--launches l.yaml --chart traffic"),
    );
    // Each of 64 blocks reads two strips of 128 x 1024 floats, and each store to C fills a quarter of its sectors.
    let in_l2 = 4.0 * (64.0 * 2.0 * 128.0 * 1024.0 + 4.0 * 1024.0 * 1024.0);
    assert_near(figure(&point, "flops_per_l2_byte"), 2.0 * 1024f64.powi(3) / in_l2, 0.05);
    assert_near(figure(levels.iter().rfind(|it| it["level"] == "l2").unwrap(), "bytes"), in_l2, 0.05);
    assert!(figure(&point, "flops_per_byte") > 2.0 * figure(&point, "flops_per_l2_byte"));
}

#[test]
fn the_time_steps_up_where_a_unit_gets_a_second_block() {
    // 64, 81 and 100 blocks on 82 SMs.
    let rows = data(&ladder(), "--launches l.yaml --chart sizes");
    let [small, full, over] = [3, 4, 5].map(|row| figure(&rows[row], "microseconds") / figure(&rows[row], "size"));
    assert!(full < 1.1 * small && over > 1.3 * full, "{rows:?}");
}

#[test]
fn a_policy_gives_each_kernel_its_block_and_its_launches() {
    let scratch = ladder();
    let entry = |side: u32| format!("{{kernel: sgemm_8x8, grid: {0}x{0}, args: 'ptr,ptr,ptr,{side}'}}", side / 128);
    scratch.write(
        "p.yaml",
        format!(
            "inputs: [k.sass]\ndevices: [a40, mi50]\nlaunch: [{{block_size: 256}}, {}, {}]",
            entry(512),
            entry(256)
        ),
    );
    let rows = data(&scratch, "--policy p.yaml --chart sizes");
    assert_eq!(Vec::from_iter(rows.iter().map(|it| [&it["device"], &it["size"]])), [["a40", "256"], ["a40", "512"]]);
    assert_says(
        &scratch.run("report --policy p.yaml -o -"),
        0,
        &["sgemm_8x8 (grid 4x4)", "sgemm_naive", "The whole kernel"],
    );
}

#[test]
fn what_a_chart_lacks_is_named() {
    let scratch = ladder();
    assert_says(&scratch.run("plot k.sass --chart speedup -o c.svg"), 2, &["give --launches"]);
    for (old, new, expected) in [
        ("sizes: {from: 1024, to: 1280, step: 128}", "", "several sizes"),
        ("n: 1024\nsizes: {from: 1024, to: 1280, step: 128}", "", "launch 1: `n` is used, and has no value"),
        ("to: 1280", "to: 99999999", "from 1 to 200 values"),
        ("n/16 x", "n/0 x", "l.yaml:4"),
    ] {
        scratch.write("l.yaml", LADDER.replace(old, new));
        assert_says(&scratch.run("plot --launches l.yaml --chart sizes -o c.svg"), 2, &[expected]);
    }
}

#[test]
fn a_page_quotes_only_sources_that_lie_with_the_listing() {
    let page = |source: &str| {
        let scratch = Scratch::new();
        let listing = format!(
            ".file 1 \"{}\"\n{}",
            source.replace('~', scratch.path("").to_str().unwrap()),
            whole_kernel("k", ".loc 1 1 0\nv_fmac_f32 v0, v1, v2", &[])
        );
        for name in ["own/k.hip", "own/key.txt", "own/.hidden.hip", "other/secret.hip"] {
            scratch.write(name, "the_text");
        }
        run_in(&scratch.write("own/k.s", listing).path("own"), "report k.s -o -").out.contains("the_text")
    };
    assert_eq!(["k.hip", "/built/elsewhere/k.hip", "~/own/k.hip"].map(page), [true; 3]);
    assert_eq!(["key.txt", ".hidden.hip", "../other/secret.hip", "~/other/secret.hip"].map(page), [false; 4]);
}

#[test]
fn a_wait_names_all_its_loads_and_those_before_the_loop() {
    let kernels = run_in(root(), "annotate examples/sgemm.gfx1100.s --format json").json()["kernels"].clone();
    let lines = Vec::from_iter(kernels.as_array().unwrap().iter().flat_map(|it| it["lines"].as_array().unwrap()));
    let awaited = |line: u32| lines.iter().find(|it| it["line"] == line).unwrap()["waits_for"].to_string();
    assert_eq!([49, 215, 500].map(awaited), ["[44,45]", "[203,204,205,206,207]", "[451]"]);
}
