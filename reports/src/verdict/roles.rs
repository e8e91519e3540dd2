//! Words the roles of a block's waves.

use warpwave_findings::{Awaited, HotRegion, Role, RoleWait};

use crate::grid::Row;
use crate::words::{self, joined};

/// One row for each.
pub(crate) fn rows(region: &HotRegion) -> Vec<Row> {
    let row = |(index, role): (usize, &Role)| {
        let place = role.lines.map(|(first, last)| {
            format!(
                "{} {}",
                if role.runs_hot_region { "the hot region," } else { "the loop at" },
                words::lines(first, last)
            )
        });
        let copies = (role.copied_bytes > 0.0).then(|| format!("copies {} bytes in a trip", role.copied_bytes));
        let waits = Vec::from_iter(role.waits.iter().map(|it| wait(role, it))).join(", and ");
        let waits = (!waits.is_empty()).then(|| format!("waits {waits}"));
        let detail = joined([place, role.registers.map(|count| format!("{count} registers")), copies, waits]);
        (if index == 0 { "Roles" } else { "" }, format!("{}: {}", role.name, waves(&role.waves)), detail)
    };
    region.roles.iter().enumerate().map(row).collect()
}

fn wait(role: &Role, wait: &RoleWait) -> String {
    let owner = if wait.role == role.name { "its own".into() } else { format!("{}'s", wait.role) };
    let what = match wait.awaited {
        Awaited::Copies => format!("{owner} copies"),
        Awaited::Products => format!("{owner} products"),
        _ => wait.role.clone(),
    };
    format!("~{:.0}% of the time for {what} (line {})", 100.0 * wait.share, wait.line)
}

/// `waves 1-3, 8`
fn waves(numbers: &[u32]) -> String {
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs = Vec::from_iter(numbers.chunk_by(|a, b| a + 1 == *b).map(run));
    format!("wave{} {}", if numbers.len() == 1 { "" } else { "s" }, runs.join(", "))
}
