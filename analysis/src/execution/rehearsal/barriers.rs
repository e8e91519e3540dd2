//! Keeps the barriers of one block, and turns each command into the events that it arrives at or waits for.
//!
//! The blocks of a cluster are taken to do the same at the same time. So what a block sends to another stands for what
//! it gets from there.

use std::collections::BTreeMap;

use warpwave_ir::{Backlog, CLUSTER_BARRIER, Command, Extent, InstructionId, Kernel, Term};

use super::memory_barrier::{Load, MemoryBarrier};
use super::script::{Awaited, BarrierName, CopySize, Cue, Event, Hitch};
use super::sizes::copy_sizes;
use crate::execution::launch::Launch;
use crate::execution::shared_memory::ADDRESS_BITS;
use crate::execution::value::{MOST_LANES, Value};
use crate::index::EventId;

/// The driver sets up those in the shared memory below this.
const RESERVED_BYTES: u32 = 1024;

pub(super) struct Barriers<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch,
    pub events: Vec<Event>,
    live_waves: u32,
    numbered: BTreeMap<BarrierName, Gathering>,
    in_memory: BTreeMap<BarrierName, MemoryBarrier>,
    /// Those that have been set up anew.
    retired: Vec<MemoryBarrier>,
    /// What each wave last arrived at.
    latest: BTreeMap<(usize, BarrierName), EventId>,
    stores: Vec<Load>,
    /// Other blocks may arrive too.
    pub is_in_cluster: bool,
    /// An operand or a guard was not known.
    pub has_guessed: bool,
    pub inferred: Option<InstructionId>,
}

/// The open phase of a numbered barrier.
struct Gathering {
    event: EventId,
    /// `None` for all that have not ended.
    needed: Option<u32>,
}

/// One execution of a command.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub wave: usize,
    pub id: InstructionId,
    pub lanes: u64,
}

impl Caller {
    fn first_lane(self) -> usize {
        self.lanes.trailing_zeros() as usize % MOST_LANES
    }
}

impl<'a> Barriers<'a> {
    pub fn new(kernel: &'a Kernel, launch: &'a Launch, waves: u32) -> Self {
        let cluster = Term::Constant(CLUSTER_BARRIER);
        let spans_blocks = |command: &Command| match command {
            Command::Meet { number, .. } => *number == cluster,
            Command::Copy { receivers, .. } => *receivers != Term::Constant(1),
            _ => false,
        };
        Self {
            kernel,
            launch,
            events: Vec::new(),
            live_waves: waves,
            numbered: BTreeMap::new(),
            in_memory: BTreeMap::new(),
            retired: Vec::new(),
            latest: BTreeMap::new(),
            stores: Vec::new(),
            is_in_cluster: kernel.code.iter().filter_map(|it| it.command()).any(spans_blocks),
            has_guessed: false,
            inferred: None,
        }
    }

    pub fn obey(&mut self, command: &Command<Value>, caller: Caller) -> Result<Vec<Cue>, Hitch> {
        let cues = match command {
            &Command::Meet { ref number, ref threads, arrives, waits } => {
                self.meet([number, threads], arrives, waits, caller)?
            }
            Command::Init { barrier, arrivals } => {
                let lanes = (0..MOST_LANES).filter(|&lane| {
                    lane == caller.first_lane() || !barrier.is_uniform() && caller.lanes >> lane & 1 == 1
                });
                for lane in lanes {
                    let name = self.name_of(barrier, lane, caller)?;
                    let count = arrivals.is_exact_in(lane).then(|| arrivals.known(lane)).filter(|&count| count > 0);
                    let fresh = MemoryBarrier::new(name, count, caller.id, &mut self.events);
                    self.retired.extend(self.in_memory.insert(name, fresh));
                }
                Vec::new()
            }
            Command::Arrive { barrier, arrivals, bytes, after } => {
                self.arrive([barrier, arrivals, bytes], *after, caller)?
            }
            Command::Test { barrier, parity } => {
                let name = self.name_of(barrier, caller.first_lane(), caller)?;
                let own = self.latest.get(&(caller.wave, name)).copied();
                // A parity that is not known is the one that the wave's own arrival has returned.
                let parity = Some(parity).filter(|it| !it.is_unknown() || it.is_exact_in(caller.first_lane()));
                let event =
                    match (parity.and_then(|it| self.operand(it, caller.first_lane())), self.find(name, caller)?) {
                        (_, None) => None,
                        (Some(parity), Some((barrier, _))) => barrier.test(parity & 1),
                        (None, _) => Some(own.ok_or(Hitch::UnknownBarrier(caller.id))?),
                    };
                Vec::from_iter(event.map(Cue::Await))
            }
            Command::Copy { shared, barrier, receivers, place, extent } => {
                let bytes = match extent {
                    Extent::Bytes(bytes) => bytes.as_constant(),
                    Extent::Tile(_) => self.launch.tensor_map(place).map(|map| map.tile_bytes()),
                };
                let shared = (!shared.is_unknown()).then(|| shared.witness(0) & ADDRESS_BITS);
                let copy =
                    Load { id: caller.id, bytes, receivers: receivers.as_constant().unwrap_or(1).max(1), shared };
                match barrier {
                    // What the other blocks of a cluster add is known only from the bytes that are expected.
                    Some(barrier) => {
                        self.load(barrier, Load { bytes: bytes.filter(|_| !self.is_in_cluster), ..copy }, caller)?
                    }
                    None => {
                        self.stores.push(copy);
                        Vec::new()
                    }
                }
            }
            Command::Deliver { barrier } => {
                self.load(barrier, Load { id: caller.id, bytes: None, receivers: 1, shared: None }, caller)?
            }
            _ => Vec::new(),
        };
        for cue in &cues {
            if let &Cue::Arrive(event) = cue {
                self.events[event].arrivals += 1;
            }
        }
        self.close_gatherings();
        Ok(cues)
    }

