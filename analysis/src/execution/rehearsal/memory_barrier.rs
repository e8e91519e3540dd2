//! Keeps one barrier in memory: its phases, each with its arrivals and its bytes.

use warpwave_ir::InstructionId;

use super::script::{Awaited, BarrierName, Event, Hitch};
use crate::index::EventId;

const MOST_UNSEEN_PHASES: usize = 3;

pub(super) struct MemoryBarrier {
    name: BarrierName,
    /// Those that end a phase. `None` until the waves show it.
    pub count: Option<u32>,
    pub has_stated_count: bool,
    pub set_up_at: InstructionId,
    /// The last is the one that takes arrivals.
    pub phases: Vec<Phase>,
    /// How many have ended, with all their bytes.
    ended: usize,
    /// Its copies are started before their bytes are announced.
    copies_lead: bool,
    /// The latest phase that a test has waited for, and the most by which a test has moved that on.
    tested: Option<(usize, usize)>,
    last_arrival: Option<InstructionId>,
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
        Self {
            name,
            count,
            has_stated_count: count.is_some(),
            set_up_at,
            phases: vec![Phase::new(name, events)],
            ended: 0,
            copies_lead: false,
            tested: None,
            last_arrival: None,
        }
    }

    fn open(&mut self) -> &mut Phase {
        self.phases.last_mut().expect("a phase is always open")
    }

    /// Returns the event that the arrivals count towards.
    pub fn arrive(&mut self, id: InstructionId, arrivals: u32, bytes: Option<u32>, events: &mut Vec<Event>) -> EventId {
        self.last_arrival = Some(id);
        let phase = self.open();
        phase.arrivals = phase.arrivals.saturating_add(arrivals);
        phase.expected_bytes = phase.expected_bytes.saturating_add(bytes.unwrap_or(1));
        phase.has_guessed_bytes |= bytes.is_none();
        let event = phase.event;
        self.settle(events);
        event
    }

    /// It belongs to the first phase that lacks bytes. If its size is not known, it may also be one more for the latest.
    pub fn load(&mut self, load: Load, events: &mut Vec<Event>) -> EventId {
        let expecting = self.phases.iter().rposition(|phase| phase.expected_bytes > 0);
        self.copies_lead |= expecting.is_none();
        let lacking = (self.ended..self.phases.len()).find(|&index| self.phases[index].lacks_bytes());
        let index = lacking
            .or(expecting.filter(|_| !self.copies_lead && load.bytes.is_none()))
            .unwrap_or(self.phases.len() - 1);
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
    pub fn test(&mut self, parity: u32) -> Option<EventId> {
        let index = if self.ended % 2 == parity as usize { Some(self.ended) } else { self.ended.checked_sub(1) };
        self.tested = self
            .tested
            .max(index.map(|index| (index, self.tested.map_or(0, |(last, gap)| gap.max(index.saturating_sub(last))))));
        index.map(|index| self.phases[index].event)
    }

    /// The latest arrival, if phases have gone by that no test has seen. Code that does so would lose data.
    pub fn overrun(&self) -> Option<InstructionId> {
        let (last, gap) = self.tested?;
        self.last_arrival.filter(|_| gap.max(self.ended.saturating_sub(last)) > MOST_UNSEEN_PHASES)
    }

    /// A phase that has ended with more bytes than it expected, from loads whose sizes are sure.
    pub fn surplus(&self, is_sure: impl Fn(&Load) -> bool) -> Option<Hitch> {
        let sure = self.phases[..self.ended].iter().filter(|it| !it.has_guessed_bytes && it.loads.iter().all(&is_sure));
        { sure }.find_map(|phase| {
            let (brought, expected) = (phase.landed_bytes()?, phase.expected_bytes);
            (brought > expected).then_some(Hitch::Surplus { at: phase.loads.last()?.id, brought, expected })
        })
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
