//! Shows the time of whole launches, for `predict` and for `annotate` with a launch.

mod data;
pub(crate) mod lines;
pub(crate) mod screen;
mod table;

pub(crate) use data::Predictions;
pub use data::{csv, json, lines_csv};
pub use lines::annotate;
use warpwave_findings::LaunchReport;

use crate::grid::Markup;

pub fn render(launches: &[LaunchReport], markup: Markup) -> String {
    match launches {
        [launch] => screen::render(launch, markup),
        _ => table::render(launches, markup),
    }
}
