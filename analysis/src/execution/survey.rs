//! Follows a block's first wave through a whole kernel, for what holds wherever the hot region lies.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{BlockShape, InstructionId, Kernel, Segment, Space};
use warpwave_models::Residency;

use super::interpreter::{Interpreter, Outcome, Visit};
use super::launch::{Launch, Position};
use super::shared_memory::is_placed;
use super::value::MOST_LANES;
use super::wave::{Loops, Observer, Wave, ample_steps};
use crate::passes::{ControlFlow, Reach};

pub(super) struct Survey<'k> {
    kernel: &'k Kernel,
    /// The branches at which lanes may go both ways.
    pub divergent: BTreeSet<InstructionId>,
    /// For shared accesses, the most that the lowest lane's address is known to be.
    bases: BTreeMap<InstructionId, i32>,
    /// For generic accesses, whether each execution reaches shared memory.
    pub is_shared: BTreeMap<InstructionId, bool>,
}

impl<'k> Survey<'k> {
    pub fn new(kernel: &'k Kernel, flow: &ControlFlow, block: Option<BlockShape>) -> Self {
        let empty = || Self { kernel, divergent: BTreeSet::new(), bases: BTreeMap::new(), is_shared: BTreeMap::new() };
        let launch = Launch { block, ..Launch::default() };
        let (mut survey, mut interpreter) = (empty(), Interpreter::new(kernel, &launch, Some(Position::default())));
        let wave =
            Wave::new(flow, InstructionId(0), interpreter.entry_state(), Loops::Fixpoint, ample_steps(&interpreter));
        if wave.finish(&mut interpreter, &mut survey) { survey } else { empty() }
    }

    /// How far into shared memory the addresses go, which shows dynamic shared memory that no header declares.
    pub fn shared_reach(&self, limits: &Residency) -> Reach {
        let mut reach = Reach::default();
        for (at, access) in self
            .kernel
            .ids()
            .filter_map(|id| Some((id, self.kernel[id].access.filter(|it| it.space == Space::Shared)?)))
        {
            let base = self.bases.get(&at).copied();
            let end = i64::from(base.unwrap_or(0)) + i64::from(access.offset) + i64::from(access.bytes);
            let bytes = u32::try_from(end - i64::from(limits.shared_reserved_in_listings())).ok();
            // Code switches an access off by sending it out of range.
            let bytes = bytes.filter(|&bytes| bytes <= limits.max_group_shared_bytes);
            reach.likely = reach.likely.max(bytes).or(Some(0));
            reach.certain = reach.certain.max(base.and(bytes).map(|bytes| (bytes, at)));
        }
        reach
    }
}

impl Observer for Survey<'_> {
    fn visits(&mut self, Visit { id, lanes, address, outcome, .. }: Visit) {
        if matches!(outcome, Outcome::Splits(_) | Outcome::EachLane { may_diverge: true }) {
            self.divergent.insert(id);
        }
        let (Some(access), Some([low, high])) = (self.kernel[id].access, address.filter(|_| lanes != 0)) else {
            return;
        };
        if access.is_generic {
            *self.is_shared.entry(id).or_insert(true) &= high.segment() == Some(Segment::Shared);
        }
        if access.space == Space::Shared && is_placed(&low) {
            // Only the lowest lane counts, since others may be switched off.
            let lowest = (0..MOST_LANES).filter(|lane| lanes >> lane & 1 == 1).map(|lane| low.known(lane) as i32).min();
            self.bases.extend(lowest.max(self.bases.get(&id).copied()).map(|base| (id, base)));
        }
    }
}
