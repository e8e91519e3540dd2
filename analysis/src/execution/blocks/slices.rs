//! Finds what in a loop feeds its exits, and what feeds any of its branches or addresses.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use warpwave_ir::{Flow, Instruction, InstructionId, Kernel, Register, Term};

use crate::index::LoopId;
use crate::passes::{BlockId, ControlFlow};

pub(super) struct Slices {
    /// The registers that a trip's branches and addresses take from the trip before, by [`Register::dense`].
    pub carried: FixedBitSet,
    /// The instructions on which it depends whether the loop goes on.
    pub deciding: FixedBitSet,
}

impl Slices {
    pub fn new(kernel: &Kernel, flow: &ControlFlow, own: LoopId) -> Self {
        let (graph, body) = (&flow.graph, &flow.forest[own]);
        let is_exit = |id: InstructionId| {
            let block = &graph[graph.block_of(id)];
            let leaves = matches!(kernel[id].flow, Flow::Exit | Flow::Return);
            id == block.last() && (leaves || block.successors.iter().any(|&next| !body.contains(graph, next)))
        };
        let steers = |id: InstructionId| {
            let (instruction, mask) = (&kernel[id], kernel.vocabulary.lane_mask);
            let sets_mask = instruction.writes().any(|register| Some(register) == mask);
            instruction.flow != Flow::Next || instruction.access.is_some() || sets_mask
        };
        Self { carried: slice(kernel, flow, own, steers).0, deciding: slice(kernel, flow, own, is_exit).1 }
    }
}

/// The registers at the loop's header, and the instructions, that the roots depend on.
fn slice(
    kernel: &Kernel,
    flow: &ControlFlow,
    own: LoopId,
    is_root: impl Fn(InstructionId) -> bool,
) -> (FixedBitSet, FixedBitSet) {
    let (body, none) = (&flow.forest[own], FixedBitSet::with_capacity(Register::COUNT));
    let (mut at_start, mut members) = (FxHashMap::<BlockId, FixedBitSet>::default(), FixedBitSet::new());
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in body.blocks.iter().rev() {
            let mut needed = none.clone();
            flow.graph[block].successors.iter().filter_map(|next| at_start.get(next)).for_each(|it| needed |= it);
            for id in flow.graph[block].ids().rev() {
                let instruction = &kernel[id];
                if is_root(id) || instruction.writes().any(|register| needed[register.dense()]) {
                    members.grow_and_insert(id.index());
                    instruction
                        .writes()
                        .filter(|_| instruction.guard.is_none())
                        .for_each(|it| needed.remove(it.dense()));
                    needed.extend(inputs(instruction).map(Register::dense));
                }
            }
            has_changed |= at_start.get(&block) != Some(&needed);
            at_start.insert(block, needed);
        }
    }
    (at_start.remove(&body.header).unwrap_or(none), members)
}

/// Without the data that it stores, and the mask under which it runs.
fn inputs(instruction: &Instruction) -> impl Iterator<Item = Register> {
    let of_access = instruction.access.into_iter().flat_map(|it| it.address.into_iter().flatten().chain([it.in_range]));
    let terms = instruction.computations.iter().flat_map(|computation| computation.terms).chain(of_access);
    let of_guard = instruction.guard.into_iter().flat_map(|guard| {
        (0..=u8::from(guard.is_pair)).map(move |half| Register::new(guard.register.file, guard.register.index + half))
    });
    terms.filter_map(Term::register).chain(of_guard)
}
