//! Holds one kernel to its entry in the baseline.

use std::collections::BTreeSet;

use super::baseline::{Entry, keys};
use super::{Change, Finding, Gate, Outcome, job_times, reasons, word};
use warpwave_findings::KernelReport;
use warpwave_findings::evidence::{Fact, LAUNCH_CONDITIONS};

/// For two estimates of the same code.
fn change_in_cycles(old: &Entry, new: &Entry, max_drop: f64) -> Change {
    match old.cycles / new.cycles - 1.0 {
        gain if gain < -max_drop => Change::Hurt,
        gain if gain > max_drop => Change::Helped,
        _ => Change::Unchanged,
    }
}

/// The conditions that differ, leaving out those that are stated now and that the entry has guesses for.
fn differing_conditions<'e>(old: &'e Entry, new: &'e Entry) -> BTreeSet<&'e String> {
    let has_device = new.device().is_some_and(|device| keys(&old.guesses, Fact::Device).contains(&device));
    let was_guessed = |name: &String| match name.as_str() {
        "model" | "device" => has_device,
        _ => {
            let mut facts = old.guesses.iter().flat_map(|guess| guess.with.keys());
            !old.made_with.contains_key(name) && facts.any(|fact| word(fact) == *name)
        }
    };
    let names = old.made_with.keys().chain(new.made_with.keys());
    names.filter(|&name| old.made_with.get(name) != new.made_with.get(name) && !was_guessed(name)).collect()
}

impl Gate<'_> {
    pub(super) fn compare(&self, old: &Entry, new: &Entry, kernel: &KernelReport) -> (Change, Option<Finding>) {
        let (change, mut finding) = self.compare_estimates(old, new, kernel);
        if let Some(doubt) = self.unpriced_change(old, new, kernel, change) {
            return (Change::Incomparable, Some(doubt));
        }
        // With half the waves, the instruction that is blamed only stands where the loss shows.
        let lost_waves =
            reasons::lost_waves(old, new, kernel).filter(|_| new.waves_per_simd <= old.waves_per_simd / 2.0);
        if let Some((finding, cause)) = finding.as_mut().zip(lost_waves).filter(|_| change == Change::Hurt) {
            finding.reasons.retain(|reason| *reason != cause);
            finding.message = finding.message.replacen("; ", &format!("; {cause}; "), 1);
        }
        (change, finding)
    }

    fn compare_estimates(&self, old: &Entry, new: &Entry, kernel: &KernelReport) -> (Change, Option<Finding>) {
        let names = differing_conditions(old, new);
        let is_same_code = old.code == new.code;
        // A launch's time allows for its block and its shared memory.
        let is_comparable = names.iter().all(|name| LAUNCH_CONDITIONS.contains(&name.as_str()));
        let timed = [old, new].map(|entry| !entry.launches.is_empty());
        if is_comparable
            && if is_same_code { timed == [true; 2] && old.launches != new.launches } else { timed.contains(&true) }
        {
            // A launch runs only one of the ways that data may take.
            let is_partial = !is_same_code && old.job.is_some() && new.job.is_some();
            return match self.compare_times(old, new, kernel) {
                (Change::Hurt, _) if job_times::is_unrolled_anew(old, new) => self.compare_jobs(old, new, kernel),
                (Change::Helped | Change::Unchanged, None) if is_partial => self.compare_jobs(old, new, kernel),
                settled => settled,
            };
        }
        let shown_change = change_in_cycles(old, new, self.limits.policy.max_drop());
        // A Triton kernel brings its own block and shared memory, which change with its config.
        if !is_same_code && (names.is_empty() || is_comparable && old.variant.is_some() && new.variant.is_some()) {
            return self.compare_jobs(old, new, kernel);
        } else if names.is_empty() && (shown_change == Change::Unchanged || old.made_with != new.made_with) {
            return (Change::Unchanged, None);
        }

        let value =
            |entry: &Entry, name: &String| entry.made_with.get(name).cloned().unwrap_or_else(|| "(default)".into());
        let differences: Vec<_> =
            names.iter().map(|name| format!("{name} {} (now {})", value(old, name), value(new, name))).collect();
        let made_with = if names.is_empty() { "another build of warpwave".into() } else { differences.join(", ") };
        let finding = |outcome, consequence: &str| {
            let message = format!("the baseline was made with {made_with}; {consequence}");
            self.against_baseline(outcome, kernel.hot_region.first_line, message)
        };
        let is_new_launch = names.iter().any(|name| LAUNCH_CONDITIONS.contains(&name.as_str()));
        if is_same_code && is_new_launch && shown_change == Change::Hurt {
            let consequence = "the code is the same, so the drop is a regression only if the launch has really changed";
            let reasons = reasons::for_regression(old, new, kernel, kernel.hot_region.last_line);
            return (Change::Incomparable, Some(Finding { reasons, ..finding(Outcome::CannotTell, consequence) }));
        } else if is_same_code {
            let consequence = "the code is the same, so it passes; update the baseline before the code changes";
            let change = if shown_change == Change::Unchanged { shown_change } else { Change::Incomparable };
            return (change, Some(finding(Outcome::Pass, consequence)));
        }
        let lack = format!("the baseline was made with {made_with}, and the code has changed too");
        self.lacks_record(kernel.hot_region.first_line, &lack)
    }
}
