//! Describes one dependence between two steps of a trace.

use warpwave_ir::{Register, Release, Wait};

use crate::index::StepId;

#[derive(Clone, Copy)]
pub(crate) struct Dependence {
    pub consumer: StepId,
    pub producer: StepId,
    /// Steps from the producer to the consumer.
    pub distance: usize,
    pub through: Through,
}

#[derive(Clone, Copy)]
pub(crate) enum Through {
    Register(Register, Use),
    /// `is_last` where the wait covers no later instruction of the producer's class.
    Counter {
        wait: Wait,
        release: Release,
        is_last: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    /// A matrix instruction adds to the result of another, which is forwarded early.
    Accumulation,
    Operand,
    Condition,
}

impl Dependence {
    pub fn is_carried(&self) -> bool {
        self.distance > self.consumer.0
    }
}
