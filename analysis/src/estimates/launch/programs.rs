//! Turns the traces of one kind of block into programs for the simulator: the whole block with its loops cut short,
//! and each loop on its own.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use warpwave_findings::{MemoryLevel, RegionKind, WorkShare};
use warpwave_ir::{InstructionId, Space};
use warpwave_models::Model;

use super::plan::Plan;
use crate::execution::{BlockTrace, CopySize, Journey, Played, Rehearsal, Script, Tally, Touch, Touches, TraceStep};
use crate::index::LoopId;
use crate::passes::Region;
use crate::simulation::{Job, Pricer, Program, Step, Transfer};

/// A way in which the code or its data might be other than it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change<'a> {
    /// Each access of this kind moves only the bytes that it uses.
    Coalesced {
        stores: bool,
    },
    /// In these accesses.
    NoBankConflicts(&'a [InstructionId]),
    NoSpills,
    /// Each lane of an access whose address is not known goes to a sector of its own.
    Scattered,
}

/// One way through the code, and its program.
pub(super) struct Route {
    pub trace: Vec<InstructionId>,
    pub program: Program,
}

/// Waves of one block that run together.
pub(super) struct Team {
    pub routes: Vec<Route>,
    /// For each wave.
    pub route_of: Vec<usize>,
    /// How often a block runs it.
    pub times: f64,
    /// Where its waves have roles.
    pub script: Option<Script>,
}

impl Team {
    pub fn waves(&self) -> impl Iterator<Item = &Route> {
        self.route_of.iter().map(|&route| &self.routes[route])
    }

    pub fn steps(&self) -> usize {
        self.waves().map(|route| route.program.steps.len()).sum()
    }
}

pub(super) struct BlockPrograms {
    pub whole: Team,
    /// The trips that `whole` leaves out.
    pub loops: Vec<Team>,
}

impl BlockPrograms {
    pub fn teams(&self) -> impl Iterator<Item = &Team> {
        [&self.whole].into_iter().chain(&self.loops)
    }
}

/// For one wave in one loop.
#[derive(Default)]
struct LoopSample<'t> {
    /// The first half of the repeat that stands for the most steps, and how many those are.
    steps: &'t [TraceStep],
    stands_for: f64,
    /// The steps that all its repeats stand for.
    left_out: f64,
}

pub(super) struct Compiler<'a> {
    pub plan: &'a Plan,
    pub model: &'a Model,
    pub main: Option<&'a WorkShare>,
    pub change: Option<Change<'a>>,
}

