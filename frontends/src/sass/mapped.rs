//! Makes the choices that an assembler would make for source whose registers had names.

use warpwave_ir::{Code, Diagnostic, Flow, InstructionId, Kernel, Register, Severity};

/// What the assembler would still decide.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mapped {
    pub(super) line: u32,
    pub(super) chooses_registers: bool,
    pub(super) adds_reuse: bool,
}

impl Mapped {
    /// Does what the assembler would, and says so.
    pub(super) fn finish(self, kernel: &mut Kernel) {
        let mut say = |severity, message| {
            kernel.diagnostics.push(Diagnostic::new(Code::Dialect, self.line, message).with_severity(severity))
        };
        if self.chooses_registers {
            say(
                Severity::Doubt,
                "the assembler chooses the registers of names after `~`; they are taken in order here, so their banks may differ",
            );
        }
        if self.adds_reuse {
            say(
                Severity::Note,
                "the assembler adds the reuse flags; they are set here wherever an operand slot reads a register again",
            );
            add_reuse_flags(kernel);
        }
    }
}

/// Flags a read if its slot reads the register again within two other registers, and before any write or branch.
fn add_reuse_flags(kernel: &mut Kernel) {
    const ENTRIES: usize = 2;
    // Each register with the instruction and the source that read it last.
    let mut slots: [Vec<(Register, InstructionId, usize)>; 3] = Default::default();
    for id in kernel.ids() {
        for (index, source) in kernel[id].sources.clone().into_iter().enumerate() {
            let Some(held) = source.slot.and_then(|slot| slots.get_mut(usize::from(slot))) else { continue };
            if let Some(at) = held.iter().position(|(register, ..)| *register == source.first()) {
                let (_, reader, index) = held.remove(at);
                kernel[reader].sources[index].keep = true;
            }
            held.insert(0, (source.first(), id, index));
            held.truncate(ENTRIES);
        }
        let is_kept = |register| kernel[id].flow == Flow::Next && kernel[id].writes().all(|own| own != register);
        slots.iter_mut().for_each(|held| held.retain(|&(register, ..)| is_kept(register)));
    }
}
