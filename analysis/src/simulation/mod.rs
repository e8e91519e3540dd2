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

use crate::dependence::Dependence;
use crate::findings::Timeline;

/// Two windows in a row that agree this well are the steady state.
const TOLERANCE: f64 = 0.002;
/// Short loops take many iterations to fill their queues.
const SHORTEST_WINDOW: usize = 400;
/// Where the pace keeps wandering, the window that reaches this many issues is the answer.
const LONGEST_WINDOW: usize = 60_000;

pub(crate) struct Outcome {
    /// Per iteration per wave.
    pub cycles: f64,
    /// For each step, the cycles in which the main pipe did no multiply-adds, in proportion.
    pub lost: Vec<Budget>,
}

pub(crate) fn run(program: &Program, waves: usize, group_size: usize) -> Outcome {
    settle(program, &mut Simd::new(program, waves, group_size), waves)
}

/// One iteration in the steady state, with a link for each of the waits.
pub(crate) fn timeline(program: &Program, waves: usize, group_size: usize, waits: &[Dependence]) -> Timeline {
    let mut simd = Simd::new(program, waves, group_size);
    settle(program, &mut simd, waves);
    recorder::record(program, &mut simd, waits)
}

/// Measures over windows that double in length until the pace is steady.
fn settle(program: &Program, simd: &mut Simd, waves: usize) -> Outcome {
    let (bound, progress) = program.pace_setter(waves);
    let per_round = waves * program.priced.steps.len();
    let mut rounds = SHORTEST_WINDOW.div_ceil(per_round);
    let mut ledger = Ledger::new(program.priced);
    let mut run_window = |rounds: usize, ledger: &mut Ledger| {
        let mut left = rounds * waves;
        while left > 0 {
            let (wave, time) = simd.select();
            ledger.share_idle_time(time, (0..waves).filter_map(|wave| simd.stalls_of(wave)));
            let issue = simd.issue(wave, time);
            left -= usize::from(issue.step + 1 == program.priced.steps.len());
            ledger.record(&issue);
        }
        // Waves stand at different places, so their progress is measured in the work that sets the pace.
        let done: u64 = simd.positions().map(|position| progress.before(position)).sum();
        (simd.now() as f64, done as f64 / progress.before(program.priced.steps.len()) as f64)
    };
    let mut mark = run_window(rounds, &mut ledger);
    let mut previous = f64::INFINITY;
    loop {
        ledger.clear();
        let end = run_window(rounds, &mut ledger);
        let cycles = (end.0 - mark.0) / (end.1 - mark.1).max(f64::MIN_POSITIVE);
        let is_steady = (cycles / previous - 1.0).abs() < TOLERANCE && cycles > bound * (1.0 - TOLERANCE);
        if is_steady || rounds * per_round >= LONGEST_WINDOW {
            return Outcome { cycles, lost: ledger.into_lost() };
        }
        (mark, previous, rounds) = (end, cycles, 2 * rounds);
    }
}
