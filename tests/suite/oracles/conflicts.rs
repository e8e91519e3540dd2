//! Checks the bank conflicts in compiled kernels against those worked out from the index in their source.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use warpwave::BlockSize;

use super::compiled;
use crate::support::*;

/// Words in an element, the block's width, and the index as C and as Rust.
type Case = (u32, u32, &'static str, fn(u32, u32, u32) -> u32);

macro_rules! cases {
    (|$x:ident, $y:ident, $i:ident| $($words:literal, $width:literal: $index:expr;)*) => {
        &[$(($words, $width, stringify!($index), #[allow(unused_variables)] |$x, $y, $i| $index)),*]
    };
}

const CASES: &[Case] = cases! { |x, y, i|
    1, 256: x + i;
    1, 256: x * 2 + i;
    1, 256: x % 64 * 32 + i;
    1, 256: x % 64 * 33 + i;
    1, 256: x * 12 + (i & 3);
    1, 256: x / 8 * 32 + i;
    1, 256: x % 24 * 40 + x / 24 + i;
    1, 256: i * 4;
    1, 256: x % 32 * 32 + ((x ^ i) & 31);
    1, 256: x % 32 * 32 + ((x & 7) ^ (i & 31));
    1, 256: (x % 64) << (i & 3);
    1, 256: (i & 1) * 2048 + x * 4;
    1, 16: x * 16 + y + i;
    1, 16: x * 17 + y + i;
    1, 16: y * 32 + x + i;
    1, 32: x * 32 + y + i;
    2, 256: x + i;
    2, 256: x * 2 + i;
    2, 256: x / 2 + i;
    2, 256: x % 64 * 17 + i;
    4, 256: x + i;
    4, 256: x * 2 + i;
    4, 256: x % 64 * 8 + i;
    4, 256: x % 64 * 9 + i;
    4, 256: x % 64 * 8 + ((x ^ i) & 7);
    4, 256: x / 2 % 8 + i;
    4, 16: y * 8 + i;
};

fn kernel(number: usize, &(words, width, index, _): &Case) -> String {
    format!(
        "struct alignas(4 * {words}) Element{number} {{ float v[{words}]; }};
        KERNEL(256) case{number}(float *out, unsigned n) {{
          SHARED Element{number} tile[8192 / {words}];
          unsigned x = TID, y = {width} < 256 ? TID_Y : 0;
          tile[(unsigned)out[x]].v[0] = n; SYNC();
          float sum = 0;
          ROLLED for (unsigned i = 0; i < n; i++) {{
            asm volatile(\"\" ::: \"memory\");
            Element{number} element = tile[{index}];
            UNROLL for (int u = 0; u < {words}; u++) sum = FMA(element.v[u], element.v[u], sum);
          }}
          out[x] = sum;
        }}\n"
    )
}

/// The lanes that are served together, as the sources of the models list them.
fn groups(target: &str, words: u32, address: &dyn Fn(u32) -> u32) -> Vec<Vec<u32>> {
    let lanes = if target.starts_with("gfx9") { 64 } else { 32 };
    let runs = |size: u32| (0..lanes / size).map(|group| (group * size..(group + 1) * size).collect()).collect();
    let listed = |lists: &[&[std::ops::Range<u32>]]| {
        let shifted =
            |base: u32| lists.iter().map(move |list| list.iter().cloned().flatten().map(|lane| lane + base).collect());
        (0..lanes).step_by(32).flat_map(shifted).collect()
    };
    match (target, words) {
        _ if target.starts_with("sm_") => {
            let is_paired = [1, 2].iter().any(|bit| (0..32).all(|lane| address(lane) == address(lane ^ bit)));
            runs((32 / words * if is_paired { 2 } else { 1 }).min(32))
        }
        ("gfx950", 4) => listed(&[&[0..4, 12..16, 20..28], &[4..12, 16..20, 28..32]]),
        ("gfx950", _) => runs(64 / words),
        ("gfx1201", _) | (_, 1 | 2) => runs(32 / words),
        _ => listed(&[&[0..4, 20..24], &[4..8, 16..20], &[8..12, 28..32], &[12..16, 24..28]]),
    }
}

fn expected(target: &str, &(words, width, _, index): &Case) -> u32 {
    let mut worst = 1;
    for i in 0..16 {
        let address = |lane: u32| words * index(lane % width, lane / width, i);
        for group in groups(target, words, &address) {
            let mut banks: BTreeMap<u32, BTreeSet<u32>> = BTreeMap::new();
            for word in group.into_iter().flat_map(|lane| address(lane)..address(lane) + words) {
                banks.entry(word % if target == "gfx950" { 64 } else { 32 }).or_default().insert(word);
            }
            worst = banks.values().map(|words| words.len() as u32).fold(worst, u32::max);
        }
    }
    worst
}

#[test]
#[ignore = "needs CUDA and LLVM"]
fn conflicts_are_those_of_the_source() {
    let source: String = CASES.iter().enumerate().map(|(number, case)| kernel(number, case)).collect();
    let targets = [
        "sm_52", "sm_61", "sm_70", "sm_75", "sm_86", "sm_90", "sm_120", "gfx900", "gfx90a", "gfx942", "gfx950",
        "gfx1030", "gfx1100", "gfx1151", "gfx1201",
    ];
    let faults_on = |&target: &&str| {
        let listing = compiled(target, &source, "-O3").listing();
        let fault = |(number, case): (usize, &Case)| {
            let report = try_analyze(&listing, |options| {
                options.kernels = vec![format!("case{number}")];
                options.settings.block_size = BlockSize::new(&[case.1, 256 / case.1]);
            });
            let (found, wanted) = (report.unwrap()[0].hot_region.shared_memory.worst_conflict, expected(target, case));
            (found != Some(wanted)).then(|| format!("{target} case{number} `{}`: {found:?}, not {wanted}", case.2))
        };
        CASES.iter().enumerate().filter_map(fault).collect::<Vec<_>>()
    };
    let faults: Vec<_> = targets.par_iter().flat_map(faults_on).collect();
    println!("{} of {} kernels differ", faults.len(), CASES.len() * targets.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
