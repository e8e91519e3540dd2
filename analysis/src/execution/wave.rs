//! Takes one wave through a kernel's control flow. Where its lanes part, or a branch is not known, it follows both
//! ways and joins them where they meet. It stops at each barrier, and can go on from there.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use warpwave_ir::{Class, Command, Flow, InstructionId, Register};

use super::branch::Branch;
use super::interpreter::{Interpreter, Outcome, Visit};
use super::shared_memory::SharedMemory;
use super::state::State;
use crate::index::LoopId;
use crate::passes::{BlockId, ControlFlow, MOST_LEVELS};

const DEEPEST_CALLS: usize = 16;

/// Looks on, and can cut paths short by returning false.
pub(super) trait Observer {
    /// Before an instruction, unless the wave has come back to it round a loop. `call` is the outermost that is running.
    fn arrives(&mut self, _id: InstructionId, _call: Option<InstructionId>, _state: &State) -> bool {
        true
    }

    /// Before a block, however the wave came there.
    fn enters(&mut self, _entry: Entry, _state: &mut State) -> bool {
        true
    }

    fn visits(&mut self, _visit: Visit) {}

    /// After each visit: whether the wave is to stop for now.
    fn pauses(&self) -> bool {
        false
    }

    /// A jump goes through a table, and its case is not known.
    fn loses_case(&mut self, _at: InstructionId) {}

    /// Can settle a branch whose outcome is not known.
    fn steers(&mut self, _at: InstructionId, outcome: Outcome) -> Outcome {
        outcome
    }

