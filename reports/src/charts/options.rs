//! Holds what a user may choose about any chart.

use super::Theme;
use crate::Order;

const DEFAULT_WIDTH: u32 = 960;
/// On a narrower page, names stand above their bars.
const LEAST_WIDE: u32 = 600;

/// Start from `ChartOptions::default()` and set the fields that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChartOptions {
    pub title: Option<String>,
    /// Names for the kernels, in the order of `analyze` or of the launches.
    pub labels: Vec<String>,
    /// The most to draw: the first in the order of `sort` or, with none, the worst.
    pub top: Option<usize>,
    pub sort: Order,
    pub is_reversed: bool,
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

    pub(super) fn is_narrow(&self) -> bool {
        self.width() < LEAST_WIDE
    }

    pub(super) fn is_sorted(&self) -> bool {
        self.sort != Order::File || self.is_reversed
    }
}
