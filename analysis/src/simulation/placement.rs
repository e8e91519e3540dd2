//! Decides which level of memory serves each access.

use warpwave_findings::MemoryLevel;
use warpwave_ir::{Class, Instruction, Space};
use warpwave_models::Memory;

use super::program::MemoryAccess;
use crate::execution::Touch;

#[derive(Clone, Copy)]
pub(super) struct Placement<'a> {
    pub memory: &'a Memory,
    pub level: MemoryLevel,
    pub wave_size: u32,
}

impl Placement<'_> {
    /// `None` for an instruction that never goes to the first-level cache or beyond.
    pub fn of(self, instruction: &Instruction, touch: Touch) -> Option<MemoryAccess> {
        let (&Memory { l1, l2, dram, .. }, access) = (self.memory, instruction.access);
        let stream = touch.stream.filter(|stream| stream.new_bytes > 0.0);
        let (latency, dram_share) = match (self.level, stream.and_then(|stream| stream.dram_share).unwrap_or(0.0)) {
            (MemoryLevel::L1, _) if instruction.is_bulk_copy() => (l2, 0.0),
            (MemoryLevel::L1, _) => (l1, 0.0),
            (MemoryLevel::L2, _) => (l2, 0.0),
            (MemoryLevel::Dram, _) => (dram, 1.0),
            // L2 takes a store at once, and writes it back later.
            (_, share) => (if share > 0.0 && instruction.class != Class::GlobalStore { dram } else { l2 }, share),
        };
        let if_dense =
            access.map_or(0.0, |access| f64::from(u32::from(access.bytes) * self.wave_size + touch.bulk_bytes));
        let bulk_cycles = self.memory.bulk_rate.map_or(0, |rate| touch.bulk_bytes.div_ceil(rate.get()));
        let dram_bytes = dram_share * touch.stream.map_or(if_dense, |stream| stream.new_bytes);
        let served = |hit_latency, miss_share| MemoryAccess {
            hit_latency,
            miss_latency: latency,
            miss_share,
            dram_bytes,
            bulk_cycles,
        };
        match (instruction.class, access.map(|access| access.space)) {
            (_, Some(Space::Local)) => {
                Some(MemoryAccess { hit_latency: l1, miss_latency: l1, miss_share: 0.0, dram_bytes: 0.0, bulk_cycles })
            }
            // The class's own latency is that of a hit in the scalar cache.
            (Class::ConstantLoad, _) => {
                stream.filter(|_| self.level != MemoryLevel::L1).map(|it| served(0, it.new_share))
            }
            (Class::GlobalLoad | Class::GlobalStore | Class::AsyncCopy, _) => Some(match stream {
                Some(stream) if self.level == MemoryLevel::Auto && dram_share > 0.0 => served(l2, stream.new_share),
                _ => served(latency, 0.0),
            }),
            _ => None,
        }
    }
}
