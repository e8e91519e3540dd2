//! Looks on while one wave of a launch runs: writes its trace, keeps track of its loops, and settles what data decides.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{Access, Class, Command, Flow, InstructionId, Kernel, Space};
use warpwave_models::Model;

use super::bulk::Bulk;
use super::loop_run::{LoopPlan, LoopRun, Regularity, Trouble};
use super::shapes::{Placing, Shapes};
use super::slices::Slices;
use super::trace::{Fault, Guess, TraceStep, WaveTrace};
use crate::execution::branch::{Branch, settled};
use crate::execution::interpreter::{Outcome, Visit};
use crate::execution::launch::Launch;
use crate::execution::rehearsal::{CopySize, Guide};
use crate::execution::segments::{UNKNOWN_BUFFER, is_in_a_buffer};
use crate::execution::shared_memory::is_placed;
use crate::execution::state::State;
use crate::execution::value::Value;
use crate::execution::wave::{Entry, Observer};
use crate::index::{LoopId, ShapeId};
use crate::passes::ControlFlow;

/// Those that the waves of one block may run between them, skipped ones aside.
pub(crate) const MOST_STEPS: usize = 4_000_000;
/// Each wave has so much of the unknown buffer to itself.
const UNKNOWN_BYTES: u64 = 1 << 32;

/// What all the waves of a launch share.
pub(super) struct Common<'a> {
    pub kernel: &'a Kernel,
    pub flow: &'a ControlFlow,
    pub model: &'a Model,
    pub launch: &'a Launch,
    /// As a rehearsal has shown them.
    pub copies: BTreeMap<InstructionId, CopySize>,
    /// The block stops once these have all reached memory in this wave.
    pub awaited: RefCell<Option<(u32, BTreeSet<InstructionId>)>>,
    pub given_trips: BTreeMap<LoopId, u32>,
    /// For each loop.
    pub plans: Vec<(Cell<LoopPlan>, OnceCell<Slices>)>,
    pub shapes: RefCell<Shapes<'a>>,
    /// The furthest that a store's first lane goes in shared memory. Loads may run past the end and drop the result.
    pub shared_reach: Cell<Option<(u32, InstructionId)>>,
    /// Those of the block that is running.
    pub steps: Cell<usize>,
    pub fault: Cell<Option<Fault>>,
}

impl Common<'_> {
    fn slices(&self, own: LoopId) -> &Slices {
        self.plans[own].1.get_or_init(|| Slices::new(self.kernel, self.flow, own))
    }
}

pub(super) struct Recorder<'c, 'a> {
    common: &'c Common<'a>,
    pub trace: WaveTrace,
    pub guesses: BTreeMap<InstructionId, Guess>,
    wave: u32,
    /// The innermost last.
    runs: Vec<LoopRun>,
    /// Takes the repeats of loops inside a trip that is not recorded.
    discarded: WaveTrace,
    depth: usize,
    next_unknown: u64,
    first_map: Option<u32>,
}

impl<'c, 'a> Recorder<'c, 'a> {
    pub fn new(common: &'c Common<'a>, wave: u32) -> Self {
        Self {
            common,
            trace: WaveTrace::default(),
            guesses: BTreeMap::new(),
            wave,
            runs: Vec::new(),
            discarded: WaveTrace::default(),
            depth: 1,
            next_unknown: UNKNOWN_BUFFER + u64::from(wave) * UNKNOWN_BYTES,
            first_map: None,
        }
    }

    /// Ends the runs of all loops but so many.
    pub fn leave_loops(&mut self, left: usize) {
        while let Some(run) = (self.runs.len() > left).then(|| self.runs.pop()).flatten() {
            let (own, result) = (run.of, run.finish(self.open_trace()));
            self.report(own, result);
        }
    }

    fn open_trace(&mut self) -> &mut WaveTrace {
        if self.runs.iter().all(LoopRun::is_recorded) { &mut self.trace } else { &mut self.discarded }
    }

    fn fail(&self, fault: Fault) {
        self.common.fault.set(self.common.fault.get().or(Some(fault)));
    }

    fn header_of(&self, own: LoopId) -> InstructionId {
        self.common.flow.graph[self.common.flow.forest[own].header].first()
    }

    fn report(&self, own: LoopId, result: Result<(), Trouble>) {
        let Common { flow, plans, .. } = self.common;
        let is_inside = |id: &InstructionId| flow.loops_around(flow.graph.block_of(*id)).any(|around| around == own);
        let rests_on_guess = || self.guesses.iter().any(|(id, guess)| is_inside(id) && guess.is_of_a_branch());
        match result {
            Ok(()) => {}
            Err(Trouble::Mispredicted(regularity)) => self.fail(Fault::Mispredicted(own, regularity)),
            Err(Trouble::Endless) if plans[own].0.get().regularity != Regularity::Open && rests_on_guess() => {
                self.fail(Fault::Mispredicted(own, Regularity::Open));
            }
            Err(Trouble::Endless) => self.fail(Fault::Endless(self.header_of(own))),
        }
    }

