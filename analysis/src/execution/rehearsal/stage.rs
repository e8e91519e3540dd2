//! Lets each wave of a block run in turn until a barrier holds it.
//!
//! Code may test a barrier early, and wait in a retry loop only if that fails. So a test outside such a loop is taken to
//! fail, and the wave waits at the branch that would have gone there.

use std::collections::BTreeMap;

use warpwave_ir::{Command, Flow, InstructionId, Kernel};

use super::barriers::{Barriers, Caller};
use super::script::{BarrierName, Cue, Hitch, Part, Played, Rehearsal, Script};
use crate::execution::branch::{Branch, settled};
use crate::execution::interpreter::{Outcome, Visit};
use crate::execution::shared_memory::SharedMemory;
use crate::execution::state::State;
use crate::execution::wave::{Entry, Observer, Stop};
use crate::execution::workgroup::BlockRun;
use crate::index::EventId;
use crate::passes::BlockId;

/// A wave that nothing holds lets the others have a turn after so many steps.
const TURN: usize = 2000;
/// Of the other waits in a deadlock.
const MOST_NAMED: usize = 2;

pub(in crate::execution) trait Guide: Observer {
    /// After the visit that gives the cue.
    fn is_cued(&mut self, _cue: Cue) {}
}

/// Each wave has a guide, which settles what is not known. `is_enough` sees the guides and the steps so far.
pub(in crate::execution) fn rehearse<G: Guide>(
    run: BlockRun,
    guides: &mut [G],
    is_enough: impl Fn(&[G], usize) -> bool,
) -> Result<Rehearsal, Hitch> {
    let is_early = |id: &InstructionId| {
        matches!(run.kernel[*id].command(), Some(Command::Test { .. })) && !run.flow.is_in_retry(*id)
    };
    let mut waves = Vec::from_iter(run.waves().map(|wave| BlockRun { follows_spills: true, ..run }.start(wave)));
    for (interpreter, _) in &mut waves {
        interpreter.failing_tests.extend(run.kernel.ids().filter(is_early).map(InstructionId::index));
    }
    let (mut barriers, mut memory) = (Barriers::new(run.kernel, run.launch, run.waves().end), SharedMemory::default());
    let mut actors = vec![Actor::default(); waves.len()];
    let steps = |actors: &[Actor]| actors.iter().map(|actor| actor.visits).sum::<usize>();
    while !actors.iter().all(|actor| actor.has_ended) && !is_enough(guides, steps(&actors)) {
        let before = steps(&actors);
        for (wave, ((interpreter, running), actor)) in waves.iter_mut().zip(&mut actors).enumerate() {
            let until = actor.visits + TURN;
            let mut turn =
                Turn { run, wave, until, actor, guide: &mut guides[wave], barriers: &mut barriers, hitch: None };
            while !turn.actor.has_ended && !turn.pauses() {
                if running.run(interpreter, Some(&mut memory), &mut turn) == Stop::End {
                    turn.actor.has_ended = true;
                    turn.barriers.end_wave();
                }
            }
            turn.hitch.map_or(Ok(()), Err)?;
        }
        let held = Vec::from_iter(actors.iter().filter_map(|actor| actor.held(&barriers)));
        let is_stuck = steps(&actors) == before && held.len() == actors.iter().filter(|it| !it.has_ended).count();
        if is_stuck && !held.is_empty() && !barriers.infer(held.iter().map(|&(_, event)| event)) {
            return Err(stuck(run.kernel, &held, &barriers));
        }
    }
    barriers.misuse().map_or(Ok(()), Err)?;
    let (is_whole, copies) = (actors.iter().all(|actor| actor.has_ended), barriers.copy_sizes());
    // A wait that is still open when the rehearsal stops is left out.
    let is_settled =
        |&(_, cue): &(usize, Cue)| !matches!(cue, Cue::Await(event) if !barriers.events[event].has_happened);
    let cues = actors.iter().map(|actor| actor.cues.iter().copied().filter(is_settled).collect()).collect();
    let parts = Vec::from_iter(actors.into_iter().map(|actor| actor.part));
    let shared_reach = barriers.furthest_load(&copies);
    let script = Script { cues, events: barriers.events };
    match script.circular_wait() {
        Some((wave, step)) => {
            let problem = "it is not clear which copies this one waits for".into();
            Err(Hitch::Stuck { at: parts[wave].steps[step].id, problem, is_certain: false })
        }
        None => Ok(Rehearsal {
            parts,
            script,
            shared_reach,
            copies,
            is_whole,
            is_in_cluster: barriers.is_in_cluster,
            inferred: barriers.inferred,
        }),
    }
}

