//! Accounts for each cycle in which the main pipe does no multiply-adds.
//!
//! Such a cycle goes to the instruction that has the pipe or the issue slot. If none has, each wave's reason for not
//! issuing gets an equal share.

use super::clock::Time;
use super::simd::{Issue, Simd};
use crate::pricing::{Priced, Step};
use warpwave_findings::Cause;

pub(crate) const CAUSES: usize = Cause::ALL.len();

/// Cycles by [`Cause`].
pub(crate) type Budget = [f64; CAUSES];

/// The cycles in which the main pipe did no multiply-adds.
pub(crate) struct Lost {
    pub total: Budget,
    /// Those in which they were seen.
    iterations: usize,
    /// Most steps lose nothing, and the others to one or two causes. The first entry ends every chain.
    entries: Vec<Entry>,
    /// For each step. Empty unless it is asked for.
    first_entries: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Entry {
    cycles: f32,
    /// The step's next entry, times [`CAUSES`], plus this one's cause.
    link: u32,
}

impl Entry {
    fn cause(self) -> usize {
        self.link as usize % CAUSES
    }

    fn next(self) -> u32 {
        self.link / CAUSES as u32
    }
}

impl Lost {
    /// With no steps, only the total is kept.
    pub fn new(steps: usize) -> Self {
        let end = Entry { cycles: 0.0, link: 0 };
        Self { total: [0.0; CAUSES], iterations: 0, entries: vec![end], first_entries: vec![0; steps] }
    }

    pub fn add(&mut self, step: usize, cause: Cause, cycles: f64) {
        self.total[cause as usize] += cycles;
        if !self.first_entries.is_empty() {
            self.add_to_step(step, cause, cycles as f32);
        }
    }

    fn add_to_step(&mut self, step: usize, cause: Cause, cycles: f32) {
        let known = self.entries_of(step).find(|&index| self.entries[index].cause() == cause as usize);
        match known {
            Some(index) => self.entries[index].cycles += cycles,
            None => {
                let next = std::mem::replace(&mut self.first_entries[step], self.entries.len() as u32);
                self.entries.push(Entry { cycles, link: next * CAUSES as u32 + cause as u32 });
            }
        }
    }

    fn entries_of(&self, step: usize) -> impl Iterator<Item = usize> {
        let chain = std::iter::successors(Some(self.first_entries[step]), |&at| Some(self.entries[at as usize].next()));
        chain.map(|index| index as usize).take_while(|&index| index > 0)
    }

    pub fn scale(&mut self, factor: f64) {
        self.total.iter_mut().for_each(|cycles| *cycles *= factor);
        self.entries.iter_mut().for_each(|entry| entry.cycles *= factor as f32);
    }

    pub fn at(&self, step: usize) -> Budget {
        let mut budget = [0.0; CAUSES];
        self.entries_of(step).map(|index| self.entries[index]).for_each(|it| budget[it.cause()] = it.cycles.into());
        budget
    }
}

/// Losses come in bursts, which a short stretch can miss. This goes on, by `stretch` iterations up to `most` in all,
/// until about as much was seen as a pace of `cycles` loses.
pub(super) fn complete(simd: &mut Simd, lost: &mut Lost, cycles: f64, stretch: usize, most: usize) {
    let expected = cycles - simd.program.priced.main_cycles();
    let is_off = |lost: &Lost| {
        let seen = lost.total.iter().sum::<f64>() / lost.iterations as f64;
        (seen - expected).abs() > 0.2 * expected + 0.01 * cycles
    };
    while expected > 0.0 && lost.iterations < most && is_off(lost) {
        account(simd, stretch, lost);
    }
}

/// Runs for some iterations, and adds what they lose.
pub(super) fn account(simd: &mut Simd, mut iterations: usize, lost: &mut Lost) {
    lost.iterations += iterations;
    let priced = simd.program.priced;
    let mut ledger = Ledger::new(priced, simd, lost);
    while iterations > 0 {
        let (wave, time) = simd.select();
        if time > ledger.accounted_until {
            ledger.share_idle_time(time, simd);
        }
        let issue = simd.issue(wave, time);
        iterations -= usize::from(issue.step + 1 == priced.steps.len());
        ledger.record(&issue);
    }
}

struct Ledger<'a> {
    priced: &'a Priced,
    /// How long each kind of step keeps the main work from issuing.
    blocks_main: Vec<u32>,
    accounted_until: Time,
    lost: &'a mut Lost,
}

impl<'a> Ledger<'a> {
    fn new(priced: &'a Priced, simd: &Simd, lost: &'a mut Lost) -> Self {
        let mut is_needed = vec![false; priced.resources.len()];
        for claim in priced.steps.kinds.iter().filter(|step| step.is_main).flat_map(|step| priced.claims_of(step)) {
            is_needed[claim.resource] |= claim.waits && priced.resources[claim.resource].queue == 0;
        }
        let blocks_main = |step: &Step| {
            let claims = priced.claims_of(step).iter().filter(|claim| !step.is_main && is_needed[claim.resource]);
            claims.map(|claim| priced.demand(step, claim.resource)).max().unwrap_or(0)
        };
        Self {
            priced,
            blocks_main: priced.steps.kinds.iter().map(blocks_main).collect(),
            accounted_until: simd.now(),
            lost,
        }
    }

    /// Accounts for the time until the next issue.
    fn share_idle_time(&mut self, until: Time, simd: &Simd) {
        let share = 1.0 / simd.waves_not_at_barrier() as f64;
        for wave in 0..simd.waves() {
            let Some(stalls) = simd.stalls_of(wave) else { continue };
            let mut from = self.accounted_until;
            for (stall, end) in stalls {
                let end = end.min(until);
                if end > from {
                    let (step, cause) = simd.blame(wave, stall);
                    self.lost.add(step, cause, share * f64::from((end - std::mem::replace(&mut from, end)) as u32));
                }
            }
        }
        self.accounted_until = until;
    }

    fn record(&mut self, issue: &Issue) {
        let step = &self.priced.steps[issue.step];
        self.accounted_until = self.accounted_until.max(issue.selected);
        self.charge(issue.read, issue.step, Cause::BankConflicts);
        self.charge(issue.issued, issue.step, Cause::Dependences);
        if step.is_main {
            // A matrix instruction can start late because its operands come through shared memory.
            self.charge(issue.started, issue.step, Cause::SharedMemory);
            self.accounted_until = self.accounted_until.max(issue.started + Time::from(step.interval));
        } else {
            let blocked = self.blocks_main[self.priced.steps.kind_of(issue.step)];
            self.charge(issue.issued + Time::from(blocked), issue.step, Cause::OtherWork);
        }
    }

    fn charge(&mut self, until: Time, step: usize, cause: Cause) {
        if until > self.accounted_until {
            self.lost.add(step, cause, (until - self.accounted_until) as f64);
            self.accounted_until = until;
        }
    }
}
