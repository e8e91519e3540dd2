//! Finds the latency chains through registers: the critical path, and the longest recurrence.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use warpwave_findings::Chain;
use warpwave_ir::{InstructionId, Kernel, Register, RegisterFile};
use warpwave_models::Model;

use crate::index::StepId;
use crate::passes::dependence::{Dependence, Through, Use};
use crate::simulation::Program;

/// A chain of steps and its length in cycles: per iteration for a recurrence.
#[derive(Default)]
pub(super) struct LatencyChain {
    pub cycles: f64,
    /// In order.
    pub steps: Vec<StepId>,
    link: Option<Through>,
}

impl LatencyChain {
    pub fn describe(&self, kernel: &Kernel, trace: &[InstructionId]) -> Option<Chain> {
        let ids = || self.steps.iter().map(|&step| trace[step]);
        let mut counts = BTreeMap::new();
        ids().for_each(|id| *counts.entry(kernel.mnemonic_of(&kernel[id])).or_insert(0) += 1);
        let (mnemonic, mnemonic_count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        let register = if let Some(Through::Register(register, _)) = self.link { Some(register) } else { None };
        Some(Chain {
            lines: ids().map(|id| kernel[id].line).collect(),
            mnemonic: mnemonic.into(),
            mnemonic_count,
            register: register.map(kernel.vocabulary.register_name),
        })
    }
}

/// When a step can start, and the dependence that decides it.
#[derive(Clone, Copy, Default)]
struct Start<'a> {
    time: f64,
    after: Option<&'a Dependence>,
}

pub(super) struct Chains<'a> {
    /// In the order of their consumers.
    pub dependences: &'a [Dependence],
    pub program: &'a Program,
    pub model: &'a Model,
}

impl<'a> Chains<'a> {
    pub fn critical_path(&self) -> LatencyChain {
        let mut starts = vec![Start::default(); self.program.steps.len()];
        self.relax(&mut starts, f64::INFINITY);
        let as_operand = Through::Register(Register::new(RegisterFile::Vector, 0), Use::Operand);
        let ends = starts
            .iter()
            .zip(&self.program.steps)
            .map(|(start, step)| start.time as u64 + u64::from(step.delay(as_operand, self.model)));
        let Some((last, cycles)) = StepId::all(starts.len()).zip(ends).max_by_key(|(_, end)| *end) else {
            return LatencyChain::default();
        };
        let mut steps = Vec::from_iter(std::iter::successors(Some(last), |&step| Some(starts[step].after?.producer)));
        steps.reverse();
        LatencyChain { cycles: cycles as f64, steps, link: starts[last].after.map(|edge| edge.through) }
    }

    /// The cycle with the most latency per iteration. Each round looks for a cycle that beats the best so far: with
    /// that pace taken off every carried edge, such a cycle gains time on each lap and shows up among the best edges.
    pub fn recurrence(&self) -> LatencyChain {
        let mut best = LatencyChain::default();
        let mut starts = vec![Start::default(); self.program.steps.len()];
        while self.relax(&mut starts, best.cycles) {
            if let Some(slower) = self.slowest_cycle(&starts).filter(|cycle| cycle.cycles > best.cycles) {
                best = slower;
                starts.fill(Start::default());
            }
        }
        best
    }

    /// Moves each step's start to after its producers, where an iteration takes `pace`. Returns whether any moved.
    fn relax(&self, starts: &mut [Start<'a>], pace: f64) -> bool {
        const TOLERANCE: f64 = 1e-6;
        let mut has_changed = false;
        for edge in self.dependences {
            let time = starts[edge.producer].time + self.delay(edge) - if edge.is_carried() { pace } else { 0.0 };
            if time > starts[edge.consumer].time + TOLERANCE {
                (starts[edge.consumer], has_changed) = (Start { time, after: Some(edge) }, true);
            }
        }
        has_changed
    }

    fn delay(&self, edge: &Dependence) -> f64 {
        self.program.steps[edge.producer].delay(edge.through, self.model).into()
    }

    /// Each step has one chosen edge at most, so following them finds every cycle among them.
    fn slowest_cycle(&self, chosen: &[Start]) -> Option<LatencyChain> {
        let mut is_seen = FixedBitSet::with_capacity(chosen.len());
        let mut slowest: Option<LatencyChain> = None;
        // Every cycle has a carried edge.
        for first in StepId::all(chosen.len()).filter(|&step| chosen[step].after.is_some_and(Dependence::is_carried)) {
            let walk = || std::iter::successors(Some(first), |&step| Some(chosen[step].after?.producer));
            // A walk that comes to a step of its own, and not of an earlier walk, has gone round.
            let met = walk().enumerate().find(|&(_, step)| is_seen.put(step.0));
            let Some((_, start)) = met.filter(|&(length, met)| walk().take(length).any(|it| it == met)) else {
                continue;
            };
            let cycle = || {
                std::iter::successors(chosen[start].after, |edge| {
                    chosen[edge.producer].after.filter(|_| edge.producer != start)
                })
            };
            let carried = || cycle().filter(|edge| edge.is_carried());
            let cycles = cycle().map(|edge| self.delay(edge)).sum::<f64>() / carried().count() as f64;
            if slowest.as_ref().is_none_or(|known| cycles > known.cycles) {
                let mut steps = Vec::from_iter(cycle().map(|edge| edge.consumer));
                steps.sort_unstable();
                slowest = Some(LatencyChain { cycles, steps, link: carried().next().map(|edge| edge.through) });
            }
        }
        slowest
    }
}
