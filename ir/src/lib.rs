//! The vendor-neutral form of a GPU kernel: data only.
//!
//! The IR says what an instruction *is*. What it *costs* is the model's business.

mod class;
mod counter;
mod diagnostic;
mod instruction;
mod integer;
mod kernel;
mod register;
mod source;
mod wave;
mod work;

pub use class::{Category, Class};
pub use counter::{Counter, CounterInfo, Release, Signal, Wait};
pub use diagnostic::{Code, Diagnostic, Severity, printable};
pub use instruction::{Access, Address, Control, Effect, Flow, Guard, Instruction, InstructionId, Layout, Space};
pub use integer::{Comparison, Computation, IntegerOp, Term};
pub use kernel::{BlockShape, Declared, Kernel, Label, Vocabulary};
pub use register::{Operand, Register, RegisterFile, Role};
pub use source::{Source, SourceMap};
pub use wave::HaltedWave;
pub use work::{DataType, MatrixShape, Unit, Work};
