//! Writes down one steady-state iteration: what each pipe and each wave was doing, and when.

use super::Program;
use super::clock::Time;
use super::simd::{Simd, Stall};
use crate::dependence::Dependence;
use crate::pricing::Step;
use warpwave_findings::{Activity, Cause, Lane, Link, Timeline};

/// A longer iteration is cut short. So is that of a wave which the scheduler starves.
const MOST_ISSUES: usize = 200_000;

/// Follows the next wave that starts an iteration until it starts another.
pub(super) fn record(program: &Program, simd: &mut Simd, waits: &[Dependence]) -> Timeline {
    let priced = program.priced;
    let mut pipes = vec![Vec::new(); priced.resources.len()];
    let mut waves: Vec<Vec<_>> = simd.positions().map(|_| Vec::new()).collect();
    // When each step of the followed wave issued.
    let mut issued_at = Vec::new();
    let mut followed = None;
    let mut end = simd.now();
    for count in 0.. {
        let (wave, time) = simd.select();
        let starts_iteration = simd.next_step(wave) == 0;
        end = time;
        if followed.is_some_and(|followed| (followed == wave && starts_iteration) || count > MOST_ISSUES) {
            break;
        }
        followed = followed.or(starts_iteration.then_some(wave));
        push_stalls(&mut waves[wave], program, simd, wave, time);
        let issue = simd.issue(wave, time);
        let step = &priced.steps[issue.step];
        let turn = Time::from(step.hold.min(step.interval.max(program.model.issue.turn.get())));
        push(&mut waves[wave], time, issue.read, Activity::Stall(Cause::BankConflicts));
        push(&mut waves[wave], time, issue.issued, Activity::Stall(Cause::Dependences));
        push(
            &mut waves[wave],
            time,
            issue.issued + turn,
            if step.is_main { Activity::Fma } else { Activity::OtherWork },
        );
        for claim in priced.claims_of(step).iter().filter(|claim| priced.demand(step, claim.resource) > 0) {
            let is_queued = priced.resources[claim.resource].queue > 0;
            let start = if is_queued { issue.started } else { issue.issued };
            push(&mut pipes[claim.resource], start, start + Time::from(claim.cycles), in_pipe(step, is_queued));
        }
        issued_at.extend((followed == Some(wave)).then_some(time));
    }
    waves.iter_mut().enumerate().for_each(|(wave, spans)| push_stalls(spans, program, simd, wave, end));

    let start = issued_at[0];
    let lane = |name: String, spans: Vec<(Time, Time, Activity)>| {
        let within = |time: Time| time.clamp(start, end) - start;
        Lane {
            name,
            spans: spans
                .into_iter()
                .map(|(from, to, activity)| (within(from), within(to), activity))
                .filter(|it| it.0 < it.1)
                .collect(),
        }
    };
    let pipes =
        priced.resources.iter().zip(pipes).filter_map(|(resource, spans)| Some(lane(resource.name.clone()?, spans)));
    waves.rotate_left(followed.unwrap_or(0));
    let link = |wait: &Dependence| {
        let load = if wait.is_carried() { None } else { Some(issued_at.get(wait.producer())? - start) };
        Some(Link {
            load,
            wait: issued_at.get(wait.consumer())? - start,
            cause: priced.steps[wait.producer()].wait_cause(),
        })
    };
    Timeline {
        cycles: (end - start).max(1),
        is_whole: issued_at.len() == priced.steps.len(),
        pipes: pipes.filter(|lane| !lane.spans.is_empty()).collect(),
        waves: waves.into_iter().zip(1..).map(|(spans, number)| lane(format!("wave {number}"), spans)).collect(),
        links: waits.iter().filter(|wait| priced.steps[wait.producer()].class.is_memory()).filter_map(link).collect(),
    }
}

fn in_pipe(step: &Step, is_queued: bool) -> Activity {
    match step.is_main {
        true => Activity::Fma,
        false if step.class.is_memory() && is_queued => Activity::Stall(step.wait_cause()),
        false => Activity::OtherWork,
    }
}

fn push_stalls(spans: &mut Vec<(Time, Time, Activity)>, program: &Program, simd: &Simd, wave: usize, until: Time) {
    let Some([held, waiting, _]) = simd.stalls_of(wave) else {
        return push(spans, 0, until, Activity::Stall(Cause::Barriers));
    };
    // An accumulator is ready when the matrix pipe is free, so that is no stall of its own.
    let (step, cause) = simd.blame(wave, Stall::Waiting);
    let waits_for_pipe = cause == Cause::Dependences && program.priced.steps[step].class.is_matrix();
    for (stall, end) in [held, waiting].into_iter().take(if waits_for_pipe { 1 } else { 2 }) {
        let (_, cause) = simd.blame(wave, stall);
        push(
            spans,
            0,
            end.min(until),
            if cause == Cause::OtherWork { Activity::OtherWork } else { Activity::Stall(cause) },
        );
    }
    push(spans, 0, until, Activity::Ready);
}

/// Adds the part of a span that lies after the last one.
fn push(spans: &mut Vec<(Time, Time, Activity)>, start: Time, end: Time, activity: Activity) {
    let start = start.max(spans.last().map_or(0, |last| last.1));
    match spans.last_mut() {
        _ if end <= start => {}
        Some(last) if last.1 == start && last.2 == activity => last.1 = end,
        _ => spans.push((start, end, activity)),
    }
}
