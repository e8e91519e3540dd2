//! Shows that two kernels store the same bits to the same places, or says where they part.

mod explanation;
mod lockstep;
mod safety;
mod side;
mod terms;

use lockstep::Lockstep;
use warpwave_findings::{Difference, DifferenceKind};
use warpwave_ir::{Class, Code as Doubt, Diagnostic, Flow, Instruction, Kernel};
use warpwave_models::Model;

use super::code::{Code, natures};
use super::spacing::Precedents;

/// `None` where they are equivalent. Each kernel comes with the diagnostics of its report.
pub fn difference([old, new]: [(&Kernel, &Model, &[Diagnostic]); 2]) -> Option<Difference> {
    let (kernels, model) = ([old.0, new.0], new.1);
    if old.1.instruction_set != model.instruction_set {
        return Some(unproven("the kernels are for different instruction sets".into(), [None; 2]));
    }
    let prove = || {
        are_comparable(kernels, [old.2, new.2])?;
        safety::no_new_faults([old.2, new.2])?;
        let without_line = |it: &Instruction| Instruction { line: 0, ..it.clone() };
        if new.0.shows_scheduling
            && old.0.code.iter().map(without_line).eq(new.0.code.iter().map(without_line))
            && old.0.cases == new.0.cases
        {
            return Ok(());
        }
        let natures = kernels.map(natures);
        let [old, new] = [0, 1].map(|side| Code::new(kernels[side], &natures[side], model));
        prove([&old, &new], &Precedents::of(&old))
    };
    prove().err()
}

/// For kernels that start alike, and have no instruction that is not understood. `precedents` are the old one's.
pub(super) fn prove(codes: [&Code; 2], precedents: &Precedents) -> Result<(), Difference> {
    let twins = Lockstep::new(codes, false).run().map_err(|difference| match Lockstep::new(codes, true).run() {
        Ok(_) => {
            let message = format!("sums are added in another order, and so round otherwise: {}", difference.message);
            Difference { kind: DifferenceKind::Rounding, message, ..difference }
        }
        Err(_) => difference,
    });
    // A hazard settles the matter, and is worse than rounding.
    let is_settled = |it: &Difference| matches!(it.kind, DifferenceKind::Value | DifferenceKind::Order);
    let twins = match (twins, safety::no_new_hazards(codes)) {
        (Err(difference), Err(other)) if is_settled(&difference) || other.kind == DifferenceKind::Unproven => {
            return Err(difference);
        }
        (twins, hazards) => hazards.and(twins)?,
    };
    safety::no_looser_waits(codes, &twins)?;
    safety::no_closer_pairs(precedents, codes[1])
}

fn unproven(message: String, [old_line, new_line]: [Option<u32>; 2]) -> Difference {
    Difference { kind: DifferenceKind::Unproven, message, old_line, new_line }
}

/// The line and the reason, where a part of a kernel is not understood.
pub(super) fn gap(kernel: &Kernel, diagnostics: &[Diagnostic]) -> Option<(u32, String)> {
    use Doubt::*;
    let hides_code =
        |it: &&Diagnostic| matches!(it.code, NeedsPreprocessor | UnresolvedBranch | Fragment | SkippedText);
    let unknown = kernel.code.iter().find(|it| it.class == Class::Unknown);
    let unknown = unknown.map(|it| (it.line, format!("`{}` is not understood", it.text)));
    unknown.or_else(|| diagnostics.iter().find(hides_code).map(|it| (it.line, it.message.clone())))
}

fn are_comparable(kernels @ [old, new]: [&Kernel; 2], diagnostics: [&[Diagnostic]; 2]) -> Result<(), Difference> {
    for (side, name) in ["old", "new"].into_iter().enumerate() {
        if let Some((line, reason)) = gap(kernels[side], diagnostics[side]) {
            return Err(unproven(
                format!("{name} line {line}: {reason}"),
                [0, 1].map(|own| (own == side).then_some(line)),
            ));
        }
    }
    let (ours, theirs) = (&old.declared, &new.declared);
    // Such code holds addresses of its own instructions as plain numbers.
    let is_pinned = old.vocabulary.has_control_codes
        && old.code.iter().any(|it| match it.flow {
            Flow::Return => !it.sources.is_empty(),
            flow => matches!(flow, Flow::Indirect | Flow::Call(None)),
        });
    let branches = |kernel: &Kernel| Vec::from_iter(kernel.ids().filter(|&id| kernel[id].flow != Flow::Next));
    let reason = match () {
        _ if old.wave_size != new.wave_size => "the waves have different sizes",
        _ if ours.signature.lacks_header || theirs.signature.lacks_header => return Ok(()),
        _ if old.entry != new.entry || old.launch_fields != new.launch_fields => {
            "the headers set up different registers or arguments"
        }
        _ if ours.float_modes != theirs.float_modes => "the headers set different float modes",
        _ if theirs.shared_bytes < ours.shared_bytes || theirs.scratch_bytes < ours.scratch_bytes => {
            "the new header reserves less memory"
        }
        _ if is_pinned && branches(old) != branches(new) => {
            "code has moved that is reached through addresses in registers"
        }
        _ => return Ok(()),
    };
    Err(unproven(reason.into(), kernels.map(|kernel| Some(kernel.line))))
}
