//! Draws the `roofline` chart: launches by their traffic in DRAM and L2, or hot loops by the bytes that they request.

use warpwave_findings::{DeviceFacts, KernelReport, LaunchReport, Level};

use super::canvas::{Area, Canvas, LABEL_SIZE, MARGIN, Page, Swatch};
use super::panel::{Axis, Grid, Panel, draw_heading};
use super::subjects::groups;
use super::theme::{BLUE, GREEN, VERMILION};
use super::{ChartError, Drawing, Subjects};
use crate::data;
use crate::words::number;

/// Between the centres of two numbered dots.
const LEAST_DISTANCE: f64 = 19.0;

struct Point<'a> {
    device: &'a DeviceFacts,
    work: String,
    flops_per_byte: f64,
    tflops: f64,
    peak_tflops: f64,
    /// For a launch: its FLOPs per byte of L2's traffic, and what L2 sustains in GB/s.
    in_l2: Option<(f64, f64)>,
    measured_tflops: Option<f64>,
}

fn positive(figure: Option<f64>) -> Option<f64> {
    figure.filter(|&value| value > 0.0 && value.is_finite())
}

impl<'a> Point<'a> {
    fn of_loop(KernelReport { device, hot_region: region, .. }: &'a KernelReport) -> Option<Self> {
        Some(Self {
            device,
            work: region.work.first()?.to_string(),
            flops_per_byte: positive(region.global_memory.traffic.flops_per_byte)?,
            tflops: positive(region.tflops)?,
            peak_tflops: region.peak_tflops?,
            in_l2: None,
            measured_tflops: None,
        })
    }

    fn of_launch(launch: &'a LaunchReport) -> Option<Self> {
        let l2 = launch.levels.iter().find(|it| it.level == Level::L2)?;
        Some(Self {
            device: &launch.device,
            work: launch.main_work.as_ref()?.to_string(),
            flops_per_byte: positive(Some(launch.flops / (launch.dram_read_bytes + launch.dram_write_bytes)))?,
            tflops: positive(Some(launch.tflops))?,
            peak_tflops: launch.peak_tflops?,
            in_l2: positive(Some(launch.flops / l2.bytes)).zip(l2.sustained_gb_per_s),
            measured_tflops: launch.launch.measured_microseconds.map(|time| launch.flops / time / 1e6),
        })
    }
}

pub(super) fn of_loops(subjects: &Subjects) -> Result<Drawing, ChartError> {
    let points = Vec::from_iter(subjects.kernels.iter().map(|it| Point::of_loop(it)));
    let remarks =
        "Bytes are those that the hot loop requests, so a point above the DRAM slope needs cache hits to get there.";
    let legend = vec![("the device's roofs".into(), Swatch::Line(VERMILION))];
    let page = Page { title: "Roofline by requested bytes".into(), legend, caption: remarks.into(), plot_height: 0.0 };
    draw(subjects, &points, page, "FLOPs per requested global byte").ok_or(ChartError::NoRooflinePoint)
}

pub(super) fn of_launches(subjects: &Subjects) -> Result<Drawing, ChartError> {
    let points = Vec::from_iter(subjects.launches.iter().map(|it| Point::of_launch(it)));
    let remarks = "A number stands at a launch's FLOPs per byte of DRAM traffic, and its green dot at those per byte of L2's. \
        DRAM's roof is the data sheet's, and L2's what it sustains.";
    let mut legend = vec![
        ("peak and DRAM".into(), Swatch::Line(VERMILION)),
        ("L2".into(), Swatch::Line(GREEN)),
        ("by L2's bytes".into(), Swatch::Dot(GREEN)),
    ];
    legend.extend(
        points.iter().flatten().any(|it| it.measured_tflops.is_some()).then(|| ("measured".into(), Swatch::Diamond)),
    );
    let page = Page { title: "Roofline of whole launches".into(), legend, caption: remarks.into(), plot_height: 0.0 };
    draw(subjects, &points, page, "FLOPs per byte").ok_or(ChartError::NoLaunchOnRoofline)
}