/// Names first a barrier in memory that lacks bytes or has some arrivals, since the others most likely wait for that.
fn stuck(kernel: &Kernel, held: &[(InstructionId, EventId)], barriers: &Barriers) -> Hitch {
    let rank = |&(_, event): &(InstructionId, EventId)| {
        let event = barriers.events[event];
        (!matches!(event.barrier, BarrierName::InMemory(_)), event.arrivals == 0)
    };
    let mut held = held.to_vec();
    held.sort_by_key(rank);
    let (at, event) = held[0];
    let mut problem = format!("this one waits while {}", barriers.shortfall(event));
    for &(other, event) in
        BTreeMap::from_iter(held.iter().filter(|it| it.1 != event).map(|it| (it.1, it))).into_values().take(MOST_NAMED)
    {
        problem += &format!("; another waits at line {} while {}", kernel[other].line, barriers.shortfall(event));
    }
    // The other blocks of a cluster may do what this one does not.
    if barriers.is_in_cluster {
        problem += "; the other blocks of its cluster are assumed to do as the first does";
    }
    Hitch::Stuck {
        at,
        problem,
        is_certain: !barriers.has_guessed && barriers.inferred.is_none() && !barriers.is_in_cluster,
    }
}

#[derive(Clone, Default)]
struct Actor {
    part: Part,
    cues: Vec<(usize, Cue)>,
    visits: usize,
    has_ended: bool,
    /// Its latest wait, and where it stands for that.
    awaits: Option<(InstructionId, EventId)>,
    /// How many early tests have yet to come to their retry loops, and whether it is in such a loop.
    early_tests: usize,
    is_on_detour: bool,
}

impl Actor {
    fn held(&self, barriers: &Barriers) -> Option<(InstructionId, EventId)> {
        self.awaits.filter(|&(_, event)| !self.has_ended && !barriers.events[event].has_happened)
    }
}

struct Turn<'t, 'a, G> {
    run: BlockRun<'a>,
    wave: usize,
    until: usize,
    actor: &'t mut Actor,
    guide: &'t mut G,
    barriers: &'t mut Barriers<'a>,
    hitch: Option<Hitch>,
}

impl<G> Turn<'_, '_, G> {
    /// Leaves out a retry loop that only follows an early test, and the jump back from it.
    fn record(&mut self, visit: &Visit) {
        let (actor, instruction) = (&mut *self.actor, &self.run.kernel[visit.id]);
        let may_be_detour = actor.early_tests > 0 || actor.is_on_detour;
        if may_be_detour && is_in_a_wait(self.run, visit.id) {
            actor.early_tests -= usize::from(!std::mem::replace(&mut actor.is_on_detour, true));
            return;
        }
        let jumps_back = matches!(instruction.flow, Flow::Jump(_)) && instruction.guard.is_none();
        if !(std::mem::take(&mut actor.is_on_detour) && jumps_back) {
            let is_costly = matches!(instruction.command(), Some(Command::Copy { .. } | Command::Multiply { .. }));
            actor.part.steps.push(Played { id: visit.id, is_off: is_costly && visit.likely_lanes() == 0 });
        }
    }

