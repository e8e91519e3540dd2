//! Writes the verdict as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use warpwave_gate::{Finding, KernelVerdict, Outcome, Problem, Verdict};

use super::wording::{sentence, title};
use crate::data;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn sarif(verdict: &Verdict) -> String {
    let findings = || verdict.kernels.iter().flat_map(|kernel| kernel.findings.iter().map(move |it| (kernel, it)));
    let checks: BTreeSet<_> = findings().map(|(_, finding)| finding.check.to_string()).collect();
    let notification = |problem: &Problem| {
        let locations: Vec<_> = problem.file.iter().map(|file| location(file, problem.line.unwrap_or(1))).collect();
        json!({"level": "error", "message": message(&problem.message), "locations": locations})
    };
    data::pretty(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "warpwave",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": checks.iter().map(|id| json!({"id": id, "shortDescription": {"text": id.replace('_', " ")}})).collect::<Vec<_>>(),
            }},
            "invocations": [{
                "executionSuccessful": verdict.problems.is_empty(),
                "toolExecutionNotifications": verdict.problems.iter().map(notification).collect::<Vec<_>>(),
            }],
            "results": findings().map(result).collect::<Vec<_>>(),
        }],
    }))
}

fn result((kernel, finding): (&KernelVerdict, &Finding)) -> Value {
    let suppressions: Vec<_> =
        finding.waived.iter().map(|reason| json!({"kind": "external", "justification": reason})).collect();
    json!({
        "ruleId": finding.check.to_string(),
        "level": if finding.outcome > Outcome::Pass { "error" } else { "note" },
        "message": message(&format!("{}: {}", title(kernel), sentence(finding))),
        "locations": [location(&kernel.file, finding.line)],
        // Lines move with every build, and a finding should not be new for that.
        "partialFingerprints": {"kernel/v1": format!("{}/{}/{}", kernel.name, kernel.target, finding.check)},
        "suppressions": suppressions,
    })
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
}

fn location(file: &str, line: u32) -> Value {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&file.replace('\\', "/"), ESCAPED_IN_PATHS));
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}}})
}
