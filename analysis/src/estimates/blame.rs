//! Moves lost cycles from the instructions at which waves stand to those that keep them there.

use warpwave_findings::Cause;
use warpwave_ir::Space;

use super::budget::{Budget, StepBudgets};
use super::priced_region::PricedRegion;
use super::waits;
use crate::passes::dependence::Dependence;
use crate::simulation::Step;

const QUEUES: [Cause; 4] = [Cause::SharedMemory, Cause::GlobalMemory, Cause::ConstantMemory, Cause::OtherWork];
/// In pipes that are busy for this share of the time, an instruction waits for those before it.
const CROWDED: f64 = 0.5;

pub(super) fn blamed(priced: &PricedRegion, spent: &StepBudgets) -> StepBudgets {
    let (context, mut budgets) = (priced.context, spent.0.clone());
    to_producers(priced, &mut budgets);
    let cycles: f64 = spent.total().iter().sum();
    for cause in QUEUES {
        let load = |step: &Step| {
            let in_dram = step.access().map_or(0.0, |it| it.dram_bytes / context.machine.dram_bytes_per_simd_cycle());
            if step.queue_cause() == cause && !step.is_main { in_dram.max(step.interval.into()) } else { 0.0 }
        };
        let (all, lost) = (priced.program.steps.iter().map(load).sum::<f64>(), spent.total()[cause as usize]);
        for (budget, step) in budgets.iter_mut().zip(&priced.program.steps).filter(|_| all > CROWDED * cycles) {
            budget[cause as usize] = lost * load(step) / all;
        }
    }
    // An exchange between lanes goes through the pipe of shared memory, in kernels that have none too.
    for (budget, instruction) in budgets.iter_mut().zip(context.region.instructions(context.kernel)) {
        if instruction.access.is_none_or(|access| access.space != Space::Shared) && !instruction.class.is_matrix() {
            budget[Cause::OtherWork as usize] += std::mem::take(&mut budget[Cause::SharedMemory as usize]);
        }
    }
    StepBudgets(budgets)
}

/// A wait goes to the slowest of the instructions that it is for.
fn to_producers(priced: &PricedRegion, budgets: &mut [Budget]) {
    let (context, steps, spent) = (priced.context, &priced.program.steps, budgets.to_vec());
    let mut edges = waits::visible(context.kernel, context.region, &priced.dependences);
    edges.extend(priced.dependences.iter().filter(|it| !steps[it.consumer].inputs.is_empty()));
    let kind = |edge: &Dependence| (edge.consumer, steps[edge.producer].wait_cause());
    let delay = |edge: &Dependence| steps[edge.producer].delay(edge.through, &context.machine.model);
    edges.sort_by_cached_key(|edge| (kind(edge), std::cmp::Reverse(delay(edge)), edge.distance));
    edges.dedup_by_key(|edge| kind(edge));
    for edge in edges {
        let cause = kind(&edge).1 as usize;
        budgets[edge.consumer][cause] -= spent[edge.consumer][cause];
        budgets[edge.producer][cause] += spent[edge.consumer][cause];
    }
}
