//! Draws the `traffic` chart: the bytes that each launch asks of each level of memory.

use warpwave_findings::{LaunchReport, Level};

use super::canvas::{Area, Canvas, LABEL_SIZE, Page, Swatch};
use super::panel::{Grid, HEADING_HEIGHT, draw_heading};
use super::theme::{BLUE, VERMILION};
use super::{Drawing, Subjects};
use crate::data;
use crate::launch::screen;
use crate::words::{self, bytes, time, whole_percent};

const ROW_HEIGHT: f64 = 34.0;
const BAR_HEIGHT: f64 = 11.0;
const GAP: f64 = 12.0;
/// The share of its sustained bandwidth from which a level is drawn as busy.
const BUSY: f64 = 0.75;

pub(super) fn draw(subjects: &Subjects) -> Drawing {
    let (launches, grid) = (&subjects.launches, Grid::new(subjects.launches.len(), subjects.options));
    let levels = launches.iter().map(|it| it.levels.len()).max().unwrap_or(0);
    let page = Page {
        title: "Traffic through the levels of memory".into(),
        legend: vec![
            ("bytes asked of a level".into(), Swatch::Fill(BLUE)),
            ("busy for 75% or more".into(), Swatch::Fill(VERMILION)),
        ],
        caption: subjects.caption_for_estimates(
            "Bytes are in whole sectors, and each panel has a scale of its own. Hits are those of loads.",
        ),
        plot_height: grid.height_of(HEADING_HEIGHT + ROW_HEIGHT * levels as f64 + GAP),
    };
    let names = subjects.names(grid.name_width, LABEL_SIZE);
    let svg = page.draw(subjects.options, |canvas, area| {
        launches
            .iter()
            .zip(&names)
            .enumerate()
            .for_each(|(index, (launch, name))| plot(canvas, grid.cell(area, index), launch, name));
    });
    let csv = subjects.csv_by_place(["device", "level", "bytes", "hit_rate", "load"], |place| {
        let device = || launches[place].device.id.clone();
        let levels = launches[place].levels.iter();
        levels
            .map(|it| {
                [device(), data::word(it.level), it.bytes.to_string(), data::word(it.hit_rate), data::word(it.load)]
            })
            .collect()
    });
    Drawing { svg, csv }
}

fn plot(canvas: &Canvas, cell: Area, launch: &LaunchReport, name: &str) {
    let facts = format!("~{}, bound by {}", time(launch.microseconds), screen::bottleneck(launch));
    draw_heading(canvas, cell, name, &launch.device.name, &facts);
    let most = launch.levels.iter().map(|it| it.bytes).fold(1.0, f64::max);
    let pitch = ROW_HEIGHT.min((cell.height() - HEADING_HEIGHT) / launch.levels.len() as f64);
    for (row, level) in launch.levels.iter().enumerate() {
        let top = cell.top + HEADING_HEIGHT + pitch * row as f64;
        let track = Area { top: top + 13.0, bottom: top + 13.0 + BAR_HEIGHT, ..cell };
        let colour = if level.load >= Some(BUSY) { VERMILION } else { BLUE };
        canvas.fill(track, canvas.theme.rule());
        canvas.fill(Area { right: cell.left + (cell.width() * level.bytes / most).max(1.0), ..track }, colour);
        let name = if level.level == Level::LastLevel { "LLC" } else { words::level(level.level) };
        canvas.text(
            &format!("{name}  ~{}", bytes(level.bytes)),
            (cell.left, top + 4.0),
            canvas.label().sized(LABEL_SIZE - 1.0),
        );
        let hits = level.hit_rate.map(|rate| format!("{} hit", whole_percent(rate)));
        let load = level.load.map(|load| format!("{} busy", whole_percent(load)));
        canvas.text(&words::joined([hits, load]), (cell.right, top + 4.0), canvas.note().flush_right());
    }
}
