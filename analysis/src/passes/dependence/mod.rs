//! Finds what each step of the hot region waits for: values in registers, and counters.
//!
//! The region repeats, so a producer is named by how many steps back it ran, in this iteration or an earlier one.

mod counters;
mod edge;
mod registers;

pub(crate) use counters::through_counters;
pub(crate) use edge::{Dependence, Through, Use};
pub(crate) use registers::through_registers;
