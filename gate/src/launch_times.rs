//! Holds the predicted times of a kernel's launches to its rules and to the baseline.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_findings::evidence::{Fact, Guess, LaunchTime, Timing};
use warpwave_findings::units::{bytes, time};
use warpwave_findings::{KernelReport, LaunchReport};
use warpwave_ir::{Severity, Source};

use super::agreement::{self, Trial};
use super::baseline::{Entry, device_key};
use super::policy::Rule;
use super::{Change, Check, Finding, Gate, Outcome, Remedy, percents_apart, word};

const MOST_REASONS: usize = 2;
/// A smaller rise in traffic explains nothing.
const NOTABLE: f64 = 1.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(super) struct RecordedLaunch {
    /// They say what the job is. The grid may change with the code.
    pub args: String,
    pub grid: String,
    /// Its id and the hash of its model.
    pub device: String,
    pub microseconds: f64,
    pub bound_by: String,
    /// What is asked of each level of memory.
    pub bytes: BTreeMap<String, f64>,
    /// How many loops and branches, and how many accesses, depend on data.
    pub guessed_ways: usize,
    pub guessed_addresses: usize,
}

impl RecordedLaunch {
    pub fn of((timing, timed): (&Timing, &LaunchTime)) -> Self {
        Self {
            args: timing.args.clone(),
            grid: timing.grid.clone(),
            device: device_key(&timing.device.text, &timing.device.key),
            microseconds: timed.report.microseconds,
            bound_by: timed.report.bottleneck.to_string(),
            bytes: timed.report.levels.iter().map(|it| (word(&it.level).to_uppercase(), it.bytes)).collect(),
            guessed_ways: timed.guessed_ways.len(),
            guessed_addresses: timed.guessed_addresses.len(),
        }
    }
}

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

pub(super) fn apply(rule: &Rule, kernel: &KernelReport) -> Vec<Finding> {
    let slow = rule.max_microseconds.map(|most| {
        hold(Check::MaxMicroseconds, kernel, |report| {
            let own = format!("~{}", time(report.microseconds));
            (most - report.microseconds, format!("takes {own}, over the maximum of {}", time(most)), own)
        })
    });
    let idle = rule.min_dram_utilization.map(|least| {
        hold(Check::MinDramUtilization, kernel, |report| {
            let share = report.dram_gb_per_s / report.device.memory_gb_per_s;
            let [own, limit] = percents_apart(share, least.fraction());
            (
                share - least.fraction(),
                format!("uses ~{own} of DRAM's bandwidth, under the minimum of {limit}"),
                format!("~{own}"),
            )
        })
    });
    slow.into_iter().chain(idle).flatten().collect()
}

/// `measure` gives the margin, what a failure says, and the figure.
fn hold(check: Check, kernel: &KernelReport, measure: impl Fn(&LaunchReport) -> (f64, String, String)) -> Vec<Finding> {
    let unsure = |line, message| Finding::new(check, Outcome::CannotTell, line, message);
    if timings(kernel).is_empty() {
        return vec![unsure(kernel.line, format!("{check} needs a launch: give its `grid` and `args` under `launch`"))];
    } else if let Some(open) = open_facts(check, kernel) {
        return vec![open];
    }
    let of_launch = |devices: &Vec<(&Timing, &LaunchTime, Guess)>| {
        let trials = Vec::from_iter(devices.iter().map(|(timing, timed, guess)| {
            let (margin, failure, figure) = measure(&timed.report);
            Trial { guess, margin, failure: format!("{} {failure}", name(timing)), figure }
        }));
        let (timing, timed, _) = &devices[0];
        let guessed = timed.guessed_ways.iter().chain(&timed.guessed_addresses).next();
        let found = agreement::verdict(check, kernel, &trials).map(|it| explained(it, &timed.report, Vec::new()));
        found.or_else(|| Some(unsure(*guessed?, format!("the time of {} depends on data here", name(timing)))))
    };
    launches(kernel).iter().filter_map(of_launch).collect()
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

fn rises(old: &RecordedLaunch, new: &RecordedLaunch) -> Vec<String> {
    let of_level = |(level, &now): (&String, &f64)| {
        let before = *old.bytes.get(level).filter(|&&before| now > NOTABLE * before)?;
        Some(format!("the traffic of {level} rose from ~{} to ~{}", bytes(before), bytes(now)))
    };
    let bound = (old.bound_by != new.bound_by).then(|| format!("it was bound by {}", old.bound_by));
    new.bytes.iter().filter_map(of_level).chain(bound).collect()
}

/// With the same arguments; among several, with the same grid too.
fn partner<'e>(old: &'e Entry, new: &Entry, own: &RecordedLaunch) -> Option<&'e RecordedLaunch> {
    let alike = || old.launches.iter().filter(|it| (&it.device, &it.args) == (&own.device, &own.args));
    let is_taken = |old: &RecordedLaunch| new.launches.iter().any(|it| (&it.args, &it.grid) == (&old.args, &old.grid));
    alike().find(|it| it.grid == own.grid).or_else(|| alike().find(|it| !is_taken(it)))
}

