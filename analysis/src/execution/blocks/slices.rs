//! Finds what in a loop feeds its exits, and what feeds any of its branches or addresses.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use warpwave_ir::{Command, Flow, Guard, Instruction, InstructionId, Kernel, Register, Term};

use crate::index::LoopId;
use crate::passes::{BlockId, ControlFlow};

pub(super) struct Slices {
    /// The registers that a trip's branches and addresses take from the trip before, by [`Register::dense`].
    pub carried: FixedBitSet,
    /// The instructions on which it depends whether the loop goes on.
    pub deciding: FixedBitSet,
    /// Those on which it depends what a trip does.
    pub branching: FixedBitSet,
}

impl Slices {
    pub fn new(kernel: &Kernel, flow: &ControlFlow, own: LoopId) -> Self {
        let (graph, body) = (&flow.graph, &flow.forest[own]);
        let is_exit = |id: InstructionId| {
            let block = &graph[graph.block_of(id)];
            let leaves = matches!(kernel[id].flow, Flow::Exit | Flow::Return);
            id == block.last() && (leaves || block.successors.iter().any(|&next| !body.contains(graph, next)))
        };
        let branches = |id: InstructionId| {
            let (instruction, mask) = (&kernel[id], kernel.vocabulary.lane_mask);
            let is_guarded_work =
                instruction.guard.is_some() && (instruction.access.is_some() || instruction.work.is_some());
            instruction.flow != Flow::Next
                || is_guarded_work
                || instruction.writes().any(|register| Some(register) == mask)
        };
        let guard_where = |is_root: bool, id: InstructionId| is_root.then(|| guard_of(&kernel[id]).collect());
        let with_address = |id: InstructionId| {
            let access =
                kernel[id].access.into_iter().flat_map(|it| it.address.into_iter().flatten().chain([it.in_range]));
            let mut of_copy = Vec::new();
            if let Some(Command::Copy { place, extent, .. }) = kernel[id].command() {
                of_copy.extend(place.iter().chain(extent.operands()));
            }
            let access = access.chain(of_copy);
            (branches(id) || kernel[id].access.is_some())
                .then(|| access.filter_map(Term::register).chain(inputs(&kernel[id])).collect())
        };
        let of_branch = |id: InstructionId| match kernel[id].access.is_some() || kernel[id].work.is_some() {
            true => guard_where(branches(id), id),
            false => branches(id).then(|| inputs(&kernel[id]).collect()),
        };
        Self {
            carried: slice(kernel, flow, own, with_address).0,
            deciding: slice(kernel, flow, own, |id| guard_where(is_exit(id), id)).1,
            branching: slice(kernel, flow, own, of_branch).1,
        }
    }
}

/// The registers at the loop's header, and the instructions, that the roots depend on. `root_needs` gives the registers
/// of a root.
fn slice(
    kernel: &Kernel,
    flow: &ControlFlow,
    own: LoopId,
    root_needs: impl Fn(InstructionId) -> Option<Vec<Register>>,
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
                let root = root_needs(id);
                if instruction.writes().any(|register| needed[register.dense()])
                    || root.is_some() && instruction.access.is_none()
                {
                    members.grow_and_insert(id.index());
                    instruction
                        .writes()
                        .filter(|_| instruction.guard.is_none())
                        .for_each(|it| needed.remove(it.dense()));
                    // What is loaded is not known, wherever it comes from.
                    needed.extend(inputs(instruction).filter(|_| instruction.access.is_none()).map(Register::dense));
                }
                needed.extend(root.into_iter().flatten().map(Register::dense));
            }
            has_changed |= at_start.get(&block) != Some(&needed);
            at_start.insert(block, needed);
        }
    }
    (at_start.remove(&body.header).unwrap_or(none), members)
}

/// Without the data that it stores, and the mask under which it runs. A test of a barrier passes whatever it reads.
fn inputs(instruction: &Instruction) -> impl Iterator<Item = Register> {
    let is_test = matches!(instruction.command(), Some(Command::Test { .. }));
    let terms = instruction.computations.iter().filter(move |_| !is_test).flat_map(|computation| computation.terms);
    terms.filter_map(Term::register).chain(guard_of(instruction))
}

fn guard_of(instruction: &Instruction) -> impl Iterator<Item = Register> {
    instruction.guard.into_iter().chain(instruction.guard.and_then(Guard::second)).flat_map(|guard| {
        (0..=u8::from(guard.is_pair)).map(move |half| Register::new(guard.register.file, guard.register.index + half))
    })
}
