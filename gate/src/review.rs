//! Looks at the policy and the baseline themselves: what in them has no effect, and what is to be recorded.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use warpwave_ir::printable;

use super::baseline::Entry;
use super::opcodes::OpcodePattern;
use super::{Change, Finding, Gate, Outcome, Problem, Update, Verdict, first_few};
use warpwave_findings::KernelReport;

const MOST_NAMED: usize = 8;

impl Gate<'_> {
    /// The kernels are given by name and target.
    pub(super) fn review_policy(
        &self,
        kernels: &[(&str, &str)],
        reports: &[KernelReport],
        used_waivers: &BTreeSet<usize>,
        problems: &mut Vec<Problem>,
        notes: &mut Vec<String>,
    ) {
        let (policy, inputs) = (self.limits.policy, &self.inputs);
        let is_partial = inputs.is_for_some_kernels || inputs.selection.is_some();
        for (problem, names_a_target) in policy.unmatched(kernels) {
            match is_partial || inputs.is_for_one_target && names_a_target {
                true => notes.push(format!("{problem} (among the selected kernels)")),
                false => problems.push(problem),
            }
        }
        problems.extend(self.impossible_opcodes(kernels, reports, is_partial || inputs.is_for_one_target));
        let covering = kernels.iter().flat_map(|(name, target)| policy.waivers.covering(name, target));
        let idle: BTreeSet<_> =
            covering.map(|(index, _)| index).filter(|index| !used_waivers.contains(index)).collect();
        let idle = idle.into_iter().map(|index| (index, "this waiver let nothing through".into()));
        notes.extend(policy.problems("waivers", idle).iter().map(ToString::to_string));
    }

    /// The patterns that fit no mnemonic of any target that their rule covers. A `max` on one could never fail.
    fn impossible_opcodes(
        &self,
        kernels: &[(&str, &str)],
        reports: &[KernelReport],
        may_cover_others: bool,
    ) -> Vec<Problem> {
        let policy = self.limits.policy;
        // Hand-written code may use an alias that the disassembler never prints.
        let is_in_use = |pattern: &OpcodePattern, target: Option<&str>| {
            let of_target = reports.iter().filter(|report| target.is_none_or(|target| report.target == target));
            let digests = of_target.filter_map(|report| report.evidence.digest.as_ref());
            let outside =
                digests.clone().flat_map(|digest| &digest.all_opcodes).flat_map(|it| &it.names).map(String::as_str);
            digests.flat_map(|digest| digest.opcodes().flatten()).chain(outside).any(|name| pattern.matches(name))
        };
        let mut targets: BTreeMap<usize, BTreeSet<Option<&str>>> = BTreeMap::new();
        for &(name, target) in kernels {
            for (index, _) in
                policy.rules.covering(name, target).into_iter().filter(|(_, rule)| !rule.opcodes.is_empty())
            {
                targets.entry(index).or_default().insert(Some(target).filter(|_| !may_cover_others));
            }
        }
        let (mut mnemonics, mut answers, mut faults) = (HashMap::new(), HashMap::new(), Vec::new());
        for (index, targets) in targets {
            for pattern in policy.rules.all[index].opcodes.iter().map(|rule| &rule.pattern) {
                let mut can_match = |target| {
                    *answers.entry((&pattern.text, target)).or_insert_with(|| {
                        pattern.can_match(mnemonics.entry(target).or_insert_with(|| (self.mnemonics)(target)))
                            || is_in_use(pattern, target)
                    })
                };
                if !targets.iter().any(|&target| can_match(target)) {
                    let names = Vec::from_iter(targets.iter().map(|target| target.unwrap_or("any target")));
                    faults.push((
                        index,
                        format!("the pattern `{}` fits no mnemonic of {}", pattern.text, names.join(" or ")),
                    ));
                }
            }
        }
        policy.problems("rules", faults)
    }

    /// Adds notes on the baseline to the verdict, and returns what to change in it.
    pub(super) fn review_baseline(
        &self,
        verdict: &mut Verdict,
        entries: Vec<Entry>,
        lost: &[&Entry],
        unselected: usize,
    ) -> Option<Update> {
        let (file, _) = self.limits.baseline?;
        let notes = &mut verdict.notes;
        if unselected > 0 {
            notes.push(format!(
                "this run is for only some of the inputs, so {unselected} of the entries in {file} are left alone"
            ));
        }
        if !self.limits.updates_baseline {
            let is_unrecorded = |change| matches!(change, Some(Change::Helped | Change::New));
            let unrecorded: Vec<_> = verdict.kernels.iter().filter(|kernel| is_unrecorded(kernel.change)).collect();
            let names = first_few(&unrecorded, MOST_NAMED, |it| format!("{} on {}", it.name, it.target))?;
            let command = (self.command_with)("--update-baseline");
            let note =
                format!("{file} is worth updating, since it does not yet protect the speed of {names}: {command}");
            notes.extend((verdict.outcome == Outcome::Pass).then_some(note));
            return None;
        }
        let has_wrong_code = verdict.kernels.iter().flat_map(|kernel| &kernel.findings).any(Finding::is_of_wrong_code);
        if has_wrong_code || verdict.outcome == Outcome::CannotTell {
            let why = if has_wrong_code { "code that is wrong is not recorded" } else { "the gate cannot tell" };
            notes.push(format!("{file} is left as it was, since {why}"));
            return None;
        }
        notes.push(format!("{file} now holds these results"));
        notes.extend(
            lost.iter().map(|entry| printable(&format!("removed from {file}: {} on {}", entry.name, entry.target))),
        );
        Some(Update { entries, removed: lost.iter().map(|entry| (entry.name.clone(), entry.target.clone())).collect() })
    }
}
