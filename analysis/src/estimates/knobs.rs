//! Names what to turn in the source for more waves.

use warpwave_findings::Limiter;
use warpwave_ir::{InstructionId, Kernel};

/// An aside to follow the change, or nothing. `waves` are those wanted on each of so many `simds`.
pub(super) fn knob(
    (kernel, variant): (&Kernel, &Option<String>),
    limiter: Limiter,
    threads: Option<u32>,
    waves: f64,
    simds: u32,
) -> String {
    let sources = [0, kernel.code.len() as u32 / 2].map(|place| kernel.sources.at(InstructionId(place)));
    let is_python = variant.is_some() || sources.iter().flatten().any(|source| source.file.ends_with(".py"));
    let knob = match (limiter, is_python, threads) {
        (Limiter::SharedMemory, true, _) => "a lower `num_stages`, or smaller blocks".into(),
        (Limiter::Registers, true, _) => "a higher `num_warps`, or smaller blocks".into(),
        (Limiter::Registers, false, Some(threads)) => {
            let blocks = (waves * f64::from(simds)) as u32 / threads.div_ceil(kernel.wave_size);
            let least = if kernel.vocabulary.bounds_count_blocks { blocks.max(1) } else { waves.ceil() as u32 };
            format!("`__launch_bounds__({threads}, {least})`")
        }
        (Limiter::Registers, false, None) => "`__launch_bounds__`".into(),
        _ => return String::new(),
    };
    format!(" (try {knob}{})", if limiter == Limiter::Registers { ", if nothing then spills" } else { "" })
}
