//! Turns what the passes, the execution and the simulation find into a kernel's report.

mod advice;
mod annotation;
mod bottleneck;
mod bounds;
mod budget;
mod chains;
mod diagnostics;
mod digest;
mod experiment;
mod guesses;
mod hot_region;
pub(crate) mod launch;
mod ledger;
mod memory;
mod needs;
mod pace;
mod priced_region;
mod report;
mod reuse;
mod timeline;
mod waits;

pub use guesses::add_guesses;
pub use needs::Needs;
pub use report::{analyze, unused_trips};
