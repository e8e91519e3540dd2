//! Tells how much new data each access brings to its wave.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use warpwave_ir::InstructionId;

use super::samples::{Samples, first_addresses};
use super::sectors::Sectors;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stream {
    /// In each execution: the bytes of the sectors that its wave has not touched before.
    pub new_bytes: f64,
    /// The share of its executions that touch such a sector.
    pub new_share: f64,
    /// Its address changes from one iteration to the next.
    pub moves: bool,
    /// The share of the new bytes that DRAM moves; other waves pay for the rest. `None` where that cannot be told.
    pub dram_share: Option<f64>,
}

/// For the accesses outside shared and scratch memory whose addresses have a witness. DRAM's share is yet to be found.
pub(super) fn streams(sectors: Sectors, samples: &Samples) -> BTreeMap<InstructionId, Stream> {
    // All is new in a loop's first iteration.
    let first_counted = usize::from(sectors.is_in_loop);
    let (mut touched, mut counts) = (FxHashSet::default(), BTreeMap::<_, Vec<Option<usize>>>::new());
    for (iteration, visit) in samples {
        let new = sectors.of(visit).map(|all| all.into_iter().filter(|&(sector, _)| touched.insert(sector)).count());
        if *iteration >= first_counted {
            counts.entry(visit.id).or_default().push(new);
        }
    }
    let (first, last) = (first_addresses(samples.iter()), first_addresses(samples.iter().rev()));
    let stream = |(id, counts): (InstructionId, Vec<Option<usize>>)| {
        let counts: Vec<usize> = counts.into_iter().collect::<Option<_>>()?;
        let (executions, new_sectors) = (counts.len() as f64, counts.iter().sum::<usize>() as f64);
        let stream = Stream {
            new_bytes: new_sectors * f64::from(sectors.bytes) / executions,
            new_share: counts.iter().filter(|&&new| new > 0).count() as f64 / executions,
            moves: first.get(&id) != last.get(&id),
            dram_share: (new_sectors == 0.0).then_some(0.0),
        };
        Some((id, stream))
    };
    counts.into_iter().filter_map(stream).collect()
}
