//! Writes the verdict as SARIF 2.1.0, for code scanning.

use std::collections::{BTreeSet, HashMap};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use warpwave_gate::{Finding, KernelVerdict, Outcome, Problem, Verdict};

use super::wording::{place, sentence, title};
use crate::data;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn sarif(verdict: &Verdict) -> String {
    // GitHub opens an alert even for a result that is marked as suppressed.
    let all = verdict.kernels.iter().flat_map(|kernel| kernel.findings.iter().map(move |it| (kernel, it)));
    let findings = || all.clone().filter(|(_, finding)| finding.waived.is_none());
    let mut seen = HashMap::new();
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
            "results": findings().map(|(kernel, finding)| result(kernel, finding, &mut seen)).collect::<Vec<_>>(),
        }],
    }))
}

/// `seen` counts the results that have each fingerprint.
fn result(kernel: &KernelVerdict, finding: &Finding, seen: &mut HashMap<String, u32>) -> Value {
    // Lines move with every build, and a finding should not be new for that.
    let key = format!("{}/{}/{}", kernel.name, kernel.target, finding.check);
    let count = *seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1);
    let (file, line) = place(kernel, finding);
    json!({
        "ruleId": finding.check.to_string(),
        "level": if finding.outcome > Outcome::Pass { "error" } else { "note" },
        "message": message(&format!("{}: {}", title(kernel), sentence(finding))),
        "locations": [location(file, line)],
        "relatedLocations": Vec::from_iter(finding.source.as_ref().map(|_| location(&kernel.file, finding.line))),
        "partialFingerprints": {"primaryLocationLineHash": format!("{key}:{count}")},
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
