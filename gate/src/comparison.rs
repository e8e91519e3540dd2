//! Holds one kernel to its entry in the baseline.

use std::collections::BTreeSet;

use super::baseline::{Entry, keys};
use super::{Change, Finding, Gate, Outcome, reasons, word};
use warpwave_findings::KernelReport;
use warpwave_findings::evidence::{Digest, Fact, LAUNCH_CONDITIONS, Scatter};
use warpwave_ir::Source;

/// A smaller rise in the share of scattered sectors is left to the estimate.
const NOTABLE_SCATTER: f64 = 0.25;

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
        let (change, finding) = self.compare_estimates(old, new, kernel);
        let digest = kernel
            .evidence
            .digest
            .as_ref()
            .filter(|_| old.code != new.code && (old.job.is_some() || !old.launches.is_empty()));
        let untimed = digest.filter(|_| change != Change::Hurt).and_then(|digest| self.new_untimed(old, digest));
        let scattered = || digest.filter(|_| change == Change::Unchanged).and_then(|it| self.new_scatter(old, it));
        untimed.or_else(scattered).map_or((change, finding), |doubt| (Change::Incomparable, Some(doubt)))
    }

    fn new_untimed(&self, old: &Entry, digest: &Digest) -> Option<Finding> {
        let (name, lines) =
            digest.untimed.iter().find(|(name, lines)| lines.len() > *old.untimed.get(*name).unwrap_or(&0))?;
        let message = format!("there is a new `{name}`, whose time cannot be estimated; measure the kernel");
        Some(self.against_baseline(Outcome::CannotTell, lines[0], message))
    }

    /// The models have no DRAM pages and no TLB, so a scattered access may seem to hide behind other work.
    fn new_scatter(&self, old: &Entry, digest: &Digest) -> Option<Finding> {
        let before = old.scattered.unwrap_or(0.0);
        let Scatter { share, line, source } = digest.scatter().filter(|it| it.share > before + NOTABLE_SCATTER)?;
        let message = format!(
            "scattered accesses{} now touch {:.0}% of all sectors, up from {:.0}%; the estimate hides that behind other \
             work, and hardware often does not; measure the kernel",
            Source::aside(source),
            100.0 * share,
            100.0 * before
        );
        Some(Finding { source: source.clone(), ..self.against_baseline(Outcome::CannotTell, *line, message) })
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
                (Change::Helped | Change::Unchanged, None) if is_partial => self.compare_jobs(old, new, kernel),
                settled => settled,
            };
        }
        let shown_change = change_in_cycles(old, new, self.limits.policy.max_drop());
        if names.is_empty() && !is_same_code {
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
