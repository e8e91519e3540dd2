//! Estimates a hot region whose waves have roles, by simulating a rehearsal of the whole block.

mod advice;
mod cast;
mod describe;
mod log;
mod performance;
mod timeline;

pub(super) use advice::advise;
pub(super) use cast::{BLOCK_SIZES, Cast, Failure, cluster_note};
pub(super) use describe::describe;
pub(super) use performance::Performance;
pub(super) use timeline::timeline;
