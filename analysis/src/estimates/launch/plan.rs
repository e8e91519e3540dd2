//! Runs a sample of a launch's blocks, and follows their data. Nothing here depends on time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use warpwave_findings::{Arguments, CacheState, Grid, LaunchFacts, Limiter, Rounds, WorkShare, rounded};
use warpwave_ir::{BlockShape, Code, Instruction, InstructionId, Kernel};
use warpwave_models::{Machine, Model};

use super::arguments::lay_out;
use super::checks::{check_listing, check_products, check_sample, check_shared_memory};
use super::error::LaunchError;
use super::rehearsals::Rehearsals;
use crate::execution::{
    Executor, GridSample, Guess, Journey, Launch, Neighbourhood, Rehearsal, Shape, Tally, journeys, resolved,
};
use crate::index::LoopId;
use crate::passes::occupancy::Footprint;
use crate::passes::usage::Usage;
use crate::passes::{ControlFlow, Reach};
use crate::settings::{Place, Settings};

/// L1 keeps at least this share of an array that it has in common with shared memory.
const LEAST_L1: f64 = 0.1;
const MOST_SIMULATED_KINDS: usize = 3;
const LEAST_SIMULATED_SHARE: f64 = 0.03;
const CLOCKS: RangeInclusive<f64> = 50.0..=20_000.0;

/// What a launch is, beyond the block size and shared bytes of the [`Settings`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LaunchSettings {
    pub grid: Grid,
    pub args: Arguments,
    /// In place of the clock that the device sustains.
    pub clock_mhz: Option<f64>,
    pub cache: CacheState,
    /// Whether to price changes, which takes several more simulations.
    pub advice: bool,
    /// These three are only passed on to the report.
    pub label: Option<String>,
    pub size: Option<u64>,
    pub measured_microseconds: Option<f64>,
    /// Runs every trip of every block, to check the sampling.
    #[doc(hidden)]
    pub is_exhaustive: bool,
}

impl LaunchSettings {
    pub fn new(grid: Grid, args: Arguments) -> Self {
        let cache = CacheState::Cold;
        Self {
            grid,
            args,
            clock_mhz: None,
            cache,
            advice: true,
            label: None,
            size: None,
            measured_microseconds: None,
            is_exhaustive: false,
        }
    }
}

/// A launch that is ready to be timed.
pub struct Plan {
    pub(super) kernel: Kernel,
    pub(super) variant: Option<String>,
    pub(super) flow: ControlFlow,
    pub(super) facts: LaunchFacts,
    pub(super) clock_mhz: Option<f64>,
    pub(super) wants_advice: bool,
    pub(super) rounds: Rounds,
    /// Of a unit.
    pub(super) simds: usize,
    pub(super) sector_bytes: f64,
    pub(super) sample: GridSample,
    pub(super) shapes: Vec<Shape>,
    /// For each instruction.
    pub(super) tallies: Vec<Tally>,
    pub(super) journeys: Vec<Journey>,
    /// The kinds of block that are simulated, the weightiest first.
    pub(super) simulated: Vec<usize>,
    /// For each of those, where waves have roles.
    pub(super) rehearsals: Vec<Rehearsal>,
}

