//! Checks what the types of a model cannot: that its entries fit together, and stay within their limits.

use warpwave_ir::Class;

use crate::launch;
use crate::model::{Banking, Banks, Memory, Model, Residency};

/// How a model's entries, each well formed, fail to fit together.
#[derive(Debug, thiserror::Error)]
pub enum Inconsistency {
    #[error("`{name}` is not among the pipes")]
    UnknownPipe { name: String },
    #[error("classes: `unknown` is needed, to price what the others do not")]
    NoUnknownClass,
    #[error("matrix.pipe is needed where there is a matrix_peak")]
    NoMatrixPipe,
    #[error("banks.count is at most {}, and banks.window {}", Banks::MOST, Banks::LONGEST_WINDOW)]
    RegisterBanksTooLarge,
    #[error("shared_memory has at most {} banks", Banking::MOST_BANKS)]
    TooManySharedBanks,
    #[error("memory.spread goes from 0 to 0.9, dram_efficiency from 0.01 to 1, and lines_per_cycle from 0.01")]
    MemoryOutOfRange,
    #[error("{name} goes from {} to {}", range[0], range[1])]
    OutOfRange { name: &'static str, range: [f64; 2] },
    #[error("issue.turn must be a power of two")]
    TurnNotPowerOfTwo,
    #[error("there are at most {} pipes and shadows", Model::MOST_RESOURCES)]
    TooManyResources,
    #[error("residency.max_waves is at most {}", Residency::MOST_WAVES)]
    TooManyWaves,
}

pub(crate) fn check(model: &Model) -> Result<(), Inconsistency> {
    let used = model.classes.values().flat_map(|cost| cost.uses.keys());
    let shadowed = model.matrix.shadows.iter().filter_map(|shadow| shadow.blocks_pipe.as_ref());
    let mut named = used
        .chain(shadowed)
        .chain(&model.issue.slot)
        .chain(&model.matrix.pipe)
        .chain(model.matrix.unit.as_ref().map(|it| &it.pipe))
        .chain(model.shared_memory.as_ref().map(|it| &it.pipe));
    if let Some(name) = named.find(|name| !model.pipes.contains_key(*name)) {
        return Err(Inconsistency::UnknownPipe { name: name.clone() });
    }
    if !model.classes.contains_key(&Class::Unknown) {
        return Err(Inconsistency::NoUnknownClass);
    }
    if !model.matrix_peak.is_empty() && model.matrix.pipe.is_none() {
        return Err(Inconsistency::NoMatrixPipe);
    }
    if model.banks.as_ref().is_some_and(|it| it.count.get() > Banks::MOST || it.window > Banks::LONGEST_WINDOW) {
        return Err(Inconsistency::RegisterBanksTooLarge);
    }
    if model.shared_memory.iter().flat_map(|it| [&it.loads, &it.stores]).any(|it| it.banks.get() > Banking::MOST_BANKS)
    {
        return Err(Inconsistency::TooManySharedBanks);
    }
    let Memory { spread, dram_efficiency, lookup, .. } = &model.memory;
    if !((0.0..=0.9).contains(spread) && (0.01..=1.0).contains(dram_efficiency) && lookup.lines_per_cycle >= 0.01) {
        return Err(Inconsistency::MemoryOutOfRange);
    }
    if let Some((name, range)) = launch::out_of_range(&model.caches, &model.launch) {
        return Err(Inconsistency::OutOfRange { name, range });
    }
    if !model.issue.turn.is_power_of_two() {
        return Err(Inconsistency::TurnNotPowerOfTwo);
    }
    if model.pipes.len() + model.matrix.shadows.len() > Model::MOST_RESOURCES {
        return Err(Inconsistency::TooManyResources);
    }
    if model.residency.max_waves.get() > Residency::MOST_WAVES {
        return Err(Inconsistency::TooManyWaves);
    }
    Ok(())
}
