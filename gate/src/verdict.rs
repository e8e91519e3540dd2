//! Declares what the gate finds, which is the JSON of `check`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_findings::{findings, words};
use warpwave_ir::{Source, printable};

use crate::wording::word;

findings! {
    pub struct Verdict {
        /// The worst of all kernels and problems.
        pub outcome: Outcome,
        /// Those that need attention first.
        pub kernels: Vec<KernelVerdict>,
        /// What kept the gate from doing its job, apart from single kernels.
        pub problems: Vec<Problem>,
        pub notes: Vec<String>,
        /// What the estimates rest on, in words.
        pub assumptions: String,
    }

    pub struct KernelVerdict {
        pub name: String,
        /// As in `analyze`.
        pub variant: Option<String>,
        pub target: String,
        /// The one that the figures are for; null for a lost kernel.
        pub device: Option<String>,
        /// For a lost kernel, the baseline.
        pub file: String,
        /// The first of the hot region.
        pub line: u32,
        pub outcome: Outcome,
        /// Null with no baseline.
        pub change: Option<Change>,
        pub fma_utilization: Option<f64>,
        /// Under the worst guess that the verdict needed.
        pub lowest_fma_utilization: Option<f64>,
        pub baseline_fma_utilization: Option<f64>,
        /// Of the launch that has lost most, or else the first; null where none is given.
        pub microseconds: Option<f64>,
        pub baseline_microseconds: Option<f64>,
        /// The share by which the time has risen: that of this launch or, with none, of a large job. Null where the
        /// two cannot be compared.
        pub time_change: Option<f64>,
        pub findings: Vec<Finding>,
    }

    pub struct Finding {
        pub check: Check,
        /// `pass` for a finding that is waived, accepted or only for information.
        pub outcome: Outcome,
        pub line: u32,
        /// What that line was compiled from, where the listing says.
        pub source: Option<Source>,
        pub message: String,
        /// What a waiver's `accepts` calls it, where one check can find different things.
        pub subject: Option<String>,
        /// What lies behind it, with lines.
        pub reasons: Vec<String>,
        /// The reason that the policy's waiver gives.
        pub waived: Option<String>,
        pub remedy: Option<Remedy>,
    }

    /// How to accept a failure, or to settle a doubt.
    #[serde(rename_all = "snake_case")]
    pub enum Remedy {
        /// A shell command.
        Command(String),
        /// An item for the policy's `waivers`.
        Waiver(String),
        /// Lines for the policy, in which the real values are to be put.
        Policy(String),
    }

    pub struct Problem {
        pub file: Option<String>,
        pub line: Option<u32>,
        pub message: String,
    }
}

words! {
    /// From best to worst.
    pub enum Outcome {
        /// No rule or baseline applies.
        Unchecked,
        Pass,
        Fail,
        CannotTell,
    }

    pub enum Change {
        Hurt,
        Lost,
        /// The two estimates rest on different things.
        Incomparable,
        Helped,
        New,
        Unchanged,
    }

    pub enum Check {
        MinFmaUtilization,
        MinFmaDensity,
        MinWaves,
        MaxRegisters,
        MaxLoopSpills,
        MaxRegisterConflicts,
        MaxSharedConflict,
        MaxMissingWaits,
        Opcodes,
        IllegalInstruction,
        UndeclaredRegister,
        BlockExceedsBound,
        Baseline,
        /// A diagnostic that puts the figures in doubt.
        Doubt,
        MaxRaces,
        MaxMicroseconds,
        MinDramUtilization,
        MaxCacheLines,
    }
}

impl Verdict {
    /// For a run that could not start.
    pub fn of_problem(problem: Problem) -> Self {
        Self {
            outcome: Outcome::CannotTell,
            kernels: Vec::new(),
            problems: vec![problem],
            notes: Vec::new(),
            assumptions: String::new(),
        }
    }
}

impl Finding {
    pub(crate) fn new(check: Check, outcome: Outcome, line: u32, message: String) -> Self {
        Self {
            check,
            outcome,
            line,
            source: None,
            message: printable(&message),
            subject: None,
            reasons: Vec::new(),
            waived: None,
            remedy: None,
        }
    }
}

impl Problem {
    pub fn new(file: Option<String>, line: Option<u32>, message: String) -> Self {
        Self { file, line, message }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}: {}", self.message),
            (Some(file), None) => write!(out, "{file}: {}", self.message),
            (None, _) => self.message.fmt(out),
        }
    }
}

impl std::error::Error for Problem {}

/// As the policy and the JSON spell it.
impl std::fmt::Display for Check {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(&word(self))
    }
}
