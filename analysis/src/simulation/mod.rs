//! Simulates one SIMD, issue by issue, with several waves that run the hot region for ever.
//!
//! The other SIMDs of the compute unit are taken to do the same, so a shared pipe is simply that much slower.

mod clock;
mod ledger;
mod pipes;
mod program;
mod progress;
mod recorder;
mod register_file;
mod simd;
mod wave;
mod windows;

pub(crate) use ledger::{Budget, CAUSES, Lost};
pub(crate) use program::Program;
use progress::Progress;
use simd::Simd;
use windows::{Effort, Windows};

use warpwave_findings::MemoryLevel;

use crate::dependence::Dependence;
use warpwave_findings::Timeline;

/// With this many times the waves that would fill each other's waits if they fitted perfectly, they do fill them.
const SPARE: f64 = 2.0;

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

    /// How many of the waves get turns.
    fn round(self, program: &Program, lone_cycles: impl FnOnce() -> f64) -> usize {
        match program.goes_by_age && self.waves > 2 {
            true => self.ample_waves(program, lone_cycles(), program.bound(self.waves as f64).0).min(self.waves),
            false => self.waves,
        }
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
        Self::settled(Simd::new(program, setup), setup.round(program, lone_cycles), Effort::MAIN, None, lost)
    }

    pub fn of_lone_wave(program: &'a Program<'a>, setup: Setup) -> Self {
        Self::settled(Simd::new(program, Setup { waves: 1, ..setup }), 1, Effort::ALONE, None, None)
    }

    /// The cycles if loads came from another level, with which a lone wave takes `lone_cycles`.
    pub fn cycles_with(&self, memory: MemoryLevel, lone_cycles: impl Fn() -> f64) -> f64 {
        let (program, setup) = (self.simd.program, Setup { memory, ..self.simd.setup });
        if memory > self.simd.setup.memory {
            let expected = self.cycles.max(lone_cycles() / setup.waves as f64);
            return Self::settled(self.simd.with_memory(memory), setup.waves, Effort::ASIDE, Some(expected), None)
                .cycles;
        }
        // Where some waves will starve, a fresh start settles sooner.
        match setup.round(program, lone_cycles) {
            round if round < setup.waves => Self::settled(Simd::new(program, setup), round, Effort::MAIN, None, None),
            all => Self::settled(self.simd.with_memory(memory), all, Effort::ASIDE, Some(self.cycles), None),
        }
        .cycles
    }

    /// One iteration, with a link for each of the waits.
    pub fn timeline(mut self, waits: &[Dependence]) -> Timeline {
        recorder::record(self.simd.program, &mut self.simd, waits)
    }

    /// Measures window after window. The cycle budget is taken from the start of each that may be the last.
    fn settled(
        mut simd: Simd<'a>,
        round: usize,
        effort: Effort,
        mut previous: Option<f64>,
        mut lost: Option<&mut Lost>,
    ) -> Self {
        let (windows, progress) = (Windows::new(simd.program, simd.waves(), round, effort), Progress::new(&simd));
        simd.run(windows.warm_up);
        let (mut marks, mut window) = ([progress.mark(&simd); 2], 0);
        let cycles = loop {
            let mut iterations = windows.iterations(window);
            if let Some(lost) = lost.as_deref_mut().filter(|_| windows.may_be_last(window)) {
                ledger::account(&mut simd, windows.shortest, lost);
                iterations -= windows.shortest;
            }
            simd.run(iterations);
            let end = progress.mark(&simd);
            let cycles = end.pace_since(marks[1]);
            if windows.is_last(window, cycles, previous) {
                break end.pace_since(marks[0]);
            }
            (marks, previous, window) = ([marks[1], end], Some(cycles), window + 1);
        };
        if let Some(lost) = lost {
            ledger::complete(&mut simd, lost, cycles, windows.shortest, windows.longest.max(windows.warm_up));
        }
        Self { simd, cycles }
    }
}
