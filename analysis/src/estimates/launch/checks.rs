//! Refuses the launches whose time would be wrong.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{Code, InstructionId, Kernel};
use warpwave_models::Model;

use super::error::LaunchError;
use crate::execution::{Executor, GridSample, Guess, Kind, Tally};
use crate::index::LoopId;
use crate::passes::ControlFlow;
use crate::settings::Settings;

/// In the different ways of a block's waves. Each takes some hundred bytes.
const MOST_SIMULATED_STEPS: usize = 400_000;

pub(super) fn check_products(kernel: &Kernel, tallies: &[Tally]) -> Result<(), LaunchError> {
    let is_shapeless = |id: &InstructionId| {
        tallies[id.index()].effective > 0.0 && kernel[*id].work.is_some_and(|work| work.flops == 0)
    };
    let problem = "takes its shape from a descriptor that is no constant, so its work is not known";
    kernel.ids().find(is_shapeless).map_or(Ok(()), |id| Err(LaunchError::at(kernel, id, problem)))
}

pub(super) fn check_listing(kernel: &Kernel) -> Result<(), LaunchError> {
    let is_loose = |code: Code| matches!(code, Code::UnresolvedBranch | Code::NeedsPreprocessor);
    if let Some(fault) = kernel.diagnostics.iter().find(|it| is_loose(it.code)) {
        return Err(LaunchError::new(fault.line, format!("the launch cannot be followed: {}", fault.message)));
    }
    let problem = match () {
        _ if kernel.code.is_empty() || kernel.truncated => {
            "the listing is cut off, and a launch needs the whole kernel"
        }
        _ if kernel.entry.is_none() => "this is a function or a fragment, and a launch needs a whole kernel",
        _ if kernel.declared.signature.lacks_header => {
            "the listing lacks the kernel's header, which says where arguments and indices arrive; give the \
             compiler's assembly or the code object"
        }
        _ => return Ok(()),
    };
    Err(LaunchError::of(kernel, problem))
}

pub(super) fn check_sample(
    kernel: &Kernel,
    flow: &ControlFlow,
    sample: &GridSample,
    given: &BTreeMap<LoopId, u32>,
) -> Result<(), LaunchError> {
    let guessed =
        sample.kinds.iter().flat_map(|kind| &kind.trace.guesses).filter(|(_, guess)| matches!(guess, Guess::Trips(_)));
    let open = Vec::from_iter(guessed.filter_map(|(&id, _)| flow.forest.innermost(flow.graph.block_of(id))));
    if let Some(&own) = given.keys().find(|own| !open.contains(own)) {
        let line = kernel[flow.graph[flow.forest[own].header].first()].line;
        return Err(LaunchError::new(line, "--trips has no effect on this loop: the arguments decide its trips"));
    }
    let steps =
        |kind: &Kind| BTreeSet::from_iter(kind.trace.waves.iter().map(|wave| wave.steps.len())).iter().sum::<usize>();
    if sample.kinds.iter().any(|kind| steps(kind) > MOST_SIMULATED_STEPS) {
        let problem = format!(
            "a block's loops are nested so deeply that their sample is past the limit of {MOST_SIMULATED_STEPS} instructions"
        );
        return Err(LaunchError::of(kernel, problem));
    }
    Ok(())
}

/// A kernel that goes past its shared memory has been given too little, and would seem to fit more often than it does.
pub(super) fn check_shared_memory(
    kernel: &Kernel,
    executor: &Executor,
    model: &Model,
    settings: &Settings,
    stated: u32,
) -> Result<(), LaunchError> {
    let (limits, reserved) = (&model.residency, model.residency.shared_reserved_in_listings());
    let Some((needed, id)) = executor.shared_reach() else { return Ok(()) };
    let (needed, given) = (needed.saturating_sub(reserved), settings.shared_bytes.unwrap_or(0));
    let problem = format!(
        "needs {needed} bytes of shared memory, and the launch has {stated}; give --shared-bytes, at least {}",
        (needed + given).saturating_sub(stated)
    );
    if needed > stated.next_multiple_of(limits.shared_granule.get()) {
        Err(LaunchError::at(kernel, id, &problem))
    } else {
        Ok(())
    }
}
