//! Lays out the table that compares all kernels.

use maud::{Markup, html};
use warpwave_findings::{HotRegion, LaunchReport};

use super::terms::explanation;
use crate::launch::screen;
use crate::{Subject, names, words};

/// What a cell says, and the number to sort it by. With none it comes last.
type Cell = (String, Option<f64>);

struct Column {
    heading: &'static str,
    is_number: bool,
    cell: fn(&Subject) -> Option<Cell>,
}

const fn number(heading: &'static str, cell: fn(&Subject) -> Option<Cell>) -> Column {
    Column { heading, is_number: true, cell }
}

const fn text(heading: &'static str, cell: fn(&Subject) -> Option<Cell>) -> Column {
    Column { heading, is_number: false, cell }
}

fn estimate(value: f64, words: fn(f64) -> String) -> Option<Cell> {
    Some((format!("~{}", words(value)), Some(value)))
}

fn launch(subject: &Subject) -> Option<&LaunchReport> {
    subject.launch.as_ref()
}

/// A loop with no multiply-adds is not at 0% of anything.
fn with_fmas(subject: &Subject) -> Option<&HotRegion> {
    Some(&subject.kernel.hot_region).filter(|region| region.flops > 0)
}

const DEVICE: Column = text("Device", |Subject { kernel, .. }| {
    Some((format!("{} {}, {}", kernel.device.chip.split(' ').next()?, kernel.device.name, kernel.target), None))
});
const UTILIZATION: Column = number("FMA utilization", |it| {
    with_fmas(it).map(|region| (words::utilization(region.fma_utilization), region.fma_utilization))
});
const OF_LAUNCHES: [Column; 6] = [
    number("Time", |it| estimate(launch(it)?.microseconds, words::time)),
    number("Measured", |it| launch(it)?.launch.measured_microseconds.map(|time| (words::time(time), Some(time)))),
    number("TFLOPS", |it| estimate(launch(it).filter(|it| it.flops > 0.0)?.tflops, words::number)),
    number("GB/s", |it| estimate(launch(it)?.dram_gb_per_s, words::number)),
    text("Bound by", |it| Some((screen::bottleneck(launch(it)?), None))),
    UTILIZATION,
];
const OF_LOOPS: [Column; 6] = [
    UTILIZATION,
    text("Work", |it| Some((with_fmas(it)?.work.first()?.to_string(), None))),
    text("Bound by", |it| Some((words::bottleneck(&it.kernel.hot_region), None))),
    number("Cycles", |it| estimate(it.kernel.hot_region.cycles, words::cycles)),
    number("TFLOPS", |it| estimate(with_fmas(it)?.tflops?, words::number)),
    number("FMA density", |it| {
        with_fmas(it).map(|region| (words::percent(region.fma_density), Some(region.fma_density)))
    }),
];
const RESOURCES: [Column; 3] = [
    number("Registers", |it| count(it.kernel.resources.vector_registers.into())),
    number("Loop spills", |it| count(it.kernel.hot_region.spills.total())),
    number("Waves per SIMD", |it| Some((words::waves(&it.kernel), Some(it.kernel.occupancy.waves_per_simd)))),
];

fn count(amount: u64) -> Option<Cell> {
    Some((amount.to_string(), Some(amount as f64)))
}

pub(super) fn comparison(subjects: &[Subject], names: &[String]) -> Markup {
    let figures = if subjects.iter().any(|it| it.launch.is_some()) { OF_LAUNCHES } else { OF_LOOPS };
    let mut columns = Vec::from_iter([DEVICE].into_iter().chain(figures).chain(RESOURCES));
    columns.retain(|column| subjects.iter().any(|it| (column.cell)(it).is_some()));
    let mut order = Vec::from_iter(0..subjects.len());
    order.sort_by_key(|&index| subjects[index].is_wrong());
    html! {
        table #comparison {
            thead { tr {
                th scope="col" { span { "Kernel" } }
                @for column in &columns { th.number[column.is_number] scope="col" { span { (column.heading) } (explanation(column.heading)) } }
            } }
            tbody {
                @for index in order {
                    @let subject = &subjects[index];
                    tr.wrong[subject.is_wrong()] {
                        th scope="row" {
                            a href={ "#k" (index) } title=(names::of_kernel(&subject.kernel)) { (names[index]) }
                            @if subject.is_wrong() { " " span.badge { "wrong code" } } @else if subject.is_in_doubt() { " " span.doubt { "in doubt" } }
                        }
                        @for column in &columns {
                            @let (text, key) = (column.cell)(subject).unwrap_or(("-".into(), None));
                            td.number[column.is_number] data-label=(column.heading) data-key=[key] { (text) }
                        }
                    }
                }
            }
        }
    }
}
