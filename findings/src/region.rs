//! Says what the hot region holds.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::{Category, DataType, Source, Unit};

use crate::gemm::Gemm;
use crate::roles::Role;
use crate::timing::{Bottleneck, Bound, ByMemoryLevel, Cause, Chains, MemoryLevel};

findings! {
    /// All counts and cycles are for one wave and one iteration.
    pub struct HotRegion {
        pub kind: RegionKind,
        pub label: Option<String>,
        pub first_line: u32,
        pub last_line: u32,
        /// The source line that most of its instructions come from; null where the listing has no source locations.
        pub source: Option<Source>,
        pub instructions: u64,
        pub fma_instructions: u64,
        pub flops: u64,
        pub fma_density: f64,
        /// Instructions on branches that the assumed path does not take.
        pub skipped_instructions: u64,
        pub mix: BTreeMap<Category, u64>,
        /// Most FLOPs first. Utilization is for the first.
        pub work: Vec<WorkShare>,
        pub shared_memory: SharedMemory,
        pub global_memory: GlobalMemory,
        pub spills: Spills,
        pub reuse: Reuse,
        /// Null unless most multiply-adds accumulate products of two loaded operands.
        pub gemm: Option<Gemm>,
        pub chains: Chains,
        /// Empty unless the waves were simulated each on its own path. The cycles are then those of the whole unit for
        /// as much of the main work as one iteration has, whichever role does it.
        pub roles: Vec<Role>,
        /// Estimated SIMD time, with `waves` waves resident and global loads served from `memory`.
        pub cycles: f64,
        pub waves: f64,
        pub memory: MemoryLevel,
        /// Null where the model has no peak for the work, or the listing does not show how much it is.
        pub fma_utilization: Option<f64>,
        /// The whole device at boost clock, if it ran nothing but this loop.
        pub tflops: Option<f64>,
        pub peak_tflops: Option<f64>,
        pub bottleneck: Bottleneck,
        /// Sums to `cycles`.
        pub budget: BTreeMap<Cause, f64>,
        /// Lower bounds on `cycles`, worked out without simulation; the highest first.
        pub bounds: Vec<Bound>,
        pub by_memory_level: ByMemoryLevel,
    }

    #[derive(Copy, Default)]
    pub struct Spills {
        pub loads: u64,
        pub stores: u64,
    }

    pub struct WorkShare {
        pub unit: Unit,
        pub data_type: DataType,
        pub instructions: u64,
        pub flops: u64,
    }

    #[derive(Default)]
    pub struct Traffic {
        pub loads: u64,
        pub stores: u64,
        /// Requested by the wave; null where an instruction does not show its size.
        pub bytes: Option<u64>,
        pub flops_per_byte: Option<f64>,
    }

    pub struct SharedMemory {
        #[serde(flatten)]
        pub traffic: Traffic,
        /// 1 is conflict-free. Null where there is no access, or where no conflict was found and some address is not known.
        pub worst_conflict: Option<u32>,
        pub conflicts: Vec<Conflict>,
        /// The accesses whose addresses could not be worked out. They are charged no conflict.
        pub unknown_lines: Vec<u32>,
    }

    /// A shared-memory access with a bank conflict, in its worst iteration.
    pub struct Conflict {
        pub line: u32,
        pub mnemonic: String,
        pub source: Option<Source>,
        /// The most different words that a group of lanes needs from one bank.
        pub ways: u32,
        pub passes: u32,
        pub passes_without_conflict: u32,
    }

    pub struct GlobalMemory {
        #[serde(flatten)]
        pub traffic: Traffic,
        /// The most that one access touches. Null where none is known to be scattered and some address is not known.
        pub most_cache_lines: Option<u32>,
        pub scattered: Vec<Scattered>,
        /// The accesses whose lanes are an unknown distance apart, as where addresses depend on data. They are charged as coalesced.
        pub unknown_lines: Vec<u32>,
        /// The part of `bytes` that scalar loads stream.
        pub scalar_bytes: u64,
        /// What the estimate takes to move to or from DRAM.
        pub dram_bytes: f64,
        /// The accesses with data that no other block touches.
        pub streaming_lines: Vec<u32>,
        /// The accesses for which that could not be told.
        pub unknown_sharing_lines: Vec<u32>,
    }

    /// A global access that touches more cache lines than its bytes would fill.
    pub struct Scattered {
        pub line: u32,
        pub mnemonic: String,
        pub source: Option<Source>,
        pub cache_lines: u32,
        pub cache_lines_if_dense: u32,
        /// Its lanes are an unknown argument apart, which is taken to be a long, aligned row.
        pub stride_is_assumed: bool,
    }

    pub struct Reuse {
        /// Null where the chip has no reuse cache that code controls.
        pub cache_hits: Option<u64>,
        /// Null where the chip has no register banks that can conflict.
        pub bank_conflicts: Option<u64>,
        pub bank_conflicts_without_cache: Option<u64>,
        /// Vector register operands of ALU instructions: what `cache_hits` is a share of.
        pub operand_reads: u64,
        /// Registers that carry a sum of products from one iteration to the next.
        pub accumulators: u32,
        /// Multiply-adds per lane for each 32-bit register that a load writes.
        pub fmas_per_loaded_register: Option<f64>,
    }
}

words! {
    #[non_exhaustive]
    pub enum RegionKind {
        Loop,
        /// The end of a listing that is cut off, taken as a loop body.
        Truncated,
        StraightLine,
        /// Chosen with `--lines`, and taken as a loop body.
        Lines,
    }
}

impl Spills {
    pub fn total(self) -> u64 {
        self.loads + self.stores
    }
}

impl HotRegion {
    pub fn spent_on(&self, cause: Cause) -> f64 {
        self.budget.get(&cause).copied().unwrap_or_default()
    }
}

/// `FP32`, `FP16 matrix`.
#[doc(hidden)]
pub fn work_name(unit: Unit, data_type: DataType) -> String {
    format!("{data_type:?}").to_uppercase() + if unit == Unit::Matrix { " matrix" } else { "" }
}

impl std::fmt::Display for WorkShare {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(&work_name(self.unit, self.data_type))
    }
}

impl std::fmt::Display for RegionKind {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::Loop => "hot loop",
            Self::Truncated => "cut-off loop",
            Self::StraightLine => "no loop",
            Self::Lines => "chosen code",
        })
    }
}
