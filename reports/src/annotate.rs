//! Shows the hot region line by line, for `annotate`.

use schemars::JsonSchema;
use serde::Serialize;
use warpwave_findings::{AnnotatedLine, BlockFacts, Cause, Detail, KernelReport};

use crate::grid::{Markup, PAGE_WIDTH};
use crate::{data, verdict, words};

/// Less than this on a line is not worth a mention.
pub(crate) const LEAST_CYCLES: f64 = 0.05;
const LONGEST_PATTERN: usize = 8;

pub(crate) const LEGEND: &str = "Lost: estimated cycles per iteration that are not FMA work at peak rate. Live: registers in use. \
    Marks: r operand from the reuse cache, B bank conflict, C carried chain, P critical path.";

pub fn render(kernels: &[KernelReport], markup: Markup) -> String {
    let page = |(kernel, detail): (&KernelReport, &Detail)| {
        let region = &kernel.hot_region;
        let budget = words::budget(&region.budget, LEAST_CYCLES);
        let at_peak = words::cycles(region.spent_on(Cause::FmaAtPeak));
        let summary = format!(
            "~{} cycles per iteration: {at_peak} on FMA at peak{}{budget}.",
            words::cycles(region.cycles),
            if budget.is_empty() { "" } else { ", " }
        );
        [
            markup.heading(&verdict::title(kernel)),
            markup.paragraph(&summary),
            markup.paragraph(&format!("Interleave: {}", interleave(&detail.schedule))),
            verdict::roles::rows(region)
                .iter()
                .map(|(_, who, what)| markup.item(format!("Role {who}; {what}").trim_end_matches("; ")))
                .collect(),
            verdict::advice(kernel)
                .iter()
                .map(|(_, price, action)| markup.item(&format!("Advice: {price}: {action}")))
                .collect(),
            listing(detail, markup),
            markup.paragraph(&format!("{LEGEND} {}", verdict::assumptions(kernel))),
            with_remarks(kernel).map(|it| markup.item(&words::diagnostic(&kernel.file, it))).collect(),
        ]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
    };
    detailed(kernels).map(page).collect::<Vec<_>>().join("\n")
}

/// The diagnostics, and then what the wait check has to add.
pub(crate) fn with_remarks(kernel: &KernelReport) -> impl Iterator<Item = &warpwave_ir::Diagnostic> {
    kernel.diagnostics.iter().chain(kernel.wait_check.iter().flat_map(|check| &check.remarks))
}

pub(crate) fn detailed(kernels: &[KernelReport]) -> impl Iterator<Item = (&KernelReport, &Detail)> {
    kernels.iter().filter_map(|kernel| Some((kernel, kernel.detail.as_deref()?)))
}

fn listing(detail: &Detail, markup: Markup) -> String {
    let cells = |line: &AnnotatedLine| {
        let lost = Some(lost(line)).filter(|&lost| lost >= LEAST_CYCLES).map(|lost| format!("{lost:.1}"));
        [
            line.line.to_string(),
            lost.unwrap_or_default(),
            line.live_registers.to_string(),
            marks(line),
            code(line),
            remarks(line),
        ]
    };
    let header = ["Line", "Lost", "Live", "Marks", "Instruction", "Why"].map(str::to_owned);
    if markup == Markup::Markdown {
        return markup.table([header].into_iter().chain(detail.lines.iter().map(cells)).map(Vec::from).collect(), None);
    }
    let width = detail.lines.iter().map(|line| code(line).chars().count()).max().unwrap_or(0).min(PAGE_WIDTH / 2 + 20);
    let row = |[line, lost, live, marks, text, why]: [String; 6]| {
        format!("{line:>7} {lost:>6} {live:>4}  {marks:<6} {text:<width$}  {why}").trim_end().to_owned() + "\n"
    };
    let labels =
        |line: &AnnotatedLine| line.labels.iter().map(|label| format!("{:26}{label}:\n", "")).collect::<String>();
    row(header) + &detail.lines.iter().map(|line| labels(line) + &row(cells(line))).collect::<String>()
}

/// The instruction, after its control code.
pub(crate) fn code(line: &AnnotatedLine) -> String {
    line.control_code.as_ref().map_or_else(|| line.text.clone(), |control| format!("{control} {}", line.text))
}

pub(crate) fn lost(line: &AnnotatedLine) -> f64 {
    line.budget.iter().filter(|(cause, _)| **cause != Cause::FmaAtPeak).fold(0.0, |sum, (_, cycles)| sum + cycles)
}

pub(crate) fn marks(line: &AnnotatedLine) -> String {
    let flags = [(line.bank_conflict, 'B'), (line.on_recurrence, 'C'), (line.on_critical_path, 'P')];
    "r".repeat(line.cache_hits as usize)
        + &flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| mark).collect::<String>()
}

