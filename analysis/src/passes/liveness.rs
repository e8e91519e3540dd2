//! Counts the live vector and accumulator registers at each instruction.

use std::collections::BTreeSet;

use warpwave_ir::{Flow, Instruction, InstructionId, Kernel, Operand, Register};

use crate::passes::{BlockId, Graph};

/// For each instruction, the most registers that hold a needed value just before or just after it.
/// `next` is the code that is taken to follow the last instruction of a listing that is cut off.
pub(crate) fn live_registers(kernel: &Kernel, graph: &Graph, next: &[InstructionId]) -> Vec<u32> {
    let mut at_cut = Live::default();
    next.iter().rev().for_each(|&id| _ = at_cut.step_back(&kernel[id]));
    let live_out = live_out_of_blocks(kernel, graph, at_cut.set);
    let mut counts = vec![0; kernel.code.len()];
    for (block, set) in graph.ids().zip(live_out) {
        let mut live = Live { count: set.iter().map(|word| word.count_ones()).sum(), set };
        for id in graph[block].ids().rev() {
            counts[id.index()] = live.step_back(&kernel[id]);
        }
    }
    counts
}

fn live_out_of_blocks(kernel: &Kernel, graph: &Graph, at_cut: Set) -> Vec<Set> {
    // Each block's effect on the set, so that the fixed point does not walk instructions.
    let summarise = |block: BlockId| {
        let (mut read, mut overwritten) = (Set::default(), Set::default());
        for instruction in graph[block].instructions(kernel) {
            per_lane(&instruction.sources, |word, bit| read[word] |= bit & !overwritten[word]);
            if instruction.guard.is_none() {
                per_lane(&instruction.results, |word, bit| overwritten[word] |= bit);
            }
        }
        (read, overwritten)
    };
    let effects: Vec<_> = graph.ids().map(summarise).collect();
    let flow_of = |block: BlockId| kernel[graph[block].last()].flow;
    let returns: Vec<_> = graph.order.iter().copied().filter(|&block| flow_of(block) == Flow::Return).collect();
    let mut after_any_call = Set::default();
    let mut live_out = vec![Set::default(); graph.blocks.len()];
    live_out[graph.blocks.len() - 1] = at_cut;
    let mut pending: BTreeSet<_> = graph.order.iter().map(|&block| (graph.rank(block), block)).collect();
    while let Some((_, block)) = pending.pop_last() {
        let (read, overwritten) = &effects[block.index()];
        let live_in = std::array::from_fn(|word| read[word] | live_out[block.index()][word] & !overwritten[word]);
        let follows_call = block.0 > 0 && matches!(flow_of(BlockId(block.0 - 1)), Flow::Call(Some(_)));
        let returning = if follows_call && grows(&mut after_any_call, &live_in) { &returns[..] } else { &[] };
        for &earlier in graph[block].predecessors.iter().chain(returning) {
            if grows(&mut live_out[earlier.index()], &live_in) {
                pending.insert((graph.rank(earlier), earlier));
            }
        }
    }
    live_out
}

/// A bit for each per-lane register, by [`Register::dense`].
type Set = [u64; Register::PER_LANE_COUNT / 64];

/// Adds `more`, and returns whether any of it is new.
fn grows(set: &mut Set, more: &Set) -> bool {
    let before = *set;
    set.iter_mut().zip(more).for_each(|(own, more)| *own |= more);
    *set != before
}

#[derive(Default)]
struct Live {
    set: Set,
    count: u32,
}

impl Live {
    /// Moves to before the instruction, and returns the registers that it needs room for.
    fn step_back(&mut self, instruction: &Instruction) -> u32 {
        let mut after = self.count;
        per_lane(&instruction.results, |word, bit| {
            if self.set[word] & bit == 0 {
                after += 1;
            } else if instruction.guard.is_none() {
                self.set[word] &= !bit;
                self.count -= 1;
            }
        });
        per_lane(&instruction.sources, |word, bit| {
            self.count += u32::from(self.set[word] & bit == 0);
            self.set[word] |= bit;
        });
        after.max(self.count)
    }
}

/// Visits the word and bit of each per-lane register.
fn per_lane(operands: &[Operand], mut visit: impl FnMut(usize, u64)) {
    let per_lane = operands.iter().filter(|operand| operand.first().dense() < Register::PER_LANE_COUNT);
    per_lane.for_each(|operand| operand.dense().for_each(|register| visit(register / 64, 1 << (register % 64))));
}
