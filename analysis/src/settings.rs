use std::convert::Infallible;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use warpwave_models::MemoryLevel;

/// What the user knows and the listing does not.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Threads per workgroup.
    pub block_size: Option<u32>,
    /// Dynamic shared memory per workgroup, on top of what the listing declares.
    pub shared_bytes: Option<u32>,
    /// Waves per SIMD to simulate, in place of the occupancy.
    pub waves: Option<u32>,
    pub memory: MemoryLevel,
    pub selection: Selection,
    /// Trip counts that the code does not show.
    pub trips: Vec<(Place, u32)>,
    /// Whether to fill in [`crate::findings::KernelReport::detail`].
    pub detail: bool,
}

/// Which code to treat as the hot region.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Selection {
    #[default]
    Hottest,
    Loop(Place),
    Lines(RangeInclusive<u32>),
}

/// Names a loop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Label(String),
    /// The innermost loop around this line of the file.
    Line(u32),
}

impl FromStr for Place {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.parse().map_or_else(|_| Self::Label(text.trim_end_matches(':').into()), Self::Line))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Label(label) => label.fmt(out),
            Self::Line(line) => line.fmt(out),
        }
    }
}
