//! Puts rules, baseline, doubts and waivers together into a verdict.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{Code, Source, printable};

use super::baseline::Entry;
use super::policy::Rule;
use super::{
    Baseline, Change, Check, Finding, Gate, KernelVerdict, Limits, Outcome, Problem, Remedy, Update, Verdict,
    agreement, job_times, launch_times, renames, rules, soundness, variants, waivers,
};
use warpwave_findings::{KernelReport, rounded};

impl Limits<'_> {
    /// Whether a kernel's verdict may have to say why it is slow, and so has a use for advice.
    pub fn may_fail_on_speed(&self, kernel: &KernelReport) -> bool {
        let floors = self.rules_for(kernel).into_iter().filter_map(|rule| rule.min_fma_utilization).chain(self.floor);
        let is_hurt = |(_, baseline): (_, &Baseline)| {
            let new = Entry::of(kernel);
            baseline
                .variants(&new)
                .iter()
                .any(|old| job_times::shown(old, &new).is_some_and(|rise| rise > self.max_rise_with_no_launch()))
        };
        { floors }.any(|least| kernel.hot_region.fma_utilization.is_some_and(|own| own < least.fraction()))
            || self.baseline.is_some_and(is_hurt)
    }

    /// Unchanged code is no slower than its baseline.
    pub fn needs_times(&self, kernel: &KernelReport) -> bool {
        let has_changed = |(_, baseline): (_, &Baseline)| {
            let new = Entry::of(kernel);
            let old = baseline.variants(&new);
            let has_other_launches = |old: &Entry| !new.launches.is_empty() && old.launches != new.launches;
            !old.is_empty() && old.iter().all(|old| old.code != new.code || has_other_launches(old))
        };
        self.updates_baseline || self.baseline.is_some_and(has_changed)
    }

    /// Guesses take many more simulations.
    pub fn needs_guesses(&self, kernel: &KernelReport) -> bool {
        self.needs_times(kernel)
            || self.floor.is_some()
            || self.rules_for(kernel).into_iter().any(Rule::depends_on_guesses)
    }

    fn rules_for(&self, kernel: &KernelReport) -> Vec<&Rule> {
        self.policy.rules.covering(&kernel.name, &kernel.target).into_iter().map(|(_, rule)| rule).collect()
    }
}

impl<'a> Gate<'a> {
    /// The reports need their digest. `problems` are the inputs that could not be read. Also returns what to change in
    /// the baseline, if that is wanted and every kernel is right and beyond doubt.
    pub fn judge(&self, kernels: &'a [KernelReport], mut problems: Vec<Problem>) -> (Verdict, Option<Update>) {
        let mut entries: Vec<_> = kernels.iter().map(Entry::of).collect();
        let (mut counterparts, left_over) = self.pair(&entries);
        let (mut lost, in_other_files): (Vec<_>, Vec<_>) = left_over.into_iter().partition(|it| self.is_selected(it));
        let present: BTreeSet<_> = entries.iter().map(Entry::key).collect();
        let recorded = self.limits.baseline.iter().flat_map(|(_, baseline)| &baseline.kernels);
        let (mut missing, unselected): (Vec<_>, Vec<_>) =
            recorded.filter(|it| !present.contains(&it.key())).partition(|entry| self.is_selected(entry));
        let new = entries.iter().enumerate().filter(|(index, _)| counterparts[*index].is_none());
        let renamed = renames::pair(new, &mut missing);
        renamed.iter().for_each(|&(index, old)| counterparts[index] = Some(old));
        lost.extend(missing);

        let mut used_waivers = BTreeSet::new();
        let judged = kernels.iter().zip(&entries).zip(counterparts);
        let mut verdicts: Vec<_> =
            judged.map(|((kernel, entry), old)| self.judge_kernel(kernel, entry, old, &mut used_waivers)).collect();
        let only = |(name, place)| format!("only kernels with code at --{name} {place} were checked");
        let mut notes = Vec::from_iter(self.inputs.selection.clone().map(only));
        notes.extend(renamed.iter().map(|&(index, old)| {
            let advice =
                if self.limits.updates_baseline { "" } else { "; update the baseline before its code changes" };
            printable(&format!(
                "{} on {} is taken to be {} by its code{advice}",
                entries[index].name, old.target, old.name
            ))
        }));
        // A kernel that is missing may be in a file that could not be read.
        if problems.is_empty() {
            let is_all_new = verdicts.iter().all(|it| it.change == Some(Change::New));
            if lost.is_empty() && !unselected.is_empty() && !self.limits.updates_baseline && is_all_new {
                problems.push(Problem::new(
                    None,
                    None,
                    "the baseline has none of the selected kernels, so nothing was compared".into(),
                ));
            }
            verdicts.extend(lost.iter().map(|entry| self.judge_lost(entry, &mut used_waivers)));
            // A lost kernel is reported as such, so an entry for it is no second fault.
            let known = Vec::from_iter(present.into_iter().chain(lost.iter().map(|entry| entry.key())));
            self.review_policy(&known, kernels, &used_waivers, &mut problems, &mut notes);
            if problems.is_empty() && verdicts.iter().all(|verdict| verdict.outcome == Outcome::Unchecked) {
                problems.push(Problem::new(None, None, "nothing was checked; give --min-fma-utilization, --baseline, or a policy with rules for these kernels".into()));
            }
        }
        self.offer_lower_floor(&mut verdicts);
        verdicts.sort_by_key(|verdict| (std::cmp::Reverse(verdict.outcome), verdict.change));
        let worst = verdicts.iter().map(|verdict| verdict.outcome).max().unwrap_or(Outcome::CannotTell);
        let outcome = if problems.is_empty() { worst } else { Outcome::CannotTell };
        let mut verdict = Verdict { outcome, kernels: verdicts, problems, notes, assumptions: String::new() };
        lost.extend(renamed.iter().map(|(_, old)| *old));
        entries.extend(in_other_files.iter().map(|&entry| entry.clone()));
        let update = self.review_baseline(&mut verdict, entries, &lost, unselected.len() + in_other_files.len());
        (verdict, update)
    }

