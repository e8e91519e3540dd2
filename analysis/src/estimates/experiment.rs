//! Finds the steady pace of a program on a unit, as the mean over runs whose blocks start at different times.

use warpwave_models::Machine;

use super::bounds::{Bounds, Limit};
use super::pace::{Pace, Progress};
use crate::index::WaveId;
use crate::random::fraction;
use crate::simulation::{ComputeUnit, Listener, Program, Residents, Time};

#[derive(Clone, Copy)]
pub(crate) struct Experiment<'a> {
    pub program: &'a Program,
    pub machine: &'a Machine,
    pub residents: Residents,
}

#[derive(Clone, Copy)]
pub(crate) struct Precision {
    /// Runs are added until the standard error of their mean is this share of it.
    error: f64,
    /// A run warms up for whole rounds of at least so many steps, and is then measured for twice as long.
    warm_up_steps: usize,
}

impl Precision {
    /// For the figure that is compared and gated on.
    pub const FINE: Self = Self { error: 0.0035, warm_up_steps: 2000 };
    /// For the figures beside it.
    pub const ROUGH: Self = Self { error: 0.015, warm_up_steps: 700 };
    /// For the price of advice. After a short warm-up, a loop with long queues still looks slower than it is.
    pub const SETTLED: Self = Self { warm_up_steps: Self::FINE.warm_up_steps, ..Self::ROUGH };

    pub fn tells_apart(self, one: f64, other: f64) -> bool {
        (one / other - 1.0).abs() > self.error
    }

    /// An error falls with the root of the work.
    fn most_issues(self) -> usize {
        (MOST_ISSUES_FOR_ONE_PERCENT * (0.01 / self.error).powi(2)) as usize
    }
}

/// This holds a fine figure to two million steps, or about a tenth of a second.
const MOST_ISSUES_FOR_ONE_PERCENT: f64 = 250_000.0;
/// A few runs can agree by chance. So one more is assumed that differs by this share, as runs of GEMMs often do.
const UNSEEN_DEVIATION: f64 = 0.025;
/// The shares of a budget need fewer runs than the pace does.
const METERED_RUNS: u64 = 4;

/// Is told when a run's start has worn off, and when the run ends.
pub(crate) trait Meter: Listener {
    fn set_counting(&mut self, _is_counting: bool) {}
}

impl Meter for () {}

impl<'a> Experiment<'a> {
    pub(super) fn bounds(self) -> Bounds {
        Bounds::new(self.program, self.machine, self.residents)
    }

    /// SIMD time per iteration per wave.
    pub fn cycles(self, precision: Precision, meter: &mut impl Meter) -> f64 {
        let (round, tightest) = (self.residents.waves * self.program.steps.len(), self.bounds().tightest());
        let (warm_up, simds) = (precision.warm_up_steps.div_ceil(round), self.residents.simds as f64);
        let mut runs = Vec::new();
        loop {
            runs.push(match runs.len() as u64 {
                seed @ ..METERED_RUNS => self.run(seed, tightest, warm_up, meter),
                seed => self.run(seed, tightest, warm_up, &mut ()),
            });
            let (pace, error) = mean_and_error(&runs, tightest.1 / simds);
            if error <= precision.error || runs.len() * 3 * warm_up * round >= precision.most_issues() {
                return pace * simds;
            }
        }
    }

    /// In a round, the waves finish one iteration each on average.
    fn run(self, seed: u64, (limit, bound): (Limit, f64), warm_up: usize, meter: &mut impl Meter) -> Progress {
        let mut pace = Pace::new(self.program, limit, bound * self.work_in_a_simd_cycle(limit));
        meter.set_counting(false);
        let mut unit = self.start(seed, meter);
        let [start, end] = [warm_up, 3 * warm_up].map(|rounds| {
            while pace.iterations < rounds * self.residents.waves {
                unit.step(&mut (&mut pace, &mut *meter));
            }
            meter.set_counting(true);
            pace.progress()
        });
        Progress { cycles: end.cycles - start.cycles, iterations: end.iterations - start.iterations }
    }

    /// Each block starts somewhere within the time that a round takes at best.
    pub fn start(self, seed: u64, listener: &mut impl Listener) -> ComputeUnit<'a> {
        let round = self.bounds().tightest().1 * self.residents.waves_per_simd();
        let start = |WaveId(wave)| (round * fraction(&[seed, (wave / self.residents.block_waves) as u64])) as Time;
        ComputeUnit::new(self.machine, self.residents, seed, |wave| (self.program, start(wave)), listener)
    }

    /// How much of a limit's own time one SIMD has for itself in a cycle.
    fn work_in_a_simd_cycle(self, limit: Limit) -> f64 {
        match limit {
            Limit::Pipe(pipe) => 1.0 / f64::from(self.program.pipes[pipe].shared_by),
            Limit::Dram => 1.0 / self.residents.simds as f64,
            Limit::Waves => self.residents.waves_per_simd(),
        }
    }
}

/// The cycles per iteration over all runs, and the standard error as a share of that.
fn mean_and_error(runs: &[Progress], bound: f64) -> (f64, f64) {
    let (cycles, count) = (runs.iter().map(|run| run.cycles).sum::<f64>().max(1.0), runs.len() as f64);
    let pace = cycles / runs.iter().map(|run| run.iterations).sum::<f64>().max(f64::MIN_POSITIVE);
    let squares: f64 = runs.iter().map(|run| (run.cycles - pace * run.iterations).powi(2)).sum();
    // No run beats the bound, so near it they cannot differ by much.
    let unseen = UNSEEN_DEVIATION.min((1.0 - bound / pace) / 4.0) / count;
    (pace, (squares.sqrt() / cycles).hypot(unseen))
}
