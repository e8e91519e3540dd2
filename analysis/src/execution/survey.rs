//! Follows a block's first wave through a whole kernel, for what holds wherever the hot region lies.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{BlockShape, Class, Command, Flow, InstructionId, Kernel, Segment, Space};
use warpwave_models::Residency;

use super::interpreter::{Interpreter, Outcome, Visit};
use super::launch::{Launch, Position};
use super::shared_memory::{ADDRESS_BITS, is_placed};
use super::value::MOST_LANES;
use super::wave::{Loops, Observer, Wave, ample_steps};
use crate::passes::{ControlFlow, Reach};

const BARRIER_BYTES: u32 = 8;

pub(super) struct Survey<'k> {
    kernel: &'k Kernel,
    /// The branches at which lanes may go both ways.
    pub divergent: BTreeSet<InstructionId>,
    /// For shared accesses, the most that the lowest lane's address is known to be.
    bases: BTreeMap<InstructionId, i32>,
    /// For generic accesses, whether each execution reaches shared memory.
    pub is_shared: BTreeMap<InstructionId, bool>,
    /// The barriers that it may come to.
    barriers: BTreeSet<InstructionId>,
    /// For each branch, whether it is known to go the same way each time.
    ways: BTreeMap<InstructionId, Option<bool>>,
    /// The end of the furthest barrier that it sets up in shared memory.
    last_barrier: Option<u32>,
}

/// Whether the last wave of such a block meets other barriers than the first.
pub(crate) fn waves_differ(kernel: &Kernel, flow: &ControlFlow, block: BlockShape) -> bool {
    Survey::new(kernel, flow, Some(block)).differs_from_last_wave(flow, block)
}

impl<'k> Survey<'k> {
    pub fn new(kernel: &'k Kernel, flow: &ControlFlow, block: Option<BlockShape>) -> Self {
        Self::of_wave(kernel, flow, block, 0)
    }

    fn of_wave(kernel: &'k Kernel, flow: &ControlFlow, block: Option<BlockShape>, wave: u32) -> Self {
        let empty = || Self {
            kernel,
            divergent: BTreeSet::new(),
            bases: BTreeMap::new(),
            is_shared: BTreeMap::new(),
            barriers: BTreeSet::new(),
            ways: BTreeMap::new(),
            last_barrier: None,
        };
        let (launch, position) = (Launch { block, ..Launch::default() }, Position { wave, ..Position::default() });
        let (mut survey, mut interpreter) = (empty(), Interpreter::new(kernel, &launch, Some(position)));
        let wave =
            Wave::new(flow, InstructionId(0), interpreter.entry_state(), Loops::Fixpoint, ample_steps(&interpreter));
        if wave.finish(&mut interpreter, &mut survey) { survey } else { empty() }
    }

    /// Only a branch that the first wave is sure of can part it from others.
    pub fn differs_from_last_wave(&self, flow: &ControlFlow, block: BlockShape) -> bool {
        let (kernel, last) = (self.kernel, block.threads().saturating_sub(1) / self.kernel.wave_size);
        let barriers = || Self::of_wave(kernel, flow, Some(block), last).barriers;
        let has_several = kernel.code.iter().filter(|it| it.class == Class::Barrier).count() > 1;
        last > 0 && has_several && self.ways.values().any(Option::is_some) && {
            let theirs = barriers();
            // A wave that leaves at once has no role.
            !theirs.is_empty() && !self.barriers.is_empty() && theirs != self.barriers
        }
    }

    /// How far into shared memory the addresses go, which shows dynamic shared memory that no header declares.
    pub fn shared_reach(&self, limits: &Residency) -> Reach {
        let likely = self.last_barrier.map(|end| end.saturating_sub(limits.shared_reserved_in_listings()));
        let mut reach = Reach { likely: likely.filter(|&bytes| bytes <= limits.max_group_shared_bytes), certain: None };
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
    fn visits(&mut self, Visit { id, lanes, address, outcome, command, .. }: Visit) {
        if matches!(outcome, Outcome::Splits(_) | Outcome::EachLane { may_diverge: true }) {
            self.divergent.insert(id);
        }
        if self.kernel[id].class == Class::Barrier && outcome != Outcome::Fails {
            self.barriers.insert(id);
        }
        if self.kernel[id].guard.is_some() && self.kernel[id].flow != Flow::Next {
            let way = matches!(outcome, Outcome::Holds | Outcome::Fails).then_some(outcome == Outcome::Holds);
            self.ways.entry(id).and_modify(|own| *own = own.filter(|&it| Some(it) == way)).or_insert(way);
        }
        if let Some(Command::Init { barrier, .. }) = command.as_deref()
            && is_placed(barrier)
        {
            self.last_barrier = self.last_barrier.max(Some((barrier.offset & ADDRESS_BITS) + BARRIER_BYTES));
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
