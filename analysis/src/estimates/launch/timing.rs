//! Adds up the time of a launch: its rounds of blocks, the last of them, and its own cost, at the clock that the device
//! sustains.

use warpwave_findings::WorkShare;
use warpwave_ir::Unit as WorkUnit;
use warpwave_models::Machine;

use super::loads::Loads;
use super::plan::Plan;
use super::programs::{BlockPrograms, Change, Compiler};
use super::schedule::last_end;
use super::stopwatch::Profile;
use super::unit::Unit;
use crate::execution::{Journey, Tally};
use crate::simulation::Supply;

/// Blocks whose times deviate by less than this share count as alike.
const ALIKE: f64 = 0.06;
/// Only so many of the last rounds of unequal blocks are dealt out one by one.
const DEALT_ROUNDS: u64 = 4;
/// A clock that the first guess misses by less is not worth another simulation.
const CLOCK_TOLERANCE: f64 = 1.01;
const MOST_DEALT_BLOCKS: u64 = 200_000;

/// A launch's programs, which can be timed on any device with the same pipes.
pub(super) struct Workload<'a> {
    pub plan: &'a Plan,
    pub main: Option<WorkShare>,
    /// The kinds that are simulated, the weightiest first.
    programs: Vec<(usize, BlockPrograms)>,
    /// For each kind: the place among those of the one that stands for it, and how many times that one's work it has.
    stand_ins: Vec<(usize, f64)>,
    /// Of the whole grid.
    pub loads: Loads,
}

/// How the blocks meet the device.
#[derive(Clone, Copy)]
pub(super) struct Conditions {
    pub resident: u64,
    /// All units have the same work to the end, as if blocks could be split.
    pub is_balanced: bool,
    pub starts_are_free: bool,
}

pub(super) struct Timing {
    pub clock_mhz: f64,
    pub microseconds: f64,
    /// Without the launch's own cost, and without the tail. What it attributes to no instruction goes to starting blocks.
    pub profile: Profile,
    pub tail_cycles: f64,
    /// What each level could move in a cycle, on the whole device.
    pub rates: [f64; 3],
    /// Those that atomic operations on one address take at least.
    pub atomic_cycles: f64,
}

impl Timing {
    pub fn without_tail(&self) -> f64 {
        self.microseconds - self.tail_cycles / self.clock_mhz
    }
}

impl<'a> Workload<'a> {
    pub fn new(plan: &'a Plan, machine: &Machine, change: Option<Change>) -> Self {
        let (kinds, main) = (&plan.sample.kinds, plan.main_work());
        let chosen = &plan.simulated;
        let compiler = Compiler { plan, model: &machine.model, main: main.as_ref(), change };
        let compile = |(index, &kind): (usize, &usize)| match plan.rehearsals.get(index) {
            Some(rehearsal) => (kind, compiler.rehearsed(rehearsal, &kinds[kind].tallies)),
            None => (kind, compiler.block(&kinds[kind].trace)),
        };
        let programs = Vec::from_iter(chosen.iter().enumerate().map(compile));
        let nearest = |own: usize| {
            let ratios = chosen.iter().map(|&kind| kinds[own].work / kinds[kind].work).enumerate();
            ratios.min_by(|a, b| a.1.ln().abs().total_cmp(&b.1.ln().abs())).unwrap_or_default()
        };
        let mut workload =
            Self { plan, main, programs, stand_ins: (0..kinds.len()).map(nearest).collect(), loads: Loads::default() };
        for (index, (_, programs)) in workload.programs.iter().enumerate() {
            let blocks = workload.blocks_like(index);
            workload.loads.add(programs, blocks, plan.simds);
        }
        workload
    }

    /// How many blocks of a simulated kind do the work of all those that it stands for.
    fn blocks_like(&self, simulated: usize) -> f64 {
        let kinds = self.plan.sample.kinds.iter().zip(&self.stand_ins).filter(|(_, (own, _))| *own == simulated);
        kinds.map(|(kind, (_, ratio))| kind.blocks * ratio).sum()
    }

    pub fn conditions(&self) -> Conditions {
        Conditions { resident: self.plan.rounds.resident_blocks, is_balanced: false, starts_are_free: false }
    }

