//! Says what each access costs in a made-up launch, for the addresses that cannot be worked out with no arguments.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use warpwave_ir::{BlockShape, InstructionId, Kernel};
use warpwave_models::Model;

use super::in_made_up_launch;
use crate::execution::addresses::{Stream, Touch, Touches};
use crate::execution::blocks::{BlockTrace, Shape};
use crate::passes::ControlFlow;

const BLOCKS: [[u32; 3]; 3] = [[0, 0, 0], [1, 0, 0], [0, 1, 0]];

pub(crate) fn made_up_touches(
    (kernel, flow): (&Kernel, &ControlFlow),
    model: &Model,
    block: Option<BlockShape>,
    number: u32,
) -> Option<Touches> {
    in_made_up_launch((kernel, flow), model, (block, [2, 2, 1]), number, |executor| {
        let traces = BLOCKS.into_iter().map(|block| executor.block(block).ok()).collect::<Option<Vec<_>>>()?;
        let (own, shapes, sector) = (&traces[0], executor.shapes(), model.memory.sector());
        let (mut streams, tallies) = (streams(kernel, own, &shapes, sector), own.tallies(kernel.code.len(), &shapes));
        for moves in traces[1..].iter().map(|next| moves(own, next)).filter(|it| it.values().any(|&bytes| bytes > 0)) {
            // The next block pays for the rest of a sector that the two share.
            for (id, stream) in &mut streams {
                let share = moves.get(id).map_or(1.0, |&bytes| bytes as f64 / f64::from(sector)).min(1.0);
                stream.dram_share = Some(stream.dram_share.unwrap_or(1.0) * share);
            }
        }
        let touch = |id: InstructionId| {
            let tally = Some(tallies[id.index()]).filter(|it| it.effective > 0.0 && kernel[id].access.is_some())?;
            let (cycles, stream) = ((tally.cycles / tally.effective).round() as u32, streams.get(&id).copied());
            (!own.guesses.contains_key(&id)).then_some((id, Touch { cycles, stream, ..Touch::default() }))
        };
        Some(Touches(kernel.ids().filter_map(touch).collect()))
    })
}

/// How many bytes lie between the first addresses of each access in two blocks.
fn moves(own: &BlockTrace, next: &BlockTrace) -> BTreeMap<InstructionId, u64> {
    let theirs = next.first_accesses();
    let firsts = own.first_accesses().into_iter();
    firsts.filter_map(|(id, first)| Some((id, first.step.address.abs_diff(theirs.get(&id)?.step.address)))).collect()
}

/// With the sectors that are new to the block.
fn streams(kernel: &Kernel, trace: &BlockTrace, shapes: &[Shape], sector: u32) -> BTreeMap<InstructionId, Stream> {
    // All pointers are equal, so accesses that start at one address are to different arrays.
    let mut at_address = BTreeMap::<_, usize>::new();
    let mut array = |id: InstructionId, address: u64| {
        let is_store = kernel[id].access.is_some_and(|it| it.is_store);
        (is_store, *at_address.entry((is_store, address)).and_modify(|count| *count += 1).or_default())
    };
    let arrays =
        BTreeMap::from_iter(trace.first_accesses().into_iter().map(|(id, it)| (id, array(id, it.step.address))));
    let (mut seen, mut counts) = (FxHashSet::default(), BTreeMap::<_, Vec<usize>>::new());
    for step in trace.waves.iter().flat_map(|wave| &wave.steps).filter(|step| step.address != 0) {
        let first = step.address / u64::from(sector);
        let sectors =
            shapes[step.shape].sectors.iter().map(|it| (arrays[&step.id], first.wrapping_add_signed(it.distance)));
        counts.entry(step.id).or_default().push(sectors.filter(|&it| seen.insert(it)).count());
    }
    let stream = |counts: Vec<usize>| Stream {
        new_bytes: f64::from(sector) * counts.iter().sum::<usize>() as f64 / counts.len() as f64,
        new_share: counts.iter().filter(|&&new| new > 0).count() as f64 / counts.len() as f64,
        ..Stream::default()
    };
    counts.into_iter().map(|(id, counts)| (id, stream(counts))).collect()
}