impl Plan {
    pub fn new(
        kernel: &Kernel,
        machine: &Machine,
        settings: &Settings,
        launch: &LaunchSettings,
    ) -> Result<Self, LaunchError> {
        let (model, refuse) = (&machine.model, |message: String| LaunchError::of(kernel, message));
        check_listing(kernel)?;
        let kernel = resolved(kernel).unwrap_or_else(|| kernel.clone());
        if launch.clock_mhz.is_some_and(|clock| !CLOCKS.contains(&clock)) {
            return Err(refuse(format!("the clock is in MHz, from {} to {}", CLOCKS.start(), CLOCKS.end())));
        }
        if settings.has_clusters {
            return Err(refuse(
                "with `num_ctas` above 1 a block's work depends on its place in a cluster, which is not followed"
                    .into(),
            ));
        }
        let block = settings.block_shape(&kernel).ok_or_else(|| refuse("give --block-size".into()))?;
        let usage = Usage::of(&kernel, Reach::default());
        let footprint = Footprint::new(&kernel, &usage, &model.residency, settings);
        let excesses = usage.excesses(&kernel, &model.residency, settings);
        if let Some(excess) = excesses.into_iter().find(|it| it.code == Code::BlockExceedsBound) {
            return Err(LaunchError::cannot_start(&kernel, excess.message));
        }
        let rounds = rounds(machine, &footprint, launch.grid).map_err(|why| LaunchError::cannot_start(&kernel, why))?;
        let arguments = lay_out(&kernel, &launch.args).map_err(refuse)?;

        let flow = ControlFlow::new(&kernel);
        let values = Launch { block: Some(block), grid: Some(launch.grid.sizes()), ..arguments };
        let trips = given_trips(&kernel, &flow, settings)?;
        let executor = |samples| Executor::new((&kernel, &flow), model, &values, trips.clone(), samples);
        let mut rehearsals = Rehearsals::new(executor(false), &flow, launch.is_exhaustive);
        let executor = executor(!launch.is_exhaustive).with_copies(rehearsals.copies(block, launch.grid.sizes())?);
        let failed = |fault| LaunchError::of_fault(&kernel, &flow, fault);
        let mut sample = GridSample::new(&executor, launch.grid.sizes()).map_err(failed)?;
        check_sample(&kernel, &flow, &sample, &trips)?;
        let shared_bytes = footprint.occupancy().shared_bytes_counted;
        check_shared_memory(&kernel, &executor, model, settings, shared_bytes)?;
        let l1_bytes = l1_bytes(
            model,
            &footprint,
            rounds.resident_blocks * u64::from(shared_bytes + model.residency.shared_reserved),
        );
        let (resident, is_warm) = (rounds.on_busiest_unit(), launch.cache == CacheState::Warm);
        let local_bytes = f64::from(block.threads()) * f64::from(kernel.declared.scratch_bytes.unwrap_or(0));
        let around = Neighbourhood { resident, l1_bytes, local_bytes, units: rounds.units, is_warm };
        let journeys = journeys(&executor, model, &mut sample, around).map_err(failed)?;
        let (shapes, tallies) = (executor.shapes().clone(), sample.tallies());
        check_products(&kernel, &tallies)?;
        let simulated = simulated_kinds(&sample, launch.is_exhaustive);
        let rehearsals = rehearsals.of_kinds(&sample, &simulated)?;
        let (facts, simds) = (facts(settings, launch, block), footprint.simds() as usize);
        let sector_bytes = model.memory.sector().into();
        Ok(Self {
            kernel,
            variant: settings.variant.clone(),
            flow,
            facts,
            clock_mhz: launch.clock_mhz,
            wants_advice: launch.advice,
            rounds,
            simds,
            sector_bytes,
            sample,
            shapes,
            tallies,
            journeys,
            simulated,
            rehearsals,
        })
    }

    pub(super) fn is_wasteful(&self, id: InstructionId) -> bool {
        self.tallies[id.index()].is_wasteful(&self.kernel[id], self.sector_bytes)
    }

    pub(super) fn has_guessed_address(&self, id: InstructionId) -> bool {
        self.sample.kinds.iter().any(|kind| kind.trace.guesses.get(&id) == Some(&Guess::Address))
    }

    /// Those at which such a guess was made, in order.
    pub(super) fn guessed_lines(&self, is_meant: fn(&Guess) -> bool) -> Vec<u32> {
        let guesses = self.sample.kinds.iter().flat_map(|kind| &kind.trace.guesses).filter(|(_, it)| is_meant(it));
        BTreeSet::from_iter(guesses.map(|(&id, _)| self.kernel[id].line)).into_iter().collect()
    }

    /// The kind of work with the most FLOPs, counted for whole waves.
    pub(super) fn main_work(&self) -> Option<WorkShare> {
        let mut shares = BTreeMap::new();
        for (work, tally) in self.kernel.code.iter().zip(&self.tallies).filter_map(|(it, own)| Some((it.work?, own))) {
            let (unit, data_type) = (work.unit(), work.data_type);
            let share =
                shares.entry((unit, data_type)).or_insert(WorkShare { unit, data_type, instructions: 0, flops: 0 });
            share.instructions = share.instructions.saturating_add(tally.executions as u64);
            share.flops = share.flops.saturating_add((tally.effective * f64::from(work.flops)) as u64);
        }
        shares.into_values().filter(|share| share.flops > 0).max_by_key(|share| share.flops)
    }