    /// The clock depends on how dense the work is, and that on the time. So the bounds give a first guess.
    pub fn time(&self, machine: &Machine, conditions: Conditions) -> Timing {
        let rounds = &self.plan.rounds;
        let in_memory = self
            .loads
            .bytes
            .iter()
            .zip(self.rates(machine, machine.device.boost_mhz))
            .map(|(bytes, rate)| bytes / rate);
        let in_pipes = self.loads.pipes().map(|(_, cycles)| cycles / rounds.units.min(rounds.blocks) as f64);
        let first =
            self.time_at(machine, conditions, self.clock(machine, in_pipes.chain(in_memory).fold(1.0, f64::max)));
        let clock_mhz = self.clock(machine, first.microseconds * first.clock_mhz);
        if clock_mhz > CLOCK_TOLERANCE * first.clock_mhz { self.time_at(machine, conditions, clock_mhz) } else { first }
    }

    fn time_at(&self, machine: &Machine, conditions: Conditions, clock_mhz: f64) -> Timing {
        let (plan, costs) = (self.plan, &machine.model.launch);
        let (blocks, units) = (plan.rounds.blocks, plan.rounds.units);
        let is_steady = conditions.is_balanced || blocks > units * conditions.resident;
        let resident = if is_steady { conditions.resident } else { conditions.resident.min(blocks.div_ceil(units)) };
        let (slots, rates) = (units * resident, self.rates(machine, clock_mhz));
        let turnover = costs.block_cycles + costs.wave_cycles * plan.block_waves() as f64;
        let unit = |own: u64, on_device: u64| Unit {
            machine,
            simds: plan.simds,
            instructions: plan.kernel.code.len(),
            blocks: own as usize,
            supply: self.supply(machine, clock_mhz, rates.map(|rate| rate * own as f64 / on_device as f64)),
            turnover: turnover * f64::from(!conditions.starts_are_free),
        };
        let round_of = |programs: &BlockPrograms| match is_steady {
            true => unit(resident, slots).steady_round(programs),
            false => unit(resident, blocks).lone_round(programs),
        };
        let rounds = Vec::from_iter(self.programs.iter().map(|(_, programs)| round_of(programs)));
        let mut profile = Profile::new(plan.kernel.code.len());
        for (index, round) in rounds.iter().enumerate() {
            profile.add(round, self.blocks_like(index) / if resident > 1 { slots } else { slots.min(blocks) } as f64);
        }
        let lengths = Vec::from_iter(self.stand_ins.iter().map(|&(own, ratio)| ratio * rounds[own].cycles));
        // How much sooner a round ends that has only so many blocks on the device.
        let gain =
            |left: u64| unit(left.div_ceil(units), left).lone_round(&self.programs[0].1).cycles / rounds[0].cycles;
        let end = match self.mean_if_alike(&lengths) {
            _ if conditions.is_balanced => profile.cycles,
            Some(mean) if !is_steady => mean,
            Some(mean) if blocks % slots == 0 => mean * (blocks / slots) as f64,
            Some(mean) => mean * ((blocks / slots) as f64 + gain(blocks % slots)),
            None => self.dealt_out(&lengths, resident, if resident > 1 { gain(units) } else { 1.0 }),
        };
        self.with_floors(machine, conditions, clock_mhz, &profile, end)
    }

    /// Atomics and the dispatch of blocks set floors of their own. `balanced` is the time if all units ended together.
    fn with_floors(
        &self,
        machine: &Machine,
        conditions: Conditions,
        clock_mhz: f64,
        balanced: &Profile,
        end: f64,
    ) -> Timing {
        let (costs, tail_cycles) = (&machine.model.launch, (end - balanced.cycles).max(0.0));
        let dispatch = if conditions.starts_are_free { 0.0 } else { costs.dispatch_nanoseconds * clock_mhz / 1000.0 };
        let atomic_cycles = self.collisions() * machine.model.caches.atomic_cycles;
        let mut profile = Profile::new(self.plan.kernel.code.len());
        profile.add(balanced, (end.max(atomic_cycles) - tail_cycles) / balanced.cycles.max(f64::MIN_POSITIVE));
        profile.cycles = profile.cycles.max(dispatch * self.plan.rounds.blocks as f64 - tail_cycles);
        let microseconds = costs.microseconds + (profile.cycles + tail_cycles) / clock_mhz;
        Timing { clock_mhz, microseconds, profile, tail_cycles, rates: self.rates(machine, clock_mhz), atomic_cycles }
    }

