//! Runs the passes over one kernel and puts their findings together.

use warpwave_ir::{Class, Code, Diagnostic, Flow, Instruction, Kernel, Severity};
use warpwave_models::{Machine, Model};

use crate::findings::{DeviceFacts, KernelReport, Limiter, Occupancy, RegionKind, Resources};
use crate::flow::{Region, Structure};
use crate::hot_region::{Context, Study};
use crate::occupancy::Footprint;
use crate::{Settings, hazards, liveness, mix};

/// `None` where the kernel has no instructions, or none that the settings select. Advice takes several more
/// simulations, so `wants_advice` is shown the rest of the report first.
pub fn analyze(
    kernel: &Kernel,
    file: &str,
    machine: &Machine,
    settings: &Settings,
    wants_advice: &dyn Fn(&KernelReport) -> bool,
) -> Option<KernelReport> {
    kernel.instructions.first()?;
    let model = &machine.model;
    let mut diagnostics = kernel.diagnostics.clone();
    let structure = Structure::new(kernel, settings);
    let region = structure.region(&settings.selection, &mut diagnostics)?;
    let footprint = Footprint::new(kernel, &model.residency, settings);
    let occupancy = footprint.occupancy();
    let after_cut = if region.kind == RegionKind::Truncated { &region.trace[..] } else { &[] };
    let live = liveness::live_registers(kernel, &structure.graph, after_cut);
    let waves = waves_to_simulate(kernel, &occupancy, settings, &mut diagnostics);
    let study = Study::new(Context {
        kernel,
        machine,
        settings,
        structure: &structure,
        region: &region,
        footprint: &footprint,
        waves,
    });
    let (hot_region, detail) = study.findings(&live);
    let wait_check = hazards::check(
        kernel,
        &structure.graph,
        model,
        (hot_region.first_line, hot_region.last_line),
        &mut diagnostics,
    );
    diagnostics.extend(study.shape_caveat());
    diagnose_region(kernel, &region, model, &mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.line);
    diagnostics.iter_mut().for_each(|diagnostic| diagnostic.source = kernel.source_of_line(diagnostic.line));

    let (peak, &peak_live_registers) = live.iter().enumerate().rev().max_by_key(|(_, count)| **count)?;
    let device = &machine.device;
    let mut report = KernelReport {
        name: kernel.name.clone(),
        file: file.into(),
        line: kernel.line,
        target: model.target.clone(),
        checked_against: model.checked_against.clone(),
        device: DeviceFacts {
            id: device.id.clone(),
            name: device.name.clone(),
            memory_gb_per_s: device.memory_gb_per_s,
        },
        wave_size: kernel.wave_size,
        instructions: kernel.instructions.len() as u64,
        unknown_instructions: kernel.instructions.iter().filter(|it| it.class == Class::Unknown).count() as u64,
        resources: Resources {
            vector_registers: footprint.used_registers,
            vector_registers_declared: kernel.declared.vector_registers.is_some(),
            allocated_vector_registers: footprint.allocated_registers(),
            peak_live_registers,
            peak_live_line: kernel.instructions[peak].line,
            scalar_registers: footprint.scalar_registers,
            shared_bytes: footprint.is_shared_known.then_some(occupancy.shared_bytes_counted),
            scratch_bytes: kernel.declared.scratch_bytes,
            spills: mix::spills(&kernel.instructions),
        },
        occupancy,
        loops: structure.loops(),
        hot_region,
        wait_check,
        advice: None,
        diagnostics,
        detail,
        used_trips: settings.trips.iter().map(|(place, _)| structure.has_loop(place)).collect(),
    };
    // A price that rests on doubtful figures would mislead.
    let is_sound = report.doubts().all(|doubt| matches!(doubt.code, Code::GuessedTarget | Code::Truncated));
    if is_sound && wants_advice(&report) {
        report.advice = Some(study.advice(&report));
    }
    Some(report)
}

fn waves_to_simulate(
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
            _ => "threads",
        };
        let message = format!("one workgroup needs more {need} than this target allows, so the kernel cannot launch");
        diagnostics.push(Diagnostic::new(Code::CannotLaunch, kernel.line, message));
    }
    let Some(asked) = settings.waves.map(|waves| f64::from(waves.clamp(1, warpwave_models::Residency::MOST_WAVES)))
    else {
        return if resident == 0.0 { 1.0 } else { resident };
    };
    if asked > resident.ceil() {
        let message = format!("simulated with {asked} waves per SIMD as asked, though only {resident} fit");
        diagnostics.push(Diagnostic::new(Code::WavesExceedOccupancy, kernel.line, message));
    }
    asked
}

/// Reports what in the hot region the estimate does not cover.
fn diagnose_region(kernel: &Kernel, region: &Region, model: &Model, diagnostics: &mut Vec<Diagnostic>) {
    let first = |test: &dyn Fn(&Instruction) -> bool| region.trace.iter().map(|&id| &kernel[id]).find(|it| test(it));
    let mut report = |code, instruction: &Instruction, problem: &str| {
        let message = format!("`{}` {problem}", kernel.mnemonic_of(instruction));
        diagnostics.push(Diagnostic::new(code, instruction.line, message));
    };
    if let Some(foreign) =
        first(&|it| !model.classes.contains_key(&it.class) || it.work.is_some_and(|work| model.peak(work).is_none()))
    {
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
            "takes its shape from a register, so its FLOPs and time are not known",
        );
    }
    if let Some(call) = first(&|it| matches!(it.flow, Flow::Call(_))) {
        report(Code::CallInLoop, call, "is in the hot region, and the code that it calls is not counted");
    }
    let unknown: std::collections::BTreeSet<_> =
        region.trace.iter().map(|&id| &kernel[id]).filter(|it| it.class == Class::Unknown).map(|it| it.line).collect();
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
