//! Keeps one barrier in memory: its phases, each with its arrivals and its bytes.

use warpwave_ir::InstructionId;

use super::script::{Awaited, BarrierName, Event};
use crate::index::EventId;

pub(super) struct MemoryBarrier {
    name: BarrierName,
    /// Those that end a phase. `None` until the waves show it.
    pub count: Option<u32>,
    pub set_up_at: InstructionId,
    /// The last is the one that takes arrivals.
    pub phases: Vec<Phase>,
    /// How many have ended, with all their bytes.
    ended: usize,
    /// Its copies are started before their bytes are announced.
    copies_lead: bool,
}

pub(super) struct Phase {
    pub event: EventId,
    pub arrivals: u32,
    pub expected_bytes: u32,
    /// Some of those are not known, and count as 1.
    pub has_guessed_bytes: bool,
    pub loads: Vec<Load>,
}

#[derive(Clone, Copy)]
pub(super) struct Load {
    pub id: InstructionId,
    /// All that it brings to this block. `None` where that is not known.
    pub bytes: Option<u32>,
    pub receivers: u32,
    /// Its address in shared memory, if that is known.
    pub shared: Option<u32>,
}

impl Phase {
    fn new(barrier: BarrierName, events: &mut Vec<Event>) -> Self {
        events.push(Event { barrier, arrivals: 0, awaited: Awaited::Waves, has_happened: false });
        Self {
            event: EventId(events.len() - 1),
            arrivals: 0,
            expected_bytes: 0,
            has_guessed_bytes: false,
            loads: Vec::new(),
        }
    }

    /// `None` where some load's size is not known.
    fn landed_bytes(&self) -> Option<u32> {
        self.loads.iter().try_fold(0u32, |sum, load| Some(sum.saturating_add(load.bytes?)))
    }

    fn lacks_bytes(&self) -> bool {
        self.landed_bytes().is_some_and(|landed| landed < self.expected_bytes)
    }
}

impl MemoryBarrier {
    pub fn new(name: BarrierName, count: Option<u32>, set_up_at: InstructionId, events: &mut Vec<Event>) -> Self {
        Self { name, count, set_up_at, phases: vec![Phase::new(name, events)], ended: 0, copies_lead: false }
    }

    fn open(&mut self) -> &mut Phase {
        self.phases.last_mut().expect("a phase is always open")
    }

    /// Returns the event that the arrivals count towards.
    pub fn arrive(&mut self, arrivals: u32, bytes: Option<u32>, events: &mut Vec<Event>) -> EventId {
        let phase = self.open();
        phase.arrivals = phase.arrivals.saturating_add(arrivals);
        phase.expected_bytes = phase.expected_bytes.saturating_add(bytes.unwrap_or(1));
        phase.has_guessed_bytes |= bytes.is_none();
        let event = phase.event;
        self.settle(events);
        event
    }

    /// A load whose size is not known belongs to the latest phase that expects bytes.
    pub fn load(&mut self, load: Load, events: &mut Vec<Event>) -> EventId {
        let expecting = self.phases.iter().rposition(|phase| phase.expected_bytes > 0);
        self.copies_lead |= expecting.is_none();
        let takes_it = |&index: &usize| self.phases[index].lacks_bytes() || !self.copies_lead && load.bytes.is_none();
        let index = expecting.filter(takes_it).unwrap_or(self.phases.len() - 1);
        self.phases[index].loads.push(load);
        self.settle(events);
        self.phases[index].event
    }

    /// Takes the arrivals so far to be all that a phase needs.
    pub fn infer_count(&mut self, events: &mut Vec<Event>) {
        self.count = Some(self.open().arrivals);
        self.settle(events);
    }

    fn settle(&mut self, events: &mut Vec<Event>) {
        let arrivals = self.open().arrivals;
        if self.count.is_some_and(|count| arrivals >= count) {
            self.phases.push(Phase::new(self.name, events));
        }
        while self.ended + 1 < self.phases.len() && !self.phases[self.ended].lacks_bytes() {
            events[self.phases[self.ended].event].has_happened = true;
            self.ended += 1;
        }
    }

    /// What a test of this parity waits for. A new barrier passes one for 1.
    pub fn event_with_parity(&self, parity: u32) -> Option<EventId> {
        let index = if self.ended % 2 == parity as usize { Some(self.ended) } else { self.ended.checked_sub(1) };
        index.map(|index| self.phases[index].event)
    }

    /// The first that has not ended.
    pub fn pending(&self) -> &Phase {
        &self.phases[self.ended]
    }

    pub fn lacks_arrivals(&self) -> bool {
        self.ended + 1 == self.phases.len()
    }

    pub fn shortfall(&self) -> String {
        let phase = self.pending();
        match (self.lacks_arrivals(), self.count) {
            (true, Some(count)) => format!("has {} of its {count} arrivals", phase.arrivals),
            (true, None) => "has no arrival".into(),
            (false, _) => format!("has {} of its {} bytes", phase.landed_bytes().unwrap_or(0), phase.expected_bytes),
        }
    }
}
