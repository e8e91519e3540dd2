//! Advice with a price: the simulation is run again with one cause of lost time taken away.

use warpwave_ir::{Category, Class, Kernel, Space, Unit};

use crate::addresses::Touch;
use crate::dependence::{Dependence, Through};
use crate::findings::{Advice, AdviceKind, Cause, HotRegion, KernelReport, Limiter, rounded};
use crate::flow::Region;
use crate::pricing::{Priced, Step};
use crate::registers::BankOutcome;
use crate::timing::Experiment;

const MOST_ADVICE: usize = 3;
/// Less than this is within the simulation's own noise.
const LEAST_SPEEDUP: f64 = 1.04;
/// Less work is always faster, so it is advised only where it clearly beats mending what is there.
const LEAST_SPEEDUP_BY_LESS_WORK: f64 = 1.1;

pub(crate) struct Evidence<'a> {
    pub experiment: &'a Experiment<'a>,
    pub region: &'a Region,
    /// For each step, like `banks`.
    pub touches: &'a [Option<Touch>],
    pub banks: &'a [BankOutcome],
    /// The dependences that a reader would call waits.
    pub waits: &'a [Dependence],
}

/// A change, and the simulation's inputs once it is made.
struct Trial {
    kind: AdviceKind,
    action: String,
    steps: Vec<usize>,
    priced: Priced,
    dependences: [Vec<Dependence>; 2],
    waves: f64,
}

/// The changes that are worth most, the best first.
pub(crate) fn advise(report: &KernelReport, evidence: &Evidence) -> Vec<Advice> {
    let (hot, kernel) = (&report.hot_region, evidence.experiment.kernel);
    if hot.spent_on(Cause::FmaAtPeak) * LEAST_SPEEDUP > hot.cycles {
        return Vec::new();
    }
    let lab = Lab { evidence, kernel, steps: &evidence.experiment.priced.steps, hot };
    let price = |trial: Trial| {
        let dependences = [&trial.dependences[0][..], &trial.dependences[1][..]];
        let cycles =
            Experiment { priced: &trial.priced, dependences, waves: trial.waves, ..*evidence.experiment }.cycles();
        let ids = || trial.steps.iter().map(|&step| lab.steps[step].id);
        let mut lines: Vec<_> = ids().map(|id| kernel.line_of(id)).collect();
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
        lab.shared_conflicts(),
        lab.register_conflicts(),
        lab.spills(),
        lab.pairing(),
        lab.occupancy(report),
        lab.chain(),
    ];
    let mut advice: Vec<_> = plain.into_iter().flatten().map(price).collect();
    for cause in [Cause::GlobalMemory, Cause::SharedMemory, Cause::ConstantMemory] {
        // One wait is a smaller job than all of them, so it is named where it brings most of their gain.
        let [one, all] = [true, false].map(|only_worst| lab.covered_waits(cause, only_worst).map(price));
        let gain = |it: &Advice| hot.cycles - it.cycles;
        advice.extend(one.filter(|one| all.as_ref().is_none_or(|all| gain(one) >= 0.8 * gain(all))).or(all));
    }
    advice.retain(|it| hot.cycles / it.cycles >= LEAST_SPEEDUP);
    let best = advice.iter().map(|it| it.cycles).fold(hot.cycles, f64::min);
    let less_work = [lab.fewer_loads(Space::Shared), lab.fewer_loads(Space::Global), lab.less_overhead()];
    advice
        .extend(less_work.into_iter().flatten().map(price).filter(|it| best / it.cycles >= LEAST_SPEEDUP_BY_LESS_WORK));
    advice.sort_by(|a, b| a.cycles.total_cmp(&b.cycles));
    advice.truncate(MOST_ADVICE);
    advice
}

struct Lab<'a> {
    evidence: &'a Evidence<'a>,
    kernel: &'a Kernel,
    steps: &'a [Step],
    hot: &'a HotRegion,
}

