//! Lays out the title, legend, plot area and caption of every chart, so that none overlaps another.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{ChartOptions, Theme, theme};

/// The SVG embeds no font, so viewers use the first of these that they have.
const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
/// plotters divides a font size by this.
const FONT_SCALE: f64 = 1.24;
pub(super) const MARGIN: f64 = 24.0;
const TITLE_SIZE: f64 = 18.0;
pub(super) const LABEL_SIZE: f64 = 13.0;
pub(super) const SMALL_SIZE: f64 = 11.0;
const LEGEND_LINE: f64 = 20.0;
const CAPTION_LINE: f64 = 15.0;

#[derive(Clone, Copy)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }
}

#[derive(Clone, Copy)]
pub(super) enum Swatch {
    Fill(RGBColor),
    Line(RGBColor),
    Dot(RGBColor),
    Diamond,
    Number(usize),
}

pub(super) struct Series {
    pub points: Vec<(f64, f64)>,
    pub swatch: Swatch,
}

pub(super) struct Page {
    pub title: String,
    pub legend: Vec<(String, Swatch)>,
    pub caption: String,
    /// What the plot area would like, axes included.
    pub plot_height: f64,
}

impl Page {
    pub fn draw(self, options: &ChartOptions, plot: impl FnOnce(&Canvas, Area)) -> String {
        let width = options.width();
        let inner = f64::from(width) - 2.0 * MARGIN;
        let title = wrap(options.title.as_ref().unwrap_or(&self.title), inner / BOLD_WIDENING, TITLE_SIZE);
        let caption = wrap(&self.caption, inner, SMALL_SIZE);
        let mut cursor = (0.0, 0.0);
        let mut place = |(name, _): &(String, Swatch)| {
            let length = 34.0 + text_width(name, LABEL_SIZE - 1.0);
            let (x, y) =
                if cursor.0 + length - 16.0 > inner && cursor.0 > 0.0 { (0.0, cursor.1 + LEGEND_LINE) } else { cursor };
            cursor = (x + length, y);
            (x, y)
        };
        let places: Vec<_> = self.legend.iter().map(&mut place).collect();
        let legend_top = MARGIN + 24.0 * title.len() as f64 + 14.0;
        let top = legend_top + places.last().map_or(0.0, |(_, y)| y + LEGEND_LINE);
        let below = 12.0 + CAPTION_LINE * caption.len() as f64 + MARGIN / 2.0;
        // A page that is too small for its content grows, so that nothing is drawn over anything else.
        let least = (top + self.plot_height * 0.8 + below) as u32;
        let height = options.height.map_or((top + self.plot_height + below) as u32, |height| height.max(least));
        let area = Area { left: MARGIN, top, right: MARGIN + inner, bottom: f64::from(height) - below };

        let mut svg = String::new();
        let canvas = Canvas {
            surface: SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area(),
            theme: options.theme,
        };
        drawn(canvas.surface.fill(&options.theme.paper()));
        for (line, text) in title.iter().enumerate() {
            canvas.text(text, (MARGIN, MARGIN + 6.0 + 24.0 * line as f64), canvas.label().sized(TITLE_SIZE).bold());
        }
        for ((name, swatch), (x, y)) in self.legend.iter().zip(places) {
            let (x, y) = (MARGIN + x, legend_top + y);
            match *swatch {
                Swatch::Fill(colour) => {
                    canvas.fill(Area { left: x, top: y - 6.0, right: x + 12.0, bottom: y + 6.0 }, colour)
                }
                Swatch::Line(colour) => canvas.line([(x, y), (x + 13.0, y)], colour, 2),
                Swatch::Dot(colour) => canvas.dot((x + 6.0, y), 5, colour),
                Swatch::Diamond => canvas.diamond((x + 6.0, y)),
                Swatch::Number(number) => canvas.numbered_dot((x + 6.0, y), number),
            }
            canvas.text(name, (x + 18.0, y), canvas.label().sized(LABEL_SIZE - 1.0));
        }
        plot(&canvas, area);
        for (line, text) in caption.iter().enumerate() {
            canvas.text(text, (MARGIN, area.bottom + 16.0 + CAPTION_LINE * line as f64), canvas.note());
        }
        drawn(canvas.surface.present());
        drop(canvas);
        let name = options.title.as_ref().unwrap_or(&self.title).replace(char::is_control, " ");
        let names = maud::html! { title { (name) } desc { (self.caption.replace(char::is_control, " ")) } };
        svg.replacen('>', &format!(" role=\"img\">{}", names.into_string()), 1)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pen {
    size: f64,
    colour: RGBColor,
    anchor: HPos,
    is_bold: bool,
}

impl Pen {
    pub fn sized(self, size: f64) -> Self {
        Self { size, ..self }
    }

    pub fn coloured(self, colour: RGBColor) -> Self {
        Self { colour, ..self }
    }

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn centred(self) -> Self {
        Self { anchor: HPos::Center, ..self }
    }

    pub fn flush_right(self) -> Self {
        Self { anchor: HPos::Right, ..self }
    }
}

pub(super) struct Canvas<'a> {
    surface: DrawingArea<SVGBackend<'a>, Shift>,
    pub theme: Theme,
}

impl Canvas<'_> {
    pub fn label(&self) -> Pen {
        Pen { size: LABEL_SIZE, colour: self.theme.ink(), anchor: HPos::Left, is_bold: false }
    }

    pub fn note(&self) -> Pen {
        self.label().sized(SMALL_SIZE).coloured(self.theme.faint_ink())
    }

