//! Shares a launch's time out among the parts of its kernel, and among its lines.

use warpwave_findings::{Cause, LaunchLine, Phase, PhaseKind, rounded};
use warpwave_ir::InstructionId;

use super::plan::Plan;
use super::timing::Timing;

pub(super) fn phases(plan: &Plan, timing: &Timing) -> Vec<Phase> {
    let (kernel, flow, profile) = (&plan.kernel, &plan.flow, &timing.profile);
    let outermost = |id: InstructionId| flow.loops_around(flow.graph.block_of(id)).last();
    let mut run = Vec::from_iter(kernel.ids().filter(|id| plan.tallies[id.index()].executions > 0.0));
    run.sort_by_key(|&id| flow.place(id));
    let parts = Vec::from_iter(run.chunk_by(|&a, &b| outermost(a) == outermost(b)));
    let phase = |kind, lines, cycles: f64| Phase { kind, lines, microseconds: rounded(cycles / timing.clock_mhz, 3) };
    let of_code = |(index, ids): (usize, &&[InstructionId])| {
        let kind = match (outermost(ids[0]), index == 0, index + 1 == parts.len()) {
            (Some(_), ..) => PhaseKind::Loop,
            (None, true, true) => PhaseKind::Body,
            (None, true, false) => PhaseKind::Prologue,
            (None, false, true) => PhaseKind::Epilogue,
            (None, false, false) => PhaseKind::BetweenLoops,
        };
        let lines = ids.iter().map(|&id| kernel[id].line);
        let cycles = ids.iter().flat_map(|id| profile.shares[id.index()]).sum();
        phase(kind, lines.clone().min().zip(lines.max()).map(Into::into), cycles)
    };
    let own_cost = timing.microseconds * timing.clock_mhz - profile.cycles - timing.tail_cycles;
    let before = [(PhaseKind::Launch, own_cost), (PhaseKind::BlockStarts, profile.cycles - profile.attributed())];
    let [launch, starts, tail] = [before[0], before[1], (PhaseKind::Tail, timing.tail_cycles)]
        .map(|(kind, cycles)| Some(phase(kind, None, cycles)).filter(|it| it.microseconds > 0.0));
    launch.into_iter().chain(starts).chain(parts.iter().enumerate().map(of_code)).chain(tail).collect()
}

/// In the order of the code.
pub(super) fn lines(plan: &Plan, timing: &Timing) -> Vec<LaunchLine> {
    let line = |id: InstructionId| {
        let (tally, journey, budget) =
            (plan.tallies[id.index()], plan.journeys[id.index()], timing.profile.shares[id.index()]);
        let causes = Cause::ALL.iter().copied().filter(|&cause| budget[cause as usize] > 0.0);
        LaunchLine {
            line: plan.kernel[id].line,
            text: plan.kernel[id].text.clone(),
            source: plan.kernel.sources.at(id),
            executions: tally.executions.round(),
            microseconds: rounded(budget.iter().sum::<f64>() / timing.clock_mhz, 4),
            cause: causes.max_by(|&a, &b| budget[a as usize].total_cmp(&budget[b as usize])),
            bytes: tally.sector_bytes.round(),
            used_bytes: tally.used_bytes.round(),
            dram_bytes: (tally.sector_bytes * (journey.dram_read + journey.dram_write)).round(),
        }
    };
    plan.kernel.ids().filter(|&id| !plan.kernel[id].is_padding).map(line).collect()
}
