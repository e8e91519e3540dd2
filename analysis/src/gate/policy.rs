//! The policy file.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;
use warpwave_models::{MemoryLevel, nearest};

use super::{Check, Problem};
use crate::{BlockSize, Pattern, Percent};

const VERSION: u32 = 1;
const DEFAULT_MAX_DROP: f64 = 0.02;

/// What `warpwave check` reads and enforces. Paths are relative to this file.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Policy {
    /// The format's version, 1.
    version: Option<u32>,
    /// Listings, folders or globs. Paths on the command line take their place.
    pub inputs: Vec<String>,
    #[serde(deserialize_with = "given")]
    pub baseline: Option<String>,
    /// The share of its baseline speed that a kernel may lose; 2% if not given.
    #[serde(deserialize_with = "given")]
    max_utilization_drop: Option<Percent>,
    /// As `--target`.
    #[serde(deserialize_with = "given")]
    pub target: Option<String>,
    /// As `--device`.
    pub devices: Vec<String>,
    /// As `--model`.
    pub models: Vec<String>,
    /// As `--memory`.
    #[serde(deserialize_with = "given")]
    pub memory: Option<MemoryLevel>,
    /// Where several entries give a fact for one kernel, the last wins.
    pub launch: Vec<Launch>,
    /// Every rule that matches a kernel applies to it.
    pub rules: Vec<Rule>,
    pub(super) waivers: Vec<Waiver>,
    #[serde(skip)]
    source: Option<(String, String)>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    /// A name or glob; every kernel if not given.
    #[serde(default, deserialize_with = "given")]
    kernel: Option<Pattern>,
    /// A name or glob; every target if not given.
    #[serde(default, deserialize_with = "given")]
    target: Option<Pattern>,
    #[serde(default, deserialize_with = "given")]
    pub block_size: Option<BlockSize>,
    /// Dynamic shared memory per block.
    #[serde(default, deserialize_with = "given")]
    pub shared_bytes: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Rule {
    /// A name or glob; every kernel if not given.
    #[serde(deserialize_with = "given")]
    kernel: Option<Pattern>,
    /// A name or glob; every target if not given.
    #[serde(deserialize_with = "given")]
    target: Option<Pattern>,
    #[serde(deserialize_with = "given")]
    pub(super) min_fma_utilization: Option<Percent>,
    #[serde(deserialize_with = "given")]
    pub(super) min_fma_density: Option<Percent>,
    /// Per SIMD.
    #[serde(deserialize_with = "given")]
    pub(super) min_waves: Option<f64>,
    /// Per lane, accumulator registers included.
    #[serde(deserialize_with = "given")]
    pub(super) max_registers: Option<u32>,
    /// Scratch loads and stores per iteration.
    #[serde(deserialize_with = "given")]
    pub(super) max_loop_spills: Option<u64>,
    /// Register bank conflicts per iteration.
    #[serde(deserialize_with = "given")]
    pub(super) max_register_conflicts: Option<u64>,
    /// The worst shared-memory bank conflict in the loop; 1 allows none.
    #[serde(deserialize_with = "given")]
    pub(super) max_shared_conflict: Option<NonZeroU32>,
    /// Missing waits and stall counts that are too short, in the whole kernel.
    #[serde(deserialize_with = "given")]
    pub(super) max_missing_waits: Option<u64>,
    pub(super) opcodes: Vec<OpcodeRule>,
}

/// How often the hot region may run an opcode in one iteration.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OpcodeRule {
    /// A glob, in any case, for a mnemonic or for its start up to a `.` or `_`.
    pub pattern: Pattern,
    #[serde(default, deserialize_with = "given")]
    pub min: Option<u64>,
    #[serde(default, deserialize_with = "given")]
    pub max: Option<u64>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Waiver {
    kernel: Pattern,
    #[serde(default, deserialize_with = "given")]
    target: Option<Pattern>,
    pub check: Check,
    pub reason: String,
}

/// A key with nothing after it must not switch its rule off, or widen its entry.
fn given<'de, T: Deserialize<'de>, D: serde::Deserializer<'de>>(input: D) -> Result<Option<T>, D::Error> {
    T::deserialize(input).map(Some)
}

/// The kernels that an entry of the policy is for.
pub trait Scope {
    fn patterns(&self) -> [Option<&Pattern>; 2];

    fn covers(&self, name: &str, target: &str) -> bool {
        let [kernels, targets] = self.patterns();
        kernels.is_none_or(|it| it.matches(name)) && targets.is_none_or(|it| it.matches(target))
    }
}

impl Scope for Launch {
    fn patterns(&self) -> [Option<&Pattern>; 2] {
        [self.kernel.as_ref(), self.target.as_ref()]
    }
}

impl Scope for Rule {
    fn patterns(&self) -> [Option<&Pattern>; 2] {
        [self.kernel.as_ref(), self.target.as_ref()]
    }
}

impl Scope for Waiver {
    fn patterns(&self) -> [Option<&Pattern>; 2] {
        [Some(&self.kernel), self.target.as_ref()]
    }
}

impl Rule {
    pub(super) fn floor(min_fma_utilization: Percent) -> Self {
        Self { min_fma_utilization: Some(min_fma_utilization), ..Self::default() }
    }

