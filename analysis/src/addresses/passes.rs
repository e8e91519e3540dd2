//! What one access costs, given each lane's address: passes over the banks, or cache lines.

use warpwave_ir::{Access, Layout};
use warpwave_models::Banking;

use super::value::{Lanes, MOST_LANES};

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
}

/// `None` where the addresses cannot be those of such an access.
pub(super) fn over_banks(access: Access, addresses: &Lanes, mut active: u64, banking: &Banking) -> Option<Spread> {
    let (bytes, repeats) = match access.layout {
        Layout::Atomic => return None,
        Layout::Lanes => (u32::from(access.bytes), 1),
        Layout::Pair => (u32::from(access.bytes) / 2, 2),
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
    let mut spread = Spread { count: 0, least: 0, conflict: 1 };
    for group in groups.into_iter().filter(|&group| group != 0) {
        let passes = passes_of_group(addresses, group, bytes.div_ceil(WORD), banking.banks.get());
        spread = Spread {
            count: spread.count + repeats * passes,
            least: spread.least + repeats,
            conflict: spread.conflict.max(passes),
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
pub(super) fn over_lines(access: Access, addresses: &Lanes, active: u64, line_bytes: u32) -> Option<Spread> {
    let lanes = (0..MOST_LANES).filter(|lane| active >> lane & 1 == 1);
    let mut starts: Vec<_> = lanes.map(|lane| i64::from(addresses[lane].wrapping_sub(addresses[0]) as i32)).collect();
    starts.sort_unstable();
    starts.dedup();
    let (lowest, bytes) = (*starts.first()?, u32::from(access.bytes));
    if bytes == 0 || starts.iter().any(|start| (start - lowest) % i64::from(bytes.min(WORD)) != 0) {
        return None;
    }
    let line_of = |address: i64| (address - lowest) / i64::from(line_bytes);
    let (count, _) = starts.iter().fold((0, -1), |(count, last), &start| {
        let end = line_of(start + i64::from(bytes) - 1);
        (count + end - last.max(line_of(start) - 1), end)
    });
    Some(Spread {
        count: count.try_into().ok()?,
        least: (starts.len() as u32 * bytes).div_ceil(line_bytes).min(count as u32) as u16,
        conflict: 1,
    })
}
