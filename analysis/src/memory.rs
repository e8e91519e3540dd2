//! The hot region's shared and global accesses.

use warpwave_ir::{InstructionId, Kernel, Space};

use crate::addresses::{Spread, Touches};
use warpwave_findings::{Conflict, GlobalMemory, Scattered, SharedMemory, Traffic};

/// Each instruction once, in code order, at its worst. `None` where any of its executions is not known.
pub(crate) struct Spreads(Vec<(InstructionId, Option<Spread>)>);

impl Spreads {
    pub fn of(&self, id: InstructionId) -> Option<Spread> {
        self.0[self.0.binary_search_by_key(&id, |(own, _)| *own).ok()?].1
    }
}

pub(crate) struct Accesses<'a> {
    pub kernel: &'a Kernel,
    pub trace: &'a [InstructionId],
    pub touches: &'a Touches,
}

impl Accesses<'_> {
    pub fn by_instruction(&self, space: Space) -> Spreads {
        let steps = self
            .trace
            .iter()
            .enumerate()
            .filter(|(_, id)| self.kernel[**id].access.is_some_and(|it| it.space == space));
        let mut spreads: Vec<_> = steps.map(|(step, &id)| (id, self.touches.at(step).map(|it| it.worst))).collect();
        spreads.sort_by_key(|(id, _)| *id);
        spreads.dedup_by(|(id, own), (known_id, known)| {
            if id == known_id {
                *known = known.zip(*own).map(|(a, b)| std::cmp::max_by_key(a, b, |it| (it.conflict, it.count)));
            }
            id == known_id
        });
        Spreads(spreads)
    }

    pub fn shared(&self, traffic: Traffic) -> SharedMemory {
        let Spreads(spreads) = self.by_instruction(Space::Shared);
        let unknown_lines = self.unknown_lines(&spreads);
        let describe = |&(id, spread): &(InstructionId, Option<Spread>)| {
            let Spread { conflict, count, least } = spread.filter(|it| it.conflict > 1)?;
            let (line, mnemonic, source) = self.place(id);
            Some(Conflict {
                line,
                mnemonic,
                source,
                ways: conflict.into(),
                passes: count.into(),
                passes_without_conflict: least.into(),
            })
        };
        let worst = spreads.iter().filter_map(|(_, spread)| *spread).map(|spread| u32::from(spread.conflict)).max();
        SharedMemory {
            traffic,
            worst_conflict: worst.filter(|&ways| ways > 1 || unknown_lines.is_empty()),
            conflicts: spreads.iter().filter_map(describe).collect(),
            unknown_lines,
        }
    }

    pub fn global(&self, traffic: Traffic) -> GlobalMemory {
        let Spreads(spreads) = self.by_instruction(Space::Global);
        let describe = |&(id, spread): &(InstructionId, Option<Spread>)| {
            let Spread { count, least, .. } = spread.filter(|it| it.count > it.least)?;
            let (line, mnemonic, source) = self.place(id);
            Some(Scattered { line, mnemonic, source, cache_lines: count.into(), cache_lines_if_dense: least.into() })
        };
        GlobalMemory {
            traffic,
            most_cache_lines: spreads
                .iter()
                .filter_map(|(_, spread)| *spread)
                .map(|spread| u32::from(spread.count))
                .max(),
            scattered: spreads.iter().filter_map(describe).collect(),
            unknown_lines: self.unknown_lines(&spreads),
        }
    }

    fn place(&self, id: InstructionId) -> (u32, String, Option<warpwave_ir::Source>) {
        (self.kernel[id].line, self.kernel.mnemonic_of(&self.kernel[id]).into(), self.kernel.sources.at(id))
    }

    fn unknown_lines(&self, spreads: &[(InstructionId, Option<Spread>)]) -> Vec<u32> {
        spreads.iter().filter(|(_, spread)| spread.is_none()).map(|&(id, _)| self.kernel[id].line).collect()
    }
}
