//! Latency chains: the critical path, the longest recurrence, and how well each wait is covered.

use std::collections::BTreeMap;

use warpwave_ir::{Kernel, Register};
use warpwave_models::{MemoryLevel, Model};

use crate::dependence::{Dependence, Through};
use crate::findings::{Chain, WaitFacts};
use crate::pricing::Priced;

/// A chain of steps and its length in cycles: per iteration for a recurrence.
#[derive(Default)]
pub(crate) struct Path {
    pub cycles: f64,
    pub steps: Vec<usize>,
    register: Option<Register>,
}

impl Path {
    pub fn describe(&self, kernel: &Kernel, priced: &Priced) -> Option<Chain> {
        let instructions = || self.steps.iter().map(|&step| &kernel[priced.steps[step].id]);
        let mut counts = BTreeMap::new();
        instructions().for_each(|instruction| *counts.entry(kernel.mnemonic_of(instruction)).or_insert(0) += 1);
        let (mnemonic, mnemonic_count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        Some(Chain {
            lines: self.steps.iter().map(|&step| kernel.line_of(priced.steps[step].id)).collect(),
            mnemonic: mnemonic.into(),
            mnemonic_count,
            register: self.register.map(kernel.vocabulary.register_name),
        })
    }
}

/// Register dependences with their delays, sorted by consumer.
pub(crate) struct Weighted<'a> {
    edges: Vec<(&'a Dependence, u32)>,
    latencies: Vec<u32>,
}

impl<'a> Weighted<'a> {
    pub fn new(dependences: &'a [Dependence], priced: &Priced, model: &Model, memory: MemoryLevel) -> Self {
        Self {
            edges: dependences.iter().map(|dependence| (dependence, dependence.delay(priced, model, memory))).collect(),
            latencies: priced.steps.iter().map(|step| step.latency(model, memory)).collect(),
        }
    }

    pub fn critical_path(&self) -> Path {
        let mut starts = vec![(0u64, None); self.latencies.len()];
        for &(edge, delay) in self.edges.iter().filter(|(edge, _)| !edge.is_carried()) {
            let start = starts[edge.producer].0 + u64::from(delay);
            if start > starts[edge.consumer].0 {
                starts[edge.consumer] = (start, Some(edge));
            }
        }
        let end_of = |step: &usize| starts[*step].0 + u64::from(self.latencies[*step]);
        let Some(last) = (0..starts.len()).max_by_key(end_of) else { return Path::default() };
        let mut steps: Vec<_> =
            std::iter::successors(Some(last), |&step| starts[step].1.map(|edge| edge.producer)).collect();
        steps.reverse();
        Path { cycles: end_of(&last) as f64, steps, register: starts[last].1.and_then(register_of) }
    }

    /// The cycle with the most latency per iteration. Each round looks for a cycle that beats the best so far: with
    /// that pace taken off every carried edge, such a cycle gains time on each lap and shows up among the best edges.
    pub fn recurrence(&self) -> Path {
        const TOLERANCE: f64 = 1e-6;
        let mut best = Path::default();
        let mut times = vec![(0.0, None); self.latencies.len()];
        loop {
            let mut has_changed = false;
            for (index, &(edge, delay)) in self.edges.iter().enumerate() {
                let time =
                    times[edge.producer].0 + f64::from(delay) - if edge.is_carried() { best.cycles } else { 0.0 };
                if time > times[edge.consumer].0 + TOLERANCE {
                    times[edge.consumer] = (time, Some(index as u32));
                    has_changed = true;
                }
            }
            if !has_changed {
                return best;
            }
            if let Some(slower) = self.slowest_cycle(&times).filter(|cycle| cycle.cycles > best.cycles) {
                best = slower;
                times.fill((0.0, None));
            }
        }
    }

