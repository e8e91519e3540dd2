//! Time in the simulator.

use warpwave_models::Model;

/// In cycles.
pub(super) type Time = u64;

/// Later than anything that happens, and small enough for a [`Ticket`].
pub(super) const NEVER: Time = Time::MAX >> Rank::BITS;

/// A SIMD issues only on its turns.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// One less than the cycles in a turn, which are a power of two.
    turn_mask: Time,
}

impl Clock {
    pub fn new(model: &Model) -> Self {
        Self { turn_mask: Time::from(model.issue.turn.get()) - 1 }
    }

    pub fn on_turn(self, time: Time) -> Time {
        (time + self.turn_mask) & !self.turn_mask
    }
}

/// Decides between waves that can issue at the same time: priority, then age. Lower goes first.
#[derive(Clone, Copy)]
pub(super) struct Rank(u64);

impl Rank {
    const BITS: u32 = 10;
    pub const LAST: Self = Self((1 << Self::BITS) - 1);

    pub fn new(priority: u8, wave: usize) -> Self {
        Self(u64::from(3 - priority.min(3)) << 8 | (wave as u64 + 1))
    }

    pub fn first_of_its_priority(self) -> Self {
        Self(self.0 & !0xff)
    }
}

/// A time and a rank in one number, so that choosing a wave is finding a minimum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(u64);

impl Ticket {
    pub const LAST: Self = Self(u64::MAX);

    /// With no rank yet.
    pub fn at(time: Time) -> Self {
        Self(time << Rank::BITS)
    }

    pub fn ranked(self, rank: Rank) -> Self {
        Self(self.0 | rank.0)
    }

    pub fn time(self) -> Time {
        self.0 >> Rank::BITS
    }

    /// Only for a rank from [`Rank::new`].
    pub fn wave(self) -> usize {
        (self.0 & 0xff) as usize - 1
    }
}
