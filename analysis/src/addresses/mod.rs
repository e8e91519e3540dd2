//! Works out the hot region's addresses for the lanes of a block's first wave, and from them shared-memory bank
//! conflicts and the cache lines of global accesses.

mod approach;
mod passes;
mod reach;
mod value;
mod wave;

use std::hash::Hasher;

use fixedbitset::FixedBitSet;
pub(crate) use passes::Spread;
pub(crate) use reach::{Reach, shared_reach};
use rustc_hash::FxHashMap;
use value::Value;
use warpwave_ir::{
    Access, Address, BlockShape, Class, Flow, Guard, Instruction, InstructionId, Kernel, Layout, Register, Space,
};
use warpwave_models::Model;
use wave::{Split, State, Wave, is_inert};

use crate::flow::{Region, Structure};

/// Enough for a swizzle or a ring of buffers to come round.
const MOST_ITERATIONS: usize = 32;
/// A long region is followed for fewer iterations, down to two.
const MOST_STEPS: usize = 20_000;

/// An access over the iterations that were followed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Touch {
    pub worst: Spread,
    pub mean_count: u16,
    /// The address uses a thread index along an axis that the block was not said to have.
    pub assumes_shape: bool,
}

/// The shared and global accesses whose addresses could be worked out, each with its step, in order.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Touches(pub Vec<(u32, Touch)>);

impl Touches {
    pub fn at(&self, step: usize) -> Option<Touch> {
        self.0.binary_search_by_key(&(step as u32), |(own, _)| *own).ok().map(|index| self.0[index].1)
    }
}

pub(crate) fn touches(
    kernel: &Kernel,
    structure: &Structure,
    region: &Region,
    model: &Model,
    shape: Option<BlockShape>,
) -> Touches {
    let accesses = region.instructions(kernel).zip(0..).filter(|(it, _)| followed_access(it).is_some());
    let tallies: Vec<_> = accesses.map(|(_, step)| (step, Tally::default())).collect();
    if tallies.is_empty() {
        return Touches::default();
    }
    let mut wave = Wave::new(kernel, shape);
    let Some(state) = approach::state_at(&mut wave, structure, region.trace[0], region.repeats()) else {
        return Touches::default();
    };
    wave.join_other_paths();
    let mut run = Run {
        wave,
        state,
        model,
        trace: &region.trace,
        loop_condition: loop_condition(kernel, &region.trace),
        known: FxHashMap::default(),
        tallies,
    };
    let steps = steps_that_matter(kernel, &region.trace);
    let iterations = if region.repeats() { (MOST_STEPS / steps.len()).clamp(2, MOST_ITERATIONS) } else { 1 };
    let mut goes_on = run.iterate(0..region.trace.len(), true);
    let steps = || steps.iter().map(|&step| step as usize);
    let mut written = FixedBitSet::with_capacity(Register::COUNT);
    steps().for_each(|step| mark_written(&kernel[region.trace[step]], &mut written));
    let patterns = |run: &Run| Vec::from_iter(written.ones().map(|register| run.state.registers[register].pattern));
    let mut earlier = vec![(patterns(&run), std::mem::take(&mut run.wave.arithmetic.trail).finish())];
    while goes_on && earlier.len() < iterations {
        run.wave.arithmetic.surprises = 0;
        goes_on = run.iterate(steps(), false);
        let own = (patterns(&run), std::mem::take(&mut run.wave.arithmetic.trail).finish());
        // Nothing new can follow an iteration that leaves known patterns behind, and has only added and scaled, or has
        // done all else as an earlier one did.
        let is_plain = run.wave.arithmetic.surprises == 0 && earlier.last().is_some_and(|last| last.0 == own.0);
        goes_on &= !is_plain && !earlier.contains(&own);
        earlier.push(own);
    }
    Touches(run.tallies.iter().filter_map(|(step, tally)| Some((*step, tally.touch()?))).collect())
}

fn mark_written(instruction: &Instruction, written: &mut FixedBitSet) {
    instruction.results.iter().for_each(|operand| operand.dense().for_each(|register| written.insert(register)));
}

