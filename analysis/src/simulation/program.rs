//! The hot region as the simulator runs it: priced steps, and the dependences that the chip enforces.

use warpwave_ir::{Category, Class, Kernel};
use warpwave_models::Model;

use crate::banks::Reads;
use crate::dependence::{Dependence, Dependences, Through};
use crate::flow::Region;
use crate::pricing::{Claim, Priced, Step};
use crate::running_sum::RunningSum;
use warpwave_findings::Cause;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Edge {
    pub distance: u32,
    pub delay: u32,
    /// The latency of the assumed level of memory comes on top of the delay.
    pub goes_to_memory: bool,
    pub cause: Cause,
    /// The consumer issues regardless, and waits inside its pipe.
    pub stalls_in_pipe: bool,
    /// It ends its consumer's edges.
    is_last: bool,
}

/// What the scheduler needs to know of a step.
#[derive(Clone, Copy)]
pub(super) struct Op {
    first_edge: u32,
    pub has_edges: bool,
    /// Names the set of pipes that must be able to take it. There are only a few for each class.
    pub need: u8,
}

impl Op {
    /// Its own, out of all of [`Program::edges`].
    pub fn edges(self, all: &[Edge]) -> impl Iterator<Item = &Edge> {
        let mut has_ended = !self.has_edges;
        all[self.first_edge as usize..].iter().take_while(move |edge| !std::mem::replace(&mut has_ended, edge.is_last))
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
    /// On chips with register banks.
    pub reads: Option<Reads>,
    pub(super) has_priorities: bool,
    pub(super) has_barriers: bool,
    /// There is no issue slot, and nothing but age decides between waves. So spare waves starve.
    pub(super) goes_by_age: bool,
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
    pub fn new(
        kernel: &Kernel,
        region: &Region,
        priced: &'a Priced,
        model: &'a Model,
        dependences: Dependences,
    ) -> Self {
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
            reads: None,
            has_priorities,
            has_barriers: priced.steps.kinds.iter().any(|step| step.class == Class::Barrier),
            goes_by_age,
            needs_with: vec![Vec::new(); priced.resources.len()],
            pipe_loads: loads
                .into_iter()
                .enumerate()
                .filter(|(resource, _)| priced.resources[*resource].name.is_some())
                .collect(),
            wave_pace,
            waits_for_memory: false,
        };
        program.add_actions();
        program.add_edges(kernel, dependences);
        program.reads = model.banks.as_ref().map(|banks| Reads::new(kernel, region, &priced.steps, banks));
        program
    }

    /// Adds the ops, with the edges that can hold a wave up.
    fn add_edges(&mut self, kernel: &Kernel, dependences: Dependences) {
        let (priced, model) = (self.priced, self.model);
        let holds = RunningSum::new(priced.steps.map(|step| step.hold));
        let longest_interval = priced.steps.counted().map(|(step, _)| u64::from(step.interval)).max().unwrap_or(0);
        let longest_queueing = |step: &Step| {
            priced.claims_of(step).iter().map(|it| priced.resources[it.resource].queue as u64 * longest_interval).sum()
        };
        let queueing: Vec<u64> = priced.steps.kinds.iter().map(longest_queueing).collect();
        let is_vector_alu = |step: &Step| matches!(step.class.category(), Category::OtherFloat | Category::Integer);
        let (fastest, slowest) = model.memory.fastest_and_slowest();
        let latencies = (model.memory.at(fastest), model.memory.at(slowest));
        let op = |&kind: &u32| Op { first_edge: 0, has_edges: false, need: self.actions[kind as usize].need };
        self.ops = priced.steps.kind_of.iter().map(op).collect();
        let (mut consumer, mut first, mut latest) = (0, 0, vec![0; priced.steps.kinds.len()]);
        dependences.for_each(|dependence: &Dependence| {
            let producer = &priced.steps[dependence.producer()];
            let is_register = matches!(dependence.through, Through::Register(..));
            // Hardware does not track loads by register, nor anything where the compiler gives stall counts.
            if is_register && kernel.shows_scheduling && (producer.class.is_memory() || producer.has_control) {
                return;
            }
            let goes_to_memory = dependence.goes_to_memory(priced);
            let (least, most) = if goes_to_memory { latencies } else { (0, 0) };
            let delay = dependence.delay(priced, model, fastest) - least;
            let queued = queueing[priced.steps.kind_of(dependence.producer())];
            if holds.across(dependence) < u64::from(delay + most) + queued {
                self.waits_for_memory |= most > least;
                let stalls_in_pipe = is_register
                    && model.issue.needs_delay_hints
                    && is_vector_alu(producer)
                    && is_vector_alu(&priced.steps[dependence.consumer()]);
                let distance = dependence.distance() as u32;
                let cause = producer.wait_cause();
                if dependence.consumer() != consumer {
                    self.close_edges(consumer, first, &mut latest);
                    (consumer, first) = (dependence.consumer(), self.edges.len());
                }
                self.edges.push(Edge { distance, delay, goes_to_memory, cause, stalls_in_pipe, is_last: false });
            }
        });
        self.close_edges(consumer, first, &mut latest);
    }

    /// Gives a step the edges from `first` on. It shares those of the last step of its kind, if they are the same.
    fn close_edges(&mut self, step: usize, first: usize, latest_by_kind: &mut [usize]) {
        let Some(last) = self.edges[first..].last_mut() else { return };
        last.is_last = true;
        let latest = &mut latest_by_kind[self.priced.steps.kind_of(step)];
        match self.edges[*latest..first].starts_with(&self.edges[first..]) {
            true => self.edges.truncate(first),
            false => *latest = first,
        }
        (self.ops[step].has_edges, self.ops[step].first_edge) = (true, *latest as u32);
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

    /// The tightest bound on an iteration's cycles, and the pipe that sets it. Otherwise the waves' own pace does.
    pub fn bound(&self, waves: f64) -> (f64, Option<usize>) {
        let by_waves = (self.wave_pace / waves, None);
        let by_pipes = self.pipe_loads.iter().map(|&(resource, load)| (load, Some(resource)));
        by_pipes.fold(by_waves, |tightest, own| if own.0 > tightest.0 { own } else { tightest })
    }
}
