//! Shows where the waves of a dump stand, for `waves`.

use std::collections::BTreeSet;

use warpwave_findings::{Census, LoopCounter, OccupiedLoop, Position};

use crate::grid::Markup;
use crate::{data, words};

/// At some tens of cycles each, this many trips take seconds.
const RUNAWAY_TRIPS: u32 = 100_000_000;
const MOST_PAGES: usize = 8;

pub fn render(census: &Census, markup: Markup) -> String {
    let summary = format!(
        "{} at {}",
        words::count(census.waves as f64, "wave"),
        words::count(census.positions.len() as f64, "place")
    );
    let header = ["Address", "Instruction", "State", "Waves", "Vector registers", "Scalar registers", "Shared bytes"];
    let mut parts = vec![markup.heading(&summary)];
    parts.extend(census.loops.iter().map(|own| occupied_loop(own, census, markup)));
    parts.extend((census.unmapped_reads > 0).then(|| markup.paragraph(&unmapped(census))));
    parts.push(markup.table(rows(census, header, words::UNKNOWN), Some(3)));
    parts.join("\n")
}

fn occupied_loop(own: &OccupiedLoop, census: &Census, markup: Markup) -> String {
    let who = match own.waves {
        1 => "One wave is in a".into(),
        waves if waves == census.waves => format!("All {waves} waves are in one"),
        waves => format!("{waves} waves are in one"),
    };
    let counter = own.counter.as_ref().map(counter).unwrap_or_default();
    let row = |(address, text): &(String, String)| {
        let waves: u64 = census.positions.iter().filter(|it| it.address == *address).map(|it| it.waves).sum();
        vec![address.clone(), text.clone(), waves.to_string()]
    };
    let header = ["Address", "The loop", "Waves"].map(str::to_owned).into();
    markup.paragraph(&format!("{who} loop of {}.{counter}", words::count(own.code.len() as f64, "instruction")))
        + "\n"
        + &markup.table([header].into_iter().chain(own.code.iter().map(row)).collect(), Some(2))
}

fn counter(LoopCounter { register, step, test, values }: &LoopCounter) -> String {
    let start = format!(" Its counter {register} moves by {step} on each trip, and `{test}` tests it.");
    let Some((least, most)) = *values else { return start };
    let figure = |value: u32| match f64::from(value) {
        value @ 1e9.. => format!("{:.2} billion", value / 1e9),
        value @ 1e6.. => format!("{:.1} million", value / 1e6),
        value => value.to_string(),
    };
    let range =
        if figure(least) == figure(most) { figure(most) } else { format!("{} to {}", figure(least), figure(most)) };
    let verdict = match most / step.unsigned_abs().max(1) >= RUNAWAY_TRIPS {
        true => " So many trips take far too long, which would hang the GPU: check the bound that the loop was given.",
        false => "",
    };
    format!("{start} It stands at {range}.{verdict}")
}

fn unmapped(census: &Census) -> String {
    let mut pages =
        Vec::from_iter(census.unmapped_pages.iter().map(|page| format!("{} ({})", page.address, page.reads)));
    if pages.len() > MOST_PAGES {
        pages.splice(MOST_PAGES.., ["...".into()]);
    }
    let count = words::count(census.unmapped_pages.len() as f64, "page");
    format!("umr found no mapping for {} of its own reads, in {count}: {}.", census.unmapped_reads, pages.join(", "))
}

pub fn json(census: &Census) -> String {
    data::json(census)
}

pub fn csv(census: &Census) -> String {
    data::csv(rows(
        census,
        ["address", "instruction", "states", "waves", "vector_registers", "scalar_registers", "shared_bytes"],
        "",
    ))
}

fn rows(census: &Census, header: [&str; 7], unknown: &str) -> Vec<Vec<String>> {
    let amounts = |set: &BTreeSet<u32>| {
        if set.is_empty() { unknown.into() } else { set.iter().map(u32::to_string).collect::<Vec<_>>().join(" or ") }
    };
    let row = |position: &Position| {
        let state = |(name, &waves): (&String, &u64)| {
            Some(if waves == position.waves { name.clone() } else { format!("{waves} {name}") })
        };
        let own = [
            position.address.clone(),
            position.instruction.clone().unwrap_or_else(|| unknown.into()),
            words::joined(position.states.iter().map(state)),
            position.waves.to_string(),
        ];
        own.into_iter()
            .chain([&position.vector_registers, &position.scalar_registers, &position.shared_bytes].map(amounts))
            .collect()
    };
    [header.map(str::to_owned).into()].into_iter().chain(census.positions.iter().map(row)).collect()
}
