//! Checks illegal instructions against llvm-mc and the compilers. `LEGALITY_SEED=5` makes other changes to the
//! operands.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rayon::prelude::*;

use super::amd::instructions_of;
use super::programs::random_kernels;
use super::{compiled, targets, wide_set};
use crate::legality::{complaints, complaints_by_line};
use crate::support::*;

const CHANGES: usize = 5000;
const FAMILIES: [(&str, u32); 12] = [
    ("gfx803", 64),
    ("gfx900", 64),
    ("gfx906", 64),
    ("gfx908", 64),
    ("gfx90a", 64),
    ("gfx942", 64),
    ("gfx950", 64),
    ("gfx1010", 32),
    ("gfx1030", 32),
    ("gfx1100", 32),
    ("gfx1151", 32),
    ("gfx1201", 32),
];

#[test]
#[ignore = "needs LLVM"]
fn changed_operands_of_compiled_code_are_illegal_when_llvm_mc_refuses_them() {
    assert_agreement(&FAMILIES, 0.99, |target| {
        let mut listings = vec![compiled(target, &random_kernels(8), "-O3").listing()];
        let files = ["sgemm", "probes", "matrix"].map(|name| corpus(&format!("{name}.{target}.s")));
        listings.extend(files.iter().filter(|file| file.exists()).map(read));
        let kernels = listings.iter().flat_map(|listing| decode(listing, target));
        kernels.flat_map(|kernel| kernel.code).map(|instruction| instruction.text).collect()
    });
}

/// Images, exports and interpolation are among these, and little of them is checked.
#[test]
#[ignore = "needs LLVM"]
fn changed_operands_of_every_opcode_are_illegal_when_llvm_mc_refuses_them() {
    let families = [("gfx803", 64), ("gfx950", 64), ("gfx1030", 64), ("gfx1151", 64), ("gfx1201", 32)];
    assert_agreement(&families, 0.85, |target| instructions_of(target).into_values().collect());
}

#[test]
#[ignore = "needs LLVM and CUDA"]
fn compiled_programs_are_legal() {
    let amd = FAMILIES.map(|(target, _)| (target.to_owned(), random_kernels(8)));
    let programs = Vec::from_iter(targets("sm_").into_iter().map(|target| (target, wide_set())).chain(amd));
    programs.par_iter().for_each(|(target, source)| {
        assert_eq!(complaints(&compiled(target, source, "-O3").listing(), target), [], "{target}");
    });
}

