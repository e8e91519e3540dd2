//! The `plot` command.

use anyhow::{Result, ensure};
use warpwave_reports::charts::{self, ChartOptions};

use super::arguments::{ChartName, Plot};
use super::inputs::{self, Batch};
use super::{Status, files};

pub fn run(arguments: &Plot) -> Result<Status> {
    ensure!(
        arguments.output.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg")),
        "the output must be an .svg file"
    );
    let batch = Batch::read(&arguments.paths, inputs::options(&arguments.shared)?)?;
    // A chart that silently lacks a kernel would mislead.
    if batch.faults.is_empty() {
        let ChartName::Cycles = arguments.chart;
        files::write(&arguments.output, charts::cycles(&batch.kernels, &ChartOptions::default()).as_bytes())?;
    }
    Ok(batch.report_faults())
}
