//! Shows what `tune` did to each kernel.

use warpwave_findings::{Estimate, Gain, TunedKernel, Tuning, demangled};

use crate::data::{self, word};
use crate::grid::Markup;
use crate::words::{self, cycles};

pub fn render(tuning: &Tuning, markup: Markup) -> String {
    let mut parts = Vec::from_iter(tuning.kernels.iter().map(|kernel| screen(kernel, &tuning.file, markup)));
    if tuning.kernels.iter().any(|kernel| !kernel.edits.is_empty()) {
        parts.push(markup.paragraph(
            "The tuned code is shown to be equivalent. Its gains are estimates from the model that chose the edits: time the kernel.",
        ));
    }
    parts.join("\n")
}

fn screen(kernel: &TunedKernel, file: &str, markup: Markup) -> String {
    let figure = |it: Estimate| {
        let share =
            it.fma_utilization.filter(|&share| share > 0.0).map(|share| format!("~{} of peak", words::percent(share)));
        (format!("~{} cycles", cycles(it.cycles)), share.unwrap_or_default())
    };
    let (before, after) = (figure(kernel.before), figure(kernel.after));
    let mut rows = vec![("Before", before.0, before.1)];
    rows.extend(kernel.edits.iter().map(|gain| ("Edit", format!("saves ~{}", cycles(gain.cycles_saved)), edit(gain))));
    let speedup = format!("~{} faster", words::percent(kernel.before.cycles / kernel.after.cycles - 1.0));
    rows.push(match &kernel.refusal {
        Some(reason) => ("After", "not tuned".into(), reason.clone()),
        None if kernel.edits.is_empty() => ("After", "unchanged".into(), "no edit that was tried gains 1%".into()),
        None => ("After", after.0, words::joined([Some(after.1), Some(speedup)])),
    });
    let lines = words::lines(kernel.first_line, kernel.last_line);
    markup.heading(&format!("{}   {}   {lines} of {file}", demangled(&kernel.name), kernel.target))
        + "\n"
        + &markup.metrics(vec![rows])
}

fn edit(gain: &Gain) -> String {
    let conflicts = Some(gain.conflicts_removed).filter(|&count| count > 0);
    words::joined([
        Some(gain.kind.to_string()),
        conflicts.map(|it| format!("removes {}", words::count(it as f64, "bank conflict"))),
    ])
}

pub fn json(tuning: &Tuning) -> String {
    data::json(tuning)
}

pub fn csv(tuning: &Tuning) -> String {
    let header = [
        "name",
        "target",
        "cycles_before",
        "cycles_after",
        "fma_utilization_before",
        "fma_utilization_after",
        "edits",
        "refusal",
    ];
    let row = |it: &TunedKernel| {
        let edits = Vec::from_iter(it.edits.iter().map(|gain| word(gain.kind))).join(" ");
        let figures =
            [Some(it.before.cycles), Some(it.after.cycles), it.before.fma_utilization, it.after.fma_utilization];
        [it.name.clone(), it.target.clone()]
            .into_iter()
            .chain(figures.map(word))
            .chain([edits, word(&it.refusal)])
            .collect()
    };
    data::csv([header.map(str::to_owned).into()].into_iter().chain(tuning.kernels.iter().map(row)))
}
