//! Applies the one rule for guesses: a verdict stands where all plausible values of the open facts agree on it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Check, Finding, Outcome, Remedy, quoted, word};
use warpwave_findings::KernelReport;
use warpwave_findings::evidence::{Fact, Guess};

/// There is at least one.
pub(super) fn guesses_of(kernel: &KernelReport) -> Cow<'_, [Guess]> {
    match kernel.evidence.digest.as_ref().filter(|digest| !digest.guesses.is_empty()) {
        Some(digest) => Cow::Borrowed(&digest.guesses),
        None => Cow::Owned(vec![kernel.as_guess()]),
    }
}

/// How a kernel fares under one guess.
pub(super) struct Trial<'g> {
    pub guess: &'g Guess,
    /// How far it is on the right side of the limit; under 0 where it fails.
    pub margin: f64,
    /// Such as `registers are 130, over the maximum of 128`.
    pub failure: String,
    /// The figure alone.
    pub figure: String,
}

/// `None` where all trials pass.
pub(super) fn verdict(check: Check, kernel: &KernelReport, trials: &[Trial]) -> Option<Finding> {
    let by_margin = |a: &&Trial, b: &&Trial| a.margin.total_cmp(&b.margin);
    let (worst, best) = (trials.iter().min_by(by_margin)?, trials.iter().max_by(by_margin)?);
    let finding = |outcome, message| Finding::new(check, outcome, kernel.hot_region.first_line, message);
    if worst.margin >= 0.0 {
        return None;
    } else if best.margin < 0.0 {
        let aside = if worst.figure == best.figure { "" } else { ", even at best" };
        return Some(finding(Outcome::Fail, format!("{}{aside}", best.failure)));
    }
    let facts = deciding_facts(trials);
    if facts.is_empty() {
        let message =
            format!("{} under one of the baseline's guesses; update it from the old code first", worst.failure);
        return Some(finding(Outcome::CannotTell, message));
    }
    let under = |trial: &Trial| {
        let values = facts.iter().map(|fact| format!("{} {}", word(fact), trial.guess.values[fact].text));
        Vec::from_iter(values).join(" and ")
    };
    let message = format!(
        "{} with {}, but it passes ({}) with {}; nothing says which holds",
        worst.failure,
        under(worst),
        best.figure,
        under(best)
    );
    Some(Finding {
        remedy: Some(Remedy::Policy(policy_lines(kernel, &facts, worst.guess))),
        ..finding(Outcome::CannotTell, message)
    })
}

/// Those that turn the verdict while the others stay, or else all that vary.
fn deciding_facts(trials: &[Trial]) -> BTreeSet<Fact> {
    let (failing, passing): (Vec<_>, Vec<_>) = trials.iter().partition(|trial| trial.margin < 0.0);
    let differences = |a: &Guess, b: &Guess| {
        Vec::from_iter(a.values.iter().filter(|(fact, value)| b.values.get(fact) != Some(value)).map(|(fact, _)| *fact))
    };
    let pairs: Vec<_> = failing.iter().flat_map(|a| passing.iter().map(|b| differences(a.guess, b.guess))).collect();
    let fewest = pairs.iter().map(Vec::len).min();
    pairs.iter().filter(|facts| Some(facts.len()) == fewest).flatten().copied().collect()
}

/// They hold the values of the guess that fails, so that copying them unread passes nothing.
pub(super) fn policy_lines(kernel: &KernelReport, facts: &BTreeSet<Fact>, guess: &Guess) -> String {
    let of_launch = facts.iter().filter(|&&fact| fact != Fact::Device);
    let of_launch: String = of_launch.map(|fact| format!(", {}: {}", word(fact), guess.values[fact].text)).collect();
    let launch = format!("launch: [{{kernel: {}, target: {}{of_launch}}}]", quoted(&kernel.name), kernel.target);
    let device = facts.get(&Fact::Device).map(|fact| format!("devices: [{}]", guess.values[fact].text));
    Vec::from_iter((!of_launch.is_empty()).then_some(launch).into_iter().chain(device)).join("\n")
}
