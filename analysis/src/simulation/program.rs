//! The hot region as the simulator runs it: priced steps, and the dependences that the chip enforces.

use std::ops::Range;

use warpwave_ir::{Category, Class, Kernel};
use warpwave_models::{MemoryLevel, Model};

use crate::chains::RunningSum;
use crate::dependence::{Dependence, Through};
use crate::findings::Cause;
use crate::pricing::{Claim, Priced, Step};

/// Fewer steps are quicker to issue one by one.
pub(super) const SHORTEST_RUN: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub distance: u32,
    /// With loads from each level of memory.
    pub delays: [u32; 3],
    pub cause: Cause,
    /// The consumer issues regardless, and waits inside its pipe.
    pub stalls_in_pipe: bool,
}

/// What the scheduler needs to know of a step.
#[derive(Clone)]
pub(super) struct Op {
    /// Names the set of pipes that must be able to take it. There are only a few for each class.
    pub need: u8,
    /// The same where it shares the issue slot of the step before.
    pub need_in_pair: u8,
    pub edges: Range<u32>,
    /// How many steps from this one on only take turns in one pipe, and keep it busy.
    pub run: u32,
    /// It needs nothing that waves compete for.
    pub is_idle: bool,
    pub stride: Option<Stride>,
}

/// A step that only takes a turn in one pipe, with the idle steps after it, where none of them nor the next step waits
/// for anything. Most steps are of this kind, and the simulator takes them in one go.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub pipe: u8,
    pub busy: u32,
    pub steps: u32,
    pub hold: u32,
    pub next_need: u8,
}

pub(crate) struct Program<'a> {
    pub priced: &'a Priced,
    pub model: &'a Model,
    pub(super) ops: Vec<Op>,
    pub(super) edges: Vec<Edge>,
    /// For each resource, the needs that it is a part of.
    pub(super) needs_with: Vec<Vec<u8>>,
    /// The cycles per iteration that each named pipe is busy for.
    pub pipe_loads: Vec<(usize, f64)>,
    /// The cycles that one wave needs to issue an iteration, with nothing to wait for.
    pub wave_pace: f64,
    /// Whether the assumed memory level can change the outcome.
    pub waits_for_memory: bool,
}

impl<'a> Program<'a> {
    pub fn new(kernel: &Kernel, priced: &'a Priced, model: &'a Model, dependences: [&[Dependence]; 2]) -> Self {
        let mut loads = vec![0.0; priced.resources.len()];
        for step in &priced.steps {
            let claims = priced.claims_of(step).iter().skip(usize::from(step.is_paired && priced.slot.is_some()));
            claims.filter(|claim| claim.waits).for_each(|claim| loads[claim.resource] += f64::from(claim.cycles));
        }
        let mut program = Self {
            priced,
            model,
            ops: Vec::with_capacity(priced.steps.len()),
            edges: Vec::new(),
            needs_with: vec![Vec::new(); priced.resources.len()],
            pipe_loads: loads
                .into_iter()
                .enumerate()
                .filter(|(resource, _)| priced.resources[*resource].name.is_some())
                .collect(),
            wave_pace: priced.steps.iter().map(|step| f64::from(step.hold)).sum(),
            waits_for_memory: false,
        };
        let edges = program.enforced(kernel, dependences);
        program.add_ops(&edges);
        program.edges = edges.into_iter().map(|(_, edge)| edge).collect();
        program.find_shortcuts();
        program
    }

    /// The edges that can hold a wave up, sorted by their consumers.
    fn enforced(&mut self, kernel: &Kernel, dependences: [&[Dependence]; 2]) -> Vec<(usize, Edge)> {
        let (priced, model) = (self.priced, self.model);
        let holds = RunningSum::new(priced.steps.iter().map(|step| step.hold));
        let longest_interval = priced.steps.iter().map(|step| u64::from(step.interval)).max().unwrap_or(0);
        let is_vector_alu = |step: &Step| matches!(step.class.category(), Category::OtherFloat | Category::Integer);
        let mut edges = Vec::new();
        for dependence in dependences.into_iter().flatten() {
            let (producer, consumer) = (&priced.steps[dependence.producer], &priced.steps[dependence.consumer]);
            let is_register = matches!(dependence.through, Through::Register(..));
            // Hardware does not track loads by register, nor anything where the compiler gives stall counts.
            if is_register
                && kernel.shows_scheduling
                && (producer.class.is_memory() || kernel[producer.id].control.is_some())
            {
                continue;
            }
            let delays = match producer.depends_on_memory_level() {
                true => MemoryLevel::ALL.map(|level| dependence.delay(priced, model, level)),
                false => [dependence.delay(priced, model, MemoryLevel::L1); 3],
            };
            let queued: usize =
                priced.claims_of(producer).iter().map(|claim| priced.resources[claim.resource].queue).sum();
            if holds.across(dependence)
                < u64::from(delays.into_iter().fold(0, u32::max)) + queued as u64 * longest_interval
            {
                self.waits_for_memory |= delays != [delays[0]; 3];
                let stalls_in_pipe =
                    is_register && model.issue.needs_delay_hints && is_vector_alu(producer) && is_vector_alu(consumer);
                let edge =
                    Edge { distance: dependence.distance as u32, delays, cause: producer.wait_cause(), stalls_in_pipe };
                edges.push((dependence.consumer, edge));
            }
        }
        edges.sort_by_key(|(consumer, _)| *consumer);
        edges
    }

