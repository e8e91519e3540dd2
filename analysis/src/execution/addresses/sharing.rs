//! Finds how much of each access's data DRAM must move: what its block touches, and the next blocks do not.
//!
//! So data that a whole row of blocks shares costs nothing, and a halo or a line that two blocks share counts once.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use warpwave_ir::{Axis, InstructionId, Kernel, Term};

use super::samples::{Sampler, Samples, first_addresses};
use super::sectors::{Bytes, Sector, Sectors};
use crate::execution::launch::Position;

/// Past the blocks that any stand-in puts in one row of tiles.
const FAR_BLOCK: u32 = 1_000_003;
/// The next blocks run for one more, since they may be a step behind.
const COMPARED_ITERATIONS: usize = 2;

type Footprint = FxHashMap<Sector, Bytes>;

pub(super) struct Sharing<'a> {
    pub sampler: &'a Sampler<'a>,
    pub sectors: Sectors<'a>,
    /// The wave that was sampled, and how many its block has.
    pub position: Position,
    pub waves: u32,
    /// That wave in the next row of threads, where the block may have more rows than it was said to.
    pub next_row: Option<Position>,
}

/// What the waves of a block do through one access.
#[derive(Default)]
struct Tally {
    /// The sectors that are new to a wave, and those of them that are new to the block.
    new_to_waves: usize,
    new_to_block: Vec<Sector>,
    meets_next_blocks: bool,
}

impl Sharing<'_> {
    /// For each of these accesses for which it can be told: the share of a wave's new sectors that DRAM moves.
    pub fn dram_shares(&self, own: &Samples, accesses: BTreeSet<InstructionId>) -> BTreeMap<InstructionId, f64> {
        let mut shares = BTreeMap::from_iter(accesses.iter().map(|&id| (id, 0.0)));
        let mut axes = Vec::from_iter(Axis::ALL.into_iter().filter(|&it| reads_block_index(self.sampler.kernel, it)));
        // With no use for its index, every block does the same.
        axes.extend(axes.is_empty().then_some(Axis::X));
        let next_blocks = Vec::from_iter(axes.iter().map(|&axis| self.along(axis, 1)).chain(self.next_row));

        // One wave of each is enough to rule out the tiles of a GEMM.
        let mut theirs = Footprint::default();
        next_blocks.iter().for_each(|&position| self.add_wave(position, &mut theirs));
        let is_covered = |(sector, bytes): &(Sector, Bytes)| theirs.get(sector).is_some_and(|it| bytes & !it == 0);
        let uncovered =
            self.early(own).filter(|(id, sectors)| accesses.contains(id) && !sectors.iter().all(is_covered));
        let open = BTreeSet::from_iter(uncovered.map(|(id, _)| id));
        if open.is_empty() {
            return shares;
        }

        for wave in (0..self.waves).filter(|&wave| wave != self.position.wave) {
            next_blocks.iter().for_each(|&block| self.add_wave(Position { wave, ..block }, &mut theirs));
        }
        let (block_shares, in_line) = (self.shares_of_block(&theirs), self.in_line_along(axes[0], own));
        for id in open {
            match block_shares.get(&id).filter(|&&share| share == 0.0 || in_line.contains(&id)) {
                Some(&share) => shares.insert(id, share),
                None => shares.remove(&id),
            };
        }
        shares
    }

    fn shares_of_block(&self, theirs: &Footprint) -> BTreeMap<InstructionId, f64> {
        let (mut block, mut tallies) = (Footprint::default(), BTreeMap::<_, Tally>::new());
        for wave in 0..self.waves {
            let samples = self.sampler.samples(Position { wave, ..self.position }, COMPARED_ITERATIONS);
            let mut seen = FxHashSet::default();
            for (id, sectors) in self.early(&samples) {
                let tally = tallies.entry(id).or_default();
                for (sector, bytes) in sectors {
                    tally.new_to_waves += usize::from(seen.insert(sector));
                    tally.new_to_block.extend((!block.contains_key(&sector)).then_some(sector));
                    tally.meets_next_blocks |= theirs.contains_key(&sector);
                    *block.entry(sector).or_default() |= bytes;
                }
            }
        }
        // Where blocks share sectors, the bytes that this one leaves are taken to be another's, and not wasted.
        let share = |tally: &Tally| {
            let paid = |sector: &Sector| match tally.meets_next_blocks {
                true => (block[sector] & !theirs.get(sector).unwrap_or(&0)).count_ones(),
                false => self.sectors.bytes,
            };
            let moved: u32 = tally.new_to_block.iter().map(paid).sum();
            f64::from(moved) / (tally.new_to_waves.max(1) as f64 * f64::from(self.sectors.bytes))
        };
        tallies.iter().map(|(&id, tally)| (id, share(tally))).collect()
    }

    /// The accesses whose address grows in step with the block's index. Others may come back to the same data, as when
    /// blocks are dealt out over a grid of tiles.
    fn in_line_along(&self, axis: Axis, own: &Samples) -> BTreeSet<InstructionId> {
        let [next, far] =
            [1, FAR_BLOCK].map(|by| first_addresses(self.sampler.samples(self.along(axis, by), 1).iter()));
        let is_in_line = |(id, first): &(InstructionId, u32)| {
            let moved = |other: &BTreeMap<_, u32>| Some(other.get(id)?.wrapping_sub(*first));
            moved(&next).is_some_and(|step| moved(&far) == Some(step.wrapping_mul(FAR_BLOCK)))
        };
        first_addresses(own.iter()).into_iter().filter(is_in_line).map(|(id, _)| id).collect()
    }

    fn along(&self, axis: Axis, by: u32) -> Position {
        Position { block: Axis::ALL.map(|own| if own == axis { by } else { 0 }), ..self.position }
    }

    fn add_wave(&self, position: Position, footprint: &mut Footprint) {
        let samples = self.sampler.samples(position, COMPARED_ITERATIONS + 1);
        for (sector, bytes) in samples.iter().filter_map(|(_, visit)| self.sectors.of(visit)).flatten() {
            *footprint.entry(sector).or_default() |= bytes;
        }
    }

    fn early(&self, samples: &Samples) -> impl Iterator<Item = (InstructionId, Vec<(Sector, Bytes)>)> {
        let visits = samples.iter().filter(|(iteration, _)| *iteration < COMPARED_ITERATIONS);
        visits.filter_map(|(_, visit)| Some((visit.id, self.sectors.of(visit)?)))
    }
}

/// A launch may hand over an index that the code never looks at.
fn reads_block_index(kernel: &Kernel, axis: Axis) -> bool {
    let is_read = |register| {
        let first_use = kernel.code.iter().find(|it| it.reads().chain(it.writes()).any(|own| own == register));
        first_use.is_some_and(|it| it.reads().any(|own| own == register))
    };
    let mut at_entry = kernel.entry.iter().flatten().filter(|it| it.result.is_some_and(is_read));
    let mut in_code = kernel.code.iter().flat_map(|it| &it.computations);
    at_entry.any(|it| it.terms.contains(&Term::Block(axis))) || in_code.any(|it| it.terms.contains(&Term::Block(axis)))
}
