//! Runs a kernel's integer and control code, lane by lane. `region` and `addresses` draw a loop's findings
//! from that, and `blocks`, `grid` and `traffic` those of a whole launch.

mod addresses;
mod arithmetic;
mod blocks;
mod branch;
mod census;
mod compared;
mod grid;
mod interpreter;
mod iteration;
mod launch;
mod masks;
mod races;
mod region;
mod rehearsal;
mod resolve;
mod segments;
mod shared_memory;
mod spills;
mod state;
mod survey;
mod traffic;
mod value;
mod wave;
mod workgroup;

pub(crate) use addresses::{Spread, Stream, Touch, Touches, reads_more_axes};
pub(crate) use blocks::{BlockTrace, Executor, Fault, Guess, Shape, Tally, TraceStep, scatter};
pub(crate) use census::{Census, made_up_touches};
pub(crate) use grid::{GridSample, Kind};
pub use launch::{Launch, TensorMap};
pub(crate) use races::{Race, Races, Side, races, shared_access};
pub(crate) use region::RegionFinder;
pub(crate) use rehearsal::{Awaited, BarrierName, CopySize, Cue, Hitch, Played, Rehearsal, Script, rehearse_loop};
pub(crate) use resolve::resolved;
pub(crate) use segments::{MOST_BUFFERS, buffer_address};
pub(crate) use survey::waves_differ;
pub(crate) use traffic::{Journey, Neighbourhood, journeys};
pub use workgroup::{Executed, run_block};
