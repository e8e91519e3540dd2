//! Declares what each rule of legality answers.

/// The complaint, if the assembler would refuse the instruction.
pub(crate) type Verdict = Result<(), String>;
