//! Simulates one SIMD, issue by issue, with several waves that run the hot region for ever.
//!
//! The other SIMDs of the compute unit are taken to do the same, so a shared pipe is simply that much slower.

mod ledger;
mod program;
mod recorder;
mod simd;
mod units;

use ledger::Ledger;
pub(crate) use ledger::{Budget, CAUSES};
pub(crate) use program::Program;
use simd::Simd;

use warpwave_models::MemoryLevel;

use crate::dependence::Dependence;
use crate::findings::Timeline;

/// A round of more instructions than this is its own mean, and is measured once.
const LONGEST_ROUND: usize = 60_000;

/// How long a simulation may run, in instructions, and when it has settled.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// Short loops take many iterations to fill their queues.
    shortest_window: usize,
    /// Where the pace keeps wandering, the answer is its mean up to a window of this length.
    longest_window: usize,
    /// Two windows in a row that agree this well are the steady state.
    tolerance: f64,
}

impl Effort {
    /// For the figure that is compared and gated on.
    pub const MAIN: Self = Self { shortest_window: 400, longest_window: 8000, tolerance: 0.002 };
    /// For the figures beside it.
    pub const ASIDE: Self = Self { shortest_window: 200, longest_window: 1000, tolerance: 0.005 };
}

/// What one simulation is run with.
#[derive(Clone, Copy)]
pub(crate) struct Setup {
    pub memory: MemoryLevel,
    pub waves: usize,
    pub group_size: usize,
    pub effort: Effort,
}

/// Cycles per iteration per wave.
pub(crate) fn cycles(program: &Program, setup: Setup) -> f64 {
    settle(program, &mut Simd::new(program, setup), setup.effort)
}

/// The same and, for each step, the cycles in which the main pipe did no multiply-adds, in proportion.
pub(crate) fn account(program: &Program, setup: Setup) -> (f64, Vec<Budget>) {
    let mut simd = Simd::new(program, setup);
    let cycles = settle(program, &mut simd, setup.effort);
    let mut ledger = Ledger::new(program.priced, &simd);
    let mut iterations = setup.waves * setup.effort.shortest_window.div_ceil(setup.waves * program.ops.len());
    while iterations > 0 {
        let (wave, time) = simd.select();
        ledger.share_idle_time(time, &simd);
        let issue = simd.issue_run(wave, time);
        iterations -= usize::from(issue.step + 1 == program.ops.len());
        ledger.record(&issue);
    }
    (cycles, ledger.into_lost())
}

/// One iteration in the steady state, with a link for each of the waits.
pub(crate) fn timeline(program: &Program, setup: Setup, waits: &[Dependence]) -> Timeline {
    let mut simd = Simd::new(program, setup);
    settle(program, &mut simd, setup.effort);
    recorder::record(program, &mut simd, waits)
}

/// Measures over windows that double in length until the pace is steady.
fn settle(program: &Program, simd: &mut Simd, effort: Effort) -> f64 {
    let (waves, length) = (simd.waves(), program.ops.len());
    let (bound, pipe) = program.bound(waves as f64);
    let progress = program.progress(pipe);
    // Gives the time, and the iterations done. Waves stand at different places, so their progress is measured in the
    // work that sets the pace.
    let mut run_window = |rounds: usize| {
        let mut iterations = rounds * waves;
        while iterations > 0 {
            let (wave, time) = simd.select();
            iterations -= usize::from(simd.issue_run(wave, time).step + 1 == length);
            simd.pass_idle_steps(wave);
        }
        let done: u64 = simd.positions().map(|position| progress.before(position)).sum();
        let queued = pipe.map_or(0, |pipe| simd.backlog(pipe));
        (simd.now() as f64, (done as f64 - queued as f64) / progress.before(length) as f64)
    };
    let pace = |from: (f64, f64), to: (f64, f64)| (to.0 - from.0) / (to.1 - from.1).max(f64::MIN_POSITIVE);
    let mut rounds = effort.shortest_window.div_ceil(waves * length);
    let mut marks = [run_window(rounds); 2];
    let mut previous = f64::INFINITY;
    loop {
        let end = run_window(rounds);
        let cycles = pace(marks[1], end);
        if (cycles / previous - 1.0).abs() < effort.tolerance && cycles > bound * (1.0 - effort.tolerance) {
            return cycles;
        }
        if rounds * waves * length >= effort.longest_window && (previous.is_finite() || waves * length > LONGEST_ROUND)
        {
            return pace(marks[0], end);
        }
        (marks, rounds) = ([marks[1], end], if previous.is_finite() { 2 * rounds } else { rounds });
        previous = cycles;
    }
}
