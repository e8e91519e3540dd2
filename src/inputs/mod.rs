//! Finds the listings and binaries that paths name, and analyses them all.

mod batch;
mod duplicates;
mod paths;
mod progress;
pub mod triton;

pub use batch::{Batch, Reader};
pub use paths::{Input, Omissions, listings, matching};
