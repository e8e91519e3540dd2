//! Counts what a region's instructions are, what they compute and what they move.

use std::collections::BTreeMap;

use warpwave_ir::{Category, Instruction, Space};

use warpwave_findings::{Spills, Traffic, WorkShare, rounded};

pub(crate) fn by_category<'k>(instructions: impl Iterator<Item = &'k Instruction>) -> BTreeMap<Category, u64> {
    let mut mix = BTreeMap::new();
    instructions.for_each(|it| *mix.entry(it.category()).or_default() += 1);
    mix
}

/// Most FLOPs first.
pub(crate) fn work<'k>(instructions: impl Iterator<Item = &'k Instruction>) -> Vec<WorkShare> {
    let mut shares = BTreeMap::new();
    for work in instructions.filter_map(|instruction| instruction.work) {
        let (unit, data_type) = (work.unit(), work.data_type);
        let share = shares.entry((unit, data_type)).or_insert(WorkShare { unit, data_type, instructions: 0, flops: 0 });
        share.instructions += 1;
        share.flops += u64::from(work.flops);
    }
    let mut shares: Vec<_> = shares.into_values().collect();
    shares.sort_by_key(|share| std::cmp::Reverse(share.flops));
    shares
}

/// Each instruction comes with its bytes as a bulk copy.
pub(crate) fn traffic<'k>(
    instructions: impl Iterator<Item = (&'k Instruction, u32)> + Clone,
    space: Space,
    lanes: u32,
    more_bytes: u64,
) -> Traffic {
    let flops: u64 = instructions.clone().map(|(it, _)| it.flops()).sum();
    let mut traffic = Traffic { bytes: Some(more_bytes), ..Traffic::default() };
    for (access, in_bulk) in
        instructions.filter_map(|(it, bytes)| Some((it.access?, bytes))).filter(|it| it.0.space == space)
    {
        let bytes = u64::from(access.bytes) * u64::from(lanes) + u64::from(in_bulk);
        *if access.is_store { &mut traffic.stores } else { &mut traffic.loads } += 1;
        traffic.bytes = traffic.bytes.filter(|_| bytes > 0).map(|sum| sum + bytes);
    }
    traffic.flops_per_byte =
        traffic.bytes.filter(|&bytes| bytes > 0).map(|bytes| rounded(flops as f64 / bytes as f64, 4));
    traffic
}

pub(crate) fn spills<'k>(instructions: impl IntoIterator<Item = &'k Instruction>) -> Spills {
    let mut spills = Spills::default();
    for access in instructions.into_iter().filter_map(|it| it.access).filter(|access| access.space == Space::Local) {
        *if access.is_store { &mut spills.stores } else { &mut spills.loads } += 1;
    }
    spills
}