/// The times before and now of the launch that has lost most, on the device that is shown.
pub(super) fn shown(old: Option<&Entry>, new: &Entry) -> (Option<f64>, Option<f64>) {
    let own = new.launches.iter().filter(|it| it.device == new.launches[0].device);
    let pairs = own.map(|own| (old.and_then(|old| partner(old, new, own)).map(|it| it.microseconds), own.microseconds));
    let loss = |(before, now): &(Option<f64>, f64)| before.map_or(0.0, |before| now / before);
    pairs.rev().max_by(|a, b| loss(a).total_cmp(&loss(b))).map_or((None, None), |(before, now)| (before, Some(now)))
}

impl Gate<'_> {
    pub(super) fn compare_times(&self, old: &Entry, new: &Entry, kernel: &KernelReport) -> (Change, Option<Finding>) {
        let mut results = Vec::from_iter(launches(kernel).iter().map(|it| self.compare_launch(old, new, kernel, it)));
        let is_gone = |own: &&RecordedLaunch| new.launches.iter().all(|it| it.args != own.args);
        if let Some(gone) = old.launches.iter().find(is_gone) {
            let message = format!("the baseline has a launch with the arguments `{}`, and this run has not", gone.args);
            results
                .push((Change::Incomparable, Some(self.against_baseline(Outcome::CannotTell, kernel.line, message))));
        }
        if let Some(open) = open_facts(Check::Baseline, kernel).filter(|_| !self.limits.updates_baseline) {
            return (Change::Incomparable, Some(open));
        }
        results.into_iter().min_by_key(|(change, _)| *change).unwrap_or((Change::Incomparable, None))
    }

    fn compare_launch(
        &self,
        old: &Entry,
        new: &Entry,
        kernel: &KernelReport,
        devices: &[(&Timing, &LaunchTime, Guess)],
    ) -> (Change, Option<Finding>) {
        let (allowed, (timing, timed, _)) = (self.limits.policy.max_rise_in_time(), &devices[0]);
        let unsure =
            |line, message| (Change::Incomparable, Some(self.against_baseline(Outcome::CannotTell, line, message)));
        let pairs = Vec::from_iter(devices.iter().filter_map(|(timing, timed, guess)| {
            let own = RecordedLaunch::of((timing, timed));
            Some((partner(old, new, &own)?, own, guess))
        }));
        let Some((before, now, _)) = pairs.first() else {
            let (change, finding) =
                unsure(kernel.line, format!("the baseline lacks {}; update it from the old code first", name(timing)));
            return (change, finding.map(|it| Finding { remedy: None, ..it }));
        };
        let trials = Vec::from_iter(pairs.iter().map(|(before, now, guess)| {
            let rise = now.microseconds / before.microseconds - 1.0;
            let ([own, most], [was, is]) =
                (percents_apart(rise, allowed), [before.microseconds, now.microseconds].map(time));
            let failure =
                format!("the time rose from ~{was} to ~{is}, by {own} where {most} is allowed, in {}", name(timing));
            Trial { guess, margin: allowed - rise, failure, figure: format!("{:+.1}%", 100.0 * rise) }
        }));
        if let Some(found) = agreement::verdict(Check::Baseline, kernel, &trials) {
            let found = explained(found, &timed.report, rises(before, now));
            let Finding { outcome, remedy, .. } = self.against_baseline(found.outcome, found.line, String::new());
            let change = if found.outcome == Outcome::Fail { Change::Hurt } else { Change::Incomparable };
            let remedy = if outcome == Outcome::CannotTell { found.remedy.clone() } else { remedy };
            return (change, Some(Finding { outcome, remedy, ..found }));
        }
        let ways = timed.guessed_ways.last().filter(|_| now.guessed_ways > before.guessed_ways);
        let addresses = timed.guessed_addresses.first().filter(|_| before.guessed_addresses == 0);
        match ways.or(addresses) {
            Some(&line) => unsure(
                line,
                format!("more of {} depends on data than before, which its time does not show", name(timing)),
            ),
            None if trials.iter().any(|it| it.margin > 2.0 * allowed) => (Change::Helped, None),
            None => (Change::Unchanged, None),
        }
    }
}
