//! Runs a compute unit: its SIMDs in the order of time, and all that they share.

use warpwave_models::{Machine, Model};

use super::barriers::{Barrier, Guest, Opening, barriers};
use super::engines::{Backlogs, Engine, Request, engines};
use super::events::{Issue, Listener, NEVER, Time};
use super::hierarchy::{Hierarchy, Supply};
use super::program::{Claim, Pipe, Program};
use super::residents::Residents;
use super::scripted::Scripted;
use super::simd::{Choice, Simd};
use super::wave::Wave;
use crate::execution::Script;
use crate::index::{SimdId, WaveId};

pub(crate) struct ComputeUnit<'p> {
    residents: Residents,
    simds: Vec<Simd<'p>>,
    /// For each SIMD. What another does cannot change it, other than through a barrier.
    choices: Vec<Choice>,
    pipes: &'p [Pipe],
    /// When each pipe is done with all that is in line: for each SIMD, or for the first of those that share it.
    free_at: Vec<Vec<Time>>,
    barriers: Vec<Box<dyn Barrier + 'p>>,
    engines: Vec<Box<dyn Engine>>,
    /// The pipes that the latest issue took, and from when.
    taken: Vec<(Claim, Time)>,
}

impl<'p> ComputeUnit<'p> {
    /// `launch` gives each wave its program, which it runs over and over, and its start. All have the same pipes.
    pub fn new(
        machine: &'p Machine,
        residents: Residents,
        seed: u64,
        launch: impl Fn(WaveId) -> (&'p Program, Time),
        listener: &mut impl Listener,
    ) -> Self {
        let (model, pipes) = (&machine.model, &launch(WaveId(0)).0.pipes);
        let mut wave = |id: WaveId| {
            let (program, start) = launch(id);
            let wave = Wave::new(id, program, start);
            listener.stalled(id, wave.stall);
            wave
        };
        let simds = Vec::from_iter(
            residents.simd_ids().map(|simd| Simd::new(residents.waves_on(simd).map(&mut wave).collect(), pipes, model)),
        );
        Self {
            residents,
            choices: simds.iter().map(Simd::choose).collect(),
            simds,
            pipes,
            free_at: vec![vec![0; residents.simds]; pipes.len()],
            barriers: barriers(model, residents, 0),
            engines: engines(machine, residents.simds, seed),
            taken: Vec::new(),
        }
    }

    /// For the programs of a launch, whose accesses are transfers and whose blocks end.
    pub fn in_launch(self, model: &Model, supply: Supply, turnover: Time, seed: u64) -> Self {
        let engines: Vec<Box<dyn Engine>> = vec![Box::new(Hierarchy::new(supply, seed)), Box::new(Backlogs::default())];
        Self { barriers: barriers(model, self.residents, turnover), engines, ..self }
    }

    /// For programs that follow a script, if there is one.
    pub fn following(mut self, model: &'p Model, script: Option<&'p Script>) -> Self {
        if let Some(script) = script {
            self.barriers.insert(0, Box::new(Scripted::new(script, model, self.residents)));
        }
        self
    }

    /// Issues the one instruction that comes next in the whole unit.
    pub fn step(&mut self, listener: &mut impl Listener) {
        let home = self.residents.simd_ids().min_by_key(|&simd| self.choices[simd].time).unwrap_or_default();
        let (simd, choice) = (&mut self.simds[home], self.choices[home]);
        let (read, issued, claims) = simd.dispatch(choice);

        self.taken.clear();
        for &claim in claims {
            let sharers = self.pipes[claim.pipe].shared_by as usize;
            let owner = if sharers > 1 { SimdId(home.0 - home.0 % sharers) } else { home };
            self.taken.push((claim, simd.occupy(claim, issued, &mut self.free_at[claim.pipe][owner])));
        }
        let started = self.taken.iter().fold(issued, |latest, &(_, start)| latest.max(start));

        let wave = &mut simd.waves[choice.place];
        let (id, index, step) = (wave.id, wave.stall.next, wave.step);
        let mut request =
            Request::new(id, wave.iteration + u64::from(step.occurrence), issued, started + Time::from(step.latency));
        for &job in &step.jobs {
            self.engines.iter_mut().for_each(|engine| engine.serve(job, &mut request));
        }
        let finished = if step.is_prefetched { issued } else { request.finished };
        wave.advance(issued, started, finished);
        wave.stall.wait_until(request.accepted.0, request.accepted.1);
        let meet = |meeting| {
            self.barriers
                .iter_mut()
                .find_map(|barrier| barrier.arrive(meeting, Guest { wave: id, step: index, issued, finished }))
        };
        let arrival = step.meeting.and_then(meet).unwrap_or_default();
        wave.stall.parked_until = if arrival.waits { NEVER } else { 0 };

        let (selected, pipes, transfer) = (choice.time, &self.taken[..], request.transfer);
        listener.issued(&Issue { wave: id, simd: home, index, step, selected, read, issued, started, pipes, transfer });
        listener.stalled(id, wave.stall);
        self.choices[home] = simd.choose();
        for opening in arrival.openings {
            self.open(opening, listener);
        }
    }

    fn open(&mut self, opening: Opening, listener: &mut impl Listener) {
        for id in opening.waves {
            let (simd, slot) = self.residents.home_of(id);
            let stall = &mut self.simds[simd].waves[slot].stall;
            stall.parked_until = opening.complete_at;
            stall.wait_until(opening.open_at, opening.cause);
            listener.stalled(id, *stall);
        }
        self.choices = self.simds.iter().map(Simd::choose).collect();
    }
}
