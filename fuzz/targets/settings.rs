//! Fuzzes policies, baselines and model files. A model that is accepted must also be fit to simulate with.

#![no_main]

use warpwave_frontends::InstructionSet;
use warpwave_gate::{Baseline, Policy};
use warpwave_models::Catalog;

const LISTINGS: [&str; 2] = [include_str!("../seeds/sass/cuobjdump"), include_str!("../seeds/amd/assembly")];

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = (Policy::parse("fuzz", text), Baseline::parse("fuzz", text));
    let mut catalog = Catalog::default();
    let Ok(Some(target)) = catalog.add("fuzz", text) else { return };
    let Ok(machine) = catalog.machine(&target, None) else { return };
    let Ok(set) = machine.model.instruction_set.parse::<InstructionSet>() else { return };
    for listing in LISTINGS {
        warpwave_fuzz::analyze_on(listing, |vendor| (vendor == set.vendor()).then_some((set, &machine)));
    }
});
