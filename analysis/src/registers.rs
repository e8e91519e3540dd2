//! Register reuse in the hot region, for one wave that runs undisturbed.

use warpwave_ir::{Kernel, Operand, Register, Role};
use warpwave_models::{Banks, Model};

use crate::banks::{Demand, OperandCache, Reads, add_reads};
use crate::flow::Region;
use crate::pricing::Steps;
use crate::simulation::Program;
use warpwave_findings::{Reuse, rounded};

/// How each step fares in the register file: twice its cache hits, plus one for a conflict.
pub(crate) struct BankOutcomes(Vec<u8>);

impl BankOutcomes {
    pub fn new(kernel: &Kernel, region: &Region, steps: &Steps, model: &Model) -> Self {
        Undisturbed { kernel, region, steps, banks: model.banks.as_ref() }.outcomes(None)
    }

    pub fn hits(&self, step: usize) -> u32 {
        u32::from(self.0[step] / 2)
    }

    pub fn has_conflict(&self, step: usize) -> bool {
        self.0[step] % 2 == 1
    }

    pub fn conflicts(&self) -> u64 {
        (0..self.0.len()).filter(|&step| self.has_conflict(step)).count() as u64
    }
}

/// One wave that has the register file to itself.
struct Undisturbed<'a> {
    kernel: &'a Kernel,
    region: &'a Region,
    steps: &'a Steps,
    banks: Option<&'a Banks>,
}

impl Undisturbed<'_> {
    /// Whether the code says what the operand cache keeps.
    fn has_flags(&self) -> bool {
        self.banks.and_then(|banks| banks.cache.as_ref()).is_some_and(|cache| !cache.automatic)
    }

    /// The simulator's `reads` spare the search, where they are at hand.
    fn outcomes(&self, reads: Option<&Reads>) -> BankOutcomes {
        match (reads, self.banks) {
            (Some(Reads::Planned(lookups)), Some(banks)) if self.region.repeats() && !self.has_flags() => {
                self.judge(banks, lookups.iter().map(|it| Demand { per_bank: it.demand(0).to_le_bytes(), hits: 0 }))
            }
            (_, Some(banks)) => self.through(banks, OperandCache::new(banks.cache.as_ref())),
            (_, None) => BankOutcomes(vec![0; self.steps.len()]),
        }
    }

    fn through(&self, banks: &Banks, mut cache: OperandCache) -> BankOutcomes {
        let mut reads = Vec::new();
        let mut serve = |step: usize| {
            reads.clear();
            add_reads(&mut reads, self.sources(step), banks);
            cache.serve(0, &reads)
        };
        if self.region.repeats() {
            (0..self.steps.len()).for_each(|step| _ = serve(step));
        }
        self.judge(banks, (0..self.steps.len()).map(serve))
    }

    fn judge(&self, banks: &Banks, demands: impl Iterator<Item = Demand>) -> BankOutcomes {
        let has_flags = self.has_flags();
        let outcome = |(step, demand): (usize, Demand)| {
            // Wide operands cannot avoid sharing banks, and their instructions have more time to read them.
            let is_wide = || self.sources(step).any(|it| it.slot.is_some() && it.count() > 1);
            let conflict = demand.busiest() > banks.reads_without_conflict
                && (demand.busiest() > self.steps[step].interval.max(banks.window) || !is_wide());
            2 * if has_flags { demand.hits } else { 0 } + u8::from(conflict)
        };
        BankOutcomes(demands.enumerate().map(outcome).collect())
    }

    fn sources(&self, step: usize) -> impl Iterator<Item = Operand> {
        self.kernel[self.region.trace[step]].sources.iter().copied()
    }
}

/// The totals, and the outcome of each step.
pub(crate) fn reuse(kernel: &Kernel, region: &Region, program: &Program) -> (Reuse, BankOutcomes) {
    let (banks, steps) = (program.model.banks.as_ref(), &program.priced.steps);
    let wave = Undisturbed { kernel, region, steps, banks };
    let (per_step, flagged) = (wave.outcomes(program.reads.as_ref()), banks.filter(|_| wave.has_flags()));
    let Usage { loaded, flops, operand_reads, accumulators } = Usage::of(kernel, region);
    let multiply_adds = flops as f64 / f64::from(2 * kernel.wave_size);
    let reuse = Reuse {
        cache_hits: flagged.map(|_| (0..steps.len()).map(|step| u64::from(per_step.hits(step))).sum()),
        bank_conflicts: banks.map(|_| per_step.conflicts()),
        bank_conflicts_without_cache: flagged.map(|banks| wave.through(banks, OperandCache::new(None)).conflicts()),
        operand_reads,
        accumulators,
        fmas_per_loaded_register: (loaded > 0).then(|| rounded(multiply_adds / f64::from(loaded), 4)),
    };
    (reuse, per_step)
}

#[derive(Default)]
struct Usage {
    /// Registers that loads write.
    loaded: u32,
    flops: u64,
    operand_reads: u64,
    /// Registers that are added to before the iteration writes them, and that it does write. Outside a loop: those
    /// that a multiply-add updates in place.
    accumulators: u32,
}

impl Usage {
    fn of(kernel: &Kernel, region: &Region) -> Self {
        let (mut usage, mut added_to, mut written) =
            (Self::default(), [false; Register::COUNT], [false; Register::COUNT]);
        for instruction in region.instructions(kernel) {
            let results = || instruction.results.iter();
            instruction.sources.iter().for_each(|operand| {
                usage.operand_reads += u64::from(operand.slot.is_some());
                if operand.role == Role::Addend {
                    operand.dense().for_each(|register| {
                        added_to[register] |= match region.repeats() {
                            true => !written[register],
                            false => results().any(|result| result.dense().contains(&register)),
                        };
                    });
                }
            });
            results().for_each(|result| result.dense().for_each(|register| written[register] = true));
            usage.flops += instruction.flops();
            if instruction.access.is_some() && instruction.work.is_none() {
                usage.loaded += results().map(|result| result.count()).sum::<u32>();
            }
        }
        let accumulators = added_to.into_iter().zip(written).filter(|&both| both == (true, true)).count() as u32;
        Self { accumulators, ..usage }
    }
}
