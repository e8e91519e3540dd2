//! Builds the self-contained page of `report`. maud escapes all text; plotters escapes that in the charts.

mod findings;
mod listing;
mod places;
mod section;
mod source;
mod table;
mod terms;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::charts::{self, Chart, ChartError, ChartOptions};
use crate::launch::screen;
use crate::names::Naming;
use crate::{Subject, words};

/// The page can load nothing, whatever a listing holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
const NAME_WIDTH: usize = 40;
const MOST_TIMELINES: usize = 12;
const PHONE_WIDTH: u32 = 360;
const OF_LAUNCHES: [Chart; 4] = [Chart::Speedup, Chart::Roofline, Chart::Traffic, Chart::Sizes];
const OF_LOOPS: [Chart; 5] = [Chart::Cycles, Chart::Mix, Chart::Occupancy, Chart::Registers, Chart::Roofline];

/// The kernels need their detail and timeline. The options' title is the page's.
pub fn page(subjects: &[Subject], options: &ChartOptions) -> String {
    let (title, all) = (options.title.as_deref().unwrap_or("GPU kernel report"), Vec::from_iter(subjects));
    let (naming, launches) = (Naming::of_subjects(&all), Vec::from_iter(subjects.iter().flat_map(|it| &it.launch)));
    let (names, for_charts) = (naming.short(NAME_WIDTH), ChartOptions { title: None, ..options.clone() });
    let charted = charts::worst(&all, options, MOST_TIMELINES);
    let of_launches = OF_LAUNCHES.into_iter().filter(|_| !launches.is_empty());
    let of_loops = OF_LOOPS.into_iter().filter(|chart| launches.is_empty() || !OF_LAUNCHES.contains(chart));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("page.css"))) "@media screen and (prefers-color-scheme: dark) {" (PreEscaped(charts::darkening_css())) "}" }
            }
            body {
                h1 #top { (title) }
                (alarm(subjects, &names))
                (table::comparison(subjects, &names))
                p.note {
                    "Made by warpwave " (env!("CARGO_PKG_VERSION")) " from listings alone. Figures with ~ are estimates. "
                    @if launches.is_empty() { "They are for the hot loop. " (words::assumptions(&Vec::from_iter(subjects.iter().map(|it| &it.kernel)))) }
                    @else { (screen::assumptions(&launches)) }
                }
                h2 { "Charts" }
                @for chart in of_launches.chain(of_loops) { (figure(chart, subjects, &for_charts)) }
                @for (index, (subject, name)) in subjects.iter().zip(naming.short(usize::MAX)).enumerate() {
                    (section::section(subject, index, &name, charted.contains(&index)))
                }
                (terms::glossary())
                script { (PreEscaped(include_str!("table.js"))) (PreEscaped(include_str!("charts.js"))) (PreEscaped(include_str!("lines.js"))) }
            }
        }
    };
    page.into_string()
}

fn alarm(subjects: &[Subject], names: &[String]) -> Markup {
    let wrong = Vec::from_iter(names.iter().enumerate().filter(|(index, _)| subjects[*index].is_wrong()));
    html! {
        @if !wrong.is_empty() {
            p.alarm {
                strong { "Wrong code: " }
                @for (position, (index, name)) in wrong.iter().enumerate() { @if position > 0 { ", " } a href={ "#k" (index) } { (name) } }
                ". Its speed counts for nothing until it is mended, so it is not ranked."
            }
        }
    }
}

/// Each chart is drawn twice, since one that is scaled down to a phone cannot be read.
fn figure(chart: Chart, subjects: &[Subject], options: &ChartOptions) -> Markup {
    let narrow = chart.draw(subjects, &ChartOptions { width: Some(PHONE_WIDTH), ..options.clone() });
    match (chart.draw(subjects, options), narrow) {
        (Ok(wide), Ok(narrow)) => html! {
            figure data-name=(chart.name()) { div.wide { (PreEscaped(wide.svg)) } div.narrow { (PreEscaped(narrow.svg)) } }
        },
        (Err(ChartError::OneSize), _) => html! {},
        (Err(reason), _) | (_, Err(reason)) => html! { p.note { "A chart is left out: " (reason) "." } },
    }
}
