//! Works out the waits, stall counts and no-ops for a new order of a block.

use std::ops::Range;

use warpwave_ir::{Category, Class, Control, Effect, Flow, Instruction, InstructionId, Nature, Wait};

use super::hints;
use super::variant::{Item, Variant};
use crate::passes::hazards::{Planner, Walker};
use crate::tuning::code::Code;
use crate::tuning::spacing::{Precedents, Ruler};

const LONGEST_STALL: u8 = 15;

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    /// Stall counts start from 1, and not from what they were.
    pub tightens: bool,
    /// An access issues with the arithmetic before it, on a chip that can do that.
    pub dual_issues: bool,
    /// A wait also serves so many instructions after the one that needs it, which saves their own.
    pub foresight: usize,
}

/// Times the successors of one version.
pub(super) struct Timer<'a> {
    pub variant: &'a Variant,
    pub code: &'a Code<'a>,
    pub planner: &'a Planner<'a>,
    pub precedents: &'a Precedents,
}

impl Timer<'_> {
    /// Takes each hot block in its new order.
    pub fn finish(&self, blocks: Vec<Vec<Item>>, style: Style) -> Variant {
        let time = |(items, old): (Vec<Item>, &Range<usize>)| {
            let ends = [old.start, old.end - 1].map(|index| InstructionId(index as u32));
            let mut items = self.with_waits(items, ends, style);
            self.set_least_stalls(&mut items, style);
            self.with_clauses(items, old.clone())
        };
        self.padded(self.variant.with_blocks(blocks.into_iter().zip(&self.variant.hot).map(time).collect()))
    }

    pub fn walk(&self, first: InstructionId) -> Walker<'_> {
        self.planner.walk(self.code.graph.block_of(first))
    }

    fn with_waits(&self, items: Vec<Item>, [first, last]: [InstructionId; 2], style: Style) -> Vec<Item> {
        let (mut walker, mut timed, vocabulary) = (self.walk(first), Vec::new(), self.code.kernel.vocabulary);
        // The code after the block counts on all that the block used to wait for.
        let at_end = |walker: &Walker, levels| {
            Vec::from_iter(
                walker.levels().waits_down_to(levels).filter(|it| !vocabulary.has_control_codes || it.at_most == 0),
            )
        };
        let ends_in_branch = self.code.kernel[last].flow != Flow::Next;
        for (place, (item, hints)) in items.iter().zip(hints::of(&items, self.code)).enumerate() {
            let (id, mut item) = (item.id.unwrap_or(last), item.clone());
            let mut waits = walker.needed_by(&item.instruction);
            let soon = items[place..].iter().take(1 + style.foresight).filter(|_| !waits.is_empty());
            let soon = Vec::from_iter(
                soon.take_while(|it| !it.instruction.class.is_memory())
                    .flat_map(|it| walker.needed_by(&it.instruction)),
            );
            waits.extend(soon);
            let as_before = walker.levels().waits_down_to(self.planner.levels_at(id));
            waits.extend(as_before.filter(|wait| self.code.counts_on(id, wait.counter, walker.levels())));
            if place + 1 == items.len() && (ends_in_branch || vocabulary.has_control_codes) {
                waits.extend(at_end(&walker, self.planner.levels_after(last)));
            }
            waits.sort_by_key(|wait| (wait.counter.0, wait.at_most));
            waits.dedup_by_key(|wait| wait.counter);
            if vocabulary.has_control_codes {
                set_wait_mask(&mut item, &waits);
            } else {
                walker.wait(&waits);
                timed.extend(vocabulary.syntax.waiting(&[waits, hints.clone()].concat()).into_iter().map(Item::filler));
                if item.instruction.class != Class::Wait {
                    item.instruction.waits.retain(|wait| !vocabulary.counters[wait.counter.index()].is_hint);
                    item.instruction.waits.extend(hints);
                }
            }
            walker.wait(&item.instruction.waits);
            walker.issue(id);
            timed.push(item);
        }
        if !ends_in_branch {
            let waits = at_end(&walker, self.planner.levels_after(last));
            timed.extend(vocabulary.syntax.waiting(&waits).into_iter().map(Item::filler));
        }
        timed
    }

    fn set_least_stalls(&self, items: &mut [Item], style: Style) {
        let mut is_second = false;
        for place in 0..items.len() {
            let (own, next) = (&items[place], items.get(place + 1));
            let Some(mut control) = own.instruction.control else { return };
            let was_paired =
                control.stall == 0 && next.and_then(|it| it.id) == own.id.map(|id| InstructionId(id.0 + 1));
            let can_pair =
                (style.dual_issues || control.stall == 0) && next.is_some_and(|next| can_issue_together(own, next));
            is_second = self.code.model.issue.dual_issue && !is_second && !control.yields && (was_paired || can_pair);
            control.stall = match own.nature {
                _ if is_second => 0,
                Nature::Plain | Nature::Filler if style.tightens => 1,
                _ => control.stall.max(1),
            };
            items[place].instruction.control = Some(control);
        }
    }

    /// A clause stays where its accesses are still in a row.
    fn with_clauses(&self, mut items: Vec<Item>, old: Range<usize>) -> Vec<Item> {
        for index in old {
            let Effect::Clause(length) = self.code.kernel.code[index].effect else { continue };
            let members =
                Vec::from_iter((1..=u32::from(length)).map(|after| Some(InstructionId(index as u32 + after))));
            if let Some(place) =
                items.windows(members.len()).position(|run| run.iter().map(|it| it.id).eq(members.iter().copied()))
            {
                items.insert(place, self.variant.item(index));
            }
        }
        items
    }

    /// Adds the turns that keep each pair far enough apart.
    fn padded(&self, variant: Variant) -> Variant {
        let code = Code::new(&variant.kernel, &variant.natures, self.code.model);
        let (kernel, mut ruler) = (code.kernel, Ruler::new(&code));
        for index in variant.hot.iter().cloned().flatten() {
            let own = &kernel.code[index];
            let has_room = own.control.is_some() || own.flow == Flow::Next && own.class != Class::Hint;
            ruler.padding[index] = has_room.then_some(0);
        }
        let hot_blocks = variant.hot.iter().map(|block| code.graph.block_of(InstructionId(block.start as u32)));
        let exits = hot_blocks.clone().flat_map(|block| code.graph[block].successors.iter().copied());
        for later in hot_blocks.chain(exits).flat_map(|block| code.graph[block].ids()) {
            let most_lacking = |ruler: &Ruler| {
                let lacking = ruler
                    .close_pairs(later)
                    .into_iter()
                    .filter_map(|it| Some((self.precedents.shortfall(&it), it.site?)));
                lacking.max().filter(|(turns, _)| *turns > 0)
            };
            while let Some((turns, site)) = most_lacking(&ruler) {
                ruler.padding[site.index()].iter_mut().for_each(|padding| *padding += turns);
            }
        }
        let pad = |index: usize| {
            let (mut item, turns) = (variant.item(index), ruler.padding[index].unwrap_or(0));
            if let Some(control) = item.instruction.control.as_mut().filter(|_| turns > 0) {
                control.stall = (u32::from(control.stall) + turns).min(LONGEST_STALL.into()) as u8;
                control.yields |=
                    code.model.issue.stalls_without_yield.iter().any(|(stall, _)| *stall == control.stall);
            }
            [item].into_iter().chain(kernel.vocabulary.syntax.idling(turns).into_iter().map(Item::filler))
        };
        variant.with_blocks(variant.hot.iter().map(|block| block.clone().flat_map(pad).collect()).collect())
    }
}

/// What is ordered may wait for more than its registers show, so it keeps the waits that it has.
fn set_wait_mask(Item { instruction, nature, .. }: &mut Item, waits: &[Wait]) {
    let Some(control) = &mut instruction.control else { return };
    if *nature < Nature::Ordered {
        (control.wait_mask, instruction.waits) = (0, Vec::new());
    }
    for &Wait { counter, at_most } in waits.iter().filter(|wait| wait.counter.0 < Control::SCOREBOARDS) {
        if !instruction.waits.iter().any(|own| own.counter == counter && own.at_most <= at_most) {
            control.wait_mask |= 1 << counter.0;
            instruction.waits.push(Wait { counter, at_most: 0 });
        }
    }
}

fn can_issue_together(first: &Item, second: &Item) -> bool {
    let (own, next): (&Instruction, _) = (&first.instruction, &second.instruction);
    let is_arithmetic = first.nature == Nature::Plain && !own.class.is_memory() && own.signals.is_empty();
    let is_access =
        second.nature == Nature::Plain && matches!(next.category(), Category::SharedMemory | Category::GlobalMemory);
    is_arithmetic && is_access && next.waits.is_empty() && !own.is_tied_to(next)
}
