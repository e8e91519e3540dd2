//! Cuts a kernel into its hot region, its other loops and the code outside loops, and simulates each by itself.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use warpwave_findings::job::{BySize, Size};
use warpwave_findings::{Cause, RegionKind};
use warpwave_ir::InstructionId;

use super::counts::Counts;
use crate::estimates::blame::blamed;
use crate::estimates::budget::{Budget, StepBudgets};
use crate::estimates::experiment::{Experiment, Precision};
use crate::estimates::priced_region::{Context, PricedRegion};
use crate::execution::Touches;
use crate::index::LoopId;
use crate::passes::{BlockId, Region};
use crate::simulation::{Job, Step};

/// A part with this share of the instructions that run is simulated as finely as the hot region.
const WEIGHTY: f64 = 0.2;
/// Where DRAM is busy for less of a part's time, waves do not queue for it.
const QUEUEING: f64 = 0.5;

pub(super) struct Part {
    /// The place of the open loop that it lies in.
    pub scope: Option<usize>,
    pub steps: Vec<PricedStep>,
    /// The share of its time that it would take if DRAM's bandwidth were no limit.
    pub share_without_dram: f64,
}

pub(super) struct PricedStep {
    pub id: InstructionId,
    pub executions: BySize,
    /// This and the next are for one execution.
    pub cycles: Budget,
    dram_cycles: f64,
}

impl Part {
    fn new(
        priced: &PricedRegion,
        mut spent: StepBudgets,
        counts: &Counts,
        executions: impl Fn(InstructionId) -> BySize,
    ) -> Self {
        let Context { machine, finder, region, .. } = priced.context;
        let (rate, cycles) = (machine.dram_bytes_per_simd_cycle(), spent.total().iter().sum::<f64>());
        add_queueing_for_l2(priced, &mut spent);
        let price = |((&id, cycles), step): ((&InstructionId, Budget), &Step)| PricedStep {
            id,
            executions: executions(id),
            cycles,
            dram_cycles: step.access().map_or(0.0, |access| access.dram_bytes / rate),
        };
        let queues = priced.program.dram_bytes() / rate > QUEUEING * cycles && priced.cast.is_none();
        Self {
            scope: counts.scope(&finder.flow, region.trace[0]),
            steps: region.trace.iter().zip(spent.0).zip(&priced.program.steps).map(price).collect(),
            share_without_dram: if queues { (cycles_without_dram(priced) / cycles).min(1.0) } else { 1.0 },
        }
    }

    fn simulate(
        context: Context,
        touches: Touches,
        precision: Precision,
        counts: &Counts,
        executions: impl Fn(InstructionId) -> BySize,
    ) -> Self {
        let priced = PricedRegion::with_touches(context, touches);
        Self::new(&priced, blamed(&priced, &priced.spend(precision).1), counts, executions)
    }

    pub fn cycles(&self, size: Size) -> f64 {
        self.steps.iter().map(|step| step.executions[size as usize] * step.cycles.iter().sum::<f64>()).sum()
    }

    pub fn dram_cycles(&self, size: Size) -> f64 {
        self.steps.iter().map(|step| step.executions[size as usize] * step.dram_cycles).sum()
    }
}

/// The loop's simulation has no limit on L2's bandwidth. Each store goes there with all the sectors that it touches.
fn add_queueing_for_l2(priced: &PricedRegion, spent: &mut StepBudgets) {
    let Context { kernel, machine, region, .. } = priced.context;
    let load = |(&id, step): (&InstructionId, &Step)| {
        let sectors = priced.touches.of(id).stream.filter(|_| kernel[id].access.is_some_and(|it| it.is_store));
        let bytes = sectors.map(|it| it.new_bytes).or(step.access().map(|it| it.dram_bytes));
        bytes.unwrap_or(0.0) / machine.l2_bytes_per_simd_cycle()
    };
    let loads = Vec::from_iter(region.trace.iter().zip(&priced.program.steps).map(load));
    let (all, cycles) = (loads.iter().sum::<f64>(), spent.total().iter().sum::<f64>());
    for (budget, own) in spent.0.iter_mut().zip(loads).filter(|_| all > cycles) {
        budget[Cause::GlobalMemory as usize] += (all - cycles) * own / all;
    }
}

