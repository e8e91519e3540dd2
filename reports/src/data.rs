//! Writes JSON and CSV, for programs to read.

use std::io;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use warpwave_findings::KernelReport;

/// Fields may be added within a version, but none is renamed or removed.
const SCHEMA_VERSION: u32 = 1;

/// Each JSON output is one of these.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Versioned<T> {
    schema_version: u32,
    #[serde(flatten)]
    body: T,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Kernels<'a> {
    /// In file order.
    kernels: &'a [KernelReport],
}

pub(crate) fn json(body: impl Serialize) -> String {
    pretty(&Versioned { schema_version: SCHEMA_VERSION, body })
}

pub(crate) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("results have only string keys") + "\n"
}

pub fn kernels_json(kernels: &[KernelReport]) -> String {
    json(Kernels { kernels })
}

/// Straight to its destination, since a library's JSON is about as large as its listing.
pub fn write_kernels_json(kernels: &[KernelReport], mut out: impl io::Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut out, &Versioned { schema_version: SCHEMA_VERSION, body: Kernels { kernels } })?;
    writeln!(out)
}

/// Column names, each with its place in a kernel's JSON.
const COLUMNS: [(&str, &str); 35] = [
    ("name", "/name"),
    ("file", "/file"),
    ("target", "/target"),
    ("device", "/device/id"),
    ("first_line", "/hot_region/first_line"),
    ("last_line", "/hot_region/last_line"),
    ("fma_utilization", "/hot_region/fma_utilization"),
    ("fma_utilization_l1", "/hot_region/by_memory_level/l1/fma_utilization"),
    ("fma_utilization_dram", "/hot_region/by_memory_level/dram/fma_utilization"),
    ("memory", "/hot_region/memory"),
    ("cycles", "/hot_region/cycles"),
    ("bottleneck", "/hot_region/bottleneck"),
    ("tflops", "/hot_region/tflops"),
    ("unit", "/hot_region/work/0/unit"),
    ("data_type", "/hot_region/work/0/data_type"),
    ("instructions", "/hot_region/instructions"),
    ("fma_instructions", "/hot_region/fma_instructions"),
    ("flops", "/hot_region/flops"),
    ("fma_density", "/hot_region/fma_density"),
    ("flops_per_global_byte", "/hot_region/global_memory/flops_per_byte"),
    ("flops_per_shared_byte", "/hot_region/shared_memory/flops_per_byte"),
    ("worst_shared_conflict", "/hot_region/shared_memory/worst_conflict"),
    ("most_cache_lines", "/hot_region/global_memory/most_cache_lines"),
    ("missing_waits", "/wait_check/missing_waits"),
    ("accumulators", "/hot_region/reuse/accumulators"),
    ("cache_hits", "/hot_region/reuse/cache_hits"),
    ("bank_conflicts", "/hot_region/reuse/bank_conflicts"),
    ("recurrence_cycles", "/hot_region/chains/recurrence_cycles"),
    ("spill_loads_in_loop", "/hot_region/spills/loads"),
    ("spill_stores_in_loop", "/hot_region/spills/stores"),
    ("vector_registers", "/resources/vector_registers"),
    ("peak_live_registers", "/resources/peak_live_registers"),
    ("waves_per_simd", "/occupancy/waves_per_simd"),
    ("waves_is_upper_bound", "/occupancy/is_upper_bound"),
    ("limiter", "/occupancy/limiter"),
];

/// One row for each kernel. What is null in the JSON is an empty cell.
pub fn kernels_csv(kernels: &[KernelReport]) -> String {
    let row = |kernel: &KernelReport| {
        let value = serde_json::to_value(kernel).unwrap_or_default();
        let codes: Vec<_> = kernel.diagnostics.iter().map(|diagnostic| word(diagnostic.code)).collect();
        COLUMNS
            .iter()
            .map(|(_, pointer)| value.pointer(pointer).map(word).unwrap_or_default())
            .chain([codes.join(" "), word(&kernel.variant)])
            .collect()
    };
    let header = COLUMNS.iter().map(|(name, _)| *name).chain(["diagnostics", "variant"]).map(str::to_owned).collect();
    csv([header].into_iter().chain(kernels.iter().map(row)))
}

/// A value as JSON spells it, without quotes.
pub(crate) fn word(value: impl Serialize) -> String {
    match serde_json::to_value(value).unwrap_or_default() {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

pub(crate) fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    // A spreadsheet would run such a cell as a formula.
    let defused = |cell: String| {
        if cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err() { format!("'{cell}") } else { cell }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(defused)).expect("rows are of one length, and memory takes any write");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}
