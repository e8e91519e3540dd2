//! Runs the waves of one block together, with barriers that really hold them, and writes down who waits for what.
//! No trip is skipped, so a long block is followed only for its start.

mod barriers;
mod guide;
mod memory_barrier;
mod script;
mod sizes;
mod stage;

pub(crate) use guide::rehearse_loop;
pub(crate) use script::{Awaited, BarrierName, CopySize, Cue, Hitch, Played, Rehearsal, Script};
pub(super) use stage::{Guide, rehearse};
