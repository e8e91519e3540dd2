//! Works out by how much the time for the same job has risen between two versions of a kernel.

use warpwave_findings::job::{Job, OpenLoop, Size};

/// Two ratios that differ by less are taken for one.
const ALIKE: f64 = 0.1;

/// As shares of the old time. They differ where the code leaves open how much of the job a wave or a trip does.
#[derive(Clone, Copy)]
pub(super) struct Rise {
    pub least: f64,
    pub most: f64,
}

impl Rise {
    /// Each open loop of the old code makes so many `trips`.
    pub fn between(old: &Job, new: &Job, size: Size, trips: f64) -> Self {
        let (before, [less, more]) = (old.all_cycles(size, |_| trips), share_of_job(old, new, size));
        let rise = |now: f64, share: f64| if now == before && share == 1.0 { 0.0 } else { now / share / before - 1.0 };
        if !loops_match(old, new) {
            let least = if old.open_loops.is_empty() { rise(new.all_cycles(size, |_| 0.0), more) } else { -1.0 };
            return Self { least, most: f64::INFINITY };
        }
        let with =
            |end: usize| new.all_cycles(size, |own| trips / unrolling(&old.open_loops[own], &new.open_loops[own])[end]);
        Self { least: rise(with(1), more), most: rise(with(0), less) }
    }
}

/// They are paired in their order.
pub(super) fn loops_match(old: &Job, new: &Job) -> bool {
    old.open_loops.iter().map(|it| it.parent).eq(new.open_loops.iter().map(|it| it.parent))
}

/// The least and the most times as much of the job that a wave may now do. The grid has shrunk to match only where
/// bytes and multiply-adds have grown together: the bytes alone also grow with a wider type.
pub(super) fn share_of_job(old: &Job, new: &Job, size: Size) -> [f64; 2] {
    let of_bytes = |size: Size| ratio(old.bytes[size as usize], new.bytes[size as usize]).unwrap_or(1.0);
    match ratio(old.flops, new.flops) {
        _ if are_alike(of_bytes(Size::Large), 1.0) => [1.0; 2],
        Some(of_flops) if are_alike(of_flops, of_bytes(Size::Large)) => [of_bytes(size); 2],
        _ => ends([1.0, of_bytes(size)]),
    }
}

/// The least and the most times as much that a trip may now do. More multiply-adds alone are no proof of that.
pub(super) fn unrolling(old: &OpenLoop, new: &OpenLoop) -> [f64; 2] {
    let amounts = |own: &OpenLoop| [own.loaded_bytes, own.stored_bytes, own.flops].map(|amount| amount as f64);
    let work = Vec::from_iter(amounts(old).into_iter().zip(amounts(new)).filter_map(|(old, new)| ratio(old, new)));
    let fitting = |factor: f64| work.iter().filter(|&&own| are_alike(own, factor)).count();
    match ratio(old.step.into(), new.step.into()) {
        // A compiler may count bytes in place of elements, or the reverse.
        Some(step) if step == 1.0 || work.is_empty() || fitting(step) > 0 => [step; 2],
        None if work.len() > 1 && fitting(work[0]) == work.len() => [work[0]; 2],
        step => ends(work.iter().copied().chain(step).chain([1.0])),
    }
}

fn ratio(old: f64, new: f64) -> Option<f64> {
    (old > 0.0 && new > 0.0).then(|| new / old)
}

fn are_alike(one: f64, other: f64) -> bool {
    (one / other).ln().abs() < ALIKE
}

fn ends(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold([f64::INFINITY, 0.0], |[least, most], own| [least.min(own), most.max(own)])
}
