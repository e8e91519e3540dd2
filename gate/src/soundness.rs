//! Finds what stops any gate, whatever its limits: code that is wrong, and code that is not understood.

use warpwave_ir::{Code, Diagnostic, Severity};

use super::policy::Rule;
use super::{Check, Finding, Outcome, word};
use warpwave_findings::{KernelReport, WaitCheck};

const MOST_REASONS: usize = 4;

impl Check {
    /// Whether its failure means wrong results, which no baseline records.
    pub(super) fn is_of_correctness(self) -> bool {
        matches!(
            self,
            Self::MaxMissingWaits
                | Self::MaxRaces
                | Self::IllegalInstruction
                | Self::UndeclaredRegister
                | Self::BlockExceedsBound
        )
    }
}

impl Finding {
    pub(super) fn is_of_wrong_code(&self) -> bool {
        self.outcome == Outcome::Fail && self.check.is_of_correctness()
    }
}

pub(super) fn wrong_code(kernel: &KernelReport, rules: &[&Rule]) -> Vec<Finding> {
    let most = |limit: fn(&Rule) -> Option<u64>| rules.iter().filter_map(|rule| limit(rule)).min().unwrap_or(0);
    let fault = |diagnostic: &Diagnostic| {
        let check = match diagnostic.code {
            Code::IllegalInstruction => Check::IllegalInstruction,
            Code::UndeclaredRegister => Check::UndeclaredRegister,
            Code::BlockExceedsBound => Check::BlockExceedsBound,
            _ => return None,
        };
        let subject = match check {
            Check::IllegalInstruction => mnemonic(kernel, diagnostic),
            Check::UndeclaredRegister => diagnostic.message.split(' ').next().map(String::from),
            _ => None,
        };
        Some(Finding { subject, ..Finding::new(check, Outcome::Fail, diagnostic.line, diagnostic.message.clone()) })
    };
    let counted = [missing_waits(most(|it| it.max_missing_waits), kernel), races(most(|it| it.max_races), kernel)];
    counted.into_iter().flatten().chain(kernel.diagnostics.iter().filter_map(fault)).collect()
}

fn missing_waits(most: u64, kernel: &KernelReport) -> Option<Finding> {
    let count = kernel.wait_check.as_ref().map(WaitCheck::faults).filter(|&count| count > most)?;
    let faults = kernel
        .diagnostics
        .iter()
        .filter(|it| matches!(it.code, Code::MissingWait | Code::ShortStall | Code::StaleReuse));
    let reasons = faults.clone().take(MOST_REASONS).map(|it| format!("{}:{}: {}", kernel.file, it.line, it.message));
    let message = format!("the count of missing waits and short stalls is {count}, over the maximum of {most}");
    let finding = Finding::new(Check::MaxMissingWaits, Outcome::Fail, faults.map(|it| it.line).next()?, message);
    Some(Finding { subject: Some(count.to_string()), reasons: reasons.collect(), ..finding })
}

fn races(most: u64, kernel: &KernelReport) -> Option<Finding> {
    let count = kernel.race_check.as_ref().map(|check| check.races).filter(|&count| count > most)?;
    let faults = kernel.diagnostics.iter().filter(|it| it.code == Code::SharedRace);
    let reasons = faults.clone().map(|it| format!("{}:{}: {}", kernel.file, it.line, it.message));
    let message = format!("the count of races in shared memory is {count}, over the maximum of {most}");
    let finding = Finding::new(Check::MaxRaces, Outcome::Fail, faults.map(|it| it.line).next()?, message);
    Some(Finding { subject: Some(count.to_string()), reasons: reasons.collect(), ..finding })
}

/// The doubts about the figures, and whatever keeps a part of the kernel from being checked.
pub(super) fn doubts(kernel: &KernelReport) -> Vec<Finding> {
    use Code::*;
    let doubt = |diagnostic: &Diagnostic| {
        let (outcome, lead) = match diagnostic.code {
            _ if diagnostic.severity == Severity::Doubt => (Outcome::CannotTell, ""),
            NoControlCodes | UnknownInstruction | UnreadableLine | Truncated => {
                (Outcome::CannotTell, "not all waits could be checked: ")
            }
            WavesExceedOccupancy | PossibleRace => (Outcome::CannotTell, ""),
            TargetOverridden => (Outcome::Pass, ""),
            _ => return None,
        };
        let is_about_one = matches!(diagnostic.code, UnknownInstruction | UnreadableLine | NotOnTarget);
        let words = [word(&diagnostic.code)].into_iter().chain(mnemonic(kernel, diagnostic).filter(|_| is_about_one));
        let finding = Finding::new(Check::Doubt, outcome, diagnostic.line, format!("{lead}{}", diagnostic.message));
        Some(Finding { subject: Some(Vec::from_iter(words).join(" ")), ..finding })
    };
    let mut doubts: Vec<_> = kernel.diagnostics.iter().filter_map(doubt).collect();
    let listed = kernel.diagnostics.iter().filter(|it| matches!(it.code, UnknownInstruction | UnreadableLine)).count();
    if let Some(more @ 1..) = kernel.unknown_instructions.checked_sub(listed as u64) {
        let finding = Finding::new(
            Check::Doubt,
            Outcome::CannotTell,
            kernel.line,
            format!("{more} more instructions are unknown"),
        );
        doubts.push(Finding { subject: Some(word(&UnknownInstruction)), ..finding });
    }
    doubts
}

fn mnemonic(kernel: &KernelReport, diagnostic: &Diagnostic) -> Option<String> {
    kernel.evidence.digest.as_ref()?.diagnosed.get(&diagnostic.line).cloned()
}
