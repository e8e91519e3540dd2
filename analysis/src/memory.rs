//! The hot region's shared and global accesses.

use std::collections::BTreeMap;

use warpwave_ir::{InstructionId, Kernel, Space};

use crate::addresses::{Spread, Touches};
use crate::findings::{Conflict, GlobalMemory, Scattered, SharedMemory, Traffic};

pub(crate) struct Accesses<'a> {
    pub kernel: &'a Kernel,
    pub trace: &'a [InstructionId],
    pub touches: &'a Touches,
}

impl Accesses<'_> {
    /// Each instruction once, at its worst. `None` where any of its executions is not known.
    pub fn by_instruction(&self, space: Space) -> BTreeMap<InstructionId, Option<Spread>> {
        let mut spreads = BTreeMap::new();
        for (step, &id) in self.trace.iter().enumerate() {
            if self.kernel[id].access.is_some_and(|access| access.space == space) {
                let own = self.touches.at(step).map(|it| it.worst);
                let known: &mut Option<Spread> = spreads.entry(id).or_insert(own);
                *known = known.zip(own).map(|(a, b)| std::cmp::max_by_key(a, b, |it| (it.conflict, it.count)));
            }
        }
        spreads
    }

    pub fn shared(&self, traffic: Traffic) -> SharedMemory {
        let spreads = self.by_instruction(Space::Shared);
        let unknown_lines = self.unknown_lines(&spreads);
        let describe = |(&id, spread): (&InstructionId, &Option<Spread>)| {
            let Spread { conflict, count, least } = spread.filter(|it| it.conflict > 1)?;
            let (line, mnemonic, source) = self.place(id);
            Some(Conflict { line, mnemonic, source, ways: conflict, passes: count, passes_without_conflict: least })
        };
        let worst = spreads.values().flatten().map(|spread| spread.conflict).max();
        SharedMemory {
            traffic,
            worst_conflict: worst.filter(|&ways| ways > 1 || unknown_lines.is_empty()),
            conflicts: spreads.iter().filter_map(describe).collect(),
            unknown_lines,
        }
    }

    pub fn global(&self, traffic: Traffic) -> GlobalMemory {
        let spreads = self.by_instruction(Space::Global);
        let describe = |(&id, spread): (&InstructionId, &Option<Spread>)| {
            let Spread { count, least, .. } = spread.filter(|it| it.count > it.least)?;
            let (line, mnemonic, source) = self.place(id);
            Some(Scattered { line, mnemonic, source, cache_lines: count, cache_lines_if_dense: least })
        };
        GlobalMemory {
            traffic,
            most_cache_lines: spreads.values().flatten().map(|spread| spread.count).max(),
            scattered: spreads.iter().filter_map(describe).collect(),
            unknown_lines: self.unknown_lines(&spreads),
        }
    }

    fn place(&self, id: InstructionId) -> (u32, String, Option<warpwave_ir::Source>) {
        (self.kernel.line_of(id), self.kernel.mnemonic_of(self.kernel.at(id)).into(), self.kernel.sources.at(id))
    }

    fn unknown_lines(&self, spreads: &BTreeMap<InstructionId, Option<Spread>>) -> Vec<u32> {
        spreads.iter().filter(|(_, spread)| spread.is_none()).map(|(&id, _)| self.kernel.line_of(id)).collect()
    }
}
