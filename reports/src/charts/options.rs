//! Holds what a user may choose about any chart.

use super::Theme;

const DEFAULT_WIDTH: u32 = 960;

/// Start from `ChartOptions::default()` and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChartOptions {
    pub title: Option<String>,
    /// Names for the kernels, in their order.
    pub labels: Vec<String>,
    /// The most kernels to draw.
    pub top: Option<usize>,
    /// In pixels.
    pub width: Option<u32>,
    /// Follows from the content if not given.
    pub height: Option<u32>,
    pub theme: Theme,
}

impl ChartOptions {
    pub(super) fn width(&self) -> u32 {
        self.width.unwrap_or(DEFAULT_WIDTH)
    }
}
