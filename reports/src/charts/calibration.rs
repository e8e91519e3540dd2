//! Draws predicted against measured times, with a panel for each device.

use warpwave_findings::{Calibration, DeviceFit, FittedLaunch};

use super::ChartOptions;
use super::canvas::{Area, Canvas, Page, Swatch};
use super::panel::{Axis, Grid, Panel, draw_heading};
use super::theme::{BLUE, VERMILION};
use crate::words::percent;

/// Predicted against measured times, as SVG.
pub fn calibration(calibration: &Calibration, options: &ChartOptions) -> String {
    let grid = Grid::new(calibration.devices.len(), options);
    let page = Page {
        title: "Predicted against measured times".into(),
        legend: vec![("a launch".into(), Swatch::Dot(BLUE)), ("no error".into(), Swatch::Line(VERMILION))],
        caption: "Each launch is predicted by a fit that left it out, unless its panel says that it was fitted.".into(),
        plot_height: grid.height(),
    };
    page.draw(options, |canvas, area| {
        calibration.devices.iter().enumerate().for_each(|(index, device)| plot(canvas, grid.cell(area, index), device));
    })
}

fn plot(canvas: &Canvas, cell: Area, device: &DeviceFit) {
    let is_long = device.launches.iter().any(|it| it.measured > 1000.0);
    let (unit, [across, up]) =
        if is_long { (1000.0, ["measured ms", "predicted ms"]) } else { (1.0, ["measured µs", "predicted µs"]) };
    let point = |it: &FittedLaunch| [it.measured / unit, it.held_out.unwrap_or(it.fitted) / unit];
    let points = Vec::from_iter(device.launches.iter().map(point));
    let times = points.as_flattened().iter();
    let (least, most) = times.fold((f64::MAX, 0.0f64), |(least, most), &time| (least.min(time), most.max(time)));
    let axis = |title| Axis::logarithmic(title, least.max(1e-6) / 1.01, most * 1.01);
    let panel = Panel::new(cell, axis(across), axis(up));
    panel.draw_axes(canvas);
    let facts = match device.held_out_error {
        Some(error) => format!("mean error {}, held out", percent(error)),
        None => format!("mean error {}, fitted", percent(device.fitted_error)),
    };
    draw_heading(canvas, cell, &device.name, &format!("{} timed", points.len()), &facts);
    canvas.line(panel.x.ends().map(|end| panel.at(end, end)), VERMILION, 1);
    points.iter().for_each(|&[measured, predicted]| canvas.dot(panel.at(measured, predicted), 3, BLUE));
}
