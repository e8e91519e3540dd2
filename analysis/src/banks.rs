//! Register banks and the operand cache in front of them. The static counts and the simulator share these rules.

use warpwave_ir::Operand;
use warpwave_models::Banks;

const SLOTS: usize = 3;
const EMPTY: u32 = u32::MAX;

/// One register that an ALU instruction reads.
#[derive(Clone, Copy)]
pub(crate) struct Read {
    register: u8,
    bank: u8,
    slot: u8,
    keep: bool,
    /// False for the upper registers of a wide operand.
    starts_operand: bool,
}

pub(crate) fn reads_of<'a>(operands: &'a [Operand], banks: &'a Banks) -> impl Iterator<Item = Read> + 'a {
    operands.iter().filter_map(|operand| Some((operand, operand.slot?))).flat_map(move |(operand, slot)| {
        operand.registers().map(move |register| Read {
            register: register.index,
            bank: (u32::from(register.index) % banks.count) as u8,
            slot,
            keep: operand.keep,
            starts_operand: register == operand.first(),
        })
    })
}

/// What one instruction asks of the register file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demand {
    pub per_bank: [u8; Banks::MOST as usize],
    /// Operands that came from the cache.
    pub hits: u8,
}

impl Demand {
    pub fn busiest(&self) -> u32 {
        self.per_bank.into_iter().max().unwrap_or_default().into()
    }
}

#[derive(Clone)]
pub(crate) struct OperandCache {
    /// For each slot and bank, the (wave, register) tags it holds, the latest first.
    tags: Vec<u32>,
    entries: usize,
    per_bank: bool,
    automatic: bool,
}

impl OperandCache {
    /// With `None`, every read goes to its bank.
    pub fn new(cache: Option<&warpwave_models::OperandCache>) -> Self {
        let entries = cache.map_or(0, |cache| cache.entries.get().min(16) as usize);
        Self {
            tags: vec![EMPTY; SLOTS * Banks::MOST as usize * entries],
            entries,
            per_bank: cache.is_some_and(|cache| cache.per_bank),
            automatic: cache.is_some_and(|cache| cache.automatic),
        }
    }

    pub fn serve(&mut self, wave: usize, reads: &[Read]) -> Demand {
        let mut demand = Demand::default();
        let mut fetched = [0u64; 4];
        for read in reads {
            let (word, bit) = (usize::from(read.register / 64), 1 << (read.register % 64));
            if self.look_up(wave, read) {
                demand.hits += u8::from(read.starts_operand);
            } else if fetched[word] & bit == 0 {
                // A register in two slots is read once.
                fetched[word] |= bit;
                demand.per_bank[usize::from(read.bank)] += 1;
            }
        }
        demand
    }

    fn look_up(&mut self, wave: usize, read: &Read) -> bool {
        let set =
            usize::from(read.slot) * Banks::MOST as usize + if self.per_bank { usize::from(read.bank) } else { 0 };
        let tags = &mut self.tags[set * self.entries..][..self.entries];
        let tag = (wave as u32) << 8 | u32::from(read.register);
        let found = tags.iter().position(|&own| own == tag);
        if read.keep || self.automatic {
            let displaced = found.or_else(|| tags.iter().position(|&own| own == EMPTY)).or(self.entries.checked_sub(1));
            if let Some(displaced) = displaced {
                (0..displaced).rev().for_each(|index| tags[index + 1] = tags[index]);
                tags[0] = tag;
            }
        } else if let Some(ended) = found.or(self.entries.checked_sub(1).filter(|_| self.per_bank)) {
            tags[ended] = EMPTY;
        }
        found.is_some()
    }
}
