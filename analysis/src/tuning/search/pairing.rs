//! Joins independent instructions into pairs that issue as one.

use warpwave_ir::{Nature, Syntax};

use super::body::Body;
use super::variant::Item;

/// How far ahead a partner is looked for.
const REACH: usize = 24;

/// Each instruction takes the first partner that can come up to it, but to no place before its release.
pub(super) fn paired(body: &Body, syntax: &dyn Syntax, releases: &[usize]) -> Vec<Item> {
    let (mut is_placed, mut items) = (vec![false; body.items.len()], Vec::new());
    let is_single = |item: &Item| {
        item.nature == Nature::Plain && !item.instruction.class.is_memory() && item.instruction.results.len() == 1
    };
    for (first, item) in body.items.iter().enumerate() {
        if is_placed[first] {
            continue;
        }
        let is_free = |&second: &usize| {
            let is_ready = releases[second] <= first && body.earlier[second].iter().all(|&other| is_placed[other]);
            !is_placed[second] && is_ready && is_single(item) && is_single(&body.items[second])
        };
        let mut partners = (first + 1..body.items.len()).take(REACH).filter(is_free);
        let pair = partners
            .find_map(|second| Some((second, syntax.paired(&item.instruction, &body.items[second].instruction)?)));
        is_placed[first] = true;
        items.push(match pair {
            Some((second, instruction)) => {
                is_placed[second] = true;
                Item { instruction, ..item.clone() }
            }
            None => item.clone(),
        });
    }
    items
}
