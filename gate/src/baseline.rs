//! Reads and writes the baseline file. It holds no paths or line numbers, so it changes only when a kernel does.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::{DataType, Unit};

use super::Problem;
use super::launch_times::{RecordedLaunch, timed};
use warpwave_findings::evidence::{Fact, Guess, Value};
use warpwave_findings::job::{BySize, Job};
use warpwave_findings::{Cause, KernelReport, WaitFacts, rounded};

/// The first lacks only fields that may be left out: those from `job` on.
const VERSION: u32 = 2;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Baseline {
    schema_version: u32,
    /// Sorted by name, then target.
    pub(super) kernels: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(super) struct Entry {
    pub name: String,
    pub target: String,
    /// This and the next tell apart the different kernels of this name and target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub number: usize,
    /// The fields up to `waits` are for one iteration of the hot region, and only explain a verdict.
    pub fma_utilization: Option<f64>,
    pub cycles: f64,
    pub flops: u64,
    pub global_bytes: Option<u64>,
    /// Null where the hot region has no multiply-adds.
    pub work: Option<MainWork>,
    pub instructions: u64,
    pub fma_instructions: u64,
    /// The most that one instruction runs in an iteration: above 1 where there is an inner loop.
    pub inner_trips: u32,
    pub vector_registers: u32,
    pub shared_bytes: Option<u32>,
    pub waves_per_simd: f64,
    pub loop_spills: u64,
    pub register_conflicts: Option<u64>,
    pub shared_conflict: Option<u32>,
    /// Short stalls included.
    pub missing_waits: Option<u64>,
    /// In whole cycles; parts that round to nothing are left out.
    pub budget: BTreeMap<Cause, u64>,
    /// The cycles that each kind of wait leaves exposed in one iteration.
    pub waits: BTreeMap<String, u64>,
    /// A hash of the instructions and declared resources.
    pub code: String,
    /// The version of warpwave, a hash of the model's numbers, and the options.
    pub made_with: BTreeMap<String, String>,
    /// The time of the whole kernel, where no launch was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<Job>,
    /// The shares of that time which each of the costliest mnemonics causes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub shares: BTreeMap<String, BySize>,
    /// The share of all sectors that go to accesses which use at most half of theirs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scattered: Option<f64>,
    /// Where facts were open: the job under each of their plausible values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub guesses: Vec<RecordedGuess>,
    /// The predicted time of each launch on each plausible device.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub launches: Vec<RecordedLaunch>,
    /// By mnemonic, how many instructions of the whole kernel take a time that no model has.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub untimed: BTreeMap<String, usize>,
    /// How many instructions of the whole kernel wait for other waves at a barrier.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub barriers: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(super) struct RecordedGuess {
    /// An amount is the `least` or the `most` that it can be, and a device is its id and the hash of its model.
    pub with: BTreeMap<Fact, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<Job>,
}

/// What a run changes in a baseline, which another run may have changed meanwhile.
pub struct Update {
    pub(super) entries: Vec<Entry>,
    /// By name and target.
    pub(super) removed: Vec<(String, String)>,
}

/// What the utilization is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(super) struct MainWork {
    pub unit: Unit,
    pub data_type: DataType,
}

impl Entry {
    pub const TOOL: &str = "warpwave";

    /// The report needs its digest.
    pub fn of(kernel: &KernelReport) -> Self {
        let (region, job) = (&kernel.hot_region, kernel.evidence.digest.as_ref().and_then(|it| it.job.as_ref()));
        let mut waits = BTreeMap::new();
        region.chains.waits.iter().for_each(|wait| *waits.entry(wait_kind(wait)).or_default() += wait.exposed_cycles);
        waits.retain(|_, exposed| *exposed > 0);
        let conditions = kernel.evidence.digest.iter().flat_map(|digest| &digest.conditions);
        let mut made_with: BTreeMap<_, _> = conditions.map(|(name, value)| ((*name).into(), value.clone())).collect();
        made_with.insert(Self::TOOL.into(), env!("CARGO_PKG_VERSION").into());
        Self {
            name: kernel.name.clone(),
            target: kernel.target.clone(),
            variant: kernel.variant.clone(),
            number: 0,
            fma_utilization: region.fma_utilization.map(|own| rounded(own, if own < 0.1 { 6 } else { 4 })),
            cycles: region.cycles,
            flops: region.flops,
            global_bytes: region.global_memory.traffic.bytes,
            work: region.work.first().map(|main| MainWork { unit: main.unit, data_type: main.data_type }),
            instructions: region.instructions,
            fma_instructions: region.fma_instructions,
            inner_trips: kernel
                .evidence
                .digest
                .iter()
                .flat_map(|digest| &digest.stretches)
                .map(|stretch| stretch.executions)
                .max()
                .unwrap_or(1),
            vector_registers: kernel.resources.vector_registers,
            shared_bytes: kernel.resources.shared_bytes,
            waves_per_simd: kernel.occupancy.waves_per_simd,
            loop_spills: region.spills.total(),
            register_conflicts: region.reuse.bank_conflicts,
            shared_conflict: region.shared_memory.worst_conflict,
            missing_waits: kernel.wait_check.as_ref().map(|check| check.faults()),
            budget: region
                .budget
                .iter()
                .map(|(&cause, cycles)| (cause, cycles.round() as u64))
                .filter(|(_, cycles)| *cycles > 0)
                .collect(),
            waits,
            code: hex(kernel.evidence.digest.as_ref().map_or(0, |digest| digest.fingerprint)),
            made_with,
            scattered: kernel.evidence.digest.as_ref().and_then(|it| it.scatter()).map(|it| rounded(it.share, 2)),
            job: job.map(|it| it.job.clone()),
            shares: job.iter().flat_map(|it| &it.culprits).map(|it| (it.mnemonic.clone(), it.shares)).collect(),
            guesses: kernel.evidence.digest.iter().flat_map(|digest| &digest.guesses).map(RecordedGuess::of).collect(),
            barriers: kernel.evidence.digest.as_ref().map_or(0, |digest| digest.barriers),
            launches: timed(kernel).map(RecordedLaunch::of).collect(),
            untimed: kernel
                .evidence
                .digest
                .iter()
                .flat_map(|it| &it.untimed)
                .map(|(name, lines)| (name.clone(), lines.len()))
                .collect(),
        }
    }

