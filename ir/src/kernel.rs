//! Holds a kernel's instructions with what its listing declares about them.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use crate::register::RegisterFile;
use crate::{
    Computation, CounterInfo, Diagnostic, Instruction, InstructionId, LaunchField, Register, Signature, Source,
    SourceMap, Syntax,
};

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    pub line: u32,
    pub wave_size: u32,
    pub declared: Declared,
    pub vocabulary: &'static Vocabulary,
    /// False where the listing leaves out the waits and stalls, so that they must be inferred from dependences.
    pub shows_scheduling: bool,
    /// Its waves hand registers to each other, so it can name more than a launch gives each.
    pub trades_registers: bool,
    /// The code stops where a wave would go on.
    pub truncated: bool,
    /// What the launch puts in registers. `None` where the code does not start at a launch: in a function or a fragment.
    pub entry: Option<Vec<Computation>>,
    /// What it puts in memory, beside the arguments.
    pub launch_fields: Vec<LaunchField>,
    pub code: Vec<Instruction>,
    /// How many instructions at the end of `code` are those of callees that the listing shows apart.
    pub joined_instructions: usize,
    /// In code order.
    pub labels: Vec<Label>,
    /// Pairs of an indirect jump and a place that it goes to, where the listing says; in the order of the jumps, and
    /// of each one's table.
    pub cases: Vec<(InstructionId, InstructionId)>,
    pub diagnostics: Vec<Diagnostic>,
    pub sources: SourceMap,
}

impl Kernel {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = InstructionId> + Clone + use<> {
        (0..self.code.len() as u32).map(InstructionId)
    }

    /// Without the callees that were joined to it.
    pub fn own_code(&self) -> &[Instruction] {
        &self.code[..self.code.len() - self.joined_instructions]
    }

    /// From `first` up to, but not including, `end`.
    pub fn between(&self, first: InstructionId, end: InstructionId) -> &[Instruction] {
        self.code.get(first.index()..end.index()).unwrap_or_default()
    }

    /// Whether its blocks work in pairs, of which one starts the products for both.
    pub fn has_paired_blocks(&self) -> bool {
        let is_shared = |it: &Instruction| it.work.and_then(|work| work.matrix).is_some_and(|shape| shape.multi_block);
        self.code.iter().any(|it| it.subclass == Some(crate::Class::UnitMatrix) && is_shared(it))
    }

    /// The opcode as written, for display.
    pub fn mnemonic_of<'i>(&self, instruction: &'i Instruction) -> &'i str {
        (self.vocabulary.mnemonic)(&instruction.text)
    }

    /// Where the instruction on a line of the listing comes from.
    pub fn source_of_line(&self, line: u32) -> Option<Source> {
        let first = self.own_code().partition_point(|instruction| instruction.line < line);
        self.code.get(first).filter(|instruction| instruction.line == line)?;
        self.sources.at(InstructionId(first as u32))
    }

    /// The labels that stand right before an instruction.
    pub fn labels_at(&self, id: InstructionId) -> &[Label] {
        let start = self.labels.partition_point(|label| label.target < id);
        &self.labels[start..self.labels.partition_point(|label| label.target <= id)]
    }
}

impl Index<InstructionId> for Kernel {
    type Output = Instruction;

    fn index(&self, id: InstructionId) -> &Instruction {
        &self.code[id.index()]
    }
}

impl IndexMut<InstructionId> for Kernel {
    fn index_mut(&mut self, id: InstructionId) -> &mut Instruction {
        &mut self.code[id.index()]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub name: String,
    pub line: u32,
    pub target: InstructionId,
}

/// How the instruction set spells things, so that reports can use the reader's own words.
#[derive(Debug)]
pub struct Vocabulary {
    pub counters: &'static [CounterInfo],
    /// Each instruction carries its own stall count and names its scoreboards. Otherwise its kind chooses its counters.
    pub has_control_codes: bool,
    /// The register that holds the mask of active lanes, on chips that have one.
    pub lane_mask: Option<Register>,
    /// A barrier takes its turn among its wave's accesses to shared memory, so code need not wait for stores before it.
    pub barrier_follows_accesses: bool,
    /// The second number of a launch bound counts blocks on a unit. Otherwise it counts waves on a SIMD.
    pub bounds_count_blocks: bool,
    /// The registers of this file stand for state that has no name, so two tests of one may differ.
    pub unnamed_state: Option<RegisterFile>,
    pub register_name: fn(Register) -> String,
    pub mnemonic: fn(&str) -> &str,
    /// Each name by which a pattern may ask for an instruction, in lower case.
    pub opcode_names: fn(&str) -> Vec<String>,
    /// A mnemonic without its types, shapes and modifiers.
    pub in_brief: fn(&str) -> &str,
    /// Whether a mnemonic holds its wave for a time that the code does not show, as a sleep or a flush of the caches does.
    pub is_untimed: fn(&str) -> bool,
    /// An instruction's text without what a dialect, an address or a label adds to it. With `true`, also without
    /// the numbers of its registers.
    pub comparable: fn(&str, bool) -> String,
    /// Gives a [`crate::Command::Multiply`] its work, from its descriptor and a mask of the bits that are not known.
    /// Does nothing where those leave it open.
    pub describe_product: fn(&mut Instruction, u32, u32),
    pub syntax: &'static dyn Syntax,
}

/// What the listing's headers and metadata say. `None` is "not stated".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    /// Per lane, accumulator registers included.
    pub vector_registers: Option<u32>,
    /// What the launch reserves, which can be more than the kernel uses.
    pub allocated_vector_registers: Option<u32>,
    /// Where accumulator registers start, in a file that they share with the vector registers.
    pub first_accumulator: Option<u32>,
    pub scalar_registers: Option<u32>,
    /// With those that the assembler adds for its own use.
    pub allocated_scalar_registers: Option<u32>,
    pub shared_bytes: Option<u32>,
    pub scratch_bytes: Option<u32>,
    pub barriers: Option<u32>,
    /// Of tensor memory, for one block.
    pub tensor_columns: Option<u32>,
    pub block_shape: Option<BlockShape>,
    /// How many of the thread's indices the launch sets up.
    pub axes: Option<u32>,
    pub max_block_size: Option<u32>,
    pub wave_size: Option<u32>,
    /// A workgroup keeps to one half of the compute unit.
    pub half_unit: bool,
    pub signature: Signature,
    /// How floats are rounded and flushed, by the header's own names.
    pub float_modes: BTreeMap<String, u32>,
}

/// Threads along each axis of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockShape(pub [u32; 3]);

impl BlockShape {
    /// `None` unless there are one to three sizes, none of them 0.
    pub fn new(sizes: &[u32]) -> Option<Self> {
        let is_valid = (1..=3).contains(&sizes.len()) && !sizes.contains(&0);
        is_valid.then(|| Self(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1))))
    }

    pub fn threads(self) -> u32 {
        self.0.into_iter().fold(1, u32::saturating_mul)
    }
}
