//! Chooses the few blocks that stand for a whole grid, and finds how addresses move from block to block.

mod knots;
mod offsets;
mod sample;

pub(super) use offsets::{Offsets, Shift};
pub(crate) use sample::{GridSample, Kind};
