//! Runs the estimates for the hot region, and puts their findings together.

use warpwave_findings::evidence::Digest;
use warpwave_findings::{
    self as findings, Bound, ByMemoryLevel, Detail, HotRegion, MemoryLevel, Role, Timeline, rounded,
};

use super::annotation::{self, LineFacts};
use super::blame::blamed;
use super::bottleneck::bottleneck;
use super::budget::{self, StepBudgets};
use super::chains::{Chains, LatencyChain};
use super::experiment::{Experiment, Precision};
use super::needs::Needs;
use super::priced_region::{Context, PricedRegion};
use super::{digest, reuse, roles, timeline, waits};
use crate::passes::dependence::Dependence;
use crate::passes::gemm::Products;
use crate::passes::{code, mix};

pub(super) struct Findings {
    pub hot_region: HotRegion,
    pub detail: Option<Box<Detail>>,
    pub digest: Option<Box<Digest>>,
    /// For the gate: the cycles that each step causes.
    pub blamed: Option<StepBudgets>,
}

/// `live` has the live registers at each instruction of the kernel.
pub(super) fn findings(priced: &PricedRegion, live: &[u32], needs: Needs) -> Findings {
    let PricedRegion { context: Context { kernel, machine, settings, region, waves, .. }, work, program, .. } = priced;
    let (model, instructions) = (&machine.model, || region.instructions(kernel));
    let Simulated { cycles: exact, spent, roles, copy_load, timeline } = simulate(priced);
    let (estimate, bounds) = (priced.estimate(exact), priced.experiment().bounds());
    let [l1, l2, dram] = MemoryLevel::ALL.map(|level| priced.estimate(priced.cycles_at(level, exact)));
    let chains = Chains { dependences: &priced.dependences, program, model };
    let (recurrence, critical_path) = (chains.recurrence(), chains.critical_path());
    let all_waits = waits::visible(kernel, region, &priced.dependences);
    let waits = waits::deciding(&all_waits);
    let (reuse, banks) = reuse::reuse(kernel, region, program, model);
    let gemm = Products::of_gemm(kernel, region);

    let facts = LineFacts {
        accesses: priced.accesses(),
        budget: &spent,
        program,
        banks: &banks,
        live,
        recurrence: &recurrence,
        critical_path: &critical_path,
    };
    let detail = settings.detail.then(|| Box::new(detail(priced, &facts, &all_waits, gemm.as_ref(), timeline)));
    let blamed = needs.for_gate.then(|| blamed(priced, &spent));
    let mut digest = blamed.as_ref().map(|blamed| Box::new(digest::digest(priced.accesses(), &banks, blamed)));
    if let Some(digest) = digest.as_mut().filter(|_| needs.for_baseline) {
        digest.conditions = settings.conditions(machine, kernel.shows_scheduling);
        digest.fingerprint = code::fingerprint(kernel);
        digest.first_version_fingerprints = code::first_version_fingerprints(kernel);
    }

    let named = bounds.0.iter().map(|&(limit, cycles)| (limit.name(program), cycles));
    let named = named.chain([("recurrence".into(), recurrence.cycles / waves)]);
    let mut named = Vec::from_iter(named.map(|(name, cycles)| Bound { name, cycles: rounded(cycles, 2) }));
    named.sort_by(|a, b| b.cycles.total_cmp(&a.cycles));
    let fma_instructions = work.iter().map(|it| it.instructions).sum();
    let peak_cycles = priced.peak_cycles().filter(|&cycles| cycles > 0.0);
    let tflops = |cycles: f64| Some(rounded(model.tflops(&machine.device, work.first()?.flops as f64 / cycles), 3));
    let hot_region = HotRegion {
        kind: region.kind,
        label: region.label.clone(),
        first_line: region.lines.0,
        last_line: region.lines.1,
        source: kernel.sources.most_common(region.trace.iter().copied()),
        instructions: region.trace.len() as u64,
        fma_instructions,
        flops: priced.flops(),
        fma_density: rounded(fma_instructions as f64 / region.trace.len() as f64, 6),
        skipped_instructions: region.skipped,
        mix: mix::by_category(instructions()),
        work: work.clone(),
        shared_memory: priced.accesses().shared(),
        global_memory: priced.accesses().global(program),
        spills: mix::spills(instructions()),
        reuse,
        gemm: gemm.as_ref().and_then(Products::describe),
        chains: describe_chains(priced, estimate.cycles, [&recurrence, &critical_path], &waits),
        roles,
        cycles: estimate.cycles,
        waves: *waves,
        memory: settings.memory,
        fma_utilization: estimate.fma_utilization,
        tflops: peak_cycles.and_then(|_| tflops(estimate.cycles)),
        peak_tflops: peak_cycles.and_then(tflops),
        bottleneck: bottleneck(program, &bounds, estimate.cycles, &spent.total(), copy_load),
        budget: budget::by_cause(spent.total()),
        bounds: named,
        by_memory_level: ByMemoryLevel { l1, l2, dram },
    };
    Findings { hot_region, detail, digest, blamed }
}

