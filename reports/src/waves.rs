//! Shows where the waves of a dump stand, for `waves`.

use std::collections::BTreeSet;

use warpwave_findings::{Census, Position};

use crate::grid::Markup;
use crate::{data, words};

pub fn render(census: &Census, markup: Markup) -> String {
    let summary = format!(
        "{} at {}",
        words::count(census.waves as f64, "wave"),
        words::count(census.positions.len() as f64, "place")
    );
    markup.heading(&summary)
        + "\n"
        + &markup.table(
            rows(
                census,
                ["Address", "Instruction", "State", "Waves", "Vector registers", "Scalar registers", "Shared bytes"],
                words::UNKNOWN,
            ),
            Some(3),
        )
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
