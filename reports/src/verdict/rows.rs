//! Words the rows of a verdict.

use warpwave_findings::{Cause, Chain, HotRegion, KernelReport, Limiter, OccupancyStep, RegionKind, Spills, Traffic};
use warpwave_ir::{Code, Source};

use crate::grid::Row;
use crate::words::{self, count, cycles, joined, number};

pub(super) fn utilization(kernel: &KernelReport) -> Row {
    let region = &kernel.hot_region;
    let per = if region.kind == RegionKind::StraightLine { "per wave" } else { "per iteration" };
    let time = format!("~{} cycles {per}", cycles(region.cycles));
    let Some(main) = region.work.first() else { return ("FMA utilization", "no FMA work".into(), time) };
    let (Some(tflops), Some(peak)) = (region.tflops, region.peak_tflops) else {
        return ("FMA utilization", words::UNKNOWN.into(), time);
    };
    let at_peak = cycles(region.spent_on(Cause::FmaAtPeak));
    let detail =
        format!("{time}, {at_peak} at peak; ~{} of {} TFLOPS on {}", number(tflops), number(peak), kernel.device.name);
    // Waits for other waves are then left out.
    let is_alone = kernel.diagnostics.iter().any(|it| matches!(it.code, Code::UnknownHandshake | Code::Deadlock));
    let bound = if is_alone { "at most " } else { "" };
    ("FMA utilization", format!("{bound}{} of {main} peak", words::utilization(region.fma_utilization)), detail)
}

pub(super) fn bound(region: &HotRegion) -> Row {
    let at_peak = region.spent_on(Cause::FmaAtPeak);
    let rest = region.cycles - at_peak;
    let parts = words::budget(&region.budget, (0.02 * rest).max(0.05));
    let detail = match parts.is_empty() {
        true => "no cycles go to anything else".into(),
        false => format!("the {}~{} cycles: {parts}", if at_peak > 0.0 { "other " } else { "" }, cycles(rest)),
    };
    // A full pipe sets the pace, whatever the waves do or wait for while it works.
    let losses = region.budget.iter().filter(|(cause, _)| **cause > Cause::FmaBelowPeak);
    let largest = losses.max_by(|a, b| a.1.total_cmp(b.1)).map(|(&cause, _)| cause);
    let is_hidden = region.bottleneck.cause().is_some_and(|own| Some(own) != largest);
    let full = is_hidden.then(|| "that is full, and what else takes cycles only fits in beside it".into());
    ("Bound by", words::bottleneck(region), joined([full, Some(detail)]))
}

pub(super) fn density(region: &HotRegion) -> Row {
    let intensity = |traffic: &Traffic, space| {
        traffic.flops_per_byte.filter(|_| region.flops > 0).map(|it| format!("{} per {space} byte", number(it)))
    };
    let by_type = region.work.iter().map(|share| format!("{} {share}", share.flops)).collect::<Vec<_>>().join(" + ");
    let flops = [
        (region.flops > 0).then(|| format!("{by_type} FLOPs")),
        intensity(&region.global_memory.traffic, "global"),
        intensity(&region.shared_memory.traffic, "shared"),
    ];
    let flops = flops.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let share = format!("{} of {} instructions", region.fma_instructions, region.instructions);
    ("FMA density", words::percent(region.fma_density), joined([Some(share), (!flops.is_empty()).then_some(flops)]))
}

pub(super) fn mix(region: &HotRegion) -> Row {
    let mut others: Vec<_> =
        region.mix.iter().filter(|(category, _)| **category != warpwave_ir::Category::Fma).collect();
    others.sort_by_key(|(_, amount)| std::cmp::Reverse(**amount));
    let parts: Vec<_> = others.iter().map(|(category, amount)| format!("{amount} {category}")).collect();
    ("Other work", count((region.instructions - region.fma_instructions) as f64, "instruction"), parts.join(", "))
}

pub(super) fn reuse(region: &HotRegion) -> Row {
    let reuse = &region.reuse;
    let per_load = reuse
        .fmas_per_loaded_register
        .filter(|_| region.flops > 0)
        .map(|it| format!("{} per loaded register", count(it, "FMA")));
    let per_vector = region.gemm.as_ref().and_then(|gemm| gemm.fmas_per_loaded_vector_register);
    let per_load = per_vector.map(|it| format!("{} per loaded vector register", count(it, "FMA"))).or(per_load);
    let uncached = reuse
        .bank_conflicts_without_cache
        .filter(|it| Some(*it) != reuse.bank_conflicts)
        .map(|it| format!(" ({it} without reuse flags)"));
    let conflicts = reuse.bank_conflicts.map(|it| count(it as f64, "bank conflict") + &uncached.unwrap_or_default());
    let accumulators = count(reuse.accumulators, "accumulator");
    match reuse.cache_hits {
        Some(hits) => {
            let figure = format!("{:.0}% from reuse cache", 100.0 * hits as f64 / reuse.operand_reads.max(1) as f64);
            ("Register reuse", figure, joined([conflicts, Some(accumulators), per_load]))
        }
        None => ("Register reuse", accumulators, joined([per_load, conflicts])),
    }
}

