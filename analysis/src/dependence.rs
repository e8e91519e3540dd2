//! What each step of the hot region waits for: values in registers, and counters.
//!
//! The region repeats, so a producer is named by how many steps back it ran, in this iteration or an earlier one.

use std::collections::VecDeque;

use warpwave_ir::{Class, Counter, Effect, Guard, Kernel, Placed, Register, Release, Role, Wait};
use warpwave_models::{MemoryLevel, Model};

use crate::flow::Region;
use crate::pricing::{Priced, Step};

/// More than any counter can hold; older entries have long finished.
const DEEPEST_QUEUE: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Dependence {
    pub consumer: usize,
    pub producer: usize,
    /// Steps from the producer to the consumer.
    pub distance: usize,
    pub through: Through,
}

#[derive(Clone, Copy)]
pub(crate) enum Through {
    Register(Register, Use),
    /// `is_written` is false for the wait that a full counter forces.
    Counter {
        wait: Wait,
        release: Release,
        is_written: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    /// A matrix instruction adds to the result of another, which is forwarded early.
    Accumulation,
    Operand,
    Condition,
}

impl Use {
    pub const ALL: [Self; 3] = [Self::Accumulation, Self::Operand, Self::Condition];

    /// Cycles from the producer's start until its result can be used in this way.
    #[inline(always)]
    pub fn delay(self, producer: &Step, model: &Model, memory: MemoryLevel) -> u32 {
        match self {
            Self::Accumulation => producer.accumulate_latency,
            Self::Operand => producer.latency(model, memory),
            Self::Condition => producer.latency(model, memory).max(model.issue.condition_latency),
        }
    }
}

impl Dependence {
    pub fn is_carried(&self) -> bool {
        self.distance > self.consumer
    }

    /// Cycles from the producer's start until the consumer can issue.
    #[inline(always)]
    pub fn delay(&self, priced: &Priced, model: &Model, memory: MemoryLevel) -> u32 {
        let producer = &priced.steps[self.producer];
        match self.through {
            Through::Register(_, used_as) => used_as.delay(producer, model, memory),
            Through::Counter { release: Release::SourcesRead, .. } => producer.release,
            _ => producer.latency(model, memory),
        }
    }
}

/// The region's true dependences through registers.
pub(crate) struct RegisterFlow<'a> {
    kernel: &'a Kernel,
    region: &'a Region,
    /// In a long region they would take more memory than all else, so there they are found anew for each use.
    kept: Option<Vec<Dependence>>,
}

impl<'a> RegisterFlow<'a> {
    const MOST_STEPS_KEPT: usize = 20_000;

    pub fn new(kernel: &'a Kernel, region: &'a Region) -> Self {
        let kept = (region.trace.len() <= Self::MOST_STEPS_KEPT).then(|| {
            let mut all = Vec::with_capacity(3 * region.trace.len());
            through_registers(kernel, region, &mut all, |_| ());
            all
        });
        Self { kernel, region, kept }
    }

    /// In the order of their consumers.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(&Dependence)) {
        match &self.kept {
            Some(all) => all.iter().for_each(visit),
            None => through_registers(self.kernel, self.region, &mut Vec::new(), |own| {
                own.drain(..).for_each(|it| visit(&it))
            }),
        }
    }
}

/// Those through registers and those through counters, but for the ones that a trial takes away.
#[derive(Clone, Copy)]
pub(crate) struct Dependences<'a> {
    pub registers: &'a RegisterFlow<'a>,
    pub counters: &'a [Dependence],
    pub is_dropped: Option<&'a dyn Fn(&Dependence) -> bool>,
}

impl Dependences<'_> {
    /// In the order of their consumers.
    pub fn for_each(self, mut visit: impl FnMut(&Dependence)) {
        let mut offer = |own: &Dependence| {
            if !self.is_dropped.is_some_and(|is_dropped| is_dropped(own)) {
                visit(own);
            }
        };
        let mut counters = self.counters.iter().peekable();
        self.registers.for_each(|own| {
            while let Some(earlier) = counters.next_if(|it| it.consumer < own.consumer) {
                offer(earlier);
            }
            offer(own);
        });
        counters.for_each(offer);
    }
}

/// Adds each step's dependences to `found`, and then hands that over.
fn through_registers(
    kernel: &Kernel,
    region: &Region,
    found: &mut Vec<Dependence>,
    mut take: impl FnMut(&mut Vec<Dependence>),
) {
    let length = region.trace.len();
    let mut writes = Writes { last: [None; Register::COUNT], guarded: Vec::new() };
    // The iteration before leaves the values that the loop carries.
    for (position, instruction) in region.instructions(kernel).enumerate().take_while(|_| region.repeats()) {
        writes.add(kernel, instruction, position as u32);
    }
    for (consumer, instruction) in region.instructions(kernel).enumerate() {
        let (position, first) = (length + consumer, found.len());
        for operand in kernel.sources_of(instruction) {
            let may_be_chain = operand.role == Role::Addend && instruction.class.is_matrix();
            for register in operand.registers() {
                writes.for_each_seen(register, |written_at| {
                    let (producer, distance) =
                        (written_at.checked_sub(length).unwrap_or(written_at), position - written_at);
                    let used_as = match instruction.guard {
                        Some(guard) if guard.register == register => Use::Condition,
                        _ if may_be_chain && kernel[region.trace[producer]].class.is_matrix() => Use::Accumulation,
                        _ => Use::Operand,
                    };
                    let through = Through::Register(register, used_as);
                    match found[first..].iter_mut().find(|known| known.distance == distance) {
                        Some(Dependence { through: Through::Register(_, known), .. }) => *known = used_as.max(*known),
                        _ => found.push(Dependence { consumer, producer, distance, through }),
                    }
                });
            }
        }
        take(found);
        writes.add(kernel, instruction, position as u32);
    }
}

