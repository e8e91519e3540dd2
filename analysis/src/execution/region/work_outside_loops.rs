//! Weighs loops that have no multiply-adds to speak of against the multiply-adds around them.

use warpwave_ir::{Class, Flow, Kernel};

use super::path::Paths;
use super::trips;
use crate::index::LoopId;
use crate::passes::{ControlFlow, Forest, Graph};

/// Where the code does not show a loop's trips.
const ASSUMED_TRIPS: u64 = 4;
/// A division or a scale takes up to this many.
const INCIDENTAL_FMAS: u64 = 8;

#[derive(PartialEq)]
enum Job {
    /// Fills shared memory for the code after it, and at most scales what it brings.
    Fills,
    /// Writes results out.
    Stores,
    OtherWork,
    MultiplyAdds,
}

fn job_of(kernel: &Kernel, graph: &Graph, forest: &Forest, paths: &Paths, id: LoopId) -> Job {
    let code = || forest[id].blocks.iter().flat_map(|&block| graph[block].instructions(kernel));
    let count = |classes: &[Class]| code().filter(|it| classes.contains(&it.class)).count();
    let (fmas, fills) = (code().filter(|it| it.work.is_some()).count(), count(&[Class::SharedStore, Class::AsyncCopy]));
    let uses_tile = count(&[Class::SharedLoad, Class::SharedMatrixLoad, Class::Matrix, Class::MatrixAsync]) > 0;
    let stores = count(&[Class::GlobalStore]) > 0;
    let makes_call =
        paths.pass(id).blocks.iter().any(|&block| matches!(kernel[graph[block].last()].flow, Flow::Call(_)));
    match () {
        // Either may hide any work.
        _ if forest[id].is_too_deep() || makes_call => Job::MultiplyAdds,
        _ if fills > 0 && fmas <= fills && !uses_tile && !stores => Job::Fills,
        _ if fmas > 0 => Job::MultiplyAdds,
        _ if stores && count(&[Class::GlobalLoad]) == 0 => Job::Stores,
        _ => Job::OtherWork,
    }
}

/// Whether the multiply-adds outside the loops, which `count` gives, are most of a thread's work.
pub(super) fn is_main_work(
    kernel: &Kernel,
    flow @ ControlFlow { graph, forest, .. }: &ControlFlow,
    paths: &Paths,
    count: impl FnOnce() -> u64,
) -> bool {
    let outermost = forest.ids().filter(|&id| forest[id].parent.is_none());
    let jobs: Vec<_> = outermost.map(|id| (id, job_of(kernel, graph, forest, paths, id))).collect();
    let fmas = jobs.iter().all(|(_, job)| *job != Job::MultiplyAdds).then(count);
    let Some(fmas) = fmas.filter(|&fmas| fmas > INCIDENTAL_FMAS) else { return false };
    let trips = trips::derive(kernel, flow, paths, |_| true);
    let weighted = paths.weighted(graph, forest, &trips);
    jobs.into_iter().all(|(id, job)| {
        let each = match job {
            Job::Fills => (2 * weighted[id].fma_instructions).max(1),
            Job::Stores => weighted[id].instructions.min(INCIDENTAL_FMAS),
            _ => weighted[id].instructions,
        };
        each.saturating_mul(trips.get(&id).map_or(ASSUMED_TRIPS, |trips| trips.count.into())) < fmas
    })
}
