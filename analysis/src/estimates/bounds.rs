//! Works out, with no simulation, the cycles that each part of a unit needs for one iteration of one wave.

use warpwave_models::Machine;

use crate::index::PipeId;
use crate::simulation::{Program, Residents};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Limit {
    Pipe(PipeId),
    Dram,
    /// The waves' own pace, with nothing to wait for.
    Waves,
}

pub(super) struct Bounds(pub Vec<(Limit, f64)>);

impl Bounds {
    pub fn new(program: &Program, machine: &Machine, residents: Residents) -> Self {
        let sum = |figure: &dyn Fn(&_) -> u32| program.steps.iter().map(|step| f64::from(figure(step))).sum::<f64>();
        let named = (0..program.pipes.len()).map(PipeId).filter(|pipe| program.pipes[*pipe].name.is_some());
        let load = |pipe: PipeId| sum(&|step| program.demand(step, pipe)) * f64::from(program.pipes[pipe].shared_by);
        let others = [
            (Limit::Dram, program.dram_bytes() / machine.dram_bytes_per_simd_cycle()),
            (Limit::Waves, sum(&|step| step.hold) / residents.waves_per_simd()),
        ];
        Self(
            named
                .map(|pipe| (Limit::Pipe(pipe), load(pipe)))
                .chain(others)
                .filter(|(_, cycles)| *cycles > 0.0)
                .collect(),
        )
    }

    pub fn tightest(&self) -> (Limit, f64) {
        self.0.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Limit::Waves, 0.0))
    }

    /// Of the pipes and DRAM.
    pub fn busiest(&self) -> Option<(Limit, f64)> {
        self.0.iter().copied().filter(|(limit, _)| *limit != Limit::Waves).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl Limit {
    pub fn name(self, program: &Program) -> String {
        match self {
            Self::Pipe(pipe) => program.pipes[pipe].name.clone().unwrap_or_default(),
            Self::Dram => "dram".into(),
            Self::Waves => "wave".into(),
        }
    }
}
