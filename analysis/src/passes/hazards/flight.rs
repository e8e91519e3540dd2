//! Keeps the instructions that may still be in flight at one point of a kernel.

use warpwave_ir::{Class, Counter, Instruction, InstructionId, Kernel, Operand, Register, Release, Role, Signal, Wait};

use super::conditions::{Change, Condition};
use super::rules::{COUNTERS, MEMORY_PORT, Rules, signals};

/// More than any chip lets a wave have in flight.
const MOST_IN_FLIGHT: usize = 256;
/// Ways for one instruction to be in flight that are kept apart, where conditions can tell between them.
const MOST_WAYS: usize = 4;
/// No wait leaves this many, so counting further tells nothing.
const MANY: u8 = 70;

/// One instruction's hold on its result registers, or on its sources.
#[derive(Clone, PartialEq)]
pub(super) struct Pending {
    pub id: InstructionId,
    pub release: Release,
    /// With wait counters, each signal has a hold of its own.
    pub signal: Option<Signal>,
    /// Instructions of one queue finish in order.
    pub queue: Option<u8>,
    pub has_passed_barrier: bool,
    /// It is in flight only where this holds.
    pub condition: Condition,
    /// For each counter: 0 if no wait on it tells anything, else 1 plus the later entries that finish after this one.
    places: [u8; COUNTERS],
}

impl Pending {
    /// The loosest wait on this counter after which it is done.
    pub fn needs(&self, counter: Counter) -> Option<u8> {
        self.places.get(counter.index())?.checked_sub(1)
    }

    pub fn loosest_wait(&self) -> Option<Wait> {
        (0..COUNTERS as u8).map(Counter).find_map(|counter| Some(Wait { counter, at_most: self.needs(counter)? }))
    }

    pub fn is_covered_by(&self, wait: Wait) -> bool {
        self.needs(wait.counter).is_some_and(|loosest| loosest >= wait.at_most)
    }

    /// Whether the listing shows that it holds its registers and is counted as it seems.
    pub fn is_certain(&self) -> bool {
        self.signal.is_none_or(|signal| signal.is_certain)
    }

    pub fn held<'k>(&self, kernel: &'k Kernel) -> impl Iterator<Item = Operand> + use<'k> {
        let (instruction, holds_sources) = (&kernel[self.id], self.release == Release::SourcesRead);
        let operands = if holds_sources { &instruction.sources } else { &instruction.results };
        operands.iter().copied().filter(move |operand| !holds_sources || operand.first().file.is_per_lane())
    }

    /// The register through which an instruction collides with this one, and whether it reads it.
    pub fn collision(&self, rules: &Rules, instruction: &Instruction) -> Option<(Register, bool)> {
        let earlier = &rules.kernel[self.id];
        let follows_in_queue = || match self.signal {
            Some(signal) => {
                let follows = |own: &Signal| (own.counter, own.write_order) == (signal.counter, signal.write_order);
                // One that may come back by a second way can overtake.
                let overtakes =
                    |own: &Signal| own.is_certain && own.write_order.is_none() && own.release == Release::Finished;
                signal.write_order.is_some()
                    && signals(instruction).any(follows)
                    && !signals(instruction).any(overtakes)
            }
            None => {
                self.queue.is_some()
                    && (instruction.class == earlier.class
                        || rules.queue_of(instruction, self.release) == Some(self.queue))
            }
        };
        let collides = |operand: Operand| match operand.role {
            Role::Source => self.release == Release::Finished,
            Role::Addend => {
                self.release == Release::Finished && !(instruction.class == Class::MatrixAsync && follows_in_queue())
            }
            Role::Kept => self.release == Release::Finished && !follows_in_queue(),
            Role::Result => !follows_in_queue(),
        };
        instruction.operands().find_map(|&operand| {
            let register = self.held(rules.kernel).find_map(|held| held.overlap(operand))?;
            collides(operand).then_some((register, operand.is_read()))
        })
    }

    fn is_same_hold(&self, other: &Self) -> bool {
        (self.id, self.release, self.signal) == (other.id, other.release, other.signal)
    }

    /// Returns whether that changed anything.
    fn absorb(&mut self, other: &Self) -> bool {
        let before = self.clone();
        self.condition = self.condition.or(&other.condition);
        self.has_passed_barrier &= other.has_passed_barrier;
        self.places = std::array::from_fn(|counter| self.places[counter].min(other.places[counter]));
        *self != before
    }
}

