//! Gives the value of each kind of operand, and so knows where the driver puts a launch's sizes and arguments.

use warpwave_ir::{Axis, Cluster, LaunchField, Register, Segment, Term};

use super::operand::{self, Field, Named, register_of};
use crate::instruction_set::InstructionSet::{self, *};
use crate::meaning::{Meaning, Pair, ZERO, number, upper_half};

/// The sources of one instruction.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub fields: &'a [Field<'a>],
    pub set: InstructionSet,
}

impl Sources<'_> {
    /// As an integer or a truth, with its sign.
    pub fn integer(self, meaning: &mut Meaning, index: usize) -> Option<Term> {
        let (field, plain) = (self.fields.get(index)?, self.unsigned(index)?);
        match field.text.as_bytes()[0] {
            b'|' => None,
            b'-' if self.is_negated(index) => Some(meaning.negate(plain)),
            b'!' | b'~' => Some(meaning.invert(plain)),
            _ => Some(plain),
        }
    }

    /// A number's own minus is no negation.
    pub fn is_negated(self, index: usize) -> bool {
        let field = self.fields.get(index).filter(|field| field.register.is_some() || field.is_constant_bank());
        field.is_some_and(|field| field.text.starts_with('-'))
    }

    pub fn float(self, meaning: &mut Meaning, index: usize) -> Option<Term> {
        let text = self.fields.get(index)?.text;
        match text.parse::<f32>() {
            Ok(value) => Some(number(value.to_bits())),
            Err(_) => Some(meaning.with_float_signs(self.unsigned(index)?, text.contains('|'), self.is_negated(index))),
        }
    }

    /// Without the sign that stands before it.
    pub fn unsigned(self, index: usize) -> Option<Term> {
        let field = self.fields.get(index)?;
        match (field.register, register_of(field)) {
            (_, Some(register)) => Some(Term::Register(register)),
            (Some(named), None) => Some(if named.is_predicate() { Term::ONES } else { ZERO }),
            _ if field.is_constant_bank() => self.constant(index, 0),
            _ => Some(operand::integer(field.text).map_or(Term::Uniform, |value| number(value as u32))),
        }
    }

    pub fn pair(self, meaning: &mut Meaning, index: usize) -> Option<Pair> {
        let (field, low) = (self.fields.get(index)?, self.unsigned(index)?);
        let high = match low {
            Term::Register(low) => Term::Register(upper_half(low)),
            _ if field.is_constant_bank() => self.constant(index, 4)?,
            _ => number((operand::integer(field.text).unwrap_or(0) >> 32) as u32),
        };
        match field.text.as_bytes()[0] {
            b'~' => Some([low, high].map(|half| meaning.invert(half))),
            _ if self.is_negated(index) => Some(meaning.subtract_pairs([ZERO; 2], [low, high])),
            _ => Some([low, high]),
        }
    }

    /// The word so many bytes after a constant-bank operand. `None` where a register chooses it.
    pub fn constant(self, index: usize, later: u32) -> Option<Term> {
        let field = self.fields.get(index).filter(|field| field.is_constant_bank())?;
        if field.inner_registers().any(|(_, register)| register.index.is_some()) {
            return None;
        }
        let offset = (field.offset() as u32 & !3).wrapping_add(later);
        Some(match bank(field) {
            Some(0) => self.in_first_bank(offset),
            Some(bank) => Term::Parameter(bank << 16 | offset & 0xffff),
            None => Term::Uniform,
        })
    }

    fn in_first_bank(self, offset: u32) -> Term {
        let (block_size, grid_size) = match self.set {
            Maxwell => (0x8, 0x14),
            Blackwell => (0x360, 0x370),
            _ => (0x0, 0xc),
        };
        let axis_from = |first: u32| Axis::ALL.get(offset.checked_sub(first)? as usize / 4).copied();
        match (offset, axis_from(block_size), axis_from(grid_size)) {
            (_, Some(axis), _) => Term::BlockSize(axis),
            (_, _, Some(axis)) => Term::GridSize(axis),
            (0x18, ..) if (Volta..Hopper).contains(&self.set) => ZERO,
            (0x1c, ..) if (Volta..Hopper).contains(&self.set) => Term::Segment(Segment::Shared),
            _ if offset >= first_argument(self.set) => Term::Argument(offset - first_argument(self.set)),
            _ => cluster_constants(self.set).find(|(own, _)| *own == offset).map_or(Term::Parameter(offset), |it| it.1),
        }
    }
}

