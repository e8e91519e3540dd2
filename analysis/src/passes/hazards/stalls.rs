//! Finds results that are used sooner than a fixed latency allows, where the hardware does not hold the wave back.

use std::collections::{BTreeSet, VecDeque};

use warpwave_ir::{Class, Effect, Flow, Instruction, InstructionId, Kernel, Operand, Register, RegisterFile, Role};
use warpwave_models::{MatrixUse, Model};

use super::fault::{Fault, Kind};

/// No latency spans more instructions, on all paths together.
const MOST_STEPS: usize = 256;

pub(super) fn check(kernel: &Kernel, model: &Model) -> Vec<Fault> {
    let checker = Checker { kernel, model };
    kernel.ids().filter_map(|id| checker.early_use(id)).collect()
}

/// The cycles that the model asks for between a result and its use as this operand. `None` where it asks for none.
pub(crate) fn least_cycles(
    kernel: &Kernel,
    model: &Model,
    [producer, consumer]: [&Instruction; 2],
    operand: &Operand,
) -> Option<u32> {
    let checker = Checker { kernel, model };
    checker.longest_latency(producer).and_then(|_| checker.latency(producer, consumer, operand))
}

/// A wave on one path after the producer. Times are the soonest possible, in cycles from the producer's issue.
#[derive(Clone, Default)]
struct Path {
    next: InstructionId,
    now: u32,
    matrix_free_at: u32,
    taken_branches: u32,
    /// Where its branches could have gone instead.
    other_ways: Vec<InstructionId>,
    /// The producer's results that nothing has overwritten.
    registers: Vec<Register>,
}

struct Checker<'a> {
    kernel: &'a Kernel,
    model: &'a Model,
}

