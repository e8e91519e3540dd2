//! Checks the waits in compiler output. It is correct code, so any hazard found in it is a false alarm.

use rayon::prelude::*;
use warpwave::Code;
use warpwave_ir::{Class, Effect, Flow};
use warpwave_models::Catalog;

use super::programs::random_kernels;
use super::{compiled, targets};
use crate::support::*;
use crate::waits::{assert_most_are_found, check, removals};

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
    // These two lack the lane permutes of the random programs.
    builds.extend(["gfx600", "gfx700"].map(|target| (target.into(), source("sgemm") + &source("probes"), "-O3")));
    builds.push(("gfx1250".into(), portable, "-O3"));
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

#[test]
#[ignore = "needs CUDA and LLVM"]
fn removing_a_needed_wait_from_random_programs_is_noticed() {
    let amd = ["gfx803", "gfx906", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
    for (vendor, targets) in [("AMD", amd), ("NVIDIA", ["sm_52", "sm_70", "sm_86", "sm_90", "sm_100", "sm_120"])] {
        let of_target = |target| removals(&compiled(target, &random_kernels(3), "-O3").listing(), target);
        assert_most_are_found(vendor, &targets.into_par_iter().flat_map(of_target).collect::<Vec<_>>());
    }
}

/// LLVM pads with no more than a hazard needs. So where the next instruction is the first to use the only product in
/// sight, one wait state less is too few.
#[test]
#[ignore = "needs LLVM"]
fn shortening_a_needed_no_op_is_noticed() {
    let of_target = |target: &str| {
        let machine = Catalog::default().machine(target, None).unwrap();
        let (mut shortened, mut missed) = (0, Vec::new());
        for mut kernel in decode(&compiled(target, &random_kernels(24), "-O3").listing(), target) {
            for at in 1..kernel.code.len() - 1 {
                let (Effect::Idle(states), user) = (kernel.code[at].effect, &kernel.code[at + 1]) else { continue };
                let in_sight = kernel.code[..at].iter().rev().take(18).take_while(|it| it.flow == Flow::Next);
                let products = Vec::from_iter(in_sight.clone().filter(|it| it.class == Class::Matrix));
                let [product] = products[..] else { continue };
                let is_result = |register| product.writes().any(|own| own == register);
                let mut between = in_sight.take_while(|it| it.class != Class::Matrix);
                let is_first = !between.any(|it| it.reads().chain(it.writes()).any(is_result));
                if is_first && user.class != Class::Matrix && user.reads().any(is_result) {
                    kernel.code[at].effect = Effect::Idle(states - 1);
                    missed.extend(
                        (check(&kernel, &machine).short_stalls == 0)
                            .then(|| format!("{target}:{}", kernel.code[at].line)),
                    );
                    kernel.code[at].effect = Effect::Idle(states);
                    shortened += 1;
                }
            }
        }
        println!("{target}: {} of {shortened} shortened no-ops are found", shortened - missed.len());
        assert!(shortened > 20, "{target}");
        missed
    };
    let missed: Vec<_> = ["gfx908", "gfx90a", "gfx942", "gfx950"].into_par_iter().flat_map(of_target).collect();
    assert!(missed.is_empty(), "{missed:?}");
}
