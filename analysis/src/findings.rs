//! The results. These types are the JSON format, so fields are added but never renamed or removed.
//! The passes keep their own working types.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::{Category, DataType, Diagnostic, Severity, Source, Unit};
use warpwave_models::MemoryLevel;

/// Declares a result type.
macro_rules! findings {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)] #[non_exhaustive] $item)* };
}

pub(crate) use findings;

/// Declares a closed set of words.
macro_rules! words {
    ($($item:item)*) => { $(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        $item
    )* };
}

pub(crate) use words;

findings! {
    pub struct KernelReport {
        pub name: String,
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
        /// The changes that are worth most, the best first. Null unless it was asked for.
        pub advice: Option<Vec<Advice>>,
        pub diagnostics: Vec<Diagnostic>,
        #[serde(skip)]
        pub detail: Option<Box<Detail>>,
        /// For each trip count in the settings, whether this kernel has the loop that it names.
        #[serde(skip)]
        pub used_trips: Vec<bool>,
    }

    /// Missing waits and short stalls give wrong results, and are among the kernel's diagnostics.
    #[derive(Default)]
    pub struct WaitCheck {
        pub missing_waits: u64,
        pub short_stalls: u64,
        pub unfinished_stores: u64,
        pub strict_waits: u64,
        pub idle_waits: u64,
        /// The first few of each of the last three kinds, those in the hot region first.
        pub remarks: Vec<Diagnostic>,
    }

    /// A change, and the estimate if it removed its cause wholly and cost nothing else.
    pub struct Advice {
        pub kind: AdviceKind,
        pub action: String,
        pub lines: Vec<u32>,
        pub source: Option<Source>,
        pub cycles: f64,
        pub fma_utilization: Option<f64>,
    }

    pub struct DeviceFacts {
        pub id: String,
        pub name: String,
        pub memory_gb_per_s: f64,
    }

    pub struct Resources {
        /// Per lane, accumulator registers included.
        pub vector_registers: u32,
        /// False where the listing has no metadata and the figure is the highest register named plus 1.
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

    #[derive(Copy, Default)]
    pub struct Spills {
        pub loads: u64,
        pub stores: u64,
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
        pub chains: Chains,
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
        /// The most that one access touches, of those whose stride is known.
        pub most_cache_lines: Option<u32>,
        pub scattered: Vec<Scattered>,
        /// The accesses whose stride is not known.
        pub unknown_lines: Vec<u32>,
    }

    /// A global access that touches more cache lines than its bytes would fill.
    pub struct Scattered {
        pub line: u32,
        pub mnemonic: String,
        pub source: Option<Source>,
        pub cache_lines: u32,
        pub cache_lines_if_dense: u32,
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

    pub struct Chains {
        pub recurrence_cycles: f64,
        pub recurrence: Option<Chain>,
        /// The longest chain within one iteration.
        pub critical_path_cycles: u64,
        pub critical_path: Option<Chain>,
        /// The least covered first.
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
        /// A pipe of the model, `wave` for a wave's own issue pace, or `recurrence`.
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

    /// What only line-by-line views and charts need.
    pub struct Detail {
        /// The hot region, each instruction once.
        pub lines: Vec<AnnotatedLine>,
        /// The whole kernel, in code order.
        pub blocks: Vec<BlockFacts>,
        /// The opcodes of the hot region, in brief, in the order they run.
        pub schedule: Vec<String>,
        /// Pairs of (line, live registers) along the whole kernel.
        pub live_registers: Vec<(u32, u32)>,
        /// Pairs of (registers, waves per SIMD) at the top of each step.
        pub staircase: Vec<(u32, f64)>,
        pub timeline: Option<Timeline>,
        /// The whole kernel, for comparing.
        #[serde(skip)]
        pub(crate) code: Vec<crate::code::CodeLine>,
        /// What the estimate depends on, apart from the code.
        #[serde(skip)]
        pub(crate) conditions: BTreeMap<String, String>,
        /// Changes with the code and its declared resources, and with nothing else.
        #[serde(skip)]
        pub(crate) fingerprint: u64,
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
        /// For a shared-memory access whose addresses are known; 1 is conflict-free.
        pub shared_conflict: Option<u32>,
        /// For a global access whose stride is known.
        pub cache_lines: Option<u32>,
        pub is_spill: bool,
        pub on_recurrence: bool,
        pub on_critical_path: bool,
        /// The lines of the instructions that it waits for.
        pub waits_for: Vec<u32>,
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
    }

    #[non_exhaustive]
    pub enum AdviceKind {
        RemoveSharedConflicts,
        RemoveRegisterConflicts,
        RemoveSpills,
        PairFmas,
        FewerRegisters,
        LessSharedMemory,
        SplitChain,
        CoverWaits,
        FewerSharedLoads,
        FewerGlobalLoads,
        LessOverhead,
    }

    pub enum BlockSizeSource {
        Given,
        Declared,
        /// The largest size that the kernel was compiled for.
        LaunchBound,
        Unknown,
    }

    pub enum RegionKind {
        Loop,
        /// The end of a listing that is cut off, taken as a loop body.
        Truncated,
        StraightLine,
        /// Chosen with `--lines`, and taken as a loop body.
        Lines,
    }

    /// Where a cycle went.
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

    pub enum Activity {
        Fma,
        OtherWork,
        /// A wave waits for this; a pipe serves this kind of memory.
        Stall(Cause),
        /// The wave could issue, but its pipe or the issue slot is taken.
        Ready,
    }

    pub enum Bottleneck {
        FmaPipe,
        OtherWork,
        BankConflicts,
        Dependences,
        SharedBandwidth,
        SharedLatency,
        GlobalBandwidth,
        GlobalLatency,
        ConstantMemory,
        Barriers,
        Branches,
    }
}

impl Cause {
    pub const ALL: [Self; 10] = {
        use Cause::*;
        [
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
            Self::BankConflicts => "bank conflicts",
            Self::Dependences => "dependences",
            Self::SharedMemory => "shared memory",
            Self::GlobalMemory => "global memory",
            Self::ConstantMemory => "scalar loads",
            Self::Barriers => "barriers",
            Self::Branches => "branches",
        })
    }
}

/// `FP32`, `FP16 matrix`.
impl std::fmt::Display for WorkShare {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "{}{}",
            format!("{:?}", self.data_type).to_uppercase(),
            if self.unit == Unit::Matrix { " matrix" } else { "" }
        )
    }
}

