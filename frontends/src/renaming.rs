//! Most new instructions differ from an earlier one only in their vector registers, and are quicker to copy than to
//! read.

use rustc_hash::FxHashMap;
use warpwave_ir::{Access, Effect, Instruction, Operand, Register, Tables};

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
    form: u32,
    runs: Box<[Operand]>,
}

#[derive(Default)]
pub(crate) struct Renamer {
    /// By key.
    originals: FxHashMap<Box<[u8]>, Original>,
    /// Of the form that was offered last. Its key ends with the context.
    latest: Stencil,
}

impl Renamer {
    pub fn clear(&mut self) {
        self.originals.clear();
    }

    /// Fills in the last form, which is blank, if its like is known.
    /// `context` is what it depends on apart from its text.
    pub fn fill_last(&mut self, tables: &mut Tables, cutter: &Cutter, context: u64) -> bool {
        let (blank, Stencil { key, runs }) = (tables.forms.len() - 1, &mut self.latest);
        key.clear();
        runs.clear();
        (cutter.cut)(&tables.text[tables.forms[blank].text.range()], &mut self.latest);
        self.latest.key.extend(context.to_le_bytes());
        let Some(Original { form, runs: from }) = self.originals.get(&self.latest.key[..]) else { return false };
        let rename = |own: Register| renamed(own, from, &self.latest.runs).unwrap_or(own);
        let mut original = tables.forms[*form as usize].clone();
        for index in original.operands.range() {
            let operand = tables.operands[index];
            tables.operands.push(operand.moved_to(rename(operand.first())));
        }
        for index in original.computations.range() {
            tables.computations.extend(tables.computations[index].with_registers(|own| Some(rename(own))));
        }
        tables.signals.extend_from_within(original.signals.range());
        tables.waits.extend_from_within(original.waits.range());
        if let Some(register) = original.access.as_mut().and_then(Access::register_mut) {
            *register = rename(*register);
        }
        let Instruction { text, operands, signals, waits, computations, .. } = tables.forms[blank];
        tables.forms[blank] = Instruction { text, operands, signals, waits, computations, ..original };
        true
    }

    /// Takes a form that [`Self::fill_last`] has just failed to fill as an original, if its runs cannot be confused.
    /// Operands, computations and addresses name only the first register of a run.
    pub fn learn(&mut self, tables: &Tables, cutter: &Cutter, form: u32) {
        let (Stencil { key, runs }, original) = (&self.latest, &tables.forms[form as usize]);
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

fn renamed(own: Register, from: &[Operand], to: &[Operand]) -> Option<Register> {
    from.iter().position(|run| run.first() == own).map(|place| to[place].first())
}
