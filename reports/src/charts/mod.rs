//! Charts, drawn with plotters as SVG.

mod bars;
mod canvas;
mod theme;

use warpwave_analysis::findings::KernelReport;

pub use theme::Theme;

#[derive(Clone, Debug, Default)]
pub struct ChartOptions {
    pub title: Option<String>,
    /// Names for the kernels, in their order.
    pub labels: Vec<String>,
    /// In pixels. The height otherwise follows from the content.
    pub size: Option<(u32, u32)>,
    pub theme: Theme,
}

/// Each kernel's cycle budget as a stacked bar.
pub fn cycles(kernels: &[KernelReport], options: &ChartOptions) -> String {
    bars::cycles(&kernels.iter().collect::<Vec<_>>(), options)
}