impl Compiler<'_> {
    fn all_that_runs(&self) -> Region {
        let all = self.plan.kernel.ids().filter(|id| self.plan.tallies[id.index()].executions > 0.0).collect();
        Region::new(&self.plan.kernel, RegionKind::StraightLine, all)
    }

    /// `tallies` are those of the whole block, of which the rehearsal may have only the start.
    pub fn rehearsed(&self, rehearsal: &Rehearsal, tallies: &[Tally]) -> BlockPrograms {
        let (kernel, all, (ways, route_of)) = (&self.plan.kernel, self.all_that_runs(), rehearsal.routes());
        let pricer = Pricer::new(kernel, &all, self.model, self.main, self.plan.simds as u32);
        let accesses =
            kernel.ids().zip(tallies).filter(|(id, tally)| kernel[*id].access.is_some() && tally.executions > 0.0);
        // The script says which executions of a bulk copy move anything.
        let costs = BTreeMap::from_iter(accesses.map(|(id, &tally)| match kernel[id].is_bulk_copy() {
            true => {
                (id, self.cost(id, &Tally { executions: tally.effective.max(1.0), ..tally }, rehearsal.copies.get(&id)))
            }
            false => (id, self.cost(id, &tally, None)),
        }));
        let route = |played: &[Played]| {
            let mut route =
                self.route(&pricer, RegionKind::StraightLine, played.iter().map(|it| it.id).collect(), &costs);
            route.program.follow_script(played);
            route
        };
        let has_work = kernel.ids().any(|id| kernel[id].flops() > 0 && tallies[id.index()].effective > 0.0);
        let weight = |id: InstructionId| if has_work { kernel[id].flops() as f64 } else { 1.0 };
        let done: f64 =
            rehearsal.parts.iter().flat_map(|part| &part.steps).filter(|it| !it.is_off).map(|it| weight(it.id)).sum();
        let in_all: f64 = kernel.ids().map(|id| weight(id) * tallies[id.index()].effective).sum();
        let times = if rehearsal.is_whole { 1.0 } else { (in_all / done.max(1.0)).max(1.0) };
        let whole = Team {
            routes: ways.into_iter().map(route).collect(),
            route_of,
            times,
            script: Some(rehearsal.script.clone()),
        };
        BlockPrograms { whole, loops: Vec::new() }
    }

    pub fn block(&self, trace: &BlockTrace) -> BlockPrograms {
        let all = self.all_that_runs();
        let pricer = Pricer::new(&self.plan.kernel, &all, self.model, self.main, self.plan.simds as u32);
        let mut samples = BTreeMap::<LoopId, BTreeMap<usize, LoopSample>>::new();
        for (index, wave) in trace.waves.iter().enumerate() {
            for (number, repeat) in wave.repeats.iter().enumerate().filter(|(_, it)| it.steps.start < it.middle) {
                let sample = samples.entry(repeat.of).or_default().entry(index).or_default();
                let stands_for = wave.reruns(number) * repeat.steps.len() as f64;
                if stands_for >= sample.stands_for {
                    (sample.steps, sample.stands_for) = (&wave.steps[repeat.steps.start..repeat.middle], stands_for);
                }
                sample.left_out += stands_for;
            }
        }
        let of_loop = |waves: &BTreeMap<usize, LoopSample>| {
            let team = self.team(&pricer, RegionKind::Loop, waves.values().map(|sample| sample.steps));
            Team { times: waves.values().map(|sample| sample.left_out).sum::<f64>() / team.steps() as f64, ..team }
        };
        BlockPrograms {
            whole: self.team(&pricer, RegionKind::StraightLine, trace.waves.iter().map(|wave| &wave.steps[..])),
            loops: samples.values().map(of_loop).filter(|team| team.times > 0.0).collect(),
        }
    }

    /// Waves that go the same way share a program, in which each access has its mean cost.
    fn team<'t>(&self, pricer: &Pricer, kind: RegionKind, waves: impl Iterator<Item = &'t [TraceStep]>) -> Team {
        let (mut ways, mut route_of) =
            (IndexMap::<Vec<InstructionId>, BTreeMap<InstructionId, Tally>>::new(), Vec::new());
        for steps in waves {
            let way = ways.entry(steps.iter().map(|step| step.id).collect());
            route_of.push(way.index());
            let tallies = way.or_default();
            for step in steps.iter().filter(|step| self.plan.kernel[step.id].access.is_some()) {
                tallies.entry(step.id).or_default().add(step.tally(&self.plan.shapes), 1.0);
            }
        }
        let route = |(trace, tallies): (_, BTreeMap<InstructionId, Tally>)| {
            let costs = tallies.iter().map(|(&id, tally)| (id, self.cost(id, tally, None))).collect();
            self.route(pricer, kind, trace, &costs)
        };
        Team { routes: ways.into_iter().map(route).collect(), route_of, times: 1.0, script: None }
    }

    fn route(
        &self,
        pricer: &Pricer,
        kind: RegionKind,
        trace: Vec<InstructionId>,
        costs: &BTreeMap<InstructionId, (u32, Option<Transfer>)>,
    ) -> Route {
        let kernel = &self.plan.kernel;
        let touches = costs.iter().map(|(&id, &(cycles, _))| (id, Touch { cycles, ..Touch::default() }));
        let region = Region::new(kernel, kind, trace);
        let mut program = pricer.for_part(&region).program(&Touches(touches.collect()), MemoryLevel::L1);
        for (step, id) in program.steps.iter_mut().zip(&region.trace) {
            step.jobs.retain(|job| !matches!(job, Job::Access(_)));
            step.jobs.splice(..0, costs.get(id).and_then(|(_, transfer)| *transfer).map(Job::Transfer));
            if self.change == Some(Change::NoSpills) && kernel[*id].access.is_some_and(|it| it.space == Space::Local) {
                step.switch_off(None);
                step.hold = 0;
            }
        }
        program.link_region(kernel, &region, self.model);
        let mut trace = region.trace;
        if kind == RegionKind::StraightLine {
            program.steps.push(Step::end());
            trace.push(trace.last().copied().unwrap_or_default());
        }
        Route { trace, program }
    }

    /// Of one execution: its cycles in the banks or in L1, and what it asks of the levels beyond.
    fn cost(&self, id: InstructionId, tally: &Tally, copy: Option<&CopySize>) -> (u32, Option<Transfer>) {
        let (instruction, journey) = (&self.plan.kernel[id], self.plan.journeys[id.index()]);
        let mean = |sum: f64| sum / tally.executions;
        let Some(access) = instruction.access else { return (0, None) };
        let (mut cycles, bytes) = (mean(tally.cycles), mean(tally.sector_bytes));
        let mut transfer = Transfer {
            is_vector: access.space != Space::Constant,
            is_store: access.is_store,
            waits: journey.waits.map(|share| share * f64::from(bytes > 0.0)),
            bytes: by_level(journey).map(|it| it * bytes),
            bulk_bytes: f64::from(instruction.is_bulk_copy())
                * bytes
                * copy.map_or(1.0, |it| it.received / it.fetched.max(1.0)),
        };
        match (access.space, self.change) {
            (Space::Shared, Some(Change::NoBankConflicts(ids))) if ids.contains(&id) => {
                cycles = mean(tally.least_cycles)
            }
            (Space::Global, Some(Change::Coalesced { stores }))
                if stores == access.is_store && self.plan.is_wasteful(id) =>
            {
                let needed = self.needed(stores);
                (cycles, transfer.bytes) = (0.0, std::array::from_fn(|level| transfer.bytes[level] * needed[level]));
            }
            (Space::Global, Some(Change::Scattered)) if self.plan.has_guessed_address(id) => {
                let (lanes, memory) = (mean(tally.lanes), &self.model.memory);
                (cycles, transfer.bytes) =
                    (lanes / memory.lookup.lines_per_cycle, [lanes * f64::from(memory.sector()); 3]);
            }
            _ => {}
        }
        let goes_out = access.space != Space::Shared && (transfer.is_vector || bytes > 0.0);
        (cycles.round() as u32, goes_out.then_some(transfer))
    }

    /// The share of each level's bytes that wasteful loads or stores really use. One may use what another has fetched.
    fn needed(&self, stores: bool) -> [f64; 3] {
        let (plan, mut used, mut moved) = (self.plan, 0.0, [0.0; 3]);
        for id in plan
            .kernel
            .ids()
            .filter(|&id| plan.is_wasteful(id) && plan.kernel[id].access.is_some_and(|it| it.is_store == stores))
        {
            let (tally, ratios) = (plan.tallies[id.index()], by_level(plan.journeys[id.index()]));
            (used, moved) = (
                used + tally.used_bytes,
                std::array::from_fn(|level| moved[level] + ratios[level] * tally.sector_bytes),
            );
        }
        moved.map(|moved| (used / moved).min(1.0))
    }
}

fn by_level(journey: Journey) -> [f64; 3] {
    [journey.l2 + journey.merged - journey.spared, journey.past_l2, journey.dram_read + journey.dram_write]
}
