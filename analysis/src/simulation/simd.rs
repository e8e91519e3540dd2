//! The scheduler: which wave issues next, when, and what that sets in motion.

use warpwave_ir::Class;
use warpwave_models::MemoryLevel;

use super::program::{SHORTEST_RUN, Stride};
use super::units::{Pipe, RegisterFile, Time};
use super::{Program, Setup};
use crate::findings::Cause;
use crate::pricing::Step;

/// Later than anything that happens, with room below for a wave's rank.
const NEVER: Time = Time::MAX >> RANK_BITS;
const RANK_BITS: u32 = 10;

/// What the simulator announces. The times come in this order.
pub(super) struct Issue {
    pub step: usize,
    /// It ends a run of multiply-adds, in which no cycle was lost.
    pub ends_run: bool,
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
    /// The time between the steps of a run that it is in, else 0.
    run_interval: Time,
}

/// What choosing a wave looks at, apart from the rest so that the choice is quick.
#[derive(Clone, Copy)]
struct Contender {
    /// When the wave itself could issue; [`NEVER`] at a barrier.
    free_at: Time,
    need: u8,
    /// Priority, then age. Lower goes first.
    rank: u16,
}

#[derive(Clone)]
pub(super) struct Simd<'a> {
    pub program: &'a Program<'a>,
    memory: usize,
    waves: Vec<Wave>,
    contenders: Vec<Contender>,
    /// For each wave, a ring with the times at which its latest steps started.
    starts: Vec<Time>,
    ring: usize,
    group_size: usize,
    pipes: Vec<Pipe>,
    /// When all the pipes of each need can take an instruction.
    needs_met_at: [Time; 256],
    registers: Option<RegisterFile>,
    /// When each of a limited number of stall counters is free.
    stall_counters: Vec<Time>,
    /// One less than the cycles in a turn.
    turn_mask: Time,
    now: Time,
    current: usize,
    current_yields: bool,
}

fn rank(priority: u8, place: usize) -> u16 {
    u16::from(3 - priority.min(3)) << 8 | place as u16
}

impl<'a> Simd<'a> {
    pub fn new(program: &'a Program<'a>, Setup { memory, waves, group_size }: Setup) -> Self {
        let wave = Wave {
            step: 0,
            position: 0,
            held_until: 0,
            ready_at: 0,
            ready_cause: Cause::Dependences,
            operands_at: 0,
            run_interval: 0,
        };
        let counters =
            program.model.issue.stall_counters.map(|count| count.get() as usize).filter(|&count| count < waves);
        let ring = (program.edges.iter().map(|edge| edge.distance as usize).max().unwrap_or(0) + 1).next_power_of_two();
        Self {
            program,
            memory: memory as usize,
            waves: vec![wave; waves],
            contenders: (0..waves)
                .map(|index| Contender { free_at: 0, need: program.ops[0].need, rank: rank(0, index + 1) })
                .collect(),
            starts: vec![0; ring * waves],
            ring,
            group_size: group_size.max(1),
            pipes: program.priced.resources.iter().map(|resource| Pipe::new(resource.queue)).collect(),
            needs_met_at: [0; 256],
            registers: program.model.banks.as_ref().map(RegisterFile::new),
            stall_counters: vec![0; counters.unwrap_or(0)],
            turn_mask: Time::from(program.model.issue.turn.get()) - 1,
            now: 0,
            current: 0,
            current_yields: false,
        }
    }

    pub fn with_memory(&self, memory: MemoryLevel) -> Self {
        Self { memory: memory as usize, ..self.clone() }
    }

