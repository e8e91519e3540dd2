//! Works out the work of tensor-core instructions, and the registers that their fragments take.

use warpwave_ir::{Access, DataType, Instruction, MatrixShape, Space, Work};

use super::line::split_guard;
use super::opcodes::Mnemonic;
use super::operand::Field;
use super::warp::WAVE_SIZE;
use super::widths::Widths;
use crate::text::split_word;

const WARPS_PER_GROUP: u32 = 4;

pub(super) struct Product {
    /// `None` for one-bit products, which are logic and not arithmetic.
    pub work: Option<Work>,
    pub widths: Widths,
    pub shared_read: Option<Access>,
}

pub(super) fn product(mnemonic: Mnemonic, fields: &[Field]) -> Option<Product> {
    let (data_type, factor_bits) = factor_type(mnemonic);
    let sum_bits = match mnemonic.modifiers().find(|modifier| matches!(*modifier, "F16" | "F32")) {
        Some("F16") => 16,
        _ => factor_bits.max(32),
    };
    let sparse = mnemonic.has("SP");
    let work = |flops, rows: u32, sides: [u32; 3]| {
        let accumulates_fp32 =
            sum_bits == 32 && !matches!(data_type, Some(DataType::Int8 | DataType::Int4 | DataType::Fp4));
        let shape = MatrixShape {
            sides: sides.map(|side| side as u16),
            rows: rows as u8,
            multi_block: mnemonic.has("2CTA"),
            sparse,
            accumulates_fp32,
            is_scaled: mnemonic.has("SF"),
        };
        data_type.map(|data_type| Work { flops, data_type, matrix: Some(shape), is_packed: false })
    };
    // The shape of a tensor-memory product is in a descriptor register.
    if mnemonic.base.starts_with("UTC") {
        return Some(Product { work: work(0, 0, [0; 3]), widths: Widths::new(1, [1; 3]), shared_read: None });
    }
    let [m, n, k] = mnemonic.modifiers().find_map(shape)?;
    // Volta does four 8x8x4 products in steps of two result registers.
    if mnemonic.modifiers().any(|modifier| modifier.starts_with("STEP")) {
        let steps = sum_bits / 8;
        return Some(Product {
            work: work(4 * 2 * m * n * k / steps, m, [2 * m, 2 * n, k]),
            widths: Widths::new(2, [2; 3]),
            shared_read: None,
        });
    }
    let warps = if mnemonic.base.ends_with("GMMA") { WARPS_PER_GROUP } else { 1 };
    let registers = |bits: u32| (bits / (32 * WAVE_SIZE * warps)).max(1);
    let a = registers(m * k * factor_bits / (1 + u32::from(sparse)));
    let (b, sum) = (registers(n * k * factor_bits), registers(m * n * sum_bits));
    let work = work(2 * m * n * k / warps, m, [m / warps, n, k]);
    if warps == 1 {
        return Some(Product { work, widths: Widths::new(sum, [a, b, sum]), shared_read: None });
    }
    let a_in_registers = fields.get(1)?.register.is_some();
    let shared_bits = (n + if a_in_registers { 0 } else { m }) * k * factor_bits;
    let bytes = (shared_bits / (8 * WAVE_SIZE * warps)) as u16;
    Some(Product {
        work,
        widths: Widths::new(sum, if a_in_registers { [a, 1, sum] } else { [1, sum, 1] }),
        shared_read: Some(Access::new(Space::Shared, false, bytes)),
    })
}

/// Completes a tensor-memory product, whose descriptor has its shape and, for 16 and 32 bits, its type. Where two
/// blocks share it, the work is that of one.
pub(super) fn describe_product(instruction: &mut Instruction, descriptor: u32, open: u32) {
    const BYTES_IN_A_ROW: u32 = 32;
    let text = instruction.text.to_ascii_uppercase();
    let (_, operands) = split_word(split_guard(&text).1);
    let bits = |first: u32, count: u32| {
        let of = |word: u32| word >> first & ((1 << count) - 1);
        (of(open) == 0).then_some(of(descriptor))
    };
    let described = |work: Work| {
        let (shape, sparse) = (work.matrix?, bits(2, 1)? == 1);
        let (data_type, dense_k) = match work.data_type {
            DataType::Fp16 => {
                *[(DataType::Fp16, 16), (DataType::Bf16, 16), (DataType::Tf32, 8)].get(bits(7, 3)? as usize)?
            }
            DataType::Fp4 => (DataType::Fp4, 64 + 32 * bits(31, 1)?),
            other => (other, 32),
        };
        let (blocks, k) = (1 + u32::from(shape.multi_block), dense_k << u32::from(sparse));
        let (m, n) = (16 * bits(24, 5)? / blocks, 8 * bits(17, 6)?);
        let shared_rows = (n << u32::from(sparse)) / blocks + if operands.starts_with("TMEM") { 0 } else { m };
        let bytes = shared_rows * BYTES_IN_A_ROW.max(dense_k / 2) / WAVE_SIZE;
        let is_scaled = operands.rsplit("IDESC").next()?.contains("TMEM");
        let shape = MatrixShape { sides: [m, n, k].map(|side| side as u16), rows: m as u8, sparse, is_scaled, ..shape };
        let work = Work { flops: 2 * m * n * k, data_type, matrix: Some(shape), ..work };
        Some((work, Access::new(Space::Shared, false, bytes as u16)))
    };
    if let Some((work, access)) = instruction.work.and_then(described) {
        (instruction.work, instruction.access) = (Some(work), Some(access));
    }
}

/// The type, and the bits that a factor takes in a register.
fn factor_type(mnemonic: Mnemonic) -> (Option<DataType>, u32) {
    let (data_type, bits) = match mnemonic.base.trim_start_matches("UTC").as_bytes().first() {
        Some(b'H') if mnemonic.has("TF32") => (DataType::Tf32, 32),
        Some(b'H') if mnemonic.has("BF16") => (DataType::Bf16, 16),
        Some(b'H') => (DataType::Fp16, 16),
        Some(b'I') if mnemonic.has_any(&["S4", "U4"]) => (DataType::Int4, 4),
        Some(b'I') => (DataType::Int8, 8),
        Some(b'D') => (DataType::Fp64, 64),
        Some(b'Q') => (DataType::Fp8, 8),
        Some(b'O') => (DataType::Fp4, 4),
        _ => return (None, 1),
    };
    (Some(data_type), bits)
}

/// `64X128X16`, or `16816` for 16 x 8 x 16.
fn shape(modifier: &str) -> Option<[u32; 3]> {
    let size = |digits: &str| digits.parse().ok().filter(|size| (1..=512).contains(size));
    match modifier.split('X').collect::<Vec<_>>()[..] {
        [m, n, k] => Some([size(m)?, size(n)?, size(k)?]),
        _ => match modifier.strip_prefix("168") {
            Some(k) => Some([16, 8, size(k)?]),
            None => Some([8, 8, size(modifier.strip_prefix("88")?)?]),
        },
    }
}
