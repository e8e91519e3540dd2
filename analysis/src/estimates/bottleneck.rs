//! Names what sets the pace, from the bounds and the cycle budget.

use warpwave_findings::{Bottleneck, Cause};

use super::bounds::{Bounds, Limit};
use super::budget::Budget;
use crate::simulation::Program;

/// A pipe that is busy for this share of the time is what sets the pace.
const SATURATED: f64 = 0.8;

/// `copy_load` is the share of the time in which the copy engine is busy.
pub(super) fn bottleneck(
    program: &Program,
    bounds: &Bounds,
    cycles: f64,
    budget: &Budget,
    copy_load: f64,
) -> Bottleneck {
    let spent = |cause: &Cause| budget[*cause as usize];
    if spent(&Cause::FmaAtPeak) + spent(&Cause::FmaBelowPeak) >= SATURATED * cycles {
        return Bottleneck::FmaPipe;
    }
    if copy_load >= SATURATED {
        return Bottleneck::CopyBandwidth;
    }
    // Saturated memory is the limit, whatever the waves happen to be waiting for.
    let saturated = bounds.busiest().filter(|(_, load)| *load >= SATURATED * cycles);
    if let Some(bottleneck) = saturated.and_then(|(limit, _)| bandwidth_of(program, limit)) {
        return bottleneck;
    }
    let is_multiplying = |cause: &Cause| matches!(cause, Cause::FmaAtPeak | Cause::FmaBelowPeak);
    // With another pipe full, the waves wait for that. Otherwise the largest part of the budget is named.
    let is_activity = |cause: &Cause| matches!(cause, Cause::OtherWork | Cause::BankConflicts);
    let losses = Cause::ALL.iter().copied().filter(|cause| !is_multiplying(cause));
    let candidates = losses.filter(|cause| saturated.is_none() || is_activity(cause));
    match candidates.filter(|cause| spent(cause) > 0.0).max_by(|a, b| spent(a).total_cmp(&spent(b))) {
        Some(Cause::BankConflicts) => Bottleneck::BankConflicts,
        Some(Cause::Dependences) => Bottleneck::Dependences,
        Some(Cause::SharedMemory) => Bottleneck::SharedLatency,
        Some(Cause::GlobalMemory) => Bottleneck::GlobalLatency,
        Some(Cause::ConstantMemory) => Bottleneck::ConstantMemory,
        Some(Cause::Barriers) => Bottleneck::Barriers,
        Some(Cause::Branches) => Bottleneck::Branches,
        _ => Bottleneck::OtherWork,
    }
}

/// The kind of memory that takes most of a limit's time, if it serves memory.
fn bandwidth_of(program: &Program, limit: Limit) -> Option<Bottleneck> {
    let Limit::Pipe(pipe) = limit else { return Some(Bottleneck::DramBandwidth) };
    let mut users = Budget::default();
    for step in &program.steps {
        // Apart from its own pipe, a matrix instruction only queues for shared memory.
        let cause =
            if step.class.is_matrix() && step.jobs.is_empty() { Cause::SharedMemory } else { step.wait_cause() };
        users[cause as usize] += f64::from(program.demand(step, pipe));
    }
    match Cause::ALL.iter().copied().max_by(|&a, &b| users[a as usize].total_cmp(&users[b as usize]))? {
        _ if program.pipes[pipe].queue == 0 => None,
        Cause::SharedMemory => Some(Bottleneck::SharedBandwidth),
        Cause::GlobalMemory => Some(Bottleneck::L1Bandwidth),
        Cause::ConstantMemory => Some(Bottleneck::ConstantMemory),
        _ => None,
    }
}
