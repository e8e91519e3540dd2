//! Tests wait checking. That compiler output raises no alarm is tested more widely in `oracles`.

use rayon::prelude::*;
use warpwave::findings::WaitCheck;
use warpwave::{Code, Selection, Settings};
use warpwave_ir::{Flow, InstructionId, Kernel, Register, Release};
use warpwave_models::{Catalog, Machine};

use crate::support::*;

/// The kind and line of each fault and remark.
pub fn findings(target: &str, code: &str) -> Vec<(Code, u32)> {
    let kernel = kernel(target, code);
    let faults = kernel.diagnostics.iter().filter(|it| matches!(it.code, Code::MissingWait | Code::ShortStall));
    faults.chain(&kernel.wait_check.as_ref().unwrap().remarks).map(|it| (it.code, it.line)).collect()
}

/// The lines of the missing waits and short stalls.
pub fn alarms(target: &str, code: &str) -> Vec<u32> {
    let is_alarm = |(code, _): &(Code, u32)| matches!(code, Code::MissingWait | Code::ShortStall);
    findings(target, code).into_iter().filter(is_alarm).map(|(_, line)| line).collect()
}

#[test]
fn counters_cover_what_is_ahead_in_their_queue() {
    let loads = "ds_read_b32 v1, v0 / ds_read_b32 v2, v0";
    for (code, expected) in [
        (format!("{loads} / s_waitcnt lgkmcnt(1) / v_mov_b32 v3, v1"), vec![]),
        (format!("{loads} / s_waitcnt lgkmcnt(1) / v_mov_b32 v3, v2"), vec![(Code::MissingWait, 4)]),
        (format!("{loads} / s_waitcnt vmcnt(0) / v_mov_b32 v1, 0"), vec![(Code::MissingWait, 4), (Code::IdleWait, 3)]),
        // A later load of the same queue lands later.
        (format!("{loads} / ds_read_b32 v1, v0"), vec![]),
        (format!("{loads} / global_load_dword v1, v[4:5], off"), vec![(Code::MissingWait, 3)]),
        // A scalar load can overtake, or be overtaken.
        (
            "s_load_dword s4, s[0:1], 0 / ds_read_b32 v1, v0 / s_waitcnt lgkmcnt(1) / s_mov_b32 s5, s4".into(),
            vec![(Code::MissingWait, 4)],
        ),
        (
            "ds_read_b32 v1, v0 / s_load_dword s4, s[0:1], 0 / s_waitcnt lgkmcnt(1) / v_mov_b32 v2, v1".into(),
            vec![(Code::MissingWait, 4)],
        ),
        ("ds_write_b32 v0, v1 / s_barrier".into(), vec![(Code::UnfinishedStore, 2)]),
    ] {
        assert_eq!(findings("gfx906", &format!("{code} / s_endpgm")), expected, "{code}");
    }
}

#[test]
fn every_path_is_checked() {
    let skipped = "global_load_dword v1, v[4:5], off / s_cbranch_scc1 on / s_waitcnt vmcnt(0) / on: / v_mov_b32 v2, v1 / s_endpgm";
    assert_eq!(findings("gfx906", skipped), [(Code::MissingWait, 5)]);
    let carried = "k: / L: / v_fmac_f32 v2, v1, v1 / global_load_dword v1, v[4:5], off / s_cbranch_scc1 L / s_endpgm";
    assert_eq!(findings("gfx906", carried), [(Code::MissingWait, 3)]);
    // The load and its wait are both skipped where P0 holds.
    let correlated = "--:-:-:-:5 @P0 BRA A; / --:-:1:-:2 LDS R1, [R0]; / A: / --:-:-:-:5 @P0 BRA B; / 01:-:-:-:1 NOP; / B: / --:-:-:-:1 MOV R2, R1; / --:-:-:-:5 EXIT;";
    assert_eq!(findings("sm_52", correlated), []);
    let changed = correlated.replace("A: /", "A: / --:-:-:Y:d ISETP.EQ.AND P0, PT, R5, RZ, PT; /");
    assert_eq!(findings("sm_52", &changed), [(Code::MissingWait, 8)]);
}

#[test]
fn scoreboards_guard_results_and_sources() {
    for (code, expected) in [
        ("--:-:-:-:1 LDS R1, [R0]; / --:-:1:-:2 LDS R2, [R0]; / 01:-:-:-:1 MOV R3, R1;", vec![]),
        ("--:-:-:-:1 LDG R1, [R0]; / --:-:1:-:2 LDS R2, [R0]; / 01:-:-:-:1 MOV R3, R1;", vec![(Code::MissingWait, 3)]),
        ("--:1:-:-:2 STG [R0], R1; / --:-:-:-:1 MOV R1, RZ;", vec![(Code::MissingWait, 2)]),
        ("--:1:2:-:2 LDG R1, [R0]; / 01:-:-:-:1 MOV R0, RZ; / --:-:-:-:1 MOV R2, R1;", vec![(Code::MissingWait, 3)]),
        ("--:-:1:-:2 LDS R1, [R0]; / 03:-:-:-:1 MOV R2, R1;", vec![(Code::IdleWait, 2)]),
    ] {
        assert_eq!(findings("sm_52", &format!("{code} / --:-:-:-:5 EXIT;")), expected, "{code}");
    }
}

