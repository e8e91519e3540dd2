//! Names the tools whose syntax AMD code can be in.

/// Whose syntax an instruction is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    Llvm,
    /// For an LLVM of the time of `.amd_kernel_code_t`.
    OldLlvm,
    /// LLVM's disassembler, which prints lane masks for its default wave size and not the kernel's.
    Disassembly,
    /// CLRX and AMD's driver, which have mnemonics and operand lists of their own.
    Other,
}
