//! Latency chains: the critical path, the longest recurrence, and how well each wait is covered.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use warpwave_findings::MemoryLevel;
use warpwave_ir::{Class, InstructionId, Kernel, Register};
use warpwave_models::Model;

use crate::dependence::{Dependence, RegisterFlow, Through, Use};
use crate::pricing::{Priced, Step, Steps};
use crate::running_sum::RunningSum;
use warpwave_findings::{Chain, WaitFacts};

/// No real loop has more, and describing each would take more memory than the listing.
const MOST_WAITS: usize = 10_000;

/// A chain of steps and its length in cycles: per iteration for a recurrence.
#[derive(Default)]
pub(crate) struct Path {
    pub cycles: f64,
    pub steps: Vec<u32>,
    register: Option<Register>,
}

impl Path {
    pub fn describe(&self, kernel: &Kernel, trace: &[InstructionId]) -> Option<Chain> {
        let ids = || self.steps.iter().map(|&step| trace[step as usize]);
        let mut counts = BTreeMap::new();
        ids().for_each(|id| *counts.entry(kernel.mnemonic_of(&kernel[id])).or_insert(0) += 1);
        let (mnemonic, mnemonic_count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        Some(Chain {
            lines: ids().map(|id| kernel[id].line).collect(),
            mnemonic: mnemonic.into(),
            mnemonic_count,
            register: self.register.map(kernel.vocabulary.register_name),
        })
    }
}

/// When a step can start, and the dependence that decides it: its distance, register and use.
#[derive(Clone, Copy, Default)]
struct Start {
    time: f64,
    after: Option<(u32, Register, Use)>,
}

/// Register dependences with their delays.
pub(crate) struct Weighted<'a> {
    flow: &'a RegisterFlow,
    steps: &'a Steps,
    /// For each kind of step, by [`Use`].
    delays: Vec<[f64; 3]>,
}

impl<'a> Weighted<'a> {
    pub fn new(flow: &'a RegisterFlow, steps: &'a Steps, model: &Model, memory: MemoryLevel) -> Self {
        let delays = |step| Use::ALL.map(|used_as| used_as.delay(step, model, memory).into());
        Self { flow, steps, delays: steps.kinds.iter().map(delays).collect() }
    }

    pub fn critical_path(&self) -> Path {
        let mut starts = vec![Start::default(); self.steps.len()];
        self.relax(&mut starts, f64::INFINITY);
        let latencies = (0..self.steps.len()).map(|step| self.delay(step, Use::Operand));
        let ends = starts.iter().zip(latencies).map(|(start, latency)| (start.time + latency) as u64);
        let Some((last, cycles)) = ends.enumerate().max_by_key(|(_, end)| *end) else { return Path::default() };
        let back = std::iter::successors(Some(last), |&step| edge_into(&starts, step).map(|edge| edge.producer()));
        let mut steps: Vec<_> = back.map(|step| step as u32).collect();
        steps.reverse();
        Path { cycles: cycles as f64, steps, register: starts[last].after.map(|(_, register, _)| register) }
    }

    /// The cycle with the most latency per iteration. Each round looks for a cycle that beats the best so far: with
    /// that pace taken off every carried edge, such a cycle gains time on each lap and shows up among the best edges.
    pub fn recurrence(&self) -> Path {
        let mut best = Path::default();
        let mut starts = vec![Start::default(); self.steps.len()];
        while self.relax(&mut starts, best.cycles) {
            if let Some(slower) = self.slowest_cycle(&starts).filter(|cycle| cycle.cycles > best.cycles) {
                best = slower;
                starts.fill(Start::default());
            }
        }
        best
    }

    /// Moves each step's start to after its producers, where an iteration takes `pace`. Returns whether any moved.
    fn relax(&self, starts: &mut [Start], pace: f64) -> bool {
        const TOLERANCE: f64 = 1e-6;
        let (mut has_changed, kind_of, delays) = (false, &self.steps.kind_of[..starts.len()], &self.delays[..]);
        self.flow.for_each(|edge| {
            let Through::Register(register, used_as) = edge.through else { return };
            let time = starts[edge.producer()].time + delays[kind_of[edge.producer()] as usize][used_as as usize]
                - if edge.is_carried() { pace } else { 0.0 };
            if time > starts[edge.consumer()].time + TOLERANCE {
                starts[edge.consumer()] = Start { time, after: Some((edge.distance() as u32, register, used_as)) };
                has_changed = true;
            }
        });
        has_changed
    }

    fn delay(&self, producer: usize, used_as: Use) -> f64 {
        self.delays[self.steps.kind_of(producer)][used_as as usize]
    }

