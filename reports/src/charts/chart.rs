//! Lists the kinds of chart, and hands each to the module that draws it.

use std::str::FromStr;

use super::{
    ChartError, ChartOptions, Drawing, Subjects, bars, registers, roofline, sizes, speedup, tile, timeline, traffic,
};
use crate::Subject;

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
    /// This and the next two need launches.
    Speedup,
    Sizes,
    Traffic,
}

impl Chart {
    pub(super) const ALL: [(&str, Self); 10] = [
        ("cycles", Self::Cycles),
        ("mix", Self::Mix),
        ("occupancy", Self::Occupancy),
        ("registers", Self::Registers),
        ("timeline", Self::Timeline),
        ("roofline", Self::Roofline),
        ("tile", Self::Tile),
        ("speedup", Self::Speedup),
        ("sizes", Self::Sizes),
        ("traffic", Self::Traffic),
    ];

    pub fn names() -> [&'static str; 10] {
        Self::ALL.map(|(name, _)| name)
    }

    pub(crate) fn name(self) -> &'static str {
        Self::ALL.into_iter().find(|(_, chart)| *chart == self).map_or("", |(name, _)| name)
    }

    /// Fails, with the reason, where there is nothing to draw.
    #[doc(hidden)]
    pub fn draw(self, all: &[Subject], options: &ChartOptions) -> Result<Drawing, ChartError> {
        let subjects =
            Subjects::of_loops(all, options, if matches!(self, Self::Timeline | Self::Tile) { 3 } else { 12 });
        let launches = Subjects::of_launches(all, options);
        Ok(match self {
            Self::Cycles => bars::cycles(&subjects),
            Self::Mix => bars::mix(&subjects),
            Self::Occupancy => registers::occupancy(&subjects),
            Self::Registers => registers::live(&subjects),
            Self::Timeline => timeline::draw(&subjects),
            Self::Roofline => {
                launches.map_or_else(|_| roofline::of_loops(&subjects), |it| roofline::of_launches(&it))?
            }
            Self::Speedup => speedup::draw(&launches?),
            Self::Sizes => sizes::draw(all, options)?,
            Self::Traffic => traffic::draw(&launches?),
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
