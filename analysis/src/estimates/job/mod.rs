//! Estimates all of a kernel where no launch is known. `counts` says how often each instruction runs in some made-up
//! launches, and `parts` what it costs in its own loop, or in the code outside all loops.

mod counts;
mod culprits;
mod parts;

use warpwave_findings::evidence::Scatter;
use warpwave_findings::job::{BySize, ExplainedJob, Job, OpenLoop, Size};
use warpwave_findings::rounded;
use warpwave_ir::{Instruction, Space};

pub(super) use self::counts::Counts;
use self::parts::Part;
use super::budget::StepBudgets;
use super::priced_region::{Context, PricedRegion};
use crate::execution::Census;
use crate::index::LoopId;
use crate::passes::counter;

/// `spent` is what the hot region's steps are to blame for.
pub(super) fn estimate(hot: &PricedRegion, spent: StepBudgets, counts: &Counts) -> ExplainedJob {
    let (context, parts) = (hot.context, parts::of_kernel(hot, spent, counts));
    let cycles_in = |scope: Option<usize>| overlapped(&Vec::from_iter(parts.iter().filter(|it| it.scope == scope)));
    let describe = |(index, &own): (usize, &Option<LoopId>)| open_loop(context, counts, own, cycles_in(Some(index)));
    let of_large = |amount: fn(&Census) -> f64| counts.large.as_ref().map_or(0.0, amount);
    let job = Job {
        cycles: cycles_in(None),
        bytes: counts.own_bytes.map(|bytes| rounded(bytes, 2)),
        flops: of_large(|it| it.flops.round()),
        atomics: of_large(|it| rounded(it.atomics, 2)),
        imbalance: of_large(|it| rounded(it.imbalance, 1)),
        open_loops: counts.open_loops.iter().enumerate().map(describe).collect(),
    };
    let first_line = |own: &Option<LoopId>| {
        let flow = &context.finder.flow;
        own.map_or(context.region.lines.0, |own| context.kernel[flow.graph[flow.forest[own].header].first()].line)
    };
    let culprits = culprits::of(context.kernel, &job, &parts);
    let scatter =
        counts.large.as_ref().and_then(|it| it.scatter).map(|(share, id)| Scatter::at(context.kernel, id, share));
    ExplainedJob { job, culprits, scatter, open_lines: counts.open_loops.iter().map(first_line).collect() }
}

/// While some waves wait their turn at DRAM, others work through other parts.
fn overlapped(parts: &[&Part]) -> BySize {
    Size::ALL.map(|size| {
        let cycles = || parts.iter().map(|part| (part, part.cycles(size)));
        let in_dram: f64 = parts.iter().map(|part| part.dram_cycles(size)).sum();
        let without_dram: f64 = cycles().map(|(part, cycles)| cycles * part.share_without_dram).sum();
        rounded(cycles().map(|(_, cycles)| cycles).fold(in_dram.max(without_dram), f64::max), 2)
    })
}

/// With no `own`, the hot region is taken for a loop.
fn open_loop(context: Context, counts: &Counts, own: Option<LoopId>, cycles: BySize) -> OpenLoop {
    let Context { kernel, finder, region, .. } = context;
    let (graph, forest) = (&finder.flow.graph, &finder.flow.forest);
    let code: Vec<&Instruction> = match own.filter(|&own| graph[forest[own].header].first() != region.trace[0]) {
        Some(own) => forest[own].blocks.iter().flat_map(|&block| graph[block].instructions(kernel)).collect(),
        None => region.instructions(kernel).collect(),
    };
    let bytes = |stores: bool| {
        let accesses = code.iter().filter_map(|it| it.access).filter(|it| it.space == Space::Global);
        accesses.filter(|it| it.is_store == stores).map(|it| u64::from(it.bytes)).sum()
    };
    let around = own.and_then(|own| forest[own].parent).map(|parent| graph[forest[parent].header].first());
    OpenLoop {
        parent: around.and_then(|header| counts.scope(&finder.flow, header)),
        cycles,
        step: own.and_then(|own| counter::step(kernel, &finder.flow, own)).unwrap_or(0),
        loaded_bytes: bytes(false),
        stored_bytes: bytes(true),
        flops: code.iter().map(|it| it.flops()).sum(),
    }
}
