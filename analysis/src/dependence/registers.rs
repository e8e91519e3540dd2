//! True dependences through registers.

use std::ops::Range;

use warpwave_ir::{Guard, Instruction, InstructionId, Kernel, Register, Role};

use super::{Dependence, Through, Use};
use crate::flow::Region;

/// In the order of their consumers.
pub(crate) struct RegisterFlow(Vec<Dependence>);

impl RegisterFlow {
    pub fn new(kernel: &Kernel, region: &Region) -> Self {
        let mut all = Vec::new();
        Writes::before(kernel, region).follow(&mut all);
        Self(all)
    }

    pub fn for_each(&self, visit: impl FnMut(&Dependence)) {
        self.0.iter().for_each(visit);
    }
}

/// The positions whose results a read may see, where this iteration follows another. A guarded write adds to them;
/// others replace them.
struct Writes<'a> {
    kernel: &'a Kernel,
    trace: &'a [InstructionId],
    last: Box<[u32; Register::COUNT]>,
    /// Stays empty until there is a guarded write.
    guarded: Vec<Vec<(Guard, u32)>>,
}

impl<'a> Writes<'a> {
    const NEVER: u32 = u32::MAX;

    /// The iteration before leaves the values that a loop carries.
    fn before(kernel: &'a Kernel, region: &'a Region) -> Self {
        let last = Box::new([Self::NEVER; Register::COUNT]);
        let mut writes = Self { kernel, trace: &region.trace, last, guarded: Vec::new() };
        if region.repeats() {
            region.instructions(kernel).zip(0..).for_each(|(instruction, position)| writes.add(instruction, position));
        }
        writes
    }

    /// Adds the dependences of one iteration to `found`.
    fn follow(&mut self, found: &mut Vec<Dependence>) {
        for consumer in 0..self.trace.len() {
            let (instruction, first) = (&self.kernel[self.trace[consumer]], found.len());
            instruction.sources.iter().for_each(|operand| {
                for register in operand.registers() {
                    let read = Read { consumer, instruction, register, role: operand.role };
                    if self.last[register.dense()] != Self::NEVER {
                        self.link(self.last[register.dense()], read, first, found);
                    }
                    if let Some(guarded) = self.guarded.get(register.dense()) {
                        guarded.iter().for_each(|&(_, written_at)| self.link(written_at, read, first, found));
                    }
                }
            });
            self.add(instruction, (self.trace.len() + consumer) as u32);
        }
    }

    /// The consumer's dependences are those from `first` on. It has one for each producer.
    fn link(&self, written_at: u32, read: Read, first: usize, found: &mut Vec<Dependence>) {
        let (length, written_at) = (self.trace.len(), written_at as usize);
        let (producer, distance) =
            (written_at.checked_sub(length).unwrap_or(written_at), length + read.consumer - written_at);
        let is_chain = || read.role == Role::Addend && self.kernel[self.trace[producer]].class.is_matrix();
        let used_as = match read.instruction.guard {
            Some(guard) if guard.register == read.register => Use::Condition,
            _ if read.instruction.class.is_matrix() && is_chain() => Use::Accumulation,
            _ => Use::Operand,
        };
        match found[first..].iter_mut().find(|known| known.distance() == distance) {
            Some(Dependence { through: Through::Register(_, known), .. }) => *known = used_as.max(*known),
            _ => found.push(Dependence::new(
                read.consumer,
                producer,
                distance,
                Through::Register(read.register, used_as),
            )),
        }
    }

    fn add(&mut self, instruction: &Instruction, position: u32) {
        instruction.results.iter().for_each(|written| match instruction.guard {
            None if self.guarded.is_empty() => written.dense().for_each(|register| self.last[register] = position),
            guard => self.add_among_guarded(written.dense(), guard, position),
        });
    }

    fn add_among_guarded(&mut self, registers: Range<usize>, guard: Option<Guard>, position: u32) {
        self.guarded.resize(Register::COUNT, Vec::new());
        for register in registers {
            let guarded = &mut self.guarded[register];
            guarded.retain(|(earlier, _)| guard.is_some_and(|own| own != *earlier));
            match guard {
                Some(guard) => guarded.push((guard, position)),
                None => self.last[register] = position,
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Read<'a> {
    consumer: usize,
    instruction: &'a Instruction,
    register: Register,
    role: Role,
}
