//! Compiler output is correct code, so any hazard found in it is a false alarm.

use rayon::prelude::*;
use warpwave::Code;

use super::programs::random_kernels;
use super::{compiled, targets};
use crate::support::*;

#[test]
#[ignore = "needs CUDA and LLVM"]
fn compiler_output_misses_no_wait() {
    let source = |name: &str| read(format!("tests/corpus/src/{name}.cu"));
    let portable = source("sgemm") + &source("probes") + &random_kernels(16);
    let sample = ["sm_52", "sm_60", "sm_61", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120"];
    let mut builds: Vec<_> = targets("sm_").into_iter().map(|target| (target, super::wide_set(), "-O3")).collect();
    builds.extend(sample.map(|target| (target.into(), portable.clone(), "-O3")));
    for target in [
        "gfx803", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1151",
        "gfx1201",
    ] {
        let has_matrix_unit = !matches!(target, "gfx803" | "gfx906" | "gfx1010" | "gfx1030");
        let own = portable.clone() + &if has_matrix_unit { source("matrix") } else { String::new() };
        builds.extend(["-O3", "-O1"].map(|level| (target.into(), own.clone(), level)));
    }
    builds.extend(["gfx942", "gfx1100"].map(|target| (target.into(), random_kernels(4), "-O0")));
    let check = |(target, source, level): &(String, String, &str)| analyze(&compiled(target, source, level).listing());
    let kernels: Vec<_> = builds.par_iter().flat_map(check).collect();
    let mut alarms = Vec::new();
    for kernel in &kernels {
        let faults = kernel.diagnostics.iter().filter(|it| matches!(it.code, Code::MissingWait | Code::ShortStall));
        alarms.extend(faults.map(|it| format!("{} {} line {}: {}", kernel.target, kernel.name, it.line, it.message)));
        assert_eq!(kernel.unknown_instructions, 0, "{:?}", kernel.diagnostics);
    }
    let instructions: u64 = kernels.iter().map(|kernel| kernel.instructions).sum();
    println!("{} false alarms in {} kernels with {instructions} instructions", alarms.len(), kernels.len());
    assert!(alarms.is_empty(), "{}", alarms.join("\n"));
}
