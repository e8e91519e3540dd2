//! Pairs the guesses on a kernel with those of the baseline that agree with them.

use warpwave_findings::evidence::{Fact, Guess};
use warpwave_findings::job::Job;

use crate::baseline::{Entry, RecordedGuess, keys};

pub(super) struct Pair<'a> {
    pub old: &'a Job,
    pub new: &'a Job,
    pub guess: &'a Guess,
}

/// The two of a pair agree on every fact for which old and new have a value in common.
pub(super) fn pairs<'a>(old: &'a Entry, new: &Entry, guesses: &'a [Guess]) -> Vec<Pair<'a>> {
    let recorded: Vec<_> = guesses.iter().map(|guess| with_stated_facts(RecordedGuess::of(guess), new)).collect();
    let is_shared = |fact: &Fact| !keys(&old.guesses, *fact).is_disjoint(&keys(&recorded, *fact));
    let shared: Vec<_> = recorded[0].with.keys().copied().filter(is_shared).collect();
    let pair =
        |old: &'a Option<Job>, guess: &'a Guess| Some(Pair { old: old.as_ref()?, new: guess.job.as_ref()?, guess });
    let mut pairs = Vec::new();
    for (own, guess) in recorded.iter().zip(guesses) {
        let agree = |other: &&RecordedGuess| shared.iter().all(|fact| own.with.get(fact) == other.with.get(fact));
        pairs.extend(old.guesses.iter().filter(agree).filter_map(|other| pair(&other.job, guess)));
    }
    if pairs.is_empty() {
        pairs.extend(guesses.iter().filter_map(|guess| pair(&old.job, guess)));
    }
    pairs
}

/// Where nothing is open, the one guess has no values of its own.
fn with_stated_facts(mut guess: RecordedGuess, entry: &Entry) -> RecordedGuess {
    let stated = |name| entry.made_with.get(name).cloned();
    let facts = [
        (Fact::BlockSize, stated("block_size")),
        (Fact::WaveSize, stated("wave_size")),
        (Fact::Device, entry.device()),
    ];
    for (fact, value) in facts {
        value.into_iter().for_each(|value| _ = guess.with.entry(fact).or_insert(value));
    }
    guess
}
