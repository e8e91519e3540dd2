//! Makes large listings: by compiling, from the corpus, or from nothing.

use std::process::Command;

use anyhow::{Context, Result, ensure};

pub const GCN: &str = include_str!("../../tests/corpus/listings/sgemm.gfx906.s");
pub const RDNA: &str = include_str!("../../tests/corpus/listings/sgemm.gfx1030.s");
const SASS: &str = include_str!("../../tests/corpus/listings/sgemm.sm_86.cuobjdump.txt");

fn target_line(listing: &str) -> &str {
    listing.lines().find(|line| line.contains(".amdgcn_target")).unwrap_or_default()
}

/// The last loop of a listing, that of the 8x8 SGEMM, without its label and branch.
fn compiled_body(listing: &str) -> String {
    let lines = listing.rsplit("Inner Loop Header").next().unwrap_or_default().lines().skip(1);
    lines.take_while(|line| !line.contains("s_cbranch")).flat_map(|line| [line, "\n"]).collect()
}

/// That loop alone, as llvm-mca needs it.
pub fn one_loop() -> String {
    format!("{}\nk:\n.L0:\n{}s_cbranch_vccnz .L0\ns_endpgm\n", target_line(GCN), compiled_body(GCN))
}

/// The kernels of `gemms.cu`.
pub fn compiled_gemms(target: &str) -> Result<String> {
    let source = tempfile::NamedTempFile::new()?;
    std::fs::write(&source, concat!(include_str!("../../tests/corpus/src/portable.h"), include_str!("gemms.cu")))?;
    let options = format!("-x hip --offload-device-only -nogpulib -nogpuinc -O3 -S -o - --offload-arch={target}");
    let output = Command::new("clang-22").args(options.split(' ')).arg(source.path()).output();
    let output = output.context("cannot run clang-22")?;
    ensure!(output.status.success(), "clang-22 failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// No two copies have the same loops.
pub fn amd_library(source: &str, copies: usize) -> String {
    let once_only = ["__hip_cuid", "amdgpu.max_num", "amdgcn_target", "code_object_version"];
    let lines = source.lines().take_while(|line| !line.contains(".amdgpu_metadata"));
    let lines: Vec<_> = lines.filter(|line| !once_only.iter().any(|it| line.contains(it))).collect();
    let mut library = format!("{}\n", target_line(source));
    for copy in 0..copies {
        for line in &lines {
            library += &line.replace("sgemm_", &format!("sgemm{copy}_")).replace(".L", &format!(".L{copy}"));
            library += "\n";
            if line.contains("Inner Loop Header") {
                library.extend([0, 3, 6, 9].map(|shift| format!("\ts_nop {}\n", copy >> shift & 7)));
            }
        }
    }
    library
}

/// Three kernels for each copy, as cuobjdump prints a library.
pub fn sass_library(copies: usize) -> String {
    (0..copies).map(|copy| SASS.replace("sgemm_", &format!("sgemm{copy}_"))).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Row,
    Nest,
    Branches,
    Waits,
}

/// Each part has about 600 instructions, which in most shapes are the loop body from the listing.
pub fn huge_kernel(listing: &str, shape: Shape, parts: usize) -> String {
    let with_wait = |number: usize| {
        let (factor, sum) = (10 + number % 8, 30 + number % 32);
        let load = format!("\tds_read_b32 v{factor}, v1 offset:{}\n\ts_waitcnt lgkmcnt(0)\n", 4 * number);
        load + &format!("\tv_fmac_f32_e32 v{sum}, v{factor}, v2\n\tv_fmac_f32_e32 v{}, v{factor}, v3\n", sum + 40)
    };
    let work = if shape == Shape::Waits { (0..150).map(with_wait).collect() } else { compiled_body(listing) };
    let branch = |label: usize| format!("\ts_cmp_lt_u32 s0, s1\n\ts_cbranch_scc1 .L{label}\n");
    let code: String = match shape {
        Shape::Row => (0..parts).map(|it| format!(".L{it}:\n{work}{}", branch(it))).collect(),
        Shape::Nest => (0..parts).map(|it| format!(".L{it}:\n{work}")).chain((0..parts).rev().map(branch)).collect(),
        Shape::Branches | Shape::Waits => {
            let skipped = (1..=parts).map(|it| format!("{}{work}.L{it}:\n", branch(it)));
            [".L0:\n".into()].into_iter().chain(skipped).chain([branch(0)]).collect()
        }
    };
    format!("{}\nhuge:\n{code}\ts_endpgm\n", target_line(listing))
}

/// Blocks of two instructions. The multiplier is prime, so each is the target of one branch, from anywhere.
pub fn tangle(blocks: usize) -> String {
    let block = |at: usize| format!(".L{at}:\n\tv_fmac_f32 v0, v1, v2\n\ts_cbranch_scc1 .L{}\n", at * 7919 % blocks);
    format!("{}\ntangle:\n{}\ts_endpgm\n", target_line(GCN), (0..blocks).map(block).collect::<String>())
}
