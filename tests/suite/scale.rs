//! Many kernels, and huge ones. Their speed is measured by the benchmark.

use std::process::{Command, Stdio};

use warpwave::Code;

use crate::support::*;

/// Kernel `kN` has N multiply-adds and 12 additions, each of which takes one turn in the same pipe.
fn library(sizes: impl Iterator<Item = u32>) -> Scratch {
    let kernel = |size: u32| {
        let body = numbered("v_fmac_f32 v#, v1, v2", 20..20 + size) + "\n" + &numbered("v_add_u32 v#, v1, v2", 4..16);
        format!("k{size}:\n.L{size}:\n{body}\ns_cbranch_scc1 .L{size}\ns_endpgm\n")
    };
    let scratch = Scratch::new();
    scratch.write(
        "all.s",
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n".to_owned() + &sizes.map(kernel).collect::<String>(),
    );
    scratch
}

fn names(table: &str) -> Vec<&str> {
    table.lines().filter(|line| line.contains(" gfx906 ")).filter_map(|line| line.split_whitespace().next()).collect()
}

#[test]
fn many_kernels_get_one_row_each_in_the_order_asked_for() {
    let scratch = library([36, 4, 12, 1, 2, 3, 5, 6, 7].into_iter());
    let table = scratch.run("analyze all.s").out;
    assert_eq!(names(&table), ["k36", "k4", "k12", "k1", "k2", "k3", "k5", "k6", "k7"]);
    assert!(table.lines().any(|row| row.starts_with(" k12 ") && row.contains("~50%")), "{table}");
    assert_eq!(names(&scratch.run("analyze all.s --sort utilization").out)[..2], ["k1", "k2"]);
    assert_eq!(names(&scratch.run("analyze all.s --sort utilization --reverse").out)[..2], ["k36", "k12"]);
    assert_eq!(scratch.run("analyze all.s --sort registers --format json").json()["kernels"][1]["name"], "k12");

    let screens = |options: &str| scratch.run(&format!("analyze all.s {options}")).out.matches("  Advice  ").count();
    assert_eq!(["", "--full", "--kernel k?", "--kernel k? --summary"].map(screens), [0, 9, 7, 0]);
}

#[test]
fn a_summary_does_not_hide_warnings() {
    let scratch = library(1..10);
    scratch.write("all.s", read(scratch.path("all.s")).replace("v_fmac_f32 v24", "v_odd v24"));
    let table = scratch.run("analyze all.s").out;
    assert!(
        table.contains(" k5 ! ") && !table.contains(" k4 ! ") && table.contains("and 2 more of this kind"),
        "{table}"
    );
}

#[test]
fn results_are_the_same_at_any_thread_count() {
    let output = |threads: u32, arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_warpwave"));
        command.args(arguments.split(' ')).current_dir(corpus("")).env("RAYON_NUM_THREADS", threads.to_string());
        command.output().unwrap().stdout
    };
    let files = "probes.gfx906.s sgemm.gfx942.s probes.gfx1100.s probes.sm_86.cuobjdump.txt sgemm.sm_90.nvdisasm.txt";
    for command in ["analyze --format json", "analyze", "check --min-fma-utilization 0 --format json"] {
        let [one, many] = [1, 7].map(|threads| output(threads, &format!("{command} {files}")));
        assert!(one.len() > 2000 && one == many, "{command}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = library(1..60);
    for arguments in
        ["analyze all.s --format json", "analyze all.s", "annotate all.s --format csv", "completions bash", "man"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_warpwave"));
        command.args(arguments.split(' ')).current_dir(scratch.path("")).stdout(writer).stderr(Stdio::piped());
        let output = command.output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{arguments}");
    }
}

#[test]
fn every_loop_of_a_very_deep_nest_is_listed() {
    const DEPTH: u32 = 3000;
    let (heads, ends) =
        (numbered(".L#: v_fmac_f32 v0, v1, v2", 0..DEPTH), numbered("s_cbranch_scc1 .L#", (0..DEPTH).rev()));
    let kernel = kernel("gfx906", &format!("k:\n{heads}\n{ends}\ns_endpgm"));
    assert_eq!(codes(&kernel), [Code::NestTooLong]);
    assert_eq!((counts(&kernel.hot_region), kernel.loops.len()), ((2, 1, 128), DEPTH as usize));
    for (facts, depth) in kernel.loops.iter().zip(1..) {
        let inside = u64::from(DEPTH + 1 - depth);
        assert_eq!((facts.depth, facts.instructions, facts.fma_instructions), (depth, 2 * inside, inside));
        assert_eq!((facts.first_line, facts.last_line), (1 + depth, 2 * DEPTH + 2 - depth));
    }
}

#[test]
fn a_huge_kernel_keeps_its_place_and_its_chains() {
    let kernel = |links: u32| {
        let body = "v_fmac_f32 v0, v1, v2\nv_add_f32 v3, v0, v0\n".repeat(links as usize);
        format!("k{links}:\n.L{links}:\n{body}s_cbranch_scc1 .L{links}\ns_endpgm\n")
    };
    let kernels = analyze(&format!(".amdgcn_target \"gfx906\"\n{}", [1, 30_000, 2].map(kernel).concat()));
    assert_eq!(Vec::from_iter(kernels.iter().map(|it| &*it.name)), ["k1", "k30000", "k2"]);
    // Each instruction of a wave64 takes 4 cycles on a SIMD of 16 lanes, and only the multiply-adds feed one another.
    let chains = &kernels[1].hot_region.chains;
    assert_eq!((chains.recurrence_cycles, chains.critical_path_cycles), (120_000.0, 120_004));
    assert_eq!(chains.recurrence.as_ref().unwrap().lines.len(), 30_000);
    assert_near(kernels[1].hot_region.fma_utilization.unwrap(), 0.5, 0.01);
}

#[test]
fn a_tangle_of_branches_is_counted_whole_and_is_a_doubt() {
    const BLOCKS: u32 = 5000;
    // The multiplier is prime, so each label is the target of one branch, from anywhere.
    let block = |at: u32| format!(".L{at}: v_fmac_f32 v0, v1, v2\ns_cbranch_scc1 .L{}\n", at * 7919 % BLOCKS);
    let kernel = kernel("gfx906", &format!("k:\n{}s_endpgm", (0..BLOCKS).map(block).collect::<String>()));
    assert_eq!(kernel.instructions, u64::from(2 * BLOCKS + 1));
    assert!(codes(&kernel).contains(&Code::NestTooLong), "{:?}", kernel.diagnostics);
}
