//! Holds waves to a rehearsal's script: each waits for the very arrivals that it waited for there.

use rustc_hash::FxHashMap;
use warpwave_findings::Cause;
use warpwave_models::{Issue, Model};

use super::barriers::{Arrival, Barrier, Guest, Opening};
use super::events::Time;
use super::program::{Meeting, Program};
use super::residents::Residents;
use crate::execution::{Awaited, BarrierName, Cue, Played, Script};
use crate::index::{EventId, WaveId};

pub(super) struct Scripted<'p> {
    script: &'p Script,
    costs: &'p Issue,
    /// For each wave, the cues that are behind it.
    cursors: Vec<usize>,
    /// For each block: its events, and how many of its waves have ended.
    blocks: Vec<(Vec<Progress>, usize)>,
}

#[derive(Clone, Default)]
struct Progress {
    arrivals: u32,
    /// The latest of theirs.
    issued: Time,
    finished: Time,
    waiting: Vec<WaveId>,
}

impl<'p> Scripted<'p> {
    pub fn new(script: &'p Script, model: &'p Model, residents: Residents) -> Self {
        let blocks =
            vec![(vec![Progress::default(); script.events.len()], 0); residents.waves.div_ceil(script.cues.len())];
        Self { script, costs: &model.issue, cursors: vec![0; residents.waves], blocks }
    }

    fn opening(&self, event: EventId, progress: &Progress, waves: Vec<WaveId>) -> Opening {
        let event = self.script.events[event];
        let latency = match event.barrier {
            BarrierName::Numbered(_) => None,
            BarrierName::Cluster => self.costs.cluster_barrier,
            BarrierName::InMemory(_) => self.costs.memory_barrier,
        };
        let cause = match event.awaited {
            Awaited::Copies => Cause::GlobalMemory,
            Awaited::Products => Cause::Dependences,
            _ => Cause::Barriers,
        };
        let open_at = progress.finished + Time::from(latency.unwrap_or(self.costs.barrier));
        Opening { waves, complete_at: progress.issued, open_at, cause }
    }
}

impl Barrier for Scripted<'_> {
    fn arrive(&mut self, meeting: Meeting, Guest { wave, step, issued, finished }: Guest) -> Option<Arrival> {
        let (size, script) = (self.script.cues.len(), self.script);
        let (block, mut arrival) = (wave.0 / size, Arrival::default());
        if let Meeting::End = meeting {
            let (events, ended) = &mut self.blocks[block];
            (self.cursors[wave], *ended) = (0, (*ended + 1) % size);
            events.iter_mut().filter(|_| *ended == 0).for_each(|event| *event = Progress::default());
            return None;
        }
        while let Some(&(_, cue)) = script.cues[wave.0 % size].get(self.cursors[wave]).filter(|(own, _)| *own == step.0)
        {
            self.cursors[wave] += 1;
            let (Cue::Arrive(event) | Cue::Await(event)) = cue;
            let progress = &mut self.blocks[block].0[event];
            if let Cue::Arrive(_) = cue {
                (progress.issued, progress.finished) = (progress.issued.max(issued), progress.finished.max(finished));
                progress.arrivals += 1;
            } else {
                progress.waiting.push(wave);
                arrival.waits = true;
            }
            if progress.arrivals == script.events[event].arrivals && !progress.waiting.is_empty() {
                let waves = std::mem::take(&mut progress.waiting);
                arrival.openings.push(self.opening(event, &self.blocks[block].0[event], waves));
            }
        }
        Some(arrival)
    }
}

impl Program {
    /// For a program that has these steps.
    pub fn follow_script(&mut self, played: &[Played]) {
        let mut occurrences = FxHashMap::default();
        for (step, &Played { id, is_off }) in self.steps.iter_mut().zip(played) {
            let count = occurrences.entry(id).or_insert(0);
            (step.occurrence, *count) = (*count, *count + 1);
            step.meeting = Some(Meeting::Cued);
            if is_off {
                step.switch_off(self.slot);
            }
        }
    }
}
