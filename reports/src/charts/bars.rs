//! Draws the `cycles` and `mix` charts, which have a stacked bar for each kernel.

use std::collections::BTreeSet;

use plotters::style::RGBColor;
use warpwave_findings::{Cause, KernelReport};
use warpwave_ir::Category;

use super::canvas::{Area, LABEL_SIZE, Page, SMALL_SIZE, Swatch, text_width};
use super::panel::AXIS_HEIGHT;
use super::{Drawing, Subjects, theme};
use crate::{data, words};

const ROW_HEIGHT: f64 = 42.0;
/// For a name above its bar.
const NAME_LINE: f64 = 14.0;
/// A smaller part of a bar cannot be seen, so it needs no place in the legend.
const LEAST_SHARE: f64 = 0.002;

pub(super) fn cycles(subjects: &Subjects) -> Drawing {
    let share = |kernel: &KernelReport, cause| kernel.hot_region.spent_on(cause) / kernel.hot_region.cycles;
    let series = |cause: Cause| Series {
        name: cause.to_string(),
        colour: theme::of_cause(cause),
        shares: subjects.kernels.iter().map(|it| share(it, cause)).collect(),
    };
    let bars = Bars {
        title: "Where the hot loop's cycles go",
        axis: "Share of the cycles in one iteration",
        series: Cause::ALL.iter().copied().map(series).collect(),
        figure_title: "FMA utilization",
        figure: |kernel| {
            let region = &kernel.hot_region;
            [
                words::utilization(region.fma_utilization),
                region.work.first().map_or("no FMA work".into(), |work| format!("of {work} peak")),
            ]
        },
        caption: subjects.caption_for_estimates(""),
    };
    let rows = |kernel: &KernelReport| {
        Cause::ALL
            .iter()
            .map(|&cause| {
                [
                    data::word(cause),
                    kernel.hot_region.spent_on(cause).to_string(),
                    format!("{:.6}", share(kernel, cause)),
                ]
            })
            .collect()
    };
    Drawing { svg: bars.draw(subjects), csv: subjects.csv(["cause", "cycles", "share"], rows) }
}

pub(super) fn mix(subjects: &Subjects) -> Drawing {
    let share = |kernel: &KernelReport, category| {
        kernel.hot_region.mix.get(&category).map_or(0.0, |&count| count as f64 / kernel.hot_region.instructions as f64)
    };
    let categories: BTreeSet<_> =
        subjects.kernels.iter().flat_map(|kernel| kernel.hot_region.mix.keys().copied()).collect();
    let series = |category: Category| Series {
        name: category.to_string(),
        colour: theme::of_category(category),
        shares: subjects.kernels.iter().map(|it| share(it, category)).collect(),
    };
    let bars = Bars {
        title: "What the hot loop is made of",
        axis: "Share of the instructions in one iteration",
        series: categories.into_iter().map(series).collect(),
        figure_title: "FMA density",
        figure: |kernel| [words::percent(kernel.hot_region.fma_density), format!("of {}", words::count(kernel.hot_region.instructions as f64, "instruction"))],
        caption: subjects.caption("Counted by warpwave along the path with the most FMA work. A dual or matrix instruction counts once, so density is no measure of speed."),
    };
    let rows = |kernel: &KernelReport| {
        kernel
            .hot_region
            .mix
            .iter()
            .map(|(&category, count)| {
                [data::word(category), count.to_string(), format!("{:.6}", share(kernel, category))]
            })
            .collect()
    };
    Drawing { svg: bars.draw(subjects), csv: subjects.csv(["class", "instructions", "share"], rows) }
}

struct Series {
    name: String,
    colour: RGBColor,
    /// For each kernel.
    shares: Vec<f64>,
}

struct Bars {
    title: &'static str,
    axis: &'static str,
    series: Vec<Series>,
    figure_title: &'static str,
    /// What stands at the end of a bar, and under that.
    figure: fn(&KernelReport) -> [String; 2],
    caption: String,
}

