//! Builds a kernel one instruction at a time.

use warpwave_ir::{
    Class, Code, Diagnostic, Flow, Guard, Instruction, InstructionId, Kernel, Label, Operand, Register, Role, Signal,
    Vocabulary, Wait, printable,
};

use crate::document::Row;
use crate::gaps;
use crate::limits::KERNEL_ALIGNMENT;
use crate::link::{self, Destination, Link, LinkKind};
use crate::meaning::Meaning;
use crate::section::Section;
use crate::text::excerpt;

/// After this many faulty lines in one kernel, the rest are only counted.
const MOST_LINE_FAULTS: usize = 20;
/// Further than any branch reaches.
const GAP: u64 = 1 << 33;

/// Why a line that looks like code is carried as an unknown instruction.
pub(crate) enum Fault {
    UnknownOpcode,
    Unreadable(String),
}

impl Fault {
    pub fn operand(text: &str) -> Self {
        Self::Unreadable(format!("cannot read the operand `{}`", excerpt(text)))
    }

    pub fn missing_operand() -> Self {
        Self::Unreadable("an operand is missing".into())
    }
}

pub(crate) struct Builder {
    pub kernel: Kernel,
    /// For each instruction, where the listing shows it.
    addresses: Vec<Option<u64>>,
    /// For each instruction, and for the next: the bytes of code before it, as an assembler would count them.
    offsets: Vec<u64>,
    next_offset: u64,
    links: Vec<Link>,
    faults: usize,
    illegal: usize,
    needs_preprocessor: bool,
}

/// An instruction as it stands in the listing.
pub(crate) struct Written<'t> {
    pub line: u32,
    pub text: &'t str,
    pub address: Option<u64>,
}

impl Builder {
    pub fn new(section: &Section, vocabulary: &'static Vocabulary, wave_size: u32) -> Self {
        let kernel = Kernel {
            name: printable(&section.name),
            line: section.line,
            wave_size,
            declared: section.declared.clone(),
            vocabulary,
            shows_scheduling: true,
            trades_registers: false,
            truncated: false,
            entry: Some(Vec::new()),
            launch_fields: Vec::new(),
            code: Vec::new(),
            joined_instructions: 0,
            labels: Vec::new(),
            cases: Vec::new(),
            diagnostics: Vec::new(),
            sources: Default::default(),
        };
        Self {
            kernel,
            addresses: Vec::new(),
            offsets: Vec::new(),
            next_offset: 0,
            links: Vec::new(),
            faults: 0,
            illegal: 0,
            needs_preprocessor: false,
        }
    }

    pub fn next_id(&self) -> InstructionId {
        InstructionId(self.kernel.code.len() as u32)
    }

    pub fn label(&mut self, name: &str, line: u32) {
        self.kernel.labels.push(Label { name: printable(name), line, target: self.next_id() });
    }

    /// The instructions from here on come from this source line.
    pub fn source(&mut self, file: &str, line: u32) {
        self.kernel.sources.mark(self.next_id(), &printable(file), line);
    }

    /// Adds an instruction, which `describe` fills in.
    pub fn instruction(&mut self, written: Written, describe: impl FnOnce(&mut Self) -> Result<(), Fault>) {
        let text = printable(&Vec::from_iter(written.text.split_ascii_whitespace()).join(" "));
        self.kernel.code.push(Instruction::unknown(written.line, text));
        self.addresses.push(written.address);
        if let Err(fault) = describe(self) {
            self.give_up(fault);
        }
        self.offsets.push(self.next_offset);
        self.next_offset += u64::from(self.current().size);
        if self.current().class == Class::Unknown {
            self.lose_count();
        }
    }

    /// The next instruction starts at a multiple of so many bytes, if that is known.
    pub fn align(&mut self, bytes: Option<u32>) {
        match bytes.map(u64::from).filter(|bytes| (1..=KERNEL_ALIGNMENT).contains(bytes) && self.next_offset < GAP) {
            Some(bytes) => self.next_offset = self.next_offset.next_multiple_of(bytes),
            None => self.lose_count(),
        }
    }

