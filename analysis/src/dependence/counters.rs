//! Dependences through scoreboards and wait counters.

use std::collections::VecDeque;

use warpwave_ir::{Class, Counter, Effect, Kernel, Release, Wait};

use super::{Dependence, Through};
use crate::flow::Region;

/// More than any counter can hold; older entries have long finished.
const DEEPEST_QUEUE: usize = 64;

/// For each wait, the last instruction of each class that it needs finished. Sorted by consumer.
pub(crate) fn through_counters(kernel: &Kernel, region: &Region) -> Vec<Dependence> {
    let counters = kernel.vocabulary.counters;
    let mut events: Vec<Vec<Event>> = vec![Vec::new(); counters.len()];
    let length = region.trace.len();
    let is_copy = |step: &usize| kernel[region.trace[*step]].class == Class::AsyncCopy;
    // As a position, where this iteration starts at `length`.
    let mut last_copy = (0..length).rev().find(is_copy).filter(|_| region.repeats());
    for (step, instruction) in region.instructions(kernel).enumerate() {
        last_copy = if is_copy(&step) { Some(length + step) } else { last_copy };
        for &wait in &instruction.waits {
            events[usize::from(wait.counter.0)].push(Event::Wait { step: step as u32, wait, is_written: true });
        }
        for signal in &instruction.signals {
            let Counter(index) = signal.counter;
            let own = &mut events[usize::from(index)];
            if let Some(capacity) = counters[usize::from(index)].capacity {
                own.push(Event::Wait {
                    step: step as u32,
                    wait: Wait { counter: signal.counter, at_most: capacity - signal.amount },
                    is_written: false,
                });
            }
            let position = last_copy.filter(|_| instruction.effect == Effect::Commit).unwrap_or(length + step) as u32;
            own.extend(std::iter::repeat_n(Event::Signal { position, release: signal.release }, signal.amount.into()));
        }
    }
    let mut found = Vec::new();
    events.into_iter().for_each(|events| drain(kernel, region, &events, &mut found));
    found.sort_by_key(|dependence| dependence.consumer());
    found
}

#[derive(Clone, Copy)]
enum Event {
    Signal { position: u32, release: Release },
    Wait { step: u32, wait: Wait, is_written: bool },
}

/// Plays one counter's events until its queue is the same after each iteration, and adds that iteration's waits.
fn drain(kernel: &Kernel, region: &Region, events: &[Event], found: &mut Vec<Dependence>) {
    let length = region.trace.len();
    let class = |step: usize| kernel[region.trace[step]].class;
    let mut queue: VecDeque<(usize, Release)> = VecDeque::new();
    let of_others = found.len();
    let has_waits = events.iter().any(|event| matches!(event, Event::Wait { .. }));
    for iteration in (0..=DEEPEST_QUEUE + 1).take_while(|_| has_waits) {
        let (base, depth_before) = (iteration * length, queue.len());
        found.truncate(of_others);
        for &event in events {
            match event {
                Event::Signal { position, release } => {
                    queue.push_back((base + position as usize, release));
                    queue.drain(..queue.len().saturating_sub(DEEPEST_QUEUE));
                }
                Event::Wait { step, wait, is_written } => {
                    let (step, start) = (step as usize, found.len());
                    for (position, release) in queue.drain(..queue.len().saturating_sub(wait.at_most.into())).rev() {
                        let producer = position % length;
                        let is_covered = |later: &Dependence| {
                            class(later.producer()) == class(producer)
                                && matches!(later.through, Through::Counter { release: own, .. } if own == release)
                        };
                        if !found[start..].iter().any(is_covered) {
                            let through = Through::Counter { wait, release, is_written };
                            found.push(Dependence::new(step, producer, base + length + step - position, through));
                        }
                    }
                }
            }
        }
        if !region.repeats() || iteration > 0 && queue.len() == depth_before {
            break;
        }
    }
}
