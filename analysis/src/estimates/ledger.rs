//! Listens for each cycle in which a SIMD's main pipe does no multiply-adds, and finds what to blame for it.
//!
//! Such a cycle goes to the instruction that has the pipe or the issue slot. If none has, each wave's reason for not
//! issuing gets an equal share.

use warpwave_findings::Cause;

use super::budget::Budget;
use super::experiment::Meter;
use crate::index::{SimdId, WaveId};
use crate::simulation::{Issue, Listener, Program, Residents, Stall, Step, Time};

pub(super) struct Ledger<'a> {
    program: &'a Program,
    residents: Residents,
    /// For each step: how long it keeps the main work from issuing, and what it has lost.
    blocks_main: Vec<u32>,
    lost: Vec<Budget>,
    counted_issues: usize,
    /// For each wave, and for each SIMD.
    stalls: Vec<Stall>,
    accounted_until: Vec<Time>,
    is_counting: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(program: &'a Program, residents: Residents) -> Self {
        let mut is_needed = vec![false; program.pipes.len()];
        for claim in program.steps.iter().filter(|step| step.is_main).flat_map(|step| &step.claims) {
            is_needed[claim.pipe] |= claim.waits && program.pipes[claim.pipe].queue == 0;
        }
        let blocks_main = |step: &Step| {
            let claims = step.claims.iter().filter(|claim| is_needed[claim.pipe]);
            claims.map(|claim| program.demand(step, claim.pipe)).max().unwrap_or(0)
        };
        Self {
            program,
            residents,
            blocks_main: program.steps.iter().map(blocks_main).collect(),
            lost: vec![Budget::default(); program.steps.len()],
            stalls: vec![Stall::default(); residents.waves],
            accounted_until: vec![0; residents.simds],
            counted_issues: 0,
            is_counting: false,
        }
    }

    /// For each step, in one iteration.
    pub fn losses(mut self) -> Vec<Budget> {
        let iterations = self.counted_issues.max(1) as f64 / self.lost.len() as f64;
        self.lost.as_flattened_mut().iter_mut().for_each(|cycles| *cycles /= iterations);
        self.lost
    }

    /// For a wave at a barrier the cause is with those that it waits for, unless they are all on other SIMDs.
    fn share_idle_time(&mut self, simd: SimdId, until: Time) {
        let (steps, waves) = (&self.program.steps, self.residents.waves_on(simd).map(|wave| &self.stalls[wave]));
        let running = waves.clone().filter(|stall| stall.parked_until < until);
        let share = 1.0 / running.clone().count() as f64;
        for stall in running {
            let previous = stall.previous(steps.len());
            let mut from = self.accounted_until[simd];
            for (end, step, cause) in [
                (stall.held_until, previous, steps[previous].hold_cause),
                (stall.parked_until, previous, Cause::Barriers),
                (stall.ready_at, stall.next, stall.cause),
                (until, stall.next, steps[stall.next].queue_cause()),
            ] {
                if end.min(until) > from {
                    self.lost[step][cause as usize] += share * (end.min(until) - from) as f64;
                    from = end.min(until);
                }
            }
        }
    }

    fn charge(&mut self, issue: &Issue, until: Time, cause: Cause) {
        let from = &mut self.accounted_until[issue.simd];
        if until > *from {
            self.lost[issue.index][cause as usize] += (until - *from) as f64 * f64::from(self.is_counting);
            *from = until;
        }
    }
}

impl Listener for Ledger<'_> {
    fn issued(&mut self, issue: &Issue) {
        self.counted_issues += usize::from(self.is_counting);
        if issue.selected > self.accounted_until[issue.simd] {
            if self.is_counting {
                self.share_idle_time(issue.simd, issue.selected);
            }
            self.accounted_until[issue.simd] = issue.selected;
        }
        self.charge(issue, issue.read, Cause::BankConflicts);
        self.charge(issue, issue.issued, Cause::Dependences);
        if !issue.step.is_main {
            return self.charge(issue, issue.issued + Time::from(self.blocks_main[issue.index]), Cause::OtherWork);
        }
        // A matrix instruction can start late because its operands come through shared memory.
        if issue.step.class.is_matrix() {
            self.charge(issue, issue.started, Cause::SharedMemory);
        }
        let until = &mut self.accounted_until[issue.simd];
        *until = (issue.started + Time::from(issue.step.interval)).max(*until);
    }

    fn stalled(&mut self, wave: WaveId, stall: Stall) {
        self.stalls[wave] = stall;
    }
}

impl Meter for Ledger<'_> {
    fn set_counting(&mut self, is_counting: bool) {
        self.is_counting = is_counting;
        if !is_counting {
            self.accounted_until.fill(0);
        }
    }
}