    /// Bytes of an unknown number follow, so no branch by a distance can be followed across here.
    pub fn lose_count(&mut self) {
        self.next_offset = self.next_offset.saturating_add(GAP).min(u64::MAX / 2);
    }

    pub fn current_id(&self) -> InstructionId {
        InstructionId(self.next_id().0 - 1)
    }

    /// The instruction being described.
    pub fn current(&mut self) -> &mut Instruction {
        self.kernel.code.last_mut().expect("only called while describing an instruction")
    }

    pub fn operand(&mut self, operand: Operand) {
        let current = self.current();
        if operand.is_read() { &mut current.sources } else { &mut current.results }.push(operand);
    }

    pub fn reads(&mut self, register: Register) {
        self.operand(Operand::single(register, Role::Source));
    }

    pub fn writes(&mut self, register: Register) {
        self.operand(Operand::single(register, Role::Result));
    }

    /// An earlier guard of the instruction must hold too.
    pub fn guard(&mut self, register: Register, negated: bool) {
        self.reads(register);
        let guard = &mut self.current().guard;
        *guard = Some(Guard { also: guard.map(|it| (it.register, it.negated)), ..Guard::new(register, negated) });
    }

    pub fn signal(&mut self, signal: Signal) {
        self.current().signals.push(signal);
    }

    pub fn wait(&mut self, wait: Wait) {
        self.current().waits.push(wait);
    }

    pub fn meaning(&mut self) -> Meaning<'_> {
        Meaning(&mut self.current().computations)
    }

    pub fn link(&mut self, kind: LinkKind, to: Destination) {
        self.links.push(Link { from: self.current_id(), kind, to });
    }

    pub fn diagnose(&mut self, code: Code, line: u32, message: impl Into<String>) {
        self.kernel.diagnostics.push(Diagnostic::new(code, line, message));
    }

    /// Takes the reason, if there is one, why no assembler would take the instruction being described.
    pub fn illegal(&mut self, complaint: Option<String>) {
        if let Some(complaint) = complaint.filter(|_| self.illegal < MOST_LINE_FAULTS) {
            self.illegal += 1;
            let line = self.current().line;
            self.diagnose(Code::IllegalInstruction, line, complaint);
        }
    }

    /// Looks at a row that holds no instruction. `prose` is its text without comments, if it is nothing else.
    pub fn skip(&mut self, row: &Row, prose: Option<&str>) {
        if let Some(diagnostic) = gaps::preprocessor_line(row) {
            self.kernel
                .diagnostics
                .extend((!std::mem::replace(&mut self.needs_preprocessor, true)).then_some(diagnostic));
        }
        let is_inside = !self.kernel.code.is_empty();
        self.kernel.diagnostics.extend(prose.filter(|_| is_inside).and_then(|text| gaps::skipped_text(text, row.line)));
    }

    pub fn finish(mut self) -> Kernel {
        link::resolve(&mut self.kernel, &self.links, &self.addresses, &self.offsets);
        // A function gets its arguments where a kernel gets its thread ids.
        let ends_with = |flow| self.kernel.code.iter().any(|it| it.flow == flow);
        if ends_with(Flow::Return) && !ends_with(Flow::Exit) {
            self.kernel.entry = None;
        }
        self.kernel
    }

    fn give_up(&mut self, fault: Fault) {
        let current = self.current();
        (current.class, current.work, current.access) = (Class::Unknown, None, None);
        current.computations.clear();
        self.faults += 1;
        if self.faults > MOST_LINE_FAULTS {
            return;
        }
        let (code, message) = match fault {
            Fault::UnknownOpcode => {
                let mnemonic = excerpt((self.kernel.vocabulary.mnemonic)(&self.current().text));
                (
                    Code::UnknownInstruction,
                    format!("unknown instruction `{mnemonic}`: counted, but its cost is a guess"),
                )
            }
            Fault::Unreadable(why) => {
                let text = excerpt(&self.current().text);
                (
                    Code::UnreadableLine,
                    format!("`{text}` looks like code, but {why}; counted as an unknown instruction"),
                )
            }
        };
        let line = self.current().line;
        self.diagnose(code, line, message);
    }
}
