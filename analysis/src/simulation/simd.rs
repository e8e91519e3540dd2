//! The scheduler: which wave issues next, when, and what that sets in motion.

use warpwave_findings::MemoryLevel;
use warpwave_ir::Class;

use super::clock::{Clock, Rank, Ticket, Time};
use super::pipes::Pipes;
use super::program::Action;
use super::register_file::RegisterFile;
use super::wave::{Course, Wave};
use super::{Program, Setup};
use warpwave_findings::Cause;

/// What the simulator announces. The times come in this order.
pub(super) struct Issue {
    pub step: usize,
    /// Its wave was chosen.
    pub selected: Time,
    /// Its operands are read.
    pub read: Time,
    /// Results that it waited for inside its pipe are there.
    pub issued: Time,
    /// It has passed the queues of its pipes.
    pub started: Time,
}

#[derive(Clone, Copy)]
pub(super) enum Stall {
    /// By the step before.
    Held,
    /// For a result.
    Waiting,
    /// For its turn in a pipe.
    Queued,
}

#[derive(Clone)]
pub(super) struct Simd<'a> {
    pub program: &'a Program<'a>,
    course: Course<'a>,
    waves: Vec<Wave<'a>>,
    pub setup: Setup,
    pipes: Pipes<'a>,
    registers: Option<RegisterFile<'a>>,
    /// When each of a limited number of stall counters is free.
    stall_counters: Vec<Time>,
    now: Time,
    current: usize,
    current_yields: bool,
}

impl<'a> Simd<'a> {
    pub fn new(program: &'a Program<'a>, setup @ Setup { memory, waves, .. }: Setup) -> Self {
        let model = program.model;
        let counters = model.issue.stall_counters.map(|count| count.get() as usize).filter(|&count| count < waves);
        let reach = program.edges.iter().map(|edge| edge.distance as usize).max().unwrap_or(0);
        let ring = (reach + 1).next_power_of_two();
        let course = Course {
            ops: &program.ops,
            kinds: &program.priced.steps.kind_of,
            actions: &program.actions,
            edges: &program.edges,
            memory_latency: model.memory.at(memory).into(),
            clock: Clock::new(model),
        };
        Self {
            program,
            course,
            waves: (0..waves).map(|index| Wave::new(index, &course, ring)).collect(),
            setup,
            pipes: Pipes::new(program),
            registers: model
                .banks
                .as_ref()
                .zip(program.reads.as_ref())
                .map(|(banks, reads)| RegisterFile::new(banks, reads, waves)),
            stall_counters: vec![0; counters.unwrap_or(0)],
            now: 0,
            current: 0,
            current_yields: false,
        }
    }

    pub fn with_memory(&self, memory: MemoryLevel) -> Self {
        let memory_latency = self.program.model.memory.at(memory).into();
        Self { course: Course { memory_latency, ..self.course }, setup: Setup { memory, ..self.setup }, ..self.clone() }
    }

