//! The scheduler: which wave issues next, when, and what that sets in motion.

use warpwave_ir::Class;
use warpwave_models::MemoryLevel;

use super::clock::{Clock, NEVER, Rank, Ticket, Time};
use super::pipes::Pipes;
use super::program::Action;
use super::register_file::{Reading, RegisterFile, RunPlan};
use super::shortcuts::{MOST_IDLE_IN_A_ROW, SHORTEST_RUN};
use super::wave::{Course, Wave};
use super::{Program, Setup};
use crate::findings::Cause;

/// What the simulator announces. The times come in this order.
pub(super) struct Issue {
    pub step: usize,
    /// Its wave was chosen or, in a run, the step before left the pipe.
    pub selected: Time,
    /// Its operands are read.
    pub read: Time,
    /// Results that it waited for inside its pipe are there.
    pub issued: Time,
    /// It has passed the queues of its pipes.
    pub started: Time,
}

impl From<Reading> for Issue {
    fn from(Reading { step, asked, done }: Reading) -> Self {
        Self { step, selected: asked, read: done, issued: done, started: done }
    }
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

/// The latest run of multiply-adds. It is issued in one go, so it can reach into the future.
#[derive(Clone, Copy, Default)]
struct Run {
    wave: usize,
    /// Those of the wave, after the run.
    position: usize,
    ends_at: Time,
    /// The time between its steps.
    interval: Time,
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
    run: Run,
    now: Time,
    current: usize,
    current_yields: bool,
}

impl<'a> Simd<'a> {
    pub fn new(program: &'a Program<'a>, setup @ Setup { memory, waves, .. }: Setup) -> Self {
        let model = program.model;
        let counters = model.issue.stall_counters.map(|count| count.get() as usize).filter(|&count| count < waves);
        let reach = program.edges.iter().map(|edge| edge.distance as usize).max().unwrap_or(0);
        // With room to take idle steps back.
        let ring = (reach + MOST_IDLE_IN_A_ROW + 1).next_power_of_two();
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
            run: Run::default(),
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
    pub fn run(&mut self, iterations: usize) {
        match self.program.is_plain {
            true => self.run_on::<true>(iterations),
            false => self.run_on::<false>(iterations),
        }
        // Waves were taken past their waits early, which hides what they wait for.
        self.waves.iter_mut().for_each(|wave| wave.take_back_idle_steps(&self.course, self.now));
    }

    /// With `PLAIN`, it is compiled without what [`Program::is_plain`] rules out.
    #[inline(never)]
    fn run_on<const PLAIN: bool>(&mut self, mut iterations: usize) {
        while iterations > 0 {
            let (index, time) = self.select::<PLAIN>();
            let issue = self.issue_run::<PLAIN>(index, time, |_| ());
            iterations -= usize::from(issue.step + 1 == self.course.ops.len());
            if PLAIN && self.waves[index].op.is_idle() {
                self.waves[index].pass_idle_steps(&self.course, NEVER);
            }
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// The steps that each wave has issued by now.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        let run = self.run;
        let still_to_come = run.ends_at.saturating_sub(self.now + 1).checked_div(run.interval).unwrap_or(0) as usize;
        let is_in_run = move |index| index == run.wave && still_to_come > 0;
        let position = move |(index, wave): (usize, &Wave)| match is_in_run(index) {
            true => run.position.saturating_sub(still_to_come),
            false => wave.position,
        };
        self.waves.iter().enumerate().map(position)
    }

    /// Now or, where a wave is in a run, when that ends.
    pub fn main_work_ends_at(&self) -> Time {
        self.now.max(self.run.ends_at)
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
    #[inline(always)]
    pub fn stalls_of(&self, index: usize) -> Option<[(Stall, Time); 3]> {
        let wave = Some(&self.waves[index]).filter(|wave| !wave.is_at_barrier())?;
        let ready_at = self.course.clock.on_turn(wave.ready_at);
        Some([(Stall::Held, wave.held_until), (Stall::Waiting, ready_at), (Stall::Queued, Time::MAX)])
    }

    /// The step that a stall is charged to, and why.
    #[inline(always)]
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
    #[inline(always)]
    pub fn select<const PLAIN: bool>(&self) -> (usize, Time) {
        if PLAIN || self.program.is_plain {
            let best = least(&self.waves, |wave| self.ticket_of(wave));
            return (best.wave(), best.time());
        }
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
        let others = least(&self.waves[..self.current], ticket).min(least(&self.waves[self.current + 1..], ticket));
        if own.ranked(own_rank) < others { (self.current, own.time()) } else { (others.wave(), others.time()) }
    }

    #[inline(always)]
    fn ticket_of(&self, wave: &Wave) -> Ticket {
        wave.ticket.max(self.pipes.meet(wave.op.need).ranked(wave.rank))
    }

    /// Takes what `select` gave. If the step opens a run, it issues as much of the run as no older wave interrupts.
    /// It returns the last step, and shows `on_delay` any earlier one that had to wait for its operands.
    #[inline(always)]
    pub fn issue_run<const PLAIN: bool>(
        &mut self,
        index: usize,
        selected: Time,
        mut on_delay: impl FnMut(&Issue),
    ) -> Issue {
        let Wave { op, action, operands_at, .. } = self.waves[index];
        if !PLAIN || op.run < SHORTEST_RUN || operands_at > selected {
            return self.issue::<PLAIN>(index, selected);
        }
        let cuts_in_at = |older: &Wave| self.ticket_of(older).time() + Time::from(older.op.lead);
        let until = self.waves[..index].iter().map(cuts_in_at).fold(NEVER, Time::min);
        let wave = &mut self.waves[index];
        let interval = Time::from(action.step.hold);
        let plan = RunPlan { first: wave.step, steps: op.run.into(), interval, from: selected, until };
        let issue: Issue = match &mut self.registers {
            Some(file) => file.read_run(index, plan, |delayed| on_delay(&delayed.into())).into(),
            None => plan.last().into(),
        };
        let ends_at = issue.read + interval;
        self.pipes.close_until(op.need.into(), ends_at);
        wave.skip(issue.step - wave.step);
        wave.advance(&self.course, issue.read, ends_at);
        (self.now, self.run) = (selected, Run { wave: index, position: wave.position, ends_at, interval });
        issue
    }

    /// Takes what `select` gave.
    #[inline(always)]
    pub fn issue<const PLAIN: bool>(&mut self, index: usize, selected: Time) -> Issue {
        let Wave { step: number, action: Action { step, claims, .. }, operands_at, .. } = self.waves[index];
        let has_slot = !PLAIN && self.program.priced.slot.is_some();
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
        if !PLAIN {
            if let Some(counter) = self.stall_counters.iter_mut().min() {
                *counter = issued + Time::from(step.stall);
            }
            if let Some(priority) = step.priority {
                self.waves[index].rank = Rank::new(priority, index);
            }
            (self.current, self.current_yields) = (index, step.yields);
        }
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

#[inline(always)]
fn least(waves: &[Wave], ticket: impl Fn(&Wave) -> Ticket) -> Ticket {
    // In fours, so that each comparison need not wait for the last.
    let (fours, rest) = waves.as_chunks::<4>();
    let least = rest.iter().map(&ticket).fold(Ticket::LAST, Ticket::min);
    fours.iter().fold(least, |least, [a, b, c, d]| least.min(ticket(a).min(ticket(b)).min(ticket(c).min(ticket(d)))))
}
