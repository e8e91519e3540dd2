//! The instructions that may still be in flight at one point of a kernel.

use warpwave_ir::{
    Class, Counter, Effect, Guard, Instruction, InstructionId, Kernel, Operand, Register, Release, Role, Signal, Wait,
};
use warpwave_models::Model;

/// Counters past these are scheduling hints.
const COUNTERS: usize = 7;
/// More than any chip lets a wave have in flight.
const MOST_IN_FLIGHT: usize = 256;
const MOST_FACTS: usize = 4;
/// No wait leaves this many, so counting further tells nothing.
const MANY: u8 = 70;
/// The queue in which all memory instructions read their sources, on a chip with scoreboards.
const MEMORY_PORT: u8 = u8::MAX;

/// One instruction's hold on its result registers, or on its sources.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pending {
    pub id: InstructionId,
    pub release: Release,
    /// It ran only if this holds.
    guard: Option<Guard>,
    /// Instructions of one queue finish in order.
    queue: Option<u8>,
    /// For each counter: 0 if no wait on it tells anything, else 1 plus the later entries that finish after this one.
    places: [u8; COUNTERS],
}

impl Pending {
    /// The loosest wait on this counter after which it is done.
    pub fn needs(&self, counter: Counter) -> Option<u8> {
        self.places.get(usize::from(counter.0))?.checked_sub(1)
    }

    pub fn loosest_wait(&self) -> Option<Wait> {
        (0..COUNTERS as u8).map(Counter).find_map(|counter| Some(Wait { counter, at_most: self.needs(counter)? }))
    }

    pub fn is_in_order(&self) -> bool {
        self.queue.is_some()
    }

    fn held<'k>(&self, kernel: &'k Kernel) -> impl Iterator<Item = Operand> + use<'k> {
        let holds_sources = self.release == Release::SourcesRead;
        let is_held = move |it: &Operand| {
            if holds_sources { it.is_read() && it.first().file.is_per_lane() } else { !it.is_read() }
        };
        kernel[self.id].operands().copied().filter(is_held)
    }

    pub fn holds_registers(&self, kernel: &Kernel) -> bool {
        self.held(kernel).next().is_some()
    }
}

/// How the instructions of a class finish, on a chip with scoreboards.
#[derive(Clone, Copy)]
enum Finish {
    /// Stall counts time them, unless one sets a scoreboard all the same.
    OnTime,
    InQueue(u8),
    Unordered,
}

/// How a kernel's instructions finish on one chip.
pub(super) struct Rules<'a> {
    pub kernel: &'a Kernel,
    finish: [Finish; Class::COUNT],
}

impl<'a> Rules<'a> {
    pub fn new(kernel: &'a Kernel, model: &Model) -> Self {
        let mut finish = [Finish::OnTime; Class::COUNT];
        // A unit that reads its sources late is outside the fixed pipeline, and is a queue of its own.
        for (&class, cost) in model.classes.iter().filter(|(_, cost)| cost.release > 0) {
            let pipe = model.pipes.keys().position(|name| cost.uses.contains_key(name));
            finish[class as usize] = pipe.map_or(Finish::Unordered, |pipe| Finish::InQueue(64 + pipe as u8 % 64));
        }
        for (classes, queue) in model.hazards.in_order.iter().zip(0..64) {
            classes.iter().for_each(|&class| finish[class as usize] = Finish::InQueue(queue));
        }
        model.hazards.unordered.iter().for_each(|&class| finish[class as usize] = Finish::Unordered);
        Self { kernel, finish }
    }

    /// `None` for an instruction that needs no wait; `Some(None)` for one that finishes in any order.
    fn queue_of(&self, instruction: &Instruction, release: Release) -> Option<Option<u8>> {
        let first = self.signals(instruction).next();
        if instruction.control.is_none() {
            return first.map(|signal| signal.in_order.then_some(signal.counter.0));
        }
        // A commit finishes after the copies before it.
        let class = if instruction.effect == Effect::Commit { Class::AsyncCopy } else { instruction.class };
        match self.finish[class as usize] {
            _ if release == Release::SourcesRead && class.is_memory() => Some(Some(MEMORY_PORT)),
            Finish::InQueue(queue) => Some(Some(queue)),
            Finish::Unordered => Some(None),
            Finish::OnTime => first.map(|_| Some(128 + class as u8)),
        }
    }

