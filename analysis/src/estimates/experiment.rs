//! Finds the steady pace of a program on a unit, as the mean over runs whose blocks start at different times.

use warpwave_models::Machine;

use super::bounds::{Bounds, Limit};
use super::pace::{Pace, Progress};
use crate::random::fraction;
use crate::simulation::{Layout, Listener, Program, Time, Unit};

#[derive(Clone, Copy)]
pub(super) struct Experiment<'a> {
    pub program: &'a Program,
    pub machine: &'a Machine,
    pub layout: Layout,
}

/// Runs are added until the standard error of their mean is this share of it, or they have issued so many steps.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    error: f64,
    most_issues: usize,
}

impl Precision {
    /// For the figure that is compared and gated on.
    pub const FINE: Self = Self { error: 0.001, most_issues: 2_000_000 };
    /// For the figures beside it.
    pub const ROUGH: Self = Self { error: 0.01, most_issues: 40_000 };
}

/// Is told when a run's start has worn off, and when the run ends.
pub(super) trait Meter: Listener {
    fn set_counting(&mut self, _is_counting: bool) {}
}

impl Meter for () {}

fn knob(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |it| it.parse().unwrap())
}

impl<'a> Experiment<'a> {
    pub fn bounds(self) -> Bounds {
        Bounds::new(self.program, self.machine, self.layout)
    }

    /// SIMD time per iteration per wave.
    pub fn cycles(self, precision: Precision, meter: &mut impl Meter) -> f64 {
        let (mut runs, mut issues) = (Vec::new(), 0);
        let round = self.layout.waves * self.program.steps.len();
        let warm_up = knob("K_SHORT", 2000).div_ceil(round).max(knob("K_WARM", 1));
        let measured = 2 * (warm_up * knob("K_MEAS", 2)).div_ceil(2);
        loop {
            runs.push(self.run(runs.len() as u64, warm_up, measured, meter));
            issues += (warm_up + measured) * round;
            let (pace, error) = mean_and_error(&runs);
            if runs.len() >= knob("K_MIN", 3) && error <= precision.error || issues >= precision.most_issues {
                if knob("K_LOG", 0) > 0 {
                    eprintln!(
                        "{:?} steps {} runs {} issues {issues} pace {:.2} err {error:.4} bound {:.1}",
                        self.layout,
                        self.program.steps.len(),
                        runs.len(),
                        pace * self.layout.simds as f64,
                        self.bounds().tightest().1
                    );
                }
                return pace * self.layout.simds as f64;
            }
        }
    }

    /// In a round, the waves finish one iteration each on average.
    fn run(self, seed: u64, warm_up: usize, measured: usize, meter: &mut impl Meter) -> Progress {
        let (limit, bound) = self.bounds().tightest();
        let mut pace = Pace::new(self.program, limit, bound * self.work_in_a_simd_cycle(limit));
        meter.set_counting(false);
        let mut unit = self.start(seed, meter);
        let [start, end] = [warm_up, warm_up + measured].map(|rounds| {
            while pace.iterations < rounds * self.layout.waves {
                unit.step(&mut (&mut pace, &mut *meter));
            }
            meter.set_counting(true);
            pace.progress()
        });
        Progress { cycles: end.cycles - start.cycles, iterations: end.iterations - start.iterations }
    }

    /// Each block starts somewhere within the time that a round takes at best.
    pub fn start(self, seed: u64, listener: &mut impl Listener) -> Unit<'a> {
        let round = self.bounds().tightest().1 * self.layout.waves_per_simd();
        let start = |wave: usize| (round * fraction(&[seed, (wave / self.layout.block_waves) as u64])) as Time;
        Unit::new(self.machine, self.layout, seed, |wave| (self.program, start(wave)), listener)
    }

    /// How much of a limit's own time one SIMD has for itself in a cycle.
    fn work_in_a_simd_cycle(self, limit: Limit) -> f64 {
        match limit {
            Limit::Pipe(pipe) => 1.0 / f64::from(self.program.pipes[pipe.0].shared_by),
            Limit::Dram => 1.0 / self.layout.simds as f64,
            Limit::Waves => self.layout.waves_per_simd(),
        }
    }
}

/// The cycles per iteration over all runs, and the standard error as a share of that.
fn mean_and_error(runs: &[Progress]) -> (f64, f64) {
    let (cycles, count) = (runs.iter().map(|run| run.cycles).sum::<f64>().max(1.0), runs.len() as f64);
    let pace = cycles / runs.iter().map(|run| run.iterations).sum::<f64>().max(f64::MIN_POSITIVE);
    let squares: f64 = runs.iter().map(|run| (run.cycles - pace * run.iterations).powi(2)).sum();
    (pace, (squares * count / (count - 1.0)).sqrt() / cycles)
}
