//! Runs the blocks at the knots of a grid, and sorts them into kinds that do the same.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use warpwave_ir::InstructionId;

use super::knots::Knots;
use crate::execution::blocks::{BlockTrace, Executor, Fault, FirstAccess, Tally};
use crate::random::scrambled;

/// Past so many steps, no block runs only to place a knot better.
const STEPS_FOR_KNOTS: usize = 1_500_000;
const MOST_BLOCKS: usize = 64;
/// Scattered blocks are then held to what the knots say of them, within a share of the most work.
const STEPS_FOR_CHECKS: usize = 50_000;
const MOST_CHECKS: u64 = 64;
const MISFIT: f64 = 0.08;
const MOST_STRATA: u64 = 2048;

/// Blocks whose waves take the same paths with as many lanes.
pub(crate) struct Kind {
    pub trace: BlockTrace,
    /// The one that the trace is of.
    pub block: [u32; 3],
    /// For each instruction, in one block.
    pub tallies: Vec<Tally>,
    /// Its steps and their lanes in one number.
    pub work: f64,
    pub sector_bytes: f64,
    /// How many of the grid's it stands for.
    pub blocks: f64,
    signature: u64,
}

pub(super) struct Probe {
    pub kind: usize,
    pub firsts: BTreeMap<InstructionId, FirstAccess>,
}

pub(crate) struct GridSample {
    pub size: [u32; 3],
    pub kinds: Vec<Kind>,
    knots: [Knots; 3],
    /// Where the knots fail: runs of blocks in the order of dispatch, each with its first number and one block's kind.
    strata: Vec<(u64, usize)>,
    /// Each block that has run.
    probes: BTreeMap<[u32; 3], Probe>,
}

impl GridSample {
    pub fn new(executor: &Executor, size: [u32; 3]) -> Result<Self, Fault> {
        let mut sample = Self {
            size,
            kinds: Vec::new(),
            knots: [1; 3].map(Knots::all),
            strata: Vec::new(),
            probes: BTreeMap::new(),
        };
        // The first block of a kind stands for it, and that in the middle is least likely to be special.
        sample.probe(executor, size.map(|length| length / 2))?;
        sample.knots = if executor.samples { sample.find_knots(executor)? } else { size.map(Knots::all) };
        let [xs, ys, zs] = sample.knots.clone();
        for (z, &at_z) in zs.places.iter().enumerate() {
            for (y, &at_y) in ys.places.iter().enumerate() {
                for (x, &at_x) in xs.places.iter().enumerate() {
                    let kind = sample.probe(executor, [at_x, at_y, at_z])?.kind;
                    sample.kinds[kind].blocks += xs.weight(x) * ys.weight(y) * zs.weight(z);
                }
            }
        }
        if executor.samples && !sample.fits_other_blocks(executor)? {
            sample.stratify(executor)?;
        }
        Ok(sample)
    }

    /// How many blocks can run in so many steps.
    fn affordable(&self, executor: &Executor, steps: usize) -> u64 {
        (steps * self.probes.len() / executor.spent().max(1)) as u64
    }

    /// Splits the blocks between the first and the last into so many runs, and picks one from each by chance.
    fn scattered(&self, count: u64) -> impl Iterator<Item = (u64, u64)> + use<> {
        let (last, inner) = (self.blocks() - 1, self.blocks().saturating_sub(2));
        let count = count.min(inner);
        let start = move |run: u64| 1 + (u128::from(inner) * u128::from(run) / u128::from(count)) as u64;
        let runs = (0..count).map(move |run| (start(run), start(run) + scrambled(run) % (start(run + 1) - start(run))));
        [(0, 0)].into_iter().chain(runs).chain((last > 0).then_some((last, last)))
    }