    /// Returns the entry that each is compared with, and the variants that are gone.
    fn pair(&self, entries: &[Entry]) -> (Vec<Option<&'a Entry>>, Vec<&'a Entry>) {
        let (mut counterparts, mut gone) = (vec![None; entries.len()], Vec::new());
        let Some((_, baseline)) = self.limits.baseline else { return (counterparts, gone) };
        let mut namesakes = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for (index, entry) in entries.iter().enumerate() {
            namesakes.entry(entry.key()).or_default().entry((&entry.code, &entry.variant)).or_default().push(index);
        }
        for by_code in namesakes.values() {
            let new = Vec::from_iter(by_code.values().map(|copies| &entries[copies[0]]));
            let (partners, left_over) = variants::pair(baseline.variants(new[0]), &new);
            for (copies, partner) in by_code.values().zip(partners) {
                copies.iter().for_each(|&index| counterparts[index] = partner);
            }
            gone.extend(left_over);
        }
        (counterparts, gone)
    }

    fn is_selected(&self, entry: &Entry) -> bool {
        let has_chosen_loop = |(name, place)| entry.made_with.get(name) == Some(&place);
        (self.inputs.selects)(&entry.name, &entry.target) && self.inputs.selection.clone().is_none_or(has_chosen_loop)
    }