/// No false alarm is allowed, and at least this share of what llvm-mc refuses must be found.
fn assert_agreement(families: &[(&str, u32)], least_found: f64, originals: impl Fn(&str) -> Vec<String> + Sync) {
    let seed = std::env::var("LEGALITY_SEED").map_or(1, |seed| seed.parse().unwrap());
    let of_family = |&(target, lanes): &(&str, u32)| {
        let lines = changed_lines(originals(target), seed);
        let (theirs, ours) = (refusals(target, lanes, &lines), complaints_by_line(target, Some(lanes), &lines));
        let only_in = |these: &BTreeMap<usize, String>, others: &BTreeMap<usize, String>| {
            let lone = these.iter().filter(|(at, _)| !others.contains_key(at));
            Vec::from_iter(lone.map(|(at, why)| format!("{target}: {} ({why})", lines[*at])))
        };
        let (missed, false_alarms) = (only_in(&theirs, &ours), only_in(&ours, &theirs));
        let (refused, taken) = (theirs.len(), lines.len() - theirs.len());
        let (found, passed) = (refused - missed.len(), taken - false_alarms.len());
        println!("{target} wave{lanes}: {found} of {refused} refused lines found, {passed} of {taken} others passed");
        assert!(refused.min(taken) > CHANGES / 10, "{target}");
        let too_many_missed = (found as f64) < least_found * refused as f64;

        false_alarms.into_iter().chain(missed.into_iter().filter(|_| too_many_missed)).take(20).collect::<Vec<_>>()
    };
    let faults: Vec<_> = families.par_iter().flat_map(of_family).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// What llvm-mc says of each line that it refuses. Compilers write 16-bit operands with and without true16.
fn refusals(target: &str, lanes: u32, lines: &[String]) -> BTreeMap<usize, String> {
    let folder = Scratch::new();
    folder.write("k.s", lines.join("\n"));
    let errors = |true16: &str| {
        let options = format!("-triple=amdgcn -filetype=null -mcpu={target} -mattr=+wavefrontsize{lanes}{true16} k.s");
        let output = Command::new("llvm-mc-22").args(options.split(' ')).current_dir(folder.path("")).output().unwrap();
        let error = |line: &str| {
            let (number, rest) = line.strip_prefix("k.s:")?.split_once(':')?;
            Some((number.parse::<usize>().ok()? - 1, rest.split_once("error: ")?.1.to_owned()))
        };
        String::from_utf8(output.stderr).unwrap().lines().filter_map(error).collect::<BTreeMap<_, _>>()
    };
    let mut refused = errors("");
    if target.starts_with("gfx11") || target.starts_with("gfx12") {
        for others in [errors(",-real-true16"), errors(",+real-true16")] {
            refused.retain(|line, _| others.contains_key(line));
        }
    }
    refused
}

/// Each mnemonic is as likely as any other to be changed. A branch is left out, as its label is not there.
fn changed_lines(originals: Vec<String>, seed: u8) -> Vec<String> {
    let mut by_mnemonic: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for line in originals.iter().filter(|line| !line.contains("branch") && !line.contains('@')) {
        by_mnemonic.entry(line.split(' ').next()).or_default().push(line);
    }
    let groups = Vec::from_iter(by_mnemonic.into_values());
    let mut changer = Changer(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let mut lines = BTreeSet::from_iter(groups.iter().map(|group| group[0].clone()));
    for _ in 0..CHANGES {
        let group = changer.pick(&groups);
        let mut line = (*changer.pick(group)).clone();
        for _ in 0..*changer.pick(&[1, 1, 1, 2]) {
            line = changer.line(&line);
        }
        lines.insert(line);
    }
    lines.into_iter().collect()
}

struct Changer(TestRng);

impl Changer {
    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    fn line(&mut self, line: &str) -> String {
        let mut halves = Vec::from_iter(line.split(" :: ").map(str::to_owned));
        let at = self.below(halves.len());
        halves[at] = self.operation(&halves[at]);
        halves.join(" :: ")
    }

    fn operation(&mut self, text: &str) -> String {
        let Some((mnemonic, operands)) = text.split_once(' ') else { return text.into() };
        if mnemonic == "s_waitcnt" {
            return format!("s_waitcnt {}({})", self.pick(&["vmcnt", "lgkmcnt", "expcnt"]), self.near_power(7));
        }
        let mut operands = Vec::from_iter(operands.split(", ").map(str::to_owned));
        let last = operands.pop().unwrap();
        let (last, modifiers) = last.split_at(last.find(' ').unwrap_or(last.len()));
        let (mut mnemonic, mut modifiers) = (mnemonic.to_owned(), modifiers.to_owned());
        operands.push(last.into());
        // What has a syntax of its own, such as `hwreg(...)`, is left as it is.
        if operands.iter().any(|operand| operand.contains('(') || operand.contains(':') && !operand.contains('[')) {
            return text.into();
        }
        let at = self.below(operands.len());
        let is_access = ["ds_", "buffer_", "global_", "flat_", "scratch_"].iter().any(|it| mnemonic.starts_with(it));
        match self.below(16) {
            // With an operand too few, llvm-mc reads `clamp` as a symbol.
            0 if modifiers != " clamp" => _ = operands.remove(at),
            1 => operands.insert(at, self.register("v", 1)),
            2..=4 if is_access => {
                let name = if mnemonic.starts_with("ds_") { *self.pick(&["offset", "offset0"]) } else { "offset" };
                let rest = modifiers.split(' ').filter(|word| !word.starts_with("offset") && !word.is_empty());
                let (before, after): (Vec<_>, Vec<_>) =
                    rest.partition(|word| word.ends_with("en") || word.starts_with("format"));
                modifiers = format!(" {} {name}:{} {}", before.join(" "), self.near_power(25), after.join(" "));
            }
            2 if mnemonic.starts_with("v_") && !mnemonic.starts_with("v_dual") => {
                mnemonic = mnemonic.replace("_e32", "").replace("_e64", "") + *self.pick(&["", "_e32", "_e64"])
            }
            3 if mnemonic.ends_with("_f32_e32") && modifiers.is_empty() && operands.len() > 2 => {
                modifiers = " clamp".into()
            }
            _ => operands[at] = self.operand(&operands[at]),
        }
        format!("{mnemonic} {}{modifiers}", operands.join(", ")).trim_end().into()
    }

    fn operand(&mut self, old: &str) -> String {
        let file = ["v", "s", "a"].into_iter().find(|file| old.starts_with(file)).unwrap_or("s");
        let ends = old.trim_matches(|c: char| !c.is_ascii_digit()).split_once(':');
        let width = ends.and_then(|(first, last)| Some(last.parse::<usize>().ok()? + 1 - first.parse::<usize>().ok()?));
        let width = width.unwrap_or(1);
        let (other_file, other_width) = (*self.pick(&["v", "s", "s", "a"]), *self.pick(&[1, 2, 3, 4, 8]));
        match self.below(12) {
            0..=3 => self.register(file, width),
            4..=6 => self.register(other_file, width),
            7 => self.register(file, other_width),
            8 => self.pick(&["vcc", "vcc_lo", "exec", "exec_lo", "m0", "null", "off", "-v1", "|v2|"]).to_string(),
            9 => self.pick(&["0", "64", "-16", "1.0", "-0.5", "0x3f800000", "0xffffffff"]).to_string(),
            10 => self.pick(&["65", "-17", "0x1234", "0x12345678", "3.5", "0x40490fdb"]).to_string(),
            _ => self.near_power(25).to_string(),
        }
    }

    fn register(&mut self, file: &str, width: usize) -> String {
        let end = if file == "s" { 104 } else { 256 };
        let first = if self.below(8) == 0 { end + 3 - self.below(12) } else { self.below(end) };
        if width == 1 { format!("{file}{first}") } else { format!("{file}[{first}:{}]", first + width - 1) }
    }

    /// A number at or beside the end of a field of some width.
    fn near_power(&mut self, bits: usize) -> i64 {
        (1 << self.below(bits)) * self.pick(&[1, 1, 1, -1]) - self.pick(&[0, 1])
    }
}
