//! Samples the addresses of the hot region's accesses, and works out their conflicts, cache lines and DRAM traffic.

mod samples;
mod sectors;
mod sharing;
pub(super) mod spread;
mod streams;
mod touches;

pub(crate) use spread::Spread;
pub(crate) use streams::Stream;
pub(crate) use touches::{Touch, Touches, reads_more_axes};
