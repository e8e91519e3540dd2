//! Writes down what the engines, and the first wave of each role, do in one iteration of the hot region.

use warpwave_findings::{Activity, Cause, Lane, Role, Timeline};

use super::log::Entry;
use super::performance::{Performance, Run};
use crate::estimates::timeline::{Spans, push};
use crate::index::WaveId;
use crate::simulation::Time;

pub(in crate::estimates) fn timeline(performance: &Performance, run: &Run, roles: &[Role]) -> Timeline {
    let context = performance.priced.context;
    let id = |entry: &Entry| performance.played(entry.wave)[entry.index].id;
    let followed = run.log.iter().find(|entry| performance.progress(entry).is_some()).map(|entry| entry.wave);
    let is_start = |entry: &&Entry| id(entry) == context.region.trace[0] && entry.issued >= run.window.0;
    let first = run.log.iter().find(is_start).map(|entry| entry.wave).or(followed).unwrap_or_default();
    let starts =
        Vec::from_iter(run.log.iter().filter(|it| it.wave == first).filter(is_start).map(|entry| entry.issued));
    let (start, end) = match starts[starts.len() / 3..] {
        [start, end, ..] => (start, end),
        _ => run.window,
    };
    let lane = |name: &str, spans: Spans| {
        let within = |time: Time| time.clamp(start, end) - start;
        let spans = spans.into_iter().map(|(from, to, activity)| (within(from), within(to), activity));
        Lane { name: name.into(), spans: spans.filter(|span| span.0 < span.1).collect() }
    };
    let (mut products, mut copies, simd) = (Spans::new(), Spans::new(), |wave| performance.residents.home_of(wave).0);
    for entry in &run.log {
        let instruction = &context.kernel[id(entry)];
        if let Some(work) =
            entry.main_work.as_ref().filter(|_| simd(entry.wave) == simd(first) || instruction.command.is_some())
        {
            push(&mut products, work.start, work.end, Activity::Fma);
        }
        if instruction.is_bulk_copy() {
            push(
                &mut copies,
                entry.transfer.start as Time,
                entry.transfer.end as Time,
                Activity::Stall(Cause::GlobalMemory),
            );
        }
    }
    let is_matrix = performance.priced.program.steps.iter().any(|step| step.is_main && step.class.is_matrix());
    let engines = [lane(if is_matrix { "matrix pipe" } else { "FMA pipe" }, products), lane("copy engine", copies)];
    let of_role = |role: &Role| lane(&role.name, spans_of(performance, run, WaveId(role.waves[0] as usize)));
    Timeline {
        cycles: (end - start).max(1),
        is_whole: true,
        pipes: engines.into_iter().filter(|lane| !lane.spans.is_empty()).collect(),
        waves: roles.iter().map(of_role).filter(|lane| !lane.spans.is_empty()).collect(),
        links: Vec::new(),
    }
}

fn spans_of(performance: &Performance, run: &Run, wave: WaveId) -> Spans {
    let (program, mut spans) = (performance.program(wave), Spans::new());
    for entry in run.log.iter().filter(|entry| entry.wave == wave) {
        for (place, (until, _, cause)) in entry.stalls(program).into_iter().enumerate() {
            let activity = match (place, cause) {
                (3, _) => Activity::Ready,
                (_, Cause::OtherWork) => Activity::OtherWork,
                _ => Activity::Stall(cause),
            };
            push(&mut spans, entry.since, until.min(entry.issued), activity);
        }
        let step = &program.steps[entry.index];
        let turn = Time::from(step.hold.min(step.interval).max(1));
        push(
            &mut spans,
            entry.issued,
            entry.issued + turn,
            if step.is_main { Activity::Fma } else { Activity::OtherWork },
        );
    }
    spans
}
