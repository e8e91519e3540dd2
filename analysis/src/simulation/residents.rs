//! Says which waves a compute unit holds, and where.

use crate::index::{SimdId, WaveId, WaveSlot};

/// Wave `n` belongs to block `n / block_waves`, and lives on SIMD `n % simds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Residents {
    pub simds: usize,
    pub waves: usize,
    pub block_waves: usize,
}

impl Residents {
    pub fn waves_per_simd(self) -> f64 {
        self.waves as f64 / self.simds as f64
    }

    pub fn with_waves_per_simd(self, waves: f64) -> Self {
        Self { waves: ((waves * self.simds as f64).round() as usize).max(1), ..self }
    }

    pub fn waves_on(self, simd: SimdId) -> impl Iterator<Item = WaveId> + Clone {
        (simd.0..self.waves).step_by(self.simds).map(WaveId)
    }

    pub fn simd_ids(self) -> impl Iterator<Item = SimdId> {
        (0..self.simds).map(SimdId)
    }

    pub fn home_of(self, wave: WaveId) -> (SimdId, WaveSlot) {
        (SimdId(wave.0 % self.simds), WaveSlot(wave.0 / self.simds))
    }
}
