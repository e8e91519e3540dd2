//! Holds a block's instructions without their waits, and the order that they must keep.

use std::ops::Range;

use rustc_hash::FxHashMap;
use warpwave_ir::{Category, Class, Effect, Instruction, Nature, Register, Release};

use super::variant::{Item, Variant};
use crate::passes::hazards::Walker;
use crate::tuning::code::Code;

/// Nothing moves further than this towards a wait.
const FURTHEST_RELEASE: usize = 128;

pub(super) struct Body {
    pub items: Vec<Item>,
    /// For each item, those that must come before it.
    pub earlier: Vec<Vec<usize>>,
    pub later: Vec<Vec<usize>>,
}

/// What instructions take turns at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Register(Register),
    Memory {
        is_shared: bool,
    },
    /// A wait counts on the order of what is in a counter or a queue.
    Counter(u8),
    Queue(Category),
    Everything,
}

impl Body {
    pub fn new(variant: &Variant, code: &Code, block: Range<usize>) -> Self {
        let is_made_afresh = |item: &Item| {
            let Instruction { class, effect, .. } = item.instruction;
            item.nature == Nature::Filler
                && (class == Class::Wait || matches!(effect, Effect::Idle(_) | Effect::Delay | Effect::Clause(_)))
        };
        let items = Vec::from_iter(block.map(|index| variant.item(index)).filter(|item| !is_made_afresh(item)));
        let mut body = Self { earlier: vec![Vec::new(); items.len()], later: vec![Vec::new(); items.len()], items };
        // The last that changed each, and those that have read it since.
        let mut users: FxHashMap<Resource, (Option<usize>, Vec<usize>)> = FxHashMap::default();
        for index in 0..body.items.len() {
            let mut earlier = Vec::new();
            for (resource, changes) in uses(code, &body.items[index]) {
                let (writer, readers) = users.entry(resource).or_default();
                earlier.extend(*writer);
                if changes {
                    earlier.append(readers);
                    *writer = Some(index);
                } else {
                    readers.push(index);
                }
            }
            earlier.extend(Vec::from_iter(earlier.iter().filter_map(|&other| body.stand_in(other, index))));
            earlier.retain(|&other| other != index);
            earlier.sort_unstable();
            earlier.dedup();
            earlier.iter().for_each(|&other| body.later[other].push(index));
            body.earlier[index] = earlier;
        }
        body
    }

    /// An access with no scoreboard of its own is waited for through that of a later one in its queue.
    fn stand_in(&self, access: usize, user: usize) -> Option<usize> {
        let (own, other) = (&self.items[access].instruction, &self.items[user].instruction);
        let finishes = |it: &Instruction| it.signals.iter().any(|signal| signal.release == Release::Finished);
        (own.control.is_some() && own.class.is_memory() && own.is_tied_to(other) && !finishes(own)).then_some(())?;
        let mut queue =
            (access..user).filter(|&index| self.items[index].instruction.class.category() == own.class.category());
        let covers = |it: &Instruction| finishes(it) || !it.signals.is_empty() && own.results.is_empty();
        queue.find(|&index| covers(&self.items[index].instruction))
    }

    /// For each item, the place of the last wait that it needs. `walker` stands at the start of the block.
    pub fn releases(&self, mut walker: Walker) -> Vec<usize> {
        let mut releases = vec![0; self.items.len()];
        for (place, item) in self.items.iter().enumerate() {
            let waits = walker.needed_by(&item.instruction);
            for later in (place..self.items.len()).filter(|_| !waits.is_empty()).take(FURTHEST_RELEASE) {
                if !walker.needed_by(&self.items[later].instruction).is_empty() {
                    releases[later] = place;
                }
            }
            walker.wait(&waits);
            item.id.into_iter().for_each(|id| walker.issue(id));
        }
        releases
    }

    pub fn in_order(&self, order: &[usize]) -> Vec<Item> {
        order.iter().map(|&index| self.items[index].clone()).collect()
    }
}

/// Each with whether the item changes it.
fn uses(code: &Code, Item { instruction, nature, id }: &Item) -> Vec<(Resource, bool)> {
    let vocabulary = code.kernel.vocabulary;
    let lets_arithmetic_pass = instruction.class == Class::Barrier || instruction.class.is_memory();
    let is_wall =
        matches!(nature, Nature::Filler | Nature::Opaque) || *nature == Nature::Ordered && !lets_arithmetic_pass;
    let mut uses = vec![(Resource::Everything, is_wall || instruction.holds_address)];
    uses.extend(instruction.reads().map(|register| (Resource::Register(register), false)));
    uses.extend(instruction.writes().map(|register| (Resource::Register(register), true)));
    let changes = *nature == Nature::Ordered || instruction.access.is_some_and(|access| access.is_store);
    for (is_shared, reaches) in [true, false].into_iter().zip(id.map_or([false; 2], |id| code.reach(id))) {
        uses.extend((reaches || *nature == Nature::Ordered).then_some((Resource::Memory { is_shared }, changes)));
    }
    if vocabulary.has_control_codes {
        let is_queued = instruction.class.is_memory() || !matches!(nature, Nature::Plain) && instruction.work.is_none();
        uses.extend(is_queued.then_some((Resource::Queue(instruction.class.category()), true)));
    } else {
        let counters = instruction.signals.iter().filter(|signal| !vocabulary.counters[signal.counter.index()].is_hint);
        uses.extend(counters.map(|signal| (Resource::Counter(signal.counter.0), true)));
    }
    uses
}
