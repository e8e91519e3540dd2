//! Remembers what one wave has spilled, since a counter, a pointer or a phase may be kept there.

use rustc_hash::FxHashMap;
use warpwave_ir::Access;

use super::value::Value;

/// By address over 4, each with the lanes that have stored it. Skipped trips would leave it stale.
#[derive(Default)]
pub(super) struct Spills(FxHashMap<u32, (Value, u64)>);

impl Spills {
    /// `data` has a value for each word, as far as they are sure to be stored.
    pub fn store(&mut self, access: Access, address: Option<&[Value; 2]>, lanes: u64, data: &[Value]) {
        let Some(first) = address.and_then(|address| first_word(access, address)) else { return self.0.clear() };
        for word in 0..u32::from(access.bytes).div_ceil(4) {
            match data.get(word as usize).filter(|value| access.bytes >= 4 && !value.is_unknown()) {
                Some(value) => self.0.insert(first + word, (value.clone(), lanes)),
                None => self.0.remove(&(first + word)),
            };
        }
    }

    pub fn load(&self, access: Access, address: &[Value; 2], lanes: u64, word: u32) -> Option<Value> {
        let (value, stored) = self.0.get(&(first_word(access, address)? + word))?;
        (access.bytes >= 4 && lanes & !stored == 0).then(|| value.clone())
    }
}

/// The stack's start is not known, and its stand-in serves.
fn first_word(access: Access, [address, _]: &[Value; 2]) -> Option<u32> {
    address.is_uniform().then(|| address.witness(0).wrapping_add_signed(access.offset) / 4)
}
