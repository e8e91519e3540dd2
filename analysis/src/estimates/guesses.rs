//! Estimates a kernel again for each plausible value of the facts that its listing and the settings leave open.

use std::collections::BTreeMap;

use warpwave_ir::{Code, Flow, Kernel};
use warpwave_models::{Machine, Residency};

use warpwave_findings::evidence::{Fact, Guess, Speed, Value};
use warpwave_findings::{BlockSize, BlockSizeSource, KernelReport};

use super::priced_region::{Context, PricedRegion};
use super::roles;
use crate::execution::{RegionFinder, resolved};
use crate::passes::occupancy::Footprint;
use crate::passes::usage::{Usage, static_shared_bytes};
use crate::settings::{Settings, model_hash};

const BLOCK_SIZES: [u32; 5] = [64, 128, 256, 512, 1024];
/// For code that uses a second thread index.
const BLOCK_WIDTHS: [u32; 2] = [32, 16];

/// Gives a gate's report its guesses. `kernels` is the code for each plausible wave size, and `machines` are the
/// plausible devices; the first of each is the report's.
pub fn add_guesses(report: &mut KernelReport, kernels: &[&Kernel], machines: &[&Machine], settings: &Settings) {
    let mut guesses = Vec::new();
    for &kernel in kernels {
        let followed = resolved(kernel);
        let kernel = followed.as_ref().unwrap_or(kernel);
        let finder = RegionFinder::new(kernel, settings);
        let usage = Usage::of(kernel, finder.shared_reach(&machines[0].model.residency));
        let launches = launches(report, kernel, &machines[0].model.residency, settings);
        if kernels.len() * machines.len() * launches.len() == 1 {
            return;
        }
        let mut outcomes = Vec::new();
        for &machine in machines {
            guesses.extend(estimate(kernel, &finder, &usage, machine, &launches, &mut outcomes));
        }
    }
    report.evidence.digest.iter_mut().for_each(|digest| digest.guesses = std::mem::take(&mut guesses));
}

type Variant = (Settings, BTreeMap<Fact, Value>);

fn launches(report: &KernelReport, kernel: &Kernel, limits: &Residency, settings: &Settings) -> Vec<Variant> {
    let mut launches = vec![(settings.clone(), BTreeMap::new())];
    let sizes = block_sizes(report, settings).into_iter().map(|size| (size.to_string(), size));
    vary(&mut launches, Fact::BlockSize, sizes.collect(), |settings, size| settings.block_size = Some(size));
    if report.resources.shared_bytes.is_none() {
        let fixed = static_shared_bytes(kernel, limits).unwrap_or(0);
        let ends = [report.occupancy.shared_bytes_counted.max(1), limits.max_group_shared_bytes];
        let dynamic = least_and_most(ends.map(|bytes| bytes.saturating_sub(fixed)));
        vary(&mut launches, Fact::SharedBytes, dynamic, |settings, bytes| settings.shared_bytes = Some(bytes));
    }
    if !report.resources.vector_registers_declared {
        let (named, most) = (report.resources.vector_registers, limits.max_registers.get());
        let has_unseen_code = kernel.trades_registers || kernel.code.iter().any(|it| it.flow == Flow::Call(None));
        let granule = (limits.register_granule.get() * limits.wave_size.get() / kernel.wave_size).max(1);
        let allocated = (named + limits.unnamed_registers).next_multiple_of(granule);
        let counts = least_and_most([named, if has_unseen_code { most } else { allocated.min(most) }.max(named)]);
        vary(&mut launches, Fact::Registers, counts, |settings, count| settings.registers = Some(count));
    }
    launches
}

