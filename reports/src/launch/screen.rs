//! Shows one launch on one screen, the answer first.

use warpwave_findings::{Bottleneck, CacheState, LaunchReport, Level, LevelTraffic, Phase, PhaseKind};
use warpwave_ir::Source;

use super::lines::why;
use crate::grid::{Markup, Row};
use crate::names;
use crate::words::{self, bytes, count, number, time, whole_percent};

/// A smaller share of the time is not worth a row.
const LEAST_SHARE: f64 = 0.005;
const LEAST_LINE_SHARE: f64 = 0.04;
const MOST_LINES: usize = 3;

pub(super) fn render(launch: &LaunchReport, markup: Markup) -> String {
    page([
        markup.heading(&title(launch)),
        markup.metrics(groups(launch)),
        markup.paragraph(&assumptions(&[launch])),
        notes(launch, markup),
    ])
}

pub(crate) fn groups(launch: &LaunchReport) -> Vec<Vec<Row>> {
    vec![answer(launch), phases(launch), levels(launch), lines(launch), advice(launch)]
}

pub(super) fn page(parts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
}

pub(super) fn name(launch: &LaunchReport) -> String {
    launch.launch.label.clone().unwrap_or_else(|| names::full(&launch.name, &launch.variant))
}

pub(super) fn title(report: &LaunchReport) -> String {
    let (grid, block) = (words::sizes(report.launch.grid), words::sizes(report.launch.block_size));
    format!("{}   {} on {}   grid {grid}, block {block}", name(report), report.target, report.device.name)
}

pub(super) fn notes(launch: &LaunchReport, markup: Markup) -> String {
    launch.diagnostics.iter().map(|it| markup.item(&words::diagnostic(&launch.file, it))).collect()
}

pub(crate) fn bottleneck(launch: &LaunchReport) -> String {
    match (launch.bottleneck, &launch.main_work) {
        (Bottleneck::FmaPipe, Some(work)) => format!("{work} pipe"),
        (Bottleneck::OtherWork, _) => "instruction issue".into(),
        (other, _) => other.to_string(),
    }
}

pub(super) fn range(launch: &LaunchReport) -> String {
    format!("{} to {}", time(launch.least_microseconds), time(launch.most_microseconds))
}

pub(crate) fn assumptions(launches: &[&LaunchReport]) -> String {
    let any = |state: CacheState| launches.iter().any(|it| it.launch.cache == state);
    let caches = match (any(CacheState::Cold), any(CacheState::Warm)) {
        (true, true) => "caches cold or warm as given",
        (false, true) => "data that fits a cache still there",
        _ => "cold caches",
    };
    let mut text =
        format!("Assumed: the mean of many launches in a row, with {caches}; each pointer has a buffer of its own.");
    let mut devices = Vec::from_iter(launches.iter().map(|it| (&it.timed_with, it.device.name.as_str())));
    devices.sort_unstable();
    devices.dedup();
    for alike in devices.chunk_by(|a, b| a.0 == b.0) {
        let names = Vec::from_iter(alike.iter().map(|(_, name)| *name)).join(", ");
        text += &match alike[0].0 {
            Some(timings) => format!(" {names}: fitted to {timings}."),
            None => format!(" Not checked against timed launches: {names}."),
        };
    }
    text
}

