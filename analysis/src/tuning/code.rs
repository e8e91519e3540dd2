//! Holds a kernel with what both the proof and the search ask of it.

use warpwave_ir::{Class, Counter, Flow, Instruction, InstructionId, Kernel, Nature, Release, Space};
use warpwave_models::Model;

use crate::passes::Graph;

pub(super) struct Code<'a> {
    pub kernel: &'a Kernel,
    pub model: &'a Model,
    pub graph: Graph,
    /// For each instruction.
    pub natures: &'a [Nature],
    /// A bit for each counter that tells when something is done which writes no register, such as a copy to shared memory.
    silent_counters: u16,
}

pub(super) fn natures(kernel: &Kernel) -> Vec<Nature> {
    kernel.code.iter().map(|instruction| kernel.vocabulary.syntax.nature(instruction)).collect()
}

impl<'a> Code<'a> {
    pub fn new(kernel: &'a Kernel, natures: &'a [Nature], model: &'a Model) -> Self {
        let is_silent = |it: &Instruction| match kernel.vocabulary.has_control_codes {
            true => it.results.is_empty(),
            false => it.class == Class::AsyncCopy,
        };
        let silent =
            kernel.code.iter().zip(natures).filter(|(it, nature)| **nature >= Nature::Ordered && is_silent(it));
        let signals = silent.flat_map(|(it, _)| &it.signals).filter(|signal| signal.release == Release::Finished);
        let silent_counters = signals.fold(0, |bits, signal| bits | 1 << signal.counter.0);
        Self { kernel, model, graph: Graph::new(kernel), natures, silent_counters }
    }

    pub fn nature(&self, id: InstructionId) -> Nature {
        self.natures[id.index()]
    }

    /// Whether an instruction may count on what a counter has waited for, in a way that no register shows.
    pub fn counts_on(&self, id: InstructionId, counter: Counter) -> bool {
        let instruction = &self.kernel[id];
        let is_plain_branch =
            instruction.class == Class::Branch && !matches!(instruction.flow, Flow::Call(_) | Flow::Return);
        let is_ordered = self.nature(id) >= Nature::Ordered && !is_plain_branch;
        let reaches_shared =
            instruction.access.is_some_and(|access| access.space == Space::Shared || access.is_generic);
        // With wait counters, a barrier or a fence orders only what has been waited for.
        let orders_all = !self.kernel.vocabulary.has_control_codes && is_ordered && instruction.class != Class::Wait;
        orders_all || (is_ordered || reaches_shared) && self.silent_counters >> counter.0 & 1 == 1
    }

    /// `line 12 (`FFMA R0, R1, R2, R0`)`
    pub fn quote(&self, id: InstructionId) -> String {
        format!("line {} (`{}`)", self.kernel[id].line, self.kernel[id].text)
    }
}
