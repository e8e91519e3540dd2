//! Finds waits that could be looser or left out, and stores that a barrier does not wait for.

use warpwave_ir::{Class, Effect, Flow, Instruction, InstructionId, Release, Wait};

use super::fault::{Fault, Kind, Place};
use super::flight::Flight;
use super::rules::{Rules, signals, waits};

/// How far past a wait its first use is looked for.
const REACH: u32 = 64;

/// `last` ends the wait's block.
pub(super) fn on_wait(
    rules: &Rules,
    flight: &Flight,
    wait: Wait,
    at: InstructionId,
    last: InstructionId,
) -> Option<Fault> {
    let kind = if flight.is_idle(wait) { Kind::IdleWait(wait) } else { too_strict(rules, flight, wait, at, last)? };
    Some(Fault { at, kind })
}

pub(super) fn on_barrier(rules: &Rules, flight: &Flight, at: InstructionId) -> Option<Fault> {
    let kernel = rules.kernel;
    if kernel[at].class != Class::Barrier || kernel.vocabulary.barrier_follows_accesses {
        return None;
    }
    let stores = flight.pending.iter().filter(|pending| kernel[pending.id].class == Class::SharedStore);
    let (cause, loosest) = stores.filter_map(|it| Some((it.id, it.loosest_wait()?))).min_by_key(|it| it.1.at_most)?;
    let at_most = if flight.is_orderly(kernel, loosest.counter) { loosest.at_most } else { 0 };
    Some(Fault { at, kind: Kind::UnfinishedStore { cause, remedy: Wait { at_most, ..loosest } } })
}

/// A wait is for the first instruction after it that touches a register in flight. It can be split into a looser one
/// and itself further down, if only arithmetic that needs no more lies between the two.
fn too_strict(rules: &Rules, flight: &Flight, wait: Wait, at: InstructionId, last: InstructionId) -> Option<Kind> {
    let kernel = rules.kernel;
    let covered = || flight.pending.iter().filter(|pending| pending.is_covered_by(wait));
    let are_loads = || covered().all(|it| it.held(kernel).next().is_some() || it.release == Release::SourcesRead);
    if kernel[at].class != Class::Wait || !flight.is_orderly(kernel, wait.counter) || !are_loads() {
        return None;
    }
    let needed = |id: InstructionId| {
        covered().filter(|it| it.collision(rules, &kernel[id]).is_some()).filter_map(|it| it.needs(wait.counter)).min()
    };
    let past = InstructionId(last.0.min(at.0 + REACH) + 1);
    let end = (at.0 + 1..past.0).map(InstructionId).find(|&id| is_limit(&kernel[id], wait)).unwrap_or(past);
    let mut uses = (at.0 + 1..end.0).map(InstructionId).filter_map(|id| Some((id, needed(id)?)));
    let (first, enough) = uses.next().filter(|(_, enough)| *enough > wait.at_most)?;
    let rest = uses.find(|(_, own)| *own < enough).map_or(end, |(id, _)| id);
    // Code from a macro has one line, so no place inside it can be named.
    let (before, after) = (kernel[InstructionId(rest.0 - 1)].line, kernel.code.get(rest.index()).map(|it| it.line));
    let place = if rest > last { Place::After(before) } else { Place::Before(after?) };
    (after != Some(before)).then_some(Kind::StrictWait { wait, first, enough, place })
}

/// Whether the wait could be for more than this instruction's registers, such as to order memory.
fn is_limit(instruction: &Instruction, wait: Wait) -> bool {
    matches!(instruction.class, Class::Barrier | Class::Branch | Class::SpecialRead | Class::Unknown)
        || instruction.class.is_memory()
        || instruction.flow != Flow::Next
        || instruction.effect == Effect::Fence
        || signals(instruction).next().is_some()
        || waits(instruction).any(|later| later.counter == wait.counter)
}
