//! Finds how far each access of another block lies from the same access of one block that has run.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_ir::InstructionId;

use super::sample::GridSample;
use crate::execution::blocks::{Executor, Fault, FirstAccess, Guess};

/// What may be spent on blocks whose addresses follow no straight line.
const STEPS_FOR_OFFSETS: usize = 800_000;
const LONGEST_SHORT_WAVE: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::execution) enum Shift {
    /// Bytes for each block along each axis.
    Even([i64; 3]),
    /// As far as this instruction's first address moves, which takes a run of each block.
    Like(InstructionId),
    /// Blocks that differ along any of these axes are taken to touch different data.
    Private([bool; 3]),
}

pub(in crate::execution) struct Offsets {
    home: [u32; 3],
    size: [u32; 3],
    firsts: BTreeMap<InstructionId, FirstAccess>,
    pub shifts: BTreeMap<InstructionId, Shift>,
    /// For each block from the first on, the addresses of the instructions that others move like.
    probed: Vec<BTreeMap<InstructionId, u64>>,
}

impl Offsets {
    pub fn new(executor: &Executor, sample: &mut GridSample, kind: usize) -> Result<Self, Fault> {
        let (home, size) = (sample.kinds[kind].block, sample.size);
        let neighbour = |axis: usize| {
            let place = if home[axis] > size[axis] / 2 || home[axis] + 1 == size[axis] {
                home[axis].saturating_sub(1)
            } else {
                home[axis] + 1
            };
            std::array::from_fn(|own| if own == axis { place } else { home[own] })
        };
        for axis in 0..3 {
            sample.probe(executor, neighbour(axis))?;
        }
        let (firsts, mut leaders) = (sample.probes()[&home].firsts.clone(), BTreeMap::new());
        let mut shift_of = |id: InstructionId, own: &FirstAccess| {
            // Where other lanes take part, the first address is not that of the same lane.
            let moved = |block: &[u32; 3]| {
                let is_alike = |it: &&FirstAccess| (it.wave, it.step.lanes) == (own.wave, own.step.lanes);
                let theirs = sample.probes()[block].firsts.get(&id).filter(is_alike)?;
                Some(theirs.step.address.wrapping_sub(own.step.address) as i64)
            };
            let slope = |axis: usize| Some(moved(&neighbour(axis))? * distance(home, neighbour(axis))[axis]);
            let slopes = slope(0).zip(slope(1)).zip(slope(2)).map(|((x, y), z)| [x, y, z]);
            let fits = |slopes: &[i64; 3]| {
                sample.probes().keys().all(|block| moved(block).is_none_or(|it| it == along(*slopes, home, *block)))
            };
            match (sample.kinds[kind].trace.guesses.get(&id), slopes.filter(fits)) {
                (Some(Guess::Address | Guess::Tile), _) | (Some(Guess::Base), None) => Shift::Private([true; 3]),
                (_, Some(slopes)) if executor.samples => Shift::Even(slopes),
                _ => Shift::Like(*leaders.entry(Vec::from_iter(sample.probes().keys().map(moved))).or_insert(id)),
            }
        };
        let mut shifts = BTreeMap::from_iter(firsts.iter().map(|(&id, own)| (id, shift_of(id, own))));
        // Stores come last, so finding theirs takes a whole run of each block.
        let is_load = |id: &InstructionId| executor.kernel()[*id].access.is_some_and(|access| !access.is_store);
        let of_loads = BTreeSet::from_iter(shifts.iter().filter(|(id, _)| is_load(id)).map(|(_, &shift)| shift));
        let is_long =
            executor.samples && sample.kinds[kind].trace.waves.iter().any(|wave| wave.steps.len() > LONGEST_SHORT_WAVE);
        let is_unaffordable = |shift: &Shift| is_long && matches!(shift, Shift::Like(_)) && !of_loads.contains(shift);
        for (id, shift) in shifts.iter_mut().filter(|(_, shift)| is_unaffordable(shift)) {
            // The parts of a split K add to one tile.
            let moves_along = |axis: usize| {
                let is_in_line = |block: &[u32; 3]| (0..3).all(|own| own == axis || block[own] == home[own]);
                let mut in_line = sample.probes().iter().filter(|(block, _)| is_in_line(block));
                in_line.any(|(_, it)| it.firsts.get(id).is_none_or(|it| it.step.address != firsts[id].step.address))
            };
            *shift = Shift::Private([0, 1, 2].map(moves_along));
        }
        Ok(Self { home, size, firsts, shifts, probed: Vec::new() })
    }

    /// Gets ready for so many blocks from the first on. Returns for how many the budget was enough.
    pub fn prepare(&mut self, executor: &Executor, sample: &GridSample, blocks: u64) -> Result<u64, Fault> {
        let mut by_wave = BTreeMap::<usize, BTreeSet<InstructionId>>::new();
        for shift in self.shifts.values() {
            if let Shift::Like(leader) = shift {
                by_wave.entry(self.firsts[leader].wave).or_default().insert(*leader);
            }
        }
        let budget = if executor.samples { executor.spent() + STEPS_FOR_OFFSETS } else { usize::MAX };
        for number in (0..blocks).take_while(|_| !by_wave.is_empty()) {
            if executor.spent() > budget {
                return Ok(number);
            }
            let mut addresses = BTreeMap::new();
            for (&wave, wanted) in &by_wave {
                addresses.append(&mut executor.first_addresses(sample.block_at(number), wave, wanted)?);
            }
            self.probed.push(addresses);
        }
        Ok(blocks)
    }

    /// The share of the blocks that have the most common address, for an instruction.
    pub fn sharing(&self, id: InstructionId, size: [u32; 3]) -> f64 {
        match self.shifts.get(&id) {
            Some(Shift::Even(slopes)) => {
                (0..3).filter(|&axis| slopes[axis] != 0).map(|axis| 1.0 / f64::from(size[axis])).product()
            }
            Some(Shift::Like(leader)) => {
                let mut addresses = Vec::from_iter(self.probed.iter().filter_map(|addresses| addresses.get(leader)));
                addresses.sort_unstable();
                let most = addresses.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0);
                most.saturating_sub(1) as f64 / self.probed.len().max(1) as f64
            }
            _ => 0.0,
        }
    }

    /// In bytes. `None` where the block makes no such access.
    pub fn of(&self, shift: Shift, number: u64, block: [u32; 3]) -> Option<i64> {
        match shift {
            Shift::Even(slopes) => Some(along(slopes, self.home, block)),
            Shift::Like(leader) => {
                Some(self.probed[number as usize].get(&leader)?.wrapping_sub(self.firsts[&leader].step.address) as i64)
            }
            // Past all buffers.
            Shift::Private(moves) => {
                let axes = (0..3).rev().filter(|&axis| moves[axis]);
                let number = axes.fold(0, |all, axis| all * i64::from(self.size[axis]) + i64::from(block[axis]));
                Some((number + 1).wrapping_shl(48) + 4096 * number)
            }
        }
    }
}

fn distance(from: [u32; 3], to: [u32; 3]) -> [i64; 3] {
    [0, 1, 2].map(|axis| i64::from(to[axis]) - i64::from(from[axis]))
}

fn along(slopes: [i64; 3], from: [u32; 3], to: [u32; 3]) -> i64 {
    slopes.iter().zip(distance(from, to)).fold(0, |sum, (slope, blocks)| sum.wrapping_add(slope.wrapping_mul(blocks)))
}
