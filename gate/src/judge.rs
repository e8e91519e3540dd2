//! Puts rules, baseline, doubts and waivers together into a verdict.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{Code, Source, printable};

use super::baseline::Entry;
use super::comparison::change_in_speed;
use super::policy::Rule;
use super::{
    Baseline, Change, Check, Finding, Gate, KernelVerdict, Limits, Outcome, Problem, Remedy, Update, Verdict,
    agreement, launch_times, renames, rules, soundness, waivers,
};
use warpwave_findings::KernelReport;

impl Limits<'_> {
    /// Whether a kernel's verdict may have to say why it is slow, and so has a use for advice.
    pub fn may_fail_on_speed(&self, kernel: &KernelReport) -> bool {
        let floors = self.rules_for(kernel).into_iter().filter_map(|rule| rule.min_fma_utilization).chain(self.floor);
        let is_hurt = |(_, baseline): (_, &Baseline)| {
            let new = Entry::of(kernel);
            baseline.variants(&new).iter().any(|old| change_in_speed(old, &new, self.policy.max_drop()) == Change::Hurt)
        };
        { floors }.any(|least| kernel.hot_region.fma_utilization.is_some_and(|own| own < least.fraction()))
            || self.baseline.is_some_and(is_hurt)
    }

    /// Guesses take many more simulations, and unchanged code is no slower than its baseline under any of them.
    pub fn needs_guesses(&self, kernel: &KernelReport) -> bool {
        let has_changed = |(_, baseline): (_, &Baseline)| {
            let new = Entry::of(kernel);
            let old = baseline.variants(&new);
            !old.is_empty() && old.iter().all(|old| old.code != new.code || old.launches != new.launches)
        };
        self.updates_baseline
            || self.floor.is_some()
            || self.rules_for(kernel).into_iter().any(Rule::depends_on_guesses)
            || self.baseline.is_some_and(has_changed)
    }

    fn rules_for(&self, kernel: &KernelReport) -> Vec<&Rule> {
        self.policy.rules.covering(&kernel.name, &kernel.target).into_iter().map(|(_, rule)| rule).collect()
    }
}

/// What a kernel is compared with.
enum Counterpart<'a> {
    None,
    Entry(&'a Entry),
    /// An earlier kernel of another file has the same name and target, and other code.
    Ambiguous(&'a KernelReport),
}

impl<'a> Gate<'a> {
    /// The reports need their digest. `problems` are the inputs that could not be read. Also returns what to change in
    /// the baseline, if that is wanted and every kernel is right and beyond doubt.
    pub fn judge(&self, kernels: &'a [KernelReport], mut problems: Vec<Problem>) -> (Verdict, Option<Update>) {
        let mut entries: Vec<_> = kernels.iter().map(Entry::of).collect();
        let (mut counterparts, mut lost) = self.pair(kernels, &mut entries);
        let present: BTreeSet<_> = entries.iter().map(Entry::key).collect();
        let recorded = self.limits.baseline.iter().flat_map(|(_, baseline)| &baseline.kernels);
        let (mut missing, unselected): (Vec<_>, Vec<_>) =
            recorded.filter(|it| !present.contains(&it.key())).partition(|entry| self.is_selected(entry));
        let new = entries.iter().enumerate().filter(|(index, _)| matches!(counterparts[*index], Counterpart::None));
        let renamed = renames::pair(new, &mut missing);
        renamed.iter().for_each(|&(index, old)| counterparts[index] = Counterpart::Entry(old));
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
        let update = self.review_baseline(&mut verdict, entries, &lost, unselected.len());
        (verdict, update)
    }

    /// Numbers the variants among the entries. Returns each kernel's counterpart, and the variants that are gone.
    fn pair(&self, kernels: &'a [KernelReport], entries: &mut [Entry]) -> (Vec<Counterpart<'a>>, Vec<&'a Entry>) {
        let (mut counterparts, mut lost) = (Vec::from_iter(kernels.iter().map(|_| Counterpart::None)), Vec::new());
        let Some((_, baseline)) = self.limits.baseline else { return (counterparts, lost) };
        let mut namesakes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        kernels
            .iter()
            .enumerate()
            .for_each(|(index, it)| namesakes.entry((&it.name, &it.target)).or_default().push(index));
        for group in namesakes.values() {
            // A library compiles some kernels more than once. Their order in one file tells them apart.
            let (first, mut variants, mut numbered) = (&kernels[group[0]], Vec::<usize>::new(), Vec::new());
            for &index in group {
                let known = variants.iter().position(|&other| entries[other].code == entries[index].code);
                if known.is_none() && kernels[index].file != first.file {
                    counterparts[index] = Counterpart::Ambiguous(first);
                    continue;
                }
                entries[index].variant = known.unwrap_or(variants.len());
                variants.extend(known.is_none().then_some(index));
                numbered.push(index);
            }
            let (partners, left_over) = baseline.pair(&Vec::from_iter(variants.iter().map(|&index| &entries[index])));
            for index in numbered {
                counterparts[index] = partners[entries[index].variant].map_or(Counterpart::None, Counterpart::Entry);
            }
            lost.extend(left_over);
        }
        (counterparts, lost)
    }

    fn is_selected(&self, entry: &Entry) -> bool {
        let has_chosen_loop = |(name, place)| entry.made_with.get(name) == Some(&place);
        (self.inputs.selects)(&entry.name, &entry.target) && self.inputs.selection.clone().is_none_or(has_chosen_loop)
    }

    fn judge_kernel(
        &self,
        kernel: &KernelReport,
        entry: &Entry,
        counterpart: Counterpart,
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

        let old = if let Counterpart::Entry(old) = counterpart { Some(old.migrated_for(kernel)) } else { None };
        let (mut change, finding) = match (&old, counterpart) {
            (Some(old), _) => self.compare(old, entry, kernel),
            (_, Counterpart::Ambiguous(first)) => {
                let message = format!(
                    "another kernel has this name and target, at {}:{}; a baseline cannot tell them apart, so check them in separate runs",
                    first.file, first.line
                );
                (Change::Incomparable, Some(Finding::new(Check::Doubt, Outcome::CannotTell, kernel.line, message)))
            }
            _ => (Change::New, None),
        };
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
        let unless_found = if is_checked { Outcome::Pass } else { Outcome::Unchecked };
        KernelVerdict {
            name: kernel.name.clone(),
            target: kernel.target.clone(),
            device: Some(kernel.device.id.clone()),
            file: kernel.file.clone(),
            line: kernel.hot_region.first_line,
            outcome: findings.iter().map(|finding| finding.outcome).max().unwrap_or(unless_found),
            change: baseline.map(|_| change),
            fma_utilization: kernel.hot_region.fma_utilization,
            lowest_fma_utilization: agreement::guesses_of(kernel)
                .iter()
                .filter_map(|it| it.speed.fma_utilization)
                .reduce(f64::min),
            baseline_fma_utilization: old.and_then(|old| old.speed.fma_utilization),
            microseconds,
            baseline_microseconds,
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
            target: printable(&entry.target),
            device: None,
            file: self.limits.baseline.map(|(file, _)| file.into()).unwrap_or_default(),
            line: 1,
            outcome: findings[0].outcome,
            change: Some(Change::Lost),
            fma_utilization: None,
            lowest_fma_utilization: None,
            baseline_fma_utilization: entry.speed.fma_utilization,
            microseconds: None,
            baseline_microseconds: None,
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
