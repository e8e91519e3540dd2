//! Where one wave stands, and what it waits for.

use super::clock::{Clock, NEVER, Rank, Ticket, Time};
use super::program::{Action, Edge, Op};
use warpwave_findings::Cause;

/// What all the waves run.
#[derive(Clone, Copy)]
pub(super) struct Course<'a> {
    pub ops: &'a [Op],
    pub kinds: &'a [u32],
    pub actions: &'a [Action<'a>],
    pub edges: &'a [Edge],
    pub memory_latency: Time,
    pub clock: Clock,
}

impl<'a> Course<'a> {
    pub fn action(&self, step: usize) -> &'a Action<'a> {
        &self.actions[self.kinds[step] as usize]
    }
}

#[derive(Clone)]
pub(super) struct Wave<'a> {
    /// When the wave itself could issue; never at a barrier.
    pub ticket: Ticket,
    pub rank: Rank,
    /// The next step, with its op and action.
    pub step: usize,
    pub op: Op,
    pub action: &'a Action<'a>,
    /// Steps issued so far.
    pub position: usize,
    pub held_until: Time,
    /// When what the next step waits for is done.
    pub ready_at: Time,
    pub ready_cause: Cause,
    /// The same for what it waits for inside its pipe.
    pub operands_at: Time,
    /// When its latest steps started, as a ring whose length is a power of two.
    starts: Vec<Time>,
}

impl<'a> Wave<'a> {
    pub fn new(index: usize, course: &Course<'a>, ring: usize) -> Self {
        let rank = Rank::new(0, index);
        Self {
            ticket: Ticket::at(0).ranked(rank),
            rank,
            step: 0,
            op: course.ops[0],
            action: course.action(0),
            position: 0,
            held_until: 0,
            ready_at: 0,
            ready_cause: Cause::Dependences,
            operands_at: 0,
            starts: vec![0; ring],
        }
    }

    pub fn is_at_barrier(&self) -> bool {
        self.ticket.time() == NEVER
    }

    pub fn stop_at_barrier(&mut self) {
        self.ticket = Ticket::at(NEVER).ranked(self.rank);
    }

    /// Follows a change to `held_until` or `ready_at`.
    pub fn renew_ticket(&mut self, clock: Clock) {
        self.ticket = Ticket::at(clock.on_turn(self.held_until.max(self.ready_at))).ranked(self.rank);
    }

    /// Goes on to the next step, and works out when that can issue.
    pub fn advance(&mut self, course: &Course<'a>, started: Time, held_until: Time) {
        let ring_mask = self.starts.len() - 1;
        self.starts[self.position & ring_mask] = started;
        (self.position, self.step) = (self.position + 1, self.step + 1);
        if self.step >= course.ops.len() {
            self.step = 0;
        }
        (self.op, self.action) = (course.ops[self.step], course.action(self.step));
        let (mut ready_at, mut operands_at) = (0, 0);
        if self.op.has_edges {
            for edge in self.op.edges(course.edges) {
                let Some(producer) = self.position.checked_sub(edge.distance as usize) else { continue };
                let in_memory = if edge.goes_to_memory { course.memory_latency } else { 0 };
                let time = self.starts[producer & ring_mask] + Time::from(edge.delay) + in_memory;
                if edge.stalls_in_pipe {
                    operands_at = time.max(operands_at);
                } else if time > ready_at {
                    (ready_at, self.ready_cause) = (time, edge.cause);
                }
            }
        }
        (self.held_until, self.ready_at, self.operands_at) = (held_until, ready_at, operands_at);
        self.renew_ticket(course.clock);
    }
}
