//! Times the whole program beside its peers, and on growing inputs. `docs/performance.md` has the method.
//!
//! Needs `clang-22`, `llvm-mca-22`, `llvm-mc-22` and GNU `time` on PATH.

mod listings;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use listings::{GCN, RDNA, Shape};

const RUNS: usize = 3;

fn main() -> Result<()> {
    // `cargo test --all-targets` starts benchmarks too, without this flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let save = |name: &str, text: String| -> Result<PathBuf> {
        std::fs::write(folder.path().join(name), text)?;
        Ok(folder.path().join(name))
    };
    let assemble = |target| ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-filetype=null", "-mcpu", target];
    let simulate = ["llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx906"];
    let gate = [env!("CARGO_BIN_EXE_warpwave"), "check", "--min-fma-utilization", "1", "--block-size", "256"];

    println!("| Input | Peer | warpwave | Peer's time | Times faster |\n|---|---|--:|--:|--:|");
    race("One loop", &save("loop.s", listings::one_loop())?, &ANALYZE, &simulate)?;
    for target in ["gfx906", "gfx942", "gfx1030"] {
        let library = save("library.s", listings::amd_library(&listings::compiled_gemms(target)?, 6))?;
        race(&format!("648 varied, {target}"), &library, &ANALYZE, &assemble(target))?;
    }

    launches(&simulate, &save("loop.s", listings::one_loop())?)?;

    println!("\n| Input | File | Time | Over a tenth of it | Memory | Over a tenth of it |\n|---|--:|--:|--:|--:|--:|");
    let grow = |name: &str, command: &[&str], make: &dyn Fn(usize) -> String| {
        growth(name, command, [&save("small", make(1))?, &save("large", make(10))?])
    };
    grow("6,000 copies, gfx906", &ANALYZE, &|scale| listings::amd_library(GCN, 200 * scale))?;
    grow("The same, `check`", &gate, &|scale| listings::amd_library(GCN, 200 * scale))?;
    grow("3,000 copies, sm_86", &ANALYZE, &|scale| listings::sass_library(100 * scale))?;
    for (name, shape) in [
        ("One kernel: 1,700 loops in a row", Shape::Row),
        ("One kernel: a nest 1,700 deep", Shape::Nest),
        ("One kernel: one loop of 3,400 blocks", Shape::Branches),
    ] {
        grow(name, &ANALYZE, &|scale| listings::huge_kernel(GCN, shape, 170 * scale))?;
    }
    grow("The same on gfx1030, `check`", &gate, &|scale| listings::huge_kernel(RDNA, Shape::Branches, 170 * scale))?;
    grow("One loop, a wait in every four lines", &ANALYZE, &|scale| {
        listings::huge_kernel(GCN, Shape::Waits, 170 * scale)
    })?;
    grow("100,000 instructions, half of them branches to anywhere", &ANALYZE, &|scale| listings::tangle(5000 * scale))?;
    Ok(())
}

const ANALYZE: [&str; 4] = [env!("CARGO_BIN_EXE_warpwave"), "analyze", "--format", "json"];

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    peak_bytes: f64,
}

fn race(name: &str, file: &Path, ours: &[&str], theirs: &[&str]) -> Result<()> {
    let ([own, peer], ratio) = alternate([(ours, file), (theirs, file)])?;
    let [own, peer] = [own, peer].map(|cost| 1000.0 * cost.seconds);
    println!("| {name} | {} | {own:.0} ms | {peer:.0} ms | {ratio:.1} |", theirs[0]);
    Ok(())
}

/// Each against llvm-mca's time for one loop.
fn launches(simulate: &[&str], one_loop: &Path) -> Result<()> {
    println!("\n| Launch | Time | Over llvm-mca's | Memory |\n|---|--:|--:|--:|");
    let (nvidia, amd, small) =
        ("examples/sgemm.sm_86.sass", "examples/sgemm.gfx1100.s", "tests/corpus/launches/gfx942.s");
    for (name, file, kernel, grid, block, args) in [
        ("A transpose of 16,384², gfx942", small, "transposed", "128x16384", "128", "ptr,ptr,16384"),
        ("A triangular nest, gfx942", small, "triangle", "4096", "128", "ptr,ptr,100000"),
        ("Naive SGEMM of 4,096³, sm_86", nvidia, "sgemm_naive", "128x512", "256", "ptr,ptr,ptr,4096"),
        ("Tiled SGEMM of 4,096³, sm_86", nvidia, "sgemm_tiled", "256x256", "256", "ptr,ptr,ptr,4096"),
        ("8x8 SGEMM of 4,096³, sm_86", nvidia, "sgemm_8x8", "32x32", "256", "ptr,ptr,ptr,4096"),
        ("The same with 512 times the work", nvidia, "sgemm_8x8", "256x256", "256", "ptr,ptr,ptr,32768"),
        ("8x8 SGEMM of 4,096³, gfx1100", amd, "sgemm_8x8", "32x32", "256", "ptr,ptr,ptr,4096"),
    ] {
        let ours = [ANALYZE[0], "predict", "--kernel", kernel, "--grid", grid, "--block-size", block, "--args", args];
        let ([_, own], ratio) = alternate([(simulate, one_loop), (&ours, Path::new(file))])?;
        println!("| {name} | {:.0} ms | {ratio:.1} | {:.0} MB |", 1000.0 * own.seconds, own.peak_bytes / 1e6);
    }
    Ok(())
}

fn growth(name: &str, command: &[&str], [small, large]: [&Path; 2]) -> Result<()> {
    let ([tenth, whole], ratio) = alternate([(command, small), (command, large)])?;
    let [size, memory] = [large.metadata()?.len() as f64, whole.peak_bytes].map(|bytes| bytes / 1e6);
    let memory_ratio = whole.peak_bytes / tenth.peak_bytes;
    println!("| {name} | {size:.0} MB | {:.1} s | {ratio:.1} | {memory:.0} MB | {memory_ratio:.1} |", whole.seconds);
    Ok(())
}

/// Runs two commands in turn, so that both meet the same noise. Gives the pair of runs with the median ratio of times.
fn alternate([first, second]: [(&[&str], &Path); 2]) -> Result<([Cost; 2], f64)> {
    let mut pairs = (0..RUNS).map(|_| Ok([run(first)?, run(second)?])).collect::<Result<Vec<_>>>()?;
    let ratio = |pair: &[Cost; 2]| pair[1].seconds / pair[0].seconds;
    pairs.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
    Ok((pairs[RUNS / 2], ratio(&pairs[RUNS / 2])))
}

fn run((command, file): (&[&str], &Path)) -> Result<Cost> {
    let start = Instant::now();
    let output = Command::new("time").args(["-f", "%M"]).args(command).arg(file).stdout(Stdio::null()).output();
    let (output, seconds) = (output.context("cannot run GNU time")?, start.elapsed().as_secs_f64());
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{} failed: {messages}", command[0]);
    let kilobytes: f64 = messages.lines().last().unwrap_or_default().parse()?;
    Ok(Cost { seconds, peak_bytes: 1024.0 * kilobytes })
}
