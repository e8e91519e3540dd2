//! Runs a kernel's integer and control code, lane by lane. `region` and `addresses` draw their findings from that.

mod addresses;
mod arithmetic;
mod generic_pointers;
mod interpreter;
mod iteration;
mod launch;
mod masks;
mod region;
mod segments;
mod shared_memory;
mod state;
mod survey;
mod value;
mod wave;
mod workgroup;

pub(crate) use addresses::{Spread, Stream, Touch, Touches};
pub(crate) use generic_pointers::with_shared_pointers_followed;
pub use launch::Launch;
pub(crate) use region::RegionFinder;
pub use workgroup::{Executed, run_block};
