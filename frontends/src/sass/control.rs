//! Reads control codes (stall count, yield and scoreboards) from machine words or an assembler's notation.

use std::iter::Peekable;

use warpwave_ir::{Control, Counter, Instruction, Release, Signal, Wait};

use super::line::Line;
use crate::builder::Builder;
use crate::document::Row;
use crate::gaps;
use crate::instruction_set::InstructionSet;

const SCOREBOARDS: u8 = Control::SCOREBOARDS;
const FIELD_BITS: u64 = 21;
/// Where the field starts in the second word of a 128-bit instruction.
const VOLTA_SHIFT: u64 = 41;
const MAXWELL_BUNDLE_BYTES: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ControlCode {
    control: Control,
    write_barrier: Option<u8>,
    read_barrier: Option<u8>,
}

/// One control word governs the next three instructions. nvdisasm puts the encoding of a pair's second half alone on
/// a later line, where it looks just like a control word, so a lone word first goes to an instruction that lacks one.
#[derive(Default)]
pub(super) struct Bundles {
    control_word: Option<u64>,
    bundle: Option<u64>,
    slot: u64,
    lacks_encoding: bool,
}

impl Bundles {
    /// Takes in every line, and gives the code of the instruction on it.
    pub fn follow(&mut self, line: &Line) -> Option<ControlCode> {
        let Some(statement) = &line.statement else {
            if line.word.is_some() && !std::mem::take(&mut self.lacks_encoding) {
                *self = Self { control_word: line.word, ..Self::default() };
            }
            return None;
        };
        if let Some(address) = statement.address {
            self.slot = (address % MAXWELL_BUNDLE_BYTES / 8 + 3) % 4;
            if *self.bundle.get_or_insert(address / MAXWELL_BUNDLE_BYTES) != address / MAXWELL_BUNDLE_BYTES {
                self.control_word = None;
            }
        }
        // Where a pair spans two bundles, an older cuobjdump prints the control word beside its second half.
        let has_control_word =
            statement.closes_pair && self.slot == 0 && self.control_word.is_none() && line.word.is_some();
        if has_control_word {
            *self = Self { control_word: line.word, ..Self::default() };
        }
        (self.slot, self.lacks_encoding) = (self.slot + 1, line.word.is_none() || has_control_word);
        self.control_word
            .filter(|_| self.slot <= 3)
            .map(|word| ControlCode::from_bits(word >> (FIELD_BITS * (self.slot - 1))))
    }
}

/// From Volta on, the code is in an instruction's second word. Takes the lines up to that word.
pub(super) fn from_second_word<'a>(
    line: &Line,
    rest: &mut Peekable<impl Iterator<Item = (Row<'a>, Line<'a>)>>,
) -> Option<ControlCode> {
    let is_filler = |(row, next): &(Row, Line)| {
        let is_harmless = || gaps::preprocessor_line(row).or(gaps::skipped_text(row.text, row.line)).is_none();
        next.statement.is_none()
            && next.label.is_none()
            && next.source.is_none()
            && (next.word.is_some() || is_harmless())
    };
    let later_words = std::iter::from_fn(|| rest.next_if(is_filler)).filter_map(|(_, next)| next.word);
    line.word.into_iter().chain(later_words).nth(1).map(ControlCode::of_second_word)
}

/// Two notations that look alike and count differently.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Numbering {
    /// A hex mask, and barriers from 1.
    Maxas,
    /// A decimal mask, and barriers from 0.
    TuringAs,
}

impl Numbering {
    pub fn detect<'a>(mut codes: impl Iterator<Item = &'a str>, set: InstructionSet) -> Self {
        let fits = |code, numbering| ControlCode::from_notation(code, numbering).is_some();
        let telling = codes.find_map(|code| match (fits(code, Self::Maxas), fits(code, Self::TuringAs)) {
            (true, false) => Some(Self::Maxas),
            (false, true) => Some(Self::TuringAs),
            _ => None,
        });
        // Only maxas targets Maxwell, and it targets nothing else.
        if set == InstructionSet::Maxwell { Self::Maxas } else { telling.unwrap_or(Self::TuringAs) }
    }
}

pub(super) fn is_cuassembler(code: &str) -> bool {
    code.len() > 12
}

impl ControlCode {
    pub fn of_second_word(word: u64) -> Self {
        Self::from_bits(word >> VOLTA_SHIFT)
    }

    fn from_bits(field: u64) -> Self {
        let barrier = |shift: u64| Some((field >> shift & 7) as u8).filter(|&number| number < SCOREBOARDS);
        Self {
            control: Control {
                stall: (field & 15) as u8,
                yields: field & 16 == 0,
                wait_mask: (field >> 11 & 63) as u8,
            },
            write_barrier: barrier(5),
            read_barrier: barrier(8),
        }
    }

