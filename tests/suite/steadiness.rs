//! Checks that changes which cost hardware next to nothing move no estimate by over 1%.

use warpwave::Options;

use crate::support::*;

/// With the lines of the hot region.
fn cycles(text: &str) -> (f64, [usize; 2]) {
    let options = |options: &mut Options| {
        (options.kernels, options.settings.block_size) = (vec!["sgemm_8x8".into()], block(256));
    };
    let region = try_analyze(text, options).unwrap().remove(0).hot_region;
    (region.cycles, [region.first_line as usize, region.last_line as usize])
}

#[test]
fn a_no_op_anywhere_changes_little() {
    let nop = "NOP; /* 0x0000000000007918 */\n/* 0x000fe20000000000 */";
    for (file, line) in
        [("gfx906.s", "s_nop 0"), ("gfx942.s", "s_nop 0"), ("gfx1100.s", "s_nop 0"), ("sm_90.nvdisasm.txt", nop)]
    {
        let text = read(corpus(&format!("sgemm.{file}")));
        let (before, [first, last]) = cycles(&text);
        for place in (first..last).step_by((last - first) / 4) {
            let mut lines = Vec::from_iter(text.lines());
            // The second half of an encoding has a line of its own.
            lines.insert(place + usize::from(lines[place].trim_start().starts_with("/* 0x")), line);
            assert_near(cycles(&lines.join("\n")).0, before, 0.01);
        }
    }
}

#[test]
fn a_few_cycles_of_latency_change_little() {
    for target in ["sm_86", "sm_90"] {
        let (text, scratch) = (read(corpus(&format!("sgemm.{target}.cuobjdump.txt"))), Scratch::new());
        scratch.write("k.sass", text);
        let at = |latency: u32| {
            scratch.write(
                "m.yaml",
                format!("target: {target}\nparent: {target}\nmemory: {{l2: {latency}, source: assumed}}"),
            );
            let run = scratch.run("analyze k.sass --kernel sgemm_8x8 --block-size 256 --model m.yaml --format json");
            run.json()["kernels"][0]["hot_region"]["cycles"].as_f64().unwrap()
        };
        let before = at(250);
        (251..255).for_each(|latency| assert_near(at(latency), before, 0.01));
    }
}
