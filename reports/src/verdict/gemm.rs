//! Words what kind of GEMM a hot region is.

use warpwave_findings::{Gemm, KernelReport, Loads, OperandSource, Trick};

use crate::grid::Row;
use crate::words::{self, count, joined};

pub(super) fn rows(kernel: &KernelReport) -> Vec<Row> {
    let Some(gemm) = &kernel.hot_region.gemm else { return Vec::new() };
    let shared = gemm
        .double_buffers_shared_memory
        .map(|it| format!("shared memory is {}-buffered", if it { "double" } else { "single" }));
    let steps = Some(format!("{} in an iteration", count(gemm.k, "K step")));
    let mut rows = vec![("GEMM", tile(gemm), joined([steps, shared]))];
    let operand =
        |side: usize| (source(gemm.operand_sources[side]), gemm.operand_loads[side].map(loads).unwrap_or_default());
    match (operand(0), operand(1)) {
        (first, second) if first == second => rows.push(("  each operand", first.0, first.1)),
        (first, second) => rows.extend([("  one operand", first.0, first.1), ("  the other", second.0, second.1)]),
    }
    rows.extend(gemm.staging_loads.map(|it| ("  staged from", "global memory".into(), loads(it))));
    let without = |trick: &Trick| {
        let figure = trick.fma_utilization_without.map(|share| words::utilization(Some(share)));
        let figure = figure.unwrap_or_else(|| format!("~{} cycles", words::cycles(trick.cycles_without)));
        ("  would be", figure, format!("without {}", trick.kind))
    };
    rows.extend(kernel.tricks.iter().flatten().map(without));
    rows
}

/// `8x8 per lane`
pub(crate) fn tile(gemm: &Gemm) -> String {
    format!(
        "{}x{}{} per {}",
        gemm.tile[0],
        gemm.tile[1],
        if gemm.is_complex { " complex" } else { "" },
        if gemm.is_per_wave { "wave" } else { "lane" }
    )
}

fn source(source: OperandSource) -> String {
    if source == OperandSource::Scalar { "from scalar loads".into() } else { format!("from {source} memory") }
}

fn loads(loads: Loads) -> String {
    let ahead = loads.instructions_ahead.map(|it| format!(", {} ahead", count(it, "instruction")));
    let registers = loads.double_buffers_registers.then(|| "registers are double-buffered".into());
    joined([Some(format!("{}-byte loads{}", loads.bytes, ahead.unwrap_or_default())), registers])
}
