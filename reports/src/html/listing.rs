//! Shows a kernel's findings beside the annotated hot region that they point into.

use std::collections::BTreeSet;

use maud::{Markup, html};
use warpwave_findings::{AnnotatedLine, Detail, KernelReport};

use crate::annotate::{self, LEGEND, lost};
use crate::words;

const MOST_OF_A_KIND: usize = 3;

pub(super) fn with_findings(kernel: &KernelReport, detail: &Detail, id: &str) -> Markup {
    let anchor = |line: u32| format!("{id}-{line}");
    let hottest = detail.lines.iter().map(lost).fold(1.0, f64::max);
    // The instructions from one macro call share a line, and the first of them is its anchor.
    let mut anchored = BTreeSet::new();
    let findings = findings(kernel, detail);
    html! {
        @if !findings.is_empty() {
            h3 { "Findings" }
            ul.findings {
                @for (line, text) in findings {
                    li { @if detail.lines.iter().any(|own| own.line == line) { a href={ "#" (anchor(line)) } { "Line " (line) } } @else { "Line " (line) } ": " (text) }
                }
            }
        }
        h3 { "Hot region" }
        p.note { (LEGEND) " Choose a wait to see the loads that it blocks on." }
        div.scrolls.code tabindex="0" {
            table {
                thead { tr { th.number { "Line" } th.number { "Lost" } th { "Instruction" } th.number { "Live" } th { "Marks" } th { "Why" } } }
                tbody {
                    @for line in &detail.lines {
                        @for label in &line.labels { tr.label { td colspan="2" {} td colspan="4" { (label) ":" } } }
                        @let heat = Some(lost(line)).filter(|&cycles| cycles >= annotate::LEAST_CYCLES);
                        tr.wait[!line.waits_for.is_empty()] id=[anchored.insert(line.line).then(|| anchor(line.line))] {
                            td.number { (line.line) }
                            td.number.heat style=[heat.map(|cycles| format!("--heat:{:.2}", 0.1 + 0.7 * cycles / hottest))] { (heat.map(|it| format!("{it:.1}")).unwrap_or_default()) }
                            td { (annotate::code(line)) }
                            td.number { (line.live_registers) }
                            td { (annotate::marks(line)) }
                            td {
                                @let costs = annotate::costs(line);
                                (costs) @if !costs.is_empty() && !line.waits_for.is_empty() { ";" }
                                @for (position, &load) in line.waits_for.iter().enumerate() {
                                    (if position == 0 { " waits for line " } else { ", " }) a.load href={ "#" (anchor(load)) } { (load) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Each with its line.
fn findings(kernel: &KernelReport, detail: &Detail) -> Vec<(u32, String)> {
    let region = &kernel.hot_region;
    let mut findings: Vec<_> = annotate::with_remarks(kernel).map(|it| (it.line, it.message.clone())).collect();
    let advice = kernel.advice.iter().flatten();
    findings
        .extend(advice.filter_map(|it| Some((*it.lines.first()?, format!("{}: {}", it.describe(), it.price(region))))));
    let mut costly: Vec<_> = detail.lines.iter().filter(|line| lost(line) >= 0.005 * region.cycles).collect();
    costly.sort_by(|a, b| lost(b).total_cmp(&lost(a)));
    let cost = |line: &AnnotatedLine| {
        (
            line.line,
            format!(
                "{} loses ~{} of {} cycles ({})",
                line.mnemonic,
                words::cycles(lost(line)),
                words::cycles(region.cycles),
                annotate::costs(line)
            ),
        )
    };
    findings.extend(costly.into_iter().take(MOST_OF_A_KIND).map(cost));
    findings.extend(region.chains.waits.iter().filter(|wait| wait.exposed_cycles > 0).take(MOST_OF_A_KIND).map(
        |wait| {
            (
                wait.line,
                format!(
                    "waits for the {} at line {}; other waves must hide ~{} cycles",
                    wait.producer_mnemonic, wait.producer_line, wait.exposed_cycles
                ),
            )
        },
    ));
    let mut first_of = |test: fn(&AnnotatedLine) -> bool, noun: &str| {
        let lines: Vec<_> = detail.lines.iter().filter(|line| test(line)).collect();
        findings.extend(
            lines.first().map(|first| (first.line, format!("the first of {}", words::count(lines.len() as f64, noun)))),
        );
    };
    first_of(|line| line.is_spill, "spill instruction");
    first_of(|line| line.shared_conflict > Some(1), "shared-memory bank conflict");
    first_of(|line| line.bank_conflict, "register bank conflict");
    let chain = region.chains.recurrence.as_ref().and_then(|chain| chain.lines.first());
    findings.extend(chain.map(|&line| {
        (
            line,
            format!(
                "the longest carried chain starts here, and takes {} cycles",
                words::cycles(region.chains.recurrence_cycles)
            ),
        )
    }));
    findings
}