    fn meet(&mut self, operands: [&Value; 2], arrives: bool, waits: bool, caller: Caller) -> Result<Vec<Cue>, Hitch> {
        let [Some(number), Some(threads)] = operands.map(|it| self.operand(it, caller.first_lane())) else {
            return Err(Hitch::UnknownBarrier(caller.id));
        };
        let name = if number == CLUSTER_BARRIER {
            BarrierName::Cluster
        } else {
            BarrierName::Numbered(number % CLUSTER_BARRIER)
        };
        if !arrives {
            return Ok(Vec::from_iter(self.latest.remove(&(caller.wave, name)).map(Cue::Await)));
        }
        let needed = (threads > 0).then(|| threads.div_ceil(self.kernel.wave_size));
        let Gathering { event, .. } = *self.numbered.entry(name).or_insert_with(|| {
            self.events.push(Event { barrier: name, arrivals: 0, awaited: Awaited::Waves, has_happened: false });
            Gathering { event: EventId(self.events.len() - 1), needed }
        });
        self.latest.insert((caller.wave, name), event);
        Ok([Cue::Arrive(event)].into_iter().chain(waits.then_some(Cue::Await(event))).collect())
    }

    fn arrive(
        &mut self,
        [barrier, arrivals, bytes]: [&Value; 3],
        after: Option<Backlog>,
        caller: Caller,
    ) -> Result<Vec<Cue>, Hitch> {
        // The matrix unit arrives once, whichever lanes ask.
        let lanes = if after == Some(Backlog::Products) { 1 << caller.first_lane() } else { caller.lanes };
        let mut cues = Vec::new();
        for lane in (0..MOST_LANES).filter(|lane| lanes >> lane & 1 == 1) {
            let name = self.name_of(barrier, lane, caller)?;
            let (arrivals, bytes) =
                (self.operand(arrivals, lane).unwrap_or(1), bytes.is_exact_in(lane).then(|| bytes.known(lane)));
            let Some((barrier, events)) = self.find(name, caller)? else { continue };
            let event = barrier.arrive(caller.id, arrivals, bytes, events);
            events[event].awaited = events[event].awaited.max(match after {
                Some(Backlog::Products) => Awaited::Products,
                Some(_) => Awaited::Copies,
                None => Awaited::Waves,
            });
            self.latest.insert((caller.wave, name), event);
            cues.push(Cue::Arrive(event));
        }
        cues.dedup();
        Ok(cues)
    }

    fn load(&mut self, barrier: &Value, load: Load, caller: Caller) -> Result<Vec<Cue>, Hitch> {
        let name = self.name_of(barrier, caller.first_lane(), caller)?;
        let Some((barrier, events)) = self.find(name, caller)? else { return Ok(Vec::new()) };
        let event = barrier.load(load, events);
        events[event].awaited = Awaited::Copies;
        Ok(vec![Cue::Arrive(event)])
    }