impl Bars {
    fn draw(self, subjects: &Subjects) -> String {
        let visible = self.series.iter().filter(|series| series.shares.iter().any(|&share| share >= LEAST_SHARE));
        let is_narrow = subjects.options.is_narrow();
        let page = Page {
            title: self.title.into(),
            legend: visible.map(|series| (series.name.clone(), Swatch::Fill(series.colour))).collect(),
            caption: self.caption,
            plot_height: (ROW_HEIGHT + if is_narrow { NAME_LINE } else { 0.0 }) * subjects.kernels.len() as f64
                + AXIS_HEIGHT
                + 14.0,
        };
        let names =
            subjects.names(if is_narrow { 0.65 } else { 0.27 } * f64::from(subjects.options.width()), LABEL_SIZE);
        let figures: Vec<_> = subjects.kernels.iter().map(|kernel| (self.figure)(kernel)).collect();
        page.draw(subjects.options, |canvas, area| {
            let name_width = names.iter().map(|name| text_width(name, LABEL_SIZE)).fold(56.0, f64::max);
            let figure_width = figures
                .iter()
                .map(|[_, note]| text_width(note, SMALL_SIZE))
                .fold(text_width(self.figure_title, SMALL_SIZE), f64::max);
            let plot = Area {
                left: area.left + if is_narrow { 0.0 } else { name_width + 10.0 },
                top: area.top + 14.0,
                right: area.right - figure_width - 10.0,
                bottom: area.bottom - AXIS_HEIGHT,
            };
            for quarter in (0..=4).filter(|quarter| plot.width() > 200.0 || quarter % 2 == 0) {
                let x = plot.left + plot.width() * f64::from(quarter) / 4.0;
                canvas.line([(x, plot.top), (x, plot.bottom + 3.0)], canvas.theme.rule(), 1);
                canvas.text(&format!("{}%", 25 * quarter), (x, plot.bottom + 12.0), canvas.note().centred());
            }
            canvas.text(
                self.axis,
                (
                    if is_narrow { area.left + area.width() / 2.0 } else { plot.left + plot.width() / 2.0 },
                    plot.bottom + 28.0,
                ),
                canvas.note().centred(),
            );
            canvas.text(self.figure_title, (plot.right + 10.0, area.top + 6.0), canvas.note());
            let pitch = plot.height() / names.len() as f64;
            for (row, [figure, note]) in figures.iter().enumerate() {
                let (above, target) = (if is_narrow { NAME_LINE } else { 0.0 }, &subjects.kernels[row].target);
                let (middle, half_height) =
                    (plot.top + pitch * (row as f64 + 0.5) + above / 2.0, (0.33 * (pitch - above)).min(32.0));
                if is_narrow {
                    canvas.text(
                        &format!("{}, {target}", names[row]),
                        (plot.left, middle - half_height - 9.0),
                        canvas.label().sized(LABEL_SIZE - 1.0),
                    );
                } else {
                    canvas.text(&names[row], (plot.left - 10.0, middle - 7.0), canvas.label().flush_right());
                    canvas.text(target, (plot.left - 10.0, middle + 8.0), canvas.note().flush_right());
                }
                canvas.text(figure, (plot.right + 10.0, middle - 7.0), canvas.label().bold());
                canvas.text(note, (plot.right + 10.0, middle + 8.0), canvas.note());
                let mut left = plot.left;
                for Series { colour, shares, .. } in self.series.iter().filter(|series| series.shares[row] > 0.0) {
                    let part = Area {
                        left,
                        right: left + shares[row] * plot.width(),
                        top: middle - half_height,
                        bottom: middle + half_height,
                    };
                    canvas.fill(part, *colour);
                    if part.width() > 34.0 {
                        canvas.text(
                            &format!("{:.0}%", 100.0 * shares[row]),
                            (left + part.width() / 2.0, middle),
                            canvas.note().centred().coloured(theme::ink_on(*colour)),
                        );
                    }
                    left = part.right;
                }
            }
        })
    }
}
