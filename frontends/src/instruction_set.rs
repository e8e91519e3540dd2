//! Names the vendors and their instruction sets.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vendor {
    Nvidia,
    Amd,
}

/// Oldest first within each line, so that features can be written as ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InstructionSet {
    Maxwell,
    Volta,
    Turing,
    Ampere,
    Hopper,
    Blackwell,
    Gcn3,
    Gcn5,
    Cdna1,
    Cdna2,
    Cdna3,
    Cdna4,
    Rdna1,
    Rdna2,
    Rdna3,
    Rdna4,
}

impl InstructionSet {
    /// In the order of their declaration, so that `set as usize` is an index.
    pub const ALL: [Self; 16] = {
        use InstructionSet::*;
        [
            Maxwell, Volta, Turing, Ampere, Hopper, Blackwell, Gcn3, Gcn5, Cdna1, Cdna2, Cdna3, Cdna4, Rdna1, Rdna2,
            Rdna3, Rdna4,
        ]
    };

    pub fn vendor(self) -> Vendor {
        if self <= Self::Blackwell { Vendor::Nvidia } else { Vendor::Amd }
    }

    /// As model files spell it.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("unknown instruction_set `{name}`; it is one of {}", InstructionSet::ALL.map(InstructionSet::name).join(", "))]
pub struct UnknownInstructionSet {
    pub name: String,
}

impl FromStr for InstructionSet {
    type Err = UnknownInstructionSet;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|set| set.name() == name).ok_or_else(|| UnknownInstructionSet { name: name.into() })
    }
}
