//! Live vector and accumulator registers at each instruction.

use fixedbitset::FixedBitSet;
use warpwave_ir::{Flow, Instruction, InstructionId, Kernel, Register};

use crate::flow::{BlockId, Graph};

/// For each instruction, the most registers that hold a needed value just before or just after it.
/// `next` is the code that is taken to follow the last instruction of a listing that is cut off.
pub(crate) fn live_registers(kernel: &Kernel, graph: &Graph, next: &[InstructionId]) -> Vec<u32> {
    let flow_of = |block: BlockId| kernel[graph[block].last()].flow;
    let after_calls: Vec<_> =
        graph.ids().skip(1).filter(|block| matches!(flow_of(BlockId(block.0 - 1)), Flow::Call(Some(_)))).collect();
    let empty = FixedBitSet::with_capacity(Register::PER_LANE_COUNT);
    let mut at_cut = Live::new(empty.clone());
    next.iter().rev().for_each(|&id| _ = at_cut.step_back(kernel, &kernel[id]));
    let live_out = |block: BlockId, live_in: &[FixedBitSet]| {
        let successors = if flow_of(block) == Flow::Return { &after_calls[..] } else { &[] };
        let mut live = if block.index() + 1 == graph.blocks.len() { at_cut.set.clone() } else { empty.clone() };
        successors
            .iter()
            .chain(&graph[block].successors)
            .for_each(|successor| live.union_with(&live_in[successor.index()]));
        live
    };

    // Each block's effect on the set, so that the fixed point does not walk instructions.
    let summarise = |block: BlockId| {
        let (mut read, mut overwritten) = (Live::new(empty.clone()), empty.clone());
        for instruction in graph[block].instructions(kernel).rev() {
            read.step_back(kernel, instruction);
            overwritten.extend(per_lane(kernel.writes_of(instruction)).filter(|_| instruction.guard.is_none()));
        }
        (read.set, overwritten)
    };
    let effects: Vec<_> = graph.ids().map(summarise).collect();
    let mut live_in = vec![empty.clone(); graph.blocks.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in graph.order.iter().rev() {
            let (read, overwritten) = &effects[block.index()];
            let mut live = live_out(block, &live_in);
            live.difference_with(overwritten);
            live.union_with(read);
            has_changed |= live != live_in[block.index()];
            live_in[block.index()] = live;
        }
    }

    let mut counts = vec![0; kernel.code.len()];
    for block in graph.ids() {
        let mut live = Live::new(live_out(block, &live_in));
        for id in graph[block].ids().rev() {
            counts[id.index()] = live.step_back(kernel, &kernel[id]);
        }
    }
    counts
}

struct Live {
    set: FixedBitSet,
    count: u32,
}

impl Live {
    fn new(set: FixedBitSet) -> Self {
        Self { count: set.count_ones(..) as u32, set }
    }

    /// Moves to before the instruction, and returns the registers that it needs room for.
    fn step_back(&mut self, kernel: &Kernel, instruction: &Instruction) -> u32 {
        let mut after = self.count;
        for register in per_lane(kernel.writes_of(instruction)) {
            if !self.set[register] {
                after += 1;
            } else if instruction.guard.is_none() {
                self.set.remove(register);
                self.count -= 1;
            }
        }
        for register in per_lane(kernel.reads_of(instruction)) {
            self.count += u32::from(!self.set.put(register));
        }
        after.max(self.count)
    }
}

fn per_lane(registers: impl Iterator<Item = Register>) -> impl Iterator<Item = usize> {
    registers.filter(|register| register.file.is_per_lane()).map(Register::dense)
}
