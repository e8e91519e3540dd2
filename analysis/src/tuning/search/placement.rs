//! Moves accesses among the multiply-adds, which keep their order. A place is the number of multiply-adds before it.

use warpwave_ir::Class;

use super::body::Body;

/// Accesses that move together.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Group {
    GlobalLoads,
    SharedStores,
    /// Both of those, which take a tile to shared memory.
    Staging,
    OperandLoads,
}

impl Group {
    pub const ALL: [Self; 4] = [Self::Staging, Self::GlobalLoads, Self::SharedStores, Self::OperandLoads];

    pub fn has(self, class: Class) -> bool {
        match self {
            Self::GlobalLoads => matches!(class, Class::GlobalLoad | Class::AsyncCopy),
            Self::SharedStores => class == Class::SharedStore,
            Self::Staging => Self::GlobalLoads.has(class) || Self::SharedStores.has(class),
            Self::OperandLoads => matches!(class, Class::SharedLoad | Class::SharedMatrixLoad | Class::ConstantLoad),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub group: Group,
    /// Each would like to come so much earlier, or later if this is negative.
    pub advance: i64,
    /// But no sooner than this after the one before it.
    pub gap: i64,
    /// And a load stays so far ahead of its first use, if it was.
    pub lead: i64,
}

impl Placement {
    /// The items in their new order.
    pub fn order(self, body: &Body) -> Vec<usize> {
        let (count, is_fixed) = (body.items.len(), |item: usize| body.items[item].instruction.work.is_some());
        let is_member = |item: usize| self.group.has(body.items[item].instruction.class);
        let old = Vec::from_iter(
            (0..count).scan(0, |place, item| Some(std::mem::replace(place, *place + i64::from(is_fixed(item))))),
        );
        let end = old.last().map_or(0, |last| last + i64::from(is_fixed(count - 1)));
        let after = |places: &[i64], item: usize| {
            body.earlier[item].iter().map(|&other| places[other] + i64::from(is_fixed(other))).max().unwrap_or(0)
        };
        let (mut earliest, mut latest, mut places) = (old.clone(), old.clone(), old.clone());
        (0..count).filter(|&item| !is_fixed(item)).for_each(|item| earliest[item] = after(&earliest, item));
        for item in (0..count).rev().filter(|&item| !is_fixed(item)) {
            let is_load =
                body.items[item].instruction.class.is_memory() && !body.items[item].instruction.results.is_empty();
            let before = |&other: &usize| {
                latest[other] - if is_load && is_fixed(other) { self.lead.min(old[other] - old[item]) } else { 0 }
            };
            latest[item] = body.later[item].iter().map(before).min().unwrap_or(end);
        }
        let mut next = 0;
        for item in (0..count).filter(|&item| is_member(item)) {
            places[item] = (old[item] - self.advance).max(next).clamp(earliest[item], latest[item]);
            next = places[item] + self.gap;
        }
        // What a member needs comes up with it, and what needs a member goes down with it.
        let mut needed_by = vec![end; count];
        for item in (0..count).rev().filter(|&item| !is_fixed(item)) {
            let limit = body.later[item].iter().map(|&other| needed_by[other]).min().unwrap_or(end);
            places[item] = places[item].min(limit);
            needed_by[item] = if is_member(item) { places[item] } else { limit };
        }
        (0..count)
            .filter(|&item| !is_fixed(item))
            .for_each(|item| places[item] = places[item].max(after(&places, item)));
        let mut order = Vec::from_iter(0..count);
        order.sort_by_key(|&item| (places[item], is_fixed(item)));
        order
    }
}
