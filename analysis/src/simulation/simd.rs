//! Schedules the waves of one SIMD: which issues next, when, and what that does to its pipes.

use std::collections::VecDeque;

use warpwave_models::{Issue as Policy, Model};

use super::events::{NEVER, Time};
use super::program::{Claim, Pipe};
use super::register_file::RegisterFile;
use super::wave::Wave;
use crate::index::WaveSlot;

/// Which of a SIMD's waves goes next.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub time: Time,
    pub place: WaveSlot,
}

pub(super) struct Simd<'p> {
    /// The oldest first.
    pub waves: Vec<Wave<'p>>,
    policy: &'p Policy,
    /// For each pipe, when it takes this SIMD's next instruction.
    accepts_at: Vec<Time>,
    /// For each pipe with a queue, when the instructions start that last took its places.
    queues: Vec<VecDeque<Time>>,
    registers: Option<RegisterFile>,
    /// When each of a limited number of stall counters is free.
    stall_counters: Vec<Time>,
    now: Time,
    /// The place of the wave that issued last, and whether it yielded.
    current: (WaveSlot, bool),
}

impl<'p> Simd<'p> {
    pub fn new(waves: Vec<Wave<'p>>, pipes: &[Pipe], model: &'p Model) -> Self {
        let counters =
            model.issue.stall_counters.map(|count| count.get() as usize).filter(|&count| count < waves.len());
        Self {
            waves,
            policy: &model.issue,
            accepts_at: vec![0; pipes.len()],
            queues: pipes.iter().map(|pipe| vec![0; pipe.queue].into()).collect(),
            registers: model.banks.as_ref().map(RegisterFile::new),
            stall_counters: vec![0; counters.unwrap_or(0)],
            now: 0,
            current: (WaveSlot(0), false),
        }
    }

    /// The wave that can issue soonest. Ties go by priority, then by the chip's policy, then by age.
    pub fn choose(&self) -> Choice {
        let soonest = self.now.max(self.stall_counters.iter().copied().min().unwrap_or(0));
        let (last_in_turn, (current, has_yielded)) = (Time::from(self.policy.turn.get()) - 1, self.current);
        let (mut best, mut best_rank) = (Choice { time: NEVER, place: WaveSlot(0) }, 0);
        for (place, wave) in (0..).map(WaveSlot).zip(&self.waves) {
            let rank = match (self.policy.greedy && place == current, has_yielded) {
                (true, true) => 0,
                (stays, _) => 1 + 2 * u32::from(wave.priority) + u32::from(stays),
            };
            let ready = wave.stall.end().max(soonest);
            let beats_best = |time: Time| time < best.time || time == best.time && rank > best_rank;
            if !beats_best(ready) {
                continue;
            }
            let shares_slot = self.policy.slot.is_some() && place == current && wave.step.is_paired;
            let needed = wave.step.claims.iter().skip(shares_slot.into()).filter(|claim| claim.waits);
            let accepted = needed.fold(ready, |time, claim| time.max(self.accepts_at[claim.pipe]));
            // A turn is a power of two cycles.
            let time = (accepted + last_in_turn) & !last_in_turn;
            if beats_best(time) {
                (best, best_rank) = (Choice { time, place }, rank);
            }
        }
        best
    }

    /// Reads the chosen step's operands. Returns when that is done, when it issues, and the pipes that it then needs.
    #[inline(always)]
    pub fn dispatch(&mut self, Choice { time, place }: Choice) -> (Time, Time, &'p [Claim]) {
        let (&Wave { step, operands_at, .. }, has_slot) = (&self.waves[place], self.policy.slot.is_some());
        let shares_slot = has_slot && step.is_paired && place == self.current.0 && time == self.now;
        let read = self
            .registers
            .as_mut()
            .filter(|_| !step.reads.is_empty())
            .map_or(time, |it| it.read(place, &step.reads, time));
        if has_slot && read > time {
            // While the scheduler waits for the register file, no wave's stall count runs down.
            let holds = self.waves.iter_mut().map(|wave| &mut wave.stall.held_until);
            holds.chain(&mut self.stall_counters).filter(|end| **end > time).for_each(|end| *end += read - time);
        }
        let issued = read.max(operands_at);
        if let Some(counter) = self.stall_counters.iter_mut().min() {
            *counter = issued + Time::from(step.stall);
        }
        (self.now, self.current) = (if has_slot { issued } else { time }, (place, step.yields));
        (read, issued, step.claims.get(shares_slot.into()..).unwrap_or_default())
    }

    /// Returns when the instruction starts in the pipe. `free_at` is when the pipe is done with all that is in line.
    pub fn occupy(&mut self, claim: Claim, issued: Time, free_at: &mut Time) -> Time {
        let (queue, accepts_at) = (&mut self.queues[claim.pipe], &mut self.accepts_at[claim.pipe]);
        if queue.pop_front().is_none() {
            *accepts_at = (issued + Time::from(claim.cycles)).max(*accepts_at);
            return issued;
        }
        let start = issued.max(*free_at);
        *free_at = start + Time::from(claim.cycles);
        queue.push_back(start);
        *accepts_at = queue[0];
        start
    }
}
