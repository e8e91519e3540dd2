//! Counts the hot region's register reuse and bank conflicts, for one wave that runs undisturbed.

use warpwave_findings::{Reuse, rounded};
use warpwave_ir::{Instruction, Kernel, Register, Role};
use warpwave_models::{Banks, Model};

use crate::index::WaveSlot;
use crate::passes::Region;
use crate::passes::banks::OperandCache;
use crate::simulation::{Program, Step};

/// How one step fares in the register file.
#[derive(Clone, Copy, Default)]
pub(super) struct BankOutcome {
    /// In a cache that the code controls.
    pub hits: u32,
    pub has_conflict: bool,
    /// A bit for each of its reads that go to the busiest bank.
    pub on_busiest: u32,
}

/// The totals, and the outcome of each step.
pub(super) fn reuse(kernel: &Kernel, region: &Region, program: &Program, model: &Model) -> (Reuse, Vec<BankOutcome>) {
    let banks = model.banks.as_ref();
    let flagged = banks.filter(|banks| banks.cache.as_ref().is_some_and(|cache| !cache.automatic));
    let through = |banks: &Banks, mut cache: OperandCache| {
        // The iteration before warms the cache.
        program.steps.iter().filter(|_| region.repeats()).for_each(|step| _ = cache.serve(WaveSlot(0), &step.reads));
        let outcome = |(step, instruction): (&Step, &Instruction)| {
            let demand = cache.serve(WaveSlot(0), &step.reads);
            // Wide operands cannot avoid sharing banks, and their instructions have more time to read them.
            let is_wide = instruction.sources.iter().any(|it| it.slot.is_some() && it.count() > 1);
            let most = banks.reads_without_conflict.max(if is_wide { step.interval.max(banks.window) } else { 0 });
            let busiest = demand.per_bank.iter().position(|&reads| reads == demand.busiest());
            let on_busiest = step.reads.iter().zip(0..32).filter(|(read, _)| Some(read.bank.into()) == busiest);
            BankOutcome {
                hits: flagged.map_or(0, |_| demand.hits),
                has_conflict: demand.busiest() > most,
                on_busiest: on_busiest.fold(0, |bits, (_, index)| bits | 1 << index) & demand.fetched,
            }
        };
        Vec::from_iter(program.steps.iter().zip(region.instructions(kernel)).map(outcome))
    };
    let outcomes = banks.map(|banks| through(banks, OperandCache::new(banks.cache.as_ref())));
    let conflicts = |outcomes: &[BankOutcome]| outcomes.iter().filter(|it| it.has_conflict).count() as u64;
    let instructions = || region.instructions(kernel);
    let loaded =
        instructions().filter(|it| it.access.is_some() && it.work.is_none()).flat_map(Instruction::writes).count();
    let multiply_adds = instructions().map(Instruction::flops).sum::<u64>() as f64 / f64::from(2 * kernel.wave_size);
    let reuse = Reuse {
        cache_hits: flagged.map(|_| outcomes.iter().flatten().map(|it| u64::from(it.hits)).sum()),
        bank_conflicts: outcomes.as_deref().map(conflicts),
        bank_conflicts_without_cache: flagged.map(|banks| conflicts(&through(banks, OperandCache::new(None)))),
        operand_reads: instructions().flat_map(|it| &it.sources).filter(|operand| operand.slot.is_some()).count()
            as u64,
        accumulators: accumulators(kernel, region),
        fmas_per_loaded_register: (loaded > 0).then(|| rounded(multiply_adds / loaded as f64, 4)),
    };
    (reuse, outcomes.unwrap_or_else(|| vec![BankOutcome::default(); program.steps.len()]))
}

/// Registers that are added to before the iteration writes them, and that it does write. Outside a loop: those that a
/// multiply-add updates in place.
fn accumulators(kernel: &Kernel, region: &Region) -> u32 {
    let (mut added_to, mut written) = ([false; Register::COUNT], [false; Register::COUNT]);
    for instruction in region.instructions(kernel) {
        for register in instruction.sources.iter().filter(|it| it.role == Role::Addend).flat_map(|it| it.dense()) {
            added_to[register] |= match region.repeats() {
                true => !written[register],
                false => instruction.results.iter().any(|result| result.dense().contains(&register)),
            };
        }
        instruction.writes().for_each(|register| written[register.dense()] = true);
    }
    added_to.into_iter().zip(written).filter(|&both| both == (true, true)).count() as u32
}
