//! Looks for races in shared memory, and words them.

use std::collections::BTreeSet;

use warpwave_findings::RaceCheck;
use warpwave_ir::{BlockShape, Code, Diagnostic, InstructionId, Layout, Space};

use super::priced_region::Context;
use crate::execution::{Race, Side, races, reads_more_axes};

const MOST_LISTED: usize = 4;

/// `None` where no wave stores to shared memory.
pub(super) fn check(context: Context, diagnostics: &mut Vec<Diagnostic>) -> Option<RaceCheck> {
    let Context { kernel, machine, settings, finder, .. } = context;
    let shared =
        |id: InstructionId| kernel[id].access.filter(|it| it.space == Space::Shared && it.layout != Layout::Atomic);
    kernel.ids().filter_map(shared).find(|it| it.is_store)?;
    let accesses = kernel.ids().filter_map(shared).count() as u64;
    let Some(block) = block(context, diagnostics) else {
        return Some(RaceCheck { races: 0, checked_accesses: 0, unchecked_accesses: accesses });
    };
    if block.threads() <= kernel.wave_size {
        return Some(RaceCheck { races: 0, checked_accesses: accesses, unchecked_accesses: 0 });
    }
    let limits = &machine.model.residency;
    let in_block = |block| {
        races(kernel, &finder.flow, block, limits.max_group_shared_bytes + limits.shared_reserved_in_listings())
    };
    let mut found = in_block(block);
    // One size is often given for many kernels. In those written for a smaller block, the stores then overlap.
    let is_of_stores = |race: &Race| shared(race.other.id).is_some_and(|it| it.is_store);
    if kernel.declared.block_shape.is_none() && settings.block_size.is_some() && found.found.iter().any(is_of_stores) {
        let width = block.0[0].min(2 * kernel.wave_size);
        let in_two_waves = in_block(BlockShape([width, (2 * kernel.wave_size).div_ceil(width), 1])).found;
        found.found.retain(|race| in_two_waves.iter().any(|it| it.instructions() == race.instructions()));
    }
    let mut stores = BTreeSet::new();
    let of_stores = Vec::from_iter(found.found.iter().filter(|race| stores.insert(race.store.id)));
    diagnostics.extend(of_stores.iter().take(MOST_LISTED).map(|race| describe(context, race)));
    let checked_accesses = found.checked.len() as u64;
    Some(RaceCheck { races: of_stores.len() as u64, checked_accesses, unchecked_accesses: accesses - checked_accesses })
}

/// `None` unless each thread's indices are known, and all the code is.
fn block(Context { kernel, settings, footprint, .. }: Context, diagnostics: &[Diagnostic]) -> Option<BlockShape> {
    let block = settings.block_shape(kernel).or(footprint.block_size().map(|threads| BlockShape([threads, 1, 1])))?;
    let has_shape = block.0[0] < block.threads() || kernel.declared.block_shape.is_some() || !reads_more_axes(kernel);
    let is_misread = |it: &Diagnostic| {
        use Code::*;
        matches!(
            it.code,
            UnknownInstruction
                | UnreadableLine
                | UnresolvedBranch
                | Fragment
                | NeedsPreprocessor
                | BlockExceedsBound
                | AssumedWaveSize
        )
    };
    (has_shape && kernel.entry.is_some() && !diagnostics.iter().any(is_misread)).then_some(block)
}

fn describe(Context { kernel, .. }: Context, &Race { store, other, address }: &Race) -> Diagnostic {
    let name = |side: Side| kernel.mnemonic_of(&kernel[side.id]);
    let verb = if kernel[other.id].access.is_some_and(|it| it.is_store) { "writes" } else { "reads" };
    let message = format!(
        "thread {} writes shared address {address:#x} with this `{}`, and thread {} of another wave {verb} it with the `{}` at line {}{}, with no barrier between",
        store.thread,
        name(store),
        other.thread,
        name(other),
        kernel[other.id].line,
        warpwave_ir::Source::aside(&kernel.sources.at(other.id)),
    );
    Diagnostic::new(Code::SharedRace, kernel[store.id].line, message)
}
