//! Lines up two runs of instructions, and finds those that moved.

use std::collections::{BTreeMap, HashMap, VecDeque};

use similar::{Algorithm, DiffTag};
use warpwave_ir::Class;

use super::changes::Movement;
use warpwave_findings::evidence::CodeLine;

/// An old instruction, a new one, or two that are the same.
pub(super) type Row<'a> = (Option<&'a CodeLine>, Option<&'a CodeLine>);

fn key(line: &CodeLine, ignores_registers: bool) -> u64 {
    if ignores_registers { line.shape } else { line.identity }
}

/// Wiring is numbered from a kernel's start, so it can be compared only between whole kernels.
pub(super) fn align<'a>(
    old: &[&'a CodeLine],
    new: &[&'a CodeLine],
    ignores_registers: bool,
    are_whole: bool,
) -> Vec<Row<'a>> {
    let [old_keys, new_keys] =
        [old, new].map(|lines| lines.iter().map(|line| key(line, ignores_registers)).collect::<Vec<_>>());
    let checks_wiring = ignores_registers && are_whole && old_keys == new_keys;
    let mut rows = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let (old, new) = (old[old_range].iter().copied(), new[new_range].iter().copied());
        if tag != DiffTag::Equal {
            rows.extend(old.map(|line| (Some(line), None)).chain(new.map(|line| (None, Some(line)))));
            continue;
        }
        for (old, new) in old.zip(new) {
            // An operand that comes from another instruction is more than a renaming.
            match checks_wiring && old.wiring != new.wiring && old.identity != new.identity {
                true => rows.extend([(Some(old), None), (None, Some(new))]),
                false => rows.push((Some(old), Some(new))),
            }
        }
    }
    with_retargeted_branches_split(rows)
}

/// Two branches go to the same place if no instruction that both sides have lies between their targets.
fn with_retargeted_branches_split(rows: Vec<Row>) -> Vec<Row> {
    let mut common_before = [HashMap::new(), HashMap::new()];
    let mut common = 0;
    for &(old, new) in &rows {
        common_before
            .iter_mut()
            .zip([old, new])
            .for_each(|(side, line)| side.extend(line.map(|line| (line.id, common))));
        common += usize::from(old.is_some() && new.is_some());
    }
    let place = |side: usize, line: Option<&CodeLine>| common_before[side].get(&line?.target?);
    let is_retargeted = |&(old, new): &Row| place(0, old).zip(place(1, new)).is_some_and(|(old, new)| old != new);
    rows.iter()
        .flat_map(|row| if is_retargeted(row) { vec![(row.0, None), (None, row.1)] } else { vec![*row] })
        .collect()
}

/// An instruction that is removed in one place and added in another has moved.
pub(super) fn movements(rows: &[Row], ignores_registers: bool) -> Vec<Movement> {
    use Class::*;
    let is_watched = |line: &&CodeLine| {
        matches!(line.class, Wait | Barrier | ConstantLoad | SharedLoad | SharedMatrixLoad | GlobalLoad | AsyncCopy)
    };
    let movement = |line: &CodeLine, old_line, new_line| Movement {
        category: line.category,
        mnemonic: line.mnemonic.clone(),
        text: line.text.clone(),
        old_line,
        new_line,
    };
    let mut removed: BTreeMap<_, VecDeque<_>> = BTreeMap::new();
    for line in rows.iter().filter(|row| row.1.is_none()).filter_map(|row| row.0).filter(is_watched) {
        removed.entry(key(line, ignores_registers)).or_default().push_back(line);
    }
    let added = rows.iter().filter(|row| row.0.is_none()).filter_map(|row| row.1).filter(is_watched);
    let mut origin = |line: &CodeLine| Some(removed.get_mut(&key(line, ignores_registers))?.pop_front()?.line);
    let mut movements: Vec<_> = added.map(|line| movement(line, origin(line), Some(line.line))).collect();
    movements.extend(removed.into_values().flatten().map(|line| movement(line, Some(line.line), None)));
    let passed = passed_by_others(rows, ignores_registers).into_iter().filter(|(_, new)| is_watched(new));
    movements.extend(passed.map(|(old, new)| movement(new, Some(old.line), Some(new.line))));
    movements.sort_by_key(|it| (it.old_line.is_none(), it.new_line.is_none(), it.new_line, it.old_line));
    movements
}

/// Where two instructions swap, the alignment may keep either in place. These are the ones that it kept.
fn passed_by_others<'a>(rows: &[Row<'a>], ignores_registers: bool) -> Vec<(&'a CodeLine, &'a CodeLine)> {
    let swapped = |window: &[Row<'a>]| match *window {
        [(Some(gone), None), (Some(old), Some(new)), (None, Some(come))]
        | [(None, Some(come)), (Some(old), Some(new)), (Some(gone), None)] => {
            (key(gone, ignores_registers) == key(come, ignores_registers)).then_some((old, new))
        }
        _ => None,
    };
    rows.windows(3).filter_map(swapped).collect()
}
