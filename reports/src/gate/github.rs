//! Writes the verdict as workflow commands, which GitHub Actions shows as annotations.

use warpwave_gate::{Outcome, Verdict};

use super::wording::{headline, label, place, sentence, title};

pub fn annotations(verdict: &Verdict) -> String {
    let mut commands = Vec::new();
    for problem in &verdict.problems {
        commands.push(command(
            "error",
            problem.file.as_deref(),
            problem.line,
            "warpwave cannot tell",
            &problem.message,
        ));
    }
    for (kernel, finding) in
        verdict.kernels.iter().flat_map(|kernel| kernel.findings.iter().map(move |it| (kernel, it)))
    {
        let level = if finding.outcome > Outcome::Pass { "error" } else { "notice" };
        let (file, line) = place(kernel, finding);
        let listing = finding.source.as_ref().map(|_| format!("{}:{}: ", kernel.file, finding.line));
        commands.push(command(
            level,
            Some(file),
            Some(line),
            &format!("{}: {}", label(finding), title(kernel)),
            &(listing.unwrap_or_default() + &sentence(finding)),
        ));
    }
    commands.extend(verdict.notes.iter().map(|note| command("notice", None, None, "warpwave", note)));
    commands.concat() + &headline(verdict) + "\n"
}

fn command(level: &str, file: Option<&str>, line: Option<u32>, title: &str, message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let file = file.map(|file| format!("file={},", property(file))).unwrap_or_default();
    let line = line.map(|line| format!("line={line},")).unwrap_or_default();
    format!("::{level} {file}{line}title={}::{}\n", property(title), data(message))
}
