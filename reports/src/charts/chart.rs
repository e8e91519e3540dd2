//! Lists the kinds of chart, and hands each to the module that draws it.

use std::str::FromStr;

use warpwave_findings::KernelReport;

use super::{ChartError, ChartOptions, Drawing, Subjects, bars, registers, roofline, tile, timeline};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Chart {
    Cycles,
    Mix,
    Occupancy,
    Registers,
    Timeline,
    Roofline,
    Tile,
}

impl Chart {
    const ALL: [(&str, Self); 7] = [
        ("cycles", Self::Cycles),
        ("mix", Self::Mix),
        ("occupancy", Self::Occupancy),
        ("registers", Self::Registers),
        ("timeline", Self::Timeline),
        ("roofline", Self::Roofline),
        ("tile", Self::Tile),
    ];

    pub fn names() -> [&'static str; 7] {
        Self::ALL.map(|(name, _)| name)
    }

    /// The reports need their detail. Fails, with the reason, where there is nothing to draw.
    pub fn draw(self, kernels: &[KernelReport], options: &ChartOptions) -> Result<Drawing, ChartError> {
        let subjects =
            Subjects::choose(kernels, options, if matches!(self, Self::Timeline | Self::Tile) { 3 } else { 12 });
        Ok(match self {
            Self::Cycles => bars::cycles(&subjects),
            Self::Mix => bars::mix(&subjects),
            Self::Occupancy => registers::occupancy(&subjects),
            Self::Registers => registers::live(&subjects),
            Self::Timeline => timeline::draw(&subjects),
            Self::Roofline => roofline::draw(&subjects)?,
            Self::Tile => tile::draw(&subjects)?,
        })
    }
}

impl FromStr for Chart {
    type Err = ChartError;

    fn from_str(name: &str) -> Result<Self, ChartError> {
        Self::ALL
            .into_iter()
            .find(|(own, _)| *own == name)
            .map(|(_, chart)| chart)
            .ok_or_else(|| ChartError::UnknownChart { name: name.into() })
    }
}
