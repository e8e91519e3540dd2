//! Holds one kernel to one rule.

use warpwave_ir::{Code, Source};

use super::agreement::{self, Trial};
use super::policy::{OpcodeRule, Rule};
use super::reasons::{self, places};
use super::{Check, Finding, Outcome, first_few, launch_times, percents_apart};
use warpwave_findings::KernelReport;
use warpwave_findings::evidence::Guess;

/// What falls short, or cannot be told.
pub(super) fn apply(rule: &Rule, kernel: &KernelReport) -> Vec<Finding> {
    let mut findings = on_estimates(rule, kernel);
    findings.extend(on_counts(rule, kernel));
    findings.extend(rule.max_cache_lines.and_then(|most| cache_lines(most.get(), kernel)));
    findings.extend(launch_times::apply(rule, kernel));
    findings
}

/// The limits whose figures depend on guesses.
fn on_estimates(rule: &Rule, kernel: &KernelReport) -> Vec<Finding> {
    let guesses = agreement::guesses_of(kernel);
    let judge = |check, trial: &dyn Fn(&Guess) -> Option<Trial>, reasons: &dyn Fn() -> Vec<String>| {
        let finding = agreement::verdict(check, kernel, &Vec::from_iter(guesses.iter().filter_map(trial)))?;
        Some(Finding { reasons: if finding.outcome == Outcome::Fail { reasons() } else { Vec::new() }, ..finding })
    };
    let peak_live = || {
        let resources = &kernel.resources;
        vec![format!(
            "{} are live at once at {}:{}",
            resources.peak_live_registers, kernel.file, resources.peak_live_line
        )]
    };
    let findings = [
        judge(Check::MinFmaUtilization, &|guess| utilization(rule, guess), &|| reasons::for_low_utilization(kernel)),
        judge(Check::MinWaves, &|guess| waves(rule, guess), &|| Vec::from_iter(reasons::for_low_occupancy(kernel))),
        judge(Check::MaxRegisters, &|guess| registers(rule, guess), &peak_live),
        rule.max_shared_conflict.and_then(|most| {
            let guessed = judge(Check::MaxSharedConflict, &|guess| conflict(rule, guess), &Vec::new);
            guessed.filter(|it| it.outcome == Outcome::CannotTell).or_else(|| shared_conflict(most.get(), kernel))
        }),
    ];
    findings.into_iter().flatten().collect()
}

/// Where the utilization is unknown, a diagnostic already says so.
fn utilization<'g>(rule: &Rule, guess: &'g Guess) -> Option<Trial<'g>> {
    let (own, floor) = (guess.fma_utilization?, rule.min_fma_utilization?.fraction());
    let [figure, limit] = percents_apart(own, floor);
    let failure = format!("FMA utilization is ~{figure}, under the minimum of {limit}");
    Some(Trial { guess, margin: own - floor, failure, figure: format!("~{figure}") })
}

fn waves<'g>(rule: &Rule, guess: &'g Guess) -> Option<Trial<'g>> {
    let (own, floor) = (guess.waves_per_simd, rule.min_waves?);
    let failure = format!("waves per SIMD are {own}, under the minimum of {floor}");
    Some(Trial { guess, margin: own - floor, failure, figure: own.to_string() })
}

fn registers<'g>(rule: &Rule, guess: &'g Guess) -> Option<Trial<'g>> {
    let (own, most) = (guess.vector_registers, rule.max_registers?);
    let failure = format!("registers are {own}, over the maximum of {most}");
    Some(Trial { guess, margin: f64::from(most) - f64::from(own), failure, figure: own.to_string() })
}

fn conflict<'g>(rule: &Rule, guess: &'g Guess) -> Option<Trial<'g>> {
    let (own, most) = (guess.shared_conflict?, rule.max_shared_conflict?.get());
    let failure = format!("shared memory has a {own}-way bank conflict, over the maximum of {most}");
    Some(Trial { guess, margin: f64::from(most) - f64::from(own), failure, figure: format!("{own}-way") })
}

