//! Says where the hot region's time goes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::Source;

findings! {
    pub struct Chains {
        pub recurrence_cycles: f64,
        pub recurrence: Option<Chain>,
        /// The longest chain within one iteration.
        pub critical_path_cycles: u64,
        pub critical_path: Option<Chain>,
        /// The least covered first; at most 10,000.
        pub waits: Vec<WaitFacts>,
        pub lone_wave_cycles: f64,
        /// Waves that it takes for a pipe, and not latency, to set the pace.
        pub waves_to_hide_latency: u32,
    }

    pub struct Chain {
        pub lines: Vec<u32>,
        /// The most frequent opcode, and how often it occurs in the chain.
        pub mnemonic: String,
        pub mnemonic_count: u32,
        /// The register of the chain's last link.
        pub register: Option<String>,
    }

    pub struct WaitFacts {
        pub line: u32,
        /// The counter or scoreboard; null where the wait is inferred from a dependence.
        pub counter: Option<String>,
        pub at_most: u32,
        pub producer_line: u32,
        pub producer_mnemonic: String,
        pub producer_source: Option<Source>,
        pub cause: Cause,
        pub latency: u32,
        /// The wave's own work between the two.
        pub covering_instructions: u64,
        pub covering_cycles: u64,
        /// What is left for other waves to hide.
        pub exposed_cycles: u64,
    }

    pub struct Bound {
        /// A pipe of the model, `dram`, `wave` for a wave's own issue pace, or `recurrence`.
        pub name: String,
        pub cycles: f64,
    }

    pub struct ByMemoryLevel {
        pub l1: Estimate,
        pub l2: Estimate,
        pub dram: Estimate,
    }

    #[derive(Copy)]
    pub struct Estimate {
        pub cycles: f64,
        pub fma_utilization: Option<f64>,
    }
}

words! {
    /// Where a cycle went.
    #[non_exhaustive]
    pub enum Cause {
        FmaAtPeak,
        FmaBelowPeak,
        OtherWork,
        BankConflicts,
        Dependences,
        SharedMemory,
        GlobalMemory,
        ConstantMemory,
        Barriers,
        /// Taken branches and instruction-cache misses.
        Branches,
    }

    #[non_exhaustive]
    pub enum Bottleneck {
        FmaPipe,
        OtherWork,
        BankConflicts,
        Dependences,
        SharedBandwidth,
        SharedLatency,
        L1Bandwidth,
        DramBandwidth,
        GlobalLatency,
        ConstantMemory,
        Barriers,
        Branches,
        /// This and the next five bound only a launch.
        L2Bandwidth,
        LastLevelBandwidth,
        Atomics,
        /// Too few blocks for the device, or a last round that leaves most of it idle.
        Grid,
        BlockStarts,
        LaunchCost,
        /// For a loop: bulk copies keep the unit's port full.
        CopyBandwidth,
    }
}

impl Cause {
    pub const ALL: &[Self] = {
        use Cause::*;
        &[
            FmaAtPeak,
            FmaBelowPeak,
            OtherWork,
            BankConflicts,
            Dependences,
            SharedMemory,
            GlobalMemory,
            ConstantMemory,
            Barriers,
            Branches,
        ]
    };
}

impl std::fmt::Display for Cause {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::FmaAtPeak => "FMA at peak",
            Self::FmaBelowPeak => "FMA below peak rate",
            Self::OtherWork => "other work",
            Self::BankConflicts => "register banks",
            Self::Dependences => "dependences",
            Self::SharedMemory => "shared memory",
            Self::GlobalMemory => "global memory",
            Self::ConstantMemory => "scalar loads",
            Self::Barriers => "barriers",
            Self::Branches => "branches",
        })
    }
}

impl Bottleneck {
    /// The part of a cycle budget that has its name.
    pub fn cause(self) -> Option<Cause> {
        use Bottleneck::*;
        Some(match self {
            OtherWork => Cause::OtherWork,
            BankConflicts => Cause::BankConflicts,
            Dependences => Cause::Dependences,
            SharedBandwidth | SharedLatency => Cause::SharedMemory,
            L1Bandwidth | L2Bandwidth | LastLevelBandwidth | DramBandwidth | CopyBandwidth | GlobalLatency
            | Atomics => Cause::GlobalMemory,
            ConstantMemory => Cause::ConstantMemory,
            Barriers => Cause::Barriers,
            Branches => Cause::Branches,
            FmaPipe | Grid | BlockStarts | LaunchCost => return None,
        })
    }
}

impl std::fmt::Display for Bottleneck {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::FmaPipe => "FMA pipe",
            Self::OtherWork => "other work",
            Self::BankConflicts => "register banks",
            Self::Dependences => "dependences",
            Self::SharedBandwidth => "shared bandwidth",
            Self::SharedLatency => "shared latency",
            Self::L1Bandwidth => "L1 bandwidth",
            Self::DramBandwidth => "DRAM bandwidth",
            Self::L2Bandwidth => "L2 bandwidth",
            Self::LastLevelBandwidth => "last-level bandwidth",
            Self::CopyBandwidth => "copy bandwidth",
            Self::Atomics => "atomics",
            Self::Grid => "too few blocks",
            Self::BlockStarts => "block starts",
            Self::LaunchCost => "launch cost",
            Self::GlobalLatency => "global latency",
            Self::ConstantMemory => "scalar loads",
            Self::Barriers => "barriers",
            Self::Branches => "branches",
        })
    }
}

/// Where global loads are assumed to find their data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MemoryLevel {
    L1,
    L2,
    Dram,
    /// DRAM for data that no other wave or block reads, and L2 for the rest.
    #[default]
    Auto,
}

impl MemoryLevel {
    /// The levels themselves.
    pub const ALL: [Self; 3] = [Self::L1, Self::L2, Self::Dram];
}

impl std::fmt::Display for MemoryLevel {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::L1 => "L1",
            Self::L2 => "L2",
            Self::Dram => "DRAM",
            Self::Auto => "L2 or DRAM",
        })
    }
}
