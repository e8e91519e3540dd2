//! What the gate keeps of a kernel's code. It is small, since a whole library is judged at once.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use warpwave_ir::{Kernel, Source, Space};

use crate::annotation::Evidence;
use crate::findings::Cause;
use crate::{mix, timing};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Digest {
    /// What the estimate depends on, apart from the code. Like `fingerprint`, only filled in for a baseline.
    pub conditions: BTreeMap<String, String>,
    /// Changes with the code and its declared resources, and with nothing else.
    pub fingerprint: u64,
    /// The hot region, each instruction once.
    pub lines: Vec<HotLine>,
    pub mnemonics: Vec<String>,
    /// The line that loses most to each cause.
    pub costliest: BTreeMap<Cause, Loss>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HotLine {
    pub line: u32,
    /// An index into [`Digest::mnemonics`].
    pub mnemonic: u32,
    pub executions: u32,
    pub shared_conflict: u8,
    pub bank_conflict: bool,
    pub is_spill: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loss {
    pub cycles: f64,
    pub line: u32,
    pub mnemonic: String,
    pub source: Option<Source>,
}

impl Digest {
    pub fn new(kernel: &Kernel, evidence: &Evidence) -> Self {
        let shared = evidence.accesses.by_instruction(Space::Shared);
        let mut mnemonics = IndexSet::<_, FxBuildHasher>::default();
        let mut costliest = [(0.0, evidence.trace[0]); Cause::ALL.len()];
        let mut lines = Vec::new();
        evidence.for_each_instruction(|id, steps| {
            let budget = timing::total(steps.iter().map(|&step| &evidence.budget[step]));
            for (most, own) in costliest.iter_mut().zip(budget).filter(|(most, own)| *own > most.0) {
                *most = (own, id);
            }
            let ways = shared.get(&id).copied().flatten().map_or(0, |spread| spread.conflict);
            lines.push(HotLine {
                line: kernel.line_of(id),
                mnemonic: mnemonics.insert_full(kernel.mnemonic_of(&kernel[id])).0 as u32,
                executions: steps.len() as u32,
                shared_conflict: ways.try_into().unwrap_or(u8::MAX),
                bank_conflict: steps.iter().any(|&step| evidence.banks[step].conflict),
                is_spill: mix::spills([&kernel[id]]).total() > 0,
            });
        });
        lines.shrink_to_fit();
        let loss = |(&cause, (cycles, id))| {
            let (line, mnemonic) = (kernel.line_of(id), kernel.mnemonic_of(&kernel[id]).into());
            (cycles > 0.0).then(|| (cause, Loss { cycles, line, mnemonic, source: kernel.sources.at(id) }))
        };
        Self {
            lines,
            mnemonics: mnemonics.into_iter().map(Into::into).collect(),
            costliest: Cause::ALL.iter().zip(costliest).filter_map(loss).collect(),
            ..Self::default()
        }
    }
}
