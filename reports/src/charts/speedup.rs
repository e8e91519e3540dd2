//! Draws the `speedup` chart: the steps of a ladder as bars of their rate, with a panel for each device.

use warpwave_findings::LaunchReport;

use super::canvas::{Area, Canvas, LABEL_SIZE, Page, SMALL_SIZE, Swatch, text_width};
use super::panel::{AXIS_HEIGHT, Axis, Grid, HEADING_HEIGHT, draw_heading};
use super::subjects::groups;
use super::theme::{BLUE, VERMILION, ink_on};
use super::{Drawing, Subjects};
use crate::data;
use crate::words::{number, time};

const ROW_HEIGHT: f64 = 48.0;
const BAR_HEIGHT: f64 = 20.0;

/// A launch among those on its device.
struct Step<'a> {
    launch: &'a LaunchReport,
    /// Its place among all the steps, which is the same on each device.
    row: usize,
    name: &'a str,
    rate: f64,
    peak: Option<f64>,
    /// Over the first step.
    gain: f64,
}

pub(super) fn draw(subjects: &Subjects) -> Drawing {
    let (launches, devices) = (&subjects.launches, groups(subjects.launches.iter().map(|it| &it.device.id)));
    let grid = Grid::new(devices.len(), subjects.options);
    let (names, is_compute) =
        (subjects.names(grid.name_width + 40.0, LABEL_SIZE), launches.iter().any(|it| is_compute(it)));
    let rows = groups(names.iter().map(|name| name.trim_end_matches(" *")));
    let step = |place: usize| {
        let on_device = devices.iter().map(|(_, places)| places).find(|it| it.contains(&place)).into_iter().flatten();
        // Traffic that a step wastes is no achievement.
        let needed = on_device.clone().filter(|&&it| launches[it].launch.args == launches[place].launch.args);
        let bytes =
            needed.map(|&it| launches[it].dram_read_bytes + launches[it].dram_write_bytes).fold(f64::MAX, f64::min);
        let (launch, first) = (launches[place], launches[*on_device.min().unwrap_or(&place)]);
        Step {
            launch,
            row: rows.iter().position(|(_, places)| places.contains(&place)).unwrap_or(0),
            name: &names[place],
            rate: if is_compute { launch.tflops } else { bytes / launch.microseconds / 1e3 },
            peak: if is_compute { launch.peak_tflops } else { Some(launch.device.memory_gb_per_s) },
            gain: first.microseconds / launch.microseconds,
        }
    };
    let (steps, unit) = (Vec::from_iter((0..launches.len()).map(step)), if is_compute { "TFLOPS" } else { "GB/s" });
    let is_measured = launches.iter().any(|it| it.launch.measured_microseconds.is_some());
    let legend = [
        ("predicted", Swatch::Fill(BLUE)),
        ("data-sheet peak", Swatch::Line(VERMILION)),
        ("measured", Swatch::Diamond),
    ];
    let basis = if is_compute { "" } else { " GB/s counts the DRAM traffic of the step that has least." };
    let size = launches[0].launch.size.filter(|&size| launches.iter().all(|it| it.launch.size == Some(size)));
    let page = Page {
        title: format!("Speed-up, step by step{}", size.map_or(String::new(), |size| format!(", at n = {size}"))),
        legend: legend
            .into_iter()
            .take(2 + usize::from(is_measured))
            .map(|(name, swatch)| (name.into(), swatch))
            .collect(),
        caption: subjects
            .caption_for_estimates(&format!("Each gain is in time, over the first step on its device.{basis}")),
        plot_height: grid.height_of(HEADING_HEIGHT + ROW_HEIGHT * rows.len() as f64 + AXIS_HEIGHT + 8.0),
    };
    let svg = page.draw(subjects.options, |canvas, area| {
        for (index, (_, places)) in devices.iter().enumerate() {
            plot(
                canvas,
                grid.cell(area, index),
                &Vec::from_iter(places.iter().map(|&it| &steps[it])),
                rows.len(),
                unit,
            );
        }
    });
    let header = ["device", "microseconds", "rate", "unit", "peak", "gain", "measured_microseconds"];
    let csv = subjects.csv_by_place(header, |place| {
        let Step { launch, rate, peak, gain, .. } = steps[place];
        let [time, peak, measured] =
            [Some(launch.microseconds), peak, launch.launch.measured_microseconds].map(data::word);
        vec![[launch.device.id.clone(), time, format!("{rate:.4}"), unit.into(), peak, format!("{gain:.4}"), measured]]
    });
    Drawing { svg, csv }
}