    /// Each step has one chosen edge at most, so following them finds every cycle among them.
    fn slowest_cycle(&self, chosen: &[(f64, Option<u32>)]) -> Option<Path> {
        let edge_into = |step: usize| chosen[step].1.map(|index| self.edges[index as usize]);
        let mut walk_of = vec![None; chosen.len()];
        let mut slowest: Option<Path> = None;
        // Every cycle has a carried edge.
        for walk in
            (0..chosen.len() as u32).filter(|&step| edge_into(step as usize).is_some_and(|it| it.0.is_carried()))
        {
            let mut at = Some(walk as usize);
            while let Some(step) = at.filter(|&step| walk_of[step].is_none()) {
                walk_of[step] = Some(walk);
                at = edge_into(step).map(|(edge, _)| edge.producer);
            }
            let Some(start) = at.filter(|&step| walk_of[step] == Some(walk)) else { continue };
            let cycle = || {
                std::iter::successors(edge_into(start), |(edge, _)| {
                    edge_into(edge.producer).filter(|_| edge.producer != start)
                })
            };
            let laps = cycle().filter(|(edge, _)| edge.is_carried()).count();
            let cycles = cycle().map(|(_, delay)| f64::from(delay)).sum::<f64>() / laps as f64;
            if slowest.as_ref().is_none_or(|known| cycles > known.cycles) {
                let mut steps: Vec<_> = cycle().map(|(edge, _)| edge.consumer).collect();
                steps.sort_unstable();
                slowest = Some(Path {
                    cycles,
                    steps,
                    register: cycle().find(|(edge, _)| edge.is_carried()).and_then(|it| register_of(it.0)),
                });
            }
        }
        slowest
    }
}

fn register_of(dependence: &Dependence) -> Option<Register> {
    match dependence.through {
        Through::Register(register, _) => Some(register),
        Through::Counter { .. } => None,
    }
}

/// The dependences that a reader would call waits: those written in the code, or, where the listing does not show
/// them, the first use of each load.
pub(crate) fn visible_waits(
    kernel: &Kernel,
    priced: &Priced,
    registers: &[Dependence],
    counters: &[Dependence],
) -> Vec<Dependence> {
    let is_visible = |dependence: &&Dependence| matches!(dependence.through, Through::Counter { wait, is_written: true, .. } if !kernel.vocabulary.counters[usize::from(wait.counter.0)].is_hint);
    let mut first_uses: BTreeMap<usize, Dependence> = BTreeMap::new();
    for dependence in
        registers.iter().filter(|it| !kernel.shows_scheduling && priced.steps[it.producer].class.is_memory())
    {
        let first = first_uses.entry(dependence.producer).or_insert(*dependence);
        *first = if dependence.distance < first.distance { *dependence } else { *first };
    }
    counters.iter().filter(is_visible).copied().chain(first_uses.into_values()).collect()
}

/// Each wait with the producer that it is least covered from; the least covered waits first.
pub(crate) fn cover(
    kernel: &Kernel,
    priced: &Priced,
    waits: &[Dependence],
    model: &Model,
    memory: MemoryLevel,
) -> Vec<WaitFacts> {
    let issuing = RunningSum::new(priced.steps.iter().map(|step| step.hold));
    let multiplying = RunningSum::new(
        priced
            .steps
            .iter()
            .map(|step| if step.is_main && step.class != warpwave_ir::Class::MatrixAsync { step.interval } else { 0 }),
    );
    let mut worst: BTreeMap<_, (i64, WaitFacts)> = BTreeMap::new();
    for dependence in waits {
        let (producer, consumer) = (&priced.steps[dependence.producer], &priced.steps[dependence.consumer]);
        let latency = dependence.delay(priced, model, memory);
        let covering_cycles = issuing.across(dependence).max(multiplying.across(dependence));
        let slack = covering_cycles as i64 - i64::from(latency);
        if worst.get(&consumer.id).is_some_and(|(known, _)| *known <= slack) {
            continue;
        }
        let wait = if let Through::Counter { wait, .. } = dependence.through { Some(wait) } else { None };
        let facts = WaitFacts {
            line: kernel.line_of(consumer.id),
            counter: wait.map(|wait| kernel.vocabulary.counters[usize::from(wait.counter.0)].name.into()),
            at_most: wait.map_or(0, |wait| wait.at_most.into()),
            producer_line: kernel.line_of(producer.id),
            producer_mnemonic: kernel.mnemonic_of(&kernel[producer.id]).into(),
            producer_source: kernel.sources.at(producer.id),
            cause: producer.wait_cause(),
            latency,
            covering_instructions: dependence.distance as u64 - 1,
            covering_cycles,
            exposed_cycles: (-slack).max(0) as u64,
        };
        worst.insert(consumer.id, (slack, facts));
    }
    let mut waits: Vec<_> = worst.into_values().collect();
    waits.sort_by_key(|(slack, _)| *slack);
    waits.into_iter().map(|(_, facts)| facts).collect()
}

/// Sums a figure over any stretch of the repeating region.
pub(crate) struct RunningSum(Vec<u64>);

impl RunningSum {
    pub fn new(per_step: impl Iterator<Item = u32>) -> Self {
        let mut sum = 0;
        let add = |value: u32| {
            sum += u64::from(value);
            sum
        };
        Self([0].into_iter().chain(per_step.map(add)).collect())
    }

    /// The sum over the steps before this position, which may lie in a later iteration.
    pub fn before(&self, position: usize) -> u64 {
        let length = self.0.len() - 1;
        match position.checked_sub(length) {
            None => self.0[position],
            Some(later) if later < length => self.0[length] + self.0[later],
            Some(_) => (position / length) as u64 * self.0[length] + self.0[position % length],
        }
    }

    /// From the producer up to, but not including, the consumer.
    pub fn across(&self, dependence: &Dependence) -> u64 {
        self.before(dependence.producer + dependence.distance) - self.before(dependence.producer)
    }
}
