//! Finds what can be read off a kernel's code without running it.

pub(crate) mod banks;
pub(crate) mod code;
pub(crate) mod counter;
pub(crate) mod dependence;
mod flow;
pub(crate) mod gemm;
mod graph;
pub(crate) mod hazards;
pub(crate) mod liveness;
mod loops;
pub(crate) mod mix;
pub(crate) mod occupancy;
mod region;
mod remainder;
mod retries;
pub(crate) mod usage;

pub(crate) use flow::ControlFlow;
pub(crate) use graph::{BlockId, Graph};
pub(crate) use loops::{Forest, MOST_LEVELS};
pub(crate) use region::{Region, line_range};
pub(crate) use usage::Reach;
