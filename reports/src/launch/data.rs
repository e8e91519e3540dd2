//! Writes launches as JSON and CSV.

use schemars::JsonSchema;
use serde::Serialize;
use warpwave_findings::LaunchReport;

use crate::data::{self, word};
use crate::words;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Predictions<'a> {
    /// In the order of the launches file, then of the devices, then of the listings.
    launches: &'a [LaunchReport],
}

type Column = (&'static str, fn(&LaunchReport) -> String);

const COLUMNS: [Column; 25] = [
    ("name", |it| it.name.clone()),
    ("variant", |it| word(&it.variant)),
    ("label", |it| word(&it.launch.label)),
    ("file", |it| it.file.clone()),
    ("target", |it| it.target.clone()),
    ("device", |it| it.device.id.clone()),
    ("grid", |it| words::sizes(it.launch.grid)),
    ("block_size", |it| words::sizes(it.launch.block_size)),
    ("shared_bytes", |it| word(it.launch.shared_bytes)),
    ("args", |it| it.launch.args.clone()),
    ("microseconds", |it| word(it.microseconds)),
    ("least_microseconds", |it| word(it.least_microseconds)),
    ("most_microseconds", |it| word(it.most_microseconds)),
    ("measured_microseconds", |it| word(it.launch.measured_microseconds)),
    ("clock_mhz", |it| it.clock_mhz.to_string()),
    ("bottleneck", |it| word(it.bottleneck)),
    ("flops", |it| it.flops.to_string()),
    ("tflops", |it| word(it.tflops)),
    ("peak_tflops", |it| word(it.peak_tflops)),
    ("dram_read_bytes", |it| it.dram_read_bytes.to_string()),
    ("dram_write_bytes", |it| it.dram_write_bytes.to_string()),
    ("dram_gb_per_s", |it| word(it.dram_gb_per_s)),
    ("resident_blocks", |it| word(it.rounds.resident_blocks)),
    ("rounds", |it| word(it.rounds.count)),
    ("diagnostics", |it| Vec::from_iter(it.diagnostics.iter().map(|own| word(own.code))).join(" ")),
];

pub fn json(launches: &[LaunchReport]) -> String {
    data::json(Predictions { launches })
}

pub fn csv(launches: &[LaunchReport]) -> String {
    let rows = launches.iter().map(|launch| COLUMNS.map(|(_, value)| value(launch)).into());
    data::csv([COLUMNS.map(|(name, _)| name.to_owned()).into()].into_iter().chain(rows))
}

/// One row for each line of each launch.
pub fn lines_csv(launches: &[LaunchReport]) -> String {
    let header = "name,file,device,line,text,executions,microseconds,cause,bytes,used_bytes,dram_bytes";
    let rows = launches.iter().flat_map(|launch| {
        launch.lines.iter().map(|it| {
            let place =
                [launch.name.clone(), launch.file.clone(), launch.device.id.clone(), word(it.line), it.text.clone()];
            let time = [it.executions.to_string(), word(it.microseconds), word(it.cause)];
            [&place[..], &time, &[it.bytes, it.used_bytes, it.dram_bytes].map(|bytes| bytes.to_string())].concat()
        })
    });
    data::csv([header.split(',').map(str::to_owned).collect()].into_iter().chain(rows))
}
