//! Numbers values, so that two which are made in the same way of the same things get the same number.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// Later values have higher numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Value(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Name(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Head {
    /// What a slot holds when the kernel starts.
    Entry(usize),
    /// What a slot of either kernel held when the ways last met at this block.
    Merged {
        block: usize,
        slot: usize,
    },
    /// A constant, or some registers with their signs and selectors.
    Input(Name),
    Operation(Name),
    /// One register of an operation's results.
    Word(usize),
    /// The second input where the first holds, else the third.
    Guarded,
    /// The barriers so far, the latest of which is the input.
    Barriers,
    /// What memory holds after the first input, where it held the others before.
    Memory,
    /// A sum of products, by a hash of them that ignores their order.
    Sum(u64),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Term {
    pub head: Head,
    pub inputs: Vec<Value>,
}

#[derive(Default)]
pub(super) struct Terms {
    terms: IndexSet<Term, FxBuildHasher>,
    names: IndexSet<String, FxBuildHasher>,
}

impl Terms {
    pub fn name(&mut self, text: &str) -> Name {
        Name(self.names.get_index_of(text).unwrap_or_else(|| self.names.insert_full(text.into()).0) as u32)
    }

    pub fn of(&mut self, head: Head, inputs: impl Into<Vec<Value>>) -> Value {
        Value(self.terms.insert_full(Term { head, inputs: inputs.into() }).0 as u32)
    }

    pub fn operation(&mut self, name: &str, inputs: impl Into<Vec<Value>>) -> Value {
        let name = self.name(name);
        self.of(Head::Operation(name), inputs)
    }

    pub fn is_called(&self, Name(name): Name, text: &str) -> bool {
        self.names[name as usize] == text
    }

    pub fn count(&self) -> usize {
        self.terms.len()
    }
}

impl std::ops::Index<Value> for Terms {
    type Output = Term;

    fn index(&self, value: Value) -> &Term {
        &self.terms[value.0 as usize]
    }
}
