//! Runs all the waves of one block, from barrier to barrier, with the memory that they share.

use std::ops::Range;

use warpwave_ir::{BlockShape, InstructionId, Kernel};

use super::interpreter::{Interpreter, Visit};
use super::launch::{Launch, Position, USUAL_BLOCK};
use super::shared_memory::SharedMemory;
use super::spills::Spills;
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
    let run = BlockRun { kernel, flow: &flow, launch, block, loops: Loops::Unrolled, most_steps, follows_spills: true };
    let mut recorders = Vec::from_iter(run.waves().map(|_| Recorder { kernel, trace: Vec::new() }));
    run.all(&mut recorders).then(|| recorders.into_iter().map(|recorder| recorder.trace).collect())
}

#[derive(Clone, Copy)]
pub(super) struct BlockRun<'a> {
    pub kernel: &'a Kernel,
    pub flow: &'a ControlFlow,
    pub launch: &'a Launch,
    pub block: [u32; 3],
    pub loops: Loops,
    /// For each wave.
    pub most_steps: usize,
    /// No trips may then be skipped in a loop that spills.
    pub follows_spills: bool,
}

impl<'a> BlockRun<'a> {
    /// Its observers decide which way a wave goes, and for how long.
    pub fn steered(kernel: &'a Kernel, flow: &'a ControlFlow, launch: &'a Launch, block: [u32; 3]) -> Self {
        Self { kernel, flow, launch, block, loops: Loops::Steered, most_steps: usize::MAX, follows_spills: false }
    }

    pub fn waves(self) -> Range<u32> {
        0..BlockShape::threads(self.launch.block.unwrap_or(USUAL_BLOCK)).div_ceil(self.kernel.wave_size)
    }

    pub fn start(self, wave: u32) -> (Interpreter<'a>, Wave<'a>) {
        let position = Position { block: self.block, wave, origin: [0; 3] };
        let mut interpreter = Interpreter::new(self.kernel, self.launch, Some(position));
        interpreter.is_in_launch = self.loops == Loops::Steered;
        interpreter.trusts_stand_ins = self.loops == Loops::Steered && self.launch.grid.is_none();
        interpreter.spills = self.follows_spills.then(Spills::default);
        let wave = Wave::new(self.flow, InstructionId(0), interpreter.entry_state(), self.loops, self.most_steps);
        (interpreter, wave)
    }

    /// With an observer for each wave. Returns whether the steps were enough. Only a barrier for the whole block
    /// holds a wave, so that waves can skip trips each for itself.
    pub fn all(self, observers: &mut [impl Observer]) -> bool {
        let (mut waves, mut memory) = (Vec::from_iter(self.waves().map(|it| self.start(it))), SharedMemory::default());
        let mut stops = vec![Stop::Pause; waves.len()];
        while stops.iter().any(|&stop| stop != Stop::End) {
            let is_open = stops.iter().all(|stop| matches!(stop, Stop::Barrier | Stop::End));
            for (((interpreter, wave), observer), stop) in waves.iter_mut().zip(&mut *observers).zip(&mut stops) {
                match stop {
                    Stop::Barrier if !is_open => continue,
                    Stop::Barrier | Stop::Test => interpreter.is_ahead = *stop == Stop::Test,
                    _ => {}
                }
                *stop = wave.run(interpreter, Some(&mut memory), observer);
                if *stop == Stop::OutOfSteps {
                    return false;
                }
            }
        }
        true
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
