//! Follows the jumps that read the program counter, add a distance to it and set it again.

use warpwave_ir::{Operand, Register};

use super::mnemonic::Mnemonic;
use super::{expression, operand};
use crate::text::{is_symbol_char, split_commas, split_word};

/// A function returns through these, whatever they held before.
const RETURN_ADDRESS: &str = "s[30:31]";

#[derive(Clone)]
pub(super) enum Distance {
    /// From the end of the instruction that read the counter.
    Bytes(i64),
    /// As far as it takes to get here.
    Label(String),
}

impl Distance {
    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Bytes(own), Self::Bytes(more)) => Self::Bytes(own.wrapping_add(more)),
            (label @ Self::Label(_), _) | (_, label) => label,
        }
    }
}

pub(super) struct Jump<P> {
    /// Where the counter was read.
    pub origin: P,
    pub distance: Distance,
    /// The distance went through a register. A compiler's tail call never does that.
    pub is_handwritten: bool,
}

/// Follows the code in the order of the listing. `P` is how the caller names an instruction.
#[derive(Default)]
pub(super) struct LongBranch<P> {
    /// The register pair that has the counter, and where it was read.
    counter: Option<(Register, P)>,
    added: Option<Distance>,
    /// A register in which the distance is put together, and whether its sign has been taken off.
    spare: Option<(Register, Distance, bool)>,
    /// Halves of the distance that are still to be added.
    halves_left: u8,
    /// A branch on the distance's sign leads to a second jump.
    has_other_arm: bool,
}

pub(super) enum Step<P> {
    None,
    /// Its constant is a half of the distance.
    HoldsAddress,
    Jumps(Jump<P>),
    /// A jump through registers that are not known, and hold no return address.
    JumpsBlindly,
}

impl<P: Copy + Default> LongBranch<P> {
    /// Takes each instruction, in its own case.
    pub fn follow(&mut self, text: &str, place: P) -> Step<P> {
        let (mnemonic, operands) = split_word(text);
        let mnemonic = mnemonic.to_ascii_lowercase();
        let Some(Mnemonic { stem, .. }) = Mnemonic::new(&mnemonic).filter(|_| mnemonic.starts_with("s_")) else {
            return Step::None;
        };
        let fields: Vec<_> = split_commas(operands).collect();
        let first = fields.first().and_then(|field| registers(field));
        match stem {
            "getpc" | "get_pc" => {
                *self = Self { counter: first.map(|it| (it.first(), place)), halves_left: 2, ..Self::default() };
            }
            "setpc" | "set_pc" => return self.jump(first, operands.eq_ignore_ascii_case(RETURN_ADDRESS)),
            "swappc" | "swap_pc" => *self = Self::default(),
            "add_pc" => {
                let jump = |distance| Step::Jumps(Jump { origin: place, distance, is_handwritten: false });
                return self.distance(operands, false).map_or(Step::JumpsBlindly, jump);
            }
            _ if stem.starts_with("cbranch") => self.has_other_arm = self.added.is_none() && self.spare.is_some(),
            _ if stem.starts_with("cmp") => {}
            _ => {
                first.into_iter().for_each(|result| self.compute(stem, result, &fields[1..]));
                if matches!((stem, self.halves_left), ("add" | "add_co", 2) | ("addc" | "add_co_ci", 1)) {
                    self.halves_left -= 1;
                    return Step::HoldsAddress;
                }
            }
        }
        Step::None
    }

    fn jump(&mut self, through: Option<Operand>, is_return: bool) -> Step<P> {
        let origin = self.counter.filter(|(own, _)| Some(*own) == through.map(Operand::first)).map(|it| it.1);
        let is_handwritten = self.spare.is_some();
        let distance = self.added.take().or((self.halves_left == 2 && !is_handwritten).then_some(Distance::Bytes(0)));
        let jump = origin.zip(distance).map(|(origin, distance)| Jump { origin, distance, is_handwritten });
        if !std::mem::take(&mut self.has_other_arm) {
            *self = Self::default();
        }
        match jump {
            Some(jump) if !is_return || is_handwritten => Step::Jumps(jump),
            _ if is_return => Step::None,
            _ => Step::JumpsBlindly,
        }
    }

    fn compute(&mut self, stem: &str, result: Operand, sources: &[&str]) {
        let Some((counter, _)) = self.counter else { return };
        let is_counter = |field: &str| registers(field).is_some_and(|it| it.first() == counter);
        let subtracts = matches!(stem, "sub" | "sub_co" | "sub_nc");
        let is_sum = subtracts || matches!(stem, "add" | "add_co" | "add_nc");
        if result.registers().any(|register| register == counter) {
            let more = match *sources {
                [left, right] if is_sum && is_counter(left) => self.distance(right, subtracts),
                [left, right] if is_sum && !subtracts && is_counter(right) => self.distance(left, false),
                _ => None,
            };
            self.counter.take_if(|_| more.is_none());
            self.added = more.map(|more| self.added.take().unwrap_or(Distance::Bytes(0)).plus(more));
            return;
        }
        let value = match (stem, sources) {
            ("mov" | "abs", [only]) => self.distance(only, false),
            (_, [left, right]) if is_sum => {
                self.distance(left, false).zip(self.distance(right, subtracts)).map(|(left, right)| left.plus(right))
            }
            _ => None,
        };
        self.spare.take_if(|(own, ..)| result.registers().any(|register| register == *own));
        self.spare = value.map(|value| (result.first(), value, stem == "abs")).or(self.spare.take());
    }

    /// What an operand adds, or what subtracting it does.
    fn distance(&self, field: &str, is_subtracted: bool) -> Option<Distance> {
        let signed = |distance, negates| match distance {
            Distance::Bytes(bytes) if negates => Distance::Bytes(bytes.wrapping_neg()),
            other => other,
        };
        if let Some(run) = registers(field) {
            let (_, distance, is_unsigned) = self.spare.clone().filter(|(own, ..)| *own == run.first())?;
            // The code subtracts a magnitude only where the distance is negative.
            return Some(signed(distance, is_subtracted && !is_unsigned));
        }
        if let Some(bytes) = expression::constant(field) {
            return Some(signed(Distance::Bytes((bytes as i32).into()), is_subtracted));
        }
        // In `target - here` the target comes first, and in `here - target` last.
        let is_label = |word: &&str| word.starts_with(|c: char| !c.is_ascii_digit());
        let mut labels = field.split('@').next()?.split(|c| !is_symbol_char(c)).filter(is_label);
        Some(Distance::Label(if is_subtracted { labels.next_back() } else { labels.next() }?.into()))
    }
}

fn registers(field: &str) -> Option<Operand> {
    operand::registers(&field.to_ascii_lowercase())?.1
}
