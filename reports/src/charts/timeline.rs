//! Draws the `timeline` chart: one steady-state iteration, by pipe and by wave.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_findings::{Activity, KernelReport, Lane, Link, Timeline};

use super::canvas::{Area, Canvas, LABEL_SIZE, Page, SMALL_SIZE, Swatch, text_width};
use super::panel::{AXIS_HEIGHT, Axis, draw_heading};
use super::{Drawing, Subjects, theme};
use crate::{data, words};

const HEADING_HEIGHT: f64 = 38.0;
const LANE_HEIGHT: f64 = 20.0;
/// What is narrower than this shares a column with its neighbours, in proportion to its time.
const COLUMN_WIDTH: f64 = 4.0;
const MOST_LINKS: usize = 24;

fn timeline_of(kernel: &KernelReport) -> Option<&Timeline> {
    kernel.detail.as_ref()?.timeline.as_ref()
}

fn lanes(timeline: &Timeline) -> impl Iterator<Item = &Lane> {
    timeline.pipes.iter().chain(&timeline.waves)
}

/// The band between pipes and waves, in lanes.
fn link_lanes(timeline: &Timeline) -> f64 {
    if timeline.links.is_empty() { 0.5 } else { 2.0 }
}

fn height(timeline: &Timeline) -> f64 {
    HEADING_HEIGHT + LANE_HEIGHT * (lanes(timeline).count() as f64 + link_lanes(timeline)) + AXIS_HEIGHT
}

fn name(activity: Activity) -> String {
    match activity {
        Activity::Fma => "FMA".into(),
        Activity::OtherWork => "other instruction".into(),
        Activity::Stall(cause) => cause.to_string(),
        _ => "ready, pipe taken".into(),
    }
}

fn word(activity: Activity) -> String {
    match activity {
        Activity::Stall(cause) => data::word(cause),
        other => data::word(other),
    }
}

pub(super) fn draw(subjects: &Subjects) -> Drawing {
    let names = subjects.names(0.6 * f64::from(subjects.options.width()), LABEL_SIZE);
    let shown: Vec<_> = subjects
        .kernels
        .iter()
        .zip(&names)
        .filter_map(|(kernel, name)| Some((kernel, name, timeline_of(kernel)?)))
        .collect();
    let activities: BTreeSet<_> = shown
        .iter()
        .flat_map(|(.., timeline)| lanes(timeline))
        .flat_map(|lane| &lane.spans)
        .map(|span| span.2)
        .collect();
    let total: f64 = shown.iter().map(|(.., timeline)| height(timeline)).sum();
    let mut remarks = String::from(
        "A pipe shows what it serves, and a wave what it issues or waits for; a column that holds several things is split by their time.",
    );
    if shown.iter().any(|(.., timeline)| !timeline.links.is_empty()) {
        remarks += " Arcs join a load of wave 1 to its wait, the longest ones if there are many.";
    }
    let page = Page {
        title: "One iteration, by pipe and by wave".into(),
        legend: activities
            .into_iter()
            .map(|it| (name(it), Swatch::Fill(theme::of_activity(it, subjects.options.theme))))
            .collect(),
        caption: subjects.caption_for_estimates(&remarks),
        plot_height: total,
    };
    let svg = page.draw(subjects.options, |canvas, area| {
        let mut top = area.top;
        for (kernel, name, timeline) in &shown {
            let cell = Area { top, bottom: top + area.height() * height(timeline) / total, ..area };
            let span = if timeline.is_whole { "one iteration" } else { "the start of an iteration" };
            let (cycles, waves) = (timeline.cycles, words::count(timeline.waves.len() as f64, "wave"));
            let facts = match kernel.hot_region.roles.is_empty() {
                true => format!("{span} of wave 1 takes ~{cycles} cycles, with {waves} on the SIMD"),
                false => format!("{span} takes ~{cycles} cycles; each role is shown by its first wave"),
            };
            draw_heading(canvas, cell, name, &kernel.target, &facts);
            plot(canvas, cell, timeline);
            top = cell.bottom;
        }
    });
    let rows = |kernel: &KernelReport| {
        let Some(timeline) = timeline_of(kernel) else { return Vec::new() };
        let spans = lanes(timeline).flat_map(|lane| {
            lane.spans
                .iter()
                .map(|(start, end, activity)| [lane.name.clone(), start.to_string(), end.to_string(), word(*activity)])
        });
        spans
            .chain(timeline.links.iter().map(|link| {
                ["load_to_wait".into(), data::word(link.load), link.wait.to_string(), data::word(link.cause)]
            }))
            .collect()
    };
    Drawing { svg, csv: subjects.csv(["lane", "start_cycle", "end_cycle", "activity"], rows) }
}