    /// With the stand-ins. `None` where it depends on data.
    fn operand(&mut self, value: &Value, lane: usize) -> Option<u32> {
        self.has_guessed |= !value.is_exact_in(lane);
        (!value.is_unknown() || value.is_exact_in(lane)).then(|| value.witness(lane))
    }

    fn name_of(&mut self, address: &Value, lane: usize, caller: Caller) -> Result<BarrierName, Hitch> {
        let address = self.operand(address, lane).ok_or(Hitch::UnknownBarrier(caller.id))?;
        self.is_in_cluster |= address > ADDRESS_BITS;
        Ok(BarrierName::InMemory(address & ADDRESS_BITS))
    }

    /// `None` for one of the driver's.
    fn find(
        &mut self,
        name: BarrierName,
        caller: Caller,
    ) -> Result<Option<(&mut MemoryBarrier, &mut Vec<Event>)>, Hitch> {
        match self.in_memory.get_mut(&name) {
            Some(barrier) => Ok(Some((barrier, &mut self.events))),
            None if name < BarrierName::InMemory(RESERVED_BYTES) && self.kernel.has_paired_blocks() => Ok(None),
            None => Err(Hitch::UnknownBarrier(caller.id)),
        }
    }

    /// Whether the block's own arrivals are to show a barrier's count.
    pub fn has_unknown_count(&self, address: &Value) -> bool {
        self.in_memory
            .get(&BarrierName::InMemory(address.witness(0) & ADDRESS_BITS))
            .is_some_and(|it| !it.has_stated_count)
    }

    pub fn end_wave(&mut self) {
        self.live_waves -= 1;
        self.close_gatherings();
    }

    fn close_gatherings(&mut self) {
        self.numbered.retain(|_, Gathering { event, needed }| {
            let event = &mut self.events[*event];
            event.has_happened = event.arrivals >= needed.unwrap_or(self.live_waves);
            !event.has_happened
        });
    }

    /// Where no wave can go on: ends a phase whose count is not known, or takes other blocks. Returns whether there is one.
    pub fn infer(&mut self, awaited: impl Iterator<Item = EventId>) -> bool {
        let is_open = |barrier: &MemoryBarrier| {
            barrier.lacks_arrivals()
                && barrier.pending().arrivals > 0
                && (barrier.count.is_none() || self.is_in_cluster && barrier.phases.len() == 1)
        };
        let mut names = awaited.map(|event| self.events[event].barrier);
        let name = names.find(|name| self.in_memory.get(name).is_some_and(is_open));
        let Some(barrier) = name.and_then(|name| self.in_memory.get_mut(&name)) else { return false };
        barrier.infer_count(&mut self.events);
        self.inferred = self.inferred.or(Some(barrier.set_up_at));
        true
    }

    /// What an event still lacks.
    pub fn shortfall(&self, event: EventId) -> String {
        let Event { barrier: name, arrivals, .. } = self.events[event];
        let of_waves = || {
            let needed = self.numbered.get(&name).and_then(|it| it.needed).unwrap_or(self.live_waves);
            format!("has {arrivals} of its {needed} waves")
        };
        format!("{name} {}", self.in_memory.get(&name).map_or_else(of_waves, MemoryBarrier::shortfall))
    }

    /// What shows that a barrier does not hold the waves as it is meant to.
    pub fn misuse(&self) -> Option<Hitch> {
        // A tensor map may be given with too large a box, which is then cut.
        let is_flat = |load: &Load| {
            matches!(self.kernel[load.id].command(), Some(Command::Copy { extent: Extent::Bytes(_), .. }))
        };
        let barriers = || self.in_memory.values();
        barriers()
            .find_map(MemoryBarrier::overrun)
            .map(Hitch::Overrun)
            .or_else(|| barriers().find_map(|it| it.surplus(is_flat)))
    }

    /// The end of the furthest in shared memory.
    pub fn furthest_load(&self, sizes: &BTreeMap<InstructionId, CopySize>) -> u32 {
        let loads = self.in_memory.values().flat_map(|barrier| &barrier.phases).flat_map(|phase| &phase.loads);
        loads.filter_map(|load| Some(load.shared? + sizes.get(&load.id)?.received as u32)).max().unwrap_or(0)
    }

    pub fn copy_sizes(&self) -> BTreeMap<InstructionId, CopySize> {
        let blocks = if self.kernel.has_paired_blocks() { 2.0 } else { 1.0 };
        copy_sizes(self.in_memory.values().chain(&self.retired), &self.stores, blocks)
    }
}
