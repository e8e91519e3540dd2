//! Finds what changed between two sets of kernels, or in a patch.

mod alignment;
mod changes;

use std::collections::{BTreeMap, HashMap, VecDeque};

use alignment::{Row, align, movements};
pub use changes::*;
use warpwave_findings::evidence::CodeLine;
use warpwave_findings::{Difference, DifferenceKind, KernelReport};
use warpwave_ir::Diagnostic;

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

/// The reports need their code. `difference` gives `None` for two that are equivalent.
pub fn of_kernels(
    old: &[KernelReport],
    new: &[KernelReport],
    ignores_registers: bool,
    difference: &dyn Fn([&KernelReport; 2]) -> Option<Difference>,
) -> Diff {
    fn code_of(kernel: Option<&KernelReport>) -> impl Iterator<Item = &CodeLine> {
        kernel.and_then(|kernel| kernel.evidence.code.as_ref()).into_iter().flat_map(|code| &code.lines)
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
        let summary = |kernel: Option<&KernelReport>| {
            kernel.map(|kernel| KernelReport { evidence: Default::default(), ..kernel.clone() })
        };
        let verdict = old.zip(new).map(|pair| difference(pair.into()));
        let is_settled =
            |found: &&Option<Difference>| found.as_ref().is_none_or(|it| it.kind != DifferenceKind::Unproven);
        kernels.push(KernelDiff {
            equivalent: verdict.as_ref().filter(is_settled).map(Option::is_none),
            difference: verdict.flatten(),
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
pub fn of_patch(
    file: &str,
    hunks: &[[Vec<CodeLine>; 2]],
    diagnostics: Vec<Diagnostic>,
    ignores_registers: bool,
) -> Diff {
    let (mut rows, mut stretches) = (Vec::new(), Vec::new());
    for ([old, new], hunk) in hunks.iter().zip(1..) {
        let first = rows.len();
        let mut lines: BTreeMap<u32, Row> = BTreeMap::new();
        old.iter().for_each(|line| lines.entry(line.line).or_default().0 = Some(line));
        new.iter().for_each(|line| lines.entry(line.line).or_default().1 = Some(line));
        let marked: Vec<_> = lines.into_values().collect();
        for stretch in marked.split_inclusive(|(old, new)| old.is_some() && new.is_some()) {
            let (old, new): (Vec<_>, Vec<_>) =
                (stretch.iter().filter_map(|row| row.0).collect(), stretch.iter().filter_map(|row| row.1).collect());
            rows.extend(align(&old, &new, ignores_registers, false));
        }
        let ends = |(old, new): &Row| new.or(*old).is_some_and(|line| !line.falls_through);
        stretches.extend(rows[first..].split_inclusive(ends).filter_map(|rows| stretch(hunk, rows)));
    }
    let patch = PatchDiff {
        file: file.into(),
        hunks: hunks.len() as u64,
        stretches,
        movements: movements(&rows, ignores_registers),
        diagnostics,
    };
    Diff { instructions: Tally::of(&rows), kernels: Vec::new(), patch: Some(patch) }
}

/// `None` where nothing changes.
fn stretch(hunk: u32, rows: &[Row]) -> Option<Stretch> {
    let lines = rows.iter().flat_map(|&(old, new)| old.into_iter().chain(new)).map(|it| it.line);
    let instructions = Some(Tally::of(rows)).filter(|tally| !tally.is_empty())?;
    Some(Stretch { hunk, first_line: lines.clone().min()?, last_line: lines.max()?, instructions })
}

/// Pairs kernels by the strongest likeness that is left, in the new side's order.
fn pair<'a>(
    old: &'a [KernelReport],
    new: &'a [KernelReport],
) -> Vec<(Option<&'a KernelReport>, Option<&'a KernelReport>)> {
    let likenesses: [fn(&KernelReport) -> String; 5] = [
        |it| format!("{} {} {:?}", it.name, it.target, std::path::Path::new(&it.file).file_name()),
        |it| format!("{} {}", it.name, it.target),
        |it| format!("{} {}", warpwave_findings::demangled(&it.name), it.target),
        |it| it.name.clone(),
        |it| format!("{:?}", it.evidence.code.as_ref().map(|code| code.fingerprint)),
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
