//! Works out what one access costs, given each lane's address: passes over the banks, or cache lines.

use warpwave_ir::{Access, Layout};
use warpwave_models::{Banking, Memory};

use crate::execution::value::{Lanes, MOST_LANES};

const WORD: u32 = 4;
const ROW_BYTES: u32 = 16;
const ROWS: usize = 8;

/// Passes over the banks, or cache lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spread {
    pub count: u16,
    /// What the best layout of the same access would take.
    pub least: u16,
    /// The most different words that one group of lanes needs from one bank. 1 is no conflict.
    pub conflict: u16,
    /// In the banks or the first-level cache.
    pub cycles: u16,
}

/// `None` where the addresses cannot be those of such an access.
pub(in crate::execution) fn over_banks(
    access: Access,
    addresses: &Lanes,
    mut active: u64,
    banking: &Banking,
) -> Option<Spread> {
    let (bytes, repeats) = match access.layout {
        Layout::Atomic => return None,
        Layout::Lanes => (u32::from(access.bytes), 1),
        Layout::Pair { .. } => (u32::from(access.bytes) / 2, 2),
        Layout::Rows => {
            active = u64::MAX >> (64 - (ROWS as u32 * u32::from(access.bytes) / WORD).clamp(1, 32));
            (ROW_BYTES, 1)
        }
    };
    let lanes = || (0..MOST_LANES).filter(|lane| active >> lane & 1 == 1);
    let first = addresses[lanes().next()?];
    if bytes == 0
        || bytes > ROW_BYTES
        || lanes().any(|lane| !addresses[lane].wrapping_sub(first).is_multiple_of(bytes.min(WORD)))
    {
        return None;
    }
    let is_paired = |partner: usize| {
        lanes().all(|lane| active >> (lane ^ partner) & 1 == 0 || addresses[lane] == addresses[lane ^ partner])
    };
    let merges = banking.merges_pairs && access.layout == Layout::Lanes && (is_paired(1) || is_paired(2));
    let size = (banking.lanes.at(bytes) as usize).clamp(1, MOST_LANES) << usize::from(merges);
    let group_of = |lane: usize| match banking.wide_groups {
        Some(groups) if bytes > 2 * WORD => (usize::from(groups[lane % 32 / 4]) + lane / 32 * ROWS) % MOST_LANES,
        _ => lane / size,
    };
    let mut groups = [0u64; MOST_LANES];
    lanes().for_each(|lane| groups[group_of(lane)] |= 1 << lane);
    let mut spread = Spread { count: 0, least: 0, conflict: 1, cycles: 0 };
    for group in groups.into_iter().filter(|&group| group != 0) {
        let passes = passes_of_group(addresses, group, bytes.div_ceil(WORD), banking.banks.get());
        spread = Spread {
            count: spread.count + repeats * passes,
            least: spread.least + repeats,
            conflict: spread.conflict.max(passes),
            cycles: spread.cycles + repeats * passes,
        };
    }
    Some(spread)
}

fn passes_of_group(addresses: &Lanes, mut group: u64, words_per_lane: u32, banks: u32) -> u16 {
    let (mut words, mut count) = ([0; MOST_LANES * (ROW_BYTES / WORD) as usize], 0);
    while group != 0 {
        let first = addresses[group.trailing_zeros() as usize] / WORD;
        for word in first..first + words_per_lane {
            (words[count], count) = (word, count + 1);
        }
        group &= group - 1;
    }
    words[..count].sort_unstable();
    let mut per_bank = [0; Banking::MOST_BANKS as usize];
    words[..count].chunk_by(|a, b| a == b).for_each(|same| per_bank[(same[0] % banks) as usize] += 1);
    per_bank.into_iter().max().unwrap_or(1)
}

/// The base of an array is not known, so the lowest address is taken to start a line.
pub(in crate::execution) fn over_lines(
    access: Access,
    pattern: &Lanes,
    active: u64,
    memory: &Memory,
) -> Option<Spread> {
    let (bytes, line_bytes) = (u32::from(access.bytes), memory.line_bytes?.get());
    let lanes = |group: u64| (0..MOST_LANES).filter(move |lane| group >> lane & 1 == 1);
    let lowest = lanes(active).map(|lane| pattern[lane] as i32).min()?;
    let addresses = pattern.map(|own| own.wrapping_sub(lowest as u32));
    if bytes == 0 || lanes(active).any(|lane| !addresses[lane].is_multiple_of(bytes.min(WORD))) {
        return None;
    }
    let distinct = |group: u64, unit: u32, length: u32| {
        let mut units = Vec::from_iter(
            lanes(group).flat_map(|it| addresses[it] / unit..=addresses[it].saturating_add(length - 1) / unit),
        );
        units.sort_unstable();
        units.dedup();
        units.len() as u32
    };
    let (lookup, words) = (&memory.lookup, bytes.min(ROW_BYTES).div_ceil(WORD));
    let size = (lookup.lanes.at(bytes) as usize).clamp(1, MOST_LANES);
    let time_for = |lines: u32| f64::from(lines) / lookup.lines_per_cycle;
    // Neighbours that read neighbouring bytes, or the same, cost no more than the instruction's class does.
    let cycles_of = |group: u64| {
        let mut steps = lanes(group).zip(lanes(group).skip(1)).map(|(a, b)| addresses[b].wrapping_sub(addresses[a]));
        let passes =
            || passes_of_group(&addresses, group, words, (size as u32 * words).min(Banking::MOST_BANKS)).into();
        match distinct(group, line_bytes, bytes) {
            _ if steps.all(|step| step == 0 || step == bytes) => 0.0,
            1 => passes(),
            lines => f64::max(passes(), f64::from(lookup.setup_cycles) + time_for(lines)),
        }
    };
    let groups = (0..MOST_LANES).step_by(size).map(|first| active & (u64::MAX >> (MOST_LANES - size)) << first);
    let count = distinct(active, line_bytes, bytes);
    Some(Spread {
        count: count.try_into().ok()?,
        least: (distinct(active, 1, 1) * bytes).div_ceil(line_bytes).min(count) as u16,
        conflict: 1,
        cycles: groups.map(cycles_of).sum::<f64>().max(time_for(count)).round() as u16,
    })
}
