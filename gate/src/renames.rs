//! Pairs a kernel that is new to the baseline with one that is gone, where their code is the same.

use std::collections::HashMap;

use super::baseline::Entry;

/// Takes those out of `gone`, and returns each with the index of its successor.
pub(super) fn pair<'b, 'e>(
    new: impl Iterator<Item = (usize, &'e Entry)>,
    gone: &mut Vec<&'b Entry>,
) -> Vec<(usize, &'b Entry)> {
    let mut by_code = HashMap::<_, Vec<&Entry>>::new();
    gone.iter()
        .rev()
        .for_each(|entry| by_code.entry((entry.target.clone(), entry.code.clone())).or_default().push(entry));
    let pairs = Vec::from_iter(new.filter_map(|(index, entry)| {
        Some((index, by_code.get_mut(&(entry.target.clone(), entry.code.clone()))?.pop()?))
    }));
    gone.retain(|&entry| by_code[&(entry.target.clone(), entry.code.clone())].contains(&entry));
    pairs
}
