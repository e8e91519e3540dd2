//! Shares a job's time out among mnemonics, which two versions of a kernel have in common where lines are not.

use std::collections::BTreeMap;

use warpwave_findings::job::{Culprit, Job, Place, Size};
use warpwave_findings::{Cause, rounded};
use warpwave_ir::{InstructionId, Kernel};

use super::parts::Part;
use crate::estimates::budget::Budget;

const LEAST_SHARE: f64 = 0.01;

type Spent = [Budget; Size::ALL.len()];

pub(super) fn of(kernel: &Kernel, job: &Job, parts: &[Part]) -> Vec<Culprit> {
    let weights = Size::ALL.map(|size| job.open_weights(|_| size.open_trips()));
    let mut by_mnemonic = BTreeMap::<&str, BTreeMap<InstructionId, Spent>>::new();
    for (part, step) in parts.iter().flat_map(|part| part.steps.iter().map(move |step| (part, step))) {
        let spent = by_mnemonic.entry(kernel.mnemonic_of(&kernel[step.id])).or_default().entry(step.id).or_default();
        for (size, budget) in spent.iter_mut().enumerate() {
            let times = step.executions[size] * part.scope.map_or(1.0, |scope| weights[size][scope]);
            budget.iter_mut().zip(step.cycles).for_each(|(all, own)| *all += times * own);
        }
    }
    let cycles = |spent: &Spent, size: Size| spent[size as usize].iter().sum::<f64>();
    let all =
        Size::ALL.map(|size| by_mnemonic.values().flat_map(BTreeMap::values).map(|it| cycles(it, size)).sum::<f64>());
    let describe = |(mnemonic, own): (&str, BTreeMap<InstructionId, Spent>)| {
        let share =
            |size| own.values().map(|it| cycles(it, size)).sum::<f64>() / all[size as usize].max(f64::MIN_POSITIVE);
        let worst = |size| {
            let costliest = own.iter().rev().max_by(|a, b| cycles(a.1, size).total_cmp(&cycles(b.1, size)));
            let (&id, spent) = costliest.expect("a mnemonic is listed for an instruction");
            let lost = |cause: &&Cause| spent[size as usize][**cause as usize];
            let cause = Cause::ALL.iter().max_by(|a, b| lost(a).total_cmp(&lost(b)));
            Place { line: kernel[id].line, source: kernel.sources.at(id), cause: *cause.unwrap_or(&Cause::OtherWork) }
        };
        let shares = Size::ALL.map(|size| rounded(share(size), 3));
        let is_notable = shares.iter().any(|&share| share >= LEAST_SHARE);
        is_notable.then(|| Culprit { mnemonic: mnemonic.into(), shares, worst: Size::ALL.map(worst) })
    };
    by_mnemonic.into_iter().filter_map(describe).collect()
}
