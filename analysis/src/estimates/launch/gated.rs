//! Times a launch for the gate.

use warpwave_findings::evidence::{LaunchTime, Timing, Value};
use warpwave_ir::Kernel;
use warpwave_models::Machine;

use super::plan::{LaunchSettings, Plan};
use crate::execution::Guess;
use crate::settings::{Settings, model_hash};

pub fn timing(kernel: &Kernel, file: &str, machine: &Machine, settings: &Settings, launch: &LaunchSettings) -> Timing {
    let timed = |plan: Plan| {
        let lines_of = |is_meant: fn(&Guess) -> bool| {
            let guesses = plan.sample.kinds.iter().flat_map(|kind| &kind.trace.guesses);
            let mut lines = Vec::from_iter(guesses.filter(|(_, it)| is_meant(it)).map(|(&id, _)| plan.kernel[id].line));
            lines.sort_unstable();
            lines.dedup();
            lines
        };
        Box::new(LaunchTime {
            report: plan.report(file, machine, false),
            guessed_ways: lines_of(|it| {
                matches!(it, Guess::Trips(_) | Guess::FirstCase | Guess::Taken | Guess::NotTaken)
            }),
            guessed_addresses: lines_of(|it| matches!(it, Guess::Address | Guess::Banks)),
        })
    };
    Timing {
        grid: launch.grid.to_string(),
        args: launch.args.to_string(),
        device: Value { text: machine.device.id.clone(), key: model_hash(machine) },
        result: Plan::new(kernel, machine, settings, launch).map(timed).map_err(|fault| (fault.line, fault.message)),
    }
}
