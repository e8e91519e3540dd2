//! Prepares the hot region for the simulator once, so that each estimate can start from there.

use warpwave_findings::{Estimate, MemoryLevel, Trick, TrickKind, WorkShare, rounded};
use warpwave_ir::{BlockShape, Kernel};
use warpwave_models::Machine;

use super::budget::{Budget, StepBudgets};
use super::experiment::{Experiment, Precision};
use super::ledger::Ledger;
use super::memory::Accesses;
use super::roles::{Cast, Failure, Performance};
use crate::execution::{RegionFinder, Touches};
use crate::passes::dependence::{self, Dependence};
use crate::passes::occupancy::Footprint;
use crate::passes::{Region, mix};
use crate::settings::Settings;
use crate::simulation::{Pricer, Program, Residents};

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub kernel: &'a Kernel,
    pub machine: &'a Machine,
    pub settings: &'a Settings,
    pub finder: &'a RegionFinder<'a>,
    pub region: &'a Region,
    pub footprint: &'a Footprint<'a>,
    /// Per SIMD.
    pub waves: f64,
}

impl Context<'_> {
    /// Where the settings, the listing or a launch bound give it.
    pub fn block(self) -> Option<BlockShape> {
        let bound = self.footprint.block_size().map(|threads| BlockShape([threads, 1, 1]));
        self.settings.block_shape(self.kernel).or(bound)
    }
}

pub(crate) struct PricedRegion<'a> {
    pub context: Context<'a>,
    pub work: Vec<WorkShare>,
    pub touches: Touches,
    /// Through registers.
    pub dependences: Vec<Dependence>,
    pub program: Program,
    pub residents: Residents,
    /// Where the waves have roles: the block that they make up, or why they cannot be followed.
    pub cast: Option<Result<Cast, Failure>>,
}

impl<'a> PricedRegion<'a> {
    pub fn new(context: Context<'a>) -> Self {
        let Context { kernel, machine, settings, finder, region, .. } = context;
        let mut touches = Touches::new(kernel, &finder.flow, region, &machine.model, settings.block_shape(kernel));
        let cast = Cast::new(context);
        let Some(Ok(own)) = &cast else { return Self { cast, ..Self::with_touches(context, touches) } };
        own.copied_bytes().for_each(|(id, bytes)| touches.0.entry(id).or_default().bulk_bytes = bytes);
        let context = Context { waves: own.residents.waves_per_simd(), ..context };
        Self { cast, ..Self::with_touches(context, touches) }
    }

    pub fn with_touches(context: Context<'a>, touches: Touches) -> Self {
        let Context { kernel, machine, settings, region, footprint, waves, .. } = context;
        let (work, dependences) =
            (mix::work(region.instructions(kernel)), dependence::through_registers(kernel, region));
        let mut program = Pricer::new(kernel, region, &machine.model, work.first(), footprint.simds())
            .program(&touches, settings.memory);
        program.link(kernel, dependences.iter().copied(), &machine.model);
        let residents =
            Residents { simds: footprint.simds() as usize, waves: 1, block_waves: footprint.group_waves() as usize };
        Self {
            context,
            work,
            touches,
            dependences,
            program,
            residents: residents.with_waves_per_simd(waves),
            cast: None,
        }
    }

    /// Where the waves have roles, and can be followed.
    pub(super) fn performance(&self, level: MemoryLevel) -> Option<Performance<'_>> {
        Some(Performance::new(self, self.cast.as_ref()?.as_ref().ok()?, level))
    }

    pub fn pricer(&self) -> Pricer<'_> {
        let Context { kernel, machine, region, footprint, .. } = self.context;
        Pricer::new(kernel, region, &machine.model, self.work.first(), footprint.simds())
    }

    pub(super) fn accesses(&self) -> Accesses<'_> {
        Accesses { kernel: self.context.kernel, region: self.context.region, touches: &self.touches }
    }

    pub fn experiment(&self) -> Experiment<'_> {
        Experiment { program: &self.program, machine: self.context.machine, residents: self.residents }
    }

    /// The cycles with all global data at one level, given the region's own.
    pub fn cycles_at(&self, level: MemoryLevel, own_cycles: f64) -> f64 {
        if let Some(performance) = self.performance(level) {
            let cycles = performance.cycles();
            return if Precision::ROUGH.tells_apart(cycles, own_cycles) { cycles } else { own_cycles };
        }
        let mut program = self.program.clone();
        if !self.pricer().place(&mut program, &self.touches, level) {
            return own_cycles;
        }
        program.link(self.context.kernel, self.dependences.iter().copied(), &self.context.machine.model);
        let other = Experiment { program: &program, ..self.experiment() };
        // The nearest level has nothing to give a loop that is at its bound.
        if level == MemoryLevel::L1 && !Precision::ROUGH.tells_apart(other.bounds().tightest().1, own_cycles) {
            return own_cycles;
        }
        let cycles = other.cycles(Precision::ROUGH, &mut ());
        if Precision::ROUGH.tells_apart(cycles, own_cycles) { cycles } else { own_cycles }
    }

    /// What the main work would take at the data-sheet peak, if that is known.
    pub fn peak_cycles(&self) -> Option<f64> {
        let is_work_known =
            self.context.region.instructions(self.context.kernel).all(|it| it.work.is_none_or(|work| work.flops > 0));
        self.program.peak_cycles().filter(|_| is_work_known)
    }

    pub fn estimate(&self, cycles: f64) -> Estimate {
        Estimate {
            cycles: rounded(cycles, 2).max(0.01),
            fma_utilization: self.peak_cycles().map(|peak| rounded(peak / cycles, 6)),
        }
    }

    pub fn trick(&self, kind: TrickKind, cycles_without: f64) -> Trick {
        let Estimate { cycles, fma_utilization } = self.estimate(cycles_without);
        Trick { kind, cycles_without: cycles, fma_utilization_without: fma_utilization }
    }

    pub fn bank_conflicts(&self) -> u64 {
        let Context { kernel, region, machine, .. } = self.context;
        super::reuse::reuse(kernel, region, &self.program, &machine.model).0.bank_conflicts.unwrap_or(0)
    }

    pub fn flops(&self) -> u64 {
        self.work.iter().map(|share| share.flops).sum()
    }

    /// The cycles, and where the waves stand during them.
    pub(super) fn spend(&self, precision: Precision) -> (f64, StepBudgets) {
        if let Some(performance) = self.performance(self.context.settings.memory) {
            return self.share_out(performance.cycles(), performance.losses(&performance.run(0)));
        }
        let mut ledger = Ledger::new(&self.program, self.residents);
        let cycles = self.experiment().cycles(precision, &mut ledger);
        self.share_out(cycles, ledger.losses())
    }

    pub(super) fn share_out(&self, cycles: f64, losses: Vec<Budget>) -> (f64, StepBudgets) {
        (cycles, StepBudgets::new(&self.program, &self.experiment().bounds(), self.estimate(cycles).cycles, losses))
    }
}
