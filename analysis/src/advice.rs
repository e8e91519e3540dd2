//! Advice with a price: the simulation is run again with one cause of lost time taken away.

use rustc_hash::FxHashSet;
use warpwave_ir::{Category, Class, InstructionId, Kernel, Space, Unit};

use crate::addresses::Touches;
use crate::dependence::{Dependence, Dependences, Through};
use crate::pricing::{Priced, Step, Steps};
use crate::registers::BankOutcomes;
use crate::timing::Experiment;
use warpwave_findings::{Advice, AdviceKind, Cause, HotRegion, KernelReport, Limiter, rounded};

const MOST_ADVICE: usize = 3;
/// Less than this is within the simulation's own noise.
const LEAST_SPEEDUP: f64 = 1.04;
/// Less work is always faster, so it is advised only where it clearly beats mending what is there.
const LEAST_SPEEDUP_BY_LESS_WORK: f64 = 1.1;

pub(crate) struct Evidence<'a> {
    pub experiment: &'a Experiment<'a>,
    pub touches: &'a Touches,
    pub banks: &'a BankOutcomes,
    /// Gives the dependences that a reader would call waits.
    pub waits: &'a dyn Fn() -> Vec<Dependence>,
}

/// A change, and the simulation's inputs once it is made.
struct Trial<'a> {
    kind: AdviceKind,
    action: String,
    steps: Vec<u32>,
    priced: Priced,
    is_dropped: Option<Filter<'a>>,
    waves: f64,
}

type Filter<'a> = Box<dyn Fn(&Dependence) -> bool + 'a>;

fn indices(steps: &[u32]) -> impl DoubleEndedIterator<Item = usize> {
    steps.iter().map(|&step| step as usize)
}

/// The changes that are worth most, the best first.
pub(crate) fn advise(report: &KernelReport, evidence: &Evidence) -> Vec<Advice> {
    let (hot, kernel) = (&report.hot_region, evidence.experiment.kernel);
    if hot.spent_on(Cause::FmaAtPeak) * LEAST_SPEEDUP > hot.cycles {
        return Vec::new();
    }
    let lab = Lab { evidence, kernel, steps: &evidence.experiment.priced.steps, hot };
    let price = |trial: Trial| {
        let dependences = Dependences { is_dropped: trial.is_dropped.as_deref(), ..evidence.experiment.dependences };
        let cycles =
            Experiment { priced: &trial.priced, dependences, waves: trial.waves, ..*evidence.experiment }.cycles();
        let ids = || indices(&trial.steps).map(|step| lab.id(step));
        let mut lines: Vec<_> = ids().map(|id| kernel[id].line).collect();
        lines.sort_unstable();
        lines.dedup();
        Advice {
            kind: trial.kind,
            action: trial.action,
            lines,
            source: kernel.sources.most_common(ids()),
            cycles: rounded(cycles, 2),
            fma_utilization: hot
                .fma_utilization
                .filter(|_| hot.flops > 0)
                .map(|own| rounded((own * hot.cycles / cycles).min(1.0), 4)),
        }
    };
    let plain = [
        lab.shared_conflicts().map(price),
        lab.register_conflicts().map(price),
        lab.spills().map(price),
        lab.pairing().map(price),
        lab.occupancy(report).map(price),
        lab.chain().map(price),
    ];
    let mut advice: Vec<_> = plain.into_iter().flatten().collect();
    for cause in [Cause::GlobalMemory, Cause::SharedMemory, Cause::ConstantMemory] {
        // One wait is a smaller job than all of them, so it is named where it brings most of their gain.
        let [one, all] = [true, false].map(|only_worst| lab.covered_waits(cause, only_worst).map(price));
        let gain = |it: &Advice| hot.cycles - it.cycles;
        advice.extend(one.filter(|one| all.as_ref().is_none_or(|all| gain(one) >= 0.8 * gain(all))).or(all));
    }
    advice.retain(|it| hot.cycles / it.cycles >= LEAST_SPEEDUP);
    let best = advice.iter().map(|it| it.cycles).fold(hot.cycles, f64::min);
    let less_work = [
        lab.fewer_loads(Space::Shared).map(price),
        lab.fewer_loads(Space::Global).map(price),
        lab.less_overhead().map(price),
    ];
    advice.extend(less_work.into_iter().flatten().filter(|it| best / it.cycles >= LEAST_SPEEDUP_BY_LESS_WORK));
    advice.sort_by(|a, b| a.cycles.total_cmp(&b.cycles));
    advice.truncate(MOST_ADVICE);
    advice
}

