//! Describes the multiply-add work that an instruction does.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The type of a multiply-add's factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DataType {
    Fp64,
    Fp32,
    Tf32,
    Fp16,
    Bf16,
    Fp8,
    Fp6,
    Fp4,
    Int8,
    Int4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    Vector,
    Matrix,
}

/// The multiply-add work of one wave in one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Work {
    /// Two per multiply-add. Zero where the listing does not show the shape.
    pub flops: u32,
    pub data_type: DataType,
    pub matrix: Option<MatrixShape>,
    /// It does several multiply-adds in each lane.
    pub is_packed: bool,
}

impl Work {
    pub fn vector(data_type: DataType, multiply_adds_per_lane: u32, lanes: u32) -> Self {
        Self {
            flops: 2 * multiply_adds_per_lane * lanes,
            data_type,
            matrix: None,
            is_packed: multiply_adds_per_lane > 1,
        }
    }

    pub fn unit(self) -> Unit {
        if self.matrix.is_some() { Unit::Matrix } else { Unit::Vector }
    }
}

/// A matrix instruction's shape, and what else its cost depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MatrixShape {
    /// The rows, columns and depth of what one wave computes. Blocks count as rows.
    pub sides: [u16; 3],
    pub rows: u8,
    /// Several independent small products in one instruction, or one unit's half of a product that two share.
    pub multi_block: bool,
    /// The FLOPs are those of the dense product that the instruction stands for.
    pub sparse: bool,
    pub accumulates_fp32: bool,
    /// Each block of a factor has a scale.
    pub is_scaled: bool,
}
