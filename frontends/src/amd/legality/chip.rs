//! Lists the targets that the rules were checked for.

use crate::instruction_set::InstructionSet::{self, *};

/// Those that have the same instructions, in the order of the columns of `forms.txt`.
const FAMILIES: [(InstructionSet, &[&str]); 14] = [
    (Gcn3, &["gfx803"]),
    (Gcn5, &["gfx900", "gfx902", "gfx909", "gfx90c"]),
    (Gcn5, &["gfx906"]),
    (Cdna1, &["gfx908"]),
    (Cdna2, &["gfx90a"]),
    (Cdna3, &["gfx942"]),
    (Cdna4, &["gfx950"]),
    (Rdna1, &["gfx1010"]),
    (Rdna1, &["gfx1011", "gfx1012"]),
    (Rdna1, &["gfx1013"]),
    (Rdna2, &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"]),
    (Rdna3, &["gfx1100", "gfx1101", "gfx1102", "gfx1103"]),
    (Rdna3, &["gfx1150", "gfx1151", "gfx1152", "gfx1153"]),
    (Rdna4, &["gfx1200", "gfx1201"]),
];
/// From an RDNA family's column for wave64 to its column for wave32.
const TO_WAVE32: usize = 7;

#[derive(Clone, Copy)]
pub(crate) struct Chip {
    pub name: &'static str,
    pub set: InstructionSet,
    /// `None` where the listing does not declare it, so that what either size allows is legal.
    pub wave_size: Option<u32>,
    family: usize,
}

impl Chip {
    pub fn new(target: &str, set: InstructionSet, wave_size: Option<u32>) -> Option<Self> {
        FAMILIES.iter().enumerate().filter(|(_, (own, _))| *own == set).find_map(|(family, (_, names))| {
            Some(Self { name: names.iter().find(|name| **name == target)?, set, wave_size, family })
        })
    }

    pub fn in_any_wave_size(self) -> Self {
        Self { wave_size: None, ..self }
    }

    pub fn is_rdna(self) -> bool {
        self.set >= Rdna1
    }

    /// A bit for each column of `forms.txt` that applies.
    pub fn columns(self) -> u32 {
        let (wave64, wave32) = (1 << self.family, 1 << (self.family + TO_WAVE32));
        match self.wave_size {
            _ if !self.is_rdna() => wave64,
            Some(32) => wave32,
            Some(64) => wave64,
            _ => wave32 | wave64,
        }
    }
}
