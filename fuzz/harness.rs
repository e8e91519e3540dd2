//! Takes a text through the readers and every analysis. A panic, an overflow or a slow input is a finding.

use std::sync::LazyLock;

use warpwave_analysis::{LaunchSettings, Needs, Plan, Settings};
use warpwave_frontends::{InstructionSet, Listing, Surroundings, Vendor};
use warpwave_models::{Catalog, Machine};

static MACHINES: LazyLock<Vec<(InstructionSet, Machine)>> = LazyLock::new(|| {
    let machine = |set: InstructionSet| Catalog::default().machine(&Catalog::likeliest_target(&set.name())?, None).ok();
    InstructionSet::ALL.into_iter().map(|set| (set, machine(set).expect("each set has a model"))).collect()
});

/// Reads the kernels of one vendor, or of both. The text's length picks the chip.
pub fn read_and_analyze(text: &str, vendor: Option<Vendor>) {
    analyze_on(text, |own| {
        let fitting: Vec<_> = MACHINES.iter().filter(|(set, _)| set.vendor() == own).collect();
        let (set, machine) = fitting[text.len() % fitting.len()];
        vendor.is_none_or(|wanted| wanted == own).then_some((*set, machine))
    });
}

pub fn analyze_on<'m>(text: &str, chip_for: impl Fn(Vendor) -> Option<(InstructionSet, &'m Machine)>) {
    let include = |name: &str| Ok(format!(".set included, {}\n", name.len()));
    let Ok(listing) = Listing::read(text, &Surroundings { symbols: &[], target: None, include: &include }) else {
        return;
    };
    for section in listing.sections().iter().take(4) {
        listing.guess_instruction_set(section.vendor);
        let Some((set, machine)) = chip_for(section.vendor) else { continue };
        let kernel = listing.decode(section, set);
        // Macros can make a kernel so long that the fuzzer would do little else.
        if kernel.code.len() > 2000 {
            continue;
        }
        let mut settings = Settings::default();
        (settings.detail, settings.waves) = (true, Some(2));
        let needs = Needs {
            for_gate: true,
            for_baseline: true,
            for_diff: true,
            advice: &|_| text.len().is_multiple_of(8),
            ..Needs::NONE
        };
        if let Some(report) = warpwave_analysis::analyze(&kernel, "fuzz", machine, &settings, needs) {
            assert!(report.hot_region.cycles.is_finite());
            assert!(report.diagnostics.iter().all(|it| !it.message.contains(char::is_control)));
        }
        let mut edited = kernel.clone();
        edited.code.iter_mut().take(1).for_each(|first| first.text.push(' '));
        _ = warpwave_analysis::difference([&kernel, &edited].map(|it| (it, &machine.model, &it.diagnostics[..])));
        let launch = LaunchSettings::new("3x2".parse().expect("a grid"), "ptr,ptr,ptr,64".parse().expect("arguments"));
        settings.block_size = "64".parse().ok();
        if let Ok(plan) = Plan::new(&kernel, machine, &settings, &launch) {
            assert!(plan.report("fuzz", machine, true).microseconds.is_finite());
        }
    }
}
