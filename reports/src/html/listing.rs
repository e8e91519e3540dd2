//! Shows a kernel line by line: all of it for a launch, and else its hot region with the lines that are spoken of.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use warpwave_findings::{AnnotatedLine, LaunchReport, OtherLine};
use warpwave_ir::Source;

use super::places::Places;
use super::source::Sources;
use crate::annotate::{self, LEAST_CYCLES, LEGEND};
use crate::launch::lines::remarks;
use crate::{Subject, words};

/// Of a launch's time.
const LEAST_SHARE: f64 = 0.0005;
const LAUNCH_LEGEND: &str = "Time: the line's share of the launch, by how long waves stand at it. Live: registers in use. \
    Marks, in the hot loop: r operand from the reuse cache, B bank conflict, C carried chain, P critical path.";

pub(super) struct Line<'a> {
    pub line: u32,
    pub source: Option<&'a Source>,
    /// Lost cycles, or a share of the launch's time.
    pub cost: f64,
    labels: &'a [String],
    code: String,
    hot: Option<&'a AnnotatedLine>,
    why: String,
    waits_for: &'a [u32],
}

/// In the order of the file. `named` are the lines that the section speaks of.
pub(super) fn lines(subject: &Subject, mut named: BTreeSet<u32>) -> Vec<Line<'_>> {
    let Some(detail) = &subject.kernel.detail else { return Vec::new() };
    named.extend(detail.lines.iter().flat_map(|it| &it.waits_for));
    let others = detail.other_lines.iter().filter(|it| subject.launch.is_some() || named.contains(&it.line));
    let mut lines = Vec::from_iter(detail.lines.iter().map(Line::of_hot).chain(others.map(Line::of_other)));
    lines.sort_by_key(|it| it.line);
    subject.launch.iter().for_each(|launch| share_out(launch, &mut lines));
    lines
}

impl<'a> Line<'a> {
    fn of_hot(own: &'a AnnotatedLine) -> Self {
        let AnnotatedLine { line, source, labels, waits_for, .. } = own;
        let (cost, code, why) = (annotate::lost(own), annotate::code(own), annotate::costs(own));
        Self { line: *line, source: source.as_ref(), cost, labels, code, hot: Some(own), why, waits_for }
    }

    fn of_other(OtherLine { line, source, labels, control_code, text, waits_for }: &'a OtherLine) -> Self {
        let code = Vec::from_iter(control_code.iter().chain([text]).map(String::as_str)).join(" ");
        Self { line: *line, source: source.as_ref(), cost: 0.0, labels, code, hot: None, why: String::new(), waits_for }
    }
}

/// The instructions from one macro call share a line, and are told apart by their text.
fn share_out(launch: &LaunchReport, lines: &mut [Line]) {
    let mut timed = BTreeMap::<_, Vec<_>>::new();
    launch.lines.iter().rev().for_each(|it| timed.entry(it.line).or_default().push(it));
    for line in lines {
        let own = timed
            .get_mut(&line.line)
            .and_then(|all| Some(all.remove(all.iter().rposition(|it| line.code.ends_with(&it.text))?)));
        let conflict = line
            .hot
            .and_then(|it| it.shared_conflict)
            .filter(|&ways| ways > 1)
            .map(|ways| format!("{ways}-way bank conflict"));
        line.cost = own.map_or(0.0, |it| it.microseconds / launch.microseconds);
        line.why =
            words::joined([own.map(|it| remarks(launch, it)), conflict, line.source.map(|it| format!("from {it}"))]);
    }
}

/// How the costs of a listing are shown.
#[derive(Clone, Copy)]
pub(super) struct Heat {
    is_launch: bool,
}

impl Heat {
    pub fn heading(self) -> &'static str {
        if self.is_launch { "Time" } else { "Lost" }
    }

    pub fn cell(self, cost: f64, hottest: f64) -> Markup {
        let cost = Some(cost).filter(|&cost| cost >= if self.is_launch { LEAST_SHARE } else { LEAST_CYCLES });
        let style = cost.map(|cost| format!("--heat:{:.2}", 0.1 + 0.7 * cost / hottest));
        let text = cost.map(|cost| if self.is_launch { words::percent(cost) } else { format!("{cost:.1}") });
        html! { td.number.heat style=[style] { (text.unwrap_or_default()) } }
    }
}

pub(super) fn render(subject: &Subject, lines: &[Line], places: &Places) -> Markup {
    let (heat, sources) = (Heat { is_launch: subject.launch.is_some() }, Sources::new(subject, lines));
    let hottest = lines.iter().map(|it| it.cost).fold(if heat.is_launch { 0.02 } else { 1.0 }, f64::max);
    // The first instruction of a line is its anchor.
    let mut anchored = BTreeSet::new();
    html! {
        h3 { @if heat.is_launch { "The whole kernel" } @else { "Hot region" } }
        p.note {
            (if heat.is_launch { LAUNCH_LEGEND } else { LEGEND })
            span.hint { " Choose a line to see what it waits for, and to copy it; Shift chooses several." }
        }
        div.panes.with-source[!sources.is_empty()] {
            div.code tabindex="0" role="region" aria-label="Listing" {
                table {
                    thead { tr { th.number { "Line" } th.number { (heat.heading()) } th { "Instruction" } th.number.minor { "Live" } th.minor { "Marks" } th { "Why" } } }
                    tbody {
                        @for line in lines {
                            @for label in line.labels { tr.label { td colspan="2" {} td colspan="4" { (label) ":" } } }
                            @let (is_outside, id) = (line.hot.is_none() && !heat.is_launch, anchored.insert(line.line).then(|| places.anchor(line.line)));
                            tr.line.wait[!line.waits_for.is_empty()].outside[is_outside] id=[id] data-source=[sources.key(line.source)] {
                                td.number { (line.line) }
                                (heat.cell(line.cost, hottest))
                                td.text { (line.code) }
                                td.number.minor { (line.hot.map(|it| it.live_registers.to_string()).unwrap_or_default()) }
                                td.minor { (line.hot.map(annotate::marks).unwrap_or_default()) }
                                td { (why(line, is_outside, places)) }
                            }
                        }
                    }
                }
            }
            (sources.render(heat))
        }
    }
}

fn why(line: &Line, is_outside: bool, places: &Places) -> Markup {
    let why = if is_outside { "outside the hot region" } else { &line.why };
    html! {
        (why) @if !why.is_empty() && !line.waits_for.is_empty() { ";" }
        @for (position, &load) in line.waits_for.iter().enumerate() {
            @if position > 0 { ", " } @else if line.waits_for.len() > 1 { " waits for lines " } @else { " waits for line " }
            @if places.lines.contains(&load) { (places.link(load, Some("load"))) } @else { (load) }
        }
    }
}
