//! Tests `plot`. The HTML report has its own tests, in a browser.

use crate::support::*;

const CHARTS: [&str; 6] = ["cycles", "mix", "occupancy", "registers", "timeline", "roofline"];

/// Kernels with ever more FMAs for their one load, whose names differ only far from both ends.
fn library(kernels: u32) -> Scratch {
    let kernel = |index: u32| {
        let (name, fmas) =
            (format!("gemm_{0}tile{index}_{0}", "common_".repeat(14)), numbered("v_fmac_f32 v#, v1, v2", 8..9 + index));
        format!(
            "{name}:\n.L{index}:\nglobal_load_dword v3, v[4:5], off\n{fmas}\ns_waitcnt vmcnt(0)\ns_cbranch_scc1 .L{index}\ns_endpgm\n"
        )
    };
    let scratch = Scratch::new();
    scratch.write("k.s", format!(".amdgcn_target \"gfx906\"\n{}", (0..kernels).map(kernel).collect::<String>()));
    scratch
}

/// Each text of the chart. All must be anchored on the page.
fn texts(scratch: &Scratch, options: &str) -> Vec<String> {
    let run = scratch.run(&format!("plot k.s -o c.svg {options}"));
    assert_eq!(run.status, 0, "{}", run.err);
    let svg = read(scratch.path("c.svg"));
    let document = roxmltree::Document::parse(&svg).unwrap();
    let number = |node: roxmltree::Node, name| node.attribute(name).unwrap().parse::<f64>().unwrap();
    let text = |node: roxmltree::Node| {
        let is_inside = [("x", "width"), ("y", "height")]
            .iter()
            .all(|(at, size)| (0.0..number(document.root_element(), *size)).contains(&number(node, *at)));
        assert!(is_inside, "{options}: {node:?}");
        node.text().unwrap_or_default().trim().to_owned()
    };
    document.descendants().filter(|node| node.has_tag_name("text")).map(text).collect()
}

#[test]
fn long_names_stay_distinct_in_every_chart_and_size() {
    let scratch = library(3);
    for (chart, size) in CHARTS.into_iter().flat_map(|chart| [(chart, "960"), (chart, "360x200")]) {
        let texts = texts(&scratch, &format!("--chart {chart} --size {size}"));
        let names: std::collections::BTreeSet<_> =
            texts.iter().filter(|text| text.starts_with("ge") && text.contains('…')).collect();
        assert_eq!(names.len(), 3, "{chart} {size}: {texts:?}");
    }
}

#[test]
fn with_many_kernels_the_worst_or_the_first_by_sort_are_drawn() {
    let scratch = library(100);
    for (options, caption, drawn, left_out) in [
        ("", "the worst 12 of 100", "tile11_", "tile12_"),
        ("--sort utilization --reverse", "the first 12 of 100", "tile88_", "tile87_"),
    ] {
        assert!(texts(&scratch, &format!("--waves 1 --data d.csv {options}")).join(" ").contains(caption));
        let data = read(scratch.path("d.csv"));
        assert!(data.contains(drawn) && !data.contains(left_out));
    }
}

#[test]
fn kernels_come_in_the_order_in_which_they_are_asked_for() {
    let scratch = library(3);
    texts(&scratch, "--chart occupancy --kernel *tile2_* --kernel *tile0_* --data d.csv");
    let data = read(scratch.path("d.csv"));
    assert!(data.find("tile2_").unwrap() < data.find("tile0_").unwrap());
}

#[test]
fn titles_and_labels_are_shown_and_a_wrong_count_is_refused() {
    let scratch = library(2);
    let texts = texts(&scratch, "--title A<B --label before --label =after --data d.csv");
    assert!(["A<B", "before", "=after"].iter().all(|text| texts.iter().any(|own| own == text)), "{texts:?}");
    assert!(read(scratch.path("d.csv")).contains(",'=after,"));
    assert_eq!(scratch.run("plot k.s -o c.svg --label one").status, 2);
}

#[test]
fn the_data_is_what_the_code_says() {
    let scratch = library(1);
    scratch.write("even.yaml", "target: gfx906\nparent: gfx906\nmemory: {spread: 0, source: assumed}");
    let data = |chart: &str| {
        texts(&scratch, &format!("--chart {chart} --waves 1 --model even.yaml --data d.csv"));
        read(scratch.path("d.csv"))
    };
    assert!(data("mix").contains(",fma,1,0.25"));
    assert!(data("roofline").contains(",mi50,0.5,"));
    assert!(data("occupancy").contains(",step,24,10\n"));
    // The load issues first, its FMA one turn later, and the wait ends on the first turn after 285 cycles.
    let timeline = data("timeline");
    assert!(
        timeline.contains(",valu,4,8,fma\n") && timeline.contains(",load_to_wait,0,288,global_memory\n"),
        "{timeline}"
    );
}

#[test]
fn a_png_is_the_same_twice_and_has_twice_the_pixels() {
    let scratch = library(1);
    let [first, second] = ["a.png", "b.PNG"].map(|name| {
        assert_eq!(scratch.run(&format!("plot k.s --size 500x400 -o {name}")).status, 0);
        std::fs::read(scratch.path(name)).unwrap()
    });
    assert!(first == second);
    assert_eq!(first[16..24], [1000u32.to_be_bytes(), 800u32.to_be_bytes()].concat());
}

#[test]
fn a_roofline_with_no_point_is_refused() {
    let run = Scratch::new()
        .write("k.s", looped("gfx906", "v_fmac_f32 v0, v1, v2"))
        .run("plot k.s --chart roofline -o c.svg");
    assert!(run.status == 2 && run.err.contains("no point for a roofline"), "{}", run.err);
}

#[test]
fn the_readmes_chart_is_current() {
    let (scratch, examples) = (Scratch::new(), root().join("examples"));
    scratch.write("k.s", read(examples.join("sgemm.sm_86.sass")) + &read(examples.join("sgemm.gfx1100.s")));
    let shown = read("docs/images/cycles.svg");
    for figure in texts(&scratch, "--block-size 256").iter().filter(|text| text.starts_with('~')) {
        assert!(shown.contains(figure), "run docs/regenerate");
    }
}

#[test]
fn the_timeline_follows_no_starved_wave() {
    // The older waves always have something to issue, so the youngest never finish an iteration.
    let body = "--:-:-:-:6 XMAD R24, R25, R25, R26;\n--:-:1:-:2 LDG.E R21, [R22];\n--:-:1:-:2 LDG.E R21, [R22];\n\
                --:-:-:-:2 XMAD R24, R25, R25, R26;\n--:-:-:Y:1 FFMA R4, R20, R21, R4;\n--:-:-:-:6 XMAD R24, R25, R25, R26;";
    let scratch = Scratch::new();
    scratch.write("k.s", looped("sm_60", body));
    let texts = texts(&scratch, "--target sm_60 --chart timeline");
    assert!(texts.iter().any(|text| text.contains("one iteration of wave 1")), "{texts:?}");
}
