//! Lets vendor-neutral code take an instruction apart into operations, and have it written anew.

use std::fmt::Debug;

use crate::{Instruction, Operand, Register, Wait};

/// What a frontend knows of its instructions beyond the IR. It is asked only where it is needed, as it reads the text again.
pub trait Syntax: Debug + Sync {
    fn nature(&self, instruction: &Instruction) -> Nature;

    /// One, or one for each half of a pair. All read before any writes.
    fn operations(&self, instruction: &Instruction) -> Vec<Operation>;

    /// Adds the products of a multiply-add.
    fn add_products(&self, instruction: &Instruction, products: &mut Vec<Product>);

    /// In the notation of the family's usual assembler.
    fn control_code(&self, _instruction: &Instruction) -> Option<String> {
        None
    }

    fn with_swapped_factors(&self, instruction: &Instruction) -> Option<Instruction>;

    /// Sets or clears the flag that keeps one of the sources in the operand cache.
    fn with_keep(&self, _instruction: &Instruction, _source: usize, _keep: bool) -> Option<Instruction> {
        None
    }

    /// One instruction that does the work of two independent ones.
    fn paired(&self, _first: &Instruction, _second: &Instruction) -> Option<Instruction> {
        None
    }

    /// The instructions that make a wave wait so, on a chip with no control codes.
    fn waiting(&self, _waits: &[Wait]) -> Vec<Instruction> {
        Vec::new()
    }

    /// Whether a hint can reach so far back.
    fn can_hint(&self, _wait: Wait) -> bool {
        false
    }

    /// Those that make it sit out so many turns.
    fn idling(&self, _turns: u32) -> Vec<Instruction> {
        Vec::new()
    }
}

/// How freely an instruction can move, the freest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nature {
    /// It only passes time, waits for results or gives a hint.
    Filler,
    /// Each lane works on its own operands, with the timing of the plainest arithmetic or access.
    Plain,
    /// The same, but the hardware may ask for more room around it.
    Delicate,
    AcrossLanes,
    /// It keeps its order with accesses and with others of its kind.
    Ordered,
    /// It may read or change anything.
    Opaque,
}

/// What an instruction does, apart from the names of its registers.
#[derive(Clone, Debug)]
pub struct Operation {
    /// Equal only for operations that give the same results for the same inputs.
    pub name: String,
    pub algebra: Algebra,
    pub inputs: Vec<Input>,
    pub results: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algebra {
    /// The result is the first input.
    Copy,
    /// The first two inputs can swap.
    Commutative,
    /// The same, and it is their sum as floats.
    Sum,
    Other,
}

#[derive(Clone, Debug)]
pub struct Input {
    /// A constant, or the signs and selectors around the registers.
    pub form: String,
    pub registers: Option<Operand>,
}

impl Input {
    /// The form of what a result held before, of which a part may stay.
    pub const KEPT: &str = "kept";
}

impl From<Operand> for Input {
    fn from(registers: Operand) -> Self {
        Self { form: String::new(), registers: Some(registers) }
    }
}

/// `result = factors[0] * factors[1] + addend`
#[derive(Clone, Copy, Debug)]
pub struct Product {
    pub factors: [Factor; 2],
    pub addend: Option<Element>,
    pub result: Element,
    /// Rows, columns and depth: of the whole wave for a matrix instruction, else of each lane.
    pub shape: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    Element(Element),
    /// The instruction reads it from constant memory, at a place that has this number.
    Constant(u64),
    /// The instruction reads it from shared memory.
    Shared,
    Literal,
}

/// A register or one half of it. A wider value goes by its first register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub register: Register,
    pub is_upper_half: bool,
}

impl From<Operand> for Element {
    fn from(operand: Operand) -> Self {
        Self { register: operand.first(), is_upper_half: false }
    }
}

impl Element {
    /// The lower or upper of two packed values.
    pub fn of_two(operand: Operand, is_upper: bool) -> Self {
        match operand.registers().nth(1) {
            Some(register) if is_upper => Self { register, is_upper_half: false },
            Some(_) => operand.into(),
            None => Self { is_upper_half: is_upper, ..operand.into() },
        }
    }
}
