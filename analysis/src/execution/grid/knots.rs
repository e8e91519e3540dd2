//! Finds the places along one axis of a grid between which the blocks' work changes evenly.

use std::collections::BTreeMap;

/// Work that differs by less than this share of the most counts as the same.
const TOLERANCE: f64 = 0.004;
const MOST_PROBES: usize = 24;

/// In rising order. Beyond the first and the last, blocks are taken to be like those.
#[derive(Clone)]
pub(super) struct Knots {
    pub places: Vec<u32>,
    length: u32,
}

impl Knots {
    pub fn all(length: u32) -> Self {
        Self { places: (0..length).collect(), length }
    }

    /// `usual` is the one knot of an axis along which nothing changes.
    /// `work_at` runs a block; past its budget it gives `None` for any but the ends and the middle.
    pub fn find<E>(
        length: u32,
        usual: u32,
        most: usize,
        mut work_at: impl FnMut(u32, bool) -> Result<Option<f64>, E>,
    ) -> Result<Self, E> {
        let (middle, last, mut works) = (length / 2, length - 1, BTreeMap::new());
        for place in [0, middle, last] {
            works.extend(work_at(place, true)?.map(|work| (place, work)));
        }
        let tolerance = TOLERANCE * works.values().copied().fold(0.0, f64::max);
        if works.values().all(|work| (work - works[&middle]).abs() <= tolerance) {
            return Ok(Self { places: vec![usual], length });
        }
        let mut open = vec![(0, middle), (middle, last)];
        while works.len() < MOST_PROBES {
            let doubt = |&(from, to): &(u32, u32)| (works[&from] - works[&to]).abs() * f64::from(to - from);
            open.retain(|(from, to)| to - from > 1 && (works[from] - works[to]).abs() > tolerance);
            open.sort_by(|a, b| doubt(a).total_cmp(&doubt(b)));
            let Some((from, to)) = open.pop() else { break };
            // Most often only the blocks at the very edge differ.
            let place = if from == 0 {
                1
            } else if to == last {
                last - 1
            } else {
                from.midpoint(to)
            };
            let Some(work) = work_at(place, false)? else { break };
            let is_even = (between((from, works[&from]), (to, works[&to]), place) - work).abs() <= tolerance;
            works.insert(place, work);
            open.extend([(from, place), (place, to)].into_iter().filter(|_| !is_even || place != from.midpoint(to)));
        }
        let mut knots = Vec::from_iter(works);
        while let Some((index, error)) = least_needed(&knots)
            && (knots.len() > most || error <= tolerance)
        {
            knots.remove(index);
        }
        Ok(Self { places: knots.into_iter().map(|(place, _)| place).collect(), length })
    }

    /// The two knots around a place, each with its weight.
    pub fn around(&self, place: u32) -> [(usize, f64); 2] {
        let after = self.places.partition_point(|&knot| knot <= place);
        let (from, to) = (after.saturating_sub(1), after.min(self.places.len() - 1));
        let share = if from == to { 0.0 } else { between((self.places[from], 0.0), (self.places[to], 1.0), place) };
        [(from, 1.0 - share), (to, share)]
    }

    /// How many places a knot stands for.
    pub fn weight(&self, knot: usize) -> f64 {
        let own = self.places[knot];
        let towards = |other: &u32| f64::from(own.abs_diff(*other) - 1) / 2.0;
        let before = self.places[..knot].last().map_or(own.into(), towards);
        1.0 + before + self.places.get(knot + 1).map_or((self.length - 1 - own).into(), towards)
    }
}

fn between((from, at_from): (u32, f64), (to, at_to): (u32, f64), place: u32) -> f64 {
    at_from + (at_to - at_from) * f64::from(place - from) / f64::from(to - from)
}

/// The inner knot that its neighbours predict best, with their error.
fn least_needed(knots: &[(u32, f64)]) -> Option<(usize, f64)> {
    let errors = knots.windows(3).map(|three| (between(three[0], three[2], three[1].0) - three[1].1).abs());
    (1..).zip(errors).min_by(|a, b| a.1.total_cmp(&b.1))
}

#[test]
fn the_knots_give_the_sum_over_all_places() {
    let edges = |place| if place == 0 || place == 999 { 3.0 } else { 10.0 };
    let profiles: [&dyn Fn(u32) -> f64; 4] =
        [&|_| 7.0, &|place| 1.0 + f64::from(place), &edges, &|place| if place < 617 { 10.0 } else { 1.0 }];
    for work in profiles {
        let knots = Knots::find(1000, 500, 8, |place, _| Ok::<_, ()>(Some(work(place)))).unwrap();
        let sum: f64 = knots.places.iter().enumerate().map(|(knot, &place)| knots.weight(knot) * work(place)).sum();
        assert!((sum / (0..1000).map(work).sum::<f64>() - 1.0).abs() < 1e-3, "{:?}", knots.places);
    }
}
