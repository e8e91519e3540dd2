//! Puts rules, baseline, doubts and waivers together into a verdict.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use warpwave_ir::{Code, printable};

use super::baseline::Entry;
use super::comparison::change_in_speed;
use super::policy::{Rule, Scope};
use super::{Baseline, Change, Check, Finding, KernelVerdict, Outcome, Policy, Problem, Remedy, Verdict, rules};
use crate::findings::KernelReport;
use crate::{Percent, Selection};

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
    /// A chosen loop leaves out the kernels that do not have it.
    pub selection: &'a Selection,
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
    let mut floors = rules.filter_map(|rule| rule.min_fma_utilization).chain(floor).map(Percent::fraction);
    let is_hurt = |old| change_in_speed(old, &Entry::of(kernel), policy.max_drop()) == Change::Hurt;
    floors.any(|least| kernel.hot_region.fma_utilization.is_some_and(|own| own < least))
        || baseline.and_then(|it| it.find(&Entry::of(kernel))).is_some_and(is_hurt)
}

impl Gate<'_> {
    /// The reports need their digest. `problems` are the inputs that could not be read. Also returns the baseline to
    /// save, if one is wanted and every kernel is beyond doubt.
    pub fn judge(&self, kernels: &[KernelReport], mut problems: Vec<Problem>) -> (Verdict, Option<Baseline>) {
        let (mut entries, mut verdicts, mut namesakes) = (Vec::new(), Vec::new(), BTreeMap::new());
        for kernel in kernels {
            let mut entry = Entry::of(kernel);
            let (first, codes) = namesakes.entry((&kernel.name, &kernel.target)).or_insert((kernel, IndexSet::new()));
            // A library compiles some kernels more than once. Their order in one file tells them apart.
            let is_ambiguous = first.file != kernel.file && !codes.contains(&entry.code);
            if !is_ambiguous {
                entry.variant = codes.insert_full(entry.code.clone()).0;
            }
            verdicts.push(self.judge_kernel(kernel, &entry, is_ambiguous.then_some(*first)));
            entries.push(entry);
        }

        // A kernel that is missing may be in a file that could not be read.
        let is_complete = problems.is_empty();
        let present: BTreeSet<_> = entries.iter().map(Entry::key).collect();
        let recorded = self.baseline.iter().flat_map(|(_, baseline)| &baseline.kernels);
        let chosen = self.selection.condition();
        let is_selected = |entry: &&Entry| {
            (self.selects)(&entry.name, &entry.target)
                && chosen.as_ref().is_none_or(|(name, place)| entry.made_with.get(*name) == Some(place))
        };
        let (lost, unselected): (Vec<_>, Vec<_>) =
            recorded.filter(|it| !present.contains(&it.key())).partition(is_selected);
        let only = |(name, place): &(_, _)| format!("only kernels with code at --{name} {place} were checked");
        let mut notes = Vec::from_iter(chosen.iter().map(only));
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
                match self.is_for_some_kernels || chosen.is_some() || self.is_for_one_target && names_a_target {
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

    /// `namesake` is an earlier kernel of another file, with the same name and target and other code.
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
        let old = self.baseline.and_then(|(_, baseline)| baseline.find(entry));
        let old = old.map(|old| old.migrated_for(kernel));
        let old = old.as_ref();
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
        let defies_listing =
            |code| matches!(code, Code::TargetOverridden | Code::WavesExceedOccupancy | Code::BlockExceedsBound);
        let overrides = kernel.diagnostics.iter().filter(|it| is_checked && defies_listing(it.code));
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
        let or = self.selection.condition().map(|(name, place)| format!(", or has no code at --{name} {place}"));
        let message = format!("this kernel is in the baseline, and in none of the listings{}", or.unwrap_or_default());
        let mut findings = [self.against_baseline(Outcome::Fail, 1, message)];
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

    pub(super) fn against_baseline(&self, outcome: Outcome, line: u32, message: String) -> Finding {
        let outcome = if self.updates_baseline { Outcome::Pass } else { outcome };
        let remedy = (outcome != Outcome::Pass).then(|| Remedy::Command((self.command_with)("--update-baseline")));
        Finding { remedy, ..Finding::new(Check::Baseline, outcome, line, message) }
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
