//! The `check` command.

use anyhow::Result;
use warpwave::findings::KernelReport;

use super::arguments::Check;
use super::inputs::{self, Batch};
use super::{Status, files};

pub fn run(arguments: &Check) -> Result<Status> {
    let batch = Batch::read(&arguments.paths, inputs::options(&arguments.shared)?)?;
    let floor = arguments.min_fma_utilization;
    let passes = |kernel: &KernelReport| {
        kernel.hot_region.fma_utilization.filter(|_| kernel.doubts().next().is_none()).map(|it| it >= floor)
    };
    let results: Vec<_> = batch.kernels.iter().map(|kernel| (kernel, passes(kernel))).collect();
    files::print(warpwave_reports::gate::render(&results, floor))?;
    if results.iter().any(|(_, passed)| passed.is_none()) {
        files::tell("error: cannot tell whether every kernel passes");
    }
    let status = |passed: Option<bool>| {
        passed.map_or(Status::CannotTell, |passed| if passed { Status::Fine } else { Status::GateFailed })
    };
    Ok(results.iter().map(|(_, passed)| status(*passed)).fold(batch.report_faults(), Status::max))
}
