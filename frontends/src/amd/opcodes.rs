//! Works out what the mnemonic of a vector ALU instruction says about it.

use warpwave_ir::{Class, DataType, Work};

use super::matrix;
use super::mnemonic::Mnemonic;
use super::operation::Operation;

#[derive(Clone, Copy)]
pub(super) struct Opcode {
    pub class: Class,
    pub work: Option<Work>,
    pub has_carry: bool,
    pub adds_to_result: bool,
    /// It keeps a part of what was in the result register.
    pub keeps_result: bool,
    /// M0 is added to a register's number.
    pub is_relative: bool,
}

impl Opcode {
    pub fn of(operation: &Operation, lanes: u32) -> Option<Self> {
        let mnemonic @ Mnemonic { stem, .. } = operation.mnemonic;
        let (class, work) = match matrix::work(operation) {
            Some(work) => (Class::Matrix, Some(work)),
            None => (class(mnemonic)?, work(mnemonic, lanes)),
        };
        Some(Self {
            class,
            work,
            has_carry: stem.contains("_co") && !stem.starts_with("cvt") || matches!(stem, "addc" | "subb" | "subbrev"),
            adds_to_result: matches!(stem, "mac" | "fmac" | "pk_fmac" | "mac_legacy" | "fmac_legacy" | "fmac_dx9_zero")
                || stem.starts_with("dot") && stem.ends_with('c')
                || work.is_some_and(|work| work.matrix.is_some_and(|shape| shape.sparse)),
            keeps_result: matches!(stem, "writelane" | "movreld")
                || ["swap", "mixlo", "mixhi"].iter().any(|part| stem.contains(part)),
            is_relative: stem.contains("rel"),
        })
    }
}

fn class(mnemonic: Mnemonic) -> Option<Class> {
    use Class::*;
    let (stem, is_packed) = mnemonic.stem.strip_prefix("pk_").map_or((mnemonic.stem, false), |stem| (stem, true));
    let stem =
        ["_legacy", "_dx9_zero", "_num", "_clamp"].iter().find_map(|suffix| stem.strip_suffix(suffix)).unwrap_or(stem);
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
        "mad" | "mad_co" | "mad_nc" if is_wide => WideMultiply,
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
        | "bitop2"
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
        | "add_max"
        | "add_min"
        | "sat_pk4"
        | "perm_pk16"
        | "wmma_ld_scale_paired"
        | "wmma_ld_scale16_paired"
        | "mfma_ld_scale" => narrow(Integer),
        "lshlrev" | "lshrrev" | "ashrrev" | "lshl_add" | "add_lshl" | "lshl_or" | "bfe" | "alignbit" | "alignbyte"
        | "lshl" | "lshr" | "ashr" | "ashr_pk" => narrow(Shift),
        "min" | "max" | "min3" | "max3" | "med3" | "minmax" | "maxmin" | "minimum" | "maximum" | "minimum3"
        | "maximum3" | "minimummaximum" | "maximumminimum" => narrow(MinMax),
        // A packed move conflicts with matrix instructions as packed arithmetic does.
        "mov" if is_packed => Fp32Packed,
        "mov" | "cndmask" | "movreld" | "movrels" | "movrelsd" | "movrelsd_2" | "accvgpr_read" | "accvgpr_write"
        | "accvgpr_mov" | "permlane16" | "permlanex16" | "permlane64" | "permlane16_var" | "permlanex16_var" => {
            narrow(Move)
        }
        _ if stem.starts_with("permlane_") => Move,
        "swap" | "swaprel" | "permlane16_swap" | "permlane32_swap" => Swap,
        "readlane" | "readfirstlane" | "writelane" => Lane,
        "exp" | "log" | "rcp" | "rcp_iflag" | "rsq" | "sqrt" | "sin" | "cos" | "tanh" | "trig_preop" | "s_exp"
        | "s_log" | "s_rcp" | "s_rsq" | "s_sqrt" => {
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
        _ if ["cmp_", "cmpx_", "cmps_", "cmpsx_"].iter().any(|it| stem.starts_with(it)) => Compare,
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
