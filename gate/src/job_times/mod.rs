//! Compares all of a kernel with the baseline where no launch is given: does the same job now take longer?

mod pairs;
mod rise;

use warpwave_findings::KernelReport;
use warpwave_findings::job::{ExplainedJob, Place, Size};

use self::pairs::{Pair, pairs};
use self::rise::{Rise, loops_match, share_of_job, unrolling};
use crate::agreement::{self, Trial};
use crate::baseline::Entry;
use crate::wording::{blame, longer};
use crate::{Change, Check, Finding, Gate, Limits, Outcome, percents_apart, reasons};

/// Code for edges and for other arguments is priced roughly, and unrolling adds to it.
const MOST_RISE_IF_RAGGED: f64 = 0.25;
/// A job has no price for atomics that take turns across the device, nor for waves that wait for one of their block.
const MOST_GROWTH_IN_ATOMICS: f64 = 1.1;
const MOST_GROWTH_IN_IMBALANCE: f64 = 2.0;
const SETTLE: &str = "a `launch` with `grid` and `args` in the baseline would settle such a change";

impl Pair<'_> {
    fn rise(&self, size: Size) -> Rise {
        Rise::between(self.old, self.new, size, size.open_trips())
    }
}

/// For a large job under the guess that is shown, where the code leaves no doubt about it.
pub(super) fn shown(old: &Entry, new: &Entry) -> Option<f64> {
    let Rise { least, most } =
        Rise::between(old.job.as_ref()?, new.job.as_ref()?, Size::Large, Size::Large.open_trips());
    (least == most && most.is_finite()).then_some(most)
}

/// A launch gives a loop whose length depends on data as many trips as before, however much a trip now does.
pub(super) fn is_unrolled_anew(old: &Entry, new: &Entry) -> bool {
    let has_same_grids = old.launches.iter().map(|it| &it.grid).eq(new.launches.iter().map(|it| &it.grid));
    let jobs = old.job.as_ref().zip(new.job.as_ref()).filter(|(old, new)| has_same_grids && loops_match(old, new));
    jobs.is_some_and(|(old, new)| {
        old.open_loops.iter().zip(&new.open_loops).any(|(old, new)| unrolling(old, new)[0] > 1.0)
    })
}

impl Limits<'_> {
    /// The policy limits the loss of speed.
    pub(super) fn max_rise_with_no_launch(&self) -> f64 {
        1.0 / (1.0 - self.policy.max_drop()) - 1.0
    }
}

