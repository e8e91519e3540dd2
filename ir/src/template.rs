//! A template is a form with the numbers of its registers left open, and perhaps a constant. In a huge kernel few
//! instructions are alike, but most are alike apart from those, and then each needs only a few bytes of its own.

use std::fmt::Write;

use crate::{Register, RegisterFile};

/// The numbers that one instruction puts into its template.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filling(pub [u8; Filling::MOST]);

/// Stands for a number in a template: one of the filling's plus a few, or the instruction's constant.
#[derive(Clone, Copy)]
pub struct Blank(pub u8);

impl Blank {
    /// In a template's text, this is followed by a blank as a character. No other text has it.
    pub const MARK: char = '\0';

    /// Stands for the constant in a template's terms and offset. No template has this number as its own.
    pub const CONSTANT: u32 = 0xb1a2_c0de;
    const DECIMAL: usize = Filling::MOST;
    const HEXADECIMAL: usize = Filling::MOST + 1;

    /// The constant, with zeros in front up to this many digits.
    pub fn for_constant(is_hexadecimal: bool, digits: usize) -> Option<Self> {
        Self::new(if is_hexadecimal { Self::HEXADECIMAL } else { Self::DECIMAL }, digits.try_into().ok()?)
    }

    pub fn new(place: usize, plus: u8) -> Option<Self> {
        Some(Self(plus.checked_mul(8)? + place as u8))
    }

    /// Whether a template leaves the numbers of these registers open.
    pub const fn is_used_for(file: RegisterFile) -> bool {
        file.size() == 256
    }
}

impl Filling {
    pub const MOST: usize = 6;

    fn number(self, Blank(blank): Blank) -> u8 {
        self.0[usize::from(blank % 8)] + blank / 8
    }

    pub fn register(self, open: Register) -> Register {
        if Blank::is_used_for(open.file) { Register::new(open.file, self.number(Blank(open.index))) } else { open }
    }

    pub fn text(self, template: &str, constant: u32) -> String {
        let (mut text, mut characters) = (String::with_capacity(template.len() + 8), template.chars());
        while let Some(character) = characters.next() {
            match (character == Blank::MARK).then(|| characters.next()).flatten() {
                Some(blank) => {
                    _ = match (blank as usize % 8, blank as usize / 8) {
                        (Blank::DECIMAL, digits) => write!(text, "{constant:0digits$}"),
                        (Blank::HEXADECIMAL, digits) => write!(text, "{constant:0digits$x}"),
                        _ => write!(text, "{}", self.number(Blank(blank as u8))),
                    }
                }
                None => text.push(character),
            }
        }
        text
    }
}
