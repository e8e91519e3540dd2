//! Fuzzes launches files, with the grids and arguments in them. A launch that is accepted is then timed.

#![no_main]

use std::sync::LazyLock;

use warpwave_analysis::{LaunchSettings, Plan, Settings};
use warpwave_frontends::{Listing, Surroundings};
use warpwave_gate::Launches;
use warpwave_ir::Kernel;
use warpwave_models::{Catalog, Machine};

const LISTINGS: [(&str, &str); 2] = [
    ("sm_86", include_str!("../../tests/corpus/launches/sm_86.sass")),
    ("gfx942", include_str!("../../tests/corpus/launches/gfx942.s")),
];

static KERNELS: LazyLock<Vec<(Kernel, Machine)>> = LazyLock::new(|| {
    let surroundings = Surroundings { symbols: &[], target: None, include: &|_| Err(String::new()) };
    let kernels = |(target, text)| {
        let machine = Catalog::default().machine(target, None).expect("a built-in target");
        let set = machine.model.instruction_set.parse().expect("a built-in instruction set");
        let listing = Listing::read(text, &surroundings).expect("a listing of the tests");
        Vec::from_iter(listing.sections().iter().map(|section| (listing.decode(section, set), machine.clone())))
    };
    LISTINGS.into_iter().flat_map(kernels).collect()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(Launches { launches, .. }) = Launches::parse("fuzz", text) else { return };
    let (listed, (kernel, machine)) = (&launches[0], &KERNELS[text.len() % KERNELS.len()]);
    let (Ok(grid), Ok(args)) = (listed.grid.at(listed.n), listed.args.at(listed.n)) else { return };
    let (mut settings, mut launch) = (Settings::default(), LaunchSettings::new(grid, args));
    (settings.block_size, settings.shared_bytes) = (listed.block_size, listed.shared_bytes);
    (launch.clock_mhz, launch.cache) = (listed.clock_mhz, listed.cache.unwrap_or_default());
    if let Ok(plan) = Plan::new(kernel, machine, &settings, &launch) {
        assert!(plan.report("fuzz", machine, false).microseconds.is_finite());
    }
});
