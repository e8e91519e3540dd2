//! Listens for how far a unit has come, and for the instructions at which its waves spend their time.

use warpwave_findings::Cause;

use super::programs::{Route, Team};
use crate::estimates::budget::Budget;
use crate::index::WaveId;
use crate::simulation::{Issue, Job, Listener, Stall, Time};

/// Some cycles of a unit, shared out by where its waves stand.
#[derive(Clone)]
pub(super) struct Profile {
    pub cycles: f64,
    /// For each instruction.
    pub shares: Vec<Budget>,
}

impl Profile {
    pub fn new(instructions: usize) -> Self {
        Self { cycles: 0.0, shares: vec![Budget::default(); instructions] }
    }

    pub fn add(&mut self, other: &Self, times: f64) {
        self.cycles += times * other.cycles;
        let pairs = self.shares.as_flattened_mut().iter_mut().zip(other.shares.as_flattened());
        pairs.for_each(|(own, theirs)| *own += times * theirs);
    }

    pub fn attributed(&self) -> f64 {
        self.shares.as_flattened().iter().sum()
    }
}

pub(super) struct Stopwatch<'a> {
    team: &'a Team,
    /// For each wave: when it last issued, and what has held it since.
    waves: Vec<(Time, Stall)>,
    /// For each route, whether only others do the main work.
    serves: Vec<bool>,
    /// It includes the transfers that are under way.
    pub now: f64,
    pub steps: usize,
    /// How often any wave has come to the end of its program.
    pub laps: usize,
    pub wave_cycles: Profile,
}

impl<'a> Stopwatch<'a> {
    pub fn new(team: &'a Team, waves: usize, instructions: usize) -> Self {
        let waves = vec![(0, Stall::default()); waves];
        let works = Vec::from_iter(team.routes.iter().map(|route| route.program.steps.iter().any(|step| step.is_main)));
        let serves = works.iter().map(|own| !own && works.contains(&true)).collect();
        Self { team, waves, serves, now: 0.0, steps: 0, laps: 0, wave_cycles: Profile::new(instructions) }
    }

    fn route_of(&self, wave: WaveId) -> &'a Route {
        &self.team.routes[self.team.route_of[wave.0 % self.team.route_of.len()]]
    }
}

impl Listener for Stopwatch<'_> {
    fn issued(&mut self, issue: &Issue) {
        let Route { trace, program } = self.route_of(issue.wave);
        let (last_issue, stall) = &mut self.waves[issue.wave];
        let (previous, mut from) = (stall.previous(trace.len()), std::mem::replace(last_issue, issue.issued));
        (self.now, self.steps) = (self.now.max(issue.started as f64).max(issue.transfer.end), self.steps + 1);
        self.laps += usize::from(issue.index.0 + 1 == trace.len());
        // Before its first step, a wave has not started.
        if issue.index.0 == 0 && !program.repeats {
            return;
        }
        let is_store = |job: &Job| matches!(job, Job::Transfer(transfer) if transfer.is_store);
        let is_held_by_store = issue.step.waits.is_empty() && program.steps[previous].jobs.iter().any(is_store);
        let is_parked = stall.parked_until > 0 && self.team.script.is_some();
        // A role that only serves the main work waits because it is ahead.
        if is_parked && self.serves[self.team.route_of[issue.wave.0 % self.team.route_of.len()]] {
            from = from.max(stall.end());
        }
        for (until, step, cause) in [
            (stall.held_until, previous, program.steps[previous].hold_cause),
            (stall.parked_until, previous, Cause::Barriers),
            (stall.ready_at, if is_held_by_store || is_parked { previous } else { issue.index }, stall.cause),
            (issue.issued, issue.index, issue.step.queue_cause()),
        ] {
            let cause = if cause == Cause::OtherWork && program.steps[step].is_main { Cause::FmaAtPeak } else { cause };
            self.wave_cycles.shares[trace[step].index()][cause as usize] += until.saturating_sub(from) as f64;
            from = from.max(until);
        }
    }

    fn stalled(&mut self, wave: WaveId, stall: Stall) {
        self.waves[wave].1 = stall;
    }
}
