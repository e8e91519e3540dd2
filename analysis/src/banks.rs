//! Register banks and the operand cache in front of them. The static counts and the simulator share these rules.

use warpwave_ir::{Kernel, Operand};
use warpwave_models::Banks;

use crate::flow::Region;
use crate::pricing::Steps;

const SLOTS: usize = 3;
/// From one bank, for one instruction. No real one comes near it.
pub(crate) const MOST_READS: u8 = 63;
const EMPTY: u32 = u32::MAX;

/// One register that an ALU instruction reads. A huge region has millions, so it is small.
#[derive(Clone, Copy)]
pub(crate) struct Read {
    register: u8,
    /// Two bits each for the bank and the slot, and then the flags.
    bits: u8,
}

impl Read {
    const KEEP: u8 = 1 << 4;
    /// Not for the upper registers of a wide operand.
    const STARTS_OPERAND: u8 = 1 << 5;
    /// The instruction has this register in another slot too.
    const REPEATED: u8 = 1 << 6;

    fn bank(self) -> u8 {
        self.bits & 3
    }

    fn slot(self) -> u8 {
        self.bits >> 2 & 3
    }

    fn has(self, flag: u8) -> bool {
        self.bits & flag != 0
    }

    fn tag(self, wave: usize) -> u32 {
        (wave as u32) << 8 | u32::from(self.register)
    }
}

/// What each step of a region reads.
pub(crate) enum Reads {
    Planned(Vec<Lookup>),
    Listed(ReadList),
}

impl Reads {
    pub fn new(kernel: &Kernel, region: &Region, steps: &Steps, banks: &Banks) -> Self {
        let add = |reads: &mut Vec<Read>, step: usize| {
            if steps[step].reads_banks {
                add_reads(reads, kernel[region.trace[step]].sources.iter().copied(), banks);
            }
        };
        lookups(banks, steps.len(), add).map_or_else(|| Self::Listed(ReadList::new(steps.len(), add)), Self::Planned)
    }
}

pub(crate) struct ReadList {
    reads: Vec<Read>,
    /// Where each step's reads start, and where the last one's end.
    starts: Vec<u32>,
}

impl ReadList {
    fn new(steps: usize, add_reads: impl Fn(&mut Vec<Read>, usize)) -> Self {
        let (mut reads, mut starts) = (Vec::new(), vec![0; steps + 1]);
        for step in 0..steps {
            add_reads(&mut reads, step);
            starts[step + 1] = reads.len() as u32;
        }
        Self { reads, starts }
    }

    pub fn at(&self, step: usize) -> &[Read] {
        &self.reads[self.starts[step] as usize..self.starts[step + 1] as usize]
    }
}

/// Appends one instruction's reads.
pub(crate) fn add_reads(reads: &mut Vec<Read>, operands: impl Iterator<Item = Operand>, banks: &Banks) {
    let (first, count) = (reads.len(), banks.count.get() as u8);
    for operand in operands {
        let Some(slot) = operand.slot else { continue };
        let mut bits = slot << 2 | if operand.keep { Read::KEEP } else { 0 } | Read::STARTS_OPERAND;
        for register in operand.registers().map(|it| it.index) {
            // Dividing takes as long as all the rest.
            let bank = if banks.count.is_power_of_two() { register & (count - 1) } else { register % count };
            let mut read = Read { register, bits: bits | bank };
            if let Some(twin) = reads[first..].iter_mut().find(|it| it.register == register) {
                (twin.bits, read.bits) = (twin.bits | Read::REPEATED, read.bits | Read::REPEATED);
            }
            reads.push(read);
            bits &= !Read::STARTS_OPERAND;
        }
    }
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

/// What an instruction finds in a cache with one entry for each slot and bank, if its wave runs alone. Each field has a
/// byte for each bank; a set of entries has every other bit of that byte, one for each slot.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lookup {
    misses: u32,
    /// The entries that hit and, one bit up, all those that it uses.
    entries: u32,
}

impl Lookup {
    pub const ALL_ENTRIES: u32 = u32::from_le_bytes([0b1_01_01; 4]);

    fn entry(read: &Read) -> u32 {
        1 << (8 * read.bank() + 2 * read.slot())
    }

    /// What is left of a set of entries when the instruction has used its own.
    pub fn takes_from(self, entries: u32) -> u32 {
        entries & !(self.entries >> 1)
    }

    /// The reads for each bank, where other waves have taken the `foreign` entries.
    pub fn demand(self, foreign: u32) -> u32 {
        // The product adds up the three bits of each byte, in the place of the third.
        self.misses + ((self.entries & foreign).wrapping_mul(0b1_01_01) >> 4 & u32::from_le_bytes([3; 4]))
    }
}

