//! Sorts instructions into the classes that models price and the categories that reports count.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The kinds of instruction that some chip prices differently. A model has one cost per class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    Fp32,
    /// A subclass of `Fp32`: a multiply-add that rounds once.
    Fp32Fused,
    Fp32Packed,
    Fp16,
    /// A subclass of `Fp16`.
    Bf16,
    Fp64,
    Dot,
    Matrix,
    /// A matrix instruction that runs in the background until a wait asks for it.
    MatrixAsync,
    /// A subclass of `MatrixAsync`, which one thread issues for the whole unit.
    UnitMatrix,
    Integer,
    /// An add, shift or move of 64 bits.
    WideInteger,
    Shift,
    Multiply,
    WideMultiply,
    Compare,
    MinMax,
    /// A copy or a select.
    Move,
    Swap,
    /// A vote, or a copy between one lane and a scalar register.
    Lane,
    Convert,
    /// A conversion done in the plain ALU on chips that have a slower unit for the others.
    FastConvert,
    Convert64,
    Transcendental,
    /// A subclass of `Transcendental`.
    Exponential,
    Transcendental64,
    Scalar,
    SpecialRead,
    /// A subclass of `SpecialRead`, into a scalar register.
    ScalarSpecialRead,
    ConstantLoad,
    /// An exchange between lanes through the shared-memory crossbar.
    Shuffle,
    /// A subclass of `Shuffle`, which works on a barrier in memory.
    Handshake,
    /// A subclass of `Shuffle`: a move between registers and tensor memory.
    TensorMemory,
    SharedLoad,
    /// A shared-memory load that hands out matrix fragments.
    SharedMatrixLoad,
    SharedStore,
    GlobalLoad,
    GlobalStore,
    /// A copy from global to shared memory that passes no register.
    AsyncCopy,
    /// A subclass of `AsyncCopy` and `GlobalStore`, which an engine carries out.
    BulkCopy,
    Branch,
    Barrier,
    Wait,
    /// A no-op, or housekeeping that takes an issue turn and no unit.
    Nop,
    /// Advice to the scheduler that takes no issue turn.
    Hint,
    Unknown,
}

/// The coarse groups of the instruction mix, the same for every vendor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Category {
    Fma,
    OtherFloat,
    Integer,
    Scalar,
    SharedMemory,
    GlobalMemory,
    ConstantMemory,
    Control,
    Wait,
    Unknown,
}

impl Class {
    pub const COUNT: usize = Self::Unknown as usize + 1;

    /// The group of an instruction that does no multiply-add work.
    pub fn category(self) -> Category {
        use Class::*;
        match self {
            Fp32 | Fp32Fused | Exponential | Fp32Packed | Fp16 | Bf16 | Fp64 | Dot | Matrix | MatrixAsync
            | UnitMatrix | Convert | FastConvert | Convert64 | Transcendental | Transcendental64 => {
                Category::OtherFloat
            }
            Integer | WideInteger | Shift | Multiply | WideMultiply | Compare | MinMax | Move | Swap | Lane
            | SpecialRead | ScalarSpecialRead => Category::Integer,
            Scalar => Category::Scalar,
            ConstantLoad => Category::ConstantMemory,
            Shuffle | Handshake | TensorMemory | SharedLoad | SharedMatrixLoad | SharedStore => Category::SharedMemory,
            GlobalLoad | GlobalStore | AsyncCopy | BulkCopy => Category::GlobalMemory,
            Branch | Barrier => Category::Control,
            Wait | Nop | Hint => Category::Wait,
            Unknown => Category::Unknown,
        }
    }

    pub fn is_memory(self) -> bool {
        matches!(self.category(), Category::SharedMemory | Category::GlobalMemory | Category::ConstantMemory)
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Self::Matrix | Self::MatrixAsync)
    }
}

impl std::fmt::Display for Category {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::Fma => "FMA",
            Self::OtherFloat => "other float",
            Self::Integer => "integer/move",
            Self::Scalar => "scalar",
            Self::SharedMemory => "shared memory",
            Self::GlobalMemory => "global memory",
            Self::ConstantMemory => "scalar load",
            Self::Control => "branch/barrier",
            Self::Wait => "wait/no-op",
            Self::Unknown => "unknown",
        })
    }
}
