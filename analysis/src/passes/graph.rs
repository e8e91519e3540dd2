//! Finds a kernel's basic blocks and the edges between them.

use std::ops::{Index, Range};

use warpwave_ir::{Flow, Instruction, InstructionId, Kernel};

use warpwave_findings::BlockFacts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BlockId(pub u32);

impl BlockId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub(crate) struct Block {
    instructions: Range<u32>,
    /// A call has two: its callee and the instruction after it. A return has none.
    pub successors: Vec<BlockId>,
    /// Only those that can be reached.
    pub predecessors: Vec<BlockId>,
    /// When a depth-first walk entered and left the block.
    visit: Range<u32>,
}

impl Block {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = InstructionId> + Clone + use<> {
        self.instructions.clone().map(InstructionId)
    }

    pub fn first(&self) -> InstructionId {
        InstructionId(self.instructions.start)
    }

    pub fn last(&self) -> InstructionId {
        InstructionId(self.instructions.end - 1)
    }

    pub fn instructions<'k>(&self, kernel: &'k Kernel) -> &'k [Instruction] {
        kernel.between(self.first(), InstructionId(self.instructions.end))
    }
}

pub(crate) struct Graph {
    /// In code order.
    pub blocks: Vec<Block>,
    /// The reachable blocks in reverse postorder: every edge but a back edge goes forward in it.
    pub order: Vec<BlockId>,
}

impl Graph {
    /// The kernel has at least one instruction.
    pub fn new(kernel: &Kernel) -> Self {
        let mut starts = vec![0, kernel.code.len() as u32];
        for (instruction, next) in kernel.code.iter().zip(1..).filter(|(it, _)| it.flow != Flow::Next) {
            starts.push(next);
            starts.extend(target_of(instruction).map(|target| target.0));
        }
        starts.extend(kernel.cases.iter().map(|(_, target)| target.0));
        starts.sort_unstable();
        starts.dedup();
        let blocks = starts.windows(2).map(|pair| Block { instructions: pair[0]..pair[1], ..Block::default() });
        let mut graph = Self { blocks: blocks.collect(), order: Vec::new() };
        graph.connect(kernel);
        graph.walk();
        graph
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn block_of(&self, instruction: InstructionId) -> BlockId {
        BlockId(self.blocks.partition_point(|block| block.last() < instruction) as u32)
    }

    /// Whether the depth-first walk came to `block` by way of `ancestor`. An edge to an ancestor closes a loop.
    pub fn descends_from(&self, block: BlockId, ancestor: BlockId) -> bool {
        self[ancestor].visit.contains(&self[block].visit.start)
    }

    /// Whether a wave can follow an edge, given whether the branch that ends `from` is taken.
    pub fn can_go(&self, kernel: &Kernel, from: BlockId, to: BlockId, is_taken: Option<bool>) -> bool {
        let is_next = to.0 == from.0 + 1;
        match (kernel[self[from].last()].flow, is_taken) {
            (Flow::Jump(target), Some(true)) => self[to].first() == target,
            (Flow::Exit, Some(true)) => false,
            (Flow::Jump(_), Some(false)) | (Flow::Call(_), _) => is_next,
            _ => true,
        }
    }

    pub fn describe(&self, kernel: &Kernel) -> Vec<BlockFacts> {
        let describe = |block: &Block| BlockFacts {
            first_line: kernel[block.first()].line,
            last_line: kernel[block.last()].line,
            successors: block.successors.iter().map(|&next| kernel[self[next].first()].line).collect(),
        };
        self.blocks.iter().map(describe).collect()
    }

    /// Sorts as `order` does.
    pub fn rank(&self, block: BlockId) -> std::cmp::Reverse<u32> {
        std::cmp::Reverse(self[block].visit.end)
    }

    fn connect(&mut self, kernel: &Kernel) {
        let mut is_entered = vec![false; self.blocks.len() + 1];
        for id in self.ids() {
            let last = &kernel[self[id].last()];
            let next = Some(BlockId(id.0 + 1)).filter(|next| last.falls_through() && next.index() < self.blocks.len());
            let cases = kernel.cases[kernel.cases.partition_point(|case| case.0 < self[id].last())..].iter();
            let cases = cases.take_while(|case| case.0 == self[id].last()).map(|case| case.1);
            let targets = target_of(last).into_iter().chain(cases).map(|it| self.block_of(it));
            let mut successors: Vec<_> = next.into_iter().chain(targets).collect();
            if last.flow == Flow::Indirect {
                successors.sort_unstable();
            }
            successors.dedup();
            successors.iter().for_each(|successor| is_entered[successor.index()] = true);
            self.blocks[id.index()].successors = successors;
        }
        // Where they are not listed, the cases of a jump table are the blocks after it that nothing else leads to.
        let mut latest_table = None;
        for id in self.ids() {
            if let Some(BlockId(table)) = latest_table.filter(|_| !is_entered[id.index()]) {
                self.blocks[table as usize].successors.push(id);
            }
            if kernel[self[id].last()].flow == Flow::Indirect && kernel.cases.is_empty() {
                latest_table = Some(id);
            }
        }
    }

    fn walk(&mut self) {
        let mut clock = 1;
        let mut stack = vec![(BlockId(0), 0)];
        self.blocks[0].visit.start = clock;
        while let Some((id, next_edge)) = stack.pop() {
            clock += 1;
            let Some(&successor) = self[id].successors.get(next_edge) else {
                self.blocks[id.index()].visit.end = clock;
                self.order.push(id);
                continue;
            };
            stack.push((id, next_edge + 1));
            let block = &mut self.blocks[successor.index()];
            block.predecessors.push(id);
            if block.visit.start == 0 {
                block.visit.start = clock;
                stack.push((successor, 0));
            }
        }
        self.order.reverse();
    }
}

impl Index<BlockId> for Graph {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

fn target_of(instruction: &Instruction) -> Option<InstructionId> {
    match instruction.flow {
        Flow::Jump(target) | Flow::Call(Some(target)) => Some(target),
        _ => None,
    }
}
