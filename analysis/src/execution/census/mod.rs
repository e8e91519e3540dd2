//! Counts what a block runs in a made-up launch: it is the only block, and all its arguments are one number.

mod touches;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;
use warpwave_ir::{BlockShape, Flow, Instruction, InstructionId, Kernel, Layout, Space};
use warpwave_models::Model;

pub(crate) use self::touches::made_up_touches;
use super::blocks::{BlockTrace, Executor, Guess, Shape, Tally, scatter};
use super::branch::Branch;
use super::launch::{Launch, USUAL_BLOCK};
use crate::index::LoopId;
use crate::passes::ControlFlow;

const ARGUMENT_WORDS: usize = 1024;

/// Each amount is the mean over the block's waves.
#[derive(Clone)]
pub(crate) struct Census {
    /// For each instruction.
    pub executions: Vec<f64>,
    /// Those that data ends. Each has made one trip.
    pub open_loops: BTreeSet<LoopId>,
    /// Data may lead to code that has not run.
    pub has_guessed_a_way: bool,
    /// The code that data all but never leads to.
    pub rare: Vec<Range<InstructionId>>,
    /// The different bytes that a wave stores or, where most threads store nothing, that it loads.
    pub own_bytes: f64,
    pub flops: f64,
    /// The turns that its atomic operations take at their addresses in global memory.
    pub atomics: f64,
    /// The instructions of the busiest wave, over the mean.
    pub imbalance: f64,
    pub scatter: Option<(f64, InstructionId)>,
}

impl Census {
    /// `None` where the block cannot be followed to its end.
    pub fn take(
        (kernel, flow): (&Kernel, &ControlFlow),
        model: &Model,
        block: Option<BlockShape>,
        number: u32,
    ) -> Option<Self> {
        in_made_up_launch((kernel, flow), model, (block, [1; 3]), number, |executor| {
            let trace = executor.block([0; 3]).ok()?;
            Some(Self::of(kernel, flow, model, &trace, &executor.shapes()))
        })
    }

    fn of(kernel: &Kernel, flow: &ControlFlow, model: &Model, trace: &BlockTrace, shapes: &[Shape]) -> Self {
        let (tallies, waves) = (trace.tallies(kernel.code.len(), shapes), trace.waves.len() as f64);
        let guessed = |test: fn(Guess) -> bool| trace.guesses.iter().filter(move |it| test(*it.1)).map(|it| *it.0);
        let skipped = |at: InstructionId| match kernel[at].flow {
            Flow::Jump(target) if (Branch { kernel, flow, at }).skips_range_reduction() => Some(at..target),
            _ => None,
        };
        let [loaded, stored] = [false, true].map(|stores| different_bytes(kernel, trace, shapes, stores) / waves);
        let flops = kernel.code.iter().zip(&tallies).map(|(it, tally)| it.flops() as f64 * tally.effective);
        // One whose address depends on data takes a turn at least.
        let turns = |(it, tally): (&Instruction, &Tally)| match it.access.map(|it| (it.space, it.layout)) {
            Some((Space::Global, Layout::Atomic)) => tally.collisions.max(tally.effective),
            _ => 0.0,
        };
        let lengths = Vec::from_iter(trace.waves.iter().map(|wave| wave.weights().iter().sum::<f64>()));
        Self {
            executions: tallies.iter().map(|tally| tally.executions / waves).collect(),
            open_loops: guessed(|it| matches!(it, Guess::Trips(_)))
                .filter_map(|id| flow.real_loops_around(id).next())
                .collect(),
            has_guessed_a_way: guessed(|it| matches!(it, Guess::Taken | Guess::NotTaken | Guess::FirstCase))
                .any(|at| skipped(at).is_none()),
            rare: guessed(|it| it == Guess::Taken).filter_map(skipped).collect(),
            own_bytes: if stored < f64::from(kernel.wave_size) { loaded } else { stored },
            flops: flops.sum::<f64>() / waves,
            atomics: kernel.code.iter().zip(&tallies).map(turns).sum::<f64>() / waves,
            imbalance: lengths.iter().copied().fold(0.0, f64::max) * waves / lengths.iter().sum::<f64>().max(1.0),
            scatter: scatter(kernel, &tallies, model.memory.sector().into()),
        }
    }
}

fn in_made_up_launch<T>(
    (kernel, flow): (&Kernel, &ControlFlow),
    model: &Model,
    (block, grid): (Option<BlockShape>, [u32; 3]),
    number: u32,
    attempt: impl Fn(&Executor) -> Option<T>,
) -> Option<T> {
    kernel.entry.as_ref().filter(|_| !kernel.truncated)?;
    // The second is for sizes of 64 bits.
    [[number, number], [number, 0]].into_iter().find_map(|pair| {
        let (arguments, block) = (pair.repeat(ARGUMENT_WORDS / 2), block.or(Some(USUAL_BLOCK)));
        let launch = Launch { block, grid: Some(grid), arguments, is_made_up: true, ..Launch::default() };
        attempt(&Executor::new((kernel, flow), model, &launch, BTreeMap::new(), true))
    })
}

/// All pointers are equal, so a further array with the same indices adds nothing.
fn different_bytes(kernel: &Kernel, trace: &BlockTrace, shapes: &[Shape], stores: bool) -> f64 {
    let is_meant =
        |id: InstructionId| kernel[id].access.is_some_and(|it| it.space == Space::Global && it.is_store == stores);
    let mut by_access = FxHashMap::<_, f64>::default();
    for wave in &trace.waves {
        for (step, weight) in wave.steps.iter().zip(wave.weights()).filter(|(it, _)| it.address != 0 && is_meant(it.id))
        {
            // The trips that were skipped find new data only if those of the sample do.
            let bytes = shapes[step.shape].tally.used_bytes;
            by_access.entry((step.address, step.id)).and_modify(|all| *all = bytes).or_insert(weight * bytes);
        }
    }
    let mut by_address = BTreeMap::<u64, f64>::new();
    for ((address, _), bytes) in by_access {
        by_address.entry(address).and_modify(|most| *most = most.max(bytes)).or_insert(bytes);
    }
    by_address.values().fold(0.0, |all, own| all + own)
}