fn cycles_without_dram(priced: &PricedRegion) -> f64 {
    let mut program = priced.program.clone();
    for job in program.steps.iter_mut().flat_map(|step| &mut step.jobs) {
        if let Job::Access(access) = job {
            access.dram_bytes = 0.0;
        }
    }
    Experiment { program: &program, ..priced.experiment() }.cycles(Precision::SETTLED, &mut ())
}

pub(super) fn of_kernel(hot: &PricedRegion, spent: StepBudgets, counts: &Counts) -> Vec<Part> {
    let (context, flow) = (hot.context, &hot.context.finder.flow);
    let (mut left, mut parts) = (counts.executions.clone(), Vec::new());
    // Other hot regions are a way through the whole kernel, with one trip of each loop.
    if context.region.repeats() {
        let (first, mut repeats) = (context.region.trace[0], BTreeMap::new());
        context.region.for_each_instruction(|id, steps| _ = repeats.insert(id, steps.len() as f64));
        let is_own = |id: InstructionId| counts.scope(flow, id) == counts.scope(flow, first);
        // Where the launches avoid a part of the assumed path, that counts all the same.
        let executions = |id: InstructionId| match is_own(id) && is_usual(counts.executions[id.index()]) {
            true => counts.executions[id.index()].map(|count| count / repeats[&id]),
            false => counts.executions[first.index()],
        };
        let mut known = hot.touches.clone();
        parts.push(match hot.cast.is_none() && counts.fill_in(context, &mut known) {
            true => Part::simulate(context, known, Precision::FINE, counts, executions),
            false => Part::new(hot, spent, counts, executions),
        });
        repeats.keys().filter(|&&id| is_own(id)).for_each(|id| left[id.index()] = BySize::default());
    }

    let mut traces = BTreeMap::<_, Vec<InstructionId>>::new();
    for id in context.kernel.ids().filter(|id| left[id.index()] != BySize::default()) {
        traces.entry((flow.real_loops_around(id).next(), is_usual(left[id.index()]))).or_default().push(id);
    }
    let in_kernel = LazyCell::new(|| touches(context, None));
    let all: f64 = counts.executions.iter().map(|count| count[Size::Small as usize]).sum();
    for ((own, _), trace) in traces {
        let is_weighty = trace.iter().map(|id| left[id.index()][Size::Small as usize]).sum::<f64>() > WEIGHTY * all;
        let (region, mut known) = (region(context, own, trace), Touches::default());
        if region.instructions(context.kernel).any(|it| it.access.is_some()) {
            known.0.extend(in_kernel.0.iter().map(|(&id, &touch)| (id, touch)));
            known.0.extend(own.into_iter().flat_map(|own| touches(context, Some(own)).0));
        }
        let (context, precision) =
            (Context { region: &region, ..context }, if is_weighty { Precision::FINE } else { Precision::SETTLED });
        counts.fill_in(context, &mut known);
        parts.push(Part::simulate(context, known, precision, counts, |id| left[id.index()]));
    }
    parts
}

/// Code for edges and for other arguments is simulated apart, since it would upset the pace of the rest.
fn is_usual(executions: BySize) -> bool {
    executions[..Size::Ragged as usize].iter().any(|&count| count > 0.0)
}

fn region(context: Context, own: Option<LoopId>, mut trace: Vec<InstructionId>) -> Region {
    trace.sort_by_key(|&id| context.finder.flow.place(id));
    Region::new(context.kernel, own.map_or(RegionKind::StraightLine, |_| RegionKind::Loop), trace)
}

/// Of a loop with those inside it, or of the whole kernel.
fn touches(context: Context, own: Option<LoopId>) -> Touches {
    let Context { kernel, machine, settings, finder, .. } = context;
    let blocks: &[BlockId] = own.map_or(&finder.flow.graph.order, |own| &finder.flow.forest[own].blocks);
    let all = region(context, own, blocks.iter().flat_map(|&block| finder.flow.graph[block].ids()).collect());
    Touches::new(kernel, &finder.flow, &all, &machine.model, settings.block_shape(kernel))
}
