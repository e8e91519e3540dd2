//! Tells the reader what a kernel's estimate assumes or does not cover.

use warpwave_findings::{Limiter, Occupancy};
use warpwave_ir::{Class, Code, Diagnostic, Instruction, InstructionId, Kernel, Severity};
use warpwave_models::Model;

use super::priced_region::PricedRegion;
use crate::passes::Region;
use crate::settings::Settings;

const MOST_SKIPPED_TEXTS: usize = 5;

pub(super) fn waves_to_simulate(
    kernel: &Kernel,
    occupancy: &Occupancy,
    settings: &Settings,
    diagnostics: &mut Vec<Diagnostic>,
) -> f64 {
    let resident = occupancy.waves_per_simd;
    if resident == 0.0 {
        let need = match occupancy.limiter {
            Limiter::Registers => "registers",
            Limiter::SharedMemory => "shared memory",
            Limiter::Barriers => "barriers",
            Limiter::TensorMemory => "tensor memory",
            _ => "threads",
        };
        let message = format!("one workgroup needs more {need} than this target allows, so the kernel cannot launch");
        diagnostics.push(Diagnostic::new(Code::CannotLaunch, kernel.line, message));
    }
    let asked = settings.waves_to_simulate(resident);
    if settings.waves.is_some() && asked > resident.ceil() {
        let message = format!("simulated with {asked} waves per SIMD as asked, though only {resident} fit");
        diagnostics.push(Diagnostic::new(Code::WavesExceedOccupancy, kernel.line, message));
    }
    asked
}

/// Says so where addresses were worked out for a one-dimensional block, and the code expects more.
pub(super) fn shape_caveat(priced: &PricedRegion) -> Option<Diagnostic> {
    let (&id, _) = priced.touches.0.iter().find(|(_, touch)| touch.assumes_shape)?;
    let message = "this address uses more than one thread index, but is worked out for a one-dimensional block; give a shape, such as --block-size 16x16";
    Some(Diagnostic::new(Code::AssumedBlockShape, priced.context.kernel[id].line, message))
}

/// Reports what in the hot region the estimate does not cover.
pub(super) fn diagnose_region(
    kernel: &Kernel,
    region: &Region,
    model: &Model,
    priced: &PricedRegion,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let first = |test: &dyn Fn(&Instruction) -> bool| region.trace.iter().copied().find(|&id| test(&kernel[id]));
    let mut report = |code, id: InstructionId, problem: &str| {
        let message = format!("`{}` {problem}", kernel.mnemonic_of(&kernel[id]));
        diagnostics.push(Diagnostic::new(code, kernel[id].line, message));
    };
    if let Some((&foreign, _)) = region.trace.iter().zip(&priced.program.steps).find(|(_, step)| step.is_foreign) {
        report(
            Code::NotOnTarget,
            foreign,
            &format!("has no cost in the model of {}; is that the right target?", model.target),
        );
    }
    if let Some(shapeless) = first(&|it| it.work.is_some_and(|work| work.flops == 0)) {
        report(
            Code::UnknownMatrixShape,
            shapeless,
            "takes its shape from a descriptor that is no constant, so its FLOPs and time are not known",
        );
    }
    // Text around the hot region is most likely just that.
    let (first_line, last_line) = region.lines;
    let mut places_left = MOST_SKIPPED_TEXTS;
    diagnostics.retain_mut(|it| {
        if it.code != Code::SkippedText {
            return true;
        }
        it.severity = Severity::Doubt;
        let is_kept = places_left > 0 && (first_line..last_line).contains(&it.line);
        places_left -= usize::from(is_kept);
        is_kept
    });
    let unknown: std::collections::BTreeSet<_> =
        region.trace.iter().filter(|&&id| kernel[id].class == Class::Unknown).map(|&id| kernel[id].line).collect();
    let mut is_announced = false;
    for diagnostic in diagnostics
        .iter_mut()
        .filter(|it| matches!(it.code, Code::UnknownInstruction | Code::UnreadableLine) && unknown.contains(&it.line))
    {
        (diagnostic.severity, is_announced) = (Severity::Doubt, true);
    }
    // The frontend names only the first faulty lines of a kernel.
    if let Some(&line) = unknown.first().filter(|_| !is_announced) {
        let message = "an unknown instruction is in the hot region: counted, but its cost is a guess";
        diagnostics.push(Diagnostic::new(Code::UnknownInstruction, line, message).with_severity(Severity::Doubt));
    }
}
