//! Lays out small charts with two axes in a grid.

use super::ChartOptions;
use super::canvas::{Area, BOLD_WIDENING, Canvas, LABEL_SIZE, MARGIN, SMALL_SIZE, text_width, wrap};

const LEAST_WIDTH: f64 = 280.0;
const GAP: f64 = 20.0;
pub(super) const HEADING_HEIGHT: f64 = 42.0;
pub(super) const AXIS_HEIGHT: f64 = 44.0;
const AXIS_WIDTH: f64 = 50.0;

pub(super) struct Grid {
    columns: usize,
    rows: usize,
    /// For a panel's name.
    pub name_width: f64,
}

impl Grid {
    pub fn new(panels: usize, options: &ChartOptions) -> Self {
        let width = f64::from(options.width()) - 2.0 * MARGIN + GAP;
        let rows = panels.div_ceil(((width / (LEAST_WIDTH + GAP)) as usize).max(1)).max(1);
        let columns = panels.div_ceil(rows).max(1);
        Self { columns, rows, name_width: (width / columns as f64 - GAP) / BOLD_WIDENING - 70.0 }
    }

    /// With so much for each row.
    pub fn height_of(&self, row: f64) -> f64 {
        self.rows as f64 * row
    }

    pub fn height(&self) -> f64 {
        self.rows as f64 * if self.rows == 1 { 340.0 } else { 250.0 }
    }

    pub fn cell(&self, area: Area, index: usize) -> Area {
        let (width, height) = ((area.width() + GAP) / self.columns as f64, area.height() / self.rows as f64);
        let (left, top) =
            (area.left + width * (index % self.columns) as f64, area.top + height * (index / self.columns) as f64);
        Area { left, top, right: left + width - GAP, bottom: top + height }
    }
}

pub(super) struct Axis {
    title: &'static str,
    range: (f64, f64),
    is_logarithmic: bool,
}

impl Axis {
    pub fn linear(title: &'static str, end: f64) -> Self {
        Self { title, range: (0.0, end.max(1.0)), is_logarithmic: false }
    }

    /// Widened to powers of ten.
    pub fn logarithmic(title: &'static str, least: f64, most: f64) -> Self {
        Self { title, range: (least.log10().floor(), most.log10().ceil()), is_logarithmic: true }
    }

    pub fn ends(&self) -> [f64; 2] {
        [self.range.0, self.range.1].map(|end| if self.is_logarithmic { 10f64.powf(end) } else { end })
    }

    /// From 0 at the start to 1 at the end.
    pub fn share(&self, value: f64) -> f64 {
        (if self.is_logarithmic { value.log10() } else { value } - self.range.0) / (self.range.1 - self.range.0)
    }

    /// Round whole values with their labels, at least `spacing` of the axis apart.
    fn ticks(&self, spacing: f64) -> Vec<(f64, String)> {
        let (start, end) = self.range;
        // Counts of registers and waves read best in powers of two.
        let is_binary = (end as u64).is_multiple_of(4) && end <= 512.0 && !self.is_logarithmic;
        let decimal = (0..15).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        let mut steps = decimal
            .zip((0..).map(|power| 2f64.powi(power)))
            .map(|(decimal, binary)| if is_binary { binary } else { decimal });
        let step = steps.find(|step| step / (end - start) >= spacing).unwrap_or(end - start);
        let tick = |at: f64| match self.is_logarithmic {
            true => (self.share(10f64.powf(at)), format!("{:.*}", (-at).max(0.0) as usize, 10f64.powf(at))),
            false => (self.share(at), format!("{at:.0}")),
        };
        (0..).map(|index| start + step * f64::from(index)).take_while(|&at| at <= end).map(tick).collect()
    }

    /// Draws the axis under an area, with grid lines through it.
    pub fn draw_below(&self, canvas: &Canvas, plot: Area) {
        let widest = text_width(&format!("{:.0}", self.ends()[1]), SMALL_SIZE);
        for (share, label) in self.ticks((widest + 28.0) / plot.width()) {
            let x = plot.left + share * plot.width();
            canvas.line([(x, plot.top), (x, plot.bottom + 3.0)], canvas.theme.rule(), 1);
            canvas.text(&label, (x, plot.bottom + 12.0), canvas.note().centred());
        }
        canvas.text(self.title, (plot.left + plot.width() / 2.0, plot.bottom + 28.0), canvas.note().centred());
    }
}

pub(super) struct Panel {
    pub plot: Area,
    pub x: Axis,
    pub y: Axis,
}

impl Panel {
    pub fn new(cell: Area, x: Axis, y: Axis) -> Self {
        let plot = Area {
            left: cell.left + AXIS_WIDTH,
            top: cell.top + HEADING_HEIGHT,
            right: cell.right - 10.0,
            bottom: cell.bottom - AXIS_HEIGHT,
        };
        Self { plot, x, y }
    }

    pub fn at(&self, x: f64, y: f64) -> (f64, f64) {
        (self.plot.left + self.x.share(x) * self.plot.width(), self.plot.bottom - self.y.share(y) * self.plot.height())
    }

    pub fn draw_axes(&self, canvas: &Canvas) {
        let plot = self.plot;
        self.x.draw_below(canvas, plot);
        for (share, label) in self.y.ticks(24.0 / plot.height()) {
            let y = plot.bottom - share * plot.height();
            canvas.line([(plot.left - 3.0, y), (plot.right, y)], canvas.theme.rule(), 1);
            canvas.text(&label, (plot.left - 6.0, y), canvas.note().flush_right());
        }
        canvas.upright_text(self.y.title, (plot.left - AXIS_WIDTH + 5.0, plot.top + plot.height() / 2.0));
    }
}

/// A name, a tag after it, and a line of facts, at the top of a cell.
pub(super) fn draw_heading(canvas: &Canvas, cell: Area, name: &str, tag: &str, facts: &str) {
    let heading = format!("{name}, {tag}");
    let size = LABEL_SIZE * (cell.width() / (BOLD_WIDENING * text_width(&heading, LABEL_SIZE))).min(1.0);
    canvas.text(&heading, (cell.left, cell.top + 8.0), canvas.label().sized(size).bold());
    let lines = wrap(facts, cell.width(), SMALL_SIZE);
    canvas.text(
        &(lines.first().cloned().unwrap_or_default() + if lines.len() > 1 { "…" } else { "" }),
        (cell.left, cell.top + 24.0),
        canvas.note(),
    );
}
