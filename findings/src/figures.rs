//! Reads the figures that users write on a command line or in a policy.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;
use warpwave_ir::BlockShape;

/// A figure that people write with or without a unit or shape.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number")]
pub(crate) enum Written {
    Number(f64),
    Text(String),
}

impl Written {
    pub fn parse<T: FromStr>(self) -> Result<T, T::Err> {
        match self {
            Self::Number(number) => number.to_string().parse(),
            Self::Text(text) => text.parse(),
        }
    }
}

/// A percentage from 0 to 100, such as `80` or `0.5%`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
pub struct Percent(f64);

impl Percent {
    pub fn fraction(self) -> f64 {
        self.0 / 100.0
    }
}

impl FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim_end_matches('%').trim().parse::<f64>() {
            // A gate at 0.8% would pass almost anything, and 80% is what was meant.
            Ok(value) if 0.0 < value && value < 1.0 && !text.ends_with('%') => Err(format!(
                "this is a percentage: write {} or, if you mean it, {value}%",
                (value * 1000.0).round() / 10.0
            )),
            Ok(value) if (0.0..=100.0).contains(&value) => Ok(Self(value)),
            _ => Err(format!("expected a percentage from 0 to 100, not `{text}`")),
        }
    }
}

impl TryFrom<Written> for Percent {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        written.parse()
    }
}

/// Threads per block, such as `256` or `16x16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
pub struct BlockSize(#[schemars(with = "u32")] BlockShape);

impl BlockSize {
    /// The threads along one to three axes. `None` unless they make 1 to 1024 in all.
    pub fn new(sizes: &[u32]) -> Option<Self> {
        BlockShape::new(sizes).filter(|shape| shape.threads() <= 1024).map(Self)
    }

    #[doc(hidden)]
    pub fn shape(self) -> BlockShape {
        self.0
    }

    pub fn threads(self) -> u32 {
        self.0.threads()
    }
}

impl FromStr for BlockSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        sizes(text)
            .and_then(|sizes| Self::new(&sizes))
            .ok_or_else(|| "expected 1 to 1024 threads, such as 256 or 16x16".into())
    }
}

impl fmt::Display for BlockSize {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write_sizes(self.0.0, out)
    }
}

impl TryFrom<Written> for BlockSize {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        written.parse()
    }
}

/// Blocks per grid, such as `1024` or `32x32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
pub struct Grid(#[schemars(with = "u32")] [u32; 3]);

impl Grid {
    /// The blocks along one to three axes. `None` unless there are 1 to 2^31 - 1 along the first, and at most 65,535
    /// along the others.
    pub fn new(sizes: &[u32]) -> Option<Self> {
        let BlockShape(sizes @ [x, y, z]) = BlockShape::new(sizes)?;
        (x < 1 << 31 && y.max(z) < 1 << 16).then_some(Self(sizes))
    }

    pub fn sizes(self) -> [u32; 3] {
        self.0
    }
}

impl FromStr for Grid {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fault =
            "expected blocks, such as 1024 or 32x32: at least 1, under 2^31 along x and under 65536 along y and z";
        sizes(text).and_then(|sizes| Self::new(&sizes)).ok_or_else(|| fault.into())
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write_sizes(self.0, out)
    }
}

impl TryFrom<Written> for Grid {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        written.parse()
    }
}

fn sizes(text: &str) -> Option<Vec<u32>> {
    text.split(['x', 'X', ',']).map(|size| size.trim().parse().ok()).collect()
}

fn write_sizes(sizes: [u32; 3], out: &mut fmt::Formatter) -> fmt::Result {
    match sizes {
        [x, 1, 1] => write!(out, "{x}"),
        [x, y, 1] => write!(out, "{x}x{y}"),
        [x, y, z] => write!(out, "{x}x{y}x{z}"),
    }
}