fn not_worked_out(lines: &[u32], traffic: &Traffic) -> Option<String> {
    let (first, last) = (*lines.first()?, *lines.last()?);
    let which =
        if lines.len() as u64 == traffic.loads + traffic.stores { "any".into() } else { lines.len().to_string() };
    Some(format!("addresses not worked out for {which} of them ({})", words::lines(first, last)))
}

fn accesses(traffic: &Traffic) -> String {
    format!("{} and {}", count(traffic.loads as f64, "load"), count(traffic.stores as f64, "store"))
}

pub(super) fn shared_banks(region: &HotRegion) -> Option<Row> {
    let shared = &region.shared_memory;
    // A matrix unit that reads shared memory by itself has no lanes.
    (shared.worst_conflict.is_some() || !shared.unknown_lines.is_empty()).then_some(())?;
    let worst = shared.conflicts.iter().rev().max_by_key(|it| it.ways).map(|it| {
        format!(
            "conflicts in {}, at worst the {} at line {}{}: {} passes in place of {}",
            shared.conflicts.len(),
            it.mnemonic,
            it.line,
            Source::aside(&it.source),
            it.passes,
            it.passes_without_conflict
        )
    });
    let detail = joined([
        Some(accesses(&shared.traffic) + ", in a block's first wave"),
        worst,
        not_worked_out(&shared.unknown_lines, &shared.traffic),
    ]);
    Some(("Shared conflicts", words::shared_conflict(shared)?, detail))
}

pub(super) fn cache_lines(region: &HotRegion) -> Option<Row> {
    let global = &region.global_memory;
    let figure = match global.most_cache_lines {
        Some(most) => format!("up to {}", count(most, "cache line")),
        None if global.unknown_lines.is_empty() => return None,
        None => words::UNKNOWN.into(),
    };
    let in_dram = (global.dram_bytes > 0.0).then(|| format!("~{} bytes to or from DRAM", number(global.dram_bytes)));
    let worst = global.scattered.iter().rev().max_by_key(|it| it.cache_lines).map(|it| {
        format!(
            "{} scattered, at worst the {} at line {}{}, whose bytes would fit in {}",
            global.scattered.len(),
            it.mnemonic,
            it.line,
            Source::aside(&it.source),
            it.cache_lines_if_dense
        )
    });
    Some((
        "Global accesses",
        figure,
        joined([
            Some(accesses(&global.traffic)),
            in_dram,
            worst,
            not_worked_out(&global.unknown_lines, &global.traffic),
        ]),
    ))
}

pub(super) fn wait_check(kernel: &KernelReport) -> Option<Row> {
    let check = kernel.wait_check.as_ref()?;
    let some = |amount: u64, noun| (amount > 0).then(|| count(amount as f64, noun));
    let faults = joined([
        some(check.missing_waits, "missing wait"),
        some(check.short_stalls, "short stall"),
        some(check.stale_reuses, "stale reuse flag"),
    ]);
    let remark = |amount: u64, code, what: &str| {
        let first = check.remarks.iter().find(|remark| remark.code == code)?;
        Some(format!("{amount} {what} ({} {})", if amount > 1 { "such as line" } else { "line" }, first.line))
    };
    let detail = joined([
        Some("in the whole kernel".into()),
        (check.unchecked_copies > 0).then(|| "asynchronous copies are not checked".into()),
        remark(check.unfinished_stores, Code::UnfinishedStore, "with a store unfinished at a barrier"),
        remark(check.strict_waits, Code::StrictWait, "stricter than needed"),
        remark(check.idle_waits, Code::IdleWait, "for nothing"),
    ]);
    Some(("Wait check", if faults.is_empty() { "none missing".into() } else { faults }, detail))
}

pub(super) fn race_check(kernel: &KernelReport) -> Option<Row> {
    let check = kernel.race_check.as_ref()?;
    let all = check.checked_accesses + check.unchecked_accesses;
    let (figure, detail) = match (check.races, check.checked_accesses) {
        (_, 0) => ("not made".into(), "it needs the block's shape, and addresses that do not depend on data".into()),
        (races, checked) => (
            if races == 0 { "none found".into() } else { count(races as f64, "race") },
            format!("in {checked} of the kernel's {all} shared loads and stores"),
        ),
    };
    Some(("Race check", figure, detail))
}

/// One row for each piece of advice.
pub(crate) fn advice(kernel: &KernelReport) -> Vec<Row> {
    const NEAR_PEAK: f64 = 0.9;
    let region = &kernel.hot_region;
    match kernel.advice.as_deref() {
        None => Vec::new(),
        Some([]) if region.fma_utilization >= Some(NEAR_PEAK) => {
            vec![("Advice", "none".into(), "the loop is near its peak".into())]
        }
        Some([]) => vec![("Advice", "none".into(), "no single change that was tried gains 4%".into())],
        Some(advice) => advice
            .iter()
            .enumerate()
            .map(|(index, it)| (if index == 0 { "Advice" } else { "" }, it.price(region), it.describe()))
            .collect(),
    }
}

