//! Gives advice with a price: the simulation is run again with one cause of lost time taken away.

use std::collections::BTreeSet;

use warpwave_findings::{Advice, AdviceKind, Cause, HotRegion, KernelReport, Limiter, rounded};
use warpwave_ir::{Category, Class, InstructionId, Kernel, Space, Unit};

use super::experiment::{Experiment, Precision};
use super::priced_region::PricedRegion;
use super::roles::{self, Performance};
use super::{arrays, knobs, waits};
use crate::execution::Stream;
use crate::index::StepId;
use crate::passes::dependence::Dependence;
use crate::simulation::{Program, Residents, Step};

const MOST_ADVICE: usize = 3;
/// Less than this is within the simulation's own noise.
pub(crate) const LEAST_SPEEDUP: f64 = 1.04;
/// Less work is always faster, so it is advised only where it clearly beats mending what is there.
const LEAST_SPEEDUP_BY_LESS_WORK: f64 = 1.1;

/// A change, and the simulation's inputs once it is made.
struct Trial {
    kind: AdviceKind,
    action: String,
    steps: Vec<StepId>,
    program: Program,
    /// The multiply-adds no longer wait for each other.
    is_chain_split: bool,
    residents: Residents,
}

/// The changes that are worth most, the best first.
pub(crate) fn advise(priced: &PricedRegion, report: &KernelReport) -> Vec<Advice> {
    let hot = &report.hot_region;
    if hot.spent_on(Cause::FmaAtPeak) * LEAST_SPEEDUP > hot.cycles {
        return Vec::new();
    }
    let performance = priced.performance(hot.memory);
    let adviser = Adviser {
        priced,
        kernel: priced.context.kernel,
        steps: &priced.program.steps,
        hot,
        performance: performance.as_ref(),
    };
    let price = |trial: Trial| adviser.price(trial);
    let plain = [
        adviser.scattered().map(price),
        adviser.spills().map(price),
        adviser.pairing().map(price),
        adviser.occupancy(report).filter(|_| performance.is_none()).map(price),
        adviser.chain().filter(|_| performance.is_none()).map(price),
    ];
    let mut advice: Vec<_> = plain.into_iter().flatten().collect();
    advice.extend(adviser.shared_conflicts());
    advice.extend(performance.iter().flat_map(|it| roles::advise(it, hot)));
    for cause in [Cause::GlobalMemory, Cause::SharedMemory, Cause::ConstantMemory] {
        // One wait is a smaller job than all of them, so it is named where it brings most of their gain.
        let [one, all] = [true, false].map(|only_worst| adviser.covered_waits(cause, only_worst).map(price));
        let gain = |it: &Advice| hot.cycles - it.cycles;
        advice.extend(one.filter(|one| all.as_ref().is_none_or(|all| gain(one) >= 0.8 * gain(all))).or(all));
    }
    advice.retain(|it| hot.cycles / it.cycles >= LEAST_SPEEDUP);
    let best = advice.iter().map(|it| it.cycles).fold(hot.cycles, f64::min);
    let less_work = [
        adviser.fewer_loads(Space::Shared).map(price),
        adviser.fewer_loads(Space::Global).map(price),
        adviser.less_overhead().map(price),
    ];
    advice.extend(less_work.into_iter().flatten().filter(|it| best / it.cycles >= LEAST_SPEEDUP_BY_LESS_WORK));
    advice.sort_by(|a, b| a.cycles.total_cmp(&b.cycles));
    advice.truncate(MOST_ADVICE);
    advice
}

struct Adviser<'a> {
    priced: &'a PricedRegion<'a>,
    kernel: &'a Kernel,
    steps: &'a [Step],
    hot: &'a HotRegion,
    performance: Option<&'a Performance<'a>>,
}

