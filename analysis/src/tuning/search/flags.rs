//! Sets the reuse flags for the order that a block has.

use warpwave_ir::{Instruction, Nature, Operand, Syntax};
use warpwave_models::{Banks, OperandCache};

use super::variant::Variant;
use crate::index::WaveSlot;
use crate::passes::banks;

/// A value is kept over no more instructions than compilers keep one.
const LONGEST_STAY: usize = 8;

/// From a read to the next of the same register in the same slot.
struct Stay {
    from: usize,
    to: usize,
    source: usize,
    slot: usize,
}

/// Does nothing on a chip that has none.
pub(super) fn set(variant: &mut Variant, banks: Option<&Banks>) {
    let Some((banks, cache)) = banks.and_then(|it| Some((it, it.cache.as_ref().filter(|cache| !cache.automatic)?)))
    else {
        return;
    };
    let syntax = variant.kernel.vocabulary.syntax;
    for block in &variant.hot {
        let (code, natures) = (&mut variant.kernel.code[block.clone()], &variant.natures[block.clone()]);
        for instruction in code.iter_mut() {
            (0..instruction.sources.len()).for_each(|source| flag(syntax, instruction, source, false));
        }
        let mut stays = Vec::new();
        for (from, instruction) in code.iter().enumerate() {
            stays.extend(
                (0..instruction.sources.len()).filter_map(|source| stay(code, natures, [from, source], banks, cache)),
            );
        }
        let has_conflict = |it: &Instruction| {
            banks::OperandCache::new(None).serve(WaveSlot(0), &banks::reads(it, banks)).busiest()
                > banks.reads_without_conflict
        };
        stays.sort_by_cached_key(|stay| (!has_conflict(&code[stay.to]), stay.to - stay.from, stay.to));
        let mut held = vec![[0; 3]; code.len()];
        for Stay { from, to, source, slot } in stays {
            if cache.per_bank || held[from..to].iter().all(|counts| counts[slot] < cache.entries.get()) {
                held[from..to].iter_mut().for_each(|counts| counts[slot] += 1);
                flag(syntax, &mut code[from], source, true);
            }
        }
    }
}

fn flag(syntax: &dyn Syntax, instruction: &mut Instruction, source: usize, keep: bool) {
    let own = instruction.sources[source];
    if let Some(changed) =
        (own.slot.is_some() && own.keep != keep).then(|| syntax.with_keep(instruction, source, keep)).flatten()
    {
        *instruction = changed;
    }
}

fn stay(
    code: &[Instruction],
    natures: &[Nature],
    [from, source]: [usize; 2],
    banks: &Banks,
    cache: &OperandCache,
) -> Option<Stay> {
    let (first, operand) = (&code[from], code[from].sources[source]);
    // A yield lets another wave in, which ends what is kept.
    let slot = operand.slot.filter(|_| !first.control.is_some_and(|control| control.yields))?;
    let bank = |it: &Operand| u32::from(it.first().index) % banks.count;
    let displaces = |it: &&Operand| {
        it.overlap(operand).is_some()
            || cache.per_bank && (bank(it) == bank(&operand) || it.count().max(operand.count()) > 1)
    };
    for to in (from + 1..code.len()).take(LONGEST_STAY) {
        if code[to - 1].results.iter().any(|it| it.overlap(operand).is_some()) || natures[to] >= Nature::Ordered {
            return None;
        }
        if let Some(next) = code[to].sources.iter().filter(|it| it.slot == Some(slot)).find(displaces) {
            let is_sure =
                code[to].class == first.class && first.guard.is_none_or(|guard| code[to].guard == Some(guard));
            return (is_sure && next.dense() == operand.dense()).then_some(Stay {
                from,
                to,
                source,
                slot: slot.into(),
            });
        }
    }
    None
}
