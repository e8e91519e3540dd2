//! Register reuse in the hot region, for one wave that runs undisturbed.

use warpwave_ir::{Kernel, Register, Role};

use crate::banks::{Demand, Lookup, OperandCache, Reads, add_reads};
use crate::findings::{Reuse, rounded};
use crate::flow::Region;
use crate::simulation::Program;

/// How each step fares in the register file: twice its cache hits, plus one for a conflict.
pub(crate) struct BankOutcomes(Vec<u8>);

impl BankOutcomes {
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

/// The totals, and the outcome of each step.
pub(crate) fn reuse(kernel: &Kernel, region: &Region, program: &Program) -> (Reuse, BankOutcomes) {
    let (model, steps) = (program.model, &program.priced.steps);
    let cache = model.banks.as_ref().and_then(|banks| banks.cache.as_ref());
    let is_flagged = cache.is_some_and(|cache| !cache.automatic);
    let sources = |step: usize| kernel.sources_of(kernel.at(region.trace[step]));
    let outcomes = |cache| {
        let Some(banks) = &model.banks else { return vec![0; steps.len()] };
        let outcome = |step: usize, demand: Demand| {
            // Wide operands cannot avoid sharing banks, and their instructions have more time to read them.
            let is_wide = || sources(step).any(|it| it.slot.is_some() && it.count() > 1);
            let conflict = demand.busiest() > banks.reads_without_conflict
                && (demand.busiest() > steps[step].interval.max(3) || !is_wide());
            2 * if is_flagged { demand.hits } else { 0 } + u8::from(conflict)
        };
        if let Some(Reads::Planned(lookups)) = program.reads.as_ref().filter(|_| region.repeats() && !is_flagged) {
            let demand = |lookup: &Lookup| Demand { per_bank: lookup.demand(0).to_le_bytes(), hits: 0 };
            return lookups.iter().enumerate().map(|(step, lookup)| outcome(step, demand(lookup))).collect();
        }
        let (mut cache, mut reads) = (OperandCache::new(cache), Vec::new());
        let mut serve = |step: usize| {
            reads.clear();
            add_reads(&mut reads, sources(step), banks);
            cache.serve(0, &reads)
        };
        if region.repeats() {
            (0..steps.len()).for_each(|step| _ = serve(step));
        }
        (0..steps.len()).map(|step| outcome(step, serve(step))).collect()
    };
    let per_step = BankOutcomes(outcomes(cache));

    let Usage { loaded, flops, operand_reads, accumulators } = Usage::of(kernel, region);
    let multiply_adds = flops as f64 / f64::from(2 * kernel.wave_size);
    let reuse = Reuse {
        cache_hits: is_flagged.then(|| (0..steps.len()).map(|step| u64::from(per_step.hits(step))).sum()),
        bank_conflicts: model.banks.as_ref().map(|_| per_step.conflicts()),
        bank_conflicts_without_cache: is_flagged.then(|| BankOutcomes(outcomes(None)).conflicts()),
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
            let results = || kernel.results_of(instruction);
            kernel.sources_of(instruction).for_each(|operand| {
                usage.operand_reads += u64::from(operand.slot.is_some());
                if operand.role == Role::Addend {
                    operand.for_each_dense(|register| {
                        added_to[register] |= match region.repeats() {
                            true => !written[register],
                            false => results().any(|result| result.dense().contains(&register)),
                        };
                    });
                }
            });
            results().for_each(|result| result.for_each_dense(|register| written[register] = true));
            usage.flops += instruction.flops();
            if instruction.access.is_some() && instruction.work.is_none() {
                usage.loaded += results().map(|result| result.count()).sum::<u32>();
            }
        }
        let accumulators = added_to.into_iter().zip(written).filter(|&both| both == (true, true)).count() as u32;
        Self { accumulators, ..usage }
    }
}
