//! Sums up what blocks ask of each pipe and each level of memory.

use warpwave_findings::{Bottleneck, Cause};
use warpwave_ir::Backlog;

use super::programs::BlockPrograms;
use crate::estimates::budget::Budget;
use crate::index::PipeId;
use crate::simulation::{Job, Step};

#[derive(Clone, Default)]
pub(super) struct Loads {
    /// For each pipe: the cycles of a whole unit, by the kind of work.
    pipes: Vec<Budget>,
    /// The same for the main work at the data-sheet peak.
    pub peak_cycles: f64,
    /// At L2, the last-level cache and DRAM.
    pub bytes: [f64; 3],
}

impl Loads {
    /// Adds so many blocks, on units with so many SIMDs.
    pub fn add(&mut self, programs: &BlockPrograms, blocks: f64, simds: usize) {
        for team in programs.teams() {
            for (index, route) in team.routes.iter().enumerate() {
                let times = blocks * team.times * team.route_of.iter().filter(|&&own| own == index).count() as f64;
                let pipes = &route.program.pipes;
                self.pipes.resize(pipes.len(), Budget::default());
                for step in &route.program.steps {
                    for claim in step.claims.iter().skip(step.is_paired.into()).filter(|claim| claim.waits) {
                        let share = f64::from(pipes[claim.pipe].shared_by) / simds as f64;
                        let cause = kind_of_work(step, claim.pipe, pipes[claim.pipe].shared_by > 1, route.program.slot);
                        self.pipes[claim.pipe][cause as usize] += times * share * f64::from(claim.cycles);
                    }
                    self.peak_cycles += times / simds as f64 * step.peak_cycles.filter(|_| step.is_main).unwrap_or(0.0);
                    if let Some(Job::Transfer(transfer)) = step.jobs.first() {
                        self.bytes = std::array::from_fn(|level| self.bytes[level] + times * transfer.bytes[level]);
                    }
                }
            }
        }
    }

    /// Each pipe's cycles, named after what takes most of them.
    pub fn pipes(&self) -> impl Iterator<Item = (Bottleneck, f64)> {
        self.pipes.iter().map(|budget| {
            let (all, of) = (budget.iter().sum::<f64>(), |cause: Cause| budget[cause as usize]);
            let name = match () {
                _ if of(Cause::FmaAtPeak) >= 0.8 * all => Bottleneck::FmaPipe,
                _ if of(Cause::ConstantMemory) > all / 2.0 => Bottleneck::ConstantMemory,
                _ if of(Cause::SharedMemory) + of(Cause::GlobalMemory) <= all / 2.0 => Bottleneck::OtherWork,
                _ if of(Cause::SharedMemory) > of(Cause::GlobalMemory) => Bottleneck::SharedBandwidth,
                _ => Bottleneck::L1Bandwidth,
            };
            (name, all)
        })
    }
}

fn kind_of_work(step: &Step, pipe: PipeId, is_shared: bool, slot: Option<PipeId>) -> Cause {
    match () {
        // A matrix instruction's operands may come through shared memory.
        _ if step.class.is_matrix() && is_shared && !step.jobs.contains(&Job::Join(Backlog::Products)) => {
            Cause::SharedMemory
        }
        _ if step.is_main => Cause::FmaAtPeak,
        _ if slot == Some(pipe) => Cause::OtherWork,
        _ => step.queue_cause(),
    }
}
