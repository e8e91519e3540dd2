//! Holds what one run of the gate is given: its limits, and which of the inputs it covers.

use warpwave_findings::Percent;

use super::{Baseline, Change, Check, Finding, Outcome, Policy, Remedy};

/// What kernels are held to.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub policy: &'a Policy,
    /// A minimum utilization for every kernel.
    pub floor: Option<Percent>,
    /// The file's name and what it holds.
    pub baseline: Option<(&'a str, &'a Baseline)>,
    /// Whether differences from the baseline are to be accepted.
    pub updates_baseline: bool,
}

/// Which of the kernels that the policy and the baseline know this run is for.
pub struct Inputs<'a> {
    /// By name and target. The others cannot be lost.
    pub selects: &'a dyn Fn(&str, &str) -> bool,
    /// The option that chooses a loop, and its value. It leaves out the kernels that do not have that loop.
    pub selection: Option<(&'static str, String)>,
    /// Kernels or files were left out on purpose, so an entry of the policy may be for one of those.
    pub is_for_some_kernels: bool,
    pub is_for_one_target: bool,
}

pub struct Gate<'a> {
    pub limits: Limits<'a>,
    pub inputs: Inputs<'a>,
    /// A target's mnemonics in lower case, or those of all targets.
    pub mnemonics: &'a dyn Fn(Option<&str>) -> Vec<String>,
    /// This run's command line with one option set.
    pub command_with: &'a dyn Fn(&str) -> String,
}

impl Gate<'_> {
    /// A difference from the baseline, which an update accepts.
    pub(super) fn against_baseline(&self, outcome: Outcome, line: u32, message: String) -> Finding {
        let outcome = if self.limits.updates_baseline { Outcome::Pass } else { outcome };
        let remedy = (outcome != Outcome::Pass).then(|| Remedy::Command((self.command_with)("--update-baseline")));
        Finding { remedy, ..Finding::new(Check::Baseline, outcome, line, message) }
    }

    /// The same, for what the guesses have come to. A doubt keeps its own remedy.
    pub(super) fn of_baseline(&self, found: Finding) -> (Change, Option<Finding>) {
        let Finding { outcome, remedy, .. } = self.against_baseline(found.outcome, found.line, String::new());
        let change = if found.outcome == Outcome::Fail { Change::Hurt } else { Change::Incomparable };
        let remedy = if outcome == Outcome::CannotTell { found.remedy.clone() } else { remedy };
        (change, Some(Finding { outcome, remedy, ..found }))
    }

    /// Updating from the new code would accept a change that nobody has seen, so no command is offered.
    pub(super) fn lacks_record(&self, line: u32, lack: &str) -> (Change, Option<Finding>) {
        let message = format!("{lack}; update the baseline from the old code first");
        (
            Change::Incomparable,
            Some(Finding { remedy: None, ..self.against_baseline(Outcome::CannotTell, line, message) }),
        )
    }
}