    fn start_trip(&mut self, own: LoopId, state: &mut State) {
        let (common, depth) = (self.common, self.depth);
        let run = match self.runs.pop_if(|run| (run.of, run.depth) == (own, depth)) {
            Some(mut run) => {
                let result = run.next_trip(state, common.slices(own), self.open_trace());
                self.report(own, result);
                run
            }
            None => LoopRun::new(own, depth, common.plans[own].0.get(), state, self.open_trace()),
        };
        self.runs.push(run);
    }

    fn place_copy(&mut self, visit: &Visit) -> Option<(ShapeId, u64)> {
        let Common { launch, copies, model, shapes, .. } = self.common;
        let Command::Copy { place, extent, .. } = visit.command.as_deref()? else { return None };
        let expected = copies
            .get(&visit.id)
            .filter(|it| !it.is_assumed || launch.tensor_map(place).is_none())
            .map(|size| size.fetched as u32);
        let Bulk { address, rows, guess } = Bulk::new(launch, place, extent, expected, &mut self.first_map);
        self.guesses.extend(guess.map(|guess| (visit.id, guess)));
        let address = address.unwrap_or_else(|| {
            self.next_unknown += u64::from(rows.bytes.next_multiple_of(model.memory.sector()));
            self.next_unknown
        });
        Some((shapes.borrow_mut().id_of_rows(rows, (address % u64::from(model.memory.sector())) as u32), address))
    }

    /// The shape, and the first lane's address if that is in global memory.
    fn place(&mut self, visit: &Visit, access: Access) -> Option<(ShapeId, u64)> {
        if self.common.kernel[visit.id].is_bulk_copy() {
            return self.place_copy(visit);
        }
        let lanes = if access.space == Space::Constant { 1 } else { visit.lanes & visit.in_range };
        let first = (lanes != 0).then_some(lanes.trailing_zeros() as usize)?;
        if access.space == Space::Local {
            let placing = Placing {
                patterns: [None, None],
                lanes,
                misalignment: 0,
                access: (access.space, access.is_store, access.bytes, access.layout),
                is_guessed: false,
            };
            return Some((self.common.shapes.borrow_mut().id_of(placing, access, |_| 0), 0));
        }
        let known = visit.address.as_ref().filter(|halves| !halves.iter().any(Value::is_unknown));
        let is_exact = known.is_some_and(|halves| halves.iter().all(Value::is_exact));
        let address = known.and_then(|_| visit.address_in(first, access));
        let (guess, unit) = match (access.space, known) {
            (Space::Shared, Some([low, _])) if low.symbol().is_some() => {
                let end = low.known(first).wrapping_add_signed(access.offset).saturating_add(access.bytes.into());
                // Code switches an access off by sending it out of range.
                let counts = access.is_store && is_placed(low) && end <= self.common.model.residency.shared_bytes;
                self.common.shared_reach.update(|reach| reach.max(counts.then_some((end, visit.id))));
                (None, 4)
            }
            (Space::Shared, _) => {
                self.guesses.extend(visit.address.is_some().then_some((visit.id, Guess::Banks)));
                return None;
            }
            (Space::Constant, _) if !address.is_some_and(is_in_a_buffer) => return None,
            (_, Some([_, high])) if high.segment().is_some() => return None,
            _ if is_exact && !address.is_some_and(is_in_a_buffer) && !self.common.launch.is_made_up => {
                self.fail(Fault::OutsideBuffers(visit.id));
                return None;
            }
            _ if is_exact => (None, self.common.model.memory.sector()),
            (_, Some([low, _])) if low.symbol().is_some() => (Some(Guess::Base), self.common.model.memory.sector()),
            _ => (Some(Guess::Address), self.common.model.memory.sector()),
        };
        self.guesses.extend(guess.map(|guess| (visit.id, guess)));
        let known = known.filter(|_| guess != Some(Guess::Address));
        let address = address.filter(|_| known.is_some()).unwrap_or_else(|| {
            let bytes = u64::from(access.bytes) * u64::from(self.common.kernel.wave_size);
            self.next_unknown += bytes.next_multiple_of(unit.into());
            self.next_unknown
        });
        let placing = Placing {
            patterns: known.map_or([None, None], |halves| halves.each_ref().map(|half| half.pattern.clone())),
            lanes,
            misalignment: (address % u64::from(unit)) as u32,
            access: (access.space, access.is_store, access.bytes, access.layout),
            is_guessed: guess == Some(Guess::Address),
        };
        let distance = |lane: usize| match known.and_then(|_| visit.address_in(lane, access)) {
            Some(own) => (own.wrapping_sub(address) as i64).clamp(-1 << 48, 1 << 48),
            None => (lane - first) as i64 * i64::from(access.bytes),
        };
        let shape = self.common.shapes.borrow_mut().id_of(placing, access, distance);
        Some((shape, if access.space == Space::Shared { 0 } else { address }))
    }
}

