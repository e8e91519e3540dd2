//! Holds what the gate and `diff` need to know of a kernel beyond its report. None of it is in a report's JSON.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::{Category, Class, InstructionId, Kernel, Source};

use crate::job::{ExplainedJob, Job};
use crate::launch::LaunchReport;
use crate::timing::Cause;

/// The names of the [`Digest::conditions`] that a launch sets.
pub const LAUNCH_CONDITIONS: [&str; 2] = ["block_size", "shared_bytes"];

/// Each part is `None` unless it was asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evidence {
    pub digest: Option<Box<Digest>>,
    /// The whole kernel, for comparing.
    pub code: Option<Box<Comparable>>,
    /// Equal for a binary and its listing.
    pub code_hash: Option<u64>,
    /// For charts and pages: each launch that is given, or a line and the reason for a refusal.
    pub launches: Vec<Result<LaunchReport, (u32, String)>>,
    /// For each trip count in the settings, whether this kernel has the loop that it names.
    pub used_trips: Vec<bool>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Digest {
    /// What the estimate depends on, apart from the code. Like `fingerprint`, only filled in for a baseline.
    pub conditions: Vec<(&'static str, String)>,
    /// Changes with the code and its declared resources, and with nothing else.
    pub fingerprint: u64,
    pub first_version_fingerprints: [u64; 3],
    /// The hot region, each instruction once.
    pub stretches: Vec<Stretch>,
    /// A line for each kind of instruction, with the names that an opcode pattern can know it by, in lower case.
    pub opcodes: String,
    /// For each cause, the line that is most to blame.
    pub costliest: Vec<Loss>,
    /// By line, the mnemonics that diagnostics are about.
    pub diagnosed: BTreeMap<u32, String>,
    /// Empty where no fact is open, or none can change the verdict.
    pub guesses: Vec<Guess>,
    /// Where a baseline needs it, and no launch is given or data decides its course.
    pub job: Option<ExplainedJob>,
    /// Each launch that is given, on each plausible device.
    pub timings: Vec<Timing>,
    /// The whole kernel's opcodes, where a rule counts them.
    pub all_opcodes: Vec<OpcodeLines>,
    /// For a baseline: by mnemonic, the lines of the instructions that take a time which no model has.
    pub untimed: BTreeMap<String, Vec<u32>>,
    /// For a baseline: the instructions that wait for other waves at a barrier.
    pub barriers: usize,
    /// Those of the lines that a finding may point at.
    pub sources: BTreeMap<u32, Source>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpcodeLines {
    /// Those that a pattern can know it by, in lower case.
    pub names: Vec<String>,
    pub lines: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    pub grid: String,
    pub args: String,
    pub device: Value,
    /// Or a line and the reason for a refusal.
    pub result: Result<Box<LaunchTime>, (u32, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LaunchTime {
    pub report: LaunchReport,
    /// The lines of the loops and branches, and of the accesses, whose cost data could raise.
    pub guessed_ways: Vec<u32>,
    pub guessed_addresses: Vec<u32>,
    pub scatter: Option<Scatter>,
    /// For each cause, and in memory for each mnemonic: its cycles, and the instruction that is most to blame.
    pub losses: Vec<Loss>,
}

/// The accesses that use at most half of the sectors that they touch.
#[derive(Clone, Debug, PartialEq)]
pub struct Scatter {
    /// Of all the sectors that the kernel touches.
    pub share: f64,
    /// Those of the worst.
    pub line: u32,
    pub source: Option<Source>,
}

impl Scatter {
    pub fn at(kernel: &Kernel, id: InstructionId, share: f64) -> Self {
        Self { share, line: kernel[id].line, source: kernel.sources.at(id) }
    }
}

/// Instructions that are alike, on lines in a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub first_line: u32,
    pub length: u8,
    /// An index into [`Digest::opcodes`].
    pub mnemonic: u32,
    /// Of each instruction.
    pub executions: u32,
    pub shared_conflict: u8,
    pub bank_conflict: bool,
    pub is_spill: bool,
}

impl Stretch {
    pub fn lines(&self) -> Range<u32> {
        self.first_line..self.first_line + u32::from(self.length)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub cause: Cause,
    pub cycles: f64,
    pub line: u32,
    pub mnemonic: String,
    pub source: Option<Source>,
}

impl Digest {
    /// In the launch that has most.
    pub fn scatter(&self) -> Option<&Scatter> {
        let of_launches = self.timings.iter().filter_map(|it| it.result.as_ref().ok()?.scatter.as_ref());
        let of_job = self.job.iter().filter(|_| self.timings.is_empty()).flat_map(|job| &job.scatter);
        of_launches.chain(of_job).max_by(|a, b| a.share.total_cmp(&b.share))
    }

    pub fn opcodes(&self) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        self.opcodes.split('\n').map(|names| names.split(' '))
    }
}

words! {
    /// Named as in a policy.
    pub enum Fact {
        BlockSize,
        SharedBytes,
        Registers,
        WaveSize,
        Device,
    }
}

/// One way in which the open facts may lie, and what follows from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Guess {
    pub values: BTreeMap<Fact, Value>,
    pub fma_utilization: Option<f64>,
    pub job: Option<Job>,
    pub waves_per_simd: f64,
    pub vector_registers: u32,
    pub shared_conflict: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    /// As a policy would state it.
    pub text: String,
    /// Equal for the guesses on two versions of a kernel that belong together.
    pub key: String,
}

#[derive(Clone, Debug)]
pub struct Comparable {
    pub lines: Vec<CodeLine>,
    pub fingerprint: u64,
    pub kernel: Kernel,
}

impl PartialEq for Comparable {
    fn eq(&self, other: &Self) -> bool {
        (&self.lines, self.fingerprint) == (&other.lines, other.fingerprint)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct CodeLine {
    pub id: InstructionId,
    pub target: Option<InstructionId>,
    /// The next instruction can follow it.
    pub falls_through: bool,
    pub line: u32,
    pub text: String,
    pub mnemonic: String,
    pub class: Class,
    pub category: Category,
    pub is_hot: bool,
    /// Equal for instructions that are the same.
    pub identity: u64,
    /// Equal for instructions that are the same but for their registers.
    pub shape: u64,
    /// Says which instructions the operands come from, whatever the registers are called.
    pub wiring: u64,
    /// The control code, in words.
    pub schedule: Option<String>,
}
