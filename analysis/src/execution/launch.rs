//! Gives the values that a launch hands one wave: indices, sizes and arguments.

use std::collections::BTreeMap;

use warpwave_ir::{Axis, BlockShape, Cluster, Kernel, Operator, Segment, Term};

use super::arithmetic::apply;
use super::segments::upper_half_of;
use super::value::{Ids, MOST_LANES, Value, stand_in};
use crate::random::scrambled;

/// The stand-in for the size of a block.
pub(super) const USUAL_BLOCK: BlockShape = BlockShape([256, 1, 1]);
/// The stand-in for each side of a grid. It is small, so that an argument divided by it is still a plausible size.
const USUAL_GRID: u32 = 4;

/// What is known of a launch. The default is nothing.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub block: Option<BlockShape>,
    /// With it, a block's index is known too.
    pub grid: Option<[u32; 3]>,
    /// The first words of the arguments.
    pub arguments: Vec<u32>,
    /// By their offsets among the arguments.
    pub tensor_maps: BTreeMap<u32, TensorMap>,
    /// Its pointers lead anywhere, and a call out of the listing comes back at once.
    pub is_made_up: bool,
}

/// A dense tensor, and the tile of it that one copy moves.
#[derive(Clone, Debug)]
pub struct TensorMap {
    pub address: u64,
    pub element_bits: u32,
    /// Each in elements, the innermost axis first.
    pub shape: Vec<u32>,
    pub tile: Vec<u32>,
}

impl TensorMap {
    pub(super) fn tile_bytes(&self) -> u32 {
        self.tile.iter().fold(self.element_bits, |bits, &side| bits.saturating_mul(side)) / 8
    }

    /// With fewer rows in its tile.
    pub(super) fn cut_to(&self, bytes: u32) -> Self {
        let (mut cut, share) = (self.clone(), f64::from(bytes) / f64::from(self.tile_bytes()));
        let outermost = cut.tile.iter_mut().rfind(|side| **side > 1);
        outermost.into_iter().for_each(|side| *side = (f64::from(*side) * share).ceil() as u32);
        cut
    }
}

impl Launch {
    /// The one that a pointer leads to.
    pub(super) fn tensor_map(&self, [low, high]: &[Value; 2]) -> Option<&TensorMap> {
        self.tensor_maps.get(&low.as_constant().filter(|_| high.segment() == Some(Segment::Arguments))?)
    }
}

/// One wave of a launch.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Position {
    /// Only a stand-in, where the grid is not known.
    pub block: [u32; 3],
    pub wave: u32,
    /// Added to the threads' indices, to look past the shape that was assumed.
    pub origin: [u32; 3],
}

pub(super) struct LaunchValues<'k> {
    kernel: &'k Kernel,
    pub launch: &'k Launch,
    block: [u32; 3],
    threads: [Value; 3],
    /// How many the block fills. The others repeat them, so they never make a value look less uniform than it is.
    pub lanes: usize,
}

impl<'k> LaunchValues<'k> {
    /// With no position, the threads' indices are not known, so that what follows holds for every wave.
    pub fn new(kernel: &'k Kernel, launch: &'k Launch, position: Option<Position>) -> Self {
        let Position { block, wave, origin } = position.unwrap_or_default();
        let (shape, first) = (launch.block.unwrap_or(BlockShape([u32::MAX, 1, 1])), wave * kernel.wave_size);
        let lanes = shape.threads().saturating_sub(first).min(kernel.wave_size).clamp(1, MOST_LANES as u32) as usize;
        let index = |axis: usize, lane: usize| {
            let before = shape.0[..axis].iter().fold(1u32, |all, &size| all.saturating_mul(size));
            (first + (lane % lanes) as u32) / before % shape.0[axis] + origin[axis]
        };
        let threads =
            [0, 1, 2].map(|axis| position.map_or(Value::UNKNOWN, |_| Value::by_lane(|lane| index(axis, lane))));
        Self { kernel, launch, block, threads, lanes }
    }

    /// Differs from block to block.
    pub fn salt(&self) -> u64 {
        self.block.iter().fold(0, |salt, &index| scrambled(salt ^ u64::from(index))) >> 1
    }

    pub fn all_lanes(&self) -> u64 {
        u64::MAX >> (MOST_LANES - self.lanes)
    }

    /// All ones in the lanes whose bit is set.
    pub fn truth_of(&self, mask: u64) -> Value {
        Value::by_lane(|lane| warpwave_ir::truth(mask >> (lane % self.lanes) & 1 == 1))
    }

