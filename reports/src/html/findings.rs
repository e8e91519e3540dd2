//! Lists what a reader should look at in one kernel: faults, then advice, then the costliest lines.

use warpwave_findings::{AnnotatedLine, Detail, HotRegion};

use crate::annotate::{self, lost};
use crate::{Subject, words};

const MOST_OF_A_KIND: usize = 3;

pub(super) struct Finding {
    pub line: Option<u32>,
    pub text: String,
    pub is_fault: bool,
}

impl Finding {
    fn new(line: impl Into<Option<u32>>, text: String) -> Self {
        Self { line: line.into(), text, is_fault: false }
    }
}

pub(super) fn of(subject: &Subject) -> Vec<Finding> {
    let (kernel, region) = (&subject.kernel, &subject.kernel.hot_region);
    let faults = kernel.faults().map(|it| Finding { is_fault: true, ..Finding::new(it.line, it.message.clone()) });
    let for_launch = subject.launch.iter().flat_map(|it| &it.advice);
    let for_launch =
        for_launch.map(|it| format!("Advice: {}: down to ~{}", it.describe(), words::time(it.microseconds)));
    let for_loop = kernel.advice.iter().flatten().map(|it| format!("Advice: {}: {}", it.describe(), it.price(region)));
    let remarks = subject.diagnostics().chain(kernel.wait_check.iter().flat_map(|check| &check.remarks));
    let remarks = remarks.filter(|it| kernel.faults().all(|fault| fault != *it));
    faults
        .chain(for_launch.chain(for_loop).map(|text| Finding::new(None, text)))
        .chain(remarks.map(|it| Finding::new(it.line, it.message.clone())))
        .chain(kernel.detail.iter().flat_map(|detail| in_hot_region(region, detail)))
        .collect()
}

fn in_hot_region(region: &HotRegion, detail: &Detail) -> Vec<Finding> {
    let mut costly = Vec::from_iter(detail.lines.iter().filter(|line| lost(line) >= 0.005 * region.cycles));
    costly.sort_by(|a, b| lost(b).total_cmp(&lost(a)));
    let costly = costly.into_iter().take(MOST_OF_A_KIND).map(|line| {
        let [own, all] = [lost(line), region.cycles].map(words::cycles);
        Finding::new(line.line, format!("{} loses ~{own} of {all} cycles ({})", line.mnemonic, annotate::costs(line)))
    });
    let waits = region.chains.waits.iter().filter(|wait| wait.exposed_cycles > 0).take(MOST_OF_A_KIND).map(|wait| {
        let (load, line, exposed) = (&wait.producer_mnemonic, wait.producer_line, wait.exposed_cycles);
        Finding::new(
            wait.line,
            format!("waits longest for the {load} at line {line}; other waves must hide ~{exposed} cycles"),
        )
    });
    let first_of = |test: fn(&AnnotatedLine) -> bool, noun: &str| {
        let lines = Vec::from_iter(detail.lines.iter().filter(|line| test(line)));
        Some(Finding::new(lines.first()?.line, format!("the first of {}", words::count(lines.len() as f64, noun))))
    };
    let chain = region.chains.recurrence.as_ref().and_then(|chain| chain.lines.first()).map(|&line| {
        let cycles = words::cycles(region.chains.recurrence_cycles);
        Finding::new(line, format!("the longest carried chain starts here, and takes {cycles} cycles"))
    });
    let others = [
        first_of(|line| line.is_spill, "spill instruction"),
        first_of(|line| line.shared_conflict > Some(1), "shared-memory bank conflict"),
        first_of(|line| line.bank_conflict, "register bank conflict"),
        chain,
    ];
    costly.chain(waits).chain(others.into_iter().flatten()).collect()
}