#[test]
fn a_stall_must_cover_a_fixed_latency() {
    let pair = |stall| format!("--:-:-:-:{stall} FADD R0, R1, R2; / --:-:-:-:1 FADD R3, R0, R2; / --:-:-:-:5 EXIT;");
    for (target, latency) in [("sm_52", 6), ("sm_86", 4)] {
        assert_eq!(
            (findings(target, &pair(latency)), findings(target, &pair(latency - 1))),
            (vec![], vec![(Code::ShortStall, 2)])
        );
    }
    let round_the_loop = "L: / --:-:-:-:1 @P1 MOV R0, RZ; / --:-:-:-:1 ISETP.EQ.AND P1, PT, R5, RZ, PT; / --:-:-:-:5 @P0 BRA L; / --:-:-:-:5 EXIT;";
    assert_eq!(findings("sm_52", round_the_loop), [(Code::ShortStall, 2)]);
    // LLVM pads this read with `s_nop 6`.
    let product = |nop| {
        format!("v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3] / s_nop {nop} / v_mov_b32 v8, v0 / s_endpgm")
    };
    assert_eq!(
        (findings("gfx942", &product(6)), findings("gfx942", &product(2))),
        (vec![], vec![(Code::ShortStall, 3)])
    );
}

#[test]
fn a_strict_wait_is_told_the_value_that_would_do() {
    let code = "ds_read_b32 v1, v0 / ds_read_b32 v2, v0 / ds_read_b32 v3, v0 / s_waitcnt lgkmcnt(0) / v_mov_b32 v4, v1 / v_mov_b32 v4, v3 / s_endpgm";
    let remarks = kernel("gfx906", code).wait_check.unwrap().remarks;
    assert_eq!(
        remarks[0].message,
        "lgkmcnt(0) is stricter than line 5 needs: lgkmcnt(2) would do, with lgkmcnt(0) before line 6"
    );
    assert_eq!(findings("gfx906", &code.replace("lgkmcnt(0)", "lgkmcnt(0) / s_barrier")), []);
}

pub fn check(kernel: &Kernel, machine: &Machine) -> WaitCheck {
    let mut settings = Settings::default();
    // The check covers the whole kernel whatever the region is, and a short one is quick to time.
    (settings.selection, settings.waves) = (Selection::Lines(0..=kernel[warpwave_ir::InstructionId(0)].line), Some(1));
    warpwave_analysis::analyze(kernel, "test", machine, &settings, warpwave_analysis::Needs::NONE)
        .unwrap()
        .wait_check
        .unwrap()
}

/// A plain statement of the truth: runs one path, in which every instruction finishes as late as it may.
fn goes_wrong(kernel: &Kernel, mut choices: u64) -> bool {
    let mut flying: Vec<(usize, Release)> = Vec::new();
    let mut at = 0;
    for _ in 0..3 * kernel.code.len() {
        let instruction = &kernel[InstructionId(at as u32)];
        let own = |index: usize| &kernel[InstructionId(index as u32)];
        for wait in &instruction.waits {
            let counts = |&(index, release): &(usize, Release)| {
                own(index).signals.iter().any(|it| it.counter == wait.counter && it.release == release)
            };
            let counted: Vec<_> = (0..flying.len()).filter(|&place| counts(&flying[place])).collect();
            for &place in counted[..counted.len().saturating_sub(wait.at_most.into())].iter().rev().take(1) {
                let done: Vec<_> = counted.iter().filter(|&&it| it <= place).map(|&it| (it, flying[it])).collect();
                let mut places = 0..;
                flying.retain(|&(index, release)| {
                    let place = places.next().unwrap();
                    let is_ahead = |&(later, (other, stage)): &(usize, (usize, Release))| {
                        let same_unit =
                            own(other).class.category() == own(index).class.category() && own(index).control.is_some();
                        (place == later || place < later && same_unit)
                            && (stage == Release::Finished || release == stage)
                    };
                    !done.iter().any(is_ahead)
                });
            }
        }
        let writes: Vec<Register> = instruction.writes().collect();
        let collides = |&(index, release): &(usize, Release)| match release {
            Release::Finished => own(index).writes().any(|it| instruction.reads().any(|read| read == it)),
            Release::SourcesRead => {
                instruction.signals.is_empty()
                    && own(index).reads().any(|it| it.file.is_per_lane() && writes.contains(&it))
            }
        };
        if flying.iter().any(collides) {
            return true;
        }
        let is_real =
            |signal: &&warpwave_ir::Signal| !kernel.vocabulary.counters[usize::from(signal.counter.0)].is_hint;
        flying.extend(instruction.signals.iter().filter(is_real).map(|signal| (at, signal.release)));
        choices = choices.rotate_right(instruction.guard.is_some().into());
        at = match instruction.flow {
            _ if instruction.guard.is_some() && choices & 1 == 0 => at + 1,
            Flow::Jump(target) => target.index(),
            Flow::Next => at + 1,
            _ => return false,
        };
    }
    false
}

