//! Writes the verdict as JSON and CSV.

use warpwave_gate::{KernelVerdict, Outcome, Problem, Verdict};

use super::wording::sentence;
use crate::data;

pub fn json(verdict: &Verdict) -> String {
    data::json(verdict)
}

/// A problem is a row with no name.
pub fn csv(verdict: &Verdict) -> String {
    let row = |kernel: &KernelVerdict| {
        [
            kernel.name.clone(),
            kernel.target.clone(),
            kernel.file.clone(),
            kernel.line.to_string(),
            data::word(kernel.outcome),
            data::word(kernel.change),
            data::word(kernel.baseline_fma_utilization),
            data::word(kernel.fma_utilization),
            kernel.findings.iter().map(sentence).collect::<Vec<_>>().join(". "),
            data::word(&kernel.device),
        ]
    };
    let problem_row = |Problem { file, line, message, .. }: &Problem| {
        ["", "", &data::word(file), &data::word(line), &data::word(Outcome::CannotTell), "", "", "", message, ""]
            .map(str::to_owned)
    };
    let header = [
        "name",
        "target",
        "file",
        "line",
        "outcome",
        "change",
        "baseline_fma_utilization",
        "fma_utilization",
        "findings",
        "device",
    ];
    let rows = verdict.problems.iter().map(problem_row).chain(verdict.kernels.iter().map(row));
    data::csv([header.map(str::to_owned)].into_iter().chain(rows).map(Vec::from))
}
