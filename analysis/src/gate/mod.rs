//! The gate: kernels against a policy's rules and against a baseline.

mod agreement;
mod baseline;
mod comparison;
mod digest;
mod judge;
mod opcodes;
mod policy;
mod reasons;
mod review;
mod rules;
mod scope;
mod soundness;
mod waivers;

pub use baseline::{Baseline, Update};
pub(crate) use digest::{Digest, Loss};
pub use judge::{Gate, Inputs, Limits};
pub use policy::{Launch, Policy};
use schemars::JsonSchema;
pub use scope::Entries;
use serde::{Deserialize, Serialize};
use warpwave_ir::printable;

use crate::findings::{findings, words};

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
        pub findings: Vec<Finding>,
    }

    pub struct Finding {
        pub check: Check,
        /// `pass` for a finding that is waived, accepted or only for information.
        pub outcome: Outcome,
        pub line: u32,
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
    fn new(check: Check, outcome: Outcome, line: u32, message: String) -> Self {
        Self {
            check,
            outcome,
            line,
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

/// As the JSON spells it.
fn word(value: &impl Serialize) -> String {
    serde_json::to_value(value).unwrap_or_default().as_str().unwrap_or_default().into()
}

/// For a line of YAML.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `a, b and 3 more`, or `None` for no items.
pub fn first_few<T>(items: &[T], most: usize, name: impl Fn(&T) -> String) -> Option<String> {
    let more = if items.len() > most { format!(" and {} more", items.len() - most) } else { String::new() };
    (!items.is_empty()).then(|| items.iter().take(most).map(name).collect::<Vec<_>>().join(", ") + &more)
}

fn percent(fraction: f64) -> String {
    format!("{:.*}%", if fraction < 0.01 && fraction > 0.0 { 2 } else { 1 }, 100.0 * fraction)
}

/// A figure and its limit, with as many decimals as tell them apart.
fn percents_apart(own: f64, limit: f64) -> [String; 2] {
    let with = |decimals: usize| [own, limit].map(|fraction| format!("{:.decimals$}%", 100.0 * fraction));
    let plain = [own, limit].map(percent);
    std::iter::once(plain.clone()).chain((2..=4).map(with)).find(|[own, limit]| own != limit).unwrap_or(plain)
}