fn followed_access(instruction: &Instruction) -> Option<Access> {
    instruction.access.filter(|access| matches!(access.space, Space::Shared | Space::Global))
}

fn loop_condition(kernel: &Kernel, trace: &[InstructionId]) -> Option<(usize, Guard)> {
    let latch = &kernel[*trace.last()?];
    let guard = latch.guard.filter(|guard| latch.flow == Flow::Jump(trace[0]) && !guard.is_lane_mask)?;
    let decides =
        |&id: &InstructionId| kernel[id].results.iter().any(|it| it.dense().contains(&guard.register.dense()));
    Some((trace.iter().rposition(decides)?, guard))
}

/// After one iteration, what multiply-adds write is unknown. They need to run again only where they undo other work.
fn steps_that_matter(kernel: &Kernel, trace: &[InstructionId]) -> Vec<u32> {
    let mut computed = FixedBitSet::with_capacity(Register::COUNT);
    let others = trace
        .iter()
        .map(|&id| &kernel[id])
        .filter(|it| !is_inert(it) && (!it.class.is_memory() || it.class == Class::ConstantLoad));
    others.for_each(|it| mark_written(it, &mut computed));
    let matters = |it: &Instruction| !is_inert(it) || it.writes().any(|register| computed[register.dense()]);
    (0..trace.len() as u32).filter(|&step| matters(&kernel[trace[step as usize]])).collect()
}

#[derive(Clone, Copy, Default)]
struct Tally {
    worst: Option<Spread>,
    was_unknown: bool,
    assumes_shape: bool,
    runs: u16,
    total: u32,
}

impl Tally {
    fn add(&mut self, spread: Option<Spread>) {
        let Some(spread) = spread else { return self.was_unknown = true };
        self.worst = self.worst.into_iter().chain([spread]).max_by_key(|it| (it.conflict, it.count));
        (self.runs, self.total) = (self.runs + 1, self.total + u32::from(spread.count));
    }

    fn touch(&self) -> Option<Touch> {
        let worst = self.worst.filter(|_| !self.was_unknown)?;
        Some(Touch {
            worst,
            mean_count: ((self.total + u32::from(self.runs / 2)) / u32::from(self.runs)) as u16,
            assumes_shape: self.assumes_shape,
        })
    }
}

/// All that an access's cost depends on. A multiple of the word size that is added in every lane changes nothing.
#[derive(PartialEq, Eq, Hash)]
struct Case {
    pattern: u32,
    low_bits: u32,
    open_low_bits: u32,
    active: u64,
    access: (Space, bool, u16, Layout, u8),
}

struct Run<'a> {
    wave: Wave<'a>,
    state: State,
    model: &'a Model,
    trace: &'a [InstructionId],
    /// The step that decides whether the loop goes on, and what holds in the lanes that do.
    loop_condition: Option<(usize, Guard)>,
    known: FxHashMap<Case, Option<Spread>>,
    /// For each access, with its step.
    tallies: Vec<(u32, Tally)>,
}