/// For the steps of a loop. `None` where the cache is of another kind, or a read depends on two entries.
fn lookups(banks: &Banks, steps: usize, add_reads: impl Fn(&mut Vec<Read>, usize)) -> Option<Vec<Lookup>> {
    let mut cache = Some(OperandCache::new(banks.cache.as_ref())).filter(OperandCache::is_direct)?;
    let mut reads = Vec::new();
    let mut plan = |step: usize| {
        reads.clear();
        add_reads(&mut reads, step);
        let (mut lookup, mut hits) = (Lookup::default(), 0u32);
        for (index, read) in Some(&reads).filter(|it| it.len() <= MOST_READS.into())?.iter().enumerate() {
            let entry = Lookup::entry(read);
            let is_hit = cache.look_up_directly(0, read);
            // A register in two slots is read once, if either misses.
            let before = &reads[..if read.has(Read::REPEATED) { index } else { 0 }];
            match before.iter().filter(|it| it.register == read.register).fold(0, |all, it| all | Lookup::entry(it)) {
                0 if is_hit => hits |= entry,
                0 => lookup.misses += 1 << (8 * read.bank()),
                earlier if earlier & hits == 0 || is_hit && earlier == entry => {}
                _ => return None,
            }
            lookup.entries |= entry;
        }
        Some(Lookup { entries: lookup.entries << 1 | hits, ..lookup })
    };
    let mut lookups = Vec::with_capacity(steps);
    for step in 0..steps {
        lookups.push(plan(step)?);
    }
    // The first use of each entry finds what the iteration before has left there.
    let mut cold = Lookup::ALL_ENTRIES ^ lookups.iter().fold(Lookup::ALL_ENTRIES, |unused, it| it.takes_from(unused));
    for (step, lookup) in lookups.iter_mut().enumerate() {
        if cold == 0 {
            break;
        }
        *lookup = plan(step)?;
        cold = lookup.takes_from(cold);
    }
    Some(lookups)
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

    fn is_direct(&self) -> bool {
        self.per_bank && self.entries == 1
    }

    pub fn serve(&mut self, wave: usize, reads: &[Read]) -> Demand {
        // A byte for each bank.
        let (mut per_bank, mut hits) = (0u32, 0);
        let mut fetched = [0u64; 4];
        let is_direct = self.is_direct();
        for read in reads {
            let is_hit = if is_direct { self.look_up_directly(wave, read) } else { self.look_up(wave, read) };
            hits += u8::from(is_hit & read.has(Read::STARTS_OPERAND));
            let mut needs_bank = !is_hit;
            // A register in two slots is read once.
            if read.has(Read::REPEATED) && needs_bank {
                let (word, bit) = (&mut fetched[usize::from(read.register / 64)], 1 << (read.register % 64));
                needs_bank = *word & bit == 0;
                *word |= bit;
            }
            per_bank = per_bank.wrapping_add(u32::from(needs_bank) << (8 * read.bank()));
        }
        Demand { per_bank: per_bank.to_le_bytes(), hits }
    }

    /// [`Self::look_up`] for one entry in each bank. Most chips have that, and it needs no search.
    fn look_up_directly(&mut self, wave: usize, read: &Read) -> bool {
        let entry = &mut self.tags[usize::from(read.slot()) * Banks::MOST as usize + usize::from(read.bank())];
        let tag = read.tag(wave);
        std::mem::replace(entry, if read.has(Read::KEEP) | self.automatic { tag } else { EMPTY }) == tag
    }

    fn look_up(&mut self, wave: usize, read: &Read) -> bool {
        let set =
            usize::from(read.slot()) * Banks::MOST as usize + if self.per_bank { usize::from(read.bank()) } else { 0 };
        let tags = &mut self.tags[set * self.entries..][..self.entries];
        let tag = read.tag(wave);
        let found = tags.iter().position(|&own| own == tag);
        if read.has(Read::KEEP) || self.automatic {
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use warpwave_ir::{RegisterFile, Role};
    use warpwave_models::Catalog;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_plan_asks_of_the_banks_what_the_cache_does(
            target in "sm_86|gfx1030",
            code in prop::collection::vec(prop::array::uniform3((0..6u32, 1..=3u32, any::<bool>())), 1..12),
            apart in 0..4u32,
            turns in prop::collection::vec(0..3usize, 100),
        ) {
            let banks = Catalog::default().machine(&target, None).unwrap().model.banks.unwrap();
            let operand = |(&(first, count, keep), slot): (&(u32, u32, bool), u8)| {
                let mut operand = Operand::new(RegisterFile::Vector, apart * u32::from(slot) + first, count, Role::Source).unwrap();
                (operand.slot, operand.keep) = (Some(slot), keep);
                operand
            };
            let reads = |it: &[_; SLOTS]| {
                let mut reads = Vec::new();
                add_reads(&mut reads, it.iter().zip(0..).map(operand), &banks);
                reads
            };
            let steps: Vec<Vec<_>> = code.iter().map(reads).collect();
            let plan = lookups(&banks, steps.len(), |reads, step| reads.extend(&steps[step]));
            let plan = plan.ok_or(TestCaseError::reject("no plan"))?;
            let (mut cache, mut positions, mut foreign) = (OperandCache::new(banks.cache.as_ref()), [0; 3], [Lookup::ALL_ENTRIES; 3]);
            for wave in turns {
                let step = positions[wave] % steps.len();
                prop_assert_eq!(plan[step].demand(foreign[wave]).to_le_bytes(), cache.serve(wave, &steps[step]).per_bank);
                foreign = foreign.map(|entries| entries | Lookup::ALL_ENTRIES ^ plan[step].takes_from(Lookup::ALL_ENTRIES));
                foreign[wave] = plan[step].takes_from(foreign[wave]);
                positions[wave] += 1;
            }
        }
    }
}
