//! Describes MFMA and WMMA instructions, whose shape and types are in the mnemonic.

use nom::character::complete::{char, u16};
use nom::sequence::preceded;
use nom::{IResult, Parser};
use warpwave_ir::{DataType, MatrixShape, Work};

use super::operation::Operation;

const MIXED_TYPES: &str = "f8f6f4";

/// `None` for anything but a matrix instruction.
pub(super) fn work(operation: &Operation) -> Option<Work> {
    let (kind, rest) = operation.mnemonic.name.split_once('_')?;
    let sparse = match kind {
        "mfma" | "wmma" => false,
        "smfmac" | "swmmac" => true,
        _ => return None,
    };
    let is_scaled = rest.starts_with("scale");
    let (sum_type, rest) = rest.trim_start_matches("scale_").trim_start_matches("scale16_").split_once('_')?;
    let (rest, (m, n, k)) = shape(rest).ok().filter(|(_, (m, n, k))| *m <= 32 && *n <= 32 && *k <= 128)?;
    let words: Vec<_> = rest.split('_').filter(|word| !word.is_empty()).collect();
    let stated_blocks = words.first()?.strip_suffix('b').and_then(|count| count.parse::<u8>().ok());
    let type_name = *words.get(usize::from(stated_blocks.is_some()))?;
    let data_type = match type_name {
        MIXED_TYPES => {
            ["cbsz", "blgp"].map(|name| selected_format(operation.operands.modifier(name))).into_iter().min()?
        }
        name => data_type(name)?,
    };
    // The old spellings do not state the blocks: a shape has several when K is the smallest for its type.
    let smallest_k = match type_name {
        "f32" => 1,
        "bf16" if !words.contains(&"1k") && !rest.starts_with('_') => 2,
        _ => 4,
    };
    let blocks = match (stated_blocks, data_type, m) {
        (Some(blocks), ..) => blocks.into(),
        (_, DataType::Fp64, 4) => 4,
        (_, DataType::Fp64 | DataType::Tf32, _) => 1,
        (_, _, 4) if k == smallest_k => 16,
        (_, _, 16) if k == smallest_k => 4,
        (_, _, 32) if k == smallest_k => 2,
        _ => 1,
    };
    let shape = MatrixShape {
        sides: [m.saturating_mul(blocks as u16), n, k],
        rows: m as u8,
        multi_block: blocks > 1,
        sparse,
        accumulates_fp32: sum_type == "f32",
        is_scaled,
    };
    Some(Work {
        flops: 2 * u32::from(m) * u32::from(n) * u32::from(k) * blocks,
        data_type,
        matrix: Some(shape),
        is_packed: false,
    })
}

fn shape(text: &str) -> IResult<&str, (u16, u16, u16)> {
    (u16, preceded(char('x'), u16), preceded(char('x'), u16)).parse(text)
}

fn selected_format(selector: Option<i64>) -> DataType {
    match selector {
        Some(2 | 3) => DataType::Fp6,
        Some(4) => DataType::Fp4,
        _ => DataType::Fp8,
    }
}

/// The types whose multiply-adds count as work.
pub(super) fn data_type(name: &str) -> Option<DataType> {
    Some(match name {
        "f64" => DataType::Fp64,
        "f32" => DataType::Fp32,
        "xf32" => DataType::Tf32,
        "f16" => DataType::Fp16,
        "bf16" => DataType::Bf16,
        "fp8" | "bf8" => DataType::Fp8,
        "f4" => DataType::Fp4,
        "i8" | "u8" | "iu8" => DataType::Int8,
        "i4" | "u4" | "iu4" => DataType::Int4,
        _ => return None,
    })
}