#[derive(Clone, Default)]
pub(super) struct Flight {
    pub pending: Vec<Pending>,
    /// What holds on the ways here.
    pub condition: Condition,
    /// The most that each counter can stand at.
    pub levels: [u8; COUNTERS],
    /// For each counter, whether it may count something that is not among `pending`.
    has_unseen: [bool; COUNTERS],
}

impl Flight {
    /// After code that is not seen: nothing is known to be in flight, and nothing to be finished.
    pub fn unseen() -> Self {
        Self { levels: [MANY; COUNTERS], has_unseen: [true; COUNTERS], ..Self::default() }
    }

    pub fn is_idle(&self, wait: Wait) -> bool {
        self.levels[wait.counter.index()] <= wait.at_most
    }

    /// Whether all that a counter counts is known, and drains in the order of its issue.
    pub fn is_orderly(&self, kernel: &Kernel, counter: Counter) -> bool {
        let mut counted = self.pending.iter().filter(|pending| pending.needs(counter).is_some()).peekable();
        let queue = counted.peek().and_then(|first| first.queue);
        // An access that counts on two counters can return by either way, and so overtake.
        let is_plain = |it: &Pending| it.signal.is_none() || it.is_certain() && signals(&kernel[it.id]).count() == 1;
        !self.has_unseen[counter.index()] && counted.all(|it| it.queue.is_some() && it.queue == queue && is_plain(it))
    }

    pub fn wait(&mut self, wait: Wait) {
        let counter = wait.counter.index();
        self.levels[counter] = self.levels[counter].min(wait.at_most);
        self.has_unseen[counter] &= wait.at_most > 0;
        self.pending.retain(|pending| !pending.is_covered_by(wait));
    }

    /// `runs` is where the instruction's guard holds, or `None` if its own holds are of no interest.
    pub fn issue(&mut self, rules: &Rules, id: InstructionId, runs: Option<Condition>) {
        let (kernel, instruction) = (rules.kernel, &rules.kernel[id]);
        let hold = |release, signal, queue| {
            let condition = runs.as_ref().map(|runs| self.condition.and(runs)).filter(Condition::is_possible)?;
            Some(Pending { id, release, signal, queue, has_passed_barrier: false, condition, places: [0; COUNTERS] })
        };
        let mut own: Vec<Pending> = Vec::new();
        let mut queues = [None; 2];
        if !kernel.vocabulary.has_control_codes {
            let of_signal = |&it: &Signal| hold(Release::Finished, Some(it), it.in_order.then_some(it.counter.0));
            own.extend(signals(instruction).filter_map(of_signal));
        } else if let Some(queue) = rules.queue_of(instruction, Release::Finished) {
            own.extend(hold(Release::Finished, None, queue));
            queues[0] = queue;
            if instruction.class != Class::MatrixAsync {
                queues[1] = rules.queue_of(instruction, Release::SourcesRead).flatten();
                own.extend(hold(Release::SourcesRead, None, queues[1]));
            }
        }
        // A barrier passes the memory port too, after the instructions before it.
        if instruction.class == Class::Barrier && kernel.vocabulary.barrier_follows_accesses {
            self.pending.retain(|pending| pending.queue != Some(MEMORY_PORT));
            let is_shared = |id| matches!(kernel[id].class, Class::SharedLoad | Class::SharedMatrixLoad);
            self.pending.iter_mut().for_each(|pending| pending.has_passed_barrier = is_shared(pending.id));
        }
        for signal in signals(instruction) {
            self.count(rules, signal, queues, &mut own);
            // A full counter holds the next instruction back until the oldest is done.
            if let Some(at_most) = kernel.vocabulary.counters[signal.counter.index()].capacity {
                self.pending.retain(|pending| !pending.is_covered_by(Wait { counter: signal.counter, at_most }));
            }
        }
        for pending in own.iter().filter(|it| it.held(kernel).next().is_some() || it.places != [0; COUNTERS]) {
            if self.pending.len() == MOST_IN_FLIGHT {
                let oldest = self.pending.remove(0);
                self.has_unseen = std::array::from_fn(|counter| self.has_unseen[counter] || oldest.places[counter] > 0);
            }
            self.add(pending);
        }
    }

