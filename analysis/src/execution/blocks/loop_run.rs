//! Follows one wave through one run of a loop, and decides which trips are recorded, which skipped, and which only run.

use super::forecast::{Care, Expected, Forecast, Trip};
use super::slices::Slices;
use super::trace::{Repeat, WaveTrace};
use crate::execution::state::State;
use crate::index::LoopId;

pub(crate) const MOST_TRIPS: u64 = 1 << 31;
/// Enough for a ring of buffers to come round.
const LONGEST_PERIOD: usize = 8;
/// Trips that do not go evenly get a long sample, of the first of these lengths that has enough steps.
const LONG_SAMPLES: [usize; 6] = [24, 48, 96, 192, 384, 768];
/// After so many skips, the trips count as uneven.
const MOST_EVEN_SKIPS: u32 = 10;
/// Where the trips of a nest grow along a curve, it is followed in so many straight pieces.
const PIECES: u64 = 5;

pub(super) struct LoopRun {
    pub of: LoopId,
    pub depth: usize,
    /// Those that are finished.
    pub trips: u64,
    pub has_known_exit: bool,
    /// The trips after which an exit that depends on data is taken.
    pub assumed_trips: Option<u64>,
    pub plan: LoopPlan,
    /// Since the last skip, with the one that is running.
    history: Vec<Trip>,
    /// Where the trips since the last repeat start in the trace.
    starts: Vec<usize>,
    /// The repeat that stands for the trips which run unrecorded, and the trip at which that ends.
    unrecorded: Option<(Sample, u64)>,
    /// Skipped trips for which the next sample is to stand, or else this one.
    owed: Option<(Sample, u64)>,
    expected: Option<Expected>,
    skips: u32,
}

/// What follows from a loop's code alone, so that the waves of a block sample the same trips.
#[derive(Clone, Copy)]
pub(super) struct LoopPlan {
    /// The least trips in a sample. With `None`, all are recorded.
    pub sample_trips: Option<usize>,
    /// Its trips may grow or shrink, so a skip is shared between a sample before it and one after.
    pub has_inner_loops: bool,
    /// What a long sample should have.
    pub long_steps: usize,
    pub regularity: Regularity,
}

/// What the skips so far have shown of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Regularity {
    Even,
    /// Some branch did not go on as the first trips suggested, as one does that is taken on every nth.
    Uneven,
    /// Nor did an exit, so no trip is skipped.
    Erratic,
    /// It does not end by the ways that were guessed inside it, so data is taken to decide its exits.
    Open,
}

#[derive(Clone, Copy)]
struct Sample {
    repeat: usize,
    trips: usize,
}

impl Sample {
    fn stand_for(self, trips: u64, trace: &mut WaveTrace) {
        trace.repeats[self.repeat].times += trips as f64 / self.trips as f64;
    }
}

pub(super) enum Trouble {
    Mispredicted(Regularity),
    Endless,
}

impl LoopRun {
    pub fn new(of: LoopId, depth: usize, plan: LoopPlan, state: &State, trace: &WaveTrace) -> Self {
        Self {
            of,
            depth,
            trips: 0,
            has_known_exit: false,
            assumed_trips: None,
            plan,
            history: vec![Trip::new(state)],
            starts: vec![trace.steps.len()],
            unrecorded: None,
            owed: None,
            expected: None,
            skips: 0,
        }
    }

    pub fn is_recorded(&self) -> bool {
        self.unrecorded.is_none()
    }

    pub fn trip(&mut self) -> &mut Trip {
        self.history.last_mut().expect("a trip is always running")
    }

    /// Whether an exit that depends on data has a counter in it too, which has not run out.
    pub fn is_counting(&self, slices: &Slices) -> bool {
        let mut trips = self.history.iter().rev();
        trips.next().is_some_and(|trip| trip.is_counting(trips.next(), slices))
    }

    /// The wave is back at the header.
    pub fn next_trip(&mut self, state: &mut State, slices: &Slices, trace: &mut WaveTrace) -> Result<(), Trouble> {
        self.trips += 1;
        if let Some(expected) = self.expected.take().filter(|expected| !self.trip().bears_out(expected, |_| true)) {
            let exits_hold = self.trip().bears_out(&expected, |id| slices.deciding.contains(id.index()));
            return Err(Trouble::Mispredicted(if exits_hold { Regularity::Uneven } else { Regularity::Erratic }));
        }
        if self.trips >= MOST_TRIPS {
            return Err(Trouble::Endless);
        }
        self.history.drain(..self.history.len().saturating_sub(2 * LONGEST_PERIOD));
        self.history.push(Trip::new(state));
        match self.unrecorded {
            Some((sample, until)) => {
                sample.stand_for(1, trace);
                if self.trips >= until {
                    (self.unrecorded, self.starts) = (None, vec![trace.steps.len()]);
                }
            }
            None if self.plan.sample_trips.is_some() => self.after_recorded_trip(state, slices, trace),
            None => {}
        }
        Ok(())
    }

