//! Shows what changed between two listings, for `diff`.

mod patch;

use std::collections::BTreeSet;

use warpwave_findings::demangled;
use warpwave_findings::{Cause, KernelReport};
use warpwave_gate::diff::{Diff, Edit, EditKind, KernelDiff, Movement, Tally};

use crate::compare::METRICS;
use crate::grid::{Markup, code_block};
use crate::{data, words};

/// Unchanged lines around each change.
const CONTEXT: usize = 2;
const MOST_LISTED_LINES: usize = 6;

pub fn json(diff: &Diff) -> String {
    data::json(diff)
}

pub fn csv(diff: &Diff) -> String {
    let row =
        |kernel: Option<&KernelReport>, sides: [Option<&KernelReport>; 2], tally: &Tally, equivalent: Option<bool>| {
            let names = [kernel.map(|it| &it.name), kernel.map(|it| &it.target)].map(data::word);
            let figures = sides.map(|side| data::word(side.and_then(|it| it.hot_region.fma_utilization)));
            names
                .into_iter()
                .chain([tally.added, tally.removed, tally.rescheduled].map(data::word))
                .chain(figures)
                .chain([data::word(equivalent)])
                .collect()
        };
    let header = [
        "name",
        "target",
        "added",
        "removed",
        "rescheduled",
        "old_fma_utilization",
        "new_fma_utilization",
        "equivalent",
    ]
    .map(str::to_owned);
    let kernels = diff.kernels.iter().map(|it| {
        row(it.new.as_ref().or(it.old.as_ref()), [it.old.as_ref(), it.new.as_ref()], &it.instructions, it.equivalent)
    });
    data::csv(
        [header.into()]
            .into_iter()
            .chain(kernels)
            .chain(diff.patch.iter().map(|_| row(None, [None; 2], &diff.instructions, None))),
    )
}

pub fn render(diff: &Diff, markup: Markup) -> String {
    if let Some(patch) = &diff.patch {
        return patch::render(patch, &diff.instructions, markup);
    }
    let mut parts = Vec::new();
    let mut summary = String::new();
    let mut unchanged = 0.0;
    for kernel in &diff.kernels {
        match (&kernel.old, &kernel.new) {
            (Some(old), Some(new))
                if kernel.instructions.is_empty()
                    && is_plainly_same(kernel)
                    && METRICS.iter().all(|(_, value)| value(old) == value(new)) =>
            {
                unchanged += 1.0
            }
            (Some(old), Some(new)) => parts.push(of_kernel(kernel, old, new, markup)),
            (Some(only), None) | (None, Some(only)) => {
                let word = if kernel.new.is_some() { "new" } else { "lost" };
                summary +=
                    &markup.item(&format!("{word}: {} on {} ({})", demangled(&only.name), only.target, only.file));
            }
            (None, None) => {}
        }
    }
    let kernels = || diff.kernels.iter().flat_map(|kernel| kernel.old.iter().chain(&kernel.new));
    let notes: BTreeSet<_> =
        kernels().flat_map(|kernel| kernel.diagnostics.iter().map(|it| words::diagnostic(&kernel.file, it))).collect();
    summary.extend(notes.iter().map(|note| markup.item(note)));
    let mut total = format!(
        "{} changed, {} unchanged. Instructions: {}.",
        words::count(parts.len() as f64, "kernel"),
        unchanged,
        counts(&diff.instructions)
    );
    if !parts.is_empty() {
        total += &format!(" Figures with ~ are estimates. {}", words::assumptions(&kernels().collect::<Vec<_>>()));
    }
    parts.extend([summary, markup.paragraph(&total)].into_iter().filter(|part| !part.is_empty()));
    parts.join("\n")
}

/// Identical code can still differ in its headers. Where it cannot be checked, its diagnostics say so.
fn is_plainly_same(diff: &KernelDiff) -> bool {
    diff.equivalent != Some(false)
        && diff.difference.as_ref().is_none_or(|it| it.old_line.is_none() || it.new_line.is_none())
}

fn equivalence(diff: &KernelDiff) -> String {
    match (diff.equivalent, &diff.difference) {
        (_, None) => "Equivalent: both store the same bits to the same places, and there is no new hazard.".into(),
        (Some(_), Some(difference)) => format!("Not equivalent: {}.", difference.message),
        (None, Some(difference)) => format!("Not shown to be equivalent: {}.", difference.message),
    }
}

fn counts(tally: &Tally) -> String {
    let rescheduled = if tally.rescheduled > 0 {
        format!(", {} with another control code", tally.rescheduled)
    } else {
        String::new()
    };
    format!("{} added, {} removed{rescheduled}", tally.added, tally.removed)
}