    /// A scoreboard also stands for what is ahead of its instruction in one of its `queues`.
    fn count(&mut self, rules: &Rules, signal: &Signal, queues: [Option<u8>; 2], own: &mut [Pending]) {
        let counter = signal.counter.index();
        self.levels[counter] = (self.levels[counter] + signal.amount).min(MANY);
        let covers = |pending: &Pending| signal.release == Release::Finished || pending.release == signal.release;
        for pending in self.pending.iter_mut().filter(|pending| pending.queue.is_some()) {
            let has_own = || signals(&rules.kernel[pending.id]).any(|it| it.release == Release::Finished);
            let is_kept_apart = rules.keeps_to_own_scoreboards
                && pending.release == Release::Finished
                && pending.places[counter] == 0
                && has_own();
            let is_ahead = queues.contains(&pending.queue) && covers(pending) && !is_kept_apart;
            pending.places[counter] = match pending.places[counter] {
                0 => u8::from(is_ahead),
                place => (place + u8::from(signal.in_order && (is_ahead || pending.signal.is_some()))).min(MANY),
            };
        }
        let is_counted = |pending: &&mut Pending| pending.signal.map_or(covers(pending), |own| own == *signal);
        own.iter_mut().filter(is_counted).for_each(|pending| pending.places[counter] = 1);
    }

    /// Returns whether that changed anything.
    fn add(&mut self, new: &Pending) -> bool {
        let ways: Vec<_> = (0..self.pending.len()).filter(|&at| self.pending[at].is_same_hold(new)).collect();
        let is_alike =
            |&&at: &&usize| self.pending[at].places == new.places || self.pending[at].condition == new.condition;
        match ways.iter().find(is_alike).or(ways.get(MOST_WAYS - 1)) {
            Some(&at) => self.pending[at].absorb(new),
            None if self.pending.len() < MOST_IN_FLIGHT => {
                self.pending.push(new.clone());
                true
            }
            None => std::mem::replace(&mut self.has_unseen, [true; COUNTERS]) != [true; COUNTERS],
        }
    }

    /// Goes on only where this holds.
    pub fn assume(&mut self, fact: &Condition) {
        self.map_conditions(|condition| condition.and(fact));
    }

    pub fn undergo(&mut self, change: &Change) {
        self.map_conditions(|condition| change.apply(condition));
    }

    fn map_conditions(&mut self, map: impl Fn(&Condition) -> Condition) {
        // Neighbours often have the same one.
        let mut last = (self.condition.clone(), map(&self.condition));
        self.condition = last.1.clone();
        self.pending.retain_mut(|pending| {
            if pending.condition != last.0 {
                last = (pending.condition.clone(), map(&pending.condition));
            }
            pending.condition = last.1.clone();
            pending.condition.is_possible()
        });
    }

    /// Adds what is in flight on another way to the same place. Returns whether that changed anything.
    pub fn merge(&mut self, other: &Self) -> bool {
        let before = (self.condition.clone(), self.levels, self.has_unseen);
        self.condition = self.condition.or(&other.condition);
        self.levels = std::array::from_fn(|counter| self.levels[counter].max(other.levels[counter]));
        self.has_unseen = std::array::from_fn(|counter| self.has_unseen[counter] || other.has_unseen[counter]);
        let has_changed = before != (self.condition.clone(), self.levels, self.has_unseen);
        other.pending.iter().fold(has_changed, |has_changed, theirs| self.add(theirs) | has_changed)
    }
}
