//! Describes the hot region's shared and global accesses.

use std::collections::BTreeSet;

use warpwave_findings::{Conflict, GlobalMemory, Scattered, SharedMemory, Traffic, rounded};
use warpwave_ir::{InstructionId, Kernel, Source, Space};

use crate::execution::{Spread, Touches};
use crate::passes::{Region, mix};
use crate::simulation::Program;

#[derive(Clone, Copy)]
pub(super) struct Accesses<'a> {
    pub kernel: &'a Kernel,
    pub region: &'a Region,
    pub touches: &'a Touches,
}

impl Accesses<'_> {
    /// At its worst. `None` for an instruction of another space, or where any of its executions is not known.
    pub fn spread(self, id: InstructionId, space: Space) -> Option<Spread> {
        self.kernel[id].access.filter(|access| access.space == space).and_then(|_| self.touches.of(id).worst)
    }

    pub fn shared(self) -> SharedMemory {
        let (known, unknown_lines) = self.known_and_unknown(Space::Shared);
        let describe = |&(id, Spread { conflict, count, least, .. }): &(InstructionId, Spread)| {
            let (line, mnemonic, source) = self.place(id);
            Conflict {
                line,
                mnemonic,
                source,
                ways: conflict.into(),
                passes: count.into(),
                passes_without_conflict: least.into(),
            }
        };
        let worst = known.iter().map(|(_, spread)| u32::from(spread.conflict)).max();
        SharedMemory {
            traffic: self.traffic(Space::Shared, 0),
            worst_conflict: worst.filter(|&ways| ways > 1 || unknown_lines.is_empty()),
            conflicts: known.iter().filter(|(_, spread)| spread.conflict > 1).map(describe).collect(),
            unknown_lines,
        }
    }

    pub fn global(self, program: &Program) -> GlobalMemory {
        let (known, unknown_lines) = self.known_and_unknown(Space::Global);
        let describe = |&(id, Spread { count, least, .. }): &(InstructionId, Spread)| {
            let ((line, mnemonic, source), stride_is_assumed) = (self.place(id), self.touches.of(id).assumes_stride);
            Scattered {
                line,
                mnemonic,
                source,
                cache_lines: count.into(),
                cache_lines_if_dense: least.into(),
                stride_is_assumed,
            }
        };
        let scattered = Vec::from_iter(known.iter().filter(|(_, spread)| spread.count > spread.least).map(describe));
        let most = known.iter().map(|(_, spread)| u32::from(spread.count)).max();
        let lines_where = |test: fn(Option<f64>) -> bool| {
            let scalar = self.ids(Space::Constant).into_iter().filter(|&id| self.is_streaming(id));
            let accesses = self.ids(Space::Global).into_iter().chain(scalar);
            let chosen = accesses.filter(|&id| test(self.touches.of(id).stream.and_then(|it| it.dram_share)));
            Vec::from_iter(BTreeSet::from_iter(chosen.map(|id| self.kernel[id].line)))
        };
        GlobalMemory {
            traffic: self.global_traffic(),
            most_cache_lines: most.filter(|_| unknown_lines.is_empty() || !scattered.is_empty()),
            scattered,
            unknown_lines,
            scalar_bytes: self.scalar_bytes(),
            dram_bytes: rounded(program.dram_bytes(), 1),
            streaming_lines: lines_where(|share| share.is_some_and(|it| it > 0.0)),
            unknown_sharing_lines: lines_where(|share| share.is_none()),
        }
    }

    pub fn global_traffic(self) -> Traffic {
        self.traffic(Space::Global, self.scalar_bytes())
    }

    fn traffic(self, space: Space, more_bytes: u64) -> Traffic {
        let bulk_bytes = |id: &InstructionId| self.touches.of(*id).bulk_bytes;
        mix::traffic(
            self.region.trace.iter().map(|id| (&self.kernel[*id], bulk_bytes(id))),
            space,
            self.kernel.wave_size,
            more_bytes,
        )
    }

    /// Of the scalar loads that stream.
    fn scalar_bytes(self) -> u64 {
        let scalar = self
            .region
            .trace
            .iter()
            .filter_map(|&id| Some((id, self.kernel[id].access.filter(|it| it.space == Space::Constant)?)));
        scalar
            .filter(|&(id, _)| self.touches.of(id).stream.is_some_and(|it| it.moves))
            .map(|(_, access)| u64::from(access.bytes))
            .sum()
    }

    fn is_streaming(self, id: InstructionId) -> bool {
        self.touches.of(id).stream.is_some_and(|stream| stream.new_bytes > 0.0)
    }

    /// Each instruction once, in code order.
    fn ids(self, space: Space) -> BTreeSet<InstructionId> {
        self.region
            .trace
            .iter()
            .copied()
            .filter(|&id| self.kernel[id].access.is_some_and(|it| it.space == space))
            .collect()
    }

    fn known_and_unknown(self, space: Space) -> (Vec<(InstructionId, Spread)>, Vec<u32>) {
        let (mut known, mut unknown_lines) = (Vec::new(), Vec::new());
        // An engine or a matrix pipe lays these out by itself.
        for id in self.ids(space).into_iter().filter(|&id| self.kernel[id].command.is_none()) {
            match self.touches.of(id).worst {
                Some(spread) => known.push((id, spread)),
                None => unknown_lines.push(self.kernel[id].line),
            }
        }
        (known, unknown_lines)
    }

    fn place(self, id: InstructionId) -> (u32, String, Option<Source>) {
        (self.kernel[id].line, self.kernel.mnemonic_of(&self.kernel[id]).into(), self.kernel.sources.at(id))
    }
}
