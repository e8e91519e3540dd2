//! Writes down the shared accesses that one wave is sure to make, and between which barriers.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};
use warpwave_ir::{Access, Class, Command, Extent, Flow, Instruction, InstructionId, Kernel, Layout, Register, Space};

use super::copies::Copies;
use crate::execution::branch::{Branch, settled};
use crate::execution::interpreter::{Outcome, Visit};
use crate::execution::rehearsal::{Cue, Guide};
use crate::execution::shared_memory::ADDRESS_BITS;
use crate::execution::state::State;
use crate::execution::value::Value;
use crate::execution::wave::{Entry, Observer};
use crate::passes::ControlFlow;

/// A wave sits out that many levels of a reduction.
const MOST_IDLE_REPEATS: u32 = 24;
/// Of a tile, whose size only its tensor map has.
const LEAST_TILE_BYTES: u32 = 16;

pub(super) struct Footstep {
    pub id: InstructionId,
    pub wave: u32,
    /// How many barriers, or cues, the wave has passed: at the start, and when the access is sure to be done.
    pub stretch: u32,
    pub ends: u32,
    /// Its place among those of its wave, or of all the waves where they run together.
    pub moment: u32,
    pub lanes: u64,
    /// In shared memory.
    pub access: Access,
    /// It is exact.
    pub address: Value,
    /// False for a load whose result is not seen to be read. Code often fetches ahead past its data's end.
    pub matters: bool,
}

impl Footstep {
    pub fn is_atomic(&self) -> bool {
        self.access.layout == Layout::Atomic
    }
}

/// What waves that run together share.
#[derive(Default)]
pub(super) struct Company {
    moment: Cell<u32>,
    /// One of them has stopped, so the barriers no longer hold the others as they should.
    pub is_broken: Cell<bool>,
}

#[derive(Clone, Copy)]
pub(super) enum Manner<'c> {
    /// The wave stops at a handshake, or when a stretch between barriers has come so often.
    Alone {
        most_repeats: u32,
    },
    Together(&'c Company),
}

/// What an instruction does to shared memory, if that can race.
pub(crate) fn shared_access(instruction: &Instruction) -> Option<Access> {
    let access = instruction.access?;
    match instruction.command() {
        Some(Command::Copy { barrier, .. }) => Some(Access::new(Space::Shared, barrier.is_some(), 0)),
        _ if instruction.class == Class::AsyncCopy => Some(Access::new(Space::Shared, true, access.bytes)),
        _ if access.space != Space::Shared => None,
        Some(_) if access.layout == Layout::Atomic => None,
        _ => Some(Access { is_store: access.is_store || access.layout == Layout::Atomic, ..access }),
    }
}

pub(super) struct Tracker<'k> {
    kernel: &'k Kernel,
    flow: &'k ControlFlow,
    wave: u32,
    manner: Manner<'k>,
    pub steps: Vec<Footstep>,
    pub cues: Vec<Cue>,
    stretch: u32,
    stretch_start: usize,
    /// By a hash of a stretch's accesses.
    repeats: FxHashMap<u64, u32>,
    /// The step that each register was loaded by, where uses are followed.
    loaded: Option<FxHashMap<Register, usize>>,
    copies: Copies,
    /// Of the next instruction.
    is_certain: bool,
    pub has_stopped: bool,
}

impl<'k> Tracker<'k> {
    pub fn new(kernel: &'k Kernel, flow: &'k ControlFlow, wave: u32, manner: Manner<'k>, follows_uses: bool) -> Self {
        Self {
            kernel,
            flow,
            wave,
            manner,
            steps: Vec::new(),
            cues: Vec::new(),
            stretch: 0,
            stretch_start: 0,
            repeats: FxHashMap::default(),
            loaded: follows_uses.then(FxHashMap::default),
            copies: Copies::default(),
            is_certain: true,
            has_stopped: false,
        }
    }

    /// Nothing is known of the copies that are still under way, from here on.
    pub fn finish(&mut self) {
        let open = self.copies.take_all();
        self.land(open);
    }

    fn land(&mut self, copies: Vec<usize>) {
        for copy in copies {
            self.steps.get_mut(copy).into_iter().for_each(|step| step.ends = step.ends.max(self.stretch));
        }
    }

    fn stop(&mut self) {
        self.has_stopped = true;
        if let Manner::Together(company) = self.manner {
            company.is_broken.set(true);
        }
    }

    fn goes_on(&mut self, state: &State) -> bool {
        self.is_certain = state.is_certain();
        !self.has_stopped && !matches!(self.manner, Manner::Together(company) if company.is_broken.get())
    }

    fn end_stretch(&mut self, barrier: InstructionId, most_repeats: u32) {
        let mut hasher = FxHasher::default();
        barrier.hash(&mut hasher);
        for step in &self.steps[self.stretch_start..] {
            (step.id, step.lanes, step.address.offset).hash(&mut hasher);
        }
        let repeats = self.repeats.entry(hasher.finish()).or_default();
        *repeats += 1;
        self.has_stopped |=
            *repeats >= if self.steps.len() == self.stretch_start { MOST_IDLE_REPEATS } else { most_repeats };
        (self.stretch, self.stretch_start) = (self.stretch + 1, self.steps.len());
    }