    fn mean_if_alike(&self, lengths: &[f64]) -> Option<f64> {
        let mean_of = |figure: &dyn Fn(f64) -> f64| {
            let kinds = self.plan.sample.kinds.iter().zip(lengths);
            kinds.map(|(kind, &length)| kind.blocks * figure(length)).sum::<f64>() / self.plan.rounds.blocks as f64
        };
        let mean = mean_of(&|length| length);
        (mean_of(&|length| (length - mean).powi(2)).sqrt() <= ALIKE * mean).then_some(mean)
    }

    /// `alone` is the share of its time that a block takes with a unit to itself.
    fn dealt_out(&self, lengths: &[f64], resident: u64, alone: f64) -> f64 {
        let (sample, units) = (&self.plan.sample, self.plan.rounds.units);
        let (blocks, slots) = (sample.blocks(), units * resident);
        let first =
            (blocks.div_ceil(slots).saturating_sub(DEALT_ROUNDS) * slots).max(blocks.saturating_sub(MOST_DEALT_BLOCKS));
        let last =
            Vec::from_iter((first..blocks).map(|it| sample.interpolate(sample.block_at(it), |kind| lengths[kind])));
        let all: f64 = sample.kinds.iter().zip(lengths).map(|(kind, length)| kind.blocks * length).sum();
        let speed = |own: usize| 1.0 / (alone + (1.0 - alone) * (own - 1) as f64 / (resident - 1).max(1) as f64);
        let before = (all - last.iter().sum::<f64>()).max(0.0) / slots as f64;
        before + last_end(last.into_iter(), units as usize, resident as usize, speed)
    }

    /// The atomic operations on the address that has most.
    fn collisions(&self) -> f64 {
        let on_one = |(tally, journey): (&Tally, &Journey)| match tally.collisions >= tally.lanes {
            true => journey.sharing * tally.collisions,
            // Where lanes have addresses of their own, so have the waves of a block.
            false => journey.sharing * tally.collisions / tally.executions * self.plan.rounds.blocks as f64,
        };
        self.plan.tallies.iter().zip(&self.plan.journeys).map(on_one).fold(0.0, f64::max)
    }

    /// For a launch of so many cycles. Power rises with the share of the peak that the work reaches, and the clock falls.
    fn clock(&self, machine: &Machine, cycles: f64) -> f64 {
        let (costs, density) = (&machine.model.launch, self.loads.peak_cycles / self.plan.rounds.units as f64 / cycles);
        let is_matrix = self.main.as_ref().is_some_and(|main| main.unit == WorkUnit::Matrix);
        let dense = if is_matrix { costs.matrix_clock } else { costs.vector_clock };
        let share = costs.light_clock + (dense - costs.light_clock) * density.min(1.0);
        self.plan.clock_mhz.unwrap_or(share * machine.device.boost_mhz)
    }

    /// DRAM loses time where it turns between reading and writing.
    fn rates(&self, Machine { model, device, .. }: &Machine, clock_mhz: f64) -> [f64; 3] {
        let (read, written) = (self.plan.bytes(|_, it| it.dram_read), self.plan.bytes(|_, it| it.dram_write));
        let writing = written / (read + written).max(1.0);
        let one_way =
            model.launch.read_efficiency + writing * (model.launch.write_efficiency - model.launch.read_efficiency);
        let efficiency = one_way + 2.0 * writing.min(1.0 - writing) * (model.memory.dram_efficiency - one_way);
        let last_level = if model.caches.last_level_mib > 0.0 { model.caches.last_level_rate } else { f64::INFINITY };
        let [l2, last_level] = [model.caches.l2_rate, last_level].map(|rate| rate * f64::from(device.cores));
        [l2, last_level, 1000.0 * device.memory_gb_per_s * efficiency / clock_mhz]
    }

    fn supply(&self, Machine { model, device, .. }: &Machine, clock_mhz: f64, rates: [f64; 3]) -> Supply {
        let (l2, has_last_level) = (f64::from(model.memory.l2), model.caches.last_level_mib > 0.0);
        // What lies beyond L2 has its own clock.
        let beyond = |cycles: u32| l2 + (f64::from(cycles) - l2) * clock_mhz / device.boost_mhz;
        Supply {
            l1_latency: model.memory.l1.into(),
            latencies: [
                l2,
                if has_last_level { beyond(model.caches.last_level_latency) } else { l2 },
                beyond(model.memory.dram),
            ],
            rates,
            port_rate: model.caches.port_rate * f64::from(device.cores) / self.plan.rounds.units as f64,
            queue_cycles: model.launch.queue_cycles,
            spread: model.memory.spread,
        }
    }
}