    /// The lanes in which the witness is not zero.
    pub fn mask_of(&self, value: &Value) -> u64 {
        (0..self.lanes).fold(0, |mask, lane| mask | u64::from(value.witness(lane) != 0) << lane)
    }

    /// Unknown for a term that is not the launch's.
    pub fn value(&self, term: Term) -> Value {
        let named = |known: Option<u32>, [kind, number]: [u32; 2], open, stand_in| {
            let id = scrambled(u64::from(kind) << 48 | u64::from(number));
            known.map_or_else(|| Value::uniform(id, open, stand_in), Value::constant)
        };
        let Launch { block, grid, arguments, .. } = self.launch;
        match term {
            Term::Constant(value) => Value::constant(value),
            Term::Thread(axis) => self.threads[axis as usize].clone(),
            Term::Lane => Value::by_lane(|lane| (lane % self.lanes) as u32),
            Term::Block(axis) => {
                let (own, open) = (self.block[axis as usize], if axis == Axis::X { u32::MAX >> 1 } else { 0xffff });
                named(grid.map(|_| own), [1, axis as u32], open, own)
            }
            Term::BlockSize(axis) => {
                named(block.map(|it| it.0[axis as usize]), [2, axis as u32], 0x7ff, USUAL_BLOCK.0[axis as usize])
            }
            Term::GridSize(axis) => named(grid.map(|it| it[axis as usize]), [3, axis as u32], u32::MAX, USUAL_GRID),
            Term::GridThreads(axis) => {
                let threads = grid.zip(*block).map(|(grid, it)| grid[axis as usize].wrapping_mul(it.0[axis as usize]));
                named(threads, [6, axis as u32], u32::MAX, USUAL_GRID * USUAL_BLOCK.0[axis as usize])
            }
            Term::Argument(offset) => named(
                arguments.get(offset as usize / 4).copied(),
                [4, offset],
                u32::MAX,
                stand_in((3 + offset / 4).into()),
            ),
            Term::Parameter(number) => named(None, [5, number], u32::MAX, stand_in(scrambled(number.into()))),
            Term::Cluster(fact) => self.of_cluster(fact),
            Term::Segment(segment) => Value::constant(upper_half_of(segment)),
            _ => Value::UNKNOWN,
        }
    }

    /// Each block is taken to be the first of the smallest cluster that its code allows.
    fn of_cluster(&self, fact: Cluster) -> Value {
        let size = |axis: Axis| 1 + u32::from(axis == Axis::X && self.kernel.has_paired_blocks());
        Value::constant(match fact {
            Cluster::Rank | Cluster::Shape => 0,
            Cluster::IsLaunched => 1,
            Cluster::Blocks => size(Axis::X),
            Cluster::Size(axis) => size(axis),
            Cluster::Reciprocal(axis) => (size(axis) as f32).recip().to_bits(),
            Cluster::Count(axis) => match self.launch.grid {
                Some(grid) => grid[axis as usize] / size(axis),
                None => return self.value(Term::GridSize(axis)),
            },
        })
    }

    /// Up to four bytes of a segment, with zeros above them. `None` where the launch says nothing of them.
    pub fn load(&self, segment: Segment, offset: u32, bytes: u32, ids: &mut Ids) -> Option<Value> {
        let is_within = |own: u32| own.checked_sub(offset).is_some_and(|later| later < bytes);
        let fields = self.kernel.launch_fields.iter().filter(|it| it.segment == segment && is_within(it.offset));
        let packed = fields.fold(None, |sum: Option<Value>, field| {
            let (own, shift) = (self.value(field.value), Value::constant(8 * (field.offset - offset)));
            Some(apply(Operator::ShiftLeftAdd, [&own, &shift, &sum.unwrap_or(Value::ZERO)], ids))
        });
        let argument = || {
            let (word, shift) = (self.value(Term::Argument(offset & !3)), Value::constant(8 * (offset % 4)));
            match offset % 4 {
                0 => word,
                _ => apply(Operator::ShiftRight { signed: false }, [&word, &shift, &Value::ZERO], ids),
            }
        };
        let whole = packed.or_else(|| (segment == Segment::Arguments).then(argument))?;
        Some(apply(Operator::AND, [&whole, &Value::constant(u32::MAX >> (32 - 8 * bytes)), &Value::ZERO], ids))
    }
}
