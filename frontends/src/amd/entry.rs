//! Says what a launch puts in a kernel's registers and segments, as LLVM's `AMDGPUUsage` lays it down.

use warpwave_ir::{Axis, Kernel, LaunchField, Operator, Register, RegisterFile, Segment, Term};

use super::operand::FIRST_TRAP_TEMPORARY;
use crate::InstructionSet::{self, *};
use crate::meaning::{Meaning, ZERO, number};

/// What a kernel's headers ask for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Setup {
    /// By [`Self::POINTERS`].
    has_pointer: [bool; 4],
    user_registers: Option<u32>,
    /// In words of the arguments.
    preload_length: u32,
    preload_offset: u32,
    has_block_index: [Option<bool>; 3],
    /// Where the sizes of the launch follow the kernel's own arguments.
    pub hidden_arguments: Option<u32>,
}

impl Setup {
    /// In the order of their registers, each with how many it takes and where it points.
    const POINTERS: [(&str, u8, Option<Segment>); 4] = [
        ("private_segment_buffer", 4, None),
        ("dispatch_ptr", 2, Some(Segment::Dispatch)),
        ("queue_ptr", 2, None),
        ("kernarg_segment_ptr", 2, Some(Segment::Arguments)),
    ];

    /// Takes in a field of either kind of header.
    pub fn set(&mut self, key: &str, value: u32) {
        let name = ["user_sgpr_", "system_sgpr_", "enable_sgpr_"].iter().find_map(|prefix| key.strip_prefix(prefix));
        match name.unwrap_or(key) {
            "count" | "compute_pgm_rsrc2_user_sgpr" => self.user_registers = Some(value),
            "kernarg_preload_length" => self.preload_length = value.min(32),
            "kernarg_preload_offset" => self.preload_offset = value.min(511),
            "workgroup_id_x" | "compute_pgm_rsrc2_tgid_x_en" => self.has_block_index[0] = Some(value != 0),
            "workgroup_id_y" | "compute_pgm_rsrc2_tgid_y_en" => self.has_block_index[1] = Some(value != 0),
            "workgroup_id_z" | "compute_pgm_rsrc2_tgid_z_en" => self.has_block_index[2] = Some(value != 0),
            name => {
                let own = Self::POINTERS.iter().position(|(own, ..)| *own == name);
                own.into_iter().for_each(|index| self.has_pointer[index] = value != 0);
            }
        }
    }

    pub fn describe(&self, kernel: &mut Kernel, set: InstructionSet) {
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

/// They are in the first registers or, on later chips, all in the first.
fn add_thread_indices(meaning: &mut Meaning, axes: u32, set: InstructionSet) {
    let vector = |axis: Axis| Register::new(RegisterFile::Vector, axis as u8);
    if !matches!(set, Cdna2 | Cdna3 | Cdna4 | Rdna3 | Rdna4) {
        let axes = Axis::ALL.into_iter().take(axes as usize);
        return axes.for_each(|axis| meaning.set(vector(axis), Term::Thread(axis)));
    }
    let packed = Axis::ALL.into_iter().take(axes as usize).fold(ZERO, |lower, axis| {
        meaning.step(Operator::ShiftLeftAdd, [Term::Thread(axis), number(10 * axis as u32), lower])
    });
    meaning.set(vector(Axis::X), packed);
}