    fn obey(&mut self, visit: &Visit) -> Result<Vec<Cue>, Hitch> {
        self.barriers.has_guessed |= visit.likely.is_some() && self.run.kernel[visit.id].is_handshake();
        let Some(command) = visit.command.as_deref() else { return Ok(Vec::new()) };
        let is_needed = matches!(command, Command::Arrive { barrier, .. } if self.barriers.has_unknown_count(barrier));
        let lanes = visit.likely_lanes().max(is_needed.into());
        match command {
            _ if lanes == 0 && self.run.kernel[visit.id].guard.is_some() => {}
            Command::Test { .. } if !self.run.flow.is_in_retry(visit.id) => self.actor.early_tests += 1,
            &Command::SetRegisters(count) => self.actor.part.registers = Some(count),
            _ => {
                let caller = Caller { wave: self.wave, id: visit.id, lanes };
                let step = self.actor.part.steps.len() - 1;
                let cues = self.barriers.obey(command, caller)?;
                for &cue in &cues {
                    if let Cue::Await(event) = cue {
                        self.actor.awaits = Some((self.actor.part.steps[step].id, event));
                        self.actor.cues.pop_if(|(own, cue)| *own == step && matches!(cue, Cue::Await(_)));
                    }
                    self.actor.cues.push((step, cue));
                }
                return Ok(cues);
            }
        }
        Ok(Vec::new())
    }
}

impl<G: Guide> Observer for Turn<'_, '_, G> {
    fn enters(&mut self, entry: Entry, state: &mut State) -> bool {
        self.guide.enters(entry, state)
    }

    fn visits(&mut self, visit: Visit) {
        self.actor.visits += 1;
        self.record(&visit);
        let cues = self.hitch.take().map_or_else(|| self.obey(&visit), Err);
        self.guide.visits(visit);
        match cues {
            Ok(cues) => cues.into_iter().for_each(|cue| self.guide.is_cued(cue)),
            Err(hitch) => self.hitch = Some(hitch),
        }
    }

    fn pauses(&self) -> bool {
        self.hitch.is_some() || self.actor.visits >= self.until || self.actor.held(self.barriers).is_some()
    }

    fn loses_case(&mut self, at: InstructionId) {
        if (Branch { kernel: self.run.kernel, flow: self.run.flow, at }).picks_roles() {
            self.hitch = Some(Hitch::UnknownCase(at));
        }
        self.guide.loses_case(at);
    }

    fn steers(&mut self, at: InstructionId, outcome: Outcome) -> Outcome {
        // Waiting is always right, and the outcome of an early test may have been lost among data.
        let branch = Branch { kernel: self.run.kernel, flow: self.run.flow, at };
        let waits = |is_taken| branch.way(is_taken).is_some_and(|to| leads_to_a_wait(self.run, to));
        let is_open = matches!(outcome, Outcome::Either | Outcome::EachLane { .. });
        if is_open && self.actor.early_tests > 0 && waits(true) != waits(false) {
            return settled(waits(true));
        }
        self.guide.steers(at, outcome)
    }
}

fn is_in_a_wait(BlockRun { kernel, flow, .. }: BlockRun, id: InstructionId) -> bool {
    let retry = flow.forest.innermost(flow.graph.block_of(id)).filter(|&own| flow.forest[own].is_retry);
    let mut code =
        retry.into_iter().flat_map(|own| &flow.forest[own].blocks).flat_map(|&it| flow.graph[it].instructions(kernel));
    code.any(|it| matches!(it.command(), Some(Command::Test { .. })))
}

/// At once, or after a few steps that work out the barrier's address.
fn leads_to_a_wait(run: BlockRun, block: BlockId) -> bool {
    let block = &run.flow.graph[block];
    let is_setup = block
        .instructions(run.kernel)
        .iter()
        .all(|it| it.command.is_none() && it.access.is_none() && it.work.is_none());
    is_in_a_wait(run, block.first())
        || is_setup && matches!(block.successors[..], [only] if is_in_a_wait(run, run.flow.graph[only].first()))
}
