//! Draws the charts: plotters makes the SVG, and resvg a PNG of that.

mod bars;
mod calibration;
mod canvas;
mod chart;
mod error;
mod options;
mod panel;
mod raster;
mod registers;
mod roofline;
mod sizes;
mod speedup;
mod subjects;
mod theme;
mod tile;
mod timeline;
mod traffic;

pub use calibration::calibration;
pub use chart::Chart;
pub use error::ChartError;
pub use options::ChartOptions;
pub use raster::png;
pub use subjects::Drawing;
use subjects::Subjects;
pub(crate) use subjects::worst;
pub use theme::Theme;
pub(crate) use theme::darkening_css;
