//! Where the cycles of one iteration go: in all, and step by step.

use std::collections::BTreeMap;

use crate::pricing::{Priced, Step, Steps};
use crate::simulation::{Budget, CAUSES, Lost};
use warpwave_findings::{Cause, rounded};

/// The multiply-adds' own time is exact. The rest is shared out as the simulation saw it.
pub(crate) struct Spent<'a> {
    pub total: Budget,
    steps: &'a Steps,
    lost: Lost,
    /// Below 1 where multiply-adds overlap, in several pipes.
    share: f64,
}

impl<'a> Spent<'a> {
    pub fn new(priced: &'a Priced, cycles: f64, mut lost: Lost) -> Self {
        let (steps, multiplying) = (&priced.steps, priced.main_cycles());
        let (seen, rest) = (lost.total.iter().sum::<f64>(), (cycles - multiplying).max(0.0));
        match seen > 0.0 {
            true => lost.scale(rest / seen),
            false => lost.add(steps.len() - 1, Cause::Dependences, rest),
        }
        let (mut total, share) = (lost.total, (cycles / multiplying).min(1.0));
        let main = steps.counted().filter(|(step, _)| step.is_main);
        main.for_each(|(step, count)| add_multiplying(&mut total, step, share, count.into()));
        Self { total, steps, lost, share }
    }

    /// Frees what only [`Self::on`] needs.
    pub fn forget_steps(&mut self) {
        self.lost = Lost::new(0);
    }

    /// Only where the simulation was asked to account by step.
    pub fn on(&self, steps: &[usize]) -> Budget {
        let mut sum = [0.0; CAUSES];
        for &step in steps {
            sum.iter_mut().zip(self.lost.at(step)).for_each(|(sum, own)| *sum += own);
            if self.steps[step].is_main {
                add_multiplying(&mut sum, &self.steps[step], self.share, 1.0);
            }
        }
        sum
    }
}

fn add_multiplying(budget: &mut Budget, step: &Step, share: f64, count: f64) {
    let interval = f64::from(step.interval) * share;
    let at_peak = step.peak_cycles.unwrap_or(0.0).min(interval);
    budget[Cause::FmaAtPeak as usize] += count * at_peak;
    budget[Cause::FmaBelowPeak as usize] += count * (interval - at_peak);
}

pub(crate) fn by_cause(budget: Budget) -> BTreeMap<Cause, f64> {
    Cause::ALL.iter().copied().zip(budget.map(|cycles| rounded(cycles, 3))).collect()
}
