//! Checks the waits and stall counts that the code must get right, because the hardware does not check them.

mod atoms;
mod conditions;
mod fault;
mod flight;
mod planner;
mod remarks;
mod reuse;
mod rules;
mod stalls;
mod waits;

use warpwave_ir::{Class, Code, Diagnostic, InstructionId, Kernel};
use warpwave_models::Model;

use crate::passes::Graph;
use fault::Fault;
pub(crate) use planner::{Levels, Planner, Walker};
pub(crate) use stalls::least_cycles;
use warpwave_findings::WaitCheck;

/// More of one kind are only counted.
const MOST_FAULTS: u64 = 20;
const MOST_REMARKS: u64 = 5;

pub(crate) fn drop_advice(check: &mut WaitCheck) {
    (check.strict_waits, check.idle_waits) = (0, 0);
    check.remarks.retain(|remark| !matches!(remark.code, Code::StrictWait | Code::IdleWait));
}

/// `None` where the listing does not show its waits. Faults in the hot lines are listed first.
pub(crate) fn check(
    kernel: &Kernel,
    graph: &Graph,
    model: &Model,
    hot: (u32, u32),
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<WaitCheck> {
    if !kernel.shows_scheduling {
        return None;
    }
    let Some(mut faults) = faults(kernel, graph, model) else {
        let message = "this kernel has too many ways for loads to be in flight, so its waits are not checked";
        diagnostics.push(Diagnostic::new(Code::TooTangled, kernel.line, message));
        return None;
    };
    faults.sort_by_key(|fault| (!(hot.0..=hot.1).contains(&kernel[fault.at].line), fault.at));
    let unchecked_copies = kernel.code.iter().filter(|it| it.class == Class::AsyncCopy).count() as u64;
    let mut counts = WaitCheck { unchecked_copies, ..WaitCheck::default() };
    for fault in faults {
        let (code, at) = (fault.code(), fault.at);
        let count = match code {
            Code::MissingWait => &mut counts.missing_waits,
            Code::ShortStall => &mut counts.short_stalls,
            Code::StaleReuse => &mut counts.stale_reuses,
            Code::UnfinishedStore => &mut counts.unfinished_stores,
            Code::StrictWait => &mut counts.strict_waits,
            _ => &mut counts.idle_waits,
        };
        *count += 1;
        let (list, most) = match code {
            Code::MissingWait | Code::ShortStall | Code::StaleReuse => (&mut *diagnostics, MOST_FAULTS),
            _ => (&mut counts.remarks, MOST_REMARKS),
        };
        if *count <= most {
            let mut diagnostic = Diagnostic::new(code, kernel[at].line, fault.message(kernel));
            diagnostic.source = kernel.sources.at(at);
            list.push(diagnostic);
        }
    }
    Some(counts)
}

/// A fault that can give wrong results.
pub(crate) struct Hazard {
    pub code: Code,
    pub at: InstructionId,
    pub cause: InstructionId,
    pub message: String,
}

/// All of them. `None` where the paths are too many to follow.
pub(crate) fn all(kernel: &Kernel, graph: &Graph, model: &Model) -> Option<Vec<Hazard>> {
    let hazard =
        |it: &Fault| Some(Hazard { code: it.code(), at: it.at, cause: it.cause()?, message: it.message(kernel) });
    Some(faults(kernel, graph, model)?.iter().filter_map(hazard).collect())
}

fn faults(kernel: &Kernel, graph: &Graph, model: &Model) -> Option<Vec<Fault>> {
    let mut faults = waits::check(&rules::Rules::new(kernel, model), graph)?;
    faults.extend(stalls::check(kernel, model).into_iter().chain(reuse::check(kernel, graph, model)));
    Some(faults)
}
