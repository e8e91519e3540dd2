//! Reads the policy file, and points to the lines of its faults.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;
use warpwave_models::{check_yaml, nearest};

use super::opcodes::OpcodePattern;
use super::scope::{Entries, Scope};
use super::{Check, Problem};
use crate::Pattern;
use warpwave_findings::{Arguments, BlockSize, Grid, MemoryLevel, Percent};

const VERSION: u32 = 1;
const DEFAULT_MAX_DROP: f64 = 0.02;
/// Chance alone moves the time of a launch by up to half of this.
const DEFAULT_MAX_RISE: f64 = 0.05;
/// Each is compiled, and tried on every kernel.
const MOST_GLOBS: usize = 5000;
/// Each hint compares a name with all kernels.
const MOST_HINTS: usize = 10;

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
    /// The share of its baseline speed that a kernel's hot region may lose; 2% if not given.
    #[serde(deserialize_with = "given")]
    max_utilization_drop: Option<Percent>,
    /// The share by which the time of a launch may rise; 5% if not given.
    #[serde(deserialize_with = "given")]
    max_time_rise: Option<Percent>,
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
    /// Where several entries give a fact for one kernel, the last wins. Each entry with a `grid` is timed.
    #[schemars(with = "Vec<Launch>")]
    pub launch: Entries<Launch>,
    /// Every rule that matches a kernel applies to it.
    #[schemars(with = "Vec<Rule>")]
    pub(super) rules: Entries<Rule>,
    #[schemars(with = "Vec<Waiver>")]
    pub(super) waivers: Entries<Waiver>,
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
    /// 32 or 64, for RDNA listings that do not say.
    #[serde(default, deserialize_with = "given")]
    pub wave_size: Option<u32>,
    /// Vector registers per lane, for listings that do not declare them.
    #[serde(default, deserialize_with = "given")]
    pub registers: Option<u32>,
    #[serde(default, deserialize_with = "given")]
    pub grid: Option<Grid>,
    /// As `--args`, for that grid.
    #[serde(default, deserialize_with = "given")]
    pub args: Option<Arguments>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Rule {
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
    /// Missing waits and stall counts that are too short, in the whole kernel; 0 if no rule gives it.
    #[serde(deserialize_with = "given")]
    pub(super) max_missing_waits: Option<u64>,
    /// Stores to shared memory that race with another wave; 0 if no rule gives it.
    #[serde(deserialize_with = "given")]
    pub(super) max_races: Option<u64>,
    /// The cache lines that one access of a wave touches in the loop.
    #[serde(deserialize_with = "given")]
    pub(super) max_cache_lines: Option<NonZeroU32>,
    /// For each launch of the kernel.
    #[serde(deserialize_with = "given")]
    pub(super) max_microseconds: Option<f64>,
    /// The share of the data sheet's bandwidth that each launch uses.
    #[serde(deserialize_with = "given")]
    pub(super) min_dram_utilization: Option<Percent>,
    pub(super) opcodes: Vec<OpcodeRule>,
}

/// How often the hot region may run an opcode in one iteration.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OpcodeRule {
    pub pattern: OpcodePattern,
    #[serde(default, deserialize_with = "given")]
    pub min: Option<u64>,
    #[serde(default, deserialize_with = "given")]
    pub max: Option<u64>,
    /// Counts each instruction of the whole kernel once, in place of the hot region's executions.
    #[serde(default)]
    pub whole_kernel: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Waiver {
    kernel: Pattern,
    #[serde(default, deserialize_with = "given")]
    target: Option<Pattern>,
    pub check: Check,
    /// The finding's `subject`, or its first word. Without it, a waiver lapses once its check has several subjects.
    #[serde(default, deserialize_with = "given")]
    pub accepts: Option<String>,
    pub reason: String,
}

