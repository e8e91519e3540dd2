//! Runs the passes over the hot region, and keeps what advice needs to run them again.

use warpwave_ir::{BlockShape, Code, Diagnostic, InstructionId, Kernel, Space};
use warpwave_models::Machine;

use crate::annotation::{self, Evidence};
use crate::chains::{self, Weighted};
use crate::dependence::{self, Dependence, Dependences, RegisterFlow};
use crate::flow::{Region, Structure};
use crate::memory::Accesses;
use crate::occupancy::Footprint;
use crate::pricing::Priced;
use crate::registers::BankOutcomes;
use crate::timing::Experiment;
use crate::{Needs, Settings, addresses, advice, budget, code, mix, registers};
use warpwave_findings::evidence::{Digest, Speed};
use warpwave_findings::{Advice, Chains, Detail, HotRegion, KernelReport, Traffic, WorkShare, rounded};

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub kernel: &'a Kernel,
    pub machine: &'a Machine,
    pub settings: &'a Settings,
    pub structure: &'a Structure<'a>,
    pub region: &'a Region,
    pub footprint: &'a Footprint<'a>,
    pub waves: f64,
}

impl Context<'_> {
    fn block_shape(&self) -> Option<BlockShape> {
        self.settings.block_size.map(|size| size.shape()).or(self.kernel.declared.block_shape)
    }
}

pub(crate) struct Study<'a> {
    context: Context<'a>,
    work: Vec<WorkShare>,
    pub touches: addresses::Touches,
    priced: Priced,
    by_register: RegisterFlow,
    by_counter: Vec<Dependence>,
}

impl<'a> Study<'a> {
    pub fn new(context: Context<'a>) -> Self {
        let Context { kernel, machine, structure, region, .. } = context;
        let work = mix::work(region.instructions(kernel));
        let touches = addresses::touches(kernel, structure, region, &machine.model, context.block_shape());
        let priced = Priced::new(kernel, region, &machine.model, work.first(), &touches);
        let by_register = RegisterFlow::new(kernel, region);
        let by_counter = dependence::through_counters(kernel, region);
        Self { context, work, touches, priced, by_register, by_counter }
    }

    fn waits(&self) -> Vec<Dependence> {
        chains::visible_waits(self.context.kernel, &self.priced, &self.by_register, &self.by_counter)
    }

    /// Says so where addresses were worked out for a one-dimensional block, and the code expects more.
    pub fn shape_caveat(&self) -> Option<Diagnostic> {
        let &(step, _) = self.touches.0.iter().find(|(_, touch)| touch.assumes_shape)?;
        let id = self.context.region.trace[step as usize];
        let message = "this address uses more than one thread index, but is worked out for a one-dimensional block; give a shape, such as --block-size 16x16";
        Some(Diagnostic::new(Code::AssumedBlockShape, self.context.kernel[id].line, message))
    }

    /// The first instruction that the model has no cost for.
    pub fn first_foreign(&self) -> Option<InstructionId> {
        Some(self.context.region.trace[self.priced.steps.iter().position(|step| step.is_foreign)?])
    }

    /// The estimate alone.
    pub fn speed(&self) -> Speed {
        let Context { kernel, region, .. } = self.context;
        let (cycles, flops) = (self.experiment().cycles(), self.work.iter().map(|it| it.flops).sum());
        Speed {
            fma_utilization: self
                .priced
                .peak_cycles()
                .filter(|_| self.is_work_known())
                .map(|peak| rounded(peak / cycles, 6)),
            cycles: rounded(cycles, 2),
            flops,
            global_bytes: mix::traffic(region.instructions(kernel), Space::Global, kernel.wave_size, flops).bytes,
        }
    }

    pub fn shared_conflict(&self) -> Option<u32> {
        let Context { kernel, region, .. } = self.context;
        Accesses { kernel, trace: &region.trace, touches: &self.touches }.shared(Traffic::default()).worst_conflict
    }

    fn is_work_known(&self) -> bool {
        self.context.region.instructions(self.context.kernel).all(|it| it.work.is_none_or(|work| work.flops > 0))
    }

    pub fn advice(&self, report: &KernelReport) -> Vec<Advice> {
        let experiment = &self.experiment();
        let banks = &BankOutcomes::new(experiment.kernel, experiment.region, &self.priced.steps, experiment.model);
        let evidence = advice::Evidence { experiment, touches: &self.touches, banks, waits: &|| self.waits() };
        advice::advise(report, &evidence)
    }

