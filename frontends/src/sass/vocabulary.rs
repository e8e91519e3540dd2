//! Tells the vendor-neutral crates how SASS names its scoreboards, registers and opcodes.

use warpwave_ir::{Counter, CounterInfo, Register, RegisterFile, Vocabulary};

use super::syntax::Sass;
use super::{comparable, line, matrix};
use crate::instruction_set::InstructionSet;
use crate::text::split_word;

/// Counts groups of warpgroup matrix instructions. The six scoreboards come before it.
pub(super) const MATRIX_GROUPS: Counter = Counter(6);

const fn scoreboard(name: &'static str) -> CounterInfo {
    CounterInfo { name, capacity: None, is_hint: false }
}

pub(super) fn of(set: InstructionSet) -> &'static Vocabulary {
    static MAXWELL: Vocabulary = Vocabulary { syntax: &Sass { is_maxwell: true }, ..LATER };
    if set == InstructionSet::Maxwell { &MAXWELL } else { &LATER }
}

const LATER: Vocabulary = Vocabulary {
    syntax: &Sass { is_maxwell: false },
    counters: &[
        scoreboard("SB0"),
        scoreboard("SB1"),
        scoreboard("SB2"),
        scoreboard("SB3"),
        scoreboard("SB4"),
        scoreboard("SB5"),
        scoreboard("gsb0"),
    ],
    has_control_codes: true,
    bounds_count_blocks: true,
    barrier_follows_accesses: true,
    unnamed_state: Some(RegisterFile::Special),
    lane_mask: None,
    register_name,
    opcode_names: |text| vec![split_word(line::split_guard(text).1).0.to_ascii_lowercase()],
    in_brief: |mnemonic| mnemonic.split('.').next().unwrap_or_default(),
    is_untimed: |mnemonic| {
        let upper = mnemonic.to_ascii_uppercase();
        upper.starts_with("NANOSLEEP") || upper.starts_with("MEMBAR") && !upper.contains(".CTA")
    },
    comparable: comparable::text,
    describe_product: matrix::describe_product,
    mnemonic: |text| split_word(line::split_guard(text).1).0,
};

pub(super) fn register_name(register: Register) -> String {
    match register.file {
        RegisterFile::Vector | RegisterFile::Accumulator => format!("R{}", register.index),
        RegisterFile::Scalar => format!("UR{}", register.index),
        RegisterFile::Predicate => format!("P{}", register.index),
        RegisterFile::ScalarPredicate => format!("UP{}", register.index),
        RegisterFile::Special => "CC".into(),
    }
}
