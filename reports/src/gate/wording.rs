//! Words the parts of a verdict that several formats share.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_findings::{KernelReport, demangled};
use warpwave_gate::{Change, Finding, KernelVerdict, Outcome, Remedy, Verdict};

use crate::grid::Markup;
use crate::names::Names;
use crate::{data, names, words};

const NAME_WIDTH: usize = 48;
const FILE_WIDTH: usize = 24;
const LONGEST_TITLE: usize = 1000;
const SETTLE: &str = "To settle this, add to the policy, with the values that you launch with:";

pub fn assumptions(kernels: &[KernelReport]) -> String {
    let assumed = words::assumptions(&kernels.iter().collect::<Vec<_>>());
    if kernels.is_empty() {
        assumed
    } else {
        format!(
            "Figures with ~ are static estimates on the device shown: the time is that of the whole kernel, and the utilization that of its hot loop. {assumed}"
        )
    }
}

/// One line that says how it went: `Failed: 1 hurt, 2 unchanged`.
pub(super) fn headline(verdict: &Verdict) -> String {
    let count = |test: &dyn Fn(&KernelVerdict) -> bool, word: &str| {
        Some(verdict.kernels.iter().filter(|kernel| test(kernel)).count())
            .filter(|&count| count > 0)
            .map(|count| format!("{count} {word}"))
    };
    let outcomes = [
        (Outcome::Fail, "failed"),
        (Outcome::CannotTell, "in doubt"),
        (Outcome::Pass, "passed"),
        (Outcome::Unchecked, "not checked"),
    ];
    let outcomes = outcomes.into_iter().filter_map(|(outcome, word)| count(&|kernel| kernel.outcome == outcome, word));
    let problems = (!verdict.problems.is_empty()).then(|| words::count(verdict.problems.len() as f64, "other problem"));
    let changes = [Change::Hurt, Change::Helped, Change::Unchanged, Change::Lost, Change::New];
    let changes: Vec<_> = changes
        .into_iter()
        .filter_map(|change| count(&|kernel| kernel.change == Some(change), &data::word(change)))
        .collect();
    let overall = match verdict.outcome {
        Outcome::Fail => "Failed",
        Outcome::CannotTell => "Cannot tell",
        Outcome::Pass | Outcome::Unchecked => "Passed",
    };
    let changes = if changes.is_empty() { String::new() } else { format!(" ({})", changes.join(", ")) };
    format!("{overall}: {}{changes}", outcomes.chain(problems).collect::<Vec<_>>().join(", "))
}

pub(super) fn table(kernels: &[&KernelVerdict], markup: Markup) -> String {
    let has_baseline = kernels.iter().any(|kernel| kernel.change.is_some());
    let has_times = kernels.iter().any(|kernel| kernel.microseconds.is_some());
    let time = |time: f64| format!("~{}", words::time(time));
    let share = |fraction: f64| if fraction == 0.0 { "0%".into() } else { format!("~{}", words::percent(fraction)) };
    let all_names: Vec<_> = kernels.iter().map(|kernel| demangled(&kernel.name)).collect();
    let among = Names::new(&all_names);
    let mut files_of = BTreeMap::<_, BTreeSet<_>>::new();
    for kernel in kernels {
        files_of.entry((&kernel.name, &kernel.variant, &kernel.target)).or_default().insert(&kernel.file);
    }
    let all_files = Vec::from_iter(kernels.iter().map(|kernel| kernel.file.clone()));
    let among_files = Names::new(&all_files);
    let file_of_twin = |kernel: &KernelVerdict| {
        let has_twins = files_of[&(&kernel.name, &kernel.variant, &kernel.target)].len() > 1;
        has_twins.then(|| format!("({})", among_files.shorten(&kernel.file, FILE_WIDTH)))
    };
    let row = |(kernel, name): (&&KernelVerdict, &String)| {
        let outcome = match kernel.outcome {
            Outcome::Fail => "FAIL",
            Outcome::CannotTell => "CANNOT TELL",
            Outcome::Pass if kernel.findings.iter().any(|finding| finding.waived.is_some()) => "waived",
            Outcome::Pass => "pass",
            Outcome::Unchecked => "not checked",
        };
        [
            Vec::from_iter(
                [among.shorten(name, NAME_WIDTH)].into_iter().chain(kernel.variant.clone()).chain(file_of_twin(kernel)),
            )
            .join(" "),
            kernel.target.clone(),
            data::word(&kernel.device),
            outcome.into(),
            data::word(kernel.change),
            kernel.time_change.map_or("-".into(), change_in_time),
            from_to(kernel.baseline_microseconds.map(time), kernel.microseconds.map(time)),
            from_to(kernel.baseline_fma_utilization.map(share), kernel.fma_utilization.map(share)),
        ]
    };
    let header =
        ["Kernel", "Target", "Device", "Result", "Change", "Time", "Launch", "FMA utilization"].map(str::to_owned);
    let shown = |cells: [String; 8]| {
        let is_shown = |column: &usize| (has_baseline || ![4, 5].contains(column)) && (has_times || *column != 6);
        cells.into_iter().enumerate().filter(|(column, _)| is_shown(column)).map(|(_, cell)| cell).collect()
    };
    markup.table(
        [header].into_iter().chain(kernels.iter().zip(&all_names).map(row)).map(shown).collect(),
        Some(4 + usize::from(has_baseline)),
    )
}