/// Takes out each wait in turn: whether it was needed, whether a missing wait is found, and whether an unfinished store.
pub fn removals(listing: &str, target: &str) -> Vec<[bool; 3]> {
    const PATHS: [u64; 4] = [0, 0x9249_2492_4924_9249, 0x5555_5555_5555_5555, 0xdead_beef_0bad_cafe];
    let machine = Catalog::default().machine(target, None).unwrap();
    let mut outcomes = Vec::new();
    for mut kernel in decode(listing, target) {
        let whole = check(&kernel, &machine);
        assert_eq!((whole.missing_waits, whole.short_stalls), (0, 0), "{target} {}", kernel.name);
        let paths: Vec<_> = PATHS.into_iter().filter(|&path| !goes_wrong(&kernel, path)).collect();
        let places = kernel.ids().flat_map(|id| (0..kernel[id].waits.len()).map(move |index| (id, index)));
        for (id, index) in Vec::from_iter(places) {
            let wait = kernel[id].waits[index];
            if !kernel.vocabulary.counters[usize::from(wait.counter.0)].is_hint {
                kernel[id].waits[index].at_most = u8::MAX;
                let without = check(&kernel, &machine);
                let is_needed = paths.iter().any(|&path| goes_wrong(&kernel, path));
                outcomes.push([
                    is_needed,
                    without.missing_waits > 0,
                    without.unfinished_stores > whole.unfinished_stores,
                ]);
                kernel[id].waits[index] = wait;
            }
        }
    }
    outcomes
}

/// Prints the figures in docs/insight.md.
pub fn assert_most_are_found(what: &str, outcomes: &[[bool; 3]]) {
    let count = |test: fn(&&[bool; 3]) -> bool| outcomes.iter().filter(test).count();
    let (needed, found) = (count(|it| it[0]), count(|it| it[0] && it[1]));
    println!(
        "{what}: {} waits removed; {found} of the {needed} needed are found; of all, {} give missing-wait and {} unfinished-store",
        outcomes.len(),
        count(|it| it[1]),
        count(|it| it[2] && !it[1]),
    );
    assert!(3 * needed > outcomes.len() && 100 * found >= 95 * needed);
}

#[test]
fn removing_a_needed_wait_from_the_corpus_is_noticed() {
    for (vendor, ending) in [("AMD", ".s"), ("NVIDIA", "cuobjdump.txt")] {
        let names =
            std::fs::read_dir(corpus("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let of_file = |file: String| removals(&read(corpus(&file)), file.split('.').nth(1).unwrap());
        assert_most_are_found(
            vendor,
            &names.filter(|it| it.ends_with(ending)).par_bridge().flat_map(of_file).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn in_a_loop_the_first_use_after_the_load_is_named() {
    let body = "v_mov_b32 v1, 0\nglobal_load_dword v1, v[2:3], off\nv_fmac_f32 v0, v1, v1";
    let kernel = kernel("gfx906", &looped("gfx906", body));
    assert_eq!(Vec::from_iter(kernel.diagnostics.iter().map(|it| (it.code, it.line))), [(Code::MissingWait, 5)]);
}

#[test]
fn a_baseline_does_not_reward_a_dropped_wait() {
    let code = looped("gfx906", "global_load_dword v1, v[2:3], off\ns_waitcnt vmcnt(0)\nv_fmac_f32 v0, v1, v1");
    let scratch = Scratch::new();
    let check = |options: &str| scratch.run(&format!("check k.s --target gfx906 {options}"));
    scratch.write("k.s", &code);
    assert_eq!(check("--baseline b.json --update-baseline").status, 0);
    scratch.write("k.s", code.replace("s_waitcnt vmcnt(0)\n", ""));
    let run = check("--baseline b.json");
    assert!(run.status == 1 && run.out.contains("short stalls is 1") && !run.out.contains("helped"), "{}", run.out);
    let run = check("--min-fma-utilization 1");
    assert!(run.status == 1 && run.out.contains("wait for vmcnt(0) first"), "{}", run.out);
}

#[test]
fn a_stall_count_of_zero_takes_a_cycle_where_nothing_issues_in_pairs() {
    let code = |stall: u32| {
        format!(
            "--:-:-:-:{stall:x} ISETP.NE.AND P0, PT, R4, RZ, PT; / --:-:-:-:0 NOP; / --:-:-:-:5 @P0 EXIT; / --:-:-:-:5 EXIT;"
        )
    };
    assert!(alarms("sm_75", &code(11)).is_empty());
    assert!(!alarms("sm_75", &code(10)).is_empty());
}
