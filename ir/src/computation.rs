//! Says what an instruction computes, as far as branches and addresses are made of it.

use crate::operator::Operator;
use crate::register::Register;

/// `operator(terms)` on 32 bits, in each lane. All the computations of one instruction read before any writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Computation {
    pub operator: Operator,
    pub terms: [Term; 3],
    /// `None` for a step on the way to a result or an address.
    pub result: Option<Register>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Constant(u32),
    Register(Register),
    Negated(Register),
    Inverted(Register),
    /// The value of an earlier computation of the same instruction.
    Step(u8),
    /// The word at this byte offset among the kernel's arguments.
    Argument(u32),
    /// A word that does not change during a launch, and has no other name than this number.
    Parameter(u32),
    /// The thread's index in its block.
    Thread(Axis),
    /// The block's index in the grid.
    Block(Axis),
    BlockSize(Axis),
    /// In blocks.
    GridSize(Axis),
    /// The grid's size in threads.
    GridThreads(Axis),
    Cluster(Cluster),
    /// The lane's index in its wave.
    Lane,
    /// The lower or upper 32 lanes that may be active, a bit for each.
    ActiveLanes {
        upper: bool,
    },
    /// The upper half of the address at which a segment starts. The lower half is zero.
    Segment(Segment),
    /// Not known, but the same in every lane.
    Uniform,
    /// Not known, and may differ from lane to lane.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// A fact about the clusters that a launch's blocks come in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cluster {
    /// The block's place in its own.
    Rank,
    Blocks,
    Size(Axis),
    /// One over the size, as a float.
    Reciprocal(Axis),
    /// How many the grid has.
    Count(Axis),
    /// 1 where the launch has clusters.
    IsLaunched,
    /// Which of the launch's shapes it has, where the device may fall back to a smaller one.
    Shape,
}

/// Memory that a launch sets up, and that code reaches through a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    Arguments,
    /// The packet that started the launch.
    Dispatch,
    /// Where a block's shared memory lies among generic addresses.
    Shared,
}

/// A place in a segment where the launch puts one of its sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchField {
    pub segment: Segment,
    pub offset: u32,
    pub bytes: u32,
    pub value: Term,
}

impl Term {
    pub const ZERO: Self = Self::Constant(0);
    pub const ONES: Self = Self::Constant(u32::MAX);

    pub fn register(self) -> Option<Register> {
        match self {
            Self::Register(register) | Self::Negated(register) | Self::Inverted(register) => Some(register),
            _ => None,
        }
    }

    pub fn constant(self) -> Option<u32> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }
}
