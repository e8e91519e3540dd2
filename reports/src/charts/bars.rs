//! Stacked bars, one for each kernel.

use warpwave_analysis::findings::{Cause, KernelReport};

use super::ChartOptions;
use super::canvas::{Area, LABEL_SIZE, Page, text_width};
use super::theme;
use crate::{names, words};

const ROW_HEIGHT: f64 = 44.0;
const AXIS_HEIGHT: f64 = 44.0;

pub(super) fn cycles(kernels: &[&KernelReport], options: &ChartOptions) -> String {
    let causes: Vec<_> =
        Cause::ALL.into_iter().filter(|&cause| kernels.iter().any(|it| it.hot_region.spent_on(cause) > 0.0)).collect();
    let page = Page {
        title: "Where the hot loop's cycles go".into(),
        legend: causes.iter().map(|&cause| (cause.to_string(), theme::of_cause(cause))).collect(),
        caption: format!("Static estimates. {}", words::assumptions(kernels)),
        plot_height: ROW_HEIGHT * kernels.len() as f64 + AXIS_HEIGHT,
    };
    let names = names::short(kernels, 28);
    page.draw(options, |canvas, area| {
        let left = area.left + names.iter().map(|name| text_width(name, LABEL_SIZE)).fold(60.0, f64::max) + 12.0;
        let plot = Area { left, right: area.right - 80.0, bottom: area.bottom - AXIS_HEIGHT, ..area };
        for quarter in 0..=4 {
            let x = plot.left + plot.width() * f64::from(quarter) / 4.0;
            canvas.line([(x, plot.top), (x, plot.bottom)], canvas.theme.rule(), 1);
            canvas.text(&format!("{}%", 25 * quarter), (x, plot.bottom + 12.0), canvas.note().centred());
        }
        canvas.text(
            "Share of cycles per iteration",
            (plot.left + plot.width() / 2.0, plot.bottom + 30.0),
            canvas.label().centred(),
        );
        let pitch = plot.height() / kernels.len() as f64;
        for (row, (kernel, name)) in kernels.iter().zip(&names).enumerate() {
            let (region, middle) = (&kernel.hot_region, plot.top + pitch * (row as f64 + 0.5));
            canvas.text(name, (plot.left - 10.0, middle - 7.0), canvas.label().flush_right());
            canvas.text(&kernel.target, (plot.left - 10.0, middle + 8.0), canvas.note().flush_right());
            let mut x = plot.left;
            for &cause in &causes {
                let (share, colour) = (region.spent_on(cause) / region.cycles, theme::of_cause(cause));
                let part = Area {
                    left: x,
                    right: x + share * plot.width(),
                    top: middle - 0.33 * pitch,
                    bottom: middle + 0.33 * pitch,
                };
                canvas.fill(part, colour);
                if part.width() > 36.0 {
                    canvas.text(
                        &format!("{:.0}%", 100.0 * share),
                        (x + part.width() / 2.0, middle),
                        canvas.note().centred().coloured(theme::ink_on(colour)),
                    );
                }
                x = part.right;
            }
            canvas.text(
                &words::utilization(region.fma_utilization),
                (plot.right + 10.0, middle),
                canvas.label().bold(),
            );
        }
    })
}
