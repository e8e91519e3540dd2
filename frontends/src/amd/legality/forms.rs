//! Looks up the operands that each mnemonic takes on each target. The head of `forms.txt` explains the table's format.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use super::chip::Chip;
use crate::instruction_set::InstructionSet;
use crate::text::excerpt;

/// The table has the opcodes that can come first in a VOPD pair. These can follow too.
pub(super) const ONLY_SECOND: [&str; 3] = ["v_dual_add_nc_u32", "v_dual_lshlrev_b32", "v_dual_and_b32"];

/// A set of kinds of operand, each of which has a letter in the table.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Kinds(u32);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const VGPR: Self = Self::of(b'v');
    pub const HIGH_VGPR: Self = Self::of(b'h');
    pub const AGPR: Self = Self::of(b'a');
    pub const NEGATED: Self = Self::of(b'x');
    pub const SGPR: Self = Self::of(b's');
    pub const VCC: Self = Self::of(b'c');
    pub const EXEC: Self = Self::of(b'e');
    pub const M0: Self = Self::of(b'm');
    pub const NULL: Self = Self::of(b'n');
    pub const OFF: Self = Self::of(b'o');
    pub const INLINE_INTEGER: Self = Self::of(b'i');
    pub const INLINE_FLOAT: Self = Self::of(b'f');
    pub const SHORT_LITERAL: Self = Self::of(b'k');
    pub const LITERAL: Self = Self::of(b'l');
    pub const FLOAT_LITERAL: Self = Self::of(b'r');

    const fn of(letter: u8) -> Self {
        Self(1 << (letter % 32))
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, all: Self) -> bool {
        self.0 & all.0 == all.0
    }
}

/// What one operand of a form takes.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub width: u32,
    pub kinds: Kinds,
}

impl Slot {
    pub const fn parse(text: &str) -> Self {
        let (mut slot, mut rest) = (Self { width: 0, kinds: Kinds::NONE }, text.as_bytes());
        while let [byte, after @ ..] = rest {
            match byte {
                b'0'..=b'9' => slot.width = 10 * slot.width + (*byte - b'0') as u32,
                letter => slot.kinds = slot.kinds.and(Kinds::of(*letter)),
            }
            rest = after;
        }
        slot
    }
}

pub(super) struct Form {
    /// Such as `_e32`. Empty for a mnemonic that has one encoding.
    pub ending: &'static str,
    columns: u32,
    /// `None` where the operands are not known.
    pub slots: Option<Vec<Slot>>,
}

struct Table {
    forms: Vec<&'static str>,
    /// A row is parsed when it is first needed, as a kernel uses few.
    rows: HashMap<&'static str, (&'static str, OnceLock<Vec<Form>>)>,
    /// The columns in which a mnemonic is printed under another name.
    aliases: HashMap<&'static str, u32>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut lines = include_str!("forms.txt").lines().skip_while(|line| line.starts_with('#'));
    let forms = lines.by_ref().take_while(|line| !line.is_empty()).collect();
    let rows = lines.by_ref().map_while(|line| line.split_once(' '));
    let rows = rows.map(|(name, row)| (name, (row, OnceLock::new()))).collect();
    let alias = |(name, columns)| Some((name, u32::from_str_radix(columns, 16).ok()?));
    Table { forms, rows, aliases: lines.filter_map(|line| alias(line.split_once(' ')?)).collect() }
});

impl Table {
    fn row(&self, name: &str) -> Option<&[Form]> {
        let (text, forms) = self.rows.get(name)?;
        Some(forms.get_or_init(|| text.split(' ').filter_map(|entry| self.entry(entry)).flatten().collect()))
    }

    fn entry(&self, text: &'static str) -> Option<Vec<Form>> {
        let (ending, rest) = text.split_once(':')?;
        let (columns, numbers) = rest.split_once(':')?;
        let columns = u32::from_str_radix(columns, 16).ok()?;
        let form = |number: &str| {
            let slots = match *self.forms.get(number.parse::<usize>().ok()?)? {
                "*" => None,
                "-" => Some(Vec::new()),
                text => Some(text.split(' ').map(Slot::parse).collect()),
            };
            Some(Form { ending, columns, slots })
        };
        numbers.split(',').map(form).collect()
    }
}

/// The forms that a mnemonic can stand for, if the chip has any. Without an ending, the assembler tries all.
pub(super) fn of(mnemonic: &str, chip: Chip) -> Option<impl Iterator<Item = &'static Form> + Clone + use<>> {
    const ENDINGS: [&str; 5] = ["_e32", "_e64", "_e64_dpp", "_dpp", "_sdwa"];
    let (name, ending) =
        ENDINGS.iter().find_map(|it| Some((mnemonic.strip_suffix(it)?, *it))).unwrap_or((mnemonic, ""));
    let is_meant = move |own: &str| ending.is_empty() || own == ending || own.is_empty() && ending == "_e32";
    let columns = chip.columns();
    let forms = TABLE.row(name)?.iter().filter(move |form| form.columns & columns != 0 && is_meant(form.ending));
    forms.clone().next().map(|_| forms)
}

/// The complaint about a mnemonic that has no form on the chip.
pub(super) fn lacks(chip: Chip, mnemonic: &str) -> String {
    match of(mnemonic, chip.in_any_wave_size()) {
        Some(_) => format!("`{mnemonic}` does not exist at this wave size"),
        None => format!("{} has no instruction `{}`", chip.name, excerpt(mnemonic)),
    }
}

/// Every spelling that the target's compiler or disassembler prints, or those of all targets if this one is not in the table.
pub(crate) fn mnemonics(set: InstructionSet, target: &str) -> Vec<String> {
    let chip = Chip::new(target, set, None);
    let columns = chip.map_or(u32::MAX, Chip::columns);
    let spellings = |name: &&'static str| {
        let columns = columns & !TABLE.aliases.get(name).unwrap_or(&0);
        let forms = TABLE.row(name).unwrap_or_default().iter().filter(|form| form.columns & columns != 0);
        Vec::from_iter(forms.flat_map(|form| [name.to_string(), format!("{name}{}", form.ending)]))
    };
    let has_pairs = chip.is_none() || set >= InstructionSet::Rdna3;
    let second_halves = ONLY_SECOND.into_iter().filter(|_| has_pairs).map(String::from);
    TABLE.rows.keys().flat_map(spellings).chain(second_halves).collect()
}
