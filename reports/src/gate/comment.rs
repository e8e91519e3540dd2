//! Writes the verdict as a pull-request comment.

use warpwave_gate::{Change, KernelVerdict, Outcome, Verdict};

use super::wording::{headline, label, remedies, table, title};
use crate::grid::{Markup, code_block, escape};

/// GitHub refuses a longer comment.
const MOST_CHARACTERS: usize = 65_536;

pub fn markdown(verdict: &Verdict) -> String {
    let halved = std::iter::successors(Some(512), |&most| (most > 0).then_some(most / 2));
    let mut attempts = halved.map(|most| with_at_most(verdict, most));
    attempts.find(|comment| comment.len() <= MOST_CHARACTERS).unwrap_or_default()
}

/// Each list has at most `most` entries.
fn with_at_most(verdict: &Verdict, most: usize) -> String {
    let markup = Markup::Markdown;
    let left_out = |count: usize| match count.saturating_sub(most) {
        0 => String::new(),
        more => format!("\n{more} more are left out here; the log has them all.\n"),
    };
    let table =
        |kernels: &[&KernelVerdict]| table(&kernels[..kernels.len().min(most)], markup) + &left_out(kernels.len());
    let folded = |summary: &str, body: String| format!("<details><summary>{summary}</summary>\n\n{body}\n</details>\n");
    let is_quiet = |kernel: &&KernelVerdict| {
        kernel.outcome <= Outcome::Pass && kernel.change.is_none_or(|change| change == Change::Unchanged)
    };
    let (quiet, notable): (Vec<_>, Vec<_>) = verdict.kernels.iter().partition(is_quiet);

    let mut parts = vec![markup.heading(&format!("warpwave. {}", headline(verdict)))];
    let remarks: Vec<_> =
        verdict.problems.iter().map(ToString::to_string).chain(verdict.notes.iter().cloned()).collect();
    parts.push(
        remarks.iter().take(most).map(|remark| markup.item(remark)).collect::<String>() + &left_out(remarks.len()),
    );
    parts.extend((!notable.is_empty()).then(|| table(&notable)));
    let explained: Vec<_> = verdict.kernels.iter().filter(|kernel| !kernel.findings.is_empty()).collect();
    let explain = |kernel: &&KernelVerdict| {
        let findings = kernel.findings.iter().map(|finding| {
            let reasons =
                finding.reasons.iter().chain(&finding.waived).map(|reason| format!("  {}", markup.item(reason)));
            markup.item(&format!("{}: {}", label(finding), finding.message)) + &reasons.collect::<String>()
        });
        format!("**{}** in {}\n\n{}", escape(&title(kernel)), escape(&kernel.file), findings.collect::<String>())
    };
    if !explained.is_empty() {
        parts.push(folded(
            "Why",
            explained.iter().take(most).map(explain).collect::<Vec<_>>().join("\n") + &left_out(explained.len()),
        ));
    }
    for (how, lines) in remedies(verdict) {
        parts.push(format!(
            "{how}\n\n{}{}",
            code_block("", &lines[..lines.len().min(most)].join("\n")),
            left_out(lines.len())
        ));
    }
    parts
        .extend((!quiet.is_empty()).then(|| folded(&format!("{} with nothing to report", quiet.len()), table(&quiet))));
    parts.push(markup.paragraph(&verdict.assumptions));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}
