//! Shows a launch's whole kernel line by line.

use warpwave_findings::{Cause, LaunchLine, LaunchReport};

use super::screen;
use crate::grid::{Markup, PAGE_WIDTH};
use crate::words::{self, amount, bytes, number, time};

/// A line with less of the time gets no cause.
const LEAST_SHARE: f64 = 0.002;

const LEGEND: &str = "Runs: executions by a wave. Time: the line's share of the launch, by how long waves stand at it, so a \
    load's latency shows where its result is needed. Bytes: in the sectors of global memory that it touches.";

pub fn annotate(launches: &[LaunchReport], markup: Markup) -> String {
    let page = |launch: &LaunchReport| {
        let summary = format!("~{} in all, bound by {}.", time(launch.microseconds), screen::bottleneck(launch));
        screen::page([
            markup.heading(&screen::title(launch)),
            markup.paragraph(&summary),
            screen::advice(launch)
                .iter()
                .map(|(_, price, action)| markup.item(&format!("Advice: {price}: {action}")))
                .collect(),
            listing(launch, markup),
            markup.paragraph(&format!("{LEGEND} {}", screen::assumptions(&[launch]))),
            screen::notes(launch, markup),
        ])
    };
    Vec::from_iter(launches.iter().map(page)).join("\n")
}

fn listing(launch: &LaunchReport, markup: Markup) -> String {
    let cells = |line: &LaunchLine| {
        let shown =
            |value: f64, least: f64, words: fn(f64) -> String| if value > least { words(value) } else { String::new() };
        [
            line.line.to_string(),
            shown(line.executions, 0.0, amount),
            shown(line.microseconds, 0.005, number),
            shown(line.bytes, 0.0, bytes),
            line.text.clone(),
            words::joined([Some(remarks(launch, line)), line.source.as_ref().map(|source| format!("from {source}"))]),
        ]
    };
    let header = ["Line", "Runs", "~µs", "Bytes", "Instruction", "Why"].map(str::to_owned);
    let rows = [header].into_iter().chain(launch.lines.iter().map(cells));
    if markup == Markup::Markdown {
        return markup.table(rows.map(Vec::from).collect(), None);
    }
    let width = launch.lines.iter().map(|line| line.text.chars().count()).max().unwrap_or(0).min(PAGE_WIDTH / 2);
    let row = |[line, runs, time, bytes, text, why]: [String; 6]| {
        format!("{line:>7} {runs:>7} {time:>8} {bytes:>8}  {text:<width$}  {why}").trim_end().to_owned() + "\n"
    };
    rows.map(row).collect()
}

/// What waves wait for there, and where its bytes go.
pub(crate) fn remarks(launch: &LaunchReport, line: &LaunchLine) -> String {
    let cause = (line.microseconds >= LEAST_SHARE * launch.microseconds).then(|| why(line));
    let dram = (line.dram_bytes > 0.0).then(|| format!("{} in DRAM", bytes(line.dram_bytes)));
    let used = (line.used_bytes < 0.9 * line.bytes)
        .then(|| format!("uses {} of {}", bytes(line.used_bytes), bytes(line.bytes)));
    words::joined([cause, used, dram])
}

pub(super) fn why(line: &LaunchLine) -> String {
    match line.cause {
        None => String::new(),
        Some(Cause::FmaAtPeak | Cause::OtherWork) => "for its turn".into(),
        Some(cause) => format!("for {cause}"),
    }
}
