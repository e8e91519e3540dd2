//! Lays out the verdict for a terminal.

use warpwave_gate::{Finding, Verdict};

use super::wording::{headline, label, remedies, table, title};
use crate::grid::Markup;

pub fn text(verdict: &Verdict) -> String {
    let mut parts = Vec::new();
    if !verdict.kernels.is_empty() {
        parts.push(table(&verdict.kernels.iter().collect::<Vec<_>>(), Markup::Text));
        parts.push(Markup::Text.paragraph(&verdict.assumptions));
    }
    for kernel in verdict.kernels.iter().filter(|kernel| !kernel.findings.is_empty()) {
        let describe = |finding: &Finding| {
            let reasons = finding.reasons.iter().map(|reason| format!("    - {reason}\n"));
            format!("  {}: {}:{}: {}\n", label(finding), kernel.file, finding.line, finding.message)
                + &reasons.collect::<String>()
                + &finding.waived.as_ref().map(|reason| format!("    waived because: {reason}\n")).unwrap_or_default()
        };
        parts.push(format!("{}\n{}", title(kernel), kernel.findings.iter().map(describe).collect::<String>()));
    }
    parts.extend(
        remedies(verdict).into_iter().map(|(how, lines)| {
            format!("{how}\n{}", lines.iter().map(|line| format!("  {line}\n")).collect::<String>())
        }),
    );
    parts.push(
        verdict.notes.iter().map(|note| format!("note: {note}\n")).chain([headline(verdict), "\n".into()]).collect(),
    );
    parts.join("\n")
}
