//! Shows several launches with one row for each.

use warpwave_findings::LaunchReport;

use super::screen;
use crate::grid::Markup;
use crate::names::Names;
use crate::words::{self, number, time};

const NAME_WIDTH: usize = 36;

type Column = (&'static str, fn(&LaunchReport) -> String);

const FILE: Column = ("File", |it| it.file.clone());
const COLUMNS: [Column; 8] = [
    ("Device", |it| it.device.name.clone()),
    ("Bound by", screen::bottleneck),
    ("Grid", |it| words::sizes(it.launch.grid)),
    ("Time", |it| format!("~{}", time(it.microseconds))),
    ("Likely", screen::range),
    ("TFLOPS", |it| format!("~{}", number(it.tflops))),
    ("GB/s", |it| format!("~{}", number(it.dram_gb_per_s))),
    ("MHz", |it| format!("{:.0}", it.clock_mhz)),
];
const MEASURED: [Column; 2] = [
    ("Measured", |it| it.launch.measured_microseconds.map(time).unwrap_or_default()),
    ("Error", |it| it.launch.measured_microseconds.map(|own| words::error(it.microseconds, own)).unwrap_or_default()),
];

pub(super) fn render(launches: &[LaunchReport], markup: Markup) -> String {
    let full = Vec::from_iter(launches.iter().map(screen::name));
    let named = || launches.iter().zip(&full);
    let needs_file = named().any(|(own, name)| {
        named().any(|(other, theirs)| (name, &own.device.id) == (theirs, &other.device.id) && own.file != other.file)
    });
    let is_measured = launches.iter().any(|it| it.launch.measured_microseconds.is_some());
    let columns =
        || needs_file.then_some(FILE).into_iter().chain(COLUMNS).chain(MEASURED.into_iter().filter(|_| is_measured));
    let header = ["Launch"].into_iter().chain(columns().map(|(name, _)| name)).map(str::to_owned).collect();
    let names = Names::new(&full);
    let rows = named().map(|(launch, name)| {
        [names.shorten(name, NAME_WIDTH + launch.variant.as_ref().map_or(0, String::len))]
            .into_iter()
            .chain(columns().map(|(_, value)| value(launch)))
            .collect()
    });
    let notes = launches.iter().flat_map(|it| it.diagnostics.iter().map(|own| words::diagnostic(&it.file, own)));
    let mut seen = std::collections::BTreeSet::new();
    screen::page([
        markup.table([header].into_iter().chain(rows).collect(), Some(3 + usize::from(needs_file))),
        markup.paragraph(&format!(
            "{} One launch alone gets a screen that says where its time goes.",
            screen::assumptions(&Vec::from_iter(launches))
        )),
        notes.filter(|note| seen.insert(note.clone())).map(|note| markup.item(&note)).collect(),
    ])
}
