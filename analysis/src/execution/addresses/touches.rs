//! Sums up, for each access of the hot region, what its addresses cost: banks, cache lines and new data.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpwave_ir::{Access, Axis, BlockShape, InstructionId, Kernel, Layout, Space, Term};
use warpwave_models::Model;

use super::samples::{Sampler, Samples};
use super::sectors::Sectors;
use super::sharing::Sharing;
use super::spread::{self, Spread};
use super::streams::{Stream, streams};
use crate::execution::interpreter::Visit;
use crate::execution::launch::{Launch, Position, USUAL_BLOCK};
use crate::execution::value::{Lanes, MOST_LANES, Rest, Value};
use crate::passes::{ControlFlow, Region};

/// The first, and then enough for a swizzle or a ring of buffers to come round.
const MOST_ITERATIONS: usize = 33;

/// An access over the iterations that were followed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Touch {
    /// `None` where the address is not known in some execution.
    pub worst: Option<Spread>,
    /// The mean time in shared memory's banks or in the first-level cache. 0 where it is not known.
    pub cycles: u32,
    /// The address uses a thread index along an axis that the block was not said to have.
    pub assumes_shape: bool,
    /// The lanes' distance depends on numbers that are not known.
    pub assumes_stride: bool,
    pub stream: Option<Stream>,
    /// What a bulk copy moves through the unit's port. 0 where it is not known.
    pub bulk_bytes: u32,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Touches(pub BTreeMap<InstructionId, Touch>);

impl Touches {
    /// Each access is judged by the first of a few waves that runs it.
    pub fn new(kernel: &Kernel, flow: &ControlFlow, region: &Region, model: &Model, block: Option<BlockShape>) -> Self {
        let has_address =
            |id: &InstructionId| kernel[*id].access.is_some_and(|it| it.address.is_some() && it.space != Space::Local);
        let mut wanted = BTreeSet::from_iter(region.trace.iter().copied().filter(has_address));
        let sampler = Sampler::new(kernel, flow, region, Launch { block, ..Launch::default() });
        let count = block.unwrap_or(USUAL_BLOCK).threads().div_ceil(kernel.wave_size);
        let waves = BTreeSet::from([0, 1.min(count - 1), count / 2, count - 1]);
        let may_have_more_axes = block.is_none_or(|it| it.0[0] == it.threads())
            && kernel.declared.block_shape.is_none()
            && reads_more_axes(kernel);
        let (mut touches, sectors) = (BTreeMap::new(), Sectors::new(kernel, model.memory.sector(), region.repeats()));
        for position in waves.into_iter().map(|wave| Position { wave, ..Position::default() }) {
            if wanted.is_empty() {
                break;
            }
            let samples = sampler.samples(position, MOST_ITERATIONS);
            let mut found =
                tally(kernel, model, samples.iter().map(|(_, visit)| visit).filter(|it| wanted.contains(&it.id)));
            if found.is_empty() {
                continue;
            }
            let next_row = may_have_more_axes.then_some(Position { origin: [0, 1, 1], ..position });
            let moving =
                BTreeSet::from_iter(next_row.into_iter().flat_map(|it| moved(&samples, &sampler.samples(it, 1))));
            let streams = streams(sectors, &samples);
            let open = BTreeSet::from_iter(streams.iter().filter(|(_, it)| it.dram_share.is_none()).map(|(&id, _)| id));
            let sharing = Sharing { sampler: &sampler, sectors, position, waves: count, next_row };
            let shares = if open.is_empty() { BTreeMap::new() } else { sharing.dram_shares(&samples, open) };
            for (id, touch) in &mut found {
                touch.assumes_shape = moving.contains(id);
                touch.stream =
                    streams.get(id).map(|&it| Stream { dram_share: it.dram_share.or(shares.get(id).copied()), ..it });
            }
            wanted.retain(|id| !found.contains_key(id));
            touches.append(&mut found);
        }
        Self(touches)
    }

    pub fn of(&self, id: InstructionId) -> Touch {
        self.0.get(&id).copied().unwrap_or_default()
    }
}

pub(crate) fn reads_more_axes(kernel: &Kernel) -> bool {
    let at_entry = kernel.entry.iter().flatten().filter(|_| kernel.declared.axes.is_some());
    let computations = at_entry.chain(kernel.code.iter().flat_map(|it| &it.computations));
    computations.flat_map(|it| it.terms).any(|term| matches!(term, Term::Thread(Axis::Y | Axis::Z)))
}

