//! Compares the waves' accesses, byte by byte, and finds those that nothing puts in order.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::{InstructionId, Kernel, Layout};

use super::footsteps::Footstep;
use super::order::Order;
use crate::execution::value::MOST_LANES;

const ROW_BYTES: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Race {
    pub store: Side,
    pub other: Side,
    pub address: u32,
    pub are_both_stores: bool,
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

/// The store to a word that the next accesses are compared with.
#[derive(Clone, Copy)]
struct Claim<'s> {
    step: &'s Footstep,
    lane: u32,
    /// The step and lane of a second wave that stores there alike: with the same instruction, or atomically too.
    second: Option<(&'s Footstep, u32)>,
    /// A bit for each of its bytes, and for each wave that stores there alike.
    bytes: u8,
    waves: u32,
}

/// The first race of each pair of instructions. Waves that store to one word with one instruction are taken to agree on
/// its value, as where each has a copy of it, unless they have read the word first.
pub(super) fn clashes(kernel: &Kernel, mut steps: Vec<&Footstep>, order: &Order, end: u32) -> Vec<Race> {
    steps.retain(|step| step.matters);
    let mut sweep = Sweep {
        kernel,
        end,
        is_in_step: matches!(order, Order::InStep),
        races: BTreeMap::new(),
        own_stores: BTreeSet::new(),
    };
    let precedes =
        |first: &Footstep, then: &Footstep| order.precedes((first.wave, first.ends), (then.wave, then.stretch));
    if let Order::InStep = order {
        // A load that comes before a store is then in an earlier stretch.
        steps.sort_by_key(|step| (step.stretch, !step.access.is_store, step.is_atomic()));
        sweep.run(steps.iter().copied(), precedes);
    } else {
        steps.sort_by_key(|step| step.moment);
        sweep.run(steps.iter().copied(), precedes);
        sweep.run(steps.iter().rev().copied(), |later, earlier| precedes(earlier, later));
    }
    sweep.races.into_values().collect()
}

struct Sweep<'k> {
    kernel: &'k Kernel,
    end: u32,
    /// A claim is then its wave's first store to the word since the barrier.
    is_in_step: bool,
    races: BTreeMap<[InstructionId; 2], Race>,
    /// Pairs of an access and a store, where the wave of the one is seen to make the other too.
    own_stores: BTreeSet<[InstructionId; 2]>,
}

impl Sweep<'_> {
    /// Compares each step with the nearest store before it in this sequence.
    fn run<'s>(
        &mut self,
        steps: impl Iterator<Item = &'s Footstep>,
        is_in_order: impl Fn(&Footstep, &Footstep) -> bool,
    ) {
        let (mut claims, known_own) = (Vec::<Option<Claim>>::new(), std::mem::take(&mut self.own_stores));
        for step in steps {
            let (wave, mut latest_own) = (1 << (step.wave % u32::BITS), None);
            for_each_word(step, self.end, |lane, word, bytes| {
                let is_past = |it: &Claim| is_in_order(it.step, step);
                let Some(claim) = claims.get_mut(word).and_then(Option::as_mut).filter(|it| !is_past(it)) else {
                    if step.access.is_store {
                        claims.resize(claims.len().max(word + 1), None);
                        claims[word] = Some(Claim { step, lane, second: None, bytes, waves: wave });
                    }
                    return;
                };
                let (store, pair) = (claim.step, [step.id, claim.step.id]);
                let is_alike = store.id == step.id || store.is_atomic() && step.is_atomic();
                if is_alike && claim.bytes == bytes && claim.waves & wave == 0 {
                    claim.waves |= wave;
                    claim.second.get_or_insert((step, lane));
                }
                let is_read_first = self.is_in_step && store.wave == step.wave && step.moment < store.moment;
                let (store, store_lane) = match claim.second {
                    Some(second) if !is_alike && (store.is_atomic() || is_read_first && !step.access.is_store) => {
                        if store.wave == step.wave {
                            second
                        } else {
                            (store, claim.lane)
                        }
                    }
                    _ if claim.waves & wave != 0 || is_alike => {
                        return self
                            .own_stores
                            .extend((latest_own.replace(store.id) != Some(store.id)).then_some(pair));
                    }
                    _ => (store, claim.lane),
                };
                if claim.bytes & bytes != 0 && !(stores_zero(step) && stores_zero(store)) && !known_own.contains(&pair)
                {
                    let side =
                        |step: &Footstep, lane| Side { id: step.id, thread: step.wave * self.kernel.wave_size + lane };
                    let race = Race {
                        store: side(store, store_lane),
                        other: side(step, lane),
                        address: 4 * word as u32,
                        are_both_stores: step.access.is_store,
                    };
                    self.races.entry(race.instructions()).or_insert(race);
                }
            });
        }
    }
}

fn stores_zero(step: &Footstep) -> bool {
    step.access.stores_zero && !step.is_atomic()
}

/// Gives the lane, the word's number, and a bit for each of its bytes that are touched.
fn for_each_word(step: &Footstep, end: u32, mut visit: impl FnMut(u32, usize, u8)) {
    let (access, size, offset) = (step.access, u32::from(step.access.bytes), step.access.offset);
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