    /// At the end of a block, other than inside a call. With no `to`, the path ends.
    fn leaves(&mut self, _from: InstructionId, _to: Option<InstructionId>, _state: &State) -> bool {
        true
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub block: BlockId,
    /// 1 in the kernel itself, and one more in each call.
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Loops {
    /// Each runs until its state covers all its trips, which takes a few.
    Fixpoint,
    /// Trip by trip, for as long as the trips are known and half of the steps are left.
    Unrolled,
    /// Trip by trip, and the observer settles each exit that is not known. A jump whose case is not known takes its first.
    Steered,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stop {
    /// At one for all the waves of its block.
    Barrier,
    /// At another, or because the observer asks.
    Pause,
    /// It has tested a barrier in memory.
    Test,
    End,
    OutOfSteps,
}

struct Path {
    state: State,
    /// It came by an edge that repeats code.
    is_repeating: bool,
}

/// The kernel, or a function that is running.
#[derive(Default)]
struct Frame {
    call: Option<InstructionId>,
    /// The first goes next, so that paths wait for each other where they meet.
    paths: BTreeMap<(u32, InstructionId), Path>,
    returned: Vec<State>,
}

pub(super) struct Wave<'f> {
    flow: &'f ControlFlow,
    loops: Loops,
    frames: Vec<Frame>,
    /// Covers all that has come to each repeated block.
    summaries: FxHashMap<BlockId, State>,
    /// The lanes that may have left each loop since the wave entered it.
    departed: FxHashMap<LoopId, u64>,
    /// The register that holds a jump's target, and which of its table's cases that is.
    case: Option<(Register, usize)>,
    most_steps: usize,
    steps: usize,
}

impl<'f> Wave<'f> {
    pub fn new(flow: &'f ControlFlow, start: InstructionId, state: State, loops: Loops, most_steps: usize) -> Self {
        let paths = BTreeMap::from([(flow.place(start), Path { state, is_repeating: false })]);
        let frames = vec![Frame { paths, ..Frame::default() }];
        Self {
            flow,
            loops,
            frames,
            summaries: FxHashMap::default(),
            departed: FxHashMap::default(),
            case: None,
            most_steps,
            steps: 0,
        }
    }

    /// On its own, and so past all barriers. Returns whether the steps were enough.
    pub fn finish(mut self, interpreter: &mut Interpreter, observer: &mut impl Observer) -> bool {
        std::iter::repeat_with(|| self.run(interpreter, None, observer))
            .find(|stop| matches!(stop, Stop::End | Stop::OutOfSteps))
            == Some(Stop::End)
    }

    pub fn run(
        &mut self,
        interpreter: &mut Interpreter,
        mut memory: Option<&mut SharedMemory>,
        observer: &mut impl Observer,
    ) -> Stop {
        'paths: while let Some((first, path)) = self.next_path(interpreter, observer) {
            let (block, call) = (self.flow.graph.block_of(first), self.frames.get(1).and_then(|frame| frame.call));
            if self.steps > self.most_steps {
                return Stop::OutOfSteps;
            }
            if !path.is_repeating && !observer.arrives(first, call, &path.state) {
                continue;
            }
            let entry = Entry { block, depth: self.frames.len() };
            let Some(mut state) = self.enter(block, first, path) else { continue };
            if first == self.flow.graph[block].first() && !observer.enters(entry, &mut state) {
                continue;
            }
            let last = self.flow.graph[block].last();
            for id in (first.0..=last.0).map(InstructionId) {
                if id != first && !observer.arrives(id, call, &state) {
                    continue 'paths;
                }
                let visit = interpreter.execute(&mut state, id, memory.as_deref_mut());
                let (outcome, stop) =
                    (visit.outcome, visit.command.as_ref().and_then(|_| self.heed(interpreter, &visit)));
                observer.visits(visit);
                self.steps += 1;
                let stop = stop.or(observer.pauses().then_some(Stop::Pause));
                if id == last {
                    self.branch(interpreter, observer, id, outcome, state.clone());
                } else if stop.is_some() {
                    self.queue(interpreter, id, InstructionId(id.0 + 1), state.clone());
                }
                if let Some(stop) = stop {
                    return stop;
                }
            }
        }
        Stop::End
    }

    /// Says where a command stops the wave.
    fn heed(&mut self, interpreter: &Interpreter, visit: &Visit) -> Option<Stop> {
        let (instruction, block) = (&interpreter.kernel[visit.id], interpreter.inputs.launch.block);
        match visit.command.as_deref()? {
            Command::Meet { threads, .. } if instruction.class == Class::Barrier => {
                let is_all = |threads: u32| threads == 0 || block.is_some_and(|block| threads >= block.threads());
                Some(if threads.as_constant().is_some_and(is_all) { Stop::Barrier } else { Stop::Pause })
            }
            Command::Test { .. } if self.loops == Loops::Steered => Some(Stop::Test),
            Command::LookUp { offset } => {
                self.case = instruction.writes().next().zip(offset.as_constant().map(|bytes| bytes as usize / 4));
                None
            }
            _ => None,
        }
    }

    /// Where a jump through a table goes, if its case is known and the listing has the table. A listing may leave out a
    /// table's repeats. With roles that shows, as some wave's case is then past its end; with data it would not.
    fn target_of(&self, interpreter: &Interpreter, at: InstructionId) -> Option<InstructionId> {
        let (kernel, (register, case)) = (interpreter.kernel, self.case?);
        kernel[at].reads().find(|&own| own == register && self.loops == Loops::Steered)?;
        Branch { kernel, flow: self.flow, at }.picks_roles().then_some(())?;
        kernel.cases.iter().filter(|(from, _)| *from == at).nth(case).map(|&(_, target)| target)
    }

    /// A function returns when all its paths have.
    fn next_path(
        &mut self,
        interpreter: &mut Interpreter,
        observer: &mut impl Observer,
    ) -> Option<(InstructionId, Path)> {
        loop {
            if let Some(((_, id), path)) = self.frames.last_mut()?.paths.pop_first() {
                return Some((id, path));
            }
            let Frame { call, returned, .. } = self.frames.pop()?;
            for state in returned {
                self.go(interpreter, observer, call?, Some(InstructionId(call?.0 + 1)), state);
            }
        }
    }

    /// The state to run a block with. `None` where it could bring nothing new.
    fn enter(&mut self, block: BlockId, first: InstructionId, Path { mut state, is_repeating }: Path) -> Option<State> {
        if self.loops == Loops::Steered || !self.flow.is_repeated(block) || first != self.flow.graph[block].first() {
            return Some(state);
        }
        if let Some(own) = self.flow.forest.headed_by(block).filter(|_| self.loops == Loops::Unrolled) {
            let departed = self.departed.entry(own).or_default();
            if !is_repeating {
                *departed = 0;
            }
            if *departed & state.active == 0 && self.steps < self.most_steps / 2 {
                self.summaries.remove(&block);
            }
        }
        match self.summaries.get_mut(&block) {
            Some(summary) => (state.widen(summary, first) || !is_repeating).then_some(state),
            None => Some(self.summaries.entry(block).or_insert(state).clone()),
        }
    }

    fn branch(
        &mut self,
        interpreter: &mut Interpreter,
        observer: &mut impl Observer,
        at: InstructionId,
        outcome: Outcome,
        state: State,
    ) {
        let (flow, next) = (interpreter.kernel[at].flow, Some(InstructionId(at.0 + 1)));
        let outcome = if flow == Flow::Next { outcome } else { observer.steers(at, outcome) };
        if flow == Flow::Next || flow == Flow::Call(None) || outcome == Outcome::Fails {
            return self.go(interpreter, observer, at, next, state);
        }
        let mut taken = state;
        if outcome != Outcome::Holds {
            let mut passed = taken.clone();
            match outcome {
                Outcome::Splits(lanes) => (taken.active, passed.active) = (lanes, passed.active & !lanes),
                _ => {
                    let is_per_lane = outcome == Outcome::EachLane { may_diverge: true };
                    [&mut taken, &mut passed].into_iter().for_each(|way| way.fork(is_per_lane, &mut interpreter.ids));
                }
            }
            self.go(interpreter, observer, at, next, passed);
        }
        if let (Flow::Jump(target), Some(guard)) = (flow, interpreter.kernel[at].guard)
            && self.flow.place(target) <= self.flow.place(at)
        {
            taken.assume(guard);
        }
        let (graph, depth) = (&self.flow.graph, self.frames.len());
        match flow {
            Flow::Jump(target) => self.go(interpreter, observer, at, Some(target), taken),
            Flow::Indirect => {
                if let Some(target) = self.target_of(interpreter, at) {
                    return self.go(interpreter, observer, at, Some(target), taken);
                }
                observer.loses_case(at);
                let most = if self.loops == Loops::Steered { 1 } else { usize::MAX };
                for &case in graph[graph.block_of(at)].successors.iter().take(most) {
                    let mut own = taken.clone();
                    own.fork(interpreter.can_diverge(), &mut interpreter.ids);
                    self.go(interpreter, observer, at, Some(graph[case].first()), own);
                }
            }
            Flow::Call(Some(callee)) if depth <= DEEPEST_CALLS && self.frames.iter().all(|it| it.call != Some(at)) => {
                let paths = BTreeMap::from([(self.flow.place(callee), Path { state: taken, is_repeating: false })]);
                self.frames.push(Frame { call: Some(at), paths, returned: Vec::new() });
            }
            Flow::Call(_) => {
                taken.registers.lose_all();
                self.go(interpreter, observer, at, next, taken);
            }
            Flow::Return if depth > 1 => {
                self.depart(at, None, taken.active);
                self.frames[depth - 1].returned.push(taken);
            }
            _ => self.go(interpreter, observer, at, None, taken),
        }
    }

    fn go(
        &mut self,
        interpreter: &mut Interpreter,
        observer: &mut impl Observer,
        from: InstructionId,
        to: Option<InstructionId>,
        state: State,
    ) {
        let to = to.filter(|to| to.index() < interpreter.kernel.code.len());
        self.depart(from, to, state.active);
        if (self.frames.len() > 1 || observer.leaves(from, to, &state))
            && let Some(to) = to
        {
            self.queue(interpreter, from, to, state);
        }
    }

    fn depart(&mut self, from: InstructionId, to: Option<InstructionId>, lanes: u64) {
        let (ControlFlow { graph, forest, .. }, is_unrolling) = (self.flow, self.loops == Loops::Unrolled);
        let around =
            self.flow.loops_around(graph.block_of(from)).take(if is_unrolling { MOST_LEVELS as usize } else { 0 });
        for left in around.take_while(|&own| to.is_none_or(|to| !forest[own].contains(graph, graph.block_of(to)))) {
            *self.departed.entry(left).or_default() |= lanes;
        }
    }

    fn queue(&mut self, interpreter: &mut Interpreter, from: InstructionId, to: InstructionId, state: State) {
        let (place, Some(frame)) = (self.flow.place(to), self.frames.last_mut()) else { return };
        let mut path = Path { state, is_repeating: place <= self.flow.place(from) };
        if let Some(earlier) = frame.paths.remove(&place) {
            path.state.join(earlier.state, interpreter.can_diverge(), &interpreter.inputs, &mut interpreter.ids);
            path.is_repeating &= earlier.is_repeating;
        }
        frame.paths.insert(place, path);
    }
}

/// Enough to sum up every loop of a real kernel several times over.
pub(super) fn ample_steps(interpreter: &Interpreter) -> usize {
    200_000 + 40 * interpreter.kernel.code.len()
}