fn block_sizes(report: &KernelReport, settings: &Settings) -> Vec<BlockSize> {
    if let Some(given) = settings.block_size {
        return vec![given];
    }
    let plausible = if report.hot_region.roles.is_empty() { BLOCK_SIZES.into() } else { roles::BLOCK_SIZES.into() };
    let sizes = report.occupancy.block_size.map_or(plausible, |size| vec![size]);
    let has_more_axes = report.diagnostics.iter().any(|it| it.code == Code::AssumedBlockShape);
    let shapes = |size: u32| {
        let widths = BLOCK_WIDTHS.into_iter().filter(move |&it| has_more_axes && it < size && size.is_multiple_of(it));
        widths.chain([size]).filter_map(move |width| BlockSize::new(&[width, size / width]))
    };
    match report.occupancy.block_size_source {
        BlockSizeSource::Declared => Vec::new(),
        _ => sizes.into_iter().flat_map(shapes).collect(),
    }
}

/// Waves never rise with an amount, so the ends of its range stand for all of it.
fn least_and_most(ends: [u32; 2]) -> Vec<(String, u32)> {
    ["least", "most"].map(String::from).into_iter().zip(ends).collect()
}

/// Combines each launch with each value, which comes with its key.
fn vary<T: Copy + ToString>(
    launches: &mut Vec<Variant>,
    fact: Fact,
    values: Vec<(String, T)>,
    set: fn(&mut Settings, T),
) {
    let with = |launch: &Variant, (key, value): &(String, T)| {
        let (mut settings, mut values) = launch.clone();
        set(&mut settings, *value);
        values.insert(fact, Value { text: value.to_string(), key: key.clone() });
        (settings, values)
    };
    if !values.is_empty() {
        *launches = launches.iter().flat_map(|launch| values.iter().map(move |value| with(launch, value))).collect();
    }
}

/// Many launches and devices come to the same simulation.
#[derive(Clone, Copy)]
struct Outcome {
    /// The model's fingerprint, the block, and the waves per SIMD.
    inputs: (u64, Option<BlockSize>, f64),
    /// Only where the loop uses DRAM.
    bandwidth: Option<f64>,
    speed: Speed,
    /// Its roles can work together in such a block.
    can_run: bool,
    shared_conflict: Option<u32>,
}

/// Leaves out the launches that do not fit, or cannot run.
fn estimate(
    kernel: &Kernel,
    finder: &RegionFinder,
    usage: &Usage,
    machine: &Machine,
    launches: &[Variant],
    outcomes: &mut Vec<Outcome>,
) -> Vec<Guess> {
    let Some(region) = finder.region(&launches[0].0.selection, &mut Vec::new()) else { return Vec::new() };
    let lanes = kernel.wave_size.to_string();
    let of_machine = [
        (Fact::WaveSize, Value { text: lanes.clone(), key: lanes }),
        (Fact::Device, Value { text: machine.device.id.clone(), key: model_hash(machine) }),
    ];
    let mut guesses = Vec::new();
    for (settings, values) in launches {
        let footprint = &Footprint::new(kernel, usage, &machine.model.residency, settings);
        let waves_per_simd = footprint.waves().0;
        if waves_per_simd == 0.0 {
            continue;
        }
        let waves = settings.waves_to_simulate(waves_per_simd);
        let (inputs, bandwidth) =
            ((machine.fingerprint, settings.block_size, waves), machine.dram_bytes_per_simd_cycle());
        let known = outcomes.iter().find(|it| it.inputs == inputs && it.bandwidth.is_none_or(|own| own == bandwidth));
        let Outcome { speed, shared_conflict, can_run, .. } = known.copied().unwrap_or_else(|| {
            let priced =
                PricedRegion::new(Context { kernel, machine, settings, finder, region: &region, footprint, waves });
            outcomes.push(Outcome {
                inputs,
                bandwidth: (priced.program.dram_bytes() > 0.0).then_some(bandwidth),
                speed: priced.speed(),
                can_run: !matches!(priced.cast, Some(Err(_))),
                shared_conflict: priced.accesses().shared().worst_conflict,
            });
            outcomes[outcomes.len() - 1]
        });
        guesses.extend(can_run.then(|| Guess {
            values: values.clone().into_iter().chain(of_machine.clone()).collect(),
            speed,
            waves_per_simd,
            vector_registers: footprint.used_registers,
            shared_conflict,
        }));
    }
    guesses
}
