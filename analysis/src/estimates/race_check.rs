//! Looks for races in shared memory, and words them.

use std::collections::BTreeSet;

use warpwave_findings::RaceCheck;
use warpwave_ir::{BlockShape, Class, Code, Diagnostic, InstructionId};

use super::priced_region::Context;
use crate::execution::{Race, Races, Side, races, reads_more_axes, shared_access};

const MOST_LISTED: usize = 4;

/// Where no block is known: sizes in waves, and widths for code that uses a second thread index.
const TRIED_WAVES: [u32; 2] = [2, 4];
const TRIED_WIDTHS: [u32; 2] = [16, 32];

/// `None` where no wave stores to shared memory. A gate also asks whether a block that is not known may race.
pub(super) fn check(context: Context, for_gate: bool, diagnostics: &mut Vec<Diagnostic>) -> Option<RaceCheck> {
    let Context { kernel, settings, .. } = context;
    let shared = |id: InstructionId| shared_access(&kernel[id]);
    kernel.ids().filter_map(shared).find(|it| it.is_store)?;
    let accesses = kernel.ids().filter_map(shared).count() as u64;
    let is_readable = is_readable(context, diagnostics);
    let Some(block) = block(context).filter(|_| is_readable) else {
        diagnostics.extend((for_gate && is_readable).then(|| possible_race(context)).flatten());
        return Some(RaceCheck { races: 0, checked_accesses: 0, unchecked_accesses: accesses });
    };
    if block.threads() <= kernel.wave_size {
        return Some(RaceCheck { races: 0, checked_accesses: accesses, unchecked_accesses: 0 });
    }
    let mut found = in_block(context, block);
    // One size is often given for many kernels. In those written for a smaller block, the stores then overlap.
    if kernel.declared.block_shape.is_none()
        && settings.block_size.is_some()
        && found.found.iter().any(|it| it.are_both_stores)
    {
        let width = block.0[0].min(2 * kernel.wave_size);
        let in_two_waves = in_block(context, BlockShape([width, (2 * kernel.wave_size).div_ceil(width), 1])).found;
        found.found.retain(|race| in_two_waves.iter().any(|it| it.instructions() == race.instructions()));
    }
    let mut stores = BTreeSet::new();
    let of_stores = Vec::from_iter(found.found.iter().filter(|race| stores.insert(race.store.id)));
    diagnostics.extend(of_stores.iter().take(MOST_LISTED).map(|race| describe(context, race)));
    let checked_accesses = found.checked.len() as u64;
    Some(RaceCheck { races: of_stores.len() as u64, checked_accesses, unchecked_accesses: accesses - checked_accesses })
}

fn in_block(Context { kernel, machine, finder, .. }: Context, block: BlockShape) -> Races {
    let limits = &machine.model.residency;
    races(kernel, &finder.flow, block, limits.max_group_shared_bytes + limits.shared_reserved_in_listings())
}

/// One that shows in each block that is tried.
fn possible_race(context: Context) -> Option<Diagnostic> {
    let kernel = context.kernel;
    let sizes =
        context.block().map_or(TRIED_WAVES.map(|waves| waves * kernel.wave_size).into(), |it| vec![it.threads()]);
    let shapes = |threads: u32| match reads_more_axes(kernel) {
        true => TRIED_WIDTHS.map(|width| BlockShape([width, threads / width, 1])).into(),
        false => vec![BlockShape([threads, 1, 1])],
    };
    let mut blocks = sizes.into_iter().filter(|&threads| threads > kernel.wave_size).flat_map(shapes);
    let mut found = in_block(context, blocks.next()?).found;
    // Stores overlap in a block of the wrong shape.
    found.retain(|race| !race.are_both_stores);
    for block in blocks {
        found.first()?;
        let again = in_block(context, block).found;
        found.retain(|race| again.iter().any(|it| it.instructions() == race.instructions()));
    }
    let Diagnostic { line, message, .. } = describe(context, found.first()?);
    Some(Diagnostic::new(
        Code::PossibleRace,
        line,
        format!("in a block of several waves, {message}; give --block-size"),
    ))
}

/// `None` unless each thread's indices are known.
fn block(context: Context) -> Option<BlockShape> {
    let has_shape = |it: &BlockShape| it.0[0] < it.threads() || context.kernel.declared.block_shape.is_some();
    context.block().filter(|it| has_shape(it) || !reads_more_axes(context.kernel))
}

fn is_readable(context: Context, diagnostics: &[Diagnostic]) -> bool {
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
    context.kernel.entry.is_some() && !diagnostics.iter().any(is_misread)
}

fn describe(Context { kernel, .. }: Context, &Race { store, other, address, are_both_stores }: &Race) -> Diagnostic {
    let name = |side: Side| kernel.mnemonic_of(&kernel[side.id]);
    let verb = if are_both_stores { "writes" } else { "reads" };
    let lack = if kernel[store.id].class == Class::AsyncCopy { "wait for the copy and barrier" } else { "barrier" };
    let message = format!(
        "thread {} writes shared address {address:#x} with this `{}`, and thread {} of another wave {verb} it with the `{}` at line {}{}, with no {lack} between",
        store.thread,
        name(store),
        other.thread,
        name(other),
        kernel[other.id].line,
        warpwave_ir::Source::aside(&kernel.sources.at(other.id)),
    );
    Diagnostic::new(Code::SharedRace, kernel[store.id].line, message)
}
