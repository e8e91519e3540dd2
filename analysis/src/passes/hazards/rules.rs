//! Says in what order instructions finish.

use warpwave_ir::{Class, Effect, Instruction, Kernel, Release, Signal, Wait};
use warpwave_models::Model;

/// Counters past these are scheduling hints.
pub(super) const COUNTERS: usize = 7;
/// The queue in which all memory instructions read their sources, on a chip with scoreboards.
pub(super) const MEMORY_PORT: u8 = u8::MAX;

/// How the instructions of a class finish, on a chip with scoreboards.
#[derive(Clone, Copy)]
enum Finish {
    /// Stall counts time them, unless one sets a scoreboard all the same.
    OnTime,
    InQueue(u8),
    Unordered,
}

/// How a kernel's instructions finish on one chip.
pub(super) struct Rules<'a> {
    pub kernel: &'a Kernel,
    finish: [Finish; Class::COUNT],
    /// A result with a scoreboard of its own is waited for on that one, and on no later one of its queue.
    pub keeps_to_own_scoreboards: bool,
}

impl<'a> Rules<'a> {
    pub fn new(kernel: &'a Kernel, model: &Model) -> Self {
        let mut finish = [Finish::OnTime; Class::COUNT];
        // A unit that reads its sources late is outside the fixed pipeline, and is a queue of its own.
        for (&class, cost) in model.classes.iter().filter(|(_, cost)| cost.release > 0) {
            let pipe = model.pipes.keys().position(|name| cost.uses.contains_key(name));
            finish[class as usize] = pipe.map_or(Finish::Unordered, |pipe| Finish::InQueue(64 + pipe as u8 % 64));
        }
        for (classes, queue) in model.hazards.in_order.iter().zip(0..64) {
            classes.iter().for_each(|&class| finish[class as usize] = Finish::InQueue(queue));
        }
        model.hazards.unordered.iter().for_each(|&class| finish[class as usize] = Finish::Unordered);
        Self { kernel, finish, keeps_to_own_scoreboards: false }
    }

    /// On a chip with scoreboards: `None` for an instruction that needs no wait, and `Some(None)` for one that
    /// finishes in any order.
    pub fn queue_of(&self, instruction: &Instruction, release: Release) -> Option<Option<u8>> {
        // A commit finishes after the copies before it.
        let class = if instruction.effect == Effect::Commit { Class::AsyncCopy } else { instruction.class };
        let own = instruction.subclass.map(|it| self.finish[it as usize]).filter(|it| !matches!(it, Finish::OnTime));
        match own.unwrap_or(self.finish[class as usize]) {
            _ if release == Release::SourcesRead && class.is_memory() => Some(Some(MEMORY_PORT)),
            Finish::InQueue(queue) => Some(Some(queue)),
            Finish::Unordered => Some(None),
            Finish::OnTime => signals(instruction).next().map(|_| Some(128 + class as u8)),
        }
    }
}

pub(super) fn signals(instruction: &Instruction) -> impl Iterator<Item = &Signal> {
    instruction.signals.iter().filter(|signal| signal.counter.index() < COUNTERS)
}

pub(super) fn waits(instruction: &Instruction) -> impl Iterator<Item = Wait> {
    instruction.waits.iter().copied().filter(|wait| wait.counter.index() < COUNTERS)
}
