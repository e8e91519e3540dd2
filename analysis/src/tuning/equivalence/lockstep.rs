//! Runs two kernels side by side over their blocks, until it is settled which of their registers are always equal.
//!
//! Where ways meet, slots start out as equal as they are on the first way there, and are parted when another way shows
//! them to differ. What is left when nothing changes holds on every trip of every loop.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use warpwave_findings::Difference;
use warpwave_ir::InstructionId;

use super::side::{self, GLOBAL, Record, SHARED, SLOTS, Side};
use super::terms::{Head, Terms, Value};
use super::unproven;
use crate::passes::BlockId;
use crate::tuning::code::Code;

const MOST_TERMS: usize = 8_000_000;
const MOST_BLOCKS: usize = 10_000;
const MOST_VISITS: usize = 200_000;

/// The old kernel's slots, then the new one's.
type State = Vec<Value>;

pub(super) struct Lockstep<'a> {
    pub sides: [Side<'a>; 2],
    pub terms: Terms,
    /// What each way into a block with several brought last, by that block and the one before it.
    pub arrivals: BTreeMap<(usize, Option<BlockId>), State>,
}

impl<'a> Lockstep<'a> {
    pub fn new(codes: [&'a Code<'a>; 2], ignores_order_of_sums: bool) -> Self {
        Self {
            sides: codes.map(|code| Side::new(code, ignores_order_of_sums)),
            terms: Terms::default(),
            arrivals: BTreeMap::new(),
        }
    }

    /// Gives each access and effect of the new kernel with its like in the old one, where it has one.
    pub fn run(&mut self) -> Result<Vec<[InstructionId; 2]>, Difference> {
        let [old, new] = self.sides.each_ref().map(|side| side.code);
        let (graph, partners) = (&old.graph, partners(old, new)?);
        let (mut states, mut twins) = (vec![None; graph.blocks.len()], BTreeMap::new());
        let start = side::entry(&mut self.terms).repeat(2);
        self.arrivals.insert((0, None), start.clone());
        states[0] = Some(start);
        // Each sweep goes through all the code once, so that a difference shows where it first arises.
        let (mut sweep, mut pending) = (BTreeSet::from([(0, graph.rank(BlockId(0)), BlockId(0))]), MOST_VISITS);
        while let Some((round, rank, block)) = sweep.pop_first() {
            pending -= 1;
            if pending == 0 || self.terms.count() > MOST_TERMS {
                return Err(unproven("the kernels are too large to compare".into(), [None; 2]));
            }
            let mut state: State = states[block.index()].clone().unwrap_or_default();
            let (old_slots, new_slots) = state.split_at_mut(SLOTS);
            let records = [
                self.sides[0].run(graph[block].ids(), old_slots, &mut self.terms),
                self.sides[1].run(new.graph[partners[&block]].ids(), new_slots, &mut self.terms),
            ];
            twins.insert(block, self.compare(&records, &state)?);
            for &next in &graph[block].successors {
                if self.arrive(&mut states[next.index()], &state, block, next) {
                    sweep.insert((round + usize::from(graph.rank(next) <= rank), graph.rank(next), next));
                }
            }
        }
        Ok(twins.into_values().flatten().collect())
    }

    /// Returns whether that changes what is known at the block.
    fn arrive(&mut self, known: &mut Option<State>, state: &State, from: BlockId, to: BlockId) -> bool {
        let has_one_way = to.0 > 0 && self.sides[0].code.graph[to].predecessors.len() == 1;
        if !has_one_way {
            self.arrivals.insert((to.index(), Some(from)), state.clone());
        }
        let merged = match known.as_ref().filter(|_| !has_one_way) {
            None => state.clone(),
            Some(known) => {
                let (block, mut classes) = (to.index(), FxHashMap::default());
                let merge = |(slot, (&before, &now)): (usize, (&Value, &Value))| {
                    let is_merged_here =
                        matches!(self.terms[before].head, Head::Merged { block: own, .. } if own == block);
                    if before == now && !is_merged_here {
                        return before;
                    }
                    *classes.entry((before, now)).or_insert_with(|| self.terms.of(Head::Merged { block, slot }, []))
                };
                known.iter().zip(state).enumerate().map(merge).collect()
            }
        };
        known.replace(merged).as_ref() != known.as_ref()
    }

    fn compare(&self, [old, new]: &[Record; 2], state: &State) -> Result<Vec<[InstructionId; 2]>, Difference> {
        let mut waiting: FxHashMap<Value, Vec<InstructionId>> = FxHashMap::default();
        old.effects.iter().rev().for_each(|&(value, id)| waiting.entry(value).or_default().push(id));
        let (mut twins, mut first_new) = (Vec::new(), None);
        for &(value, id) in &new.effects {
            match waiting.get_mut(&value).and_then(Vec::pop) {
                Some(twin) => twins.push([twin, id]),
                None => first_new = first_new.or(Some((value, id))),
            }
        }
        let first_old = old.effects.iter().copied().find(|(value, id)| waiting[value].contains(id));
        if first_old.is_some() || first_new.is_some() {
            return Err(self.explain([first_old, first_new], old.effects.len() == new.effects.len()));
        }
        if [SHARED, GLOBAL].iter().any(|&slot| state[slot] != state[SLOTS + slot]) {
            let moved = old.effects.iter().zip(&new.effects).find(|(old, new)| old.0 != new.0);
            return Err(self.in_another_order(moved.map_or([None; 2], |(old, new)| [Some(old.1), Some(new.1)])));
        }
        let loads = FxHashMap::from_iter(old.loads.iter().copied());
        twins.extend(new.loads.iter().filter_map(|(value, id)| Some([*loads.get(value)?, *id])));
        Ok(twins)
    }
}

/// The new kernel's block for each of the old one's, if both branch alike.
fn partners(old: &Code, new: &Code) -> Result<FxHashMap<BlockId, BlockId>, Difference> {
    if old.graph.blocks.len() > MOST_BLOCKS {
        return Err(unproven(format!("the kernel has more than {MOST_BLOCKS} blocks"), [None; 2]));
    }
    let (mut partners, mut taken, mut pending) =
        (FxHashMap::default(), BTreeSet::new(), vec![(BlockId(0), BlockId(0))]);
    while let Some((own, other)) = pending.pop() {
        let (ours, theirs) = (&old.graph[own], &new.graph[other]);
        let is_alike = match partners.insert(own, other) {
            Some(known) if known == other => continue,
            Some(_) => false,
            None => taken.insert(other) && ours.successors.len() == theirs.successors.len(),
        };
        if !is_alike {
            let lines = [old.kernel[ours.last()].line, new.kernel[theirs.last()].line];
            return Err(unproven("the kernels branch differently, as after unrolling".into(), lines.map(Some)));
        }
        pending.extend(ours.successors.iter().copied().zip(theirs.successors.iter().copied()));
    }
    Ok(partners)
}
