//! The hot region as the simulator runs it: priced steps, and the dependences that the chip enforces.

use warpwave_ir::{Category, Kernel};
use warpwave_models::{MemoryLevel, Model};

use crate::chains::RunningSum;
use crate::dependence::{Dependence, Through};
use crate::findings::Cause;
use crate::pricing::{Priced, Step};

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub distance: usize,
    pub delay: u32,
    pub cause: Cause,
    /// The consumer issues regardless, and waits inside its pipe.
    pub stalls_in_pipe: bool,
}

pub(crate) struct Program<'a> {
    pub priced: &'a Priced,
    pub model: &'a Model,
    edges: Vec<Edge>,
    /// Where each step's edges start.
    starts: Vec<usize>,
    /// Whether the assumed memory level can change the outcome.
    pub waits_for_memory: bool,
}

impl<'a> Program<'a> {
    pub fn new(
        kernel: &Kernel,
        priced: &'a Priced,
        model: &'a Model,
        dependences: [&[Dependence]; 2],
        memory: MemoryLevel,
    ) -> Self {
        let holds = RunningSum::new(priced.steps.iter().map(|step| step.hold));
        let longest_interval = priced.steps.iter().map(|step| u64::from(step.interval)).max().unwrap_or(0);
        let is_vector_alu = |step: &Step| matches!(step.class.category(), Category::OtherFloat | Category::Integer);
        let mut edges = Vec::new();
        let mut waits_for_memory = false;
        for dependence in dependences.into_iter().flatten() {
            let (producer, consumer) = (&priced.steps[dependence.producer], &priced.steps[dependence.consumer]);
            let is_register = matches!(dependence.through, Through::Register(..));
            // Hardware does not track loads by register, nor anything where the compiler gives stall counts.
            let is_left_to_code = producer.class.is_memory() || kernel[producer.id].control.is_some();
            if is_register && kernel.shows_scheduling && is_left_to_code {
                continue;
            }
            waits_for_memory |= producer.depends_on_memory_level();
            let delay = dependence.delay(priced, model, memory);
            let queued: usize =
                priced.claims_of(producer).iter().map(|claim| priced.resources[claim.resource].queue).sum();
            if holds.across(dependence) < u64::from(delay) + queued as u64 * longest_interval {
                let stalls_in_pipe =
                    is_register && model.issue.needs_delay_hints && is_vector_alu(producer) && is_vector_alu(consumer);
                edges.push((
                    dependence.consumer,
                    Edge { distance: dependence.distance, delay, cause: producer.wait_cause(), stalls_in_pipe },
                ));
            }
        }
        edges.sort_by_key(|(consumer, _)| *consumer);
        let starts =
            (0..=priced.steps.len()).map(|step| edges.partition_point(|(consumer, _)| *consumer < step)).collect();
        Self { priced, model, edges: edges.into_iter().map(|(_, edge)| edge).collect(), starts, waits_for_memory }
    }

    pub(super) fn edges_into(&self, step: usize) -> &[Edge] {
        &self.edges[self.starts[step]..self.starts[step + 1]]
    }

    pub(super) fn longest_distance(&self) -> usize {
        self.edges.iter().map(|edge| edge.distance).max().unwrap_or(0)
    }

    /// The cycles per iteration that each named pipe is busy for.
    pub fn pipe_loads(&self) -> impl Iterator<Item = (usize, f64)> {
        let priced = self.priced;
        let named = (0..priced.resources.len()).filter(|&resource| priced.resources[resource].name.is_some());
        named.map(|resource| (resource, priced.steps.iter().map(|step| f64::from(priced.demand(step, resource))).sum()))
    }

    /// The cycles that one wave needs to issue an iteration, with nothing to wait for.
    pub fn wave_pace(&self) -> f64 {
        self.priced.steps.iter().map(|step| f64::from(step.hold)).sum()
    }

    /// The tightest of those bounds, and each step's part in it.
    pub(super) fn pace_setter(&self, waves: usize) -> (f64, RunningSum) {
        let steps = self.priced.steps.iter();
        let by_waves = self.wave_pace() / waves as f64;
        match self.pipe_loads().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((resource, load)) if load > by_waves => {
                (load, RunningSum::new(steps.map(|step| self.priced.demand(step, resource))))
            }
            _ => (by_waves, RunningSum::new(steps.map(|step| step.hold.max((by_waves == 0.0).into())))),
        }
    }
}