impl Lab<'_> {
    fn select(&self, test: impl Fn(usize, &Step) -> bool) -> Vec<usize> {
        (0..self.steps.len()).filter(|&index| test(index, &self.steps[index])).collect()
    }

    /// A trial that changes nothing yet. `None` where there are no steps to change. In the action, `{}` stands for
    /// how many instructions there are and of what kind.
    fn trial(&self, kind: AdviceKind, steps: Vec<usize>, action: &str) -> Option<Trial> {
        let experiment = self.evidence.experiment;
        let mut ids: Vec<_> = steps.iter().map(|&step| self.steps[step].id).collect();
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
            dependences: experiment.dependences.map(<[_]>::to_vec),
            waves: experiment.waves,
        })
    }

    fn without(&self, kind: AdviceKind, steps: Vec<usize>, action: &str, every: usize) -> Option<Trial> {
        let mut trial = self.trial(kind, steps, action)?;
        trial.steps.iter().rev().skip(every - 1).step_by(every).for_each(|&step| trial.priced.leave_out(step));
        Some(trial)
    }

    fn shared_conflicts(&self) -> Option<Trial> {
        let touches = self.evidence.touches;
        let steps = self.select(|index, _| touches[index].is_some_and(|it| it.worst.conflict > 1));
        let worst = steps.iter().filter_map(|&step| touches[step]).map(|it| it.worst.conflict).max()?;
        let mut trial = self.trial(
            AdviceKind::RemoveSharedConflicts,
            steps,
            &format!("pad or swizzle away the {worst}-way bank conflict of the {{}}"),
        )?;
        let spread = touches.iter().map(|it| it.map(|it| Touch { mean_count: it.worst.least, ..it }));
        trial.priced = Priced::new(
            self.kernel,
            self.evidence.region,
            self.evidence.experiment.model,
            self.hot.work.first(),
            &spread.collect::<Vec<_>>(),
        );
        Some(trial)
    }

    fn register_conflicts(&self) -> Option<Trial> {
        // Where no instruction has a conflict of its own, neighbours or other waves bring them about.
        let has_own = self.evidence.banks.iter().any(|outcome| outcome.conflict);
        let reads_banks = |index: usize, step: &Step| {
            self.hot.spent_on(Cause::BankConflicts) > 0.0
                && if has_own { self.evidence.banks[index].conflict } else { step.is_main }
        };
        let mut trial = self.trial(
            AdviceKind::RemoveRegisterConflicts,
            self.select(reads_banks),
            "spread the operands of the {} over the register banks, or reuse them",
        )?;
        trial.priced.forget_banks();
        Some(trial)
    }

    fn spills(&self) -> Option<Trial> {
        let spills = self.select(|_, step| self.kernel[step.id].access.is_some_and(|it| it.space == Space::Local));
        self.without(AdviceKind::RemoveSpills, spills, "keep in registers what is spilled through the {}", 1)
    }

    /// Two multiply-adds can share an instruction if they are equally far along their chains.
    fn pairing(&self) -> Option<Trial> {
        let mut depths = vec![0; self.steps.len()];
        for edge in self.evidence.experiment.dependences[0].iter().filter(|edge| !edge.is_carried()) {
            depths[edge.consumer] =
                depths[edge.consumer].max(depths[edge.producer] + usize::from(self.steps[edge.producer].is_main));
        }
        let is_vector = self.hot.work.first()?.unit == Unit::Vector;
        let mut singles = self.select(|_, step| {
            is_vector && step.is_main && step.peak_cycles.is_some_and(|peak| 2.0 * peak == f64::from(step.interval))
        });
        singles.sort_by_key(|&step| depths[step]);
        let pairs = singles.chunk_by(|&a, &b| depths[a] == depths[b]).flat_map(|peers| peers.chunks_exact(2));
        let mut trial = self.trial(
            AdviceKind::PairFmas,
            pairs.flatten().copied().collect(),
            "pair or pack the {} that issue singly",
        )?;
        trial.steps.iter().step_by(2).for_each(|&step| trial.priced.ride_along(step));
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
        let trial = self.trial(kind, vec![0], &format!("cut {what}, for {} waves per SIMD", gain.waves_per_simd))?;
        Some(Trial { waves: gain.waves_per_simd, steps: Vec::new(), ..trial })
    }

    fn chain(&self) -> Option<Trial> {
        let lines = &self
            .hot
            .chains
            .recurrence
            .as_ref()
            .filter(|_| self.hot.chains.recurrence_cycles / self.hot.waves > 0.8 * self.hot.cycles)?
            .lines;
        let links = self.select(|_, step| step.is_main && lines.binary_search(&self.kernel.line_of(step.id)).is_ok());
        let mut trial =
            self.trial(AdviceKind::SplitChain, links, "split the chain of the {} over several accumulators")?;
        trial.dependences[0].retain(|edge| !(self.steps[edge.producer].is_main && self.steps[edge.consumer].is_main));
        trial.steps.iter().for_each(|&step| trial.priced.drop_stall(step, self.evidence.experiment.model));
        Some(trial)
    }

    fn covered_waits(&self, cause: Cause, only_worst: bool) -> Option<Trial> {
        let worst = self.hot.chains.waits.iter().find(|wait| wait.cause == cause && self.hot.spent_on(cause) > 0.0)?;
        let is_chosen = |edge: &Dependence| {
            let is_load = matches!(
                self.steps[edge.producer].class,
                Class::GlobalLoad
                    | Class::AsyncCopy
                    | Class::SharedLoad
                    | Class::SharedMatrixLoad
                    | Class::ConstantLoad
            );
            is_load
                && self.steps[edge.producer].wait_cause() == cause
                && (!only_worst || self.kernel.line_of(self.steps[edge.consumer].id) == worst.line)
        };
        // A load whose address comes from the last one cannot be issued any earlier.
        let on_recurrence = |line: u32| self.hot.chains.recurrence.iter().any(|chain| chain.lines.contains(&line));
        let loads: Vec<_> =
            self.evidence.waits.iter().filter(|edge| is_chosen(edge)).map(|edge| edge.producer).collect();
        if self.steps.iter().any(|step| step.wait_cause() == cause && on_recurrence(self.kernel.line_of(step.id))) {
            return None;
        }
        // Moving a shared load above the barrier that guards it would be a race.
        let follows_barrier = |&load: &usize| {
            let before = self.steps[..load].iter().rev().take_while(|step| !step.is_main);
            cause == Cause::SharedMemory && before.into_iter().any(|step| step.class == Class::Barrier)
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
        trial.dependences.iter_mut().for_each(|edges| edges.retain(|edge| is_forced(edge) || !is_chosen(edge)));
        Some(trial)
    }

    fn fewer_loads(&self, space: Space) -> Option<Trial> {
        let is_load = |step: &Step| {
            self.kernel[step.id].access.is_some_and(|it| it.space == space && !it.is_store) && !step.is_main
        };
        let loads = Some(self.select(|_, step| self.hot.flops > 0 && is_load(step))).filter(|loads| loads.len() > 1)?;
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
        let overhead = self.select(|_, step| {
            self.hot.flops > 0 && matches!(self.kernel[step.id].category(), Category::Integer | Category::Scalar)
        });
        self.without(AdviceKind::LessOverhead, overhead, "hoist or unroll away the integer work and moves in the {}", 1)
    }
}
