//! Compares the waves' accesses between each two barriers, byte by byte.

use std::collections::BTreeMap;

use warpwave_ir::{Access, InstructionId, Kernel, Layout};

use super::footsteps::{Footstep, Footsteps};
use crate::execution::value::MOST_LANES;

const ROW_BYTES: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Race {
    pub store: Side,
    pub other: Side,
    pub address: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Side {
    pub id: InstructionId,
    /// Its place in the block.
    pub thread: u32,
}

impl Race {
    pub fn instructions(&self) -> [InstructionId; 2] {
        [self.store.id.min(self.other.id), self.store.id.max(self.other.id)]
    }
}

/// The first store to a word in a stretch.
#[derive(Clone, Copy, Default)]
struct Claim {
    /// One more than that stretch's number.
    stretch: u32,
    by: Side,
    /// A bit for each of its bytes, and for each wave that stores there with the same instruction.
    bytes: u8,
    waves: u32,
}

/// The first race of each pair of instructions. Waves that store to one word with one instruction are taken to agree on
/// its value, as where each has a copy of it.
pub(super) fn clashes(kernel: &Kernel, waves: &[Footsteps], end: u32) -> Vec<Race> {
    let mut stretches = BTreeMap::<u32, Vec<(u32, &Footstep, Access)>>::new();
    for (wave, step) in waves.iter().flat_map(|it| it.steps.iter().map(|step| (it.wave, step))) {
        let access = kernel[step.id].access.filter(|_| step.matters);
        stretches.entry(step.stretch + 1).or_default().extend(access.map(|access| (wave, step, access)));
    }
    let (mut claims, mut races) = (Vec::<Claim>::new(), BTreeMap::new());
    for (&stretch, steps) in stretches.iter().filter(|(_, steps)| steps.iter().any(|(.., access)| access.is_store)) {
        for &(wave, step, access) in steps.iter().filter(|(.., access)| access.is_store) {
            for_each_word(step, access, end, |lane, word, bytes| {
                claims.resize(claims.len().max(word + 1), Claim::default());
                let (claim, by) = (&mut claims[word], Side { id: step.id, thread: wave * kernel.wave_size + lane });
                if claim.stretch != stretch {
                    *claim = Claim { stretch, by, bytes, waves: 0 };
                }
                claim.waves |= u32::from(claim.by.id == step.id && claim.bytes == bytes) << (wave % u32::BITS);
            });
        }
        for &(wave, step, access) in steps {
            for_each_word(step, access, end, |lane, word, bytes| {
                let Some(claim) = claims.get(word).filter(|it| it.stretch == stretch && it.bytes & bytes != 0) else {
                    return;
                };
                let is_own = claim.waves >> (wave % u32::BITS) & 1 == 1 || claim.by.id == step.id;
                let are_both_zero =
                    || access.stores_zero && kernel[claim.by.id].access.is_some_and(|it| it.stores_zero);
                if !is_own && !are_both_zero() {
                    let other = Side { id: step.id, thread: wave * kernel.wave_size + lane };
                    let race = Race { store: claim.by, other, address: 4 * word as u32 };
                    races.entry(race.instructions()).or_insert(race);
                }
            });
        }
    }
    races.into_values().collect()
}

/// Gives the lane, the word's number, and a bit for each of its bytes that are touched.
fn for_each_word(step: &Footstep, access: Access, end: u32, mut visit: impl FnMut(u32, usize, u8)) {
    let (size, offset) = (u32::from(access.bytes), access.offset);
    let (lanes, size, offsets) = match access.layout {
        Layout::Rows => (u64::MAX >> (64 - (2 * size).clamp(1, 32)), ROW_BYTES, vec![offset]),
        Layout::Pair { gap } => {
            let later = offset.wrapping_add_unsigned(size / 2);
            (step.lanes, size / 2, vec![later.wrapping_sub_unsigned(gap), later])
        }
        _ => (step.lanes, size, vec![offset]),
    };
    for (lane, &offset) in
        (0..MOST_LANES).filter(|lane| lanes >> lane & 1 == 1).flat_map(|lane| offsets.iter().map(move |it| (lane, it)))
    {
        let first = step.address.known(lane).wrapping_add_signed(offset);
        if first < end && first.is_multiple_of(size.min(4)) {
            let bytes = if size < 4 { ((1 << size) - 1) << (first % 4) } else { 0b1111 };
            (first / 4..(first + size).div_ceil(4)).for_each(|word| visit(lane as u32, word as usize, bytes));
        }
    }
}
