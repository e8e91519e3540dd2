//! IR and a model in, findings out. Nothing here knows a mnemonic, a vendor or a target by name.

mod annotation;
mod banks;
mod chains;
mod dependence;
pub mod findings;
mod flow;
mod liveness;
mod mix;
mod occupancy;
mod pricing;
mod registers;
mod report;
mod settings;
mod simulation;
mod timing;

pub use report::analyze;
pub use settings::{Place, Selection, Settings};
