//! Finds reuse flags whose register is overwritten before the copy in the operand cache is read.

use warpwave_ir::{InstructionId, Kernel, Register, RegisterFile};
use warpwave_models::Model;

use super::fault::{Fault, Kind};
use crate::index::WaveSlot;
use crate::passes::Graph;
use crate::passes::banks::{self, OperandCache};

/// A flag is not trusted to last longer than this many instructions, nor feared to.
const LONGEST_STAY: u32 = 16;

/// A flagged read, and the write that has made its copy stale.
#[derive(Clone, Copy)]
struct Cached {
    flagged: InstructionId,
    overwritten: Option<InstructionId>,
}

pub(super) fn check(kernel: &Kernel, graph: &Graph, model: &Model) -> Vec<Fault> {
    let Some(banks) = model.banks.as_ref().filter(|it| it.cache.as_ref().is_some_and(|cache| !cache.automatic)) else {
        return Vec::new();
    };
    let mut faults = Vec::new();
    for &block in &graph.order {
        let mut cache = OperandCache::new(banks.cache.as_ref());
        // By slot and register.
        let mut copies: Vec<((u8, Register), Cached)> = Vec::new();
        for at in graph[block].ids() {
            let reads = banks::reads(&kernel[at], banks);
            copies.retain(|(_, copy)| at.0 - copy.flagged.0 <= LONGEST_STAY);
            for read in &reads {
                let key = (read.slot, Register::new(RegisterFile::Vector, read.register));
                let earlier = copies.iter().position(|(own, _)| *own == key).map(|index| copies.swap_remove(index).1);
                if let Some(Cached { flagged, overwritten: Some(cause) }) =
                    earlier.filter(|_| cache.holds(WaveSlot(0), read))
                {
                    faults.push(Fault { at: flagged, kind: Kind::StaleReuse { cause, reader: at, register: key.1 } });
                }
                copies.extend(read.keep.then_some((key, Cached { flagged: at, overwritten: None })));
            }
            cache.serve(WaveSlot(0), &reads);
            for (_, copy) in copies.iter_mut().filter(|((_, own), _)| kernel[at].writes().any(|it| it == *own)) {
                copy.overwritten.get_or_insert(at);
            }
        }
    }
    faults
}