    fn judge_kernel(
        &self,
        kernel: &KernelReport,
        entry: &Entry,
        counterpart: Option<&Entry>,
        used_waivers: &mut BTreeSet<usize>,
    ) -> KernelVerdict {
        let Limits { policy, floor, baseline, .. } = self.limits;
        let own_rules = self.limits.rules_for(kernel);
        let mut findings = soundness::wrong_code(kernel, &own_rules);
        let is_checked = !findings.is_empty() || !own_rules.is_empty() || floor.is_some() || baseline.is_some();
        findings.extend(own_rules.iter().flat_map(|rule| rules::apply(rule, kernel)));
        findings
            .extend(soundness::doubts(kernel).into_iter().chain(launch_times::doubts(kernel)).filter(|_| is_checked));
        // No waiver makes a gate pass on a guessed target.
        let can_waive = kernel.doubts().all(|doubt| doubt.code != Code::GuessedTarget);
        for finding in findings.iter_mut().filter(|it| can_waive && it.outcome != Outcome::Pass && it.remedy.is_none())
        {
            finding.remedy =
                Some(waivers::suggest(&kernel.name, &kernel.target, finding.check, finding.subject.as_deref()));
        }
        findings.extend(floor.iter().flat_map(|&floor| rules::apply(&Rule::floor(floor), kernel)));

        let old = counterpart.map(|old| old.migrated_for(kernel));
        let (mut change, finding) = old.as_ref().map_or((Change::New, None), |old| self.compare(old, entry, kernel));
        findings.extend(finding);
        if can_waive {
            used_waivers.extend(waivers::apply(policy, &kernel.name, &kernel.target, &mut findings));
        }
        if findings.iter().any(|it| it.check == Check::Doubt && it.outcome == Outcome::CannotTell) {
            // A shortfall in doubtful figures is no failure.
            findings
                .retain(|it| it.outcome == Outcome::Pass || it.check == Check::Doubt || it.check.is_of_correctness());
            change = if old.is_some() { Change::Incomparable } else { change };
        } else if old.is_some() && findings.iter().any(Finding::is_of_wrong_code) {
            change = Change::Hurt;
        }
        for finding in findings.iter_mut().filter(|finding| finding.source.is_none()) {
            finding.source = source_of(kernel, finding.line);
        }
        let (baseline_microseconds, microseconds) = launch_times::shown(old.as_ref(), entry);
        let of_launch = baseline_microseconds.zip(microseconds).map(|(before, now)| now / before - 1.0);
        let of_launch = of_launch.filter(|_| {
            change == Change::Hurt || !old.as_ref().is_some_and(|old| job_times::is_unrolled_anew(old, entry))
        });
        let of_job = |old: &Entry| if old.code == entry.code { Some(0.0) } else { job_times::shown(old, entry) };
        let time_change = of_launch.or(old.as_ref().and_then(of_job)).filter(|_| change != Change::Incomparable);
        let unless_found = if is_checked { Outcome::Pass } else { Outcome::Unchecked };
        KernelVerdict {
            name: kernel.name.clone(),
            variant: kernel.variant.clone(),
            target: kernel.target.clone(),
            device: Some(kernel.device.id.clone()),
            file: kernel.file.clone(),
            line: kernel.hot_region.first_line,
            outcome: findings.iter().map(|finding| finding.outcome).max().unwrap_or(unless_found),
            change: baseline.map(|_| change),
            fma_utilization: kernel.hot_region.fma_utilization,
            lowest_fma_utilization: agreement::guesses_of(kernel)
                .iter()
                .filter_map(|it| it.fma_utilization)
                .reduce(f64::min),
            baseline_fma_utilization: old.and_then(|old| old.fma_utilization),
            microseconds,
            baseline_microseconds,
            time_change: time_change.map(|rise| rounded(rise, 4)),
            findings,
        }
    }

    fn judge_lost(&self, entry: &Entry, used_waivers: &mut BTreeSet<usize>) -> KernelVerdict {
        let or = self.inputs.selection.clone().map(|(name, place)| format!(", or has no code at --{name} {place}"));
        let message = format!("this kernel is in the baseline, and in none of the listings{}", or.unwrap_or_default());
        let mut findings = [self.against_baseline(Outcome::Fail, 1, message)];
        used_waivers.extend(waivers::apply(self.limits.policy, &entry.name, &entry.target, &mut findings));
        KernelVerdict {
            name: printable(&entry.name),
            variant: entry.variant.as_deref().map(printable),
            target: printable(&entry.target),
            device: None,
            file: self.limits.baseline.map(|(file, _)| file.into()).unwrap_or_default(),
            line: 1,
            outcome: findings[0].outcome,
            change: Some(Change::Lost),
            fma_utilization: None,
            lowest_fma_utilization: None,
            baseline_fma_utilization: entry.fma_utilization,
            microseconds: None,
            baseline_microseconds: None,
            time_change: None,
            findings: findings.into(),
        }
    }

    /// The failures that have no remedy yet are those under the floor. One command accepts them all.
    fn offer_lower_floor(&self, verdicts: &mut [KernelVerdict]) {
        let is_under =
            |it: &Finding| it.check == Check::MinFmaUtilization && it.outcome == Outcome::Fail && it.remedy.is_none();
        let under =
            verdicts.iter().filter(|verdict| verdict.findings.iter().any(|it| it.check == Check::MinFmaUtilization));
        let lowest = under.filter_map(|verdict| verdict.lowest_fma_utilization).fold(1.0, f64::min);
        let command = (self.command_with)(&format!("--min-fma-utilization={}%", (1000.0 * lowest).floor() / 10.0));
        for finding in verdicts.iter_mut().flat_map(|verdict| &mut verdict.findings).filter(|it| is_under(it)) {
            finding.remedy = Some(Remedy::Command(command.clone()));
        }
    }
}

fn source_of(kernel: &KernelReport, line: u32) -> Option<Source> {
    let diagnosed = kernel.diagnostics.iter().map(|it| (it.line, &it.source));
    let conflicts = kernel.hot_region.shared_memory.conflicts.iter().map(|it| (it.line, &it.source));
    let known = diagnosed.chain(conflicts).find(|(own, _)| *own == line).and_then(|(_, source)| source.clone());
    known.or_else(|| kernel.evidence.digest.as_ref()?.sources.get(&line).cloned())
}
