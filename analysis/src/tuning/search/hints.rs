//! Works out the hints that hold an instruction until recent results of fixed latency are there.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use warpwave_ir::{Counter, Instruction, Register, Wait};

use super::variant::Item;
use crate::tuning::code::Code;

const MOST_FOR_ONE: usize = 2;

#[derive(Clone, Copy)]
struct Outcome {
    counter: Counter,
    /// Its place among the results that the counter has counted, from 1.
    number: usize,
    /// So many instructions into the walk, it is there anyway.
    ready_at: usize,
}

struct Walk<'a> {
    code: &'a Code<'a>,
    now: usize,
    /// For each counter: its results so far, and the latest that a hint has waited for.
    counts: Vec<[usize; 2]>,
    writers: FxHashMap<Register, Outcome>,
}

/// For each item of a loop's block.
pub(super) fn of(items: &[Item], code: &Code) -> Vec<Vec<Wait>> {
    let counts = vec![[0; 2]; code.kernel.vocabulary.counters.len()];
    let mut walk = Walk { code, now: 0, counts, writers: FxHashMap::default() };
    // The trip before leaves results on their way.
    items.iter().for_each(|item| _ = walk.issue(&item.instruction));
    items.iter().map(|item| walk.issue(&item.instruction)).collect()
}

impl Walk<'_> {
    fn issue(&mut self, instruction: &Instruction) -> Vec<Wait> {
        let (vocabulary, mut hints) = (self.code.kernel.vocabulary, Vec::new());
        let own = instruction.signals.iter().map(|it| it.counter).find(|it| vocabulary.counters[it.index()].is_hint);
        let inputs = instruction.reads().filter_map(|register| self.writers.get(&register).copied());
        let mut late = Vec::from_iter(inputs.filter(|input| own.is_some() && input.ready_at > self.now));
        late.sort_by_key(|input| Reverse(input.number));
        for Outcome { counter, number, .. } in late {
            let [count, awaited] = &mut self.counts[counter.index()];
            let wait = Wait { counter, at_most: (*count - number).min(u8::MAX.into()) as u8 };
            if number > *awaited && hints.len() < MOST_FOR_ONE && vocabulary.syntax.can_hint(wait) {
                *awaited = number;
                hints.push(wait);
            }
        }
        let latency = self.code.model.classes.get(&instruction.class).map_or(0, |cost| cost.latency.at(0));
        let outcome = own.map(|counter| {
            self.counts[counter.index()][0] += 1;
            Outcome { counter, number: self.counts[counter.index()][0], ready_at: self.now + latency as usize }
        });
        for register in instruction.writes() {
            self.writers.remove(&register);
            self.writers.extend(outcome.map(|outcome| (register, outcome)));
        }
        self.now += 1;
        hints
    }
}
