//! Draws the two charts about registers: `occupancy` and `registers`.

use std::collections::BTreeSet;

use warpwave_findings::{KernelReport, Limiter};

use super::canvas::{Area, Canvas, LABEL_SIZE, Page, Swatch};
use super::panel::{Axis, Grid, Panel, draw_heading};
use super::theme::{BLUE, VERMILION};
use super::{Drawing, Subjects};
use crate::words;

/// `plot` draws one kernel and returns the facts for its heading.
fn one_panel_each(subjects: &Subjects, page: Page, plot: fn(&Canvas, Area, &KernelReport) -> String) -> String {
    let grid = Grid::new(subjects.kernels.len(), subjects.options);
    let names = subjects.names(grid.name_width, LABEL_SIZE);
    Page { plot_height: grid.height(), ..page }.draw(subjects.options, |canvas, area| {
        for (index, (kernel, name)) in subjects.kernels.iter().zip(&names).enumerate() {
            let cell = grid.cell(area, index);
            draw_heading(canvas, cell, name, &kernel.target, &plot(canvas, cell, kernel));
        }
    })
}

pub(super) fn occupancy(subjects: &Subjects) -> Drawing {
    let is_bound = subjects.kernels.iter().any(|kernel| kernel.occupancy.is_upper_bound);
    let bound = if is_bound { " \"Up to\": the block size or the shared memory is not known." } else { "" };
    let page = Page {
        title: "Occupancy against registers".into(),
        legend: vec![("waves that fit".into(), Swatch::Line(BLUE)), ("the kernel".into(), Swatch::Dot(VERMILION))],
        caption: subjects.caption(&format!("Worked out by warpwave in whole workgroups, with each kernel's block size and shared memory held fixed.{bound}")),
        plot_height: 0.0,
    };
    let rows = |kernel: &KernelReport| {
        let own = [
            "kernel".into(),
            kernel.resources.allocated_vector_registers.to_string(),
            kernel.occupancy.waves_per_simd.to_string(),
        ];
        staircase(kernel)
            .iter()
            .map(|(registers, waves)| ["step".into(), registers.to_string(), waves.to_string()])
            .chain([own])
            .collect()
    };
    Drawing {
        svg: one_panel_each(subjects, page, plot_staircase),
        csv: subjects.csv(["series", "registers", "waves_per_simd"], rows),
    }
}

fn staircase(kernel: &KernelReport) -> &[(u32, f64)] {
    kernel.detail.as_ref().map_or(&[], |detail| &detail.staircase)
}

fn plot_staircase(canvas: &Canvas, cell: Area, kernel: &KernelReport) -> String {
    let (occupancy, resources) = (&kernel.occupancy, &kernel.resources);
    let most = staircase(kernel).last().map_or(0, |(registers, _)| *registers).next_multiple_of(32);
    let panel = Panel::new(
        cell,
        Axis::linear("Registers per lane", most.into()),
        Axis::linear("Waves per SIMD", occupancy.max_waves_per_simd.into()),
    );
    panel.draw_axes(canvas);
    let mut from = 0.0;
    let tread = |&(to, waves): &(u32, f64)| {
        [panel.at(std::mem::replace(&mut from, to.into()), waves), panel.at(to.into(), waves)]
    };
    canvas.line(staircase(kernel).iter().flat_map(tread), BLUE, 2);
    // Where the launch reserves more than the code uses, that is the kernel's place.
    let own_step = staircase(kernel).iter().find(|(top, _)| *top >= resources.vector_registers);
    let registers = if own_step.is_some_and(|(_, waves)| *waves == occupancy.waves_per_simd) {
        resources.vector_registers
    } else {
        resources.allocated_vector_registers
    };
    canvas.dot(panel.at(registers.min(most).into(), occupancy.waves_per_simd), 5, VERMILION);
    let limit =
        if occupancy.limiter == Limiter::Waves { "full".into() } else { format!("limit: {}", occupancy.limiter) };
    format!(
        "{}{} at {registers}; {limit}",
        if occupancy.is_upper_bound { "up to " } else { "" },
        words::count(occupancy.waves_per_simd, "wave")
    )
}

pub(super) fn live(subjects: &Subjects) -> Drawing {
    let page = Page {
        title: "Live registers along the kernel".into(),
        legend: vec![("live".into(), Swatch::Line(BLUE)), ("allocated".into(), Swatch::Line(VERMILION)), ("hot region".into(), Swatch::Fill(subjects.options.theme.shade()))],
        caption: subjects.caption("Vector and accumulator registers per lane, counted by warpwave. A predicated write keeps the earlier value alive."),
        plot_height: 0.0,
    };
    let rows = |kernel: &KernelReport| {
        let row = |((line, live, is_hot), number): ((u32, u32, bool), u32)| {
            [number.to_string(), line.to_string(), live.to_string(), is_hot.to_string()]
        };
        along(kernel).into_iter().zip(1..).map(row).collect()
    };
    Drawing {
        svg: one_panel_each(subjects, page, plot_live),
        csv: subjects.csv(["instruction", "line", "live_registers", "is_hot"], rows),
    }
}

/// Each instruction's line, live registers, and whether it is in the hot region.
fn along(kernel: &KernelReport) -> Vec<(u32, u32, bool)> {
    let Some(detail) = &kernel.detail else { return Vec::new() };
    let hot: BTreeSet<_> = detail.lines.iter().map(|line| line.line).collect();
    detail.live_registers.iter().map(|&(line, live)| (line, live, hot.contains(&line))).collect()
}

fn plot_live(canvas: &Canvas, cell: Area, kernel: &KernelReport) -> String {
    let (resources, points) = (&kernel.resources, along(kernel));
    let (allocated, peak) = (resources.allocated_vector_registers, resources.peak_live_registers);
    let panel = Panel::new(
        cell,
        Axis::linear("Instruction number", points.len() as f64),
        Axis::linear("Registers", (allocated.max(peak) + 1).next_multiple_of(8).into()),
    );
    let x = |index: usize| panel.at(index as f64, 0.0).0;
    let mut start = 0;
    for stretch in points.chunk_by(|a, b| a.2 == b.2) {
        if stretch[0].2 {
            canvas.fill(
                Area { left: x(start), right: x(start + stretch.len()).max(x(start) + 2.0), ..panel.plot },
                canvas.theme.shade(),
            );
        }
        start += stretch.len();
    }
    panel.draw_axes(canvas);
    // With more instructions than pixels, each stretch shows its highest figure.
    let stride = points.len().div_ceil((panel.plot.width() / 2.0) as usize).max(1);
    let tread = |(index, stretch): (usize, &[(u32, u32, bool)])| {
        let live = stretch.iter().map(|point| point.1).max().unwrap_or(0).into();
        [index * stride, index * stride + stretch.len()].map(|at| panel.at(at as f64, live))
    };
    canvas.line([0, points.len()].map(|at| panel.at(at as f64, allocated.into())), VERMILION, 2);
    canvas.line(points.chunks(stride).enumerate().flat_map(tread), BLUE, 2);
    format!("peak {peak} at line {}; {allocated} allocated", resources.peak_live_line)
}
