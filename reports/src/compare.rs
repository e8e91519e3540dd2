//! Shows kernels side by side, one in each column, for `compare`.

use warpwave_findings::{Cause, Gemm, KernelReport};

use crate::grid::Markup;
use crate::names::Naming;
use crate::verdict::gemm::tile;
use crate::words::{self, number};

const NAME_WIDTH: usize = 24;
/// More kernels than this go on in a second table.
const COLUMNS: usize = 5;
const NOT_APPLICABLE: &str = "-";

type Metric = (&'static str, fn(&KernelReport) -> String);

fn optional(value: Option<impl Into<f64>>) -> String {
    value.map_or(NOT_APPLICABLE.into(), |value| number(value.into()))
}

fn of_gemm(kernel: &KernelReport, figure: fn(&Gemm) -> Option<String>) -> String {
    kernel.hot_region.gemm.as_ref().and_then(figure).unwrap_or(NOT_APPLICABLE.into())
}

/// A figure for each operand.
fn both(figures: [Option<impl ToString>; 2]) -> Option<String> {
    let is_known = figures.iter().any(Option::is_some);
    is_known.then(|| figures.map(|figure| figure.map_or(NOT_APPLICABLE.into(), |it| it.to_string())).join(" / "))
}

fn double_buffers(gemm: &Gemm) -> Option<String> {
    let has_registers = gemm.operand_loads.iter().flatten().any(|loads| loads.double_buffers_registers);
    let which = match (has_registers, gemm.double_buffers_shared_memory == Some(true)) {
        (true, true) => "registers, shared",
        (true, false) => "registers",
        (false, true) => "shared",
        (false, false) => "no",
    };
    Some(which.into())
}

pub(crate) const METRICS: [Metric; 30] = [
    ("Target", |it| it.target.clone()),
    ("FMA utilization", |it| words::utilization(it.hot_region.fma_utilization)),
    ("  with L1 / DRAM loads", |it| {
        let levels = &it.hot_region.by_memory_level;
        format!(
            "{} / {}",
            words::utilization(levels.l1.fma_utilization),
            words::utilization(levels.dram.fma_utilization)
        )
    }),
    ("  of the peak for", |it| it.hot_region.work.first().map_or(NOT_APPLICABLE.into(), ToString::to_string)),
    ("Bound by", |it| words::bottleneck(&it.hot_region)),
    ("Cycles per iteration", |it| format!("~{}", words::cycles(it.hot_region.cycles))),
    ("  at peak", |it| words::cycles(it.hot_region.spent_on(Cause::FmaAtPeak))),
    ("Device", |it| it.device.name.clone()),
    ("  TFLOPS", |it| match (it.hot_region.tflops, it.hot_region.peak_tflops) {
        (Some(tflops), Some(peak)) => format!("~{} of {}", number(tflops), number(peak)),
        _ => NOT_APPLICABLE.into(),
    }),
    ("GEMM tile", |it| of_gemm(it, |gemm| Some(tile(gemm)))),
    ("  K steps", |it| of_gemm(it, |gemm| Some(gemm.k.to_string()))),
    ("  operands from", |it| of_gemm(it, |gemm| both(gemm.operand_sources.map(Some)))),
    ("  bytes per load", |it| of_gemm(it, |gemm| both(gemm.operand_loads.map(|loads| Some(loads?.bytes))))),
    ("  instructions ahead", |it| of_gemm(it, |gemm| both(gemm.operand_loads.map(|loads| loads?.instructions_ahead)))),
    ("  double-buffered", |it| of_gemm(it, double_buffers)),
    ("  FMAs per vector register", |it| of_gemm(it, |gemm| gemm.fmas_per_loaded_vector_register.map(number))),
    ("FMA density", |it| words::percent(it.hot_region.fma_density)),
    ("  FMAs / instructions", |it| format!("{} / {}", it.hot_region.fma_instructions, it.hot_region.instructions)),
    ("FLOPs per global byte", |it| optional(it.hot_region.global_memory.traffic.flops_per_byte)),
    ("FLOPs per shared byte", |it| optional(it.hot_region.shared_memory.traffic.flops_per_byte)),
    ("Shared bank conflicts", |it| {
        words::shared_conflict(&it.hot_region.shared_memory).unwrap_or(NOT_APPLICABLE.into())
    }),
    ("FMAs per loaded register", |it| optional(it.hot_region.reuse.fmas_per_loaded_register)),
    ("Accumulators", |it| it.hot_region.reuse.accumulators.to_string()),
    ("Reuse-cache hits", |it| optional(it.hot_region.reuse.cache_hits.map(|hits| hits as f64))),
    ("Register bank conflicts", |it| optional(it.hot_region.reuse.bank_conflicts.map(|conflicts| conflicts as f64))),
    ("Carried chain, cycles", |it| words::cycles(it.hot_region.chains.recurrence_cycles)),
    ("Registers (peak live)", |it| format!("{} ({})", it.resources.vector_registers, it.resources.peak_live_registers)),
    ("Spills in the loop", |it| it.hot_region.spills.total().to_string()),
    ("Waves per SIMD", words::waves),
    ("  limited by", |it| it.occupancy.limiter.to_string()),
];

pub fn render(kernels: &[KernelReport], markup: Markup) -> String {
    let kernels: Vec<_> = kernels.iter().collect();
    let names =
        Vec::from_iter(Naming::of_kernels(&kernels).short(NAME_WIDTH).iter().map(|it| markup.fold(it, NAME_WIDTH)));
    let table = |(kernels, names): (&[&KernelReport], &[String])| {
        let header = ["Kernel".to_owned()].into_iter().chain(names.iter().cloned()).collect();
        let row =
            |(name, value): Metric| [name.to_owned()].into_iter().chain(kernels.iter().map(|it| value(it))).collect();
        markup.table([header].into_iter().chain(METRICS.map(row)).collect(), Some(1))
    };
    let mut parts: Vec<_> = kernels.chunks(COLUMNS).zip(names.chunks(COLUMNS)).map(table).collect();
    let mut footnote = format!("Figures with ~ are estimates for the hot loop. {}", words::assumptions(&kernels));
    if kernels.iter().any(|kernel| kernel.occupancy.is_upper_bound) {
        footnote += " \"Up to\": the block size or shared memory is not known (--block-size, --shared-bytes).";
    }
    parts.push(markup.paragraph(&footnote));
    let notes = kernels
        .iter()
        .flat_map(|kernel| kernel.diagnostics.iter().map(|it| markup.item(&words::diagnostic(&kernel.file, it))));
    parts.extend(Some(notes.collect::<String>()).filter(|notes| !notes.is_empty()));
    parts.join("\n")
}
