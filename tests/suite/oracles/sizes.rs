//! Checks the size of each instruction in source against the assembler's.

use std::collections::BTreeSet;
use std::process::Command;

use rayon::prelude::*;

use super::amd::instructions_of;
use super::compiled;
use super::programs::random_kernels;
use crate::support::*;

#[test]
#[ignore = "needs LLVM"]
fn instructions_are_as_long_as_llvm_mc_makes_them() {
    let of_target = |target: &str| {
        let compiled = decode(&compiled(target, &random_kernels(8), "-O3").listing(), target);
        let written = compiled
            .into_iter()
            .flat_map(|kernel| kernel.code)
            .map(|it| it.text)
            .chain(instructions_of(target).into_values());
        // People leave the choice of the encoding to the assembler.
        let lines: BTreeSet<_> =
            written.flat_map(|text| [text.replace("_e32", "").replace("_e64", ""), text]).collect();
        let folder = Scratch::new();
        folder.write(
            "k.s",
            lines.iter().zip(0..).map(|(line, index)| format!("at{index}:\n{line}\n")).collect::<String>(),
        );
        // It refuses a few of its disassembler's lines, and goes on.
        let options = ["-triple=amdgcn", "-show-encoding", &format!("-mcpu={target}")];
        let output = Command::new("llvm-mc-22").args(options).arg(folder.path("k.s")).output().unwrap().stdout;
        let output = String::from_utf8(output).unwrap();
        let sizes = format!("\n{output}")
            .split("\nat")
            .skip(1)
            .map(|it| Some(it.split_once("encoding: [")?.1.split_once(']')?.0.split(',').count()))
            .collect::<Vec<_>>();
        let (mut checked, mut faults) = (0, Vec::new());
        for (line, size) in lines.iter().zip(sizes).filter_map(|(line, size)| Some((line, size?))) {
            let own =
                decode(&format!("k:\nv_mov_b32 v0, v0\n{line}\ns_mov_b32 s0, s0\ns_endpgm"), target)[0].code[1].size;
            faults.extend((usize::from(own) != size).then(|| format!("{target}: {line} has {size} bytes, not {own}")));
            checked += 1;
        }
        println!("{target}: {} of {checked} sizes", checked - faults.len());
        assert!(checked > 1500, "{target}");
        faults
    };
    let targets = ["gfx803", "gfx906", "gfx90a", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1201"];
    let faults: Vec<_> = targets.into_par_iter().flat_map(of_target).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
