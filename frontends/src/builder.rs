//! Fills a kernel's tables one instruction at a time.

use warpwave_ir::{
    Class, Code, Computation, Diagnostic, Effect, Flow, Guard, Instruction, InstructionId, IntegerOp, Kernel, Label,
    Operand, Register, Role, Signal, Span, Term, Vocabulary, Wait,
};

use crate::Section;
use crate::link::{self, Destination, Link, LinkKind};

/// After this many faulty lines in one kernel, the rest are only counted.
const MOST_LINE_FAULTS: usize = 20;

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
    addresses: Vec<Option<u64>>,
    links: Vec<Link>,
    faults: usize,
}

impl Builder {
    pub fn new(section: &Section, vocabulary: &'static Vocabulary, wave_size: u32) -> Self {
        let kernel = Kernel {
            name: printable(&section.name).collect(),
            line: section.line,
            wave_size,
            declared: section.declared.clone(),
            vocabulary,
            shows_scheduling: true,
            truncated: false,
            entry: Some(Vec::new()),
            instructions: Vec::new(),
            labels: Vec::new(),
            cases: Vec::new(),
            diagnostics: Vec::new(),
            sources: Default::default(),
            text: String::new(),
            operands: Vec::new(),
            signals: Vec::new(),
            waits: Vec::new(),
            computations: Vec::new(),
        };
        Self { kernel, addresses: Vec::new(), links: Vec::new(), faults: 0 }
    }

    pub fn next_id(&self) -> InstructionId {
        InstructionId(self.kernel.instructions.len() as u32)
    }

    pub fn label(&mut self, name: &str, line: u32) {
        self.kernel.labels.push(Label { name: printable(name).collect(), line, target: self.next_id() });
    }

    /// The instructions from here on come from this source line.
    pub fn source(&mut self, file: &str, line: u32) {
        self.kernel.sources.mark(self.next_id(), &printable(file).collect::<String>(), line);
    }

    /// Adds an instruction, which `describe` fills in.
    pub fn instruction(
        &mut self,
        line: u32,
        text: &str,
        address: Option<u64>,
        describe: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) {
        let starting = |length: usize| Span { start: length as u32, end: length as u32 };
        let kernel = &mut self.kernel;
        let blank = Instruction {
            line,
            class: Class::Unknown,
            flow: Flow::Next,
            guard: None,
            control: None,
            work: None,
            access: None,
            effect: Effect::None,
            is_padding: false,
            holds_address: false,
            size: 8,
            text: push_words(&mut kernel.text, text),
            operands: starting(kernel.operands.len()),
            signals: starting(kernel.signals.len()),
            waits: starting(kernel.waits.len()),
            computations: starting(kernel.computations.len()),
        };
        kernel.instructions.push(blank);
        self.addresses.push(address);
        if let Err(fault) = describe(self) {
            self.give_up(fault);
        }
        let kernel = &mut self.kernel;
        let last = kernel.instructions.last_mut().expect("just added");
        last.operands.end = kernel.operands.len() as u32;
        last.signals.end = kernel.signals.len() as u32;
        last.waits.end = kernel.waits.len() as u32;
        last.computations.end = kernel.computations.len() as u32;
    }

    /// The instruction being described.
    pub fn current(&mut self) -> &mut Instruction {
        self.kernel.instructions.last_mut().expect("only called while describing an instruction")
    }

    pub fn operand(&mut self, operand: Operand) {
        self.kernel.operands.push(operand);
    }

    pub fn reads(&mut self, register: Register) {
        self.operand(Operand::single(register, Role::Source));
    }

    pub fn writes(&mut self, register: Register) {
        self.operand(Operand::single(register, Role::Result));
    }

    pub fn guard(&mut self, register: Register, negated: bool) {
        self.reads(register);
        self.current().guard = Some(Guard { register, negated, is_lane_mask: false });
    }

    pub fn signal(&mut self, signal: Signal) {
        self.kernel.signals.push(signal);
    }

    pub fn wait(&mut self, wait: Wait) {
        self.kernel.waits.push(wait);
    }

