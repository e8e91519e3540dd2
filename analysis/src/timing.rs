//! Runs the simulations that a report needs, and turns them into cycles, a budget and a bottleneck.

use std::cell::LazyCell;

use warpwave_findings::MemoryLevel;
use warpwave_ir::Kernel;
use warpwave_models::Model;

use crate::budget::Spent;
use crate::dependence::{Dependence, Dependences};
use crate::flow::Region;
use crate::pricing::Priced;
use crate::simulation::{Budget, CAUSES, Lost, Program, Setup, Steady};
use warpwave_findings::{Bottleneck, Bound, ByMemoryLevel, Cause, Estimate, Timeline, rounded};

/// A pipe that is busy for this share of the time is what sets the pace.
const SATURATED: f64 = 0.8;

#[derive(Clone, Copy)]
pub(crate) struct Experiment<'a> {
    pub kernel: &'a Kernel,
    pub region: &'a Region,
    pub priced: &'a Priced,
    pub model: &'a Model,
    pub dependences: Dependences<'a>,
    pub waves: f64,
    pub group_size: usize,
    pub memory: MemoryLevel,
}

pub(crate) struct Timing<'a> {
    pub estimate: Estimate,
    pub by_memory_level: ByMemoryLevel,
    pub budget: Spent<'a>,
    pub bottleneck: Bottleneck,
    pub bounds: Vec<Bound>,
    pub lone_wave_cycles: f64,
    pub waves_to_hide_latency: u32,
}

impl Timing<'_> {
    /// The tightest comes first.
    pub fn add_bound(&mut self, name: &str, cycles: f64) {
        self.bounds.push(Bound { name: name.into(), cycles: rounded(cycles, 2) });
        self.bounds.sort_by(|a, b| b.cycles.total_cmp(&a.cycles));
    }
}

impl<'a> Experiment<'a> {
    pub fn run(&self, program: &Program, is_by_step: bool) -> Timing<'a> {
        let loads: Vec<_> = program.pipe_loads.iter().copied().filter(|(_, load)| *load > 0.0).collect();
        let busiest = loads.iter().map(|(_, load)| *load).fold(0.0, f64::max);
        let (floor, peak_cycles) = (self.floor(program), self.priced.peak_cycles());
        let estimate = |cycles: f64| Estimate {
            cycles: rounded(cycles, 2),
            fma_utilization: peak_cycles.map(|peak| rounded(peak / cycles, 6)),
        };
        let lone = LazyCell::new(|| self.lone_cycles(program, self.memory));
        let mut lost = Lost::new(if is_by_step { self.priced.steps.len() } else { 0 });
        let runs = self.simulate(program, || *lone, Some(&mut lost));
        let exact = mean(&runs, |steady| steady.cycles).max(floor);
        let cycles = estimate(exact).cycles;
        let budget = Spent::new(self.priced, cycles, lost);
        let spent = budget.total;
        // Faster loads cannot help a loop that is at its bound, or that hardly stands still for them.
        let can_gain = exact > 1.002 * floor && spent[Cause::GlobalMemory as usize] > 0.001 * exact;
        // Slower ones cannot hurt where a lone wave does not notice them, or where there are waves to spare.
        let can_lose = |slower| slower > *lone && self.setup().ample_waves(program, slower, exact) as f64 > self.waves;
        let at = |level: MemoryLevel| {
            let lone_there = LazyCell::new(|| self.lone_cycles(program, level));
            let can_differ = || if level < self.memory { can_gain } else { self.waves <= 1.0 || can_lose(*lone_there) };
            if level == self.memory || !program.waits_for_memory || !can_differ() {
                return exact;
            }
            // A slower memory can win by a hair through a luckier order of waves. That is noise, not a finding.
            let other = mean(&runs, |steady| steady.cycles_with(level, || *lone_there)).max(floor);
            if level > self.memory { other.max(exact) } else { other.min(exact) }
        };
        let [l1, l2, dram] = MemoryLevel::ALL.map(at);
        let lone_wave_cycles = if self.waves == 1.0 { cycles } else { rounded(*lone, 2) };