    fn after_recorded_trip(&mut self, state: &mut State, slices: &Slices, trace: &mut WaveTrace) {
        self.starts.push(trace.steps.len());
        // The first trip finds the caches cold, and so stands for no other.
        let recorded = self.starts.len() - 2;
        let is_full =
            trace.steps.len() - self.starts[0] >= self.plan.long_steps || LONG_SAMPLES.last() == Some(&recorded);
        let long = (is_full && LONG_SAMPLES.contains(&recorded)).then_some(recorded);
        if let Some((before, owed)) = self.owed {
            if recorded >= before.trips {
                self.sample(before.trips, true, trace).stand_for(owed, trace);
                self.owed = None;
            }
        } else if let Some((skipped, trips)) = self.skip(state, slices, long, trace) {
            let sample = self.sample(trips, false, trace);
            let owed = if self.plan.has_inner_loops { skipped / trips as u64 / 2 * trips as u64 } else { 0 };
            sample.stand_for(skipped - owed, trace);
            self.owed = (owed > 0).then_some((sample, owed));
        } else if long.is_some() {
            self.unrecorded = Some((self.sample(recorded, false, trace), 3 * self.trips));
        }
    }

    /// Makes a repeat of the latest trips.
    fn sample(&mut self, trips: usize, looks_back: bool, trace: &mut WaveTrace) -> Sample {
        let start_of = |ago: usize| self.starts[self.starts.len() - 1 - ago];
        let (steps, middle) = (start_of(trips)..start_of(0), start_of(trips / 2));
        self.starts = vec![steps.end];
        trace.repeats.push(Repeat { of: self.of, steps, middle, times: 0.0, looks_back });
        Sample { repeat: trace.repeats.len() - 1, trips }
    }

    /// Skips whole samples if it can: short ones, or one of `long` trips. Returns the trips skipped, and those in a sample.
    fn skip(
        &mut self,
        state: &mut State,
        slices: &Slices,
        long: Option<usize>,
        trace: &WaveTrace,
    ) -> Option<(u64, usize)> {
        let is_even = self.plan.regularity == Regularity::Even && self.skips < MOST_EVEN_SKIPS;
        let care = match long {
            _ if self.plan.regularity >= Regularity::Erratic => return None,
            None if is_even => Care::Strict,
            None => return None,
            Some(_) if is_even => Care::Loose,
            Some(_) => Care::ExitsOnly,
        };
        let left = self.assumed_trips.unwrap_or(MOST_TRIPS + MOST_TRIPS / 2).saturating_sub(self.trips + 2);
        let attempt = |period: usize| {
            let short = self.plan.sample_trips?.next_multiple_of(2 * period);
            let trips =
                Some(long.unwrap_or(short)).filter(|trips| trips + 2 <= self.starts.len() && trips % period == 0)?;
            let forecast = Forecast::new(&self.history[self.history.len().checked_sub(short + 1)?..], period, slices)?;
            let kept = if self.plan.has_inner_loops { trips as u64 + 1 } else { 0 };
            let mut reach = forecast.reach(care).min(left).saturating_sub(kept);
            if self.plan.has_inner_loops && long.is_none() && reach > 0 && self.is_curved(trace) {
                reach = reach.min((self.trips + reach) / PIECES);
            }
            let skipped = reach - reach % trips as u64;
            (skipped > 0).then_some((forecast, skipped, trips))
        };
        let (forecast, skipped, trips) = (1..=LONGEST_PERIOD).find_map(attempt)?;
        self.expected = Some(forecast.skip(skipped, care, state));
        (self.trips, self.skips, self.history) = (self.trips + skipped, self.skips + 1, vec![Trip::new(state)]);
        Some((skipped, trips))
    }

    /// Whether each of the latest trips has grown by more than the one before, or each by less.
    fn is_curved(&self, trace: &WaveTrace) -> bool {
        let starts = &self.starts[self.starts.len().saturating_sub(5)..];
        let works = Vec::from_iter(starts.windows(2).map(|trip| trace.executions(trip[0]..trip[1])));
        let bends = || works.windows(3).map(|three| three[0] - 2.0 * three[1] + three[2]);
        works.len() > 2 && (bends().all(|bend| bend > 0.0) || bends().all(|bend| bend < 0.0))
    }

    /// The wave has left the loop.
    pub fn finish(self, trace: &mut WaveTrace) -> Result<(), Trouble> {
        self.unrecorded.into_iter().for_each(|(sample, _)| sample.stand_for(1, trace));
        self.owed.into_iter().for_each(|(sample, owed)| sample.stand_for(owed, trace));
        if self.expected.is_some() { Err(Trouble::Mispredicted(Regularity::Erratic)) } else { Ok(()) }
    }
}