    /// Most of a kernel: it waits for nothing, starts nothing and changes no condition.
    pub fn is_plain(&self, instruction: &Instruction) -> bool {
        instruction.class != Class::Barrier
            && instruction.effect == Effect::None
            && instruction.waits.is_empty()
            && instruction.signals.is_empty()
            && matches!(self.finish[instruction.class as usize], Finish::OnTime)
            && instruction.results.iter().all(|it| it.first().file.is_per_lane())
    }

    fn signals<'i>(&self, instruction: &'i Instruction) -> impl Iterator<Item = &'i Signal> + use<'i> {
        instruction.signals.iter().filter(|signal| usize::from(signal.counter.0) < COUNTERS)
    }

    pub fn waits(&self, instruction: &Instruction) -> impl Iterator<Item = Wait> {
        instruction.waits.iter().copied().filter(|wait| usize::from(wait.counter.0) < COUNTERS)
    }

    /// The register through which an instruction collides with one in flight, and whether it reads it.
    pub fn collision(&self, pending: &Pending, instruction: &Instruction) -> Option<(Register, bool)> {
        if pending.guard.zip(instruction.guard).is_some_and(|(a, b)| a.excludes(b)) {
            return None;
        }
        let follows_in_queue = || {
            let is_same_unit = instruction.control.is_some() && instruction.class == self.kernel[pending.id].class;
            pending.queue.is_some()
                && (is_same_unit || self.queue_of(instruction, pending.release) == Some(pending.queue))
        };
        let collides = |operand: Operand| match operand.role {
            Role::Source => pending.release == Release::Finished,
            Role::Addend => {
                pending.release == Release::Finished && !(instruction.class == Class::MatrixAsync && follows_in_queue())
            }
            Role::Kept => pending.release == Release::Finished && !follows_in_queue(),
            Role::Result => !follows_in_queue(),
        };
        instruction.operands().find_map(|&operand| {
            let register = pending.held(self.kernel).find_map(|held| held.overlap(operand))?;
            collides(operand).then_some((register, operand.is_read()))
        })
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Flight {
    pub pending: Vec<Pending>,
    /// The most that each counter can stand at.
    levels: [u8; COUNTERS],
    /// What the branches on the way here have shown to hold, the latest last.
    facts: Vec<Guard>,
}

impl Flight {
    /// After code that is not seen: nothing is known to be in flight, and nothing to be finished.
    pub fn unseen() -> Self {
        Self { levels: [MANY; COUNTERS], ..Self::default() }
    }

    pub fn is_idle(&self, wait: Wait) -> bool {
        self.levels[usize::from(wait.counter.0)] <= wait.at_most
    }

    pub fn wait(&mut self, wait: Wait) {
        let level = &mut self.levels[usize::from(wait.counter.0)];
        *level = wait.at_most.min(*level);
        self.pending.retain(|pending| pending.needs(wait.counter).is_none_or(|loosest| loosest < wait.at_most));
    }

    /// Returns whether the instruction is now in flight.
    pub fn issue(&mut self, rules: &Rules, id: InstructionId) -> bool {
        let (kernel, instruction) = (rules.kernel, &rules.kernel[id]);
        for written in instruction.results.iter().filter(|it| !it.first().file.is_per_lane()) {
            let is_stale = |guard: &Guard| written.overlap(Operand::single(guard.register, Role::Source)).is_some();
            self.facts.retain(|fact| !is_stale(fact));
            self.pending.iter_mut().for_each(|pending| _ = pending.guard.take_if(|guard| is_stale(guard)));
        }
        // A barrier passes the memory port too, after the instructions before it.
        if instruction.class == Class::Barrier {
            self.pending.retain(|pending| pending.queue != Some(MEMORY_PORT));
        }
        let Some(queue) = rules.queue_of(instruction, Release::Finished) else { return false };
        let keeps_guard = |guard: &Guard| instruction.writes().all(|register| register != guard.register);
        let guard = instruction.guard.or(self.facts.last().copied()).filter(keeps_guard);
        let fresh = self.pending.len();
        self.pending.push(Pending { id, release: Release::Finished, guard, queue, places: [0; COUNTERS] });
        if instruction.control.is_some() && instruction.class != Class::MatrixAsync {
            self.pending.push(Pending {
                release: Release::SourcesRead,
                queue: rules.queue_of(instruction, Release::SourcesRead).flatten(),
                ..self.pending[fresh]
            });
        }
        for signal in rules.signals(instruction) {
            self.count(signal, fresh, kernel.vocabulary.counters[usize::from(signal.counter.0)].capacity);
        }
        // A full counter holds the next instruction back until the oldest is done.
        for Signal { counter, .. } in rules.signals(instruction) {
            let capacity = kernel.vocabulary.counters[usize::from(counter.0)].capacity;
            if let Some(most) = capacity.filter(|&most| self.levels[usize::from(counter.0)] >= most) {
                self.pending.retain(|pending| pending.needs(*counter).is_none_or(|later| later < most));
            }
        }
        self.pending.drain(..self.pending.len().saturating_sub(MOST_IN_FLIGHT));
        true
    }

    /// The entries from `fresh` on are the signalling instruction's own.
    fn count(&mut self, signal: &Signal, fresh: usize, capacity: Option<u8>) {
        let counter = usize::from(signal.counter.0);
        self.levels[counter] = (self.levels[counter] + signal.amount).min(MANY);
        // A scoreboard also stands for what is ahead of its instruction in a queue. A wait counter counts each itself.
        let queues = [fresh, self.pending.len() - 1].map(|own| self.pending[own].queue.filter(|_| capacity.is_none()));
        for (index, pending) in self.pending.iter_mut().enumerate() {
            let place = &mut pending.places[counter];
            let is_ahead = index >= fresh || pending.queue.is_some() && queues.contains(&pending.queue);
            if *place > 0 && index < fresh && pending.queue.is_some() && signal.in_order {
                *place = (*place + 1).min(MANY);
            } else if *place == 0
                && is_ahead
                && (signal.release == Release::Finished || pending.release == signal.release)
            {
                *place = 1;
            }
        }
    }

    /// Takes in what the direction of a branch shows.
    pub fn learn(&mut self, fact: Guard) {
        self.pending.retain(|pending| pending.guard.is_none_or(|guard| !guard.excludes(fact)));
        self.facts.drain(..self.facts.len().saturating_sub(MOST_FACTS));
        self.facts.push(fact);
    }

    /// Adds what is in flight on another way to the same place. Returns whether that changed anything.
    pub fn merge(&mut self, other: &Self) -> bool {
        let before = self.clone();
        self.facts.retain(|fact| other.facts.contains(fact));
        self.levels = std::array::from_fn(|counter| self.levels[counter].max(other.levels[counter]));
        for theirs in &other.pending {
            let has_room = self.pending.len() < MOST_IN_FLIGHT;
            match self.pending.iter_mut().find(|own| (own.id, own.release) == (theirs.id, theirs.release)) {
                Some(own) => {
                    own.guard = own.guard.filter(|_| own.guard == theirs.guard);
                    own.places = std::array::from_fn(|counter| own.places[counter].min(theirs.places[counter]));
                }
                None if has_room => self.pending.push(*theirs),
                None => {}
            }
        }
        *self != before
    }

    /// Marks every register that something in flight holds, by [`Register::dense`].
    pub fn mark_held(&self, kernel: &Kernel, from: usize, held: &mut [bool]) {
        for pending in self.pending.iter().skip(from) {
            pending.held(kernel).for_each(|operand| operand.dense().for_each(|register| held[register] = true));
        }
    }
}
