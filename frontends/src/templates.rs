//! Replaces the forms of a huge kernel by templates, which many instructions share.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};
use warpwave_ir::{
    Access, Blank, Computation, Filling, FormId, Instruction, Kernel, Operand, Register, Signal, Span, Tables, Term,
    Wait,
};

/// Further templates leave a constant open too, which takes four more bytes for each instruction.
const MOST_WITH_FIXED_CONSTANTS: usize = 1 << 12;
/// Code with more templates than this hardly repeats, so remembering them all would only cost memory.
const MOST_REMEMBERED: usize = 100_000;

#[derive(Default)]
pub(crate) struct Templates {
    /// By the hash of their content.
    known: FxHashMap<u64, FormId>,
    count: usize,
}

impl Templates {
    /// Gives the last instruction a template in place of its form, which must be the last one and its own.
    pub fn generalise_last(&mut self, kernel: &mut Kernel) {
        let Some((filling, constant)) = leave_open(kernel, self.count > MOST_WITH_FIXED_CONSTANTS) else { return };
        if let Some(constant) = constant {
            kernel.constants.resize(kernel.code.len() - 1, 0);
            kernel.constants.push(constant);
        }
        kernel.fillings.resize(kernel.code.len() - 1, Filling::default());
        kernel.fillings.push(filling);
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        let (own, tables) = (kernel.code[kernel.code.len() - 1], &mut kernel.tables);
        let known = *self.known.entry(FxBuildHasher.hash_one(Content::of(tables, own))).or_insert(own);
        if known != own && Content::of(tables, known) == Content::of(tables, own) {
            tables.pop();
            *kernel.code.last_mut().expect("it has the form") = known;
        } else {
            self.count += 1;
        }
    }
}

/// Turns the last form into a template. `None`, with no change, where it cannot be one.
fn leave_open(kernel: &mut Kernel, opens_constant: bool) -> Option<(Filling, Option<u32>)> {
    let Content { facts, text, operands, computations, .. } = Content::of(&kernel.tables, *kernel.code.last()?);
    let mut runs: Vec<(u8, u32)> = Vec::with_capacity(Filling::MOST);
    for operand in operands.iter().filter(|it| Blank::is_used_for(it.first().file)) {
        match runs.iter_mut().find(|(first, _)| *first == operand.first().index) {
            Some((_, count)) => *count = operand.count().max(*count),
            None => runs.push((operand.first().index, operand.count())),
        }
    }
    let has_blank_constant = facts.access.is_some_and(|access| access.offset as u32 == Blank::CONSTANT)
        || computations.iter().any(|it| it.terms.contains(&Term::Constant(Blank::CONSTANT)));
    if runs.len() > Filling::MOST || has_blank_constant {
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
    let mut computations: Vec<_> = computations.iter().map(|it| it.with_registers(open)).collect::<Option<_>>()?;
    let mut access = facts.access;
    if let Some(register) = access.as_mut().and_then(Access::register_mut) {
        *register = open(*register)?;
    }
    let mnemonic = (kernel.vocabulary.mnemonic)(text);
    let (head, rest) = text.split_at(text.find(mnemonic)? + mnemonic.len());
    let literal = opens_constant.then(|| longest_literal(rest)).flatten();
    let mut text = head.to_owned();
    let (before, after) = literal.as_ref().map_or((rest, ""), |it| (&rest[..it.digits.start], &rest[it.digits.end..]));
    push_with_blanks(&mut text, before, blank);
    text.extend(literal.iter().flat_map(|it| [Blank::MARK, it.blank.0.into()]));
    push_with_blanks(&mut text, after, blank);
    let constant = literal.map(|it| it.value);
    let terms = computations.iter_mut().flat_map(|it| &mut it.terms);
    terms
        .filter(|term| Some(**term) == constant.map(Term::Constant))
        .for_each(|it| *it = Term::Constant(Blank::CONSTANT));

    let tables = &mut kernel.tables;
    let form = tables.forms.last_mut()?;
    tables.operands[form.operands.range()].copy_from_slice(&operands);
    tables.computations[form.computations.range()].copy_from_slice(&computations);
    tables.text.replace_range(form.text.range(), &text);
    (form.text.end, form.access, form.is_template) = (tables.text.len() as u32, access, true);
    if let Some(access) = form.access.as_mut().filter(|access| Some(access.offset as u32) == constant) {
        access.offset = Blank::CONSTANT as i32;
    }
    Some((Filling(std::array::from_fn(|place| runs.get(place).map_or(0, |run| run.0))), constant))
}

struct Literal {
    digits: Range<usize>,
    value: u32,
    blank: Blank,
}

/// Of the numbers that stand as words of their own and are too large for a register's.
fn longest_literal(text: &str) -> Option<Literal> {
    let mut start = 0;
    let literal = |word: &str| {
        let end = start + word.len();
        start = end + 1;
        let (digits, radix) = word.strip_prefix("0x").map_or((word, 10), |digits| (digits, 16));
        let value = u32::from_str_radix(digits, radix).ok().filter(|&value| value > u8::MAX.into())?;
        let blank = Blank::for_constant(radix == 16, if digits.starts_with('0') { digits.len() } else { 1 })?;
        Some(Literal { digits: end - digits.len()..end, value, blank }).filter(|_| !digits.contains(char::is_uppercase))
    };
    text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric())
        .filter_map(literal)
        .max_by_key(|it| it.digits.len())
}

/// A number that only happens to be that of a register gets a blank too. It is filled in again all the same.
fn push_with_blanks(template: &mut String, mut rest: &str, blank: impl Fn(u8) -> Option<Blank>) {
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let end = rest[start..].find(|c: char| !c.is_ascii_digit()).map_or(rest.len(), |length| start + length);
        let digits = Some(&rest[start..end]).filter(|digits| digits.len() == 1 || !digits.starts_with('0'));
        match digits.and_then(|digits| blank(digits.parse().ok()?)) {
            Some(Blank(blank)) => template.extend(rest[..start].chars().chain([Blank::MARK, blank.into()])),
            None => template.push_str(&rest[..end]),
        }
        rest = &rest[end..];
    }
    template.push_str(rest);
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
    fn of(tables: &'t Tables, form: FormId) -> Self {
        let (form, none) = (&tables[form], Span::default());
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
