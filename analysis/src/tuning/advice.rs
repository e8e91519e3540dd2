//! Adds to a report the edit that a short search finds, and what the code's own tricks buy.

use std::collections::BTreeSet;

use warpwave_findings::{Advice, AdviceKind, Cause, HotRegion, KernelReport, TrickKind, TuningKind, rounded};
use warpwave_ir::Kernel;

use super::search::{Effort, Search};
use crate::estimates::{self, Context, LEAST_SPEEDUP, PricedRegion};

/// A kind of edit is tried where its causes take this share of the cycles.
const LEAST_SHARE: f64 = 0.02;

pub(super) fn add(kernel: &Kernel, priced: &PricedRegion, report: &mut KernelReport) {
    let mut advice = estimates::advise(priced, report);
    let hot = &report.hot_region;
    let search = Search::new(kernel, priced, Effort::Glance).ok().filter(|_| priced.context.region.repeats());
    let mut tricks = if hot.roles.is_empty() { estimates::tricks(priced, hot) } else { Vec::new() };
    if let Some(mut search) = search {
        let (first, runs_ahead) = (
            search.cycles,
            hot.gemm.iter().flat_map(|it| it.operand_loads).flatten().any(|it| it.double_buffers_registers),
        );
        let late = runs_ahead.then(|| search.cycles_with_late_loads()).flatten();
        tricks.extend(late.map(|cycles| priced.trick(TrickKind::EarlyLoads, cycles * hot.cycles / first)));
        promising(hot).for_each(|kind| _ = search.attempt(kind));
        if first / search.cycles >= LEAST_SPEEDUP {
            let edit = edit(priced, hot, &search, first);
            advice.retain(|it| it.kind != edit.kind || it.cycles * LEAST_SPEEDUP < edit.cycles);
            advice.insert(advice.partition_point(|it| it.cycles < edit.cycles), edit);
        }
    }
    (report.advice, report.tricks) = (Some(advice), report.hot_region.gemm.is_some().then_some(tricks));
}

fn promising(hot: &HotRegion) -> impl Iterator<Item = TuningKind> {
    let is_large = move |causes: &[Cause]| {
        causes.iter().map(|&cause| hot.spent_on(cause)).sum::<f64>() >= LEAST_SHARE * hot.cycles
    };
    let has_room = hot.flops > 0 && hot.spent_on(Cause::FmaAtPeak) * LEAST_SPEEDUP < hot.cycles;
    super::KINDS.into_iter().filter(move |kind| {
        has_room
            && match kind {
                TuningKind::ReuseFlags | TuningKind::FmaOrder => is_large(&[Cause::BankConflicts]),
                TuningKind::Placement => {
                    is_large(&[Cause::GlobalMemory, Cause::SharedMemory, Cause::ConstantMemory, Cause::Barriers])
                }
                _ => true,
            }
    })
}

fn edit(priced: &PricedRegion, hot: &HotRegion, search: &Search, first: f64) -> Advice {
    use TuningKind::*;
    let kinds = Vec::from_iter(search.gains.iter().map(|gain| gain.kind));
    let kind = match () {
        _ if kinds.iter().all(|kind| matches!(kind, ReuseFlags | FmaOrder)) => AdviceKind::RemoveRegisterConflicts,
        _ if kinds.contains(&DualIssue) && !priced.context.machine.model.issue.dual_issue => AdviceKind::PairFmas,
        _ => AdviceKind::Reschedule,
    };
    let (cycles, Context { kernel, region, .. }) = (hot.cycles * search.cycles / first, priced.context);
    let lines = BTreeSet::from_iter(region.instructions(kernel).map(|it| it.line));
    let is_written_out = lines.len() == BTreeSet::from_iter(&region.trace).len();
    let how = if is_written_out { "run" } else { "write the loop out, and run" };
    Advice {
        kind,
        action: format!(
            "{how} `warpwave tune` to {}",
            Vec::from_iter(kinds.iter().map(TuningKind::to_string)).join("; ")
        ),
        lines: lines.into_iter().collect(),
        source: None,
        cycles: rounded(cycles, 2),
        fma_utilization: priced.estimate(cycles).fma_utilization.map(|share| rounded(share, 4)),
    }
}
