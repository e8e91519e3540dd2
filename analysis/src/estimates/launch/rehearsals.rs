//! Rehearses the blocks of a launch whose waves have roles. Their loops cannot be timed each on its own.

use std::collections::BTreeMap;

use warpwave_ir::{BlockShape, Instruction, InstructionId};

use super::error::LaunchError;
use crate::execution::{CopySize, Executor, GridSample, Rehearsal, waves_differ};
use crate::passes::ControlFlow;

/// The rest of a longer block goes at the pace of these.
const MOST_STEPS: usize = 300_000;

pub(super) struct Rehearsals<'a> {
    /// One that does not sample.
    executor: Executor<'a>,
    flow: &'a ControlFlow,
    most_steps: usize,
    /// That of the block in the middle, where there are roles.
    first: Option<([u32; 3], Rehearsal)>,
}

impl<'a> Rehearsals<'a> {
    pub fn new(executor: Executor<'a>, flow: &'a ControlFlow, is_exhaustive: bool) -> Self {
        Self { executor, flow, most_steps: if is_exhaustive { usize::MAX } else { MOST_STEPS }, first: None }
    }

    /// Finds out whether there are roles, and the sizes of the bulk copies.
    pub fn copies(
        &mut self,
        block: BlockShape,
        grid: [u32; 3],
    ) -> Result<BTreeMap<InstructionId, CopySize>, LaunchError> {
        let (kernel, middle) = (self.executor.kernel(), grid.map(|length| length / 2));
        if kernel.code.iter().any(Instruction::is_handshake) || waves_differ(kernel, self.flow, block) {
            self.first = Some((middle, self.of_block(middle)?));
        }
        Ok(self.first.as_ref().map(|(_, rehearsal)| rehearsal.copies.clone()).unwrap_or_default())
    }

    /// Empty where there are no roles.
    pub fn of_kinds(mut self, sample: &GridSample, kinds: &[usize]) -> Result<Vec<Rehearsal>, LaunchError> {
        let kinds = if self.first.is_some() { kinds } else { &[] };
        let of_kind = |&kind: &usize| match self.first.take_if(|(block, _)| *block == sample.kinds[kind].block) {
            Some((_, rehearsal)) => Ok(rehearsal),
            None => self.of_block(sample.kinds[kind].block),
        };
        kinds.iter().map(of_kind).collect()
    }

    fn of_block(&self, block: [u32; 3]) -> Result<Rehearsal, LaunchError> {
        let kernel = self.executor.kernel();
        let rehearsal = self
            .executor
            .rehearse(block, self.most_steps)
            .map_err(|it| LaunchError::of_fault(kernel, self.flow, it))?;
        rehearsal.map_err(|hitch| LaunchError::new(kernel[hitch.at()].line, hitch.describe(kernel)))
    }
}
