//! Holds what only line-by-line views and charts need.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::{Category, Source};

use crate::gemm::Accumulator;
use crate::timing::Cause;

findings! {
    /// What only line-by-line views and charts need.
    pub struct Detail {
        /// The hot region, each instruction once.
        pub lines: Vec<AnnotatedLine>,
        /// The rest of the kernel, in code order.
        pub other_lines: Vec<OtherLine>,
        /// The whole kernel, in code order.
        pub blocks: Vec<BlockFacts>,
        /// The opcodes of the hot region, in brief, in the order they run.
        pub schedule: Vec<String>,
        /// Pairs of (line, live registers) along the whole kernel.
        pub live_registers: Vec<(u32, u32)>,
        /// Pairs of (registers, waves per SIMD) at the top of each step.
        pub staircase: Vec<(u32, f64)>,
        pub timeline: Option<Timeline>,
        /// Empty unless the hot region is a GEMM.
        pub tile: Vec<Accumulator>,
    }

    /// An instruction outside the hot region.
    pub struct OtherLine {
        pub line: u32,
        pub source: Option<Source>,
        pub labels: Vec<String>,
        pub control_code: Option<String>,
        pub text: String,
        /// On a wave's first way through the code.
        pub waits_for: Vec<u32>,
    }

    /// A run of instructions that is entered only at its start and left only at its end.
    pub struct BlockFacts {
        pub first_line: u32,
        pub last_line: u32,
        /// The first lines of the blocks that can come next. Those of a call are its callee and the code after it.
        pub successors: Vec<u32>,
    }

    /// One iteration of the first wave, in cycles from its start.
    pub struct Timeline {
        pub cycles: u64,
        /// False where a very long iteration is cut short.
        pub is_whole: bool,
        pub pipes: Vec<Lane>,
        pub waves: Vec<Lane>,
        /// For the first wave.
        pub links: Vec<Link>,
    }

    pub struct Lane {
        pub name: String,
        /// Start, end and activity, in order.
        pub spans: Vec<(u64, u64, Activity)>,
    }

    /// When a load issued, and when the instruction that waits for it did.
    pub struct Link {
        /// `None` for a load of an earlier iteration.
        pub load: Option<u64>,
        pub wait: u64,
        pub cause: Cause,
    }

    pub struct AnnotatedLine {
        pub line: u32,
        pub source: Option<Source>,
        pub labels: Vec<String>,
        /// In the notation of maxas for Maxwell and Pascal, and of CuAssembler for later chips.
        pub control_code: Option<String>,
        pub text: String,
        pub mnemonic: String,
        pub category: Category,
        /// More than 1 inside an inner loop.
        pub executions: u32,
        /// This line's part of the cycle budget.
        pub budget: BTreeMap<Cause, f64>,
        pub live_registers: u32,
        pub cache_hits: u32,
        pub bank_conflict: bool,
        /// The bank of that conflict, and the registers that are read from it.
        pub conflict_bank: Option<u32>,
        pub conflict_registers: Vec<String>,
        /// For a shared-memory access whose addresses are known; 1 is conflict-free.
        pub shared_conflict: Option<u32>,
        /// For a global access whose stride is known.
        pub cache_lines: Option<u32>,
        pub is_spill: bool,
        pub on_recurrence: bool,
        pub on_critical_path: bool,
        /// The lines of all the instructions that it waits for, those before the loop included.
        pub waits_for: Vec<u32>,
    }
}

words! {
    #[non_exhaustive]
    pub enum Activity {
        Fma,
        OtherWork,
        /// A wave waits for this; a pipe serves this kind of memory.
        Stall(Cause),
        /// The wave could issue, but its pipe or the issue slot is taken.
        Ready,
    }
}