    fn experiment(&self) -> Experiment<'_> {
        let Context { kernel, machine, settings, region, footprint, waves, .. } = self.context;
        Experiment {
            kernel,
            region,
            priced: &self.priced,
            model: &machine.model,
            dependences: Dependences { registers: &self.by_register, counters: &self.by_counter, is_dropped: None },
            waves,
            group_size: footprint.group_waves_per_simd() as usize,
            memory: settings.memory,
        }
    }

    /// `live` has the live registers at each instruction of the kernel, if the settings ask for detail.
    pub fn findings(&self, live: &[u32], needs: Needs) -> (HotRegion, Option<Box<Detail>>, Option<Box<Digest>>) {
        let Context { kernel, machine, settings, region, waves, .. } = self.context;
        let Self { work, priced, .. } = self;
        let (instructions, length) = (|| region.instructions(kernel), region.trace.len());
        let (model, memory, experiment) = (&machine.model, settings.memory, self.experiment());
        let (flops, fma_instructions) =
            (work.iter().map(|it| it.flops).sum(), work.iter().map(|it| it.instructions).sum());
        let traffic = |space| mix::traffic(instructions(), space, kernel.wave_size, flops);
        let accesses = Accesses { kernel, trace: &region.trace, touches: &self.touches };
        // In a huge region each of these takes much memory, so they come one after another.
        let waits = chains::cover(kernel, &region.trace, priced, &self.waits(), model, memory);
        let (reuse, banks, mut timing) = {
            let program = experiment.program();
            let (reuse, banks) = registers::reuse(kernel, region, &program);
            (reuse, banks, experiment.run(&program, settings.detail || needs.for_gate))
        };
        let costliest = needs.for_gate.then(|| crate::digest::costliest(kernel, region, &timing.budget));
        if !settings.detail {
            timing.budget.forget_steps();
        }
        let (recurrence, critical_path) = {
            let weighted = Weighted::new(&self.by_register, &priced.steps, model, memory);
            (weighted.recurrence(), weighted.critical_path())
        };
        timing.add_bound("recurrence", recurrence.cycles / waves);
        let is_work_known = self.is_work_known();
        let peak_cycles = priced.peak_cycles().filter(|&cycles| cycles > 0.0 && is_work_known);
        let tflops = |cycles: f64| Some(rounded(model.tflops(&machine.device, work.first()?.flops as f64 / cycles), 3));

        let evidence = Evidence {
            region,
            accesses: &accesses,
            budget: &timing.budget,
            banks: &banks,
            live,
            recurrence: &recurrence,
            critical_path: &critical_path,
        };
        let detail = settings.detail.then(|| Box::new(self.detail(&evidence)));
        let mut digest =
            costliest.map(|costliest| Box::new(crate::digest::digest(region, &accesses, &banks, costliest)));
        if let Some(digest) = digest.as_mut().filter(|_| needs.for_baseline) {
            digest.conditions = settings.conditions(machine, kernel.shows_scheduling);
            digest.fingerprint = code::fingerprint(kernel);
            digest.first_version_fingerprints = code::first_version_fingerprints(kernel);
        }
        let (first_line, last_line) = region.lines;
        let hot_region = HotRegion {
            kind: region.kind,
            label: region.label.clone(),
            first_line,
            last_line,
            source: kernel.sources.most_common(region.trace.iter().copied()),
            instructions: length as u64,
            fma_instructions,
            flops,
            fma_density: rounded(fma_instructions as f64 / length as f64, 6),
            skipped_instructions: region.skipped,
            mix: mix::by_category(instructions()),
            shared_memory: accesses.shared(traffic(Space::Shared)),
            global_memory: accesses.global(traffic(Space::Global)),
            spills: mix::spills(instructions()),
            reuse,
            chains: Chains {
                recurrence_cycles: rounded(recurrence.cycles, 2),
                recurrence: recurrence.describe(kernel, &region.trace),
                critical_path_cycles: critical_path.cycles as u64,
                critical_path: critical_path.describe(kernel, &region.trace),
                waits,
                lone_wave_cycles: timing.lone_wave_cycles,
                waves_to_hide_latency: timing.waves_to_hide_latency,
            },
            cycles: timing.estimate.cycles,
            waves,
            memory,
            fma_utilization: timing.estimate.fma_utilization.filter(|_| is_work_known),
            tflops: peak_cycles.and_then(|_| tflops(timing.estimate.cycles)),
            peak_tflops: peak_cycles.and_then(tflops),
            bottleneck: timing.bottleneck,
            budget: budget::by_cause(timing.budget.total),
            bounds: timing.bounds,
            by_memory_level: timing.by_memory_level,
            work: work.clone(),
        };
        (hot_region, detail, digest)
    }

    fn detail(&self, evidence: &Evidence) -> Detail {
        let Context { kernel, settings, structure, region, footprint, .. } = self.context;
        let in_brief = |instruction| (kernel.vocabulary.in_brief)(kernel.mnemonic_of(instruction)).into();
        Detail {
            lines: annotation::lines(kernel, evidence, &self.waits()),
            blocks: structure.graph.describe(kernel),
            schedule: region.instructions(kernel).map(in_brief).collect(),
            live_registers: kernel.ids().map(|id| kernel[id].line).zip(evidence.live.iter().copied()).collect(),
            staircase: footprint.staircase(),
            timeline: settings.timeline.then(|| self.experiment().timeline(&self.waits())),
        }
    }
}
