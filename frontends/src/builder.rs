//! Fills a kernel's tables one instruction at a time.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use warpwave_ir::{
    Class, Code, Computation, Diagnostic, Effect, Flow, FormId, Guard, Instruction, InstructionId, IntegerOp, Kernel,
    Label, Operand, Register, Role, Signal, Span, Tables, Term, Vocabulary, Wait, printable,
};

use crate::document::Row;
use crate::link::{self, Destination, Link, LinkKind};
use crate::renaming::{Cutter, Renamer};
use crate::templates::Templates;
use crate::text::excerpt;
use crate::{InstructionSet, Section, gaps};

/// After this many faulty lines in one kernel, the rest are only counted.
const MOST_LINE_FAULTS: usize = 20;
/// Further forms would take more memory than their lines do, so they become templates.
const MOST_PLAIN_FORMS: usize = 1 << 13;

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

/// Decodes kernels one after another. It keeps the instructions that it has seen, which most kernels repeat.
#[derive(Default)]
pub struct Decoder {
    /// Forms by the hash of their text, and by all else that they depend on.
    known: FxHashMap<(u64, u64), FormId>,
    renamer: Renamer,
    tables: Tables,
}

impl Decoder {
    /// Takes back the kernel that was decoded last, so that the next can share its forms.
    pub fn recycle(&mut self, kernel: Kernel) {
        // More would not stay in the processor's cache.
        const MOST_FORMS: usize = 1 << 12;
        self.tables = kernel.tables;
        if self.tables.forms.len() >= MOST_FORMS {
            self.tables.clear();
        }
    }
}

pub(crate) struct Builder<'d> {
    pub kernel: Kernel,
    known: &'d mut FxHashMap<(u64, u64), FormId>,
    renamer: &'d mut Renamer,
    /// For a dialect in which no instruction's meaning depends on which vector registers it has.
    pub cutter: Option<&'static Cutter>,
    templates: Templates,
    /// The instruction set and wave size, as a part of every form's key.
    chip: u64,
    /// Whether the current instruction means the same wherever it stands.
    is_shareable: bool,
    /// Up to the last instruction that has one.
    addresses: Vec<Option<u64>>,
    links: Vec<Link>,
    faults: usize,
    needs_preprocessor: bool,
}

/// An instruction as it stands in the listing.
pub(crate) struct Written<'t> {
    pub line: u32,
    pub text: &'t str,
    pub address: Option<u64>,
    /// All that its meaning depends on apart from the text, in 48 bits. `None` where that is more.
    pub context: Option<u64>,
}

