//! Most new instructions differ from an earlier one only in their vector registers, and are quicker to copy than to
//! read.

use rustc_hash::FxHashMap;
use warpwave_ir::{Access, Effect, FormId, Instruction, Operand, Register, Span, Tables};

/// An instruction's text with its per-lane registers taken out.
#[derive(Default)]
pub(crate) struct Stencil {
    /// Equal for instructions that differ only in where their runs start.
    pub key: Vec<u8>,
    pub runs: Vec<Operand>,
}

/// How a dialect makes stencils.
pub(crate) struct Cutter {
    /// Adds to an empty stencil.
    pub cut: fn(&str, &mut Stencil),
    /// Whether a key is left with no per-lane register, in any spelling.
    pub is_clean: fn(&[u8]) -> bool,
}

struct Original {
    form: FormId,
    runs: Box<[Operand]>,
}

#[derive(Default)]
pub(crate) struct Renamer {
    /// By key.
    originals: FxHashMap<Box<[u8]>, Original>,
    /// Of the text that was offered last. Its key ends with the context.
    latest: Stencil,
}

impl Renamer {
    pub fn clear(&mut self) {
        self.originals.clear();
    }

    /// The form of an instruction whose like is known, with all in the tables but its text.
    /// `context` is what it depends on apart from that text.
    #[inline]
    pub fn copy(&mut self, tables: &mut Tables, cutter: &Cutter, text: &str, context: u64) -> Option<Instruction> {
        self.latest.key.clear();
        self.latest.runs.clear();
        (cutter.cut)(text, &mut self.latest);
        self.latest.key.extend(context.to_le_bytes());
        let Original { form, runs: from } = self.originals.get(&self.latest.key[..])?;
        let rename = |own: Register| renamed(own, from, &self.latest.runs).unwrap_or(own);
        let mut copy = tables[*form].clone();
        copy.operands = copied(&mut tables.operands, copy.operands, |it| it.moved_to(rename(it.first())));
        copy.computations = copied(&mut tables.computations, copy.computations, |it| {
            it.with_registers(|own| Some(rename(own))).unwrap_or(it)
        });
        copy.signals = copied(&mut tables.signals, copy.signals, |it| it);
        copy.waits = copied(&mut tables.waits, copy.waits, |it| it);
        if let Some(register) = copy.access.as_mut().and_then(Access::register_mut) {
            *register = rename(*register);
        }
        Some(copy)
    }

    /// Takes the form that [`Self::copy`] has just failed to give as an original, if its runs cannot be confused.
    /// Operands, computations and addresses name only the first register of a run.
    pub fn learn(&mut self, tables: &Tables, cutter: &Cutter, form: FormId) {
        let (Stencil { key, runs }, original) = (&self.latest, &tables[form]);
        let is_apart =
            |(index, run): (usize, &Operand)| runs[..index].iter().all(|other| run.overlap(*other).is_none());
        let is_placed = |own: Register| !own.file.is_per_lane() || renamed(own, runs, runs).is_some();
        let is_clear = !runs.is_empty()
            && original.effect == Effect::None
            && runs.iter().enumerate().all(is_apart)
            && tables.operands[original.operands.range()].iter().all(|operand| is_placed(operand.first()))
            && (cutter.is_clean)(&key[..key.len() - size_of::<u64>()]);
        if is_clear {
            self.originals.insert(key[..].into(), Original { form, runs: runs[..].into() });
        }
    }
}

/// Appends a changed copy of a part of a table.
#[inline(always)]
fn copied<T: Copy>(table: &mut Vec<T>, part: Span, change: impl Fn(T) -> T) -> Span {
    let start = table.len() as u32;
    part.range().for_each(|index| table.push(change(table[index])));
    Span { start, end: table.len() as u32 }
}

fn renamed(own: Register, from: &[Operand], to: &[Operand]) -> Option<Register> {
    from.iter().position(|run| run.first() == own).map(|place| to[place].first())
}