    /// Over all instructions: a figure for each byte of their sectors, times those bytes.
    pub(super) fn bytes(&self, figure: impl Fn(&Instruction, &Journey) -> f64) -> f64 {
        let all = self.kernel.code.iter().zip(&self.journeys).zip(&self.tallies);
        all.map(|((instruction, journey), tally)| tally.sector_bytes * figure(instruction, journey)).sum()
    }

    pub(super) fn block_waves(&self) -> usize {
        BlockShape(self.facts.block_size).threads().div_ceil(self.kernel.wave_size) as usize
    }
}

fn facts(settings: &Settings, launch: &LaunchSettings, block: BlockShape) -> LaunchFacts {
    LaunchFacts {
        label: launch.label.as_deref().map(warpwave_ir::printable),
        size: launch.size,
        grid: launch.grid.sizes(),
        block_size: block.0,
        shared_bytes: settings.shared_bytes.unwrap_or(0),
        args: launch.args.to_string(),
        cache: launch.cache,
        measured_microseconds: launch.measured_microseconds,
    }
}

/// Other kinds take the time of the nearest in work, in proportion.
fn simulated_kinds(sample: &GridSample, is_exhaustive: bool) -> Vec<usize> {
    let kinds = &sample.kinds;
    let all_work: f64 = kinds.iter().map(|kind| kind.blocks * kind.work).sum();
    let share = |&kind: &usize| kinds[kind].blocks * (kinds[kind].work / all_work).max(1.0 / sample.blocks() as f64);
    let mut chosen = Vec::from_iter((0..kinds.len()).filter(|&kind| kinds[kind].blocks > 0.0));
    chosen.sort_by(|a, b| share(b).total_cmp(&share(a)));
    if !is_exhaustive {
        let weighty = chosen.iter().take_while(|kind| share(kind) >= LEAST_SIMULATED_SHARE).count();
        chosen.truncate(weighty.clamp(1, MOST_SIMULATED_KINDS));
    }
    chosen
}

fn rounds(machine: &Machine, footprint: &Footprint, grid: Grid) -> Result<Rounds, String> {
    let (resident, limiter) = footprint.resident_groups();
    if resident == 0 {
        let need = match limiter {
            Limiter::Registers => "registers",
            Limiter::SharedMemory => "shared memory",
            Limiter::Barriers => "barriers",
            Limiter::TensorMemory => "tensor memory",
            _ => "threads",
        };
        return Err(format!("one block needs more {need} than {} allows", machine.model.target));
    }
    let units = (f64::from(machine.device.cores) / cores_per_unit(&machine.model, footprint)).ceil() as u64;
    let (blocks, resident_blocks) = (grid.sizes().map(u64::from).iter().product(), resident.into());
    let count = rounded(blocks as f64 / (units * resident_blocks) as f64, 3);
    let is_half = footprint.simds() < machine.model.residency.simds.get();
    let unit_name =
        format!("{}{}", if is_half { "half-" } else { "" }, warpwave_ir::printable(&machine.model.launch.unit_name));
    Ok(Rounds { blocks, units, unit_name, resident_blocks, limiter, count })
}

fn cores_per_unit(model: &Model, footprint: &Footprint) -> f64 {
    f64::from(footprint.simds()) / f64::from(model.residency.simds_per_core.unwrap_or(model.residency.simds).get())
}

fn l1_bytes(model: &Model, footprint: &Footprint, shared_bytes: u64) -> f64 {
    let whole = 1024.0 * f64::from(model.caches.l1_kib) * cores_per_unit(model, footprint);
    if model.caches.l1_holds_shared { (whole - shared_bytes as f64).max(LEAST_L1 * whole) } else { whole }
}

fn given_trips(kernel: &Kernel, flow: &ControlFlow, settings: &Settings) -> Result<BTreeMap<LoopId, u32>, LaunchError> {
    let find = |(place, trips): &(Place, u32)| {
        let first = match place {
            Place::Label(name) => kernel.labels.iter().find(|label| label.name == *name).map(|label| label.target),
            Place::Line(line) => kernel.ids().find(|&id| kernel[id].line >= *line),
        };
        let block = first.filter(|id| id.index() < kernel.code.len()).map(|id| flow.graph.block_of(id));
        let own = block.and_then(|block| flow.forest.innermost(block));
        own.map(|own| (own, *trips))
            .ok_or_else(|| LaunchError::of(kernel, format!("--trips: there is no loop at `{place}`")))
    };
    settings.trips.iter().map(find).collect()
}
