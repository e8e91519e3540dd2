//! Says how well a wave's own work covers each of its waits.

use std::collections::BTreeMap;

use warpwave_findings::WaitFacts;
use warpwave_ir::{Class, InstructionId, Kernel};
use warpwave_models::Model;

use crate::index::StepId;
use crate::passes::Region;
use crate::passes::dependence::{self, Dependence, Through};
use crate::simulation::Program;

/// No real loop has more, and describing each would take more memory than the listing.
const MOST_WAITS: usize = 10_000;

/// The dependences that a reader would call waits: those written in the code, or, where the listing does not show
/// them, the first use of each load.
pub(super) fn visible(kernel: &Kernel, region: &Region, through_registers: &[Dependence]) -> Vec<Dependence> {
    let mut first_uses: BTreeMap<StepId, Dependence> = BTreeMap::new();
    for &own in through_registers
        .iter()
        .filter(|it| !kernel.shows_scheduling && kernel[region.trace[it.producer]].class.is_memory())
    {
        let first = first_uses.entry(own.producer).or_insert(own);
        *first = if own.distance < first.distance { own } else { *first };
    }
    dependence::through_counters(kernel, region).into_iter().chain(first_uses.into_values()).collect()
}

/// Of the instructions of one class that a wait is for, only the last.
pub(super) fn deciding(waits: &[Dependence]) -> Vec<Dependence> {
    waits.iter().copied().filter(|wait| !matches!(wait.through, Through::Counter { is_last: false, .. })).collect()
}

/// Each wait with the producer that it is least covered from; the least covered waits first.
pub(super) fn cover(
    kernel: &Kernel,
    trace: &[InstructionId],
    program: &Program,
    waits: &[Dependence],
    model: &Model,
) -> Vec<WaitFacts> {
    let issuing = program.sums(|step| step.hold);
    let multiplying =
        program.sums(|step| if step.is_main && step.class != Class::MatrixAsync { step.interval } else { 0 });
    let covering = |wait: &Dependence| issuing(wait).max(multiplying(wait));
    let latency = |wait: &Dependence| program.steps[wait.producer].delay(wait.through, model);
    let slack = |wait: &Dependence| covering(wait) as i64 - i64::from(latency(wait));
    let mut worst = waits.to_vec();
    worst.sort_by_cached_key(|wait| (trace[wait.consumer], slack(wait)));
    worst.dedup_by_key(|wait| trace[wait.consumer]);
    worst.sort_by_cached_key(slack);
    let describe = |dependence: &Dependence| {
        let producer = trace[dependence.producer];
        let wait = if let Through::Counter { wait, .. } = dependence.through { Some(wait) } else { None };
        WaitFacts {
            line: kernel[trace[dependence.consumer]].line,
            counter: wait.map(|wait| kernel.vocabulary.counters[wait.counter.index()].name.into()),
            at_most: wait.map_or(0, |wait| wait.at_most.into()),
            producer_line: kernel[producer].line,
            producer_mnemonic: kernel.mnemonic_of(&kernel[producer]).into(),
            producer_source: kernel.sources.at(producer),
            cause: program.steps[dependence.producer].wait_cause(),
            latency: latency(dependence),
            covering_instructions: dependence.distance as u64 - 1,
            covering_cycles: covering(dependence),
            exposed_cycles: (-slack(dependence)).max(0) as u64,
        }
    };
    worst.iter().take(MOST_WAITS).map(describe).collect()
}
