//! Takes a kernel's IR and a model, and gives findings. Nothing here knows a mnemonic, a vendor or a target by name.
//!
//! Each of `passes`, `execution`, `simulation`, `estimates` and `tuning` uses only those before it.

mod estimates;
mod execution;
mod index;
mod passes;
mod random;
mod settings;
mod simulation;
mod tuning;
pub mod waves;

pub use estimates::launch::{LaunchError, LaunchSettings, Plan, Timed, fit, fitted_numbers, timing};
pub use estimates::{Needs, add_guesses, unused_trips};
pub use execution::{Executed, Launch, run_block};
pub use passes::code::lines as comparable_lines;
pub use settings::{Place, Selection, Settings};
pub use tuning::{Edited, analyze, difference, tune};
