//! Holds one kernel to one rule.

use warpwave_ir::{Code, Source};

use super::policy::{OpcodeRule, Rule};
use super::reasons::{self, places};
use super::{Check, Finding, Outcome, percents_apart};
use crate::findings::KernelReport;

/// What falls short, or cannot be told.
pub(super) fn apply(rule: &Rule, kernel: &KernelReport) -> Vec<Finding> {
    let (region, occupancy) = (&kernel.hot_region, &kernel.occupancy);
    let finding = |check, outcome, message, reasons| Finding {
        reasons,
        ..Finding::new(check, outcome, region.first_line, message)
    };
    let failure = |check, message, reasons| finding(check, Outcome::Fail, message, reasons);
    let mut findings = Vec::new();

    // Where the utilization is unknown, a diagnostic already says so.
    if let Some((floor, own)) =
        rule.min_fma_utilization.zip(region.fma_utilization).filter(|(floor, own)| *own < floor.fraction())
    {
        let [own, floor] = percents_apart(own, floor.fraction());
        let message = format!("FMA utilization is ~{own}, under the minimum of {floor}");
        findings.push(failure(Check::MinFmaUtilization, message, reasons::for_low_utilization(kernel)));
    }
    if let Some(floor) = rule.min_fma_density.filter(|floor| region.fma_density < floor.fraction()) {
        let [own, floor] = percents_apart(region.fma_density, floor.fraction());
        let message = format!("FMA density is {own}, under the minimum of {floor}");
        let counts = format!(
            "{} of the {} instructions at {} are FMAs",
            region.fma_instructions,
            region.instructions,
            reasons::region(kernel)
        );
        findings.push(failure(Check::MinFmaDensity, message, vec![counts]));
    }
    match rule.min_waves {
        Some(floor) if occupancy.waves_per_simd < floor => {
            let message = format!("waves per SIMD are {}, under the minimum of {floor}", occupancy.waves_per_simd);
            findings.push(failure(Check::MinWaves, message, reasons::for_low_occupancy(kernel).into_iter().collect()));
        }
        Some(_) if occupancy.is_upper_bound => {
            let missing = if occupancy.block_size.is_none() { "block_size" } else { "shared_bytes" };
            let message = format!(
                "{} waves per SIMD is only an upper bound; give `{missing}` under `launch`",
                occupancy.waves_per_simd
            );
            findings.push(finding(Check::MinWaves, Outcome::CannotTell, message, Vec::new()));
        }
        _ => {}
    }
    let resources = &kernel.resources;
    if let Some(most) = rule.max_registers.filter(|&most| resources.vector_registers > most) {
        let peak = format!(
            "{} are live at once at {}:{}",
            resources.peak_live_registers, kernel.file, resources.peak_live_line
        );
        findings.push(failure(
            Check::MaxRegisters,
            format!("registers are {}, over the maximum of {most}", resources.vector_registers),
            vec![peak],
        ));
    }
    if let Some(most) = rule.max_loop_spills.filter(|&most| region.spills.total() > most) {
        let message =
            format!("spill loads and stores in the loop are {}, over the maximum of {most}", region.spills.total());
        findings.push(failure(
            Check::MaxLoopSpills,
            message,
            places(kernel, |it| it.is_spill).map(|at| format!("they are at {at}")).into_iter().collect(),
        ));
    }
    if let Some((most, own)) =
        rule.max_register_conflicts.zip(region.reuse.bank_conflicts).filter(|(most, own)| own > most)
    {
        let message = format!("register bank conflicts are {own}, over the maximum of {most}");
        findings.push(failure(
            Check::MaxRegisterConflicts,
            message,
            places(kernel, |it| it.bank_conflict).map(|at| format!("they are at {at}")).into_iter().collect(),
        ));
    }
    if rule.max_register_conflicts.is_some() && region.reuse.bank_conflicts.is_none() {
        findings.push(finding(
            Check::MaxRegisterConflicts,
            Outcome::Pass,
            "max_register_conflicts does not apply: this chip's registers have no banks that conflict".into(),
            Vec::new(),
        ));
    }
    findings.extend(rule.max_shared_conflict.and_then(|most| shared_conflict(most.get(), kernel)));
    findings.extend(rule.max_missing_waits.and_then(|most| missing_waits(most, kernel)));
    findings.extend(
        rule.opcodes
            .iter()
            .filter_map(|opcode| count_opcode(opcode, kernel))
            .map(|(message, reasons)| failure(Check::Opcodes, message, reasons)),
    );
    findings
}

