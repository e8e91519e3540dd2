//! Draws `tile`: a GEMM's accumulators with their banks, the order in which they are visited, and their conflicts.

use std::collections::BTreeSet;

use warpwave_findings::{Accumulator, KernelReport};

use super::canvas::{Area, Canvas, LABEL_SIZE, MARGIN, Page, SMALL_SIZE, Swatch, text_width};
use super::panel::draw_heading;
use super::theme::{self, VERMILION};
use super::{ChartError, ChartOptions, Drawing, Subjects};
use crate::verdict::gemm;
use crate::{data, words};

const HEADING: f64 = 38.0;
const CELL: (f64, f64) = (112.0, 42.0);
const NARROWEST_CELL: f64 = 44.0;
const GAP: f64 = 20.0;

/// Rows that are too long for the page go on below.
struct Layout {
    columns: u32,
    rows: u32,
    per_line: u32,
    is_turned: bool,
    width: f64,
}

impl Layout {
    fn new(tile: &[Accumulator], room: f64) -> Self {
        let count = |side: fn(&Accumulator) -> u32| tile.iter().map(side).max().unwrap_or(0) + 1;
        let (rows, columns) = (count(|it| it.row), count(|it| it.column));
        let (is_turned, rows, columns) = (rows > columns, rows.min(columns), rows.max(columns));
        let fitting = ((room / NARROWEST_CELL) as u32).max(1);
        let per_line = if columns <= fitting { columns } else { 1 << fitting.ilog2() };
        Self { columns, rows, per_line, is_turned, width: CELL.0.min(room / f64::from(per_line)) }
    }

    fn height(&self) -> f64 {
        HEADING + f64::from(self.columns.div_ceil(self.per_line) * self.rows) * CELL.1 + GAP
    }

    fn cell(&self, panel: Area, own: &Accumulator) -> Area {
        let (row, column) = if self.is_turned { (own.column, own.row) } else { (own.row, own.column) };
        let left = panel.left + f64::from(column % self.per_line) * self.width;
        let top = panel.top + HEADING + f64::from(column / self.per_line * self.rows + row) * CELL.1;
        Area { left, top, right: left + self.width - 3.0, bottom: top + CELL.1 - 3.0 }
    }
}

fn tile_of(kernel: &KernelReport) -> &[Accumulator] {
    kernel.detail.as_ref().map_or(&[], |detail| &detail.tile)
}

pub(super) fn draw(subjects: &Subjects) -> Result<Drawing, ChartError> {
    let room = f64::from(subjects.options.width()) - 2.0 * MARGIN;
    let names = subjects.names(0.7 * room, LABEL_SIZE);
    let panels = subjects.kernels.iter().zip(&names).filter(|(kernel, _)| !tile_of(kernel).is_empty());
    let panels = Vec::from_iter(panels.map(|(kernel, name)| (kernel, name, Layout::new(tile_of(kernel), room))));
    if panels.is_empty() {
        return Err(ChartError::NoGemm);
    }
    let banks =
        BTreeSet::from_iter(subjects.kernels.iter().flat_map(|kernel| tile_of(kernel)).filter_map(|it| it.bank));
    let mut legend =
        Vec::from_iter(banks.into_iter().map(|bank| (format!("bank {bank}"), Swatch::Fill(theme::of_bank(bank)))));
    legend.push(("order of visits".into(), Swatch::Line(subjects.options.theme.faint_ink())));
    legend.push(("bank conflicts in an iteration".into(), Swatch::Dot(VERMILION)));
    let left_out = subjects.kernels.len() - panels.len();
    let remarks = "Each cell is an accumulator, with its place in the order of the first K step. The cells of a row, or of a column, share a factor; a row that is too long is folded.";
    let page = Page {
        title: "Accumulators of the register tile".into(),
        legend,
        caption: subjects.caption(&format!(
            "{remarks}{}",
            if left_out > 0 { format!(" Left out as no GEMM: {left_out}.") } else { String::new() }
        )),
        plot_height: panels.iter().map(|(.., layout)| layout.height()).sum(),
    };
    let options = ChartOptions { height: None, ..subjects.options.clone() };
    let svg = page.draw(&options, |canvas, mut area| {
        for (kernel, name, layout) in &panels {
            let conflicts =
                kernel.hot_region.reuse.bank_conflicts.map(|count| words::count(count as f64, "bank conflict"));
            let facts = words::joined([kernel.hot_region.gemm.as_ref().map(gemm::tile), conflicts]);
            draw_heading(canvas, area, name, &kernel.target, &facts);
            draw_tile(canvas, area, layout, tile_of(kernel));
            area.top += layout.height();
        }
    });
    let row = |it: &Accumulator| {
        [
            it.row.to_string(),
            it.column.to_string(),
            it.register.clone(),
            data::word(it.bank),
            it.visit.to_string(),
            it.conflicts.to_string(),
        ]
    };
    let csv = subjects.csv(["row", "column", "register", "bank", "visit", "conflicts"], |kernel| {
        tile_of(kernel).iter().map(row).collect()
    });
    Ok(Drawing { svg, csv })
}

fn draw_tile(canvas: &Canvas, panel: Area, layout: &Layout, tile: &[Accumulator]) {
    let colour = |own: &Accumulator| own.bank.map_or(canvas.theme.rule(), theme::of_bank);
    let middle = |cell: Area| (cell.left + cell.width() / 2.0, cell.top + cell.height() / 2.0);
    // The path lies under the cells, and shows in the gaps between those that it joins.
    canvas.line(tile.iter().map(|own| middle(layout.cell(panel, own))), canvas.theme.faint_ink(), 2);
    for own in tile {
        let cell = layout.cell(panel, own);
        let cell =
            Area { left: cell.left + 4.0, top: cell.top + 4.0, right: cell.right - 4.0, bottom: cell.bottom - 4.0 };
        let ink = if own.bank.is_some() { theme::ink_on(colour(own)) } else { canvas.theme.ink() };
        let ((x, y), pen) = (middle(cell), canvas.note().centred().coloured(ink));
        canvas.fill(cell, colour(own));
        let size = SMALL_SIZE.min(SMALL_SIZE * cell.width() / text_width(&own.register, SMALL_SIZE));
        canvas.text(&own.register, (x, y - 6.0), pen.sized(size));
        canvas.text(&(own.visit + 1).to_string(), (x, y + 7.0), pen.bold());
        if own.conflicts > 0 {
            let corner = (cell.right - 1.0, cell.top + 1.0);
            canvas.dot(corner, 7, VERMILION);
            canvas.text(&own.conflicts.to_string(), corner, pen.sized(9.0).coloured(theme::ink_on(VERMILION)));
        }
    }
}
