//! Lays accumulators out in rows and columns, by the factors that they share.

use indexmap::{IndexMap, IndexSet};

use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::hash_map::Entry;

use super::flow::{Update, Value};

pub(super) struct Tile<'u> {
    /// Each accumulator's updates, in the order of their first.
    pub chains: IndexMap<usize, Vec<&'u Update>, FxBuildHasher>,
    /// The accumulators, by their place in `chains`, that each value goes into.
    users: FxHashMap<Value, IndexSet<usize, FxBuildHasher>>,
    /// The row and column of each.
    pub places: Vec<[u32; 2]>,
}

impl<'u> Tile<'u> {
    pub fn new(updates: &'u [Update]) -> Self {
        let mut tile = Self { chains: IndexMap::default(), users: FxHashMap::default(), places: Vec::new() };
        for update in updates {
            let entry = tile.chains.entry(update.accumulator);
            for value in update.factors {
                tile.users.entry(value).or_default().insert(entry.index());
            }
            entry.or_default().push(update);
        }
        tile.places = tile.lay_out();
        tile
    }

    /// How many accumulators share a value.
    pub fn reach(&self, value: Value) -> u32 {
        self.users[&value].len() as u32
    }

    /// An update's factors: first the one that its row shares. Code is free to name them in either order.
    pub fn sides(&self, update: &Update) -> [Value; 2] {
        let (own, [a, b]) = (self.chains.get_index_of(&update.accumulator).unwrap_or_default(), update.factors);
        let shares = |value: Value, axis: usize| {
            let other = self.users[&value].iter().find(|&&other| other != own);
            other.is_some_and(|&other| self.places[other][axis] == self.places[own][axis])
        };
        let is_lone = self.reach(a) == 1 && self.reach(b) == 1;
        if shares(a, 1) || shares(b, 0) || is_lone && b.source < a.source { [b, a] } else { [a, b] }
    }

    /// The first factors of the accumulators are the edges of a graph with two sides.
    fn lay_out(&self) -> Vec<[u32; 2]> {
        let firsts = Vec::from_iter(self.chains.values().map(|chain| chain[0].factors));
        let mut sides = FxHashMap::default();
        for &[start, _] in &firsts {
            let mut pending = vec![(start, 0)];
            while let Some((value, side)) = pending.pop() {
                if let Entry::Vacant(unseen) = sides.entry(value) {
                    unseen.insert(side);
                    let edges = self.users[&value].iter().map(|&user| firsts[user]).filter(|it| it.contains(&value));
                    pending.extend(edges.flatten().map(|other| (other, 1 - side)));
                }
            }
        }
        let mut axes: [Vec<Value>; 2] = Default::default();
        let oriented = Vec::from_iter(firsts.into_iter().map(|[a, b]| if sides[&a] == 0 { [a, b] } else { [b, a] }));
        for (axis, values) in axes.iter_mut().enumerate() {
            values.extend(oriented.iter().map(|factors| factors[axis]));
            values.sort_unstable();
            values.dedup();
        }
        let index = |axis: usize, value: Value| axes[axis].binary_search(&value).unwrap_or_default() as u32;
        oriented.into_iter().map(|[row, column]| [index(0, row), index(1, column)]).collect()
    }
}
