//! Times a launch for the gate.

use std::collections::BTreeMap;

use warpwave_findings::evidence::{LaunchTime, Loss, Scatter, Timing, Value};
use warpwave_findings::{Bottleneck, Cause};
use warpwave_ir::{InstructionId, Kernel, Space};
use warpwave_models::Machine;

use super::plan::{LaunchSettings, Plan};
use super::stopwatch::Profile;
use crate::execution::{Guess, scatter};
use crate::settings::{Settings, model_hash};

pub fn timing(kernel: &Kernel, file: &str, machine: &Machine, settings: &Settings, launch: &LaunchSettings) -> Timing {
    let timed = |plan: Plan| {
        let (report, profile) = plan.report_with_profile(file, machine, false);
        let scatter = scatter(&plan.kernel, &plan.tallies, plan.sector_bytes);
        let takes_turns = report.bottleneck == Bottleneck::Atomics;
        Box::new(LaunchTime {
            report,
            guessed_ways: plan
                .guessed_lines(|it| matches!(it, Guess::Trips(_) | Guess::FirstCase | Guess::Taken | Guess::NotTaken)),
            guessed_addresses: plan.guessed_lines(|it| matches!(it, Guess::Address | Guess::Banks)),
            scatter: scatter.map(|(share, id)| Scatter::at(&plan.kernel, id, share)),
            losses: Cause::ALL.iter().flat_map(|&cause| losses(&plan, &profile, cause, takes_turns)).collect(),
        })
    };
    Timing {
        grid: launch.grid.to_string(),
        args: launch.args.to_string(),
        device: Value { text: machine.device.id.clone(), key: model_hash(machine) },
        result: Plan::new(kernel, machine, settings, launch).map(timed).map_err(|fault| (fault.line, fault.message)),
    }
}

/// Waves stand at waits, so a memory's cycles go to the accesses by what they ask of it, or by their turns at one address.
fn losses(plan: &Plan, profile: &Profile, cause: Cause, takes_turns: bool) -> Vec<Loss> {
    let (kernel, spent) = (&plan.kernel, |id: InstructionId| profile.shares[id.index()][cause as usize]);
    let load = |id: InstructionId| match (cause, kernel[id].access.map(|it| it.space), plan.tallies[id.index()]) {
        (Cause::GlobalMemory, Some(Space::Global), tally) if takes_turns => tally.collisions,
        (Cause::GlobalMemory, Some(Space::Global | Space::Local), tally) if !takes_turns => tally.sector_bytes,
        (Cause::SharedMemory, Some(Space::Shared), tally) => tally.cycles.max(tally.executions),
        _ => 0.0,
    };
    let most = |ids: &[InstructionId], amount: &dyn Fn(InstructionId) -> f64| {
        ids.iter().copied().rev().filter(|&id| amount(id) > 0.0).max_by(|&a, &b| amount(a).total_cmp(&amount(b)))
    };
    let loss = |cause, cycles, id: InstructionId| {
        let (mnemonic, source) = (kernel.mnemonic_of(&kernel[id]).into(), kernel.sources.at(id));
        Loss { cause, cycles, line: kernel[id].line, mnemonic, source }
    };
    let (cycles, all): (f64, f64) = (kernel.ids().map(spent).sum(), kernel.ids().map(load).sum());
    if all == 0.0 {
        // An exchange between lanes goes through the pipe of shared memory, in kernels that have none too.
        let named = if cause == Cause::SharedMemory { Cause::OtherWork } else { cause };
        return Vec::from_iter(most(&Vec::from_iter(kernel.ids()), &spent).map(|id| loss(named, cycles, id)));
    }
    let mut by_mnemonic = BTreeMap::<_, Vec<_>>::new();
    for id in kernel.ids().filter(|&id| load(id) > 0.0 && cycles > 0.0) {
        by_mnemonic.entry(kernel.mnemonic_of(&kernel[id])).or_default().push(id);
    }
    let share = |ids: &[InstructionId]| ids.iter().copied().map(load).sum::<f64>() / all;
    by_mnemonic.values().filter_map(|ids| Some(loss(cause, cycles * share(ids), most(ids, &load)?))).collect()
}