impl<'d> Builder<'d> {
    pub fn new(
        decoder: &'d mut Decoder,
        section: &Section,
        set: InstructionSet,
        vocabulary: &'static Vocabulary,
        wave_size: u32,
    ) -> Self {
        if decoder.tables.forms.is_empty() {
            decoder.known.clear();
            decoder.renamer.clear();
        }
        let kernel = Kernel {
            name: printable(&section.name),
            line: section.line,
            wave_size,
            declared: section.declared.clone(),
            vocabulary,
            shows_scheduling: true,
            truncated: false,
            entry: Some(Vec::new()),
            code: Vec::new(),
            lines: Default::default(),
            fillings: Vec::new(),
            constants: Vec::new(),
            labels: Vec::new(),
            cases: Vec::new(),
            diagnostics: Vec::new(),
            sources: Default::default(),
            tables: std::mem::take(&mut decoder.tables),
        };
        let chip = (set as u64) << 56 | u64::from(wave_size) << 48;
        Self {
            kernel,
            known: &mut decoder.known,
            renamer: &mut decoder.renamer,
            cutter: None,
            templates: Templates::default(),
            chip,
            is_shareable: false,
            addresses: Vec::new(),
            links: Vec::new(),
            faults: 0,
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

    /// Adds an instruction. `describe` fills it in, unless one that is written alike has been seen.
    pub fn instruction(&mut self, written: Written, describe: impl FnOnce(&mut Self) -> Result<(), Fault>) {
        if written.address.is_some() {
            self.addresses.resize(self.kernel.code.len(), None);
            self.addresses.push(written.address);
        }
        let key = written.context.map(|context| self.key(written.text, context));
        if key.is_some_and(|key| self.add_like_another(key, written.text, written.line)) {
            return;
        }
        let blank = blank_form(&mut self.kernel.tables, written.text);
        let form = self.push(blank, written.line);
        self.is_shareable = true;
        if let Err(fault) = describe(self) {
            self.give_up(fault);
        }
        let tables = &mut self.kernel.tables;
        let last = &mut tables.forms[form.0 as usize];
        last.operands.end = tables.operands.len() as u32;
        last.signals.end = tables.signals.len() as u32;
        last.waits.end = tables.waits.len() as u32;
        last.computations.end = tables.computations.len() as u32;
        let operands = &mut tables.operands[last.operands.range()];
        operands.sort_by_key(|operand| !operand.is_read());
        last.results = operands.iter().filter(|operand| !operand.is_read()).count().try_into().unwrap_or(u8::MAX);
        if let Some(key) = key.filter(|_| self.is_shareable) {
            if let Some(cutter) = self.cutter.filter(|_| tables.forms.len() <= MOST_PLAIN_FORMS) {
                self.renamer.learn(tables, cutter, form);
            }
            self.share(key, form);
        }
    }

    /// Adds an instruction with no address and the context 0, if its like has been seen. Returns whether it has.
    #[inline]
    pub fn repeat(&mut self, text: &str, line: u32) -> bool {
        self.add_like_another(self.key(text, 0), text, line)
    }

    /// Like it in all, or in all but its vector registers.
    #[inline]
    fn add_like_another(&mut self, key: (u64, u64), text: &str, line: u32) -> bool {
        if self.add_known(key, text, line) {
            return true;
        }
        let tables = &mut self.kernel.tables;
        let Some(copy) = self.cutter.and_then(|cutter| self.renamer.copy(tables, cutter, text, key.1)) else {
            return false;
        };
        let text = push_words(&mut tables.text, text);
        let form = self.push(Instruction { text, ..copy }, line);
        self.share(key, form);
        true
    }

    /// Adds an instruction with a form of its own.
    #[inline]
    fn push(&mut self, form: Instruction, line: u32) -> FormId {
        let id = self.kernel.tables.push(form);
        self.kernel.code.push(id);
        self.kernel.lines.push(line);
        id
    }

    /// Lets later instructions use the last form.
    #[inline]
    fn share(&mut self, key: (u64, u64), form: FormId) {
        match self.kernel.tables.forms.len() <= MOST_PLAIN_FORMS {
            true => _ = self.known.insert(key, form),
            false => self.templates.generalise_last(&mut self.kernel),
        }
    }

    fn key(&self, text: &str, context: u64) -> (u64, u64) {
        (FxBuildHasher.hash_one(text), self.chip | context)
    }

    #[inline]
    fn add_known(&mut self, key: (u64, u64), text: &str, line: u32) -> bool {
        let tables = &self.kernel.tables;
        let is_alike = |form: &&FormId| {
            let known = &tables.text[tables[**form].text.range()];
            known == text || known.split(' ').eq(text.split_ascii_whitespace())
        };
        let Some(&form) = self.known.get(&key).filter(is_alike) else { return false };
        self.kernel.code.push(form);
        self.kernel.lines.push(line);
        true
    }

    /// The current instruction has an effect on the reading of others, so its like must be described again.
    pub fn keep_apart(&mut self) {
        self.is_shareable = false;
    }

    /// The instruction being described.
    pub fn current(&mut self) -> &mut Instruction {
        self.kernel.tables.forms.last_mut().expect("only called while describing an instruction")
    }

    /// Its text, with single spaces.
    pub fn current_text(&self) -> &str {
        let tables = &self.kernel.tables;
        tables.forms.last().map_or("", |form| &tables.text[form.text.range()])
    }

    pub fn current_line(&self) -> u32 {
        self.kernel.ids().next_back().map_or(self.kernel.line, |id| self.kernel.line_of(id))
    }

    pub fn operand(&mut self, operand: Operand) {
        self.kernel.tables.operands.push(operand);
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
        self.kernel.tables.signals.push(signal);
    }

    pub fn wait(&mut self, wait: Wait) {
        self.kernel.tables.waits.push(wait);
    }

    /// Does nothing where a term is not a plain register or number: the result is then simply unknown.
    pub fn computes(&mut self, op: IntegerOp, result: Register, terms: [Option<Term>; 3]) {
        if let [Some(a), Some(b), Some(c)] = terms {
            self.kernel.tables.computations.push(Computation { op, result, terms: [a, b, c] });
        }
    }

    /// A step on the way to a result, as a term for a later step.
    pub fn step(&mut self, op: IntegerOp, terms: [Option<Term>; 3]) -> Option<Term> {
        let so_far = self.kernel.tables.computations.len() - self.current().computations.start as usize;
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
        self.keep_apart();
        self.links.push(Link { from: InstructionId(self.next_id().0 - 1), kind, to });
    }

    pub fn diagnose(&mut self, code: Code, line: u32, message: impl Into<String>) {
        self.kernel.diagnostics.push(Diagnostic::new(code, line, message));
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
        link::resolve(&mut self.kernel, &self.links, &self.addresses);
        // A function gets its arguments where a kernel gets its thread ids.
        let ends_with = |flow| self.kernel.instructions().any(|it| it.flow == flow);
        if ends_with(Flow::Return) && !ends_with(Flow::Exit) {
            self.kernel.entry = None;
        }
        self.kernel
    }

    fn give_up(&mut self, fault: Fault) {
        let current = self.current();
        (current.class, current.work, current.access) = (Class::Unknown, None, None);
        self.keep_apart();
        self.faults += 1;
        if self.faults > MOST_LINE_FAULTS {
            return;
        }
        let (code, message) = match fault {
            Fault::UnknownOpcode => {
                let mnemonic = excerpt((self.kernel.vocabulary.mnemonic)(self.current_text()));
                (
                    Code::UnknownInstruction,
                    format!("unknown instruction `{mnemonic}`: counted, but its cost is a guess"),
                )
            }
            Fault::Unreadable(why) => {
                let text = excerpt(self.current_text());
                (
                    Code::UnreadableLine,
                    format!("`{text}` looks like code, but {why}; counted as an unknown instruction"),
                )
            }
        };
        self.diagnose(code, self.current_line(), message);
    }
}

fn blank_form(tables: &mut Tables, text: &str) -> Instruction {
    let starting = |length: usize| Span { start: length as u32, end: length as u32 };
    Instruction {
        class: Class::Unknown,
        flow: Flow::Next,
        guard: None,
        control: None,
        work: None,
        access: None,
        effect: Effect::None,
        is_padding: false,
        holds_address: false,
        is_template: false,
        size: 8,
        text: push_words(&mut tables.text, text),
        operands: starting(tables.operands.len()),
        results: 0,
        signals: starting(tables.signals.len()),
        waits: starting(tables.waits.len()),
        computations: starting(tables.computations.len()),
    }
}

/// Appends the text with single spaces.
fn push_words(arena: &mut String, text: &str) -> Span {
    let start = arena.len();
    // With no early exit, the compiler checks many bytes at once.
    let pairs = text.as_bytes().iter().zip(text.as_bytes().get(1..).unwrap_or_default());
    let is_tidy = pairs.fold(true, |is_tidy, (&a, &b)| is_tidy & (b.is_ascii_graphic() | (b == b' ') & (a != b' ')));
    if is_tidy && text.starts_with(|c: char| c.is_ascii_graphic()) {
        arena.push_str(text.trim_ascii_end());
    } else {
        for word in text.split_ascii_whitespace() {
            arena.extend((arena.len() > start).then_some(' '));
            match word.bytes().all(|byte| byte.is_ascii_graphic()) {
                true => arena.push_str(word),
                false => arena.push_str(&printable(word)),
            }
        }
    }
    Span { start: start as u32, end: arena.len() as u32 }
}
