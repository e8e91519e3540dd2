//! Times the whole program beside its peers, and on growing inputs. `docs/performance.md` has the method.
//!
//! Needs `llvm-mca-22`, `llvm-mc-22` and GNU `time` on PATH.

mod listings;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use listings::{CDNA, GCN, RDNA2, RDNA3, Shape};

const RUNS: usize = 5;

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
    let assemble = |cpu| ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", cpu, "-filetype=null"];
    let simulate = ["llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx906"];
    let gate = [env!("CARGO_BIN_EXE_warpwave"), "check", "--min-fma-utilization", "1"];

    println!("| Input | Peer | warpwave | Peer's time | Times faster |\n|---|---|--:|--:|--:|");
    race("One loop", &save("loop.s", listings::one_loop())?, &ANALYZE, &simulate)?;
    for (name, source, renames_registers, command, cpu) in [
        ("600 GCN kernels", GCN, false, ANALYZE, "-mcpu=gfx906"),
        ("The same, `check`", GCN, false, gate, "-mcpu=gfx906"),
        ("The same, registers renamed", GCN, true, ANALYZE, "-mcpu=gfx906"),
        ("600 CDNA kernels", CDNA, false, ANALYZE, "-mcpu=gfx942"),
        ("600 RDNA2 kernels", RDNA2, false, ANALYZE, "-mcpu=gfx1030"),
        ("600 RDNA3 kernels", RDNA3, false, ANALYZE, "-mcpu=gfx1100"),
    ] {
        race(
            name,
            &save("library.s", listings::amd_library(source, 200, renames_registers))?,
            &command,
            &assemble(cpu),
        )?;
    }

    println!("\n| Input | File | Time | Over a tenth of it | Memory over file size |\n|---|--:|--:|--:|--:|");
    let grow = |name: &str, command: &[&str], make: &dyn Fn(usize) -> String| {
        growth(name, command, [&save("small", make(1))?, &save("large", make(10))?])
    };
    grow("6,000 GCN kernels", &ANALYZE, &|scale| listings::amd_library(GCN, 200 * scale, false))?;
    grow("The same, `check`", &gate, &|scale| listings::amd_library(GCN, 200 * scale, false))?;
    grow("3,000 SASS kernels", &ANALYZE, &|scale| listings::sass_library(100 * scale))?;
    for (name, shape) in [
        ("One kernel: 1,700 loops in a row", Shape::Row),
        ("One kernel: a nest 1,700 deep", Shape::Nest),
        ("One kernel: one loop of 3,400 blocks", Shape::Branches),
        ("One kernel: 1,700 loops, no two instructions alike", Shape::Varied),
    ] {
        grow(name, &ANALYZE, &|scale| listings::huge_kernel(shape, 170 * scale))?;
    }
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

fn growth(name: &str, command: &[&str], [small, large]: [&Path; 2]) -> Result<()> {
    let ([_, cost], ratio) = alternate([(command, small), (command, large)])?;
    let size = large.metadata()?.len() as f64;
    println!("| {name} | {:.0} MB | {:.1} s | {ratio:.1} | {:.1} |", size / 1e6, cost.seconds, cost.peak_bytes / size);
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