impl Adviser<'_> {
    fn price(&self, Trial { kind, action, steps, mut program, is_chain_split, residents }: Trial) -> Advice {
        let is_kept = |edge: &Dependence| {
            !(is_chain_split && self.steps[edge.producer].is_main && self.steps[edge.consumer].is_main)
        };
        program.link(
            self.kernel,
            self.priced.dependences.iter().copied().filter(is_kept),
            &self.priced.context.machine.model,
        );
        let cycles = match self.performance {
            Some(performance) => {
                performance.with_steps(steps.iter().map(|&it| (self.id(it), &program.steps[it]))).cycles()
            }
            None => Experiment { program: &program, residents, ..self.priced.experiment() }
                .cycles(Precision::SETTLED, &mut ()),
        };
        let ids = || steps.iter().map(|&step| self.id(step));
        let lines = BTreeSet::from_iter(ids().map(|id| self.kernel[id].line));
        let utilization = self.hot.fma_utilization.filter(|_| self.hot.flops > 0);
        Advice {
            kind,
            action,
            lines: lines.into_iter().collect(),
            source: self.kernel.sources.most_common(ids()),
            cycles: rounded(cycles, 2),
            fma_utilization: utilization.map(|own| rounded(own * self.hot.cycles / cycles, 4)),
        }
    }

    fn id(&self, step: StepId) -> InstructionId {
        self.priced.context.region.trace[step]
    }

    fn line(&self, step: StepId) -> u32 {
        self.kernel[self.id(step)].line
    }

    fn select(&self, test: impl Fn(StepId, &Step) -> bool) -> Vec<StepId> {
        StepId::all(self.steps.len()).filter(|&index| test(index, &self.steps[index])).collect()
    }

    /// A trial that changes nothing yet. `None` where there are no steps to change. In the action, `{}` stands for
    /// how many instructions there are and of what kind.
    fn trial(&self, kind: AdviceKind, steps: Vec<StepId>, action: &str) -> Option<Trial> {
        let mut ids: Vec<_> = steps.iter().map(|&step| self.id(step)).collect();
        ids.sort_unstable();
        ids.dedup();
        let brief = |id| (self.kernel.vocabulary.in_brief)(self.kernel.mnemonic_of(&self.kernel[id]));
        let opcode = Some(brief(*ids.first()?)).filter(|&first| ids.iter().all(|&id| brief(id) == first));
        let what =
            if ids.len() == 1 { opcode?.into() } else { format!("{} {}", ids.len(), opcode.unwrap_or("instructions")) };
        Some(Trial {
            kind,
            action: action.replace("{}", &what),
            steps,
            program: self.priced.program.clone(),
            is_chain_split: false,
            residents: self.priced.residents,
        })
    }

    fn without(&self, kind: AdviceKind, steps: Vec<StepId>, action: &str, every: usize) -> Option<Trial> {
        let mut trial = self.trial(kind, steps, action)?;
        for &index in trial.steps.iter().rev().skip(every - 1).step_by(every) {
            let step = &mut trial.program.steps[index];
            stop_issuing(step);
            (step.latency, step.release, step.jobs) = (0, 0, Vec::new());
        }
        Some(trial)
    }

    /// Each array apart, and all together where that gains clearly more than any one.
    fn shared_conflicts(&self) -> Vec<Advice> {
        let conflict = |&id: &InstructionId| {
            let spread = self.priced.accesses().spread(id, Space::Shared).filter(|it| it.conflict > 1)?;
            Some((id, spread.conflict.into(), f64::from(spread.cycles) - f64::from(spread.least)))
        };
        let all = Vec::from_iter(self.priced.context.region.trace.iter().filter_map(conflict));
        let (arrays, ids) =
            (arrays::conflicted(self.kernel, all.iter().copied()), Vec::from_iter(all.iter().map(|it| it.0)));
        let mut advice = Vec::from_iter(arrays.iter().filter_map(|own| self.without_conflicts(own, "")));
        let best = advice.iter().map(|it| it.cycles).fold(self.hot.cycles, f64::min);
        let together = (arrays.len() > 1).then(|| self.without_conflicts(&ids, ", in all their arrays"));
        advice.extend(together.flatten().filter(|it| best / it.cycles >= LEAST_SPEEDUP_BY_LESS_WORK));
        advice
    }

    fn without_conflicts(&self, ids: &[InstructionId], aside: &str) -> Option<Advice> {
        let (mut touches, ids, mut worst) = (self.priced.touches.clone(), BTreeSet::from_iter(ids), 0);
        for (spread, touch) in
            touches.0.iter_mut().filter(|it| ids.contains(it.0)).filter_map(|(_, it)| Some((it.worst?, it)))
        {
            (touch.cycles, worst) = (spread.least.into(), worst.max(spread.conflict));
        }
        let action = format!("pad or swizzle away the {worst}-way bank conflict of the {{}}{aside}");
        let trial = self.trial(
            AdviceKind::RemoveSharedConflicts,
            self.select(|index, _| ids.contains(&self.id(index))),
            &action,
        )?;
        Some(self.price(Trial { program: self.priced.pricer().program(&touches, self.hot.memory), ..trial }))
    }

    fn scattered(&self) -> Option<Trial> {
        let spread = |index| self.priced.accesses().spread(self.id(index), Space::Global);
        let steps = self.select(|index, _| spread(index).is_some_and(|it| it.count > it.least));
        let action = "let neighbouring lanes touch neighbouring words in the {}, or go through shared memory";
        let (mut trial, mut touches) = (self.trial(AdviceKind::Coalesce, steps, action)?, self.priced.touches.clone());
        for id in trial.steps.iter().map(|&index| self.id(index)) {
            let (touch, bytes) = (touches.0.get_mut(&id)?, self.kernel[id].access?.bytes);
            touch.cycles = 0;
            // No more is fetched than is used.
            if let Some(Stream { new_bytes, dram_share: Some(share), .. }) = &mut touch.stream {
                *share = share.min(f64::from(u32::from(bytes) * self.kernel.wave_size) / *new_bytes);
            }
        }
        trial.program = self.priced.pricer().program(&touches, self.hot.memory);
        Some(trial)
    }

    fn spills(&self) -> Option<Trial> {
        let spills =
            self.select(|index, _| self.kernel[self.id(index)].access.is_some_and(|it| it.space == Space::Local));
        self.without(AdviceKind::RemoveSpills, spills, "keep in registers what is spilled through the {}", 1)
    }

    /// Two multiply-adds can share an instruction if they are equally far along their chains.
    fn pairing(&self) -> Option<Trial> {
        let mut depths = vec![0; self.steps.len()];
        for edge in self.priced.dependences.iter().filter(|edge| !edge.is_carried()) {
            let depth = depths[edge.producer] + u32::from(self.steps[edge.producer].is_main);
            depths[edge.consumer] = depth.max(depths[edge.consumer]);
        }
        let is_vector = self.hot.work.first()?.unit == Unit::Vector;
        let mut singles = self.select(|index, step| {
            let is_packed = self.kernel[self.id(index)].work.is_some_and(|work| work.is_packed);
            is_vector
                && step.is_main
                && !is_packed
                && step.peak_cycles.is_some_and(|peak| 2.0 * peak == f64::from(step.interval))
        });
        singles.sort_unstable_by_key(|&step| (depths[step], step));
        let pairs = singles.chunk_by(|&a, &b| depths[a] == depths[b]).flat_map(|peers| peers.chunks_exact(2));
        let mut trial = self.trial(
            AdviceKind::PairFmas,
            pairs.flatten().copied().collect(),
            "pair or pack the {} that issue singly",
        )?;
        // Each first one is done within the second, and its result takes as long as before.
        trial.steps.iter().step_by(2).for_each(|&index| stop_issuing(&mut trial.program.steps[index]));
        Some(trial)
    }

    fn occupancy(&self, report: &KernelReport) -> Option<Trial> {
        let gain = report.occupancy.gain.filter(|_| self.hot.waves == report.occupancy.waves_per_simd)?;
        let (kind, what) = match gain.resource {
            Limiter::SharedMemory if report.resources.shared_bytes.is_none() => return None,
            Limiter::Registers if gain.amount <= self.hot.reuse.accumulators => return None,
            Limiter::SharedMemory => (
                AdviceKind::LessSharedMemory,
                format!("shared memory from {} to {} bytes", report.occupancy.shared_bytes_counted, gain.amount),
            ),
            _ => {
                // A compiler pads the allocation up to a limit that something else has set.
                let used = Some(report.resources.vector_registers).filter(|&used| used > gain.amount)?;
                (AdviceKind::FewerRegisters, format!("registers from {used} to {}", gain.amount))
            }
        };
        let simds = self.priced.context.footprint.simds();
        let knob = knobs::knob(
            (self.kernel, &report.variant),
            gain.resource,
            report.occupancy.block_size,
            gain.waves_per_simd,
            simds,
        );
        let trial = self.trial(
            kind,
            vec![StepId(0)],
            &format!("cut {what}, for {} waves per SIMD{knob}", gain.waves_per_simd),
        )?;
        Some(Trial { residents: trial.residents.with_waves_per_simd(gain.waves_per_simd), steps: Vec::new(), ..trial })
    }

    fn chain(&self) -> Option<Trial> {
        let lines = &self
            .hot
            .chains
            .recurrence
            .as_ref()
            .filter(|_| self.hot.chains.recurrence_cycles / self.hot.waves > 0.8 * self.hot.cycles)?
            .lines;
        let links = self.select(|index, step| step.is_main && lines.binary_search(&self.line(index)).is_ok());
        let mut trial =
            self.trial(AdviceKind::SplitChain, links, "split the chain of the {} over several accumulators")?;
        trial.is_chain_split = true;
        for &index in &trial.steps {
            let step = &mut trial.program.steps[index];
            step.stall = step.stall.min(self.priced.context.machine.model.issue.turn.get());
            step.hold = step.hold.min(step.stall.max(step.interval));
        }
        Some(trial)
    }

    fn covered_waits(&self, cause: Cause, only_worst: bool) -> Option<Trial> {
        let worst = self.hot.chains.waits.iter().find(|wait| wait.cause == cause && self.hot.spent_on(cause) > 0.0)?;
        let is_chosen = move |edge: &Dependence| {
            let is_load = matches!(
                self.steps[edge.producer].class,
                Class::GlobalLoad
                    | Class::AsyncCopy
                    | Class::SharedLoad
                    | Class::SharedMatrixLoad
                    | Class::ConstantLoad
            );
            is_load
                && !self.kernel[self.id(edge.producer)].is_bulk_copy()
                && self.steps[edge.producer].wait_cause() == cause
                && (!only_worst || self.line(edge.consumer) == worst.line)
        };
        // A load whose address comes from the last one cannot be issued any earlier.
        let on_recurrence: BTreeSet<_> = self.hot.chains.recurrence.iter().flat_map(|it| it.lines.clone()).collect();
        let waits = waits::visible(self.kernel, self.priced.context.region, &self.priced.dependences);
        let loads = Vec::from_iter(waits.iter().filter(|edge| is_chosen(edge)).map(|edge| edge.producer));
        if StepId::all(self.steps.len())
            .zip(self.steps)
            .any(|(at, it)| it.wait_cause() == cause && on_recurrence.contains(&self.line(at)))
        {
            return None;
        }
        // Moving a shared load above the barrier that guards it would be a race.
        let follows_barrier = |&StepId(load): &StepId| {
            let mut before = (0..load).rev().map(|step| &self.steps[step]);
            cause == Cause::SharedMemory
                && before.find(|step| step.is_main || step.class == Class::Barrier).is_some_and(|step| !step.is_main)
        };
        let action = match only_worst {
            _ if loads.iter().all(follows_barrier) => {
                "add a buffer, so that the {} can run an iteration ahead of the barrier".into()
            }
            true => format!("issue the {{}} earlier, or prefetch it, to cover the wait at line {}", worst.line),
            false => "issue the {} earlier, or prefetch them, to cover their waits".into(),
        };
        let mut trial = self.trial(AdviceKind::CoverWaits, loads, &action)?;
        trial.steps.iter().for_each(|&index| trial.program.steps[index].is_prefetched = true);
        Some(trial)
    }

    fn fewer_loads(&self, space: Space) -> Option<Trial> {
        let is_load = |index: StepId, step: &Step| {
            self.kernel[self.id(index)].access.is_some_and(|it| it.space == space && !it.is_store && it.bytes > 0)
                && !step.is_main
        };
        let loads = Some(self.select(|index, step| self.hot.flops > 0 && is_load(index, step)))
            .filter(|loads| loads.len() > 1)?;
        match space {
            Space::Shared => self.without(
                AdviceKind::FewerSharedLoads,
                loads,
                "use a larger tile for each thread, to halve the {}",
                2,
            ),
            _ => self.without(
                AdviceKind::FewerGlobalLoads,
                loads,
                "reuse data through registers or shared memory, to halve the {}",
                2,
            ),
        }
    }

    fn less_overhead(&self) -> Option<Trial> {
        let overhead = self.select(|index, _| {
            self.hot.flops > 0 && matches!(self.kernel[self.id(index)].category(), Category::Integer | Category::Scalar)
        });
        self.without(AdviceKind::LessOverhead, overhead, "hoist or unroll away the integer work and moves in the {}", 1)
    }
}

fn stop_issuing(step: &mut Step) {
    (step.interval, step.hold, step.stall, step.is_paired, step.yields) = (0, 0, 0, false, false);
    (step.claims, step.reads) = (Vec::new(), Vec::new());
}
