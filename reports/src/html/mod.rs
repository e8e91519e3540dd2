//! Builds the self-contained page of `report`. maud escapes all text; plotters escapes that in the charts.

mod listing;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use warpwave_findings::KernelReport;
use warpwave_findings::demangled;

use crate::charts::{self, Chart, ChartOptions};
use crate::{names, verdict, words};

/// The page can load nothing, whatever a listing holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
const NAME_WIDTH: usize = 40;
const MOST_TIMELINES: usize = 12;

/// A heading, the text of a cell, and the number to sort it by.
type Column = (&'static str, fn(&KernelReport) -> String, Option<fn(&KernelReport) -> f64>);

const COLUMNS: [Column; 10] = [
    ("Target", |it| it.target.clone(), None),
    (
        "FMA utilization",
        |it| words::utilization(it.hot_region.fma_utilization),
        Some(|it| it.hot_region.fma_utilization.unwrap_or(-1.0)),
    ),
    ("Work", |it| it.hot_region.work.first().map_or("-".into(), ToString::to_string), None),
    ("Bound by", |it| words::bottleneck(&it.hot_region), None),
    ("Cycles", |it| format!("~{}", words::cycles(it.hot_region.cycles)), Some(|it| it.hot_region.cycles)),
    (
        "TFLOPS",
        |it| it.hot_region.tflops.map_or("-".into(), |it| format!("~{}", words::number(it))),
        Some(|it| it.hot_region.tflops.unwrap_or(-1.0)),
    ),
    ("FMA density", |it| words::percent(it.hot_region.fma_density), Some(|it| it.hot_region.fma_density)),
    ("Registers", |it| it.resources.vector_registers.to_string(), Some(|it| it.resources.vector_registers.into())),
    ("Loop spills", |it| it.hot_region.spills.total().to_string(), Some(|it| it.hot_region.spills.total() as f64)),
    ("Waves per SIMD", words::waves, Some(|it| it.occupancy.waves_per_simd)),
];

/// The reports need their detail and timeline. The options' title is the page's.
pub fn page(kernels: &[KernelReport], options: &ChartOptions) -> String {
    let title = options.title.as_deref().unwrap_or("GPU kernel report");
    let all: Vec<_> = kernels.iter().collect();
    let names = if options.labels.is_empty() { names::short(&all, NAME_WIDTH) } else { options.labels.clone() };
    let chart_options = ChartOptions { title: None, ..options.clone() };
    let with_timeline = charts::top(kernels, options.top.unwrap_or(MOST_TIMELINES));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("page.css"))) "@media (prefers-color-scheme: dark) {" (PreEscaped(charts::darkening_css())) "}" }
            }
            body {
                h1 #top { (title) }
                p.note { "Made by warpwave " (env!("CARGO_PKG_VERSION")) " from listings alone. Figures with ~ are estimates for the hot loop. " (words::assumptions(&all)) }
                (comparison(kernels, &names))
                h2 { "Charts" }
                @for chart in [Chart::Cycles, Chart::Mix, Chart::Occupancy, Chart::Registers, Chart::Roofline] {
                    (figure(chart, kernels, &chart_options))
                }
                @for (index, kernel) in kernels.iter().enumerate() {
                    (section(kernel, index, options.labels.get(index), with_timeline.contains(&index)))
                }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string()
}

fn figure(chart: Chart, kernels: &[KernelReport], options: &ChartOptions) -> Markup {
    match chart.draw(kernels, options) {
        Ok(drawing) => html! { figure.scrolls tabindex="0" { (PreEscaped(drawing.svg)) } },
        Err(reason) => html! { p.note { "A chart is left out: " (reason) "." } },
    }
}

fn comparison(kernels: &[KernelReport], names: &[String]) -> Markup {
    html! {
        div.scrolls tabindex="0" {
            table #comparison {
                thead { tr { th scope="col" { "Kernel" } @for (heading, _, key) in COLUMNS { th.number[key.is_some()] scope="col" { (heading) } } } }
                tbody {
                    @for (index, (kernel, name)) in kernels.iter().zip(names).enumerate() {
                        tr {
                            td { a href={ "#k" (index) } title=(demangled(&kernel.name)) { (name) } @if kernel.doubts().next().is_some() { span.doubt { " in doubt" } } }
                            @for (_, text, key) in COLUMNS { td.number[key.is_some()] data-key=[key.map(|key| key(kernel))] { (text(kernel)) } }
                        }
                    }
                }
            }
        }
    }
}

fn section(kernel: &KernelReport, index: usize, label: Option<&String>, has_timeline: bool) -> Markup {
    let id = format!("k{index}");
    let options = ChartOptions { labels: label.cloned().into_iter().collect(), ..ChartOptions::default() };
    html! {
        section id=(id) {
            h2 { (label.cloned().unwrap_or_else(|| demangled(&kernel.name))) " " small { (kernel.target) } }
            p.note { (words::region(&kernel.hot_region)) " of " (kernel.file) " · " a href="#top" { "back to the table" } }
            dl { @for (topic, figure, detail) in verdict::rows(kernel) { dt { (topic) } dd.figure { (figure) } dd { (detail) } } }
            p.note { (verdict::assumptions(kernel)) }
            @if has_timeline { (figure(Chart::Timeline, std::slice::from_ref(kernel), &options)) }
            @if let Some(detail) = &kernel.detail { (listing::with_findings(kernel, detail, &id)) }
        }
    }
}