pub(super) fn registers(kernel: &KernelReport) -> Row {
    let resources = &kernel.resources;
    let figure = format!(
        "{} {}",
        resources.vector_registers,
        if resources.vector_registers_declared { "used" } else { "named" }
    );
    let live = format!(
        "at most {} live (line {}) of {} allocated",
        resources.peak_live_registers, resources.peak_live_line, resources.allocated_vector_registers
    );
    let most_traded = kernel.hot_region.roles.iter().filter_map(|role| role.registers).max();
    let has_two_files =
        resources.peak_live_registers > resources.allocated_vector_registers && resources.vector_registers_declared;
    let live = match most_traded {
        Some(most) => format!("{live} at launch, and up to {most} later"),
        None if has_two_files => live + " in each register file",
        None => live,
    };
    let describe =
        |spills: Spills| format!("{} and {}", count(spills.loads as f64, "load"), count(spills.stores as f64, "store"));
    let spills = match (kernel.hot_region.spills, resources.spills) {
        (_, all) if all.total() == 0 => "no spills to memory".into(),
        (inside, all) if inside.total() == 0 => format!("spills: {}, none in the hot region", describe(all)),
        (inside, all) => format!("spills: {} in the hot region, {} in the kernel", describe(inside), describe(all)),
    };
    ("Registers", figure, format!("{live}; {spills}"))
}

fn links(chain: &Chain) -> String {
    let (first, last) = (chain.lines.iter().min().unwrap_or(&0), chain.lines.iter().max().unwrap_or(&0));
    let what = match chain.lines.len() {
        length if length as u32 == chain.mnemonic_count => format!("{length} {}", chain.mnemonic),
        length => format!("{length} instructions"),
    };
    let through = chain.register.as_ref().map(|register| format!(" through {register}")).unwrap_or_default();
    format!("{what}{through}, {}", words::lines(*first, *last))
}

pub(super) fn chain_sets_pace(region: &HotRegion) -> bool {
    region.chains.recurrence.is_some() && region.chains.recurrence_cycles / region.waves > 0.8 * region.cycles
}

pub(super) fn chain(region: &HotRegion) -> Row {
    let chains = &region.chains;
    let critical = chains
        .critical_path
        .as_ref()
        .map(|path| format!("critical path ~{} cycles ({})", chains.critical_path_cycles, links(path)));
    let Some(recurrence) = &chains.recurrence else {
        return ("Longest chain", "none carried".into(), joined([critical]));
    };
    let carried =
        format!("{}: {}", links(recurrence), if chain_sets_pace(region) { "sets the pace" } else { "hidden" });
    (
        "Longest chain",
        format!("{} cycles, carried", cycles(chains.recurrence_cycles)),
        joined([Some(carried), critical]),
    )
}

pub(super) fn wait(region: &HotRegion) -> Option<Row> {
    let worst = region.chains.waits.first()?;
    let figure =
        if worst.exposed_cycles == 0 { "covered".into() } else { format!("~{} cycles exposed", worst.exposed_cycles) };
    let cover = match worst.covering_instructions {
        0 => "right before it".into(),
        between => format!("{} (~{} cycles) earlier", count(between as f64, "instruction"), worst.covering_cycles),
    };
    let detail = format!(
        "line {} waits for the {} at line {}{}, {cover}, which takes ~{}",
        worst.line,
        worst.producer_mnemonic,
        worst.producer_line,
        Source::aside(&worst.producer_source),
        worst.latency
    );
    Some(("Tightest wait", figure, detail))
}

pub(super) fn occupancy(kernel: &KernelReport) -> Row {
    let occupancy = &kernel.occupancy;
    let limit = match occupancy.limiter {
        Limiter::Waves => "full".into(),
        Limiter::SharedMemory => format!("limited by {} bytes of shared memory", occupancy.shared_bytes_counted),
        Limiter::ScalarRegisters => format!("limited by {} scalar registers", kernel.resources.scalar_registers),
        other => format!("limited by {other}"),
    };
    let step = |step: OccupancyStep| {
        let (noun, now) = match step.resource {
            Limiter::SharedMemory => ("bytes", occupancy.shared_bytes_counted),
            _ => ("registers", kernel.resources.vector_registers),
        };
        let change = if step.amount < now {
            format!("{} fewer", now - step.amount)
        } else {
            format!("{} more", step.amount - now)
        };
        // Where the launch reserves more than the code uses, only the total means anything.
        let is_reserved = step.amount >= now && step.waves_per_simd > occupancy.waves_per_simd;
        let change = if is_reserved { "allocated".into() } else { format!("({change})") };
        format!("{} {noun} {change} would give {}", step.amount, number(step.waves_per_simd))
    };
    let needed = format!("hiding latency takes ~{}", count(kernel.hot_region.chains.waves_to_hide_latency, "wave"));
    let figure = format!("{} waves/SIMD", words::waves(kernel));
    ("Occupancy", figure, joined([Some(limit), occupancy.gain.map(step), occupancy.loss.map(step), Some(needed)]))
}
