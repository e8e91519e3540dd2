//! Runs the passes over one kernel and puts their findings together.

use warpwave_ir::{Class, Code, Diagnostic, InstructionId, Kernel};
use warpwave_models::Machine;

use warpwave_findings::evidence::{Comparable, Evidence};
use warpwave_findings::{KernelReport, RegionKind, Resources};

use super::diagnostics::{diagnose_region, shape_caveat, waves_to_simulate};
use super::needs::Needs;
use super::priced_region::{Context, PricedRegion};
use super::{digest, hot_region, job, race_check};
use crate::execution::{RegionFinder, resolved};
use crate::passes::occupancy::Footprint;
use crate::passes::usage::Usage;
use crate::passes::{code, hazards, liveness, mix};
use crate::settings::{Place, Settings, device_facts};

/// `None` where the kernel has no instructions, or none that the settings select. `go_on` may add to the report.
pub(crate) fn analyze(
    kernel: &Kernel,
    file: &str,
    machine: &Machine,
    settings: &Settings,
    needs: Needs,
    go_on: impl FnOnce(&PricedRegion, &mut KernelReport),
) -> Option<KernelReport> {
    kernel.code.first()?;
    let (model, as_written, followed) = (&machine.model, kernel, resolved(kernel));
    let kernel = followed.as_ref().unwrap_or(kernel);
    let mut diagnostics = kernel.diagnostics.clone();
    let finder = RegionFinder::new(kernel, settings);
    let region = finder.region(&settings.selection, &mut diagnostics)?;
    let usage = Usage::of(kernel, finder.shared_reach(&model.residency));
    diagnostics.extend(usage.excesses(kernel, &model.residency, settings));
    let footprint = Footprint::new(kernel, &usage, &model.residency, settings);
    let occupancy = footprint.occupancy();
    let after_cut = if region.kind == RegionKind::Truncated { &region.trace[..] } else { &[] };
    let live = liveness::live_registers(kernel, &finder.flow.graph, after_cut);
    let (peak, &peak_live_registers) = live.iter().enumerate().rev().max_by_key(|(_, count)| **count)?;
    let waves = waves_to_simulate(kernel, &occupancy, settings, &mut diagnostics);
    let mut wait_check = hazards::check(as_written, &finder.flow.graph, model, region.lines, &mut diagnostics);
    if let Some(relative) = &model.borrowed_from {
        let target = &model.target;
        let message = format!(
            "{target} has no model of its own: the counts are exact, and the timing is that of {relative}; \
             a --model file with `target: {target}` and `parent: {target}` accepts that"
        );
        diagnostics.push(Diagnostic::new(Code::BorrowedModel, kernel.line, message));
        // Its counters may count more than the relative's do.
        wait_check.iter_mut().for_each(hazards::drop_advice);
    }
    let priced = PricedRegion::new(Context {
        kernel,
        machine,
        settings,
        finder: &finder,
        region: &region,
        footprint: &footprint,
        waves,
    });
    let hot_region::Findings { hot_region, detail, mut digest, blamed } = hot_region::findings(&priced, &live, needs);
    diagnostics.extend(shape_caveat(&priced));
    match &priced.cast {
        Some(Ok(cast)) => diagnostics.extend(cast.diagnostics(priced.context)),
        Some(Err(failure)) => diagnostics.push(failure.diagnostic.clone()),
        None => {}
    }
    diagnose_region(kernel, &region, model, &priced, &mut diagnostics);
    let race_check = race_check::check(priced.context, needs.for_gate, &mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.line);
    diagnostics.iter_mut().for_each(|diagnostic| diagnostic.source = kernel.source_of_line(diagnostic.line));
    if let Some(digest) = &mut digest {
        digest::name_instructions(digest, kernel, &diagnostics);
        digest::sum_up_kernel(digest, priced.context, needs);
    }

    let mut report = KernelReport {
        name: kernel.name.clone(),
        variant: settings.variant.clone(),
        file: file.into(),
        line: kernel.line,
        target: model.target.clone(),
        checked_against: model.checked_against.clone(),
        device: device_facts(machine),
        wave_size: kernel.wave_size,
        instructions: kernel.own_code().len() as u64,
        unknown_instructions: kernel.own_code().iter().filter(|it| it.class == Class::Unknown).count() as u64,
        resources: Resources {
            vector_registers: footprint.used_registers,
            vector_registers_declared: kernel.declared.vector_registers.or(settings.registers).is_some(),
            allocated_vector_registers: footprint.allocated_registers(),
            peak_live_registers,
            peak_live_line: kernel[InstructionId(peak as u32)].line,
            scalar_registers: footprint.scalar_registers,
            shared_bytes: footprint.is_shared_known.then_some(occupancy.shared_bytes_counted),
            scratch_bytes: kernel.declared.scratch_bytes,
            spills: mix::spills(kernel.code.iter()),
        },
        occupancy,
        loops: finder.loops(),
        hot_region,
        wait_check,
        race_check,
        advice: None,
        tricks: None,
        diagnostics,
        detail,
        evidence: Evidence {
            digest,
            code: needs.for_diff.then(|| {
                Box::new(Comparable {
                    lines: code::lines(kernel, &region.trace),
                    fingerprint: code::fingerprint(kernel),
                    kernel: as_written.clone(),
                })
            }),
            code_hash: needs.code_hash.then(|| code::hash_code(kernel, kernel.own_code())),
            launches: Vec::new(),
            used_trips: settings.trips.iter().map(|(place, _)| finder.has_loop(place)).collect(),
        },
    };
    if let Some(blamed) = blamed.filter(|_| (needs.job)(&report)) {
        let job = job::estimate(&priced, blamed, &job::Counts::new(priced.context));
        report.evidence.digest.iter_mut().for_each(|digest| digest.job = Some(job.clone()));
    }
    go_on(&priced, &mut report);
    Some(report)
}

/// A price that rests on doubtful figures would mislead.
pub(crate) fn doubt_about_prices(report: &KernelReport) -> Option<&Diagnostic> {
    report.doubts().find(|doubt| !matches!(doubt.code, Code::GuessedTarget | Code::Truncated | Code::Dialect))
}

/// A trip count in the settings that names a loop in none of these kernels.
pub fn unused_trips<'s>(settings: &'s Settings, reports: &[KernelReport]) -> Option<&'s Place> {
    let is_used = |index: usize| reports.iter().any(|report| report.evidence.used_trips[index]);
    settings.trips.iter().enumerate().find(|(index, _)| !is_used(*index)).map(|(_, (place, _))| place)
}
