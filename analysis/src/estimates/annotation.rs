//! Gathers what the passes found about each line of the hot region.

use std::collections::BTreeMap;

use warpwave_findings::AnnotatedLine;
use warpwave_ir::{InstructionId, Register, RegisterFile, Space};

use super::budget::{self, StepBudgets};
use super::chains::LatencyChain;
use super::memory::Accesses;
use super::reuse::BankOutcome;
use crate::index::StepId;
use crate::passes::dependence::Dependence;
use crate::passes::mix;
use crate::simulation::Program;

/// `live` has one entry for each instruction of the kernel.
pub(super) struct LineFacts<'a> {
    pub accesses: Accesses<'a>,
    pub budget: &'a StepBudgets,
    pub program: &'a Program,
    pub banks: &'a [BankOutcome],
    pub live: &'a [u32],
    pub recurrence: &'a LatencyChain,
    pub critical_path: &'a LatencyChain,
}

pub(super) fn lines(facts: &LineFacts, waits: &[Dependence]) -> Vec<AnnotatedLine> {
    let accesses @ Accesses { kernel, region, .. } = facts.accesses;
    let mut waits_for: BTreeMap<InstructionId, Vec<u32>> = BTreeMap::new();
    for wait in waits {
        let (lines, line) =
            (waits_for.entry(region.trace[wait.consumer]).or_default(), kernel[region.trace[wait.producer]].line);
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    let mut annotate = |id: InstructionId, steps: &[StepId]| {
        let instruction = &kernel[id];
        let is_on = |path: &LatencyChain| steps.iter().any(|step| path.steps.binary_search(step).is_ok());
        let mut budget = budget::by_cause(facts.budget.on(steps));
        budget.retain(|_, cycles| *cycles > 0.0);
        let in_conflict = steps.iter().filter(|&&step| facts.banks[step].has_conflict).take(1).flat_map(|&step| {
            let reads = facts.program.steps[step].reads.iter().zip(0..32);
            reads.filter(move |(_, index)| facts.banks[step].on_busiest >> index & 1 == 1).map(|(read, _)| read)
        });
        let name = |index| (kernel.vocabulary.register_name)(Register::new(RegisterFile::Vector, index));
        AnnotatedLine {
            line: kernel[id].line,
            source: kernel.sources.at(id),
            labels: kernel.labels_at(id).iter().map(|label| label.name.clone()).collect(),
            control_code: kernel.vocabulary.syntax.control_code(instruction),
            text: instruction.text.clone(),
            mnemonic: kernel.mnemonic_of(instruction).into(),
            category: instruction.category(),
            executions: steps.len() as u32,
            budget,
            live_registers: facts.live[id.index()],
            cache_hits: facts.banks[steps[0]].hits,
            bank_conflict: steps.iter().any(|&step| facts.banks[step].has_conflict),
            conflict_bank: in_conflict.clone().next().map(|read| read.bank.into()),
            conflict_registers: in_conflict.map(|read| name(read.register)).collect(),
            shared_conflict: accesses.spread(id, Space::Shared).map(|spread| spread.conflict.into()),
            cache_lines: accesses.spread(id, Space::Global).map(|spread| spread.count.into()),
            is_spill: mix::spills([instruction]).total() > 0,
            on_recurrence: is_on(facts.recurrence),
            on_critical_path: is_on(facts.critical_path),
            waits_for: waits_for.remove(&id).unwrap_or_default(),
        }
    };
    let mut lines = Vec::new();
    region.for_each_instruction(|id, steps| lines.push(annotate(id, steps)));
    lines
}
