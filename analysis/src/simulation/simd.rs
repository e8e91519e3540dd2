//! The scheduler: which wave issues next, when, and what that sets in motion.

use warpwave_ir::Class;

use super::Program;
use super::units::{Pipe, RegisterFile, Time};
use crate::findings::Cause;
use crate::pricing::Step;

/// What the simulator announces. The times come in this order.
pub(super) struct Issue {
    pub step: usize,
    /// Its operands are read.
    pub read: Time,
    /// Results that it waited for inside its pipe are there.
    pub issued: Time,
    /// It has passed the queues of its pipes.
    pub started: Time,
}

#[derive(Clone)]
struct Wave {
    step: usize,
    /// Steps issued so far.
    position: usize,
    held_until: Time,
    /// When what the next step waits for is done.
    ready_at: Time,
    ready_cause: Cause,
    operands_at: Time,
    /// When the latest steps started, as a ring.
    starts: Vec<Time>,
    priority: u8,
    at_barrier: bool,
}

pub(super) struct Simd<'a> {
    program: &'a Program<'a>,
    waves: Vec<Wave>,
    group_size: usize,
    pipes: Vec<Pipe>,
    registers: Option<RegisterFile>,
    /// When each of a limited number of stall counters is free.
    stall_counters: Vec<Time>,
    has_priorities: bool,
    now: Time,
    current: usize,
    current_yields: bool,
}

