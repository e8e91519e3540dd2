//! Orders the rows of a verdict: the answer first, then the evidence. Rows with nothing to report become a few words.

use warpwave_findings::{KernelReport, WaitFacts};

use super::{gemm, roles, rows};
use crate::grid::Row;
use crate::words::count;

pub(crate) const WRONG_CODE: &str = "WRONG CODE";
/// A wait whose cause takes less of the cycles is hidden by other waves.
const NOTABLE_WAITS: f64 = 0.05;

pub(crate) struct Layout {
    /// Wrong code, the utilization, its cause and the best advice.
    pub answer: Vec<Row>,
    pub evidence: Vec<Row>,
    /// Each with the words that stand for it.
    pub quiet: Vec<(Row, String)>,
}

impl Layout {
    pub fn of(kernel: &KernelReport) -> Self {
        let (region, mut advice) = (&kernel.hot_region, rows::advice(kernel).into_iter());
        let faults = kernel.faults().count();
        let wrong = kernel.faults().next().map(|first| {
            let detail =
                format!("the first is at line {}; the figures below are for code that gives wrong results", first.line);
            (WRONG_CODE, count(faults as f64, "fault"), detail)
        });
        let answer =
            wrong.into_iter().chain([rows::utilization(kernel), rows::bound(region)]).chain(advice.next()).collect();
        let more = advice
            .enumerate()
            .map(|(index, (_, price, action))| (if index == 0 { "More advice" } else { "" }, price, action));
        let counts =
            [Some(rows::density(region)), Some(rows::mix(region)), (region.flops > 0).then(|| rows::reuse(region))];
        let evidence = more.chain(roles::rows(region)).chain(gemm::rows(kernel)).chain(counts.into_iter().flatten());
        let mut layout =
            Self { answer, evidence: evidence.chain([rows::occupancy(kernel)]).collect(), quiet: Vec::new() };
        for (row, words) in checks(kernel).into_iter().filter_map(|(row, words)| Some((row?, words))) {
            match words {
                Some(words) => layout.quiet.push((row, words)),
                None => layout.evidence.push(row),
            }
        }
        layout
    }

    /// Empty where every row has something to say.
    pub fn all_clear(&self) -> String {
        let words = Vec::from_iter(self.quiet.iter().map(|(_, words)| words.as_str())).join(", ");
        if words.is_empty() { words } else { format!("Nothing to report: {words}.") }
    }
}

/// The rows that look for trouble, each with its few words if it has found none.
fn checks(kernel: &KernelReport) -> [(Option<Row>, Option<String>); 7] {
    let (region, resources) = (&kernel.hot_region, &kernel.resources);
    let (global, unless) = (&region.global_memory, |is_fine: bool, words: &str| is_fine.then(|| words.to_owned()));
    let is_hidden =
        |wait: &WaitFacts| wait.exposed_cycles == 0 || region.spent_on(wait.cause) < NOTABLE_WAITS * region.cycles;
    let has_no_race = kernel.race_check.as_ref().is_some_and(|it| it.races == 0 && it.unchecked_accesses == 0);
    let has_all_waits = kernel.wait_check.as_ref().is_some_and(|it| it.faults() + it.unfinished_stores == 0);
    [
        (
            Some(rows::registers(kernel)),
            unless(resources.spills.total() == 0, &format!("{} registers and no spills", resources.vector_registers)),
        ),
        (rows::shared_banks(region), unless(region.shared_memory.worst_conflict == Some(1), "no shared conflicts")),
        (
            rows::cache_lines(region),
            unless(global.scattered.is_empty() && global.unknown_lines.is_empty(), "coalesced"),
        ),
        (Some(rows::chain(region)), unless(!rows::chain_sets_pace(region), "chains hidden")),
        (rows::wait(region), unless(region.chains.waits.iter().all(is_hidden), "waits hidden")),
        (rows::wait_check(kernel), unless(has_all_waits, "no missing wait")),
        (rows::race_check(kernel), unless(has_no_race, "no race")),
    ]
}
