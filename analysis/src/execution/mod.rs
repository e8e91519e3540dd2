//! Runs a kernel's integer and control code, lane by lane, to find its trip counts, paths and addresses.

mod arithmetic;
mod arms;
mod block;
mod calls;
mod generic_pointers;
mod interpreter;
mod iteration;
mod launch;
mod masks;
mod outside;
mod path;
mod samples;
mod sectors;
mod shared_memory;
mod sharing;
mod spread;
mod state;
mod streams;
mod structure;
mod survey;
mod touches;
mod trips;
mod value;
mod wave;

pub use block::{Executed, run_block};
pub(crate) use generic_pointers::with_shared_pointers_followed;
pub use launch::Launch;
pub(crate) use spread::Spread;
pub(crate) use streams::Stream;
pub(crate) use structure::Structure;
pub(crate) use touches::{Touch, Touches};
