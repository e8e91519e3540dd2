//! Declares the shape of a model file, once its parents are merged in. `docs/models.md` describes it for authors.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;
use warpwave_ir::{Class, DataType, Instruction, Unit, Work};

use crate::launch::{Caches, LaunchCosts};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Model {
    pub target: String,
    pub description: String,
    pub instruction_set: String,
    /// The default device.
    pub device: String,
    /// What the timing was compared with. A child does not inherit it.
    pub checked_against: Option<String>,
    /// For a target with no model of its own, the relative that stands in. Not inherited either.
    pub borrowed_from: Option<String>,
    pub residency: Residency,
    pub issue: Issue,
    pub pipes: BTreeMap<String, Pipe>,
    pub classes: BTreeMap<Class, Cost>,
    pub memory: Memory,
    pub caches: Caches,
    pub launch: LaunchCosts,
    /// Data-sheet FLOPs per SIMD per cycle.
    pub vector_peak: BTreeMap<DataType, NonZeroU32>,
    #[serde(default)]
    pub matrix_peak: BTreeMap<DataType, NonZeroU32>,
    #[serde(default)]
    pub matrix: Matrix,
    pub banks: Option<Banks>,
    pub shared_memory: Option<SharedMemory>,
    #[serde(default)]
    pub hazards: Hazards,
    pub instruction_cache: InstructionCache,
    #[serde(default)]
    pub spacing: Spacing,
}

impl Model {
    /// Pipes and shadows together.
    pub(crate) const MOST_RESOURCES: usize = 64;

    /// Data-sheet FLOPs per SIMD per cycle for work of this kind.
    pub fn peak(&self, work: Work) -> Option<f64> {
        let table = if work.unit() == Unit::Matrix { &self.matrix_peak } else { &self.vector_peak };
        let mut peak = f64::from(table.get(&work.data_type)?.get());
        if let Some(shape) = work.matrix {
            peak *= if shape.sparse { 2.0 } else { 1.0 };
            peak /= if shape.accumulates_fp32 && !shape.is_scaled && self.matrix.halves_fp32_accumulation {
                2.0
            } else {
                1.0
            };
        }
        Some(peak)
    }

    /// Whether it says what the instruction costs. No other class can stand in for one that an engine carries out.
    pub fn has_cost(&self, instruction: &Instruction) -> bool {
        let has_engine = match instruction.subclass {
            Some(Class::UnitMatrix) => self.matrix.unit.is_some(),
            Some(Class::BulkCopy) => self.memory.bulk_rate.is_some(),
            _ => true,
        };
        has_engine
            && self.classes.contains_key(&instruction.class)
            && instruction.work.is_none_or(|work| self.peak(work).is_some())
    }

    /// The time of a matrix product in its pipe, without the overhead.
    pub fn matrix_cycles(&self, work: Work) -> u32 {
        let fits = |floor: &&ShapeFloor| {
            work.matrix.is_some_and(|shape| {
                floor.rows.is_none_or(|rows| rows == shape.rows)
                    && floor.multi_block.is_none_or(|own| own == shape.multi_block)
            }) && floor.data_type.is_none_or(|own| own == work.data_type)
        };
        let at_peak = self.peak(work).map_or(0, |peak| (f64::from(work.flops) / peak).ceil() as u32);
        at_peak.max(self.matrix.floors.iter().find(fits).map_or(0, |floor| floor.cycles))
    }

    /// The cycles from a matrix instruction's issue until its result may be used, where the code must keep them.
    pub fn matrix_latency(&self, work: Work, used_as: MatrixUse) -> Option<u32> {
        let (in_pipe, after) = (self.matrix_cycles(work), self.hazards.after_matrix?);
        let fits = |rule: &&MatrixHazard| {
            rule.uses.contains(&used_as)
                && rule.data_type.is_none_or(|own| own == work.data_type)
                && rule.rows.is_none_or(|own| work.matrix.is_some_and(|shape| shape.rows == own))
                && rule.in_pipe.is_none_or(|own| own == in_pipe)
        };
        match self.hazards.matrix_uses.iter().find(fits) {
            Some(rule) => Some(rule.cycles + if rule.from_end { in_pipe } else { 0 }),
            None => (!matches!(used_as, MatrixUse::SameSum | MatrixUse::OverlappingSum)).then_some(in_pipe + after),
        }
    }
}