impl KernelReport {
    /// The diagnostics that put the figures in doubt.
    pub fn doubts(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Doubt)
    }
}

impl HotRegion {
    pub fn spent_on(&self, cause: Cause) -> f64 {
        self.budget.get(&cause).copied().unwrap_or_default()
    }
}

impl Advice {
    /// The action with its place: `pair or pack the 256 v_fmac that issue singly (lines 120-380)`.
    pub fn describe(&self) -> String {
        let lines = match self.lines[..] {
            [] => return self.action.clone(),
            [line] => format!("line {line}"),
            [first, .., last] => format!("lines {first}-{last}"),
        };
        format!("{} ({lines}{})", self.action, self.source.as_ref().map(|it| format!(", {it}")).unwrap_or_default())
    }

    /// `~50% -> up to ~97%`
    pub fn price(&self, now: &HotRegion) -> String {
        let percent = |fraction: f64| format!("~{:.*}%", usize::from(fraction < 0.0995), 100.0 * fraction);
        match now.fma_utilization.zip(self.fma_utilization) {
            Some((before, after)) => format!("{} -> up to {}", percent(before), percent(after)),
            None => format!("~{:.0} -> down to ~{:.0} cycles", now.cycles, self.cycles),
        }
    }
}

impl Spills {
    pub fn total(self) -> u64 {
        self.loads + self.stores
    }
}

/// Estimates are rounded, so that the output does not claim more digits than it has.
pub(crate) fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale
}
