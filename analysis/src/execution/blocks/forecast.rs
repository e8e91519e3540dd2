//! Tells from a loop's latest trips how its registers go on, and for how long nothing that it compares will change.

use rustc_hash::FxHashMap;
use warpwave_ir::{InstructionId, Register};

use super::slices::Slices;
use crate::execution::compared::Compared;
use crate::execution::state::{Registers, State};
use crate::execution::value::{MOST_LANES, Value};

type Site = (InstructionId, usize);

pub(super) struct Trip {
    /// At its start.
    registers: Registers,
    active: u64,
    /// The first execution of each.
    comparisons: FxHashMap<Site, Compared>,
}

impl Trip {
    pub fn new(state: &State) -> Self {
        Self { registers: state.registers.clone(), active: state.active, comparisons: FxHashMap::default() }
    }

    pub fn note(&mut self, id: InstructionId, compared: &Compared) {
        self.comparisons.entry((id, compared.step)).or_insert_with(|| compared.clone());
    }

    /// Whether the comparisons that were expected to, among those that pass a test, have these sides.
    pub fn bears_out(&self, expected: &Expected, test: impl Fn(InstructionId) -> bool) -> bool {
        expected.0.iter().filter(|(site, _)| test(site.0)).all(|(site, sides)| {
            let moves = self.comparisons.get(site).and_then(|own| steps(sides, &own.sides, self.active));
            moves.is_some_and(|moves| moves == [Value::ZERO, Value::ZERO])
        })
    }

    /// Whether a comparison that the exits depend on has yet to change. With no earlier trip, any is taken to.
    pub fn is_counting(&self, earlier: Option<&Self>, slices: &Slices) -> bool {
        let deciding = self.comparisons.iter().filter(|(site, _)| slices.deciding.contains(site.0.index()));
        let Some(earlier) = earlier else { return deciding.count() > 0 };
        let moves = Vec::from_iter(deciding.filter_map(|(site, own)| {
            let before = earlier.comparisons.get(site)?;
            Some(
                before.moves_until(
                    &steps(&before.sides, &own.sides, self.active)?,
                    self.active.trailing_zeros() as usize % MOST_LANES,
                )[0],
            )
        }));
        moves.iter().min().is_some_and(|moves| (2..u64::MAX).contains(moves))
    }
}

/// Which comparisons limit a skip, beyond those that decide the exits.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Care {
    /// All, and each that decides a branch must move evenly.
    Strict,
    /// Those that move evenly.
    Loose,
    ExitsOnly,
}

/// What comparisons must see on the trip after a skip.
pub(super) struct Expected(Vec<(Site, [Value; 2])>);

/// Holds that all which matters moves by a fixed amount every `period` trips.
pub(super) struct Forecast<'t> {
    /// The last has only just started.
    trips: &'t [Trip],
    period: usize,
    slices: &'t Slices,
}

impl<'t> Forecast<'t> {
    /// `None` where the trips do not show that. There are more than two periods of them.
    pub fn new(trips: &'t [Trip], period: usize, slices: &'t Slices) -> Option<Self> {
        let (forecast, now) = (Self { trips, period, slices }, trips.last()?);
        let mut carried = now.registers.iter().filter(|(register, _)| slices.carried[register.dense()]);
        let is_steady = trips.iter().all(|trip| trip.active == now.active)
            && carried.all(|(register, _)| forecast.step_of(register).is_some());
        is_steady.then_some(forecast)
    }

    fn now(&self) -> &Trip {
        &self.trips[self.trips.len() - 1]
    }

    fn ago(&self, trips: usize) -> Option<&Trip> {
        self.trips.iter().nth_back(trips)
    }

    /// What the register gains in the latest period, if it does so in every one.
    fn step_of(&self, register: Register) -> Option<Value> {
        let gain = |ago: usize| {
            let [earlier, later] = [self.ago(ago + self.period)?, self.ago(ago)?].map(|it| it.registers.get(register));
            step(&earlier, &later, self.now().active)
        };
        let mut checks = 0..self.trips.len() - 2 * self.period;
        checks.all(|ago| gain(ago).is_some_and(|own| Some(own) == gain(ago + self.period))).then(|| gain(0))?
    }