struct Simulated {
    cycles: f64,
    spent: StepBudgets,
    roles: Vec<Role>,
    /// The share of the time in which the copy engine is busy.
    copy_load: f64,
    /// That of the roles, where one is wanted.
    timeline: Option<Timeline>,
}

fn simulate(priced: &PricedRegion) -> Simulated {
    let settings = priced.context.settings;
    let Some(performance) = priced.performance(settings.memory) else {
        let (cycles, spent) = priced.spend(Precision::FINE);
        return Simulated { cycles, spent, roles: Vec::new(), copy_load: 0.0, timeline: None };
    };
    let run = performance.run(0);
    let roles = roles::describe(&performance, &run);
    let timeline = settings.timeline.then(|| roles::timeline(&performance, &run, &roles));
    let (cycles, spent) = priced.share_out(performance.cycles(), performance.losses(&run));
    Simulated { cycles, spent, roles, copy_load: performance.copy_load(&run), timeline }
}

fn describe_chains(
    priced: &PricedRegion,
    cycles: f64,
    [recurrence, critical_path]: [&LatencyChain; 2],
    waits: &[Dependence],
) -> findings::Chains {
    let (Context { kernel, machine, region, .. }, experiment) = (priced.context, priced.experiment());
    let alone = Experiment { residents: priced.residents.with_waves_per_simd(1.0), ..experiment };
    let lone_wave_cycles =
        if alone.residents == priced.residents { cycles } else { rounded(alone.cycles(Precision::ROUGH, &mut ()), 2) };
    let busiest = experiment.bounds().busiest().map_or(1.0, |(_, cycles)| cycles.max(1.0));
    findings::Chains {
        recurrence_cycles: rounded(recurrence.cycles, 2),
        recurrence: recurrence.describe(kernel, &region.trace),
        critical_path_cycles: critical_path.cycles as u64,
        critical_path: critical_path.describe(kernel, &region.trace),
        waits: waits::cover(kernel, &region.trace, &priced.program, waits, &machine.model),
        lone_wave_cycles,
        // Within 2% of the pipe's pace counts as hidden.
        waves_to_hide_latency: (0.98 * lone_wave_cycles / busiest).ceil().max(1.0) as u32,
    }
}

fn detail(
    priced: &PricedRegion,
    facts: &LineFacts,
    waits: &[Dependence],
    gemm: Option<&Products>,
    of_roles: Option<Timeline>,
) -> Detail {
    let Context { kernel, settings, finder, region, footprint, .. } = priced.context;
    let in_brief = |instruction| (kernel.vocabulary.in_brief)(kernel.mnemonic_of(instruction)).into();
    let banks = priced.context.machine.model.banks.as_ref();
    let (lines, other_lines) = annotation::lines(priced.context, facts, waits);
    Detail {
        lines,
        other_lines,
        blocks: finder.flow.graph.describe(kernel),
        schedule: region.instructions(kernel).map(in_brief).collect(),
        live_registers: kernel.ids().map(|id| kernel[id].line).zip(facts.live.iter().copied()).collect(),
        staircase: footprint.staircase(),
        tile: gemm.map_or(Vec::new(), |it| it.accumulators(banks, |step| facts.banks[step].has_conflict)),
        timeline: of_roles
            .or_else(|| settings.timeline.then(|| timeline::record(priced.experiment(), &waits::deciding(waits)))),
    }
}
