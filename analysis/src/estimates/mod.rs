//! Turns what the passes, the execution and the simulation find into a kernel's report.

mod advice;
mod annotation;
mod arrays;
mod blame;
mod bottleneck;
mod bounds;
mod budget;
mod chains;
mod diagnostics;
mod digest;
mod experiment;
mod guesses;
mod hot_region;
mod job;
mod knobs;
pub(crate) mod launch;
mod ledger;
mod memory;
mod needs;
mod pace;
mod priced_region;
mod race_check;
mod report;
mod reuse;
mod roles;
mod timeline;
mod tricks;
mod waits;

pub use guesses::add_guesses;
pub use needs::Needs;
pub use report::unused_trips;
pub(crate) use {
    advice::{LEAST_SPEEDUP, advise},
    experiment::Precision,
    priced_region::{Context, PricedRegion},
    report::{analyze, doubt_about_prices},
    tricks::tricks,
};
