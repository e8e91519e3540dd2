//! What changed between two sets of kernels, or in a patch.

use std::collections::{BTreeMap, HashMap, VecDeque};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};
use warpwave_ir::{Category, Class, Diagnostic, Kernel};

use crate::code::{self, CodeLine};
use crate::findings::{KernelReport, findings, words};

findings! {
    pub struct Diff {
        /// Summed over whole kernels, those that only one side has included.
        pub instructions: Tally,
        pub kernels: Vec<KernelDiff>,
        /// Set where the input is a patch, which gives no timing.
        pub patch: Option<PatchDiff>,
    }

    #[derive(Default)]
    pub struct Tally {
        pub added: u64,
        pub removed: u64,
        /// The same instruction with another control code.
        pub rescheduled: u64,
        pub added_by_category: BTreeMap<Category, u64>,
        pub removed_by_category: BTreeMap<Category, u64>,
    }

    /// One of `old` and `new` is null for a kernel that only the other side has.
    pub struct KernelDiff {
        pub old: Option<KernelReport>,
        pub new: Option<KernelReport>,
        pub instructions: Tally,
        pub hot_instructions: Tally,
        /// Waits, barriers and loads of the hot region that moved, came or went.
        pub movements: Vec<Movement>,
        /// The two hot regions, aligned. Empty where they are the same.
        pub hot_region: Vec<Edit>,
    }

    pub struct PatchDiff {
        pub file: String,
        pub hunks: u64,
        pub movements: Vec<Movement>,
        pub diagnostics: Vec<Diagnostic>,
    }

    pub struct Edit {
        pub kind: EditKind,
        pub old_line: Option<u32>,
        pub new_line: Option<u32>,
        pub text: String,
        /// The control code before and after, where it differs.
        pub schedule: Option<(String, String)>,
    }

    /// It moved if it has both lines.
    pub struct Movement {
        pub category: Category,
        pub mnemonic: String,
        pub text: String,
        pub old_line: Option<u32>,
        pub new_line: Option<u32>,
    }
}

words! {
    pub enum EditKind {
        Same,
        Added,
        Removed,
        Rescheduled,
    }
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        self.added + self.removed + self.rescheduled == 0
    }

    fn of<'a>(rows: impl IntoIterator<Item = &'a Row<'a>>) -> Self {
        let mut tally = Self::default();
        for row in rows {
            let (total, by_category, line) = match *row {
                (None, Some(new)) => (&mut tally.added, &mut tally.added_by_category, new),
                (Some(old), None) => (&mut tally.removed, &mut tally.removed_by_category, old),
                _ => {
                    tally.rescheduled += u64::from(new_schedule(row).is_some());
                    continue;
                }
            };
            *total += 1;
            *by_category.entry(line.category).or_default() += 1;
        }
        tally
    }
}

/// An old instruction, a new one, or two that are the same.
type Row<'a> = (Option<&'a CodeLine>, Option<&'a CodeLine>);

/// The reports need their code.
pub fn of_kernels(old: &[KernelReport], new: &[KernelReport], ignores_registers: bool) -> Diff {
    fn code_of(kernel: Option<&KernelReport>) -> impl Iterator<Item = &CodeLine> {
        kernel.and_then(|kernel| kernel.code.as_ref()).into_iter().flat_map(|code| &code.lines)
    }
    let mut all_rows = Vec::new();
    let mut kernels = Vec::new();
    for (old, new) in pair(old, new) {
        let whole = [old, new].map(|kernel| code_of(kernel).collect::<Vec<_>>());
        let rows = align(&whole[0], &whole[1], ignores_registers, true);
        // An alignment of whole kernels can match the loop with a peeled copy of it, unless they are alike throughout.
        let is_alike =
            whole[0].iter().map(|it| (it.shape, it.is_hot)).eq(whole[1].iter().map(|it| (it.shape, it.is_hot)));
        let [old_hot, new_hot] = whole.map(|lines| lines.into_iter().filter(|line| line.is_hot).collect::<Vec<_>>());
        let hot_rows = match is_alike && ignores_registers {
            true => rows.iter().copied().filter(|row| row.0.or(row.1).is_some_and(|line| line.is_hot)).collect(),
            false => align(&old_hot, &new_hot, ignores_registers, false),
        };
        let hot_instructions = Tally::of(&hot_rows);
        let is_shown = old.is_some() && new.is_some() && !hot_instructions.is_empty();
        let summary =
            |kernel: Option<&KernelReport>| kernel.map(|kernel| KernelReport { code: None, ..kernel.clone() });
        kernels.push(KernelDiff {
            old: summary(old),
            new: summary(new),
            instructions: Tally::of(&rows),
            hot_instructions,
            movements: if is_shown { movements(&hot_rows, ignores_registers) } else { Vec::new() },
            hot_region: hot_rows.iter().filter(|_| is_shown).map(edit).collect(),
        });
        all_rows.extend(rows);
    }
    Diff { instructions: Tally::of(&all_rows), kernels, patch: None }
}