fn answer(launch: &LaunchReport) -> Vec<Row> {
    let measured = launch.launch.measured_microseconds.map(|it| format!("measured {}", time(it)));
    let likely = format!("likely {}, at {:.0} MHz", range(launch), launch.clock_mhz);
    let compute = launch.main_work.as_ref().filter(|_| launch.tflops >= 0.005).map(|work| {
        let of_peak =
            |peak: f64| format!("{} of the {work} peak of {}", whole_percent(launch.tflops / peak), number(peak));
        ("Compute", format!("~{} TFLOPS", number(launch.tflops)), launch.peak_tflops.map(of_peak).unwrap_or_default())
    });
    let (rate, peak, rounds) = (launch.dram_gb_per_s, launch.device.memory_gb_per_s, &launch.rounds);
    let residency = format!(
        "{} on {} {}s; each holds {}, limited by {}",
        count(rounds.blocks as f64, "block"),
        rounds.units,
        rounds.unit_name,
        rounds.resident_blocks,
        rounds.limiter
    );
    let load = launch.bottleneck_load.map(|load| format!("busy for ~{} of the time", whole_percent(load)));
    let rows = [
        Some(("Time", format!("~{}", time(launch.microseconds)), words::joined([Some(likely), measured]))),
        compute,
        Some((
            "Memory",
            format!("~{} GB/s", number(rate)),
            format!("{} of the DRAM peak of {}", whole_percent(rate / peak), number(peak)),
        )),
        Some(("Bound by", bottleneck(launch), load.unwrap_or_default())),
        Some(("Grid", count(rounds.count.max(0.01), "round"), residency)),
    ];
    rows.into_iter().flatten().collect()
}

/// Only the first has the topic.
fn under(topic: &'static str, rows: impl Iterator<Item = (String, String)>) -> Vec<Row> {
    rows.enumerate().map(|(index, (figure, detail))| (if index == 0 { topic } else { "" }, figure, detail)).collect()
}

fn share(launch: &LaunchReport, microseconds: f64) -> String {
    format!("~{}, {}", time(microseconds), whole_percent(microseconds / launch.microseconds))
}

fn phases(launch: &LaunchReport) -> Vec<Row> {
    let row = |phase: &Phase| {
        let name = match phase.kind {
            PhaseKind::Launch => "the launch itself",
            PhaseKind::BlockStarts => "starting blocks",
            PhaseKind::Prologue => "prologue",
            PhaseKind::Loop => "loop",
            PhaseKind::BetweenLoops => "between loops",
            PhaseKind::Epilogue => "epilogue",
            PhaseKind::Tail => "tail: the last blocks leave units idle",
            _ => "the kernel",
        };
        let lines = phase.lines.map(|[first, last]| format!(", {}", words::lines(first, last))).unwrap_or_default();
        (share(launch, phase.microseconds), format!("{name}{lines}"))
    };
    under(
        "Time goes to",
        launch.phases.iter().filter(|it| it.microseconds >= LEAST_SHARE * launch.microseconds).map(row),
    )
}

fn levels(launch: &LaunchReport) -> Vec<Row> {
    let row = |level: &LevelTraffic| {
        let (name, [read, written]) =
            (words::level(level.level), [launch.dram_read_bytes, launch.dram_write_bytes].map(bytes));
        let split = (level.level == Level::Dram).then(|| format!("{read} read, {written} written"));
        let hits = level.hit_rate.map(|rate| format!("{} of loads hit", whole_percent(rate)));
        let load = level.load.map(|load| format!("{} of what it sustains", whole_percent(load)));
        (
            format!("~{}", bytes(level.bytes)),
            format!("{name}: {}", words::joined([split, hits, load])).trim_end_matches(": ").into(),
        )
    };
    under("Traffic", launch.levels.iter().filter(|level| level.bytes > 0.0).map(row))
}

fn lines(launch: &LaunchReport) -> Vec<Row> {
    let mut worst =
        Vec::from_iter(launch.lines.iter().filter(|line| line.microseconds >= LEAST_LINE_SHARE * launch.microseconds));
    worst.sort_by(|a, b| b.microseconds.total_cmp(&a.microseconds));
    let rows = worst.into_iter().take(MOST_LINES).map(|line| {
        let place = format!("line {}{}: {}", line.line, Source::aside(&line.source), line.text);
        (share(launch, line.microseconds), words::joined([Some(place), Some(why(line))]))
    });
    under("Waves wait at", rows)
}

pub(super) fn advice(launch: &LaunchReport) -> Vec<Row> {
    under(
        "Advice",
        launch.advice.iter().map(|advice| (format!("down to ~{}", time(advice.microseconds)), advice.describe())),
    )
}
