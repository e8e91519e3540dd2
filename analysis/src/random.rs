//! Gives numbers that look random and are the same in every run.

/// The finaliser of SplitMix64.
pub(crate) fn scrambled(seed: u64) -> u64 {
    let mut bits = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// From 0 up to 1, and unrelated for any two lists of seeds.
pub(crate) fn fraction(seeds: &[u64]) -> f64 {
    (seeds.iter().fold(0, |mixed, seed| scrambled(mixed ^ seed)) >> 11) as f64 / (1u64 << 53) as f64
}