/// `None` where there is no point. A name has one number on all devices.
fn draw(subjects: &Subjects, points: &[Option<Point>], mut page: Page, axis: &'static str) -> Option<Drawing> {
    let names = subjects.names((f64::from(subjects.options.width()) - 3.0 * MARGIN).min(300.0), LABEL_SIZE);
    let drawn = Vec::from_iter(points.iter().zip(&names).filter_map(|(point, name)| Some((point.as_ref()?, name))));
    drawn.first()?;
    let numbered = groups(drawn.iter().map(|(_, name)| *name));
    page.legend.extend(numbered.iter().zip(1..).map(|((name, _), number)| ((*name).clone(), Swatch::Number(number))));
    let number = |place: usize| numbered.iter().position(|(_, places)| places.contains(&place)).unwrap_or(0) + 1;
    let panels = groups(drawn.iter().map(|(it, _)| (&it.device.name, &it.work, (100.0 * it.peak_tflops) as u64)));
    let left_out =
        Vec::from_iter(points.iter().zip(&names).filter(|(it, _)| it.is_none()).map(|(_, name)| name.as_str()));
    page.caption += " Peaks are at boost clocks. Numbers that would overlap are moved aside.";
    if !left_out.is_empty() {
        page.caption += &format!(" Not drawn, for want of FLOPs or bytes: {}.", left_out.join(", "));
    }
    let grid = Grid::new(panels.len(), subjects.options);
    let page =
        Page { caption: subjects.caption_for_estimates(&page.caption), plot_height: 1.15 * grid.height(), ..page };
    let svg = page.draw(subjects.options, |canvas, area| {
        for (index, (_, places)) in panels.iter().enumerate() {
            plot(
                canvas,
                grid.cell(area, index),
                &Vec::from_iter(places.iter().map(|&it| (number(it), drawn[it].0))),
                axis,
            );
        }
    });
    let row = |it: &Point| {
        let figures = [it.flops_per_byte, it.tflops, it.peak_tflops, it.device.memory_gb_per_s];
        let ([per_byte, tflops, peak, bandwidth], (per_l2_byte, l2)) =
            (figures.map(|it| it.to_string()), it.in_l2.unzip());
        [it.device.id.clone(), per_byte, tflops, peak, bandwidth, data::word(per_l2_byte), data::word(l2)]
    };
    let header =
        ["device", "flops_per_byte", "tflops", "peak_tflops", "memory_gb_per_s", "flops_per_l2_byte", "l2_gb_per_s"];
    Some(Drawing { svg, csv: subjects.csv_by_place(header, |place| points[place].iter().map(row).collect()) })
}

fn plot(canvas: &Canvas, cell: Area, points: &[(usize, &Point)], axis: &'static str) {
    let first = points[0].1;
    // A slope is in TFLOPS for each FLOP per byte.
    let (peak, slope) = (first.peak_tflops, first.device.memory_gb_per_s / 1000.0);
    let l2_slope = points.iter().filter_map(|(_, it)| Some(it.in_l2?.1 / 1000.0)).reduce(f64::max);
    let ridge = peak / slope;
    let span = |of: fn(&Point) -> [Option<f64>; 2], start: f64| {
        let values = points.iter().flat_map(|(_, point)| of(point)).flatten();
        values.fold((start, start), |(least, most), value| (least.min(value), most.max(value)))
    };
    let (least, most) = span(|it| [Some(it.flops_per_byte), it.in_l2.map(|(per_byte, _)| per_byte)], ridge);
    let x = Axis::logarithmic(axis, least.min(peak / l2_slope.unwrap_or(slope) / 4.0) / 1.4, most * 1.5);
    let ([start, end], (lowest, highest)) = (x.ends(), span(|it| [Some(it.tflops), it.measured_tflops], peak));
    let panel = Panel::new(cell, x, Axis::logarithmic("TFLOPS", (lowest / 1.4).min(start * slope), highest * 1.2));
    panel.draw_axes(canvas);
    let facts = format!("peak {} TFLOPS; DRAM {} GB/s", number(peak), number(1000.0 * slope));
    draw_heading(canvas, cell, &first.device.name, &first.work, &facts);
    if let Some(slope) = l2_slope {
        canvas.line([panel.at(start, start * slope), panel.at(peak / slope, peak), panel.at(ridge, peak)], GREEN, 2);
    }
    canvas.line([panel.at(start, start * slope), panel.at(ridge, peak), panel.at(end, peak)], VERMILION, 2);
    for (_, point) in points {
        let own = panel.at(point.flops_per_byte, point.tflops);
        if let Some((per_byte, _)) = point.in_l2 {
            canvas.line([panel.at(per_byte, point.tflops), own], canvas.theme.faint_ink(), 1);
            canvas.dot(panel.at(per_byte, point.tflops), 4, GREEN);
        }
    }
    draw_numbers(canvas, &panel, points);
    for (per_byte, tflops) in points.iter().filter_map(|(_, it)| Some((it.flops_per_byte, it.measured_tflops?))) {
        // Beside the number, which it would otherwise cover.
        let (x, y) = panel.at(per_byte, tflops);
        canvas.diamond((x + 16.0, y));
    }
}

fn draw_numbers(canvas: &Canvas, panel: &Panel, points: &[(usize, &Point)]) {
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