fn of_kernel(diff: &KernelDiff, old: &KernelReport, new: &KernelReport, markup: Markup) -> String {
    let row = |name: &str, value: &dyn Fn(&KernelReport) -> String| {
        let (before, after) = (value(old), value(new));
        let mark = if before == after { "" } else { "changed" };
        vec![name.into(), before, after, mark.into()]
    };
    let mut rows = vec![["Metric", "Old", "New", ""].map(str::to_owned).into()];
    rows.extend(METRICS.iter().map(|(name, value)| row(name, value)));
    let categories: BTreeSet<_> = old.hot_region.mix.keys().chain(new.hot_region.mix.keys()).collect();
    let mix =
        |category| row(&format!("Mix: {category}"), &|it| it.hot_region.mix.get(&category).unwrap_or(&0).to_string());
    rows.extend(categories.into_iter().copied().map(mix));
    let causes =
        Cause::ALL.iter().copied().filter(|&cause| [old, new].iter().any(|it| it.hot_region.spent_on(cause) >= 0.05));
    rows.extend(causes.map(|cause| {
        row(&format!("Cycles: {cause}"), &|it| format!("~{}", words::cycles(it.hot_region.spent_on(cause))))
    }));

    let name = if old.name == new.name {
        demangled(&new.name)
    } else {
        format!("{} -> {}", demangled(&old.name), demangled(&new.name))
    };
    let parts = [
        markup.heading(&format!("{name}   {}   {} -> {}", new.target, old.file, new.file)),
        markup.paragraph(&equivalence(diff)),
        markup.table(rows, Some(1)),
        markup.paragraph(&format!(
            "Instructions: {}. In the hot region: {}.",
            counts(&diff.instructions),
            counts(&diff.hot_instructions)
        )),
        movements(&diff.movements, markup),
        aligned(&diff.hot_region, markup),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Grouped by what happened and by opcode; a wait keeps its operands, which are what tells waits apart.
fn movements<'m>(movements: impl IntoIterator<Item = &'m Movement>, markup: Markup) -> String {
    let mut groups: Vec<((&str, &str), Vec<String>)> = Vec::new();
    for movement in movements {
        let (verb, place) = match (movement.old_line, movement.new_line) {
            (Some(old), Some(new)) => ("moved", format!("{old} -> {new}")),
            (Some(line), None) => ("removed", line.to_string()),
            (None, line) => ("added", line.unwrap_or_default().to_string()),
        };
        let key = (
            verb,
            if movement.category == warpwave_ir::Category::Wait { &movement.text } else { movement.mnemonic.as_str() },
        );
        match groups.iter_mut().find(|(own, _)| *own == key) {
            Some((_, places)) => places.push(place),
            None => groups.push((key, vec![place])),
        }
    }
    let describe = |((verb, what), places): &((&str, &str), Vec<String>)| {
        let more = if places.len() > MOST_LISTED_LINES { ", ..." } else { "" };
        let noun = if places.len() == 1 { "line" } else { "lines" };
        markup.item(&format!(
            "{verb} {} x {what}: {noun} {}{more}",
            places.len(),
            places[..places.len().min(MOST_LISTED_LINES)].join(", ")
        ))
    };
    groups.iter().map(describe).collect()
}

fn aligned(edits: &[Edit], markup: Markup) -> String {
    let is_near_change = |index: usize| {
        edits[index.saturating_sub(CONTEXT)..edits.len().min(index + CONTEXT + 1)]
            .iter()
            .any(|it| it.kind != EditKind::Same)
    };
    let mut lines = Vec::new();
    for (index, edit) in edits.iter().enumerate() {
        let mark = match edit.kind {
            EditKind::Same => ' ',
            EditKind::Added => '+',
            EditKind::Removed => '-',
            EditKind::Rescheduled => '!',
        };
        let schedule = edit.schedule.as_ref().map(|(old, new)| format!("    [{old} -> {new}]")).unwrap_or_default();
        if is_near_change(index) {
            lines.push(format!(
                "{mark} {:>6} {:>6}  {}{schedule}",
                data::word(edit.old_line),
                data::word(edit.new_line),
                edit.text
            ));
        } else if index == 0 || is_near_change(index - 1) {
            lines.push(format!("{:17}...", ""));
        }
    }
    match markup {
        _ if lines.is_empty() => String::new(),
        Markup::Text => lines.join("\n") + "\n",
        Markup::Markdown => code_block("diff", &lines.join("\n")),
    }
}
