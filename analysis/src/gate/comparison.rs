//! Holds one kernel to its entry in the baseline.

use std::collections::BTreeSet;

use super::baseline::Entry;
use super::{Change, Check, Finding, Gate, Outcome, percent, percents_apart, reasons, rules};
use crate::Settings;
use crate::findings::KernelReport;

/// The measure of speed that two versions of a kernel have in common. All but the last are proof against unrolling.
#[derive(Clone, Copy)]
enum Measure {
    Utilization,
    /// Utilizations of different units are shares of different peaks.
    Flops,
    GlobalBytes,
    Iterations,
}

impl Measure {
    fn between(old: &Entry, new: &Entry) -> Self {
        match [old, new].map(|entry| entry.global_bytes.is_some_and(|bytes| bytes > 0)) {
            _ if old.work != new.work => Self::Flops,
            _ if old.work.is_some() => Self::Utilization,
            [true, true] => Self::GlobalBytes,
            _ => Self::Iterations,
        }
    }

    fn of(self, entry: &Entry) -> f64 {
        match self {
            Self::Utilization => entry.fma_utilization.unwrap_or(0.0),
            Self::Flops => entry.flops as f64 / entry.cycles,
            Self::GlobalBytes => entry.global_bytes.unwrap_or(0) as f64 / entry.cycles,
            Self::Iterations => 1.0 / entry.cycles,
        }
    }
}

pub(super) fn change_in_speed(old: &Entry, new: &Entry, max_drop: f64) -> Change {
    match [old, new].map(|entry| Measure::between(old, new).of(entry)) {
        [before, now] if now < before * (1.0 - max_drop) => Change::Hurt,
        [before, now] if now > before * (1.0 + max_drop) => Change::Helped,
        _ => Change::Unchanged,
    }
}

fn describe_loss(old: &Entry, new: &Entry, max_drop: f64) -> String {
    let measure = Measure::between(old, new);
    let (before, now) = (measure.of(old), measure.of(new));
    let [loss, allowed] = percents_apart(1.0 - now / before, max_drop);
    let fall = match measure {
        Measure::Utilization => {
            format!("FMA utilization fell from ~{} to ~{}, a loss of ", percent(before), percent(now))
        }
        Measure::Flops => "FLOPs per cycle fell by ~".into(),
        Measure::GlobalBytes => "the loop has no FMAs, and its global bytes per cycle fell by ~".into(),
        Measure::Iterations => "the loop has no FMAs, and its iterations per cycle fell by ~".into(),
    };
    format!("{fall}{loss} where {allowed} is allowed")
}

impl Gate<'_> {
    pub(super) fn compare(&self, old: &Entry, new: &Entry, kernel: &KernelReport) -> (Change, Option<Finding>) {
        let (line, max_drop) = (kernel.hot_region.first_line, self.policy.max_drop());
        let change = change_in_speed(old, new, max_drop);
        let names: BTreeSet<_> = old
            .made_with
            .keys()
            .chain(new.made_with.keys())
            .filter(|&name| old.made_with.get(name) != new.made_with.get(name))
            .collect();
        let value =
            |entry: &Entry, name: &String| entry.made_with.get(name).cloned().unwrap_or_else(|| "(default)".into());
        let differences: Vec<_> =
            names.iter().map(|name| format!("{name} {} (now {})", value(old, name), value(new, name))).collect();
        let made_with = if names.is_empty() { "another build of warpwave".into() } else { differences.join(", ") };
        let is_same_code = old.code == new.code;
        let is_only_upgrade = names.iter().all(|name| *name == Entry::TOOL);

        if names.is_empty() && (!is_same_code || change == Change::Unchanged) {
            let failure = || Finding {
                reasons: reasons::for_regression(old, new, kernel),
                ..self.against_baseline(Outcome::Fail, line, describe_loss(old, new, max_drop))
            };
            return (change, (change == Change::Hurt).then(failure));
        }
        let is_new_launch = names.iter().any(|name| Settings::LAUNCH_CONDITIONS.contains(&name.as_str()));
        let finding = |outcome, consequence: &str| {
            self.against_baseline(outcome, line, format!("the baseline was made with {made_with}; {consequence}"))
        };
        let (change, finding) = match change {
            Change::Hurt if is_same_code && is_new_launch => {
                let finding = finding(
                    Outcome::CannotTell,
                    "the code is the same, so the drop is a regression only if the launch has really changed",
                );
                (Change::Incomparable, Finding { reasons: reasons::for_regression(old, new, kernel), ..finding })
            }
            _ if is_same_code => {
                let finding = finding(
                    Outcome::Pass,
                    "the code is the same, so it passes; update the baseline before the code changes",
                );
                (if change == Change::Unchanged { change } else { Change::Incomparable }, finding)
            }
            Change::Helped | Change::Unchanged if is_only_upgrade => {
                (change, finding(Outcome::Pass, "update it, so that a drop can be told from the upgrade"))
            }
            // Updating from the new code would accept a change that nobody has seen, so no command is offered.
            _ => {
                let finding = finding(
                    Outcome::CannotTell,
                    "the code has changed too, so the two cannot be told apart; update the baseline from the old code first",
                );
                (Change::Incomparable, Finding { remedy: None, ..finding })
            }
        };
        (change, Some(finding))
    }

    /// Dropping a wait makes a kernel faster and wrong. So a new one fails against a baseline, and any is mentioned.
    pub(super) fn missing_waits(&self, old: Option<&Entry>, new: &Entry, kernel: &KernelReport) -> Option<Finding> {
        let found = rules::missing_waits(0, kernel).filter(|finding| finding.outcome == Outcome::Fail)?;
        let count = new.missing_waits?;
        let finding = match old.filter(|old| old.code != new.code).and_then(|old| old.missing_waits) {
            Some(before) if count > before => {
                let message = format!("the count of missing waits and short stalls rose from {before} to {count}");
                // To waive a loss of speed is not to accept wrong results.
                Finding { check: Check::MaxMissingWaits, ..self.against_baseline(Outcome::Fail, found.line, message) }
            }
            _ => {
                let message =
                    format!("the count of missing waits and short stalls is {count}; `max_missing_waits` gates on it");
                Finding::new(Check::MaxMissingWaits, Outcome::Pass, found.line, message)
            }
        };
        Some(Finding { reasons: found.reasons, ..finding })
    }
}
