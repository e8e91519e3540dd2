//! Times a launch for the gate.

use warpwave_findings::Cause;
use warpwave_findings::evidence::{LaunchTime, Loss, Scatter, Timing, Value};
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
        Box::new(LaunchTime {
            report,
            guessed_ways: plan
                .guessed_lines(|it| matches!(it, Guess::Trips(_) | Guess::FirstCase | Guess::Taken | Guess::NotTaken)),
            guessed_addresses: plan.guessed_lines(|it| matches!(it, Guess::Address | Guess::Banks)),
            scatter: scatter.map(|(share, id)| Scatter::at(&plan.kernel, id, share)),
            losses: Cause::ALL.iter().filter_map(|&cause| loss(&plan, &profile, cause)).collect(),
        })
    };
    Timing {
        grid: launch.grid.to_string(),
        args: launch.args.to_string(),
        device: Value { text: machine.device.id.clone(), key: model_hash(machine) },
        result: Plan::new(kernel, machine, settings, launch).map(timed).map_err(|fault| (fault.line, fault.message)),
    }
}

/// Waves stand at waits, so for a memory the access is blamed that asks most of it.
fn loss(plan: &Plan, profile: &Profile, cause: Cause) -> Option<Loss> {
    let (kernel, spent) = (&plan.kernel, |id: InstructionId| profile.shares[id.index()][cause as usize]);
    let load = |id: InstructionId| match (cause, kernel[id].access.map(|it| it.space), plan.tallies[id.index()]) {
        (Cause::GlobalMemory, Some(Space::Global | Space::Local), tally) => tally.sector_bytes,
        (Cause::SharedMemory, Some(Space::Shared), tally) => tally.cycles.max(tally.executions),
        _ => 0.0,
    };
    let most = |amount: &dyn Fn(InstructionId) -> f64| {
        kernel.ids().rev().filter(|&id| amount(id) > 0.0).max_by(|&a, &b| amount(a).total_cmp(&amount(b)))
    };
    let (standing, access) = (most(&spent)?, most(&load));
    // An exchange between lanes goes through the pipe of shared memory, in kernels that have none too.
    let named = if cause == Cause::SharedMemory && access.is_none() { Cause::OtherWork } else { cause };
    let (id, cycles) = (access.unwrap_or(standing), kernel.ids().map(spent).sum());
    let (mnemonic, source) = (kernel.mnemonic_of(&kernel[id]).into(), kernel.sources.at(id));
    Some(Loss { cause: named, cycles, line: kernel[id].line, mnemonic, source })
}