fn change_in_time(rise: f64) -> String {
    match rise {
        0.0 => "same".into(),
        1.0.. => format!("~{:.1}x", 1.0 + rise),
        _ => format!("~{:+.1}%", 100.0 * rise),
    }
}

fn from_to(before: Option<String>, now: Option<String>) -> String {
    match (before, now.unwrap_or_else(|| "-".into())) {
        (Some(before), now) if before != now => format!("{before} -> {now}"),
        (_, now) => now,
    }
}

pub(super) fn title(kernel: &KernelVerdict) -> String {
    format!(
        "{} on {}",
        Names::default().shorten(&names::full(&kernel.name, &kernel.variant), LONGEST_TITLE),
        kernel.target
    )
}

/// The source line where it is known, since a pull request shows only what is on its own lines; else the listing's.
pub(super) fn place<'v>(kernel: &'v KernelVerdict, finding: &'v Finding) -> (&'v str, u32) {
    finding.source.as_ref().map_or((&kernel.file, finding.line), |source| (&source.file, source.line))
}

pub(super) fn label(finding: &Finding) -> &'static str {
    match finding.outcome {
        Outcome::Fail => "failed",
        Outcome::CannotTell => "cannot tell",
        _ if finding.waived.is_some() => "waived",
        _ => "note",
    }
}

/// A finding with all that belongs to it, for formats that have room for one message.
pub(super) fn sentence(finding: &Finding) -> String {
    let reasons = if finding.reasons.is_empty() { String::new() } else { format!(": {}", finding.reasons.join("; ")) };
    let ending = match (&finding.waived, &finding.remedy) {
        (Some(reason), _) => format!(". Waived: {reason}"),
        (_, Some(Remedy::Command(command))) => format!(". To accept it: {command}"),
        (_, Some(Remedy::Waiver(waiver))) => {
            format!(". To accept it, add to the policy's waivers, with a reason: {waiver}")
        }
        (_, Some(Remedy::Policy(lines))) => format!(". {SETTLE} {}", lines.replace('\n', " and ")),
        _ => String::new(),
    };
    format!("{}{reasons}{ending}", finding.message)
}

/// Each way to accept the failures, with its distinct lines.
pub(super) fn remedies(verdict: &Verdict) -> Vec<(&'static str, Vec<String>)> {
    let (mut commands, mut waivers, mut facts) = (BTreeSet::new(), BTreeSet::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for remedy in verdict.kernels.iter().flat_map(|kernel| &kernel.findings).filter_map(|it| it.remedy.as_ref()) {
        match remedy {
            Remedy::Command(command) => _ = commands.insert(command.clone()),
            Remedy::Waiver(waiver) => _ = waivers.insert(waiver.clone()),
            // A key may stand only once in a policy.
            Remedy::Policy(lines) => {
                for (key, item) in lines.lines().filter_map(|line| line.strip_suffix(']')?.split_once(": [")) {
                    facts.entry(key).or_default().insert(format!("  - {item}"));
                }
            }
        }
    }
    let facts = facts.into_iter().flat_map(|(key, items)| [format!("{key}:")].into_iter().chain(items));
    let groups = [
        ("To accept this, run:", Vec::from_iter(commands)),
        ("To accept this, add to the policy's waivers, with a reason:", Vec::from_iter(waivers)),
        (SETTLE, facts.collect()),
    ];
    groups.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
}
