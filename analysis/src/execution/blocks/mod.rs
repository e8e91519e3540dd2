//! Runs single blocks of a launch whose arguments are known, and records what each wave does. A long loop is followed
//! for a few trips, which then stand for those that are skipped.

mod bulk;
mod executor;
mod forecast;
mod loop_run;
mod recorder;
mod shapes;
mod slices;
mod trace;
mod ways;

pub(crate) use executor::Executor;
pub(crate) use shapes::{SectorUse, Shape};
pub(crate) use trace::{BlockTrace, Fault, FirstAccess, Guess, Repeat, Tally, TraceStep, WaveTrace, scatter};
