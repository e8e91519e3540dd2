//! Follows one wave through one run of a loop, and decides which trips are recorded, which skipped, and which only run.

use super::forecast::{Expected, Forecast, Trip};
use super::slices::Slices;
use super::trace::{Repeat, WaveTrace};
use crate::execution::state::State;
use crate::index::LoopId;

pub(crate) const MOST_TRIPS: u64 = 1 << 31;
/// Enough for a ring of buffers to come round.
const LONGEST_PERIOD: usize = 8;
/// After so many trips with no skip, the latest stand for the next ones, which run unrecorded.
const MOST_RECORDED: usize = 3 * LONGEST_PERIOD;
/// After so many skips, only the exits limit the next.
const MOST_CAREFUL_SKIPS: u32 = 8;

pub(super) struct LoopRun {
    pub of: LoopId,
    pub depth: usize,
    /// Those that are finished.
    pub trips: u64,
    pub has_known_exit: bool,
    /// The trips after which an exit that depends on data is taken.
    pub assumed_trips: Option<u64>,
    plan: LoopPlan,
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
    Mispredicted,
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

    /// The wave is back at the header. Without `slices`, no trip is skipped.
    pub fn next_trip(
        &mut self,
        state: &mut State,
        slices: Option<&Slices>,
        trace: &mut WaveTrace,
    ) -> Result<(), Trouble> {
        self.trips += 1;
        if self.expected.take().is_some_and(|expected| !self.trip().bears_out(&expected)) {
            return Err(Trouble::Mispredicted);
        }
        if self.trips >= MOST_TRIPS {
            return Err(Trouble::Endless);
        }
        let Some(least) = self.plan.sample_trips else { return Ok(()) };
        self.history.drain(..self.history.len().saturating_sub(MOST_RECORDED));
        self.history.push(Trip::new(state));
        match self.unrecorded {
            Some((sample, until)) => {
                let is_due = self.trips.is_multiple_of(MOST_RECORDED as u64);
                let skipped = slices.filter(|_| is_due).and_then(|slices| self.skip(state, slices, least, usize::MAX));
                sample.stand_for(1 + skipped.map_or(0, |(trips, _)| trips), trace);
                if skipped.is_some() || self.trips >= until {
                    (self.unrecorded, self.starts) = (None, vec![trace.steps.len()]);
                }
            }
            None => self.after_recorded_trip(state, slices, least, trace),
        }
        Ok(())
    }

    fn after_recorded_trip(&mut self, state: &mut State, slices: Option<&Slices>, least: usize, trace: &mut WaveTrace) {
        self.starts.push(trace.steps.len());
        // The first trip finds the caches cold, and so stands for no other.
        let recorded = self.starts.len() - 2;
        if let Some((before, owed)) = self.owed.take_if(|(before, _)| recorded >= before.trips) {
            self.sample(before.trips, true, trace).stand_for(owed, trace);
        } else if let Some((skipped, trips)) = slices.and_then(|slices| self.skip(state, slices, least, recorded)) {
            let sample = self.sample(trips, false, trace);
            let owed = if self.plan.has_inner_loops { skipped / trips as u64 / 2 * trips as u64 } else { 0 };
            sample.stand_for(skipped - owed, trace);
            self.owed = (owed > 0).then_some((sample, owed));
        } else if recorded >= MOST_RECORDED {
            self.unrecorded = Some((self.sample(MOST_RECORDED, false, trace), 4 * self.trips));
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

    /// Skips whole samples of at most `most` trips each, if it can. Returns the trips skipped, and those in a sample.
    fn skip(&mut self, state: &mut State, slices: &Slices, least: usize, most: usize) -> Option<(u64, usize)> {
        let left = self.assumed_trips.unwrap_or(MOST_TRIPS + MOST_RECORDED as u64 * 4).saturating_sub(self.trips + 2);
        let attempt = |period: usize| {
            let trips = least.next_multiple_of(2 * period);
            let first = self.history.len().checked_sub(trips + 1).filter(|_| trips <= most)?;
            let forecast = Forecast::new(&self.history[first..], period, slices)?;
            let kept = if self.plan.has_inner_loops { trips as u64 + 1 } else { 0 };
            let reach = forecast.reach(self.skips < MOST_CAREFUL_SKIPS).min(left).saturating_sub(kept);
            let skipped = reach - reach % trips as u64;
            (skipped > 0).then_some((forecast, skipped, trips))
        };
        let (forecast, skipped, trips) = (1..=LONGEST_PERIOD).find_map(attempt)?;
        self.expected = Some(forecast.skip(skipped, state));
        (self.trips, self.skips, self.history) = (self.trips + skipped, self.skips + 1, vec![Trip::new(state)]);
        Some((skipped, trips))
    }

    /// The wave has left the loop.
    pub fn finish(self, trace: &mut WaveTrace) -> Result<(), Trouble> {
        self.unrecorded.into_iter().for_each(|(sample, _)| sample.stand_for(1, trace));
        self.owed.into_iter().for_each(|(sample, owed)| sample.stand_for(owed, trace));
        if self.expected.is_some() { Err(Trouble::Mispredicted) } else { Ok(()) }
    }
}
