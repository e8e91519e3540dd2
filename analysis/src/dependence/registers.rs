//! True dependences through registers.

use std::ops::Range;

use warpwave_ir::{Guard, InstructionId, Kernel, Placed, Register, Role};

use super::{Dependence, Through, Use};
use crate::flow::Region;

pub(crate) struct RegisterFlow<'a> {
    kernel: &'a Kernel,
    region: &'a Region,
    /// In a long region they would take more memory than all else, so there they are found anew for each use.
    kept: Option<Vec<Dependence>>,
}

impl<'a> RegisterFlow<'a> {
    const MOST_STEPS_KEPT: usize = 20_000;

    pub fn new(kernel: &'a Kernel, region: &'a Region) -> Self {
        let length = region.trace.len();
        let kept = (length <= Self::MOST_STEPS_KEPT).then(|| {
            let mut all = Vec::with_capacity(3 * length);
            Writes::before(kernel, region).follow(0..length, &mut all);
            all
        });
        Self { kernel, region, kept }
    }

    /// Those that may be part of a cycle. Most come from steps that depend on no other, and are not.
    pub fn in_cycles(&self) -> Self {
        let fed = |all: &Vec<Dependence>| {
            let mut is_fed = vec![false; self.region.trace.len()];
            all.iter().for_each(|it| is_fed[it.consumer()] = true);
            all.iter().filter(|it| is_fed[it.producer()]).copied().collect()
        };
        Self { kept: self.kept.as_ref().map(fed), ..*self }
    }

    /// In the order of their consumers.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(&Dependence)) {
        // Kept ones are a single batch. With one place that calls `visit`, it is inlined.
        const BATCH: usize = 1000;
        let (length, mut batch) = (self.region.trace.len(), Vec::new());
        let mut writes = self.kept.is_none().then(|| Writes::before(self.kernel, self.region));
        for first in (0..length).step_by(if self.kept.is_some() { length } else { BATCH }) {
            if let Some(writes) = &mut writes {
                batch.clear();
                writes.follow(first..length.min(first + BATCH), &mut batch);
            }
            self.kept.as_ref().unwrap_or(&batch).iter().for_each(&mut visit);
        }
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

    /// Adds the dependences of the next steps to `found`.
    #[inline(never)]
    fn follow(&mut self, steps: Range<usize>, found: &mut Vec<Dependence>) {
        for consumer in steps {
            let (instruction, first) = (self.kernel.at(self.trace[consumer]), found.len());
            self.kernel.sources_of(instruction).for_each(|operand| {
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
    #[inline(always)]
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

    #[inline(always)]
    fn add(&mut self, instruction: Placed, position: u32) {
        self.kernel.results_of(instruction).for_each(|written| match instruction.guard {
            None if self.guarded.is_empty() => written.for_each_dense(|register| self.last[register] = position),
            guard => self.add_among_guarded(written.dense(), guard, position),
        });
    }

    #[inline(never)]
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
    instruction: Placed<'a>,
    register: Register,
    role: Role,
}