    /// Does nothing where a term is not a plain register or number: the result is then simply unknown.
    pub fn computes(&mut self, op: IntegerOp, result: Register, terms: [Option<Term>; 3]) {
        if let [Some(a), Some(b), Some(c)] = terms {
            self.kernel.computations.push(Computation { op, result, terms: [a, b, c] });
        }
    }

    /// A step on the way to a result, as a term for a later step.
    pub fn step(&mut self, op: IntegerOp, terms: [Option<Term>; 3]) -> Option<Term> {
        let so_far = self.kernel.computations.len() - self.current().computations.start as usize;
        let temporary = Register::temporary(so_far as u8);
        self.computes(op, temporary, terms);
        terms.iter().all(Option::is_some).then_some(Term::Register(temporary))
    }

    /// `width` bits of a term from bit `start` on, as a step.
    pub fn bits(&mut self, term: Option<Term>, start: u32, width: u32) -> Option<Term> {
        let [zero, shift, mask] =
            [0, start, u32::MAX.checked_shr(32 - width.min(32)).unwrap_or(0)].map(|it| Some(Term::Constant(it)));
        let shifted =
            if start == 0 { term } else { self.step(IntegerOp::ShiftRight { signed: false }, [term, shift, zero]) };
        self.step(IntegerOp::AND, [shifted, mask, zero])
    }

    pub fn link(&mut self, kind: LinkKind, to: Destination) {
        self.links.push(Link { from: InstructionId(self.next_id().0 - 1), kind, to });
    }

    pub fn diagnose(&mut self, code: Code, line: u32, message: impl Into<String>) {
        self.kernel.diagnostics.push(Diagnostic::new(code, line, message));
    }

    pub fn finish(mut self) -> Kernel {
        link::resolve(&mut self.kernel, &self.links, &self.addresses);
        // A function gets its arguments where a kernel gets its thread ids.
        let ends_with = |flow| self.kernel.instructions.iter().any(|it| it.flow == flow);
        if ends_with(Flow::Return) && !ends_with(Flow::Exit) {
            self.kernel.entry = None;
        }
        self.kernel
    }

    fn give_up(&mut self, fault: Fault) {
        let current = self.current();
        (current.class, current.work, current.access) = (Class::Unknown, None, None);
        let current = current.clone();
        self.faults += 1;
        if self.faults > MOST_LINE_FAULTS {
            return;
        }
        let (code, message) = match fault {
            Fault::UnknownOpcode => {
                let mnemonic = excerpt(self.kernel.mnemonic_of(&current));
                (
                    Code::UnknownInstruction,
                    format!("unknown instruction `{mnemonic}`: counted, but its cost is a guess"),
                )
            }
            Fault::Unreadable(why) => {
                let text = excerpt(self.kernel.text_of(&current));
                (
                    Code::UnreadableLine,
                    format!("`{text}` looks like code, but {why}; counted as an unknown instruction"),
                )
            }
        };
        self.diagnose(code, current.line, message);
    }
}

/// Appends the text with single spaces.
fn push_words(arena: &mut String, text: &str) -> Span {
    let start = arena.len();
    for word in text.split_ascii_whitespace() {
        if arena.len() > start {
            arena.push(' ');
        }
        if word.bytes().all(|byte| byte.is_ascii_graphic()) {
            arena.push_str(word)
        } else {
            arena.extend(printable(word))
        }
    }
    Span { start: start as u32, end: arena.len() as u32 }
}

/// Control characters stop here, so that no report has to think about them.
pub(crate) fn printable(text: &str) -> impl Iterator<Item = char> {
    let is_hidden = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars().map(move |c| if is_hidden(c) { char::REPLACEMENT_CHARACTER } else { c })
}

/// The start of some text from the listing, fit for a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 60;
    printable(text).take(LENGTH).chain(text.chars().nth(LENGTH).map(|_| '…')).collect()
}

/// Splits at commas that are outside brackets, and trims the parts.
pub(crate) fn split_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    let is_separator = move |c: char| {
        match c {
            '[' | '(' | '{' => depth += 1,
            ']' | ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    let is_empty = text.trim_ascii().is_empty();
    text.split(is_separator).map(str::trim_ascii).filter(move |_| !is_empty)
}

/// The first word and the rest.
pub(crate) fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}
