//! Puts rules, baseline, doubts and waivers together into a verdict.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{Code, printable};

use super::baseline::Entry;
use super::policy::{Rule, Scope};
use super::{
    Baseline, Change, Check, Finding, KernelVerdict, Outcome, Policy, Problem, Remedy, Verdict, percent, reasons, rules,
};
use crate::Percent;
use crate::findings::KernelReport;

const DEFAULT_MAX_DROP: f64 = 0.02;

pub struct Gate<'a> {
    pub policy: &'a Policy,
    /// A minimum utilization for every kernel.
    pub floor: Option<Percent>,
    /// The file's name and what it holds.
    pub baseline: Option<(&'a str, &'a Baseline)>,
    /// Whether differences from the baseline are to be accepted.
    pub updates_baseline: bool,
    /// Says by name and target which kernels this run is for. The others cannot be lost.
    pub selects: &'a dyn Fn(&str, &str) -> bool,
    /// Kernels or targets were left out on purpose, so an entry of the policy may be for one of those.
    pub is_for_some_kernels: bool,
    pub is_for_one_target: bool,
    /// This run's command line with one option set.
    pub command_with: &'a dyn Fn(&str) -> String,
}

/// Whether a kernel's verdict may have to say why it is slow, and so has a use for advice.
pub fn may_fail_on_speed(
    kernel: &KernelReport,
    policy: &Policy,
    floor: Option<Percent>,
    baseline: Option<&Baseline>,
) -> bool {
    let rules = policy.rules.iter().filter(|rule| rule.covers(&kernel.name, &kernel.target));
    let floors = rules.filter_map(|rule| rule.min_fma_utilization).chain(floor).map(Percent::fraction);
    let allowed = 1.0 - policy.max_utilization_drop.map_or(DEFAULT_MAX_DROP, Percent::fraction);
    let before = baseline.and_then(|it| it.find(&kernel.name, &kernel.target)?.fma_utilization).map(|it| it * allowed);
    floors.chain(before).any(|least| kernel.hot_region.fma_utilization.is_some_and(|own| own < least))
}