/// Whether its multiply-adds matter beside its traffic, each as a share of its peak.
fn is_compute(launch: &LaunchReport) -> bool {
    launch
        .peak_tflops
        .is_some_and(|peak| 4.0 * launch.tflops / peak > launch.dram_gb_per_s / launch.device.memory_gb_per_s)
}

impl Step<'_> {
    fn measured_rate(&self) -> Option<f64> {
        Some(self.rate * self.launch.microseconds / self.launch.launch.measured_microseconds?)
    }
}

fn plot(canvas: &Canvas, cell: Area, steps: &[&Step], rows: usize, unit: &'static str) {
    let plot = Area {
        left: cell.left + 4.0,
        top: cell.top + HEADING_HEIGHT,
        right: cell.right - 10.0,
        bottom: cell.bottom - AXIS_HEIGHT - 8.0,
    };
    let rates = steps.iter().flat_map(|it| [Some(it.rate), it.peak, it.measured_rate()]).flatten();
    let axis = Axis::linear(unit, 1.02 * rates.fold(0.0, f64::max));
    axis.draw_below(canvas, plot);
    let peaks = groups(steps.iter().filter_map(|it| {
        let work = it.launch.main_work.as_ref().filter(|_| unit == "TFLOPS").map_or("DRAM".into(), ToString::to_string);
        Some(format!("{work} peak {} {unit}", number(it.peak?)))
    }));
    let first = steps[0].launch;
    draw_heading(
        canvas,
        cell,
        &first.device.name,
        &first.target,
        &Vec::from_iter(peaks.into_iter().map(|it| it.0)).join("; "),
    );
    let (x, pitch) = (|rate: f64| plot.left + axis.share(rate) * plot.width(), plot.height() / rows as f64);
    for step in steps {
        let top = plot.top + pitch * step.row as f64;
        let bar =
            Area { top: top + 20.0, bottom: top + 20.0 + BAR_HEIGHT, right: x(step.rate).max(plot.left + 1.0), ..plot };
        step.peak.into_iter().for_each(|peak| canvas.line([(x(peak), top), (x(peak), top + pitch)], VERMILION, 2));
        canvas.fill(bar, BLUE);
        let (middle, mark) = (bar.top + BAR_HEIGHT / 2.0, step.measured_rate().map(x));
        let gain = format!("{}{}×", if step.gain == 1.0 { "" } else { "~" }, number((10.0 * step.gain).round() / 10.0));
        canvas.text(step.name, (plot.left + 4.0, top + 11.0), canvas.label());
        canvas.text(&gain, (plot.left + text_width(step.name, LABEL_SIZE) + 12.0, top + 11.0), canvas.label().bold());
        let figures = format!("~{}, {} {unit}", time(step.launch.microseconds), number(step.rate));
        let (after, room) =
            (bar.right.max(mark.map_or(0.0, |mark| mark + 4.0)) + 6.0, text_width(&figures, SMALL_SIZE) + 16.0);
        let (left, ink) = match () {
            _ if bar.width() > room && mark.is_none_or(|mark| mark > plot.left + room) => {
                (plot.left + 6.0, ink_on(BLUE))
            }
            _ if after + room < plot.right => (after, canvas.theme.ink()),
            _ if bar.width() > room => (bar.right - room + 6.0, ink_on(BLUE)),
            _ => (bar.right + 6.0, canvas.theme.ink()),
        };
        canvas.text(&figures, (left, middle), canvas.note().coloured(ink));
        mark.into_iter().for_each(|mark| canvas.diamond((mark, middle)));
    }
}
