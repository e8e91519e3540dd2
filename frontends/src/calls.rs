//! Joins the functions that a kernel calls to its code, where the listing has them in sections of their own.

use std::collections::HashMap;

use warpwave_ir::{Code, Flow, InstructionId, Kernel, Label};

/// Once a kernel has gained this many instructions, further callees stay unknown.
const MOST_JOINED_INSTRUCTIONS: usize = 200_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Named(String),
    At(u64),
}

pub(crate) struct Call {
    pub from: InstructionId,
    pub callee: Callee,
}

/// `decode` gives a function with its own calls.
pub(crate) fn join_callees(
    kernel: &mut Kernel,
    mut pending: Vec<Call>,
    decode: impl Fn(&Callee) -> Option<(Kernel, Vec<Call>)>,
) {
    let mut starts = HashMap::new();
    while let Some(Call { from, callee }) = pending.pop() {
        let start = *starts.entry(callee).or_insert_with_key(|callee| {
            let (function, calls) =
                (kernel.joined_instructions < MOST_JOINED_INSTRUCTIONS).then(|| decode(callee))??;
            let returns = !function.truncated && function.code.iter().any(|it| it.flow == Flow::Return);
            let start = returns.then(|| append(kernel, function))?;
            pending.extend(calls.into_iter().map(|call| Call { from: InstructionId(start.0 + call.from.0), ..call }));
            Some(start)
        });
        kernel[from].flow = Flow::Call(start);
    }
}

fn append(kernel: &mut Kernel, function: Kernel) -> InstructionId {
    let start = InstructionId(kernel.code.len() as u32);
    let moved = |id: InstructionId| InstructionId(start.0 + id.0);
    kernel.joined_instructions += function.code.len();
    kernel.sources.append(start, function.sources);
    kernel.labels.extend(function.labels.into_iter().map(|label| Label { target: moved(label.target), ..label }));
    kernel.cases.extend(function.cases.into_iter().map(|(from, to)| (moved(from), moved(to))));
    kernel.diagnostics.extend(function.diagnostics.into_iter().filter(|it| it.code != Code::AssumedWaveSize));
    kernel.code.extend(function.code.into_iter().map(|mut instruction| {
        if let Flow::Jump(target) | Flow::Call(Some(target)) = &mut instruction.flow {
            *target = moved(*target);
        }
        instruction
    }));
    start
}
