//! Puts a kernel's instructions in a form that can be compared across listings.

use std::hash::Hasher;

use warpwave_findings::evidence::CodeLine;
use warpwave_ir::{BlockShape, Class, Declared, Flow, Instruction, InstructionId, Kernel, Register};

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

/// Without padding and joined callees.
pub fn lines(kernel: &Kernel, hot: &[InstructionId]) -> Vec<CodeLine> {
    // Where each register was last written or, failing that, first read.
    let mut origins = vec![None; Register::COUNT];
    let describe = |id: InstructionId| {
        let instruction = &kernel[id];
        let index = u64::from(id.0);
        let origin =
            |(register, position): (Register, u64)| *origins[register.dense()].get_or_insert(index << 16 | position);
        let wiring = instruction.reads().zip(1..).map(origin).fold(1, chained);
        instruction
            .writes()
            .zip(1 << 12..)
            .for_each(|(register, position)| origins[register.dense()] = Some(index << 16 | position));
        CodeLine {
            id,
            target: if let Flow::Jump(target) = instruction.flow { Some(target) } else { None },
            falls_through: instruction.falls_through(),
            line: instruction.line,
            text: instruction.text.clone(),
            mnemonic: kernel.mnemonic_of(instruction).into(),
            class: instruction.class,
            category: instruction.category(),
            is_hot: false,
            identity: key(kernel, instruction, false),
            shape: key(kernel, instruction, true),
            wiring,
            schedule: schedule(kernel, instruction),
        }
    };
    let mut lines: Vec<_> = kernel.ids().map(describe).collect();
    hot.iter().for_each(|id| lines[id.index()].is_hot = true);
    lines.retain(|line| !kernel[line.id].is_padding && line.id.index() < kernel.own_code().len());
    lines
}

fn key(kernel: &Kernel, instruction: &Instruction, hides_registers: bool) -> u64 {
    // A wait can be written as names or as a packed number.
    let is_bare_wait =
        instruction.class == Class::Wait && !kernel.vocabulary.has_control_codes && kernel.shows_scheduling;
    match is_bare_wait.then(|| waits(kernel, instruction)).filter(|waits| !waits.is_empty()) {
        Some(waits) => hash(&waits.join(" ")),
        _ if instruction.holds_address => hash(&kernel.mnemonic_of(instruction).to_lowercase()),
        _ => hash(&(kernel.vocabulary.comparable)(&instruction.text, hides_registers)),
    }
}

/// Changes with the code and its declared resources, and with nothing else.
pub(crate) fn fingerprint(kernel: &Kernel) -> u64 {
    with_resources(hash_code(kernel, &kernel.code), kernel, &kernel.declared)
}

/// What version 0.1.0 may have stored: it read no callees and, in some inputs, no launch bounds or allocation.
pub(crate) fn first_version_fingerprints(kernel: &Kernel) -> [u64; 3] {
    let code = hash_code(kernel, kernel.own_code());
    let unbounded = Declared { block_shape: None, max_block_size: None, ..kernel.declared.clone() };
    let unallocated = Declared { allocated_vector_registers: None, ..kernel.declared.clone() };
    [&kernel.declared, &unbounded, &unallocated].map(|declared| with_resources(code, kernel, declared))
}

fn with_resources(code: u64, kernel: &Kernel, declared: &Declared) -> u64 {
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
    resources.map(|amount| amount.map_or(u64::MAX, u64::from)).into_iter().fold(code, chained)
}

pub(crate) fn hash_code(kernel: &Kernel, code: &[Instruction]) -> u64 {
    let padding: Vec<_> = kernel.ids().filter(|&id| kernel[id].is_padding).collect();
    let instructions = code.iter().filter(|it| !it.is_padding);
    let targets = instructions.clone().filter_map(|instruction| match instruction.flow {
        Flow::Jump(target) => Some((target.index() - padding.partition_point(|&id| id < target)) as u64),
        _ => None,
    });
    let control = |it: &Instruction| {
        let control = it.control?;
        let waits = it.waits.iter().map(|wait| u64::from(wait.at_most) << 8 | u64::from(wait.counter.0));
        let sets = it.signals.iter().map(|signal| u64::from(signal.counter.0));
        // A sum, since dialects list the waits in different orders.
        let waits = waits.map(|wait| chained(1, wait)).fold(0, u64::wrapping_add);
        Some([control.stall.into(), control.yields.into(), waits].into_iter().chain(sets).fold(1, chained))
    };
    let code = instructions.flat_map(|it| [key(kernel, it, false), control(it).unwrap_or(0)]);
    code.chain(targets).fold(1, chained)
}

fn waits(kernel: &Kernel, instruction: &Instruction) -> Vec<String> {
    let counters =
        instruction.waits.iter().map(|wait| (kernel.vocabulary.counters[wait.counter.index()], wait.at_most));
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
    let sets = instruction
        .signals
        .iter()
        .map(|signal| format!("sets {}", kernel.vocabulary.counters[signal.counter.index()].name));
    let parts = [format!("stall {}", control.stall)]
        .into_iter()
        .chain(control.yields.then(|| "yield".into()))
        .chain(waits)
        .chain(sets);
    Some(parts.collect::<Vec<_>>().join(", "))
}
