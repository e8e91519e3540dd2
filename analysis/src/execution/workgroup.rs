//! Runs all the waves of one block, from barrier to barrier, with the memory that they share.
//!
//! The estimates of a loop do not use it: they sample single waves, for which all that is loaded is unknown.

use warpwave_ir::{BlockShape, InstructionId, Kernel};

use super::interpreter::{Interpreter, Visit};
use super::launch::{Launch, Position, USUAL_BLOCK};
use super::shared_memory::SharedMemory;
use super::wave::{Loops, Observer, Stop, Wave};
use crate::passes::ControlFlow;

/// One instruction as a wave runs it.
#[derive(Clone, Debug, PartialEq)]
pub struct Executed {
    pub id: InstructionId,
    /// A bit for each lane that may take part.
    pub lanes: u64,
    /// For each lane of the wave, where the instruction has an address and it is known.
    pub addresses: Option<Vec<u64>>,
}

/// What each wave runs, in order. A branch that is not known adds both its ways. `None` past `most_steps` for a wave.
pub fn run_block(kernel: &Kernel, launch: &Launch, block: [u32; 3], most_steps: usize) -> Option<Vec<Vec<Executed>>> {
    kernel.code.first()?;
    let flow = ControlFlow::new(kernel);
    let start = |wave: u32| {
        let mut interpreter = Interpreter::new(kernel, launch, Some(Position { block, wave, origin: [0; 3] }));
        let wave = Wave::new(&flow, InstructionId(0), interpreter.entry_state(), Loops::Unrolled, most_steps);
        (interpreter, wave, Recorder { kernel, trace: Vec::new() })
    };
    let threads = BlockShape::threads(launch.block.unwrap_or(USUAL_BLOCK));
    let (mut waves, mut memory) =
        (Vec::from_iter((0..threads.div_ceil(kernel.wave_size)).map(start)), SharedMemory::default());
    loop {
        let stops =
            waves.iter_mut().map(|(interpreter, wave, recorder)| wave.run(interpreter, Some(&mut memory), recorder));
        match Vec::from_iter(stops) {
            stops if stops.contains(&Stop::OutOfSteps) => return None,
            stops if stops.contains(&Stop::Barrier) => {}
            _ => return Some(waves.into_iter().map(|(.., recorder)| recorder.trace).collect()),
        }
    }
}

struct Recorder<'k> {
    kernel: &'k Kernel,
    trace: Vec<Executed>,
}

impl Observer for Recorder<'_> {
    fn visits(&mut self, visit: Visit) {
        let (access, lanes) = (self.kernel[visit.id].access, 0..self.kernel.wave_size as usize);
        let is_known = visit.address.as_ref().is_some_and(|halves| halves.iter().all(|half| half.is_exact()));
        let addresses =
            access.filter(|_| is_known).and_then(|access| lanes.map(|lane| visit.address_in(lane, access)).collect());
        self.trace.push(Executed { id: visit.id, lanes: visit.lanes, addresses });
    }
}
