//! Gives the number of lanes in a warp, which is the same on every NVIDIA target.

pub(super) const WAVE_SIZE: u32 = 32;