    /// Version 0.1.0 hashed the code without its callees, and some listings without their launch bounds.
    pub fn migrated_for(&self, kernel: &KernelReport) -> Self {
        let is_first_version = self.made_with.get(Self::TOOL).is_some_and(|version| version == "0.1.0");
        let digest = kernel
            .evidence
            .digest
            .as_ref()
            .filter(|it| is_first_version && it.first_version_fingerprints.map(hex).contains(&self.code));
        Self { code: digest.map_or_else(|| self.code.clone(), |it| hex(it.fingerprint)), ..self.clone() }
    }

    pub fn key(&self) -> (&str, &str) {
        (&self.name, &self.target)
    }

    /// Its device, as a guess would name it.
    pub fn device(&self) -> Option<String> {
        Some(device_key(self.made_with.get("device")?, self.made_with.get("model")?))
    }

    fn identity(&self) -> impl Ord {
        (self.key(), &self.variant, self.flops, self.shared_bytes, &self.code)
    }

    fn place(&self) -> ((&str, &str), usize) {
        (self.key(), self.number)
    }
}

impl RecordedGuess {
    pub fn of(guess: &Guess) -> Self {
        let key = |fact, value: &Value| match fact {
            Fact::Device => device_key(&value.text, &value.key),
            _ => value.key.clone(),
        };
        let with = guess.values.iter().map(|(&fact, value)| (fact, key(fact, value))).collect();
        Self { with, job: guess.job.clone() }
    }
}

/// Devices that share a model differ in bandwidth, so its hash alone does not tell them apart.
pub(super) fn device_key(id: &str, model: &str) -> String {
    format!("{id} {model}")
}

/// The values that a fact has in these.
pub(super) fn keys(guesses: &[RecordedGuess], fact: Fact) -> BTreeSet<&String> {
    guesses.iter().filter_map(|guess| guess.with.get(&fact)).collect()
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}

/// Tells waits apart without their lines.
pub(super) fn wait_kind(wait: &WaitFacts) -> String {
    match &wait.counter {
        Some(counter) => format!("{counter}({}) for {}", wait.at_most, wait.producer_mnemonic),
        None => format!("use of {}", wait.producer_mnemonic),
    }
}

impl Default for Baseline {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl Baseline {
    fn new(mut kernels: Vec<Entry>) -> Self {
        kernels.sort_by(|a, b| a.place().cmp(&b.place()));
        kernels.dedup_by(|a, b| a.place() == b.place());
        Self { schema_version: VERSION, kernels }
    }

    pub fn parse(file: &str, text: &str) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Header {
            schema_version: u32,
        }
        let problem = |line, message| Problem::new(Some(file.into()), line, message);
        let damaged = |error: serde_json::Error| {
            let message = format!(
                "this is no baseline, or a damaged one ({error}); restore it, or delete it and run with --update-baseline"
            );
            problem(Some(error.line().max(1) as u32), message)
        };
        match serde_json::from_str::<Header>(text).map_err(damaged)?.schema_version {
            1..=VERSION => {}
            other => {
                return Err(problem(
                    None,
                    format!(
                        "this baseline has format version {other}, and this warpwave reads up to {VERSION}; upgrade warpwave"
                    ),
                ));
            }
        }
        let listed = serde_json::from_str::<Self>(text).map_err(damaged)?.kernels;
        let baseline = Self::new(listed.clone());
        match listed.iter().find(|entry| !baseline.variants(entry).contains(entry)) {
            Some(twice) => Err(problem(
                None,
                format!("`{}` on {} is listed twice, perhaps after a merge; keep one", twice.name, twice.target),
            )),
            None => Ok(baseline),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a baseline has only string keys") + "\n"
    }

    pub fn updated(mut self, update: &Update) -> Self {
        let removed = update.removed.iter().map(|(name, target)| (name.as_str(), target.as_str()));
        let replaced: BTreeSet<_> = update.entries.iter().map(Entry::key).chain(removed).collect();
        self.kernels.retain(|entry| !replaced.contains(&entry.key()));
        // Files come and go, so variants are numbered by what they are.
        let mut entries = update.entries.clone();
        entries.sort_by(|a, b| a.identity().cmp(&b.identity()));
        entries.dedup_by(|a, b| a.identity() == b.identity());
        for namesakes in entries.chunk_by_mut(|a, b| a.key() == b.key()) {
            namesakes.iter_mut().enumerate().for_each(|(number, entry)| entry.number = number);
        }
        Self::new([self.kernels, entries].concat())
    }

    pub(super) fn variants(&self, of: &Entry) -> &[Entry] {
        let from = &self.kernels[self.kernels.partition_point(|entry| entry.key() < of.key())..];
        &from[..from.partition_point(|entry| entry.key() == of.key())]
    }
}
