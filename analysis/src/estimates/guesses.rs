//! Estimates a kernel again for each plausible value of the facts that its listing and the settings leave open.

use std::collections::BTreeMap;

use warpwave_ir::{Code, Diagnostic, Flow, Kernel};
use warpwave_models::{Machine, Residency};

use warpwave_findings::evidence::{Fact, Guess, Value};
use warpwave_findings::job::Job;
use warpwave_findings::{BlockSize, BlockSizeSource, KernelReport};

use super::blame::blamed;
use super::experiment::Precision;
use super::job::{self, Counts};
use super::priced_region::{Context, PricedRegion};
use super::roles;
use crate::execution::{RegionFinder, resolved};
use crate::passes::Region;
use crate::passes::occupancy::Footprint;
use crate::passes::usage::{Usage, static_shared_bytes};
use crate::settings::{Settings, model_hash};

const BLOCK_SIZES: [u32; 5] = [64, 128, 256, 512, 1024];
/// For code that uses a second thread index.
const BLOCK_WIDTHS: [u32; 2] = [32, 16];

/// Gives a gate's report its guesses. `kernels` is the code for each plausible wave size, and `machines` are the
/// plausible devices; the first of each is the report's.
pub fn add_guesses(report: &mut KernelReport, kernels: &[&Kernel], machines: &[&Machine], settings: &Settings) {
    let (mut guesses, mut doubt, wants_job) = (Vec::new(), None, report.as_guess().job.is_some());
    for &kernel in kernels {
        let followed = resolved(kernel);
        let kernel = followed.as_ref().unwrap_or(kernel);
        let finder = RegionFinder::new(kernel, settings);
        let usage = Usage::of(kernel, finder.shared_reach(&machines[0].model.residency));
        let launches = launches(report, kernel, &machines[0].model.residency, settings);
        if kernels.len() * machines.len() * launches.len() == 1 {
            return;
        }
        let Some(region) = finder.region(&settings.selection, &mut Vec::new()) else { continue };
        let mut guesser = Guesser {
            kernel,
            finder: &finder,
            region: &region,
            usage: &usage,
            wants_job,
            outcomes: Vec::new(),
            counts: Vec::new(),
            doubt: None,
        };
        for &machine in machines {
            guesses.extend(launches.iter().filter_map(|launch| guesser.guess(machine, launch)));
        }
        doubt = doubt.or(guesser.doubt);
    }
    if report.doubts().all(|it| it.code != Code::UnknownHandshake) {
        report.diagnostics.extend(doubt);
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
#[derive(Clone)]
struct Outcome {
    /// The model's fingerprint, the block, and the waves per SIMD.
    inputs: (u64, Option<BlockSize>, f64),
    /// Only where the estimate uses DRAM.
    bandwidth: Option<f64>,
    fma_utilization: Option<f64>,
    job: Option<Job>,
    /// Its roles can work together in such a block.
    can_run: bool,
    shared_conflict: Option<u32>,
}

struct Guesser<'a> {
    kernel: &'a Kernel,
    finder: &'a RegionFinder<'a>,
    region: &'a Region,
    usage: &'a Usage,
    wants_job: bool,
    outcomes: Vec<Outcome>,
    counts: Vec<(Option<BlockSize>, Counts)>,
    /// A block in which the roles cannot be followed, though they may work.
    doubt: Option<Diagnostic>,
}

impl Guesser<'_> {
    /// `None` for a launch that does not fit, or cannot run.
    fn guess(&mut self, machine: &Machine, (settings, values): &Variant) -> Option<Guess> {
        let Self { kernel, finder, region, usage, .. } = *self;
        let footprint = &Footprint::new(kernel, usage, &machine.model.residency, settings);
        let waves_per_simd = Some(footprint.waves().0).filter(|&waves| waves > 0.0)?;
        let waves = settings.waves_to_simulate(waves_per_simd);
        let Outcome { fma_utilization, job, shared_conflict, can_run, .. } =
            self.outcome(Context { kernel, machine, settings, finder, region, footprint, waves });
        let lanes = kernel.wave_size.to_string();
        let of_machine = [
            (Fact::WaveSize, Value { text: lanes.clone(), key: lanes }),
            (Fact::Device, Value { text: machine.device.id.clone(), key: model_hash(machine) }),
        ];
        can_run.then(|| Guess {
            values: values.clone().into_iter().chain(of_machine).collect(),
            fma_utilization,
            job,
            waves_per_simd,
            vector_registers: footprint.used_registers,
            shared_conflict,
        })
    }

    fn outcome(&mut self, context: Context) -> Outcome {
        let (block, bandwidth) = (context.settings.block_size, context.machine.dram_bytes_per_simd_cycle());
        let inputs = (context.machine.fingerprint, block, context.waves);
        let is_alike = |it: &&Outcome| it.inputs == inputs && it.bandwidth.is_none_or(|own| own == bandwidth);
        if let Some(known) = self.outcomes.iter().find(is_alike) {
            return known.clone();
        }
        let priced = PricedRegion::new(context);
        let hitch = priced.cast.as_ref().and_then(|cast| cast.as_ref().err());
        if let Some((hitch, block)) = hitch.filter(|it| it.is_doubt).zip(block).filter(|_| self.doubt.is_none()) {
            let message = format!("in a block of {block} threads, {}; give --block-size", hitch.diagnostic.message);
            self.doubt = Some(Diagnostic::new(hitch.diagnostic.code, hitch.diagnostic.line, message));
        }
        let (cycles, spent) = priced.spend(Precision::FINE);
        let job = (self.wants_job && hitch.is_none())
            .then(|| job::estimate(&priced, blamed(&priced, &spent), self.counts(context)).job);
        let outcome = Outcome {
            inputs,
            bandwidth: (priced.program.dram_bytes() > 0.0 || job.is_some()).then_some(bandwidth),
            fma_utilization: priced.estimate(cycles).fma_utilization,
            job,
            can_run: hitch.is_none(),
            shared_conflict: priced.accesses().shared().worst_conflict,
        };
        self.outcomes.push(outcome.clone());
        outcome
    }

    fn counts(&mut self, context: Context) -> &Counts {
        let block = context.settings.block_size;
        let place = self.counts.iter().position(|(own, _)| *own == block).unwrap_or_else(|| {
            self.counts.push((block, Counts::new(context)));
            self.counts.len() - 1
        });
        &self.counts[place].1
    }
}
