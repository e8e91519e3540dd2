//! Says why a kernel is slow or has become slower, with lines.

use warpwave_ir::Source;

use super::baseline::{Entry, MainWork, wait_kind};
use super::first_few;
use warpwave_findings::evidence::Stretch;
use warpwave_findings::{Cause, KernelReport, Limiter, WaitFacts, rounded, work_name};

pub(super) const MOST_PLACES: usize = 4;
const MOST_WAITS: usize = 2;
const MOST_ADVICE: usize = 2;
const MOST_CAUSES: usize = 3;

pub(super) fn region(kernel: &KernelReport) -> String {
    format!("{}:{}-{}", kernel.file, kernel.hot_region.first_line, kernel.hot_region.last_line)
}

/// `gemm.s:12, :40 and 3 more`, for the hot region's lines that pass the test.
pub(super) fn places(kernel: &KernelReport, test: impl Fn(&Stretch) -> bool) -> Option<String> {
    let stretches = kernel.evidence.digest.as_ref()?.stretches.iter().filter(|stretch| test(stretch));
    let mut lines: Vec<_> = stretches.flat_map(Stretch::lines).collect();
    lines.dedup();
    Some(kernel.file.clone() + &first_few(&lines, MOST_PLACES, |line| format!(":{line}"))?)
}

pub(super) fn for_low_utilization(kernel: &KernelReport) -> Vec<String> {
    let hot = &kernel.hot_region;
    if hot.flops == 0 {
        return vec![format!("there are no multiply-adds at {}", region(kernel))];
    }
    let lost = hot.cycles - hot.spent_on(Cause::FmaAtPeak);
    let largest = largest_causes(|cause| hot.spent_on(cause), 0.1 * lost);
    let describe = |&(cause, cycles): &(Cause, f64)| {
        format!("~{} of ~{} cycles go to {cause}{}", short(cycles), short(hot.cycles), worst_line(kernel, cause))
    };
    let mut reasons: Vec<_> = largest.iter().map(describe).collect();
    if largest.first().is_some_and(|(cause, _)| *cause > Cause::BankConflicts) {
        reasons.extend(
            hot.chains
                .waits
                .first()
                .filter(|wait| wait.exposed_cycles > 0)
                .map(|wait| describe_wait(kernel, wait, "the")),
        );
    }
    reasons.extend(advice(kernel));
    reasons
}

fn advice(kernel: &KernelReport) -> impl Iterator<Item = String> {
    kernel
        .advice
        .iter()
        .flatten()
        .take(MOST_ADVICE)
        .map(|it| format!("try to {}: {}", it.describe(), it.price(&kernel.hot_region)))
}

pub(super) fn for_low_occupancy(kernel: &KernelReport) -> Option<String> {
    let gain = kernel.occupancy.gain?;
    Some(match gain.resource {
        Limiter::SharedMemory => format!(
            "a block has {} bytes of shared memory; {} would give {} waves",
            kernel.occupancy.shared_bytes_counted, gain.amount, gain.waves_per_simd
        ),
        _ => format!(
            "{} registers are allocated; {} would give {} waves",
            kernel.resources.allocated_vector_registers, gain.amount, gain.waves_per_simd
        ),
    })
}

