//! Control flow: blocks, loops, trip counts, and the choice of the hot region.

mod calls;
mod graph;
mod loops;
mod outside;
mod path;
mod region;
mod remainder;
mod trips;
mod values;

pub(crate) use graph::{BlockId, Graph};
pub(crate) use region::{Region, Structure};
