//! Gives each segment and each buffer an address that no stand-in comes near, so that a pointer shows where it leads.

use warpwave_ir::Segment;

const FIRST_UPPER_HALF: u32 = 0x7e00_0000;

pub(super) fn upper_half_of(segment: Segment) -> u32 {
    FIRST_UPPER_HALF + segment as u32
}

pub(super) fn segment_at(upper_half: u32) -> Option<Segment> {
    [Segment::Arguments, Segment::Dispatch, Segment::Shared].into_iter().find(|&it| upper_half_of(it) == upper_half)
}

/// Buffers are this many bits of address apart, and all fit in the 48 bits that a descriptor has.
const BUFFER_BITS: u32 = 40;
pub(crate) const MOST_BUFFERS: u64 = 250;
/// Where accesses go whose addresses are not known.
pub(super) const UNKNOWN_BUFFER: u64 = buffer_address(MOST_BUFFERS);

pub(crate) const fn buffer_address(number: u64) -> u64 {
    (number + 1) << BUFFER_BITS
}

pub(super) fn is_in_a_buffer(address: u64) -> bool {
    (1..=MOST_BUFFERS).contains(&(address.wrapping_add(1 << (BUFFER_BITS - 1)) >> BUFFER_BITS))
}
