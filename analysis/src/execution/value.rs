//! Holds what is known of a register in each lane of a wave.

use std::rc::Rc;

use warpwave_ir::Segment;

use super::segments::segment_at;

pub(super) const MOST_LANES: usize = 64;

pub(super) type Lanes = [u32; MOST_LANES];

/// `pattern[lane] + offset`, and the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Value {
    /// It is 0 in the first lane. `None` is 0 in all of them.
    pub pattern: Option<Rc<Lanes>>,
    pub offset: u32,
    pub rest: Rest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rest {
    Nothing,
    /// A number that is not known, and is the same in every lane.
    Uniform(Symbol),
    /// How far the lanes are apart depends on such numbers, as on a row's length. The pattern and the offset are only
    /// what their stand-ins give.
    Strided,
    /// It is exact in these lanes and counts as unknown, until the other arm of an `if` has written the others.
    OnlyIn(u64),
    /// It depends on data in the lanes.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Symbol {
    /// Equal for numbers that are known to be equal. That of a sum is the sum of the ids.
    pub id: u64,
    /// The bits that it may have set.
    pub open: u32,
    /// What it is in one plausible launch.
    pub stand_in: u32,
    /// The whole value is all ones or zero.
    pub is_truth: bool,
}

/// Hands out ids that equal no other.
#[derive(Default)]
pub(super) struct Ids(u64);

impl Ids {
    pub fn fresh(&mut self) -> u64 {
        self.0 += 1;
        crate::random::scrambled(self.0)
    }
}

/// A size or an address as launches have them: aligned, larger than a tile, and another for each seed up to 120.
pub(super) fn stand_in(seed: u64) -> u32 {
    1024 * (9 + 2 * (seed % 120) as u32)
}

impl Value {
    pub const UNKNOWN: Self = Self { pattern: None, offset: 0, rest: Rest::Unknown };
    pub const ZERO: Self = Self::constant(0);

    pub const fn constant(offset: u32) -> Self {
        Self { pattern: None, offset, rest: Rest::Nothing }
    }

    pub fn by_lane(value: impl Fn(usize) -> u32) -> Self {
        let (offset, mut pattern) = (value(0), [0; MOST_LANES]);
        pattern.iter_mut().enumerate().for_each(|(lane, own)| *own = value(lane).wrapping_sub(offset));
        Self { pattern: (pattern != [0; MOST_LANES]).then(|| Rc::new(pattern)), offset, rest: Rest::Nothing }
    }

    /// The same for a value that follows from others, and so is worked out once if they are alike in all lanes.
    pub fn each_lane<const N: usize>(inputs: [&Self; N], value: impl Fn(usize) -> u32) -> Self {
        if inputs.iter().all(|input| input.pattern.is_none()) { Self::constant(value(0)) } else { Self::by_lane(value) }
    }

    pub fn uniform(id: u64, open: u32, stand_in: u32) -> Self {
        Self::ZERO.plus_symbol(Symbol { id, open, stand_in, is_truth: false })
    }

    pub fn plus_symbol(self, symbol: Symbol) -> Self {
        Self { rest: if symbol.open == 0 || symbol.id == 0 { Rest::Nothing } else { Rest::Uniform(symbol) }, ..self }
    }

    pub fn strided(self) -> Self {
        Self { offset: self.witness(0), rest: Rest::Strided, ..self }
    }

    /// A stand-in for a size is no plausible shift, so a small one takes its place.
    pub fn as_shift_count(&self) -> Self {
        match self.rest {
            Rest::Uniform(symbol) if symbol.open & 31 == 31 && symbol.stand_in.is_multiple_of(1024) => {
                self.clone().plus_symbol(Symbol { stand_in: 3, ..symbol })
            }
            _ => self.clone(),
        }
    }

    /// Where a pointer leads, if this is its upper half.
    pub fn segment(&self) -> Option<Segment> {
        segment_at(self.witness(0)).filter(|_| !self.is_unknown() && self.pattern.is_none())
    }

    /// Without the rest.
    pub fn known(&self, lane: usize) -> u32 {
        self.pattern.as_ref().map_or(0, |pattern| pattern[lane]).wrapping_add(self.offset)
    }

