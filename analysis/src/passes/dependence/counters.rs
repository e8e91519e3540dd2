//! Finds the instructions that each written wait is for. The simulator keeps its own counters and does not use these.

use std::collections::VecDeque;

use warpwave_ir::{Class, Effect, Kernel, Release};

use super::edge::{Dependence, Through};
use crate::index::StepId;
use crate::passes::region::Region;

/// More than any counter can hold; older entries have long finished.
const DEEPEST_QUEUE: usize = 64;

/// For each counter, the positions that it counts, from the start of the first iteration.
type Queues = Vec<VecDeque<(usize, Release)>>;

/// In the order of their consumers. Waits that are only hints are left out.
pub(crate) fn through_counters(kernel: &Kernel, region: &Region) -> Vec<Dependence> {
    let mut queues: Queues = vec![VecDeque::new(); kernel.vocabulary.counters.len()];
    let (mut last_copy, mut found) = (None, Vec::new());
    // A counter that nothing waits for only fills up.
    let waited_for =
        |counter: usize| region.instructions(kernel).flat_map(|it| &it.waits).any(|it| it.counter.index() == counter);
    let watched =
        Vec::from_iter((0..queues.len()).filter(|&it| !kernel.vocabulary.counters[it].is_hint && waited_for(it)));
    let depths = |queues: &Queues| Vec::from_iter(watched.iter().map(|&counter| queues[counter].len()));
    for iteration in 0..=DEEPEST_QUEUE + 1 {
        let before = depths(&queues);
        found = play(kernel, region, iteration * region.trace.len(), &mut queues, &mut last_copy);
        if !region.repeats() || iteration > 0 && depths(&queues) == before {
            break;
        }
    }
    found
}

/// Plays one iteration, whose first step has the position `base`.
fn play(
    kernel: &Kernel,
    region: &Region,
    base: usize,
    queues: &mut Queues,
    last_copy: &mut Option<usize>,
) -> Vec<Dependence> {
    let (counters, length) = (kernel.vocabulary.counters, region.trace.len());
    let mut found = Vec::new();
    for (consumer, instruction) in region.instructions(kernel).enumerate() {
        for &wait in instruction.waits.iter().filter(|wait| !counters[wait.counter.index()].is_hint) {
            let (queue, mut seen) = (&mut queues[wait.counter.index()], Vec::new());
            for (position, release) in queue.drain(..queue.len().saturating_sub(wait.at_most.into())).rev() {
                let (producer, distance) = (StepId(position % length), base + consumer - position);
                let kind = (kernel[region.trace[producer]].class, release);
                let through = Through::Counter { wait, release, is_last: !seen.contains(&kind) };
                seen.push(kind);
                found.push(Dependence { consumer: StepId(consumer), producer, distance, through });
            }
        }
        *last_copy = if instruction.class == Class::AsyncCopy { Some(base + consumer) } else { *last_copy };
        let position = last_copy.filter(|_| instruction.effect == Effect::Commit).unwrap_or(base + consumer);
        for signal in &instruction.signals {
            let (queue, capacity) = (&mut queues[signal.counter.index()], counters[signal.counter.index()].capacity);
            queue.extend(std::iter::repeat_n((position, signal.release), signal.amount.into()));
            queue.drain(..queue.len().saturating_sub(capacity.map_or(DEEPEST_QUEUE, usize::from)));
        }
    }
    found
}
