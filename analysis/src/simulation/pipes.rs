//! The pipes that waves compete for.

use super::Program;
use super::clock::{Clock, Ticket, Time};
use crate::pricing::Claim;

/// Serves one instruction at a time, in order, with a queue in front.
#[derive(Clone)]
struct Pipe<'a> {
    /// When its queue runs empty.
    free_at: Time,
    /// When the latest instructions started, as a ring with one place for each queue entry.
    starts: Vec<Time>,
    oldest: usize,
    /// The needs that it shares with other pipes.
    needs: &'a [u8],
}

#[derive(Clone)]
pub(super) struct Pipes<'a> {
    pipes: Vec<Pipe<'a>>,
    /// When all the pipes of each need can take an instruction, with no rank.
    needs_met: [Ticket; 256],
}

impl<'a> Pipes<'a> {
    pub fn new(program: &'a Program) -> Self {
        let pipes = program.priced.resources.iter().zip(&program.needs_with);
        let pipes = pipes.map(|(it, needs)| Pipe { free_at: 0, starts: vec![0; it.queue], oldest: 0, needs });
        Self { pipes: pipes.collect(), needs_met: [Ticket::at(0); 256] }
    }

    pub fn meet(&self, need: u8) -> Ticket {
        self.needs_met[usize::from(need)]
    }

    /// When a pipe's queue runs empty.
    pub fn free_at(&self, pipe: usize) -> Time {
        self.pipes[pipe].free_at
    }

    /// Occupies the pipes of an instruction, and returns when it has passed their queues.
    pub fn take(&mut self, claims: &[Claim], issued: Time, clock: Clock) -> Time {
        let mut started = issued;
        for claim in claims {
            let pipe = &mut self.pipes[claim.resource];
            let accepts_at = if pipe.starts.is_empty() {
                issued + Time::from(claim.cycles)
            } else {
                started = started.max(pipe.free_at);
                pipe.free_at = started + Time::from(claim.cycles);
                pipe.starts[pipe.oldest] = started;
                pipe.oldest = if pipe.oldest + 1 == pipe.starts.len() { 0 } else { pipe.oldest + 1 };
                pipe.starts[pipe.oldest]
            };
            self.close_until(claim.resource, clock.on_turn(accepts_at));
        }
        started
    }

    /// The pipe takes no instruction before this turn.
    pub fn close_until(&mut self, pipe: usize, time: Time) {
        let mut delay = |need: &u8| {
            let met = &mut self.needs_met[usize::from(*need)];
            *met = Ticket::at(time).max(*met);
        };
        delay(&(pipe as u8));
        self.pipes[pipe].needs.iter().for_each(delay);
    }
}
