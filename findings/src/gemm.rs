//! Describes a hot region as the matrix product that it is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

findings! {
    /// A hot region whose multiply-adds accumulate products of two loaded operands.
    pub struct Gemm {
        /// The accumulators as an outer product, the larger side first. A dot product is 1 by 1.
        pub tile: [u32; 2],
        /// The tile is a wave's, as with matrix instructions. Otherwise it is each lane's.
        pub is_per_wave: bool,
        /// Each element has two accumulators, and each product is four multiply-adds.
        pub is_complex: bool,
        /// Products added to each element in one iteration.
        pub k: u32,
        /// For the operand along each side of the tile.
        pub operand_sources: [OperandSource; 2],
        /// The loads of each. Null where the multiply-adds read memory themselves.
        pub operand_loads: [Option<Loads>; 2],
        /// The global loads that fill shared memory.
        pub staging_loads: Option<Loads>,
        /// Whether shared memory is written and read between the same barriers. Null unless the region has all three.
        pub double_buffers_shared_memory: Option<bool>,
        /// Scalar and uniform registers are left out. Null where no vector register is loaded.
        pub fmas_per_loaded_vector_register: Option<f64>,
    }

    #[derive(Copy)]
    pub struct Loads {
        /// The most common width, for each lane or for a scalar load.
        pub bytes: u32,
        /// The median of the instructions from a load to the first use of its data. Null for copies that pass no register.
        pub instructions_ahead: Option<u32>,
        /// Whether they run most of a K step ahead, which takes a second set of registers.
        pub double_buffers_registers: bool,
    }

    /// The estimate with something taken away that the code does to be fast.
    pub struct Trick {
        pub kind: TrickKind,
        pub cycles_without: f64,
        pub fma_utilization_without: Option<f64>,
    }

    /// One element of a tile or, with matrix instructions, one fragment.
    pub struct Accumulator {
        pub row: u32,
        pub column: u32,
        pub register: String,
        /// Null where the chip has no banks that can conflict.
        pub bank: Option<u32>,
        /// Its place in the order of the first K step, from 0.
        pub visit: u32,
        /// How many of its multiply-adds in an iteration have a bank conflict.
        pub conflicts: u32,
    }
}

words! {
    #[non_exhaustive]
    pub enum OperandSource {
        Shared,
        Global,
        Scalar,
        Constant,
    }

    #[non_exhaustive]
    pub enum TrickKind {
        DualIssue,
        ReuseFlags,
        /// Packed multiply-adds, or pairs of them in one instruction.
        Packing,
        /// Loads that are issued before their data is needed.
        EarlyLoads,
    }
}

impl std::fmt::Display for OperandSource {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

impl std::fmt::Display for TrickKind {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::DualIssue => "dual issue",
            Self::ReuseFlags => "reuse flags",
            Self::Packing => "paired or packed FMAs",
            Self::EarlyLoads => "early loads",
        })
    }
}
