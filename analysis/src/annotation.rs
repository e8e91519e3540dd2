//! Gathers what the passes found about each line of the hot region.

use std::collections::BTreeMap;

use warpwave_ir::{InstructionId, Kernel, Space};

use crate::chains::Path;
use crate::dependence::Dependence;
use crate::findings::AnnotatedLine;
use crate::memory::Accesses;
use crate::registers::BankOutcome;
use crate::simulation::Budget;
use crate::timing;

/// Each slice has one entry for each step of `trace`, but `live`, which has one for each instruction.
pub(crate) struct Evidence<'a> {
    pub trace: &'a [InstructionId],
    pub accesses: &'a Accesses<'a>,
    pub budget: &'a [Budget],
    pub banks: &'a [BankOutcome],
    pub live: &'a [u32],
    pub waits: &'a [Dependence],
    pub recurrence: &'a Path,
    pub critical_path: &'a Path,
}

impl Evidence<'_> {
    /// Visits each instruction with its steps, in the order in which they first run.
    pub fn for_each_instruction(&self, mut visit: impl FnMut(InstructionId, &[usize])) {
        let mut steps: Vec<_> = (0..self.trace.len()).collect();
        steps.sort_by_key(|&step| self.trace[step]);
        let mut executions: Vec<_> = steps.chunk_by(|&a, &b| self.trace[a] == self.trace[b]).collect();
        executions.sort_by_key(|steps| steps[0]);
        executions.into_iter().for_each(|steps| visit(self.trace[steps[0]], steps));
    }
}

pub(crate) fn lines(kernel: &Kernel, evidence: &Evidence) -> Vec<AnnotatedLine> {
    let mut waits_for: BTreeMap<InstructionId, Vec<u32>> = BTreeMap::new();
    for wait in evidence.waits {
        let (lines, line) = (
            waits_for.entry(evidence.trace[wait.consumer]).or_default(),
            kernel.line_of(evidence.trace[wait.producer]),
        );
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    let [shared, global] = [Space::Shared, Space::Global].map(|space| evidence.accesses.by_instruction(space));
    let mut annotate = |id: InstructionId, steps: &[usize]| {
        let instruction = &kernel[id];
        let is_on = |path: &Path| steps.iter().any(|step| path.steps.binary_search(&(*step as u32)).is_ok());
        let mut budget = timing::by_cause(timing::total(steps.iter().map(|&step| &evidence.budget[step])));
        budget.retain(|_, cycles| *cycles > 0.0);
        AnnotatedLine {
            line: kernel.line_of(id),
            source: kernel.sources.at(id),
            labels: kernel.labels_at(id).iter().map(|label| label.name.clone()).collect(),
            text: kernel.text_of(instruction).into(),
            mnemonic: kernel.mnemonic_of(instruction).into(),
            category: instruction.category(),
            executions: steps.len() as u32,
            budget,
            live_registers: evidence.live[id.index()],
            cache_hits: evidence.banks[steps[0]].hits.into(),
            bank_conflict: steps.iter().any(|&step| evidence.banks[step].conflict),
            shared_conflict: shared.get(&id).and_then(|spread| Some(spread.as_ref()?.conflict)),
            cache_lines: global.get(&id).and_then(|spread| Some(spread.as_ref()?.count)),
            is_spill: crate::mix::spills([instruction]).total() > 0,
            on_recurrence: is_on(evidence.recurrence),
            on_critical_path: is_on(evidence.critical_path),
            waits_for: waits_for.remove(&id).unwrap_or_default(),
        }
    };
    let mut lines = Vec::new();
    evidence.for_each_instruction(|id, steps| lines.push(annotate(id, steps)));
    lines
}
