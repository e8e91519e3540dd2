//! Remembers the known bytes that the waves of a block have put in its shared memory.

use rustc_hash::FxHashMap;
use warpwave_ir::{Access, Layout};

use super::value::{MOST_LANES, Value};

/// The bits above these select a block of a cluster.
pub(super) const ADDRESS_BITS: u32 = 0x00ff_ffff;

#[derive(Default)]
pub(super) struct SharedMemory {
    /// By address over 4: the bits, and a mask of those that are known.
    words: FxHashMap<u32, (u32, u32)>,
}

impl SharedMemory {
    /// `data` has a value for each word of a lane, as far as they are sure to be stored.
    pub fn store(&mut self, access: Access, address: Option<&[Value; 2]>, lanes: u64, data: &[Value]) {
        if self.words.is_empty() && !data.iter().any(Value::is_exact) {
            return;
        }
        let is_plain =
            |address: &&[Value; 2]| is_placed(&address[0]) && matches!(access.layout, Layout::Lanes | Layout::Atomic);
        let Some([address, _]) = address.filter(is_plain) else { return self.words.clear() };
        for lane in (0..MOST_LANES).filter(|lane| lanes >> lane & 1 == 1) {
            for word in 0..u32::from(access.bytes).div_ceil(4) {
                let (place, mask) = place(access, address, lane, word);
                match data.get(word as usize).filter(|it| it.is_exact() && access.layout == Layout::Lanes) {
                    Some(value) => {
                        let (bits, known) = self.words.entry(place).or_default();
                        (*bits, *known) =
                            (*bits & !mask | value.known(lane) << mask.trailing_zeros() & mask, *known | mask);
                    }
                    None => self.words.get_mut(&place).into_iter().for_each(|(_, known)| *known &= !mask),
                }
            }
        }
    }

    /// The `word`th of each lane, if all are known.
    pub fn load(&self, access: Access, [address, _]: &[Value; 2], word: u32) -> Option<Value> {
        let find = |lane| {
            let (place, mask) = place(access, address, lane, word);
            let &(bits, _) = self.words.get(&place).filter(|(_, known)| known & mask == mask)?;
            // An access does not say whether it extends a sign.
            let is_plain = access.bytes >= 4 || bits & mask & !(mask >> 1) == 0;
            is_plain.then_some((bits & mask) >> mask.trailing_zeros())
        };
        let is_known = is_placed(address) && access.bytes > 0 && access.layout == Layout::Lanes;
        (is_known && (0..MOST_LANES).all(|lane| find(lane).is_some()))
            .then(|| Value::by_lane(|lane| find(lane).unwrap_or_default()))
    }
}

/// Whether the place within the block's memory is known.
pub(super) fn is_placed(address: &Value) -> bool {
    address.symbol().is_some_and(|symbol| symbol.open & ADDRESS_BITS == 0)
}

/// A word, and a mask of the bits in it that a lane reaches.
fn place(access: Access, address: &Value, lane: usize, word: u32) -> (u32, u32) {
    let first = address.known(lane).wrapping_add_signed(access.offset);
    let mask = if access.bytes < 4 { ((1 << (8 * access.bytes)) - 1) << (8 * (first % 4)) } else { u32::MAX };
    (first / 4 + word, mask)
}