impl Guide for Recorder<'_, '_> {}

impl Observer for Recorder<'_, '_> {
    fn enters(&mut self, Entry { block, depth, .. }: Entry, state: &mut State) -> bool {
        let Common { flow, steps, fault, .. } = self.common;
        let is_running = |run: &LoopRun| {
            run.depth < depth || run.depth == depth && flow.loops_around(block).any(|around| around == run.of)
        };
        self.depth = depth;
        self.leave_loops(self.runs.iter().take_while(|run| is_running(run)).count());
        if let Some(own) = flow.forest.headed_by(block).filter(|&own| !flow.forest[own].is_retry) {
            self.start_trip(own, state);
        }
        if steps.get() > MOST_STEPS {
            let longest = self.runs.iter().max_by_key(|run| run.trips);
            self.fail(Fault::TooLong(longest.map_or(flow.graph[block].first(), |run| self.header_of(run.of))));
        }
        fault.get().is_none() && self.common.awaited.borrow().as_ref().is_none_or(|(_, awaited)| !awaited.is_empty())
    }

    fn visits(&mut self, visit: Visit) {
        let (id, instruction) = (visit.id, &self.common.kernel[visit.id]);
        self.common.steps.set(self.common.steps.get() + 1);
        for compared in &visit.comparisons {
            self.runs.iter_mut().for_each(|run| run.trip().note(id, compared));
        }
        if instruction.class == Class::Unknown && visit.outcome != Outcome::Fails {
            self.fail(Fault::UnknownInstruction(id));
        }
        let is_costly = instruction.access.is_some() || instruction.is_handshake();
        if is_costly && matches!(visit.outcome, Outcome::Either | Outcome::EachLane { .. }) {
            self.guesses.insert(id, Guess::GuardHolds);
        }
        if self.runs.iter().all(LoopRun::is_recorded) {
            let access =
                instruction.access.filter(|_| instruction.class.is_memory() && visit.outcome != Outcome::Fails);
            let (shape, address) = access.and_then(|access| self.place(&visit, access)).unwrap_or_default();
            if let Some((wave, awaited)) = &mut *self.common.awaited.borrow_mut()
                && address != 0
                && *wave == self.wave
            {
                awaited.remove(&id);
            }
            self.trace.steps.push(TraceStep { id, lanes: visit.lanes.count_ones() as u8, shape, address });
        }
    }

    fn loses_case(&mut self, at: InstructionId) {
        self.guesses.insert(at, Guess::FirstCase);
    }

    fn steers(&mut self, at: InstructionId, outcome: Outcome) -> Outcome {
        let Common { kernel, flow, given_trips, .. } = self.common;
        let (branch, is_open) =
            (Branch { kernel, flow, at }, matches!(outcome, Outcome::Either | Outcome::EachLane { .. }));
        if let Some(is_taken) = branch.foregone().filter(|_| is_open) {
            return settled(is_taken);
        }
        let run = self.runs.last_mut().filter(|run| run.depth == self.depth);
        let (outcome, guess) = match run.and_then(|run| Some((branch.stays_if_taken(run.of)?, run))) {
            Some((stays_if_taken, run)) if is_open || run.plan.regularity == Regularity::Open => {
                let is_counted = run.plan.regularity != Regularity::Open
                    && (run.has_known_exit || run.is_counting(self.common.slices(run.of)));
                let (outcome, guess) =
                    branch.at_exit(run, stays_if_taken, is_counted, given_trips.get(&run.of).copied());
                (outcome, Some(guess))
            }
            Some((_, run)) => {
                run.has_known_exit = true;
                (outcome, None)
            }
            None if is_open => branch.elsewhere(outcome),
            None => (outcome, None),
        };
        match kernel[at].flow {
            Flow::Call(None) if outcome != Outcome::Fails && !self.common.launch.is_made_up => {
                self.fail(Fault::UnseenCallee(at))
            }
            // The last trip of a counted loop says nothing new.
            _ if self.guesses.get(&at) == Some(&Guess::NoEarlyExit) => {}
            _ => self.guesses.extend(guess.map(|guess| (at, guess))),
        }
        outcome
    }
}
