//! Finds the entries of a policy that are for a kernel, in constant time where they give plain names.

use std::collections::HashMap;

use serde::Deserialize;

use crate::{Pattern, Spellings};

/// The kernels that an entry of the policy is for.
pub trait Scope {
    /// For the name and for the target. One that is not given matches all.
    fn patterns(&self) -> [Option<&Pattern>; 2];
}

/// A list in the policy.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Vec<T>", bound = "T: Scope + Deserialize<'de>")]
pub struct Entries<T> {
    pub(super) all: Vec<T>,
    by_name: HashMap<String, Vec<usize>>,
    /// Those with a glob or no name.
    others: Vec<usize>,
}

impl<T: Scope> Entries<T> {
    /// In the policy's order, each with its place there.
    pub fn covering(&self, name: &str, target: &str) -> Vec<(usize, &T)> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let name = Spellings::of(name);
        let named = name.0.iter().filter_map(|spelling| self.by_name.get(spelling)).flatten();
        let mut found: Vec<_> = named.chain(&self.others).map(|&index| (index, &self.all[index])).collect();
        found.retain(|(_, entry)| {
            let [kernels, targets] = entry.patterns();
            kernels.is_none_or(|it| it.matches(&name)) && targets.is_none_or(|it| it.matches_word(target))
        });
        found.sort_by_key(|(index, _)| *index);
        found.dedup_by_key(|(index, _)| *index);
        found
    }

    /// Those that cover none of the kernels, which are given by name and target.
    pub(super) fn unmatched(&self, kernels: &[(&str, &str)]) -> Vec<(usize, &dyn Scope)> {
        let mut is_matched = vec![false; self.all.len()];
        for (name, target) in kernels {
            self.covering(name, target).into_iter().for_each(|(index, _)| is_matched[index] = true);
        }
        self.all.iter().enumerate().filter(|(index, _)| !is_matched[*index]).map(|(at, it)| (at, it as _)).collect()
    }

    pub(super) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.all.iter().flat_map(Scope::patterns).flatten()
    }
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self { all: Vec::new(), by_name: HashMap::new(), others: Vec::new() }
    }
}

impl<T: Scope> From<Vec<T>> for Entries<T> {
    fn from(all: Vec<T>) -> Self {
        let mut entries = Self::default();
        for (index, entry) in all.iter().enumerate() {
            match entry.patterns()[0].and_then(Pattern::as_name) {
                Some(name) => entries.by_name.entry(name.into()).or_default().push(index),
                None => entries.others.push(index),
            }
        }
        Self { all, ..entries }
    }
}
