//! Judges finished reports against a policy and a baseline, and compares them with each other.

mod agreement;
mod baseline;
mod comparison;
pub mod diff;
mod job_times;
mod judge;
mod launch_times;
mod launches;
mod opcodes;
mod pattern;
mod policy;
mod reasons;
mod renames;
mod review;
mod rules;
mod scope;
mod setup;
mod soundness;
mod unpriced;
mod variants;
mod verdict;
mod waivers;
mod wording;

pub use baseline::{Baseline, Update};
pub use launches::{Launches, ListedLaunch};
pub use pattern::{Pattern, Spellings};
pub use policy::{Launch, Policy};
pub use scope::Entries;
pub use setup::{Gate, Inputs, Limits};
pub use verdict::*;
pub use wording::first_few;
use wording::{percents_apart, quoted, word};
