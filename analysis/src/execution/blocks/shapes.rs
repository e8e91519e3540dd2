//! Works out what an access costs and which sectors it touches, once for each way that its lanes can lie.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpwave_ir::{Access, Layout, Space};
use warpwave_models::{Banking, Model};

use super::bulk::Rows;
use super::trace::Tally;
use crate::execution::addresses::spread::{over_banks, over_lines};
use crate::execution::value::{Lanes, MOST_LANES};
use crate::index::ShapeId;

#[derive(Clone, Default)]
pub(crate) struct Shape {
    /// Of one execution.
    pub tally: Tally,
    pub sectors: Vec<SectorUse>,
}

#[derive(Clone, Copy)]
pub(crate) struct SectorUse {
    /// From the first lane's sector.
    pub distance: i64,
    pub used_bytes: u32,
    /// Those of the pieces that a store would move.
    pub piece_bytes: u32,
}

/// All that a shape depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Placing {
    /// The lanes' distances from lane 0, in the lower and the upper half of the address.
    pub patterns: [Option<Rc<Lanes>>; 2],
    pub lanes: u64,
    /// Where the first active lane stands in its sector or word.
    pub misalignment: u32,
    pub access: (Space, bool, u16, Layout),
    /// The lanes are taken to lie side by side.
    pub is_guessed: bool,
}

pub(super) struct Shapes<'m> {
    model: &'m Model,
    ids: FxHashMap<Placing, ShapeId>,
    /// With where the first stands in its sector.
    of_rows: FxHashMap<(Rows, u32), ShapeId>,
    /// The first is that of a step with no access.
    pub all: Vec<Shape>,
}

impl<'m> Shapes<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, ids: FxHashMap::default(), of_rows: FxHashMap::default(), all: vec![Shape::default()] }
    }

    pub fn id_of_rows(&mut self, rows: Rows, misalignment: u32) -> ShapeId {
        *self.of_rows.entry((rows, misalignment)).or_insert_with_key(|(rows, _)| {
            let starts = rows.starts().into_iter().map(|start| start + i64::from(misalignment));
            self.all.push(of_pieces(self.model, starts.collect(), rows.bytes));
            ShapeId(self.all.len() - 1)
        })
    }

    /// `distance` gives a lane's bytes from the first active one.
    pub fn id_of(&mut self, placing: Placing, access: Access, distance: impl Fn(usize) -> i64) -> ShapeId {
        *self.ids.entry(placing).or_insert_with_key(|placing| {
            let active = (0..MOST_LANES).filter(|lane| placing.lanes >> lane & 1 == 1);
            let places = Vec::from_iter(active.map(|lane| (lane, distance(lane) + i64::from(placing.misalignment))));
            self.all.push(match access.space {
                // The hardware lays the lanes' private words side by side.
                Space::Local => {
                    let bytes = places.len() as f64 * f64::from(access.bytes);
                    Shape {
                        tally: Tally { sector_bytes: bytes, used_bytes: bytes, ..Tally::default() },
                        sectors: Vec::new(),
                    }
                }
                Space::Shared => in_banks(self.model, access, placing.lanes, &places),
                _ => in_sectors(self.model, access, placing.lanes, &places),
            });
            ShapeId(self.all.len() - 1)
        })
    }
}

/// Far from zero, so that a lane below the first does not wrap around.
fn addresses(places: &[(usize, i64)]) -> Lanes {
    let mut addresses = [1 << 30; MOST_LANES];
    places.iter().for_each(|&(lane, place)| addresses[lane] = (place as u32).wrapping_add(1 << 30));
    addresses
}

fn most_alike(keys: impl Iterator<Item = i64>) -> f64 {
    let mut keys = Vec::from_iter(keys);
    keys.sort_unstable();
    keys.chunk_by(i64::eq).map(<[i64]>::len).max().unwrap_or(0) as f64
}

fn in_banks(model: &Model, access: Access, lanes: u64, places: &[(usize, i64)]) -> Shape {
    let cost = |banking: &Banking| match access.layout {
        Layout::Atomic => {
            let passes = most_alike(places.iter().map(|(_, place)| (place / 4).rem_euclid(banking.banks.get().into())));
            Some([passes, passes])
        }
        _ => over_banks(access, &addresses(places), lanes, banking).map(|it| [it.cycles, it.least].map(f64::from)),
    };
    let banking = model.shared_memory.as_ref().map(|it| if access.is_store { &it.stores } else { &it.loads });
    let [cycles, least_cycles] = banking.and_then(cost).unwrap_or_default();
    Shape { tally: Tally { cycles, least_cycles, ..Tally::default() }, ..Shape::default() }
}

fn in_sectors(model: &Model, access: Access, lanes: u64, places: &[(usize, i64)]) -> Shape {
    let mut shape = of_pieces(model, places.iter().map(|&(_, place)| place).collect(), access.bytes.into());
    let spread = over_lines(access, &addresses(places), lanes, &model.memory).filter(|_| access.space == Space::Global);
    shape.tally.cycles = spread.map_or(0.0, |spread| spread.cycles.into());
    shape.tally.collisions =
        if access.layout == Layout::Atomic { most_alike(places.iter().map(|it| it.1)) } else { 0.0 };
    shape
}

/// The sectors of so many bytes from each start.
fn of_pieces(model: &Model, mut starts: Vec<i64>, bytes: u32) -> Shape {
    let (size, mut used) = (model.memory.sector(), BTreeMap::<i64, u32>::new());
    let piece = Some(model.caches.write_bytes.get()).filter(|&piece| size.is_multiple_of(piece)).unwrap_or(size);
    starts.sort_unstable();
    let mut covered = i64::MIN;
    for start in starts {
        let (mut from, end) = (start.max(covered), start + i64::from(bytes));
        while from < end {
            let to = end.min((from.div_euclid(piece.into()) + 1) * i64::from(piece));
            *used.entry(from.div_euclid(piece.into())).or_default() += (to - from) as u32;
            from = to;
        }
        covered = end;
    }
    let pieces =
        Vec::from_iter(used.into_iter().map(|(number, bytes)| (number.div_euclid((size / piece).into()), bytes)));
    let sector = |pieces: &[(i64, u32)]| SectorUse {
        distance: pieces[0].0,
        used_bytes: pieces.iter().map(|(_, bytes)| bytes).sum(),
        piece_bytes: piece * pieces.len() as u32,
    };
    let sectors = Vec::from_iter(pieces.chunk_by(|a, b| a.0 == b.0).map(sector));
    let tally = Tally {
        sector_bytes: f64::from(size) * sectors.len() as f64,
        used_bytes: sectors.iter().map(|sector| f64::from(sector.used_bytes)).sum(),
        ..Tally::default()
    };
    Shape { tally, sectors }
}
