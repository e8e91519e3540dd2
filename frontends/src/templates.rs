//! Replaces the forms of a huge kernel by templates, which many instructions share.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use warpwave_ir::{Blank, Computation, Filling, Instruction, Kernel, Operand, Register, Signal, Span, Tables, Wait};

/// Code with more templates than this hardly repeats, so remembering them all would only cost memory.
const MOST_REMEMBERED: usize = 100_000;

#[derive(Default)]
pub(crate) struct Templates {
    /// By the hash of their content.
    known: FxHashMap<u64, u32>,
}

impl Templates {
    /// Gives the last instruction a template in place of its form, which must be the last one and its own.
    pub fn generalise_last(&mut self, kernel: &mut Kernel) {
        let Some(filling) = leave_registers_open(kernel) else { return };
        kernel.fillings.resize(kernel.code.len() - 1, Filling::default());
        kernel.fillings.push(filling);
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        let (own, tables) = (kernel.tables.forms.len() as u32 - 1, &mut kernel.tables);
        let known = *self.known.entry(FxBuildHasher.hash_one(Content::of(tables, own))).or_insert(own);
        if known != own && Content::of(tables, known) == Content::of(tables, own) {
            tables.pop();
            kernel.code.last_mut().expect("it has the form").form = known;
        }
    }
}

/// Turns the last form into a template. `None`, with no change, where its registers do not fit a filling.
fn leave_registers_open(kernel: &mut Kernel) -> Option<Filling> {
    let Content { text, operands, computations, .. } =
        Content::of(&kernel.tables, kernel.tables.forms.len() as u32 - 1);
    let mut runs: Vec<(u8, u32)> = Vec::with_capacity(Filling::MOST);
    for operand in operands.iter().filter(|it| Blank::is_used_for(it.first().file)) {
        match runs.iter_mut().find(|(first, _)| *first == operand.first().index) {
            Some((_, count)) => *count = operand.count().max(*count),
            None => runs.push((operand.first().index, operand.count())),
        }
    }
    if runs.len() > Filling::MOST {
        return None;
    }
    let blank = |number: u8| {
        let within = |(place, &(first, count)): (usize, &(u8, u32))| {
            Blank::new(place, number.checked_sub(first).filter(|&plus| u32::from(plus) < count)?)
        };
        runs.iter().enumerate().filter_map(within).min_by_key(|blank| blank.0)
    };
    let open = |own: Register| match Blank::is_used_for(own.file) {
        true => Some(Register::new(own.file, blank(own.index)?.0)),
        false => Some(own),
    };
    let operands: Vec<_> = operands.iter().map(|it| Some(it.moved_to(open(it.first())?))).collect::<Option<_>>()?;
    let computations: Vec<_> = computations.iter().map(|it| it.with_registers(open)).collect::<Option<_>>()?;
    let mnemonic = (kernel.vocabulary.mnemonic)(text);
    let text = with_blanks(text, text.find(mnemonic)? + mnemonic.len(), blank);

    let tables = &mut kernel.tables;
    let form = tables.forms.last_mut()?;
    tables.operands[form.operands.range()].copy_from_slice(&operands);
    tables.computations[form.computations.range()].copy_from_slice(&computations);
    tables.text.replace_range(form.text.range(), &text);
    (form.text.end, form.is_template) = (tables.text.len() as u32, true);
    Some(Filling(std::array::from_fn(|place| runs.get(place).map_or(0, |run| run.0))))
}

/// A number that only happens to be that of a register gets a blank too. It is filled in again all the same.
fn with_blanks(text: &str, from: usize, blank: impl Fn(u8) -> Option<Blank>) -> String {
    let (mut template, mut rest) = (text[..from].to_owned(), &text[from..]);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let end = rest[start..].find(|c: char| !c.is_ascii_digit()).map_or(rest.len(), |length| start + length);
        let digits = Some(&rest[start..end]).filter(|digits| digits.len() == 1 || !digits.starts_with('0'));
        match digits.and_then(|digits| blank(digits.parse().ok()?)) {
            Some(Blank(blank)) => template.extend(rest[..start].chars().chain([Blank::MARK, blank.into()])),
            None => template += &rest[..end],
        }
        rest = &rest[end..];
    }
    template + rest
}

/// A form, apart from where in the tables it is stored.
#[derive(PartialEq, Eq, Hash)]
struct Content<'t> {
    facts: Instruction,
    text: &'t str,
    operands: &'t [Operand],
    signals: &'t [Signal],
    waits: &'t [Wait],
    computations: &'t [Computation],
}

impl<'t> Content<'t> {
    fn of(tables: &'t Tables, form: u32) -> Self {
        let (form, none) = (&tables.forms[form as usize], Span::default());
        Self {
            facts: Instruction { text: none, operands: none, signals: none, waits: none, computations: none, ..*form },
            text: &tables.text[form.text.range()],
            operands: &tables.operands[form.operands.range()],
            signals: &tables.signals[form.signals.range()],
            waits: &tables.waits[form.waits.range()],
            computations: &tables.computations[form.computations.range()],
        }
    }
}