    /// Runs for some iterations, of whichever waves, and announces nothing.
    pub fn run(&mut self, mut iterations: usize) {
        while iterations > 0 {
            let (index, time) = self.select();
            iterations -= usize::from(self.issue(index, time).step + 1 == self.course.ops.len());
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// The steps that each wave has issued by now.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.waves.iter().map(|wave| wave.position)
    }

    /// The cycles of work that wait in a pipe's queue.
    pub fn backlog(&self, pipe: usize) -> Time {
        self.pipes.free_at(pipe).saturating_sub(self.now)
    }

    pub fn waves(&self) -> usize {
        self.waves.len()
    }

    pub fn waves_not_at_barrier(&self) -> usize {
        self.waves.iter().filter(|wave| !wave.is_at_barrier()).count()
    }

    pub fn next_step(&self, wave: usize) -> usize {
        self.waves[wave].step
    }

    /// What a wave is held up by, in order, and until when. `None` at a barrier, where the cause is with the waves
    /// that it waits for.
    pub fn stalls_of(&self, index: usize) -> Option<[(Stall, Time); 3]> {
        let wave = Some(&self.waves[index]).filter(|wave| !wave.is_at_barrier())?;
        let ready_at = self.course.clock.on_turn(wave.ready_at);
        Some([(Stall::Held, wave.held_until), (Stall::Waiting, ready_at), (Stall::Queued, Time::MAX)])
    }

    /// The step that a stall is charged to, and why.
    pub fn blame(&self, index: usize, stall: Stall) -> (usize, Cause) {
        let Wave { step, action, ready_cause, .. } = self.waves[index];
        let previous = step.checked_sub(1).unwrap_or(self.course.ops.len() - 1);
        match stall {
            Stall::Held => (previous, self.course.action(previous).step.hold_cause),
            Stall::Waiting => (step, ready_cause),
            Stall::Queued => (step, action.step.queue_cause),
        }
    }

    /// The wave that can issue soonest. Ties go by priority, then by the chip's policy.
    pub fn select(&self) -> (usize, Time) {
        let policy = &self.program.model.issue;
        let floor = self.now.max(self.stall_counters.iter().copied().min().unwrap_or(0));
        let floor = Ticket::at(self.course.clock.on_turn(floor));
        let current = &self.waves[self.current];
        let own_rank = match (policy.greedy, self.current_yields) {
            (false, _) => current.rank,
            (true, false) => current.rank.first_of_its_priority(),
            (true, true) => Rank::LAST,
        };
        let need = if policy.greedy || policy.dual_issue { current.action.need_in_pair } else { current.op.need };
        let own = floor.max(Ticket::at(current.ticket.time())).max(self.pipes.meet(need));
        if own == floor && policy.greedy && !self.current_yields && !self.program.has_priorities {
            return (self.current, own.time());
        }
        let ticket = |wave: &Wave| wave.ticket.max(floor.max(self.pipes.meet(wave.op.need)).ranked(wave.rank));
        let others = self.waves[..self.current].iter().chain(&self.waves[self.current + 1..]);
        let others = others.map(ticket).min().unwrap_or(Ticket::LAST);
        if own.ranked(own_rank) < others { (self.current, own.time()) } else { (others.wave(), others.time()) }
    }

    /// Takes what `select` gave.
    pub fn issue(&mut self, index: usize, selected: Time) -> Issue {
        let Wave { step: number, action: Action { step, claims, .. }, operands_at, .. } = self.waves[index];
        let has_slot = self.program.priced.slot.is_some();
        let shares_slot = has_slot && step.is_paired && index == self.current && selected == self.now;
        let read = match &mut self.registers {
            Some(file) if step.reads_banks => file.read(index, number, selected),
            _ => selected,
        };
        if has_slot && read > selected {
            self.freeze(selected, read - selected);
        }
        let issued = read.max(operands_at);
        let started = self.pipes.take(&claims[usize::from(shares_slot)..], issued, self.course.clock);
        self.now = if has_slot { issued } else { selected };
        if let Some(counter) = self.stall_counters.iter_mut().min() {
            *counter = issued + Time::from(step.stall);
        }
        if let Some(priority) = step.priority {
            self.waves[index].rank = Rank::new(priority, index);
        }
        (self.current, self.current_yields) = (index, step.yields);
        self.waves[index].advance(&self.course, started, issued + Time::from(step.hold));
        if step.class == Class::Barrier {
            self.arrive(index, issued);
        }
        Issue { step: number, selected, read, issued, started }
    }

    /// While the scheduler waits for the register file, no wave's stall count runs down.
    fn freeze(&mut self, from: Time, cycles: Time) {
        for wave in self.waves.iter_mut().filter(|wave| wave.held_until > from) {
            wave.held_until += cycles;
            if !wave.is_at_barrier() {
                wave.renew_ticket(self.course.clock);
            }
        }
        self.stall_counters.iter_mut().filter(|free_at| **free_at > from).for_each(|free_at| *free_at += cycles);
    }

    fn arrive(&mut self, index: usize, now: Time) {
        self.waves[index].stop_at_barrier();
        let release = now + Time::from(self.program.model.issue.barrier);
        let group_size = self.setup.group_size.max(1);
        let first = index - index % group_size;
        let end = self.waves.len().min(first + group_size);
        let group = &mut self.waves[first..end];
        if group.iter().all(Wave::is_at_barrier) {
            for wave in group {
                if release > wave.ready_at {
                    (wave.ready_at, wave.ready_cause) = (release, Cause::Barriers);
                }
                wave.renew_ticket(self.course.clock);
            }
        }
    }
}
