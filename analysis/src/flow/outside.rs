//! Weighs loops that have no multiply-adds against the multiply-adds around them.

use warpwave_ir::{Class, Kernel};

use super::loops::{Forest, LoopId};
use super::path::Paths;
use super::{Graph, trips};

/// Where the code does not show a loop's trips.
const ASSUMED_TRIPS: u64 = 4;
/// A division or a scale takes up to this many.
const INCIDENTAL_FMAS: u64 = 8;

/// Whether so many multiply-adds outside the loops are most of a thread's work. A loop counts by its instructions
/// or, if it only fills shared memory for the code after it, by the elements that it brings.
pub(super) fn is_main_work(kernel: &Kernel, graph: &Graph, forest: &Forest, paths: &Paths, fmas: u64) -> bool {
    if fmas <= INCIDENTAL_FMAS {
        return false;
    }
    let trips = trips::derive(kernel, graph, forest, paths, |_| true);
    let weighted = paths.weighted(graph, forest, &trips);
    let work = |id: LoopId| {
        let code = || forest[id].blocks.iter().flat_map(|&block| graph[block].instructions(kernel));
        let only_fills = code().any(|it| matches!(it.class, Class::SharedStore | Class::AsyncCopy))
            && !code().any(|it| matches!(it.class, Class::SharedLoad | Class::SharedMatrixLoad | Class::GlobalStore));
        let each = if only_fills { 1 } else { weighted[id.0].instructions };
        each.saturating_mul(trips.get(&id).map_or(ASSUMED_TRIPS, |trips| trips.count.into()))
    };
    forest.ids().filter(|&id| forest[id].parent.is_none()).all(|id| work(id) < fmas)
}
