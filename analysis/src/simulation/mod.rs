//! Simulates one SIMD, issue by issue, with several waves that run the hot region for ever.
//!
//! The other SIMDs of the compute unit are taken to do the same, so a shared pipe is simply that much slower.

mod clock;
mod ledger;
mod pipes;
mod program;
mod recorder;
mod register_file;
mod simd;
mod wave;

pub(crate) use ledger::{Budget, CAUSES, Lost};
pub(crate) use program::Program;
use simd::Simd;

use warpwave_models::MemoryLevel;

use crate::dependence::Dependence;
use crate::findings::Timeline;

/// A window of this many instructions is long enough, however few iterations it has.
const LONGEST_WINDOW: usize = 60_000;
/// In a crowd, half a round of more instructions than this shows the pace as well as a whole one.
const LONG_ROUND: usize = 2500;

/// With this many times the waves that would fill each other's waits if they fitted perfectly, they do fill them.
const SPARE: f64 = 2.0;

/// How long a simulation runs. A round is an iteration for each wave that gets turns.
#[derive(Clone, Copy)]
struct Effort {
    /// In instructions: short loops take many iterations to fill their queues.
    shortest_window: usize,
    /// Where the pace keeps wandering, the answer is its mean up to a window of this many iterations and instructions.
    enough: (usize, usize),
    /// Two windows in a row that agree this well are the steady state, and give their mean. Long ones have up to eight
    /// times the leeway, since going on would cost much and change little.
    tolerance: f64,
    /// From this many waves on, they even out each other's luck if they go by age, and shorter windows will do.
    crowd: usize,
}

impl Effort {
    /// For the figure that is compared and gated on.
    const MAIN: Self = Self { shortest_window: 400, enough: (100, 1600), tolerance: 0.002, crowd: 8 };
    /// For the figures beside it.
    const ASIDE: Self = Self { shortest_window: 200, enough: (16, 400), tolerance: 0.005, crowd: usize::MAX };
    /// A wave that meets no other settles at once.
    const ALONE: Self = Self { shortest_window: 50, ..Self::ASIDE };
}

/// What one simulation is run with.
#[derive(Clone, Copy)]
pub(crate) struct Setup {
    pub memory: MemoryLevel,
    pub waves: usize,
    pub group_size: usize,
}

impl Setup {
    /// How many waves are sure to keep a SIMD at this pace, if one alone takes `lone_cycles` for an iteration. Those
    /// that meet at barriers come in whole groups, and wait for each other.
    pub fn ample_waves(self, program: &Program, lone_cycles: f64, pace: f64) -> usize {
        let together = if program.has_barriers { self.group_size.max(1) } else { 1 };
        let needed = (lone_cycles / pace).min(self.waves as f64) + (together - 1) as f64;
        ((SPARE * needed).ceil() as usize).max(1).next_multiple_of(together)
    }
}

/// A SIMD that has reached its steady state.
pub(crate) struct Steady<'a> {
    simd: Simd<'a>,
    /// Per iteration per wave.
    pub cycles: f64,
}

impl<'a> Steady<'a> {
    /// `lone_cycles` gives what [`Self::of_lone_wave`] finds. `lost` gets the cycles in which the main pipe did no
    /// multiply-adds, in proportion.
    pub fn new(
        program: &'a Program<'a>,
        setup: Setup,
        lone_cycles: impl FnOnce() -> f64,
        lost: Option<&mut Lost>,
    ) -> Self {
        let round = match program.goes_by_age && setup.waves > 2 {
            true => setup.ample_waves(program, lone_cycles(), program.bound(setup.waves as f64).0).min(setup.waves),
            false => setup.waves,
        };
        Self::settled(Simd::new(program, setup), round, Effort::MAIN, None, lost)
    }

    pub fn of_lone_wave(program: &'a Program<'a>, setup: Setup) -> Self {
        Self::settled(Simd::new(program, Setup { waves: 1, ..setup }), 1, Effort::ALONE, None, None)
    }

    /// The cycles if, from here on, loads came from another level.
    pub fn cycles_with(&self, memory: MemoryLevel) -> f64 {
        Self::settled(self.simd.with_memory(memory), self.simd.waves(), Effort::ASIDE, Some(self.cycles), None).cycles
    }

    /// One iteration, with a link for each of the waits.
    pub fn timeline(mut self, waits: &[Dependence]) -> Timeline {
        recorder::record(self.simd.program, &mut self.simd, waits)
    }

    /// Measures over windows that double in length until the pace is steady, after a round or more to warm up. The cycle
    /// budget is taken from the start of each window but the first.
    fn settled(
        mut simd: Simd<'a>,
        round: usize,
        effort: Effort,
        mut previous: Option<f64>,
        mut lost: Option<&mut Lost>,
    ) -> Self {
        let (waves, length) = (simd.waves(), simd.program.ops.len());
        let (bound, pipe) = simd.program.bound(waves as f64);
        let progress = simd.program.progress(pipe);
        let warm_up = effort.shortest_window.div_ceil(round * length) * round;
        let is_crowded = simd.program.goes_by_age && waves >= effort.crowd;
        let shortest =
            if is_crowded && round > 3 && round * length > LONG_ROUND { 2 * round.div_ceil(4) } else { warm_up };
        let longest = effort.enough.0.max(effort.enough.1.div_ceil(length)).min(LONGEST_WINDOW.div_ceil(length));
        // Gives the time, and the iterations done. Waves stand at different places, so their progress is measured in
        // the work that sets the pace.
        let mut run_window = |mut iterations: usize, lost: Option<&mut Lost>| {
            if let Some(lost) = lost {
                ledger::account(&mut simd, shortest, lost);
                iterations -= shortest;
            }
            simd.run(iterations);
            simd.show_waits();
            let done: u64 = simd.positions().map(|position| progress.before(position)).sum();
            let queued = pipe.map_or(0, |pipe| simd.backlog(pipe));
            (simd.now() as f64, (done as f64 - queued as f64) / progress.before(length) as f64)
        };
        let pace = |from: (f64, f64), to: (f64, f64)| (to.0 - from.0) / (to.1 - from.1).max(f64::MIN_POSITIVE);
        let (mut iterations, mut marks, mut is_first) = (shortest, [run_window(warm_up, None); 2], true);
        let cycles = loop {
            let may_be_last = !is_first || shortest * length > LONGEST_WINDOW;
            let end = run_window(iterations, lost.as_deref_mut().filter(|_| may_be_last));
            let cycles = pace(marks[1], end);
            let change = previous.map_or(f64::INFINITY, |previous| (cycles / previous - 1.0).abs());
            let leeway =
                (iterations / waves).max(if is_crowded { iterations * length / 1000 } else { 0 }).clamp(1, 8) as f64;
            let is_steady = cycles > bound * (1.0 - effort.tolerance) && change < effort.tolerance * leeway;
            if is_steady || may_be_last && iterations >= longest {
                break pace(marks[0], end);
            }
            (marks, previous) = ([marks[1], end], Some(cycles));
            if !std::mem::take(&mut is_first) {
                iterations *= 2;
            }
        };
        if let Some(lost) = lost {
            ledger::complete(&mut simd, lost, cycles, shortest, longest.max(warm_up));
        }
        Self { simd, cycles }
    }
}
