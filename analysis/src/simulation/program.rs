//! The hot region as the simulator runs it: priced steps, and the dependences that the chip enforces.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use warpwave_ir::{Category, Class, Kernel};
use warpwave_models::{Banks, MemoryLevel, Model};

use crate::dependence::{Dependence, Dependences, Through};
use crate::findings::Cause;
use crate::pricing::{Claim, Priced, Step};
use crate::running_sum::RunningSum;

/// Fewer steps are quicker to issue one by one.
pub(super) const SHORTEST_RUN: u8 = 2;
pub(super) const MOST_IDLE_IN_A_ROW: usize = 32;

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
    /// An index into [`Program::actions`].
    pub kind: u32,
    first_edge: u32,
    edge_count: u16,
    /// Names the set of pipes that must be able to take it. There are only a few for each class.
    pub need: u8,
    /// How many steps from this one on only take turns in one pipe, and keep it busy. 0 for an idle step.
    pub run: u8,
}

impl Op {
    /// It needs nothing that waves compete for.
    pub fn is_idle(&self) -> bool {
        self.run == 0
    }

    /// Its part of [`Program::edges`].
    pub fn edges(&self) -> Range<usize> {
        self.first_edge as usize..self.first_edge as usize + usize::from(self.edge_count)
    }
}

/// A kind of step.
pub(super) struct Action<'a> {
    pub step: Step,
    pub claims: &'a [Claim],
    need: u8,
    /// Its need where it shares the issue slot of the step before.
    pub need_in_pair: u8,
}

pub(crate) struct Program<'a> {
    pub priced: &'a Priced,
    pub model: &'a Model,
    pub(super) ops: Vec<Op>,
    pub(super) actions: Vec<Action<'a>>,
    pub(super) edges: Vec<Edge>,
    pub(super) has_priorities: bool,
    pub(super) has_barriers: bool,
    /// There is no issue slot, and nothing but age decides between waves. So spare waves starve.
    pub(super) goes_by_age: bool,
    /// It goes by age, and nothing else ties the waves together.
    pub(super) is_plain: bool,
    /// For each resource, the needs that it shares with others. The need for it alone has its own number.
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
        let (issue, has_priorities) = (&model.issue, priced.steps.kinds.iter().any(|step| step.priority.is_some()));
        let goes_by_age = !issue.greedy && !has_priorities && priced.slot.is_none();
        let mut program = Self {
            priced,
            model,
            ops: Vec::new(),
            actions: Vec::new(),
            edges: Vec::new(),
            has_priorities,
            has_barriers: priced.steps.kinds.iter().any(|step| step.class == Class::Barrier),
            goes_by_age,
            is_plain: goes_by_age && !issue.dual_issue && issue.stall_counters.is_none(),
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
        program.add_actions();
        program.add_ops(&consumers);
        if program.is_plain {
            program.find_shortcuts();
        }
        program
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

    fn add_actions(&mut self) {
        let priced = self.priced;
        let mut needs: Vec<u64> = (0..priced.resources.len()).map(|resource| 1 << resource).collect();
        let mut need_of = |claims: &[Claim]| {
            let set = claims.iter().filter(|claim| claim.waits).fold(0, |set, claim| set | 1 << claim.resource);
            needs.iter().position(|&known| known == set).unwrap_or_else(|| {
                needs.push(set);
                needs.len() - 1
            }) as u8
        };
        let action = |step: &Step| {
            // The issue slot is a step's first claim.
            let (claims, shares_slot) = (priced.claims_of(step), step.is_paired && priced.slot.is_some());
            let (need, need_in_pair) = (need_of(claims), need_of(&claims[usize::from(shares_slot)..]));
            Action { step: step.clone(), claims, need, need_in_pair }
        };
        self.actions = priced.steps.kinds.iter().map(action).collect();
        for (resource, own) in self.needs_with.iter_mut().enumerate() {
            own.extend(
                (priced.resources.len() as u8..needs.len() as u8)
                    .filter(|&need| needs[usize::from(need)] >> resource & 1 == 1),
            );
        }
    }

    fn add_ops(&mut self, consumers: &[u32]) {
        let mut end = 0;
        let op = |index: usize| {
            let (start, kind) = (end, self.priced.steps.kind_of(index));
            end += consumers[start..].iter().take_while(|&&consumer| consumer as usize == index).count();
            let (first_edge, edge_count) = (start as u32, (end - start).try_into().unwrap_or(u16::MAX));
            Op { kind: kind as u32, first_edge, edge_count, need: self.actions[kind].need, run: 1 }
        };
        self.ops = (0..self.priced.steps.len()).map(op).collect();
    }

    /// Steps that need no pipe concern only their own wave, and a wave that has a pipe keeps it until an older one
    /// wants it.
    fn find_shortcuts(&mut self) {
        let is_idle = |it: &Action| it.claims.is_empty() && it.step.reads == 0 && it.step.class != Class::Barrier;
        let kinds: Vec<_> = self.actions.iter().map(|action| (is_idle(action), self.turn_in_pipe(action))).collect();
        let (length, mut is_awaited) = (self.ops.len(), FixedBitSet::with_capacity(self.ops.len()));
        for (consumer, op) in self.ops.iter().enumerate() {
            let producer = |edge: &Edge| (consumer + length - edge.distance as usize % length) % length;
            is_awaited.extend(self.edges[op.edges()].iter().map(producer));
        }
        let mut next = None;
        // The last step is always announced, since it ends an iteration.
        for (index, op) in self.ops.iter_mut().enumerate().rev().skip(1) {
            let (is_idle, turn) = kinds[op.kind as usize];
            let goes_on = next.filter(|(next_turn, _)| Some(*next_turn) == turn && !is_awaited[index]);
            let rest = goes_on.map_or(0u8, |(_, run)| run);
            op.run = if is_idle && index % (MOST_IDLE_IN_A_ROW + 1) != MOST_IDLE_IN_A_ROW {
                0
            } else {
                rest.saturating_add(1)
            };
            next = turn.filter(|_| op.edges().is_empty()).map(|turn| (turn, op.run));
        }
    }

    /// The pipe and the cycles of a multiply-add that can be a part of a run.
    fn turn_in_pipe(&self, Action { step, claims, .. }: &Action) -> Option<(usize, u32)> {
        let &&[Claim { resource, cycles, waits: true }] = claims else { return None };
        let fills_turns = cycles == step.hold && cycles > 0 && cycles.is_multiple_of(self.model.issue.turn.get());
        // No other wave may come between at the register banks.
        let keeps_off = |other: &Action| {
            other.step.reads == 0 || other.claims.iter().any(|claim| claim.resource == resource && claim.waits)
        };
        let suits = |banks: &Banks| {
            let is_simple = self.priced.lookups.is_some() && banks.collectors.is_none() && cycles == 1;
            is_simple && step.reads > 0 && self.actions.iter().all(keeps_off)
        };
        let is_steady = step.is_main && step.class != Class::Barrier && self.priced.resources[resource].queue == 0;
        (is_steady && fills_turns && self.model.banks.as_ref().is_none_or(suits)).then_some((resource, cycles))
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