    /// `at` is on the middle of the line.
    pub fn text(&self, text: &str, at: (f64, f64), pen: Pen) {
        let weight = if pen.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        let style = FontDesc::new(FontFamily::Name(FONT), pen.size * FONT_SCALE, weight)
            .color(&pen.colour)
            .pos(Pos::new(pen.anchor, VPos::Center));
        // One control character would make the SVG invalid.
        drawn(self.surface.draw(&Text::new(text.replace(char::is_control, " "), pixel(at), style)));
    }

    pub fn fill(&self, area: Area, colour: impl Color) {
        drawn(
            self.surface.draw(&Rectangle::new(
                [pixel((area.left, area.top)), pixel((area.right, area.bottom))],
                colour.filled(),
            )),
        );
    }

    pub fn dot(&self, at: (f64, f64), radius: u32, colour: RGBColor) {
        drawn(self.surface.draw(&Circle::new(pixel(at), radius, colour.filled())));
    }

    /// The mark of a measured value.
    pub fn diamond(&self, (x, y): (f64, f64)) {
        for (radius, colour) in [(8.0, self.theme.paper()), (6.0, self.theme.ink())] {
            let corners = [(x - radius, y), (x, y - radius), (x + radius, y), (x, y + radius)];
            drawn(self.surface.draw(&Polygon::new(corners.map(pixel), colour.filled())));
        }
    }

    /// Lines through points, on plotters' own linear axes from 0 to `ends`.
    pub fn lines_on_axes(&self, area: Area, titles: [&str; 2], ends: (f64, f64), series: &[Series]) {
        let part = self.surface.clone().shrink(pixel((area.left, area.top)), pixel((area.width(), area.height())));
        let mut builder = ChartBuilder::on(&part);
        let built = builder.margin_top(6).margin_right(14).x_label_area_size(38).y_label_area_size(54);
        let mut chart =
            built.build_cartesian_2d(0.0..ends.0, 0.0..ends.1).expect("drawing into a string does not fail");
        let (ink, rule) = (self.theme.faint_ink(), self.theme.rule());
        let font = FontDesc::new(FontFamily::Name(FONT), SMALL_SIZE * FONT_SCALE, FontStyle::Normal).color(&ink);
        let label = |value: &f64| crate::words::number(*value);
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(rule).axis_style(rule).label_style(font.clone()).axis_desc_style(font);
        mesh.x_labels((area.width() / 65.0) as usize).y_labels(6).x_label_formatter(&label).y_label_formatter(&label);
        drawn(mesh.x_desc(titles[0]).y_desc(titles[1]).draw());
        for Series { points, swatch } in series {
            let places = points.iter().map(|point| chart.backend_coord(point)).map(|(x, y)| (x.into(), y.into()));
            match *swatch {
                Swatch::Line(colour) => {
                    drawn(chart.draw_series(LineSeries::new(points.clone(), colour.stroke_width(2))).map(drop))
                }
                Swatch::Dot(colour) => places.for_each(|at| self.dot(at, 3, colour)),
                _ => places.for_each(|at| self.diamond(at)),
            }
        }
    }

    pub fn numbered_dot(&self, at: (f64, f64), number: usize) {
        self.dot(at, 9, theme::BLUE);
        self.text(&number.to_string(), at, self.note().sized(10.0).centred().coloured(theme::ink_on(theme::BLUE)));
    }

    /// Reads from bottom to top, centred on `at`.
    pub fn upright_text(&self, text: &str, at: (f64, f64)) {
        let font = FontDesc::new(FontFamily::Name(FONT), SMALL_SIZE * FONT_SCALE, FontStyle::Normal)
            .transform(FontTransform::Rotate270);
        let ink = self.theme.faint_ink();
        drawn(self.surface.draw(&Text::new(
            text,
            pixel(at),
            font.color(&ink).pos(Pos::new(HPos::Center, VPos::Center)),
        )));
    }

    pub fn line(&self, points: impl IntoIterator<Item = (f64, f64)>, colour: impl Color, width: u32) {
        drawn(
            self.surface
                .draw(&PathElement::new(points.into_iter().map(pixel).collect::<Vec<_>>(), colour.stroke_width(width))),
        );
    }
}

fn drawn<E: std::fmt::Debug>(result: Result<(), E>) {
    result.expect("drawing into a string does not fail");
}

fn pixel((x, y): (f64, f64)) -> (i32, i32) {
    (x.round() as i32, y.round() as i32)
}

pub(super) const BOLD_WIDENING: f64 = 1.14;

/// A generous estimate for DejaVu Sans, the widest of the fonts.
pub(super) fn text_width(text: &str, size: f64) -> f64 {
    let ems = |c: char| match c {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | ' ' | '\'' | '|' => 0.33,
        'f' | 'r' | 't' | '(' | ')' | '-' | '/' => 0.42,
        'm' | 'M' | 'W' | '%' | '@' => 0.99,
        'w' | '<' | '>' | '~' | '=' | '+' | '#' => 0.84,
        'A'..='Z' => 0.74,
        _ if c.is_ascii() => 0.63,
        _ => 1.0,
    };
    size * text.chars().map(ems).sum::<f64>()
}

pub(super) fn wrap(text: &str, width: f64, size: f64) -> Vec<String> {
    let average = text_width(text, size) / text.chars().count().max(1) as f64;
    let columns = (1..=(width / average.max(1.0)) as usize).rev();
    let mut attempts = columns.map(|columns| textwrap::wrap(text, columns));
    let lines = attempts.find(|lines| lines.iter().all(|line| text_width(line, size) <= width));
    lines.unwrap_or_default().into_iter().map(String::from).collect()
}
