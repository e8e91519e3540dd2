//! Listens to one steady iteration, and writes down what the first SIMD's waves and pipes do in it.

use warpwave_findings::{Activity, Cause, Lane, Link, Timeline};

use super::experiment::Experiment;
use crate::index::{SimdId, StepId, WaveId};
use crate::passes::dependence::Dependence;
use crate::simulation::{Issue, Listener, Stall, Step, Time};

/// A longer iteration is cut short. So is that of a wave which the scheduler starves.
const MOST_ISSUES: usize = 800_000;
const WARM_UP_ISSUES: usize = 20_000;
const SHOWN: SimdId = SimdId(0);

pub(super) type Spans = Vec<(Time, Time, Activity)>;

/// Follows the next wave that starts an iteration until it starts another, with a link for each of the waits.
pub(super) fn record(experiment: Experiment, waits: &[Dependence]) -> Timeline {
    let Experiment { program, residents, .. } = experiment;
    let mut recorder = Recorder {
        experiment,
        warm_up: (2 * residents.waves * program.steps.len()).clamp(WARM_UP_ISSUES, MOST_ISSUES),
        stalls: vec![Stall::default(); residents.waves],
        waves: vec![Spans::new(); residents.waves],
        pipes: vec![Spans::new(); program.pipes.len()],
        followed: None,
        issued_at: Vec::new(),
        issues: 0,
        end: None,
    };
    let mut unit = experiment.start(0, &mut recorder);
    loop {
        unit.step(&mut recorder);
        if let Some((followed, end)) = recorder.followed.zip(recorder.end) {
            return recorder.finish(followed, end, waits);
        }
    }
}

struct Recorder<'a> {
    experiment: Experiment<'a>,
    /// The issues that are still to pass before a wave is followed.
    warm_up: usize,
    stalls: Vec<Stall>,
    waves: Vec<Spans>,
    pipes: Vec<Spans>,
    followed: Option<WaveId>,
    /// When each of its steps issued, and how many issues there have been since the first.
    issued_at: Vec<Time>,
    issues: usize,
    end: Option<Time>,
}

impl Listener for Recorder<'_> {
    fn issued(&mut self, issue: &Issue) {
        let (Experiment { program, machine, .. }, &Issue { wave, step, selected, .. }) = (self.experiment, issue);
        self.warm_up = self.warm_up.saturating_sub(1);
        self.issues += usize::from(self.followed.is_some());
        if self.followed == Some(wave) && issue.index == StepId(0) || self.issues > MOST_ISSUES {
            return self.end = Some(selected);
        }
        for &(claim, start) in issue.pipes.iter().filter(|(claim, _)| program.demand(step, claim.pipe) > 0) {
            let pipe = &program.pipes[claim.pipe];
            if issue.simd.0 < pipe.shared_by as usize {
                push(
                    &mut self.pipes[claim.pipe],
                    start,
                    start + Time::from(claim.cycles),
                    in_pipe(step, pipe.queue > 0),
                );
            }
        }
        if issue.simd == SHOWN {
            self.followed = self.followed.or((issue.index == StepId(0) && self.warm_up == 0).then_some(wave));
            self.issued_at.extend((self.followed == Some(wave)).then_some(selected));
            self.push_stalls(wave, selected);
            let turn = Time::from(step.hold.min(step.interval.max(machine.model.issue.turn.get())));
            let work = if step.is_main { Activity::Fma } else { Activity::OtherWork };
            push(&mut self.waves[wave], selected, issue.read, Activity::Stall(Cause::BankConflicts));
            push(&mut self.waves[wave], selected, issue.issued, Activity::Stall(Cause::Dependences));
            push(&mut self.waves[wave], selected, issue.issued + turn, work);
        }
    }

    fn stalled(&mut self, wave: WaveId, stall: Stall) {
        if self.end.is_none() {
            self.stalls[wave] = stall;
        }
    }
}

impl Recorder<'_> {
    fn push_stalls(&mut self, wave: WaveId, until: Time) {
        let (steps, stall) = (&self.experiment.program.steps, self.stalls[wave]);
        let held = steps[stall.previous(steps.len())].hold_cause;
        // An accumulator is ready when the matrix pipe is free, so that is no stall of its own.
        let waits_for_pipe = stall.cause == Cause::Dependences && steps[stall.next].class.is_matrix();
        for (end, activity) in [
            (stall.held_until, if held == Cause::OtherWork { Activity::OtherWork } else { Activity::Stall(held) }),
            (stall.parked_until, Activity::Stall(Cause::Barriers)),
            (stall.ready_at, if waits_for_pipe { Activity::Ready } else { Activity::Stall(stall.cause) }),
            (until, Activity::Ready),
        ] {
            push(&mut self.waves[wave], 0, end.min(until), activity);
        }
    }

    fn finish(mut self, followed: WaveId, end: Time, waits: &[Dependence]) -> Timeline {
        let (Experiment { program, residents, .. }, start) = (self.experiment, self.issued_at[0]);
        residents.waves_on(SHOWN).for_each(|wave| self.push_stalls(wave, end));
        let lane = |name: String, spans: &Spans| {
            let within = |time: Time| time.clamp(start, end) - start;
            let spans = spans.iter().map(|&(from, to, activity)| (within(from), within(to), activity));
            Lane { name, spans: spans.filter(|span| span.0 < span.1).collect() }
        };
        let pipes =
            program.pipes.iter().zip(&self.pipes).filter_map(|(pipe, spans)| Some(lane(pipe.name.clone()?, spans)));
        let mut waves = Vec::from_iter(residents.waves_on(SHOWN));
        waves.rotate_left(residents.home_of(followed).1.0);
        let link = |wait: &Dependence| {
            let load = if wait.is_carried() { None } else { Some(self.issued_at.get(wait.producer.0)? - start) };
            Some(Link {
                load,
                wait: self.issued_at.get(wait.consumer.0)? - start,
                cause: program.steps[wait.producer].wait_cause(),
            })
        };
        Timeline {
            cycles: (end - start).max(1),
            is_whole: self.issued_at.len() == program.steps.len(),
            pipes: pipes.filter(|lane| !lane.spans.is_empty()).collect(),
            waves: waves
                .into_iter()
                .zip(1..)
                .map(|(wave, number)| lane(format!("wave {number}"), &self.waves[wave]))
                .collect(),
            links: waits
                .iter()
                .filter(|wait| program.steps[wait.producer].class.is_memory())
                .filter_map(link)
                .collect(),
        }
    }
}

fn in_pipe(step: &Step, is_queued: bool) -> Activity {
    match step.is_main {
        true => Activity::Fma,
        false if step.class.is_memory() && is_queued => Activity::Stall(step.wait_cause()),
        false => Activity::OtherWork,
    }
}

/// Adds the part of a span that lies after the last one.
pub(super) fn push(spans: &mut Spans, start: Time, end: Time, activity: Activity) {
    let start = start.max(spans.last().map_or(0, |last| last.1));
    match spans.last_mut() {
        _ if end <= start => {}
        Some(last) if last.1 == start && last.2 == activity => last.1 = end,
        _ => spans.push((start, end, activity)),
    }
}
