//! Shows whether two kernels are equivalent, and searches for edits that are.

mod advice;
mod code;
mod equivalence;
mod search;
mod spacing;

use std::ops::Range;

pub use equivalence::difference;
use search::{Effort, Search};
use warpwave_findings::{Estimate, Gain, KernelReport, TuningKind, rounded};
use warpwave_ir::Kernel;
use warpwave_models::Machine;

use crate::estimates::{self, Needs, PricedRegion};
use crate::settings::Settings;

/// In the order in which they are tried.
const KINDS: [TuningKind; 5] =
    [TuningKind::ReuseFlags, TuningKind::Waits, TuningKind::DualIssue, TuningKind::FmaOrder, TuningKind::Placement];
/// One edit can make room for another.
const ROUNDS: usize = 2;

/// `None` where the kernel has no instructions, or none that the settings select.
pub fn analyze(
    kernel: &Kernel,
    file: &str,
    machine: &Machine,
    settings: &Settings,
    needs: Needs,
) -> Option<KernelReport> {
    estimates::analyze(kernel, file, machine, settings, needs, |priced, report| {
        if estimates::doubt_about_prices(report).is_none() && (needs.advice)(report) {
            advice::add(kernel, priced, report);
        }
    })
}

pub struct Edited {
    /// Its instructions have the lines that they come from, or 0.
    pub kernel: Kernel,
    /// The blocks that may have changed, as they lie in the old code and in the new.
    pub stretches: Vec<[Range<usize>; 2]>,
    pub gains: Vec<Gain>,
    pub estimate: Estimate,
}

/// The report on a kernel as it is, and its edited form or the reason why it has none. `progress` is told the share done.
pub fn tune(
    kernel: &Kernel,
    file: &str,
    machine: &Machine,
    settings: &Settings,
    progress: &dyn Fn(f64),
) -> Option<(KernelReport, Result<Edited, String>)> {
    let mut edited = None;
    let report = estimates::analyze(kernel, file, machine, settings, Needs::NONE, |priced, report| {
        let doubt = estimates::doubt_about_prices(report).map(|it| format!("line {}: {}", it.line, it.message));
        let search = doubt.map_or(Ok(()), Err).and_then(|()| Search::new(kernel, priced, Effort::Full));
        edited = Some(search.map(|search| run(search, priced, progress)));
    })?;
    Some((report, edited?))
}

fn run(mut search: Search, priced: &PricedRegion, progress: &dyn Fn(f64)) -> Edited {
    // Each kind is tried again only if another has gained since.
    let mut idle = 0;
    for (done, kind) in KINDS.repeat(ROUNDS).into_iter().enumerate() {
        idle = if search.attempt(kind) { 0 } else { idle + 1 };
        progress((done + 1) as f64 / (ROUNDS * KINDS.len() + 1) as f64);
        if idle == KINDS.len() {
            break;
        }
    }
    let gains = search.gains.iter().map(|&gain| Gain { cycles_saved: rounded(gain.cycles_saved, 2), ..gain }).collect();
    let estimate = priced.estimate(search.cycles);
    let (kernel, stretches) = search.into_result();
    Edited { kernel, stretches, gains, estimate }
}