/// Each hunk's sides have the same line for an instruction that the patch leaves alone.
pub fn of_patch(file: &str, hunks: &[[Kernel; 2]], diagnostics: Vec<Diagnostic>, ignores_registers: bool) -> Diff {
    let sides: Vec<_> = hunks.iter().map(|sides| sides.each_ref().map(|side| code::lines(side, &[]))).collect();
    let mut rows = Vec::new();
    for [old, new] in &sides {
        let mut lines: BTreeMap<u32, Row> = BTreeMap::new();
        old.iter().for_each(|line| lines.entry(line.line).or_default().0 = Some(line));
        new.iter().for_each(|line| lines.entry(line.line).or_default().1 = Some(line));
        let marked: Vec<_> = lines.into_values().collect();
        for stretch in marked.split_inclusive(|(old, new)| old.is_some() && new.is_some()) {
            let (old, new): (Vec<_>, Vec<_>) =
                (stretch.iter().filter_map(|row| row.0).collect(), stretch.iter().filter_map(|row| row.1).collect());
            rows.extend(align(&old, &new, ignores_registers, false));
        }
    }
    let patch = PatchDiff {
        file: file.into(),
        hunks: hunks.len() as u64,
        movements: movements(&rows, ignores_registers),
        diagnostics,
    };
    Diff { instructions: Tally::of(&rows), kernels: Vec::new(), patch: Some(patch) }
}

/// Pairs kernels by the strongest likeness that is left, in the new side's order.
fn pair<'a>(
    old: &'a [KernelReport],
    new: &'a [KernelReport],
) -> Vec<(Option<&'a KernelReport>, Option<&'a KernelReport>)> {
    let likenesses: [fn(&KernelReport) -> String; 5] = [
        |it| format!("{} {} {:?}", it.name, it.target, std::path::Path::new(&it.file).file_name()),
        |it| format!("{} {}", it.name, it.target),
        |it| format!("{} {}", crate::demangled(&it.name), it.target),
        |it| it.name.clone(),
        |it| format!("{:?}", it.code.as_ref().map(|code| code.fingerprint)),
    ];
    let mut unpaired: Vec<_> = old.iter().map(Some).collect();
    let mut pairs: Vec<_> = new.iter().map(|new| (None, Some(new))).collect();
    for likeness in likenesses {
        let mut waiting: HashMap<_, VecDeque<_>> = HashMap::new();
        for kernel in &mut unpaired {
            if let Some(key) = kernel.map(likeness) {
                waiting.entry(key).or_default().push_back(kernel);
            }
        }
        for (old, new) in pairs.iter_mut().filter(|(old, _)| old.is_none()) {
            *old = new.and_then(|new| waiting.get_mut(&likeness(new))?.pop_front()?.take());
        }
    }
    // Two lone kernels are meant to be compared, whatever they are called.
    if let ([kernel], [(slot @ None, _)]) = (&mut unpaired[..], &mut pairs[..]) {
        *slot = kernel.take();
    }
    pairs.extend(unpaired.into_iter().flatten().map(|old| (Some(old), None)));
    pairs
}

fn key(line: &CodeLine, ignores_registers: bool) -> u64 {
    if ignores_registers { line.shape } else { line.identity }
}

/// Wiring is numbered from a kernel's start, so it can be compared only between whole kernels.
fn align<'a>(old: &[&'a CodeLine], new: &[&'a CodeLine], ignores_registers: bool, are_whole: bool) -> Vec<Row<'a>> {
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

fn new_schedule((old, new): &Row) -> Option<(String, String)> {
    let (old, new) = ((*old)?.schedule.as_ref()?, (*new)?.schedule.as_ref()?);
    (old != new).then(|| (old.clone(), new.clone()))
}

fn edit(row @ (old, new): &Row) -> Edit {
    let schedule = new_schedule(row);
    let kind = match (old, new) {
        (None, _) => EditKind::Added,
        (_, None) => EditKind::Removed,
        _ if schedule.is_some() => EditKind::Rescheduled,
        _ => EditKind::Same,
    };
    let text = new.or(*old).map(|line| line.text.clone()).unwrap_or_default();
    Edit { kind, old_line: old.map(|it| it.line), new_line: new.map(|it| it.line), text, schedule }
}

/// An instruction that is removed in one place and added in another has moved.
fn movements(rows: &[Row], ignores_registers: bool) -> Vec<Movement> {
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
