//! IR and a model in, findings out. Nothing here knows a mnemonic, a vendor or a target by name.

mod addresses;
mod advice;
mod annotation;
mod banks;
mod budget;
mod chains;
mod code;
mod dependence;
mod digest;
mod flow;
mod guesses;
mod hazards;
mod hot_region;
mod integer;
mod liveness;
mod memory;
mod mix;
mod occupancy;
mod pricing;
mod registers;
mod report;
mod running_sum;
mod settings;
mod simulation;
mod timing;
mod usage;
pub mod waves;

pub use code::lines as comparable_lines;
pub use guesses::add_guesses;
pub use report::{Needs, analyze, unused_trips};
pub use settings::{Place, Selection, Settings};
