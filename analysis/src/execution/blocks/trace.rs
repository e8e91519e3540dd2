//! Holds what the waves of one block have run.

use std::collections::BTreeMap;
use std::ops::Range;

use warpwave_ir::{Instruction, InstructionId, Kernel, Layout, Space};

use super::loop_run::Regularity;
use super::shapes::Shape;
use crate::index::{LoopId, ShapeId};

pub(crate) struct BlockTrace {
    pub waves: Vec<WaveTrace>,
    pub guesses: BTreeMap<InstructionId, Guess>,
}

#[derive(Default)]
pub(crate) struct WaveTrace {
    pub steps: Vec<TraceStep>,
    /// Any two are apart, or the earlier lies inside the later.
    pub repeats: Vec<Repeat>,
}

#[derive(Clone, Copy)]
pub(crate) struct TraceStep {
    pub id: InstructionId,
    /// How many take part.
    pub lanes: u8,
    pub shape: ShapeId,
    /// That of the first lane, in global memory.
    pub address: u64,
}

/// Some trips of a loop, which also stand for trips that are not in the trace.
pub(crate) struct Repeat {
    pub of: LoopId,
    pub steps: Range<usize>,
    /// Where the second half of the trips starts.
    pub middle: usize,
    /// How often they run again, each time that they run.
    pub times: f64,
    /// They stand for earlier trips, not later ones.
    pub looks_back: bool,
}

/// What was taken to happen where the data decides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Guess {
    Taken,
    NotTaken,
    BothWays,
    FirstCase,
    /// The loop ends after so many trips.
    Trips(u32),
    /// The loop goes on until one of its other exits.
    NoEarlyExit,
    /// The lanes lie side by side, in data that nothing else touches.
    Address,
    /// The lanes' distances are known, and their start is not.
    Base,
    /// The lanes have no bank conflicts.
    Banks,
    GuardHolds,
    /// A bulk copy goes to data that nothing else touches.
    Tile,
    /// Its tensor map is no argument, so its tiles are told apart by their coordinates alone.
    Map,
    /// Its tensor map has other axes than it has coordinates.
    MapAxes,
    /// Its barrier expects fewer bytes than its tensor map gives, and is taken to be right.
    SmallerTile,
    /// It moves nothing, for want of a size.
    CopySize,
}

impl Guess {
    pub fn is_of_a_branch(self) -> bool {
        matches!(self, Self::Taken | Self::NotTaken | Self::BothWays | Self::FirstCase | Self::NoEarlyExit)
    }
}

/// Why a block cannot be run, and where.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    Endless(InstructionId),
    TooLong(InstructionId),
    UnknownInstruction(InstructionId),
    UnseenCallee(InstructionId),
    OutsideBuffers(InstructionId),
    /// A loop is less regular than it was taken to be. The executor then starts the block again.
    Mispredicted(LoopId, Regularity),
}

/// The first execution of an instruction in a block that reaches global memory.
#[derive(Clone, Copy)]
pub(crate) struct FirstAccess {
    pub wave: usize,
    pub step: TraceStep,
}

/// Sums over the executions of one instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub executions: f64,
    /// Those in which some lane takes part.
    pub effective: f64,
    pub lanes: f64,
    /// In the sectors that its accesses touch, and of those the ones that they use.
    pub sector_bytes: f64,
    pub used_bytes: f64,
    /// In the banks or the first-level cache, and what the best layout would take.
    pub cycles: f64,
    pub least_cycles: f64,
    /// Atomic operations on the address that has most.
    pub collisions: f64,
}

impl TraceStep {
    pub fn tally(self, shapes: &[Shape]) -> Tally {
        Tally {
            executions: 1.0,
            effective: f64::from(self.lanes > 0),
            lanes: self.lanes.into(),
            ..shapes[self.shape].tally
        }
    }
}

/// The share of all sectors that wasteful accesses touch, and the access that has most of them.
pub(crate) fn scatter(kernel: &Kernel, tallies: &[Tally], sector_bytes: f64) -> Option<(f64, InstructionId)> {
    let bytes = |id: &InstructionId| tallies[id.index()].sector_bytes;
    let wasteful = kernel.ids().filter(|id| tallies[id.index()].is_wasteful(&kernel[*id], sector_bytes));
    let worst = wasteful.clone().rev().max_by(|a, b| bytes(a).total_cmp(&bytes(b)))?;
    Some((wasteful.map(|id| bytes(&id)).sum::<f64>() / tallies.iter().map(|it| it.sector_bytes).sum::<f64>(), worst))
}

impl Tally {
    /// Whether it uses at most half of the sectors that it touches, though its lanes could fill them.
    pub fn is_wasteful(&self, instruction: &Instruction, sector_bytes: f64) -> bool {
        instruction.access.is_some_and(|it| it.space == Space::Global && it.layout == Layout::Lanes)
            && !instruction.is_bulk_copy()
            && self.used_bytes <= self.sector_bytes / 2.0
            && self.sector_bytes > 2.0 * self.executions * sector_bytes
    }

    pub fn add(&mut self, other: Self, times: f64) {
        self.executions += times * other.executions;
        self.effective += times * other.effective;
        self.lanes += times * other.lanes;
        self.sector_bytes += times * other.sector_bytes;
        self.used_bytes += times * other.used_bytes;
        self.cycles += times * other.cycles;
        self.least_cycles += times * other.least_cycles;
        self.collisions += times * other.collisions;
    }
}

impl WaveTrace {
    /// How often each step runs.
    pub fn weights(&self) -> Vec<f64> {
        let mut weights = vec![1.0; self.steps.len()];
        for repeat in &self.repeats {
            weights[repeat.steps.clone()].iter_mut().for_each(|weight| *weight *= 1.0 + repeat.times);
        }
        weights
    }

    /// Those of the steps of one trip, with the repeats inside it.
    pub fn executions(&self, trip: Range<usize>) -> f64 {
        let mut weights = vec![1.0; trip.len()];
        let inside = self.repeats.iter().rev().take_while(|repeat| repeat.steps.end > trip.start);
        for Repeat { steps, times, .. } in inside.filter(|it| it.steps.start >= trip.start && it.steps.end <= trip.end)
        {
            weights[steps.start - trip.start..steps.end - trip.start]
                .iter_mut()
                .for_each(|weight| *weight *= 1.0 + times);
        }
        weights.iter().sum()
    }

    /// How often a repeat's steps run again in all, with the repeats around it.
    pub fn reruns(&self, repeat: usize) -> f64 {
        let (own, later) = (&self.repeats[repeat], &self.repeats[repeat + 1..]);
        let around = later.iter().filter(|other| other.steps.start <= own.steps.start);
        around.fold(own.times, |times, other| times * (1.0 + other.times))
    }
}

impl BlockTrace {
    /// For each of so many instructions.
    pub fn tallies(&self, instructions: usize, shapes: &[Shape]) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); instructions];
        for wave in &self.waves {
            for (step, weight) in wave.steps.iter().zip(wave.weights()) {
                tallies[step.id.index()].add(step.tally(shapes), weight);
            }
        }
        tallies
    }

    pub fn first_accesses(&self) -> BTreeMap<InstructionId, FirstAccess> {
        let mut firsts = BTreeMap::new();
        for (wave, trace) in self.waves.iter().enumerate() {
            for &step in trace.steps.iter().filter(|step| step.address != 0) {
                firsts.entry(step.id).or_insert(FirstAccess { wave, step });
            }
        }
        firsts
    }
}
