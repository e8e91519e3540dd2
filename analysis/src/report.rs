//! Runs the passes over one kernel and puts their findings together.

use warpwave_ir::{Class, Code, Diagnostic, Flow, Instruction, Kernel, Severity, Space};
use warpwave_models::{Machine, Model};

use crate::annotation::{self, Evidence};
use crate::chains::{self, Weighted};
use crate::findings::{
    Chains, Detail, DeviceFacts, HotRegion, KernelReport, Limiter, Occupancy, RegionKind, Resources, SharedMemory,
    rounded,
};
use crate::flow::{Graph, Region, Structure};
use crate::occupancy::Footprint;
use crate::pricing::Priced;
use crate::timing::{self, Experiment};
use crate::{Settings, code, dependence, liveness, mix, registers};

/// `None` where the kernel has no instructions, or none that the settings select.
pub fn analyze(kernel: &Kernel, file: &str, machine: &Machine, settings: &Settings) -> Option<KernelReport> {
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
    let context = Context { kernel, machine, settings, footprint: &footprint, live: &live, graph: &structure.graph };
    let (hot_region, detail) = context.hot_region(&region, waves);
    diagnose_region(kernel, &region, model, &mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.line);
    diagnostics.iter_mut().for_each(|diagnostic| diagnostic.source = kernel.source_of_line(diagnostic.line));

    let (peak, &peak_live_registers) = live.iter().enumerate().rev().max_by_key(|(_, count)| **count)?;
    let device = &machine.device;
    Some(KernelReport {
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
        diagnostics,
        detail,
        used_trips: settings.trips.iter().map(|(place, _)| structure.has_loop(place)).collect(),
    })
}

struct Context<'a> {
    kernel: &'a Kernel,
    machine: &'a Machine,
    settings: &'a Settings,
    footprint: &'a Footprint<'a>,
    live: &'a [u32],
    graph: &'a Graph,
}

impl Context<'_> {
    fn hot_region(&self, region: &Region, waves: f64) -> (HotRegion, Option<Box<Detail>>) {
        let (kernel, model, memory) = (self.kernel, &self.machine.model, self.settings.memory);
        let instructions: Vec<_> = region.trace.iter().map(|&id| &kernel[id]).collect();
        let work = mix::work(&instructions);
        let (flops, fma_instructions) =
            (work.iter().map(|it| it.flops).sum(), work.iter().map(|it| it.instructions).sum());
        let priced = Priced::new(kernel, region, model, work.first());
        let (reuse, banks) = registers::reuse(kernel, region, &priced, model);

        let by_register = dependence::through_registers(kernel, region);
        let by_counter = dependence::through_counters(kernel, region);
        let weighted = Weighted::new(&by_register, &priced, model, memory);
        let (recurrence, critical_path) = (weighted.recurrence(), weighted.critical_path());
        let waits = chains::visible_waits(kernel, &priced, &by_register, &by_counter);

        let group_size = self.footprint.group_waves_per_simd() as usize;
        let experiment = Experiment {
            kernel,
            priced: &priced,
            model,
            dependences: [&by_register, &by_counter],
            waves,
            group_size,
            memory,
        };
        let timing = experiment.run(recurrence.cycles);
        let is_work_known = instructions.iter().all(|it| it.work.is_none_or(|work| work.flops > 0));
        let peak_cycles = priced.peak_cycles().filter(|&cycles| cycles > 0.0 && is_work_known);
        let tflops =
            |cycles: f64| Some(rounded(model.tflops(&self.machine.device, work.first()?.flops as f64 / cycles), 3));

        let detail = self.settings.detail.then(|| {
            let evidence = Evidence {
                trace: &region.trace,
                budget: &timing.budget,
                banks: &banks,
                live: self.live,
                waits: &waits,
                recurrence: &recurrence,
                critical_path: &critical_path,
            };
            let code = code::lines(kernel, &region.trace);
            Box::new(Detail {
                lines: annotation::lines(kernel, &evidence),
                blocks: self.graph.describe(kernel),
                schedule: instructions
                    .iter()
                    .map(|it| (kernel.vocabulary.in_brief)(kernel.mnemonic_of(it)).into())
                    .collect(),
                live_registers: kernel.instructions.iter().map(|it| it.line).zip(self.live.iter().copied()).collect(),
                staircase: self.footprint.staircase(),
                timeline: self.settings.timeline.then(|| experiment.timeline(&waits)),
                conditions: self.settings.conditions(self.machine, kernel.shows_scheduling),
                fingerprint: code::fingerprint(kernel, &code),
                code,
            })
        });
        let (first_line, last_line) = region.line_range(kernel);
        let hot_region = HotRegion {
            kind: region.kind,
            label: region.label.clone(),
            first_line,
            last_line,
            source: kernel.sources.most_common(region.trace.iter().copied()),
            instructions: instructions.len() as u64,
            fma_instructions,
            flops,
            fma_density: rounded(fma_instructions as f64 / instructions.len() as f64, 6),
            skipped_instructions: region.skipped,
            mix: mix::by_category(&instructions),
            shared_memory: SharedMemory {
                traffic: mix::traffic(&instructions, Space::Shared, kernel.wave_size, flops),
                worst_conflict: None,
            },
            global_memory: mix::traffic(&instructions, Space::Global, kernel.wave_size, flops),
            spills: mix::spills(instructions.iter().copied()),
            reuse,
            chains: Chains {
                recurrence_cycles: rounded(recurrence.cycles, 2),
                recurrence: recurrence.describe(kernel, &priced),
                critical_path_cycles: critical_path.cycles as u64,
                critical_path: critical_path.describe(kernel, &priced),
                waits: chains::cover(kernel, &priced, &waits, model, memory),
                lone_wave_cycles: timing.lone_wave_cycles,
                waves_to_hide_latency: timing.waves_to_hide_latency,
            },
            cycles: timing.estimate.cycles,
            waves,
            memory,
            fma_utilization: timing.estimate.fma_utilization.filter(|_| is_work_known),
            tflops: peak_cycles.and_then(|_| tflops(timing.estimate.cycles)),
            peak_tflops: peak_cycles.and_then(tflops),
            bottleneck: timing.bottleneck,
            budget: timing::by_cause(timing::total(&timing.budget)),
            bounds: timing.bounds,
            by_memory_level: timing.by_memory_level,
            work,
        };
        (hot_region, detail)
    }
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
