//! How far the waves have come. They stand at different places, so it is measured in the work that sets the pace.

use super::simd::Simd;
use crate::pricing::{Step, Steps};

const STRIDE: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Mark {
    cycles: f64,
    iterations: f64,
}

impl Mark {
    /// Cycles per iteration.
    pub fn pace_since(self, earlier: Self) -> f64 {
        (self.cycles - earlier.cycles) / (self.iterations - earlier.iterations).max(f64::MIN_POSITIVE)
    }
}

pub(super) struct Progress<'a> {
    steps: &'a Steps,
    /// The pipe that sets the pace, if the waves themselves do not.
    pipe: Option<usize>,
    /// The work in each kind of step.
    parts: Vec<u64>,
    /// The work before every [`STRIDE`]th step, and then all of it. A `RunningSum` would keep a figure for each
    /// step, while a huge region's memory is at its peak.
    sums: Vec<u64>,
}

impl<'a> Progress<'a> {
    pub fn new(simd: &Simd<'a>) -> Self {
        let (program, steps) = (simd.program, &simd.program.priced.steps);
        let (_, pipe) = program.bound(simd.waves() as f64);
        let part = |step: &Step| match pipe {
            Some(pipe) => program.priced.demand(step, pipe),
            None => step.hold.max((program.wave_pace == 0.0).into()),
        };
        let parts: Vec<u64> = steps.kinds.iter().map(|step| part(step).into()).collect();
        let mut sums = vec![0; steps.len().div_ceil(STRIDE) + 1];
        for (index, kinds) in steps.kind_of.chunks(STRIDE).enumerate() {
            sums[index + 1] = sums[index] + kinds.iter().map(|&kind| parts[kind as usize]).sum::<u64>();
        }
        Self { steps, pipe, parts, sums }
    }

    pub fn mark(&self, simd: &Simd) -> Mark {
        let whole = self.sums[self.sums.len() - 1];
        let before = |position: usize| {
            let (iterations, step) = (position / self.steps.len(), position % self.steps.len());
            let rest = self.steps.kind_of[step - step % STRIDE..step].iter().map(|&kind| self.parts[kind as usize]);
            iterations as u64 * whole + self.sums[step / STRIDE] + rest.sum::<u64>()
        };
        let issued: u64 = simd.positions().map(before).sum();
        let queued = self.pipe.map_or(0, |pipe| simd.backlog(pipe));
        Mark { cycles: simd.now() as f64, iterations: (issued as f64 - queued as f64) / whole as f64 }
    }
}
