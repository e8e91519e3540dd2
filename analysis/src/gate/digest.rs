//! What the gate keeps of a kernel's code. It is small, since a whole library is judged at once.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use warpwave_ir::{Class, Code, Diagnostic, Kernel, Source, Space};

use crate::budget::Spent;
use crate::findings::Cause;
use crate::flow::Region;
use crate::guesses::Guess;
use crate::memory::Accesses;
use crate::mix;
use crate::registers::BankOutcomes;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Digest {
    /// What the estimate depends on, apart from the code. Like `fingerprint`, only filled in for a baseline.
    pub conditions: Vec<(&'static str, String)>,
    /// Changes with the code and its declared resources, and with nothing else.
    pub fingerprint: u64,
    pub first_version_fingerprints: [u64; 3],
    /// The hot region, each instruction once.
    pub stretches: Vec<Stretch>,
    /// A line for each kind of instruction, with the names that an opcode pattern can know it by, in lower case.
    opcodes: String,
    /// The line that loses most to each cause.
    pub costliest: Vec<Loss>,
    /// By line, the mnemonics that diagnostics are about.
    pub diagnosed: BTreeMap<u32, String>,
    /// Empty where no fact is open, or none can change the verdict.
    pub guesses: Vec<Guess>,
}

/// Instructions that are alike, on lines in a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stretch {
    first_line: u32,
    length: u8,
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

    fn goes_on_with(&self, next: &Self) -> bool {
        self.length < u8::MAX && *next == Self { first_line: self.lines().end, length: 1, ..*self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loss {
    pub cause: Cause,
    pub cycles: f64,
    pub line: u32,
    pub mnemonic: String,
    pub source: Option<Source>,
}

impl Loss {
    pub fn costliest(kernel: &Kernel, region: &Region, budget: &Spent) -> Vec<Self> {
        let mut costliest = [(0.0, region.trace[0]); Cause::ALL.len()];
        region.for_each_instruction(|id, steps| {
            for (most, own) in costliest.iter_mut().zip(budget.on(steps)).filter(|(most, own)| *own > most.0) {
                *most = (own, id);
            }
        });
        let loss = |(&cause, (cycles, id))| {
            let (line, mnemonic) = (kernel[id].line, kernel.mnemonic_of(&kernel[id]).into());
            (cycles > 0.0).then(|| Self { cause, cycles, line, mnemonic, source: kernel.sources.at(id) })
        };
        Cause::ALL.iter().zip(costliest).filter_map(loss).collect()
    }
}

impl Digest {
    pub fn new(region: &Region, accesses: &Accesses, banks: &BankOutcomes, mut costliest: Vec<Loss>) -> Self {
        let (kernel, shared) = (accesses.kernel, accesses.by_instruction(Space::Shared));
        let mut opcodes = IndexSet::<_, FxBuildHasher>::default();
        let mut stretches: Vec<Stretch> = Vec::new();
        region.for_each_instruction(|id, steps| {
            let ways = kernel[id].access.and_then(|_| shared.of(id)).map_or(0, |spread| spread.conflict);
            let own = Stretch {
                first_line: kernel[id].line,
                length: 1,
                mnemonic: opcodes.insert_full((kernel.vocabulary.opcode_names)(&kernel[id].text).join(" ")).0 as u32,
                executions: steps.len() as u32,
                shared_conflict: ways.try_into().unwrap_or(u8::MAX),
                bank_conflict: steps.iter().any(|&step| banks.has_conflict(step)),
                is_spill: mix::spills([&kernel[id]]).total() > 0,
            };
            match stretches.last_mut().filter(|last| last.goes_on_with(&own)) {
                Some(last) => last.length += 1,
                None => stretches.push(own),
            }
        });
        costliest.shrink_to_fit();
        stretches.shrink_to_fit();
        Self { stretches, opcodes: Vec::from_iter(opcodes).join("\n"), costliest, ..Self::default() }
    }

    pub fn name_instructions(&mut self, kernel: &Kernel, diagnostics: &[Diagnostic]) {
        use Code::*;
        let is_about_one =
            |code| matches!(code, UnknownInstruction | UnreadableLine | NotOnTarget | IllegalInstruction);
        let lines: BTreeSet<_> = diagnostics.iter().filter(|it| is_about_one(it.code)).map(|it| it.line).collect();
        for instruction in kernel.code.iter().filter(|it| lines.contains(&it.line)) {
            // A macro puts many instructions on one line.
            if instruction.class == Class::Unknown || !self.diagnosed.contains_key(&instruction.line) {
                self.diagnosed.insert(instruction.line, kernel.mnemonic_of(instruction).into());
            }
        }
    }

    pub fn opcodes(&self) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        self.opcodes.split('\n').map(|names| names.split(' '))
    }
}