    fn follow_uses(&mut self, id: InstructionId) {
        let Some(loaded) = &mut self.loaded else { return };
        for step in self.kernel[id].reads().filter_map(|register| loaded.get(&register)) {
            self.steps[*step].matters = true;
        }
        self.kernel[id].writes().for_each(|register| _ = loaded.remove(&register));
    }

    /// Its lanes, its access and its address, where they are known.
    fn place(&self, visit: Visit) -> Option<(u64, Access, Value)> {
        let (access, lanes) =
            (shared_access(&self.kernel[visit.id]).filter(|it| !it.is_generic)?, visit.lanes & visit.in_range);
        let place = match (visit.command.as_deref(), visit.target) {
            (Some(Command::Copy { shared, extent, .. }), _) => {
                let bytes = if let Extent::Bytes(bytes) = extent { bytes.as_constant()? } else { LEAST_TILE_BYTES };
                let access = Access { bytes: bytes.try_into().unwrap_or(u16::MAX), ..access };
                (1, access, Value::constant(shared.as_constant()? & ADDRESS_BITS))
            }
            // A plain load before it fetches the value that it compares with.
            _ if access.layout == Layout::Atomic && self.flow.is_in_retry(visit.id) => return None,
            // Only control codes show what a wave waits for.
            (_, Some(target)) if self.kernel.shows_scheduling => (lanes, access, target.within(lanes)),
            _ if self.kernel[visit.id].class == Class::AsyncCopy => return None,
            _ => (lanes, access, visit.address.map(|[low, _]| low.within(lanes))?),
        };
        Some(place).filter(|(lanes, access, address)| *lanes != 0 && access.bytes > 0 && address.is_exact())
    }

    fn record(&mut self, id: InstructionId, (lanes, access, address): (u64, Access, Value)) {
        let moment = match self.manner {
            Manner::Together(company) => company.moment.replace(company.moment.get() + 1),
            Manner::Alone { .. } => self.steps.len() as u32,
        };
        let (wave, stretch, index) = (self.wave, self.stretch, self.steps.len());
        let matters = access.is_store || self.loaded.is_none() || self.kernel[id].is_bulk_copy();
        self.loaded.iter_mut().for_each(|it| it.extend(self.kernel[id].writes().map(|own| (own, index))));
        self.steps.push(Footstep { id, wave, stretch, ends: stretch, moment, lanes, access, address, matters });
    }
}

impl Guide for Tracker<'_> {
    fn is_cued(&mut self, cue: Cue) {
        self.cues.push(cue);
        (self.stretch, self.stretch_start) = (self.stretch + 1, self.steps.len());
    }
}

impl Observer for Tracker<'_> {
    fn arrives(&mut self, _: InstructionId, _: Option<InstructionId>, state: &State) -> bool {
        self.goes_on(state)
    }

    fn enters(&mut self, _: Entry, state: &mut State) -> bool {
        self.goes_on(state)
    }

    fn visits(&mut self, visit: Visit) {
        let (id, instruction, outcome) = (visit.id, &self.kernel[visit.id], visit.outcome);
        let landed = self.copies.awaited_by(instruction);
        self.land(landed);
        if outcome == Outcome::Fails || visit.lanes == 0 && instruction.access.is_some() || self.has_stopped {
            return self.copies.count(instruction, None);
        }
        let is_certain = self.is_certain && matches!(outcome, Outcome::Holds | Outcome::Splits(_));
        self.follow_uses(id);
        let waits = matches!(instruction.command(), Some(Command::Meet { waits: true, .. }));
        let is_followed = is_certain && matches!(self.manner, Manner::Together(_));
        // From there on it is not known what this wave has waited for.
        if instruction.is_handshake() && !is_followed || instruction.flow == Flow::Call(None) || waits && !is_certain {
            return self.stop();
        }
        if let (Manner::Alone { most_repeats }, true) = (self.manner, waits) {
            self.end_stretch(id, most_repeats);
        }
        let (is_copy, index) = (visit.target.is_some(), self.steps.len());
        let place = if is_certain && instruction.access.is_some() { self.place(visit) } else { None };
        self.copies.count(instruction, (is_copy && place.is_some()).then_some(index));
        place.into_iter().for_each(|place| self.record(id, place));
    }

    fn loses_case(&mut self, _: InstructionId) {
        self.stop();
    }

    /// Leaves a loop that data ends. One that touches shared memory may be waiting for another wave there.
    fn steers(&mut self, at: InstructionId, outcome: Outcome) -> Outcome {
        let (Self { kernel, flow, .. }, is_open) =
            (&*self, matches!(outcome, Outcome::Either | Outcome::EachLane { .. }));
        let branch = Branch { kernel, flow, at };
        if let Some(is_taken) = branch.foregone().filter(|_| is_open) {
            return settled(is_taken);
        }
        let exit = flow.real_loops_around(at).next().and_then(|own| Some((own, branch.stays_if_taken(own)?)));
        let Some((own, stays)) = exit.filter(|_| is_open) else { return outcome };
        let mut code = flow.forest[own].blocks.iter().flat_map(|&block| flow.graph[block].instructions(kernel));
        if code.any(|it| it.command.is_some() || it.access.is_some_and(|access| access.space == Space::Shared)) {
            self.steps.truncate(self.stretch_start);
            self.loaded = None;
            self.stop();
        }
        settled(!stays)
    }
}
