//! Many kernels, and huge ones. Their speed is measured by the benchmark.

use std::process::{Command, Stdio};

use warpwave::Code;
use warpwave_ir::{Flow, InstructionId, Kernel};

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

/// All that the IR says of an instruction, apart from where it is stored.
fn meaning(kernel: &Kernel, id: InstructionId) -> impl PartialEq + std::fmt::Debug + use<> {
    let own = kernel.at(id);
    let registers = (Vec::from_iter(kernel.sources_of(own)), Vec::from_iter(kernel.results_of(own)));
    let counters = (kernel.signals_of(own).to_vec(), kernel.waits_of(own).to_vec());
    let facts = (own.class, own.work, own.guard, own.effect, own.size, kernel.access_of(own));
    (kernel.text_of(own).into_owned(), registers, Vec::from_iter(kernel.computations_of(own)), counters, facts)
}

/// An instruction is copied from an earlier one that differs only in its vector registers.
#[test]
fn an_instruction_means_the_same_after_others_as_alone() {
    let spellings = "v_add_f32 v1, -v2, v2\nv_add_f32 v1, -v2, v3\nv_add_f32 v1, |v2|, v2\nv_add_f32 v1, |v2|, v3\n\
        v_add_f32 v1,v2, v2\nv_add_f32 v1,v2, v3\nv_add_f32 v1, V2, v2\nv_add_f32 v1, V2, v3\n\
        v_add_f32 v1, v [2], v2\nv_add_f32 v1, v [2], v3\nv_sub_f32 v1, v1, v1\nv_sub_f32 v1, v2, v3\n\
        v_sub_f32 v1, v2, v256\nv_sub_f32 v1, v2, s3\nv_sub_f32 v1, v2, v010\n\
        ds_read_b64 v[0:1], v2\nds_read_b64 v[4:5], v4\nds_read_b64 v[255:256], v2\nds_read_b64 v[1:0], v2";
    for (target, file) in [("gfx906", "probes.gfx906.s"), ("gfx942", "sgemm.gfx942.s"), ("gfx1100", "probes.gfx1100.s")]
    {
        let mut lines = Vec::from_iter(spellings.lines().map(String::from));
        for kernel in decode(&read(corpus(file)), target) {
            let vector = kernel.instructions().map(|it| kernel.text_of(it).into_owned());
            lines.extend(vector.filter(|text| !text.starts_with("s_")));
        }
        let read = |lines: &[String]| {
            decode(&format!("k:\nv_mov_b32 v0, 0\n{}\ns_endpgm", lines.join("\n")), target).remove(0)
        };
        let together = read(&lines);
        for (line, id) in lines.chunks(1).zip(1..) {
            assert_eq!(meaning(&together, InstructionId(id)), meaning(&read(line), InstructionId(1)), "{target}");
        }
    }
}

/// Past some thousands of different instructions, the rest of a kernel is stored as templates, and past more
/// thousands these leave a constant open.
#[test]
fn code_means_the_same_after_many_different_instructions() {
    const FILLER: u32 = 14_000;
    for (target, file, filler) in [
        ("gfx906", "probes.gfx906.s", "v_mul_f32 v1, #.5, v2"),
        ("gfx942", "sgemm.gfx942.s", "v_mul_f32 v1, #.5, v2"),
        ("gfx1100", "probes.gfx1100.s", "v_mul_f32 v1, #.5, v2"),
        ("sm_90", "probes.sm_90.cuobjdump.txt", "FMUL R1, R2, #.5;"),
    ] {
        let mut body = String::new();
        if !target.starts_with("sm_") {
            // The last is the number that stands for a blank.
            body += &["0x00012f", "0xABCD", "0777", "-300", "4294967296", "0xb1a2c0de"]
                .map(|it| format!("v_or_b32 v1, {it}, v2\n"))
                .concat();
        }
        for kernel in decode(&read(corpus(file)), target) {
            let end = if target.starts_with("sm_") { ";\n" } else { "\n" };
            body.extend(kernel.instructions().filter(|it| it.flow == Flow::Next).map(|it| kernel.text_of(it) + end));
        }
        let [plain, templated] = [0, 1].map(|step| {
            let filler = numbered(filler, (0..FILLER).map(|it| it * step));
            looped(target, &body).replace("\nL:\n", &format!("\n{filler}\nL:\n"))
        });
        let [few, many] = [&plain, &templated].map(|text| decode(text, target).remove(0));
        assert!(few.fillings.is_empty(), "{file}");
        assert!(many.tables.forms.len() < FILLER as usize && many.constants.len() > FILLER as usize, "{file}");
        for id in few.ids().skip(FILLER as usize) {
            assert_eq!(meaning(&few, id), meaning(&many, id), "{file}");
        }
        let findings = |text| {
            let report = kernel(target, text);
            serde_json::json!([report.hot_region, report.diagnostics, report.detail])
        };
        assert!(findings(&plain) == findings(&templated), "{file}");
    }
}
