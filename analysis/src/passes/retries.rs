//! Finds the loops that only try one thing again: a wait, an allocation, or a command for each lane in turn.

use warpwave_ir::{Class, Command, Exchange, Instruction, Kernel, Operator};

use super::graph::Graph;
use super::loops::Loop;

const LONGEST: usize = 40;

/// Such a loop runs once, and is never a hot one.
pub(super) fn is_retry(kernel: &Kernel, graph: &Graph, own: &Loop) -> bool {
    let code = || own.blocks.iter().flat_map(|&block| graph[block].instructions(kernel));
    let mut commands = code().filter_map(Instruction::command).peekable();
    let is_plain = |it: &Instruction| {
        it.command.is_some() || it.work.is_none() && !it.class.is_memory() || it.class == Class::ConstantLoad
    };
    let asks_lanes = |&latch: &_| {
        let guard = kernel[graph[latch].last()].guard;
        let guards = guard.into_iter().chain(guard.and_then(|it| it.second()));
        guards.map(|it| Some(it.register.file)).any(|file| file == kernel.vocabulary.unnamed_state)
    };
    let can_fail =
        |it: &Command| matches!(it, Command::Test { .. } | Command::Allocate { .. } | Command::SetRegisters(_));
    let picks_a_lane =
        |it: &Instruction| it.computations.iter().any(|it| it.operator == Operator::Across(Exchange::FirstLane));
    let sets_up = commands.clone().all(|it| matches!(it, Command::Init { .. })) && code().any(picks_a_lane);
    own.children.is_empty()
        && commands.peek().is_some()
        && code().count() <= LONGEST
        && (sets_up || own.latches.iter().all(asks_lanes) || commands.all(can_fail) && code().all(is_plain))
}
