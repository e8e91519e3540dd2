//! Vector ALU instructions.

use warpwave_ir::{Class, DataType, Effect, Guard, Operand, RegisterFile, Role, Work};

use super::mnemonic::Mnemonic;
use super::operand::{EXEC, M0, VCC, lane_mask};
use super::{Context, Operation, counters, integer, matrix};
use crate::builder::{Builder, Fault};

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
    counters::count_result(builder, context.set);
    Ok(())
}

fn add_operation(
    builder: &mut Builder,
    context: &Context,
    operation: &Operation,
) -> Result<(Class, Option<Work>), Fault> {
    let Operation { mnemonic, operands } = operation;
    let (class, work) = match matrix::work(operation) {
        Some(work) => (Class::Matrix, Some(work)),
        None => (class(*mnemonic).ok_or(Fault::UnknownOpcode)?, work(*mnemonic, context.wave_size)),
    };
    let stem = mnemonic.stem;
    let count = operands.fields.len();
    let mask = |register, role| lane_mask(register, context.wave_size, role);
    let has_carry = stem.contains("_co") && !stem.starts_with("cvt") || matches!(stem, "addc" | "subb" | "subbrev");
    let results = match stem {
        "nop" | "clrexcp" | "illegal" | "pipeflush" | "mfma_ld_scale" => 0,
        "swap" | "swaprel" | "permlane16_swap" | "permlane32_swap" | "div_scale" => 2,
        "mad" | "mad_co" => 1 + usize::from(mnemonic.is_64_bit()),
        "add" | "sub" | "subrev" => 1 + usize::from(count == 4 && !mnemonic.is_float()),
        _ if class == Class::Compare => usize::from(count > 2),
        _ => 1 + usize::from(has_carry && count > 3),
    };
    let adds_to_result = matches!(stem, "mac" | "fmac" | "pk_fmac" | "mac_legacy" | "fmac_legacy" | "fmac_dx9_zero")
        || stem.starts_with("dot") && stem.ends_with('c')
        || work.is_some_and(|work| work.matrix.is_some_and(|shape| shape.sparse));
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
    // Some instructions keep a part of what was in the result register.
    let keeps_result = matches!(stem, "writelane" | "movreld")
        || stem.contains("swap")
        || stem.contains("mixlo")
        || stem.contains("mixhi")
        || operands.keeps_part()
        || operands.fields.first().is_some_and(|field| field.is_half());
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
            let keeps = Guard { register: integer::COMPARED, negated: false, is_lane_mask: false };
            builder.current().effect = Effect::NarrowLanes { keeps: Some(keeps), saved: None };
        }
        _ if class == Class::Compare && results == 0 => builder.operand(mask(VCC, Role::Result)),
        _ if has_carry && results == 1 => {
            if stem.ends_with("_ci") || stem.starts_with("addc") || stem.starts_with("subb") {
                builder.operand(mask(VCC, Role::Source));
            }
            builder.operand(mask(VCC, Role::Result));
        }
        _ if stem.contains("rel") => builder.reads(M0),
        _ => {}
    }
    if work.is_none() {
        integer::describe_vector(builder, operation, results);
    }
    Ok((class, work))
}

