//! Turns a rehearsal into programs, and finds their steady pace.

use std::collections::{BTreeMap, BTreeSet};

use warpwave_findings::{MemoryLevel, RegionKind};
use warpwave_ir::InstructionId;

use super::cast::Cast;
use super::log::{Entry, Log};
use crate::estimates::budget::Budget;
use crate::estimates::priced_region::{Context, PricedRegion};
use crate::execution::{Played, Script};
use crate::index::WaveId;
use crate::passes::Region;
use crate::random::fraction;
use crate::simulation::{ComputeUnit, Program, Residents, Step, Time};

const RUNS: u64 = 3;
const AMPLE_ISSUES: usize = 200_000;
/// The share of a run in which the pipelines fill.
const WARM_UP: f64 = 0.3;

#[derive(Clone)]
pub(crate) struct Performance<'a> {
    pub(super) priced: &'a PricedRegion<'a>,
    pub(super) cast: &'a Cast,
    pub(super) ways: Vec<&'a [Played]>,
    pub(super) route_of: Vec<usize>,
    pub(super) programs: Vec<Program>,
    pub(super) script: Script,
    pub(super) residents: Residents,
}

/// One simulation.
pub(crate) struct Run {
    pub(super) log: Vec<Entry>,
    /// The time in which it is steady.
    pub(super) window: (Time, Time),
    cycles: f64,
}

impl<'a> Performance<'a> {
    pub fn new(priced: &'a PricedRegion<'a>, cast: &'a Cast, level: MemoryLevel) -> Self {
        let (Context { kernel, machine, .. }, (ways, route_of)) = (priced.context, cast.rehearsal.routes());
        let compile = |played: &&[Played]| {
            let region = Region::new(kernel, RegionKind::StraightLine, played.iter().map(|it| it.id).collect());
            let mut program = priced.pricer().for_part(&region).program(&priced.touches, level);
            program.link_region(kernel, &region, &machine.model);
            program.follow_script(played);
            program.steps.push(Step::end());
            program
        };
        let (programs, script) = (ways.iter().map(compile).collect(), cast.rehearsal.script.clone());
        Self { priced, cast, ways, route_of, programs, script, residents: cast.residents }
    }

