//! Finds words of shared memory that one wave writes and another touches with no barrier between.
//!
//! Some waves of the first block run, each on its own, in launches whose arguments are all one number. Only what is
//! sure to happen in such a launch counts. A race must then show again with another number, so that it rests on neither.

mod clashes;
mod footsteps;

use std::collections::BTreeSet;

use warpwave_ir::{BlockShape, InstructionId, Kernel, Space};

use self::clashes::clashes;
pub(crate) use self::clashes::{Race, Side};
use self::footsteps::{Footsteps, Manner, follow};
use super::launch::Launch;
use crate::passes::ControlFlow;

/// A size, the one that confirms it, and how often a wave may repeat itself. The first fills whole tiles, and with the
/// second a kernel's loops soon end.
const LAUNCHES: [(u32, u32, u32); 2] = [(8192, 12_304, 2), (64, 80, 20)];
const ARGUMENT_WORDS: usize = 1024;
const GRID: [u32; 3] = [4, 1, 1];

pub(crate) struct Races {
    /// One for each pair of instructions.
    pub found: Vec<Race>,
    /// The accesses that have been compared with other waves'.
    pub checked: BTreeSet<InstructionId>,
}

/// Addresses from `end` on switch an access off.
pub(crate) fn races(kernel: &Kernel, flow: &ControlFlow, block: BlockShape, end: u32) -> Races {
    let count = block.threads().div_ceil(kernel.wave_size);
    let waves = BTreeSet::from([0, 1, count / 2, count - 1]);
    let run = |size: u32, manner: Manner| {
        let arguments = vec![size; ARGUMENT_WORDS];
        let launch = Launch { block: Some(block), grid: Some(GRID), arguments, ..Launch::default() };
        Vec::from_iter(waves.iter().map(|&wave| follow(kernel, flow, &launch, wave, manner)))
    };
    let is_store = |id: &InstructionId| kernel[*id].access.is_some_and(|it| it.space == Space::Shared && it.is_store);
    let mut races = Races { found: Vec::new(), checked: BTreeSet::new() };
    for (size, other_size, most_repeats) in LAUNCHES {
        let first: Vec<Footsteps> = run(size, Manner { most_repeats, follows_uses: false });
        races.checked.extend(first.iter().flat_map(|wave| &wave.steps).map(|step| step.id));
        let mut found = clashes(kernel, &first, end);
        found.retain(|race| races.found.iter().all(|known| known.instructions() != race.instructions()));
        if !found.is_empty() {
            let again =
                clashes(kernel, &run(other_size, Manner { most_repeats: most_repeats + 1, follows_uses: true }), end);
            races.found.extend(found.into_iter().filter(|race| again.contains(race)));
        }
        if first.iter().all(|wave| !wave.is_cut_short)
            || kernel.ids().filter(is_store).all(|id| races.checked.contains(&id))
        {
            break;
        }
    }
    races
}
