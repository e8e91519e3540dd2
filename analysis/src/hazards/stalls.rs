//! Finds results that are used sooner than a fixed latency allows, where the hardware does not hold the wave back.

use warpwave_ir::{Class, Effect, Flow, Instruction, InstructionId, Register, Role};
use warpwave_models::Model;

use super::fault::{Fault, Kind};
use super::flight::Rules;

/// A write, and when its instruction issued.
#[derive(Clone, Copy)]
struct Write {
    by: InstructionId,
    at: u64,
}

/// The soonest times at which a wave can issue along one path.
#[derive(Clone, Copy, Default)]
struct Clock {
    now: u64,
    matrix_free_at: u64,
    /// After this, every result so far can be used.
    settled_at: u64,
}

pub(super) fn check(rules: &Rules, model: &Model) -> Vec<Fault> {
    let kernel = rules.kernel;
    let has_matrix_hazard =
        model.hazards.after_matrix.is_some() && kernel.code.iter().any(|it| it.class == Class::Matrix);
    if model.hazards.stalls.is_empty() && !has_matrix_hazard {
        return Vec::new();
    }
    let mut checker = Checker { rules, model, writes: vec![None; Register::COUNT], faults: Vec::new() };
    let mut clock = Clock::default();
    for id in kernel.ids() {
        let instruction = &kernel[id];
        let issued = checker.issue(&mut clock, id);
        let latency = checker.latency(instruction);
        for register in instruction.writes() {
            checker.writes[register.dense()] = latency.map(|_| Write { by: id, at: issued });
        }
        clock.settled_at =
            clock.settled_at.max(issued + u64::from(latency.unwrap_or(0).max(model.hazards.guard_stall)));
        if let Flow::Jump(target) = instruction.flow {
            checker.look_ahead(clock, target);
        }
        if !instruction.falls_through()
            || instruction.class == Class::Unknown
            || matches!(instruction.flow, Flow::Call(_))
        {
            clock.now = clock.now.max(clock.settled_at);
        }
    }
    checker.faults.sort_by_key(|fault| fault.cause());
    checker.faults.dedup_by_key(|fault| fault.cause());
    checker.faults
}

struct Checker<'a> {
    rules: &'a Rules<'a>,
    model: &'a Model,
    writes: Vec<Option<Write>>,
    faults: Vec<Fault>,
}

impl Checker<'_> {
    /// Follows a taken branch for as long as a result from before it can still be on its way.
    fn look_ahead(&mut self, mut clock: Clock, target: InstructionId) {
        const MOST_STEPS: usize = 64;
        let kernel = self.rules.kernel;
        let mut replaced = Vec::new();
        for id in (target.0..kernel.code.len() as u32).map(InstructionId).take(MOST_STEPS) {
            if clock.now >= clock.settled_at || kernel[id].class == Class::Unknown {
                break;
            }
            self.issue(&mut clock, id);
            replaced.extend(kernel[id].writes().map(|it| (it, self.writes[it.dense()].take())));
            if kernel[id].flow != Flow::Next {
                break;
            }
        }
        replaced.into_iter().rev().for_each(|(register, write)| self.writes[register.dense()] = write);
    }

    /// Checks the instruction's reads, and returns when it issues.
    fn issue(&mut self, clock: &mut Clock, id: InstructionId) -> u64 {
        let instruction = &self.rules.kernel[id];
        let turn = self.model.issue.turn.get();
        if let Some(work) =
            instruction.work.filter(|_| instruction.class == Class::Matrix && instruction.control.is_none())
        {
            clock.now = clock.now.max(clock.matrix_free_at);
            clock.matrix_free_at = clock.now + u64::from(self.model.matrix_cycles(work));
        }
        let issued = clock.now;
        if issued < clock.settled_at {
            self.faults.extend(self.early_read(id, issued));
        }
        clock.now += u64::from(match (instruction.control, instruction.effect) {
            (Some(control), _) => control.stall.into(),
            (None, Effect::Idle(turns)) => u32::from(turns) * turn,
            (None, _) if self.model.hazards.after_matrix.is_some() => turn,
            (None, _) => u8::MAX.into(),
        });
        issued
    }

    /// `None` where the result is not timed by the code.
    fn latency(&self, producer: &Instruction) -> Option<u32> {
        let hazards = &self.model.hazards;
        match (producer.control, producer.work) {
            (None, Some(work)) if producer.class == Class::Matrix => {
                Some(self.model.matrix_cycles(work) + hazards.after_matrix?)
            }
            (None, _) => None,
            (Some(_), _) => hazards.stalls.get(&producer.class).copied().filter(|_| producer.signals.is_empty()),
        }
    }

    fn early_read(&self, id: InstructionId, now: u64) -> Option<Fault> {
        let (kernel, hazards) = (self.rules.kernel, &self.model.hazards);
        let consumer = &kernel[id];
        // A matrix unit hands a sum on to itself.
        let reads = consumer.sources.iter().filter(|it| it.role != Role::Addend || !consumer.class.is_matrix());
        reads.flat_map(|operand| operand.registers()).find_map(|register| {
            let write = self.writes[register.dense()].filter(|write| now - write.at < u64::from(u8::MAX))?;
            let producer = &kernel[write.by];
            let needed = match consumer.guard {
                Some(guard) if producer.guard.is_some_and(|own| own.excludes(guard)) => return None,
                Some(guard) if guard.register == register && register.file == warpwave_ir::RegisterFile::Predicate => {
                    hazards.guard_stall
                }
                _ => self
                    .latency(producer)?
                    .saturating_sub(hazards.late_reads.get(&consumer.class).copied().unwrap_or(0)),
            };
            let elapsed = Some(now - write.at).filter(|&elapsed| elapsed < u64::from(needed))?;
            Some(Fault {
                at: id,
                kind: Kind::ShortStall { cause: write.by, register, elapsed: elapsed.try_into().ok()?, needed },
            })
        })
    }
}