fn shared_conflict(most: u32, kernel: &KernelReport) -> Option<Finding> {
    let shared = &kernel.hot_region.shared_memory;
    let finding = |outcome, line, message| Finding::new(Check::MaxSharedConflict, outcome, line, message);
    let has_accesses = shared.traffic.loads + shared.traffic.stores > 0;
    if let Some(caveat) = kernel.diagnostics.iter().find(|it| has_accesses && it.code == Code::AssumedBlockShape) {
        return Some(finding(Outcome::CannotTell, caveat.line, caveat.message.clone()));
    }
    let over: Vec<_> = shared.conflicts.iter().filter(|conflict| conflict.ways > most).collect();
    if let Some(worst) = over.iter().rev().max_by_key(|conflict| conflict.ways) {
        let message = format!("shared memory has a {}-way bank conflict, over the maximum of {most}", worst.ways);
        let at = places(kernel, |it| u32::from(it.shared_conflict) > most)
            .filter(|_| over.len() > 1 || worst.source.is_some())
            .map(|at| format!("it is at {at}{}", Source::aside(&worst.source)));
        return Some(Finding { reasons: at.into_iter().collect(), ..finding(Outcome::Fail, worst.line, message) });
    }
    let message = format!(
        "the addresses of {} of the shared-memory accesses could not be worked out",
        shared.unknown_lines.len()
    );
    Some(finding(Outcome::CannotTell, *shared.unknown_lines.first()?, message))
}

pub(super) fn missing_waits(most: u64, kernel: &KernelReport) -> Option<Finding> {
    const MOST_REASONS: usize = 4;
    let finding = |outcome, line, message| Finding::new(Check::MaxMissingWaits, outcome, line, message);
    let count = kernel.wait_check.as_ref().map(|check| check.missing_waits + check.short_stalls);
    if let Some(count) = count.filter(|&count| count > most) {
        let faults = kernel.diagnostics.iter().filter(|it| matches!(it.code, Code::MissingWait | Code::ShortStall));
        let reasons =
            faults.clone().take(MOST_REASONS).map(|it| format!("{}:{}: {}", kernel.file, it.line, it.message));
        let message = format!("the count of missing waits and short stalls is {count}, over the maximum of {most}");
        return Some(Finding {
            reasons: reasons.collect(),
            ..finding(Outcome::Fail, faults.map(|it| it.line).next()?, message)
        });
    }
    let hides_waits =
        |code| matches!(code, Code::NoControlCodes | Code::UnknownInstruction | Code::UnreadableLine | Code::Truncated);
    let gap = kernel.diagnostics.iter().find(|it| hides_waits(it.code))?;
    Some(finding(Outcome::CannotTell, gap.line, format!("not all waits could be checked: {}", gap.message)))
}

fn count_opcode(rule: &OpcodeRule, kernel: &KernelReport) -> Option<(String, Vec<String>)> {
    let pattern = rule.pattern.in_lower_case();
    let matches = |mnemonic: &str| {
        let mnemonic = mnemonic.to_lowercase();
        mnemonic
            .match_indices(['.', '_'])
            .map(|(end, _)| &mnemonic[..end])
            .chain([&*mnemonic])
            .any(|start| pattern.matches(start))
    };
    let digest = kernel.digest.as_ref()?;
    let is_counted: Vec<_> = digest.mnemonics().map(matches).collect();
    let counted = digest.stretches.iter().filter(|it| is_counted[it.mnemonic as usize]);
    let count: u64 = counted.map(|it| u64::from(it.executions) * it.lines().len() as u64).sum();
    let too_few = rule.min.filter(|&least| count < least).map(|least| format!("under the minimum of {least}"));
    let limit = too_few.or(rule.max.filter(|&most| count > most).map(|most| format!("over the maximum of {most}")))?;
    let reason = places(kernel, |it| is_counted[it.mnemonic as usize])
        .map_or_else(|| format!("there is none at {}", reasons::region(kernel)), |at| format!("it is at {at}"));
    Some((format!("the count of `{}` in the loop is {count}, {limit}", rule.pattern), vec![reason]))
}
