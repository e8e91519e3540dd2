//! Gives each segment an address that no stand-in comes near, so that a pointer shows where it leads.

use warpwave_ir::Segment;

const FIRST_UPPER_HALF: u32 = 0x7e00_0000;

pub(super) fn upper_half_of(segment: Segment) -> u32 {
    FIRST_UPPER_HALF + segment as u32
}

pub(super) fn segment_at(upper_half: u32) -> Option<Segment> {
    [Segment::Arguments, Segment::Dispatch, Segment::Shared].into_iter().find(|&it| upper_half_of(it) == upper_half)
}
