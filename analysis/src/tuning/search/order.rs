//! Reorders multiply-adds and swaps their factors, so that fewer of their reads meet in a register bank.
//!
//! It anneals from fixed seeds. The other instructions keep their places, and each place keeps its stall count.

use warpwave_ir::{Instruction, Syntax};
use warpwave_models::Banks;

use super::body::Body;
use super::variant::Item;
use crate::random::{fraction, scrambled};

/// How far a multiply-add goes in one move, and how many are turned round at once.
const LONGEST_MOVE: usize = 32;
const LONGEST_TURN: usize = 12;
/// Dependent instructions stay so far apart, if they were.
const GAP: usize = 6;
/// How many instructions back a kept operand is looked for.
const MEMORY: usize = 4;
/// In reads from a bank.
const COST_OF_CONFLICT: u32 = 4;
const FIRST_TEMPERATURE: f64 = 0.9;

#[derive(Clone, Copy)]
struct Entry {
    item: usize,
    /// The register in each operand slot.
    reads: [Option<u8>; 3],
    can_swap: bool,
    is_swapped: bool,
}

struct Annealer<'a> {
    body: &'a Body,
    banks: &'a Banks,
    entries: Vec<Entry>,
    /// For each item, where it is and the first place at which its operands have been waited for.
    places: Vec<usize>,
    releases: Vec<usize>,
}

/// Tries so many `moves` for each multiply-add.
pub(super) fn against_conflicts(
    body: &Body,
    banks: &Banks,
    syntax: &dyn Syntax,
    releases: Vec<usize>,
    moves: usize,
) -> Vec<Item> {
    let swapped = Vec::from_iter(body.items.iter().map(|item| syntax.with_swapped_factors(&item.instruction)));
    let entry = |(item, own): (usize, &Item)| {
        let in_slot = |slot| own.instruction.sources.iter().find(|it| it.slot == Some(slot)).map(|it| it.first().index);
        Entry { item, reads: [0, 1, 2].map(in_slot), can_swap: swapped[item].is_some(), is_swapped: false }
    };
    let entries = body.items.iter().enumerate().map(entry).collect();
    let mut annealer = Annealer { body, banks, entries, places: (0..body.items.len()).collect(), releases };
    let is_free = |it: &Instruction| {
        it.work.is_some() && it.signals.len() <= usize::from(it.control.is_none()) && !it.class.is_matrix()
    };
    let free = Vec::from_iter((0..body.items.len()).filter(|&place| is_free(&body.items[place].instruction)));
    let count = (moves * free.len()) as u64;
    for attempt in 0..count {
        annealer.try_move(&free, attempt, FIRST_TEMPERATURE * (1.0 - attempt as f64 / count as f64));
    }
    let item = |(entry, there): (&Entry, &Item)| {
        let mut item = body.items[entry.item].clone();
        item.instruction = swapped[entry.item].clone().filter(|_| entry.is_swapped).unwrap_or(item.instruction);
        item.instruction.control = there.instruction.control;
        item
    };
    annealer.entries.iter().zip(&body.items).map(item).collect()
}

impl Annealer<'_> {
    /// `free` has the places of the multiply-adds.
    fn try_move(&mut self, free: &[usize], seed: u64, temperature: f64) {
        let pick = |which: u64, limit: usize| (scrambled(seed << 2 | which) % limit as u64) as usize;
        let (first, kind) = (pick(0, free.len()), pick(1, 8));
        let run = |longest: usize| &free[first..free.len().min(first + 1 + pick(2, longest))];
        let (turned, swapped) = match kind {
            0 | 1 => (Vec::new(), run(2).to_vec()),
            2 => (Vec::new(), run(LONGEST_TURN).to_vec()),
            3 | 4 => (run(LONGEST_TURN).to_vec(), Vec::new()),
            _ => {
                let ends = run(LONGEST_MOVE);
                let ends = if ends.len() > 1 { vec![ends[0], ends[ends.len() - 1]] } else { Vec::new() };
                (ends.clone(), ends.into_iter().filter(|&end| scrambled(seed ^ end as u64).is_multiple_of(2)).collect())
            }
        };
        let changed = if turned.is_empty() { &swapped } else { &turned };
        let before = self.cost_around(changed);
        self.turn(&turned);
        self.swap(&swapped);
        let is_kept = turned.iter().all(|&place| self.is_allowed(place))
            && f64::from(self.cost_around(changed)) - f64::from(before) <= -temperature * fraction(&[seed]).ln();
        if !is_kept {
            self.swap(&swapped);
            self.turn(&turned);
        }
    }

    fn turn(&mut self, places: &[usize]) {
        places.iter().zip(places.iter().rev()).take(places.len() / 2).for_each(|(&a, &b)| self.entries.swap(a, b));
        places.iter().for_each(|&place| self.places[self.entries[place].item] = place);
    }

    fn swap(&mut self, places: &[usize]) {
        for &place in places {
            let entry = &mut self.entries[place];
            if entry.can_swap {
                entry.reads.swap(0, 1);
                entry.is_swapped ^= true;
            }
        }
    }

    fn is_allowed(&self, place: usize) -> bool {
        let item = self.entries[place].item;
        let keeps_order = |first: usize, second: usize| {
            let is_access = |item: usize| self.body.items[item].instruction.class.is_memory();
            self.places[first] + if is_access(second) { 1 } else { GAP.min(second - first) } <= self.places[second]
        };
        place >= self.releases[item]
            && self.body.earlier[item].iter().all(|&other| keeps_order(other, item))
            && self.body.later[item].iter().all(|&other| keeps_order(item, other))
    }

    /// Of all the places whose cost depends on these, which are in order.
    fn cost_around(&self, places: &[usize]) -> u32 {
        let (mut cost, mut next) = (0, 0);
        for &place in places {
            let end = self.entries.len().min(place + MEMORY + 1);
            cost += (place.max(next)..end).map(|place| self.cost(place)).sum::<u32>();
            next = end;
        }
        cost
    }

    fn cost(&self, place: usize) -> u32 {
        let mut per_bank = [0; Banks::MOST as usize];
        for (slot, register) in self.entries[place].reads.into_iter().enumerate() {
            if let Some(register) = register.filter(|&register| !self.is_kept(place, slot, register)) {
                per_bank[(u32::from(register) % self.banks.count) as usize] += 1;
            }
        }
        let busiest: u32 = per_bank.into_iter().max().unwrap_or(0);
        per_bank.iter().sum::<u32>() + COST_OF_CONFLICT * busiest.saturating_sub(self.banks.reads_without_conflict)
    }

    /// Whether the best flags would have it in the operand cache.
    fn is_kept(&self, place: usize, slot: usize, register: u8) -> bool {
        let Some(cache) = &self.banks.cache else { return false };
        let bank = |register: u8| u32::from(register) % self.banks.count;
        let earlier =
            (place.saturating_sub(MEMORY)..place).rev().filter_map(|at| Some((at, self.entries[at].reads[slot]?)));
        let mut rivals = earlier
            .filter(|&(_, other)| !cache.per_bank || bank(other) == bank(register))
            .take(cache.entries.get() as usize);
        let yields = |at: usize| self.body.items[at].instruction.control.is_some_and(|control| control.yields);
        rivals.any(|(at, other)| other == register && !yields(at))
    }
}
