//! Holds the predicted times of a kernel's launches to its rules and to the baseline.

mod comparison;
mod rules;

use std::collections::BTreeSet;

use warpwave_findings::evidence::{Fact, Guess, LaunchTime, Timing};
use warpwave_findings::units::time;
use warpwave_findings::{KernelReport, LaunchReport};
use warpwave_ir::{Severity, Source};

pub(super) use self::comparison::{RecordedLaunch, shown};
pub(super) use self::rules::apply;
use crate::{Check, Finding, Outcome, Remedy, agreement, word};

const MOST_REASONS: usize = 2;

/// Those that could be timed, each on every plausible device in a row.
pub(super) fn timed(kernel: &KernelReport) -> impl Iterator<Item = (&Timing, &LaunchTime)> {
    timings(kernel).iter().filter_map(|timing| Some((timing, &**timing.result.as_ref().ok()?)))
}

fn timings(kernel: &KernelReport) -> &[Timing] {
    kernel.evidence.digest.as_ref().map_or(&[], |digest| &digest.timings)
}

fn on_device(kernel: &KernelReport, timing: &Timing) -> Guess {
    Guess { values: [(Fact::Device, timing.device.clone())].into(), ..kernel.as_guess() }
}

/// Each launch on its devices.
fn launches(kernel: &KernelReport) -> Vec<Vec<(&Timing, &LaunchTime, Guess)>> {
    let all = Vec::from_iter(timed(kernel).map(|(timing, timed)| (timing, timed, on_device(kernel, timing))));
    let starts_anew = |next: &Timing| next.device == timings(kernel)[0].device;
    all.chunk_by(|_, (next, ..)| !starts_anew(next)).map(Vec::from).collect()
}

fn name(timing: &Timing) -> String {
    format!("the launch with grid {} and arguments `{}`", timing.grid, timing.args)
}

/// What keeps a launch's time from being relied on.
pub(super) fn doubts(kernel: &KernelReport) -> Vec<Finding> {
    let doubt = |line, message| Finding {
        subject: Some("launch".into()),
        ..Finding::new(Check::Doubt, Outcome::CannotTell, line, message)
    };
    let of_timing = |timing: &Timing| match &timing.result {
        Err((line, problem)) => Some(doubt(*line, format!("{} cannot be timed: {problem}", name(timing)))),
        Ok(timed) => {
            let is_known = |code| kernel.doubts().any(|it| it.code == code);
            let own =
                timed.report.diagnostics.iter().find(|it| it.severity == Severity::Doubt && !is_known(it.code))?;
            Some(doubt(own.line, format!("in {}, {}", name(timing), own.message)))
        }
    };
    let mut doubts = Vec::from_iter(timings(kernel).iter().filter_map(of_timing));
    doubts.dedup_by(|a, b| a.message == b.message);
    doubts
}

/// A launch is timed on each plausible device, and with one value of the other facts.
fn open_facts(check: Check, kernel: &KernelReport) -> Option<Finding> {
    let guesses = agreement::guesses_of(kernel);
    let (first, last) = (guesses.first()?, guesses.last()?);
    let matters = |fact: &Fact| match fact {
        Fact::Device => false,
        Fact::Registers | Fact::SharedBytes => guesses.iter().any(|it| it.waves_per_simd != first.waves_per_simd),
        Fact::BlockSize | Fact::WaveSize => true,
    };
    let varies = |fact: &Fact| matters(fact) && first.values.get(fact) != last.values.get(fact);
    let facts = BTreeSet::from_iter(last.values.keys().copied().filter(varies));
    let names = Vec::from_iter(facts.iter().map(word)).join(" and ");
    let message = format!("the time of a launch depends on its {names}, which nothing states");
    let remedy = Some(Remedy::Policy(agreement::policy_lines(kernel, &facts, last)));
    (!facts.is_empty()).then(|| Finding { remedy, ..Finding::new(check, Outcome::CannotTell, kernel.line, message) })
}

/// Points at the line at which the waves stand longest.
fn explained(finding: Finding, report: &LaunchReport, mut reasons: Vec<String>) -> Finding {
    let worst = report.lines.iter().take(MOST_REASONS);
    reasons.extend(worst.map(|it| {
        let cause = it.cause.map(|cause| format!(" for {cause}")).unwrap_or_default();
        format!(
            "waves stand ~{}{cause} at {}:{}{}: {}",
            time(it.microseconds),
            report.file,
            it.line,
            Source::aside(&it.source),
            it.text
        )
    }));
    let advice = report.advice.iter().take(MOST_REASONS);
    reasons.extend(advice.map(|it| format!("down to ~{}: {}", time(it.microseconds), it.describe())));
    let places = report.advice.iter().filter_map(|it| Some((*it.lines.first()?, &it.source)));
    let (line, source) =
        places.chain(report.lines.iter().map(|it| (it.line, &it.source))).next().unwrap_or((report.line, &None));
    let message = format!("{}; it is bound by {}{}", finding.message, report.bottleneck, Source::aside(source));
    let message = if finding.outcome == Outcome::Fail { message } else { finding.message.clone() };
    Finding { line, source: source.clone(), message, reasons, ..finding }
}
