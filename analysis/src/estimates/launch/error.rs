//! Names the reasons for which a launch gets no time.

use warpwave_ir::{InstructionId, Kernel};

use crate::execution::{Executor, Fault};
use crate::passes::ControlFlow;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct LaunchError {
    pub line: u32,
    pub message: String,
    /// The device would refuse it too.
    pub cannot_start: bool,
}

impl LaunchError {
    pub(super) fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), cannot_start: false }
    }

    pub(super) fn cannot_start(kernel: &Kernel, why: String) -> Self {
        Self { cannot_start: true, ..Self::of(kernel, format!("the launch cannot start: {why}")) }
    }

    pub(super) fn of(kernel: &Kernel, message: impl Into<String>) -> Self {
        Self::new(kernel.line, message)
    }

    pub(super) fn at(kernel: &Kernel, id: InstructionId, problem: &str) -> Self {
        Self::new(kernel[id].line, format!("`{}` {problem}", kernel.mnemonic_of(&kernel[id])))
    }

    pub(super) fn of_fault(kernel: &Kernel, flow: &ControlFlow, fault: Fault) -> Self {
        let here = |id: InstructionId, message: String| Self::new(kernel[id].line, message);
        match fault {
            Fault::Endless(id) => {
                here(id, format!("this loop does not end within {} trips; check --args", Executor::MOST_TRIPS))
            }
            Fault::TooLong(id) => {
                let most = Executor::MOST_STEPS;
                here(
                    id,
                    format!(
                        "a block runs past the limit of {most} instructions here, in trips that cannot be extrapolated; predict fewer trips, and scale the time"
                    ),
                )
            }
            Fault::Mispredicted(own, _) => {
                Self::of_fault(kernel, flow, Fault::TooLong(flow.graph[flow.forest[own].header].first()))
            }
            Fault::UnknownInstruction(id) => {
                Self::at(kernel, id, "is not understood, so the launch cannot be followed past it")
            }
            Fault::UnseenCallee(id) => {
                Self::at(kernel, id, "calls code that the listing lacks; inline it, or list it in the same file")
            }
            Fault::OutsideBuffers(id) => Self::at(
                kernel,
                id,
                "goes to an address in no buffer: an argument that should be `ptr` is a number, or a size is out of range",
            ),
        }
    }
}