    /// What it is with the stand-ins.
    pub fn witness(&self, lane: usize) -> u32 {
        self.known(lane).wrapping_add(self.symbol().map_or(0, |symbol| symbol.stand_in))
    }

    /// `None` where the lanes' differences are not known. An exact value has a symbol with no bits.
    pub fn symbol(&self) -> Option<Symbol> {
        match self.rest {
            Rest::Nothing => Some(Symbol { id: 0, open: 0, stand_in: 0, is_truth: false }),
            Rest::Uniform(symbol) => Some(symbol),
            Rest::Strided | Rest::OnlyIn(_) | Rest::Unknown => None,
        }
    }

    pub fn as_constant(&self) -> Option<u32> {
        (self.is_exact() && self.pattern.is_none()).then_some(self.offset)
    }

    pub fn is_exact(&self) -> bool {
        self.rest == Rest::Nothing
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.rest, Rest::Unknown | Rest::OnlyIn(_))
    }

    pub fn is_exact_in(&self, lane: usize) -> bool {
        self.is_exact() || matches!(self.rest, Rest::OnlyIn(lanes) if lanes >> lane & 1 == 1)
    }

    /// As the given lanes see it: exact, if it is in all of them.
    pub fn within(self, lanes: u64) -> Self {
        match self.rest {
            Rest::OnlyIn(exact) if lanes != 0 && lanes & !exact == 0 => {
                let first = lanes.trailing_zeros() as usize;
                Self::by_lane(|lane| self.known(if exact >> lane & 1 == 1 { lane } else { first }))
            }
            _ => self,
        }
    }

    pub fn is_uniform(&self) -> bool {
        self.pattern.is_none() && self.symbol().is_some()
    }

    /// Whether it is all ones or zero, and the same in every lane.
    pub fn is_truth(&self) -> bool {
        matches!(self.as_constant(), Some(0 | u32::MAX)) || self.symbol().is_some_and(|symbol| symbol.is_truth)
    }

    /// Covers both, where all lanes have the one or all the other. The witness is this one's.
    pub fn or(&self, other: &Self, id: u64) -> Self {
        match (self.symbol(), other.symbol()) {
            _ if self == other => self.clone(),
            _ if self.segment() != other.segment() => Self::UNKNOWN,
            (Some(own), Some(theirs)) if self.pattern == other.pattern => {
                let offset = self.offset & other.offset;
                let open =
                    bits_of_sum(self.offset ^ offset, own.open) | bits_of_sum(other.offset ^ offset, theirs.open);
                let stand_in = own.stand_in.wrapping_add(self.offset ^ offset);
                let is_truth = self.is_truth() && other.is_truth();
                Self { offset, ..self.clone() }.plus_symbol(Symbol { id, open, stand_in, is_truth })
            }
            _ if self.is_unknown() || other.is_unknown() => Self::UNKNOWN,
            _ => self.clone().strided(),
        }
    }

    /// The same for the next trip of a loop. A value that keeps changing is left only its alignment.
    pub fn or_later(&self, other: &Self, id: u64) -> Self {
        let both = self.or(other, id);
        match both.rest {
            Rest::Uniform(symbol) if both != *self && !self.is_exact() => {
                Self { rest: Rest::Uniform(Symbol { open: from_lowest(symbol.open), ..symbol }), ..both }
            }
            _ => both,
        }
    }
}

/// The lowest set bit and all above it.
pub(super) fn from_lowest(bits: u32) -> u32 {
    bits | bits.wrapping_neg()
}

/// The bits that a number of at most `largest` can have, if it has none below those of `bits`.
pub(super) fn bits_up_to(largest: Option<u32>, bits: u32) -> u32 {
    from_lowest(bits) & largest.map_or(u32::MAX, |it| u32::MAX.unbounded_shr(it.leading_zeros()))
}

pub(super) fn bits_of_sum(a: u32, b: u32) -> u32 {
    if a & b == 0 { a | b } else { bits_up_to(a.checked_add(b), a | b) }
}