impl Gate<'_> {
    pub(super) fn compare_jobs(&self, old: &Entry, new: &Entry, kernel: &KernelReport) -> (Change, Option<Finding>) {
        let (guesses, allowed) = (agreement::guesses_of(kernel), self.limits.max_rise_with_no_launch());
        let (pairs, explained) =
            (pairs(old, new, &guesses), kernel.evidence.digest.as_ref().and_then(|it| it.job.as_ref()));
        let Some(explained) = explained.filter(|_| !pairs.is_empty()) else {
            return self.lacks_record(kernel.line, "the baseline has no time for the whole kernel");
        };
        let trials = Vec::from_iter(pairs.iter().map(|pair| {
            let rise = pair.rise(Size::Large).least;
            let failure = format!(
                "the same job takes {}, where {} more is allowed",
                longer(rise, allowed),
                percents_apart(rise, allowed)[1]
            );
            Trial { guess: pair.guess, margin: allowed - rise, failure, figure: format!("{:+.1}%", 100.0 * rise) }
        }));
        let explain = |finding: Finding, size: Size| {
            let rise =
                old.job.as_ref().map_or(0.0, |old| Rise::between(old, &explained.job, size, size.open_trips()).least);
            let Some((mnemonic, Place { line, source, cause })) = culprit(old, explained, size, rise) else {
                return finding;
            };
            let message = format!("{}; {}", finding.message, blame("the rise", *cause, mnemonic, source));
            let reasons = reasons::for_regression(old, new, kernel, *line);
            Finding { line: *line, source: source.clone(), message, reasons, ..finding }
        };
        if let Some(found) = agreement::verdict(Check::Baseline, kernel, &trials) {
            return self.of_baseline(explain(found, Size::Large));
        }
        match pairs.iter().find_map(|pair| self.doubt(pair, explained, kernel.hot_region.first_line)) {
            Some((line, message, size)) => {
                let finding = self.against_baseline(Outcome::CannotTell, line, message);
                let mut finding = size.into_iter().fold(finding, explain);
                if size.is_none() && new.loop_spills > old.loop_spills {
                    let (before, now) = (old.loop_spills, new.loop_spills);
                    let reason = format!("spills in the loop rose from {before} to {now}, and may hold its counter");
                    finding.reasons.push(reason);
                }
                finding.reasons.extend(new.launches.is_empty().then(|| SETTLE.into()));
                (Change::Incomparable, Some(finding))
            }
            None if pairs.iter().any(|pair| pair.rise(Size::Large).most < -allowed) => (Change::Helped, None),
            None => (Change::Unchanged, None),
        }
    }

    /// Why a change that a large job allows may still be a loss: a line, a message, and the size that shows the cause.
    fn doubt(&self, pair: &Pair, explained: &ExplainedJob, line: u32) -> Option<(u32, String, Option<Size>)> {
        let (&Pair { old, new, .. }, allowed) = (pair, self.limits.max_rise_with_no_launch());
        let (large, line_of) =
            (pair.rise(Size::Large), |own: usize| explained.open_lines.get(own).copied().unwrap_or(line));
        if !loops_match(old, new) {
            let (before, now) = (old.open_loops.len(), new.open_loops.len());
            let message = format!(
                "the loops whose length could not be worked out ({now}) do not match the baseline's ({before})"
            );
            return Some((line_of(now.saturating_sub(1)), message, None));
        } else if large.most > allowed {
            let is_unsure = |[less, more]: [f64; 2]| less != more;
            let unsure =
                old.open_loops.iter().zip(&new.open_loops).position(|(old, new)| is_unsure(unrolling(old, new)));
            let [less, more] = share_of_job(old, new, Size::Large);
            let reason = match unsure {
                Some(_) => "nothing shows whether this loop makes as many trips as before".into(),
                None => format!(
                    "a wave covers {:.2} times the bytes, and nothing shows whether the grid has changed to match",
                    less * more
                ),
            };
            let message = format!("the same job may take {}: {reason}", longer(large.most, allowed));
            return Some((unsure.map_or(line, line_of), message, None));
        }
        let share = share_of_job(old, new, Size::Large)[1];
        if new.atomics > MOST_GROWTH_IN_ATOMICS * share * old.atomics && old.imbalance > 0.0 {
            let message =
                format!("a wave's atomics on global memory take {} turns, up from {}", new.atomics, old.atomics);
            return Some((line, message + ", and their time depends on how many waves meet there", None));
        } else if new.imbalance > MOST_GROWTH_IN_IMBALANCE * old.imbalance && old.imbalance > 0.0 {
            let message = format!(
                "one wave of a block runs {} times the mean of their instructions, up from {}",
                new.imbalance, old.imbalance
            );
            return Some((line, message, None));
        }
        let (few, for_others) = (Size::Small.open_trips(), allowed.max(self.limits.policy.max_rise_in_time()));
        let others = [
            (Size::Small, for_others, "a small job"),
            (Size::Large, for_others, "a job in which data ends the loops early"),
            (
                Size::Ragged,
                for_others.max(MOST_RISE_IF_RAGGED),
                "a job with other arguments, or one that fills no whole tiles,",
            ),
        ];
        others.into_iter().find_map(|(size, allowed, job)| {
            let rise = Some(Rise::between(old, new, size, few).most).filter(|&rise| rise > allowed)?;
            Some((line, format!("{job} takes {}, though a large one does not", longer(rise, allowed)), Some(size)))
        })
    }
}

/// The mnemonic whose time has grown most, and its costliest place.
fn culprit<'e>(old: &Entry, new: &'e ExplainedJob, size: Size, rise: f64) -> Option<(&'e str, &'e Place)> {
    let before = |mnemonic: &String| old.shares.get(mnemonic).map_or(0.0, |shares| shares[size as usize]);
    let growths =
        new.culprits.iter().map(|it| (it, it.shares[size as usize] * (1.0 + rise.max(0.0)) - before(&it.mnemonic)));
    let (culprit, _) = growths.max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((&culprit.mnemonic, &culprit.worst[size as usize]))
}
