//! Deals out blocks of unequal length to the units, each to the first place that comes free.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

struct Unit {
    /// What each of its blocks has left.
    blocks: Vec<f64>,
    now: f64,
}

/// When the last block ends. A block's length is its time on a full unit, and `speed` is how much faster it goes where
/// the unit holds only so many.
pub(super) fn last_end(
    mut lengths: impl Iterator<Item = f64>,
    units: usize,
    resident: usize,
    speed: impl Fn(usize) -> f64,
) -> f64 {
    let mut units = Vec::from_iter((0..units).map(|_| Unit { blocks: Vec::new(), now: 0.0 }));
    for _ in 0..resident {
        units.iter_mut().zip(&mut lengths).for_each(|(unit, length)| unit.blocks.push(length));
    }
    let least = |unit: &Unit| unit.blocks.iter().copied().enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
    let next_end = |unit: &Unit| Some(unit.now + least(unit)?.1 / speed(unit.blocks.len()));
    // Of ends at one time the earliest entered goes first, which spreads the last blocks over the units.
    let (mut ends, mut entered) = (BinaryHeap::new(), 0..);
    ends.extend(
        units
            .iter()
            .enumerate()
            .filter_map(|(index, unit)| Some(Reverse((next_end(unit)?.to_bits(), entered.next(), index)))),
    );
    while let Some(Reverse((end, _, index))) = ends.pop() {
        let unit = &mut units[index];
        let Some((block, done)) = least(unit) else { continue };
        unit.blocks.swap_remove(block);
        unit.blocks.iter_mut().for_each(|left| *left -= done);
        unit.blocks.extend(lengths.next());
        unit.now = f64::from_bits(end);
        ends.extend(next_end(unit).map(|end| Reverse((end.to_bits(), entered.next(), index))));
    }
    units.iter().fold(0.0, |last, unit| unit.now.max(last))
}

#[test]
fn a_long_block_costs_more_at_the_end_than_at_the_start() {
    let end = |lengths: [f64; 5]| last_end(lengths.into_iter(), 2, 1, |_| 1.0);
    assert_eq!([end([4.0, 1.0, 1.0, 1.0, 1.0]), end([1.0, 1.0, 1.0, 1.0, 4.0])], [4.0, 6.0]);
}

#[test]
fn a_block_that_is_left_alone_speeds_up() {
    assert_eq!(last_end([2.0, 6.0].into_iter(), 1, 2, |blocks| 2.0 / blocks as f64), 4.0);
}
