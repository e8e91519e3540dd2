//! Writes down the shared accesses that one wave is sure to make, and between which barriers.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};
use warpwave_ir::{Command, Flow, InstructionId, Kernel, Layout, Register, Space};

use crate::execution::branch::{Branch, settled};
use crate::execution::interpreter::{Interpreter, Outcome, Visit};
use crate::execution::launch::{Launch, Position};
use crate::execution::state::State;
use crate::execution::value::Value;
use crate::execution::wave::{Entry, Loops, Observer, Wave};
use crate::passes::ControlFlow;

const MOST_STEPS: usize = 40_000;
/// A wave sits out that many levels of a reduction.
const MOST_IDLE_REPEATS: u32 = 24;

#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// The wave stops when a stretch between barriers has come so often.
    pub most_repeats: u32,
    pub follows_uses: bool,
}

pub(super) struct Footsteps {
    pub wave: u32,
    pub steps: Vec<Footstep>,
    /// It has not come to its end.
    pub is_cut_short: bool,
}

pub(super) struct Footstep {
    pub id: InstructionId,
    /// How many of the block's barriers the wave has waited at.
    pub stretch: u32,
    pub lanes: u64,
    /// It is exact.
    pub address: Value,
    /// False for a load whose result is not seen to be read. Code often fetches ahead past its data's end.
    pub matters: bool,
}

pub(super) fn follow(kernel: &Kernel, flow: &ControlFlow, launch: &Launch, wave: u32, manner: Manner) -> Footsteps {
    let mut interpreter = Interpreter::new(kernel, launch, Some(Position { wave, ..Position::default() }));
    let mut tracker = Tracker {
        kernel,
        flow,
        steps: Vec::new(),
        stretch: 0,
        stretch_start: 0,
        repeats: FxHashMap::default(),
        most_repeats: manner.most_repeats,
        loaded: manner.follows_uses.then(FxHashMap::default),
        is_certain: true,
        has_stopped: false,
    };
    let running = Wave::new(flow, InstructionId(0), interpreter.entry_state(), Loops::Steered, MOST_STEPS);
    let is_cut_short = !running.finish(&mut interpreter, &mut tracker) || tracker.has_stopped;
    Footsteps { wave, steps: tracker.steps, is_cut_short }
}

struct Tracker<'k> {
    kernel: &'k Kernel,
    flow: &'k ControlFlow,
    steps: Vec<Footstep>,
    stretch: u32,
    stretch_start: usize,
    /// By a hash of a stretch's accesses.
    repeats: FxHashMap<u64, u32>,
    most_repeats: u32,
    /// The step that each register was loaded by, where uses are followed.
    loaded: Option<FxHashMap<Register, usize>>,
    /// Of the next instruction.
    is_certain: bool,
    has_stopped: bool,
}

impl Tracker<'_> {
    fn end_stretch(&mut self, barrier: InstructionId) {
        let mut hasher = FxHasher::default();
        barrier.hash(&mut hasher);
        for step in &self.steps[self.stretch_start..] {
            (step.id, step.lanes, step.address.offset).hash(&mut hasher);
        }
        let repeats = self.repeats.entry(hasher.finish()).or_default();
        *repeats += 1;
        self.has_stopped |=
            *repeats >= if self.steps.len() == self.stretch_start { MOST_IDLE_REPEATS } else { self.most_repeats };
        (self.stretch, self.stretch_start) = (self.stretch + 1, self.steps.len());
    }

    fn follow_uses(&mut self, id: InstructionId) {
        let Some(loaded) = &mut self.loaded else { return };
        for step in self.kernel[id].reads().filter_map(|register| loaded.get(&register)) {
            self.steps[*step].matters = true;
        }
        self.kernel[id].writes().for_each(|register| _ = loaded.remove(&register));
    }
}

impl Observer for Tracker<'_> {
    fn arrives(&mut self, _: InstructionId, _: Option<InstructionId>, state: &State) -> bool {
        self.is_certain = state.is_certain();
        !self.has_stopped
    }

    fn enters(&mut self, _: Entry, state: &mut State) -> bool {
        self.is_certain = state.is_certain();
        !self.has_stopped
    }

    fn visits(&mut self, Visit { id, lanes, address, outcome, .. }: Visit) {
        if outcome == Outcome::Fails || lanes == 0 && self.kernel[id].access.is_some() {
            return;
        }
        let instruction = &self.kernel[id];
        let is_certain = self.is_certain && matches!(outcome, Outcome::Holds | Outcome::Splits(_));
        self.follow_uses(id);
        // From there on it is not known what this wave has waited for.
        self.has_stopped |= instruction.is_handshake() || instruction.flow == Flow::Call(None);
        if let Some(&Command::Meet { waits: true, .. }) = instruction.command() {
            self.has_stopped |= !is_certain;
            self.end_stretch(id);
        }
        let access = instruction.access.filter(|it| it.space == Space::Shared && it.layout != Layout::Atomic);
        if let Some((access, [address, _])) =
            access.filter(|it| is_certain && it.bytes > 0 && !it.is_generic).zip(address)
            && let address = address.within(lanes)
            && address.is_exact()
        {
            let matters = access.is_store || self.loaded.is_none();
            self.loaded.iter_mut().for_each(|it| it.extend(instruction.writes().map(|own| (own, self.steps.len()))));
            self.steps.push(Footstep { id, stretch: self.stretch, lanes, address, matters });
        }
    }

    fn loses_case(&mut self, _: InstructionId) {
        self.has_stopped = true;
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
            (self.loaded, self.has_stopped) = (None, true);
        }
        settled(!stays)
    }
}
