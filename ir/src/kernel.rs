use std::borrow::Cow;
use std::ops::{Deref, Index, Range};

use crate::{
    Access, Blank, Computation, CounterInfo, Diagnostic, Filling, FormId, Instruction, InstructionId, Lines, Operand,
    Register, Signal, Source, SourceMap, Term, Wait,
};

/// One kernel. Instructions that are written alike share one form, and forms point into flat tables, so it is a handful
/// of allocations at any size. The tables may also hold forms that only earlier kernels used.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    pub line: u32,
    pub wave_size: u32,
    pub declared: Declared,
    pub vocabulary: &'static Vocabulary,
    /// False where the listing leaves out the waits and stalls, so that they must be inferred from dependences.
    pub shows_scheduling: bool,
    /// The code stops where a wave would go on.
    pub truncated: bool,
    /// What the launch puts in registers. `None` where the code does not start at a launch: in a function or a fragment.
    pub entry: Option<Vec<Computation>>,
    /// The form of each instruction.
    pub code: Vec<FormId>,
    pub lines: Lines,
    /// For each instruction, up to the last one whose form is a template. Only a huge kernel has any.
    pub fillings: Vec<Filling>,
    /// The same, up to the last one whose template leaves a constant open.
    pub constants: Vec<u32>,
    /// In code order.
    pub labels: Vec<Label>,
    /// Pairs of an indirect jump and a place that it goes to, where the listing says; in the order of the jumps.
    pub cases: Vec<(InstructionId, InstructionId)>,
    pub diagnostics: Vec<Diagnostic>,
    pub sources: SourceMap,
    pub tables: Tables,
}

/// An instruction at its place in the code. Its registers and its text depend on both.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'k> {
    pub id: InstructionId,
    form: &'k Instruction,
}