fn class(mnemonic: Mnemonic) -> Option<Class> {
    use Class::*;
    let (stem, is_packed) = mnemonic.stem.strip_prefix("pk_").map_or((mnemonic.stem, false), |stem| (stem, true));
    let stem = ["_legacy", "_dx9_zero", "_num"].iter().find_map(|suffix| stem.strip_suffix(suffix)).unwrap_or(stem);
    let is_wide = mnemonic.is_64_bit();
    let float = match mnemonic.first_type() {
        "f64" => Fp64,
        "f32" if is_packed => Fp32Packed,
        "f32" => Fp32,
        _ => Fp16,
    };
    let narrow = |class| match (is_wide, mnemonic.is_float()) {
        (false, _) => class,
        (true, true) => Fp64,
        (true, false) => WideInteger,
    };
    Some(match stem {
        "add" | "sub" | "subrev" | "mul" | "mad" if mnemonic.is_float() => float,
        "fma" | "fmac" | "fmaak" | "fmamk" | "mac" | "madak" | "madmk" | "fma_mix" | "fma_mixlo" | "fma_mixhi"
        | "mad_mix" | "mad_mixlo" | "mad_mixhi" | "div_fixup" | "div_fmas" | "div_scale" | "ldexp" | "mullit"
        | "cubeid" | "cubema" | "cubesc" | "cubetc"
            if mnemonic.is_float() =>
        {
            float
        }
        "dot2" | "dot2c" | "dot2acc" | "dot4" | "dot4c" | "dot8" | "dot8c" => Dot,
        "mad" | "mad_co" if is_wide => WideMultiply,
        "mul_lo" | "mul_hi" if mnemonic.has_type("u24") || mnemonic.has_type("i24") || mnemonic.has_type("u16") => {
            Integer
        }
        "mul_lo" | "mul_hi" | "qsad_pk" | "mqsad_pk" | "mqsad" => Multiply,
        "add"
        | "sub"
        | "subrev"
        | "mul"
        | "mad"
        | "add_nc"
        | "sub_nc"
        | "subrev_nc"
        | "add_co"
        | "sub_co"
        | "subrev_co"
        | "addc"
        | "subb"
        | "subbrev"
        | "addc_co"
        | "subb_co"
        | "subbrev_co"
        | "add_co_ci"
        | "sub_co_ci"
        | "subrev_co_ci"
        | "add3"
        | "xad"
        | "and"
        | "or"
        | "xor"
        | "xnor"
        | "not"
        | "and_or"
        | "or3"
        | "xor3"
        | "bitop3"
        | "bfi"
        | "bfm"
        | "bfrev"
        | "bcnt"
        | "mbcnt_lo"
        | "mbcnt_hi"
        | "ffbh"
        | "ffbl"
        | "clz"
        | "ctz"
        | "cls"
        | "perm"
        | "pack"
        | "lerp"
        | "sad"
        | "sad_hi"
        | "msad"
        | "sat_pk"
        | "prng"
        | "screen_partition_4se"
        | "nop"
        | "clrexcp"
        | "illegal"
        | "pipeflush"
        | "mfma_ld_scale" => narrow(Integer),
        "lshlrev" | "lshrrev" | "ashrrev" | "lshl_add" | "add_lshl" | "lshl_or" | "bfe" | "alignbit" | "alignbyte"
        | "ashr_pk" => narrow(Shift),
        "min" | "max" | "min3" | "max3" | "med3" | "minmax" | "maxmin" | "minimum" | "maximum" | "minimum3"
        | "maximum3" | "minimummaximum" | "maximumminimum" => narrow(MinMax),
        // A packed move conflicts with matrix instructions as packed arithmetic does.
        "mov" if is_packed => Fp32Packed,
        "mov" | "cndmask" | "movreld" | "movrels" | "movrelsd" | "movrelsd_2" | "accvgpr_read" | "accvgpr_write"
        | "accvgpr_mov" | "permlane16" | "permlanex16" | "permlane64" | "permlane16_var" | "permlanex16_var" => {
            narrow(Move)
        }
        "swap" | "swaprel" | "permlane16_swap" | "permlane32_swap" => Swap,
        "readlane" | "readfirstlane" | "writelane" => Lane,
        "exp" | "log" | "rcp" | "rcp_iflag" | "rsq" | "sqrt" | "sin" | "cos" | "trig_preop" | "s_exp" | "s_log"
        | "s_rcp" | "s_rsq" | "s_sqrt" => {
            if is_wide {
                Transcendental64
            } else {
                Transcendental
            }
        }
        "ceil" | "floor" | "trunc" | "rndne" | "fract" | "frexp_exp" | "frexp_mant" => {
            if is_wide {
                Convert64
            } else {
                Convert
            }
        }
        _ if stem == "cvt" || stem.starts_with("cvt_") => {
            if is_wide {
                Convert64
            } else {
                Convert
            }
        }
        _ if stem.starts_with("cmp_") || stem.starts_with("cmpx_") => Compare,
        _ if stem.starts_with("interp_") => Fp32,
        _ => return None,
    })
}

fn work(mnemonic: Mnemonic, lanes: u32) -> Option<Work> {
    let (stem, packed) = mnemonic.stem.strip_prefix("pk_").map_or((mnemonic.stem, 1), |stem| (stem, 2));
    let per_lane = match stem.split('_').next()? {
        "fma" | "fmac" | "fmaak" | "fmamk" | "mad" | "mac" | "madak" | "madmk" if mnemonic.is_float() => packed,
        "dot2" | "dot2c" | "dot2acc" => 2,
        "dot4" | "dot4c" => 4,
        "dot8" | "dot8c" => 8,
        _ => return None,
    };
    // The mixed-precision forms compute in FP32, whatever they read and write.
    let data_type =
        if stem.contains("_mix") { DataType::Fp32 } else { matrix::data_type(mnemonic.types().next_back()?)? };
    Some(Work::vector(data_type, per_lane, lanes))
}
