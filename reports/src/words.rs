//! Puts findings into words, the same in every report. An estimate always starts with `~`.

use warpwave_findings::{
    Bottleneck, Cause, GlobalMemory, HotRegion, KernelReport, Level, MemoryLevel, RegionKind, SharedMemory,
};
use warpwave_ir::{Category, Diagnostic, Severity, Source};

pub const UNKNOWN: &str = "unknown";

pub use warpwave_findings::units::{bytes, in_units, number, time};

pub fn cycles(value: f64) -> String {
    if value < 9.95 { number((value * 10.0).round() / 10.0) } else { format!("{value:.0}") }
}

/// `12.5 M`
pub fn amount(amount: f64) -> String {
    in_units(amount, &["", "k", "M", "G", "T", "P"]).trim_end().into()
}

/// `32x32`
pub fn sizes(sizes: [u32; 3]) -> String {
    let axes = sizes.iter().rposition(|&size| size > 1).map_or(1, |last| last + 1);
    Vec::from_iter(sizes[..axes].iter().map(u32::to_string)).join("x")
}

/// `+4.2%`
pub fn error(predicted: f64, measured: f64) -> String {
    format!("{:+.1}%", 100.0 * (predicted / measured - 1.0))
}

pub fn whole_percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

pub fn utilization(fraction: Option<f64>) -> String {
    match fraction {
        None => UNKNOWN.into(),
        Some(0.0) => "0%".into(),
        Some(fraction) if fraction < 0.0995 => format!("~{}", percent(fraction)),
        Some(fraction) => format!("~{:.0}%", 100.0 * fraction),
    }
}

/// `1 wave`, `2 waves`.
pub fn count(amount: impl Into<f64>, noun: &str) -> String {
    let amount = amount.into();
    format!("{} {noun}{}", number(amount), if amount == 1.0 { "" } else { "s" })
}

/// The parts that are there, with semicolons between them.
pub fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
}

pub fn level(level: Level) -> &'static str {
    match level {
        Level::L1 => "L1",
        Level::L2 => "L2",
        Level::LastLevel => "Last level",
        _ => "DRAM",
    }
}

pub fn lines(first: u32, last: u32) -> String {
    if first == last { format!("line {first}") } else { format!("lines {first}-{last}") }
}

pub fn region(region: &HotRegion) -> String {
    let is_named = matches!(region.kind, RegionKind::Loop | RegionKind::Truncated);
    let label = region.label.as_ref().filter(|_| is_named).map(|label| format!(" {label}")).unwrap_or_default();
    format!("{}{label}, {}", region.kind, lines(region.first_line, region.last_line))
}

pub fn bottleneck(region: &HotRegion) -> String {
    match (region.bottleneck, region.work.first()) {
        (Bottleneck::FmaPipe, Some(work)) => format!("{work} pipe"),
        (other, _) => other.to_string(),
    }
}

/// `None` where there is no access.
pub fn shared_conflict(shared: &SharedMemory) -> Option<String> {
    (shared.traffic.loads + shared.traffic.stores > 0).then(|| match shared.worst_conflict {
        None => UNKNOWN.into(),
        Some(1) => "none".into(),
        Some(ways) => format!("{ways}-way"),
    })
}

pub fn waves(kernel: &KernelReport) -> String {
    let occupancy = &kernel.occupancy;
    let bound = if occupancy.is_upper_bound { "up to " } else { "" };
    format!("{bound}{} of {}", number(occupancy.waves_per_simd), occupancy.max_waves_per_simd)
}

/// The largest parts first: `8 other work, 2 branches`. Crumbs are left out.
pub fn budget<'a>(parts: impl IntoIterator<Item = (&'a Cause, &'a f64)>, least: f64) -> String {
    let mut parts: Vec<_> =
        parts.into_iter().filter(|(own, spent)| **own != Cause::FmaAtPeak && **spent >= least).collect();
    parts.sort_by(|a, b| b.1.total_cmp(a.1));
    parts.iter().map(|(own, spent)| format!("{} on {own}", cycles(**spent))).collect::<Vec<_>>().join(", ")
}

pub fn diagnostic(file: &str, diagnostic: &Diagnostic) -> String {
    let level = if diagnostic.severity == Severity::Note { "note" } else { "warning" };
    format!("{level}: {file}:{}{}: {}", diagnostic.line, Source::aside(&diagnostic.source), diagnostic.message)
}

/// What every estimate for these kernels rests on.
pub fn assumptions(kernels: &[&KernelReport]) -> String {
    let Some(first) = kernels.first() else { return String::new() };
    let has = |category| kernels.iter().any(|kernel| kernel.hot_region.mix.contains_key(&category));
    let any = |test: fn(&GlobalMemory) -> bool| kernels.iter().any(|kernel| test(&kernel.hot_region.global_memory));
    let clauses = [
        Some(match first.hot_region.memory {
            MemoryLevel::Auto => origin_of_data(kernels),
            level => format!("global loads come from {level}"),
        }),
        has(Category::ConstantMemory).then(|| match any(|global| global.scalar_bytes > 0) {
            true => "scalar loads miss their cache where they stream".into(),
            false => "scalar loads hit their cache".into(),
        }),
        any(|global| global.scattered.iter().any(|it| it.stride_is_assumed))
            .then(|| "lanes that are an argument apart lie in cache lines of their own".into()),
        kernels
            .iter()
            .any(|it| !it.hot_region.shared_memory.unknown_lines.is_empty())
            .then(|| "shared-memory addresses that are not known have no bank conflicts".into()),
    ];
    let mut text = format!("Assumed: {}.", clauses.into_iter().flatten().collect::<Vec<_>>().join("; "));
    let mut unchecked: Vec<_> =
        kernels.iter().filter(|kernel| kernel.checked_against.is_none()).map(|it| it.target.as_str()).collect();
    unchecked.sort_unstable();
    unchecked.dedup();
    if !unchecked.is_empty() {
        text += &format!(" Not checked against hardware: {}.", unchecked.join(", "));
    }
    text
}

fn origin_of_data(kernels: &[&KernelReport]) -> String {
    let all = || kernels.iter().map(|kernel| &kernel.hot_region.global_memory);
    let known = match all().any(|global| !global.streaming_lines.is_empty()) {
        true => "data that no other block touches is in DRAM, and the rest in L2",
        false => "global accesses hit L2",
    };
    let unknown = Vec::from_iter(all().flat_map(|global| &global.unknown_sharing_lines));
    let (Some(&&first), Some(&&last)) = (unknown.first(), unknown.last()) else { return known.into() };
    let place = if kernels.len() == 1 { format!(" ({})", lines(first, last)) } else { String::new() };
    format!("{known}, also where it cannot be told whether other blocks touch the same data{place}")
}

/// Fills a paragraph for a terminal. Paths and options stay in one piece.
pub fn wrapped(text: &str, indent: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).initial_indent(indent).subsequent_indent(indent);
    textwrap::fill(text, options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation))
}
