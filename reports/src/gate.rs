//! `check`: the gate's verdict.

use warpwave_analysis::findings::KernelReport;

use crate::grid::Markup;
use crate::{names, words};

/// Each kernel with whether it passed; `None` is "cannot tell".
pub fn render(results: &[(&KernelReport, Option<bool>)], floor: f64) -> String {
    let line = |(kernel, passed): &(&KernelReport, Option<bool>)| {
        let status = passed.map_or("cannot tell", |passed| if passed { "pass" } else { "FAIL" });
        let utilization =
            kernel.hot_region.fma_utilization.map_or(words::UNKNOWN.into(), |it| format!("~{}", words::percent(it)));
        let doubts: String =
            kernel.doubts().map(|it| Markup::Text.item(&words::diagnostic(&kernel.file, it))).collect();
        let name = names::demangled(&kernel.name);
        format!(
            "{status}: {name} ({}): FMA utilization {utilization}, at least {} needed\n{doubts}",
            kernel.target,
            words::percent(floor)
        )
    };
    results.iter().map(line).collect()
}
