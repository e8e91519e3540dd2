//! Names registers, and the runs of them that instructions read and write.

/// Predicates and flags are files like any other, so one dependence tracker serves them all.
///
/// The numbers say where each file starts in a table indexed by [`Register::dense`], in eights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RegisterFile {
    /// One value per lane.
    Vector = 0,
    /// One value per lane, set aside for matrix results.
    Accumulator = 32,
    /// One value per wave.
    Scalar = 64,
    Predicate = 96,
    ScalarPredicate = 97,
    /// Carry flags, lane masks and the like; the frontend names them.
    Special = 98,
}

impl RegisterFile {
    pub const fn size(self) -> u16 {
        match self {
            Self::Vector | Self::Accumulator | Self::Scalar => 256,
            Self::Predicate | Self::ScalarPredicate => 8,
            Self::Special => 48,
        }
    }

    pub const fn is_per_lane(self) -> bool {
        matches!(self, Self::Vector | Self::Accumulator)
    }

    const fn base(self) -> usize {
        8 * self as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register {
    pub file: RegisterFile,
    pub index: u8,
}

impl Register {
    /// The length of a table indexed by [`Register::dense`].
    pub const COUNT: usize = RegisterFile::Special.base() + RegisterFile::Special.size() as usize;
    /// Per-lane registers come first in such a table.
    pub const PER_LANE_COUNT: usize = RegisterFile::Scalar.base();

    pub const fn new(file: RegisterFile, index: u8) -> Self {
        Self { file, index }
    }

    pub const fn dense(self) -> usize {
        self.file.base() + self.index as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Source,
    /// A source that a multiply-add adds its product to.
    Addend,
    /// A result register, of which the instruction leaves a part as it was.
    Kept,
    Result,
}

/// A run of consecutive registers that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    first: Register,
    count: u16,
    pub role: Role,
    /// The ALU input that carries the value. Only such reads go through banks and operand caches.
    pub slot: Option<u8>,
    /// Asks the operand cache to keep the value for a later instruction.
    pub keep: bool,
}

impl Operand {
    /// `None` where the run is empty or leaves its file: indices come from user input.
    pub fn new(file: RegisterFile, first: u32, count: u32, role: Role) -> Option<Self> {
        (count > 0 && first.checked_add(count)? <= u32::from(file.size())).then_some(Self {
            first: Register::new(file, first as u8),
            count: count as u16,
            role,
            slot: None,
            keep: false,
        })
    }

    pub const fn single(register: Register, role: Role) -> Self {
        Self { first: register, count: 1, role, slot: None, keep: false }
    }

    pub const fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub const fn first(self) -> Register {
        self.first
    }

    pub const fn count(self) -> u32 {
        self.count as u32
    }

    /// The run's place in a table indexed by [`Register::dense`].
    pub fn dense(self) -> std::ops::Range<usize> {
        self.first.dense()..self.first.dense() + usize::from(self.count)
    }

    /// The first register that both runs have.
    pub fn overlap(self, other: Self) -> Option<Register> {
        let first = std::cmp::max_by_key(self.first, other.first, |register| register.dense());
        (first.dense() < self.dense().end.min(other.dense().end)).then_some(first)
    }

    pub fn is_read(self) -> bool {
        self.role != Role::Result
    }

    pub fn registers(self) -> impl Iterator<Item = Register> {
        (0..self.count).map(move |offset| Register::new(self.first.file, self.first.index + offset as u8))
    }
}
