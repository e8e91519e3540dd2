//! Finds by how much a loop's counter moves in one trip.

use warpwave_ir::{Kernel, Operator, Register, Term};

use super::ControlFlow;
use crate::index::LoopId;

/// The counter is what its last comparison with a stepped register reads.
pub(crate) fn step(kernel: &Kernel, flow: &ControlFlow, own: LoopId) -> Option<u32> {
    let blocks = flow.forest[own].blocks.iter().filter(|&&block| flow.forest.innermost(block) == Some(own));
    let code = blocks.flat_map(|&block| flow.graph[block].instructions(kernel));
    let computations = Vec::from_iter(code.flat_map(|it| &it.computations));
    let step_of = |register: Register| {
        let mut writes = computations.iter().filter(|it| it.result == Some(register));
        let sum = writes.try_fold(0i32, |sum, write| {
            let others = Vec::from_iter(write.terms.into_iter().filter(|&term| term != Term::Register(register)));
            (write.operator == Operator::Add && others.len() == 2).then_some(())?;
            others.iter().try_fold(sum, |sum, term| Some(sum.wrapping_add(term.constant()? as i32)))
        });
        sum.map(i32::unsigned_abs).filter(|&step| step > 0)
    };
    let tests = computations.iter().rev().filter(|it| matches!(it.operator, Operator::Compare { .. }));
    tests.filter_map(|it| it.terms.into_iter().filter_map(Term::register).filter_map(step_of).min()).next()
}
