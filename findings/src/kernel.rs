//! Describes a kernel as a whole.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::{Code, Diagnostic, Severity};

use crate::advice::Advice;
use crate::detail::Detail;
use crate::evidence::{Evidence, Guess};
use crate::gemm::Trick;
use crate::region::{HotRegion, Spills};

findings! {
    /// All that was found about one kernel.
    pub struct KernelReport {
        pub name: String,
        /// What sets it apart from others of its name, such as `num_warps=8 num_stages=3` in a Triton cache.
        pub variant: Option<String>,
        pub file: String,
        pub line: u32,
        pub target: String,
        /// The timings that the target's model was compared with; null where it has not been checked against hardware.
        pub checked_against: Option<String>,
        pub device: DeviceFacts,
        pub wave_size: u32,
        pub instructions: u64,
        pub unknown_instructions: u64,
        pub resources: Resources,
        pub occupancy: Occupancy,
        /// Every loop, in code order.
        pub loops: Vec<LoopFacts>,
        pub hot_region: HotRegion,
        /// Over the whole kernel; null where the listing does not show its waits.
        pub wait_check: Option<WaitCheck>,
        /// Null where nothing is stored to shared memory.
        pub race_check: Option<RaceCheck>,
        /// The changes that are worth most, the best first. Null unless it was asked for.
        pub advice: Option<Vec<Advice>>,
        /// What a GEMM's tricks buy. Null unless advice was asked for.
        pub tricks: Option<Vec<Trick>>,
        pub diagnostics: Vec<Diagnostic>,
        /// `None` unless it was asked for.
        #[serde(skip)]
        pub detail: Option<Box<Detail>>,
        #[doc(hidden)]
        #[serde(skip)]
        pub evidence: Evidence,
    }

    /// Races give wrong results, and the first few are among the kernel's diagnostics.
    pub struct RaceCheck {
        /// The stores to shared memory whose data another wave touches with no barrier between.
        pub races: u64,
        /// Loads and stores in the listing, without atomics.
        pub checked_accesses: u64,
        pub unchecked_accesses: u64,
    }

    /// Missing waits, short stalls and stale reuse flags give wrong results, and are among the kernel's diagnostics.
    #[derive(Default)]
    pub struct WaitCheck {
        pub missing_waits: u64,
        pub short_stalls: u64,
        pub stale_reuses: u64,
        pub unfinished_stores: u64,
        pub strict_waits: u64,
        pub idle_waits: u64,
        /// Asynchronous copies to shared memory. Whether their data is waited for is not checked.
        pub unchecked_copies: u64,
        /// The first few of each of the last three kinds, those in the hot region first.
        pub remarks: Vec<Diagnostic>,
    }

    pub struct DeviceFacts {
        pub id: String,
        pub name: String,
        /// With its vendor, such as `NVIDIA Hopper`.
        pub chip: String,
        pub memory_gb_per_s: f64,
    }

    pub struct Resources {
        /// Per lane, accumulator registers included.
        pub vector_registers: u32,
        /// False where neither the listing nor an option gives it, and the figure is the highest register named plus 1.
        pub vector_registers_declared: bool,
        /// What occupancy goes by.
        pub allocated_vector_registers: u32,
        pub peak_live_registers: u32,
        pub peak_live_line: u32,
        pub scalar_registers: u32,
        /// Per workgroup, static and dynamic; null where the kernel uses some and the amount is not known.
        pub shared_bytes: Option<u32>,
        pub scratch_bytes: Option<u32>,
        /// Loads and stores of per-thread scratch memory, in the whole kernel.
        pub spills: Spills,
    }

    pub struct Occupancy {
        pub waves_per_simd: f64,
        pub max_waves_per_simd: u32,
        pub limiter: Limiter,
        pub block_size: Option<u32>,
        pub block_size_source: BlockSizeSource,
        /// The shared memory counted per workgroup: a lower bound where `resources.shared_bytes` is null.
        pub shared_bytes_counted: u32,
        /// The block size or the shared memory is not known, so the real figure may be lower.
        pub is_upper_bound: bool,
        /// The nearest change that gives more waves.
        pub gain: Option<OccupancyStep>,
        /// The nearest change that gives fewer.
        pub loss: Option<OccupancyStep>,
    }

    #[derive(Copy)]
    pub struct OccupancyStep {
        /// Registers or shared memory.
        pub resource: Limiter,
        /// Registers per lane, or bytes per workgroup.
        pub amount: u32,
        pub waves_per_simd: f64,
    }

    /// Counts for one pass of a loop's body along the assumed path, inner loops once.
    pub struct LoopFacts {
        pub label: Option<String>,
        pub first_line: u32,
        pub last_line: u32,
        /// 1 for an outermost loop.
        pub depth: u32,
        /// Known only for inner loops, whose counts weigh in their enclosing loop.
        pub trips: Option<u32>,
        pub instructions: u64,
        pub fma_instructions: u64,
        pub flops: u64,
    }
}

words! {
    #[non_exhaustive]
    pub enum Limiter {
        /// The SIMD has no more wave slots.
        Waves,
        Registers,
        SharedMemory,
        ScalarRegisters,
        Workgroups,
        Barriers,
        /// The slots that are left do not hold another whole workgroup.
        BlockSize,
        TensorMemory,
    }

    #[non_exhaustive]
    pub enum BlockSizeSource {
        Given,
        Declared,
        /// The largest size that the kernel was compiled for.
        LaunchBound,
        Unknown,
    }
}

impl KernelReport {
    /// Its own figures, as a guess that assumes nothing more.
    #[doc(hidden)]
    pub fn as_guess(&self) -> Guess {
        let hot = &self.hot_region;
        Guess {
            values: Default::default(),
            fma_utilization: hot.fma_utilization,
            job: self.evidence.digest.as_ref().and_then(|digest| Some(digest.job.as_ref()?.job.clone())),
            waves_per_simd: self.occupancy.waves_per_simd,
            vector_registers: self.resources.vector_registers,
            shared_conflict: hot.shared_memory.worst_conflict,
        }
    }

    /// The diagnostics that show the code to be wrong.
    pub fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        use Code::*;
        let is_fault = |code| {
            matches!(
                code,
                MissingWait
                    | ShortStall
                    | StaleReuse
                    | SharedRace
                    | Deadlock
                    | IllegalInstruction
                    | UndeclaredRegister
                    | BlockExceedsBound
            )
        };
        self.diagnostics.iter().filter(move |diagnostic| is_fault(diagnostic.code))
    }

    /// The diagnostics that put the figures in doubt.
    pub fn doubts(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Doubt)
    }
}

impl std::fmt::Display for Limiter {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::Waves => "wave slots",
            Self::Registers => "registers",
            Self::SharedMemory => "shared memory",
            Self::ScalarRegisters => "scalar registers",
            Self::Workgroups => "workgroup slots",
            Self::Barriers => "barriers",
            Self::BlockSize => "block size",
            Self::TensorMemory => "tensor memory",
        })
    }
}

impl WaitCheck {
    /// Those that give wrong results.
    pub fn faults(&self) -> u64 {
        self.missing_waits + self.short_stalls + self.stale_reuses
    }
}
