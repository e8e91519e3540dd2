//! Finds words of shared memory that one wave writes and another touches with no barrier between.
//!
//! The first block runs in launches whose arguments are all one number: a few of its waves each on its own or, where
//! they shake hands, all together. Only what is sure to happen in such a launch counts. A race must then show again
//! with another number, so that it rests on neither.

mod clashes;
mod copies;
mod footsteps;
mod order;

use std::collections::BTreeSet;

use warpwave_ir::{BlockShape, Instruction, InstructionId, Kernel};

use self::clashes::clashes;
pub(crate) use self::clashes::{Race, Side};
pub(crate) use self::footsteps::shared_access;
use self::footsteps::{Company, Footstep, Manner, Tracker};
use self::order::Order;
use super::interpreter::Interpreter;
use super::launch::{Launch, Position};
use super::rehearsal::rehearse;
use super::wave::{Loops, Wave};
use super::workgroup::BlockRun;
use crate::passes::ControlFlow;

/// A size, the one that confirms it, and how often a wave may repeat itself. The first fills whole tiles, and with the
/// second a kernel's loops soon end.
const LAUNCHES: [(u32, u32, u32); 2] = [(8192, 12_304, 2), (64, 80, 20)];
const ARGUMENT_WORDS: usize = 1024;
const GRID: [u32; 3] = [4, 1, 1];
/// Of a wave on its own, and of all together.
const MOST_STEPS: usize = 40_000;
const MOST_STEPS_TOGETHER: usize = 80_000;

pub(crate) struct Races {
    /// One for each pair of instructions.
    pub found: Vec<Race>,
    /// The accesses that have been compared with other waves'.
    pub checked: BTreeSet<InstructionId>,
}

/// Addresses from `end` on switch an access off.
pub(crate) fn races(kernel: &Kernel, flow: &ControlFlow, block: BlockShape, end: u32) -> Races {
    let run = |size: u32, most_repeats: u32, follows_uses: bool| {
        let launch =
            Launch { block: Some(block), grid: Some(GRID), arguments: vec![size; ARGUMENT_WORDS], ..Launch::default() };
        let run = BlockRun::steered(kernel, flow, &launch, [0; 3]);
        Walk::together(run, follows_uses).unwrap_or_else(|| Walk::alone(run, most_repeats, follows_uses))
    };
    let is_store = |id: &InstructionId| shared_access(&kernel[*id]).is_some_and(|it| it.is_store);
    let mut races = Races { found: Vec::new(), checked: BTreeSet::new() };
    for (size, other_size, most_repeats) in LAUNCHES {
        let first = run(size, most_repeats, false);
        races.checked.extend(first.steps.iter().map(|step| step.id));
        let mut found = clashes(kernel, first.steps.iter().collect(), &first.order, end);
        found.retain(|race| races.found.iter().all(|known| known.instructions() != race.instructions()));
        if !found.is_empty() {
            let second = run(other_size, most_repeats + 1, true);
            let again = clashes(kernel, second.steps.iter().collect(), &second.order, end);
            races.found.extend(found.into_iter().filter(|race| again.contains(race)));
        }
        if first.is_whole || kernel.ids().filter(is_store).all(|id| races.checked.contains(&id)) {
            break;
        }
    }
    races
}

/// What some waves have done in one launch.
struct Walk {
    steps: Vec<Footstep>,
    order: Order,
    /// They have all come to their ends.
    is_whole: bool,
}

impl Walk {
    fn alone(run: BlockRun, most_repeats: u32, follows_uses: bool) -> Self {
        let (BlockRun { kernel, flow, launch, .. }, count) = (run, run.waves().end);
        let mut walk = Self { steps: Vec::new(), order: Order::InStep, is_whole: true };
        for wave in BTreeSet::from([0, 1, count / 2, count - 1]) {
            let mut interpreter = Interpreter::new(kernel, launch, Some(Position { wave, ..Position::default() }));
            let mut tracker = Tracker::new(kernel, flow, wave, Manner::Alone { most_repeats }, follows_uses);
            let running = Wave::new(flow, InstructionId(0), interpreter.entry_state(), Loops::Steered, MOST_STEPS);
            walk.is_whole &= running.finish(&mut interpreter, &mut tracker) && !tracker.has_stopped;
            tracker.finish();
            walk.steps.append(&mut tracker.steps);
        }
        walk
    }

    /// `None` where the waves shake no hands, or it is not sure what each barrier waits for.
    fn together(run: BlockRun, follows_uses: bool) -> Option<Self> {
        run.kernel.code.iter().any(Instruction::is_handshake).then_some(())?;
        let company = Company::default();
        let tracker = |wave| Tracker::new(run.kernel, run.flow, wave, Manner::Together(&company), follows_uses);
        let mut trackers = Vec::from_iter(run.waves().map(tracker));
        let is_enough = |_: &[Tracker], steps| steps >= MOST_STEPS_TOGETHER || company.is_broken.get();
        let rehearsal = rehearse(run, &mut trackers, is_enough).ok().filter(|it| it.inferred.is_none())?;
        trackers.iter_mut().for_each(Tracker::finish);
        let order = Order::of_cues(&Vec::from_iter(trackers.iter().map(|it| &it.cues[..])), &rehearsal.script);
        let steps = trackers.into_iter().flat_map(|it| it.steps).collect();
        Some(Self { steps, order, is_whole: rehearsal.is_whole && !company.is_broken.get() })
    }
}
