//! Lays out all that the page has on one kernel.

use maud::{Markup, html};

use super::places::{Places, lines_in};
use super::terms::explanation;
use super::{figure, findings, listing};
use crate::charts::{Chart, ChartOptions};
use crate::grid::Row;
use crate::launch::screen;
use crate::verdict::{self, Layout};
use crate::{Subject, words};

/// A kernel with no timeline is in none of the page's other charts, and gets its cycles here.
pub(super) fn section(subject: &Subject, index: usize, name: &str, has_timeline: bool) -> Markup {
    let Subject { kernel, launch, .. } = subject;
    let (layout, findings) = (Layout::of(kernel), findings::of(subject));
    let of_launch = launch.iter().flat_map(screen::groups).flatten();
    let (of_launch, quiet) =
        (Vec::from_iter(of_launch), Vec::from_iter(layout.quiet.iter().map(|(row, _)| row.clone())));
    let all_rows = layout.answer.iter().chain(&layout.evidence).chain(&quiet);
    let sentences = all_rows.map(|row| &row.2).chain(findings.iter().map(|it| &it.text));
    let named = sentences.flat_map(|text| lines_in(text)).chain(findings.iter().filter_map(|it| it.line));
    let lines = listing::lines(subject, named.collect());
    let places = Places { section: format!("k{index}"), lines: lines.iter().map(|it| it.line).collect() };
    let chart = if has_timeline { Chart::Timeline } else { Chart::Cycles };
    html! {
        section id=(places.section) {
            h2 { (name) " " small { (kernel.device.name) ", " (kernel.target) } }
            p.note {
                (kernel.device.chip) " · " (places.linked(&words::region(&kernel.hot_region))) " of " (kernel.file)
                @if let Some(launch) = launch { " · grid " (words::sizes(launch.launch.grid)) ", block " (words::sizes(launch.launch.block_size)) }
                span.back { " · " a href="#top" { "back to the table" } }
            }
            @if launch.is_some() {
                @if subject.is_wrong() { (rows(&layout.answer[..1], &places)) }
                (rows(&of_launch, &places))
                h3 { "The hot loop" }
            }
            (rows(&[&layout.answer[..], &layout.evidence].concat(), &places))
            @if !quiet.is_empty() { details { summary { (layout.all_clear()) } (rows(&quiet, &places)) } }
            p.note { (places.linked(&verdict::assumptions(kernel))) }
            @if !findings.is_empty() {
                h3 { "Findings" }
                ul.findings {
                    @for finding in &findings {
                        li.fault[finding.is_fault] { @if let Some(line) = finding.line { "Line " (places.link(line, None)) ": " } (places.linked(&finding.text)) }
                    }
                }
            }
            (figure(chart, std::slice::from_ref(subject), &ChartOptions::default()))
            (listing::render(subject, &lines, &places))
        }
    }
}

fn rows(rows: &[Row], places: &Places) -> Markup {
    html! {
        dl {
            @for (topic, figure, detail) in rows {
                dt.fault[*topic == verdict::WRONG_CODE] { (topic) (explanation(topic)) } dd.figure { (figure) } dd { (places.linked(detail)) }
            }
        }
    }
}
