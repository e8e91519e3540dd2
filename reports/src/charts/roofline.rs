//! Draws the `roofline` chart: each kernel's FLOPs per requested byte against its device's roofs.

use warpwave_findings::KernelReport;

use super::canvas::{Area, Canvas, LABEL_SIZE, Page, Swatch};
use super::panel::{Axis, Grid, Panel, draw_heading};
use super::theme::{BLUE, VERMILION};
use super::{ChartError, Drawing, Subjects};
use crate::words::{self, number};

/// Between the centres of two numbered dots.
const LEAST_DISTANCE: f64 = 19.0;

#[derive(Clone, Copy)]
struct Point<'a> {
    kernel: &'a KernelReport,
    flops_per_byte: f64,
    tflops: f64,
    peak_tflops: f64,
}

impl<'a> Point<'a> {
    fn of(kernel: &'a KernelReport) -> Option<Self> {
        let region = &kernel.hot_region;
        let positive = |figure: Option<f64>| figure.filter(|&value| value > 0.0);
        Some(Self {
            kernel,
            flops_per_byte: positive(region.global_memory.traffic.flops_per_byte)?,
            tflops: positive(region.tflops)?,
            peak_tflops: region.peak_tflops?,
        })
    }

    /// In TFLOPS for each FLOP per byte.
    fn slope(&self) -> f64 {
        self.kernel.device.memory_gb_per_s / 1000.0
    }

    fn roof(&self) -> (&str, String) {
        (&self.kernel.device.name, self.kernel.hot_region.work.first().map(ToString::to_string).unwrap_or_default())
    }
}

pub(super) fn draw(subjects: &Subjects) -> Result<Drawing, ChartError> {
    let names = subjects.names(260.0, LABEL_SIZE);
    let mut legend = vec![("the device's roofs".into(), Swatch::Line(VERMILION))];
    let mut panels: Vec<Vec<(usize, Point)>> = Vec::new();
    let mut left_out = Vec::new();
    for (kernel, name) in subjects.kernels.iter().zip(names) {
        let Some(point) = Point::of(kernel) else {
            left_out.push(name);
            continue;
        };
        let numbered = (legend.len(), point);
        legend.push((format!("{name}, {}", kernel.target), Swatch::Number(numbered.0)));
        match panels.iter_mut().find(|panel| {
            panel[0].1.roof() == point.roof() && (panel[0].1.peak_tflops - point.peak_tflops).abs() < 0.01
        }) {
            Some(panel) => panel.push(numbered),
            None => panels.push(vec![numbered]),
        }
    }
    if panels.is_empty() {
        return Err(ChartError::NoRooflinePoint);
    }
    let left_out = if left_out.is_empty() {
        String::new()
    } else {
        format!(" Not drawn, for want of FLOPs or global bytes in the loop: {}.", left_out.join(", "))
    };
    let remarks = format!(
        "There is no cache model: bytes are those that the code requests, so a point above the DRAM slope needs cache hits to get there. Boost clocks. Numbers that would overlap are moved aside.{left_out}"
    );
    let grid = Grid::new(panels.len(), subjects.options);
    let page = Page {
        title: "Roofline by requested bytes".into(),
        legend,
        caption: subjects.caption_for_estimates(&remarks),
        plot_height: 1.15 * grid.height(),
    };
    let svg = page.draw(subjects.options, |canvas, area| {
        panels.iter().enumerate().for_each(|(index, points)| plot(canvas, grid.cell(area, index), points))
    });
    let row = |point: Point| {
        let [per_byte, tflops, peak, bandwidth] =
            [point.flops_per_byte, point.tflops, point.peak_tflops, point.kernel.device.memory_gb_per_s]
                .map(|it| it.to_string());
        [point.kernel.device.id.clone(), per_byte, tflops, peak, bandwidth]
    };
    let csv = subjects.csv(["device", "flops_per_byte", "tflops", "peak_tflops", "memory_gb_per_s"], |kernel| {
        Point::of(kernel).map(row).into_iter().collect()
    });
    Ok(Drawing { svg, csv })
}

fn plot(canvas: &Canvas, cell: Area, points: &[(usize, Point)]) {
    let first = points[0].1;
    let (peak, slope) = (first.peak_tflops, first.slope());
    let ridge = peak / slope;
    let span = |of: fn(&Point) -> f64, start: f64| {
        points
            .iter()
            .map(|(_, point)| of(point))
            .fold((start, start), |(least, most), value| (least.min(value), most.max(value)))
    };
    let (least, most) = span(|point| point.flops_per_byte, ridge);
    let x = Axis::logarithmic("FLOPs per requested global byte", least.min(ridge / 4.0) / 1.4, most * 1.5);
    let [start, end] = x.ends();
    let y = Axis::logarithmic("TFLOPS", (span(|point| point.tflops, peak).0 / 1.4).min(start * slope), peak * 1.2);
    let panel = Panel::new(cell, x, y);
    panel.draw_axes(canvas);
    let facts = format!("peak {} TFLOPS; DRAM {} GB/s", number(peak), words::number(1000.0 * slope));
    let (device, work) = first.roof();
    draw_heading(canvas, cell, device, &work, &facts);
    canvas.line([panel.at(start, start * slope), panel.at(ridge, peak), panel.at(end, peak)], VERMILION, 2);

    // A number that would cover another moves aside, with a line to its true place.
    let mut taken: Vec<(f64, f64)> = Vec::new();
    for (_, point) in points {
        let (x, y) = panel.at(point.flops_per_byte, point.tflops);
        let ring = |step: u32| {
            let (radius, angle) =
                (22.0 * f64::from(step.div_ceil(12)), f64::from(step + 3) * std::f64::consts::TAU / 12.0);
            (x + radius * angle.cos(), y + radius * angle.sin())
        };
        let is_inside = |&(x, y): &(f64, f64)| {
            (panel.plot.left..panel.plot.right).contains(&x) && (panel.plot.top..panel.plot.bottom).contains(&y)
        };
        let is_free =
            |&(x, y): &(f64, f64)| taken.iter().all(|other| (other.0 - x).hypot(other.1 - y) >= LEAST_DISTANCE);
        let place = (0..120).map(ring).filter(is_inside).find(is_free).unwrap_or((x, y));
        canvas.line([(x, y), place], BLUE, 1);
        canvas.dot((x, y), 3, BLUE);
        taken.push(place);
    }
    points.iter().zip(taken).for_each(|((number, _), place)| canvas.numbered_dot(place, *number));
}
