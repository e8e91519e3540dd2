//! Tells the reader what was assumed about a launch's data, and what in its code is in doubt.

use std::collections::BTreeMap;

use warpwave_ir::{Code, Diagnostic, Severity};
use warpwave_models::Model;

use super::plan::Plan;
use crate::estimates::roles::cluster_note;
use crate::execution::{Guess, reads_more_axes};

/// Of the lines that share an assumption, so many are named.
const MOST_LINES: usize = 4;

pub(super) fn diagnostics(plan: &Plan, model: &Model) -> Vec<Diagnostic> {
    let kernel = &plan.kernel;
    let mut lines = BTreeMap::<(String, Code), Vec<u32>>::new();
    for (&id, &guess) in BTreeMap::from_iter(plan.sample.kinds.iter().flat_map(|kind| &kind.trace.guesses)) {
        let code = match guess {
            Guess::MapAxes | Guess::CopySize => Code::UnknownHandshake,
            Guess::SmallerTile => Code::AssumedRoles,
            _ => Code::DataDependent,
        };
        lines.entry((wording(guess), code)).or_default().push(kernel[id].line);
    }
    let assumed = lines.into_iter().map(|((message, code), lines)| {
        let others = Vec::from_iter(lines[1..].iter().take(MOST_LINES).map(u32::to_string)).join(", ");
        let also = match lines.len() - 1 {
            0 => String::new(),
            1 => format!("; so too at line {others}"),
            2..=MOST_LINES => format!("; so too at lines {others}"),
            more => format!("; so too at lines {others} and {} more", more - MOST_LINES),
        };
        Diagnostic::new(code, lines[0], message + &also)
    });
    let foreign =
        kernel.ids().find(|id| plan.tallies[id.index()].executions > 0.0 && !model.has_cost(&kernel[*id])).map(|id| {
            let message = format!("`{}` has no cost in the model of {}", kernel.mnemonic_of(&kernel[id]), model.target);
            Diagnostic::new(Code::NotOnTarget, kernel[id].line, message)
        });
    let borrowed = model.borrowed_from.as_ref().map(|relative| {
        let message = format!("{} has no model of its own, so the time is that of {relative}", model.target);
        Diagnostic::new(Code::BorrowedModel, kernel.line, message)
    });
    let uncounted = kernel.declared.vector_registers.is_none().then(|| {
        let message = "the listing declares no registers or shared memory, so the blocks that fit go by the registers that it names; `cuobjdump -res-usage` adds them";
        Diagnostic::new(Code::UndeclaredRegister, kernel.line, message).with_severity(Severity::Note)
    });
    let uneven = plan.sample.chance_sample().map(|count| {
        let message = format!(
            "the blocks' work follows no straight lines, so {count} blocks that were picked by chance stand for all"
        );
        Diagnostic::new(Code::UnevenGrid, kernel.line, message)
    });
    let is_flat = plan.facts.block_size[1..] == [1, 1] && kernel.declared.block_shape.is_none();
    let flat = (is_flat && reads_more_axes(kernel)).then(|| {
        let message = "the kernel reads a second thread index, and the block has one axis; if it has more, give a shape such as 16x16";
        Diagnostic::new(Code::AssumedBlockShape, kernel.line, message)
    });
    let clustered = plan.rehearsals.iter().find_map(|rehearsal| cluster_note(kernel, rehearsal));
    let cut_short = plan.rehearsals.iter().any(|rehearsal| !rehearsal.is_whole).then(|| {
        let message = "the waves are followed together only for the start of a block: the rest is assumed to keep that pace, and not to deadlock";
        Diagnostic::new(Code::AssumedRoles, kernel.line, message)
    });
    let mut all = Vec::from_iter(
        kernel
            .diagnostics
            .iter()
            .cloned()
            .chain(assumed)
            .chain([foreign, borrowed, uncounted, uneven, flat, clustered, cut_short].into_iter().flatten()),
    );
    all.sort_by_key(|diagnostic| diagnostic.line);
    all.iter_mut().for_each(|diagnostic| diagnostic.source = kernel.source_of_line(diagnostic.line));
    all
}

fn wording(guess: Guess) -> String {
    match guess {
        Guess::Taken => "this branch depends on data, and is assumed to be taken".into(),
        Guess::NotTaken => "this branch depends on data, and is assumed not to be taken".into(),
        Guess::BothWays => "this branch depends on data, and some lanes are assumed to go each way".into(),
        Guess::FirstCase => "this jump goes through a table, and is assumed to take its first case".into(),
        Guess::Trips(1) => {
            "data decides when this loop ends, which is assumed to be after 1 trip; --trips LINE=N gives more".into()
        }
        Guess::Trips(trips) => format!("data decides when this loop ends, which is assumed to be after {trips} trips"),
        Guess::NoEarlyExit => "data may end this loop early, and is assumed not to".into(),
        Guess::Address => {
            "this address depends on data: the lanes are assumed to lie side by side, in data that is in no cache; \
             the range reaches to a sector for each lane"
                .into()
        }
        Guess::Base => "where this access starts depends on data: it is assumed to be aligned".into(),
        Guess::Banks => "this shared address depends on data, and is assumed to have no bank conflicts".into(),
        Guess::Tile => "where this bulk copy goes depends on data, which is assumed to be in no cache".into(),
        Guess::Map => "this tensor map is no argument: the size is what the barrier expects or the room in shared memory, and tiles with the same coordinates are assumed to be the same".into(),
        Guess::SmallerTile => "the box in --args is larger than what this copy's barrier expects, so it is assumed to have fewer rows".into(),
        Guess::MapAxes => "this copy has other axes than its tensor map in --args, so its traffic is not known".into(),
        Guess::CopySize => "the size of this bulk copy is not known, so its time and traffic are left out".into(),
        Guess::GuardHolds => "data decides which lanes make this access, and all are assumed to".into(),
    }
}
