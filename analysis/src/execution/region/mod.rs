//! Finds the hot region and the path of one iteration through it, from trip counts, branches and calls.

mod arms;
mod calls;
mod finder;
mod path;
mod trips;
mod work_outside_loops;

pub(crate) use finder::RegionFinder;