    fn fits_other_blocks(&mut self, executor: &Executor) -> Result<bool, Fault> {
        let most = self.kinds.iter().map(|kind| kind.work).fold(0.0, f64::max);
        for (_, number) in self.scattered(self.affordable(executor, STEPS_FOR_CHECKS).min(MOST_CHECKS)) {
            let block = self.block_at(number);
            let expected = self.interpolate(block, |kind| self.kinds[kind].work);
            if (self.work_of(executor, block)? - expected).abs() > MISFIT * most {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn stratify(&mut self, executor: &Executor) -> Result<(), Fault> {
        let runs = Vec::from_iter(self.scattered(self.affordable(executor, STEPS_FOR_KNOTS).clamp(8, MOST_STRATA)));
        self.kinds.iter_mut().for_each(|kind| kind.blocks = 0.0);
        for (index, &(start, number)) in runs.iter().enumerate() {
            let kind = self.probe(executor, self.block_at(number))?.kind;
            self.kinds[kind].blocks += (runs.get(index + 1).map_or(self.blocks(), |next| next.0) - start) as f64;
            self.strata.push((start, kind));
        }
        Ok(())
    }

    /// How many blocks stand for a grid whose work follows no straight lines, unless all have run.
    pub fn chance_sample(&self) -> Option<usize> {
        Some(self.strata.len()).filter(|&count| count > 0 && (count as u64) < self.blocks())
    }

    /// Each axis is searched along a line through the middle, or through the first block if the middle is all but idle.
    fn find_knots(&mut self, executor: &Executor) -> Result<[Knots; 3], Fault> {
        let middle = self.size.map(|length| length / 2);
        let is_idle = 2.0 * self.work_of(executor, middle)? < self.work_of(executor, [0; 3])?;
        let through = if is_idle { [0; 3] } else { middle };
        let mut room = (2 * STEPS_FOR_KNOTS * self.probes.len() / executor.spent().max(1)).clamp(4, MOST_BLOCKS);
        let mut along = |axis: usize| {
            let is_last = self.size[axis + 1..].iter().all(|&length| length == 1);
            let knots = Knots::find(
                self.size[axis],
                through[axis],
                if is_last { room } else { room.isqrt() },
                |place, is_needed| {
                    let block = std::array::from_fn(|own| if own == axis { place } else { through[own] });
                    (is_needed || executor.spent() < STEPS_FOR_KNOTS).then(|| self.work_of(executor, block)).transpose()
                },
            )?;
            room /= knots.places.len();
            Ok(knots)
        };
        Ok([along(0)?, along(1)?, along(2)?])
    }

    fn work_of(&mut self, executor: &Executor, block: [u32; 3]) -> Result<f64, Fault> {
        let kind = self.probe(executor, block)?.kind;
        Ok(self.kinds[kind].work)
    }

    pub(super) fn probe(&mut self, executor: &Executor, block: [u32; 3]) -> Result<&Probe, Fault> {
        if !self.probes.contains_key(&block) {
            let trace = executor.block(block)?;
            let (firsts, signature) = (trace.first_accesses(), signature(&trace));
            let kind = self.kinds.iter().position(|kind| kind.signature == signature).unwrap_or_else(|| {
                let (kernel, shapes) = (executor.kernel(), executor.shapes());
                let tallies = trace.tallies(kernel.code.len(), &shapes);
                let work = tallies.iter().map(|it| it.executions + it.lanes / f64::from(kernel.wave_size)).sum();
                let sector_bytes = tallies.iter().map(|it| it.sector_bytes).sum();
                self.kinds.push(Kind { trace, block, tallies, work, sector_bytes, blocks: 0.0, signature });
                self.kinds.len() - 1
            });
            self.probes.insert(block, Probe { kind, firsts });
        }
        Ok(&self.probes[&block])
    }

    pub(super) fn probes(&self) -> &BTreeMap<[u32; 3], Probe> {
        &self.probes
    }

    pub fn blocks(&self) -> u64 {
        self.size.iter().map(|&length| u64::from(length)).product()
    }

    /// Blocks are numbered in the order of their dispatch.
    pub fn block_at(&self, number: u64) -> [u32; 3] {
        let [x, y, _] = self.size.map(u64::from);
        [number % x, number / x % y, number / x / y].map(|place| place as u32)
    }

    /// A figure of any block, from those of the kinds at the knots around it.
    pub fn interpolate(&self, block: [u32; 3], of_kind: impl Fn(usize) -> f64) -> f64 {
        if !self.strata.is_empty() {
            let number = block
                .iter()
                .zip(self.size)
                .rev()
                .fold(0, |all, (&own, length)| all * u64::from(length) + u64::from(own));
            return of_kind(self.strata[self.strata.partition_point(|&(start, _)| start <= number) - 1].1);
        }
        let around = [0, 1, 2].map(|axis| self.knots[axis].around(block[axis]));
        let corner = |corner: usize| {
            let knots = [0, 1, 2].map(|axis| around[axis][corner >> axis & 1]);
            let weight: f64 = knots.iter().map(|(_, weight)| weight).product();
            let kind = || self.probes[&[0, 1, 2].map(|axis| self.knots[axis].places[knots[axis].0])].kind;
            if weight > 0.0 { weight * of_kind(kind()) } else { 0.0 }
        };
        (0..8).map(corner).sum()
    }

    /// Of the kinds that touch about the most memory with the instructions that are wanted, the most common.
    pub fn leading_kind(&self, is_wanted: impl Fn(usize) -> bool) -> usize {
        let bytes = |kind: &Kind| {
            kind.tallies.iter().enumerate().filter(|(at, _)| is_wanted(*at)).map(|(_, it)| it.sector_bytes).sum::<f64>()
        };
        let kinds = Vec::from_iter(
            self.kinds
                .iter()
                .enumerate()
                .filter(|(_, kind)| kind.blocks > 0.0)
                .map(|(index, kind)| (index, bytes(kind), kind.blocks)),
        );
        let most = kinds.iter().map(|(_, bytes, _)| *bytes).fold(0.0, f64::max);
        kinds
            .iter()
            .filter(|(_, bytes, _)| *bytes >= 0.9 * most)
            .max_by(|a, b| a.2.total_cmp(&b.2))
            .map_or(0, |(index, ..)| *index)
    }

    /// For each instruction, over the whole grid.
    pub fn tallies(&self) -> Vec<Tally> {
        let mut sums = vec![Tally::default(); self.kinds[0].tallies.len()];
        for kind in &self.kinds {
            sums.iter_mut().zip(&kind.tallies).for_each(|(sum, &own)| sum.add(own, kind.blocks));
        }
        sums
    }
}

fn signature(trace: &BlockTrace) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    for wave in &trace.waves {
        wave.steps.iter().for_each(|step| (step.id, step.lanes, step.address == 0).hash(&mut hasher));
        wave.repeats.iter().for_each(|repeat| (&repeat.steps, repeat.times.to_bits()).hash(&mut hasher));
    }
    hasher.finish()
}
