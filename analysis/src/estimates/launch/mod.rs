//! Predicts the time of a whole launch. `plan` runs blocks and follows their data, `timing` simulates a unit and adds up
//! the rounds, and `report` says where the time goes.

mod advice;
mod arguments;
mod assumptions;
mod bottleneck;
mod checks;
mod error;
mod fit;
mod gated;
mod loads;
mod phases;
mod plan;
mod programs;
mod rehearsals;
mod report;
mod schedule;
mod stopwatch;
mod timing;
mod unit;

pub use error::LaunchError;
pub use fit::{Timed, fit, fitted_numbers};
pub use gated::timing;
pub use plan::{LaunchSettings, Plan};
