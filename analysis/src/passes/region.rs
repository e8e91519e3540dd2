//! Holds the hot region as the instructions of one iteration.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use warpwave_findings::RegionKind;
use warpwave_ir::{Instruction, InstructionId, Kernel};

use crate::index::StepId;

/// The instructions of one iteration, in the order they run. There is at least one.
#[derive(Clone)]
pub(crate) struct Region {
    pub kind: RegionKind,
    pub label: Option<String>,
    pub trace: Vec<InstructionId>,
    /// Instructions on the paths that are not taken.
    pub skipped: u64,
    /// The first and the last.
    pub lines: (u32, u32),
}

impl Region {
    pub fn new(kernel: &Kernel, kind: RegionKind, trace: Vec<InstructionId>) -> Self {
        Self { kind, label: None, skipped: 0, lines: line_range(kernel, trace.iter().copied()), trace }
    }

    /// Whether an iteration's results reach the next.
    pub fn repeats(&self) -> bool {
        self.kind != RegionKind::StraightLine
    }

    pub fn steps(&self) -> impl Iterator<Item = StepId> + use<> {
        StepId::all(self.trace.len())
    }

    pub fn instructions<'k>(&self, kernel: &'k Kernel) -> impl Iterator<Item = &'k Instruction> + Clone {
        self.trace.iter().map(|&id| &kernel[id])
    }

    /// Visits each instruction with its steps, in the order in which they first run.
    pub fn for_each_instruction(&self, mut visit: impl FnMut(InstructionId, &[StepId])) {
        // Only the instructions of inner loops run again.
        let (mut is_seen, mut repeats) = (FixedBitSet::new(), FxHashMap::<_, Vec<StepId>>::default());
        for (step, id) in self.steps().zip(&self.trace) {
            if is_seen.contains(id.index()) {
                repeats.entry(id).or_default().push(step);
            }
            is_seen.grow_and_insert(id.index());
        }
        for (step, id) in self.steps().zip(&self.trace) {
            match repeats.get(id) {
                None => visit(*id, &[step]),
                Some(later) if step < later[0] => visit(*id, &[&[step], &later[..]].concat()),
                Some(_) => {}
            }
        }
    }
}

/// From the first instruction's label to the last instruction.
pub(crate) fn line_range(kernel: &Kernel, ids: impl Iterator<Item = InstructionId> + Clone) -> (u32, u32) {
    let label = ids.clone().min().and_then(|first| kernel.labels_at(first).last()).map(|label| label.line);
    let lines = ids.map(|id| kernel[id].line).chain(label);
    lines.fold((u32::MAX, 0), |(first, last), line| (first.min(line), last.max(line)))
}