/// Where the line's cycles go, how often it runs and where it comes from.
pub(crate) fn costs(line: &AnnotatedLine) -> String {
    words::joined([
        Some(words::budget(&line.budget, LEAST_CYCLES)),
        line.conflict_bank.map(|bank| format!("{} in bank {bank}", line.conflict_registers.join(", "))),
        line.shared_conflict.filter(|&ways| ways > 1).map(|ways| format!("{ways}-way bank conflict")),
        line.cache_lines.map(|lines| words::count(lines, "cache line")),
        (line.executions > 1).then(|| format!("runs {} times", line.executions)),
        line.source.as_ref().map(|source| format!("from {source}")),
    ])
}

fn remarks(line: &AnnotatedLine) -> String {
    let waits: Vec<_> = line.waits_for.iter().map(u32::to_string).collect();
    let noun = if waits.len() > 1 { "lines" } else { "line" };
    words::joined([Some(costs(line)), (!waits.is_empty()).then(|| format!("waits for {noun} {}", waits.join(", ")))])
}

/// The order of opcodes in brief, such as `(mfma x2, ds_read) x8`.
pub(crate) fn interleave(schedule: &[String]) -> String {
    let mut items: Vec<_> = schedule.chunk_by(|a, b| a == b).map(|run| repeated(&run[0], run.len())).collect();
    // Folding again finds patterns of patterns.
    loop {
        let folded = fold_repeats(&items);
        if folded.len() == items.len() {
            return items.join(", ");
        }
        items = folded;
    }
}

fn repeated(item: &str, times: usize) -> String {
    if times == 1 { item.into() } else { format!("{item} x{times}") }
}

fn fold_repeats(mut items: &[String]) -> Vec<String> {
    let mut folded = Vec::new();
    while !items.is_empty() {
        let repeats = |length: usize| items.chunks(length).take_while(|chunk| *chunk == &items[..length]).count();
        let lengths = (2..=(items.len() / 2).min(LONGEST_PATTERN * LONGEST_PATTERN))
            .rev()
            .map(|length| (length, repeats(length)));
        let (length, times) = lengths
            .filter(|(_, times)| *times > 1)
            .max_by_key(|(length, times)| length * (times - 1))
            .unwrap_or((1, 1));
        folded.push(if times == 1 {
            items[0].clone()
        } else {
            repeated(&format!("({})", fold_repeats(&items[..length]).join(", ")), times)
        });
        items = &items[length * times..];
    }
    folded
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Annotations<'a> {
    kernels: Vec<AnnotatedKernel<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct AnnotatedKernel<'a> {
    #[serde(flatten)]
    kernel: &'a KernelReport,
    interleave: String,
    lines: &'a [AnnotatedLine],
    /// Of the whole kernel.
    blocks: &'a [BlockFacts],
}

pub fn json(kernels: &[KernelReport]) -> String {
    let kernels = detailed(kernels).map(|(kernel, detail)| AnnotatedKernel {
        kernel,
        interleave: interleave(&detail.schedule),
        lines: &detail.lines,
        blocks: &detail.blocks,
    });
    data::json(Annotations { kernels: kernels.collect() })
}

pub fn csv(kernels: &[KernelReport]) -> String {
    let header = [
        "name",
        "target",
        "file",
        "line",
        "text",
        "executions",
        "live_registers",
        "marks",
        "waits_for",
        "source",
        "shared_conflict",
        "cache_lines",
    ]
    .map(str::to_owned);
    let row = |kernel: &KernelReport, line: &AnnotatedLine| {
        let waits = line.waits_for.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
        let own = [
            kernel.name.clone(),
            kernel.target.clone(),
            kernel.file.clone(),
            line.line.to_string(),
            line.text.clone(),
            line.executions.to_string(),
            line.live_registers.to_string(),
            marks(line),
            waits,
            line.source.as_ref().map(|source| format!("{}:{}", source.file, source.line)).unwrap_or_default(),
            data::word(line.shared_conflict),
            data::word(line.cache_lines),
        ];
        own.into_iter()
            .chain(Cause::ALL.iter().map(|cause| line.budget.get(cause).unwrap_or(&0.0).to_string()))
            .chain([data::word(&line.control_code), line.conflict_registers.join(" ")])
            .collect()
    };
    let rows = detailed(kernels).flat_map(|(kernel, detail)| detail.lines.iter().map(move |line| row(kernel, line)));
    let header = header.into_iter().chain(Cause::ALL.iter().map(data::word));
    data::csv(
        [header.chain(["control_code", "conflict_registers"].map(str::to_owned)).collect()].into_iter().chain(rows),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn brief(schedule: &str) -> String {
        interleave(&schedule.split_whitespace().map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn repeats_are_folded() {
        assert_eq!(brief(&format!("wait {} branch", "mfma mfma read ".repeat(8))), "wait, (mfma x2, read) x8, branch");
        assert_eq!(brief(&"wait a b a b a b ".repeat(2)), "(wait, (a, b) x3) x2");
        assert_eq!(brief("a b c"), "a, b, c");
    }
}
