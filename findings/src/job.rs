//! Holds what a whole kernel costs where no launch is known. Two versions of a kernel are compared by it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::Source;

use crate::evidence::Scatter;
use crate::timing::Cause;

/// The made-up launches in which a kernel is timed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    Large,
    Small,
    /// It fills no whole tiles. The code that no launch has reached is added to it.
    Ragged,
}

impl Size {
    pub const ALL: [Self; 3] = [Self::Large, Self::Small, Self::Ragged];

    /// The value of every argument. The last leaves a remainder when it is divided by any power of two, and then by 4.
    pub fn argument(self) -> u32 {
        [8192, 256, 0b1_0101_0101][self as usize]
    }

    /// Those of a loop whose length depends on data.
    pub fn open_trips(self) -> f64 {
        if self == Self::Large { 1024.0 } else { 16.0 }
    }
}

pub type BySize = [f64; Size::ALL.len()];

/// All is for one wave. Each list is for a large, a small and a ragged launch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Job {
    /// Without the open loops.
    pub cycles: BySize,
    /// Its share of the problem: the different bytes that it stores or, in a reduction, that it loads.
    pub bytes: BySize,
    /// This and the next two are for the large launch.
    pub flops: f64,
    /// The atomic operations on global memory that must take turns: all of those of a wave that meet at one address.
    pub atomics: f64,
    /// How many times as many instructions the busiest wave of a block runs as the mean; 0 where no block could be followed.
    pub imbalance: f64,
    /// Each before those inside it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub open_loops: Vec<OpenLoop>,
}

/// A loop whose length depends on data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OpenLoop {
    /// The place of the open loop around it.
    pub parent: Option<usize>,
    /// With one trip each time that it is entered, and without the open loops inside it.
    pub cycles: BySize,
    /// What a trip adds to its counter, or 0. With the next three, this shows how far it is unrolled.
    pub step: u32,
    pub loaded_bytes: u64,
    pub stored_bytes: u64,
    pub flops: u64,
}

/// A job with what explains it.
#[derive(Clone, Debug, PartialEq)]
pub struct ExplainedJob {
    pub job: Job,
    /// The costliest kinds of instruction.
    pub culprits: Vec<Culprit>,
    /// The first line of each open loop.
    pub open_lines: Vec<u32>,
    pub scatter: Option<Scatter>,
}

/// One mnemonic, and the time that it takes or makes others wait.
#[derive(Clone, Debug, PartialEq)]
pub struct Culprit {
    pub mnemonic: String,
    pub shares: BySize,
    /// For each size, the instruction that costs most.
    pub worst: [Place; Size::ALL.len()],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub line: u32,
    pub source: Option<Source>,
    pub cause: Cause,
}

impl Job {
    /// How often the code of each open loop counts, where each makes so many trips.
    pub fn open_weights(&self, trips: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut weights = Vec::<f64>::new();
        for (index, own) in self.open_loops.iter().enumerate() {
            weights.push(trips(index) * own.parent.and_then(|parent| weights.get(parent)).unwrap_or(&1.0));
        }
        weights
    }

    pub fn all_cycles(&self, size: Size, trips: impl Fn(usize) -> f64) -> f64 {
        let open = self.open_loops.iter().zip(self.open_weights(trips));
        self.cycles[size as usize] + open.map(|(own, weight)| weight * own.cycles[size as usize]).sum::<f64>()
    }
}