impl Gate<'_> {
    /// The reports need their digest. `problems` are the inputs that could not be read. Also returns the baseline to
    /// save, if one is wanted and every kernel is beyond doubt.
    pub fn judge(&self, kernels: &[KernelReport], mut problems: Vec<Problem>) -> (Verdict, Option<Baseline>) {
        let entries: Vec<_> = kernels.iter().map(Entry::of).collect();
        let mut first_of_name = BTreeMap::new();
        let mut verdicts = Vec::new();
        for (kernel, entry) in kernels.iter().zip(&entries) {
            let (first, code) = *first_of_name.entry(entry.key()).or_insert((kernel, &entry.code));
            verdicts.push(self.judge_kernel(kernel, entry, (*code != entry.code).then_some(first)));
        }

        // A kernel that is missing may be in a file that could not be read.
        let is_complete = problems.is_empty();
        let present: BTreeSet<_> = entries.iter().map(Entry::key).collect();
        let recorded = self.baseline.iter().flat_map(|(_, baseline)| &baseline.kernels);
        let (lost, unselected): (Vec<_>, Vec<_>) =
            recorded.filter(|it| !present.contains(&it.key())).partition(|it| (self.selects)(&it.name, &it.target));
        let mut notes = Vec::new();
        if is_complete {
            if lost.is_empty()
                && !unselected.is_empty()
                && !self.updates_baseline
                && verdicts.iter().all(|it| it.change == Some(Change::New))
            {
                problems.push(Problem::new(
                    None,
                    None,
                    "the baseline has none of the selected kernels, so nothing was compared".into(),
                ));
            }
            verdicts.extend(lost.iter().map(|entry| self.judge_lost(entry)));
            let unmatched =
                self.policy.unmatched(&Vec::from_iter(present), &Vec::from_iter(lost.iter().map(|it| it.key())));
            for (problem, names_a_target) in unmatched {
                match self.is_for_some_kernels || self.is_for_one_target && names_a_target {
                    true => notes.push(format!("{problem} (among the selected kernels)")),
                    false => problems.push(problem),
                }
            }
            if problems.is_empty() && verdicts.iter().all(|verdict| verdict.outcome == Outcome::Unchecked) {
                problems.push(Problem::new(None, None, "nothing was checked; give --min-fma-utilization, --baseline, or a policy with rules for these kernels".into()));
            }
        }
        self.offer_lower_floor(&mut verdicts);
        verdicts.sort_by_key(|verdict| (std::cmp::Reverse(verdict.outcome), verdict.change));
        let worst = verdicts.iter().map(|verdict| verdict.outcome).max().unwrap_or(Outcome::CannotTell);
        let outcome = if problems.is_empty() { worst } else { Outcome::CannotTell };
        let updated = (self.updates_baseline && outcome != Outcome::CannotTell)
            .then(|| Baseline::new(entries.iter().chain(unselected).cloned().collect()));
        if let Some((file, _)) = self.baseline.filter(|_| self.updates_baseline) {
            notes.push(if updated.is_some() {
                format!("{file} now holds these results")
            } else {
                format!("{file} is left as it was, since the gate cannot tell")
            });
        }
        (Verdict { outcome, kernels: verdicts, problems, notes, assumptions: String::new() }, updated)
    }

    /// `namesake` is an earlier kernel with the same name and target, and other code.
    fn judge_kernel(&self, kernel: &KernelReport, entry: &Entry, namesake: Option<&KernelReport>) -> KernelVerdict {
        let own_rules: Vec<_> =
            self.policy.rules.iter().filter(|rule| rule.covers(&kernel.name, &kernel.target)).collect();
        let is_checked = !own_rules.is_empty() || self.floor.is_some() || self.baseline.is_some();
        let mut findings: Vec<_> = own_rules.iter().flat_map(|rule| rules::apply(rule, kernel)).collect();
        for finding in findings.iter_mut().filter(|finding| finding.outcome == Outcome::Fail) {
            let quoted = |text: &str| serde_json::Value::from(text).to_string();
            finding.remedy = Some(Remedy::Waiver(format!(
                "- {{kernel: {}, target: {}, check: {}, reason: \"\"}}",
                quoted(&kernel.name),
                kernel.target,
                finding.check
            )));
        }
        findings.extend(self.floor.iter().flat_map(|&floor| rules::apply(&Rule::floor(floor), kernel)));
        let old = self.baseline.and_then(|(_, baseline)| baseline.find(&kernel.name, &kernel.target));
        let (mut change, finding) = match (old, namesake.filter(|_| self.baseline.is_some())) {
            (_, Some(first)) => {
                let message = format!(
                    "another kernel has this name and target, at {}:{}; a baseline cannot tell them apart, so check them in separate runs",
                    first.file, first.line
                );
                (Change::Incomparable, Some(Finding::new(Check::Doubt, Outcome::CannotTell, kernel.line, message)))
            }
            (Some(old), _) => self.compare(old, entry, kernel),
            (None, _) => (Change::New, None),
        };
        findings.extend(finding);
        if is_checked && own_rules.iter().all(|rule| rule.max_missing_waits.is_none()) {
            let finding = self.missing_waits(old, entry, kernel);
            change = if finding.as_ref().is_some_and(|it| it.outcome == Outcome::Fail) { Change::Hurt } else { change };
            findings.extend(finding);
        }
        let overrides = kernel.diagnostics.iter().filter(|it| is_checked && it.code == Code::TargetOverridden);
        findings.extend(overrides.map(|it| Finding::new(Check::Doubt, Outcome::Pass, it.line, it.message.clone())));
        let doubts = kernel.doubts().filter(|_| is_checked);
        findings.extend(
            doubts.map(|doubt| Finding::new(Check::Doubt, Outcome::CannotTell, doubt.line, doubt.message.clone())),
        );
        // No waiver makes a gate pass on a guess.
        if kernel.doubts().all(|doubt| doubt.code != Code::GuessedTarget) {
            self.waive(&mut findings, entry);
        }
        if findings.iter().any(|it| it.check == Check::Doubt && it.outcome == Outcome::CannotTell) {
            // A shortfall in doubtful figures is no failure.
            findings.retain(|finding| finding.outcome != Outcome::Fail);
            change = if old.is_some() { Change::Incomparable } else { change };
        }
        KernelVerdict {
            name: kernel.name.clone(),
            target: kernel.target.clone(),
            file: kernel.file.clone(),
            line: kernel.hot_region.first_line,
            outcome: findings.iter().map(|finding| finding.outcome).max().unwrap_or(if is_checked {
                Outcome::Pass
            } else {
                Outcome::Unchecked
            }),
            change: self.baseline.map(|_| change),
            fma_utilization: kernel.hot_region.fma_utilization,
            baseline_fma_utilization: old.and_then(|old| old.fma_utilization),
            findings,
        }
    }

    /// Dropping a wait makes a kernel faster and wrong. So a new one fails against a baseline, and any is mentioned.
    fn missing_waits(&self, old: Option<&Entry>, new: &Entry, kernel: &KernelReport) -> Option<Finding> {
        let found = rules::missing_waits(0, kernel).filter(|finding| finding.outcome == Outcome::Fail)?;
        let count = new.missing_waits?;
        let finding = match old.filter(|old| old.code != new.code).and_then(|old| old.missing_waits) {
            Some(before) if count > before => {
                let message = format!("the count of missing waits and short stalls rose from {before} to {count}");
                self.against_baseline(Outcome::Fail, found.line, message)
            }
            _ => {
                let message =
                    format!("the count of missing waits and short stalls is {count}; `max_missing_waits` gates on it");
                Finding::new(Check::MaxMissingWaits, Outcome::Pass, found.line, message)
            }
        };
        Some(Finding { reasons: found.reasons, ..finding })
    }

    /// The failures that have no remedy yet are those under `floor`. One command accepts them all.
    fn offer_lower_floor(&self, verdicts: &mut [KernelVerdict]) {
        let is_under = |finding: &Finding| finding.outcome == Outcome::Fail && finding.remedy.is_none();
        let under = verdicts.iter().filter(|verdict| verdict.findings.iter().any(is_under));
        let lowest = under.filter_map(|verdict| verdict.fma_utilization).fold(1.0, f64::min);
        let command = (self.command_with)(&format!("--min-fma-utilization={}%", (1000.0 * lowest).floor() / 10.0));
        for finding in verdicts.iter_mut().flat_map(|verdict| &mut verdict.findings).filter(|it| is_under(it)) {
            finding.remedy = Some(Remedy::Command(command.clone()));
        }
    }

    fn judge_lost(&self, entry: &Entry) -> KernelVerdict {
        let mut findings = [self.against_baseline(
            Outcome::Fail,
            1,
            "this kernel is in the baseline, and in none of the listings".into(),
        )];
        self.waive(&mut findings, entry);
        KernelVerdict {
            name: printable(&entry.name),
            target: printable(&entry.target),
            file: self.baseline.map(|(file, _)| file.into()).unwrap_or_default(),
            line: 1,
            outcome: findings[0].outcome,
            change: Some(Change::Lost),
            fma_utilization: None,
            baseline_fma_utilization: entry.fma_utilization,
            findings: findings.into(),
        }
    }

    fn compare(&self, old: &Entry, new: &Entry, kernel: &KernelReport) -> (Change, Option<Finding>) {
        let line = kernel.hot_region.first_line;
        // Utilizations of different units are shares of different peaks.
        let speed = |entry: &Entry| {
            if old.work == new.work { entry.fma_utilization.unwrap_or(0.0) } else { entry.flops as f64 / entry.cycles }
        };
        let max_drop = self.policy.max_utilization_drop.map_or(DEFAULT_MAX_DROP, Percent::fraction);
        let change = match (speed(old), speed(new)) {
            (before, now) if now < before * (1.0 - max_drop) => Change::Hurt,
            (before, now) if now > before * (1.0 + max_drop) => Change::Helped,
            _ => Change::Unchanged,
        };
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
            let failure = || {
                let (before, now) = [old, new].map(|entry| percent(entry.fma_utilization.unwrap_or(0.0))).into();
                let loss = percent(1.0 - speed(new) / speed(old));
                let message = match old.work == new.work {
                    true => format!(
                        "FMA utilization fell from ~{before} to ~{now}, a loss of {loss} where {} is allowed",
                        percent(max_drop)
                    ),
                    false => format!("FLOPs per cycle fell by ~{loss} where {} is allowed", percent(max_drop)),
                };
                Finding {
                    reasons: reasons::for_regression(old, new, kernel),
                    ..self.against_baseline(Outcome::Fail, line, message)
                }
            };
            return (change, (change == Change::Hurt).then(failure));
        }
        let is_new_launch = names.iter().any(|name| ["--block-size", "--shared-bytes"].contains(&name.as_str()));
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

    fn against_baseline(&self, outcome: Outcome, line: u32, message: String) -> Finding {
        let outcome = if self.updates_baseline { Outcome::Pass } else { outcome };
        let remedy = (outcome != Outcome::Pass).then(|| Remedy::Command((self.command_with)("--update-baseline")));
        Finding { remedy, ..Finding::new(Check::Baseline, outcome, line, printable(&message)) }
    }

    fn waive(&self, findings: &mut [Finding], kernel: &Entry) {
        for finding in findings.iter_mut().filter(|finding| finding.outcome != Outcome::Pass) {
            if let Some(waiver) = self
                .policy
                .waivers
                .iter()
                .find(|it| it.check == finding.check && it.covers(&kernel.name, &kernel.target))
            {
                (finding.outcome, finding.remedy, finding.waived) =
                    (Outcome::Pass, None, Some(waiver.reason.trim().replace(char::is_control, " ")));
            }
        }
    }
}