    /// Each step has one chosen edge at most, so following them finds every cycle among them.
    fn slowest_cycle(&self, chosen: &[Start]) -> Option<Path> {
        let edge_into = |step: usize| edge_into(chosen, step);
        let mut is_seen = FixedBitSet::with_capacity(chosen.len());
        let mut slowest: Option<Path> = None;
        // Every cycle has a carried edge.
        for first in (0..chosen.len()).filter(|&step| edge_into(step).is_some_and(|it| it.is_carried())) {
            let walk = || std::iter::successors(Some(first), |&step| edge_into(step).map(|edge| edge.producer()));
            // A walk that comes to a step of its own, and not of an earlier walk, has gone round.
            let met = walk().enumerate().find(|&(_, step)| is_seen.put(step));
            let Some((_, start)) = met.filter(|&(length, met)| walk().take(length).any(|it| it == met)) else {
                continue;
            };
            let cycle = || {
                std::iter::successors(edge_into(start), |edge| {
                    edge_into(edge.producer()).filter(|_| edge.producer() != start)
                })
            };
            let laps = cycle().filter(Dependence::is_carried).count();
            let delay = |edge: Dependence| Some(self.delay(edge.producer(), chosen[edge.consumer()].after?.2));
            let cycles = cycle().filter_map(delay).sum::<f64>() / laps as f64;
            if slowest.as_ref().is_none_or(|known| cycles > known.cycles) {
                let mut steps: Vec<_> = cycle().map(|edge| edge.consumer() as u32).collect();
                steps.sort_unstable();
                let carried = cycle().find(Dependence::is_carried).and_then(|edge| chosen[edge.consumer()].after);
                slowest = Some(Path { cycles, steps, register: carried.map(|(_, register, _)| register) });
            }
        }
        slowest
    }
}

/// A register's value is at most one iteration old.
fn edge_into(starts: &[Start], consumer: usize) -> Option<Dependence> {
    let (distance, register, used_as) = starts[consumer].after?;
    let distance = distance as usize;
    let producer = consumer.checked_sub(distance).unwrap_or(consumer + starts.len() - distance);
    Some(Dependence::new(consumer, producer, distance, Through::Register(register, used_as)))
}

/// The dependences that a reader would call waits: those written in the code, or, where the listing does not show
/// them, the first use of each load.
pub(crate) fn visible_waits(
    kernel: &Kernel,
    priced: &Priced,
    registers: &RegisterFlow,
    counters: &[Dependence],
) -> Vec<Dependence> {
    let is_visible = |dependence: &&Dependence| matches!(dependence.through, Through::Counter { wait, is_written: true, .. } if !kernel.vocabulary.counters[usize::from(wait.counter.0)].is_hint);
    let mut first_uses: BTreeMap<usize, Dependence> = BTreeMap::new();
    if !kernel.shows_scheduling {
        registers.for_each(|dependence| {
            if priced.steps[dependence.producer()].class.is_memory() {
                let first = first_uses.entry(dependence.producer()).or_insert(*dependence);
                *first = if dependence.distance() < first.distance() { *dependence } else { *first };
            }
        });
    }
    counters.iter().filter(is_visible).copied().chain(first_uses.into_values()).collect()
}

/// Each wait with the producer that it is least covered from; the least covered waits first.
pub(crate) fn cover(
    kernel: &Kernel,
    trace: &[InstructionId],
    priced: &Priced,
    waits: &[Dependence],
    model: &Model,
    memory: MemoryLevel,
) -> Vec<WaitFacts> {
    let across_waits = |figure: fn(&Step) -> u32| {
        let sums = RunningSum::new(priced.steps.map(figure));
        waits.iter().map(|wait| sums.across(wait)).collect::<Vec<_>>()
    };
    let issuing = across_waits(|step| step.hold);
    let multiplying = across_waits(|it| if it.is_main && it.class != Class::MatrixAsync { it.interval } else { 0 });
    let covering = |index: usize| issuing[index].max(multiplying[index]);
    let slack = |index: usize| covering(index) as i64 - i64::from(waits[index].delay(priced, model, memory));
    let mut worst: Vec<_> =
        waits.iter().enumerate().map(|(index, wait)| (trace[wait.consumer()], slack(index), index)).collect();
    worst.sort_unstable();
    worst.dedup_by_key(|(consumer, ..)| *consumer);
    worst.sort_unstable_by_key(|&(consumer, slack, _)| (slack, consumer));
    let describe = |(consumer, slack, index): (InstructionId, i64, usize)| {
        let (dependence, producer) = (&waits[index], trace[waits[index].producer()]);
        let wait = if let Through::Counter { wait, .. } = dependence.through { Some(wait) } else { None };
        WaitFacts {
            line: kernel[consumer].line,
            counter: wait.map(|wait| kernel.vocabulary.counters[usize::from(wait.counter.0)].name.into()),
            at_most: wait.map_or(0, |wait| wait.at_most.into()),
            producer_line: kernel[producer].line,
            producer_mnemonic: kernel.mnemonic_of(&kernel[producer]).into(),
            producer_source: kernel.sources.at(producer),
            cause: priced.steps[dependence.producer()].wait_cause(),
            latency: dependence.delay(priced, model, memory),
            covering_instructions: dependence.distance() as u64 - 1,
            covering_cycles: covering(index),
            exposed_cycles: (-slack).max(0) as u64,
        }
    };
    worst.iter().copied().take(MOST_WAITS).map(describe).collect()
}