/// What limits the waves on one compute unit: an SM, a CU or a WGP.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Residency {
    pub simds: NonZeroU32,
    /// SIMDs in the unit that data sheets count, where that is smaller.
    pub simds_per_core: Option<NonZeroU32>,
    /// The wave size that register counts and costs are given for.
    pub wave_size: NonZeroU32,
    pub max_waves: NonZeroU32,
    pub max_groups: u32,
    /// Whether a workgroup of one wave counts against `max_groups`.
    pub counts_single_wave_groups: bool,
    pub max_block_size: u32,
    /// Per lane of a SIMD.
    pub registers: u32,
    pub register_granule: NonZeroU32,
    pub max_registers: NonZeroU32,
    /// What the compiler declares beyond the highest register that the code names.
    #[serde(default)]
    pub unnamed_registers: u32,
    /// Per lane, summed over a workgroup's waves.
    pub max_group_registers: Option<u32>,
    /// Set where accumulator registers follow the vector registers in one file; otherwise they have their own.
    pub accumulator_alignment: Option<NonZeroU32>,
    /// Pairs of (more than this many scalar registers, at most this many waves).
    #[serde(default)]
    pub scalar_register_steps: Vec<(u32, u32)>,
    pub shared_bytes: u32,
    pub max_group_shared_bytes: u32,
    pub shared_granule: NonZeroU32,
    /// What the driver adds to each workgroup.
    #[serde(default)]
    pub shared_reserved: u32,
    /// Whether a non-zero size in a listing already includes `shared_reserved`.
    #[serde(default)]
    pub listed_shared_includes_reserved: bool,
    /// Named barriers, shared by the resident workgroups.
    pub barriers: Option<u32>,
    /// The columns of tensor memory, which they share too.
    pub tensor_columns: Option<u32>,
}

impl Residency {
    pub const MOST_WAVES: u32 = 64;

