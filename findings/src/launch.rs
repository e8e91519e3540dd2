//! Says how long a whole launch takes, and why.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::{Diagnostic, Source};

use crate::advice::{AdviceKind, with_place};
use crate::kernel::{DeviceFacts, Limiter};
use crate::region::WorkShare;
use crate::timing::{Bottleneck, Cause};

findings! {
    /// What was asked for.
    pub struct LaunchFacts {
        /// Given in a launches file.
        pub label: Option<String>,
        /// Its `n` there.
        pub size: Option<u64>,
        pub grid: [u32; 3],
        pub block_size: [u32; 3],
        /// Dynamic, for each block.
        pub shared_bytes: u32,
        pub args: String,
        pub cache: CacheState,
        pub measured_microseconds: Option<f64>,
    }

    /// Times, traffic and hit rates are estimates. Counts and bytes are totals for the launch.
    pub struct LaunchReport {
        pub name: String,
        /// As in `analyze`.
        pub variant: Option<String>,
        pub file: String,
        pub line: u32,
        pub target: String,
        pub device: DeviceFacts,
        #[serde(flatten)]
        pub launch: LaunchFacts,
        /// The mean of many launches in a row.
        pub microseconds: f64,
        /// The range that the time is likely to lie in.
        pub least_microseconds: f64,
        pub most_microseconds: f64,
        /// The timings that predictions for this device were compared with.
        pub timed_with: Option<String>,
        pub clock_mhz: f64,
        /// Multiply-add work in active lanes.
        pub flops: f64,
        /// The kind of work that has most of them, counted for whole waves.
        pub main_work: Option<WorkShare>,
        pub tflops: f64,
        /// For that kind, at boost clock.
        pub peak_tflops: Option<f64>,
        pub dram_read_bytes: f64,
        pub dram_write_bytes: f64,
        pub dram_gb_per_s: f64,
        pub bottleneck: Bottleneck,
        /// For how much of the blocks' time the bottleneck is busy, where it is a pipe or a level of memory.
        pub bottleneck_load: Option<f64>,
        /// The lines of the exits of loops whose length depends on data. Each is taken to make one trip.
        pub guessed_loops: Vec<u32>,
        pub rounds: Rounds,
        /// They add up to `microseconds`.
        pub phases: Vec<Phase>,
        /// The nearest first.
        pub levels: Vec<LevelTraffic>,
        /// Those that take most time, the worst first; for `annotate`, all in the order of the file.
        pub lines: Vec<LaunchLine>,
        /// The largest gain first.
        pub advice: Vec<LaunchAdvice>,
        pub diagnostics: Vec<Diagnostic>,
    }

    pub struct Rounds {
        pub blocks: u64,
        pub units: u64,
        /// Such as `SM` or `CU`.
        pub unit_name: String,
        /// The blocks that fit on one, and what limits them.
        pub resident_blocks: u64,
        pub limiter: Limiter,
        /// The blocks over those that fit on the device.
        pub count: f64,
    }

    pub struct Phase {
        pub kind: PhaseKind,
        /// The first and the last, for code.
        pub lines: Option<[u32; 2]>,
        pub microseconds: f64,
    }

    pub struct LevelTraffic {
        pub level: Level,
        /// Asked of it, in whole sectors.
        pub bytes: f64,
        /// The share of the loaded bytes that go no further.
        pub hit_rate: Option<f64>,
        /// The share of its sustained bandwidth.
        pub load: Option<f64>,
        /// That bandwidth.
        pub sustained_gb_per_s: Option<f64>,
    }

    pub struct LaunchLine {
        pub line: u32,
        pub text: String,
        pub source: Option<Source>,
        /// By a wave.
        pub executions: f64,
        /// Its share of the time that waves spend on it, or waiting to issue it.
        pub microseconds: f64,
        /// What most of that is spent on.
        pub cause: Option<Cause>,
        /// In the sectors of global memory that it touches; those that it uses; those that it moves to or from DRAM.
        pub bytes: f64,
        pub used_bytes: f64,
        pub dram_bytes: f64,
    }

    /// A change, and the time if it removed its cause wholly and cost nothing else.
    pub struct LaunchAdvice {
        pub kind: AdviceKind,
        pub action: String,
        pub lines: Vec<u32>,
        pub source: Option<Source>,
        pub microseconds: f64,
    }
}

words! {
    /// What the caches hold when a launch starts.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum CacheState {
        #[default]
        Cold,
        /// The launch's data, if it all fits.
        Warm,
    }

    #[non_exhaustive]
    pub enum PhaseKind {
        Launch,
        /// Units stand empty between one block and the next.
        BlockStarts,
        /// All of a kernel with no loop.
        Body,
        Prologue,
        /// With the loops inside it.
        Loop,
        BetweenLoops,
        Epilogue,
        /// The last blocks leave some of the device idle.
        Tail,
    }

    #[non_exhaustive]
    pub enum Level {
        L1,
        L2,
        LastLevel,
        Dram,
    }
}

impl LaunchAdvice {
    /// The action with its place.
    pub fn describe(&self) -> String {
        with_place(&self.action, &self.lines, &self.source)
    }
}

impl Rounds {
    /// The most blocks that a unit holds at once.
    pub fn on_busiest_unit(&self) -> u64 {
        self.resident_blocks.min(self.blocks.div_ceil(self.units))
    }
}
