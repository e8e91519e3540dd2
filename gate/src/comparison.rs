//! Holds one kernel to its entry in the baseline.

use std::collections::BTreeSet;

use super::agreement::{self, Trial};
use super::baseline::{Entry, RecordedGuess};
use super::{Change, Check, Finding, Gate, Outcome, percent, percents_apart, reasons, word};
use warpwave_findings::KernelReport;
use warpwave_findings::evidence::LAUNCH_CONDITIONS;
use warpwave_findings::evidence::{Fact, Guess, Speed};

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
        match [old, new].map(|entry| entry.speed.global_bytes.is_some_and(|bytes| bytes > 0)) {
            _ if old.work != new.work => Self::Flops,
            _ if old.work.is_some() => Self::Utilization,
            [true, true] => Self::GlobalBytes,
            _ => Self::Iterations,
        }
    }

    fn of(self, speed: Speed) -> f64 {
        match self {
            Self::Utilization => speed.fma_utilization.unwrap_or(0.0),
            Self::Flops => speed.flops as f64 / speed.cycles,
            Self::GlobalBytes => speed.global_bytes.unwrap_or(0) as f64 / speed.cycles,
            Self::Iterations => 1.0 / speed.cycles,
        }
    }

    /// The share by which the speed has risen.
    fn gain(self, old: Speed, new: Speed) -> f64 {
        if self.of(old) == self.of(new) { 0.0 } else { self.of(new) / self.of(old) - 1.0 }
    }

    fn describe_loss(self, old: Speed, new: Speed, max_drop: f64) -> String {
        let [loss, allowed] = percents_apart(-self.gain(old, new), max_drop);
        let [before, now] = [old, new].map(|speed| percent(self.of(speed)));
        let fall = match self {
            Self::Utilization => format!("FMA utilization fell from ~{before} to ~{now}, a loss of "),
            Self::Flops => "FLOPs per cycle fell by ~".into(),
            Self::GlobalBytes => "the loop has no FMAs, and its global bytes per cycle fell by ~".into(),
            Self::Iterations => "the loop has no FMAs, and its iterations per cycle fell by ~".into(),
        };
        format!("{fall}{loss} where {allowed} is allowed")
    }
}

/// Going by the figures that are shown.
pub(super) fn change_in_speed(old: &Entry, new: &Entry, max_drop: f64) -> Change {
    match Measure::between(old, new).gain(old.speed, new.speed) {
        gain if gain < -max_drop => Change::Hurt,
        gain if gain > max_drop => Change::Helped,
        _ => Change::Unchanged,
    }
}

fn keys(guesses: &[RecordedGuess], fact: Fact) -> BTreeSet<&String> {
    guesses.iter().filter_map(|guess| guess.with.get(&fact)).collect()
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

/// Each guess on the new code with the old speeds that it could be up against. The two agree on every fact for which
/// they have a value in common.
fn pairs<'g>(old: &Entry, new: &Entry, guesses: &'g [Guess]) -> Vec<(Speed, Speed, &'g Guess)> {
    let recorded: Vec<_> = guesses.iter().map(|guess| with_stated_facts(RecordedGuess::of(guess), new)).collect();
    let is_shared = |fact: &Fact| !keys(&old.guesses, *fact).is_disjoint(&keys(&recorded, *fact));
    let shared: Vec<_> = recorded[0].with.keys().copied().filter(is_shared).collect();
    let mut pairs = Vec::new();
    for (own, guess) in recorded.iter().zip(guesses) {
        let agree = |other: &&RecordedGuess| shared.iter().all(|fact| own.with.get(fact) == other.with.get(fact));
        let before =
            old.guesses.iter().filter(agree).map(|it| it.speed).chain(old.guesses.is_empty().then_some(old.speed));
        pairs.extend(before.map(|before| (before, own.speed, guess)));
    }
    if pairs.is_empty() {
        pairs.extend(recorded.iter().zip(guesses).map(|(own, guess)| (old.speed, own.speed, guess)));
    }
    pairs
}

/// Where nothing is open, the one guess has no values of its own.
fn with_stated_facts(mut guess: RecordedGuess, entry: &Entry) -> RecordedGuess {
    let stated = |name| entry.made_with.get(name).cloned();
    let facts = [
        (Fact::BlockSize, stated("block_size")),
        (Fact::WaveSize, stated("wave_size")),
        (Fact::Device, entry.device()),
    ];
    for (fact, value) in facts {
        value.into_iter().for_each(|value| _ = guess.with.entry(fact).or_insert(value));
    }
    guess
}

impl Gate<'_> {
    pub(super) fn compare(&self, old: &Entry, new: &Entry, kernel: &KernelReport) -> (Change, Option<Finding>) {
        let (change, finding) = self.compare_estimates(old, new, kernel);
        let untimed = kernel.evidence.digest.iter().flat_map(|digest| &digest.untimed);
        let mut added = untimed.filter(|(name, lines)| lines.len() > old.untimed.get(*name).copied().unwrap_or(0));
        match added.next().filter(|_| finding.is_none() && old.code != new.code) {
            Some((name, lines)) => {
                let message = format!("there is a new `{name}`, whose time cannot be estimated; measure the kernel");
                (Change::Incomparable, Some(self.against_baseline(Outcome::CannotTell, lines[0], message)))
            }
            None => (change, finding),
        }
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
            return self.compare_times(old, new, kernel);
        }
        let shown_change = change_in_speed(old, new, self.limits.policy.max_drop());
        if names.is_empty() && !is_same_code {
            return self.compare_speeds(old, new, kernel);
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
            let reasons = reasons::for_regression(old, new, kernel);
            return (Change::Incomparable, Some(Finding { reasons, ..finding(Outcome::CannotTell, consequence) }));
        } else if is_same_code {
            let consequence = "the code is the same, so it passes; update the baseline before the code changes";
            let change = if shown_change == Change::Unchanged { shown_change } else { Change::Incomparable };
            return (change, Some(finding(Outcome::Pass, consequence)));
        }
        // Updating from the new code would accept a change that nobody has seen, so no command is offered.
        let consequence =
            "the code has changed too, so the two cannot be told apart; update the baseline from the old code first";
        (Change::Incomparable, Some(Finding { remedy: None, ..finding(Outcome::CannotTell, consequence) }))
    }

    fn compare_speeds(&self, old: &Entry, new: &Entry, kernel: &KernelReport) -> (Change, Option<Finding>) {
        let (measure, max_drop) = (Measure::between(old, new), self.limits.policy.max_drop());
        let guesses = agreement::guesses_of(kernel);
        let trial = |(before, now, guess)| {
            let gain = measure.gain(before, now);
            let figure = if gain.is_finite() { format!("{:+.1}%", 100.0 * gain) } else { "a gain".into() };
            Trial { guess, margin: gain + max_drop, failure: measure.describe_loss(before, now, max_drop), figure }
        };
        let trials: Vec<_> = pairs(old, new, &guesses).into_iter().map(trial).collect();
        let Some(found) = agreement::verdict(Check::Baseline, kernel, &trials) else {
            let is_faster = trials.iter().any(|trial| trial.margin > 2.0 * max_drop);
            return (if is_faster { Change::Helped } else { Change::Unchanged }, None);
        };
        let change = if found.outcome == Outcome::Fail { Change::Hurt } else { Change::Incomparable };
        let mut finding = self.against_baseline(found.outcome, found.line, found.message);
        if finding.outcome == Outcome::CannotTell {
            finding.remedy = found.remedy;
        }
        (change, Some(Finding { reasons: reasons::for_regression(old, new, kernel), ..finding }))
    }
}
