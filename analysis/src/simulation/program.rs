//! The hot region as the simulator runs it: priced steps, and the dependences that the chip enforces.

use std::num::NonZeroU8;

use warpwave_ir::{Category, Class, Kernel};
use warpwave_models::{MemoryLevel, Model};

use crate::dependence::{Dependence, Dependences, Through};
use crate::findings::Cause;
use crate::pricing::{Claim, Priced, Step};
use crate::running_sum::RunningSum;

/// Fewer steps are quicker to issue one by one.
pub(super) const SHORTEST_RUN: u8 = 3;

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
#[derive(Clone, Copy)]
pub(super) struct Op {
    /// Names the set of pipes that must be able to take it. There are only a few for each class.
    pub need: u8,
    /// The same where it shares the issue slot of the step before.
    pub need_in_pair: u8,
    /// Its edges end where those of the next step start.
    first_edge: u32,
    pub has_edges: bool,
    /// How many steps from this one on only take turns in one pipe, and keep it busy.
    pub run: u8,
    /// It needs nothing that waves compete for.
    pub is_idle: bool,
    pub stride: Option<Stride>,
}

/// A step that only takes a turn in one pipe, with the idle steps after it, where none of them nor the next step waits
/// for anything. Most steps are of this kind, and the simulator takes them in one go.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub pipe: u8,
    pub busy: u8,
    pub steps: NonZeroU8,
    pub hold: u16,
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
    pub fn new(kernel: &Kernel, priced: &'a Priced, model: &'a Model, dependences: Dependences) -> Self {
        let (mut loads, mut wave_pace) = (vec![0.0; priced.resources.len()], 0.0);
        for (step, count) in priced.steps.counted() {
            let claims = priced.claims_of(step).iter().skip(usize::from(step.is_paired && priced.slot.is_some()));
            for claim in claims.filter(|claim| claim.waits) {
                loads[claim.resource] += f64::from(claim.cycles) * f64::from(count);
            }
            wave_pace += f64::from(step.hold) * f64::from(count);
        }
        let mut program = Self {
            priced,
            model,
            ops: Vec::new(),
            edges: Vec::new(),
            needs_with: vec![Vec::new(); priced.resources.len()],
            pipe_loads: loads
                .into_iter()
                .enumerate()
                .filter(|(resource, _)| priced.resources[*resource].name.is_some())
                .collect(),
            wave_pace,
            waits_for_memory: false,
        };
        let consumers = program.add_edges(kernel, dependences);
        program.add_ops(&consumers);
        program.find_shortcuts();
        program
    }

    #[inline]
    pub(super) fn edges_into(&self, step: usize) -> &[Edge] {
        let end = self.ops.get(step + 1).map_or(self.edges.len(), |next| next.first_edge as usize);
        &self.edges[self.ops[step].first_edge as usize..end]
    }

    /// Adds the edges that can hold a wave up, and returns the consumer of each, in order.
    fn add_edges(&mut self, kernel: &Kernel, dependences: Dependences) -> Vec<u32> {
        let (priced, model) = (self.priced, self.model);
        let holds = RunningSum::new(priced.steps.map(|step| step.hold));
        let longest_interval = priced.steps.counted().map(|(step, _)| u64::from(step.interval)).max().unwrap_or(0);
        let longest_queueing = |step: &Step| {
            priced.claims_of(step).iter().map(|it| priced.resources[it.resource].queue as u64 * longest_interval).sum()
        };
        let queueing: Vec<u64> = priced.steps.kinds.iter().map(longest_queueing).collect();
        let is_vector_alu = |step: &Step| matches!(step.class.category(), Category::OtherFloat | Category::Integer);
        let mut consumers = Vec::new();
        dependences.for_each(|dependence: &Dependence| {
            let producer = &priced.steps[dependence.producer];
            let is_register = matches!(dependence.through, Through::Register(..));
            // Hardware does not track loads by register, nor anything where the compiler gives stall counts.
            if is_register && kernel.shows_scheduling && (producer.class.is_memory() || producer.has_control) {
                return;
            }
            let delays = match producer.depends_on_memory_level() {
                true => MemoryLevel::ALL.map(|level| dependence.delay(priced, model, level)),
                false => [dependence.delay(priced, model, MemoryLevel::L1); 3],
            };
            let queued = queueing[priced.steps.kind_of(dependence.producer)];
            if holds.across(dependence) < u64::from(delays.into_iter().fold(0, u32::max)) + queued {
                self.waits_for_memory |= delays != [delays[0]; 3];
                let stalls_in_pipe = is_register
                    && model.issue.needs_delay_hints
                    && is_vector_alu(producer)
                    && is_vector_alu(&priced.steps[dependence.consumer]);
                let distance = dependence.distance as u32;
                self.edges.push(Edge { distance, delays, cause: producer.wait_cause(), stalls_in_pipe });
                consumers.push(dependence.consumer as u32);
            }
        });
        consumers
    }

    fn add_ops(&mut self, consumers: &[u32]) {
        let priced = self.priced;
        let mut needs: Vec<u64> = Vec::new();
        let mut need_of = |claims: &[Claim]| {
            let set = claims.iter().filter(|claim| claim.waits).fold(0, |set, claim| set | 1 << claim.resource);
            needs.iter().position(|&known| known == set).unwrap_or_else(|| {
                needs.push(set);
                needs.len() - 1
            }) as u8
        };
        let both_needs = |step: &Step| {
            // The issue slot is a step's first claim.
            let (claims, shares_slot) = (priced.claims_of(step), step.is_paired && priced.slot.is_some());
            (need_of(claims), need_of(&claims[usize::from(shares_slot)..]))
        };
        let mut end = 0;
        let op = |((need, need_in_pair), index): ((u8, u8), u32)| {
            let start = end;
            end += consumers[start..].iter().take_while(|&&consumer| consumer == index).count();
            let (first_edge, has_edges) = (start as u32, end > start);
            Op { need, need_in_pair, first_edge, has_edges, run: 1, is_idle: false, stride: None }
        };
        self.ops = priced.steps.map(both_needs).zip(0..priced.steps.len() as u32).map(op).collect();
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
            || priced.steps.kinds.iter().any(|step| step.priority.is_some())
        {
            return;
        }
        let is_idle =
            |step: &Step| priced.claims_of(step).is_empty() && step.reads == 0 && step.class != Class::Barrier;
        // The last step is always announced, since it ends an iteration.
        for (op, is_idle) in self.ops[..priced.steps.len() - 1].iter_mut().zip(priced.steps.map(is_idle)) {
            op.is_idle = is_idle;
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
        let turns: Vec<_> = priced.steps.kinds.iter().map(turn_in_pipe).collect();
        for index in (0..priced.steps.len().saturating_sub(2)).rev() {
            let [own, next] = [index, index + 1].map(|index| turns[priced.steps.kind_of(index)]);
            if own.is_some() && own == next && !self.ops[index + 1].has_edges {
                self.ops[index].run = self.ops[index + 1].run.saturating_add(1);
            }
        }
        for index in 0..self.ops.len() {
            self.ops[index].stride = self.stride_from(index);
        }
    }

    fn stride_from(&self, index: usize) -> Option<Stride> {
        let (priced, turn) = (self.priced, self.model.issue.turn.get());
        let step = Some(&priced.steps[index]).filter(|_| self.ops[index].run < SHORTEST_RUN)?;
        let &[Claim { resource, cycles, .. }] = priced.claims_of(step) else { return None };
        if priced.resources[resource].queue > 0 || step.class == Class::Barrier {
            return None;
        }
        let is_passed = |at: usize| {
            self.ops[at].is_idle && !self.ops[at].has_edges && priced.steps[at].class.category() == Category::Wait
        };
        let next = (index + 1..self.ops.len()).find(|&at| !is_passed(at))?;
        let next_need = Some(self.ops[next]).filter(|op| !op.has_edges && !op.is_idle)?.need;
        let hold: u64 = (index..next).map(|at| u64::from(priced.steps[at].hold.next_multiple_of(turn))).sum();
        Some(Stride {
            pipe: resource as u8,
            busy: cycles.try_into().ok()?,
            steps: NonZeroU8::new((next - index).try_into().ok()?)?,
            hold: hold.try_into().ok()?,
            next_need,
        })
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
        RunningSum::new(self.priced.steps.map(part))
    }
}
