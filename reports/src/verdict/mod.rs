//! Shows the verdict of `analyze` on each kernel, on one screen.

pub(crate) mod gemm;
mod layout;
pub(crate) mod roles;
mod rows;

pub(crate) use layout::{Layout, WRONG_CODE};
pub(crate) use rows::advice;
use warpwave_findings::{BlockSizeSource, Estimate, KernelReport};
use warpwave_ir::Source;

use crate::grid::Markup;
use crate::words::{self, count, cycles};

pub fn render(kernels: &[KernelReport], markup: Markup) -> String {
    kernels.iter().map(|kernel| screen(kernel, markup)).collect::<Vec<_>>().join("\n")
}

pub(crate) fn title(kernel: &KernelReport) -> String {
    format!(
        "{}   {}   {} of {}{}",
        crate::names::of_kernel(kernel),
        kernel.target,
        words::region(&kernel.hot_region),
        kernel.file,
        Source::aside(&kernel.hot_region.source)
    )
}

fn screen(kernel: &KernelReport, markup: Markup) -> String {
    let layout = Layout::of(kernel);
    let all_clear = Some(layout.all_clear()).filter(|it| !it.is_empty()).map(|it| markup.paragraph(&it));
    let table = markup.metrics(vec![layout.answer, layout.evidence]);
    let notes: String = kernel.diagnostics.iter().map(|it| markup.item(&words::diagnostic(&kernel.file, it))).collect();
    let parts = [
        markup.heading(&title(kernel)),
        table,
        all_clear.unwrap_or_default(),
        markup.paragraph(&assumptions(kernel)),
        notes,
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

pub(crate) fn assumptions(kernel: &KernelReport) -> String {
    let (region, occupancy) = (&kernel.hot_region, &kernel.occupancy);
    let levels = &region.by_memory_level;
    let figure = |estimate: Estimate| match estimate.fma_utilization.filter(|_| region.flops > 0) {
        Some(fraction) => words::utilization(Some(fraction)),
        None => format!("~{} cycles", cycles(estimate.cycles)),
    };
    let mut sentences = vec![
        words::assumptions(&[kernel]),
        format!("With loads from L1: {}; from DRAM: {}.", figure(levels.l1), figure(levels.dram)),
    ];
    if !region.roles.is_empty() {
        sentences.push("How roles work together is not checked against hardware on any target.".into());
    }
    if region.skipped_instructions > 0 {
        sentences.push(format!(
            "Branches go the way with more FMA work, which leaves out {}.",
            count(region.skipped_instructions as f64, "instruction")
        ));
    }
    if region.waves != occupancy.waves_per_simd {
        sentences.push(format!("Simulated with {} per SIMD.", count(region.waves, "wave")));
    }
    match (occupancy.block_size_source, occupancy.block_size) {
        (BlockSizeSource::LaunchBound, Some(size)) => sentences.push(format!("Block size {size} is the launch bound.")),
        (BlockSizeSource::Unknown, _) => sentences.push("The block size is not known: give --block-size.".into()),
        _ => {}
    }
    if kernel.resources.shared_bytes.is_none() {
        let least = Some(occupancy.shared_bytes_counted)
            .filter(|&bytes| bytes > 0)
            .map(|bytes| format!(" (offsets reach {bytes} bytes)"));
        sentences.push(format!(
            "The amount of shared memory is not declared{}: give --shared-bytes.",
            least.unwrap_or_default()
        ));
    }
    sentences.join(" ")
}
