//! Draws the `sizes` chart: time against problem size, with a panel for each kernel on each device.

use warpwave_findings::{Argument, Arguments, LaunchReport, PhaseKind};

use super::canvas::{Area, Canvas, Page, Series, Swatch};
use super::panel::{Grid, HEADING_HEIGHT, draw_heading};
use super::subjects::{csv, groups};
use super::theme::{BLUE, LIGHT_GREY};
use super::{ChartError, ChartOptions, Drawing};
use crate::launch::screen;
use crate::names::Naming;
use crate::{Subject, data};

const MOST_PANELS: usize = 12;
const NAME_LENGTH: usize = 24;

/// The launches of one kernel on one device, the smallest first.
struct Sweep<'a> {
    points: Vec<(f64, &'a Subject, &'a LaunchReport)>,
    axis: String,
}

impl<'a> Sweep<'a> {
    /// The size is `n`, or else the first argument that differs, or else the blocks. `None` where none differs.
    fn new(launches: &[(&'a Subject, &'a LaunchReport)]) -> Option<Self> {
        let along = |axis: String, size: &dyn Fn(&LaunchReport) -> Option<f64>| {
            let points = launches.iter().map(|&(subject, launch)| Some((size(launch)?, subject, launch)));
            let mut points = points.collect::<Option<Vec<_>>>().filter(|all| all.iter().any(|it| it.0 != all[0].0))?;
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            Some(Self { points, axis })
        };
        let argument = |launch: &LaunchReport, place: usize| match launch
            .launch
            .args
            .parse::<Arguments>()
            .ok()?
            .list()
            .get(place)?
        {
            Argument::Integer { value, .. } => Some(*value as f64),
            _ => None,
        };
        let mut places = 0..launches[0].1.launch.args.split(',').count();
        along("Problem size n".into(), &|it| it.launch.size.map(|size| size as f64))
            .or_else(|| places.find_map(|place| along(format!("Argument {}", place + 1), &|it| argument(it, place))))
            .or_else(|| along("Blocks".into(), &|it| Some(it.rounds.blocks as f64)))
    }
}

fn without_tail(launch: &LaunchReport) -> f64 {
    launch.phases.iter().filter(|it| it.kind != PhaseKind::Tail).map(|it| it.microseconds).sum()
}

pub(super) fn draw(all: &[Subject], options: &ChartOptions) -> Result<Drawing, ChartError> {
    let launches = Vec::from_iter(all.iter().filter_map(|it| Some((it, it.launch.as_ref()?))));
    launches.first().ok_or(ChartError::NoLaunch)?;
    let kernels = groups(
        launches.iter().map(|(it, own)| (&it.label, &own.file, own.line, &own.device.id, own.launch.block_size)),
    );
    let sweeps =
        kernels.iter().filter_map(|(_, places)| Sweep::new(&Vec::from_iter(places.iter().map(|&it| launches[it]))));
    let sweeps = Vec::from_iter(sweeps.take(options.top.unwrap_or(MOST_PANELS)));
    sweeps.first().ok_or(ChartError::OneSize)?;
    let (points, grid) = (|| sweeps.iter().flat_map(|it| &it.points), Grid::new(sweeps.len(), options));
    let is_measured = points().any(|(.., launch)| launch.launch.measured_microseconds.is_some());
    let legend =
        [("predicted", Swatch::Line(BLUE)), ("with no tail", Swatch::Line(LIGHT_GREY)), ("measured", Swatch::Diamond)];
    let left_out = Some(kernels.len())
        .filter(|&all| all > sweeps.len())
        .map(|all| format!(" Shown: {} of {all} kernels.", sweeps.len()));
    let page = Page {
        title: "Time against problem size".into(),
        legend: legend
            .into_iter()
            .take(2 + usize::from(is_measured))
            .map(|(name, swatch)| (name.into(), swatch))
            .collect(),
        caption: format!(
            "The time steps up where the blocks need one more round; the last round's idle units are the tail. Static estimates by warpwave. {}{}",
            screen::assumptions(&Vec::from_iter(points().map(|it| it.2))),
            left_out.unwrap_or_default()
        ),
        plot_height: grid.height(),
    };
    let names = Naming::of_loops(&Vec::from_iter(sweeps.iter().map(|it| it.points[0].1))).short(NAME_LENGTH);
    let svg = page.draw(options, |canvas, area| {
        sweeps
            .iter()
            .zip(&names)
            .enumerate()
            .for_each(|(index, (sweep, name))| plot(canvas, grid.cell(area, index), sweep, name));
    });
    let rows = points().map(|&(size, subject, launch)| {
        let figures = [Some(launch.microseconds), Some(launch.rounds.count), launch.launch.measured_microseconds];
        let [time, rounds, measured] = figures.map(data::word);
        (
            subject,
            [
                launch.device.id.clone(),
                size.to_string(),
                time,
                format!("{:.3}", without_tail(launch)),
                rounds,
                measured,
            ],
        )
    });
    let header = ["device", "size", "microseconds", "microseconds_without_tail", "rounds", "measured_microseconds"];
    Ok(Drawing { svg, csv: csv(header, rows) })
}

fn plot(canvas: &Canvas, cell: Area, Sweep { points, axis }: &Sweep, name: &str) {
    let (last_size, subject, last) = points[points.len() - 1];
    let times = points.iter().flat_map(|(.., it)| [Some(it.microseconds), it.launch.measured_microseconds]).flatten();
    let longest = times.fold(0.0, f64::max);
    let (unit, title) = if longest > 2000.0 { (1000.0, "Time, ms") } else { (1.0, "Time, µs") };
    let series = |swatch, time: fn(&LaunchReport) -> Option<f64>| Series {
        points: points.iter().filter_map(|&(size, _, launch)| Some((size, time(launch)? / unit))).collect(),
        swatch,
    };
    let series = [
        series(Swatch::Line(LIGHT_GREY), |it| Some(without_tail(it))),
        series(Swatch::Line(BLUE), |it| Some(it.microseconds)),
        series(Swatch::Dot(BLUE), |it| Some(it.microseconds)),
        series(Swatch::Diamond, |it| it.launch.measured_microseconds),
    ];
    let state = if subject.is_wrong() {
        "wrong code; "
    } else if subject.is_in_doubt() {
        "in doubt; "
    } else {
        ""
    };
    let room = format!("{state}a round holds {} blocks", last.rounds.units * last.rounds.resident_blocks);
    draw_heading(canvas, cell, name, &last.device.name, &room);
    let plot = Area { top: cell.top + HEADING_HEIGHT - 8.0, bottom: cell.bottom - 8.0, ..cell };
    canvas.lines_on_axes(plot, [axis, title], (1.03 * last_size.max(1.0), 1.05 * longest / unit), &series);
}