impl Run<'_> {
    /// Returns whether the wave can go round again. The first iteration follows the assumed path come what may.
    fn iterate(&mut self, steps: impl Iterator<Item = usize>, is_first: bool) -> bool {
        let kernel = self.wave.kernel;
        let outer_splits = self.state.splits.len();
        let mut keeps_to_path = true;
        let mut next_tally = 0;
        for step in steps {
            let id = self.trace[step];
            self.rejoin(id, outer_splits);
            if let Some(access) = followed_access(&kernel[id]) {
                let spread = self.spread(access, kernel[id].guard);
                next_tally += self.tallies[next_tally..].iter().take_while(|(own, _)| *own < step as u32).count();
                let (_, tally) = &mut self.tallies[next_tally];
                tally.add(spread);
                tally.assumes_shape |=
                    matches!(access.address, Address::Register(it, _) if self.state.get(it).assumed != 0);
            }
            self.wave.execute(&mut self.state, id);
            if let Some((_, guard)) =
                self.loop_condition.filter(|&(at, guard)| at == step && !self.state.get(guard.register).is_exact())
            {
                self.state.registers[guard.register.dense()] =
                    Value::constant(if guard.negated { 0 } else { u32::MAX });
            }
            if let (Flow::Jump(target), Some(guard)) = (kernel[id].flow, kernel[id].guard) {
                let is_taken = self.trace[(step + 1) % self.trace.len()] == target;
                keeps_to_path =
                    self.branch(id, target, Guard { negated: guard.negated == is_taken, ..guard }, is_taken);
                if !keeps_to_path && !is_first {
                    break;
                }
            }
        }
        self.state.splits.truncate(outer_splits);
        keeps_to_path
    }

    /// Returns whether any lane can go the assumed way.
    fn branch(&mut self, at: InstructionId, target: InstructionId, goes_on: Guard, is_taken: bool) -> bool {
        let condition = self.wave.condition(&self.state, goes_on);
        if !condition.is_uniform() && target > at && self.wave.kernel.vocabulary.lane_mask.is_none() {
            match is_taken {
                true => self.wave.forget_written(&mut self.state, at, target),
                false => self.state.split(Split {
                    at,
                    is_taken: Some(false),
                    lanes: self.wave.lanes_where(condition),
                    saved: None,
                }),
            }
        }
        condition.as_constant() != Some(0)
    }

    /// The lanes that skipped ahead join in again at their target.
    fn rejoin(&mut self, id: InstructionId, outer_splits: usize) {
        while let Some(&Split { at, is_taken: Some(_), .. }) =
            self.state.splits.get(outer_splits..).and_then(<[_]>::last)
            && matches!(self.wave.kernel[at].flow, Flow::Jump(target) if id >= target)
        {
            self.wave.forget_written(&mut self.state, at, id);
            self.wave.join_other_paths();
            self.state.splits.pop();
        }
    }

    fn spread(&mut self, access: Access, guard: Option<Guard>) -> Option<Spread> {
        let (value, scale) = match access.address {
            Address::Unknown => return None,
            Address::Uniform => (Value::constant(0), 1),
            Address::Register(register, scale) => {
                (Some(self.wave.seen_under(&self.state, guard, register)).filter(|it| !it.is_unknown())?, scale)
            }
        };
        let guarded = guard.map(|guard| self.wave.condition(&self.state, guard)).map(|it| self.wave.lanes_where(it));
        let active = self
            .state
            .splits
            .iter()
            .map(|split| split.lanes)
            .chain(guarded)
            .fold(self.wave.lanes, |all, own| all & own);
        // Code that this wave skips is run by another.
        let active = if active == 0 { self.wave.lanes } else { active };
        let within_word = if access.bytes < 4 && scale == 1 { 3 } else { 0 };
        let (low_bits, open_low_bits) =
            (value.offset.wrapping_add_signed(access.offset) & within_word, value.open & within_word);
        let case = Case {
            pattern: value.pattern,
            low_bits,
            open_low_bits,
            active,
            access: (access.space, access.is_store, access.bytes, access.layout, scale),
        };
        *self.known.entry(case).or_insert_with(|| {
            let pattern = self.wave.arithmetic.lanes(Value { offset: 0, ..value })?;
            if access.space == Space::Global {
                return passes::over_lines(access, &pattern, active, self.model.memory.line_bytes?.get());
            }
            let shared = self.model.shared_memory.as_ref()?;
            // Far from zero, so that a lane below the first does not wrap around.
            let from =
                |start: u32| value::each(&pattern, |own| own.wrapping_mul(scale.into()).wrapping_add(1 << 30 | start));
            let banking = if access.is_store { &shared.stores } else { &shared.loads };
            let mut spreads = (0..4)
                .filter(|it| it & !open_low_bits == 0)
                .map(|it| passes::over_banks(access, &from(low_bits + it), active, banking));
            let first = spreads.next()?;
            first.filter(|_| spreads.all(|other| other == first))
        })
    }
}
