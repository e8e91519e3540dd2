//! Models the register banks and the operand cache in front of them, for the static counts and the simulator alike.

use warpwave_ir::Instruction;
use warpwave_models::Banks;

use crate::index::WaveSlot;

const SLOTS: usize = 3;

/// One register that an ALU instruction reads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Read {
    pub register: u8,
    pub bank: u8,
    pub slot: u8,
    pub keep: bool,
    /// Not for the upper registers of a wide operand.
    starts_operand: bool,
}

#[cfg(test)]
impl Read {
    pub fn in_two_banks(register: u8, slot: u8) -> Self {
        Self { register, bank: register % 2, slot, keep: slot == 0, starts_operand: true }
    }
}

pub(crate) fn reads(instruction: &Instruction, banks: &Banks) -> Vec<Read> {
    let mut reads = Vec::new();
    for (operand, slot) in instruction.sources.iter().filter_map(|operand| Some((operand, operand.slot?))) {
        reads.extend(operand.registers().map(|register| Read {
            register: register.index,
            bank: register.index % banks.count.get() as u8,
            slot,
            keep: operand.keep,
            starts_operand: register == operand.first(),
        }));
    }
    reads
}

/// What one instruction asks of the register file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demand {
    pub per_bank: [u32; Banks::MOST as usize],
    /// Operands that came from the cache.
    pub hits: u32,
    /// A bit for each of the reads that went to its bank.
    pub fetched: u32,
}

impl Demand {
    pub fn busiest(&self) -> u32 {
        self.per_bank.into_iter().max().unwrap_or_default()
    }
}

/// A wave and a register.
type Tag = (u16, u8);

pub(crate) struct OperandCache {
    /// `entries` for each slot and bank, the latest first.
    tags: Vec<Option<Tag>>,
    entries: usize,
    per_bank: bool,
    automatic: bool,
}

impl OperandCache {
    /// With `None`, every read goes to its bank.
    pub fn new(cache: Option<&warpwave_models::OperandCache>) -> Self {
        let entries = cache.map_or(0, |cache| cache.entries.get().min(16) as usize);
        Self {
            tags: vec![None; SLOTS * Banks::MOST as usize * entries],
            entries,
            per_bank: cache.is_some_and(|cache| cache.per_bank),
            automatic: cache.is_some_and(|cache| cache.automatic),
        }
    }

    pub fn serve(&mut self, wave: WaveSlot, reads: &[Read]) -> Demand {
        let (mut demand, mut is_fetched) = (Demand::default(), [false; 256]);
        for (read, index) in reads.iter().zip(0..) {
            if self.look_up((wave.0 as u16, read.register), read) {
                demand.hits += u32::from(read.starts_operand);
            // A register in two slots is read once.
            } else if !std::mem::replace(&mut is_fetched[usize::from(read.register)], true) {
                demand.per_bank[usize::from(read.bank)] += 1;
                demand.fetched |= 1u32.unbounded_shl(index);
            }
        }
        demand
    }

    pub fn holds(&self, wave: WaveSlot, read: &Read) -> bool {
        self.tags[self.set_of(read)..][..self.entries].contains(&Some((wave.0 as u16, read.register)))
    }

    fn set_of(&self, read: &Read) -> usize {
        let bank = if self.per_bank { usize::from(read.bank) } else { 0 };
        (usize::from(read.slot) * Banks::MOST as usize + bank) * self.entries
    }

    fn look_up(&mut self, tag: Tag, read: &Read) -> bool {
        let set = self.set_of(read);
        let tags = &mut self.tags[set..][..self.entries];
        let (found, last) = (tags.iter().position(|&own| own == Some(tag)), self.entries.checked_sub(1));
        if read.keep || self.automatic {
            if let Some(displaced) = found.or_else(|| tags.iter().position(Option::is_none)).or(last) {
                (0..displaced).rev().for_each(|index| tags[index + 1] = tags[index]);
                tags[0] = Some(tag);
            }
        } else if let Some(ended) = found.or(last.filter(|_| self.per_bank)) {
            tags[ended] = None;
        }
        found.is_some()
    }
}