struct Lab<'a> {
    evidence: &'a Evidence<'a>,
    kernel: &'a Kernel,
    steps: &'a Steps,
    hot: &'a HotRegion,
}

impl Lab<'_> {
    fn id(&self, step: usize) -> InstructionId {
        self.evidence.experiment.region.trace[step]
    }

    fn line(&self, step: usize) -> u32 {
        self.kernel[self.id(step)].line
    }

    fn select(&self, test: impl Fn(usize, &Step) -> bool) -> Vec<u32> {
        self.steps
            .iter()
            .enumerate()
            .filter(|&(index, step)| test(index, step))
            .map(|(index, _)| index as u32)
            .collect()
    }

    /// A trial that changes nothing yet. `None` where there are no steps to change. In the action, `{}` stands for
    /// how many instructions there are and of what kind.
    fn trial(&self, kind: AdviceKind, steps: Vec<u32>, action: &str) -> Option<Trial<'_>> {
        let experiment = self.evidence.experiment;
        let mut ids: Vec<_> = indices(&steps).map(|step| self.id(step)).collect();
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
            priced: experiment.priced.clone(),
            is_dropped: None,
            waves: experiment.waves,
        })
    }

    fn without(&self, kind: AdviceKind, steps: Vec<u32>, action: &str, every: usize) -> Option<Trial<'_>> {
        let mut trial = self.trial(kind, steps, action)?;
        trial.priced.leave_out(indices(&trial.steps).rev().skip(every - 1).step_by(every));
        Some(trial)
    }

    fn shared_conflicts(&self) -> Option<Trial<'_>> {
        let conflicts = || self.evidence.touches.0.iter().filter(|(_, touch)| touch.worst.conflict > 1);
        let worst = conflicts().map(|(_, touch)| touch.worst.conflict).max()?;
        let steps = conflicts().map(|(step, _)| *step).collect();
        let mut trial = self.trial(
            AdviceKind::RemoveSharedConflicts,
            steps,
            &format!("pad or swizzle away the {worst}-way bank conflict of the {{}}"),
        )?;
        let mut spread = self.evidence.touches.clone();
        spread.0.iter_mut().for_each(|(_, touch)| touch.mean_count = touch.worst.least);
        trial.priced = Priced::new(
            self.kernel,
            self.evidence.experiment.region,
            self.evidence.experiment.model,
            self.hot.work.first(),
            &spread,
        );
        Some(trial)
    }

    fn register_conflicts(&self) -> Option<Trial<'_>> {
        // Where no instruction has a conflict of its own, neighbours or other waves bring them about.
        let has_own = self.evidence.banks.conflicts() > 0;
        let reads_banks = |index: usize, step: &Step| {
            self.hot.spent_on(Cause::BankConflicts) > 0.0
                && if has_own { self.evidence.banks.has_conflict(index) } else { step.is_main }
        };
        let mut trial = self.trial(
            AdviceKind::RemoveRegisterConflicts,
            self.select(reads_banks),
            "spread the operands of the {} over the register banks, or reuse them",
        )?;
        trial.priced.forget_banks();
        Some(trial)
    }

    fn spills(&self) -> Option<Trial<'_>> {
        let spills =
            self.select(|index, _| self.kernel[self.id(index)].access.is_some_and(|it| it.space == Space::Local));
        self.without(AdviceKind::RemoveSpills, spills, "keep in registers what is spilled through the {}", 1)
    }

    /// Two multiply-adds can share an instruction if they are equally far along their chains.
    fn pairing(&self) -> Option<Trial<'_>> {
        let mut depths = vec![0; self.steps.len()];
        self.evidence.experiment.dependences.registers.for_each(|edge| {
            if !edge.is_carried() {
                let depth = depths[edge.producer()] + u32::from(self.steps[edge.producer()].is_main);
                depths[edge.consumer()] = depth.max(depths[edge.consumer()]);
            }
        });
        let is_vector = self.hot.work.first()?.unit == Unit::Vector;
        let mut singles = self.select(|index, step| {
            let is_packed = self.kernel[self.id(index)].work.is_some_and(|work| work.is_packed);
            is_vector
                && step.is_main
                && !is_packed
                && step.peak_cycles.is_some_and(|peak| 2.0 * peak == f64::from(step.interval))
        });
        singles.sort_unstable_by_key(|&step| (depths[step as usize], step));
        let pairs =
            singles.chunk_by(|&a, &b| depths[a as usize] == depths[b as usize]).flat_map(|peers| peers.chunks_exact(2));
        let mut trial = self.trial(
            AdviceKind::PairFmas,
            pairs.flatten().copied().collect(),
            "pair or pack the {} that issue singly",
        )?;
        trial.priced.ride_along(indices(&trial.steps).step_by(2));
        Some(trial)
    }

    fn occupancy(&self, report: &KernelReport) -> Option<Trial<'_>> {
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
        let trial = self.trial(kind, vec![0], &format!("cut {what}, for {} waves per SIMD", gain.waves_per_simd))?;
        Some(Trial { waves: gain.waves_per_simd, steps: Vec::new(), ..trial })
    }

    fn chain(&self) -> Option<Trial<'_>> {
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
        trial.is_dropped = Some(Box::new(|edge| {
            matches!(edge.through, Through::Register(..))
                && self.steps[edge.producer()].is_main
                && self.steps[edge.consumer()].is_main
        }));
        trial.priced.drop_stalls(indices(&trial.steps), self.evidence.experiment.model);
        Some(trial)
    }

    fn covered_waits(&self, cause: Cause, only_worst: bool) -> Option<Trial<'_>> {
        let worst = self.hot.chains.waits.iter().find(|wait| wait.cause == cause && self.hot.spent_on(cause) > 0.0)?;
        let is_chosen = move |edge: &Dependence| {
            let is_load = matches!(
                self.steps[edge.producer()].class,
                Class::GlobalLoad
                    | Class::AsyncCopy
                    | Class::SharedLoad
                    | Class::SharedMatrixLoad
                    | Class::ConstantLoad
            );
            is_load
                && self.steps[edge.producer()].wait_cause() == cause
                && (!only_worst || self.line(edge.consumer()) == worst.line)
        };
        // A load whose address comes from the last one cannot be issued any earlier.
        let on_recurrence: FxHashSet<_> = self.hot.chains.recurrence.iter().flat_map(|it| it.lines.clone()).collect();
        let loads: Vec<_> =
            (self.evidence.waits)().iter().filter(|edge| is_chosen(edge)).map(|edge| edge.producer() as u32).collect();
        if self
            .steps
            .iter()
            .enumerate()
            .any(|(at, it)| it.wait_cause() == cause && on_recurrence.contains(&self.line(at)))
        {
            return None;
        }
        // Moving a shared load above the barrier that guards it would be a race.
        let follows_barrier = |&load: &u32| {
            let mut before = (0..load as usize).rev().map(|step| &self.steps[step]);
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
        let is_forced = |edge: &Dependence| matches!(edge.through, Through::Counter { is_written: false, .. });
        trial.is_dropped = Some(Box::new(move |edge| !is_forced(edge) && is_chosen(edge)));
        Some(trial)
    }

    fn fewer_loads(&self, space: Space) -> Option<Trial<'_>> {
        let is_load = |index: usize, step: &Step| {
            self.kernel[self.id(index)].access.is_some_and(|it| it.space == space && !it.is_store) && !step.is_main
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

    fn less_overhead(&self) -> Option<Trial<'_>> {
        let overhead = self.select(|index, _| {
            self.hot.flops > 0 && matches!(self.kernel[self.id(index)].category(), Category::Integer | Category::Scalar)
        });
        self.without(AdviceKind::LessOverhead, overhead, "hoist or unroll away the integer work and moves in the {}", 1)
    }
}