impl Checker<'_> {
    fn has_stall_counts(&self) -> bool {
        self.kernel.vocabulary.has_control_codes
    }

    fn early_use(&self, cause: InstructionId) -> Option<Fault> {
        let (kernel, producer) = (self.kernel, &self.kernel[cause]);
        let settled_at = self.longest_latency(producer)?;
        let mut paths = Vec::new();
        self.go_on(Path { next: cause, registers: producer.writes().collect(), ..Path::default() }, &mut paths);
        for _ in 0..MOST_STEPS {
            let mut path = paths.pop()?;
            let consumer = kernel.code.get(path.next.index()).filter(|it| it.class != Class::Unknown);
            let Some(consumer) = consumer.filter(|_| path.now < settled_at) else { continue };
            let is_apart = producer.guard.zip(consumer.guard).is_some_and(|(own, other)| own.excludes(other));
            for operand in consumer.operands().filter(|_| !is_apart) {
                let Some(register) = operand.registers().find(|it| path.registers.contains(it)) else { continue };
                let needed = self.latency(producer, consumer, operand).unwrap_or(0);
                if path.now < needed && !self.is_saved_by_branches(&path, cause, needed) {
                    let kind =
                        Kind::ShortStall { cause, register, is_read: operand.is_read(), elapsed: path.now, needed };
                    return Some(Fault { at: path.next, kind });
                }
            }
            path.registers.retain(|register| consumer.results.iter().all(|it| !it.dense().contains(&register.dense())));
            self.go_on(path, &mut paths);
        }
        None
    }

    /// Issues the path's next instruction, and adds the ways on from there.
    fn go_on(&self, mut path: Path, paths: &mut Vec<Path>) {
        let (instruction, turn) = (&self.kernel[path.next], self.model.issue.turn.get());
        if let Some(work) = instruction.work.filter(|_| instruction.class == Class::Matrix && !self.has_stall_counts())
        {
            path.now = path.now.max(path.matrix_free_at);
            path.matrix_free_at = path.now + self.model.matrix_cycles(work);
        }
        path.now += match (instruction.control, instruction.effect) {
            (Some(control), _) => u32::from(control.stall).max((!self.model.issue.dual_issue).into()),
            (None, Effect::Idle(turns)) => u32::from(turns) * turn,
            (None, _) if self.model.hazards.after_matrix.is_some() => turn,
            (None, _) => return,
        };
        let (from, ways) = (path.next, self.ways_from(path.next));
        for &next in &ways {
            let mut onward = Path { next, ..path.clone() };
            onward.taken_branches += u32::from(next.0 != from.0 + 1);
            onward.other_ways.extend(ways.iter().filter(|&&other| other != next));
            paths.push(onward);
        }
    }

    fn ways_from(&self, id: InstructionId) -> Vec<InstructionId> {
        let Some(instruction) = self.kernel.code.get(id.index()) else { return Vec::new() };
        let target = if let Flow::Jump(target) = instruction.flow { Some(target) } else { None };
        let falls_through = instruction.falls_through() && !matches!(instruction.flow, Flow::Call(_));
        target.into_iter().chain(falls_through.then_some(InstructionId(id.0 + 1))).collect()
    }

    /// Where two ways meet, LLVM pads for just one of them. The other is safe if its taken branches make up the time.
    fn is_saved_by_branches(&self, path: &Path, cause: InstructionId, needed: u32) -> bool {
        let soonest = path.now + path.taken_branches * self.model.issue.taken_branch;
        if self.has_stall_counts() || soonest < needed {
            return false;
        }
        let (mut seen, mut pending) = (BTreeSet::from([cause]), VecDeque::from(path.other_ways.clone()));
        while let Some(id) = pending.pop_front().filter(|_| seen.len() < MOST_STEPS) {
            if id == path.next {
                return true;
            }
            if seen.insert(id) {
                pending.extend(self.ways_from(id));
            }
        }
        false
    }

    /// `None` where the result is not timed by the code.
    fn longest_latency(&self, producer: &Instruction) -> Option<u32> {
        let hazards = &self.model.hazards;
        if !self.has_stall_counts() {
            let work = producer.work.filter(|_| producer.class == Class::Matrix)?;
            return MatrixUse::ALL.into_iter().filter_map(|used_as| self.model.matrix_latency(work, used_as)).max();
        }
        let stall =
            *hazards.stalls.get(&producer.class).filter(|_| producer.signals.is_empty()).zip(producer.control)?.0;
        let sets_guard = producer.writes().any(|register| register.file == RegisterFile::Predicate);
        Some(if sets_guard { stall.max(hazards.guard_stall) } else { stall })
    }

    /// The cycles that must pass before the consumer uses one of the producer's results as this operand.
    fn latency(&self, producer: &Instruction, consumer: &Instruction, operand: &Operand) -> Option<u32> {
        let hazards = &self.model.hazards;
        if !self.has_stall_counts() {
            return self.model.matrix_latency(producer.work?, matrix_use(producer, consumer, operand)?);
        }
        let is_guard = |it: &Operand| consumer.guard.is_some_and(|guard| guard.register == it.first());
        match operand.role {
            Role::Result => None,
            // A matrix unit reads its sum late.
            Role::Addend if consumer.class.is_matrix() => None,
            _ if is_guard(operand) && operand.first().file == RegisterFile::Predicate => Some(hazards.guard_stall),
            _ => hazards.stalls[&producer.class]
                .checked_sub(hazards.late_reads.get(&consumer.class).copied().unwrap_or(0)),
        }
    }
}

fn matrix_use(producer: &Instruction, consumer: &Instruction, operand: &Operand) -> Option<MatrixUse> {
    let data_type = |instruction: &Instruction| instruction.work.map(|work| work.data_type);
    match (operand.role, consumer.class) {
        (Role::Addend, Class::Matrix) if data_type(producer) != data_type(consumer) => None,
        (Role::Addend, Class::Matrix) if producer.results.iter().any(|it| it.dense() == operand.dense()) => {
            Some(MatrixUse::SameSum)
        }
        (Role::Addend, Class::Matrix) => Some(MatrixUse::OverlappingSum),
        (Role::Result, class) => (class != Class::Matrix).then_some(MatrixUse::Write),
        (_, Class::Matrix) => Some(MatrixUse::Factor),
        (_, class) if class.is_memory() => Some(MatrixUse::Memory),
        _ => Some(MatrixUse::Read),
    }
}
