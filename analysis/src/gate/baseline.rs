//! The baseline file. It holds no paths or line numbers, so it changes only when a kernel does.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warpwave_ir::{DataType, Unit};

use super::Problem;
use crate::findings::{Cause, KernelReport, WaitFacts, rounded};

const VERSION: u32 = 1;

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
    /// Where one file has different kernels of this name and target: how many come before this one.
    #[serde(default, skip_serializing_if = "is_first")]
    pub variant: usize,
    pub fma_utilization: Option<f64>,
    /// Null where the hot region has no multiply-adds.
    pub work: Option<MainWork>,
    pub cycles: f64,
    pub flops: u64,
    pub global_bytes: Option<u64>,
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
        let region = &kernel.hot_region;
        let mut waits = BTreeMap::new();
        region.chains.waits.iter().for_each(|wait| *waits.entry(wait_kind(wait)).or_default() += wait.exposed_cycles);
        waits.retain(|_, exposed| *exposed > 0);
        let conditions = kernel.digest.iter().flat_map(|digest| &digest.conditions);
        let mut made_with: BTreeMap<_, _> = conditions.map(|(name, value)| ((*name).into(), value.clone())).collect();
        made_with.insert(Self::TOOL.into(), env!("CARGO_PKG_VERSION").into());
        Self {
            name: kernel.name.clone(),
            target: kernel.target.clone(),
            variant: 0,
            fma_utilization: region
                .fma_utilization
                .map(|fraction| rounded(fraction, if fraction < 0.1 { 6 } else { 4 })),
            work: region.work.first().map(|main| MainWork { unit: main.unit, data_type: main.data_type }),
            cycles: region.cycles,
            flops: region.flops,
            global_bytes: region.global_memory.traffic.bytes,
            instructions: region.instructions,
            fma_instructions: region.fma_instructions,
            inner_trips: kernel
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
            missing_waits: kernel.wait_check.as_ref().map(|check| check.missing_waits + check.short_stalls),
            budget: region
                .budget
                .iter()
                .map(|(&cause, cycles)| (cause, cycles.round() as u64))
                .filter(|(_, cycles)| *cycles > 0)
                .collect(),
            waits,
            code: hex(kernel.digest.as_ref().map_or(0, |digest| digest.fingerprint)),
            made_with,
        }
    }

    /// Version 0.1.0 missed the launch bounds of cubins and of some nvdisasm listings, and hashed the code without them.
    pub fn migrated_for(&self, kernel: &KernelReport) -> Self {
        let is_first_version = self.made_with.get(Self::TOOL).is_some_and(|version| version == "0.1.0");
        let digest =
            kernel.digest.as_ref().filter(|it| is_first_version && self.code == hex(it.fingerprint_without_bounds));
        Self { code: digest.map_or_else(|| self.code.clone(), |it| hex(it.fingerprint)), ..self.clone() }
    }

    pub fn key(&self) -> (&str, &str) {
        (&self.name, &self.target)
    }
}

fn is_first(variant: &usize) -> bool {
    *variant == 0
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
    pub(super) fn new(mut kernels: Vec<Entry>) -> Self {
        kernels.sort_by(|a, b| (a.key(), a.variant).cmp(&(b.key(), b.variant)));
        kernels.dedup_by(|a, b| (a.key(), a.variant) == (b.key(), b.variant));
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
            VERSION => {}
            other => {
                return Err(problem(
                    None,
                    format!(
                        "this baseline has format version {other}, and this warpwave reads {VERSION}; upgrade warpwave"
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

    /// The entry to compare a kernel with.
    pub(super) fn find(&self, new: &Entry) -> Option<&Entry> {
        let variants = self.variants(new);
        variants.iter().find(|old| old.code == new.code).or(variants.get(new.variant)).or(variants.last())
    }

    fn variants(&self, of: &Entry) -> &[Entry] {
        let from = &self.kernels[self.kernels.partition_point(|entry| entry.key() < of.key())..];
        &from[..from.partition_point(|entry| entry.key() == of.key())]
    }
}
