//! Holds each launch of a kernel to a rule's limits.

use warpwave_findings::evidence::{Guess, LaunchTime, Timing};
use warpwave_findings::units::time;
use warpwave_findings::{KernelReport, LaunchReport};

use super::{explained, launches, name, open_facts, timings};
use crate::agreement::{self, Trial};
use crate::policy::Rule;
use crate::{Check, Finding, Outcome, percents_apart};

pub(crate) fn apply(rule: &Rule, kernel: &KernelReport) -> Vec<Finding> {
    let slow = rule.max_microseconds.map(|most| {
        hold(Check::MaxMicroseconds, kernel, |report| {
            let own = format!("~{}", time(report.microseconds));
            (most - report.microseconds, format!("takes {own}, over the maximum of {}", time(most)), own)
        })
    });
    let idle = rule.min_dram_utilization.map(|least| {
        hold(Check::MinDramUtilization, kernel, |report| {
            let share = report.dram_gb_per_s / report.device.memory_gb_per_s;
            let [own, limit] = percents_apart(share, least.fraction());
            (
                share - least.fraction(),
                format!("uses ~{own} of DRAM's bandwidth, under the minimum of {limit}"),
                format!("~{own}"),
            )
        })
    });
    slow.into_iter().chain(idle).flatten().collect()
}

/// `measure` gives the margin, what a failure says, and the figure.
fn hold(check: Check, kernel: &KernelReport, measure: impl Fn(&LaunchReport) -> (f64, String, String)) -> Vec<Finding> {
    let unsure = |line, message| Finding::new(check, Outcome::CannotTell, line, message);
    if timings(kernel).is_empty() {
        return vec![unsure(kernel.line, format!("{check} needs a launch: give its `grid` and `args` under `launch`"))];
    } else if let Some(open) = open_facts(check, kernel) {
        return vec![open];
    }
    let of_launch = |devices: &Vec<(&Timing, &LaunchTime, Guess)>| {
        let trials = Vec::from_iter(devices.iter().map(|(timing, timed, guess)| {
            let (margin, failure, figure) = measure(&timed.report);
            Trial { guess, margin, failure: format!("on {}, {} {failure}", timing.device.text, name(timing)), figure }
        }));
        let (timing, timed, _) = &devices[0];
        let guessed = timed.guessed_ways.iter().chain(&timed.guessed_addresses).next();
        let found = agreement::verdict(check, kernel, &trials).map(|it| explained(it, timed, None, Vec::new()));
        found.or_else(|| Some(unsure(*guessed?, format!("the time of {} depends on data here", name(timing)))))
    };
    launches(kernel).iter().filter_map(of_launch).collect()
}
