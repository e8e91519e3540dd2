//! Gathers what the passes found about each line of the hot region, and what the other lines wait for.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_findings::{AnnotatedLine, OtherLine, RegionKind};
use warpwave_ir::{InstructionId, Register, RegisterFile, Space};

use super::budget::{self, StepBudgets};
use super::chains::LatencyChain;
use super::memory::Accesses;
use super::priced_region::Context;
use super::reuse::BankOutcome;
use crate::index::StepId;
use crate::passes::dependence::{Dependence, through_counters};
use crate::passes::{Region, mix};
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

/// By instruction, the lines that it waits for.
type Awaited = BTreeMap<InstructionId, BTreeSet<u32>>;

/// `waits` are all those of the hot region in its steady state.
pub(super) fn lines(context: Context, facts: &LineFacts, waits: &[Dependence]) -> (Vec<AnnotatedLine>, Vec<OtherLine>) {
    let Context { kernel, finder, region, .. } = context;
    let (mut awaited, hot) = (Awaited::new(), BTreeSet::from_iter(region.trace.iter().copied()));
    let mut all = Vec::from_iter(finder.flow.graph.order.iter().flat_map(|&block| finder.flow.graph[block].ids()));
    all.sort_by_key(|&id| finder.flow.place(id));
    let whole = Region::new(kernel, RegionKind::StraightLine, all);
    let ends = |region: &Region, wait: &Dependence| [wait.consumer, wait.producer].map(|step| region.trace[step]);
    let first_way = through_counters(kernel, &whole).into_iter().map(|wait| ends(&whole, &wait));
    let beyond = first_way.filter(|ids| !ids.iter().all(|id| hot.contains(id)));
    for [consumer, producer] in waits.iter().map(|wait| ends(region, wait)).chain(beyond) {
        awaited.entry(consumer).or_default().insert(kernel[producer].line);
    }
    let other = |id: InstructionId| OtherLine {
        line: kernel[id].line,
        source: kernel.sources.at(id),
        labels: kernel.labels_at(id).iter().map(|label| label.name.clone()).collect(),
        control_code: kernel.vocabulary.syntax.control_code(&kernel[id]),
        text: kernel[id].text.clone(),
        waits_for: awaited.get(&id).into_iter().flatten().copied().collect(),
    };
    let others = kernel.ids().filter(|id| !hot.contains(id) && !kernel[*id].is_padding).map(other).collect();
    (hot_lines(facts, &awaited), others)
}

fn hot_lines(facts: &LineFacts, awaited: &Awaited) -> Vec<AnnotatedLine> {
    let accesses @ Accesses { kernel, region, .. } = facts.accesses;
    let annotate = |id: InstructionId, steps: &[StepId]| {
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
            waits_for: awaited.get(&id).into_iter().flatten().copied().collect(),
        }
    };
    let mut lines = Vec::new();
    region.for_each_instruction(|id, steps| lines.push(annotate(id, steps)));
    lines
}