    /// The same for the sides of a comparison on an earlier trip.
    fn steps_of(&self, site: Site, ago: usize) -> Option<[Value; 2]> {
        let gain = |ago: usize| {
            let [earlier, later] = [self.ago(ago + self.period)?, self.ago(ago)?].map(|it| it.comparisons.get(&site));
            steps(&earlier?.sides, &later?.sides, self.now().active)
        };
        gain(ago)
            .filter(|own| self.ago(ago + 2 * self.period).is_none() || gain(ago + self.period).as_ref() == Some(own))
    }

    /// The trips that can be skipped so that the next one still goes as the earlier ones did.
    pub fn reach(&self, care: Care) -> u64 {
        let mut reach = u64::MAX;
        let lanes = || (0..MOST_LANES).filter(|lane| self.now().active.max(1) >> lane & 1 == 1);
        for ago in 1..=self.period {
            // A change within the sample would make it no likeness of the trips to come.
            let earliest = ago + (self.trips.len() - 1 - ago) / self.period * self.period;
            for &site in self.ago(ago).into_iter().flat_map(|trip| trip.comparisons.keys()) {
                let is_deciding = self.slices.deciding.contains(site.0.index());
                match self.steps_of(site, ago).zip(self.ago(earliest).and_then(|trip| trip.comparisons.get(&site))) {
                    Some((by, compared)) if is_deciding || care != Care::ExitsOnly => {
                        let moves = lanes().flat_map(|lane| compared.moves_until(&by, lane)).min().unwrap_or(0);
                        reach = reach.min(moves.saturating_mul(self.period as u64).saturating_sub(earliest as u64 + 1));
                    }
                    None if is_deciding || care == Care::Strict && self.slices.branching.contains(site.0.index()) => {
                        return 0;
                    }
                    _ => {}
                }
            }
        }
        reach
    }

    /// Moves the state on by whole periods. A register that does not move evenly is no longer known.
    pub fn skip(&self, trips: u64, care: Care, state: &mut State) -> Expected {
        let periods = (trips / self.period as u64) as u32;
        for (register, value) in self.now().registers.iter() {
            let later = self.step_of(register).map_or(Value::UNKNOWN, |by| moved(value, &by, periods));
            state.registers.set(register, later);
        }
        state.guarded.clear();
        let alike = self.ago(self.period).into_iter().flat_map(|trip| &trip.comparisons);
        let heeded = if care == Care::ExitsOnly { &self.slices.deciding } else { &self.slices.branching };
        let alike = alike.filter(|(site, _)| heeded.contains(site.0.index()));
        let expect = |(&site, compared): (&Site, &Compared)| {
            let by = self.steps_of(site, self.period)?;
            Some((site, [0, 1].map(|side| moved(&compared.sides[side], &by[side], periods.wrapping_add(1)))))
        };
        Expected(alike.filter_map(expect).collect())
    }
}

/// The difference of the known parts. Lanes that are off get that of the first which is on.
fn step(earlier: &Value, later: &Value, active: u64) -> Option<Value> {
    // The upper lanes of a narrow wave repeat the lower ones.
    let active = if active >> 32 == 0 { active | active << 32 } else { active };
    let gain = |lane: usize| {
        let lane = if active >> lane & 1 == 1 { lane } else { active.trailing_zeros() as usize % MOST_LANES };
        later.known(lane).wrapping_sub(earlier.known(lane))
    };
    let gain = || if earlier.pattern == later.pattern { Value::constant(gain(0)) } else { Value::by_lane(gain) };
    (earlier.is_unknown() == later.is_unknown()).then(gain)
}

fn steps(earlier: &[Value; 2], later: &[Value; 2], active: u64) -> Option<[Value; 2]> {
    Some([step(&earlier[0], &later[0], active)?, step(&earlier[1], &later[1], active)?])
}

fn moved(value: &Value, by: &Value, times: u32) -> Value {
    let known =
        Value::each_lane([value, by], |lane| value.known(lane).wrapping_add(by.known(lane).wrapping_mul(times)));
    Value { rest: value.rest, ..known }
}
