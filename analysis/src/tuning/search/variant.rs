//! Holds a version of a kernel, and makes the next by replacing its hot blocks.

use std::ops::Range;

use warpwave_ir::{Flow, Instruction, InstructionId, Kernel, Nature};

/// An instruction on its way into a block.
#[derive(Clone)]
pub(super) struct Item {
    pub instruction: Instruction,
    pub nature: Nature,
    /// In the version before. `None` for a new wait or no-op.
    pub id: Option<InstructionId>,
}

impl Item {
    pub fn filler(instruction: Instruction) -> Self {
        Self { instruction, nature: Nature::Filler, id: None }
    }
}

#[derive(Clone)]
pub(super) struct Variant {
    pub kernel: Kernel,
    /// For each instruction.
    pub natures: Vec<Nature>,
    /// For each, where it is in the user's kernel.
    pub origins: Vec<Option<InstructionId>>,
    /// The blocks that may change, in code order.
    pub hot: Vec<Range<usize>>,
}

impl Variant {
    pub fn item(&self, index: usize) -> Item {
        Item {
            instruction: self.kernel.code[index].clone(),
            nature: self.natures[index],
            id: Some(InstructionId(index as u32)),
        }
    }

    /// With one list for each hot block.
    pub fn with_blocks(&self, blocks: Vec<Vec<Item>>) -> Self {
        let (mut items, mut hot, mut done) = (Vec::with_capacity(self.kernel.code.len()), Vec::new(), 0);
        for (old, new) in self.hot.iter().zip(blocks) {
            items.extend((done..old.start).map(|index| self.item(index)));
            hot.push(items.len()..items.len() + new.len());
            items.extend(new);
            done = old.end;
        }
        items.extend((done..self.kernel.code.len()).map(|index| self.item(index)));
        let natures = items.iter().map(|item| item.nature).collect();
        let origins = items.iter().map(|item| self.origins[item.id?.index()]).collect();
        let mut kernel =
            Kernel { code: items.into_iter().map(|item| item.instruction).collect(), ..self.kernel.clone() };
        let renumber = |id: &mut InstructionId| *id = moved(*id, &self.hot, &hot);
        for instruction in &mut kernel.code {
            if let Flow::Jump(target) | Flow::Call(Some(target)) = &mut instruction.flow {
                renumber(target);
            }
        }
        kernel.labels.iter_mut().for_each(|label| renumber(&mut label.target));
        kernel.cases.iter_mut().flat_map(|(jump, target)| [jump, target]).for_each(renumber);
        Self { kernel, natures, origins, hot }
    }
}

/// Where an instruction is once some blocks have other lengths. Inside those, only the first and the last are followed.
pub(super) fn moved(id: InstructionId, old: &[Range<usize>], new: &[Range<usize>]) -> InstructionId {
    let index = match old.partition_point(|block| block.start <= id.index()).checked_sub(1) {
        None => id.index(),
        Some(block) if id.index() > old[block].start && id.index() + 1 >= old[block].end => {
            id.index() + new[block].end - old[block].end
        }
        Some(block) => new[block].start,
    };
    InstructionId(index as u32)
}
