//! Pairs the different kernels of one name and target, such as a Triton kernel's configs, with the baseline's.

use warpwave_findings::evidence::LAUNCH_CONDITIONS;

use super::baseline::Entry;

/// The entry to compare each new one with, and those that are left over. The same code is paired first, and then the nearest.
pub(super) fn pair<'b>(old: &'b [Entry], new: &[&Entry]) -> (Vec<Option<&'b Entry>>, Vec<&'b Entry>) {
    let mut partners = Vec::from_iter(
        new.iter().map(|new| old.iter().filter(|old| old.code == new.code).min_by_key(|old| !has_launch_of(old, new))),
    );
    let mut left = Vec::from_iter(old.iter().filter(|old| new.iter().all(|new| new.code != old.code)));
    let open = (0..new.len()).filter(|&index| partners[index].is_none());
    let mut candidates =
        Vec::from_iter(open.flat_map(|index| left.iter().map(move |&old| (distance(old, new[index]), index, old))));
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, index, old) in candidates {
        if let Some(place) = left.iter().position(|it| it.number == old.number).filter(|_| partners[index].is_none()) {
            partners[index] = Some(left.remove(place));
        }
    }
    // Copies that were the same had one entry between them.
    for (partner, new) in partners.iter_mut().zip(new).filter(|(partner, _)| partner.is_none()) {
        let twins = old
            .iter()
            .filter(|old| old.flops == new.flops && old.shared_bytes == new.shared_bytes && has_launch_of(old, new));
        *partner = twins.min_by(|a, b| distance(a, new).total_cmp(&distance(b, new)));
    }
    (partners, left)
}

fn has_launch_of(old: &Entry, new: &Entry) -> bool {
    old.variant == new.variant
        && LAUNCH_CONDITIONS.iter().all(|&name| old.made_with.get(name) == new.made_with.get(name))
}

/// A config sets the block, the shared memory and the work of an iteration. An edit changes those less than the rest.
fn distance(old: &Entry, new: &Entry) -> f64 {
    let apart = |amount: fn(&Entry) -> u64| ((amount(old) as f64 + 1.0) / (amount(new) as f64 + 1.0)).ln().abs();
    let of_config = apart(|it| it.flops)
        + apart(|it| it.shared_bytes.unwrap_or(0).into())
        + apart(|it| it.global_bytes.unwrap_or(0));
    let of_code = apart(|it| it.instructions) + apart(|it| it.vector_registers.into());
    10.0 * (f64::from(!has_launch_of(old, new)) + of_config) + of_code
}