impl<'a> Simd<'a> {
    pub fn new(program: &'a Program<'a>, waves: usize, group_size: usize) -> Self {
        let wave = Wave {
            step: 0,
            position: 0,
            held_until: 0,
            ready_at: 0,
            ready_cause: Cause::Dependences,
            operands_at: 0,
            starts: vec![0; (program.longest_distance() + 1).next_power_of_two()],
            priority: 0,
            at_barrier: false,
        };
        let counters =
            program.model.issue.stall_counters.map(|count| count.get() as usize).filter(|&count| count < waves);
        Self {
            program,
            waves: vec![wave; waves],
            group_size: group_size.max(1),
            pipes: program.priced.resources.iter().map(|resource| Pipe::new(resource.queue)).collect(),
            registers: program.model.banks.as_ref().map(RegisterFile::new),
            stall_counters: vec![0; counters.unwrap_or(0)],
            has_priorities: program.priced.steps.iter().any(|step| step.priority.is_some()),
            now: 0,
            current: 0,
            current_yields: false,
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.waves.iter().map(|wave| wave.position)
    }

    pub fn next_step(&self, wave: usize) -> usize {
        self.waves[wave].step
    }

    /// What a wave is held up by, in order: until when, at which step, and why. `None` at a barrier, where the cause
    /// is with the waves that it waits for.
    pub fn stalls_of(&self, wave: usize) -> Option<[(Time, usize, Cause); 3]> {
        let (wave, steps) = (Some(&self.waves[wave]).filter(|wave| !wave.at_barrier)?, &self.program.priced.steps);
        let previous = wave.step.checked_sub(1).unwrap_or(steps.len() - 1);
        let next = &steps[wave.step];
        let pipe_is_full = if next.class.is_memory() { next.wait_cause() } else { Cause::OtherWork };
        let ready_at = wave.ready_at.next_multiple_of(self.program.model.issue.turn.get().into());
        Some([
            (wave.held_until, previous, steps[previous].hold_cause),
            (ready_at, wave.step, wave.ready_cause),
            (Time::MAX, wave.step, pipe_is_full),
        ])
    }

    /// Takes what `select` gave.
    pub fn issue(&mut self, index: usize, selected: Time) -> Issue {
        let priced = self.program.priced;
        let (number, operands_at) = (self.waves[index].step, self.waves[index].operands_at);
        let step = &priced.steps[number];
        let shares_slot = self.shares_slot(index, step) && selected == self.now;

        let reads = priced.reads_of(step);
        let read = self
            .registers
            .as_mut()
            .filter(|_| !reads.is_empty())
            .map_or(selected, |file| file.read(index, reads, selected));
        if read > selected && self.program.model.issue.slot.is_some() {
            self.freeze(selected, read - selected);
        }
        let issued = read.max(operands_at);
        let mut started = issued;
        for claim in &priced.claims_of(step)[usize::from(shares_slot)..] {
            started = self.pipes[claim.resource].take(issued, started, claim.cycles);
        }
        if let Some(counter) = self.stall_counters.iter_mut().min() {
            *counter = issued + Time::from(step.stall);
        }
        self.now = if priced.slot.is_some() { issued } else { selected };
        (self.current, self.current_yields) = (index, step.yields);
        self.advance(index, step, issued, started);
        if step.class == Class::Barrier {
            self.arrive(index, issued);
        }
        Issue { step: number, read, issued, started }
    }

    /// The wave that can issue soonest. Ties go by priority, then by the chip's policy.
    pub fn select(&self) -> (usize, Time) {
        let issue = &self.program.model.issue;
        let floor = self.now.max(self.stall_counters.iter().copied().min().unwrap_or(0));
        let soonest = self.program.priced.slot.map_or(floor, |slot| floor.max(self.pipes[slot].accepts_at));
        let stays = issue.greedy && !self.current_yields;
        let mut best = (self.current, Time::MAX);
        if stays {
            best.1 = self.earliest(self.current, floor);
        }
        for index in 0..self.waves.len() {
            if best.1 <= soonest && !self.has_priorities {
                break;
            }
            let wave = &self.waves[index];
            if wave.held_until.max(wave.ready_at) > best.1 || issue.greedy && index == self.current {
                continue;
            }
            let time = self.earliest(index, floor);
            if time < best.1 || time == best.1 && wave.priority > self.waves[best.0].priority {
                best = (index, time);
            }
        }
        if issue.greedy && !stays {
            let time = self.earliest(self.current, floor);
            best = if time < best.1 { (self.current, time) } else { best };
        }
        best
    }

    fn earliest(&self, index: usize, floor: Time) -> Time {
        let wave = &self.waves[index];
        if wave.at_barrier {
            return Time::MAX;
        }
        let step = &self.program.priced.steps[wave.step];
        let claims = &self.program.priced.claims_of(step)[usize::from(self.shares_slot(index, step))..];
        let needed = claims.iter().filter(|claim| claim.waits).map(|claim| self.pipes[claim.resource].accepts_at);
        let time = needed.fold(floor.max(wave.held_until).max(wave.ready_at), Time::max);
        match self.program.model.issue.turn.get() {
            1 => time,
            turn => time.next_multiple_of(turn.into()),
        }
    }

    /// The issue slot is a step's first claim.
    fn shares_slot(&self, index: usize, step: &Step) -> bool {
        step.is_paired && index == self.current && self.program.priced.slot.is_some()
    }

    /// While the scheduler waits for the register file, no wave's stall count runs down.
    fn freeze(&mut self, from: Time, cycles: Time) {
        let deadlines = self.waves.iter_mut().map(|wave| &mut wave.held_until).chain(&mut self.stall_counters);
        deadlines.filter(|deadline| **deadline > from).for_each(|deadline| *deadline += cycles);
    }

    fn advance(&mut self, index: usize, step: &Step, issued: Time, started: Time) {
        let wave = &mut self.waves[index];
        let mask = wave.starts.len() - 1;
        wave.starts[wave.position & mask] = started;
        wave.position += 1;
        wave.step = if wave.step + 1 == self.program.priced.steps.len() { 0 } else { wave.step + 1 };
        wave.held_until = issued + Time::from(step.hold);
        wave.priority = step.priority.unwrap_or(wave.priority);
        (wave.ready_at, wave.operands_at) = (0, 0);
        for edge in self.program.edges_into(wave.step).iter().filter(|edge| edge.distance <= wave.position) {
            let time = wave.starts[(wave.position - edge.distance) & mask] + Time::from(edge.delay);
            if edge.stalls_in_pipe {
                wave.operands_at = wave.operands_at.max(time);
            } else if time > wave.ready_at {
                (wave.ready_at, wave.ready_cause) = (time, edge.cause);
            }
        }
    }

    fn arrive(&mut self, index: usize, now: Time) {
        self.waves[index].at_barrier = true;
        let release = now + Time::from(self.program.model.issue.barrier);
        let group = self.waves.chunks_mut(self.group_size).nth(index / self.group_size).unwrap_or_default();
        if group.iter().all(|wave| wave.at_barrier) {
            for wave in group {
                wave.at_barrier = false;
                if release > wave.ready_at {
                    (wave.ready_at, wave.ready_cause) = (release, Cause::Barriers);
                }
            }
        }
    }
}
