//! Compares each launch of a kernel with the baseline's record of the same job.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_findings::evidence::{Fact, Guess, LaunchTime, Timing};
use warpwave_findings::units::{bytes, time};
use warpwave_findings::{Cause, KernelReport};

use super::{explained, launches, name, open_facts, time_by};
use crate::agreement::{self, Trial};
use crate::baseline::{Entry, device_key};
use crate::{Change, Check, Finding, Gate, Outcome, percents_apart, word};

/// A smaller rise in traffic explains nothing.
const NOTABLE: f64 = 1.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct RecordedLaunch {
    /// They say what the job is. The grid may change with the code.
    pub args: String,
    pub grid: String,
    /// Its id and the hash of its model.
    pub device: String,
    pub microseconds: f64,
    pub bound_by: String,
    /// In microseconds.
    pub causes: BTreeMap<Cause, f64>,
    /// The same time, by the mnemonic that is blamed for it.
    pub mnemonics: BTreeMap<String, f64>,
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
            causes: time_by(timed, |loss| loss.cause),
            mnemonics: time_by(timed, |loss| loss.mnemonic.clone()),
            bytes: timed.report.levels.iter().map(|it| (word(&it.level).to_uppercase(), it.bytes)).collect(),
            guessed_ways: timed.guessed_ways.len(),
            guessed_addresses: timed.guessed_addresses.len(),
        }
    }
}

fn rises(old: &RecordedLaunch, new: &RecordedLaunch) -> Vec<String> {
    let of_level = |(level, &now): (&String, &f64)| {
        let before = *old.bytes.get(level).filter(|&&before| now > NOTABLE * before)?;
        let level = level.replace("LAST_LEVEL", "the last cache level");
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
pub(crate) fn shown(old: Option<&Entry>, new: &Entry) -> (Option<f64>, Option<f64>) {
    let own = new.launches.iter().filter(|it| it.device == new.launches[0].device);
    let pairs = own.map(|own| (old.and_then(|old| partner(old, new, own)).map(|it| it.microseconds), own.microseconds));
    let loss = |(before, now): &(Option<f64>, f64)| before.map_or(0.0, |before| now / before);
    pairs.rev().max_by(|a, b| loss(a).total_cmp(&loss(b))).map_or((None, None), |(before, now)| (before, Some(now)))
}

impl Gate<'_> {
    pub(crate) fn compare_times(&self, old: &Entry, new: &Entry, kernel: &KernelReport) -> (Change, Option<Finding>) {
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
        let is_settled =
            |finding: &Option<Finding>| finding.as_ref().is_none_or(|it| it.outcome != Outcome::CannotTell);
        results
            .into_iter()
            .min_by_key(|(change, finding)| (is_settled(finding), *change))
            .unwrap_or((Change::Incomparable, None))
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
            return self.lacks_record(kernel.line, &format!("the baseline lacks {}", name(timing)));
        };
        let trials = Vec::from_iter(pairs.iter().map(|(before, now, guess)| {
            let rise = now.microseconds / before.microseconds - 1.0;
            let ([own, most], [was, is]) =
                (percents_apart(rise, allowed), [before.microseconds, now.microseconds].map(time));
            let failure = format!(
                "the time rose from ~{was} to ~{is}, by {own} where {most} is allowed, in {} on {}",
                name(timing),
                guess.values[&Fact::Device].text
            );
            Trial { guess, margin: allowed - rise, failure, figure: format!("{:+.1}%", 100.0 * rise) }
        }));
        if let Some(found) = agreement::verdict(Check::Baseline, kernel, &trials) {
            return self.of_baseline(explained(found, timed, Some(before), rises(before, now)));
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
