//! Says what a launch puts in a kernel's registers and segments, as LLVM's `AMDGPUUsage` lays it down.

use warpwave_ir::{Axis, Kernel, LaunchField, Operator, Register, RegisterFile, Segment, Term};

use super::operand::FIRST_TRAP_TEMPORARY;
use super::setup::Setup;
use crate::instruction_set::InstructionSet::{self, *};
use crate::meaning::{Meaning, ZERO, number};

impl Setup {
    pub fn describe(&self, kernel: &mut Kernel, set: InstructionSet) {
        kernel.declared.axes = kernel.declared.axes.or((packs_indices(set) && unpacks_indices(kernel)).then_some(3));
        let meaning = &mut Meaning(kernel.entry.insert(Vec::new()));
        add_thread_indices(meaning, kernel.declared.axes.unwrap_or(3), set);
        self.add_scalars(meaning, set);
        let field = |segment, first: u32, bytes, value: fn(Axis) -> Term| {
            Axis::ALL.map(|axis| LaunchField {
                segment,
                offset: first + bytes * axis as u32,
                bytes,
                value: value(axis),
            })
        };
        kernel.launch_fields = field(Segment::Dispatch, 4, 2, Term::BlockSize).into();
        kernel.launch_fields.extend(field(Segment::Dispatch, 12, 4, Term::GridThreads));
        kernel.declared.signature.lacks_header = self.has_block_index[0].is_none() && !self.has_pointer.contains(&true);
        if let Some(first) = self.global_offsets.filter(|&offset| offset < 1 << 20) {
            kernel
                .launch_fields
                .extend([first, first + 12].map(|half| field(Segment::Arguments, half, 4, |_| ZERO)).concat());
        }
        if let Some(hidden) = self.hidden_arguments.filter(|&offset| offset < 1 << 20) {
            kernel.launch_fields.extend(field(Segment::Arguments, hidden, 4, Term::GridSize));
            kernel.launch_fields.extend(field(Segment::Arguments, hidden + 12, 2, Term::BlockSize));
            // A grid holds whole blocks, so nothing remains.
            kernel.launch_fields.extend(field(Segment::Arguments, hidden + 18, 2, |_| ZERO));
        }
    }

    fn add_scalars(&self, meaning: &mut Meaning, set: InstructionSet) {
        let (scalar, mut next) = (|index| Register::new(RegisterFile::Scalar, index), 0);
        for ((_, length, segment), _) in Self::POINTERS.into_iter().zip(self.has_pointer).filter(|(_, has)| *has) {
            segment.into_iter().for_each(|it| meaning.set_pair(scalar(next), [ZERO, Term::Segment(it)]));
            next += length;
        }
        let end = self.user_registers.unwrap_or(u32::from(next) + self.preload_length).clamp(self.preload_length, 64);
        for word in 0..self.preload_length {
            meaning.set(
                scalar((end - self.preload_length + word) as u8),
                Term::Argument(4 * (self.preload_offset + word)),
            );
        }
        let has = |axis: &Axis| self.has_block_index[*axis as usize].unwrap_or(*axis == Axis::X && next > 0);
        if set == Rdna4 {
            let temporary = |index: u8| Register::new(RegisterFile::Special, FIRST_TRAP_TEMPORARY + index);
            let [y, z] = [Axis::Y, Axis::Z].map(|axis| if has(&axis) || next == 0 { Term::Block(axis) } else { ZERO });
            let packed = meaning.step(Operator::ShiftLeftAdd, [z, number(16), y]);
            meaning.set(temporary(9), Term::Block(Axis::X));
            meaning.set(temporary(7), packed);
        } else {
            Axis::ALL
                .into_iter()
                .filter(has)
                .zip(end as u8..)
                .for_each(|(axis, at)| meaning.set(scalar(at), Term::Block(axis)));
        }
    }
}

fn packs_indices(set: InstructionSet) -> bool {
    matches!(set, Cdna2 | Cdna3 | Cdna4 | Rdna3 | Rdna4)
}

/// With no header, code shows that it expects more than one index by taking their 10-bit fields apart.
fn unpacks_indices(kernel: &Kernel) -> bool {
    let readers = kernel.code.iter().filter(|it| it.reads().any(|own| own == Register::new(RegisterFile::Vector, 0)));
    readers.flat_map(|it| &it.computations).any(|computation| match computation.operator {
        Operator::ShiftRight { .. } => matches!(computation.terms[1], Term::Constant(10 | 20)),
        Operator::AND => computation.terms.contains(&Term::Constant(0x3ff)),
        _ => false,
    })
}

/// They are in the first registers or, on later chips, all in the first.
fn add_thread_indices(meaning: &mut Meaning, axes: u32, set: InstructionSet) {
    let vector = |axis: Axis| Register::new(RegisterFile::Vector, axis as u8);
    if !packs_indices(set) {
        let axes = Axis::ALL.into_iter().take(axes as usize);
        return axes.for_each(|axis| meaning.set(vector(axis), Term::Thread(axis)));
    }
    let packed = Axis::ALL.into_iter().take(axes as usize).fold(ZERO, |lower, axis| {
        meaning.step(Operator::ShiftLeftAdd, [Term::Thread(axis), number(10 * axis as u32), lower])
    });
    meaning.set(vector(Axis::X), packed);
}