    /// Runs until the waves have ended this many iterations among them, and announces nothing.
    pub fn run(&mut self, mut iterations: usize) {
        let ops = &self.program.ops[..];
        while iterations > 0 {
            let (index, time) = self.select();
            let Wave { step, operands_at, .. } = self.waves[index];
            match ops[step].stride {
                Some(stride) if operands_at <= time => self.take_stride(index, time, stride),
                _ => {
                    iterations -= usize::from(self.issue_run(index, time).step + 1 == ops.len());
                    self.pass_idle_steps(index);
                }
            }
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// The steps that each wave has issued by now.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        let still_to_come = |wave: &Wave| wave.held_until.saturating_sub(self.now + 1).checked_div(wave.run_interval);
        self.waves.iter().map(move |wave| wave.position - still_to_come(wave).unwrap_or(0) as usize)
    }

    /// Now or, where a wave is in a run, when that ends.
    pub fn main_work_ends_at(&self) -> Time {
        self.waves.iter().filter(|wave| wave.run_interval > 0).map(|wave| wave.held_until).fold(self.now, Time::max)
    }

    /// The cycles of work that wait in a pipe's queue.
    pub fn backlog(&self, pipe: usize) -> Time {
        self.pipes[pipe].free_at.saturating_sub(self.now)
    }

    pub fn waves(&self) -> usize {
        self.waves.len()
    }

    pub fn waves_not_at_barrier(&self) -> usize {
        self.contenders.iter().filter(|it| it.free_at != NEVER).count()
    }

    pub fn next_step(&self, wave: usize) -> usize {
        self.waves[wave].step
    }

    /// What a wave is held up by, in order: until when, at which step, and why. `None` at a barrier, where the cause
    /// is with the waves that it waits for.
    #[inline]
    pub fn stalls_of(&self, index: usize) -> Option<[(Time, usize, Cause); 3]> {
        let (wave, steps) = (&self.waves[index], &self.program.priced.steps);
        let previous = wave.step.checked_sub(1).unwrap_or(steps.len() - 1);
        (self.contenders[index].free_at != NEVER).then(|| {
            [
                (wave.held_until, previous, steps[previous].hold_cause),
                (self.on_turn(wave.ready_at), wave.step, wave.ready_cause),
                (Time::MAX, wave.step, steps[wave.step].queue_cause),
            ]
        })
    }

    /// The wave that can issue soonest. Ties go by priority, then by the chip's policy.
    #[inline(always)]
    pub fn select(&self) -> (usize, Time) {
        let floor = self.on_turn(self.now.max(self.stall_counters.iter().copied().min().unwrap_or(0)));
        let key = |it: &Contender| {
            floor.max(it.free_at).max(self.needs_met_at[usize::from(it.need)]) << RANK_BITS | Time::from(it.rank)
        };
        let least = |contenders: &[Contender]| {
            // In pairs, so that each comparison need not wait for the last.
            let (pairs, rest) = contenders.as_chunks::<2>();
            pairs.iter().map(|[a, b]| key(a).min(key(b))).fold(rest.first().map_or(Time::MAX, key), Time::min)
        };
        let best = if self.program.model.issue.greedy || self.program.model.issue.dual_issue {
            let Contender { free_at, rank: own_rank, .. } = self.contenders[self.current];
            let own_rank = match (self.program.model.issue.greedy, self.current_yields) {
                (false, _) => own_rank,
                (true, false) => own_rank & !0xff,
                (true, true) => rank(0, 0xff),
            };
            let need = self.program.ops[self.waves[self.current].step].need_in_pair;
            let own = key(&Contender { free_at, need, rank: own_rank });
            let others = least(&self.contenders[..self.current]).min(least(&self.contenders[self.current + 1..]));
            if own < others {
                return (self.current, own >> RANK_BITS);
            }
            others
        } else {
            least(&self.contenders)
        };
        ((best & 0xff) as usize - 1, best >> RANK_BITS)
    }

    /// Takes what `select` gave. If the step opens a run, it issues as much of the run as no older wave interrupts,
    /// and announces the last step of that.
    #[inline(always)]
    pub fn issue_run(&mut self, index: usize, selected: Time) -> Issue {
        let (first, run) = (self.waves[index].step, self.program.ops[self.waves[index].step].run);
        if run < SHORTEST_RUN || self.waves[index].operands_at > selected {
            return self.issue(index, selected);
        }
        // A wave of another group can leave its barrier at any time.
        let own_group = index - index % self.group_size;
        let wants_at = |(older, it): (usize, &Contender)| match it.free_at {
            NEVER if older < own_group => 0,
            free_at => free_at.max(self.needs_met_at[usize::from(it.need)]),
        };
        let until = self.contenders[..index].iter().enumerate().map(wants_at).fold(NEVER, Time::min);
        let interval = Time::from(self.program.priced.steps[first].hold);
        let skipped = (until.saturating_sub(selected + 1) / interval).min(Time::from(run) - 1);
        let (wave, starts) = (&mut self.waves[index], &mut self.starts[index * self.ring..][..self.ring]);
        for turn in 0..skipped {
            starts[(wave.position + turn as usize) & (self.ring - 1)] = selected + turn * interval;
        }
        (wave.position, wave.step) = (wave.position + skipped as usize, first + skipped as usize);
        let issue = self.issue(index, selected + skipped * interval);
        (self.now, self.waves[index].run_interval) = (selected, interval);
        Issue { ends_run: true, ..issue }
    }

    /// Takes a wave past the steps that concern no other wave, such as waits and no-ops. They are not announced.
    #[inline(always)]
    fn pass_idle_steps(&mut self, index: usize) {
        while self.program.ops[self.waves[index].step].is_idle
            && self.waves[index].run_interval == 0
            && self.contenders[index].free_at != NEVER
        {
            let issued = self.contenders[index].free_at.max(self.waves[index].operands_at);
            self.advance(index, &self.program.priced.steps[self.waves[index].step], issued, issued);
        }
    }

    /// Takes what `select` gave.
    #[inline(always)]
    pub fn issue(&mut self, index: usize, selected: Time) -> Issue {
        let priced = self.program.priced;
        let (number, operands_at) = (self.waves[index].step, self.waves[index].operands_at);
        let step = &priced.steps[number];
        let shares_slot = step.is_paired && index == self.current && priced.slot.is_some() && selected == self.now;

        let read = match &mut self.registers {
            Some(file) if step.reads > 0 => file.read(index, priced.reads_at(number), selected),
            _ => selected,
        };
        if read > selected && priced.slot.is_some() {
            self.freeze(selected, read - selected);
        }
        let issued = read.max(operands_at);
        let mut started = issued;
        for claim in &priced.claims_of(step)[usize::from(shares_slot)..] {
            started = self.occupy(claim.resource, issued, started, claim.cycles);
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
        Issue { step: number, ends_run: false, read, issued, started }
    }

    #[inline(always)]
    fn take_stride(&mut self, index: usize, now: Time, stride: Stride) {
        self.occupy(stride.pipe.into(), now, now, stride.busy.into());
        let (wave, contender) = (&mut self.waves[index], &mut self.contenders[index]);
        self.starts[index * self.ring + (wave.position & (self.ring - 1))] = now;
        let steps = usize::from(stride.steps.get());
        (wave.position, wave.step) = (wave.position + steps, wave.step + steps);
        (wave.held_until, wave.ready_at, wave.operands_at, wave.run_interval) =
            (now + Time::from(stride.hold), 0, 0, 0);
        (contender.free_at, contender.need) = (wave.held_until, stride.next_need);
        self.now = now;
    }

    /// See [`Pipe::take`].
    #[inline(always)]
    fn occupy(&mut self, pipe: usize, issued: Time, arrives: Time, cycles: u32) -> Time {
        let started = self.pipes[pipe].take(issued, arrives, cycles);
        let accepts_at = self.on_turn(self.pipes[pipe].accepts_at);
        for &need in &self.program.needs_with[pipe] {
            let met_at = &mut self.needs_met_at[usize::from(need)];
            *met_at = accepts_at.max(*met_at);
        }
        started
    }

    fn on_turn(&self, time: Time) -> Time {
        (time + self.turn_mask) & !self.turn_mask
    }

    fn update_contender(&mut self, index: usize) {
        self.contenders[index].free_at = self.on_turn(self.waves[index].held_until.max(self.waves[index].ready_at));
    }

    /// While the scheduler waits for the register file, no wave's stall count runs down.
    fn freeze(&mut self, from: Time, cycles: Time) {
        let deadlines = self.waves.iter_mut().map(|wave| &mut wave.held_until).chain(&mut self.stall_counters);
        deadlines.filter(|deadline| **deadline > from).for_each(|deadline| *deadline += cycles);
        for index in 0..self.waves.len() {
            if self.contenders[index].free_at != NEVER {
                self.update_contender(index);
            }
        }
    }

    #[inline(always)]
    fn advance(&mut self, index: usize, step: &Step, issued: Time, started: Time) {
        let (wave, starts) = (&mut self.waves[index], &mut self.starts[index * self.ring..][..self.ring]);
        starts[wave.position & (self.ring - 1)] = started;
        wave.position += 1;
        wave.step = if wave.step + 1 == self.program.ops.len() { 0 } else { wave.step + 1 };
        wave.held_until = issued + Time::from(step.hold);
        (wave.ready_at, wave.operands_at, wave.run_interval) = (0, 0, 0);
        let next = &self.program.ops[wave.step];
        for edge in if next.has_edges { self.program.edges_into(wave.step) } else { &[] } {
            let Some(producer) = wave.position.checked_sub(edge.distance as usize) else { continue };
            let time = starts[producer & (self.ring - 1)] + Time::from(edge.delays[self.memory]);
            if edge.stalls_in_pipe {
                wave.operands_at = wave.operands_at.max(time);
            } else if time > wave.ready_at {
                (wave.ready_at, wave.ready_cause) = (time, edge.cause);
            }
        }
        self.contenders[index].need = next.need;
        if let Some(priority) = step.priority {
            self.contenders[index].rank = rank(priority, index + 1);
        }
        self.update_contender(index);
    }

    fn arrive(&mut self, index: usize, now: Time) {
        self.contenders[index].free_at = NEVER;
        let release = now + Time::from(self.program.model.issue.barrier);
        let first = index - index % self.group_size;
        let group = first..(first + self.group_size).min(self.waves.len());
        if self.contenders[group.clone()].iter().all(|it| it.free_at == NEVER) {
            for member in group {
                let wave = &mut self.waves[member];
                if release > wave.ready_at {
                    (wave.ready_at, wave.ready_cause) = (release, Cause::Barriers);
                }
                self.update_contender(member);
            }
        }
    }
}
