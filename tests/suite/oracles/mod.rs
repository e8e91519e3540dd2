//! Comparisons with the vendors' tools, which `.ci/run` installs. They print the figures that the docs quote:
//! `cargo test oracles -- --ignored --nocapture`.

mod amd;
mod nvidia;

use std::process::Command;

use warpwave_frontends::{Listing, Surroundings};
use warpwave_ir::Kernel;
use warpwave_models::Catalog;

use crate::support::Scratch;

/// Runs a tool in the folder, and returns what it prints. Arguments are split at spaces.
fn tool(folder: &Scratch, command: &str) -> String {
    let mut words = command.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder.path("")).output();
    let output = output.unwrap_or_else(|error| panic!("{command}: {error}; `source .ci/tools` installs the tools"));
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn decode(text: &str, target: &str) -> Vec<Kernel> {
    let set = Catalog::default().machine(target, None).unwrap().model.instruction_set.parse().unwrap();
    let listing = Listing::read(text, &Surroundings { symbols: &[], include: &|_| Err(String::new()) }).unwrap();
    listing.sections().iter().map(|section| listing.decode(section, set)).collect()
}

fn targets(prefix: &str) -> Vec<String> {
    Catalog::default().targets().into_iter().filter(|target| target.starts_with(prefix)).collect()
}
