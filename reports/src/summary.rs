//! Shows many kernels with one row for each, for `analyze`.

use std::collections::BTreeMap;

use warpwave_findings::KernelReport;
use warpwave_ir::{Diagnostic, Severity};

use crate::grid::Markup;
use crate::names::Naming;
use crate::words;

const NAME_WIDTH: usize = 36;
/// Of each kind of warning, this many are spelt out.
const MOST_WARNINGS: usize = 3;

type Column = (&'static str, fn(&KernelReport) -> String);

const COLUMNS: [Column; 9] = [
    ("Target", |it| it.target.clone()),
    ("Bound by", |it| words::bottleneck(&it.hot_region)),
    ("FMA use", |it| words::utilization(it.hot_region.fma_utilization)),
    ("Cycles", |it| format!("~{}", words::cycles(it.hot_region.cycles))),
    ("Density", |it| words::percent(it.hot_region.fma_density)),
    ("Regs", |it| it.resources.vector_registers.to_string()),
    ("Spills", |it| it.hot_region.spills.total().to_string()),
    ("Waves", |it| {
        format!("{}{}", if it.occupancy.is_upper_bound { "≤" } else { "" }, words::number(it.occupancy.waves_per_simd))
    }),
    ("Conflict", |it| words::shared_conflict(&it.hot_region.shared_memory).unwrap_or("-".into())),
];

pub fn render(kernels: &[KernelReport], markup: Markup) -> String {
    let kernels: Vec<_> = kernels.iter().collect();
    // The folders of a Triton cache are hashes.
    let has_many_files =
        kernels.iter().any(|kernel| kernel.file != kernels[0].file) && kernels.iter().any(|it| it.variant.is_none());
    let file: Option<Column> = has_many_files.then_some(("File", |it| it.file.clone()));
    let columns = || file.into_iter().chain(COLUMNS);
    let header = ["Kernel"].into_iter().chain(columns().map(|(name, _)| name)).map(str::to_owned).collect();
    let names = Naming::of_kernels(&kernels).short(NAME_WIDTH);
    let row = |(kernel, name): (&&KernelReport, &String)| {
        let mark = if warnings(kernel).next().is_some() { " !" } else { "" };
        [format!("{name}{mark}")].into_iter().chain(columns().map(|(_, value)| value(kernel))).collect()
    };
    let rows = kernels.iter().zip(&names).map(row);
    let notes = notes(&kernels);
    let legend = [
        format!("{}. Figures with ~ are estimates for the hot loop.", words::count(kernels.len() as f64, "kernel")),
        "FMA use is utilization; spills and shared-memory conflicts are those in the loop; waves are per SIMD".into(),
    ];
    let bounds = match kernels.iter().any(|kernel| kernel.occupancy.is_upper_bound) {
        true => ", with ≤ where the block size or shared memory is not known.",
        false => ".",
    };
    let parts = [
        markup.table([header].into_iter().chain(rows).collect(), Some(3 + usize::from(has_many_files))),
        markup.paragraph(&format!(
            "{}{bounds}{} {} --sort orders the rows; --kernel NAME or --full shows whole verdicts, with advice.",
            legend.join(" "),
            if notes.is_empty() { "" } else { " ! marks a kernel with warnings." },
            words::assumptions(&kernels)
        )),
        notes.iter().map(|note| markup.item(note)).collect(),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn warnings(kernel: &KernelReport) -> impl Iterator<Item = &Diagnostic> {
    kernel.diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Note)
}

fn notes(kernels: &[&KernelReport]) -> Vec<String> {
    let mut by_code: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for kernel in kernels {
        warnings(kernel).for_each(|it| by_code.entry(it.code).or_default().push((&kernel.file, it)));
    }
    let mut notes = Vec::new();
    for (code, all) in by_code {
        notes.extend(all.iter().take(MOST_WARNINGS).map(|(file, it)| words::diagnostic(file, it)));
        if all.len() > MOST_WARNINGS {
            notes.push(format!("and {} more of this kind ({})", all.len() - MOST_WARNINGS, crate::data::word(code)));
        }
    }
    notes
}
