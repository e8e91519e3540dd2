//! Holds a kernel with what both the proof and the search ask of it.

use warpwave_ir::{Class, Counter, Flow, Instruction, InstructionId, Kernel, Nature, Release, Space};
use warpwave_models::Model;

use crate::passes::Graph;
use crate::passes::hazards::{Levels, Planner};

pub(super) struct Code<'a> {
    pub kernel: &'a Kernel,
    pub model: &'a Model,
    pub graph: Graph,
    /// For each instruction.
    pub natures: &'a [Nature],
    /// A bit for each counter that tells when something is done which writes no register, such as a copy to shared memory.
    silent_counters: u16,
}

/// How far after a load its first use is looked for.
const FIRST_USE: usize = 64;

pub(super) fn natures(kernel: &Kernel) -> Vec<Nature> {
    let nature = |id: InstructionId| {
        let own = kernel.vocabulary.syntax.nature(&kernel[id]);
        if may_be_flag(kernel, id) { own.max(Nature::Ordered) } else { own }
    };
    kernel.ids().map(nature).collect()
}

/// With wait counters, a plain load and a wait can be all there is to reading a flag that another wave has set.
fn may_be_flag(kernel: &Kernel, id: InstructionId) -> bool {
    let load = &kernel[id];
    let is_small =
        load.access.is_some_and(|it| it.bytes <= 8) && matches!(load.class, Class::SharedLoad | Class::GlobalLoad);
    let mut later = kernel.code[id.index() + 1..].iter().take(FIRST_USE);
    is_small
        && !kernel.vocabulary.has_control_codes
        && later
            .find(|it| it.reads().any(|register| load.writes().any(|own| own == register)))
            .is_some_and(|user| matches!(user.class, Class::Compare | Class::Lane | Class::GlobalStore))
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

    /// Whether it keeps its order with stores to shared memory, and with those to global memory.
    pub fn reach(&self, id: InstructionId) -> [bool; 2] {
        let (instruction, vocabulary) = (&self.kernel[id], self.kernel.vocabulary);
        match instruction.access {
            // With wait counters, a plain store can be a release.
            Some(access)
                if access.is_generic || instruction.class == Class::GlobalStore && !vocabulary.has_control_codes =>
            {
                [true; 2]
            }
            Some(access) => [access.space == Space::Shared, access.space != Space::Shared],
            // With no mask in a register, only what is ordered tells which lanes run together.
            None => [
                self.nature(id) == Nature::AcrossLanes
                    && !instruction.class.is_matrix()
                    && vocabulary.lane_mask.is_none(),
                false,
            ],
        }
    }

    /// `None` where the paths are too many to follow.
    pub fn planner(&self) -> Option<Planner<'a>> {
        let is_seen_by_others = |id: InstructionId| {
            let class = self.kernel[id].class;
            class == Class::GlobalStore || self.nature(id) >= Nature::Ordered && class != Class::AsyncCopy
        };
        let watched = self.kernel.ids().map(|id| !self.kernel.vocabulary.has_control_codes && is_seen_by_others(id));
        Planner::new(self.kernel, &self.graph, self.model, watched.collect())
    }

    /// Whether an instruction may count on what a counter has waited for, in a way that no register shows.
    /// `levels` are those that it would meet.
    pub fn counts_on(&self, id: InstructionId, counter: Counter, levels: Levels) -> bool {
        let instruction = &self.kernel[id];
        let is_plain_branch =
            instruction.class == Class::Branch && !matches!(instruction.flow, Flow::Call(_) | Flow::Return);
        let is_ordered = self.nature(id) >= Nature::Ordered && !is_plain_branch;
        let reaches_shared =
            instruction.access.is_some_and(|access| access.space == Space::Shared || access.is_generic);
        // With wait counters, a barrier, a fence or a release orders only what has been waited for.
        let orders = is_ordered && instruction.class != Class::Wait || instruction.class == Class::GlobalStore;
        orders && !self.kernel.vocabulary.has_control_codes
            || instruction.access.is_some() && levels.counts_watched(counter)
            || (is_ordered || reaches_shared) && self.silent_counters >> counter.0 & 1 == 1
    }

    /// `line 12 (`FFMA R0, R1, R2, R0`)`
    pub fn quote(&self, id: InstructionId) -> String {
        format!("line {} (`{}`)", self.kernel[id].line, self.kernel[id].text)
    }
}
