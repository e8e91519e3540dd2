//! Lets through the findings that a policy's waivers name, and words the waiver for one that none does.

use std::collections::BTreeSet;

use super::policy::Waiver;
use super::{Check, Finding, Outcome, Policy, Remedy, quoted};

/// Returns the places in the policy of the waivers that let something through.
pub(super) fn apply(policy: &Policy, name: &str, target: &str, findings: &mut [Finding]) -> Vec<usize> {
    let (waivers, mut used) = (policy.waivers.covering(name, target), Vec::new());
    let (named, bare): (Vec<_>, Vec<_>) = waivers.into_iter().partition(|(_, waiver)| waiver.accepts.is_some());
    for waivers in [named, bare] {
        let is_open = |finding: &&Finding| finding.outcome != Outcome::Pass;
        let subjects: BTreeSet<_> = findings.iter().filter(is_open).map(|it| (it.check, it.subject.clone())).collect();
        for finding in findings.iter_mut().filter(|finding| finding.outcome != Outcome::Pass) {
            let is_alone = subjects.iter().filter(|(check, _)| *check == finding.check).count() == 1;
            if let Some(&(index, waiver)) = waivers.iter().find(|(_, waiver)| accepts(waiver, finding, is_alone)) {
                (finding.outcome, finding.remedy) = (Outcome::Pass, None);
                finding.waived = Some(waiver.reason.trim().replace(char::is_control, " "));
                used.push(index);
            }
        }
    }
    used
}

/// A waiver that names nothing was written for one thing, so it cannot be meant for a second.
fn accepts(waiver: &Waiver, finding: &Finding, is_only_subject: bool) -> bool {
    let names_it = |accepted: &String| {
        let (accepted, subject) = (accepted.trim(), finding.subject.as_deref().unwrap_or_default());
        [subject, subject.split(' ').next().unwrap_or_default()].iter().any(|own| own.eq_ignore_ascii_case(accepted))
    };
    waiver.check == finding.check && waiver.accepts.as_ref().map_or(is_only_subject, names_it)
}

pub(super) fn suggest(name: &str, target: &str, check: Check, subject: Option<&str>) -> Remedy {
    let accepts = subject.map(|subject| format!(", accepts: {}", quoted(subject))).unwrap_or_default();
    Remedy::Waiver(format!("- {{kernel: {}, target: {target}, check: {check}{accepts}, reason: \"\"}}", quoted(name)))
}