/// The limits on what is read off the code.
fn on_counts(rule: &Rule, kernel: &KernelReport) -> Vec<Finding> {
    let region = &kernel.hot_region;
    let finding = |check, outcome, message, reasons| Finding {
        reasons,
        ..Finding::new(check, outcome, region.first_line, message)
    };
    let failure = |check, message, reasons| finding(check, Outcome::Fail, message, reasons);
    let mut findings = Vec::new();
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
    findings.extend(rule.opcodes.iter().filter_map(|opcode| count_opcode(opcode, kernel)));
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

fn cache_lines(most: u32, kernel: &KernelReport) -> Option<Finding> {
    let region = &kernel.hot_region;
    let global = &region.global_memory;
    let finding = |outcome, line, message| Finding::new(Check::MaxCacheLines, outcome, line, message);
    if let Some(caveat) = kernel.diagnostics.iter().find(|it| it.code == Code::AssumedBlockShape) {
        return Some(finding(Outcome::CannotTell, caveat.line, caveat.message.clone()));
    }
    let over = |lines| format!("touches {lines} cache lines, over the maximum of {most}");
    if let Some(worst) =
        global.scattered.iter().rev().filter(|it| it.cache_lines > most).max_by_key(|it| it.cache_lines)
    {
        let aside = if worst.stride_is_assumed { ", if the argument that parts its lanes is a long row" } else { "" };
        let message = format!("the `{}` {}{aside}", worst.mnemonic, over(worst.cache_lines));
        return Some(Finding { source: worst.source.clone(), ..finding(Outcome::Fail, worst.line, message) });
    } else if let Some(lines) = global.most_cache_lines.filter(|&lines| lines > most) {
        return Some(finding(Outcome::Fail, region.first_line, format!("a wide access in the loop {}", over(lines))));
    }
    let message =
        format!("the addresses of {} of the global accesses could not be worked out", global.unknown_lines.len());
    Some(finding(Outcome::CannotTell, *global.unknown_lines.first()?, message))
}

fn count_opcode(rule: &OpcodeRule, kernel: &KernelReport) -> Option<Finding> {
    let digest = kernel.evidence.digest.as_ref()?;
    let (count, scope, at) = if rule.whole_kernel {
        let counted = digest.all_opcodes.iter().filter(|it| it.names.iter().any(|name| rule.pattern.matches(name)));
        let mut lines = Vec::from_iter(counted.flat_map(|it| &it.lines));
        lines.sort();
        let at = first_few(&lines, reasons::MOST_PLACES, |line| format!(":{line}"));
        (lines.len() as u64, "kernel", at.map(|at| kernel.file.clone() + &at))
    } else {
        let is_counted = Vec::from_iter(digest.opcodes().map(|names| { names }.any(|name| rule.pattern.matches(name))));
        let counted = digest.stretches.iter().filter(|it| is_counted[it.mnemonic as usize]);
        let count = counted.map(|it| u64::from(it.executions) * it.lines().len() as u64).sum();
        (count, "loop", places(kernel, |it| is_counted[it.mnemonic as usize]))
    };
    let too_few = rule.min.filter(|&least| count < least).map(|least| format!("under the minimum of {least}"));
    let limit = too_few.or(rule.max.filter(|&most| count > most).map(|most| format!("over the maximum of {most}")))?;
    let none = (!rule.whole_kernel).then(|| format!("there is none at {}", reasons::region(kernel)));
    let message = format!("the count of `{}` in the {scope} is {count}, {limit}", rule.pattern.text);
    let finding = Finding::new(Check::Opcodes, Outcome::Fail, kernel.hot_region.first_line, message);
    let reasons = Vec::from_iter(at.map(|at| format!("it is at {at}")).or(none));
    Some(Finding { subject: Some(rule.pattern.text.clone()), reasons, ..finding })
}
