//! Says where the cycles of one iteration go: in all, and step by step.

use std::collections::BTreeMap;

use warpwave_findings::{Cause, rounded};

use super::bounds::{Bounds, Limit};
use crate::index::StepId;
use crate::simulation::{Program, Step};

/// Cycles by [`Cause`].
pub(super) type Budget = [f64; Cause::ALL.len()];

/// For each step. The multiply-adds' own time is exact, and the rest is shared out as the simulation saw it.
pub(super) struct StepBudgets(pub Vec<Budget>);

impl StepBudgets {
    pub fn new(program: &Program, bounds: &Bounds, cycles: f64, mut lost: Vec<Budget>) -> Self {
        let (in_all, multiplying) = (|lost: &[Budget]| lost.as_flattened().iter().sum::<f64>(), program.main_cycles());
        let rest = (cycles - multiplying).max(0.0);
        if let Some((limit, _)) = bounds.busiest().filter(|(_, load)| *load > 0.98 * cycles) {
            charge_backlog(program, limit, (rest - in_all(&lost)).max(0.0), &mut lost);
        }
        let seen = in_all(&lost);
        match lost.last_mut().filter(|_| seen == 0.0) {
            Some(last) => last[Cause::Dependences as usize] = rest,
            None => lost.as_flattened_mut().iter_mut().for_each(|own| *own *= rest / seen),
        }
        // Multiply-adds in several pipes overlap.
        let share = (cycles / multiplying).min(1.0);
        for (budget, step) in lost.iter_mut().zip(&program.steps).filter(|(_, step)| step.is_main) {
            let interval = f64::from(step.interval) * share;
            budget[Cause::FmaAtPeak as usize] = step.peak_cycles.unwrap_or(0.0).min(interval);
            budget[Cause::FmaBelowPeak as usize] = interval - budget[Cause::FmaAtPeak as usize];
        }
        Self(lost)
    }

    pub fn total(&self) -> Budget {
        sum(self.0.iter())
    }

    pub fn on(&self, steps: &[StepId]) -> Budget {
        sum(steps.iter().map(|&step| &self.0[step]))
    }
}

/// Waves can run ahead of a full pipe for longer than a run lasts. What they lose later goes to the steps that fill it.
fn charge_backlog(program: &Program, limit: Limit, cycles: f64, lost: &mut [Budget]) {
    let load = |step: &Step| match limit {
        _ if step.is_main => 0.0,
        Limit::Pipe(pipe) => f64::from(program.demand(step, pipe)),
        _ => step.access().map_or(0.0, |access| access.dram_bytes),
    };
    let total: f64 = program.steps.iter().map(load).sum();
    for (budget, step) in lost.iter_mut().zip(&program.steps).filter(|(_, step)| load(step) > 0.0) {
        budget[step.queue_cause() as usize] += cycles * load(step) / total;
    }
}

fn sum<'b>(budgets: impl Iterator<Item = &'b Budget>) -> Budget {
    budgets.fold(Budget::default(), |sum, own| std::array::from_fn(|cause| sum[cause] + own[cause]))
}

pub(super) fn by_cause(budget: Budget) -> BTreeMap<Cause, f64> {
    Cause::ALL.iter().copied().zip(budget.map(|cycles| rounded(cycles, 3))).collect()
}