fn plot(canvas: &Canvas, cell: Area, timeline: &Timeline) {
    let label = |lane: &Lane| lane.name.replace('_', " ");
    let label_width = lanes(timeline).map(|lane| text_width(&label(lane), SMALL_SIZE)).fold(84.0, f64::max);
    let plot = Area {
        left: cell.left + label_width + 8.0,
        top: cell.top + HEADING_HEIGHT,
        right: cell.right - 10.0,
        bottom: cell.bottom - AXIS_HEIGHT,
    };
    Axis::linear("Cycles", timeline.cycles as f64).draw_below(canvas, plot);
    let pitch = plot.height() / (lanes(timeline).count() as f64 + link_lanes(timeline));
    let pipes = timeline.pipes.len();
    for (row, lane) in lanes(timeline).enumerate() {
        let top = plot.top + pitch * (row as f64 + if row < pipes { 0.0 } else { link_lanes(timeline) });
        let band = Area { top: top.round(), bottom: (top + pitch - 4.0).round(), ..plot };
        canvas.text(&label(lane), (plot.left - 8.0, band.top + band.height() / 2.0), canvas.note().flush_right());
        fill_lane(canvas, band, lane, timeline.cycles);
    }
    let band = Area {
        top: plot.top + pitch * pipes as f64 + 2.0,
        bottom: plot.top + pitch * (pipes as f64 + link_lanes(timeline)),
        ..plot
    };
    let mut links: Vec<_> = timeline.links.iter().collect();
    links.sort_by_key(|link| std::cmp::Reverse(link.wait - link.load.unwrap_or(0)));
    links.into_iter().take(MOST_LINKS).for_each(|link| draw_link(canvas, band, link, timeline.cycles));
    if !timeline.links.is_empty() {
        canvas.text("load to wait", (plot.left - 8.0, band.top + band.height() / 2.0), canvas.note().flush_right());
    }
}

fn fill_lane(canvas: &Canvas, band: Area, lane: &Lane, cycles: u64) {
    let cycles_per_column = (cycles as f64 * COLUMN_WIDTH / band.width()).ceil().max(1.0) as u64;
    let mut columns = vec![BTreeMap::new(); cycles.div_ceil(cycles_per_column) as usize];
    for &(start, end, activity) in &lane.spans {
        for column in start / cycles_per_column..end.div_ceil(cycles_per_column) {
            let inside = end.min((column + 1) * cycles_per_column) - start.max(column * cycles_per_column);
            *columns[column as usize].entry(activity).or_insert(0) += inside;
        }
    }
    let x = |column: usize| {
        band.left + band.width() * (column as u64 * cycles_per_column).min(cycles) as f64 / cycles as f64
    };
    let mut first = 0;
    for run in columns.chunk_by(|a, b| a == b) {
        let length = cycles_per_column.min(cycles - first as u64 * cycles_per_column);
        let mut bottom = band.bottom;
        for (&activity, &time) in &run[0] {
            let top = bottom - band.height() * time as f64 / length as f64;
            canvas.fill(
                Area { left: x(first), right: x(first + run.len()), top, bottom },
                theme::of_activity(activity, canvas.theme),
            );
            bottom = top;
        }
        first += run.len();
    }
}

/// A load of an earlier iteration gets only the falling half of an arc.
fn draw_link(canvas: &Canvas, band: Area, link: &Link, cycles: u64) {
    const SEGMENTS: u32 = 16;
    let [from, to] =
        [link.load.unwrap_or(0), link.wait].map(|time| band.left + band.width() * time as f64 / cycles as f64);
    let rise = band.height() * (0.3 + 0.7 * ((to - from) / band.width()).sqrt());
    let point = |segment: u32| {
        let along = f64::from(segment) / f64::from(SEGMENTS);
        let from_top = if link.load.is_some() { 2.0 * along - 1.0 } else { along };
        (from + (to - from) * along, band.bottom - rise * (1.0 - from_top * from_top))
    };
    canvas.line((0..=SEGMENTS).map(point), theme::of_cause(link.cause), 1);
}
