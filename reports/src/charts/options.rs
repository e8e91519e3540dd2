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
    /// The most kernels or launches in one chart.
    pub const MOST: usize = 48;

    /// Reads a width, and perhaps a height, as in `1200x600`.
    pub fn size(text: &str) -> Result<(u32, Option<u32>), String> {
        let pixels = |text: &str, least| text.trim().parse().ok().filter(|pixels| (least..=4000).contains(pixels));
        let size = match text.split_once(['x', 'X']) {
            Some((width, height)) => pixels(width, 340).zip(pixels(height, 200).map(Some)),
            None => pixels(text, 340).map(|width| (width, None)),
        };
        size.ok_or_else(|| {
            "expected a width from 340 to 4000 and perhaps a height from 200 to 4000, such as 1200x600".into()
        })
    }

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
