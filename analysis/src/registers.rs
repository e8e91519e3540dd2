//! Register reuse in the hot region, for one wave that runs undisturbed.

use warpwave_ir::{Kernel, Register, Role};
use warpwave_models::Model;

use crate::banks::{Demand, Lookup, OperandCache};
use crate::findings::{Reuse, rounded};
use crate::flow::Region;
use crate::pricing::Priced;

/// How one instruction fares in the register file.
#[derive(Clone, Copy, Default)]
pub(crate) struct BankOutcome {
    pub hits: u8,
    pub conflict: bool,
}

/// The totals, and the outcome of each step.
pub(crate) fn reuse(kernel: &Kernel, region: &Region, priced: &Priced, model: &Model) -> (Reuse, Vec<BankOutcome>) {
    let cache = model.banks.as_ref().and_then(|banks| banks.cache.as_ref());
    let is_flagged = cache.is_some_and(|cache| !cache.automatic);
    let outcomes = |cache| {
        let Some(banks) = &model.banks else { return vec![BankOutcome::default(); priced.steps.len()] };
        let outcome = |step: usize, demand: Demand| {
            // Wide operands cannot avoid sharing banks, and their instructions have more time to read them.
            let is_wide =
                || kernel.sources_of(kernel.at(region.trace[step])).any(|it| it.slot.is_some() && it.count() > 1);
            let conflict = demand.busiest() > banks.reads_without_conflict
                && (demand.busiest() > priced.steps[step].interval.max(3) || !is_wide());
            BankOutcome { hits: if is_flagged { demand.hits } else { 0 }, conflict }
        };
        if let Some(lookups) = priced.lookups.as_ref().filter(|_| region.repeats() && !is_flagged) {
            let demand = |lookup: &Lookup| Demand { per_bank: lookup.demand(0).to_le_bytes(), hits: 0 };
            return lookups.iter().enumerate().map(|(step, lookup)| outcome(step, demand(lookup))).collect();
        }
        let (mut cache, steps) = (OperandCache::new(cache), 0..priced.steps.len());
        if region.repeats() {
            steps.clone().for_each(|step| _ = cache.serve(0, priced.reads_at(step)));
        }
        steps.map(|step| outcome(step, cache.serve(0, priced.reads_at(step)))).collect()
    };
    let conflicts = |outcomes: &[BankOutcome]| outcomes.iter().filter(|outcome| outcome.conflict).count() as u64;
    let per_step = outcomes(cache);

    let instructions = || region.instructions(kernel);
    let loaded = instructions()
        .filter(|it| it.access.is_some() && it.work.is_none())
        .flat_map(|it| kernel.writes_of(it))
        .count();
    let multiply_adds = instructions().map(|it| it.flops()).sum::<u64>() as f64 / f64::from(2 * kernel.wave_size);
    let reuse = Reuse {
        cache_hits: is_flagged.then(|| per_step.iter().map(|outcome| u64::from(outcome.hits)).sum()),
        bank_conflicts: model.banks.as_ref().map(|_| conflicts(&per_step)),
        bank_conflicts_without_cache: is_flagged.then(|| conflicts(&outcomes(None))),
        operand_reads: instructions()
            .map(|it| kernel.sources_of(it).filter(|it| it.slot.is_some()).count())
            .sum::<usize>() as u64,
        accumulators: accumulators(kernel, region),
        fmas_per_loaded_register: (loaded > 0).then(|| rounded(multiply_adds / loaded as f64, 4)),
    };
    (reuse, per_step)
}

/// Registers that are added to before the iteration writes them, and that it does write. Outside a loop: those that
/// a multiply-add updates in place.
fn accumulators(kernel: &Kernel, region: &Region) -> u32 {
    let (mut added_to, mut written) = ([false; Register::COUNT], [false; Register::COUNT]);
    for instruction in region.instructions(kernel) {
        let results = || kernel.results_of(instruction);
        for addend in kernel.sources_of(instruction).filter(|operand| operand.role == Role::Addend) {
            addend.for_each_dense(|register| {
                added_to[register] |= match region.repeats() {
                    true => !written[register],
                    false => results().any(|result| result.dense().contains(&register)),
                };
            });
        }
        results().for_each(|result| result.for_each_dense(|register| written[register] = true));
    }
    added_to.into_iter().zip(written).filter(|&both| both == (true, true)).count() as u32
}
