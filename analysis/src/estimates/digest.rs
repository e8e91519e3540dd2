//! Sums up a kernel's code for the gate, which judges a whole library at once and so cannot keep the code itself.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use warpwave_ir::{Class, Code, Command, Diagnostic, Flow, Instruction, Kernel, Space};

use warpwave_findings::Cause;
use warpwave_findings::evidence::{Digest, Loss, OpcodeLines, Stretch};

use super::budget::StepBudgets;
use super::memory::Accesses;
use super::needs::Needs;
use super::priced_region::Context;
use super::reuse::BankOutcome;
use crate::passes::{Region, mix};

fn costliest(kernel: &Kernel, region: &Region, budget: &StepBudgets) -> Vec<Loss> {
    let mut costliest = [(0.0, region.trace[0]); Cause::ALL.len()];
    region.for_each_instruction(|id, steps| {
        for (most, own) in costliest.iter_mut().zip(budget.on(steps)).filter(|(most, own)| *own > most.0) {
            *most = (own, id);
        }
    });
    let loss = |(&cause, (cycles, id))| {
        let (line, mnemonic) = (kernel[id].line, kernel.mnemonic_of(&kernel[id]).into());
        (cycles > 0.0).then(|| Loss { cause, cycles, line, mnemonic, source: kernel.sources.at(id) })
    };
    Cause::ALL.iter().zip(costliest).filter_map(loss).collect()
}

pub(super) fn digest(accesses: Accesses, banks: &[BankOutcome], budget: &StepBudgets) -> Digest {
    let Accesses { kernel, region, .. } = accesses;
    let mut opcodes = IndexSet::<_, FxBuildHasher>::default();
    let mut stretches: Vec<Stretch> = Vec::new();
    region.for_each_instruction(|id, steps| {
        let ways = accesses.spread(id, Space::Shared).map_or(0, |spread| spread.conflict);
        let own = Stretch {
            first_line: kernel[id].line,
            length: 1,
            mnemonic: opcodes.insert_full((kernel.vocabulary.opcode_names)(&kernel[id].text).join(" ")).0 as u32,
            executions: steps.len() as u32,
            shared_conflict: ways.try_into().unwrap_or(u8::MAX),
            bank_conflict: steps.iter().any(|&step| banks[step].has_conflict),
            is_spill: mix::spills([&kernel[id]]).total() > 0,
        };
        match stretches.last_mut().filter(|last| goes_on_with(last, &own)) {
            Some(last) => last.length += 1,
            None => stretches.push(own),
        }
    });
    stretches.shrink_to_fit();
    Digest {
        stretches,
        opcodes: Vec::from_iter(opcodes).join("\n"),
        costliest: costliest(kernel, region, budget),
        ..Digest::default()
    }
}

pub(super) fn name_instructions(digest: &mut Digest, kernel: &Kernel, diagnostics: &[Diagnostic]) {
    use Code::*;
    let is_about_one = |code| matches!(code, UnknownInstruction | UnreadableLine | NotOnTarget | IllegalInstruction);
    let lines: BTreeSet<_> = diagnostics.iter().filter(|it| is_about_one(it.code)).map(|it| it.line).collect();
    for instruction in kernel.code.iter().filter(|it| lines.contains(&it.line)) {
        // A macro puts many instructions on one line.
        if instruction.class == Class::Unknown || !digest.diagnosed.contains_key(&instruction.line) {
            digest.diagnosed.insert(instruction.line, kernel.mnemonic_of(instruction).into());
        }
    }
}

/// Adds what the gate needs to know of the code outside the hot region too.
pub(super) fn sum_up_kernel(digest: &mut Digest, Context { kernel, finder, region, .. }: Context, needs: Needs) {
    let mut opcodes = IndexMap::<_, Vec<u32>, FxBuildHasher>::default();
    for instruction in kernel.code.iter().take_while(|_| needs.all_opcodes).filter(|it| !it.is_padding) {
        opcodes.entry((kernel.vocabulary.opcode_names)(&instruction.text)).or_default().push(instruction.line);
    }
    digest.all_opcodes = opcodes.into_iter().map(|(names, lines)| OpcodeLines { names, lines }).collect();
    let may_be_untimed = |it: &Instruction| matches!(it.class, Class::Nop | Class::Wait);
    for id in kernel.ids().take_while(|_| needs.for_baseline) {
        let (instruction, mnemonic) = (&kernel[id], || kernel.mnemonic_of(&kernel[id]));
        digest.barriers += usize::from(matches!(instruction.command(), Some(Command::Meet { waits: true, .. })));
        let is_untimed = instruction.flow == Flow::Call(None)
            || may_be_untimed(instruction) && (kernel.vocabulary.is_untimed)(mnemonic());
        if is_untimed && !finder.flow.is_in_retry(id) {
            digest.untimed.entry(mnemonic().to_ascii_lowercase()).or_default().push(instruction.line);
            digest.sources.extend(kernel.sources.at(id).map(|source| (instruction.line, source)));
        }
    }
    digest.sources.extend(kernel.sources.most_common(region.trace.iter().copied()).map(|it| (region.lines.0, it)));
}

fn goes_on_with(last: &Stretch, next: &Stretch) -> bool {
    last.length < u8::MAX && *next == Stretch { first_line: last.lines().end, length: 1, ..*last }
}