    fn fault(&self) -> Option<&'static str> {
        let limits = [
            self.min_fma_utilization.is_some(),
            self.min_fma_density.is_some(),
            self.min_waves.is_some(),
            self.max_registers.is_some(),
            self.max_loop_spills.is_some(),
            self.max_register_conflicts.is_some(),
            self.max_shared_conflict.is_some(),
            self.max_missing_waits.is_some(),
            !self.opcodes.is_empty(),
        ];
        if !limits.contains(&true) {
            Some("this rule sets no limit")
        } else if self.min_waves.is_some_and(|waves| !(waves > 0.0 && waves.is_finite())) {
            Some("min_waves must be above 0")
        } else {
            self.opcodes
                .iter()
                .any(|it| it.min.is_none() && it.max.is_none())
                .then_some("an opcode pattern needs a `min` or a `max`")
        }
    }
}

impl Policy {
    pub fn parse(file: &str, text: &str) -> Result<Self, Problem> {
        let mut policy: Self = serde_yaml::from_str(text).map_err(|error| explain(file, &error))?;
        policy.source = Some((file.into(), text.into()));
        if let Some(version) = policy.version.filter(|&version| version != VERSION) {
            return Err(policy.problem(
                "version",
                0,
                format!("this warpwave reads version {VERSION} of the policy format, not {version}"),
            ));
        }
        if policy.baseline.as_ref().is_some_and(|path| ["", "~", "null"].contains(&path.trim())) {
            return Err(policy.problem("baseline", 0, "`baseline` needs a file name".into()));
        }
        if let Some((index, fault)) =
            policy.rules.iter().enumerate().find_map(|(index, rule)| Some((index, rule.fault()?)))
        {
            return Err(policy.problem("rules", index, fault.into()));
        }
        if let Some(index) = policy.waivers.iter().position(|waiver| waiver.reason.trim().is_empty()) {
            return Err(policy.problem("waivers", index, "a waiver needs a reason".into()));
        }
        Ok(policy)
    }

    pub(super) fn max_drop(&self) -> f64 {
        self.max_utilization_drop.map_or(DEFAULT_MAX_DROP, Percent::fraction)
    }

    /// Points at an item of a top-level list, or at the list's key where its items are not on lines of their own.
    pub fn problem(&self, key: &str, index: usize, message: String) -> Problem {
        let Some((file, text)) = &self.source else { return Problem::new(None, None, message) };
        let mut lines =
            text.lines().zip(1..).skip_while(|(line, _)| !line.trim_start_matches(['"', '\'']).starts_with(key));
        let key_line = lines.next().map(|(_, number)| number);
        let inside = lines.take_while(|(line, _)| !line.starts_with(char::is_alphabetic));
        let items: Vec<_> = inside
            .filter(|(line, _)| line.trim_start().starts_with('-'))
            .map(|(line, number)| (line.find('-'), number))
            .collect();
        let line = items.iter().filter(|(indent, _)| *indent == items[0].0).nth(index).map(|(_, number)| *number);
        Problem::new(Some(file.clone()), line.or(key_line), message)
    }

    /// The entries that cover none of the kernels, which are given by name and target. A lost kernel is reported as
    /// such, so an entry for it is no second fault. Each comes with whether it names a target.
    pub(super) fn unmatched(&self, kernels: &[(&str, &str)], lost: &[(&str, &str)]) -> Vec<(Problem, bool)> {
        let lists: [(_, Vec<&dyn Scope>); 3] = [
            ("launch", self.launch.iter().map(|it| it as _).collect()),
            ("rules", self.rules.iter().map(|it| it as _).collect()),
            ("waivers", self.waivers.iter().map(|it| it as _).collect()),
        ];
        let describe = |key: &str, index, entry: &dyn Scope| {
            let [kernel, target] = entry.patterns().map(|pattern| pattern.map(Pattern::to_string));
            let hint = kernel
                .as_ref()
                .and_then(|own| nearest(own, kernels.iter().map(|(name, _)| *name)).filter(|name| name != own));
            let hint = hint.map(|name| format!("; the nearest is `{name}`")).unwrap_or_default();
            let target = target.map(|target| format!(" on `{target}`")).unwrap_or_default();
            self.problem(
                key,
                index,
                format!(
                    "this entry of `{key}` matches no kernel: `{}`{target}{hint}",
                    kernel.as_deref().unwrap_or("*")
                ),
            )
        };
        let entries = lists
            .iter()
            .flat_map(|(key, entries)| entries.iter().enumerate().map(move |(index, entry)| (key, index, *entry)));
        entries
            .filter(|(.., entry)| !kernels.iter().chain(lost).any(|(name, target)| entry.covers(name, target)))
            .map(|(key, index, entry)| (describe(key, index, entry), entry.patterns()[1].is_some()))
            .collect()
    }
}

/// serde words a typo as "unknown field `a`, expected one of `b`, `c`".
fn explain(file: &str, error: &serde_yaml::Error) -> Problem {
    let full = error.to_string();
    let message =
        full.rsplit_once(" at line ").filter(|(_, place)| !place.contains(',')).map_or(&*full, |(message, _)| message);
    let mut quoted = message.split('`').skip(1).step_by(2);
    let message = match quoted
        .next()
        .filter(|_| message.contains("unknown "))
        .and_then(|typo| Some((typo, nearest(&typo.to_lowercase(), quoted)?)))
    {
        Some((typo, meant)) => format!(
            "unknown {} `{typo}`; did you mean `{meant}`?",
            if message.contains("unknown field") { "key" } else { "value" }
        ),
        None => message.into(),
    };
    Problem::new(Some(file.into()), error.location().map(|place| place.line() as u32), message)
}
