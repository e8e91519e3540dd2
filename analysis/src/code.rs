//! A kernel's instructions in a form that can be compared across listings.

use std::hash::Hasher;

use warpwave_ir::{BlockShape, Category, Class, Flow, Instruction, InstructionId, Kernel, Register};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CodeLine {
    pub id: InstructionId,
    pub target: Option<InstructionId>,
    pub line: u32,
    pub text: String,
    pub mnemonic: String,
    pub class: Class,
    pub category: Category,
    pub is_hot: bool,
    /// Equal for instructions that are the same.
    pub identity: u64,
    /// Equal for instructions that are the same but for their registers.
    pub shape: u64,
    /// Says which instructions the operands come from, whatever the registers are called.
    pub wiring: u64,
    /// The control code, in words.
    pub schedule: Option<String>,
}

/// The same on every machine and in every version: baselines store it.
pub(crate) fn hash(text: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}

fn chained(sum: u64, next: u64) -> u64 {
    let mut hasher = fnv::FnvHasher::with_key(sum);
    hasher.write(&next.to_le_bytes());
    hasher.finish()
}

pub(crate) fn lines(kernel: &Kernel, hot: &[InstructionId]) -> Vec<CodeLine> {
    // Where each register was last written or, failing that, first read.
    let mut origins = vec![None; Register::COUNT];
    let describe = |(instruction, index): (&Instruction, u64)| {
        let origin =
            |(register, position): (Register, u64)| *origins[register.dense()].get_or_insert(index << 16 | position);
        let wiring = kernel.reads_of(instruction).zip(1..).map(origin).fold(1, chained);
        kernel
            .writes_of(instruction)
            .zip(1 << 12..)
            .for_each(|(register, position)| origins[register.dense()] = Some(index << 16 | position));
        let text = kernel.text_of(instruction);
        // A wait can be written as names or as a packed number.
        let is_bare_wait = instruction.class == Class::Wait && instruction.control.is_none() && kernel.shows_scheduling;
        let awaited = is_bare_wait.then(|| waits(kernel, instruction)).filter(|waits| !waits.is_empty());
        let key = |hides_registers| match &awaited {
            Some(waits) => hash(&waits.join(" ")),
            _ if instruction.holds_address => hash(&kernel.mnemonic_of(instruction).to_lowercase()),
            _ => hash(&(kernel.vocabulary.comparable)(text, hides_registers)),
        };
        CodeLine {
            id: InstructionId(index as u32),
            target: if let Flow::Jump(target) = instruction.flow { Some(target) } else { None },
            line: instruction.line,
            text: text.into(),
            mnemonic: kernel.mnemonic_of(instruction).into(),
            class: instruction.class,
            category: instruction.category(),
            is_hot: false,
            identity: key(false),
            shape: key(true),
            wiring,
            schedule: schedule(kernel, instruction),
        }
    };
    let mut lines: Vec<_> = kernel.instructions.iter().zip(0..).map(describe).collect();
    hot.iter().for_each(|id| lines[id.index()].is_hot = true);
    let mut instructions = kernel.instructions.iter();
    lines.retain(|_| instructions.next().is_some_and(|instruction| !instruction.is_padding));
    lines
}

pub(crate) fn fingerprint(kernel: &Kernel, lines: &[CodeLine]) -> u64 {
    let declared = &kernel.declared;
    let resources = [
        declared.vector_registers,
        declared.allocated_vector_registers,
        declared.scalar_registers,
        declared.shared_bytes,
        declared.barriers,
        declared.block_shape.map(BlockShape::threads),
        declared.max_block_size,
        Some(kernel.wave_size),
        Some(declared.half_unit.into()),
    ];
    let targets =
        lines.iter().filter_map(|line| line.target).map(|target| lines.partition_point(|it| it.id < target) as u64);
    let code = lines.iter().flat_map(|line| [line.identity, line.schedule.as_deref().map_or(0, hash)]);
    code.chain(targets).chain(resources.map(|amount| amount.map_or(u64::MAX, u64::from))).fold(1, chained)
}

fn waits(kernel: &Kernel, instruction: &Instruction) -> Vec<String> {
    let counters = kernel
        .waits_of(instruction)
        .iter()
        .map(|wait| (kernel.vocabulary.counters[usize::from(wait.counter.0)], wait.at_most));
    let mut waits: Vec<_> = counters
        .filter(|(counter, _)| !counter.is_hint)
        .map(|(counter, at_most)| format!("{}({at_most})", counter.name))
        .collect();
    waits.sort();
    waits
}

fn schedule(kernel: &Kernel, instruction: &Instruction) -> Option<String> {
    let control = instruction.control?;
    let waits = waits(kernel, instruction).into_iter().map(|wait| format!("waits {wait}"));
    let sets = kernel
        .signals_of(instruction)
        .iter()
        .map(|signal| format!("sets {}", kernel.vocabulary.counters[usize::from(signal.counter.0)].name));
    let parts = [format!("stall {}", control.stall)]
        .into_iter()
        .chain(control.yields.then(|| "yield".into()))
        .chain(waits)
        .chain(sets);
    Some(parts.collect::<Vec<_>>().join(", "))
}
