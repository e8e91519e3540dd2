//! Prices what the code does to be fast, by taking each trick away from its program.

use warpwave_findings::{HotRegion, Trick, TrickKind};
use warpwave_ir::Instruction;

use super::experiment::{Experiment, Precision};
use super::priced_region::PricedRegion;
use crate::simulation::Step;

/// Those of a GEMM.
pub(crate) fn tricks(priced: &PricedRegion, hot: &HotRegion) -> Vec<Trick> {
    let context = priced.context;
    let turn = context.machine.model.issue.turn.get();
    // Takes the trick from a step, and returns whether it had it.
    let remove = |kind, step: &mut Step, instruction: &Instruction| match kind {
        TrickKind::DualIssue => {
            if instruction.control.is_some() {
                (step.hold, step.stall) = (step.hold.max(turn), step.stall.max(turn));
            }
            std::mem::take(&mut step.is_paired)
        }
        TrickKind::ReuseFlags => step.reads.iter_mut().fold(false, |had, read| had | std::mem::take(&mut read.keep)),
        _ => {
            let is_double =
                instruction.work.is_some_and(|it| it.matrix.is_none() && it.flops == 4 * context.kernel.wave_size);
            if is_double {
                step.claims.iter_mut().for_each(|claim| claim.cycles *= 2);
                (step.interval, step.hold) = (2 * step.interval, 2 * step.hold);
            }
            is_double
        }
    };
    let price = |kind: TrickKind| {
        let mut program = priced.program.clone();
        let steps = program.steps.iter_mut().zip(context.region.instructions(context.kernel));
        steps.fold(false, |had, (step, instruction)| had | remove(kind, step, instruction)).then_some(())?;
        program.link(context.kernel, priced.dependences.iter().copied(), &context.machine.model);
        Some(
            priced
                .trick(kind, Experiment { program: &program, ..priced.experiment() }.cycles(Precision::FINE, &mut ())),
        )
    };
    let kinds = [TrickKind::DualIssue, TrickKind::ReuseFlags, TrickKind::Packing];
    kinds.into_iter().filter(|_| hot.gemm.is_some()).filter_map(price).collect()
}
