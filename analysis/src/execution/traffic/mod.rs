//! Follows a launch's accesses through the caches: one block's through L1, and those of many through L2 and beyond.

mod cache;
mod first_level;
mod journey;
mod outer_levels;
mod script;

pub(crate) use journey::{Journey, Neighbourhood, journeys};
