//! Holds the predicted times of a kernel's launches to its rules and to the baseline.

mod comparison;
mod rules;

use std::collections::{BTreeMap, BTreeSet};

use warpwave_findings::evidence::{Fact, Guess, LaunchTime, Loss, Timing};
use warpwave_findings::units::time;
use warpwave_findings::{KernelReport, rounded};
use warpwave_ir::Severity;

pub(super) use self::comparison::{RecordedLaunch, shown};
pub(super) use self::rules::apply;
use crate::wording::blame;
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

/// In microseconds.
fn time_by<K: Ord>(timed: &LaunchTime, key: impl Fn(&Loss) -> K) -> BTreeMap<K, f64> {
    let mut times = BTreeMap::new();
    for loss in &timed.losses {
        *times.entry(key(loss)).or_default() += loss.cycles / timed.report.clock_mhz;
    }
    times.into_iter().map(|(key, time)| (key, rounded(time, 2))).collect()
}

/// Points at the instruction that is to blame for the cause which has grown most, or else for the largest.
fn explained(
    finding: Finding,
    timed: &LaunchTime,
    before: Option<&RecordedLaunch>,
    mut reasons: Vec<String>,
) -> Finding {
    let (report, now) = (&timed.report, time_by(timed, |loss| loss.cause));
    reasons.push(format!("it is bound by {}", report.bottleneck));
    let advice = report.advice.iter().take(MOST_REASONS);
    reasons.extend(advice.map(|it| format!("down to ~{}: {}", time(it.microseconds), it.describe())));
    let growth = |it: &Loss| now[&it.cause] - before.and_then(|before| before.causes.get(&it.cause)).unwrap_or(&0.0);
    let own_growth = |it: &Loss| {
        it.cycles / report.clock_mhz - before.and_then(|before| before.mnemonics.get(&it.mnemonic)).unwrap_or(&0.0)
    };
    let worst = timed
        .losses
        .iter()
        .max_by(|a, b| growth(a).total_cmp(&growth(b)).then(own_growth(a).total_cmp(&own_growth(b))));
    let Some(Loss { cause, line, mnemonic, source, .. }) = worst else { return Finding { reasons, ..finding } };
    let blame = blame(if before.is_some() { "the rise" } else { "the time" }, *cause, mnemonic, source);
    Finding {
        line: *line,
        source: source.clone(),
        message: format!("{}; {blame}", finding.message),
        reasons,
        ..finding
    }
}
