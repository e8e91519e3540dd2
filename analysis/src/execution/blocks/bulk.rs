//! Finds the global memory that a bulk copy touches.

use warpwave_ir::Extent;

use super::trace::Guess;
use crate::execution::launch::{Launch, TensorMap};
use crate::execution::segments::{UNKNOWN_BUFFER, is_in_a_buffer};
use crate::execution::value::Value;

/// No copy is larger than a block's shared memory.
const MOST_BYTES: u32 = 1 << 18;
/// Where a tensor is not known, its tiles lie so far apart for each step of a coordinate that none overlap.
const FAR_STRIDES: [u64; 5] = [1 << 12, 1 << 28, 3 << 41, 5 << 43, 7 << 45];

/// Rows of equal length.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Rows {
    pub bytes: u32,
    /// For each further axis: how many, and the bytes from one to the next.
    pub axes: Vec<(u32, u64)>,
}

pub(super) struct Bulk {
    /// `None` where it depends on data.
    pub address: Option<u64>,
    pub rows: Rows,
    pub guess: Option<Guess>,
}

impl Bulk {
    /// `expected` is its size by the bytes that its barrier expects. `first_map` is the first that the wave has used.
    pub fn new(
        launch: &Launch,
        place: &[Value; 2],
        extent: &Extent<Value>,
        expected: Option<u32>,
        first_map: &mut Option<u32>,
    ) -> Self {
        let flat = |address, bytes: Option<u32>, guess| Self {
            address,
            rows: Rows { bytes: bytes.or(expected).unwrap_or(0).min(MOST_BYTES), axes: Vec::new() },
            guess: if bytes.or(expected).is_none() { Some(Guess::CopySize) } else { guess },
        };
        match extent {
            Extent::Bytes(bytes) => {
                let address = place[0].as_constant().zip(place[1].as_constant());
                let address =
                    address.map(|(low, high)| u64::from(high) << 32 | u64::from(low)).filter(|&it| is_in_a_buffer(it));
                flat(address, bytes.as_constant(), address.is_none().then_some(Guess::Tile))
            }
            Extent::Tile(coordinates) => {
                let coordinates: Option<Vec<_>> = coordinates.iter().map(|it| Some(it.as_constant()? as i32)).collect();
                match (launch.tensor_map(place), coordinates) {
                    (Some(map), Some(coordinates)) if coordinates.len() == map.shape.len() => {
                        match expected.filter(|&bytes| bytes > 0 && bytes < map.tile_bytes()) {
                            None => Self::of_tile(map, &coordinates),
                            Some(bytes) => Self::of_tile(&map.cut_to(bytes), &coordinates).with(Guess::SmallerTile),
                        }
                    }
                    (Some(_), Some(_)) => flat(None, None, None).with(Guess::MapAxes),
                    (map, None) => flat(None, map.map(TensorMap::tile_bytes), Some(Guess::Tile)),
                    (None, Some(coordinates)) => {
                        // Each block may build its own maps, in the same order.
                        let map = place[0].witness(0).wrapping_sub(*first_map.get_or_insert(place[0].witness(0)));
                        let steps =
                            coordinates.iter().zip(FAR_STRIDES).map(|(&own, stride)| (own as u64).wrapping_mul(stride));
                        let start = UNKNOWN_BUFFER + (u64::from(map / 128 % 8 + 1) << 55);
                        flat(Some(steps.fold(start, u64::wrapping_add)), None, Some(Guess::Map))
                    }
                }
            }
        }
    }

    fn with(self, guess: Guess) -> Self {
        Self { guess: Some(guess), ..self }
    }

    /// What lies outside the tensor is not fetched.
    fn of_tile(map: &TensorMap, coordinates: &[i32]) -> Self {
        let (mut first, mut stride, mut axes) = (0, u64::from(map.element_bits), Vec::new());
        for ((&start, &side), &length) in coordinates.iter().zip(&map.tile).zip(&map.shape) {
            let [from, to] = [0, side].map(|more| (i64::from(start) + i64::from(more)).clamp(0, length.into()) as u64);
            axes.push(((to - from) as u32, stride / 8));
            (first, stride) = (first + from * stride, stride * u64::from(length));
        }
        let rows = Rows { bytes: axes.remove(0).0 * map.element_bits / 8, axes };
        Self { address: Some(map.address + first / 8), rows, guess: None }
    }
}

impl Rows {
    /// From the first.
    pub fn starts(&self) -> Vec<i64> {
        self.axes.iter().fold(vec![0], |inner, &(count, stride)| {
            (0..u64::from(count)).flat_map(|index| inner.iter().map(move |own| own + (index * stride) as i64)).collect()
        })
    }
}