    pub(super) fn played(&self, wave: WaveId) -> &'a [Played] {
        self.ways[self.route_of[wave.0 % self.route_of.len()]]
    }

    pub(super) fn program(&self, wave: WaveId) -> &Program {
        &self.programs[self.route_of[wave.0 % self.route_of.len()]]
    }

    /// Changes each execution of each instruction, for the waves of a block that pass a test.
    pub fn edit(&mut self, is_chosen: impl Fn(WaveId) -> bool, change: impl Fn(InstructionId, &mut Step)) {
        for (route, (program, played)) in self.programs.iter_mut().zip(&self.ways).enumerate() {
            if self.route_of.iter().enumerate().any(|(wave, &own)| own == route && is_chosen(WaveId(wave))) {
                program
                    .steps
                    .iter_mut()
                    .zip(*played)
                    .filter(|(_, it)| !it.is_off)
                    .for_each(|(step, it)| change(it.id, step));
            }
        }
    }

    /// With each execution of some instructions at another cost.
    pub fn with_steps<'s>(&self, steps: impl Iterator<Item = (InstructionId, &'s Step)>) -> Self {
        let (steps, mut changed) = (BTreeMap::from_iter(steps), self.clone());
        changed.edit(
            |_| true,
            |id, own| {
                if let Some(&step) = steps.get(&id) {
                    *own = Step {
                        meeting: own.meeting,
                        occurrence: own.occurrence,
                        inputs: std::mem::take(&mut own.inputs),
                        ..step.clone()
                    };
                }
            },
        );
        changed
    }

    /// SIMD time for as much work as one wave does in one iteration.
    pub fn cycles(&self) -> f64 {
        // Blocks that start at other times even each other out, as runs do.
        let runs = RUNS.div_ceil((self.residents.waves / self.residents.block_waves) as u64);
        (0..runs).map(|seed| self.run(seed).cycles).sum::<f64>() / runs as f64
    }

    pub fn run(&self, seed: u64) -> Run {
        let (Context { machine, region, .. }, residents) = (self.priced.context, self.residents);
        let round = self.priced.program.main_cycles().max(machine.model.memory.l2.into());
        let start = |wave: WaveId| (round * fraction(&[seed, (wave.0 / residents.block_waves) as u64])) as Time;
        let mut log = Log::new(residents.waves);
        let mut unit = ComputeUnit::new(machine, residents, seed, |wave| (self.program(wave), start(wave)), &mut log)
            .following(&machine.model, Some(&self.script));
        // A block that has ended starts again at once, so that the others never have the unit to themselves.
        let mut is_done = vec![false; residents.waves];
        // Those may starve another for ever, and many blocks show their pace long before each has ended.
        let issues = |waves: usize| (0..waves).map(|wave| self.played(WaveId(wave)).len()).sum::<usize>();
        let most_issues = (2 * issues(residents.waves)).min(AMPLE_ISSUES.max(2 * issues(residents.block_waves)));
        while is_done.contains(&false) && log.entries.len() < most_issues {
            unit.step(&mut log);
            let last = log.entries.pop_if(|entry| entry.index.0 == self.played(entry.wave).len());
            last.into_iter().for_each(|entry| is_done[entry.wave] = true);
        }
        let marks = Vec::from_iter(log.entries.iter().filter_map(|entry| Some((entry, self.progress(entry)?))));
        let end = log.entries.last().map_or(0, |entry| entry.started);
        let (window, pace) = match region.repeats() {
            true => steady_pace(&marks, residents.waves),
            false => ((0, end), end as f64 / marks.iter().map(|(_, share)| share).sum::<f64>().max(1.0)),
        };
        let cycles = (pace * residents.simds as f64).max(self.priced.program.main_cycles()).max(1.0);
        Run { log: log.entries, window, cycles }
    }

    /// The share of a run in which the copy engine is busy.
    pub fn copy_load(&self, run: &Run) -> f64 {
        let (kernel, start, end) = (self.priced.context.kernel, run.window.0 as f64, run.window.1 as f64);
        let copies = run.log.iter().filter(|entry| kernel[self.played(entry.wave)[entry.index].id].is_bulk_copy());
        copies.map(|entry| (entry.transfer.end.min(end) - entry.transfer.start.max(start)).max(0.0)).sum::<f64>()
            / (end - start).max(1.0)
    }

    /// The share of an iteration that an issue stands for: by the main work, or else by the region's first instruction.
    pub(super) fn progress(&self, entry: &Entry) -> Option<f64> {
        let (Context { kernel, region, .. }, id) = (self.priced.context, self.played(entry.wave)[entry.index].id);
        match self.priced.work.first().filter(|main| main.flops > 0) {
            Some(main) => self.program(entry.wave).steps[entry.index]
                .is_main
                .then(|| kernel[id].flops() as f64 / main.flops as f64),
            None => (id == region.trace[0]).then_some(1.0),
        }
    }

    /// For each step of the hot region, the time in which a wave stands there while its SIMD does none of the main work.
    pub fn losses(&self, run: &Run) -> Vec<Budget> {
        let (Context { kernel, region, .. }, residents) = (self.priced.context, self.residents);
        let (mut by_instruction, mut works) =
            (vec![Budget::default(); kernel.code.len()], vec![false; residents.waves]);
        run.log.iter().filter(|entry| self.progress(entry).is_some()).for_each(|entry| works[entry.wave] = true);
        let mut accounted_until = vec![run.window.0; residents.simds];
        // What a wave loses outside the region, as on a detour, goes to where it left the region.
        let (inside, mut places) = (BTreeSet::from_iter(&region.trace), vec![None; residents.waves]);
        for entry in run.log.iter().filter(|entry| works[entry.wave] && entry.issued <= run.window.1) {
            let (program, from) = (self.program(entry.wave), &mut accounted_until[residents.home_of(entry.wave).0]);
            for (until, step, cause) in entry.stalls(program) {
                let id = self.played(entry.wave)[step].id;
                places[entry.wave] = inside.get(&id).or(places[entry.wave].as_ref()).copied();
                if let Some(id) = places[entry.wave] {
                    by_instruction[id.index()][cause as usize] += until.saturating_sub(*from) as f64;
                }
                *from = until.max(*from);
            }
            *from = entry.main_work.as_ref().map_or(*from, |work| work.end.max(*from));
        }
        let iterations: f64 = run
            .log
            .iter()
            .filter(|it| (run.window.0..run.window.1).contains(&it.issued))
            .filter_map(|it| self.progress(it))
            .sum();
        let of_step = |id: &InstructionId| {
            std::mem::take(&mut by_instruction[id.index()]).map(|cycles| cycles / iterations.max(1.0))
        };
        region.trace.iter().map(of_step).collect()
    }
}

/// The time for one iteration, as the slope of a line through the marks. It holds until the first wave runs out of them.
fn steady_pace(marks: &[(&Entry, f64)], waves: usize) -> ((Time, Time), f64) {
    let time = |entry: &Entry| entry.main_work.as_ref().map_or(entry.started, |work| work.start);
    let mut of_waves = vec![(0usize, 0); waves];
    marks.iter().for_each(|(entry, _)| of_waves[entry.wave] = (of_waves[entry.wave].0 + 1, time(entry)));
    let most = of_waves.iter().map(|(count, _)| *count).max().unwrap_or(0);
    let end = of_waves.iter().filter(|(count, _)| 2 * count > most).map(|(_, last)| *last).min().unwrap_or(0);
    let mut points =
        Vec::from_iter(marks.iter().map(|(entry, share)| (time(entry), *share)).filter(|(time, _)| *time <= end));
    points.sort_by_key(|(time, _)| *time);
    points.drain(..(WARM_UP * points.len() as f64) as usize);
    let start = points.first().map_or(0, |(time, _)| *time);
    let line = Vec::from_iter(points.iter().scan(0.0, |done, &(time, share)| {
        *done += share;
        Some((*done - share, (time - start) as f64))
    }));
    let mean = |figure: &dyn Fn(&(f64, f64)) -> f64| line.iter().map(figure).sum::<f64>() / line.len() as f64;
    let (work, elapsed) = (mean(&|point| point.0), mean(&|point| point.1));
    let slope = mean(&|point| (point.0 - work) * (point.1 - elapsed)) / mean(&|point| (point.0 - work).powi(2));
    ((start, end), if slope.is_finite() { slope } else { end as f64 })
}