        let pipes =
            loads.iter().filter_map(|&(resource, load)| Some((self.priced.resources[resource].name.as_deref()?, load)));
        let mut timing = Timing {
            estimate: estimate(exact),
            by_memory_level: ByMemoryLevel { l1: estimate(l1.min(l2)), l2: estimate(l2), dram: estimate(dram.max(l2)) },
            bottleneck: self.bottleneck(cycles, &spent, &loads),
            budget,
            bounds: Vec::new(),
            lone_wave_cycles,
            // Within 2% of the pipe's pace counts as hidden.
            waves_to_hide_latency: (0.98 * lone_wave_cycles / busiest.max(1.0)).ceil().max(1.0) as u32,
        };
        pipes.for_each(|(name, cycles)| timing.add_bound(name, cycles));
        timing.add_bound("wave", program.wave_pace / self.waves);
        timing
    }

    /// The estimate alone.
    pub fn cycles(&self) -> f64 {
        let program = self.program();
        let runs = self.simulate(&program, || self.lone_cycles(&program, self.memory), None);
        mean(&runs, |steady| steady.cycles).max(self.floor(&program))
    }

    fn lone_cycles(&self, program: &Program, memory: MemoryLevel) -> f64 {
        Steady::of_lone_wave(program, Setup { memory, ..self.setup() }).cycles
    }

    /// A window of the simulation can end a hair under a bound that no real run can beat.
    fn floor(&self, program: &Program) -> f64 {
        program.bound(self.waves).0.max(self.priced.peak_cycles().unwrap_or(0.0)).max(0.01)
    }

    pub fn timeline(&self, waits: &[Dependence]) -> Timeline {
        let program = self.program();
        Steady::new(&program, self.setup(), || self.lone_cycles(&program, self.memory), None).timeline(waits)
    }

    pub fn program(&self) -> Program<'_> {
        Program::new(self.kernel, self.region, self.priced, self.model, self.dependences)
    }

    fn setup(&self) -> Setup {
        Setup { memory: self.memory, waves: self.waves.ceil() as usize, group_size: self.group_size }
    }

    /// With a fractional occupancy some SIMDs have one wave less than the others. Each kind comes with its share.
    fn simulate<'p>(
        &self,
        program: &'p Program,
        lone_cycles: impl Fn() -> f64,
        mut lost: Option<&mut Lost>,
    ) -> Vec<(f64, Steady<'p>)> {
        let share_with_fewer = self.waves.ceil() - self.waves;
        let kinds = [(1.0 - share_with_fewer, self.waves.ceil()), (share_with_fewer, self.waves.floor())];
        let busy = kinds.into_iter().filter(|&(share, waves)| share > 0.0 && waves > 0.0);
        let mut steady = |waves: f64| {
            Steady::new(program, Setup { waves: waves as usize, ..self.setup() }, &lone_cycles, lost.take())
        };
        busy.map(|(share, waves)| (share, steady(waves))).collect()
    }

    fn bottleneck(&self, cycles: f64, budget: &Budget, loads: &[(usize, f64)]) -> Bottleneck {
        let spent = |cause: &Cause| budget[*cause as usize];
        if spent(&Cause::FmaAtPeak) + spent(&Cause::FmaBelowPeak) >= SATURATED * cycles {
            return Bottleneck::FmaPipe;
        }
        // A saturated memory pipe is the limit, whatever the waves happen to be waiting for.
        let saturated = loads.iter().filter(|(_, load)| *load >= SATURATED * cycles).max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some(bottleneck) = saturated.and_then(|&(resource, _)| self.bandwidth_of(resource)) {
            return bottleneck;
        }
        // Is the SIMD mostly busy, or is it waiting? The largest cause of that kind is named.
        let is_activity = |cause: &Cause| *cause <= Cause::BankConflicts;
        let is_busy = saturated.is_some()
            || Cause::ALL.iter().filter(|it| is_activity(it)).map(spent).sum::<f64>() >= SATURATED * cycles;
        let candidates =
            Cause::ALL.iter().copied().filter(|cause| *cause > Cause::FmaBelowPeak && is_activity(cause) == is_busy);
        match candidates.filter(|cause| spent(cause) > 0.0).max_by(|a, b| spent(a).total_cmp(&spent(b))) {
            Some(Cause::BankConflicts) => Bottleneck::BankConflicts,
            Some(Cause::Dependences) => Bottleneck::Dependences,
            Some(Cause::SharedMemory) => Bottleneck::SharedLatency,
            Some(Cause::GlobalMemory) => Bottleneck::GlobalLatency,
            Some(Cause::ConstantMemory) => Bottleneck::ConstantMemory,
            Some(Cause::Barriers) => Bottleneck::Barriers,
            Some(Cause::Branches) => Bottleneck::Branches,
            _ => Bottleneck::OtherWork,
        }
    }

    /// The kind of memory that takes most of a pipe's time, if it is a memory pipe.
    fn bandwidth_of(&self, resource: usize) -> Option<Bottleneck> {
        let mut users = [0; CAUSES];
        for (step, count) in self.priced.steps.counted() {
            // Apart from its own pipe, a matrix instruction only queues for shared memory.
            let cause = if step.class.is_matrix() { Cause::SharedMemory } else { step.wait_cause() };
            users[cause as usize] += u64::from(count) * u64::from(self.priced.demand(step, resource));
        }
        match Cause::ALL.iter().copied().max_by_key(|&cause| users[cause as usize])? {
            _ if self.priced.resources[resource].queue == 0 => None,
            Cause::SharedMemory => Some(Bottleneck::SharedBandwidth),
            Cause::GlobalMemory => Some(Bottleneck::L1Bandwidth),
            Cause::ConstantMemory => Some(Bottleneck::ConstantMemory),
            _ => None,
        }
    }
}

/// The SIMDs' rates add up.
fn mean(runs: &[(f64, Steady)], cycles: impl Fn(&Steady) -> f64) -> f64 {
    1.0 / runs.iter().map(|(share, steady)| share / cycles(steady)).sum::<f64>()
}
