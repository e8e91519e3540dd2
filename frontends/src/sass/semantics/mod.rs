//! Says what one instruction reads, writes and does.

mod flow;
mod parsed;
mod registers;

use warpwave_ir::{Access, Class};

use crate::builder::{Builder, Fault};
use crate::instruction_set::InstructionSet;
use crate::sass::legality::{self, Scope};
use crate::sass::line::split_guard;
use crate::sass::opcodes::{self, Mnemonic};
use crate::sass::operand::Field;
use crate::sass::terms::Sources;
use crate::sass::{arithmetic, commands, terms};
use crate::text::{split_commas, split_word};
use flow::add_guard;
pub(super) use flow::destination;
use parsed::Parsed;

pub(super) fn describe(builder: &mut Builder, original: &str, set: InstructionSet, scope: Scope) -> Result<(), Fault> {
    let text = builder.current().text.to_ascii_uppercase();
    let (guard, body) = split_guard(&text);
    let (mnemonic, operands) = split_word(body);
    let mnemonic = Mnemonic::new(mnemonic);
    let opcode = opcodes::lookup(mnemonic.base).ok_or(Fault::UnknownOpcode)?.with_modifiers(mnemonic);
    let fields: Vec<_> = split_commas(operands).map(Field::parse).collect();
    if fields.iter().any(|field| field.text.is_empty()) {
        return Err(Fault::missing_operand());
    }
    let parsed = Parsed { mnemonic, opcode, fields, set, is_maxwell: set == InstructionSet::Maxwell };
    let never_runs = guard.map(|guard| add_guard(builder, Field::parse(guard))).transpose()?.unwrap_or(false);
    builder.current().class = opcode.class;
    let (results, widths) = parsed.shape(builder)?;
    if never_runs {
        (builder.current().class, builder.current().work, builder.current().access) = (Class::Nop, None, None);
        builder.current().computations.clear();
        return Ok(());
    }
    parsed.add_operands(builder, results, widths)?;
    let complaint = legality::complaint(scope, set, mnemonic, &parsed.fields, builder.current());
    builder.illegal(complaint);
    builder.current().class = parsed.class(widths);
    builder.current().subclass = match mnemonic.base {
        "FFMA" | "FFMA32I" => Some(Class::Fp32Fused),
        "MUFU" if mnemonic.has("EX2") => Some(Class::Exponential),
        _ if opcode.class == Class::Fp16 && mnemonic.has_any(&["BF16", "BF16_V2"]) => Some(Class::Bf16),
        "S2UR" => Some(Class::ScalarSpecialRead),
        "SYNCS" | "ARRIVES" => Some(Class::Handshake),
        "LDTM" | "STTM" | "LDT" | "STT" => Some(Class::TensorMemory),
        base if base.starts_with('U') && opcode.class == Class::MatrixAsync => Some(Class::UnitMatrix),
        base if base.starts_with('U') && opcode.space.is_some() => Some(Class::BulkCopy),
        _ => None,
    };
    builder.kernel.trades_registers |= mnemonic.base == "USETMAXREG";
    if let Some(target) = parsed.fields.first().filter(|_| mnemonic.base == "LDGSTS") {
        let [base, _] = terms::address(&mut builder.meaning(), target, false, set);
        builder.current().effect = builder.meaning().fills(base, target.offset() as u32);
    }
    // A copy fills in zeros where its last operand is false.
    if mnemonic.base == "LDGSTS"
        && parsed.fields.get(2).is_some_and(Field::is_predicate)
        && let Some(in_range) = (Sources { fields: &parsed.fields, set }).integer(&mut builder.meaning(), 2)
    {
        builder.current().access = builder.current().access.map(|access| Access { in_range, ..access });
    }
    let (results, fields) = parsed.fields.split_at(results);
    match opcode.class {
        Class::Branch => parsed.add_flow(builder, original)?,
        Class::Wait => parsed.add_waits(builder)?,
        _ => arithmetic::describe(&mut builder.meaning(), mnemonic, results, Sources { fields, set }),
    }
    builder.current().command =
        commands::describe(&mut builder.meaning(), mnemonic, Sources { fields, set }).map(Box::new);
    if mnemonic.base == "SYNCS" && mnemonic.has("IVALL") {
        commands::mark_stored_barriers(&mut builder.kernel.code);
    }
    Ok(())
}