/// The likely causes first, then where the hot region's cycles went, if it has the line that is most to blame.
pub(super) fn for_regression(old: &Entry, new: &Entry, kernel: &KernelReport, blamed: u32) -> Vec<String> {
    let mut reasons = Vec::from_iter(lost_waves(old, new, kernel));
    if !(kernel.hot_region.first_line..=kernel.hot_region.last_line).contains(&blamed) {
        return reasons;
    }
    let mut add = |applies: bool, reason: &dyn Fn() -> String| reasons.extend(applies.then(reason));
    let at = |test: fn(&Stretch) -> bool| places(kernel, test).map(|at| format!(", at {at}")).unwrap_or_default();
    let name = |work: Option<MainWork>| work.map_or("none".into(), |it| work_name(it.unit, it.data_type));
    // Old figures are scaled to the work of a new iteration, so that unrolling does not distort them.
    let (amounts, basis) = match old.work.or(new.work) {
        Some(_) => ([old.flops, new.flops], " for the same FLOPs"),
        None => ([old, new].map(|entry| entry.global_bytes.unwrap_or(0)), " for the same bytes"),
    };
    let scale = if amounts.contains(&0) { 1.0 } else { amounts[1] as f64 / amounts[0] as f64 };
    let has_grown = |old: u64, new: u64| new as f64 > 1.05 * scale * old as f64;

    add(old.work != new.work, &|| format!("the main work changed from {} to {}", name(old.work), name(new.work)));
    add(new.flops < old.flops, &|| {
        let hint = if new.flops > 0 { "; was an unroll lost, or a tile made smaller?" } else { "" };
        format!(
            "the loop at {} has {} FMAs an iteration, down from {}{hint}",
            region(kernel),
            new.fma_instructions,
            old.fma_instructions
        )
    });
    add(old.flops == new.flops && new.inner_trips > old.inner_trips, &|| {
        let inner =
            kernel.loops.iter().filter(|it| it.trips.is_some() && it.first_line >= kernel.hot_region.first_line);
        let place = inner.take(1).map(|it| format!(" at {}:{}-{}", kernel.file, it.first_line, it.last_line));
        format!(
            "an inner loop{} now makes {} trips, up from {}; was an unroll lost?",
            place.collect::<String>(),
            new.inner_trips,
            old.inner_trips
        )
    });
    add(has_grown(old.loop_spills, new.loop_spills), &|| {
        format!("spills in the loop rose from {} to {}{}", old.loop_spills, new.loop_spills, at(|it| it.is_spill))
    });
    let (old_others, new_others) =
        (old.instructions.saturating_sub(old.fma_instructions), new.instructions - new.fma_instructions);
    add(amounts[0] == amounts[1] && new_others > old_others, &|| {
        format!("instructions other than FMAs rose from {old_others} to {new_others}")
    });
    add(old.flops == new.flops && new.fma_instructions > old.fma_instructions, &|| {
        format!(
            "the same FLOPs take {} instructions, up from {}: fewer are paired or packed",
            new.fma_instructions, old.fma_instructions
        )
    });
    add(new.shared_conflict > old.shared_conflict.max(Some(1)), &|| {
        let before = old.shared_conflict.map(|ways| format!(", up from {ways}")).unwrap_or_default();
        format!(
            "shared memory has a {}-way bank conflict{before}{}",
            new.shared_conflict.unwrap_or(1),
            at(|it| it.shared_conflict > 1)
        )
    });
    let (old_conflicts, new_conflicts) = (old.register_conflicts.unwrap_or(0), new.register_conflicts.unwrap_or(0));
    add(
        has_grown(old_conflicts, new_conflicts)
            && new.budget.get(&Cause::BankConflicts) > old.budget.get(&Cause::BankConflicts),
        &|| {
            format!("register bank conflicts rose from {old_conflicts} to {new_conflicts}{}", at(|it| it.bank_conflict))
        },
    );

    let before = |cause| scale * old.budget.get(&cause).map_or(0.0, |&cycles| cycles as f64);
    let now = |cause| kernel.hot_region.spent_on(cause);
    let grown = largest_causes(|cause| now(cause) - before(cause), 0.15 * (new.cycles - scale * old.cycles).abs());
    let mut named = Vec::new();
    for wait in kernel
        .hot_region
        .chains
        .waits
        .iter()
        .filter(|wait| wait.exposed_cycles > 0 && grown.iter().any(|(cause, _)| *cause == wait.cause))
    {
        let kind = wait_kind(wait);
        let was = old.waits.get(&kind);
        if named.len() < MOST_WAITS && !named.contains(&kind) && has_grown(was.copied().unwrap_or(0), new.waits[&kind])
        {
            reasons.push(describe_wait(kernel, wait, if was.is_some() { "the" } else { "a new or newly exposed" }));
            named.push(kind);
        }
    }
    let basis = if scale == 1.0 { "" } else { basis };
    let describe = |(cause, _)| {
        format!(
            "cycles for {cause} rose from ~{} to ~{}{basis}{}",
            short(before(cause)),
            short(now(cause)),
            worst_line(kernel, cause)
        )
    };
    reasons.extend(grown.into_iter().map(describe));
    reasons.extend(advice(kernel));
    reasons
}

pub(super) fn lost_waves(old: &Entry, new: &Entry, kernel: &KernelReport) -> Option<String> {
    let cause = match (kernel.occupancy.limiter, old.shared_bytes.zip(new.shared_bytes)) {
        _ if new.waves_per_simd >= old.waves_per_simd => return None,
        (Limiter::SharedMemory, Some((old, new))) if new > old => {
            format!("shared memory rose from {old} to {new} bytes, so ")
        }
        _ if new.vector_registers > old.vector_registers => {
            format!("registers rose from {} to {}, so ", old.vector_registers, new.vector_registers)
        }
        _ => String::new(),
    };
    Some(format!("{cause}waves fell from {} to {}", old.waves_per_simd, new.waves_per_simd))
}

fn largest_causes(amount: impl Fn(Cause) -> f64, least: f64) -> Vec<(Cause, f64)> {
    let losses = Cause::ALL.iter().copied().filter(|&cause| cause != Cause::FmaAtPeak);
    let mut causes: Vec<_> =
        losses.map(|cause| (cause, amount(cause))).filter(|(_, amount)| *amount > least.max(0.05)).collect();
    causes.sort_by(|a, b| b.1.total_cmp(&a.1));
    causes.truncate(MOST_CAUSES);
    causes
}

/// Names a line only where it stands out.
fn worst_line(kernel: &KernelReport, cause: Cause) -> String {
    let costliest =
        kernel.evidence.digest.as_ref().and_then(|digest| digest.costliest.iter().find(|it| it.cause == cause));
    match costliest.filter(|it| it.cycles > 0.1 * kernel.hot_region.spent_on(cause)) {
        Some(it) => {
            format!(", most of all at {}:{} ({}){}", kernel.file, it.line, it.mnemonic, Source::aside(&it.source))
        }
        None => format!(", spread over {}", region(kernel)),
    }
}

fn describe_wait(kernel: &KernelReport, wait: &WaitFacts, article: &str) -> String {
    let what = wait.counter.as_ref().map_or("use".into(), |counter| format!("`{counter}({})`", wait.at_most));
    format!(
        "{article} {what} at {}:{} waits on the {} at :{}{}, with ~{} of its ~{} cycles not covered",
        kernel.file,
        wait.line,
        wait.producer_mnemonic,
        wait.producer_line,
        Source::aside(&wait.producer_source),
        wait.exposed_cycles,
        wait.latency
    )
}

fn short(cycles: f64) -> f64 {
    rounded(cycles, (cycles < 10.0).into())
}
