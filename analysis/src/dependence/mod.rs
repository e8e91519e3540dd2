//! What each step of the hot region waits for: values in registers, and counters.
//!
//! The region repeats, so a producer is named by how many steps back it ran, in this iteration or an earlier one.

mod counters;
mod registers;

pub(crate) use counters::through_counters;
pub(crate) use registers::RegisterFlow;
use warpwave_findings::MemoryLevel;
use warpwave_ir::{Register, Release, Wait};
use warpwave_models::Model;

use crate::pricing::{Priced, Step};

/// A huge region has millions, so it is small.
#[derive(Clone, Copy)]
pub(crate) struct Dependence {
    consumer: u32,
    producer: u32,
    distance: u32,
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
    pub fn delay(self, producer: &Step, model: &Model, memory: MemoryLevel) -> u32 {
        match self {
            Self::Accumulation => producer.accumulate_latency,
            Self::Operand => producer.latency(model, memory),
            Self::Condition => producer.latency(model, memory).max(model.issue.condition_latency),
        }
    }
}

impl Dependence {
    pub fn new(consumer: usize, producer: usize, distance: usize, through: Through) -> Self {
        Self { consumer: consumer as u32, producer: producer as u32, distance: distance as u32, through }
    }

    pub fn consumer(&self) -> usize {
        self.consumer as usize
    }

    pub fn producer(&self) -> usize {
        self.producer as usize
    }

    /// Steps from the producer to the consumer.
    pub fn distance(&self) -> usize {
        self.distance as usize
    }

    pub fn is_carried(&self) -> bool {
        self.distance() > self.consumer()
    }

    /// Cycles from the producer's start until the consumer can issue.
    pub fn delay(&self, priced: &Priced, model: &Model, memory: MemoryLevel) -> u32 {
        let producer = &priced.steps[self.producer()];
        match self.through {
            Through::Register(_, used_as) => used_as.delay(producer, model, memory),
            Through::Counter { release: Release::SourcesRead, .. } => producer.release,
            _ => producer.latency(model, memory),
        }
    }

    /// Whether [`Self::delay`] has the latency of the assumed level of memory in it.
    pub fn goes_to_memory(&self, priced: &Priced) -> bool {
        priced.steps[self.producer()].depends_on_memory_level()
            && !matches!(self.through, Through::Counter { release: Release::SourcesRead, .. })
    }
}

/// Those through registers and those through counters, but for the ones that a trial takes away.
#[derive(Clone, Copy)]
pub(crate) struct Dependences<'a> {
    pub registers: &'a RegisterFlow,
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
            while let Some(earlier) = counters.next_if(|it| it.consumer() < own.consumer()) {
                offer(earlier);
            }
            offer(own);
        });
        counters.for_each(offer);
    }
}
