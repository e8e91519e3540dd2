//! Tells the vendor-neutral crates how SASS names its scoreboards, registers and opcodes.

use warpwave_ir::{Counter, CounterInfo, RegisterFile, Vocabulary};

use super::{comparable, line};
use crate::text::split_word;

/// Counts groups of warpgroup matrix instructions. The six scoreboards come before it.
pub(super) const MATRIX_GROUPS: Counter = Counter(6);

const fn scoreboard(name: &'static str) -> CounterInfo {
    CounterInfo { name, capacity: None, is_hint: false }
}

pub(super) static VOCABULARY: Vocabulary = Vocabulary {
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
    barrier_follows_accesses: true,
    unnamed_state: Some(RegisterFile::Special),
    lane_mask: None,
    register_name: |register| match register.file {
        RegisterFile::Vector | RegisterFile::Accumulator => format!("R{}", register.index),
        RegisterFile::Scalar => format!("UR{}", register.index),
        RegisterFile::Predicate => format!("P{}", register.index),
        RegisterFile::ScalarPredicate => format!("UP{}", register.index),
        RegisterFile::Special => "CC".into(),
    },
    opcode_names: |text| vec![split_word(line::split_guard(text).1).0.to_ascii_lowercase()],
    in_brief: |mnemonic| mnemonic.split('.').next().unwrap_or_default(),
    comparable: comparable::text,
    mnemonic: |text| split_word(line::split_guard(text).1).0,
};
