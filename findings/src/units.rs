//! Words figures with their units.

/// Up to two decimals, without trailing zeros.
pub fn number(value: f64) -> String {
    let decimals = [100.0, 10.0].into_iter().filter(|&limit| value.abs() < limit).count();
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// Three digits, in the largest of the units that leaves at least 1. Each is a thousand times the one before.
pub fn in_units(value: f64, units: &[&str]) -> String {
    let steps = (1..units.len() as i32).take_while(|&step| value >= 0.9995 * 1000f64.powi(step)).count();
    format!("{} {}", number(value / 1000f64.powi(steps as i32)), units[steps])
}

pub fn time(microseconds: f64) -> String {
    in_units(microseconds, &["µs", "ms", "s"])
}

pub fn bytes(bytes: f64) -> String {
    in_units(bytes, &["B", "kB", "MB", "GB", "TB", "PB"])
}
