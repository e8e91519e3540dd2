//! Simulates one compute unit, issue by issue: its SIMDs, and the pipes, barriers and engines that they share.

mod barriers;
mod compute_unit;
mod engines;
mod events;
mod hierarchy;
mod placement;
mod pricing;
mod program;
mod register_file;
mod residents;
mod scripted;
mod simd;
#[cfg(test)]
mod twin;
mod wave;

pub(crate) use compute_unit::ComputeUnit;
pub(crate) use events::{Issue, Listener, Stall, Time};
pub(crate) use hierarchy::Supply;
pub(crate) use pricing::Pricer;
pub(crate) use program::{Job, Program, Step, Transfer};
pub(crate) use residents::Residents;
