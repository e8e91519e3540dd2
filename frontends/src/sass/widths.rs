//! Works out from the opcode how many registers each operand takes, since SASS names only the first.

use warpwave_ir::Class;

use super::opcodes::{Mnemonic, Opcode};
use super::operand::Field;

/// Registers in each result and each source, counting only operands that are not predicates or addresses.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    pub results: [u32; 2],
    pub sources: [u32; 3],
}

impl Widths {
    pub fn new(result: u32, sources: [u32; 3]) -> Self {
        Self { results: [result; 2], sources }
    }

    fn all(registers: u32) -> Self {
        Self::new(registers, [registers; 3])
    }
}

pub(super) fn of(mnemonic: Mnemonic, opcode: Opcode, is_maxwell: bool) -> Widths {
    let pair_if = |wide: bool| 1 + u32::from(wide);
    let is_64_bit_integer = mnemonic.has_any(&["S64", "U64"]);
    match mnemonic.base {
        "DSET" => Widths::new(1, [2; 3]),
        "FFMA2" | "FADD2" | "FMUL2" | "LEPC" | "ULEPC" => Widths::new(2, [1; 3]),
        "CS2R" | "CS2UR" => Widths::new(pair_if(!mnemonic.has("32") && !is_maxwell), [1; 3]),
        "IMAD" | "UIMAD" if mnemonic.has("WIDE") => Widths::new(2, [1, 1, 2]),
        "IMAD" | "UIMAD" if mnemonic.has("HI") && !is_maxwell => Widths::new(1, [1, 1, 2]),
        "F2F" | "FRND" => {
            let mut types = mnemonic.modifiers().filter(|it| matches!(*it, "F16" | "BF16" | "F32" | "F64"));
            let result = types.next();
            Widths::new(pair_if(result == Some("F64")), [pair_if(types.next().or(result) == Some("F64")); 3])
        }
        "F2I" => Widths::new(pair_if(is_64_bit_integer), [pair_if(mnemonic.has("F64")); 3]),
        "I2F" => Widths::new(pair_if(mnemonic.has("F64")), [pair_if(is_64_bit_integer); 3]),
        "SYNCS" if mnemonic.has("ARRIVE") => Widths::new(2, [1; 3]),
        "MATCH" => Widths::new(1, [pair_if(is_64_bit_integer); 3]),
        "RET" | "CALL" | "BRX" | "JMX" | "BRXU" | "JMXU" => Widths::all(pair_if(!is_maxwell)),
        "LDTM" | "STTM" => {
            let repeats = mnemonic.modifiers().find_map(|it| it.strip_prefix('X')?.parse::<u8>().ok()).unwrap_or(1);
            let each = if mnemonic.has("16DP256BIT") { 4 } else { pair_if(mnemonic.has("16DP128BIT")) };
            Widths::all(each * u32::from(repeats))
        }
        "SULD" | "SUST" => {
            let data = access_bytes(mnemonic).div_ceil(4);
            Widths::new(data, [if mnemonic.base == "SUST" { data } else { 1 }, 1, 1])
        }
        // A funnel shift takes its 64 bits as two separate operands.
        "SHF" | "USHF" => Widths::all(1),
        _ if opcode.class == Class::Fp64 => Widths::all(2),
        _ if opcode.space.is_some() || mnemonic.base == "ULDC" => {
            Widths::all(access_bytes(mnemonic).div_ceil(4).min(4))
        }
        _ => Widths::all(pair_if(mnemonic.has("64") || is_64_bit_integer)),
    }
}

/// Bytes per lane of a load, store or atomic.
pub(super) fn access_bytes(mnemonic: Mnemonic) -> u32 {
    if matches!(mnemonic.base, "LDSM" | "STSM") {
        return 4 * mnemonic.modifiers().next_back().and_then(|count| count.parse::<u8>().ok()).map_or(1, u32::from);
    }
    let bytes = mnemonic.modifiers().find_map(|modifier| match modifier {
        "U8" | "S8" => Some(1),
        "U16" | "S16" => Some(2),
        "64" | "U64" | "S64" | "F64" | "F32X2" => Some(8),
        "128" | "F32X4" => Some(16),
        "256" => Some(32),
        _ => None,
    });
    bytes.unwrap_or(4)
}

/// The number of result operands and their widths, for a texture instruction.
pub(super) fn texture(mnemonic: Mnemonic, fields: &[Field], is_maxwell: bool) -> Option<(usize, Widths)> {
    let is_compact = matches!(mnemonic.base, "TEXS" | "TLDS" | "TLD4S");
    if !is_compact && !matches!(mnemonic.base, "TEX" | "TLD" | "TLD4" | "TXD" | "TXQ" | "TMML") {
        return None;
    }
    let last = fields.last()?.text;
    let channels = match super::operand::integer(last) {
        Some(mask) if !is_compact => (mask & 15).count_ones(),
        None if last.bytes().all(|letter| b"RGBA".contains(&letter)) => last.len() as u32,
        _ => 4,
    };
    let (dimensions, layers) = fields.iter().find_map(|field| geometry(field.text)).unwrap_or((1, 0));
    let coordinates = dimensions + layers;
    let extras = mnemonic.modifiers().filter(|it| matches!(*it, "LL" | "LB" | "AOFFI" | "DC" | "MS")).count() as u32;
    let sources = match mnemonic.base {
        "TXD" => [coordinates, (2 * dimensions).min(4), 1],
        // These forms deal all inputs out over two operands.
        _ if is_compact || mnemonic.has("SCR") => {
            [(coordinates + extras).div_ceil(2), ((coordinates + extras) / 2).max(1), 1]
        }
        _ => [coordinates, extras.max(1), 1],
    };
    Some(if is_maxwell && !is_compact {
        (1, Widths::new(channels.max(1), sources))
    } else {
        (2, Widths { results: [channels.saturating_sub(2).max(1), channels.clamp(1, 2)], sources })
    })
}

/// The coordinates, and 1 if there is a layer too, for a word such as `2D` or `ARRAY_CUBE`.
pub(super) fn geometry(word: &str) -> Option<(u32, u32)> {
    let shape = word.trim_start_matches("ARRAY_").trim_end_matches("_ARRAY");
    let dimensions = match shape {
        "1D" | "1D_BUFFER" => 1,
        "2D" => 2,
        "3D" | "CUBE" => 3,
        _ => return None,
    };
    Some((dimensions, u32::from(shape.len() < word.len())))
}
