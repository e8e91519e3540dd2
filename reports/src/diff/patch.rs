//! Shows what a patch changes.

use std::collections::BTreeSet;

use warpwave_gate::diff::{Movement, PatchDiff, Stretch, Tally};
use warpwave_ir::{Category, Code};

use super::{counts, movements};
use crate::grid::Markup;
use crate::words;

pub(super) fn render(patch: &PatchDiff, tally: &Tally, markup: Markup) -> String {
    let has_rival = |own: &&Stretch| patch.stretches.iter().filter(|other| other.hunk == own.hunk).count() > 1;
    let alternatives = Vec::from_iter(patch.stretches.iter().filter(has_rival));
    let mut parts = vec![markup.heading(&format!(
        "{}: {} in {}",
        patch.file,
        counts(tally),
        words::count(patch.hunks as f64, "hunk")
    ))];
    let others = patch.stretches.iter().filter(|stretch| !has_rival(stretch)).map(|stretch| &stretch.instructions);
    let stretch_of = |movement: &Movement| {
        let line = movement.new_line.or(movement.old_line)?;
        alternatives.iter().position(|own| (own.first_line..=own.last_line).contains(&line))
    };
    parts.push(by_class(&Vec::from_iter(others), markup));
    parts.push(movements(patch.movements.iter().filter(|it| stretch_of(it).is_none()), markup));
    if !alternatives.is_empty() {
        parts.push(markup.paragraph(
            "Jumps part the stretches below from others of their hunks, so a wave may run one in place of another. Each is counted alone.",
        ));
    }
    for (index, stretch) in alternatives.iter().enumerate() {
        let lines = words::lines(stretch.first_line, stretch.last_line);
        parts.push(markup.heading(&format!("Hunk {}, {lines}: {}", stretch.hunk, counts(&stretch.instructions))));
        parts.push(by_class(&[&stretch.instructions], markup));
        parts.push(movements(patch.movements.iter().filter(|it| stretch_of(it) == Some(index)), markup));
    }
    let is_damaged = patch.diagnostics.iter().any(|it| it.code == Code::DamagedText);
    parts.push(markup.paragraph(&format!(
        "A fragment gives no timing; for that, diff the two whole listings. Line numbers are the patch's own{}.",
        if is_damaged { ", as --print-repaired shows it" } else { "" }
    )));
    parts.push(patch.diagnostics.iter().map(|it| markup.item(&words::diagnostic(&patch.file, it))).collect());
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn by_class(tallies: &[&Tally], markup: Markup) -> String {
    let categories = BTreeSet::from_iter(
        tallies.iter().flat_map(|it| it.added_by_category.keys().chain(it.removed_by_category.keys())),
    );
    let row = |&category: &&Category| {
        let added: u64 = tallies.iter().filter_map(|it| it.added_by_category.get(category)).sum();
        let removed: u64 = tallies.iter().filter_map(|it| it.removed_by_category.get(category)).sum();
        vec![
            category.to_string(),
            added.to_string(),
            removed.to_string(),
            format!("{:+}", added as i64 - removed as i64),
        ]
    };
    let header = ["Class", "Added", "Removed", "Net"].map(str::to_owned).into();
    let rows = [header].into_iter().chain(categories.iter().map(row)).collect();
    if categories.is_empty() { String::new() } else { markup.table(rows, Some(1)) }
}
