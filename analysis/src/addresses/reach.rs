//! How far into shared memory a kernel's addresses go, which shows dynamic shared memory that no header declares.

use std::collections::BTreeMap;

use warpwave_ir::{Access, Address, Instruction, InstructionId, Kernel, Space};
use warpwave_models::Residency;

use super::approach::along_edge;
use super::wave::{State, Wave};
use crate::flow::{BlockId, Structure};

/// Each block that is still to come keeps a copy of all registers. Past this many, only constant offsets count.
const MOST_WAITING: usize = 512;
/// The bits above these select a block of a cluster.
const ADDRESS_BITS: u32 = 0x00ff_ffff;

/// Lower bounds on the shared memory that a block needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    /// An address that is not known is taken to be at least its constant offset. `None` where there is no access.
    pub likely: Option<u32>,
    /// From the addresses that are known, with the access that goes furthest.
    pub certain: Option<(u32, InstructionId)>,
}

/// Follows the first wave through every block once. Only the lowest lane counts, since others may be switched off.
pub(crate) fn shared_reach(kernel: &Kernel, structure: &Structure, limits: &Residency) -> Reach {
    let shared_access = |it: &Instruction| it.access.filter(|access| access.space == Space::Shared);
    if kernel.code.iter().find_map(shared_access).is_none() {
        return Reach::default();
    }
    let mut reach = Reach { likely: Some(0), certain: None };
    let (graph, mut wave) = (&structure.graph, Wave::new(kernel, None));
    let mut waiting = BTreeMap::from([(BlockId(0), wave.at_entry(true))]);
    for &block in &graph.order {
        let mut state = waiting.remove(&block);
        wave.join_other_paths();
        for id in graph[block].ids() {
            if let Some(access) = shared_access(&kernel[id]) {
                reach.add(id, access, state.as_ref().and_then(|state| lowest_base(&wave, state, access)), limits);
            }
            state.iter_mut().for_each(|state| wave.execute(state, id));
        }
        let Some(state) = state.filter(|_| waiting.len() < MOST_WAITING) else { continue };
        for &next in graph[block].successors.iter().filter(|&&next| !graph.descends_from(block, next)) {
            let onward = along_edge(&mut wave, structure, state.clone(), block, next);
            waiting.entry(next).and_modify(|own| _ = own.merge(&onward, false)).or_insert(onward);
        }
    }
    reach
}

impl Reach {
    fn add(&mut self, at: InstructionId, access: Access, base: Option<i32>, limits: &Residency) {
        let end = i64::from(base.unwrap_or(0)) + i64::from(access.offset) + i64::from(access.bytes);
        let bytes = u32::try_from(end - i64::from(limits.shared_reserved_in_listings())).ok();
        // Code switches an access off by sending it out of range.
        let bytes = bytes.filter(|&bytes| bytes <= limits.max_group_shared_bytes);
        self.likely = self.likely.max(bytes);
        self.certain = self.certain.max(base.and(bytes).map(|bytes| (bytes, at)));
    }
}

fn lowest_base(wave: &Wave, state: &State, access: Access) -> Option<i32> {
    let Address::Register(register, scale) = access.address else { return None };
    let value = Some(state.get(register)).filter(|it| it.open & ADDRESS_BITS == 0)?;
    wave.arithmetic.lanes(value)?.into_iter().map(|own| own.wrapping_mul(scale.into()) as i32).min()
}