    /// The bytes of a listing's sizes and addresses that are the driver's.
    pub fn shared_reserved_in_listings(&self) -> u32 {
        if self.listed_shared_includes_reserved { self.shared_reserved } else { 0 }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Issue {
    /// Cycles between a SIMD's turns. A wave issues once per turn at most.
    pub turn: NonZeroU32,
    /// A pipe that every instruction needs for one turn.
    pub slot: Option<String>,
    /// The scheduler stays with a wave until it stalls or yields. Otherwise the oldest ready wave goes.
    #[serde(default)]
    pub greedy: bool,
    /// A stall count of 0 with no yield issues the next instruction in the same slot.
    #[serde(default)]
    pub dual_issue: bool,
    /// How many waves can count down a stall at once.
    pub stall_counters: Option<NonZeroU32>,
    /// Pairs of (stall count without a yield, cycles), where the two differ.
    #[serde(default)]
    pub stalls_without_yield: Vec<(u8, u32)>,
    /// Cycles that a taken branch adds for its wave.
    pub taken_branch: u32,
    /// Cycles from the last arrival at a barrier to the release.
    pub barrier: u32,
    /// The same for a barrier in memory, and for that of a cluster. Each is `barrier` where it is left out.
    pub memory_barrier: Option<u32>,
    pub cluster_barrier: Option<u32>,
    /// The least latency of a result that is used as a guard or branch condition.
    pub condition_latency: u32,
    /// A dependent instruction that no hint holds back waits inside its pipe and blocks the other waves.
    #[serde(default)]
    pub needs_delay_hints: bool,
    /// Classes that take a wave of twice `wave_size` in one pass.
    #[serde(default)]
    pub single_pass_classes: Vec<Class>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pipe {
    /// SIMDs that take turns on it.
    pub shared_by: Option<NonZeroU32>,
    /// Instructions from one SIMD that can wait in line without holding up their waves.
    #[serde(default)]
    pub queue: u8,
    /// A wave issues nothing else while its instruction occupies the pipe.
    #[serde(default)]
    pub holds_wave: bool,
    /// Serves a wave at a time, so a wider wave takes no longer.
    #[serde(default)]
    pub per_wave: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cost {
    /// Cycles for which the instruction occupies each pipe.
    #[serde(default)]
    pub uses: BTreeMap<String, Cycles>,
    /// Cycles until the result can be used. For global memory and matrix classes it comes on top of the
    /// memory latency or the time in the matrix pipe.
    #[serde(default)]
    pub latency: Cycles,
    /// Cycles until the sources have been read, where that is later than the issue.
    #[serde(default)]
    pub release: u32,
}

/// One figure, or one for each access width: 4 bytes, 8, 16 and so on.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a number of cycles, or a list with one for each access width")]
pub enum Cycles {
    Fixed(u32),
    ByWidth(Vec<u32>),
}

impl Default for Cycles {
    fn default() -> Self {
        Self::Fixed(0)
    }
}

impl Cycles {
    pub fn at(&self, bytes: u32) -> u32 {
        match self {
            Self::Fixed(cycles) => *cycles,
            Self::ByWidth(list) => {
                let index = bytes.div_ceil(4).next_power_of_two().ilog2() as usize;
                list.get(index).or(list.last()).copied().unwrap_or_default()
            }
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    /// The mean cycles until a load returns from each level.
    pub l1: u32,
    pub l2: u32,
    pub dram: u32,
    /// How far a latency strays from its mean, either way, as a share of it.
    #[serde(default = "Memory::usual_spread")]
    pub spread: f64,
    /// The share of the data sheet's bandwidth that a stream of reads and writes reaches.
    #[serde(default = "Memory::usual_efficiency")]
    pub dram_efficiency: f64,
    /// Of the first-level cache.
    pub line_bytes: Option<NonZeroU32>,
    /// What a miss fetches, where that is less than a line.
    pub sector_bytes: Option<NonZeroU32>,
    #[serde(default)]
    pub lookup: Lookup,
    /// The bytes that a unit's copy engine moves in a cycle.
    pub bulk_rate: Option<NonZeroU32>,
}

impl Memory {
    fn usual_spread() -> f64 {
        0.15
    }

    fn usual_efficiency() -> f64 {
        0.88
    }

    pub fn sector(&self) -> u32 {
        self.sector_bytes.or(self.line_bytes).map_or(32, NonZeroU32::get)
    }
}

/// How the first-level cache serves a scattered access. A group of lanes takes a cycle for each different word that it
/// needs from one bank, or the time to look up its lines if that is longer. There are as many banks as a group has words.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    /// Consecutive lanes in a group, for each access width.
    pub lanes: Cycles,
    pub lines_per_cycle: f64,
    /// Added to the look-up of more than one line.
    pub setup_cycles: u32,
}

impl Default for Lookup {
    fn default() -> Self {
        Self { lanes: Cycles::ByWidth(vec![32, 16, 8]), lines_per_cycle: 4.0, setup_cycles: 0 }
    }
}

/// A matrix instruction occupies `pipe` for its FLOPs over the peak, adjusted as below.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Matrix {
    pub pipe: Option<String>,
    /// Cycles added to each synchronous instruction.
    pub overhead: u32,
    /// The least distance between two instructions that accumulate into the same registers.
    pub accumulate_latency: u32,
    pub halves_fp32_accumulation: bool,
    /// Bytes per cycle at which an instruction's operands come from shared memory.
    pub shared_bytes_per_cycle: Option<NonZeroU32>,
    /// Cycles that each instruction of a class takes from the pipe, in code that has matrix instructions.
    pub delayed_by: BTreeMap<Class, u32>,
    /// The first that fits gives the least cycles.
    pub floors: Vec<ShapeFloor>,
    pub shadows: Vec<Shadow>,
    pub unit: Option<UnitMatrix>,
}

/// For products that one thread issues for the whole unit. Each takes the longest of its sums, its FLOPs over the peak,
/// and its reads from shared memory.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnitMatrix {
    /// One that all SIMDs share.
    pub pipe: String,
    /// Elements of the result.
    pub sums_per_cycle: NonZeroU32,
    /// A product of fewer rows takes as long, unless two units share it.
    pub least_rows: u32,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShapeFloor {
    pub rows: Option<u8>,
    pub multi_block: Option<bool>,
    pub data_type: Option<DataType>,
    pub cycles: u32,
}

/// Other instructions that cannot issue for a while after a matrix instruction.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Shadow {
    /// Empty for every type.
    pub types: Vec<DataType>,
    /// Only where a factor takes at least this many registers.
    pub factor_registers: u32,
    pub blocks_pipe: Option<String>,
    pub blocks_classes: Vec<Class>,
    pub cycles: u32,
    /// Count `cycles` from the end of the instruction's time in the matrix pipe, not from its issue.
    pub from_end: bool,
}

/// The vector register file: register `n` is in bank `n % count`, and a bank gives one read per cycle.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Banks {
    pub count: NonZeroU32,
    /// An instruction's reads must be done this many cycles after its issue, or the scheduler freezes.
    pub window: u32,
    /// Operand collectors, used in turn. Each is held for the reads on an instruction's busiest bank.
    pub collectors: Option<NonZeroU32>,
    /// More reads than this from one bank in one instruction count as a conflict.
    pub reads_without_conflict: u32,
    pub cache: Option<OperandCache>,
}

impl Banks {
    pub const MOST: u32 = 4;
    pub const LONGEST_WINDOW: u32 = 64;
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OperandCache {
    /// Keeps every operand. Otherwise only those that the code flags.
    pub automatic: bool,
    /// Has entries for each bank within a slot, and any read displaces them.
    pub per_bank: bool,
    pub entries: NonZeroU32,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InstructionCache {
    pub bytes: u32,
    pub ways: u32,
    pub line_bytes: NonZeroU32,
    /// What a missing line costs the wave that needs it.
    pub miss_cycles: u32,
}

/// Banks are 4 bytes wide. A group of lanes takes one pass for each different word that it needs from one bank.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SharedMemory {
    /// Each pass takes this pipe for one cycle.
    pub pipe: String,
    pub loads: Banking,
    pub stores: Banking,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Banking {
    pub banks: NonZeroU32,
    /// Consecutive lanes in a group, for each access width.
    pub lanes: Cycles,
    /// Where the groups of a 16-byte access are not consecutive: the group of each four of the first 32 lanes.
    pub wide_groups: Option<[u8; 8]>,
    /// Groups are twice as large if each lane has the address of lane `i ^ 1`, or each that of lane `i ^ 2`.
    #[serde(default)]
    pub merges_pairs: bool,
}

impl Banking {
    pub const MOST_BANKS: u32 = 64;
}

/// What the hardware leaves to the code to wait for.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Hazards {
    /// Classes that need a scoreboard. Those in one list finish in the order of their issue. Any other class with a
    /// `release` needs one too, and keeps its order within its pipe.
    pub in_order: Vec<Vec<Class>>,
    /// Classes that need a scoreboard and finish in any order.
    pub unordered: Vec<Class>,
    /// For each class, the least cycles of stall counts before its result can be read.
    pub stalls: BTreeMap<Class, u32>,
    /// The same, for a result that is used as a guard.
    pub guard_stall: u32,
    /// Cycles that a consumer of this class may issue early, because it reads its operands late.
    pub late_reads: BTreeMap<Class, u32>,
    /// Cycles from the end of a matrix instruction's time in its pipe until its result may be used, other than as a sum.
    pub after_matrix: Option<u32>,
    /// The exceptions to that. The first that fits holds.
    pub matrix_uses: Vec<MatrixHazard>,
}

/// The turns between two instructions that share a register, with which an edit is safe whatever `hazards` leaves out.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Spacing {
    /// Between the plainest instructions.
    pub plain: u32,
    /// After a matrix instruction.
    pub matrix: u32,
    pub other: u32,
    /// From an instruction that sets a scoreboard to one that waits for it.
    pub scoreboard: u32,
}

impl Spacing {
    pub const MOST: u32 = 64;
}

impl Default for Spacing {
    fn default() -> Self {
        Self { plain: 6, matrix: 40, other: 16, scoreboard: 2 }
    }
}

/// What a later instruction does with a matrix instruction's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MatrixUse {
    Factor,
    /// A product of the same type adds to the very same registers.
    SameSum,
    OverlappingSum,
    /// By a vector instruction.
    Read,
    /// By a vector instruction or a load.
    Write,
    /// As the data or address of an access.
    Memory,
}

impl MatrixUse {
    pub const ALL: [Self; 6] =
        [Self::Factor, Self::SameSum, Self::OverlappingSum, Self::Read, Self::Write, Self::Memory];
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MatrixHazard {
    pub uses: Vec<MatrixUse>,
    pub data_type: Option<DataType>,
    pub rows: Option<u8>,
    /// Only for products that take this many cycles in their pipe.
    pub in_pipe: Option<u32>,
    /// From the product's issue to that of its user.
    pub cycles: u32,
    /// Count `cycles` from the end of its time in the pipe.
    #[serde(default)]
    pub from_end: bool,
}