    fn add_ops(&mut self, edges: &[(usize, Edge)]) {
        let priced = self.priced;
        let mut needs: Vec<u64> = Vec::new();
        let mut need_of = |claims: &[Claim]| {
            let set = claims.iter().filter(|claim| claim.waits).fold(0, |set, claim| set | 1 << claim.resource);
            needs.iter().position(|&known| known == set).unwrap_or_else(|| {
                needs.push(set);
                needs.len() - 1
            }) as u8
        };
        let mut start = 0;
        for (index, step) in priced.steps.iter().enumerate() {
            let end = start + edges[start..].iter().take_while(|(consumer, _)| *consumer == index).count();
            let (claims, need) = (priced.claims_of(step), need_of(priced.claims_of(step)));
            // The issue slot is a step's first claim.
            let need_in_pair = if step.is_paired && priced.slot.is_some() { need_of(&claims[1..]) } else { need };
            self.ops.push(Op {
                need,
                need_in_pair,
                edges: start as u32..end as u32,
                run: 1,
                is_idle: false,
                stride: None,
            });
            start = end;
        }
        for (resource, own) in self.needs_with.iter_mut().enumerate() {
            own.extend((0..needs.len() as u8).filter(|&need| needs[usize::from(need)] >> resource & 1 == 1));
        }
    }

    /// Where nothing but age decides between waves, steps that need no pipe concern only their own wave, and a wave
    /// that has a pipe keeps it until an older one wants it.
    fn find_shortcuts(&mut self) {
        let (priced, issue) = (self.priced, &self.model.issue);
        if issue.greedy
            || issue.dual_issue
            || issue.stall_counters.is_some()
            || priced.slot.is_some()
            || priced.steps.iter().any(|step| step.priority.is_some())
        {
            return;
        }
        // The last step is always announced, since it ends an iteration.
        for (op, step) in self.ops.iter_mut().zip(&priced.steps[..priced.steps.len() - 1]) {
            op.is_idle =
                priced.claims_of(step).is_empty() && priced.reads_of(step).is_empty() && step.class != Class::Barrier;
        }
        if self.model.banks.is_some() {
            return;
        }
        let turn_in_pipe = |step: &Step| match priced.claims_of(step) {
            [claim] if step.is_main && step.class != Class::Barrier && claim.waits && claim.cycles == step.hold => {
                let is_whole = step.hold > 0 && step.hold.is_multiple_of(issue.turn.get());
                (is_whole && priced.resources[claim.resource].queue == 0).then_some((claim.resource, claim.cycles))
            }
            _ => None,
        };
        for index in (0..priced.steps.len().saturating_sub(2)).rev() {
            let [own, next] = [index, index + 1].map(|index| turn_in_pipe(&priced.steps[index]));
            if own.is_some() && own == next && self.ops[index + 1].edges.is_empty() {
                self.ops[index].run += self.ops[index + 1].run;
            }
        }
        self.find_strides();
    }

    fn find_strides(&mut self) {
        let (priced, turn) = (self.priced, self.model.issue.turn.get());
        for (index, step) in priced.steps.iter().enumerate() {
            let &[Claim { resource, cycles, .. }] = priced.claims_of(step) else { continue };
            if priced.resources[resource].queue > 0
                || step.class == Class::Barrier
                || self.ops[index].run >= SHORTEST_RUN
            {
                continue;
            }
            let is_passed = |(op, step): &(&Op, &Step)| {
                op.is_idle && op.edges.is_empty() && step.class.category() == Category::Wait
            };
            let idle = self.ops[index + 1..].iter().zip(&priced.steps[index + 1..]).take_while(is_passed).count();
            let Some(next) = self.ops.get(index + 1 + idle).filter(|op| op.edges.is_empty() && !op.is_idle) else {
                continue;
            };
            let hold = priced.steps[index..=index + idle].iter().map(|step| step.hold.next_multiple_of(turn)).sum();
            self.ops[index].stride =
                Some(Stride { pipe: resource as u8, busy: cycles, steps: 1 + idle as u32, hold, next_need: next.need });
        }
    }

    /// The tightest bound on an iteration's cycles, and the pipe that sets it. Otherwise the waves' own pace does.
    pub fn bound(&self, waves: f64) -> (f64, Option<usize>) {
        let by_waves = (self.wave_pace / waves, None);
        let by_pipes = self.pipe_loads.iter().map(|&(resource, load)| (load, Some(resource)));
        by_pipes.fold(by_waves, |tightest, own| if own.0 > tightest.0 { own } else { tightest })
    }

    /// Each step's part in that bound.
    pub(super) fn progress(&self, pipe: Option<usize>) -> RunningSum {
        let part =
            |step: &Step| pipe.map_or(step.hold.max((self.wave_pace == 0.0).into()), |it| self.priced.demand(step, it));
        RunningSum::new(self.priced.steps.iter().map(part))
    }
}
