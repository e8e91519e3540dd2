//! Words the names and figures in messages.

use serde::Serialize;
use warpwave_findings::Cause;
use warpwave_ir::Source;

/// As the JSON spells it.
pub(crate) fn word(value: &impl Serialize) -> String {
    serde_json::to_value(value).unwrap_or_default().as_str().unwrap_or_default().into()
}

/// For a line of YAML.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `a, b and 3 more`, or `None` for no items.
pub fn first_few<T>(items: &[T], most: usize, name: impl Fn(&T) -> String) -> Option<String> {
    let more = if items.len() > most { format!(" and {} more", items.len() - most) } else { String::new() };
    (!items.is_empty()).then(|| items.iter().take(most).map(name).collect::<Vec<_>>().join(", ") + &more)
}

fn percent(fraction: f64) -> String {
    format!("{:.*}%", if fraction < 0.01 && fraction > 0.0 { 2 } else { 1 }, 100.0 * fraction)
}

/// A figure and its limit, with as many decimals as tell them apart.
pub(crate) fn percents_apart(own: f64, limit: f64) -> [String; 2] {
    let with = |decimals: usize| [own, limit].map(|fraction| format!("{:.decimals$}%", 100.0 * fraction));
    let plain = [own, limit].map(percent);
    std::iter::once(plain.clone()).chain((2..=4).map(with)).find(|[own, limit]| own != limit).unwrap_or(plain)
}

/// A rise in time: `~3.1% longer`, or `~2.5 times as long`.
pub(crate) fn longer(rise: f64, limit: f64) -> String {
    if rise < 1.0 {
        format!("~{} longer", percents_apart(rise, limit)[0])
    } else {
        format!("~{:.1} times as long", 1.0 + rise)
    }
}

pub(crate) fn blame(amount: &str, cause: Cause, mnemonic: &str, source: &Option<Source>) -> String {
    let cause = if cause == Cause::FmaAtPeak { "multiply-adds".into() } else { cause.to_string() };
    format!("most of {amount} goes to {cause}, through `{mnemonic}`{}", Source::aside(source))
}
