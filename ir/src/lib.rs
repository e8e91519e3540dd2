//! Declares the vendor-neutral form of a GPU kernel.
//!
//! The IR says what an instruction *is*. What it *costs* is the model's business.

mod class;
mod command;
mod computation;
mod counter;
mod diagnostic;
mod instruction;
mod kernel;
mod operator;
mod register;
mod signature;
mod source;
mod syntax;
mod wave;
mod work;

pub use class::{Category, Class};
pub use command::{Backlog, CLUSTER_BARRIER, Command, Extent};
pub use computation::{Axis, Cluster, Computation, LaunchField, Segment, Term};
pub use counter::{Counter, CounterInfo, Release, Signal, Wait};
pub use diagnostic::{Code, Diagnostic, Severity, printable};
pub use instruction::{Access, Control, Effect, Flow, Guard, Instruction, InstructionId, Layout, Space};
pub use kernel::{BlockShape, Declared, Kernel, Label, Vocabulary};
pub use operator::{Comparison, Exchange, Operator, logic, truth};
pub use register::{Operand, Register, RegisterFile, Role};
pub use signature::{Parameter, Signature};
pub use source::{Source, SourceMap};
pub use syntax::{Algebra, Element, Factor, Input, Nature, Operation, Product, Syntax};
pub use wave::{Dump, HaltedWave};
pub use work::{DataType, MatrixShape, Unit, Work};
