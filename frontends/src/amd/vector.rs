//! Describes vector ALU instructions.

use warpwave_ir::{Class, Effect, Operand, RegisterFile, Role, Wait, Work};

use super::context::Context;
use super::opcodes::Opcode;
use super::operand::{EXEC, M0, VCC, lane_mask};
use super::operation::Operation;
use super::{counters, vector_meaning};
use crate::builder::{Builder, Fault};
use crate::instruction_set::InstructionSet;

/// `second` is the other half of a VOPD pair.
pub(super) fn describe(
    builder: &mut Builder,
    context: &Context,
    first: &Operation,
    second: Option<Operation>,
) -> Result<(), Fault> {
    let (mut class, mut work) = add_operation(builder, context, first)?;
    if let Some(second) = second {
        match (work.as_mut(), add_operation(builder, context, &second)?) {
            (Some(work), (_, Some(more))) => work.flops += more.flops,
            (None, other @ (_, Some(_))) => (class, work) = other,
            _ => {}
        }
    }
    (builder.current().class, builder.current().work) = (class, work);
    if class != Class::Lane {
        builder.operand(lane_mask(EXEC, context.wave_size, Role::Source));
    }
    if context.is_indexing {
        builder.current().effect = Effect::Fence;
    }
    counters::count_result(builder, context.set);
    Ok(())
}

fn add_operation(
    builder: &mut Builder,
    context: &Context,
    operation: &Operation,
) -> Result<(Class, Option<Work>), Fault> {
    let Operation { mnemonic, operands } = operation;
    let Opcode { class, work, has_carry, adds_to_result, keeps_result, is_relative } =
        Opcode::of(operation, context.wave_size).ok_or(Fault::UnknownOpcode)?;
    let stem = mnemonic.stem;
    let count = operands.fields.len();
    let mask = |register, role| lane_mask(register, context.wave_size, role);
    let results = match stem {
        "nop" | "clrexcp" | "illegal" | "pipeflush" | "mfma_ld_scale" => 0,
        _ if stem.starts_with("wmma_ld_") => 0,
        "swap" | "swaprel" | "permlane16_swap" | "permlane32_swap" | "div_scale" => 2,
        "mad" | "mad_co" => 1 + usize::from(mnemonic.is_64_bit()),
        "add" | "sub" | "subrev" => 1 + usize::from(count == 4 && !mnemonic.is_float()),
        _ if class == Class::Compare => usize::from(count > 2),
        _ => 1 + usize::from(has_carry && count > 3),
    };
    operands.check_results(results)?;
    if work.is_some() && count < 4 - usize::from(adds_to_result) || results == 1 && count < 2 {
        return Err(Fault::missing_operand());
    }

    let mut add_source = |mut operand: Operand, slot: usize, is_addend: bool| {
        let is_banked = class != Class::Matrix && operand.first().file == RegisterFile::Vector && slot < 3;
        operand.slot = is_banked.then_some(slot as u8);
        builder.operand(operand.with_role(if is_addend { Role::Addend } else { Role::Source }));
    };
    for (slot, field) in operands.fields[results..].iter().enumerate() {
        if let Some(registers) = field.registers {
            add_source(registers, slot, work.is_some() && !adds_to_result && slot == 2);
        }
    }
    let keeps_result =
        keeps_result || operands.keeps_part() || operands.fields.first().is_some_and(|field| field.is_half());
    for registers in operands.fields[..results].iter().filter_map(|field| field.registers) {
        if adds_to_result || keeps_result {
            add_source(registers, if adds_to_result { 2 } else { 3 }, adds_to_result);
        }
    }
    for registers in operands.fields[..results].iter().filter_map(|field| field.registers) {
        builder.operand(registers.with_role(Role::Result));
    }
    match stem {
        "div_fmas" => builder.operand(mask(VCC, Role::Source)),
        "cndmask" if count == 3 => builder.operand(mask(VCC, Role::Source)),
        _ if stem.starts_with("cmpx_") => {
            builder.operand(mask(EXEC, Role::Result));
            builder.current().effect = Effect::NarrowLanes(None);
        }
        _ if class == Class::Compare && results == 0 => builder.operand(mask(VCC, Role::Result)),
        _ if has_carry && results == 1 => {
            if stem.ends_with("_ci") || stem.starts_with("addc") || stem.starts_with("subb") {
                builder.operand(mask(VCC, Role::Source));
            }
            builder.operand(mask(VCC, Role::Result));
        }
        _ if is_relative => {
            builder.reads(M0);
            builder.current().effect = Effect::Fence;
        }
        // These wait for their parameters unless told to leave 7 in flight.
        _ if stem.starts_with("interp_") && context.set >= InstructionSet::Rdna3 => {
            let at_most = operands.modifier("wait_exp").unwrap_or(0);
            if (0..7).contains(&at_most) {
                builder.wait(Wait { counter: counters::EXPORTS, at_most: at_most as u8 });
            }
        }
        "fma" | "fmac" | "fmaak" | "fmamk" if class == Class::Fp32 => {
            builder.current().subclass = Some(Class::Fp32Fused)
        }
        "exp" if class == Class::Transcendental => builder.current().subclass = Some(Class::Exponential),
        _ => {}
    }
    if work.is_none() || vector_meaning::may_divide(operation) {
        vector_meaning::describe(&mut builder.meaning(), operation, results, has_carry, context.wave_size);
    }
    Ok((class, work))
}
