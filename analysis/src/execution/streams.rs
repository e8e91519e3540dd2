//! Tells how much new data each access brings in, and whether other waves and blocks read the same.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use warpwave_ir::{Axis, InstructionId, Kernel, Space, Term};

use super::interpreter::Visit;
use super::launch::Position;
use super::samples::{Sampler, Samples};
use super::value::MOST_LANES;

/// Past the blocks that any stand-in puts in one row of tiles.
const FAR_BLOCK: u32 = 1021;
/// Neighbours run for one more, since they may be a step behind.
const COMPARED_ITERATIONS: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stream {
    /// In each execution: the bytes of the sectors that its wave has not touched before.
    pub new_bytes: f64,
    /// The share of its executions that touch such a sector.
    pub new_share: f64,
    /// Its address changes from one iteration to the next.
    pub moves: bool,
    pub readers: Readers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Readers {
    /// No other wave or block touches most of its data.
    OneWave,
    Many,
    #[default]
    Unknown,
}

pub(super) struct Streams<'a> {
    pub sampler: &'a Sampler<'a>,
    pub sector_bytes: u32,
    /// The wave that was sampled, and others of its block.
    pub position: Position,
    pub neighbours: &'a [Position],
}

impl Streams<'_> {
    /// For the accesses outside shared and scratch memory whose addresses have a witness.
    pub fn of(&self, samples: &Samples) -> BTreeMap<InstructionId, Stream> {
        // All is new in a loop's first iteration.
        let first_counted = usize::from(self.sampler.region.repeats());
        let (mut touched, mut tallies) = (FxHashSet::default(), BTreeMap::<_, Option<[f64; 3]>>::new());
        for (iteration, visit) in samples.iter().filter(|(_, visit)| self.may_stream(visit)) {
            let is_store = self.sampler.kernel[visit.id].access.is_some_and(|access| access.is_store);
            let new =
                self.sectors(visit).map(|all| all.into_iter().filter(|&it| touched.insert((it, is_store))).count());
            let tally = tallies.entry(visit.id).or_insert(Some([0.0; 3]));
            *tally = tally.zip(new).map(|([runs, sectors, with_new], new)| match *iteration >= first_counted {
                true => [runs + 1.0, sectors + new as f64, with_new + f64::from(new > 0)],
                false => [runs, sectors, with_new],
            });
        }
        let (first, last) = (first_addresses(samples.iter()), first_addresses(samples.iter().rev()));
        let stream = |id, [runs, sectors, with_new]: [f64; 3]| Stream {
            moves: first.get(&id) != last.get(&id),
            new_bytes: sectors * f64::from(self.sector_bytes) / runs,
            new_share: with_new / runs,
            readers: if sectors > 0.0 { Readers::OneWave } else { Readers::Many },
        };
        let counted = tallies.into_iter().filter_map(|(id, tally)| Some((id, tally.filter(|[runs, ..]| *runs > 0.0)?)));
        let mut streams = counted.map(|(id, tally)| (id, stream(id, tally))).collect();
        self.find_other_readers(samples, &mut streams);
        streams
    }

    fn find_other_readers(&self, own: &Samples, streams: &mut BTreeMap<InstructionId, Stream>) {
        let axes = Vec::from_iter(Axis::ALL.into_iter().filter(|&axis| reads_block_index(self.sampler.kernel, axis)));
        let along = |axis: Axis, by: u32| Position {
            block: Axis::ALL.map(|own| if own == axis { by } else { 0 }),
            ..self.position
        };
        let is_open = |streams: &BTreeMap<_, Stream>| streams.values().any(|stream| stream.readers == Readers::OneWave);
        // With no use for its index, every block does the same.
        let first_axis = axes.first().copied().unwrap_or(Axis::X);
        let blocks = [first_axis].into_iter().chain(axes.into_iter().skip(1)).map(|axis| along(axis, 1));
        let (own_sectors, mut next_block) = (self.early_sectors(own), None);
        for neighbour in blocks.chain(self.neighbours.iter().copied()) {
            if !is_open(streams) {
                return;
            }
            let samples = self.sampler.samples(neighbour, COMPARED_ITERATIONS + 1);
            let theirs = FxHashSet::from_iter(samples.iter().filter_map(|(_, visit)| self.sectors(visit)).flatten());
            for (id, sectors) in &own_sectors {
                if 2 * sectors.iter().filter(|it| theirs.contains(it)).count() > sectors.len() {
                    streams.entry(*id).and_modify(|stream| stream.readers = Readers::Many);
                }
            }
            next_block.get_or_insert(samples);
        }
        // Blocks that are dealt out over a grid of tiles come back to the same data. Those in a line never do.
        let far_block = if is_open(streams) { self.sampler.samples(along(first_axis, FAR_BLOCK), 1) } else { return };
        let [first, next, far] =
            [own, &next_block.unwrap_or_default(), &far_block].map(|samples| first_addresses(samples.iter()));
        for (id, stream) in streams.iter_mut().filter(|(_, stream)| stream.readers == Readers::OneWave) {
            let moved = |other: &BTreeMap<_, u32>| Some(other.get(id)?.wrapping_sub(*first.get(id)?));
            if moved(&next).is_none_or(|step| moved(&far) != Some(step.wrapping_mul(FAR_BLOCK))) {
                stream.readers = Readers::Unknown;
            }
        }
    }

    fn early_sectors(&self, samples: &Samples) -> BTreeMap<InstructionId, Vec<u64>> {
        let mut sectors = BTreeMap::<_, Vec<_>>::new();
        for (_, visit) in samples.iter().filter(|(iteration, _)| *iteration < COMPARED_ITERATIONS) {
            sectors.entry(visit.id).or_default().extend(self.sectors(visit).unwrap_or_default());
        }
        sectors
    }

    /// A scalar load outside a loop reads arguments.
    fn may_stream(&self, visit: &Visit) -> bool {
        let space = self.sampler.kernel[visit.id].access.map(|access| access.space);
        space == Some(Space::Global) || space == Some(Space::Constant) && self.sampler.region.repeats()
    }

    fn sectors(&self, visit: &Visit) -> Option<Vec<u64>> {
        let access =
            self.sampler.kernel[visit.id].access.filter(|access| access.bytes > 0 && self.may_stream(visit))?;
        let (mut sectors, size) = (Vec::new(), u64::from(self.sector_bytes));
        for lane in (0..MOST_LANES).filter(|lane| visit.lanes >> lane & 1 == 1) {
            let start = visit.address_in(lane, access)?;
            sectors.extend(start / size..=start.saturating_add(u64::from(access.bytes) - 1) / size);
        }
        sectors.dedup();
        Some(sectors)
    }
}

fn first_addresses<'s>(samples: impl DoubleEndedIterator<Item = &'s (usize, Visit)>) -> BTreeMap<InstructionId, u32> {
    samples.rev().filter_map(|(_, visit)| Some((visit.id, visit.address.as_ref()?[0].witness(0)))).collect()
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