impl Deref for Placed<'_> {
    type Target = Instruction;

    #[inline]
    fn deref(&self) -> &Instruction {
        self.form
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tables {
    pub forms: Vec<Instruction>,
    pub text: String,
    pub operands: Vec<Operand>,
    pub signals: Vec<Signal>,
    pub waits: Vec<Wait>,
    pub computations: Vec<Computation>,
}

impl Index<FormId> for Tables {
    type Output = Instruction;

    #[inline]
    fn index(&self, id: FormId) -> &Instruction {
        &self.forms[id.0 as usize]
    }
}

impl Tables {
    #[inline]
    pub fn push(&mut self, form: Instruction) -> FormId {
        self.forms.push(form);
        FormId(self.forms.len() as u32 - 1)
    }

    /// Keeps the memory.
    pub fn clear(&mut self) {
        let Self { forms, text, operands, signals, waits, computations } = self;
        forms.clear();
        text.clear();
        operands.clear();
        signals.clear();
        waits.clear();
        computations.clear();
    }

    /// Removes the last form, with its shares of the tables.
    pub fn pop(&mut self) {
        let Some(form) = self.forms.pop() else { return };
        self.text.truncate(form.text.range().start);
        self.operands.truncate(form.operands.range().start);
        self.signals.truncate(form.signals.range().start);
        self.waits.truncate(form.waits.range().start);
        self.computations.truncate(form.computations.range().start);
    }
}

impl Kernel {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = InstructionId> + Clone + use<> {
        (0..self.code.len() as u32).map(InstructionId)
    }

    #[inline]
    pub fn at(&self, id: InstructionId) -> Placed<'_> {
        Placed { id, form: &self[id] }
    }

    /// In code order.
    #[inline]
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = Placed<'_>> + Clone {
        self.between(InstructionId(0), InstructionId(self.code.len() as u32))
    }

    /// From `first` up to, but not including, `end`.
    #[inline]
    pub fn between(
        &self,
        first: InstructionId,
        end: InstructionId,
    ) -> impl DoubleEndedIterator<Item = Placed<'_>> + Clone {
        let code = self.code.get(first.index()..end.index()).unwrap_or_default();
        code.iter().zip(first.0..end.0).map(|(&form, id)| Placed { id: InstructionId(id), form: &self.tables[form] })
    }

    #[inline]
    pub fn line_of(&self, id: InstructionId) -> u32 {
        self.lines.of(id)
    }

    /// Gives the instruction a form of its own, so that a change leaves the others alone.
    pub fn edit(&mut self, id: InstructionId) -> &mut Instruction {
        let copy = self[id].clone();
        self.code[id.index()] = self.tables.push(copy);
        self.tables.forms.last_mut().expect("just added")
    }

    #[inline]
    fn filling_of(&self, instruction: Placed) -> Option<&Filling> {
        instruction.is_template.then(|| &self.fillings[instruction.id.index()])
    }

    fn constant_of(&self, instruction: Placed) -> u32 {
        self.constants.get(instruction.id.index()).copied().unwrap_or(0)
    }

    /// With its address and offset filled in.
    #[inline]
    pub fn access_of(&self, instruction: Placed) -> Option<Access> {
        let mut access = instruction.access?;
        if let Some(filling) = self.filling_of(instruction) {
            if let Some(register) = access.register_mut() {
                *register = filling.register(*register);
            }
            if access.offset as u32 == Blank::CONSTANT {
                access.offset = self.constant_of(instruction) as i32;
            }
        }
        Some(access)
    }

    pub fn text_of(&self, instruction: Placed) -> Cow<'_, str> {
        let text = &self.tables.text[instruction.text.range()];
        self.filling_of(instruction)
            .map_or(text.into(), |filling| filling.text(text, self.constant_of(instruction)).into())
    }

    /// The opcode as written, for display.
    #[inline]
    pub fn mnemonic_of(&self, instruction: Placed) -> &str {
        (self.vocabulary.mnemonic)(&self.tables.text[instruction.text.range()])
    }

    #[inline(always)]
    pub fn operands_of<'k>(&'k self, instruction: Placed) -> impl Iterator<Item = Operand> + use<'k> {
        self.filled(instruction, instruction.operands.range())
    }

    #[inline(always)]
    pub fn sources_of<'k>(&'k self, instruction: Placed) -> impl Iterator<Item = Operand> + use<'k> {
        let all = instruction.operands.range();
        self.filled(instruction, all.start..all.end - usize::from(instruction.results))
    }

    #[inline(always)]
    pub fn results_of<'k>(&'k self, instruction: Placed) -> impl Iterator<Item = Operand> + use<'k> {
        let all = instruction.operands.range();
        self.filled(instruction, all.end - usize::from(instruction.results)..all.end)
    }

    #[inline(always)]
    fn filled<'k>(&'k self, instruction: Placed, operands: Range<usize>) -> impl Iterator<Item = Operand> + use<'k> {
        let filling = self.filling_of(instruction);
        let filled = move |it: &Operand| filling.map_or(*it, |filling| it.moved_to(filling.register(it.first())));
        self.tables.operands[operands].iter().map(filled)
    }

    #[inline]
    pub fn signals_of(&self, instruction: Placed) -> &[Signal] {
        &self.tables.signals[instruction.signals.range()]
    }

    #[inline]
    pub fn waits_of(&self, instruction: Placed) -> &[Wait] {
        &self.tables.waits[instruction.waits.range()]
    }

    #[inline]
    pub fn computations_of<'k>(&'k self, instruction: Placed) -> impl Iterator<Item = Computation> + use<'k> {
        let filling = self.filling_of(instruction).map(|filling| (filling, self.constant_of(instruction)));
        let filled = move |it: &Computation| {
            let Some((filling, constant)) = filling else { return *it };
            let own = it.with_registers(|open| Some(filling.register(open))).unwrap_or(*it);
            let term = |term| if term == Term::Constant(Blank::CONSTANT) { Term::Constant(constant) } else { term };
            Computation { terms: own.terms.map(term), ..own }
        };
        self.tables.computations[instruction.computations.range()].iter().map(filled)
    }

    #[inline]
    pub fn reads_of<'k>(&'k self, instruction: Placed) -> impl Iterator<Item = Register> + use<'k> {
        self.sources_of(instruction).flat_map(Operand::registers)
    }

    #[inline]
    pub fn writes_of<'k>(&'k self, instruction: Placed) -> impl Iterator<Item = Register> + use<'k> {
        self.results_of(instruction).flat_map(Operand::registers)
    }

    /// Where the instruction on a line of the listing comes from.
    pub fn source_of_line(&self, line: u32) -> Option<Source> {
        self.sources.at(self.lines.find(line)?)
    }

    /// The labels that stand right before an instruction.
    pub fn labels_at(&self, id: InstructionId) -> &[Label] {
        let start = self.labels.partition_point(|label| label.target < id);
        &self.labels[start..self.labels.partition_point(|label| label.target <= id)]
    }
}

impl Index<InstructionId> for Kernel {
    type Output = Instruction;

    #[inline]
    fn index(&self, id: InstructionId) -> &Instruction {
        &self.tables[self.code[id.index()]]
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
    /// The register that holds the mask of active lanes, on chips that have one.
    pub lane_mask: Option<Register>,
    pub register_name: fn(Register) -> String,
    pub mnemonic: fn(&str) -> &str,
    /// A mnemonic without its types, shapes and modifiers.
    pub in_brief: fn(&str) -> &str,
    /// An instruction's text without what a dialect, an address or a label adds to it. With `true`, also without
    /// the numbers of its registers.
    pub comparable: fn(&str, bool) -> String,
}

/// What the listing's headers and metadata say. `None` is "not stated".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    /// Per lane, accumulator registers included.
    pub vector_registers: Option<u32>,
    /// What the launch reserves, which can be more than the kernel uses.
    pub allocated_vector_registers: Option<u32>,
    pub scalar_registers: Option<u32>,
    pub shared_bytes: Option<u32>,
    pub scratch_bytes: Option<u32>,
    pub barriers: Option<u32>,
    pub block_shape: Option<BlockShape>,
    /// How many of the thread's indices the launch sets up.
    pub axes: Option<u32>,
    pub max_block_size: Option<u32>,
    pub wave_size: Option<u32>,
    /// A workgroup keeps to one half of the compute unit.
    pub half_unit: bool,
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
