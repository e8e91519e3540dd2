//! Gathers what the passes found about each line of the hot region.

use std::collections::BTreeMap;

use warpwave_ir::{InstructionId, Kernel, Space};

use crate::budget::{self, Spent};
use crate::chains::Path;
use crate::dependence::Dependence;
use crate::flow::Region;
use crate::memory::Accesses;
use crate::registers::BankOutcomes;
use warpwave_findings::AnnotatedLine;

/// `live` has one entry for each instruction of the kernel.
pub(crate) struct Evidence<'a> {
    pub region: &'a Region,
    pub accesses: &'a Accesses<'a>,
    pub budget: &'a Spent<'a>,
    pub banks: &'a BankOutcomes,
    pub live: &'a [u32],
    pub recurrence: &'a Path,
    pub critical_path: &'a Path,
}

pub(crate) fn lines(kernel: &Kernel, evidence: &Evidence, waits: &[Dependence]) -> Vec<AnnotatedLine> {
    let mut waits_for: BTreeMap<InstructionId, Vec<u32>> = BTreeMap::new();
    for wait in waits {
        let (lines, line) = (
            waits_for.entry(evidence.region.trace[wait.consumer()]).or_default(),
            kernel[evidence.region.trace[wait.producer()]].line,
        );
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    let [shared, global] = [Space::Shared, Space::Global].map(|space| evidence.accesses.by_instruction(space));
    let mut annotate = |id: InstructionId, steps: &[usize]| {
        let instruction = &kernel[id];
        let is_on = |path: &Path| steps.iter().any(|step| path.steps.binary_search(&(*step as u32)).is_ok());
        let mut budget = budget::by_cause(evidence.budget.on(steps));
        budget.retain(|_, cycles| *cycles > 0.0);
        AnnotatedLine {
            line: kernel[id].line,
            source: kernel.sources.at(id),
            labels: kernel.labels_at(id).iter().map(|label| label.name.clone()).collect(),
            text: instruction.text.clone(),
            mnemonic: kernel.mnemonic_of(instruction).into(),
            category: instruction.category(),
            executions: steps.len() as u32,
            budget,
            live_registers: evidence.live[id.index()],
            cache_hits: evidence.banks.hits(steps[0]),
            bank_conflict: steps.iter().any(|&step| evidence.banks.has_conflict(step)),
            shared_conflict: shared.of(id).map(|spread| spread.conflict.into()),
            cache_lines: global.of(id).map(|spread| spread.count.into()),
            is_spill: crate::mix::spills([instruction]).total() > 0,
            on_recurrence: is_on(evidence.recurrence),
            on_critical_path: is_on(evidence.critical_path),
            waits_for: waits_for.remove(&id).unwrap_or_default(),
        }
    };
    let mut lines = Vec::new();
    evidence.region.for_each_instruction(|id, steps| lines.push(annotate(id, steps)));
    lines
}