/// A key with nothing after it must not switch its rule off, or widen its entry.
fn given<'de, T: Deserialize<'de>, D: serde::Deserializer<'de>>(input: D) -> Result<Option<T>, D::Error> {
    T::deserialize(input).map(Some)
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

    pub(super) fn depends_on_guesses(&self) -> bool {
        self.min_fma_utilization.is_some()
            || self.min_waves.is_some()
            || self.max_registers.is_some()
            || self.max_shared_conflict.is_some()
            || self.max_microseconds.is_some()
            || self.min_dram_utilization.is_some()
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
            self.max_races.is_some(),
            self.max_cache_lines.is_some(),
            self.max_microseconds.is_some(),
            self.min_dram_utilization.is_some(),
            !self.opcodes.is_empty(),
        ];
        if !limits.contains(&true) {
            Some("this rule sets no limit")
        } else if self.min_waves.is_some_and(|waves| !(waves > 0.0 && waves.is_finite())) {
            Some("min_waves must be above 0")
        } else if self.max_microseconds.is_some_and(|time| !(time > 0.0 && time.is_finite())) {
            Some("max_microseconds must be above 0")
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
        check_yaml(text)
            .map_err(|why| Problem::new(Some(file.into()), None, format!("this is no usable policy: {why}")))?;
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
            policy.rules.all.iter().enumerate().find_map(|(index, rule)| Some((index, rule.fault()?)))
        {
            return Err(policy.problem("rules", index, fault.into()));
        }
        if let Some(index) = policy.waivers.all.iter().position(|waiver| waiver.reason.trim().is_empty()) {
            return Err(policy.problem("waivers", index, "a waiver needs a reason".into()));
        }
        let is_odd = |launch: &Launch| launch.wave_size.is_some_and(|lanes| lanes != 32 && lanes != 64);
        if let Some(index) = policy.launch.all.iter().position(is_odd) {
            return Err(policy.problem("launch", index, "`wave_size` is 32 or 64".into()));
        }
        if let Some(index) = policy.launch.all.iter().position(|it| it.args.is_some() && it.grid.is_none()) {
            return Err(policy.problem("launch", index, "`args` needs a `grid` in the same entry".into()));
        }
        let opcodes = policy.rules.all.iter().flat_map(|rule| &rule.opcodes).map(|it| &it.pattern.whole);
        let scopes = policy.launch.patterns().chain(policy.rules.patterns()).chain(policy.waivers.patterns());
        if scopes.chain(opcodes).filter(|pattern| pattern.as_name().is_none()).count() > MOST_GLOBS {
            let message =
                format!("this policy has more than the limit of {MOST_GLOBS} globs; plain names do not count");
            return Err(Problem::new(Some(file.into()), None, message));
        }
        Ok(policy)
    }

    pub(super) fn max_drop(&self) -> f64 {
        self.max_utilization_drop.map_or(DEFAULT_MAX_DROP, Percent::fraction)
    }

    pub(super) fn max_rise_in_time(&self) -> f64 {
        self.max_time_rise.map_or(DEFAULT_MAX_RISE, Percent::fraction)
    }

    pub fn counts_all_opcodes(&self) -> bool {
        self.rules.all.iter().flat_map(|rule| &rule.opcodes).any(|it| it.whole_kernel)
    }

    /// Points at an item of a top-level list, or at the list's key where its items are not on lines of their own.
    pub fn problem(&self, key: &str, index: usize, message: String) -> Problem {
        self.problems(key, [(index, message)]).remove(0)
    }

    /// The same for many items of one list.
    pub(super) fn problems(&self, key: &str, faults: impl IntoIterator<Item = (usize, String)>) -> Vec<Problem> {
        let (file, text) = self.source.as_ref().map_or((None, ""), |(file, text)| (Some(file), text));
        let mut lines =
            text.lines().zip(1..).skip_while(|(line, _)| !line.trim_start_matches(['"', '\'']).starts_with(key));
        let key_line = lines.next().map(|(_, number)| number);
        let inside = lines.take_while(|(line, _)| !line.starts_with(char::is_alphabetic));
        let mut items: Vec<_> = inside.filter(|(line, _)| line.trim_start().starts_with('-')).collect();
        let indent = items.first().and_then(|(line, _)| line.find('-'));
        items.retain(|(line, _)| line.find('-') == indent);
        let line = |index: usize| items.get(index).map(|(_, number)| *number).or(key_line);
        faults.into_iter().map(|(index, message)| Problem::new(file.cloned(), line(index), message)).collect()
    }

    /// The entries that cover none of the kernels, which are given by name and target. Each comes with whether it
    /// names a target.
    pub(super) fn unmatched(&self, kernels: &[(&str, &str)]) -> Vec<(Problem, bool)> {
        let of_list = |(key, entries): (&str, Vec<(usize, &dyn Scope)>)| {
            let describe = |(count, (index, entry)): (usize, &(usize, &dyn Scope))| {
                let [kernel, target] = entry.patterns().map(|pattern| pattern.map(Pattern::to_string));
                let names = kernels.iter().map(|(name, _)| *name).filter(|_| count < MOST_HINTS);
                let hint = kernel.as_ref().and_then(|own| nearest(own, names).filter(|name| name != own));
                let hint = hint.map(|name| format!("; the nearest is `{name}`")).unwrap_or_default();
                let target = target.map(|target| format!(" on `{target}`")).unwrap_or_default();
                let kernel = kernel.as_deref().unwrap_or("*");
                (*index, format!("this entry of `{key}` matches no kernel: `{kernel}`{target}{hint}"))
            };
            let problems = self.problems(key, entries.iter().enumerate().map(describe));
            Vec::from_iter(problems.into_iter().zip(entries.iter().map(|(_, entry)| entry.patterns()[1].is_some())))
        };
        let lists = [
            ("launch", self.launch.unmatched(kernels)),
            ("rules", self.rules.unmatched(kernels)),
            ("waivers", self.waivers.unmatched(kernels)),
        ];
        lists.into_iter().flat_map(of_list).collect()
    }
}

/// serde words a typo as "unknown field `a`, expected one of `b`, `c`".
pub(crate) fn explain(file: &str, error: &serde_yaml::Error) -> Problem {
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
