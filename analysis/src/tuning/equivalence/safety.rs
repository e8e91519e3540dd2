//! Finds the hazards that an edit brings, and the waits and distances that it may have cut too short.

use rustc_hash::FxHashMap;
use warpwave_findings::{Difference, DifferenceKind};
use warpwave_ir::{Code as Fault, Diagnostic, InstructionId};

use super::unproven;
use crate::passes::hazards::{self, Hazard};
use crate::tuning::code::Code;
use crate::tuning::spacing::{Precedents, Ruler};

fn hazard(line: u32, message: &str) -> Difference {
    Difference {
        kind: DifferenceKind::Hazard,
        message: format!("new line {line}: {message}"),
        old_line: None,
        new_line: Some(line),
    }
}

fn too_tangled() -> Difference {
    unproven("there are too many ways for loads to be in flight to check the waits".into(), [None; 2])
}

/// Of those that are found while a kernel is read.
pub(super) fn no_new_faults([old, new]: [&[Diagnostic]; 2]) -> Result<(), Difference> {
    let is_fault = |it: &&Diagnostic| matches!(it.code, Fault::IllegalInstruction | Fault::UndeclaredRegister);
    let key = |it: &Diagnostic| (it.code, it.message.clone());
    let first = first_new(old.iter().filter(is_fault).map(key), new.iter().filter(is_fault), |it| key(it));
    first.map_or(Ok(()), |it| Err(hazard(it.line, &it.message)))
}

pub(super) fn no_new_hazards([old, new]: [&Code; 2]) -> Result<(), Difference> {
    if !new.kernel.shows_scheduling {
        return Err(unproven(
            "the listing does not show its waits and stalls, so they cannot be checked".into(),
            [None; 2],
        ));
    }
    let all = |code: &Code| match code.kernel.shows_scheduling {
        true => hazards::all(code.kernel, &code.graph, code.model).ok_or_else(too_tangled),
        false => Ok(Vec::new()),
    };
    let key = |code: &Code, it: &Hazard| {
        (it.code, [it.at, it.cause].map(|id| (code.kernel.vocabulary.comparable)(&code.kernel[id].text, false)))
    };
    let first = first_new(all(old)?.iter().map(|it| key(old, it)), all(new)?, |it| key(new, it));
    first.map_or(Ok(()), |it| Err(hazard(new.kernel[it.at].line, &it.message)))
}

fn first_new<K: Eq + std::hash::Hash, T>(
    old: impl Iterator<Item = K>,
    new: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Option<T> {
    let mut left: FxHashMap<K, i64> = FxHashMap::default();
    old.for_each(|own| *left.entry(own).or_default() += 1);
    new.into_iter().find(|item| *left.entry(key(item)).and_modify(|count| *count -= 1).or_insert(-1) < 0)
}

/// `twins` pairs the instructions of the two kernels that do the same.
pub(super) fn no_looser_waits([old, new]: [&Code; 2], twins: &[[InstructionId; 2]]) -> Result<(), Difference> {
    let (before, after) = old.planner().zip(new.planner()).ok_or_else(too_tangled)?;
    for &[own, other] in twins {
        let is_cut = own.index() + 1 == old.kernel.code.len() && old.kernel[own].falls_through();
        let mut looser = after.levels_at(other).waits_down_to(before.levels_at(own));
        if let Some(wait) = looser.find(|wait| is_cut || old.counts_on(own, wait.counter, after.levels_at(other))) {
            let counter = new.kernel.vocabulary.counters[wait.counter.index()].name;
            let message =
                format!("more may be in flight on {counter} at new {}, which may count on that wait", new.quote(other));
            return Err(unproven(message, [Some(old.kernel[own].line), Some(new.kernel[other].line)]));
        }
    }
    Ok(())
}

pub(super) fn no_closer_pairs(precedents: &Precedents, new: &Code) -> Result<(), Difference> {
    let ruler = Ruler::new(new);
    for later in new.graph.order.iter().flat_map(|&block| new.graph[block].ids()) {
        if let Some(pair) = ruler.close_pairs(later).into_iter().find(|pair| precedents.shortfall(pair) > 0) {
            let message = format!(
                "new {} follows {} more closely than such instructions do in the old kernel, and the hardware may not wait; \
                 {} more turns would be safe",
                new.quote(later),
                new.quote(pair.earlier),
                precedents.shortfall(&pair),
            );
            return Err(unproven(message, [None, Some(new.kernel[later].line)]));
        }
    }
    Ok(())
}