/// The accesses whose first address differs between two runs.
fn moved(own: &Samples, other: &Samples) -> impl Iterator<Item = InstructionId> + use<> {
    let firsts = |samples: &Samples| {
        let known = samples
            .iter()
            .rev()
            .filter_map(|(_, it)| Some((it.id, &it.address.as_ref()?[0])))
            .filter(|it| !it.1.is_unknown());
        BTreeMap::from_iter(known.map(|(id, low)| (id, (low.witness(0), low.pattern.clone()))))
    };
    let (own, other) = (firsts(own), firsts(other));
    other.into_iter().filter(move |(id, first)| own.get(id).is_some_and(|it| it != first)).map(|(id, _)| id)
}

/// All that an execution's cost depends on. A multiple of the word size that is added in every lane changes nothing.
#[derive(PartialEq, Eq, Hash)]
struct AccessPattern {
    pattern: Option<Rc<Lanes>>,
    low_bits: u32,
    open_low_bits: u32,
    lanes: u64,
    access: (Space, bool, u16, Layout),
}

fn tally<'v>(
    kernel: &Kernel,
    model: &Model,
    visits: impl Iterator<Item = &'v Visit>,
) -> BTreeMap<InstructionId, Touch> {
    let (mut known, mut spreads) = (FxHashMap::default(), BTreeMap::<_, (Vec<_>, bool)>::new());
    for (visit, access) in visits.filter_map(|visit| Some((visit, kernel[visit.id].access?))) {
        let spread = AccessPattern::of(visit, access)
            .and_then(|case| *known.entry(case).or_insert_with_key(|case| case.spread(access, model)));
        let (all, assumes_stride) = spreads.entry(visit.id).or_default();
        all.push(spread);
        *assumes_stride |= visit.address.as_ref().is_some_and(|[low, _]| low.rest == Rest::Strided);
    }
    let touch = |(all, assumes_stride): (Vec<Option<Spread>>, bool)| {
        let all: Vec<_> = all.into_iter().collect::<Option<_>>().unwrap_or_default();
        let total: u32 = all.iter().map(|spread| u32::from(spread.cycles)).sum();
        Touch {
            worst: all.iter().copied().max_by_key(|it| (it.conflict, it.count)),
            cycles: (f64::from(total) / all.len().max(1) as f64).round() as u32,
            assumes_stride,
            ..Touch::default()
        }
    };
    spreads.into_iter().map(|(id, all)| (id, touch(all))).collect()
}

impl AccessPattern {
    /// A conflict is never guessed. Lanes in global memory are taken to lie as the stand-ins put them.
    fn of(visit: &Visit, access: Access) -> Option<Self> {
        let [address, _] = visit.address.as_ref().filter(|[low, _]| !low.is_unknown())?;
        // Lanes that only the stand-ins put side by side may well be apart.
        if address.rest == Rest::Strided && is_compact(address, visit.lanes, access) {
            return None;
        }
        let open = if access.space == Space::Global { 0 } else { address.symbol()?.open };
        let within_word = if access.bytes < 4 && access.space == Space::Shared { 3 } else { 0 };
        Some(Self {
            pattern: address.pattern.clone(),
            low_bits: address.offset.wrapping_add_signed(access.offset) & within_word,
            open_low_bits: open & within_word,
            lanes: visit.lanes,
            access: (access.space, access.is_store, access.bytes, access.layout),
        })
    }

    fn spread(&self, access: Access, model: &Model) -> Option<Spread> {
        let pattern = self.pattern.as_deref().copied().unwrap_or([0; _]);
        if access.space != Space::Shared {
            return spread::over_lines(access, &pattern, self.lanes, &model.memory)
                .filter(|_| access.space == Space::Global);
        }
        let shared = model.shared_memory.as_ref()?;
        let banking = if access.is_store { &shared.stores } else { &shared.loads };
        // Far from zero, so that a lane below the first does not wrap around.
        let from = |start: u32| pattern.map(|own| own.wrapping_add(1 << 30 | start));
        let starts = (0..4).filter(|it| it & !self.open_low_bits == 0);
        let mut spreads = starts.map(|it| spread::over_banks(access, &from(self.low_bits + it), self.lanes, banking));
        let first = spreads.next()?;
        first.filter(|_| spreads.all(|other| other == first))
    }
}

fn is_compact(address: &Value, active: u64, access: Access) -> bool {
    let lanes = (0..MOST_LANES).filter(|lane| active >> lane & 1 == 1);
    let offsets = lanes.map(|lane| address.known(lane).wrapping_sub(address.offset) as i32);
    let span = offsets.clone().max().zip(offsets.min()).map_or(0, |(highest, lowest)| highest.abs_diff(lowest));
    span < active.count_ones() * u32::from(access.bytes)
}
