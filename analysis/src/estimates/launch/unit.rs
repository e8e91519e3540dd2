//! Simulates one unit that holds some blocks of one kind, for the time that they take.

use warpwave_models::Machine;

use super::programs::{BlockPrograms, Team};
use super::stopwatch::{Profile, Stopwatch};
use crate::index::WaveId;
use crate::random::fraction;
use crate::simulation::{ComputeUnit, Residents, Supply, Time};

/// A pace is measured over at least so many steps, and an even number of laps.
const LEAST_STEPS: usize = 16_000;
const MOST_LAPS: usize = 48;
/// Runs from different seeds are averaged, as far as so many steps go.
const STEPS_FOR_RUNS: f64 = 600_000.0;
const MOST_RUNS: u64 = 4;
/// No block starts again within a run.
const NO_TURNOVER: Time = 1 << 50;

#[derive(Clone, Copy)]
pub(super) struct Unit<'a> {
    pub machine: &'a Machine,
    pub simds: usize,
    pub instructions: usize,
    pub blocks: usize,
    pub supply: Supply,
    pub turnover: f64,
}

impl Unit<'_> {
    /// For a round of blocks among many, each of which starts when another ends.
    pub fn steady_round(self, programs: &BlockPrograms) -> Profile {
        self.with_loops(self.pace(&programs.whole, programs), programs)
    }

    /// For blocks that start together on an empty unit, and that no others follow.
    pub fn lone_round(self, programs: &BlockPrograms) -> Profile {
        let run = |seed: u64| {
            let (mut unit, mut watch) = self.start(&programs.whole, seed, NO_TURNOVER, 0.0);
            while watch.laps < self.blocks * programs.whole.route_of.len() {
                unit.step(&mut watch);
            }
            scaled(&watch.wave_cycles, watch.now)
        };
        self.with_loops(self.mean(&programs.whole, programs, 1, run), programs)
    }

    fn with_loops(self, whole: Profile, programs: &BlockPrograms) -> Profile {
        let mut profile = Profile::new(self.instructions);
        profile.add(&whole, programs.whole.times);
        programs.loops.iter().for_each(|team| profile.add(&self.pace(team, programs), team.times));
        profile
    }

    /// Over runs of so many laps, of which a team gets as many as its share of the block's steps pays for.
    fn mean(self, team: &Team, programs: &BlockPrograms, laps: usize, run: impl Fn(u64) -> Profile) -> Profile {
        let all: f64 = programs.teams().map(|team| team.times * team.steps() as f64).sum();
        let runs = ((STEPS_FOR_RUNS * team.times / all) as u64 / (laps * self.blocks) as u64).clamp(1, MOST_RUNS);
        let mut profile = Profile::new(self.instructions);
        (0..runs).for_each(|seed| profile.add(&run(seed), 1.0 / runs as f64));
        profile
    }

    /// For one lap of each block, in the steady state.
    fn pace(self, team: &Team, programs: &BlockPrograms) -> Profile {
        let (waves, steps) = (self.blocks * team.route_of.len(), self.blocks * team.steps());
        let laps = LEAST_STEPS.div_ceil(steps).clamp(2, MOST_LAPS).next_multiple_of(2);
        let first = &team.routes[0].program;
        let own_time = first.steps.iter().map(|step| f64::from(step.hold)).sum::<f64>() + self.supply.latencies[2];
        let run = |seed: u64| {
            let (mut unit, mut watch) = self.start(team, seed, self.turnover.round() as Time, own_time);
            let [start, end] = [laps / 2, laps / 2 + laps].map(|laps| {
                watch.wave_cycles = Profile::new(self.instructions);
                while watch.laps < laps * waves {
                    unit.step(&mut watch);
                }
                (watch.now, watch.steps)
            });
            let cycles = (end.0 - start.0).max(1.0) / (end.1 - start.1) as f64 * steps as f64;
            // The unit stands empty where all its blocks happen to be between two.
            let empty = if first.repeats { 0.0 } else { (self.turnover / cycles).min(1.0).powi(self.blocks as i32) };
            Profile { cycles, ..scaled(&watch.wave_cycles, cycles * (1.0 - empty)) }
        };
        self.mean(team, programs, laps / 2 + laps, run)
    }

    /// The blocks start at any time up to `within`.
    fn start<'t>(self, team: &'t Team, seed: u64, turnover: Time, within: f64) -> (ComputeUnit<'t>, Stopwatch<'t>)
    where
        Self: 't,
    {
        let block_waves = team.route_of.len();
        let residents = Residents { simds: self.simds, waves: self.blocks * block_waves, block_waves };
        let mut watch = Stopwatch::new(team, residents.waves, self.instructions);
        let launch = |WaveId(wave)| {
            let start = within * fraction(&[seed, (wave / block_waves) as u64]);
            (&team.routes[team.route_of[wave % block_waves]].program, start as Time)
        };
        let unit = ComputeUnit::new(self.machine, residents, seed, launch, &mut watch);
        let model = &self.machine.model;
        (unit.in_launch(model, self.supply, turnover, seed).following(model, team.script.as_ref()), watch)
    }
}

/// The same shares, of so many cycles.
fn scaled(wave_cycles: &Profile, cycles: f64) -> Profile {
    let mut profile = Profile::new(wave_cycles.shares.len());
    profile.add(wave_cycles, cycles / wave_cycles.attributed().max(1.0));
    Profile { cycles, ..profile }
}
