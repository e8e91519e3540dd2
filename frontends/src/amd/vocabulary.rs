//! Tells the vendor-neutral crates how AMD code names its counters, registers and opcodes.

use std::sync::LazyLock;

use warpwave_ir::Vocabulary;

use super::operation::split_pair;
use super::syntax::Amd;
use super::{comparable, counters, mnemonic, operand};
use crate::instruction_set::InstructionSet;
use crate::text::split_word;

pub(super) fn of(set: InstructionSet) -> &'static Vocabulary {
    static SYNTAXES: LazyLock<[Amd; InstructionSet::ALL.len()]> = LazyLock::new(|| InstructionSet::ALL.map(Amd));
    static VOCABULARIES: LazyLock<[Vocabulary; InstructionSet::ALL.len()]> =
        LazyLock::new(|| SYNTAXES.each_ref().map(with));
    &VOCABULARIES[set as usize]
}

fn with(syntax: &'static Amd) -> Vocabulary {
    Vocabulary {
        syntax,
        counters: counters::of(syntax.0),
        has_control_codes: false,
        bounds_count_blocks: false,
        barrier_follows_accesses: false,
        unnamed_state: None,
        lane_mask: Some(operand::EXEC),
        register_name: operand::register_name,
        mnemonic: |text| split_word(text).0,
        opcode_names,
        in_brief: mnemonic::in_brief,
        is_untimed: mnemonic::is_untimed,
        comparable: comparable::text,
        describe_product: |_, _, _| {},
    }
}

/// Each half of a VOPD pair also goes by the name that it has alone.
fn opcode_names(text: &str) -> Vec<String> {
    let (first, second) = split_pair(text);
    let halves = [first].into_iter().chain(second).map(|half| split_word(half.trim_ascii()).0.to_ascii_lowercase());
    let alone = |name: &str| name.strip_prefix("v_dual_").map(|rest| format!("v_{rest}"));
    halves.flat_map(|name| [alone(&name), Some(name)]).flatten().collect()
}