    /// `wait:read:write:yield:stall`, after the reuse field of older CuAssembler versions.
    pub fn from_notation(code: &str, numbering: Numbering) -> Option<Self> {
        let mut fields = code.rsplit(':');
        let [stall, yields, write, read, wait] = std::array::from_fn(|_| fields.next().unwrap_or_default());
        let number = |text: &str, radix| u8::from_str_radix(text, radix).ok();
        let first_barrier = u8::from(numbering == Numbering::Maxas && !is_cuassembler(code));
        let barrier = |text: &str| match text.trim_start_matches(['R', 'W', 'r', 'w']) {
            "-" => Some(None),
            digit => number(digit, 10)?.checked_sub(first_barrier).filter(|&it| it < SCOREBOARDS).map(Some),
        };
        let (wait_mask, stall) = if is_cuassembler(code) {
            let mut waited = wait.get(1..)?.chars().filter(|&c| c != '-');
            (waited.try_fold(0, |mask, c| Some(mask | 1 << c.to_digit(6)?))?, number(stall.get(1..)?, 10)?)
        } else {
            let radix = if numbering == Numbering::Maxas { 16 } else { 10 };
            (if wait == "--" { 0 } else { number(wait, radix)? }, if stall == "-" { 1 } else { number(stall, 16)? })
        };
        (wait_mask < 1 << SCOREBOARDS && stall < 16 && matches!(yields, "-" | "Y" | "y")).then_some(Self {
            control: Control { stall, yields: yields != "-", wait_mask },
            write_barrier: barrier(write)?,
            read_barrier: barrier(read)?,
        })
    }

    pub fn of(instruction: &Instruction) -> Option<Self> {
        let mut scoreboards = instruction.signals.iter().filter(|signal| signal.counter.0 < SCOREBOARDS);
        let read_barrier = scoreboards.clone().find(|it| it.release == Release::SourcesRead).map(|it| it.counter.0);
        let write_barrier = scoreboards.find(|it| it.release == Release::Finished).map(|it| it.counter.0);
        Some(Self { control: instruction.control?, write_barrier, read_barrier })
    }

    /// `01:-:2:Y:c`
    pub fn as_maxas(self) -> String {
        let Control { stall, wait_mask, .. } = self.control;
        let ([read, write], yields) = (self.barriers(1), self.yield_mark());
        let wait = if wait_mask == 0 { "--".into() } else { format!("{wait_mask:02x}") };
        format!("{wait}:{read}:{write}:{yields}:{stall:x}")
    }

    /// `17:-:1:Y:c`
    pub fn as_turingas(self) -> String {
        let Control { stall, wait_mask, .. } = self.control;
        let ([read, write], yields) = (self.barriers(0), self.yield_mark());
        let wait = if wait_mask == 0 { "--".into() } else { format!("{wait_mask:02}") };
        format!("{wait}:{read}:{write}:{yields}:{stall:x}")
    }

    /// `[B0-----:R-:W1:Y:S12]`
    pub fn as_cuassembler(self) -> String {
        let Control { stall, wait_mask, .. } = self.control;
        let ([read, write], yields) = (self.barriers(0), self.yield_mark());
        let wait = String::from_iter((0..SCOREBOARDS).map(|it| digit(Some(it).filter(|it| wait_mask >> it & 1 == 1))));
        format!("[B{wait}:R{read}:W{write}:{yields}:S{stall:02}]")
    }

    fn barriers(self, first: u8) -> [char; 2] {
        [self.read_barrier, self.write_barrier].map(|barrier| digit(barrier.map(|number| first + number)))
    }

    fn yield_mark(self) -> char {
        if self.control.yields { 'Y' } else { '-' }
    }

    pub fn apply(self, builder: &mut Builder) {
        builder.current().control = Some(self.control);
        for (barrier, release) in [(self.read_barrier, Release::SourcesRead), (self.write_barrier, Release::Finished)] {
            if let Some(number) = barrier {
                builder.signal(Signal { release, ..Signal::finished(Counter(number)) });
            }
        }
        for number in (0..SCOREBOARDS).filter(|number| self.control.wait_mask >> number & 1 == 1) {
            builder.wait(Wait { counter: Counter(number), at_most: 0 });
        }
    }
}

fn digit(number: Option<u8>) -> char {
    number.map_or('-', |number| char::from(b'0' + number))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn maxas(code: &str) -> ControlCode {
        ControlCode::from_notation(code, Numbering::Maxas).unwrap()
    }

    #[test]
    fn words_agree_with_their_published_notation() {
        let maxwell: u64 = 0x001f_9400_fe20_07e6;
        let fields = [0, 1, 2].map(|slot| ControlCode::from_bits(maxwell >> (FIELD_BITS * slot)));
        assert_eq!(fields, ["--:-:-:Y:6", "--:-:-:-:1", "--:-:-:Y:5"].map(maxas));
        assert_eq!(ControlCode::from_bits(0x042f_e200_0000_000f >> VOLTA_SHIFT), maxas("02:-:-:-:1"));
        assert_eq!(ControlCode::from_bits(0x020e_2800_0000_0046 >> VOLTA_SHIFT), maxas("20:-:1:-:4"));
    }

    #[test]
    fn every_notation_gives_the_same_code() {
        let expected = ControlCode {
            control: Control { stall: 12, yields: true, wait_mask: 0b1_0001 },
            write_barrier: Some(2),
            read_barrier: Some(1),
        };
        assert_eq!(maxas("11:2:3:Y:c"), expected);
        for code in ["17:1:2:Y:c", "B0---4-:R1:W2:Y:S12", "RR--:B0---4-:R1:W2:Y:S12"] {
            assert_eq!(ControlCode::from_notation(code, Numbering::TuringAs), Some(expected), "{code}");
        }
        let written = [expected.as_maxas(), expected.as_turingas(), expected.as_cuassembler()];
        assert_eq!(written, ["11:2:3:Y:c", "17:1:2:Y:c", "[B0---4-:R1:W2:Y:S12]"]);
    }

    #[test]
    fn impossible_codes_are_refused() {
        for code in ["40:-:-:-:1", "--:7:-:-:1", "--:0:-:-:1", "--:-:-:X:1", "--:-:-:-:10"] {
            assert_eq!(ControlCode::from_notation(code, Numbering::Maxas), None, "{code}");
        }
    }
}