/// Those of the first bank that describe clusters, and the address of the arguments, which is how a tensor map is named.
fn cluster_constants(set: InstructionSet) -> impl Iterator<Item = (u32, Term)> {
    let places = match set {
        Hopper => Some([0x140, 0x144, 0x150, 0x15c, 0x188, 0x198]),
        Blackwell => Some([0x36c, 0x2a0, 0x2b0, 0x2c0, 0x2cc, 0x348]),
        _ => None,
    };
    places.into_iter().flat_map(|[is_launched, size, reciprocal, count, blocks, arguments]| {
        let along = move |axis: Axis| {
            [(size, Cluster::Size(axis)), (reciprocal, Cluster::Reciprocal(axis)), (count, Cluster::Count(axis))]
                .map(|(first, fact)| (first + 4 * axis as u32, fact))
        };
        let facts = Axis::ALL
            .into_iter()
            .flat_map(along)
            .chain([(is_launched, Cluster::IsLaunched), (blocks, Cluster::Blocks)]);
        facts
            .map(|(offset, fact)| (offset, Term::Cluster(fact)))
            .chain([(arguments, ZERO), (arguments + 4, Term::Segment(Segment::Arguments))])
    })
}

/// Blackwell's code picks a cluster's constants by a register, and so reads them as memory before the arguments.
pub(super) fn launch_fields(set: InstructionSet) -> Vec<LaunchField> {
    let field = |(offset, value): (u32, Term)| LaunchField {
        segment: Segment::Arguments,
        offset: offset.wrapping_sub(first_argument(set)),
        bytes: 4,
        value,
    };
    cluster_constants(set).map(field).collect()
}

/// Its offset in the first constant bank.
pub(super) fn first_argument(set: InstructionSet) -> u32 {
    match set {
        Maxwell => 0x140,
        Hopper => 0x210,
        Blackwell => 0x380,
        _ => 0x160,
    }
}

fn bank(field: &Field) -> Option<u32> {
    let (_, rest) = field.text.split_once("C[")?;
    u32::try_from(operand::integer(rest.split(']').next()?)?).ok().filter(|&bank| bank < 32)
}

pub(super) fn special_register(name: &str) -> Term {
    let name = name.strip_prefix("SR_").unwrap_or_default();
    let (kind, axis) = name.split_once('.').unwrap_or((name, ""));
    match (kind, ["X", "Y", "Z"].into_iter().zip(Axis::ALL).find(|(own, _)| *own == axis)) {
        ("TID", Some((_, axis))) => Term::Thread(axis),
        ("CTAID", Some((_, axis))) => Term::Block(axis),
        ("LANEID", _) => Term::Lane,
        ("SWINHI", _) => Term::Segment(Segment::Shared),
        ("CGACTAID", _) => Term::Cluster(Cluster::Rank),
        ("CGASIZE", _) => Term::Cluster(Cluster::Shape),
        ("SMEMSZ" | "VIRTUALSMID", _) => Term::Uniform,
        _ => Term::Unknown,
    }
}

/// The sum of the registers in an address. With `is_far`, one that has no suffix is a pair.
pub(super) fn address(meaning: &mut Meaning, field: &Field, is_far: bool, set: InstructionSet) -> Pair {
    let value = |meaning: &mut Meaning, named: Named| {
        let Some(index) = named.index else { return [ZERO; 2] };
        let low = Register::new(named.file, index.min(u32::from(named.file.size()) - 1) as u8);
        let shift = [("X4", 2), ("X8", 3), ("X16", 4)].into_iter().find(|(suffix, _)| named.has(suffix));
        match named.is_pair(is_far) {
            true => [low, upper_half(low)].map(Term::Register),
            false => [meaning.shift_left(Term::Register(low), number(shift.map_or(0, |(_, shift)| shift))), ZERO],
        }
    };
    let (mut sum, bank) = ([ZERO; 2], bank(field).filter(|_| field.is_constant_bank()));
    for (_, named) in field.inner_registers().filter(|(word, _)| word.trim_ascii().is_empty()) {
        let own = value(meaning, named);
        sum = if sum[0] == ZERO { [own[0], meaning.add(sum[1], own[1])] } else { meaning.add_pairs(sum, own, ZERO) };
    }
    match bank {
        Some(0) => [meaning.subtract(sum[0], number(first_argument(set))), Term::Segment(Segment::Arguments)],
        Some(bank) => [sum[0], number(bank)],
        None => sum,
    }
}
