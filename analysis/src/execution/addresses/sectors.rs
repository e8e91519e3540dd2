//! Finds the sectors that an access touches. A sector is what a cache fetches on a miss.

use warpwave_ir::{Kernel, Space};

use crate::execution::interpreter::Visit;
use crate::execution::value::{MOST_LANES, Rest};

/// Loads and stores of one place each cross the bus, so they count apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sector {
    number: u64,
    is_stored: bool,
}

/// A bit for each byte of a sector.
pub(super) type Bytes = u128;

#[derive(Clone, Copy)]
pub(super) struct Sectors<'k> {
    kernel: &'k Kernel,
    pub bytes: u32,
    pub is_in_loop: bool,
}

impl<'k> Sectors<'k> {
    pub fn new(kernel: &'k Kernel, bytes: u32, is_in_loop: bool) -> Self {
        Self { kernel, bytes: bytes.min(Bytes::BITS), is_in_loop }
    }

    /// `None` for an address with no witness, and for an access that cannot stream.
    pub fn of(self, visit: &Visit) -> Option<Vec<(Sector, Bytes)>> {
        // A scalar load outside a loop reads arguments.
        let may_stream = |space| space == Space::Global || space == Space::Constant && self.is_in_loop;
        let access = self.kernel[visit.id].access.filter(|it| it.bytes > 0 && may_stream(it.space))?;
        // Lanes that only the stand-ins put in one place may well be apart.
        visit.address.as_ref().filter(|[low, _]| low.rest != Rest::Strided || low.pattern.is_some())?;
        let (mut sectors, size) = (Vec::<(Sector, Bytes)>::new(), u64::from(self.bytes));
        for lane in (0..MOST_LANES).filter(|lane| visit.lanes >> lane & 1 == 1) {
            let first = visit.address_in(lane, access)?;
            let last = first.saturating_add(u64::from(access.bytes) - 1);
            for number in first / size..=last / size {
                let (from, to) = (first.saturating_sub(number * size), (last - number * size).min(size - 1));
                let bytes = Bytes::MAX >> (u64::from(Bytes::BITS) - 1 - (to - from)) << from;
                match sectors.last_mut().filter(|(latest, _)| latest.number == number) {
                    Some((_, known)) => *known |= bytes,
                    None => sectors.push((Sector { number, is_stored: access.is_store }, bytes)),
                }
            }
        }
        Some(sectors)
    }
}
