//! Checks the waits and stall counts that the code must get right, because the hardware does not check them.

mod atoms;
mod conditions;
mod fault;
mod flight;
mod remarks;
mod rules;
mod stalls;
mod waits;

use warpwave_ir::{Class, Code, Diagnostic, Kernel};
use warpwave_models::Model;

use crate::passes::Graph;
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
    let Some(mut faults) = waits::check(&rules::Rules::new(kernel, model), graph) else {
        let message = "this kernel has too many ways for loads to be in flight, so its waits are not checked";
        diagnostics.push(Diagnostic::new(Code::TooTangled, kernel.line, message));
        return None;
    };
    faults.extend(stalls::check(kernel, model));
    faults.sort_by_key(|fault| (!(hot.0..=hot.1).contains(&kernel[fault.at].line), fault.at));
    let unchecked_copies = kernel.code.iter().filter(|it| it.class == Class::AsyncCopy).count() as u64;
    let mut counts = WaitCheck { unchecked_copies, ..WaitCheck::default() };
    for fault in faults {
        let (code, at) = (fault.code(), fault.at);
        let count = match code {
            Code::MissingWait => &mut counts.missing_waits,
            Code::ShortStall => &mut counts.short_stalls,
            Code::UnfinishedStore => &mut counts.unfinished_stores,
            Code::StrictWait => &mut counts.strict_waits,
            _ => &mut counts.idle_waits,
        };
        *count += 1;
        let (list, most) = match code {
            Code::MissingWait | Code::ShortStall => (&mut *diagnostics, MOST_FAULTS),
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