/// The positions whose results a read may see. A guarded write adds to them; others replace them.
struct Writes {
    last: [Option<u32>; Register::COUNT],
    /// Stays empty until there is a guarded write.
    guarded: Vec<Vec<(Guard, u32)>>,
}

impl Writes {
    #[inline(always)]
    fn add(&mut self, kernel: &Kernel, instruction: Placed, position: u32) {
        for written in kernel.results_of(instruction) {
            let Some(guard) = instruction.guard else {
                written.for_each_dense(|register| self.last[register] = Some(position));
                if !self.guarded.is_empty() {
                    self.guarded[written.dense()].iter_mut().for_each(Vec::clear);
                }
                continue;
            };
            self.guarded.resize(Register::COUNT, Vec::new());
            for guarded in &mut self.guarded[written.dense()] {
                guarded.retain(|(earlier, _)| guard != *earlier);
                guarded.push((guard, position));
            }
        }
    }

    #[inline(always)]
    fn for_each_seen(&self, register: Register, mut visit: impl FnMut(usize)) {
        self.last[register.dense()].into_iter().for_each(|at| visit(at as usize));
        if let Some(guarded) = self.guarded.get(register.dense()) {
            guarded.iter().for_each(|&(_, at)| visit(at as usize));
        }
    }
}

/// For each wait, the last instruction of each class that it needs finished. Sorted by consumer.
pub(crate) fn through_counters(kernel: &Kernel, region: &Region) -> Vec<Dependence> {
    let counters = kernel.vocabulary.counters;
    let mut events: Vec<Vec<Event>> = vec![Vec::new(); counters.len()];
    let length = region.trace.len();
    let is_copy = |step: &usize| kernel[region.trace[*step]].class == Class::AsyncCopy;
    // As a position, where this iteration starts at `length`.
    let mut last_copy = (0..length).rev().find(is_copy).filter(|_| region.repeats());
    for (step, instruction) in region.instructions(kernel).enumerate() {
        last_copy = if is_copy(&step) { Some(length + step) } else { last_copy };
        for &wait in kernel.waits_of(instruction) {
            events[usize::from(wait.counter.0)].push(Event::Wait { step: step as u32, wait, is_written: true });
        }
        for signal in kernel.signals_of(instruction) {
            let Counter(index) = signal.counter;
            let own = &mut events[usize::from(index)];
            if let Some(capacity) = counters[usize::from(index)].capacity {
                own.push(Event::Wait {
                    step: step as u32,
                    wait: Wait { counter: signal.counter, at_most: capacity - signal.amount },
                    is_written: false,
                });
            }
            let position = last_copy.filter(|_| instruction.effect == Effect::Commit).unwrap_or(length + step) as u32;
            own.extend(std::iter::repeat_n(Event::Signal { position, release: signal.release }, signal.amount.into()));
        }
    }
    let mut found: Vec<_> = events.iter().flat_map(|events| drain(kernel, region, events)).collect();
    found.sort_by_key(|dependence| dependence.consumer);
    found
}

#[derive(Clone, Copy)]
enum Event {
    Signal { position: u32, release: Release },
    Wait { step: u32, wait: Wait, is_written: bool },
}

/// Plays one counter's events until its queue is the same after each iteration, and returns that iteration's waits.
fn drain(kernel: &Kernel, region: &Region, events: &[Event]) -> Vec<Dependence> {
    let length = region.trace.len();
    let class = |step: usize| kernel[region.trace[step]].class;
    let mut queue: VecDeque<(usize, Release)> = VecDeque::new();
    let mut found: Vec<Dependence> = Vec::new();
    let has_waits = events.iter().any(|event| matches!(event, Event::Wait { .. }));
    for iteration in (0..=DEEPEST_QUEUE + 1).take_while(|_| has_waits) {
        let (base, depth_before) = (iteration * length, queue.len());
        found.clear();
        for &event in events {
            match event {
                Event::Signal { position, release } => {
                    queue.push_back((base + position as usize, release));
                    queue.drain(..queue.len().saturating_sub(DEEPEST_QUEUE));
                }
                Event::Wait { step, wait, is_written } => {
                    let (step, start) = (step as usize, found.len());
                    for (position, release) in queue.drain(..queue.len().saturating_sub(wait.at_most.into())).rev() {
                        let producer = position % length;
                        let is_covered = |later: &Dependence| {
                            class(later.producer) == class(producer)
                                && matches!(later.through, Through::Counter { release: own, .. } if own == release)
                        };
                        if !found[start..].iter().any(is_covered) {
                            let through = Through::Counter { wait, release, is_written };
                            found.push(Dependence {
                                consumer: step,
                                producer,
                                distance: base + length + step - position,
                                through,
                            });
                        }
                    }
                }
            }
        }
        if !region.repeats() || iteration > 0 && queue.len() == depth_before {
            break;
        }
    }
    found
}
